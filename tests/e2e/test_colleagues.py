"""Two windows on one draft, and the team's page, in Chromium."""

from playwright.sync_api import Browser, expect

from backends import eventually
from firm import Firm, ask, new_address, ok
from screens import PHONE, follow, inspect, opened


def test_the_second_save_of_a_draft_keeps_both_versions(firm: Firm, browser: Browser) -> None:
    body = ask(new_address("client"), "Passport")
    draft = ok(firm.owner.post("/v1/drafts", json=body), 201)["id"]
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(f"{firm.backend.url}/drafts/{draft}")
        page.get_by_label("Title (optional)").fill("Mine")
        ok(firm.owner.put(f"/v1/drafts/{draft}", json=body | {"title": "Saved elsewhere"}))

        follow(page.get_by_role("button", name="Save draft"))
        expect(page.get_by_role("alert")).to_contain_text("Saved elsewhere")
        expect(page.get_by_label("Title (optional)")).to_have_value("Mine")
        inspect(page, "draft-turned-back")
        follow(page.get_by_role("button", name="Save draft"))
    assert ok(firm.owner.get("/v1/drafts"))["items"][0]["request"]["title"] == "Mine"


def test_an_invitation_can_be_sent_again(firm: Firm, browser: Browser) -> None:
    email = new_address("invitee")
    ok(firm.owner.post("/v1/invitations", json={"email": email}), 201)
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(f"{firm.backend.url}/settings/team")
        follow(page.get_by_role("button", name="Send again"))
        expect(page.get_by_role("status")).to_contain_text("on its way")
        inspect(page, "team-invited")
    eventually(lambda: len(firm.backend.mails(email)) == 2)
