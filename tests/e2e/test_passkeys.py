"""Passkeys in Chromium, with its virtual authenticator."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlencode

import httpx
from playwright.sync_api import Browser, Page, Route, expect

from authenticator import Authenticator, by_name, owner_by_name
from backends import embedded, eventually
from backends.embedded import PASSWORD, Embedded
from firm import Firm, ask, every, new_address, ok
from oauth import consent_page
from screens import DESKTOP, PHONE, follow, give_password, inspect, opened

PAGE = {"Accept": "text/html"}


def intercepted(page: Page, button: str) -> dict[str, str]:
    """Presses a button, and gives the form that carries the passkey's answer, which never reaches Sheaf."""
    caught: list[dict[str, str]] = []

    def catch(route: Route) -> None:
        form = {name: value for name, [value, *_] in parse_qs(route.request.post_data or "").items()}
        if "credential" not in form:
            return route.fallback()
        caught.append(form)
        return route.fulfill(body="caught")

    page.route("**/*", catch)
    page.get_by_role("button", name=button).click()
    expect(page.get_by_text("caught")).to_be_visible()
    page.unroute("**/*")
    return caught[0]


def test_a_yes_takes_the_passkey_and_is_good_for_one_proposal_once(browser: Browser, firm: Firm) -> None:
    key, thief = firm.key(), owner_by_name(firm)
    url = str(thief.base_url).rstrip("/")
    clients = [new_address("client") for _ in range(3)]
    first, second, third = (key.propose(ask(email, "Passport"))["approval"]["id"] for email in clients)
    with opened(browser, PHONE, thief) as page:
        device = Authenticator(page)
        page.goto(f"{url}/keys")
        assert len(device.make_first_passkey()) == 10
        inspect(page, "recovery-codes")
        follow(page.get_by_role("link", name="I have saved them"))
        expect(page.get_by_role("heading", level=1)).to_have_text("Agents")
        expect(page.get_by_role("button", name="Make a passkey")).to_have_count(0)

        with opened(browser, PHONE, thief) as stolen:
            Authenticator(stolen)
            stolen.goto(f"{url}/approvals/{first}")
            stolen.get_by_role("button", name="Approve and send").click()
            expect(stolen.get_by_role("alert")).to_contain_text("nothing was done")
            inspect(stolen, "passkey-prompt")
        assert ok(firm.approve(first), 403)["code"] == "passkey-required"

        page.goto(f"{url}/approvals/{first}")
        answer = intercepted(page, "Approve and send")
        for_second = urlencode({"action": "approve", "digest": firm.approval(second)["digest"]})
        assert (
            thief.post(f"/approvals/{second}", data=answer | {"form": for_second}, headers=PAGE).status_code
            == 403
        )
        assert thief.post(f"/approvals/{first}", data=answer, headers=PAGE).status_code == 303
        firm.mail(clients[0])

        page.goto(f"{url}/keys")
        page.get_by_label("Name", exact=True).fill("Script")
        answer = intercepted(page, "Issue the key")
        another = answer | {"form": re.sub(r"once=[^&]*", "once=again", answer["form"])}
        assert [thief.post("/keys", data=form, headers=PAGE).status_code for form in (answer, another)] == [
            200,
            403,
        ]

        page.goto(f"{url}/approvals/{third}")
        page.get_by_text("Add a note for the agent").click()
        page.get_by_label("Your note").fill("Good.\nGo on.")
        device.verifies_user(False)
        page.get_by_role("button", name="Approve and send").click()
        expect(page.get_by_role("alert")).to_contain_text("nothing was done")
        follow(page.get_by_role("link", name="Go back"))
        expect(page.get_by_label("Your note")).to_have_value("Good.\nGo on.")
        device.verifies_user(True)
        page.get_by_role("button", name="Approve and send").click()
        expect(page.get_by_role("status")).to_have_text("Approved.")
        firm.mail(clients[2])

        page.goto(f"{url}/settings")
        with page.expect_download():
            page.get_by_role("link", name="Export the whole workspace").click()
        page.goto(f"{url}/activity")
        expect(page.get_by_text("used a passkey to approve a proposal")).to_have_count(2)
    assert (firm.approval(second)["status"], firm.backend.mails(clients[1])) == ("pending", [])
    assert [
        event["action"] for event in every(firm.owner, "/v1/audit") if event["type"] == "passkey.used"
    ] == [
        "export",
        "approve",
        "issue_key",
        "approve",
    ]


def test_a_first_connection_offers_a_passkey_and_then_takes_it(browser: Browser, firm: Firm) -> None:
    with opened(browser, DESKTOP, owner_by_name(firm)) as page:
        page.goto(by_name(firm.backend.url) + consent_page(firm.owner))
        Authenticator(page).make_first_passkey()
        follow(page.get_by_role("link", name="I have saved them"))
        page.get_by_role("button", name="Connect").click()
        page.wait_for_url(re.compile(r"/health\?code="))
    assert "connect" in [event.get("action") for event in every(firm.owner, "/v1/audit")]


def test_an_assistant_that_was_given_the_ip_address_is_allowed_at_localhost(
    browser: Browser, embedded_backend: Embedded
) -> None:
    firm, url = Firm(embedded_backend), embedded_backend.url
    with opened(browser, DESKTOP, owner_by_name(firm)) as page:
        page.goto(f"{by_name(url)}{consent_page(firm.owner)}&resource={url}/agent/mcp")
        page.get_by_role("button", name="Connect").click()
        page.wait_for_url(re.compile(r"/health\?code="))
        assert httpx.URL(page.url).params["iss"] == url


