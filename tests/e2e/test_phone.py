"""The whole way in Chromium, with both people on a phone."""

import gzip
from pathlib import Path
from zipfile import ZipFile

import pytest
from playwright.sync_api import Browser, Response, Route, expect

import papers
from backends.embedded import Embedded
from firm import Firm, in_days, new_address
from screens import PHONE, document, follow, in_menu, inspect, opened, pick, picked, unfolded


@pytest.fixture
def firm(embedded_backend: Embedded) -> Firm:
    return Firm(embedded_backend)


def test_from_request_to_zip(browser: Browser, firm: Firm, tmp_path: Path) -> None:
    email = new_address("client")
    statement, payslip = papers.pdf(papers.BANK_STATEMENT), papers.photo(papers.PAYSLIP)
    with opened(browser, PHONE, firm.owner) as member, opened(browser, PHONE) as client:
        member.goto(firm.backend.url)
        inspect(member, "overview-empty")
        member.get_by_role("link", name="Write a request").tap()
        member.get_by_label("Name", exact=True).fill("Example Client")
        member.get_by_label("Email address").fill("not an address")
        member.get_by_role("button", name="Add a document").tap()
        for row, title in enumerate(["Bank statement", "Payslip", "Passport"]):
            member.get_by_label("Document", exact=True).nth(row).fill(title)
        member.get_by_text("Description, time to cover").first.tap()
        member.get_by_label("Description").first.fill("Your main account")
        member.get_by_label("Title").fill("Mortgage application")
        member.get_by_label("Deadline", exact=True).fill(in_days(14))
        member.get_by_label("Message").fill("The lender needs these before it can make an offer.")
        member.get_by_role("button", name="Preview the mail").tap()
        expect(member.get_by_text("Enter an email address like")).to_be_visible()
        inspect(member, "compose")
        member.get_by_label("Email address").fill(email)
        member.get_by_role("button", name="Preview the mail").tap()
        expect(member.frame_locator("iframe").get_by_text("Your main account")).to_be_visible()
        inspect(member, "preview")
        follow(member.get_by_role("button", name="Send the request"))

        client.set_content(firm.mail(email).html)
        inspect(client, "mail")
        follow(client.get_by_role("link", name="Send your documents"))
        expect(client.get_by_role("heading", level=1)).to_have_text(f"{firm.name} needs 3 documents from you")
        inspect(client, "client-start")
        pick(client, "Bank statement", "statement.pdf", statement)
        pick(client, "Payslip", "image.jpg", papers.photo(papers.PAYSLIP, blur=9))
        pick(client, "Passport", "passport.pdf", papers.pdf(papers.PAYSLIP))
        expect(document(client, "Payslip")).to_contain_text("Retake it, or keep it.")
        expect(document(client, "Passport")).to_contain_text("This looks like a payslip")
        assert "data:image" in (document(client, "Payslip").locator(".thumb").get_attribute("style") or "")
        inspect(client, "client-flags")

        member.reload()
        expect(document(member, "Payslip")).to_contain_text("blurry")
        expect(document(member, "Passport")).to_contain_text("This looks like a payslip")
        inspect(member, "request-review")
        for title in ("Payslip", "Passport"):
            document(member, title).get_by_role("button", name="Refuse", exact=True).tap()
            inspect(member, "request-refusing")
            document(member, title).get_by_role("button", name="Refuse this file").tap()
            expect(document(member, title)).to_contain_text("Reason:")
        follow(document(member, "Bank statement").get_by_role("button", name="Accept", exact=True))

        notice = firm.mail(email, "Action needed")
        assert "blurry" in notice.text
        assert "This looks like a payslip" in notice.text
        client.goto(notice.link)
        inspect(client, "client-refused")
        pick(client, "Payslip", "image.jpg", payslip)
        unfolded(client, "Passport").get_by_text("I don't have this").tap()
        document(client, "Passport").get_by_role("textbox").first.fill("It is away being renewed.")
        client.get_by_role("button", name="Send my answer").tap()
        expect(client.get_by_role("heading", level=1)).to_have_text("Nothing more to send")

        member.reload()
        expect(document(member, "Passport")).to_contain_text("It is away being renewed.")
        in_menu(document(member, "Passport"), "Waive").tap()
        expect(document(member, "Passport")).to_contain_text("Waived")
        document(member, "Payslip").get_by_role("button", name="Accept", exact=True).tap()
        expect(member.get_by_text("Complete", exact=True)).to_be_visible()
        inspect(member, "request-complete")
        with member.expect_download() as download:
            member.get_by_role("link", name="Download originals", exact=True).tap()
        download.value.save_as(tmp_path / "all.zip")
        client.reload()
        expect(client.get_by_role("heading", level=1)).to_have_text("All done. Thank you")
        inspect(client, "client-done")

    archive = ZipFile(tmp_path / "all.zip")
    files = {name: archive.read(name) for name in archive.namelist() if name != "manifest.csv"}
    assert files == {"01 Bank statement/statement.pdf": statement, "02 Payslip/image.jpg": payslip}
    assert len(firm.backend.mails(email)) == 2


