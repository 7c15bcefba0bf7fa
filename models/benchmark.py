#!/usr/bin/env python3
"""Compares the check's CPU time with Tesseract's, or pdftotext's for PDFs that have text.

    models/benchmark.py SHEAF FOLDER [--expect TEXT | --wordings TABLE]

TABLE has tab-separated `file` and `expect` columns; a file's first row counts. Both sides run on one
thread. Starting and loading models is taken off: for Sheaf by a warm-up file, for Tesseract by a blank one.
"""

import argparse
import csv
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from PIL import Image, UnidentifiedImageError

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def peak_megabytes(process: int) -> float:
    """The peak memory of a running process and its children, added up. Linux only."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [child for listed in lists for child in listed.read_text().split()]
    except OSError:
        return 0
    own = re.search(r"VmHWM:\s*(\d+)", status)
    return (int(own[1]) / 1024 if own else 0) + sum(peak_megabytes(int(child)) for child in children)


def measure(command: Command) -> Cost:
    before, peak = os.times(), 0.0
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        while run.returncode is None:
            peak = max(peak, peak_megabytes(run.pid))
            try:
                run.wait(0.02)
            except subprocess.TimeoutExpired:
                continue
    if run.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    after = os.times()
    spent = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(spent, peak)


def group_of(file: Path) -> str | None:
    """None for a file that the other side cannot read."""
    if file.suffix == ".pdf":
        text = subprocess.run(["pdftotext", file, "-"], capture_output=True, check=False).stdout
        return "text PDFs" if len(text.split()) > 20 else None
    try:
        with Image.open(file) as image:
            return "photos of 12 MP" if image.width * image.height >= 11_500_000 else "smaller images"
    except UnidentifiedImageError:
        return None


def read_wordings(table: Path) -> dict[str, str]:
    with table.open(encoding="utf-8") as rows:
        return {row["file"]: row["expect"] for row in reversed(list(csv.DictReader(rows, delimiter="\t")))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sheaf")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--expect", default="Bank statement")
    parser.add_argument("--wordings", type=Path)
    args = parser.parse_args()

    wordings = read_wordings(args.wordings) if args.wordings else {}
    groups: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in sorted(args.folder.iterdir()):
        if file.is_file() and (group := group_of(file)):
            groups[group][wordings.get(file.name, args.expect)].append(file)

    with tempfile.NamedTemporaryFile(suffix=".png") as blank:
        Image.new("L", (32, 32), 255).save(blank.name)
        tesseract_start = median(measure(["tesseract", blank.name, "-"]).seconds for _ in range(5))

    print(f"{'':16}{'files':>6}{'Sheaf ms':>10}{'other ms':>10}{'ratio':>7}{'peak MB':>9}")
    for group, by_wording in sorted(groups.items()):
        ours, theirs, peak, count = 0.0, 0.0, 0.0, 0
        for wording, files in by_wording.items():
            warm_up = [args.sheaf, "check", "--json", "--expect", wording, files[0]]
            cost = measure([*warm_up, *files])
            ours += cost.seconds - measure(warm_up).seconds
            peak, count = max(peak, cost.megabytes), count + len(files)
            for file in files:
                if group == "text PDFs":
                    theirs += measure(["pdftotext", file, "-"]).seconds
                else:
                    theirs += measure(["tesseract", file, "-"]).seconds - tesseract_start
        each = f"{1000 * ours / count:10.0f}{1000 * theirs / count:10.0f}"
        print(f"{group:16}{count:6}{each}{theirs / max(ours, 0.001):7.1f}{peak:9.0f}")


if __name__ == "__main__":
    main()
