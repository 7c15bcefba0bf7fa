"""Tries a deployed stack, above all for what an emulator cannot show. docs/deployment.md says how to run it.

It works in the workspace of the member whose cookie it is given, who must have no passkey.
It mails only SES's mailbox simulator.
"""

import os
import re
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

import boto3
import httpx
import pytest

import papers
from backends import eventually
from firm import Json, ask, ok
from oauth import connection, consent_page

STACK = os.environ.get("SHEAF_STACK", "sheaf")

pytestmark = pytest.mark.timeout(1200)  # AWS takes minutes to activate a key.


@pytest.fixture(scope="module")
def outputs() -> dict[str, str]:
    [stack] = boto3.client("cloudformation").describe_stacks(StackName=STACK)["Stacks"]
    return {output["OutputKey"]: output["OutputValue"] for output in stack["Outputs"]}


@pytest.fixture(scope="module")
def member(outputs: dict[str, str]) -> httpx.Client:
    origin = "/".join(outputs["Url"].split("/")[:3])
    headers = {"Cookie": os.environ["SHEAF_COOKIE"], "Origin": origin}
    return httpx.Client(base_url=outputs["Url"], headers=headers, timeout=60)


@pytest.fixture
def sent(member: httpx.Client, request: pytest.FixtureRequest) -> Iterator[Json]:
    """A request to the simulator, which answers as the test's parameter says. It is cancelled afterwards."""
    body = ask(simulator(getattr(request, "param", "success")), "Bank statement")
    created = ok(member.post("/v1/requests", json=body), 201)
    yield created
    member.post(f"/v1/requests/{created['id']}/cancel", json={})


def simulator(outcome: str) -> str:
    return f"{outcome}+{uuid.uuid4().hex[:8]}@simulator.amazonses.com"


def read(member: httpx.Client, sent: Json) -> Json:
    return ok(member.get(f"/v1/requests/{sent['id']}"))


def ticket_for(member: httpx.Client, sent: Json, content: bytes) -> Json:
    body = {"document_id": sent["documents"][0]["id"], "name": "photo.jpg", "size": len(content)}
    ticket: Json = ok(member.post(f"/v1/requests/{sent['id']}/files", json=body), 201)["upload"]
    return ticket


def put(ticket: Json, content: bytes) -> int:
    return httpx.put(ticket["url"], headers=ticket["headers"], content=content, timeout=60).status_code


def test_the_login_page_is_served(outputs: dict[str, str]) -> None:
    page = httpx.get(f"{outputs['Url']}/sign-in", follow_redirects=True, timeout=60)
    assert page.status_code == 200
    assert "password" in page.text.lower()


def test_ses_takes_a_mail(member: httpx.Client, sent: Json) -> None:
    eventually(lambda: read(member, sent)["mails"][0]["state"] == "sent")


def test_a_photo_is_stored_once_read_by_the_models_and_archived(member: httpx.Client, sent: Json) -> None:
    payslip = papers.photo(papers.PAYSLIP)
    ticket = ticket_for(member, sent, payslip)
    assert [put(ticket, content) for content in (payslip + b"!", payslip, payslip)] == [403, 200, 412]
    [file] = eventually(
        lambda: [file for file in read(member, sent)["documents"][0]["files"] if file["check"]]
    )
    assert file["check"]["detected_kind"] == "payslip"

    ok(member.post(f"/v1/requests/{sent['id']}/files/{file['id']}/accept", json={}))
    address = eventually(lambda: member.get(f"/v1/requests/{sent['id']}/archive").headers.get("Location"))
    archive = ZipFile(BytesIO(httpx.get(address, timeout=60).content))
    assert archive.read(archive.namelist()[0]) == payslip


def test_racing_transactions_make_one_request(member: httpx.Client) -> None:
    body, headers = ask(simulator("success"), "Passport"), {"Idempotency-Key": str(uuid.uuid4())}
    with ThreadPoolExecutor(5) as pool:
        answers = list(pool.map(lambda _: member.post("/v1/requests", json=body, headers=headers), range(5)))
    [created] = {ok(answer, 201)["id"] for answer in answers}
    ok(member.post(f"/v1/requests/{created}/cancel", json={}))


@pytest.mark.parametrize(("sent", "cause"), [("bounce",) * 2, ("complaint",) * 2], indirect=["sent"])
def test_only_aws_reports_undeliverable_mail(member: httpx.Client, sent: Json, cause: str) -> None:
    eventually(lambda: read(member, sent)["undeliverable"] == cause, seconds=300)


def test_only_aws_keeps_the_bucket_private(member: httpx.Client, sent: Json) -> None:
    statement = papers.pdf(papers.BANK_STATEMENT)
    ticket = ticket_for(member, sent, statement)
    assert put(ticket | {"url": ticket["url"].replace("https:", "http:")}, statement) == 403
    assert put(ticket, statement) == 200
    assert httpx.get(ticket["url"].split("?")[0], timeout=60).status_code == 403

    def preflight(origin: str) -> int:
        asked = {"Access-Control-Request-Method": "PUT", "Access-Control-Request-Headers": "if-none-match"}
        return httpx.options(ticket["url"], headers={"Origin": origin, **asked}, timeout=60).status_code

    assert (preflight(member.headers["Origin"]), preflight("https://example.com")) == (200, 403)


