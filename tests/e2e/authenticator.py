"""Chromium's virtual authenticator."""

import re

import httpx
from playwright.sync_api import Page, expect

from firm import Firm


class Authenticator:
    """Built into one page's device. It verifies its user and answers at once, until it is told not to."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("WebAuthn.enable")
        options = {
            "protocol": "ctap2",
            "transport": "internal",
            "hasResidentKey": True,
            "hasUserVerification": True,
            "isUserVerified": True,
        }
        self.named = self.devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})

    def verifies_user(self, does: bool) -> None:
        self.devtools.send("WebAuthn.setUserVerified", self.named | {"isUserVerified": does})

    def make_first_passkey(self) -> list[str]:
        """From a page that offers one. Gives the recovery codes."""
        self.page.get_by_role("button", name="Make a passkey").click()
        expect(self.page.get_by_role("heading", name="Save your recovery codes")).to_be_visible()
        return self.page.locator("pre").inner_text().split()


def by_name(address: str) -> str:
    return address.replace("//127.0.0.1", "//localhost")


def owner_by_name(firm: Firm) -> httpx.Client:
    """The owner's session, at the address where passkeys work."""
    url = by_name(firm.backend.url)
    origin = re.sub(r"(:\d+).*", r"\1", url)
    return httpx.Client(
        base_url=url, headers={"Origin": origin}, cookies=dict(firm.owner.cookies), timeout=60
    )
