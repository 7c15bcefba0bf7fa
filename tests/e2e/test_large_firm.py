"""A firm's January in Chromium: 400 clients, one template, the review queue and the export."""

import csv
import re
import subprocess
from collections import Counter
from io import BytesIO
from pathlib import Path
from subprocess import PIPE

import httpx
import pytest
from openpyxl import Workbook
from playwright.sync_api import Browser, Page, expect

import papers
from backends import eventually, free_port
from backends.embedded import PASSWORD, SHEAF, Embedded
from firm import Firm, every, in_days, new_address, ok
from screens import DESKTOP, PHONE, follow, inspect, opened, picked


@pytest.fixture
def firm(embedded_backend: Embedded) -> Firm:
    return Firm(embedded_backend)


def workbook(emails: list[str]) -> bytes:
    book, out = Workbook(), BytesIO()
    rows = [["Client", f"Number {number}", email] for number, email in enumerate(emails)]
    for row in [
        ["Clients for January"],
        [],
        ["First name", "Last name", "E-Mail"],
        *rows,
        ["No", "One", "none"],
    ]:
        book.worksheets[0].append(row)
    book.save(out)
    return out.getvalue()


def press(page: Page, keys: str) -> None:
    """Types on the queue, and waits for its next page."""
    page.wait_for_selector("html[data-keys=ready]", state="attached")
    with page.expect_navigation():
        for key in keys.split():
            page.keyboard.press(key)