def test_only_aws_rings_an_alarm_with_the_scheduler_s_role(member: httpx.Client, sent: Json) -> None:
    """An upload leaves a job that is due in five minutes, and Scheduler deletes a schedule that has rung."""
    scheduler = boto3.client("scheduler")

    def schedules() -> set[str]:
        pages = scheduler.get_paginator("list_schedules").paginate(GroupName=f"{STACK}-jobs")
        return set(pages.search("Schedules[].Name"))

    before, statement = schedules(), papers.pdf(papers.BANK_STATEMENT)
    assert put(ticket_for(member, sent, statement), statement) == 200
    eventually(lambda: read(member, sent)["documents"][0]["files"])
    time.sleep(30)
    soonest = min(schedules() - before, key=lambda name: int(name.split(".")[1]))
    time.sleep(max(0, int(soonest.split(".")[1]) + 120 - time.time()))
    assert soonest not in schedules()
    failures = boto3.client("cloudwatch").get_metric_statistics(
        Namespace="AWS/Scheduler",
        MetricName="TargetErrorCount",
        Dimensions=[{"Name": "ScheduleGroup", "Value": f"{STACK}-jobs"}],
        StartTime=time.time() - 600,
        EndTime=time.time(),
        Period=600,
        Statistics=["Sum"],
    )
    assert not any(point["Sum"] for point in failures["Datapoints"])


@pytest.mark.parametrize(("header", "scheme"), [("X-API-Key", ""), ("Authorization", "Bearer ")])
def test_a_key_works_until_it_is_revoked(member: httpx.Client, header: str, scheme: str) -> None:
    issued = ok(member.post("/v1/keys", json={"name": "Smoke test", "kind": "agent"}), 201)

    def call() -> httpx.Response:
        headers = {header: scheme + issued["key"]}
        return httpx.get(f"{member.base_url}agent/v1/requests", headers=headers, timeout=60)

    try:
        eventually(lambda: call().status_code == 200, seconds=600)
    finally:
        member.delete(f"/v1/keys/{issued['id']}").raise_for_status()
    assert ok(call(), 401)["code"] == "invalid-key"


def test_a_call_with_no_key_is_told_where_to_sign_in(outputs: dict[str, str]) -> None:
    """It fails on a stack that has neither DomainName nor OwnUrl."""
    url = outputs["Url"]
    refusal = httpx.post(f"{url}/agent/mcp", json={}, timeout=60)
    [address] = re.findall(r'Bearer resource_metadata="(.+)"', refusal.headers["WWW-Authenticate"])
    assert ok(httpx.get(address, timeout=60))["resource"] == f"{url}/agent/mcp"
    assert ok(httpx.get(f"{url}/.well-known/openid-configuration", timeout=60))["issuer"] == url


def test_a_connection_gets_past_the_usage_plan_until_it_is_revoked(member: httpx.Client) -> None:
    """The gateway meters a token by its key, which it learns of only after the consent."""
    assistant = connection(member, seconds=600)
    key = max(key["id"] for key in ok(member.get("/v1/keys"))["items"])  # Ids sort by age.
    member.delete(f"/v1/keys/{key}").raise_for_status()
    assert "resource_metadata" in assistant.get("/agent/v1/key").headers["WWW-Authenticate"]


def test_only_aws_fetches_an_assistant_s_published_metadata(member: httpx.Client) -> None:
    published = {
        "client_id": "https://claude.ai/oauth/claude-code-client-metadata",
        "redirect_uri": "http://localhost/callback",
    }
    page = member.get(httpx.URL(consent_page(member)).copy_merge_params(published))
    assert "published by <strong>claude.ai" in page.text


def test_only_aws_meters_a_key_by_its_digest(member: httpx.Client) -> None:
    gateway = boto3.client("apigateway")
    plan = boto3.client("cloudformation").describe_stack_resource(
        StackName=STACK, LogicalResourceId="UsagePlan"
    )
    issued = ok(member.post("/v1/keys", json={"name": "Smoke test", "kind": "agent"}), 201)

    def counted(gateway_id: str) -> int:
        httpx.get(f"{member.base_url}agent/v1/requests", headers={"X-API-Key": issued["key"]}, timeout=60)
        time.sleep(10)
        today = time.strftime("%Y-%m-%d", time.gmtime())
        usage = gateway.get_usage(
            usagePlanId=plan["StackResourceDetail"]["PhysicalResourceId"],
            keyId=gateway_id,
            startDate=today,
            endDate=today,
        )
        return sum(used for used, _ in usage["items"].get(gateway_id, []))

    try:
        name = f"sheaf-{issued['id']}"
        [held] = eventually(lambda: gateway.get_api_keys(nameQuery=name, includeValues=True)["items"])
        assert re.fullmatch("[0-9a-f]{64}", held["value"])
        eventually(lambda: counted(held["id"]), seconds=900)
    finally:
        member.delete(f"/v1/keys/{issued['id']}").raise_for_status()


def test_nothing_is_in_the_failure_queue(outputs: dict[str, str]) -> None:
    count = "ApproximateNumberOfMessages"
    queue = boto3.client("sqs").get_queue_attributes(QueueUrl=outputs["FailureQueue"], AttributeNames=[count])
    assert queue["Attributes"][count] == "0"
