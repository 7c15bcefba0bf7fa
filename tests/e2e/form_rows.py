"""Every form of every page: how to come to it, and what to type there."""

import base64
import json
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import papers
from backends import Row as StoredRow
from backends import eventually
from backends.embedded import PASSWORD, Embedded
from firm import ANYONE, Firm, Json, Sent, ask, in_days, new_address, ok
from furnished import created
from oauth import consent_page

Typed = dict[str, str | bool]


@dataclass
class Form:
    name: str
    # Makes what the form needs, and gives its page's address.
    arrange: Callable[[Firm], str]
    typed: Typed = field(default_factory=dict)
    # What the server must turn back. Without it, the form's hidden fields are spoiled instead.
    bad: Typed = field(default_factory=dict)
    # A selector, where the button to press is not the form's last one.
    button: str = "button:visible:not([type=button]) >> nth=-1"


def at(path: str) -> Callable[[Firm], str]:
    return lambda _: path


def request(*steps: Callable[[Sent], object], page: str = "/requests/{id}") -> Callable[[Firm], str]:
    def arrange(firm: Firm) -> str:
        sent = firm.send("Passport", "Payslip")
        for step in steps:
            step(sent)
        return page.format(
            id=sent.id, link=sent.link, client=sent.read()["client_id"], document=sent.documents[0]
        )

    return arrange


def link(*steps: Callable[[Sent], object]) -> Callable[[Firm], str]:
    return request(*steps, page="{link}")


def with_questions(*steps: Callable[[Sent], object], page: str = "{link}") -> Callable[[Firm], str]:
    def arrange(firm: Firm) -> str:
        body = ask(new_address("client")) | {
            "documents": [{"title": "Payslips", "covers": {"last_months": 3}}],
            "questions": [
                {"title": "How many?", "type": "number"},
                {"title": "Any more?", "type": "yes_no", "required": False},
            ],
        }
        sent = firm.sent(created(firm, "/v1/requests", body))
        for step in steps:
            step(sent)
        return page.format(id=sent.id, link=sent.link)

    return arrange


def answered(sent: Sent) -> None:
    ok(
        ANYONE.post(
            f"{sent.link}/answers", json={"question_id": sent.read()["questions"][1]["id"], "value": True}
        )
    )


def asked(sent: Sent) -> None:
    ANYONE.post(sent.link, data={"action": "message", "item": sent.documents[0], "text": "Which one?"})


def misfiled(sent: Sent) -> str:
    file = sent.upload(0, "a.pdf", papers.pdf(papers.PAYSLIP))
    sent.flags(file)
    return file


def all_sent(sent: Sent) -> None:
    ANYONE.post(sent.link, data={"action": "all_sent", "document": sent.read()["documents"][0]["id"]})


def unsorted(sent: Sent) -> str:
    file = sent.upload(None, "a.pdf", papers.pdf(papers.PAYSLIP))
    eventually(lambda: sent.read()["unsorted"][0]["parts"])
    return file


def sorted_whole(sent: Sent) -> None:
    file = unsorted(sent)
    sent.act(f"files/{file}/sort", parts=sent.read()["unsorted"][0]["parts"])
    sent.flags(file)


def with_a_form(*steps: Callable[[Sent], object]) -> Callable[[Firm], str]:
    def arrange(firm: Firm) -> str:
        pdf = {"name": "form.pdf", "content_base64": base64.b64encode(papers.pdf(["Form"])).decode()}
        item = {"title": "Form", "sign_attachment_id": created(firm, "/v1/attachments", pdf)}
        sent = firm.sent(created(firm, "/v1/requests", ask(new_address("client")) | {"documents": [item]}))
        for step in steps:
            step(sent)
        return sent.link

    return arrange


def repeating_opened(firm: Firm) -> str:
    repeating(firm)
    return f"/bulk/repeating/{ok(firm.owner.get('/v1/recurrences'))['items'][0]['id']}"


