"""The official clients go from the bare address to a proposal, through consent in a browser."""

import json
import queue
import re
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE

import httpx
import httpx2
import pytest
from anyio import to_thread
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientInformationFull, OAuthClientMetadata, OAuthToken
from playwright.sync_api import Browser, expect

from backends import ROOT, free_port
from firm import Firm, Json, ask, new_address, ok, proposal
from listener import listening
from screens import DESKTOP, follow, give_password, inspect, opened

# Takes the address that a client would open, and gives the one that the browser ends at.
Visit = Callable[[str], str]
# Proposes, refreshes and reads. Gives the proposal, and the access tokens before and after.
Journey = Callable[[str, str, Visit, Json], Json]


class Memory:
    tokens: OAuthToken | None = None
    client: OAuthClientInformationFull | None = None

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self.client = client_info


def python(address: str, back: str, visit: Visit, wanted: Json) -> Json:
    memory, answer = Memory(), {}

    async def redirect(url: str) -> None:
        answer.update(httpx.URL(await to_thread.run_sync(visit, url)).params)

    async def callback() -> AuthorizationCodeResult:
        return AuthorizationCodeResult(**answer)

    metadata = OAuthClientMetadata(client_name="Helper", redirect_uris=[back])
    provider = OAuthClientProvider(address, metadata, memory, redirect, callback)
    server = streamable_http_client(address, http_client=httpx2.AsyncClient(auth=provider, timeout=120))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        proposed = portal.call(client.call_tool, "create_request", wanted).structured_content
        first = memory.tokens.access_token
        provider.context.token_expiry_time = 1
        assert not portal.call(client.call_tool, "list_requests", {}).is_error
    return {"proposed": proposed, "tokens": [first, memory.tokens.access_token]}


def typescript(address: str, back: str, visit: Visit, wanted: Json) -> Json:
    command = ["node", str(Path(__file__).with_name("oauth_client.mjs")), address, back, json.dumps(wanted)]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as client:
        return json.loads(client.communicate(visit(client.stdout.readline().strip()) + "\n", timeout=120)[0])


@pytest.mark.parametrize("journey", [python, typescript])
def test_from_the_bare_address_to_revocation(browser: Browser, firm: Firm, journey: Journey) -> None:
    """On the emulator, the address is under a stage's prefix."""
    url, email = firm.backend.url, new_address("client")
    asked, answered = queue.Queue[str](), queue.Queue[str]()

    def visit(address: str) -> str:
        asked.put(address)
        return answered.get(timeout=120)

    with ThreadPoolExecutor() as pool, ExitStack() as on_leaving, opened(browser, DESKTOP) as page:
        # So that a failure here does not leave the client waiting.
        on_leaving.callback(answered.put, "")
        back = on_leaving.enter_context(listening()).url
        running = pool.submit(journey, f"{url}/agent/mcp", back, visit, proposal(ask(email, "Payslip")))
        # A client that fails before it asks shows its own error.
        running.add_done_callback(lambda _: asked.put(""))
        page.goto(asked.get(timeout=60) or str(running.result()))
        give_password(page, firm.email)
        expect(page.get_by_role("heading", level=1)).to_contain_text("Helper")
        inspect(page, "consent")
        follow(page.get_by_role("button", name="Connect"))
        answered.put(page.url)
        done = running.result(timeout=120)

        assert firm.backend.mails(email) == []
        ok(firm.approve(done["proposed"]["approval"]["id"]))
        firm.mail(email)
        first, second = done["tokens"]
        assert first != second

        def status() -> int:
            return httpx.get(f"{url}/agent/v1/key", headers={"Authorization": f"Bearer {second}"}).status_code

        assert status() == 200
        page.goto(f"{url}/keys")
        inspect(page, "agents")
        [key] = ok(firm.owner.get("/v1/keys"))["items"]
        firm.owner.delete(f"/v1/keys/{key['id']}").raise_for_status()
        assert status() == 401


def test_the_conformance_suite_s_authorization_checks_pass(
    browser: Browser, firm: Firm, tmp_path: Path
) -> None:
    url, port = firm.backend.url, free_port()
    registered = ok(
        firm.owner.post("/oauth/register", json={"redirect_uris": ["http://127.0.0.1/callback"]}), 201
    )
    command = [
        str(ROOT / "node_modules/.bin/conformance"),
        "authorization",
        "--url",
        url,
        "--port",
        str(port),
    ]
    command += ["--client-id", registered["client_id"], "--resource", f"{url}/agent/mcp"]
    with (
        subprocess.Popen(command, cwd=tmp_path, stdout=PIPE, stderr=subprocess.STDOUT, text=True) as suite,
        ExitStack() as on_leaving,
        opened(browser, DESKTOP, firm.owner) as page,
    ):
        on_leaving.callback(suite.kill)
        said = ""
        while not (asked := re.search(r"http\S+/oauth/authorize\S+", said)):
            line = suite.stdout.readline()
            assert line, said
            said += line
        page.goto(asked[0])
        follow(page.get_by_role("button", name="Connect"))
        said += suite.stdout.read()
        assert suite.wait(timeout=60) == 0, said
    assert re.search(r"Total: [1-9]\d* passed, 0 failed", said), said