def test_a_lost_device_is_replaced_with_a_code_or_by_the_operator(browser: Browser, firm: Firm) -> None:
    security = f"{by_name(firm.backend.url)}/settings/security"
    with opened(browser, DESKTOP, owner_by_name(firm)) as lost:
        lost.goto(security)
        codes = Authenticator(lost).make_first_passkey()

    with opened(browser, DESKTOP) as page:
        Authenticator(page)
        page.goto(security)
        give_password(page, firm.email)
        if not isinstance(firm.backend, Embedded):
            page.get_by_role("button", name="Add a passkey").click()
        expect(page.get_by_role("alert")).to_contain_text("nothing was done")
        page.get_by_text("Use a recovery code").click()
        page.get_by_label("Recovery code").fill(codes[0].lower())
        page.get_by_role("button", name="Use this code").click()
        if isinstance(firm.backend, Embedded):
            page.get_by_role("button", name="Add a passkey").click()
        expect(page.get_by_role("status")).to_have_text("The passkey is added.")
        expect(page.get_by_text("You have 9 unused codes")).to_be_visible()
        inspect(page, "security")

        page.get_by_text("Remove").first.click()
        page.get_by_role("button", name="Remove this passkey").click()
        expect(page.get_by_role("status")).to_contain_text("The passkey is removed")
        page.get_by_role("button", name="Require a passkey of everyone").click()
        expect(page.get_by_role("status")).to_contain_text("Every member now needs")
        page.get_by_text("Get new codes").click()
        page.get_by_role("button", name="Replace my codes").click()
        expect(page.locator("pre")).not_to_contain_text(codes[1])
        page.wait_for_load_state()
        page.reload()
        expect(page.get_by_text("You have 10 unused codes")).to_be_visible()
        follow(page.get_by_role("button", name="End the session"))
        assert firm.owner.get("/v1/session").status_code == 401

    code = firm.backend.reset_passkeys(firm.email)
    firm.mail(firm.email, "were reset")
    with opened(browser, DESKTOP) as page:
        Authenticator(page)
        page.goto(security)
        give_password(page, firm.email)
        if not isinstance(firm.backend, Embedded):
            page.get_by_role("button", name="Make a passkey").click()
        expect(page.get_by_text("Your passkeys were reset")).to_be_visible()
        page.get_by_label("Recovery code").fill(code)
        page.get_by_role("button", name="Use this code").click()
        if isinstance(firm.backend, Embedded):
            page.get_by_role("button", name="Make a passkey").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Save your recovery codes")


def test_the_first_run_can_have_a_passkey_which_then_signs_in(browser: Browser, tmp_path: Path) -> None:
    with embedded.running(tmp_path) as sheaf, opened(browser, DESKTOP) as page:
        device = Authenticator(page)
        page.goto(eventually(lambda: re.search(r"http\S+/setup/\S+", sheaf.log.read_text()))[0])
        page.get_by_label("Firm's name").fill("Example Firm")
        page.get_by_label("Your email address").fill("owner@example.com")
        page.get_by_label("Password").fill(PASSWORD)
        follow(page.get_by_role("button", name="Create the workspace"))
        follow(page.get_by_role("link", name="Agents", exact=True))
        inspect(page, "passkey-offer")
        device.make_first_passkey()
        [mail] = eventually(lambda: sheaf.mails("owner@example.com"))
        assert f"{by_name(sheaf.url)}/settings/security" in mail.text

        page.context.clear_cookies()
        page.goto(f"{sheaf.url}/clients")
        give_password(page, "owner@example.com")
        expect(page.get_by_text("Browsers allow no passkey at an IP address")).to_be_visible()
        expect(page.get_by_text("Use a recovery code")).to_have_count(0)
        follow(page.get_by_role("link", name="Do this at localhost"))
        inspect(page, "sign-in-passkey")
        page.get_by_role("button", name="Use a passkey").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Clients")

        follow(page.get_by_role("button", name="Sign out"))
        follow(page.get_by_role("link", name="Sign in"))
        page.get_by_label("Email address").fill("owner@example.com")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Overview")


def test_an_invitations_link_takes_a_touch_where_no_mail_goes_out(browser: Browser, tmp_path: Path) -> None:
    with embedded.running(tmp_path, with_smtp=False) as sheaf:
        firm = Firm(sheaf)
        ok(firm.owner.post("/v1/invitations", json={"email": "new@example.com"}), 201)
        assert "/join/" in firm.owner.get("/settings/team").text
        with opened(browser, PHONE, owner_by_name(firm)) as page:
            page.goto(f"{by_name(sheaf.url)}/settings/security")
            Authenticator(page).make_first_passkey()
            page.goto(f"{by_name(sheaf.url)}/settings/team")
            assert "/join/" not in page.content()
            intercepted(page, "Show the link")
            page.goto(f"{by_name(sheaf.url)}/settings/team")
            page.get_by_role("button", name="Show the link").click()
            expect(page.get_by_text("give them this link")).to_contain_text("/join/")


def test_each_loopback_address_keeps_to_itself(embedded_backend: Embedded) -> None:
    for url in (embedded_backend.url, by_name(embedded_backend.url)):
        assert ok(httpx.get(f"{url}/.well-known/oauth-authorization-server"))["issuer"] == url
        assert httpx.get(f"{url}/", headers=PAGE).headers["Location"].startswith(f"{url}/sign-in")
    firm = Firm(embedded_backend)
    sent = firm.send("Passport")
    announced = {"document_id": sent.documents[0], "name": "a.pdf", "size": 9}
    upload = ok(httpx.post(f"{by_name(sent.link)}/files", json=announced), 201)["upload"]
    assert upload["url"].startswith(by_name(embedded_backend.url))
    assert httpx.put(upload["url"], headers=upload["headers"], content=b"%PDF-1.7\n").is_success
    assert "They work at http://localhost" in firm.owner.get("/settings/security").text
