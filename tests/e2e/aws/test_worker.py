"""How the worker shares out its invocations, and what it does with a restored table."""

import base64
import json
import os
import time
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from aws.stack import emulated, expanded_resources
from backends import eventually
from backends.aws import Aws
from firm import Firm, ask, new_address, ok
from listener import listening


def test_a_hanging_webhook_holds_up_neither_the_stream_nor_mail(firm: Firm) -> None:
    with listening() as hook:
        hook.may_answer.clear()
        webhook = ok(firm.owner.post("/v1/webhooks", json={"url": hook.url}), 201)["id"]
        firm.key().propose(ask(new_address("client"), "Passport"))
        eventually(lambda: hook.posts)
        firm.send("Payslip")
        deliveries = ok(firm.owner.get(f"/v1/webhooks/{webhook}/deliveries"))["items"]
        firm.owner.delete(f"/v1/webhooks/{webhook}").raise_for_status()
    # Had the mail waited for a call to time out, that call would be on record.
    assert deliveries
    assert [delivery["attempts"] for delivery in deliveries] == [[]] * len(deliveries)


def test_the_stream_has_one_invocation_for_each_shard() -> None:
    assert expanded_resources()["JobStream"]["Properties"]["ParallelizationFactor"] == 1


def test_a_refused_push_is_logged_without_its_secret_address(aws_backend: Aws, firm: Firm) -> None:
    device = ec.generate_private_key(ec.SECP256R1()).public_key()
    keys = {
        "p256dh": device.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint),
        "auth": os.urandom(16),
    }
    with listening(failures=1) as service:
        subscription = {
            "endpoint": f"{service.url}/device-token",
            "keys": {name: base64.urlsafe_b64encode(key).decode() for name, key in keys.items()},
        }
        firm.owner.post("/v1/devices", json=subscription).raise_for_status()
        firm.key().propose(ask(new_address("client"), "Passport") | {"urgent": True})
        [line] = eventually(
            lambda: [line for line in aws_backend.stack.log() if "a push was refused" in line]
        )
    assert json.loads(line)["status"] == 500
    assert "device-token" not in line


def test_a_restored_table_sends_no_mail_again(aws_backend: Aws, tmp_path: Path) -> None:
    with emulated(tmp_path / "emulator.log", aws_backend.smtp.port) as stack:
        stack.deploy()
        firm, email = Firm(Aws(stack, aws_backend.smtp)), new_address("client")
        # A real restore takes minutes. By then the first workspace is older, and any shift is over.
        time.sleep(1)
        eventually(lambda: all(row.partition != "shift" for row in firm.backend.rows()))
        dynamodb = stack.client("dynamodb")
        with stack.stream_paused():
            request = ok(firm.owner.post("/v1/requests", json=ask(email, "Passport")), 201)["id"]
            dynamodb.restore_table_to_point_in_time(
                SourceTableName=stack.outputs["TableName"],
                TargetTableName="restored",
                UseLatestRestorableTime=True,
            )
        firm.mail(email)

        streamed = {"StreamEnabled": True, "StreamViewType": "KEYS_ONLY"}
        dynamodb.update_table(TableName="restored", StreamSpecification=streamed)
        stack.deploy(
            RestoredTableStream=dynamodb.describe_table(TableName="restored")["Table"]["LatestStreamArn"]
        )
        assert stack.outputs["TableName"] == "restored"
        assert stack.invoke("worker", {"task": "sweep"}) == {"batchItemFailures": []}
        eventually(lambda: ok(firm.owner.get(f"/v1/requests/{request}"))["mails"][0]["state"] == "unknown")
        firm.send("P60")
        assert len(aws_backend.mails(email)) == 1
