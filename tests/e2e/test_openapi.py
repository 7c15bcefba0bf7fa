"""Schemathesis against Sheaf's own OpenAPI document: no server error, and no answer that the document does not allow."""

import json
import os
import subprocess
import sys
from pathlib import Path

from backends.embedded import Embedded
from firm import Firm, in_days
from furnished import Furnished

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# These end what the others need, so they run last.
ENDS_REQUEST = "erase_request|erase_client|cancel_request|replace_link|correct_address"
ENDS_SESSION = "sign_out|sign_in|end_sessions"


def test_no_call_breaks_the_document(own_sheaf: Embedded, tmp_path: Path) -> None:
    firm = Firm(own_sheaf)
    own = Furnished(firm)
    fields = {
        "email": "client@example.com",
        "deadline": in_days(9),
        "until": in_days(9),
        "document_id": own.ids["documents"],
        "template_id": own.ids["templates"],
        "client_ids": [own.ids["clients"]],
        **{name: [] for name in ("cc", "bcc", "attachment_ids")},
    }
    known = {
        "ids": own.ids | own.tokens,
        "fields": fields,
        "request": json.loads(own.values["ask"]),
        "keys": [firm.key().secret for _ in range(20)],
    }
    env = {
        "KNOWN": json.dumps(known),
        "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("openapi_hooks.py")),
    }
    session = [
        f"--header=Cookie: sheaf_session={firm.owner.cookies['sheaf_session']}",
        f"--header=Origin: {own_sheaf.url}",
    ]
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{own_sheaf.url}/openapi.json"),
        *("--checks", CHECKS, "--phases", "coverage,fuzzing", "--max-redirects", "0", "--no-color"),
        *("--seed", os.environ.get("SEED", "1"), "--max-examples", os.environ.get("EXAMPLES", "15")),
        *("--suppress-health-check", "all", "--request-timeout", "60"),
    ]
    for selection in (
        ["--exclude-path-regex", "^/v1/"],
        [
            *session,
            "--include-path-regex",
            "^/v1/",
            "--exclude-operation-id-regex",
            f"^({ENDS_REQUEST}|{ENDS_SESSION})$",
        ],
        *([*session, "--include-operation-id-regex", f"^({last})$"] for last in (ENDS_REQUEST, ENDS_SESSION)),
    ):
        done = subprocess.run(
            [*command, *selection], cwd=tmp_path, env=os.environ | env, capture_output=True, check=False
        )
        print(done.stdout.decode(), done.stderr.decode())
        assert done.returncode == 0
    assert "panicked" not in own_sheaf.log.read_text()
