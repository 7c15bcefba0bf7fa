"""A workspace with one of everything that a route can name."""

import base64
import json
import re

import papers
from firm import Firm, Json, ask, in_days, new_address, ok, proposal


def created(firm: Firm, path: str, body: Json) -> str:
    return str(firm.owner.post(path, json=body).raise_for_status().json()["id"])


class Furnished:
    def __init__(self, firm: Firm) -> None:
        self.firm, self.agent, self.integration = firm, firm.key(), firm.key("integration")
        self.revoked = firm.key()
        firm.owner.delete(f"/v1/keys/{self.revoked.id}").raise_for_status()
        picture = base64.b64encode(papers.logo()).decode()
        attachment = created(firm, "/v1/attachments", {"name": "logo.png", "content_base64": picture})
        firm.owner.post("/settings/logo", data={"attachment": attachment})
        self.partner = new_address("partner")
        wanted = ask(new_address("client")) | {
            "attachment_ids": [attachment],
            "people": [{"email": self.partner}],
            "documents": [{"title": "Bank statement", "person": 0}, {"title": "Deed", "person": 1}],
            "questions": [{"title": "Any debts?", "type": "yes_no", "person": 0, "required": False}],
        }
        proposed = self.agent.propose(wanted)
        ok(firm.approve(proposed["approval"]["id"]))
        self.sent = firm.sent(proposed["request_id"])
        file = self.sent.upload(0, "a.pdf", papers.pdf(papers.BANK_STATEMENT))
        self.sent.flags(file)

        approval = self.agent.propose(ask(new_address("proposed"), "Passport"))["approval"]["id"]
        client, member = self.sent.read()["client_id"], self.sent.read()["member_id"]
        template = created(firm, "/v1/templates", {"name": "Own", "documents": [{"title": "A"}]})
        bulk = {"template_id": template, "client_ids": [client], "deadline": in_days(9), "repeat": "year"}
        bulk_id = created(firm, "/v1/bulk", bulk | ok(firm.owner.post("/v1/bulk/preview", json=bulk)))
        invited = new_address("invited")
        # By the part of a path that comes before the id.
        self.ids = {
            "requests": self.sent.id,
            "review": self.sent.id,
            "files": file,
            "documents": self.sent.documents[0],
            "items": self.sent.documents[0],
            "notes": self.sent.act("notes", text="A note")["items"][0]["id"],
            "pages": "1",
            "mails": "1",
            "attachments": attachment,
            "approvals": approval,
            "clients": client,
            "members": member,
            "templates": template,
            "bulk": bulk_id,
            "recurrences": bulk_id,
            "repeating": bulk_id,
            "drafts": created(firm, "/v1/drafts", ask(new_address("draft"), "Passport")),
            "keys": created(firm, "/v1/keys", {"name": "Spare"}),
            "webhooks": created(firm, "/v1/webhooks", {"url": "http://127.0.0.1:9/"}),
            "invitations": created(firm, "/v1/invitations", {"email": new_address("withdrawn")}),
            "colours": "14624a",
            "assets": "any",
            "any": "base.css",
        }
        created(firm, "/v1/invitations", {"email": invited})
        self.tokens = {
            "u": self.sent.link.rsplit("/")[-1],
            "join": re.findall(r"/join/(\S+)", firm.mail(invited).text)[0],
            "logo": re.findall(r"/u/logo/([\w-]+)", firm.mail(self.sent.email).html)[0],
        }
        self.values = {
            "ask": json.dumps(proposal(ask(new_address("asked"), "Passport"))),
            "document": self.sent.documents[0],
            "question": self.sent.read()["questions"][0]["id"],
            "file": file,
            "client": client,
            "deadline": in_days(20),
            "member": member,
            "digest": firm.approval(approval)["digest"],
        }
