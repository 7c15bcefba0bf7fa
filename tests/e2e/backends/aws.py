"""The stack on an emulator, whose SES hands its mail to a real SMTP server on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from botocore.exceptions import ClientError

from aws.stack import Stack, emulated
from backends import Mail, Row
from backends.embedded import PASSWORD, MailServer


class Aws:
    def __init__(self, stack: Stack, smtp: MailServer) -> None:
        self.stack = stack
        self.smtp = smtp
        self.url = stack.outputs["Url"]

    def sign_up(self, firm: str, email: str) -> httpx.Client:
        self.invite(email)
        client = self.sign_in(email)
        client.put("/v1/settings", json={"name": firm}).raise_for_status()
        return client

    def sign_in(self, email: str) -> httpx.Client:
        client = self.visitor()
        assert client.get(self.log_in(client, email)).is_redirect
        return client

    def invite(self, email: str) -> None:
        cognito = self.stack.client("cognito-idp")
        user = {"UserPoolId": self.stack.outputs["UserPoolId"], "Username": email}
        attributes = [{"Name": "email", "Value": email}, {"Name": "email_verified", "Value": "true"}]
        cognito.admin_create_user(**user, UserAttributes=attributes, MessageAction="SUPPRESS")
        cognito.admin_set_user_password(**user, Password=PASSWORD, Permanent=True)

    def visitor(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, headers={"Origin": self.stack.origin}, timeout=60)

    def log_in(self, client: httpx.Client, email: str, start: str = "/sign-in", **altered: str) -> str:
        """Leaves for Cognito and fills in its form. Gives the address that it sends the browser back to."""
        departure = httpx.URL(client.get(start).headers["Location"])
        form = {**departure.params, "username": email, "password": PASSWORD, **altered}
        return httpx.post(departure.join("/login"), data=form, timeout=60).headers["Location"]

    def reset_passkeys(self, email: str) -> str:
        answer = self.stack.invoke("worker", {"task": "reset_passkeys", "email": email})
        return str(answer["recovery_code"])

    def mails(self, to: str) -> list[Mail]:
        return [mail for mail in self.smtp.received if mail.to == to]

    def rows(self) -> Iterator[Row]:
        pages = self.stack.client("dynamodb").get_paginator("scan")
        for item in pages.paginate(TableName=self.stack.outputs["TableName"]).search("Items"):
            yield Row(item["pk"]["S"], item["sk"]["S"], int(item["stamp"]["N"]), item["body"]["S"])

    def put_row(self, row: Row) -> None:
        key = {"pk": {"S": row.partition}, "sk": {"S": row.sort}}
        item = key | {"stamp": {"N": str(row.stamp)}, "body": {"S": row.body}}
        self.stack.client("dynamodb").put_item(TableName=self.stack.outputs["TableName"], Item=item)

    def objects(self) -> Iterator[bytes]:
        s3, bucket = self.stack.client("s3"), self.stack.outputs["BucketName"]
        for page in s3.get_paginator("list_object_versions").paginate(Bucket=bucket):
            for found in page.get("Versions", []):
                try:
                    held = s3.get_object(Bucket=bucket, Key=found["Key"], VersionId=found["VersionId"])
                except ClientError as error:
                    # An erasure may have deleted it since it was listed.
                    if error.response["Error"]["Code"] not in ("NoSuchKey", "NoSuchVersion"):
                        raise
                else:
                    yield held["Body"].read()


@contextmanager
def running(folder: Path) -> Iterator[Aws]:
    smtp = MailServer()
    smtp.controller.start()
    try:
        with emulated(folder / "emulator.log", smtp.port) as stack:
            stack.deploy(MailFrom="Documents@Example.com")
            yield Aws(stack, smtp)
            (folder / "functions.log").write_text("\n".join(stack.log()))
    finally:
        smtp.controller.stop()
