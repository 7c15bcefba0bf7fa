"""The real template and the real binaries, deployed by `sam deploy` to an emulator on loopback."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any

import boto3
from botocore.config import Config

from backends import ROOT

SAM = ROOT / "target/tools/sam/bin/sam"
NAME = "sheaf"
OFFLINE = dict(line.split("=") for line in (ROOT / "infra/offline.env").read_text().splitlines())


@cache
def built() -> Path:
    """The folder that `sam build` made: SHEAF_SAM_BUILD, or else a fresh one of the programs in target/debug."""
    if chosen := os.environ.get("SHEAF_SAM_BUILD"):
        return ROOT / chosen
    staged = ROOT / "target/staged"
    subprocess.run([ROOT / "infra/stage", staged], check=True)
    return staged


@cache
def expanded_resources() -> dict[str, Any]:
    """The template as plain CloudFormation."""
    command = ["target/tools/cfn-lint/bin/python", "infra/expand.py", "infra/template.yaml"]
    expanded = subprocess.check_output(command, cwd=ROOT, env=os.environ | OFFLINE)
    resources: dict[str, Any] = json.loads(expanded)["Resources"]
    return resources


class Stack:
    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        # Browsers come to it by name, since an IP address can have no passkeys.
        self.origin = endpoint.replace("127.0.0.1", "localhost")
        self.environment = {"PATH": os.environ["PATH"], **OFFLINE, "AWS_ENDPOINT_URL": endpoint}
        self.outputs: dict[str, str] = {}
        self._clients: dict[str, Any] = {}

    def client(self, service: str) -> Any:
        if service not in self._clients:
            config = Config(proxies={}, read_timeout=300)
            self._clients[service] = boto3.client(service, endpoint_url=self.endpoint, config=config)
        return self._clients[service]

    def deploy(self, build: Path | None = None, **parameters: str) -> None:
        """Creates the stack, or updates it. `build` is a folder from `sam build`, if not this code's."""
        self.client("ses").verify_domain_identity(Domain="example.com")
        self.client("s3").create_bucket(Bucket="packages")
        required = {
            "Emulator": self.origin,
            "MailFrom": "documents@example.com",
            "AlarmEmail": "operator@example.com",
        }
        overrides = [f"{name}={value}" for name, value in (required | parameters).items()]
        command = [str(SAM), "deploy", "--no-confirm-changeset", "--no-resolve-s3", "--s3-bucket", "packages"]
        command += ["--template-file", str((build or built()) / "template.yaml")]
        command += ["--config-file", str(ROOT / "samconfig.toml")]
        done = subprocess.run(
            [*command, "--parameter-overrides", *overrides],
            cwd=ROOT,
            env=self.environment | {"SAM_CLI_POLL_DELAY": "0.5"},
            stdout=PIPE,
            stderr=STDOUT,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout
        [described] = self.client("cloudformation").describe_stacks(StackName=NAME)["Stacks"]
        self.outputs = {output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]}
        self._finish_importing_the_api()

    def _finish_importing_the_api(self) -> None:
        """The emulator skips the gateway responses in an API's definition. They are put as with OwnUrl set."""
        gateway, api = self.client("apigateway"), self.resource("Api")
        definition = expanded_resources()["Api"]["Properties"]["Body"]
        for kind, response in definition["x-amazon-apigateway-gateway-responses"].items():
            headers = {name: self._resolved(value) for name, value in response["responseParameters"].items()}
            fields = response | {"statusCode": str(response["statusCode"]), "responseParameters": headers}
            gateway.put_gateway_response(restApiId=api, responseType=kind, **fields)
        gateway.create_deployment(restApiId=api, stageName="live")

    def _resolved(self, value: Any) -> str:
        match value:
            case {"Fn::If": [condition, then, otherwise]}:
                return self._resolved(then if condition == "HasOwnUrl" else otherwise)
            case {"Fn::Sub": text}:
                return str(text).replace("${OwnUrl}", self.outputs["Url"])
        return str(value)

    def invoke(self, function: str, event: object) -> Any:
        """Gives the function's answer, which for a failure has an `errorMessage`."""
        answer = self.client("lambda").invoke(FunctionName=f"{NAME}-{function}", Payload=json.dumps(event))
        return json.load(answer["Payload"])

    def resource(self, name: str) -> str:
        detail = self.client("cloudformation").describe_stack_resource(StackName=NAME, LogicalResourceId=name)
        return str(detail["StackResourceDetail"]["PhysicalResourceId"])

    @contextmanager
    def stream_paused(self) -> Iterator[None]:
        self.client("lambda").update_event_source_mapping(UUID=self.resource("JobStream"), Enabled=False)
        try:
            yield
        finally:
            self.client("lambda").update_event_source_mapping(UUID=self.resource("JobStream"), Enabled=True)

    @contextmanager
    def stopped(self, function: str) -> Iterator[None]:
        name = f"{NAME}-{function}"
        self.client("lambda").put_function_concurrency(FunctionName=name, ReservedConcurrentExecutions=0)
        try:
            yield
        finally:
            self.client("lambda").delete_function_concurrency(FunctionName=name)

    def log(self) -> list[str]:
        pages = self.client("logs").get_paginator("filter_log_events")
        events = pages.paginate(logGroupName=self.outputs["LogGroup"]).search("events")
        return [line for event in events for line in event["message"].splitlines()]


@contextmanager
def emulated(log: Path, smtp_port: int) -> Iterator[Stack]:
    """An empty account. Leaving the block closes the emulator's input, which stops it."""
    os.environ.update(OFFLINE)
    command = [str(ROOT / "infra/emulator"), str(smtp_port)]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors, text=True) as emulator,
    ):
        assert emulator.stdout
        endpoint = emulator.stdout.readline().strip()
        assert endpoint, log.read_text()
        yield Stack(endpoint)
