"""Fills a folder with the check's models and Lambda's ONNX Runtime, whatever kind of machine this is.

    python3 infra/lambda_models.py FOLDER

Models in the folder SHEAF_MODELS are not downloaded. Operators run this with their own Python, so it keeps to 3.9.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

# Asking the check itself would mean compiling it for this machine too.
PINS = (Path(__file__).resolve().parents[1] / "models/src/models/mod.rs").read_text(encoding="utf-8")
MODELS = re.findall(
    r'file: "(\S+)",\s+purpose: .+\s+sha256: "(\w+)",\s+source: Source::Hub\(\s*"(\S+)"', PINS
)
[(RUNTIME, RUNTIME_SHA256)] = re.findall(r'else \{\s+\(\s*"(libonnxruntime\S+)",\s+"(\w+)"', PINS)
[WHEEL] = re.findall(r'Source::Wheel\("(\S+)"\)', PINS)


def is_intact(file: Path, sha256: str) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == sha256


def get_model(file: Path, sha256: str, hub: str) -> None:
    own = os.environ.get("SHEAF_MODELS")
    if own and is_intact(Path(own, file.name), sha256):
        shutil.copyfile(Path(own, file.name), file)
        return
    # curl trusts the system's certificates, which Python on macOS may not.
    address = f"{hub}/{file.name}"
    subprocess.call(["curl", "--fail", "--location", "--connect-timeout", "20", "--output", file, address])
    if not is_intact(file, sha256):
        sys.exit(f"Could not get {address} with SHA-256 {sha256}. Put it in a folder, and set SHEAF_MODELS.")


def get_runtime(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as wheels:
        # Not `pip install`, which before 24.2 holds the wheel to this machine's version of Python.
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        kind = ["--only-binary=:all:", "--platform=manylinux_2_28_x86_64", "--python-version=3.12"]
        if subprocess.call([*download, *kind, "--no-deps", "--dest", wheels, WHEEL]) != 0:
            sys.exit(f"pip could not download {WHEEL}.")
        [path] = Path(wheels).iterdir()
        with ZipFile(path) as wheel:
            for name in (f"capi/{RUNTIME}", "LICENSE", "ThirdPartyNotices.txt"):
                (folder / Path(name).name).write_bytes(wheel.read(f"onnxruntime/{name}"))
    if not is_intact(folder / RUNTIME, RUNTIME_SHA256):
        sys.exit(f"{path.name} does not hold the ONNX Runtime that the check pins.")


def fill(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, sha256, hub in MODELS:
        if not is_intact(folder / name, sha256):
            get_model(folder / name, sha256, hub)
    if not is_intact(folder / RUNTIME, RUNTIME_SHA256):
        get_runtime(folder)


if __name__ == "__main__":
    fill(Path(sys.argv[1]))
