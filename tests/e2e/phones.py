"""The few things that a client does on their page, in Chromium and in WebKit alike."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser
from selenium import webdriver
from selenium.webdriver.webkitgtk.options import Options
from selenium.webdriver.webkitgtk.service import Service

from backends import eventually
from screens import PHONE, opened


@dataclass
class Phone:
    open: Callable[[str], object]
    run: Callable[[str], Any]
    choose: Callable[[str, list[Path]], object]

    def pick(self, document: str, *files: Path) -> None:
        self.choose(f'[data-document="{document}"] [data-picker="files"]', list(files))

    def texts(self, selector: str) -> list[str]:
        shown = f"[...document.querySelectorAll({selector!r})].filter((it) => it.getClientRects().length)"
        return list(self.run(f"{shown}.map((it) => it.innerText.trim())"))

    def shows(self, selector: str, *texts: str) -> None:
        try:
            eventually(lambda: self.texts(selector) == list(texts))
        except AssertionError:
            assert self.texts(selector) == list(texts), self.texts("main")


@contextmanager
def chromium(browser: Browser) -> Iterator[Phone]:
    with opened(browser, PHONE) as page:
        yield Phone(page.goto, page.evaluate, page.set_input_files)


@contextmanager
def webkit(home: Path) -> Iterator[Phone]:
    driver_path = shutil.which("WebKitWebDriver")
    assert driver_path, "install Debian's webkit2gtk-driver and xvfb, or their like"
    assert shutil.which("Xvfb"), "install Debian's webkit2gtk-driver and xvfb, or their like"
    screen = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True
    )
    try:
        assert screen.stdout
        environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}", "HOME": str(home)}
        environment |= {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1"}
        driver = webdriver.WebKitGTK(Options(), Service(driver_path, env=environment))
        try:
            yield Phone(
                driver.get,
                lambda script: driver.execute_script(f"return {script}"),
                lambda at, files: driver.find_element("css selector", at).send_keys(
                    "\n".join(map(str, files))
                ),
            )
        finally:
            driver.quit()
    finally:
        screen.terminate()
        screen.wait()