def test_a_dropped_connection_is_retried_and_makes_one_file(browser: Browser, firm: Firm) -> None:
    sent, dropped = firm.send("Bank statement"), set()

    def lose_each_first_answer(route: Route) -> None:
        step = (route.request.method, route.request.url.endswith("/complete"))
        if step in dropped:
            return route.continue_()
        dropped.add(step)
        route.fetch()
        route.abort()

    with opened(browser, PHONE) as client:
        client.goto(sent.link)
        client.route(lambda url: "/files" in url and "thumbnail" not in url, lose_each_first_answer)
        pick(client, "Bank statement", "statement.pdf", papers.pdf(papers.BANK_STATEMENT))
        expect(client.get_by_text("The connection dropped")).to_be_visible()
        expect(client.get_by_role("heading", level=1)).to_have_text("Nothing more to send")
    assert len(dropped) == 3
    assert len(sent.read()["documents"][0]["files"]) == 1


def test_retaking_removing_and_refusals_on_the_page(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Payslip")
    with opened(browser, PHONE) as client:
        client.goto(sent.link)
        assert sent.read()["link_opened_at"] is None
        pick(client, "Payslip", "setup.exe", b"MZ")
        expect(client.get_by_text("This is a program, which cannot be sent.")).to_be_visible()
        inspect(client, "client-program")
        client.get_by_role("button", name="Dismiss").tap()

        pick(client, "Payslip", "first.jpg", papers.photo(papers.PAYSLIP, blur=9))
        with client.expect_file_chooser() as camera:
            client.get_by_role("button", name="Retake").tap()
        camera.value.set_files(picked("second.jpg", papers.photo(papers.PAYSLIP)))
        expect(client.locator("[data-file] .name")).to_have_text(["second.jpg"])
        client.get_by_role("button", name="Remove").tap()
        expect(client.get_by_text("To send", exact=True)).to_be_visible()
        client.get_by_role("button", name="Stop sending me reminders").tap()
        expect(client.get_by_text("You will get no more reminders.")).to_be_visible()
    assert sent.read()["link_opened_at"]
    assert sent.read()["reminders"]["none_because"] == "stopped_by_client"


def test_a_client_is_told_when_a_file_can_no_longer_be_removed(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Payslip")
    file = sent.upload(0, "private.pdf", papers.pdf(papers.PAYSLIP))
    sent.flags(file)
    with opened(browser, PHONE) as client:
        client.goto(sent.link)
        client.get_by_role("button", name="Remove").tap()
        expect(client.get_by_text("can no longer open it")).to_be_visible()
        inspect(client, "client-removed")
        client.get_by_role("button", name="Put it back").tap()
        expect(client.get_by_role("button", name="Remove")).to_be_visible()

        sent.act(f"files/{file}/accept")
        client.get_by_role("button", name="Remove").tap()
        expect(client.get_by_role("heading", name="All done")).to_be_visible()
        expect(client.get_by_role("alert")).to_contain_text("could not be removed")
        inspect(client, "client-not-removed")


def test_the_upload_page_is_at_most_30_kb_gzipped_in_all(browser: Browser, firm: Firm) -> None:
    sent = firm.send(*(f"Document number {number}" for number in range(15)))
    responses: list[Response] = []
    with opened(browser, PHONE) as client:
        client.on("response", lambda response: responses.append(response))
        client.goto(sent.link, wait_until="networkidle")
        sizes = {response.url: len(gzip.compress(response.body())) for response in responses}
    print(f"the upload page is {sum(sizes.values())} bytes gzipped, in {len(sizes)} parts")
    assert len(sizes) > 3
    assert all(url.startswith(firm.backend.url) for url in sizes)
    assert sum(sizes.values()) <= 30_000


def test_a_file_picked_before_the_script_has_arrived_is_sent(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Payslip")
    held: list[Route] = []
    with opened(browser, PHONE) as client:
        client.route("**/client.js*", lambda route: held.append(route))
        client.goto(sent.link, wait_until="commit")
        pick(client, "Payslip", "early.pdf", papers.pdf(papers.PAYSLIP))
        held[0].continue_()
        expect(client.locator("[data-file] .name")).to_have_text(["early.pdf"])
