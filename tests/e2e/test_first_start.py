"""A newcomer's first minutes: no account, no mail server."""

import re
from pathlib import Path

from playwright.sync_api import Browser, expect

import papers
from backends import embedded, eventually
from firm import in_days
from screens import DESKTOP, follow, in_menu, inspect, opened, picked


def test_the_printed_link_leads_to_a_working_firm(browser: Browser, tmp_path: Path) -> None:
    with embedded.running(tmp_path, with_smtp=False) as sheaf, opened(browser, DESKTOP) as page:
        page.goto(eventually(lambda: re.search(r"http\S+/setup/\S+", sheaf.log.read_text()))[0])
        page.get_by_label("Firm's name").fill("Example Firm")
        page.get_by_label("Your email address").fill("owner@example.com")
        page.get_by_label("Password").fill(embedded.PASSWORD)
        inspect(page, "setup")
        page.get_by_role("button", name="Create the workspace").click()
        expect(page.get_by_text("Mail is not being delivered.")).to_be_visible()

        page.get_by_role("link", name="New request").click()
        page.get_by_label("Email address").fill("client@example.com")
        page.get_by_label("Document", exact=True).first.fill("Payslip")
        follow(page.get_by_role("button", name="Save draft"))
        follow(page.get_by_role("link", name="Requests", exact=True))
        follow(page.get_by_role("link", name="Drafts"))
        inspect(page, "drafts")
        page.get_by_role("link", name="client@example.com").click()
        page.get_by_label("Deadline", exact=True).fill(in_days(7))
        page.get_by_role("button", name="Preview the mail").click()
        page.get_by_role("button", name="Send the request").click()
        expect(page.get_by_text("Not delivered", exact=True)).to_be_visible()
        request_page = page.url
        assert len(list((sheaf.data / "mail").glob("*.eml"))) == 1

        page.get_by_label("Upload for the client").set_input_files(
            picked("by post.pdf", papers.pdf(papers.PAYSLIP))
        )
        expect(page.get_by_text("Read as Payslip")).to_be_visible()
        follow(page.get_by_role("link", name="The request"))
        inspect(page, "kept-mail")
        page.get_by_role("link", name="/u/").click()
        expect(page.get_by_text("Added by the firm")).to_be_visible()
        link = page.url

        page.goto(request_page)
        for section in ("Overview", "Requests", "Activity", "Settings"):
            page.get_by_role("link", name=section, exact=True).click()
            expect(page.get_by_role("heading", level=1)).to_have_text(section)
            inspect(page, section.lower())

        follow(page.get_by_role("button", name="Sign out"))
        inspect(page, "signed-out")
        page.goto(request_page)
        page.get_by_label("Email address").fill("owner@example.com")
        page.get_by_label("Password").fill(embedded.PASSWORD)
        inspect(page, "sign-in")
        page.get_by_role("button", name="Sign in").click()
        in_menu(page.locator(".top"), "Cancel the request").click()
        page.get_by_role("button", name="Cancel it").click()
        expect(page.get_by_text("This request is cancelled.")).to_be_visible()
        page.goto(link)
        expect(page.get_by_role("heading", level=1)).to_have_text("This request was cancelled")
        inspect(page, "client-cancelled")
        assert link.rsplit("/")[-1] not in sheaf.log.read_text()
        assert "@" not in sheaf.log.read_text()