def accepted(sent: Sent) -> None:
    sent.act(f"files/{misfiled(sent)}/accept")


def refused_untold(sent: Sent) -> None:
    sent.act(f"files/{misfiled(sent)}/refuse", reason="It is cut off.", later=True)


def removed(sent: Sent) -> None:
    ANYONE.post(sent.link, data={"action": "remove", "file": misfiled(sent)})


def uploaded_by_the_firm(sent: Sent) -> None:
    content, files = papers.pdf(papers.PAYSLIP), f"/v1/requests/{sent.id}/files"
    body = {"document_id": sent.documents[1], "name": "post.pdf", "size": len(content)}
    announced = ok(sent.firm.owner.post(files, json=body), 201)
    ANYONE.put(announced["upload"]["url"], headers=announced["upload"]["headers"], content=content)
    ok(sent.firm.owner.post(f"{files}/{announced['id']}/complete"))
    sent.flags(announced["id"])


def waived(sent: Sent) -> None:
    for document in sent.documents:
        sent.act(f"documents/{document}/waive")


def stopped(sent: Sent) -> None:
    ANYONE.post(sent.link, data={"action": "stop_reminders"})


def mail_refused(reply: str, attention: str) -> Callable[[Sent], None]:
    def step(sent: Sent) -> None:
        assert isinstance(sent.firm.backend, Embedded)
        assert sent.firm.backend.smtp
        sent.firm.backend.smtp.refusal = reply
        sent.firm.owner.post(f"/requests/{sent.id}", data={"action": "write", "text": "Hello"})
        eventually(lambda: attention in sent.firm.owner.get(f"/requests/{sent.id}").text)
        sent.firm.backend.smtp.refusal = None

    return step


mail_failed = mail_refused("554 5.6.0 The message is malformed", "could not be mailed")
bounced = mail_refused("550 5.1.1 No such user", "so nothing more goes there")


def expired(sent: Sent) -> None:
    backend = sent.firm.backend
    eventually(lambda: ">Sent<" in sent.firm.owner.get(f"/requests/{sent.id}").text)
    head = next(row for row in backend.rows() if row.partition.endswith(sent.id) and row.sort == "part#0")
    record, long_ago = json.loads(head.body), (datetime.now(UTC) - timedelta(200)).isoformat()
    record["value"]["request"]["link"] |= {"active_at": long_ago, "mailed_at": long_ago}
    backend.put_row(replace(head, body=json.dumps(record), stamp=head.stamp ^ 1))


def needs_a_code(sent: Sent) -> None:
    settings = ok(sent.firm.owner.get("/v1/settings"))
    ok(sent.firm.owner.put("/v1/settings", json=settings | {"require_code": True}))


def code_mailed(sent: Sent) -> None:
    ANYONE.post(sent.link, data={"action": "mail_code"})
    CODE["code"] = re.findall(r"\b\d{6}\b", sent.firm.mail(sent.email, "Your code").text)[0]


CODE: Typed = {}


def invited(firm: Firm) -> str:
    email = new_address("colleague")
    created(firm, "/v1/invitations", {"email": email})
    return re.findall(r"\S+/join/\S+", firm.mail(email).text)[0]


def colleague(firm: Firm) -> str:
    ANYONE.post(invited(firm), data={"name": "Colleague", "password": PASSWORD})
    ANYONE.cookies.clear()
    return "/settings/team"


def stored(firm: Firm, partition: str, record: Json) -> None:
    """Writes a state that would not last long enough by itself."""
    member = ok(firm.owner.get("/v1/session"))["member_id"]
    workspace = next(row for row in firm.backend.rows() if row.sort == member).partition.split("#")[1]
    record |= {"id": str(uuid.uuid4()), "workspace": workspace, "by": {"kind": "member", "id": member}}
    body = json.dumps({"format": 2, "value": record})
    firm.backend.put_row(StoredRow(f"w#{workspace}#{partition}", record["id"], 1, body))


