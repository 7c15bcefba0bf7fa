"""Connecting as an assistant would, without a browser."""

import base64
import hashlib
import re

import httpx

from backends import eventually
from firm import ok

VERIFIER = "v" * 43


def consent_page(member: httpx.Client) -> str:
    """Where an assistant would send a member. It comes back to Sheaf's own health check."""
    back = f"{str(member.base_url).rstrip('/')}/health"
    registered = ok(member.post("/oauth/register", json={"redirect_uris": [back]}), 201)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
    asking = {
        "response_type": "code",
        "client_id": registered["client_id"],
        "redirect_uri": back,
        "code_challenge": challenge,
        "code_challenge_method": "S256",
    }
    return f"/oauth/authorize?{httpx.QueryParams(asking)}"


def connection(member: httpx.Client, seconds: float = 90) -> httpx.Client:
    """A caller with an access token, once a gateway, if there is one, lets it through."""
    page = member.get(consent_page(member))
    [ticket] = re.findall(r'name="ticket" value="(.*?)"', page.text)
    back = member.post("/oauth/authorize", data={"ticket": ticket, "preset": "guided", "allow": "true"})
    trade = {
        "grant_type": "authorization_code",
        "client_id": page.url.params["client_id"],
        "code": httpx.URL(back.headers["Location"]).params["code"],
        "code_verifier": VERIFIER,
    }
    token = ok(member.post("/oauth/token", data=trade))["access_token"]
    http = httpx.Client(base_url=member.base_url, headers={"Authorization": f"Bearer {token}"}, timeout=120)
    eventually(lambda: http.get("/agent/v1/key").is_success, seconds)
    return http
