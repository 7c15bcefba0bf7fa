"""What `sam build` gathers for the check, with a folder of wheels in place of the package index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from backends import ROOT

MODELS = Path(os.environ.get("SHEAF_MODELS", ROOT / "target/test-models"))
RUNTIME = "libonnxruntime.so.1.28.0"


def gather(folder: Path, runtime: bytes) -> subprocess.CompletedProcess[str]:
    """On a machine that has no ONNX Runtime of its own, and that the only wheel does not suit."""
    with ZipFile(folder / "onnxruntime-1.28.0-cp312-cp312-manylinux_2_28_x86_64.whl", "w") as wheel:
        about = "Metadata-Version: 2.1\nName: onnxruntime\nVersion: 1.28.0\nRequires-Python: ==3.12.*\n"
        wheel.writestr("onnxruntime-1.28.0.dist-info/METADATA", about)
        wheel.writestr("onnxruntime-1.28.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr(f"onnxruntime/capi/{RUNTIME}", runtime)
        wheel.writestr("onnxruntime/LICENSE", "The licence")
        wheel.writestr("onnxruntime/ThirdPartyNotices.txt", "The notices")
    own = shutil.copytree(MODELS, folder / "own", ignore=shutil.ignore_patterns(RUNTIME))
    return subprocess.run(
        [sys.executable, ROOT / "infra/lambda_models.py", folder / "gathered"],
        env=os.environ | {"SHEAF_MODELS": str(own), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)},
        capture_output=True,
        text=True,
        check=False,
    )


def test_it_gathers_all_that_the_check_itself_fetches(tmp_path: Path) -> None:
    done = gather(tmp_path, (MODELS / RUNTIME).read_bytes())
    assert done.returncode == 0, done.stderr
    gathered = set(os.listdir(tmp_path / "gathered"))
    assert gathered == {*os.listdir(MODELS), "LICENSE", "ThirdPartyNotices.txt"}


def test_it_refuses_a_runtime_that_is_not_the_pinned_one(tmp_path: Path) -> None:
    done = gather(tmp_path, b"something else")
    assert done.returncode == 1
    assert "does not hold the ONNX Runtime that the check pins" in done.stderr
