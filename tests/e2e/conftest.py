"""Sheaf from outside: real processes, real mail, real models and a real browser."""

import os
import shutil
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, expect, sync_playwright

from backends import Backend, aws, embedded
from backends.aws import Aws
from backends.embedded import Embedded
from firm import Firm

# Nothing here measures speed, and the machine may be busy.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def embedded_backend(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Embedded]:
    with embedded.running(tmp_path_factory.mktemp("embedded")) as sheaf:
        yield sheaf


@pytest.fixture(scope="session")
def aws_backend(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Aws]:
    with aws.running(tmp_path_factory.mktemp("aws")) as stack:
        yield stack


@pytest.fixture(params=["embedded", pytest.param("aws", marks=pytest.mark.aws)])
def backend(request: pytest.FixtureRequest) -> Backend:
    running: Backend = request.getfixturevalue(f"{request.param}_backend")
    return running


@pytest.fixture
def firm(backend: Backend) -> Firm:
    return Firm(backend)


@pytest.fixture
def own_sheaf(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Embedded]:
    """A server for one test, which may kill it."""
    with embedded.running(tmp_path_factory.mktemp("own")) as sheaf:
        yield sheaf


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    installed = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    # No other name resolves, so the browser reaches nothing but loopback.
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed, args=[loopback_only, "--disable-quic"])
