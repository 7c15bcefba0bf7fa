"""Keys at the gateway. The emulator cannot meter by a digest, so metering is tried on the authorizer itself."""

import json
import re
from dataclasses import replace
from typing import Any

import httpx
import pytest

from aws.stack import expanded_resources
from backends import Row, eventually
from backends.aws import Aws
from firm import Firm, Json, ask, new_address, ok

METHOD = "arn:aws:execute-api:us-east-1:000000000000:api/live/GET/agent/v1/requests"


def issue(firm: Firm) -> Json:
    return ok(firm.owner.post("/v1/keys", json={"name": "Assistant", "kind": "agent"}), 201)


def status_of(firm: Firm) -> str:
    [key] = ok(firm.owner.get("/v1/keys"))["items"]
    return str(key["status"])


def as_agent(firm: Firm, key: str) -> httpx.Client:
    return httpx.Client(base_url=firm.backend.url, headers={"X-API-Key": key}, timeout=60)


def authorize(aws: Aws, headers: dict[str, str] | None) -> Any:
    return aws.stack.invoke("authorizer", {"type": "REQUEST", "methodArn": METHOD, "headers": headers})


def metered_as(aws: Aws, key: Json) -> str:
    return str(authorize(aws, {"X-API-Key": key["key"]})["usageIdentifierKey"])


def on_the_plan(aws: Aws, key: Json) -> set[str]:
    """The values that the gateway holds for a key."""
    gateway = aws.stack.client("apigateway")
    planned = gateway.get_usage_plan_keys(usagePlanId=aws.stack.resource("UsagePlan"), limit=500)["items"]
    held = gateway.get_api_keys(nameQuery=f"sheaf-{key['id']}", includeValues=True)["items"]
    assert {found["id"] for found in held} <= {found["id"] for found in planned}
    return {found["value"] for found in held}


@pytest.fixture
def key(firm: Firm) -> Json:
    issued = issue(firm)
    eventually(lambda: status_of(firm) == "active")
    return issued


def test_a_key_activates_on_the_usage_plan_and_leaves_when_revoked(aws_backend: Aws, firm: Firm) -> None:
    with aws_backend.stack.stream_paused():
        issued = issue(firm)
        agent = as_agent(firm, issued["key"])
        assert status_of(firm) == "activating"
        assert on_the_plan(aws_backend, issued) == set()
    eventually(lambda: status_of(firm) == "active")
    assert on_the_plan(aws_backend, issued) == {metered_as(aws_backend, issued)}
    assert ok(agent.get("/agent/v1/requests"))["items"] == []

    # With the worker not yet told, the gateway still knows the key, and only the authorizer stands in its way.
    with aws_backend.stack.stream_paused():
        firm.owner.delete(f"/v1/keys/{issued['id']}").raise_for_status()
        assert ok(agent.get("/agent/v1/requests"), 401)["code"] == "invalid-key"
    failures = [
        event for event in ok(firm.owner.get("/v1/audit"))["items"] if event["type"] == "auth.failure"
    ]
    assert [failure["code"] for failure in failures] == ["key-revoked"]
    gateway = aws_backend.stack.client("apigateway")
    eventually(lambda: not gateway.get_api_keys(nameQuery=f"sheaf-{issued['id']}")["items"])


def test_the_authorizer_meters_a_key_in_either_header_by_its_digest(aws_backend: Aws, key: Json) -> None:
    secret = key["key"]
    [digest] = on_the_plan(aws_backend, key)
    assert re.fullmatch("[0-9a-f]{64}", digest)
    for headers in (
        {"Authorization": f"Bearer {secret}"},
        {"authorization": f"bearer {secret}"},
        {"X-Api-Key": secret},
    ):
        answer = authorize(aws_backend, headers)
        assert (answer["principalId"], answer["usageIdentifierKey"]) == (key["id"], digest)
        [statement] = answer["policyDocument"]["Statement"]
        assert (statement["Effect"], statement["Resource"]) == ("Allow", METHOD)
    assert secret not in "\n".join(aws_backend.stack.log())


