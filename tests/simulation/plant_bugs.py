#!/usr/bin/env python3
"""Shows that the simulation can fail: plants each bug in a copy of the source, and expects a rule to break."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Bug(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str
    rule: str


BUGS = [
    Bug(
        "a mail whose attempt was interrupted is tried again",
        "domain/src/request/mail.rs",
        "MailState::Sending => return self.finish_attempt(no, Delivery::Unknown, now).map(|()| None),",
        "MailState::Sending => {}",
        "a mail went twice",
    ),
    Bug(
        "a held send goes although its permission was taken back",
        "app/src/worker/approvals.rs",
        "if concerns.is_empty() {",
        "if true {",
        "without an approval or standing limit",
    ),
    Bug(
        "a request is saved without checking that it is still the one that was read",
        "app/src/storage/requests.rs",
        "seen: loaded.map_or(Expect::Absent, |l| l.head),",
        "seen: Expect::Anything,",
        "was lost|twice|undone|never ends",
    ),
    Bug(
        "an upload that nobody confirms has no job to receive it",
        "app/src/worker/job.rs",
        "jobs.push((Job::ReceiveUpload { request, file: upload.id }, now + TICKET_LIFE));",
        "",
        "an acknowledged file was lost",
    ),
    Bug(
        "withdrawing a file is not audited",
        "domain/src/request/file.rs",
        "self.note(Event::FileWithdrawn { file_id: id });",
        "",
        "a change without its audit event",
    ),
]


def first_catch(copy: Path, bug: Bug) -> str | None:
    source = copy / "functions/lib" / bug.file
    original = source.read_text()
    assert original.count(bug.right) == 1, f"{bug.file} has changed: plant the bug anew"
    source.write_text(original.replace(bug.right, bug.wrong))
    command = ["cargo", "test", "--quiet", "--package", "sheaf-simulation", "rules_hold"]
    env = os.environ | {"CARGO_TARGET_DIR": str(ROOT / "target/planted")}
    done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True, check=False)
    source.write_text(original)
    catches = re.findall(rf"^seed \d+: .*(?:{bug.rule}).*", done.stdout, re.MULTILINE)
    return catches[0][:100] if catches else None


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "sheaf"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns("target", "node_modules", ".*"))
        catches = {bug.name: first_catch(copy, bug) for bug in BUGS}
    for name, catch in catches.items():
        print(f"{name}\n    {catch or 'NOT CAUGHT'}")
    sys.exit(not all(catches.values()))


if __name__ == "__main__":
    main()
