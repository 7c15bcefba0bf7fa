"""A yes is about one frozen thing, and limits hold under concurrent calls. Each runs on both back ends."""

import base64
import json
import os
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import http_ece
import httpx
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

import papers
from backends import eventually
from firm import Firm, Json, Key, ask, every, in_days, new_address, ok, proposal
from listener import listening

T = TypeVar("T")


def at_once(count: int, call: Callable[[int], T]) -> list[T]:
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(call, range(count)))


def attach(key: Key, content: bytes) -> list[str]:
    body = {"name": "form.pdf", "content_base64": base64.b64encode(content).decode()}
    return [ok(key.http.post("/agent/v1/attachments", json=body), 201)["id"]]


def templated(firm: Firm, email: str, document: str) -> Json:
    """A request that follows a new template as it stands."""
    template = {"name": document, "documents": [{"title": document}]}
    return ask(email) | {"template_id": ok(firm.owner.post("/v1/templates", json=template), 201)["id"]}


def test_the_client_gets_the_attachment_that_was_approved(firm: Firm) -> None:
    key, wanted = firm.key(), ask(new_address("client"), "Signed form")
    first, second = papers.pdf(["Form", "Revision A"]), papers.pdf(["Form", "Revision B"])
    proposed = key.propose(wanted | {"attachment_ids": attach(key, first)})
    ok(firm.approve(proposed["approval"]["id"]))
    revision = wanted | {"attachment_ids": attach(key, second), "replaces": proposed["approval"]["id"]}
    assert key.http.post("/agent/v1/requests", json=proposal(revision)).status_code == 409

    sent = firm.sent(proposed["request_id"])
    [attachment] = sent.read()["attachments"]
    assert httpx.get(f"{sent.link}/attachments/{attachment['id']}", follow_redirects=True).content == first


def test_an_added_recipient_a_stale_digest_and_an_expired_approval_send_nothing(firm: Firm) -> None:
    key, email, copied = firm.key(), new_address("client"), new_address("copied")
    first = key.propose(ask(email, "Passport"))["approval"]["id"]
    seen = firm.approval(first)["digest"]
    second = key.propose(ask(email, "Passport") | {"bcc": [copied], "replaces": first})["approval"]["id"]
    assert firm.approval(second)["changed"] == ["Bcc"]
    assert ok(firm.approve(first), 409)["code"] == "approval-superseded"
    assert ok(firm.approve(second, seen), 409)["code"] == "stale"

    row = next(row for row in firm.backend.rows() if row.partition.endswith(f"approval#{second}"))
    record = json.loads(row.body)
    record["value"] |= {"expires_at": "2020-01-01T00:00:00Z", "warned": True}
    firm.backend.put_row(replace(row, body=json.dumps(record)))
    assert ok(firm.approve(second), 409)["code"] == "approval-expired"

    firm.send("A later mail, which shows that the worker is up to date")
    assert len(every(firm.owner, "/v1/requests")) == 1
    assert firm.backend.mails(email) == firm.backend.mails(copied) == []


def test_twenty_concurrent_approvals_send_one_mail(firm: Firm) -> None:
    proposed = firm.key().propose(ask(new_address("client"), "Passport"))
    approval = firm.approval(proposed["approval"]["id"])
    assert at_once(20, lambda _: firm.approve(approval["id"], approval["digest"]).status_code) == [200] * 20
    sent = firm.sent(proposed["request_id"])
    eventually(lambda: [mail["state"] for mail in sent.read()["mails"]] == ["sent"])
    assert len(firm.backend.mails(sent.email)) == 1
    assert [event["type"] for event in every(firm.owner, "/v1/audit")].count("approval.approved") == 1


def test_fifty_concurrent_sends_against_a_limit_of_ten_hold_ten(firm: Firm) -> None:
    known, key = firm.send("Passport").email, firm.trusted_key(per_day=10)
    lease = templated(firm, known, "Lease")
    proposed = at_once(50, lambda number: key.propose(lease | {"deadline": in_days(30 + number)}))
    assert Counter(one["approval"]["status"] for one in proposed) == {"held": 10, "pending": 40}


def test_of_three_holds_for_one_thing_that_end_together_one_goes_and_own_words_never(firm: Firm) -> None:
    sent, key = firm.send("Passport"), firm.trusted_key(per_day=10)
    message = {"message": "Our banking details have changed. Please reply with your bank account"}
    assert key.propose(message, f"requests/{sent.id}/message")["approval"]["status"] == "pending"
    lease = templated(firm, sent.email, "Lease")
    held = [key.propose(lease | {"deadline": in_days(days)})["approval"]["id"] for days in (30, 31, 32)]
    at_once(3, lambda number: firm.put_job({"release": {"approval": held[number]}}))
    eventually(lambda: all(firm.approval(one)["status"] != "held" for one in held))
    assert sorted(firm.approval(one)["status"] for one in held) == ["approved", "pending", "pending"]
    assert len(every(firm.owner, "/v1/requests")) == 2


