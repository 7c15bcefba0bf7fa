"""Killing the process loses nothing that was acknowledged, and sends nothing twice."""

import socket
from io import BytesIO
from urllib.parse import urlsplit
from zipfile import ZipFile

import httpx

import papers
from backends import eventually, free_port
from backends.embedded import Embedded, command
from firm import Firm, ask, new_address, ok


def test_killed_in_mid_upload(own_sheaf: Embedded) -> None:
    sent = Firm(own_sheaf).send("Bank statement", "Payslip", "Lease")
    statement, payslip, lease = (
        papers.pdf(papers.BANK_STATEMENT),
        papers.photo(papers.PAYSLIP),
        b"%PDF-" * 800_000,
    )
    half_sent = sent.announce(2, "lease.pdf", len(lease))
    url = urlsplit(half_sent["upload"]["url"])
    with socket.create_connection(("127.0.0.1", url.port)) as phone:
        phone.sendall(
            f"PUT {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\nContent-Length: {len(lease)}\r\n\r\n".encode()
        )
        phone.sendall(lease[: len(lease) // 2])
        eventually(lambda: any(path.stat().st_size for path in (own_sheaf.data / "scratch").iterdir()))
        completed = sent.upload(0, "statement.pdf", statement)
        only_put = sent.upload(1, "payslip.jpg", payslip, complete=False)
        own_sheaf.kill()
    own_sheaf.start()

    assert (sent.flags(completed), sent.flags(only_put)) == ([], [])
    assert sent.read()["documents"][2]["files"] == []
    httpx.put(url.geturl(), content=lease, timeout=60).raise_for_status()
    eventually(lambda: sent.file(half_sent["id"]))
    archive = ZipFile(BytesIO(sent.archive()))
    assert [archive.read(name) for name in archive.namelist()[:3]] == [statement, payslip, lease]


def test_killed_after_the_mail_server_took_a_mail(own_sheaf: Embedded) -> None:
    firm, email = Firm(own_sheaf), new_address("client")
    sent = firm.send("Passport")
    eventually(lambda: sent.read()["mails"][0]["state"] == "sent")
    assert own_sheaf.smtp
    own_sheaf.smtp.before_reply = own_sheaf.kill
    try:
        firm.owner.post(f"/v1/requests/{sent.id}/address", json={"email": email})
    except httpx.TransportError:
        pass  # The mail can overtake the answer.
    own_sheaf.process.wait(60)
    own_sheaf.smtp.before_reply = lambda: None
    own_sheaf.start()

    eventually(lambda: sent.read()["mails"][1]["state"] == "unknown")
    assert len(own_sheaf.mails(email)) == 1
    assert "may or may not have gone" in firm.owner.get(f"/requests/{sent.id}").text


def test_killed_with_mail_waiting_for_a_server_that_is_down(own_sheaf: Embedded) -> None:
    firm, email, smtp = Firm(own_sheaf), new_address("client"), own_sheaf.smtp
    assert smtp
    own_sheaf.kill()
    working_port, smtp.port = smtp.port, free_port()
    own_sheaf.start()
    ok(firm.owner.post("/v1/requests", json=ask(email, "Passport")), 201)
    eventually(lambda: ok(firm.owner.get("/v1/requests?status=attention"))["items"])
    own_sheaf.kill()
    smtp.port = working_port
    own_sheaf.start()
    assert "Passport" in firm.mail(email).text


def test_one_server_to_a_folder_and_a_clean_stop_on_a_signal(own_sheaf: Embedded) -> None:
    second = command("serve", "--data", own_sheaf.data, "--listen", "127.0.0.1:0")
    assert second.returncode == 1
    assert "another `sheaf serve` is using it" in second.stderr
    own_sheaf.process.terminate()
    assert own_sheaf.process.wait(60) == 0


def test_a_signal_lets_the_mail_that_is_going_finish(own_sheaf: Embedded) -> None:
    firm, email, smtp = Firm(own_sheaf), new_address("client"), own_sheaf.smtp
    assert smtp
    smtp.before_reply = own_sheaf.process.terminate
    request = ok(firm.owner.post("/v1/requests", json=ask(email, "Passport")), 201)
    assert own_sheaf.process.wait(60) == 0
    own_sheaf.start()
    assert firm.sent(request["id"]).read()["mails"][0]["state"] == "sent"