def failed_job(firm: Firm) -> str:
    stored(firm, "failed-jobs", {"job": {"fold_usage": {}}, "due": "2026-01-01T00:00:00Z", "attempts": 12})
    return "/"


def running_import(firm: Firm) -> str:
    stored(firm, "bulks", {"total": 9, "done": 1, "is_stopped": False, "began_at": "2026-01-01T00:00:00Z"})
    return "/bulk"


def bulk(firm: Firm) -> Json:
    template = created(firm, "/v1/templates", {"name": "Own", "documents": [{"title": "A"}]})
    client = created(firm, "/v1/clients", {"email": new_address("client")})
    return {"template_id": template, "client_ids": [client], "deadline": in_days(9), "repeat": "year"}


def repeating(firm: Firm) -> str:
    body = bulk(firm)
    created(firm, "/v1/bulk", body | ok(firm.owner.post("/v1/bulk/preview", json=body)))
    return "/bulk"


def choosing(firm: Firm) -> str:
    body = bulk(firm)
    return f"/bulk/new?template={body['template_id']}&client={body['client_ids'][0]}&deadline={in_days(9)}"


def making(path: str, body: Json, page: str) -> Callable[[Firm], str]:
    return lambda firm: page.format(id=created(firm, path, body))


def two_clients(firm: Firm) -> str:
    one, other = (created(firm, "/v1/clients", {"email": new_address("twin"), "name": "Twin"}) for _ in "ab")
    return f"/clients/{one}/merge?into={other}"


def proposed(page: str) -> Callable[[Firm], str]:
    return lambda firm: page.format(
        id=firm.key().propose(ask(new_address("client"), "Passport"))["approval"]["id"]
    )


def with_logo(firm: Firm) -> str:
    picture = {"name": "logo.png", "content_base64": base64.b64encode(papers.logo()).decode()}
    firm.owner.post("/settings/logo", data={"attachment": created(firm, "/v1/attachments", picture)})
    return "/settings"


def just_accepted(firm: Firm) -> str:
    sent = firm.send("Passport")
    file = misfiled(sent)
    return firm.owner.post(
        f"/review/{sent.id}", data={"action": "accept_document", "target": sent.documents[0], "files": file}
    ).headers["Location"]


def two_stopped(firm: Firm) -> str:
    for _ in range(2):
        stopped(firm.send("Passport"))
    return "/requests?status=attention"


TOO_LONG = "long " * 1100
WORDS: Typed = {"text": "Please send all of it."}
TOO_MANY_WORDS: Typed = {"text": TOO_LONG}
KEY = making("/v1/keys", {"name": "Spare"}, "/keys/{id}")
REQUEST: Typed = {
    "email": "new@example.com",
    "document_title": "Passport",
    "deadline": in_days(9),
    "cc": "a@example.com",
}

