"""From a heap of uploads to a finished pack, with the real check, on both back ends."""

import hashlib
import random
import re
import zipfile
from email.message import EmailMessage
from io import BytesIO
from pathlib import Path

import pytest
from playwright.sync_api import Browser, expect

import heaps
import papers
import pdfs
from backends import eventually
from firm import Firm, Sent, in_days, new_address, ok
from monthly import last_days_of_three_months, payslip
from screens import DESKTOP, PHONE, document, follow, inspect, opened, picked

MONTHS = last_days_of_three_months()
# A long scan takes minutes to read on a busy machine.
SLOW = 600_000


def checked_files(sent: Sent, counts: list[int]) -> bool:
    documents = sent.read()["documents"]
    return [sum(file["check"] is not None for file in it["files"]) for it in documents] == counts


@pytest.mark.timeout(1200)
def test_shuffled_photos_become_one_searchable_pdf_with_one_verdict(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Bank statement")
    photos = [heaps.on_a_desk(page, seed) for seed, page in enumerate(heaps.statement_sheets(14, MONTHS[2]))]
    for number, photo in enumerate(random.Random(16).sample(photos, len(photos))):
        sent.upload(0, f"IMG_{4101 + number}.jpg", photo)
    eventually(lambda: checked_files(sent, [14]), SLOW / 1000)
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/requests/{sent.id}")
        inspect(page, "pack-request")
        follow(page.get_by_role("link", name="Review all 14 pages"))
        inspect(page, "pack-review")
        page.locator("html[data-keys]").wait_for()
        with page.expect_navigation():
            page.keyboard.press("a")
    assert sent.read()["status"] == "complete"

    pdf = sent.archive(f"documents/{sent.documents[0]}/pdf")
    pages = pdfs.pages(pdf, "photos")
    assert "Bank statement" in pages[0]
    assert [shop in text for shop, text in zip(heaps.SHOPS[1:], pages[1:], strict=True)] == [True] * 13
    assert len(pdf) < 14 * 500_000
    shapes = [int(height) / int(width) for width, height in re.findall(rb"/Width (\d+) /Height (\d+)", pdf)]
    assert [1.36 < shape < 1.47 for shape in shapes] == [True] * 14, (
        "each is cropped to its sheet, and upright"
    )
    agents = firm.key().http.get(
        f"/agent/v1/requests/{sent.id}/documents/{sent.documents[0]}/pdf", follow_redirects=True
    )
    assert agents.content == pdf


@pytest.mark.timeout(1200)
def test_a_scan_is_sorted_on_a_phone_and_its_pages_judged(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Passport", "Payslips", "Bank statement")
    payslips = [heaps.sheet(payslip("Ada Example", month)) for month in MONTHS]
    sheets = [
        *payslips,
        heaps.sheet(heaps.RECIPE),
        *heaps.statement_sheets(20, MONTHS[2]),
        heaps.sheet(heaps.PASSPORT),
    ]
    scan = heaps.scan(sheets)
    with opened(browser, PHONE) as phone:
        # The link, this button, the file and Confirm are four taps.
        phone.goto(sent.link)
        inspect(phone, "heap-offer")
        with phone.expect_file_chooser() as chooser:
            phone.get_by_text("Send everything at once").tap()
        chooser.value.set_files(picked("scan.pdf", scan))
        expect(phone.get_by_role("button", name="Confirm")).to_be_visible(timeout=SLOW)
        expect(phone.get_by_label("scan.pdf, page 25").locator(":checked")).to_have_text("Passport")
        assert [it["status"] for it in sent.read()["documents"]] == ["missing"] * 3
        inspect(phone, "heap-proposal")
        phone.get_by_role("button", name="Confirm").tap()
        expect(document(phone, "Passport")).to_contain_text("scan (25).pdf", timeout=SLOW)
        expect(phone.get_by_text("Some pages are left for")).to_be_visible(timeout=SLOW)
        inspect(phone, "heap-done")
    eventually(lambda: checked_files(sent, [1, 1, 1]), SLOW / 1000)
    parts = [it["files"][0] for it in sent.read()["documents"]]
    assert [it["source"]["pages"] for it in parts] == [[25], [1, 2, 3], list(range(5, 25))]
    assert sent.archive(f"files/{parts[0]['source']['file_id']}") == scan

    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/requests/{sent.id}")
        inspect(page, "heap-request")
        follow(page.get_by_role("link", name="Sort them"))
        inspect(page, "heap-sort")
        page.goto(f"{firm.backend.url}/review?request={sent.id}&document={sent.documents[1]}&open")
        page.locator("html[data-keys]").wait_for()
        first, second, third = (
            page.get_by_role("group", name=f"Page {number} of scan") for number in (1, 2, 3)
        )
        second.get_by_label("Refuse").check()
        first.get_by_role("button", name="Move down").click()
        first.get_by_role("button", name="Move down").click()
        third.get_by_role("button", name="Turn").click()
        page.get_by_label("Why?").fill("It is cut off.")
        page.reload()
        expect(second.get_by_label("Refuse")).to_be_checked()
        inspect(page, "heap-marked")
        follow(page.get_by_role("button", name="Refuse these, and accept the rest"))
    pdf = sent.archive(f"documents/{sent.documents[1]}/pdf")
    pages = pdfs.pages(pdf, "payslips")
    assert [f"{MONTHS[2]:%B}" in pages[0], f"{MONTHS[0]:%B}" in pages[1], len(pages)] == [True, True, 2]
    assert re.findall(rb"/Rotate (\d+)", pdf) == [b"90", b"0"]
    assert pdf.count(b"/DCTDecode") == 2, "the refused page's picture is not in it"
    assert "Please send page 2 again: It is cut off." in firm.mail(sent.email, "Action needed").text


@pytest.mark.timeout(1800)
def test_a_scan_of_a_hundred_pages(firm: Firm) -> None:
    sent = firm.send("Passport", "Bank statement")
    sheets = heaps.statement_sheets(99, MONTHS[2])
    file = sent.upload(None, "scan.pdf", heaps.scan([*sheets, heaps.sheet(heaps.PASSPORT)]))
    parts = eventually(lambda: [it for it in sent.read()["unsorted"][0]["parts"] if it["document_id"]], 1500)
    assert parts == [
        {"from": 1, "to": 99, "document_id": sent.documents[1]},
        {"from": 100, "to": 100, "document_id": sent.documents[0]},
    ]
    sent.act(f"files/{file}/sort", parts=parts)
    [part] = eventually(lambda: sent.read()["documents"][1]["files"], SLOW / 1000)
    assert len(pdfs.pages(sent.archive(f"files/{part['id']}"), "hundred")) == 99


def test_a_mail_with_a_zip_is_opened_sorted_and_pulled_into_a_folder(firm: Firm, tmp_path: Path) -> None:
    sent = firm.send("Payslip", "Bank statement")
    statement, zipped, mail = papers.pdf(papers.BANK_STATEMENT), BytesIO(), EmailMessage()
    with zipfile.ZipFile(zipped, "w") as bundle:
        bundle.writestr("papers/statement.pdf", statement)
    mail.set_content("Here they are.")
    mail.add_attachment(zipped.getvalue(), "application", "zip", filename="papers.zip")
    mail.add_attachment(papers.photo(papers.PAYSLIP), "image", "jpeg", filename="pay.jpg")
    sent.upload(None, "From Ada.eml", mail.as_bytes())
    eventually(lambda: [bool(it["parts"]) for it in sent.read()["unsorted"]] == [True, True])
    for file in sent.read()["unsorted"]:
        sent.act(f"files/{file['id']}/sort", parts=file["parts"])
    eventually(lambda: checked_files(sent, [1, 1]))
    payslip_file, statement_file = (it["files"][0] for it in sent.read()["documents"])
    assert [payslip_file["check"]["detected_kind"], statement_file["name"]] == ["payslip", "statement.pdf"]
    sent.act(f"documents/{sent.documents[1]}/accept", file_ids=[statement_file["id"]])

    key, folder = firm.key("integration"), tmp_path / "Clients"

    def pulled() -> dict[str, bytes]:
        result = firm.pull(folder, key)
        assert result.returncode == 0, result.stderr
        return {path.name.split(" - ")[-1]: path.read_bytes() for path in folder.glob("*/*")}

    assert pulled() == pulled() == {"Bank statement.pdf": statement}
    agents = firm.key().http.get(
        f"/agent/v1/requests/{sent.id}/documents/{sent.documents[1]}/pdf", follow_redirects=True
    )
    assert agents.content == statement
    [copy] = folder.glob("*/*")
    copy.write_bytes(b"With a colleague's notes")
    sent.act(f"documents/{sent.documents[0]}/accept", file_ids=[payslip_file["id"]])
    first = pulled()
    assert first["Bank statement.pdf"] == b"With a colleague's notes"
    assert "Net pay" in pdfs.pages(first["Payslip.pdf"], "pulled")[0]

    for position, lines in enumerate((papers.PAYSLIP, papers.BANK_STATEMENT)):
        more = sent.upload(position, "more.pdf", papers.pdf([*lines, "A second one"]))
        sent.flags(more)
        sent.act(f"files/{more}/accept")
    second = pulled()
    assert sorted(second) == ["Bank statement (2).pdf", "Bank statement.pdf", "Payslip.pdf"]
    [outdated] = re.findall(r"Out of date.*", firm.pull(folder, key).stdout)
    assert outdated.endswith("Bank statement.pdf")
    assert second["Bank statement.pdf"] == first["Bank statement.pdf"]
    assert len(pdfs.pages(second["Payslip.pdf"], "pulled-again")) == 2
    with zipfile.ZipFile(BytesIO(sent.archive("pack"))) as pack:
        assert [pack.read(name) for name in pack.namelist()] == [
            second["Payslip.pdf"],
            second["Bank statement (2).pdf"],
        ]

    ok(firm.owner.put("/v1/settings", json={"pdf_name": "../{document}"}))
    outside = tmp_path / "outside"
    copy.parent.rename(outside)
    copy.parent.symlink_to(outside)
    before = sorted(outside.iterdir())
    assert firm.pull(folder, key).returncode == 1
    assert sorted(outside.iterdir()) == before
    assert firm.pull(tmp_path / "other", firm.key()).returncode == 1


def test_a_form_is_signed_on_a_phone(browser: Browser, firm: Firm) -> None:
    form, email = (
        papers.pdf(["Authority to act", "Example Firm", "I authorise the firm to act for me."]),
        new_address("signer"),
    )
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/requests/new")
        page.locator("#email").fill(email)
        page.get_by_label("Deadline", exact=True).fill(in_days(14))
        page.get_by_label("Add a form to sign").set_input_files(picked("Authority.pdf", form))
        expect(page.get_by_label("Document").last).to_have_value("Authority")
        inspect(page, "sign-writing")
        follow(page.get_by_role("button", name="Preview the mail"))
        follow(page.get_by_role("button", name="Send the request"))
        sent = firm.sent(page.url.split("?")[0].rsplit("/")[-1])
    with opened(browser, PHONE) as phone:
        phone.goto(sent.link)
        phone.get_by_role("button", name="Mail me a code to sign").tap()
        phone.get_by_label("Your full name").fill("Zoë Łukasz-Example")
        pad = phone.locator("canvas")
        pad.hover(position={"x": 30, "y": 80})
        phone.mouse.down()
        for x, y in [(70, 20), (110, 90), (160, 30), (300, 70)]:
            pad.hover(position={"x": x, "y": y})
        phone.mouse.up()
        phone.get_by_label("The code from your mail").fill("000000")
        phone.locator("[value=sign]").tap()
        expect(phone.get_by_role("alert")).to_contain_text("That code is wrong")
        inspect(phone, "sign-form")
        phone.get_by_label("The code from your mail").fill(
            re.findall(r"(?m)^\d{6}", firm.mail(email, "Your code").text)[0]
        )
        phone.locator("[value=sign]").tap()
        expect(phone.get_by_role("link", name="Authority (signed).pdf")).to_be_visible(timeout=SLOW)
        expect(phone.get_by_label("Your full name")).to_have_count(0)
        inspect(phone, "sign-done")
        with phone.expect_download() as download:
            phone.get_by_role("link", name="Authority (signed).pdf").tap()
        own = download.value.path().read_bytes()
    assert firm.mail(email, "Your signed copy").attachments == (own,)
    assert sent.read()["documents"][0]["files"][0]["sha256"] == hashlib.sha256(own).hexdigest()
    original, record = pdfs.pages(own, "signed")
    assert "I authorise the firm" in original
    for part in (
        "Zoë Lukasz-Example",
        "Unicode: Zoë <U+0141>ukasz-Example",
        email,
        hashlib.sha256(form).hexdigest(),
        "simple electronic signature",
    ):
        assert part in record
