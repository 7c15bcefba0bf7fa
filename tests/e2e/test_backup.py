"""`sheaf backup` beside a busy server, and `sheaf restore`."""

import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from backends import eventually
from backends.embedded import SHEAF, Embedded, command
from firm import Firm, ask, every, new_address, ok


def test_a_backup_made_during_uploads_restores_whole(own_sheaf: Embedded, tmp_path: Path) -> None:
    sent = Firm(own_sheaf).send("Receipts")
    contents = [b"%PDF-" + os.urandom(200_000) for _ in range(60)]
    with ThreadPoolExecutor(2) as phones:
        uploads = [phones.submit(sent.upload, 0, "receipt.pdf", content) for content in contents]
        uploads[10].result()
        acknowledged = {content for content, upload in zip(contents, uploads, strict=True) if upload.done()}
        command("backup", "--data", own_sheaf.data, tmp_path / "backup").check_returncode()
    assert all(upload.result() for upload in uploads)

    own_sheaf.kill()
    own_sheaf.data = tmp_path / "backup"
    own_sheaf.start()
    archive = ZipFile(BytesIO(sent.archive()))
    assert acknowledged <= {archive.read(name) for name in archive.namelist()[:-1]} <= set(contents)
    assert own_sheaf.data.stat().st_mode & 0o077 == 0
    sent.upload(0, "after.pdf", contents[0])


def test_mail_that_was_outstanding_does_not_go_again(own_sheaf: Embedded, tmp_path: Path) -> None:
    firm, email, smtp = Firm(own_sheaf), new_address("client"), own_sheaf.smtp
    assert smtp
    smtp.before_reply = lambda: command(
        "backup", "--data", own_sheaf.data, tmp_path / "backup"
    ).check_returncode()
    ok(firm.owner.post("/v1/requests", json=ask(email, "Passport")), 201)
    eventually((tmp_path / "backup").exists)
    smtp.before_reply = lambda: None

    own_sheaf.kill()
    own_sheaf.data = tmp_path / "backup"
    own_sheaf.start()
    assert "This folder is from a backup." in own_sheaf.log.read_text()
    assert [row["attention"] for row in every(firm.owner, "/v1/requests")] == ["mail_in_doubt"]
    firm.send("New mail goes as usual")
    assert len(own_sheaf.mails(email)) == 1


def test_it_overwrites_nothing_and_copies_no_empty_folder(own_sheaf: Embedded, tmp_path: Path) -> None:
    assert "it already exists" in command("backup", "--data", own_sheaf.data, tmp_path).stderr
    assert "is not a data folder" in command("backup", "--data", tmp_path / "typo", tmp_path / "to").stderr
    assert not list(tmp_path.iterdir())


def uploads_in(data: Path) -> list[Path]:
    return sorted(path for path in (data / "files/uploads").rglob("*") if path.is_file())


def crash_after_a_backup(sheaf: Embedded, backup: Path) -> Firm:
    """Leaves one request in the backup, and a second in the log of a killed server."""
    firm = Firm(sheaf)
    firm.send("Before").upload(0, "before.pdf", b"%PDF- before")
    command("backup", "--data", sheaf.data, backup).check_returncode()
    firm.send("After").upload(0, "after.pdf", b"%PDF- after")
    sheaf.kill()
    return firm


def refusal_to_serve(sheaf: Embedded) -> str:
    with pytest.raises(AssertionError) as refusal:
        sheaf.start()
    return str(refusal.value)


def test_a_backup_copied_over_a_crashed_folder_is_refused_until_it_is_restored(
    own_sheaf: Embedded, tmp_path: Path
) -> None:
    backup = tmp_path / "backup"
    firm = crash_after_a_backup(own_sheaf, backup)
    as_made = {path: path.read_bytes() for path in backup.rglob("*") if path.is_file()}
    shutil.copytree(backup, own_sheaf.data, dirs_exist_ok=True)
    assert "sheaf restore" in refusal_to_serve(own_sheaf)
    assert "sheaf restore" in command("backup", "--data", own_sheaf.data, tmp_path / "second").stderr

    restored = command("restore", backup, "--data", own_sheaf.data)
    restored.check_returncode()
    own_sheaf.start()
    assert len(every(firm.owner, "/v1/requests")) == 1
    assert [path.read_bytes() for path in uploads_in(own_sheaf.data)] == [b"%PDF- before"]
    assert "This folder is from a backup." in own_sheaf.log.read_text()
    [replaced] = own_sheaf.data.glob("replaced-*")
    assert str(replaced) in restored.stdout
    assert len(uploads_in(replaced)) == 2
    assert as_made == {path: path.read_bytes() for path in backup.rglob("*") if path.is_file()}