def test_on_aws_the_gateway_asks_the_authorizer_for_a_key_on_the_plan() -> None:
    definition = expanded_resources()["Api"]["Properties"]["Body"]
    assert definition["x-amazon-apigateway-api-key-source"] == "AUTHORIZER"
    for method in definition["paths"]["/agent/{proxy+}"].values():
        live, metered = method["security"]
        assert (live, metered["Fn::If"][:2]) == ({"LiveKey": []}, ["OnAws", {"MeteredKey": []}])


def test_a_key_that_0_1_0_registered_is_replaced_and_works_throughout(
    aws_backend: Aws, firm: Firm, key: Json
) -> None:
    gateway, digest = aws_backend.stack.client("apigateway"), metered_as(aws_backend, key)

    def stored() -> tuple[Row, Json]:
        [row] = [
            row for row in aws_backend.rows() if row.partition.endswith("#keys") and row.sort == key["id"]
        ]
        return row, json.loads(row.body)

    row, record = stored()
    gateway.delete_api_key(apiKey=record["value"]["gateway"]["metered"]["id"])
    readable = gateway.create_api_key(name=f"sheaf-{key['id']}", value=key["key"], enabled=True)["id"]
    plan = aws_backend.stack.resource("UsagePlan")
    gateway.create_usage_plan_key(usagePlanId=plan, keyId=readable, keyType="API_KEY")
    record["value"]["gateway"] = {"registered": {"id": readable}}
    aws_backend.put_row(replace(row, body=json.dumps(record)))
    aws_backend.stack.client("dynamodb").delete_item(
        TableName=aws_backend.stack.outputs["TableName"],
        Key={"pk": {"S": "upkeep"}, "sk": {"S": "key-digests"}},
    )
    assert metered_as(aws_backend, key) == key["key"]

    aws_backend.stack.invoke("worker", {"task": "sweep"})
    eventually(lambda: "replacing" in stored()[1]["value"]["gateway"])
    assert on_the_plan(aws_backend, key) == {key["key"], digest}
    assert metered_as(aws_backend, key) == key["key"]

    row, record = stored()
    record["value"]["gateway"]["replacing"]["at"] = "2001-01-01T00:00:00Z"
    aws_backend.put_row(replace(row, body=json.dumps(record)))
    assert metered_as(aws_backend, key) == digest
    firm.put_job({"register_key": {"key": key["id"]}}, seconds=0)
    eventually(lambda: on_the_plan(aws_backend, key) == {digest})


def test_the_authorizer_refuses_anything_else(aws_backend: Aws, firm: Firm, key: Json) -> None:
    secret = key["key"]
    for headers in (
        None,
        {"Authorization": secret},
        {"Authorization": f"Basic {secret}"},
        {"Authorization": f"Bearer {secret[:-4]}"},
        {"X-API-Key": "", "Authorization": f"Bearer {secret}"},
    ):
        assert authorize(aws_backend, headers)["errorMessage"] == "Unauthorized"
    assert firm.owner.get("/agent/v1/requests").status_code == 401


def test_a_proposal_over_mcp_goes_only_once_it_is_approved(firm: Firm, key: Json) -> None:
    agent, email = as_agent(firm, key["key"]), new_address("client")
    arguments = ask(email, "Passport") | {"reason": "The member asked for it."}
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "create_request", "arguments": arguments},
    }
    answer = ok(
        agent.post("/agent/mcp", json=call, headers={"Accept": "application/json, text/event-stream"})
    )
    approval = f"/v1/approvals/{answer['result']['structuredContent']['approval']['id']}"
    decision = {"digest": ok(firm.owner.get(approval))["digest"]}
    assert ok(agent.post(f"{approval}/approve", json=decision), 403)["code"] == "agent-endpoint-not-allowed"
    assert firm.backend.mails(email) == []
    ok(firm.owner.post(f"{approval}/approve", json=decision))
    assert "Passport" in firm.mail(email).text
