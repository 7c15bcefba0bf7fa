"""A workspace of a test's own, and its clients, over HTTP."""

import json
import os
import subprocess
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx

from backends import Backend, Mail, Row, eventually
from backends.embedded import SHEAF

Json = dict[str, Any]

# Whoever has no credentials but the address. It is shared, because making a client is slow.
# No connection is left idle, since one thread may close that just as another takes it.
ANYONE = httpx.Client(timeout=120, headers={"Connection": "close"}, limits=httpx.Limits())


def ok(response: httpx.Response, status: int = 200) -> Json:
    assert response.status_code == status, response.text
    answer: Json = response.json()
    return answer


def new_address(name: str) -> str:
    return f"{name}-{uuid.uuid4().hex[:8]}@example.com"


def in_days(days: int) -> str:
    return (date.today() + timedelta(days)).isoformat()


def ask(email: str, *titles: str) -> Json:
    documents = [{"title": title} for title in titles]
    return {
        "recipient": {"email": email, "name": "Test Client"},
        "deadline": in_days(30),
        "documents": documents,
    }


def proposal(body: Json) -> Json:
    return body | {"reason": "The member asked for it.", "evidence": '"Please ask them."'}


def every(caller: httpx.Client, path: str) -> list[Json]:
    """All the items of a list, page after page."""
    page = ok(caller.get(path))
    items: list[Json] = page["items"]
    while page["next_cursor"]:
        page = ok(caller.get(httpx.URL(path).copy_merge_params({"cursor": page["next_cursor"]})))
        items += page["items"]
    return items


@dataclass
class Key:
    id: str
    secret: str
    http: httpx.Client

    def propose(self, body: Json, route: str = "requests") -> Json:
        return ok(self.http.post(f"/agent/v1/{route}", json=proposal(body)), 202)


class Firm:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.name = f"Example Firm {uuid.uuid4().hex[:4]}"
        self.email = new_address("owner")
        self.owner = backend.sign_up(self.name, self.email)

    def send(self, *titles: str) -> "Sent":
        request = ok(self.owner.post("/v1/requests", json=ask(new_address("client"), *titles)), 201)
        return self.sent(request["id"])

    def sent(self, request_id: str) -> "Sent":
        request = ok(self.owner.get(f"/v1/requests/{request_id}"))
        email = request["recipient"]["email"]
        documents = [document["id"] for document in request["documents"]]
        return Sent(self, request_id, email, self.mail(email).link, documents)

    def pull(self, folder: Path, key: "Key") -> subprocess.CompletedProcess[str]:
        settings = os.environ | {"SHEAF_URL": self.backend.url, "SHEAF_API_KEY": key.secret}
        return subprocess.run(
            [SHEAF, "pull", folder], env=settings, capture_output=True, text=True, check=False
        )

    def key(self, kind: str = "agent") -> Key:
        """Waits until a gateway, if there is one, knows it."""
        issued = ok(self.owner.post("/v1/keys", json={"name": "Assistant", "kind": kind}), 201)
        http = httpx.Client(
            base_url=self.backend.url,
            headers={"X-API-Key": issued["key"]},
            timeout=120,
            limits=httpx.Limits(),
        )
        eventually(lambda: http.get("/agent/v1/key").is_success)
        return Key(issued["id"], issued["key"], http)

    def trusted_key(self, per_day: int) -> Key:
        key = self.key()
        ok(self.owner.put(f"/v1/keys/{key.id}/standing", json={"per_day": per_day, "until": in_days(7)}))
        return key

    def approval(self, approval_id: str) -> Json:
        return ok(self.owner.get(f"/v1/approvals/{approval_id}"))

    def approve(self, approval_id: str, digest: str = "") -> httpx.Response:
        seen = {"digest": digest or self.approval(approval_id)["digest"]}
        return self.owner.post(f"/v1/approvals/{approval_id}/approve", json=seen)

    def put_job(self, job: Json, seconds: int = 0) -> Row:
        """Writes a job that is due soon, in place of waiting for one that is not."""
        member = ok(self.owner.get("/v1/session"))["member_id"]
        workspace = next(row for row in self.backend.rows() if row.sort == member).partition.split("#")[1]
        job_id, due = uuid.uuid4(), datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=seconds)
        record = {
            "id": str(job_id),
            "workspace": workspace,
            "job": job,
            "due": due.isoformat(),
            "attempts": 0,
        }
        sort = f"{int(due.timestamp()) * 1_000_000:017}#{job_id}"
        body = json.dumps({"format": 1, "value": record})
        row = Row(f"jobs#{job_id.bytes[-1] % 16}", sort, 1, body)
        self.backend.put_row(row)
        return row

    def mail(self, to: str, subject: str = "") -> Mail:
        """Waits for a mail with that in its subject."""
        return eventually(lambda: [mail for mail in self.backend.mails(to) if subject in mail.subject])[-1]


@dataclass
class Sent:
    firm: Firm
    id: str
    email: str
    link: str
    documents: list[str]

    def read(self) -> Json:
        return ok(self.firm.owner.get(f"/v1/requests/{self.id}"))

    def file(self, file_id: str) -> Json:
        files = [file for document in self.read()["documents"] for file in document["files"]]
        return next((file for file in files if file["id"] == file_id), {})

    def flags(self, file_id: str) -> list[str]:
        """Waits for the check."""
        check = eventually(lambda: self.file(file_id).get("check"))
        assert check["outcome"] != "not_checked", check
        return [flag["code"] for flag in check["flags"]]

    def act(self, action: str, **body: object) -> Json:
        return ok(self.firm.owner.post(f"/v1/requests/{self.id}/{action}", json=body))

    def announce(self, document: int | None, name: str, size: int) -> Json:
        body = {
            "document_id": None if document is None else self.documents[document],
            "name": name,
            "size": size,
        }
        return ok(ANYONE.post(f"{self.link}/files", json=body), 201)

    def upload(self, document: int | None, name: str, content: bytes, complete: bool = True) -> str:
        announced = self.announce(document, name, len(content))
        ticket = announced["upload"]
        ANYONE.put(ticket["url"], headers=ticket["headers"], content=content).raise_for_status()
        if complete:
            ok(ANYONE.post(f"{self.link}/files/{announced['id']}/complete", json={}))
        return str(announced["id"])

    def archive(self, below: str = "archive") -> bytes:
        def ready() -> bytes | None:
            response = self.firm.owner.get(f"/v1/requests/{self.id}/{below}", follow_redirects=True)
            return response.content if response.raise_for_status().status_code == 200 else None

        return eventually(ready)

    def bring_first_reminder_forward(self) -> Row:
        """Backdates the cadence, and writes the job that would have been waiting, due in a few seconds."""
        backend = self.firm.backend
        head = next(row for row in backend.rows() if row.partition.endswith(self.id) and row.sort == "part#0")
        record = json.loads(head.body)
        record["value"]["request"]["reminders"] |= {"start": in_days(-3), "covered": in_days(-3)}
        backend.put_row(replace(head, body=json.dumps(record), stamp=head.stamp ^ 1))

        return self.firm.put_job({"tend": {"request": self.id}}, seconds=8)
