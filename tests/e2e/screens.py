"""Pages in Chromium, with the checks that every page must pass."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import httpx
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, ConsoleMessage, FilePayload, Locator, Page

from backends.embedded import PASSWORD

PHONE, DESKTOP = 390, 1280
SCHEMES: list[Literal["dark", "light"]] = ["dark", "light"]


@contextmanager
def opened(browser: Browser, width: int, member: httpx.Client | None = None) -> Iterator[Page]:
    """A fresh browser, which fails the test on a script error or a breach of the content policy."""
    is_phone = width == PHONE
    context = browser.new_context(
        viewport={"width": width, "height": 844}, is_mobile=is_phone, has_touch=is_phone
    )
    context.set_default_timeout(60_000)
    if member:
        url = str(member.base_url)
        context.add_cookies(
            [{"name": name, "value": value, "url": url} for name, value in member.cookies.items()]
        )
    page, errors = context.new_page(), []

    def note(message: ConsoleMessage) -> None:
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", note)
    try:
        yield page
    finally:
        context.close()
    assert not errors


def inspect(page: Page, name: str) -> None:
    """No axe violation in light or dark, and no sideways scroll. With SCREENSHOTS set, also saves pictures."""
    page.wait_for_load_state()
    for scheme in SCHEMES:
        page.emulate_media(color_scheme=scheme)
        # axe would fetch style sheets and script frames, which the content policy forbids.
        found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False, "iframes": False})
        assert found.violations_count == 0, f"{name}, {scheme}: {found.generate_report()}"
    size = page.viewport_size
    assert size, f"{name} is too wide"
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], f"{name} is too wide"
    if folder := os.environ.get("SCREENSHOTS"):
        for width in (PHONE + DESKTOP - size["width"], size["width"]):
            page.set_viewport_size({"width": width, "height": size["height"]})
            page.screenshot(path=Path(folder) / f"{name}-{width}.png", full_page=True)


def follow(control: Locator) -> None:
    """Presses what leads to another page, and waits for it. A reload that overtakes it can hang Chromium."""
    with control.page.expect_navigation():
        control.click()


def give_password(page: Page, email: str) -> None:
    """On Sheaf's sign-in page, or the emulator's."""
    page.locator("[name=email], [name=username]").fill(email)
    page.locator("[name=password]").fill(PASSWORD)
    follow(page.get_by_role("button", name=re.compile("^sign in$", re.IGNORECASE)))


def picked(name: str, content: bytes) -> FilePayload:
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def document(page: Page, title: str) -> Locator:
    return page.locator("[data-document]").filter(has=page.get_by_role("heading", name=title))


def unfolded(page: Page, title: str) -> Locator:
    """An item on a client's page."""
    found = page.locator(".item").filter(has=page.get_by_role("heading", name=title)).first
    # In one step, since the page may unfold it at any moment.
    found.locator("[data-fold]").evaluate("(fold) => fold.open || fold.firstElementChild.click()")
    return found


def in_menu(holder: Locator, name: str) -> Locator:
    holder.get_by_label("More for").first.click()
    return holder.get_by_role("button", name=name, exact=True)


def pick(page: Page, title: str, name: str, content: bytes) -> None:
    item = unfolded(page, title)
    with page.expect_file_chooser() as chooser:
        item.get_by_text("Choose files").tap()
    chooser.value.set_files(picked(name, content))
