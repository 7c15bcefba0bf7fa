"""Walks every form in a browser: a reload, Back, an ended session, a bad value and a double submit."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlencode

import httpx
import pytest
from playwright.sync_api import Browser, Locator, Page, Request, expect

from backends import ROOT, embedded, eventually
from backends.embedded import PASSWORD, Embedded
from firm import Firm, ok
from form_rows import AUTHENTICATOR_FORMS, MEMBERS_FORMS, OTHER_FORMS, PASSKEY_FORMS, Form, Typed
from screens import DESKTOP, follow, opened

PARSERS_WORDS = re.compile(
    r"invalid (digit|type|value)|unknown variant|missing field|expected |cannot parse", re.IGNORECASE
)


def test_every_form_has_a_row() -> None:
    # A prompt passes on another page's form, and must leave what was typed there as it is.
    prompts = ("passkey_prompt.html", "passkey_creation.html")
    paths = (ROOT / "functions/lib/web/templates").rglob("*.html")
    templates = "".join(path.read_text() for path in paths if path.name not in prompts)
    assert all("data-form=" in form for form in re.findall(r'<form [^\n]*method="post"[^\n]*', templates))
    names = re.findall(r'data-form="(\w+)"', templates)
    actions = re.findall(r"(?:act::button\(|act::dialog\(|data-form=\"{{ )RequestAction::(\w+)", templates)
    names += [re.sub(r"\B([A-Z])", r"_\1", action).lower() for action in actions]
    names += [f"selection_{task}" for task in ("remind", "extend", "assign")]
    names += ["bulk_choose", "repeat_edit"]
    assert set(names) - PASSKEY_FORMS - AUTHENTICATOR_FORMS == {
        form.name for form in MEMBERS_FORMS + OTHER_FORMS
    }


@pytest.fixture(scope="module")
def sheaf(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Embedded]:
    """Its own, since rows make the mail server refuse."""
    with embedded.running(tmp_path_factory.mktemp("forms")) as running:
        yield running


class Walk:
    def __init__(self, page: Page, firm: Firm, form: Form) -> None:
        self.page, self.firm, self.form = page, firm, form
        self.address = str(firm.owner.base_url.join(form.arrange(firm)))
        self.typed = {name: firm.email if value == "$owner" else value for name, value in form.typed.items()}
        self.posts: list[Request] = []
        page.on("request", self.note)
        page.goto(self.address)

    def note(self, request: Request) -> None:
        if request.method == "POST" and "action=visit" not in (request.post_data or ""):
            self.posts.append(request)

    def element(self) -> Locator:
        self.page.wait_for_load_state()
        if self.form.name == "bulk_send" and self.page.locator("[data-form=bulk_choose]").count():
            follow(self.page.get_by_role("button", name="Preview"))
        # The queue shows a verdict that was turned back on the request's own page.
        names = {self.form.name, self.form.name.removeprefix("queue_")}
        forms = self.page.locator(", ".join(f"form[data-form={name}]" for name in names))
        form = forms.last if self.form.name == "member" else forms.first
        form.evaluate("""(form) => {
            for (const fold of [form.closest("details"), ...form.querySelectorAll("details")]) fold?.setAttribute("open", "");
            const dialog = form.closest("dialog");
            if (dialog && !dialog.open) dialog.previousElementSibling.click();
        }""")
        return form

    def fill(self, typed: Typed) -> None:
        form = self.element()
        for name, value in typed.items():
            field = form.locator(f"[name={name}]:visible").first
            if isinstance(value, bool):
                field.set_checked(value)
            elif field.evaluate("(field) => field.tagName") == "SELECT":
                field.select_option(value)
            else:
                field.fill(value)

    def holds(self, typed: Typed) -> None:
        form = self.element()
        for name, value in typed.items():
            field = form.locator(f"[name={name}]:visible").first
            if isinstance(value, bool):
                expect(field).to_be_checked(checked=value)
            else:
                expect(field).to_have_value("" if "password" in name else value)

    def press(self, times: int = 1) -> None:
        button = self.element().locator(self.form.button)
        is_in_place = self.page.locator("main[data-files]").count() > 0
        presses = "(button, times) => { for (; times > 0; times--) button.click(); }"
        if is_in_place:
            with self.page.expect_response(lambda response: response.request.method == "GET"):
                button.evaluate(presses, times)
        else:
            with self.page.expect_navigation():
                button.evaluate(presses, times)

    def deeds(self) -> list[str]:
        """What members and clients have done, by the audit trail."""
        events = ok(self.firm.owner.get("/v1/audit"))["items"]
        is_deed = re.compile(r"(?!auth\.|link\.opened|link\.copied)").match
        return [
            it["id"] for it in events if it["actor"]["kind"] in ("member", "client") and is_deed(it["type"])
        ]

    def send_again(self, post: Request, body: str) -> None:
        headers = {
            name: value
            for name, value in post.all_headers().items()
            if name in ("cookie", "origin", "accept")
        }
        answer = httpx.post(post.url, content=body, headers=headers, timeout=60)
        assert answer.status_code < 500, answer.text
        assert not PARSERS_WORDS.search(answer.text), answer.text

    def reload_and_go_back(self) -> None:
        self.fill(self.typed)
        self.page.reload()
        self.holds(self.typed)
        self.page.goto(f"{self.firm.backend.url}/health")
        self.page.go_back()
        self.holds(self.typed)

    def end_the_session(self) -> None:
        self.fill(self.typed)
        before = self.deeds()
        self.page.context.clear_cookies()
        self.press()
        self.page.get_by_label("Email address").fill(self.firm.email)
        self.page.get_by_label("Password").fill(PASSWORD)
        follow(self.page.get_by_role("button", name="Sign in"))
        if self.form.name != "sign_out":
            expect(self.page.get_by_role("alert").filter(has_text="Your session had ended")).to_be_visible()
        self.holds(self.typed)
        assert self.deeds() == before

    def give_a_bad_value(self) -> None:
        before = self.deeds()
        untouched: Typed = {
            name: self.element().locator(f"[name={name}]").first.input_value() for name in self.form.bad
        }
        self.fill(self.typed | self.form.bad)
        self.press()
        expect(self.page.locator(".error:not(:empty), .banner.bad").first).to_be_visible()
        assert not PARSERS_WORDS.search(self.page.locator("main").inner_text())
        self.holds(self.typed | self.form.bad)
        # A request is saved as a draft before it is checked.
        assert self.deeds() == before or self.form.name == "request"
        if self.form.name != "request":
            self.page.goto(self.address)
        self.fill(untouched)

    def submit_twice(self) -> None:
        self.fill(self.typed)
        self.posts.clear()
        self.press(times=2)
        [post] = self.posts
        assert not self.page.locator(".error:not(:empty), [role=alert].bad").count(), self.page.inner_text(
            "main"
        )
        if self.form.name in ("password", "sign_out", "member"):
            self.page.context.clear_cookies()
        if self.form.name == "password":
            signing_in = {"email": self.firm.email, "password": self.typed["new_password"]}
            ok(self.firm.owner.post("/v1/session", json=signing_in))
        done = self.deeds()
        self.send_again(post, post.post_data or "")
        spoiled = [
            (name, value if name == "action" else "?") for name, value in parse_qsl(post.post_data or "")
        ]
        if not self.typed:
            self.send_again(post, urlencode(spoiled))
        self.page.reload()
        self.page.go_back()
        self.page.wait_for_load_state()
        assert self.deeds() == done
        assert (
            not self.page.get_by_text("This is what you were typing").count()
            or self.form.name == "bulk_choose"
        )


@pytest.mark.parametrize("form", MEMBERS_FORMS + OTHER_FORMS, ids=lambda form: form.name)
def test_a_form_keeps_its_habits(
    browser: Browser, sheaf: Embedded, form: Form, request: pytest.FixtureRequest
) -> None:
    is_members = form in MEMBERS_FORMS
    if form.name == "setup":
        # Its link works only until there is a workspace, so its page is opened on a server that has none.
        first: Embedded = request.getfixturevalue("own_sheaf")
        link = eventually(lambda: re.findall(r"http\S+/setup/\S+", first.log.read_text()))[0]
        form = Form(form.name, lambda _: link, form.typed, form.bad)
    firm = Firm(sheaf)
    with opened(browser, DESKTOP, firm.owner if is_members else None) as page:
        walk = Walk(page, firm, form)
        if form.typed and form.name != "link_code":
            walk.reload_and_go_back()
        if is_members:
            walk.end_the_session()
        if form.bad:
            walk.give_a_bad_value()
        walk.submit_twice()