def test_400_clients_with_a_crash_half_way(browser: Browser, own_sheaf: Embedded, tmp_path: Path) -> None:
    firm, smtp, emails = Firm(own_sheaf), own_sheaf.smtp, [new_address("client") for _ in range(400)]
    assert smtp
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{own_sheaf.url}/clients/import")
        page.get_by_label("Choose a file").set_input_files(picked("clients.xlsx", workbook(emails)))
        expect(page.get_by_text("Row 404: Left out.")).to_be_visible()
        page.get_by_role("button", name="Import 400 clients").click()
        expect(page.get_by_text("400 of 400")).to_be_visible()

        page.get_by_role("link", name="Send to many").click()
        page.get_by_label("Template").select_option(label="Identity and address check")
        page.get_by_label("Deadline").fill(in_days(21))
        page.get_by_label("All that are shown").check()
        follow(page.get_by_role("button", name="Preview"))
        inspect(page, "bulk-preview")
        smtp.before_reply = lambda: own_sheaf.kill() if len(smtp.received) == 200 else None
        page.get_by_role("button", name="Send to 400 clients").click()
        own_sheaf.process.wait(300)
        own_sheaf.start()

        def states() -> Counter[str]:
            events = every(firm.owner, "/v1/audit")
            return Counter(
                event["type"] for event in events if event["type"] in ("mail.sent", "mail.unknown")
            )

        eventually(lambda: states().total() == 400, seconds=300)
        # Those that were between Sheaf and the mail server wait for a member, who sends the ones that never came.
        for request in every(firm.owner, "/v1/requests?status=attention"):
            again = {"send_again": not own_sheaf.mails(request["recipient"]["email"])}
            ok(firm.owner.post(f"/v1/requests/{request['id']}/mails/1/decide", json=again))
        eventually(lambda: len(smtp.received) >= 400)
        assert Counter(mail.to for mail in smtp.received) == Counter(emails)

        senders = [firm.sent(request["id"]) for request in every(firm.owner, "/v1/requests")[:41]]
        for sent in reversed(senders[1:]):
            file = sent.upload(1, "statement.pdf", papers.pdf(papers.BANK_STATEMENT))
        blurred = senders[0].upload(0, "image.jpg", papers.photo(papers.PAYSLIP, blur=9))
        assert (senders[1].flags(file), senders[0].flags(blurred)) == ([], ["unreadable"])
        page.goto(own_sheaf.url)
        inspect(page, "overview")
        follow(page.get_by_role("link", name="Start reviewing"))
        inspect(page, "review")
        for _ in range(40):
            press(page, "a")
        press(page, "r Enter")
        press(page, "u")
        expect(page.get_by_text("This looks blurry.").first).to_be_visible()
        inspect(page, "review-flagged")
        press(page, "r Enter")
        expect(page.get_by_text("Nothing waits for review.")).to_be_visible()
        assert "blurry" in firm.mail(senders[0].email, "Action needed").text

        page.get_by_role("link", name="Requests", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Export this list as CSV").click()
        download.value.save_as(tmp_path / "requests.csv")
    rows = list(csv.DictReader((tmp_path / "requests.csv").read_text("utf-8-sig").splitlines()))
    assert Counter((row["settled"], row["to_review"]) for row in rows) == {("0", "0"): 360, ("1", "0"): 40}


def test_templates_clients_and_a_repeating_send(browser: Browser, firm: Firm) -> None:
    email = new_address("client")
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(f"{firm.backend.url}/templates")
        inspect(page, "templates")
        page.get_by_label("More for Monthly bookkeeping").tap()
        follow(page.get_by_role("link", name="Make your own Monthly bookkeeping"))
        page.get_by_label("Template's name").fill("Our books")
        inspect(page, "template")
        follow(page.get_by_role("button", name="Save the template"))

        page.goto(f"{firm.backend.url}/clients/import")
        listed = f"Name;Email\nExample Client;{email}\nNo Address;\n".encode()
        page.get_by_label("Choose a file").set_input_files(picked("clients.csv", listed))
        expect(page.get_by_text("Row 3: Left out.")).to_be_visible()
        inspect(page, "import")
        page.get_by_role("button", name="Import 1 client").tap()
        expect(page.get_by_text("Done", exact=True)).to_be_visible()
        page.goto(f"{firm.backend.url}/clients")
        inspect(page, "clients")
        follow(page.get_by_role("link", name="Example Client"))
        page.get_by_label("Language").select_option("fr")
        follow(page.get_by_role("button", name="Save"))
        inspect(page, "client")

        page.goto(f"{firm.backend.url}/requests/new")
        page.get_by_label("Name", exact=True).fill("exa")
        page.get_by_label("Name", exact=True).fill(page.locator("#known-clients option").text_content() or "")
        follow(page.get_by_role("button", name="Use template"))
        expect(page.get_by_label("Email address")).to_have_value(email)

        page.goto(f"{firm.backend.url}/bulk/new")
        page.get_by_label("Template").select_option(label="Our books")
        page.get_by_label("Deadline").fill(in_days(10))
        page.get_by_label("Send it").select_option("month")
        page.get_by_label("Example Client").check()
        inspect(page, "bulk-new")
        follow(page.get_by_role("button", name="Preview"))
        page.get_by_role("button", name="Send to 1 client").tap()
        expect(page.get_by_text("Our books · Every month")).to_be_visible()
        inspect(page, "bulk")
    assert "Bonjour" in firm.mail(email).text


def test_the_clients_side_has_the_firms_brand_their_language_and_a_code(browser: Browser, firm: Firm) -> None:
    with opened(browser, PHONE, firm.owner) as member, opened(browser, PHONE) as client:
        member.goto(f"{firm.backend.url}/settings")
        member.get_by_label("Colour").fill("#283c8c")
        member.get_by_label("Clients' language").select_option("de")
        member.get_by_label("Mail each client a code").check()
        follow(member.get_by_role("button", name="Save settings"))
        member.get_by_label("Choose a picture").set_input_files(picked("logo.png", papers.logo()))
        expect(member.get_by_alt_text("Your logo")).to_be_visible()

        sent = firm.send("Reisepass")
        client.goto(sent.link)
        assert "Reisepass" not in client.content()
        follow(client.locator("[value=mail_code]"))
        inspect(client, "client-code")
        client.get_by_role("textbox").fill(re.findall(r"\b\d{6}\b", firm.mail(sent.email, "Code").text)[0])
        client.locator("[value=enter_code]").tap()
        expect(client.get_by_text("Foto aufnehmen")).to_be_visible()
        expect(client.locator("header img")).to_have_js_property("naturalWidth", 240)
        inspect(client, "client-branded")


def test_a_colleague_joins_resets_their_password_and_is_removed(browser: Browser, firm: Firm) -> None:
    email = new_address("colleague")
    with opened(browser, PHONE, firm.owner) as owner, opened(browser, PHONE) as colleague:
        owner.goto(f"{firm.backend.url}/settings/team")
        owner.get_by_label("Email address").fill(email)
        follow(owner.get_by_role("button", name="Send the invitation"))
        colleague.goto(re.findall(r"http\S+", firm.mail(email).text)[0])
        colleague.get_by_label("Your name").fill("Example Colleague")
        follow(colleague.get_by_role("button", name="Join"))
        expect(colleague.get_by_label("Your name")).to_have_value("Example Colleague")
        colleague.get_by_label("Choose a password").fill(PASSWORD)
        inspect(colleague, "join")
        colleague.get_by_role("button", name="Join").tap()
        expect(colleague.get_by_role("heading", level=1)).to_have_text("Overview")

        colleague.goto(f"{firm.backend.url}/reset")
        colleague.get_by_label("Email address").fill(email)
        inspect(colleague, "forgotten")
        follow(colleague.get_by_role("button", name="Mail me a link"))
        colleague.goto(re.findall(r"http\S+", firm.mail(email, "password").text)[0])
        colleague.get_by_label("New password").fill("another few words")
        inspect(colleague, "reset")
        colleague.get_by_role("button", name="Save and sign in").tap()
        expect(colleague.get_by_role("heading", level=1)).to_have_text("Overview")

        owner.reload()
        owner.get_by_text("Manage Example Colleague").tap()
        inspect(owner, "team")
        follow(owner.get_by_role("button", name="Remove "))
        expect(owner.get_by_text(email)).to_have_count(0)
        colleague.reload()
        expect(colleague.get_by_role("heading", level=1)).to_have_text("Sign in to Sheaf")

        follow(owner.get_by_role("link", name="Plan and usage"))
        inspect(owner, "plan")
        follow(owner.get_by_role("link", name="Webhooks"))
        owner.get_by_label("Address").fill("not an address")
        follow(owner.get_by_role("button", name="Add it"))
        expect(owner.get_by_label("Address")).to_have_value("not an address")
        owner.get_by_label("Address").fill("http://127.0.0.1:9/hook")
        follow(owner.get_by_role("button", name="Add it"))
        inspect(owner, "webhooks")


def test_the_demo_has_flags_and_an_approval_and_leaves_nothing(browser: Browser) -> None:
    command = [str(SHEAF), "demo", "--listen", f"127.0.0.1:{free_port()}"]
    with subprocess.Popen(command, stdout=PIPE, text=True) as demo:
        try:
            assert demo.stdout
            folder = Path(demo.stdout.readline().split(" from ")[1].strip())
            told = next(line for line in demo.stdout if line.startswith("Sign in"))
            [(url, email, password)] = re.findall(r"at (\S+) as (\S+), with the password (\S+)", told)
            member = httpx.Client(base_url=url, timeout=60)
            ok(member.post("/v1/session", json={"email": email, "password": password}))
            eventually(lambda: sum(row["files_flagged"] for row in every(member, "/v1/requests")) == 1)
            assert [approval["status"] for approval in every(member, "/v1/approvals")] == ["pending"]
            with opened(browser, DESKTOP, member) as page:
                page.goto(url)
                page.get_by_role("link", name="Alex Specimen").first.click()
                page.get_by_role("button", name="payslip").filter(has_text="Flagged").click()
                expect(page.get_by_role("button", name="Move to “Payslips")).to_be_visible()
                inspect(page, "demo")
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert not folder.exists()
