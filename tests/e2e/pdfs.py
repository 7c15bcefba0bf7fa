"""Opens Sheaf's PDFs with qpdf and poppler."""

import os
import subprocess
import tempfile
from pathlib import Path


def pages(pdf: bytes, name: str) -> list[str]:
    """The text of each page, once both find nothing wrong. With SCREENSHOTS set, also saves the PDF."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(os.environ.get("SCREENSHOTS", scratch)) / f"{name}.pdf"
        path.write_bytes(pdf)
        subprocess.run(["qpdf", "--check", path], check=True, capture_output=True)
        read = subprocess.run(["pdftotext", "-layout", path, "-"], check=True, capture_output=True, text=True)
    assert not read.stderr
    return [" ".join(page.split()) for page in read.stdout.split("\f")[:-1]]
