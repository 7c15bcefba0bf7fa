"""The main job over HTTP, once on each back end."""

import hashlib
from io import BytesIO
from zipfile import ZipFile

import httpx

import papers
from backends import eventually
from firm import Firm, ok


def test_from_request_to_archive(firm: Firm) -> None:
    always_open = {"opens": 0, "closes": 24, "working_days": [1, 2, 3, 4, 5, 6, 7]}
    ok(firm.owner.put("/v1/settings", json=always_open))
    sent = firm.send("Bank statement", "Payslip", "Passport")
    invitation = firm.mail(sent.email)
    assert firm.name in invitation.sender
    assert firm.email in invitation.reply_to
    assert sent.link in invitation.html
    assert "Bank statement" in httpx.get(sent.link, timeout=60).text

    statement = papers.pdf(papers.BANK_STATEMENT)
    good = sent.upload(0, "statement.pdf", statement)
    blurred = sent.upload(1, "image.jpg", papers.photo(papers.PAYSLIP, blur=9), complete=False)
    assert (sent.flags(good), sent.flags(blurred)) == ([], ["unreadable"])
    assert sent.file(good)["sha256"] == hashlib.sha256(statement).hexdigest()
    preview = firm.owner.get(f"/v1/requests/{sent.id}/files/{good}/pages/1", follow_redirects=True)
    assert preview.content.startswith(b"\xff\xd8")

    sent.bring_first_reminder_forward()
    reminder = firm.mail(sent.email, "Reminder")
    assert "Passport" in reminder.text
    assert "Payslip" not in reminder.text
    assert reminder.link == sent.link

    sent.act(f"files/{blurred}/refuse", reason="It is too blurry to read.")
    assert "It is too blurry to read." in firm.mail(sent.email, "Action needed").text
    payslip = papers.photo(papers.PAYSLIP)
    sharp = sent.upload(1, "image.jpg", payslip)
    for file in (good, sharp):
        sent.act(f"files/{file}/accept")
    assert sent.act(f"documents/{sent.documents[2]}/waive")["status"] == "complete"

    archive = ZipFile(BytesIO(sent.archive()))
    contents = {name: archive.read(name) for name in archive.namelist()}
    assert "It is too blurry to read." in contents.pop("manifest.csv").decode()
    assert contents == {"01 Bank statement/statement.pdf": statement, "02 Payslip/image.jpg": payslip}
    eventually(lambda: sent.read()["reminders"]["sent"] == 1)
    assert len(firm.backend.mails(sent.email)) == 3