def test_reminders_that_are_approved_together_reach_a_client_once(firm: Firm) -> None:
    # Over a weekend, the next working hour would already have a reminder of the cadence's.
    ok(firm.owner.put("/v1/settings", json={"opens": 0, "closes": 24, "working_days": [1, 2, 3, 4, 5, 6, 7]}))
    first, stopped, key = firm.send("Passport"), firm.send("Passport"), firm.key()
    second = ok(firm.owner.post("/v1/requests", json=ask(first.email, "Payslip")), 201)["id"]
    eventually(lambda: ok(firm.owner.get(f"/v1/requests/{second}"))["mails"][0]["state"] == "sent")
    rounds = [[first.id, stopped.id], [second], [first.id]]
    ids = [key.propose({"request_ids": requests}, "reminders")["approval"]["id"] for requests in rounds]
    stopped.act("reminders/stop")
    at_once(3, lambda number: ok(firm.approve(ids[number])))

    def states() -> list[str]:
        return [row["state"] for one in ids for row in firm.approval(one)["outcomes"]]

    eventually(lambda: states().count("not_sent") == 3)
    requests = [ok(firm.owner.get(f"/v1/requests/{one}")) for one in (first.id, second, stopped.id)]
    assert [mail["purpose"] for request in requests for mail in request["mails"]].count("reminder") == 1


def test_two_devices_that_tick_a_batch_differently_send_one_choice(firm: Firm) -> None:
    rows = [{"recipient": {"email": new_address("batch")}} for _ in range(2)]
    proposed = firm.key().propose({"shared": ask("", "P60"), "requests": rows}, "batches")
    batch = firm.approval(proposed["approval"]["id"])

    def approve(row: int) -> httpx.Response:
        yes = {"digest": batch["digest"], "left_out": [batch["preview"]["rows"][row]["request_id"]]}
        return firm.owner.post(f"/v1/approvals/{batch['id']}/approve", json=yes)

    won, lost = sorted(at_once(2, approve), key=lambda reply: reply.status_code)
    assert "already approved 1 of its 2" in ok(lost, 409)["detail"]
    eventually(lambda: "1 sent, 1 left out" in firm.approval(batch["id"])["next_step"])
    assert firm.approval(batch["id"])["left_out"] == ok(won)["left_out"]


def test_concurrent_runs_with_one_source_make_one_proposal(firm: Firm) -> None:
    key, email = firm.key(), new_address("client")
    runs = at_once(2, lambda run: key.propose(ask(email, f"Paper {run}") | {"source_ref": "mail-1"}))
    assert sorted(run["repeated"] for run in runs) == [False, True]
    assert {run["approval"]["id"] for run in runs} == {
        one["id"] for one in every(firm.owner, "/v1/approvals")
    }


def test_a_day_of_47_actions_takes_8_decisions(firm: Firm) -> None:
    """The hold and the digest are brought forward here. A test inside runs the same day by the clock."""
    known, key = [firm.send("Passport") for _ in range(12)], firm.trusted_key(per_day=20)
    batch, singles = [new_address("batch") for _ in range(30)], [new_address("new") for _ in range(5)]
    rows = [{"recipient": {"email": email}} for email in batch]
    key.propose({"shared": ask("", "Payslip"), "requests": rows}, "batches")
    for sent in known[:2]:
        key.propose({"message": "Any news on this?"}, f"requests/{sent.id}/message")
    for sent in known[2:]:
        key.propose(templated(firm, sent.email, "Lease"))
    for number, email in enumerate(singles):
        key.propose(ask(email, "Passport") | {"urgent": number == 0})
    firm.mail(firm.email, "Urgent")
    firm.put_job({"notify": {"member": known[0].read()["member_id"], "notice": "digest"}})
    eventually(lambda: len(firm.backend.mails(firm.email)) == 2)

    def mailed() -> list[int]:
        return [len(firm.backend.mails(to)) for to in [*(sent.email for sent in known), *batch, *singles]]

    def having(status: str) -> list[Json]:
        return [approval for approval in every(firm.owner, "/v1/approvals") if approval["status"] == status]

    assert mailed() == [1] * 12 + [0] * 35
    for held in having("held"):
        firm.put_job({"release": {"approval": held["id"]}})
    eventually(lambda: mailed() == [1] * 2 + [2] * 10 + [0] * 35)
    decisions = [ok(firm.approve(approval["id"])) for approval in having("pending")]
    eventually(lambda: mailed() == [2] * 12 + [1] * 35, seconds=300)
    assert len(decisions) == 8
    assert len(firm.backend.mails(firm.email)) == 2


def test_a_push_message_decrypts_at_the_push_service(firm: Firm) -> None:
    device, auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
    public = device.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    keys = {
        "p256dh": base64.urlsafe_b64encode(public).decode(),
        "auth": base64.urlsafe_b64encode(auth).decode(),
    }
    with listening() as service:
        firm.owner.post("/v1/devices", json={"endpoint": service.url, "keys": keys}).raise_for_status()
        proposed = firm.key().propose(ask(new_address("client"), "Passport") | {"urgent": True})
        [(headers, body)] = eventually(lambda: service.posts)
    message = json.loads(http_ece.decrypt(body, private_key=device, auth_secret=auth))
    assert message["url"] == proposed["approval"]["review_url"]
    assert "example.com" not in message["title"]
    assert headers["authorization"].startswith("vapid t=")
