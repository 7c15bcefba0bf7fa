"""A firm at work on the last release's own programs goes on after an upgrade. `packaging/rehearse upgrade` runs it."""

import io
import os
import zipfile
from collections.abc import Callable
from pathlib import Path

import httpx
import pytest

import papers
from aws.stack import emulated
from backends import Backend, embedded, eventually
from backends.aws import Aws
from firm import ANYONE, Firm, ask, every, new_address, ok
from oauth import connection

RELEASED = Path(os.environ["SHEAF_RELEASED"])

pytestmark = pytest.mark.timeout(900)


def works_across(backend: Backend, upgrade: Callable[[], None], scratch: Path) -> None:
    firm, payslip = Firm(backend), papers.pdf(papers.PAYSLIP)
    sent, key, later = firm.send("Payslip", "Passport"), firm.key(), new_address("client")
    sent.act(f"files/{sent.upload(0, 'pay.pdf', payslip)}/accept")
    approval = firm.approval(key.propose(ask(later, "Passport"))["approval"]["id"])
    checkpoint = eventually(lambda: firm.owner.get("/v1/audit/checkpoint").raise_for_status().text)
    events = {event["id"] for event in every(firm.owner, "/v1/audit")}

    address = backend.url
    upgrade()
    # The emulator gives a changed API a new id, where AWS keeps it. So all that was held moves with it.
    firm.owner.base_url = key.http.base_url = httpx.URL(backend.url)
    firm.owner.cookies = httpx.Cookies(dict(firm.owner.cookies))
    sent.link = sent.link.replace(address, backend.url)

    assert ok(firm.owner.get("/v1/session"))["workspace"] == firm.name
    assert ok(backend.sign_in(firm.email).get("/v1/session"))["workspace"] == firm.name
    assert "An earlier sign-in" in firm.owner.get("/settings/security").text
    assert "Passport" in ANYONE.get(sent.link).text
    assert sent.flags(sent.upload(1, "other.pdf", papers.pdf(papers.BANK_STATEMENT))) == ["wrong_document"]
    assert zipfile.ZipFile(io.BytesIO(sent.archive())).read("01 Payslip/pay.pdf") == payslip
    assert eventually(lambda: key.http.get(f"/agent/v1/requests/{sent.id}").is_success)
    ok(firm.approve(approval["id"], approval["digest"]))
    assert ANYONE.get(firm.mail(later).link).is_success
    assert [len(backend.mails(email)) for email in (sent.email, later)] == [1, 1]
    assert connection(firm.owner).get("/agent/v1/requests").is_success

    assert events <= {event["id"] for event in every(firm.owner, "/v1/audit")}

    def export() -> str | None:
        answer = firm.owner.get("/v1/audit/export", follow_redirects=True)
        return answer.text if answer.status_code == 200 else None

    (scratch / "kept.json").write_text(checkpoint)
    (scratch / "audit.jsonl").write_text(eventually(export))
    embedded.command(
        "audit", "verify", scratch / "audit.jsonl", "--checkpoint", scratch / "kept.json"
    ).check_returncode()


def test_a_data_folder(tmp_path: Path) -> None:
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedded, "SHEAF", RELEASED / "target/debug/sheaf")
        with embedded.running(tmp_path) as sheaf:

            def upgrade() -> None:
                sheaf.process.terminate()
                sheaf.process.wait()
                patch.undo()
                sheaf.start()

            works_across(sheaf, upgrade, tmp_path)


def test_a_stack(tmp_path: Path) -> None:
    smtp = embedded.MailServer()
    smtp.controller.start()
    try:
        with emulated(tmp_path / "emulator.log", smtp.port) as stack:
            # The released template takes no other address.
            stack.origin = stack.endpoint
            stack.deploy(RELEASED / "staged")
            before, backend = stack.outputs, Aws(stack, smtp)

            def upgrade() -> None:
                stack.deploy(OwnUrl=before["Url"])
                backend.url = stack.outputs["Url"]
                assert (before | {"Url": backend.url}).items() <= stack.outputs.items()

            works_across(backend, upgrade, tmp_path)
    finally:
        smtp.controller.stop()
