"""Calls every row of tests/access.txt, and every MCP tool, as every kind of caller."""

import time
from dataclasses import dataclass
from string import Template

import httpx
import pytest

from backends import ROOT
from firm import Firm, Json, ask, new_address, ok, proposal
from furnished import Furnished
from oauth import connection

MCP = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}


@dataclass
class Route:
    method: str
    path: str
    who: str
    statuses: str = "-"
    body: str = ""

    def lets_through(self, status: int) -> bool:
        return str(status) in self.statuses.split(",") if self.statuses != "-" else status <= 303


def routes() -> list[Route]:
    lines = (ROOT / "tests/access.txt").read_text().splitlines()
    return [Route(*line.split(" ", 4)) for line in lines if line and not line.startswith("#")]


def call(own: Furnished, caller: httpx.Client, route: Route, tokens: dict[str, str]) -> httpx.Response:
    """Each part of the path in braces is filled in by the part before it."""
    parts: list[str] = []
    for part in route.path.split("/"):
        parts.append((own.ids | tokens).get(parts[-1], "forged") if "{" in part else part)
    body = Template(route.body).substitute(own.values)
    while True:
        response = caller.request(route.method, "/".join(parts), content=body, headers=MCP)
        if response.status_code != 429:
            return response
        time.sleep(int(response.headers["Retry-After"]))


def outcome(response: httpx.Response) -> str:
    is_problem = "problem+json" in response.headers.get("Content-Type", "")
    return f"{response.status_code} {response.json()['code'] if is_problem else ''}".strip()


def turned_away(route: Route, caller: str) -> str | None:
    """How a caller from outside a route's circle is answered. None for one who is inside it."""
    is_judgement = any(part in route.path for part in ("/approvals", "/accept", "/refuse", "/undo"))
    match caller, route.who:
        case _, "open" if route.path.startswith(("/health", "/openapi.json", "/.well-known/", "/oauth/")):
            return None
        case (("revoked key" | "link as a key" | "second link as a key"), _):
            return "401 invalid-key"
        case (("agent key" | "agent token" | "integration key"), "key"):
            return None
        case _, "key":
            return "401 invalid-key"
        case (("agent key" | "agent token"), _):
            return "403 agent-endpoint-not-allowed"
        case "integration key", "member":
            return "403 approval-requires-human" if is_judgement else "403 session-required"
        case (("nobody" | "link as a session" | "second link as a session"), ("member" | "read")):
            return "401 not-signed-in"
        case _, ("token" | "link"):
            return "404 not-found"
        case _:
            return None


def second_link(own: Furnished) -> dict[str, str]:
    return {"u": own.firm.mail(own.partner).link.rsplit("/")[-1]}


def callers(own: Furnished) -> dict[str, httpx.Client]:
    def holding(headers: dict[str, str]) -> httpx.Client:
        headers["Origin"] = own.firm.owner.headers["Origin"]
        return httpx.Client(base_url=own.firm.backend.url, headers=headers, timeout=60)

    return {
        "nobody": holding({}),
        "link as a key": holding({"X-API-Key": own.tokens["u"]}),
        "link as a session": holding({"Cookie": f"sheaf_session={own.tokens['u']}"}),
        "second link as a key": holding({"X-API-Key": second_link(own)["u"]}),
        "second link as a session": holding({"Cookie": f"sheaf_session={second_link(own)['u']}"}),
        "revoked key": own.revoked.http,
        "agent key": own.agent.http,
        "agent token": connection(own.firm.owner),
        "integration key": own.integration.http,
        "member": own.firm.owner,
    }


@pytest.fixture
def own(firm: Firm) -> Furnished:
    return Furnished(firm)


