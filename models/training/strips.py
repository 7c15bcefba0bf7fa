"""Labelled strips for the reader: one line, printed, damaged, and cut out as loosely as the surveyor cuts."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import glyphs
import numpy as np
from backgrounds import Plane, blurred, log_uniform, ornament, plane, scenery, security_print
from glyphs import BASELINE, EM, Ink
from patches import streak
from phrases import Phrases, foreign_lines, label

# The strip's size in pixels, and in ems as the surveyor measures them. `vision/reader.rs` cuts the same.
HEIGHT = 24
STRIP = 1.5
MARGIN = 0.45
PIXELS_ALONG_AN_EM = 18
LONGEST = 26
UPRIGHT, UPSIDE_DOWN, OTHER_SCRIPT, NO_TEXT = range(4)

# The piece of page around a line, and the side of the backgrounds that it is cut from.
PAGE_HEIGHT = 3 * EM
TOP = (PAGE_HEIGHT - glyphs.HEIGHT) // 2
SIDE = 320


@dataclass(frozen=True)
class Strip:
    ink: Plane
    text: str
    sort: int


class Strips:
    def __init__(self, fonts: Path, word_lists: Path, seed: int) -> None:
        self.rng = Random(seed)
        self.noise = np.random.default_rng(seed)
        self.phrases = Phrases(word_lists, self.rng)
        self.faces = glyphs.Typefaces(fonts)
        self.foreign = {locale: foreign_lines(locale) for locale in self.faces.scripts}
        makers = [scenery, security_print]
        patterns = [makers[index % 2](self.noise, SIDE) for index in range(300)]
        self.patterns = [plane((each - each.mean()) / (each.std() + 1e-3)) for each in patterns]
        self.grain = self.noise.standard_normal((256, 4096), np.float32)
        self.recent = [self.latin()[0] for _ in range(50)]

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def latin(self) -> tuple[Ink, str]:
        rng = self.rng
        is_zone = self.chance(0.03)
        text = self.phrases.machine_readable() if is_zone else self.phrases.line()
        text = "".join(each for each in text if label(each))
        start = rng.randint(0, max(len(text) - LONGEST, 0)) if is_zone or self.chance(0.3) else 0
        face = self.faces.zone if is_zone and self.chance(0.7) else self.faces.any_latin(rng)
        tracking = rng.uniform(1, 7) if self.chance(0.08) else rng.uniform(-1.2, 0.8)
        ink, text = face.line(text[start : start + LONGEST].strip() or "0", tracking, rng)
        return ink, " ".join("".join(map(label, text)).split())

    def other_script(self) -> Ink:
        locale = self.rng.choice(list(self.faces.scripts))
        text = self.rng.choice(self.foreign[locale])[:LONGEST]
        face = self.rng.choice(self.faces.scripts[locale])
        return face.line(text.upper() if self.chance(0.3) else text, 0, self.rng)[0]

    def grain_like(self, height: int, width: int) -> Plane:
        top, left = self.rng.randint(0, 256 - height), self.rng.randint(0, 4096 - width)
        return self.grain[top : top + height, left : left + width]

    def field(self, height: int, width: int, rows: int, columns: int) -> Plane:
        return plane(cv2.resize(self.grain_like(rows, max(columns, 2)), (width, height)))

    def surround(self, line: Ink) -> Ink:
        """Sets the line among its neighbours and the rules of a form."""
        rng = self.rng
        width = line.shape[1] + 2 * EM
        page = np.zeros((PAGE_HEIGHT + 4 * EM, width), np.uint8)
        top = TOP + 2 * EM
        page[top : top + glyphs.HEIGHT, EM:-EM] = line
        for way in (-1, 1):
            if self.chance(0.5):
                other = rng.choice(self.recent)[:, : width - EM]
                y, x = top + way * int(EM * rng.uniform(0.95, 1.35)), rng.randint(0, width - other.shape[1])
                under = page[y : y + glyphs.HEIGHT, x : x + other.shape[1]]
                np.maximum(under, other, out=under)
        for share, low, high in ((0.18, 0.02, 0.45), (0.12, -1.15, -0.78), (0.015, -0.7, 0)):
            if self.chance(share):
                y, tone = top + BASELINE + int(EM * rng.uniform(low, high)), rng.randint(110, 255)
                cv2.line(page, (0, y), (width, y + rng.randint(-2, 2)), (tone,), rng.randint(1, 3))
        for x in (EM - rng.randint(3, 15), width - EM + rng.randint(3, 15)):
            if self.chance(0.12):
                cv2.line(page, (x, 0), (x, len(page)), (rng.randint(110, 255),), rng.randint(1, 3))
        return page[2 * EM : -2 * EM]

    def printed(self, ink: Ink, scale: float, stretch: float) -> Plane:
        """Ink on paper, at the size that the camera saw."""
        rng = self.rng
        if self.chance(0.2):
            nib = np.ones(rng.choice([(2, 2), (1, 2), (1, 3), (2, 1)]), np.uint8)
            ink = np.asarray(cv2.dilate(ink, nib), np.uint8)
        width, height = max(int(ink.shape[1] * scale * stretch), 8), round(PAGE_HEIGHT * scale)
        cover = plane(cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA) / 255)
        if self.chance(0.3):
            cover = plane(cover ** rng.uniform(0.6, 1.8))
        if self.chance(0.14):
            # Worn ribbons and thermal heads print in dots, and drop whole columns.
            rows, columns = rng.choice([(2, width // 2), (height // 2, width // 2), (height // 2, 2), (3, 9)])
            cover = plane(cover * np.clip(0.8 + self.field(height, width, rows, columns) * 0.4, 0.15, 1))
        paper = np.full((height, width), rng.uniform(0.75, 1), np.float32)
        if self.chance(0.25):
            rows = min(int(height * rng.uniform(0.4, 2)), SIDE)
            y = rng.randint(0, SIDE - rows)
            pattern = cv2.resize(rng.choice(self.patterns)[y : y + rows], (width, height))
            paper += plane(pattern) * rng.uniform(0.02, 0.11) - 0.1
        pixels = plane(
            paper * (1 - cover * (rng.uniform(0.7, 1) if self.chance(0.8) else rng.uniform(0.35, 0.7)))
        )
        return plane(1 - pixels) if self.chance(0.06) else pixels

    def captured(self, pixels: Plane, em: float) -> Plane:
        rng = self.rng
        height, width = pixels.shape
        choice = rng.random()
        if choice < 0.42:
            pixels = blurred(pixels, max(em * rng.uniform(0.015, 0.095), 0.3))
        elif choice < 0.5:
            pixels = plane(cv2.filter2D(pixels, -1, streak(self.noise, em * rng.uniform(0.1, 0.3) + 1)))
        elif choice < 0.6 and em > 12:
            soft = blurred(pixels, 0.6) + self.grain_like(height, width) * rng.uniform(0, 0.07)
            low, high = float(pixels.min()), float(pixels.max())
            pixels = plane(soft > low + (high - low) * rng.uniform(0.45, 0.7))
        if self.chance(0.3):
            pixels = plane(
                pixels * np.clip(0.8 + self.field(height, width, 2, rng.randint(2, 5)) * 0.16, 0.35, 1)
            )
        if self.chance(0.12):
            pixels = plane(pixels + (pixels - blurred(pixels, 1.2)) * rng.uniform(0.3, 1.2))
        if self.chance(0.45):
            pixels = plane(pixels + self.grain_like(height, width) * log_uniform(self.noise, 0.005, 0.06))
        if self.chance(0.4):
            grey = np.clip(pixels * 255, 0, 255).astype(np.uint8)
            _, packed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 90)])
            pixels = plane(plane(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)) / 255)
        return pixels

    def cut_out(self, pixels: Plane, text: str, stretch: float) -> Plane:
        """The surveyor takes small letters for smaller type than capitals, and errs either way."""
        rng = self.rng
        height, width = pixels.shape
        em = height * EM / PAGE_HEIGHT
        is_tall = sum(each.isupper() or each.isdigit() for each in text) > 0.35 * len(text)
        taken = rng.gauss(1.02, 0.1) if is_tall else rng.uniform(0.7, 1.12)
        taken = rng.uniform(0.7, 1.5) if self.chance(0.15) else taken
        above_baseline = (0.35 if is_tall else 0.29) + rng.gauss(0, 0.05)
        middle = (TOP + BASELINE) * em / EM - above_baseline * em
        first, last = (em * stretch - em * (MARGIN * taken + rng.gauss(0, 0.13)) for _ in range(2))
        length = width - first - last
        # Type that is both narrow and taken for large would leave too few steps for its letters.
        columns = max(int(length / (taken * em) * PIXELS_ALONG_AN_EM), 7 * len(text), 16)
        across, down = length / columns, STRIP * taken * em / HEIGHT
        slope = rng.gauss(0, 0.07) * em / columns
        slant = rng.gauss(0, 0.06) * down
        left, top = first - slant * HEIGHT / 2, middle - down * HEIGHT / 2 - slope * columns / 2
        if down > 1.3:
            pixels = blurred(pixels, 0.3 * down)
        matrix = plane([[across, slant, left + across / 2 - 0.5], [slope, down, top + down / 2 - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        strip = plane(cv2.warpAffine(pixels, matrix, (columns, HEIGHT), None, flags, cv2.BORDER_REPLICATE))
        return plane((strip.mean() - strip) / max(float(strip.std()), 0.015))

    def next(self) -> Strip:
        rng = self.rng
        sort = rng.choices([UPRIGHT, UPSIDE_DOWN, OTHER_SCRIPT, NO_TEXT], [88, 3.5, 6.5, 2])[0]
        if sort == NO_TEXT:
            shape = ornament(self.noise, glyphs.HEIGHT, rng.randint(50, 220))
            line, text = np.clip(255 - shape * 255, 0, 255).astype(np.uint8), ""
        elif sort == OTHER_SCRIPT:
            line, text = self.other_script(), ""
        else:
            line, text = self.latin()
            self.recent[rng.randrange(len(self.recent))] = line
        em = log_uniform(self.noise, 6.5, 30)
        stretch = rng.uniform(0.55, 1.5) if self.chance(0.15) else rng.uniform(0.88, 1.1)
        stretch = max(stretch, 7 / em)
        pixels = self.captured(self.printed(self.surround(line), em / EM, stretch), em)
        ink = self.cut_out(pixels, text, stretch)
        return Strip(ink[::-1, ::-1], "", sort) if sort == UPSIDE_DOWN else Strip(ink, text, sort)
