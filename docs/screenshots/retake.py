#!/usr/bin/env python3
"""Retakes the manual's screenshots from `sheaf demo`."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

from playwright.sync_api import Browser, expect, sync_playwright

HERE = Path(__file__).resolve().parent
SHEAF = HERE.parents[1] / "target/debug/sheaf"
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
GREETING = re.compile(r"Sign in at (\S+) as (\S+), with the password (\S+)")


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def retake(browser: Browser, url: str, email: str, password: str) -> None:
    page = browser.new_page(base_url=url, viewport={"width": 1280, "height": 800})
    page.goto("/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("/")

    request = page.request.get("/v1/requests?search=Alex").json()["items"][0]["id"]
    page.goto(f"/requests/{request}")
    expect(page.get_by_text("The name on this").locator("visible=true").first).to_be_visible(timeout=60_000)
    page.wait_for_load_state("networkidle")
    page.set_viewport_size({"width": 1280, "height": 1220})
    page.screenshot(path=HERE / "request.png")
    page.set_viewport_size({"width": 1280, "height": 800})

    page.goto("/")
    page.screenshot(path=HERE / "overview.png")

    documents = page.request.get(f"/v1/requests/{request}").json()["documents"]
    flagged = next(it for it in documents for file in it["files"] if file["check"]["flags"])
    page.goto(f"/review?request={request}&document={flagged['id']}&open")
    page.screenshot(path=HERE / "review.png")

    mail = page.request.get(f"/requests/{request}/mails/1").text()
    phone = browser.new_page(base_url=url, viewport={"width": 390, "height": 844}, is_mobile=True)
    phone.goto(re.findall(r"/u/[\w-]+", mail)[0])
    phone.screenshot(path=HERE / "client.png")


def main() -> None:
    with subprocess.Popen(
        [SHEAF, "demo", "--listen", free_address()], stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            assert demo.stdout
            greeting = next(filter(None, map(GREETING.search, demo.stdout)))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[LOOPBACK_ONLY])
                retake(browser, *greeting.groups())
        finally:
            demo.terminate()


if __name__ == "__main__":
    main()
