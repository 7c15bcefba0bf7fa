"""Cognito is the only way to a session."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from backends.aws import Aws
from backends.embedded import PASSWORD
from firm import Firm, new_address, ok


@pytest.fixture
def invited(aws_backend: Aws) -> str:
    email = new_address("member")
    aws_backend.invite(email)
    return email


def test_the_first_sign_in_makes_a_workspace_and_the_next_finds_it(aws_backend: Aws, firm: Firm) -> None:
    sent = firm.send("Passport")
    browser = aws_backend.visitor()
    assert browser.get(f"/v1/requests/{sent.id}").status_code == 401
    assert (
        browser.get(aws_backend.log_in(browser, firm.email)).headers["Location"].startswith(aws_backend.url)
    )
    assert ok(browser.get(f"/v1/requests/{sent.id}"))["id"] == sent.id
    assert Firm(aws_backend).owner.get(f"/v1/requests/{sent.id}").status_code == 404


def test_an_invitee_who_comes_by_the_plain_address_still_joins(
    aws_backend: Aws, firm: Firm, invited: str
) -> None:
    ok(firm.owner.post("/v1/invitations", json={"email": invited}), 201)
    browser = aws_backend.visitor()
    page = browser.get(browser.get(aws_backend.log_in(browser, invited)).headers["Location"])
    assert f"Join {firm.name}" in page.text
    [onward] = re.findall(r'href="([^"]*/sign-in\?[^"]*)"', page.text)
    assert browser.get(aws_backend.log_in(browser, invited, start=str(page.url.join(onward)))).is_redirect
    assert ok(browser.get("/v1/settings"))["name"] == firm.name


def test_a_user_who_is_disabled_in_cognito_loses_their_session(aws_backend: Aws, firm: Firm) -> None:
    other = Firm(aws_backend)
    pool = aws_backend.stack.outputs["UserPoolId"]
    aws_backend.stack.client("cognito-idp").admin_disable_user(UserPoolId=pool, Username=firm.email)
    an_hour_ago = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    for row in [row for row in aws_backend.rows() if row.sort == "session"]:
        record = json.loads(row.body)
        record["value"]["used_at"] = an_hour_ago
        aws_backend.put_row(replace(row, body=json.dumps(record)))
    assert firm.owner.get("/v1/requests").status_code == 401
    assert other.owner.get("/v1/requests").status_code == 200


def test_a_password_opens_nothing(aws_backend: Aws, firm: Firm) -> None:
    browser, typed = aws_backend.visitor(), {"email": firm.email, "password": PASSWORD}
    assert browser.post("/v1/session", json=typed).status_code == 404
    assert browser.post("/sign-in", data=typed).status_code == 404
    assert not browser.cookies


def test_a_code_works_once_and_only_in_the_browser_that_left(aws_backend: Aws, invited: str) -> None:
    browser, other = aws_backend.visitor(), aws_backend.visitor()
    way_back = aws_backend.log_in(browser, invited)
    other.get("/sign-in")
    assert other.get(way_back).status_code == 401
    other.cookies = httpx.Cookies(browser.cookies)
    assert browser.get(way_back).is_redirect
    assert other.get(way_back).status_code == 401


@pytest.mark.parametrize("field", ["nonce", "code_challenge"])
def test_a_code_issued_for_another_attempt_is_refused(aws_backend: Aws, invited: str, field: str) -> None:
    browser = aws_backend.visitor()
    assert (
        browser.get(aws_backend.log_in(browser, invited, "/sign-in", **{field: "a" * 43})).status_code == 401
    )
    assert browser.get("/v1/requests").status_code == 401


def test_a_code_issued_to_another_client_is_refused(aws_backend: Aws, invited: str) -> None:
    other = aws_backend.stack.client("cognito-idp").create_user_pool_client(
        UserPoolId=aws_backend.stack.outputs["UserPoolId"],
        ClientName="other",
        AllowedOAuthFlows=["code"],
        AllowedOAuthFlowsUserPoolClient=True,
        AllowedOAuthScopes=["openid", "email"],
        CallbackURLs=[f"{aws_backend.url}/sign-in/return"],
    )
    browser = aws_backend.visitor()
    way_back = aws_backend.log_in(browser, invited, client_id=other["UserPoolClient"]["ClientId"])
    assert browser.get(way_back).status_code == 401


def test_signing_out_ends_cognito_s_session_too(aws_backend: Aws, firm: Firm) -> None:
    copied = httpx.Cookies(firm.owner.cookies)
    at_cognito = firm.owner.post("/sign-out").headers["Location"]
    assert httpx.get(at_cognito, timeout=60).headers["Location"] == f"{aws_backend.url}/signed-out"
    assert httpx.get(f"{aws_backend.url}/v1/requests", cookies=copied, timeout=60).status_code == 401
