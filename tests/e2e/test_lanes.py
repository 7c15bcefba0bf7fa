"""No slow job holds up another, and a signal starts no new one."""

import socket
from threading import Event

import papers
from backends import eventually
from backends.embedded import Embedded
from firm import Firm, ask, every, new_address, ok
from listener import listening


def mail_states(firm: Firm) -> list[str]:
    requests = (ok(firm.owner.get(f"/v1/requests/{row['id']}")) for row in every(firm.owner, "/v1/requests"))
    return [request["mails"][0]["state"] for request in requests]


def test_a_hanging_webhook_holds_up_no_mail_and_no_other_webhook(own_sheaf: Embedded) -> None:
    firm = Firm(own_sheaf)
    sent = firm.send("Passport")
    with socket.create_server(("127.0.0.1", 0)) as silent, listening() as listener:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/in"
        hanging = ok(firm.owner.post("/v1/webhooks", json={"url": url}), 201)
        ok(firm.owner.post("/v1/webhooks", json={"url": listener.url}), 201)
        for page in range(10):
            sent.upload(0, f"{page}.pdf", b"%%PDF-1.7 page %d" % page)
        eventually(lambda: len(listener.posts) == 10)
        firm.send("Payslip")
        # All that was done before the first delivery ran out of patience.
        log = every(firm.owner, f"/v1/webhooks/{hanging['id']}/deliveries")
        assert [delivery["attempts"] for delivery in log] == [[]] * 10


def test_a_silent_mail_server_holds_up_no_erasure(own_sheaf: Embedded) -> None:
    firm, smtp, answer = Firm(own_sheaf), own_sheaf.smtp, Event()
    sent = firm.send("Passport")
    sent.flags(sent.upload(0, "statement.pdf", papers.pdf(papers.BANK_STATEMENT)))
    assert smtp
    smtp.before_reply = lambda: wait_for(answer)
    try:
        for _ in range(10):
            ok(firm.owner.post("/v1/requests", json=ask(new_address("client"), "Passport")), 201)
        assert firm.owner.delete(f"/v1/requests/{sent.id}").status_code == 204
        eventually(lambda: not any(path.is_file() for path in (own_sheaf.data / "files").rglob("*")))
        assert "unknown" not in mail_states(firm)
    finally:
        answer.set()


def test_the_check_takes_requests_in_turn(own_sheaf: Embedded) -> None:
    firm, photo = Firm(own_sheaf), papers.photo(papers.PAYSLIP)
    many, one = firm.send("Payslips"), firm.send("Bank statement")
    photos = [many.upload(0, f"{page}.jpg", photo + bytes([page])) for page in range(20)]
    one.flags(one.upload(0, "statement.pdf", papers.pdf(papers.BANK_STATEMENT)))
    assert many.file(photos[-1])["check"] is None


def test_a_signal_starts_no_new_mail(own_sheaf: Embedded) -> None:
    firm, smtp, queued, stopping = Firm(own_sheaf), own_sheaf.smtp, Event(), Event()
    assert smtp
    smtp.before_reply = lambda: wait_for(queued if len(smtp.received) < 10 else stopping)
    for _ in range(30):
        ok(firm.owner.post("/v1/requests", json=ask(new_address("client"), "Passport")), 201)
    queued.set()
    eventually(lambda: len(smtp.received) == 10)
    own_sheaf.process.terminate()
    eventually(lambda: not is_listening(own_sheaf))
    stopping.set()
    assert own_sheaf.process.wait(60) == 0
    assert len(smtp.received) <= 13, "only the four under way"

    own_sheaf.start()
    eventually(lambda: mail_states(firm) == ["sent"] * 30)
    assert len(smtp.received) == 30


def is_listening(sheaf: Embedded) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(sheaf.address.split(":")[1]))) == 0


def wait_for(event: Event) -> None:
    assert event.wait(120)
