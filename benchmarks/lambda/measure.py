"""Package size, memory, time to a first answer and round trips, for the functions as `sam build` made them."""

import json
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from round_trips import counting
from sandbox import started

import papers
from aws import events
from aws.stack import NAME, Stack, built
from backends import aws, eventually
from firm import Firm, Json, Sent, ask, new_address, ok

STARTS = 21


def package(function: str) -> Path:
    return built() / f"{function.title()}Function"


def configuration(stack: Stack, function: str) -> Json:
    found: Json = stack.client("lambda").get_function_configuration(FunctionName=f"{NAME}-{function}")
    return found


def environment(stack: Stack, function: str) -> dict[str, str]:
    own = configuration(stack, function)["Environment"]["Variables"]
    return {**stack.environment, **own, "LAMBDA_TASK_ROOT": str(package(function))}


def http_event(firm: Firm, method: str, path: str, body: object = None) -> Json:
    cookie = "; ".join(f"{name}={value}" for name, value in firm.owner.cookies.items())
    return {
        "httpMethod": method,
        "path": path,
        "headers": {
            "cookie": cookie,
            "origin": firm.owner.headers["Origin"],
            "content-type": "application/json",
        },
        "body": None if body is None else json.dumps(body),
        "requestContext": {"httpMethod": method, "stage": "live"},
    }


def agent_event(sent: Sent, key: str) -> Json:
    """It serves the authorizer too, which reads only the last two fields."""
    event = http_event(sent.firm, "GET", f"/agent/v1/requests/{sent.id}")
    return event | {"methodArn": "arn", "headers": {"x-api-key": key}}


def link_path(sent: Sent) -> str:
    return sent.link.removeprefix(sent.firm.backend.url)


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |")


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def report_starts(stack: Stack, sent: Sent, key: str, baseline: Path) -> None:
    with stack.stopped("check"):
        photo = sent.upload(1, "payslip.jpg", papers.photo(papers.PAYSLIP))
    s3, bucket = stack.client("s3"), stack.outputs["BucketName"]
    brief_key = events.object_key("briefs", sent, photo)
    brief = s3.get_object(Bucket=bucket, Key=brief_key)["Body"].read()
    query = {"partition": events.rows_of(sent)[0].partition}

    def own(function: str) -> list[str | Path]:
        return [package(function) / "bootstrap"]

    subjects: dict[str, tuple[str, list[str | Path], Json]] = {
        "`api`: read a request": ("api", own("api"), http_event(sent.firm, "GET", f"/v1/requests/{sent.id}")),
        "`upload`: the client's page": (
            "upload",
            own("upload"),
            http_event(sent.firm, "GET", link_path(sent)),
        ),
        "`agent`: read a request": ("agent", own("agent"), agent_event(sent, key)),
        "`authorizer`: a live key": ("authorizer", own("authorizer"), agent_event(sent, key)),
        "`worker`: look at a job": ("worker", own("worker"), events.written(("jobs#0", "gone"))),
        "`check`: a 3 MP photo": (
            "check",
            own("check"),
            events.stored(events.object_key("uploads", sent, photo)),
        ),
        "Node 20, SDK as installed": ("api", ["node", baseline / "baseline.cjs"], query),
        "Node 20, bundled and minified": ("api", ["node", baseline / "bundled.cjs"], query),
    }
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in subjects}
    # In turns, so that a busy spell on the machine slows them all alike.
    with stack.stopped("worker"):
        for _ in range(STARTS):
            s3.put_object(Bucket=bucket, Key=brief_key, Body=brief)
            for name, (function, command, event) in subjects.items():
                time.sleep(0.1)
                with started(command, environment(stack, function)) as sandbox:
                    answer = sandbox.invoke(event)
                    assert (answer or {}).get("statusCode", 200) == 200, answer
                    runs[name].append(
                        ((sandbox.answered_at - sandbox.started_at) * 1000, sandbox.peak_megabytes())
                    )

    heading(
        "Function and first event",
        "Zipped MB",
        "Unzipped MB",
        "Peak memory MB",
        "Start to answer, ms",
        "Range",
    )
    for name, (function, command, _) in subjects.items():
        times, peaks = zip(*runs[name], strict=True)
        unzipped = sum(file.stat().st_size for file in package(function).rglob("*") if file.is_file())
        sizes = [configuration(stack, function)["CodeSize"] / 2**20, unzipped / 2**20]
        shown = ["", ""] if command[0] == "node" else sizes
        row(name, *shown, round(median(peaks)), round(median(times)), f"{min(times):.0f}-{max(times):.0f}")