MEMBERS_FORMS = [
    Form(
        "request",
        at("/requests/new"),
        REQUEST,
        {"cc": "a@example.com, b.example.com"},
        "text=Preview the mail",
    ),
    Form("send", making("/v1/drafts", ask("draft@example.com", "Passport"), "/drafts/{id}/preview")),
    Form(
        "template",
        at("/templates/edit"),
        {"name": "Own", "document_title": "A"},
        {"title": "Books for {lastmonth}"},
        ".primary",
    ),
    Form("accept", request(misfiled)),
    Form("accept_more", request(misfiled), WORDS, TOO_MANY_WORDS),
    Form("refuse", request(misfiled), WORDS | {"later": True}, {"text": " "}),
    Form("undo", request(accepted)),
    Form("move", request(misfiled)),
    Form("withdraw", request(uploaded_by_the_firm)),
    Form("waive", request()),
    Form("elsewhere", request()),
    Form("reset", request(waived)),
    Form("ask_again", request(waived), WORDS, TOO_MANY_WORDS),
    Form(
        "add_document",
        request(),
        {"text": "P60", "description": "Both sides", "optional": True},
        {"text": "{tax year}"},
    ),
    Form(
        "edit_document",
        request(),
        {"text": "P60", "description": "Both sides", "optional": True},
        {"text": ""},
    ),
    Form(
        "add_question",
        request(),
        {"text": "Which bank?", "kind": "choice", "choices": "One\nAnother", "section": "Money"},
        {"choices": "One"},
    ),
    Form("remove_document", request()),
    Form("move_up", request()),
    Form("move_down", request()),
    Form("move_anywhere", request(misfiled)),
    Form("reply", request(asked), WORDS, {"text": " "}, ".primary"),
    Form("add_note", request(), WORDS, {"text": " "}),
    Form("delete_note", request(lambda sent: sent.act("notes", text="Slow to pay"))),
    Form("copy_link", request()),
    Form("selection_remind", request(page="/requests/selected?do=remind&request={id}")),
    Form(
        "selection_extend",
        request(page="/requests/selected?do=extend&request={id}"),
        {"deadline": in_days(40)},
        {"deadline": in_days(-3)},
    ),
    Form("selection_assign", request(page="/requests/selected?do=assign&request={id}")),
    Form("tell", request(refused_untold)),
    Form("reopen", request(waived), WORDS, TOO_MANY_WORDS),
    Form("stop", request()),
    Form("resume", request(stopped)),
    Form("remind", request()),
    Form("remind_anyway", request(stopped)),
    Form("dealt_with", request(stopped)),
    Form("cadence", request(), {"text": "3, 6", "before_deadline": "2"}, {"text": "soon"}),
    Form("write", request(), WORDS, {"text": " "}),
    Form("deadline", request(), {"text": in_days(40)}, {"text": in_days(-3)}),
    Form("address", request(), {"text": "right@example.com", "only_this_request": True}, {"text": "right"}),
    Form("bounced_address", request(bounced), {"text": "right@example.com"}, {"text": "right"}),
    Form("assign", request(lambda sent: colleague(sent.firm))),
    Form("new_link", request()),
    Form("cancel", request()),
    Form("erase", request()),
    Form("resend", request(mail_failed)),
    Form("dismiss", request(mail_failed)),
    Form("mails", request(mail_failed, page="/mail")),
    Form("all_dealt_with", two_stopped),
    Form("retry", failed_job),
    Form("queue_accept", request(misfiled, page="/review"), button=".primary"),
    Form("queue_refuse", request(misfiled, page="/review"), WORDS, {"text": " "}),
    Form("queue_accept_more", request(misfiled, page="/review"), WORDS),
    Form("queue_move", request(misfiled, page="/review")),
    Form("queue_arrange", request(accepted, page="/review?request={id}&document={document}&open")),
    Form("sort", request(unsorted, page="/requests/{id}/sort")),
    Form("set_aside", request(unsorted)),
    Form("ask_next_year", request(accepted, page="/requests/again?request={id}")),
    Form(
        "repeat_edit", repeating_opened, {"next": in_days(40), "deadline": in_days(50)}, {"next": in_days(-3)}
    ),
    Form("queue_undo", just_accepted),
    Form("decision", proposed("/approvals/{id}"), {"note": "Go ahead."}, button=".primary"),
    Form("quick_decision", proposed("/approvals"), {"note": "Not now."}, button="[value=reject]"),
    Form(
        "client_add",
        at("/clients/new"),
        {"name": "New", "email": "new@example.com", "reference": "C1"},
        {"email": "new"},
    ),
    Form(
        "client",
        request(page="/clients/{client}"),
        {"name": "Renamed", "language": "fr"},
        {"time_zone": "Mars"},
    ),
    Form("client_merge", two_clients),
    Form("client_erase", request(page="/clients/{client}")),
    Form(
        "bulk_choose",
        choosing,
        {"repeat": "month", "deadline": in_days(12)},
        {"deadline": in_days(-3)},
        ".primary",
    ),
    Form("bulk_send", choosing, button=".primary"),
    Form("bulk_stop", running_import),
    Form("repeat_stop", repeating),
    Form("key_issue", at("/keys"), {"name": "Assistant", "is_test": True}, {"expires_at": in_days(-3)}),
    Form("consent", lambda firm: consent_page(firm.owner)),
    Form("key_preset", KEY),
    Form("key_tools", KEY, {"mode": "off"}),
    Form("key_permission", KEY, {"per_day": "2", "covered": False}, {"until": in_days(-3)}),
    Form("key_revoke", KEY),
    Form(
        "settings",
        at("/settings"),
        {"phone": "020 7946 0000", "closes": "6pm", "check_files": False},
        {"opens": "8:30"},
    ),
    Form("logo", with_logo),
    Form("member_name", at("/settings"), {"member_name": "Renamed"}, {"member_name": TOO_LONG}),
    Form(
        "password",
        at("/settings"),
        {"current_password": PASSWORD, "new_password": PASSWORD + "!"},
        {"new_password": "short"},
    ),
    Form(
        "invite",
        at("/settings/team"),
        {"email": "invited@example.com", "as_owner": True},
        {"email": "invited"},
    ),
    Form("invitation", lambda firm: invited(firm) and "/settings/team"),
    Form("member", colleague),
    Form("webhook_add", at("/settings/webhooks"), {"url": "http://127.0.0.1:9/"}, {"url": "nowhere"}),
    Form(
        "webhook_remove",
        making("/v1/webhooks", {"url": "http://127.0.0.1:9/"}, "/settings/webhooks"),
        button=".danger",
    ),
    Form("session_end", lambda firm: firm.backend.sign_in(firm.email) and "/settings/security"),
    Form("sign_out", at("/")),
]