def test_a_damaged_database_is_not_served(own_sheaf: Embedded, tmp_path: Path) -> None:
    crash_after_a_backup(own_sheaf, tmp_path / "backup")
    own_sheaf.data = tmp_path / "backup"
    with (own_sheaf.data / "sheaf.db").open("r+b") as database:
        database.seek(-4096, os.SEEK_END)
        database.write(b"\xff" * 4096)
    assert "sheaf restore" in refusal_to_serve(own_sheaf)


def test_restoring_replaces_nothing_that_is_served_nor_with_a_damaged_backup(
    own_sheaf: Embedded, tmp_path: Path
) -> None:
    backup = tmp_path / "backup"
    firm = crash_after_a_backup(own_sheaf, backup)
    restore = ("restore", backup, "--data", own_sheaf.data)
    [upload] = uploads_in(backup)
    upload.write_bytes(b"")
    refused = command(*restore)
    assert refused.returncode == 1
    assert upload.name in refused.stderr
    assert "is not a backup" in command("restore", tmp_path / "typo", "--data", own_sheaf.data).stderr

    own_sheaf.start()
    assert len(every(firm.owner, "/v1/requests")) == 2
    assert "is using it" in command(*restore, "--with-damaged-files").stderr
    own_sheaf.kill()
    command(*restore, "--with-damaged-files").check_returncode()
    own_sheaf.start()
    assert len(every(firm.owner, "/v1/requests")) == 1


def test_a_missing_or_empty_upload_fails_the_backup_which_keeps_the_rest(
    own_sheaf: Embedded, tmp_path: Path
) -> None:
    sent = Firm(own_sheaf).send("Receipts")
    for _ in range(3):
        sent.upload(0, "receipt.pdf", b"%PDF- receipt")
    missing, empty, whole = uploads_in(own_sheaf.data)
    missing.unlink()
    empty.write_bytes(b"")

    done = command("backup", "--data", own_sheaf.data, tmp_path / "backup")
    assert done.returncode == 1
    assert [path.name in done.stderr for path in (missing, empty, whole)] == [True, True, False]
    assert uploads_in(tmp_path / "backup")[-1].read_bytes() == b"%PDF- receipt"


def test_uploads_behind_a_symbolic_link_are_backed_up(own_sheaf: Embedded, tmp_path: Path) -> None:
    Firm(own_sheaf).send("Receipts").upload(0, "receipt.pdf", b"%PDF- receipt")
    own_sheaf.kill()
    uploads = own_sheaf.data / "files/uploads"
    uploads.symlink_to(uploads.rename(tmp_path / "other-disk"))
    command("backup", "--data", own_sheaf.data, tmp_path / "backup").check_returncode()
    assert len(uploads_in(tmp_path / "backup")) == 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_backup_leaves_no_files_for_good(
    own_sheaf: Embedded, tmp_path: Path, how: signal.Signals
) -> None:
    Firm(own_sheaf).send("Receipts").upload(0, "receipt.pdf", b"%PDF- receipt")
    # The secret is copied last. As a pipe, it holds the backup up there.
    secret = own_sheaf.data / "secret"
    kept = secret.rename(own_sheaf.data / "kept")
    os.mkfifo(secret)
    with subprocess.Popen([SHEAF, "backup", "--data", own_sheaf.data, tmp_path / "first"]) as backup:
        with secret.open("wb"):
            backup.send_signal(how)
        assert backup.wait(60) != 0
    kept.rename(secret)

    if how == signal.SIGKILL:
        [leftover] = tmp_path.iterdir()
        assert not leftover.name.startswith(".")
    else:
        assert not list(tmp_path.iterdir())
    (tmp_path / ".sheaf-partial-old/copy/files").mkdir(parents=True)
    command("backup", "--data", own_sheaf.data, tmp_path / "second").check_returncode()
    assert [path.name for path in tmp_path.iterdir()] == ["second"]
