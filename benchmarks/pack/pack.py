"""Builds one PDF of 10 photos and one of 100, each on a server that has just been started."""

import tempfile
import time
from datetime import date
from io import BytesIO
from pathlib import Path

from benchmark import peak_megabytes
from PIL import Image

import heaps
from backends import embedded, eventually
from firm import Firm

TWELVE_MEGAPIXELS = (3024, 4032)


def photo(page: Image.Image, seed: int) -> bytes:
    out = BytesIO()
    Image.open(BytesIO(heaps.on_a_desk(page, 5 * seed))).resize(TWELVE_MEGAPIXELS).save(
        out, "JPEG", quality=92
    )
    return out.getvalue()


def measure(photos: list[bytes]) -> str:
    with tempfile.TemporaryDirectory() as folder, embedded.running(Path(folder)) as sheaf:
        sent = Firm(sheaf).send("Bank statement")
        files = [sent.upload(0, "photo.jpg", content) for content in photos]
        eventually(lambda: sent.file(files[-1])["check"], 1800)
        sent.act(f"documents/{sent.documents[0]}/accept", file_ids=files)
        # So that the peak is that of building alone.
        sheaf.kill()
        sheaf.start()
        began = time.monotonic()
        path = f"/v1/requests/{sent.id}/documents/{sent.documents[0]}/pdf"
        while (answer := sent.firm.owner.get(path, follow_redirects=True)).status_code == 202:
            pass
        seconds, size = time.monotonic() - began, len(answer.raise_for_status().content)
        peak = peak_megabytes(sheaf.process.pid)
    return (
        f"{len(photos)} pages: {seconds:.0f} s, {size / 1e6:.1f} MB of PDF, {peak:.0f} MB of memory at most"
    )


def main() -> None:
    photos = [photo(page, seed) for seed, page in enumerate(heaps.statement_sheets(100, date(2026, 3, 31)))]
    for count in (10, 100):
        print(measure(photos[:count]), flush=True)


if __name__ == "__main__":
    main()