# These lead on to a passkey's prompt or to Cognito, and hold nothing typed but a code. Their own tests walk them.
PASSKEY_FORMS = {
    "passkey_offer",
    "passkey_begin",
    "passkey_remove",
    "passkey_rule",
    "recovery_codes",
    "sign_in_by_passkey",
}
AUTHENTICATOR_FORMS = {"authenticator_begin", "authenticator_code"}

# Those of someone who has no session to end.
OTHER_FORMS = [
    Form(
        "sign_in", at("/sign-in"), {"email": "$owner", "password": PASSWORD}, {"password": "wrong password"}
    ),
    Form("joining", invited, {"name": "Colleague", "password": PASSWORD}, {"password": "short"}),
    Form(
        "setup",
        at("/setup"),
        {"firm": "First", "email": "first@example.com", "password": PASSWORD},
        {"email": "first"},
    ),
    Form("link_keep", link(misfiled)),
    Form("link_move", link(misfiled)),
    Form("link_remove", link(misfiled)),
    Form("link_put_back", link(removed)),
    Form("link_excuse", link(), {"reason": "It is being renewed."}, {"reason": " "}),
    Form("link_message", link(), WORDS, {"text": " "}),
    Form("link_answer", with_questions(), {"value": "2"}, {"value": "a few"}),
    Form("link_clear", with_questions(answered)),
    Form("link_all_sent", with_questions(misfiled)),
    Form("link_more_to_come", with_questions(misfiled, all_sent)),
    Form("link_sort", link(unsorted)),
    Form("link_move_sorted", link(sorted_whole)),
    Form("link_signing_code", with_a_form()),
    Form("link_sign", with_a_form(code_mailed), CODE, {"signer": " "}),
    Form("link_reminders", link()),
    Form("link_renew", link(expired)),
    Form("link_mail_code", link(needs_a_code)),
    Form("link_code", link(needs_a_code, code_mailed), CODE),
]
