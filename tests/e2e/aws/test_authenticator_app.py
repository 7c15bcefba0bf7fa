"""With Totp=optional, a member sets up an authenticator app from Sheaf's own pages."""

import base64
import hmac
import time

from playwright.sync_api import Browser, expect

from backends.aws import Aws
from firm import Firm
from screens import DESKTOP, follow, give_password, inspect, opened


def code_now(secret: str) -> str:
    """RFC 6238."""
    digest = hmac.digest(base64.b32decode(secret), int(time.time() // 30).to_bytes(8), "sha1")
    at = digest[-1] % 16
    return f"{int.from_bytes(digest[at : at + 4]) % 2**31 % 10**6:06}"


def test_an_app_counts_once_it_has_shown_a_right_code(browser: Browser, aws_backend: Aws, firm: Firm) -> None:
    def factors() -> list[str]:
        user = {"UserPoolId": aws_backend.stack.outputs["UserPoolId"], "Username": firm.email}
        return list(
            aws_backend.stack.client("cognito-idp").admin_get_user(**user).get("UserMFASettingList", [])
        )

    with opened(browser, DESKTOP, firm.owner) as page:
        for email in (Firm(aws_backend).email, firm.email):
            page.goto(f"{aws_backend.url}/settings/security")
            follow(page.get_by_role("button", name="Set up an authenticator app"))
            give_password(page, email)
            expect(page.get_by_text("You signed in as someone else")).to_have_count(int(email != firm.email))
        inspect(page, "authenticator-app")
        secret = page.locator("pre").text_content() or ""
        page.get_by_label("six-digit code").fill(f"{(int(code_now(secret)) + 1) % 10**6:06}")
        follow(page.get_by_role("button", name="Turn it on"))
        expect(page.get_by_text("That is not the app's code")).to_be_visible()
        assert factors() == []

        code = code_now(secret)
        page.get_by_label("six-digit code").fill(f"{code[:3]} {code[3:]}")
        follow(page.get_by_role("button", name="Turn it on"))
        expect(page.get_by_role("status")).to_contain_text("The app is set up")
    assert factors() == ["SOFTWARE_TOKEN_MFA"]
    assert secret not in "".join([*aws_backend.stack.log(), *(row.body for row in aws_backend.rows())])
