"""Each password takes 19 MiB to check. That must not add up."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx

from backends.embedded import Embedded


def resident_megabytes(sheaf: Embedded) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(sheaf.process.pid)])) // 1024


def test_sign_ins_leave_memory_as_it_was(own_sheaf: Embedded) -> None:
    def sign_in(number: int) -> int:
        credentials = {"email": f"nobody{number}@firm.test", "password": "a wrong guess"}
        return client.post("/v1/session", json=credentials).status_code

    own_sheaf.sign_up("Test Firm", "owner@firm.test")
    before = resident_megabytes(own_sheaf)
    with httpx.Client(base_url=own_sheaf.url, timeout=60) as client, ThreadPoolExecutor(16) as browsers:
        assert set(browsers.map(sign_in, range(64))) == {401}
    assert resident_megabytes(own_sheaf) - before < 40
