"""The official Python and TypeScript clients, over HTTP and stdio, on the new protocol revision and the old."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from pathlib import Path
from subprocess import PIPE
from zipfile import ZipFile

import httpx
import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import papers
from backends import eventually
from backends.embedded import SHEAF
from firm import Firm, Json, ask, new_address, ok, proposal

Call = Callable[[str, Json], Json]
Connect = Callable[[str, str, dict[str, str]], AbstractContextManager[Call]]


@contextmanager
def python(transport: str, revision: str, env: dict[str, str]) -> Iterator[Call]:
    http = httpx2.AsyncClient(headers={"X-API-Key": env["SHEAF_API_KEY"]}, timeout=120)
    server = (
        StdioServerParameters(command=str(SHEAF), args=["mcp"], env=env)
        if transport == "stdio"
        else streamable_http_client(f"{env['SHEAF_URL']}/agent/mcp", http_client=http)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=revision)) as client,
    ):
        portal.call(client.list_tools)

        def call(name: str, arguments: Json) -> Json:
            result = portal.call(client.call_tool, name, arguments)
            assert not result.is_error, result
            return dict(result.structured_content)

        yield call


@contextmanager
def typescript(transport: str, revision: str, env: dict[str, str]) -> Iterator[Call]:
    command = ["node", str(Path(__file__).with_name("mcp_client.mjs")), transport, revision, str(SHEAF)]
    with subprocess.Popen(command, env=os.environ | env, stdin=PIPE, stdout=PIPE, text=True) as client:

        def call(name: str, arguments: Json) -> Json:
            assert client.stdout
            print(json.dumps({"name": name, "arguments": arguments}), file=client.stdin, flush=True)
            result = json.loads(client.stdout.readline())
            assert not result["isError"], result
            return dict(result["structuredContent"])

        yield call


@pytest.mark.parametrize("revision", ["2026-07-28", "legacy"])
@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize("connect", [python, typescript])
def test_propose_to_download(
    firm: Firm, connect: Connect, transport: str, revision: str, tmp_path: Path
) -> None:
    env = {
        "SHEAF_URL": firm.backend.url,
        "SHEAF_API_KEY": firm.key().secret,
        "SHEAF_DOWNLOADS": str(tmp_path),
    }
    email, payslip = new_address("client"), papers.pdf(papers.PAYSLIP)
    with connect(transport, revision, env) as call:
        proposed = call("create_request", proposal(ask(email, "Payslip")))
        assert "Nothing has been sent" in proposed["message"]
        assert firm.backend.mails(email) == []
        ok(firm.approve(proposed["approval"]["id"]))
        assert call("get_approval", {"approval_id": proposed["approval"]["id"]})["status"] == "approved"

        sent, which = firm.sent(proposed["request_id"]), {"request_id": proposed["request_id"]}
        wrong = sent.upload(0, "statement.pdf", papers.pdf(papers.BANK_STATEMENT))
        assert sent.flags(wrong) == ["wrong_document"]
        sent.act(f"files/{wrong}/refuse", reason="This is a statement.", later=True)
        [file] = call("get_request", which)["documents"][0]["files"]
        assert (file["status"], file["reason"]) == ("refused", "This is a statement.")
        replacement = call("request_replacement", which | {"message": "For the record."})
        assert replacement["restarted"]
        assert replacement["next_reminder_at"]

        sent.upload(0, "payslip.pdf", payslip)
        place = "path" if transport == "stdio" else "url"
        found = eventually(lambda: call("download_documents", which)[place])
    zipped = Path(found).read_bytes() if transport == "stdio" else httpx.get(found, timeout=60).content
    assert ZipFile(BytesIO(zipped)).read("01 Payslip/payslip.pdf") == payslip
    assert len(firm.backend.mails(email)) == 1
