"""Data leaving a workspace, on both back ends: erasure, the export, the audit trail and webhooks."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

import papers
from backends import eventually
from backends.embedded import command
from firm import Firm, ask, every, ok
from listener import listening


def test_after_erasing_a_client_neither_their_address_nor_their_bytes_are_found(firm: Firm) -> None:
    erased, kept = firm.send("Bank statement", "Payslip"), firm.send("Payslip")
    theirs = papers.pdf([*papers.BANK_STATEMENT, erased.email])
    others = papers.pdf([*papers.PAYSLIP, kept.email])
    kept.flags(kept.upload(0, "payslip.pdf", others))
    file = erased.upload(0, f"{erased.email}.pdf", theirs)
    erased.flags(file)
    preview = firm.owner.get(f"/v1/requests/{erased.id}/files/{file}/pages/1", follow_redirects=True).content
    archive = erased.archive()
    firm.key().propose(ask(erased.email, "Passport"))
    ok(firm.owner.post("/v1/drafts", json=ask(erased.email, "Passport")), 201)
    ok(firm.owner.post("/v1/requests", json=ask(kept.email, "Lease") | {"cc": [erased.email]}), 201)
    # Search rows hold the address's words, of which this one is unlike any other client's.
    unique = erased.email.split("@")[0].split("-")[1]

    def traces() -> list[object]:
        rows = [row for row in firm.backend.rows() if unique in f"{row.partition} {row.sort} {row.body}"]
        files = [held for held in firm.backend.objects() if held in (theirs, preview, archive)]
        return [*rows, *files]

    assert theirs in traces()
    assert preview in traces()
    client = erased.read()["client_id"]
    firm.owner.delete(f"/v1/clients/{client}").raise_for_status()
    eventually(lambda: not traces())
    assert others in firm.backend.objects()
    assert kept.read()["status"] == "open"
    assert client in [event.get("client_id") for event in every(firm.owner, "/v1/audit")]


def test_each_export_holds_every_file_and_record_so_far(firm: Firm) -> None:
    for lines in (papers.PAYSLIP, papers.BANK_STATEMENT):
        sent, paper = firm.send("Paper"), papers.pdf(lines)
        sent.upload(0, "paper.pdf", paper)
        zipped = eventually(
            lambda: firm.owner.get("/v1/export", follow_redirects=True).raise_for_status().content
        )
        export = ZipFile(BytesIO(zipped))
        assert paper in map(export.read, export.namelist())
        assert sent.email.encode() in export.read("clients.json")


def test_the_audit_export_verifies_offline_however_it_is_saved(firm: Firm, tmp_path: Path) -> None:
    def export() -> str:
        return firm.owner.get("/v1/audit/export", follow_redirects=True).raise_for_status().text

    def verdict(text: str, encoding: str = "utf-8") -> str:
        (tmp_path / "audit").write_text(text, encoding)
        done = command("audit", "verify", tmp_path / "audit", "--checkpoint", tmp_path / "kept")
        assert bool(done.returncode) == bool(done.stderr)
        return done.stdout + done.stderr

    older = export()
    firm.send("Payslip")
    (tmp_path / "kept").write_text(firm.owner.get("/v1/audit/checkpoint").text)
    trail = export()
    for saved, encoding in [
        (trail, "utf-8"),
        (trail.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (trail, "utf-16"),
    ]:
        assert "events are intact" in verdict(saved, encoding)
    assert "was changed" in verdict(trail.replace("request.sent", "request.cancelled"))
    assert "its end was cut off" in verdict(older)


def test_the_official_library_verifies_a_delivery_and_its_retry(firm: Firm) -> None:
    with listening(failures=1) as receiver:
        added = ok(firm.owner.post("/v1/webhooks", json={"url": receiver.url}), 201)
        sent = firm.send("Payslip")
        file = sent.upload(0, "payslip.pdf", papers.pdf(papers.PAYSLIP))
        log = f"/v1/webhooks/{added['id']}/deliveries"
        [delivery] = eventually(lambda: [one for one in every(firm.owner, log) if one["is_delivered"]])
    assert delivery["attempts"] == ["500", "201"]
    (first, _), (headers, body) = receiver.posts
    event = Webhook(added["secret"]).verify(body, headers)
    assert (event["type"], event["data"]["file_id"]) == ("file.received", file)
    assert first["webhook-id"] == headers["webhook-id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(added["secret"]).verify(body.replace(b"received", b"accepted"), headers)