def test_every_route_as_every_caller(own: Furnished) -> None:
    everyone, other, wrong = callers(own), Firm(own.firm.backend), []
    strangers = {"member": other.owner, "read": other.owner, "key": other.key().http}
    rightful = {"member": ["member"], "read": ["integration key", "member"], "key": ["agent key"]}
    others_link = {"u": other.send("Passport").link.rsplit("/")[-1]}
    partners_link = second_link(own)

    for route in routes():
        name = f"{route.method} {route.path}"
        for who, caller in everyone.items():
            expected = turned_away(route, who)
            if expected and (found := outcome(call(own, caller, route, {}))) != expected:
                wrong.append(f"{name} as {who}: {found}, not {expected}")

        if route.who == "link" and route.path.count("{") > 1:
            response = call(own, everyone["nobody"], route, others_link)
            if response.status_code != 404:
                wrong.append(f"{name} with another firm's link: {outcome(response)}")
        if route.who == "link":
            # The file, the document and the question are the recipient's own.
            is_anothers = "{file}" in route.path or "$" in route.body
            response = call(own, everyone["nobody"], route, partners_link)
            is_as_expected = (
                response.status_code == 404 if is_anothers else route.lets_through(response.status_code)
            )
            if not is_as_expected or "Bank statement" in response.text or "debts" in response.text:
                wrong.append(f"{name} with the second person's link: {outcome(response)}")
        if route.who in strangers and ("{" in route.path or route.method == "GET"):
            response = call(own, strangers[route.who], route, {})
            if "{" in route.path and response.status_code != 404 or own.sent.email in response.text:
                wrong.append(f"{name} as another firm: {outcome(response)}")

        # The first start's link and a reset's are issued elsewhere, and have tests of their own.
        if not route.path.startswith(("/setup/", "/reset/")):
            for who in rightful.get(route.who, ["nobody"]):
                response = call(own, everyone[who], route, own.tokens)
                if not route.lets_through(response.status_code):
                    wrong.append(f"{name} as {who}, who may: {outcome(response)} {response.text[:200]}")
                everyone["nobody"].cookies.clear()
                if route.path.endswith(("/sign-out", "/sessions")):
                    own.firm.owner.cookies = own.firm.backend.sign_in(own.firm.email).cookies
    assert not wrong, "\n".join(wrong)


def test_every_tool_as_every_caller(own: Furnished) -> None:
    def rpc(caller: httpx.Client, method: str, **params: object) -> httpx.Response:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return caller.post("/agent/mcp", json=message, headers=MCP)

    own.sent.act(f"files/{own.ids['files']}/refuse", reason="It is cut off.", later=True)
    request, approval = {"request_id": own.sent.id}, {"approval_id": own.ids["approvals"]}
    wanted = ask(new_address("asked"), "Passport")
    arguments: dict[str, Json] = {
        "create_request": proposal(wanted),
        "create_requests": proposal(
            {"shared": wanted, "requests": [{"recipient": {"email": "b@example.com"}}]}
        ),
        "send_message": proposal(request | {"message": "Hello"}),
        "send_reminders": proposal({"request_ids": [own.sent.id]}),
        "get_request": request,
        "list_requests": {},
        "download_documents": request,
        "request_replacement": request,
        "find_clients": {},
        "list_templates": {},
        "upload_attachment": {"name": "a.pdf", "content_base64": "JVBERi1B"},
        "save_draft": {},
        "get_approval": approval,
        "list_proposals": {},
        "withdraw_proposal": approval,
        "request_human_approval": {"summary": "File the return"},
    }
    assert {tool["name"] for tool in ok(rpc(own.agent.http, "tools/list"))["result"]["tools"]} == set(
        arguments
    )

    outsiders = {
        who: caller for who, caller in callers(own).items() if not who.startswith(("agent", "integ"))
    }
    stranger = Firm(own.firm.backend).key().http
    for tool, given in arguments.items():
        for who, caller in outsiders.items():
            assert rpc(caller, "tools/call", name=tool, arguments=given).status_code == 401, (tool, who)
        elsewhere = rpc(stranger, "tools/call", name=tool, arguments=given)
        assert own.sent.email not in elsewhere.text, tool
        assert ("(not-found)" in elsewhere.text) == bool(given.keys() & {*request, *approval}), tool
        for key in (own.agent, own.integration):
            result = ok(rpc(key.http, "tools/call", name=tool, arguments=given))["result"]
            is_anothers = key is own.integration and tool == "withdraw_proposal"
            assert result["isError"] == is_anothers, (tool, result)
