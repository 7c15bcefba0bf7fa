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
        "domain/src/request/delivery.rs",
        "return self.finish_attempt(no, Delivery::Unknown, now).map(|()| None);",
        "",
        "a mail went twice",
    ),
    Bug(
        "a held send goes although its permission was taken back",
        "app/src/approvals/schedule.rs",
        "if concerns.is_empty() {",
        "if true {",
        "without an approval or standing limit",
    ),
    Bug(
        "a request is saved without checking that it is still the one that was read",
        "app/src/stored/request.rs",
        "seen: loaded.map_or(Expect::Absent, |l| l.head),",
        "seen: Expect::Anything,",
        "was lost|twice|undone|never ends",
    ),
    Bug(
        "an upload that nobody confirms has no job to receive it",
        "app/src/stored/request_jobs.rs",
        "None => (Job::ReceiveUpload { request, file }, now + TICKET_LIFE),",
        "None => continue,",
        "an acknowledged file was lost",
    ),
    Bug(
        "putting a file back is not audited",
        "domain/src/request/removal.rs",
        "self.record(Event::FilePutBack { file_id: id });",
        "",
        "a change without its audit event",
    ),
    Bug(
        "a reminder lists every document",
        "domain/src/request/letters.rs",
        "shown.filter(|item| self.request.is_owed(item))",
        "shown",
        "asks for what is not owed",
    ),
    Bug(
        "a refusal made while reviewing brings no mail",
        "domain/src/request/notice.rs",
        "Some(REVIEWING)",
        "None",
        "was never told",
    ),
    Bug(
        "any later file answers a refusal",
        "domain/src/request/correction.rs",
        "self.filed_at > correction.at && had_read",
        "self.filed_at > correction.at",
        "past an unanswered refusal",
    ),
    Bug(
        "a verdict that is not yet mailed outlives its undoing",
        "domain/src/request/verdict.rs",
        "self.judge(id, Review::Pending, VerdictTerms::default())?",
        "if client_was_told { self.judge(id, Review::Pending, VerdictTerms::default())? }",
        "an undone verdict's words",
    ),
    Bug(
        "a file goes on asking for more after its verdict is undone",
        "domain/src/request/verdict.rs",
        "file.terms = terms",
        "file.terms = VerdictTerms { more_needed: terms.more_needed || file.terms.more_needed, ..terms }",
        "stays open with nothing left",
    ),
    Bug(
        "undoing a refusal leaves the cadence restarted",
        "domain/src/request/mod.rs",
        "self.undo_needless_restart(no, now)",
        "()",
        "brought more reminders",
    ),
    Bug(
        "a client's stop is not kept",
        "domain/src/request/stop.rs",
        "reminders.stopped = Some(by)",
        "reminders.stopped = None",
        "who had stopped them",
    ),
    Bug(
        "a removed member's record stays",
        "app/src/team/mod.rs",
        "change.remove(&other)",
        "()",
        "a removed member was let in",
    ),
    Bug(
        "removal leaves an unused invitation",
        "app/src/team/mod.rs",
        "change.delete(scope.invitation(leftover.id))",
        "()",
        "without a standing invitation",
    ),
    Bug(
        "two owners can remove each other",
        "app/src/team/mod.rs",
        "change.rely_on(&own)",
        "()",
        "without an owner|died unseen",
    ),
    Bug(
        "removal hands nothing over",
        "app/src/team/mod.rs",
        "change.enqueue(scope, Job::HandOver { from: id, to: who.member().id }, change.now)",
        "()",
        "stays with a removed member",
    ),
    Bug(
        "a round's job that runs again sends again",
        "app/src/bulk/recurring.rs",
        "recurrence.next == round",
        "true",
        "a round went twice",
    ),
    Bug(
        "a round does not plan the next",
        "app/src/bulk/recurring.rs",
        "self.enqueue(scope, Job::Recur { recurrence: recurrence.id, round: recurrence.next }, due)",
        "if actor != Actor::System { self.enqueue(scope, Job::Recur { recurrence: recurrence.id, round: recurrence.next }, due) }",
        "died unseen",
    ),
    Bug(
        "a bulk send ends after its first row",
        "app/src/bulk/mod.rs",
        "self.done + 1",
        "self.total",
        "a round missed a client",
    ),
    Bug(
        "a failed delivery is not tried again",
        "app/src/webhooks/mod.rs",
        "change.commit().await.map(|()| delivery.next_at)",
        "change.commit().await.map(|()| None)",
        "never reached a webhook",
    ),
    Bug(
        "a refusal's event names the file",
        "domain/src/request/verdict.rs",
        "Event::FileRefused { file_id: id, sha256: file.content.sha256.clone() }",
        "Event::FileRefused { file_id: id, sha256: file.name.clone() }",
        "given personal data",
    ),
    Bug(
        "a request made after the hand-over stays with its member",
        "app/src/mail/send.rs",
        "member.value.is_none()",
        "false",
        "stays with a removed member",
    ),
    Bug(
        "a mail in doubt counts as read",
        "domain/src/request/notice.rs",
        "mail.sent_at().is_some() && mail.has_told(correction)",
        "mail.has_told(correction)",
        "past an unanswered refusal",
    ),
]


def planted(source: str, bug: Bug) -> str:
    """Finds the right code however rustfmt has broken its lines."""
    tokens = re.findall(r"\w+|\S", bug.right)
    pattern = r"\s*".join(
        r",?\s*" + re.escape(token) if token in ")}]" else re.escape(token) for token in tokens
    )
    changed, count = re.subn(pattern, lambda _: bug.wrong, source)
    assert count == 1, f"{bug.file} has changed: plant '{bug.name}' anew"
    return changed


def first_catch(copy: Path, bug: Bug) -> str | None:
    source = copy / "functions/lib" / bug.file
    original = source.read_text()
    source.write_text(planted(original, bug))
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
