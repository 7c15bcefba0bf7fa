"""What the template promises. The emulator enforces roles but not a bucket's privacy, so that is read."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx

import papers
from aws import events
from aws.stack import NAME, emulated, expanded_resources
from backends import ROOT, eventually
from backends.aws import Aws
from firm import Firm

FUNCTIONS = {"agent", "api", "authorizer", "check", "upload", "worker"}


def functions_allowed(aws: Aws, action: str, resource: str) -> set[str]:
    def is_allowed(function: str) -> bool:
        role = aws.stack.client("lambda").get_function_configuration(FunctionName=f"{NAME}-{function}")[
            "Role"
        ]
        simulate = aws.stack.client("iam").simulate_principal_policy
        [result] = simulate(PolicySourceArn=role, ActionNames=[action], ResourceArns=[resource])[
            "EvaluationResults"
        ]
        return bool(result["EvalDecision"] == "allowed")

    return set(filter(is_allowed, FUNCTIONS))


def test_each_role_has_only_its_own_rights(aws_backend: Aws) -> None:
    outputs = aws_backend.stack.outputs
    bucket = f"arn:aws:s3:::{outputs['BucketName']}"
    table = aws_backend.stack.client("dynamodb").describe_table(TableName=outputs["TableName"])["Table"][
        "TableArn"
    ]
    worker = f"arn:aws:lambda:us-east-1:000000000000:function:{NAME}-worker"
    pool = f"arn:aws:cognito-idp:us-east-1:000000000000:userpool/{outputs['UserPoolId']}"
    all_but_check = FUNCTIONS - {"check"}
    expected = {
        ("ses:SendRawEmail", "*"): {"worker"},
        ("ses:SendEmail", "*"): set(),
        ("dynamodb:GetItem", table): all_but_check,
        ("dynamodb:PutItem", table): all_but_check,
        ("dynamodb:Query", table): all_but_check,
        ("lambda:InvokeFunction", worker): {"worker"},
        ("cognito-idp:AdminGetUser", pool): {"api"},
        ("dynamodb:Scan", table): set(),
        ("secretsmanager:GetSecretValue", outputs["SecretArn"]): all_but_check,
        ("s3:ListBucket", bucket): {"agent", "api", "upload", "worker"},
        ("s3:PutObject", f"{bucket}/uploads/a"): {"api", "upload", "worker"},
        ("s3:PutObject", f"{bucket}/orders/a"): {"worker"},
        ("s3:PutObject", f"{bucket}/products/a"): {"check"},
        ("s3:GetObject", f"{bucket}/products/a"): {"agent", "api", "worker"},
        ("s3:PutObject", f"{bucket}/findings/a"): {"check"},
        ("s3:PutObject", f"{bucket}/archives/a"): {"worker"},
        ("s3:GetObject", f"{bucket}/archives/a"): {"agent", "api", "worker"},
        ("s3:GetObject", f"{bucket}/uploads/a"): {"api", "check", "upload", "worker"},
        ("s3:PutObject", f"{bucket}/attachments/a"): {"agent", "api"},
        ("s3:GetObject", f"{bucket}/attachments/a"): {"agent", "api", "check", "upload", "worker"},
        ("apigateway:POST", "arn:aws:apigateway:us-east-1::/apikeys"): {"worker"},
        ("s3:DeleteObjectVersion", f"{bucket}/uploads/a"): {"api", "upload", "worker"},
        ("s3:DeleteObjectVersion", f"{bucket}/archives/a"): {"worker"},
    }
    assert {right: functions_allowed(aws_backend, *right) for right in expected} == expected


def test_the_worker_may_send_from_its_address_however_that_was_typed(aws_backend: Aws, firm: Firm) -> None:
    """The emulator gives a policy no sender to compare, so the condition is read."""
    firm.send("Passport")
    worker = aws_backend.stack.client("lambda").get_function_configuration(FunctionName=f"{NAME}-worker")
    assert worker["Environment"]["Variables"]["SHEAF_MAIL_FROM"] == "Documents@Example.com"
    [policy] = expanded_resources()["WorkerRole"]["Properties"]["Policies"]
    [sending] = [
        rule for rule in policy["PolicyDocument"]["Statement"] if rule["Action"] == "ses:SendRawEmail"
    ]
    assert sending["Condition"] == {
        "StringEqualsIgnoreCaseIfExists": {"ses:FromAddress": {"Ref": "MailFrom"}}
    }


def test_ses_is_told_to_leave_links_as_they_are() -> None:
    resources = expanded_resources()
    assert resources["MailSet"]["Properties"]["VdmOptions"]["DashboardOptions"] == {
        "EngagementMetrics": "DISABLED"
    }
    published = resources["MailEventDestination"]["Properties"]["EventDestination"]["MatchingEventTypes"]
    assert not {"open", "click"} & set(published)


def test_pages_at_the_gateway_s_own_address_lead_to_the_public_one(aws_backend: Aws, firm: Firm) -> None:
    link = firm.send("Passport").link
    former = "abc123.execute-api.us-east-1.amazonaws.com"
    for function, address, query in [
        ("upload", link, {}),
        ("api", f"{aws_backend.url}/requests", {"search": "a"}),
    ]:
        path = address.removeprefix(aws_backend.url)
        answer = aws_backend.stack.invoke(function, events.called("GET", former, path, **query))
        assert answer["statusCode"] == 307
        assert answer["multiValueHeaders"]["location"] == [str(httpx.URL(address, params=query or None))]
    for function, path in [("agent", "/agent/v1/requests"), ("api", "/v1/requests")]:
        assert aws_backend.stack.invoke(function, events.called("GET", former, path))["statusCode"] == 401


def test_the_bucket_is_private_and_never_expires_an_upload() -> None:
    resources = expanded_resources()
    bucket = resources["Bucket"]["Properties"]
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert bucket["VersioningConfiguration"] == {"Status": "Enabled"}
    assert bucket["BucketEncryption"]
    [cors] = bucket["CorsConfiguration"]["CorsRules"]
    assert len(cors["AllowedOrigins"]) == 1
    assert "*" not in json.dumps(cors)
    [statement] = resources["BucketPolicy"]["Properties"]["PolicyDocument"]["Statement"]
    assert (statement["Effect"], statement["Condition"]) == (
        "Deny",
        {"Bool": {"aws:SecureTransport": "false"}},
    )
    expiring = [
        rule for rule in bucket["LifecycleConfiguration"]["Rules"] if "Expiration" in json.dumps(rule)
    ]
    assert {rule.get("Prefix") for rule in expiring} == {
        "archives/",
        "briefs/",
        "findings/",
        "orders/",
        "outcomes/",
        "products/",
    }


def test_a_stack_takes_its_options_and_its_data_outlives_it(aws_backend: Aws, tmp_path: Path) -> None:
    with emulated(tmp_path / "emulator.log", aws_backend.smtp.port) as stack:
        certificate = stack.client("acm").request_certificate(DomainName="docs.example.com")["CertificateArn"]
        stack.deploy(
            DomainName="docs.example.com", CertificateArn=certificate, SignUp="open", Totp="required"
        )
        outputs, cloudformation = stack.outputs, stack.client("cloudformation")
        assert outputs["Url"] == "https://docs.example.com"
        assert outputs["DomainTarget"]

        cloudformation.delete_stack(StackName=NAME)
        cloudformation.get_waiter("stack_delete_complete").wait(StackName=NAME, WaiterConfig={"Delay": 1})
        assert stack.client("lambda").list_functions()["Functions"] == []
        assert stack.client("dynamodb").list_tables()["TableNames"] == [outputs["TableName"]]
        assert stack.client("secretsmanager").get_secret_value(SecretId=outputs["SecretArn"])["SecretString"]
        [cors] = stack.client("s3").get_bucket_cors(Bucket=outputs["BucketName"])["CORSRules"]
        assert cors["AllowedOrigins"] == [outputs["Url"]]
        pool = stack.client("cognito-idp").describe_user_pool(UserPoolId=outputs["UserPoolId"])["UserPool"]
        assert (pool["AdminCreateUserConfig"]["AllowAdminCreateUserOnly"], pool["MfaConfiguration"]) == (
            False,
            "ON",
        )


def test_the_table_can_be_restored_to_a_point_in_time() -> None:
    table = expanded_resources()["Table"]["Properties"]
    assert table["PointInTimeRecoverySpecification"] == {"PointInTimeRecoveryEnabled": True}


def test_sign_up_is_closed_by_default(aws_backend: Aws) -> None:
    pool = aws_backend.stack.client("cognito-idp").describe_user_pool(
        UserPoolId=aws_backend.stack.outputs["UserPoolId"]
    )
    assert pool["UserPool"]["AdminCreateUserConfig"]["AllowAdminCreateUserOnly"] is True


def test_the_secret_is_in_no_environment(aws_backend: Aws) -> None:
    stack = aws_backend.stack
    secret = stack.client("secretsmanager").get_secret_value(SecretId=stack.outputs["SecretArn"])[
        "SecretString"
    ]
    functions = stack.client("lambda").list_functions()["Functions"]
    assert len(secret) == 64
    assert len(functions) == len(FUNCTIONS)
    assert secret not in repr(functions)


def test_the_log_is_json_with_request_ids_and_nothing_personal(aws_backend: Aws, firm: Firm) -> None:
    sent = firm.send("Bank statement")
    sent.flags(sent.upload(0, "private name.pdf", papers.pdf(papers.BANK_STATEMENT)))
    request_id = httpx.get(sent.link, timeout=60).headers["X-Request-Id"]
    line = eventually(
        lambda: [line for line in aws_backend.stack.log() if request_id in line and "{" in line]
    )[0]
    assert json.loads(line)["status"] == 200
    assert "/u/{token}" in line

    log = "\n".join(aws_backend.stack.log())
    token, sessions = sent.link.rsplit("/", 1)[1], firm.owner.cookies.values()
    for private in [
        "@example.com",
        token,
        *sessions,
        firm.name,
        "private name",
        "Bank statement",
        "Signature",
    ]:
        assert private not in log


def test_the_smoke_test_passes_as_far_as_an_emulator_goes(aws_backend: Aws, firm: Firm) -> None:
    cookie = "; ".join(f"{name}={value}" for name, value in firm.owner.cookies.items())
    environment = {**os.environ, **aws_backend.stack.environment, "SHEAF_COOKIE": cookie}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "infra/smoke_test.py",
        "-k",
        "not only_aws",
    ]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
