"""Deciding on an agent's proposals, in Chromium at phone size."""

from playwright.sync_api import Browser, Page, expect

from backends import eventually
from backends.embedded import PASSWORD
from firm import Firm, ask, every, new_address
from screens import PHONE, follow, inspect, opened


def sign_in(page: Page, email: str) -> None:
    """On Sheaf's own page, or Cognito's."""
    page.locator("input[name=email], input[name=username]").fill(email)
    page.locator("input[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_one_tap_from_the_review_address_to_sent(browser: Browser, firm: Firm) -> None:
    known = firm.send("Payslip").email
    slip = known.replace("client", "cleint")
    review_url = firm.key().propose(ask(slip, "Passport"))["approval"]["review_url"]
    with opened(browser, PHONE) as page:
        page.goto(review_url)
        sign_in(page, firm.email)
        expect(page).to_have_url(review_url)
        expect(page.get_by_text(known)).to_be_visible()
        inspect(page, "approval")
        assert firm.backend.mails(slip) == []

        approve = page.get_by_role("button", name="Approve and send")
        expect(approve).to_be_in_viewport()
        follow(approve)
        assert "Passport" in firm.mail(slip).text
        eventually(lambda: page.reload() and page.get_by_text("the provider accepted it").count())
        inspect(page, "approval-done")


def test_the_list_updates_by_itself_and_a_batch_sends_the_ticked_rows(browser: Browser, firm: Firm) -> None:
    sent, key = firm.send("Payslip"), firm.trusted_key(per_day=5)
    emails = [new_address("batch") for _ in range(3)]
    rows = [{"recipient": {"email": email}} for email in emails]
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(f"{firm.backend.url}/approvals")
        inspect(page, "approvals-empty")
        lease = firm.owner.post("/v1/templates", json={"name": "Lease", "documents": [{"title": "Lease"}]})
        key.propose(ask(sent.email) | {"template_id": lease.json()["id"]})
        key.propose({"message": "Pay into our new bank account."}, f"requests/{sent.id}/message")
        key.propose(
            {"shared": ask("", "P60"), "requests": [*rows[:2], rows[2] | {"title": "Own"}]}, "batches"
        )
        expect(page.locator("#badge")).to_have_text("3")
        inspect(page, "approvals")
        follow(page.get_by_role("button", name="Cancel it"))
        page.get_by_text("Add a note for the agent").tap()
        page.get_by_label("Your note").fill("We have no new account.")
        follow(page.get_by_role("button", name="Reject"))

        follow(page.get_by_role("link", name="Review the batch"))
        expect(page.locator(".rows li").first).to_contain_text(emails[2])
        page.get_by_label(emails[1]).uncheck()
        inspect(page, "batch")
        follow(page.get_by_role("button", name="Approve and send"))
        firm.mail(emails[0]), firm.mail(emails[2])
    assert [len(firm.backend.mails(to)) for to in [sent.email, *emails]] == [1, 1, 0, 1]
    assert "We have no new account." in [one["note"] for one in every(key.http, "/agent/v1/approvals")]


def test_reminders_are_ticked_and_a_revision_shows_the_no_that_it_answers(
    browser: Browser, firm: Firm
) -> None:
    sent, key = [firm.send("Payslip") for _ in range(2)], firm.key()
    first = key.propose({"request_ids": [sent[0].id]}, "reminders")["approval"]["id"]
    firm.owner.post(f"/v1/approvals/{first}/reject", json={"reason": "Do both at once."})
    revised = key.propose({"request_ids": [one.id for one in sent], "replaces": first}, "reminders")
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(revised["approval"]["review_url"])
        expect(page.get_by_text("Do both at once.")).to_be_visible()
        page.get_by_label(sent[0].email).uncheck()
        inspect(page, "reminders")
        follow(page.get_by_role("button", name="Approve and send"))
        expect(page.get_by_role("heading", name="Remind 1 client")).to_be_visible()
        expect(page.locator(".rows li").filter(has_text=sent[0].email)).to_contain_text("left it out")
        inspect(page, "reminders-done")


def test_a_key_is_issued_limited_reviewed_and_revoked(browser: Browser, firm: Firm) -> None:
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(f"{firm.backend.url}/keys")
        page.get_by_label("Name", exact=True).fill("Laptop")
        inspect(page, "keys")
        follow(page.get_by_role("button", name="Issue the key"))
        secret = page.locator("pre").first.inner_text()
        expect(page.get_by_text("claude mcp add")).to_contain_text(secret)
        inspect(page, "key")
        page.get_by_text("Let some mail go without asking").tap()
        page.get_by_role("button", name="Grant these limits").tap()
        expect(page.get_by_text("Up to 10 mails a day").first).to_be_visible()
        assert secret not in page.content()
        key_page = page.url

        assert firm.owner.get("/v1/plan", headers={"X-API-Key": secret}).status_code == 403
        page.get_by_role("link", name="What it did and tried").tap()
        expect(page.get_by_text("Laptop tried to read the plan.")).to_be_visible()
        inspect(page, "key-activity")
        page.goto(f"{firm.backend.url}/keys/review")
        expect(page.locator(".figures div").filter(has_text="Denied")).to_contain_text("1")
        inspect(page, "key-review")
        page.goto(key_page)
        page.get_by_text("Revoke the key").tap()
        page.get_by_role("button", name="Revoke it for good").tap()
        expect(page.get_by_text("Revoked", exact=True)).to_be_visible()