def report_round_trips(stack: Stack, sent: Sent, key: str) -> None:
    statement = papers.pdf(papers.BANK_STATEMENT)
    accepted, refused = (sent.upload(0, f"{page}.pdf", statement + bytes([page])) for page in range(2))
    eventually(lambda: sent.file(accepted)["check"] and sent.file(refused)["check"])
    request, link = f"/v1/requests/{sent.id}", link_path(sent)
    new_file = {"document_id": sent.documents[2], "name": "passport.pdf", "size": len(statement)}
    # With the check stopped, nothing else takes this file in first.
    with stack.stopped("check"), counting(stack.endpoint) as tally:
        arrived = sent.upload(0, "later.pdf", statement, complete=False)
        routes: list[tuple[str, str, str, object]] = [
            ("api", "GET", request, None),
            ("api", "GET", f"/requests/{sent.id}", None),
            ("api", "GET", "/v1/requests", None),
            ("api", "GET", "/", None),
            ("api", "POST", "/v1/requests", ask(new_address("client"), "Passport")),
            ("api", "POST", f"{request}/files/{accepted}/accept", {}),
            ("api", "POST", f"{request}/files/{refused}/refuse", {"reason": "It is last year's."}),
            ("agent", "GET", f"/agent{request}", None),
            (
                "agent",
                "POST",
                "/agent/v1/requests",
                ask(new_address("client"), "Lease") | {"reason": "Asked."},
            ),
            ("upload", "GET", link, None),
            ("upload", "POST", f"{link}/files", new_file),
            ("upload", "POST", f"{link}/files/{arrived}/complete", {}),
        ]
        heading("Route", "DynamoDB calls in sequence", "In all", "S3 calls")
        for function, method, path, body in routes:
            proxied = environment(stack, function) | {"AWS_ENDPOINT_URL": tally.endpoint}
            with started([package(function) / "bootstrap"], proxied) as sandbox:
                sandbox.invoke(http_event(sent.firm, "GET", "/health"))
                tally.reset()
                event = http_event(sent.firm, method, path, body)
                if function == "agent":
                    event["headers"]["x-api-key"] = key
                answer = sandbox.invoke(event)
            assert answer["statusCode"] in (200, 201, 202), answer
            pattern = re.sub(r"[0-9a-f-]{36}", "{id}", path.replace(link, "/u/{token}"))
            row(f"`{method} {pattern}`", tally.in_sequence, len(tally.store), tally.others)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, aws.running(Path(folder)) as backend:
        sent = Firm(backend).send("Bank statement", "Payslip", "Passport")
        key = ok(sent.firm.owner.post("/v1/keys", json={"name": "Assistant", "kind": "agent"}), 201)["key"]
        # The first use of a link or a key is recorded, which costs a write that later calls do not make.
        eventually(
            lambda: httpx.get(f"{backend.url}/agent/v1/requests", headers={"X-API-Key": key}).is_success
        )
        httpx.get(sent.link, timeout=60).raise_for_status()
        report_round_trips(backend.stack, sent, key)
        report_starts(backend.stack, sent, key, Path(sys.argv[1]).resolve())
    print(f"\nMedians of {STARTS} starts. Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


if __name__ == "__main__":
    main()
