"""Typefaces for the reader's strips. Each glyph is drawn once, and lines are pasted from them."""

from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

EM = 32
BASELINE = 32
HEIGHT = 44
# How far a glyph may reach before its own place.
LEAD = 8

# File name patterns, and the share of lines that each group gets.
FACES = {
    ("LiberationSans-*", "NimbusSans-*", "FreeSans*"): 26,
    ("LiberationSansNarrow-*", "RobotoCondensed-*", "OpenSans-Cond*", "GilliusADF-*Cond.otf", "PTN*"): 8,
    ("Carlito-*", "OpenSans-*", "Roboto-*", "Lato-*", "Inter-*", "DejaVuSans.*", "DejaVuSans-*"): 22,
    ("Cabin-*", "ClearSans-*", "Karla-*.otf", "Quicksand-*", "URWGothic-*", "LeagueSpartan-*", "PTS*"): 7,
    ("LiberationSerif-*", "NimbusRoman-*", "Caladea-*", "CharisSIL-*", "P052-*", "C059-*", "PTF*"): 13,
    ("DejaVuSerif*", "EBGaramond12-Regular*", "URWBookman-*", "cmunrm.*", "cmuntt.*", "Go-Smallcaps.*"): 3,
    ("LiberationMono-*", "NimbusMonoPS-*", "DejaVuSansMono*", "Inconsolata.*", "Anonymous Pro*"): 10,
    ("TerminusTTF*", "DotGothic16*", "unifont.otf", "3270*", "B612Mono-*", "JetBrainsMono-*", "OCRA.*"): 7,
    ("OCRB.otf",): 2,
    ("ComicNeue-*", "Breip.*", "Humor-Sans*", "DancingScript*"): 2,
}
# Made-up names in these locales, and the faces that they are set in.
OTHER_SCRIPTS = {
    "ru_RU": ("LiberationSans-*", "LiberationSerif-*", "Roboto-*", "DejaVuSansMono*"),
    "uk_UA": ("LiberationSans-*", "LiberationSerif-*", "LiberationMono-*"),
    "bg_BG": ("OpenSans-*", "LiberationSerif-*", "PTS*"),
    "el_GR": ("LiberationSans-*", "LiberationSerif-*", "DejaVuSansMono*"),
    "ko_KR": ("wqy-microhei.ttc", "unifont.otf"),
    "zh_CN": ("wqy-microhei.ttc",),
    "ja_JP": ("wqy-microhei.ttc",),
    "ar_AA": ("NotoNaskhArabic-*",),
    "he_IL": ("NotoSansHebrew-*",),
    "hi_IN": ("NotoSansDevanagari-*",),
    "th_TH": ("NotoSansThai-*",),
}

Ink = NDArray[np.uint8]


class Face:
    def __init__(self, file: Path) -> None:
        self.font = ImageFont.truetype(file, EM, layout_engine=ImageFont.Layout.BASIC)
        self.drawn: dict[str, tuple[Ink, float] | None] = {}
        self.missing = self.draw("\U0010fffd")[0]

    def draw(self, character: str) -> tuple[Ink, float]:
        advance = self.font.getlength(character)
        canvas = Image.new("L", (int(advance) + 2 * LEAD, HEIGHT))
        ImageDraw.Draw(canvas).text((LEAD, BASELINE), character, fill=255, font=self.font, anchor="ls")
        return np.asarray(canvas), advance

    def glyph(self, character: str) -> tuple[Ink, float] | None:
        if character not in self.drawn:
            ink, advance = self.draw(character)
            is_missing = character != " " and (np.array_equal(ink, self.missing) or not ink.any())
            self.drawn[character] = None if is_missing else (ink, advance)
        return self.drawn[character]

    def line(self, text: str, tracking: float, rng: Random) -> tuple[Ink, str]:
        """The ink of a line, and as much of its text as the face has glyphs for."""
        placed, kept, pen = [], "", 0.0
        for character in text:
            if glyph := self.glyph(character):
                placed.append((glyph[0], round(pen)))
                kept += character
                pen += max(glyph[1] + tracking + rng.gauss(0, 0.3), 2)
                if character == " ":
                    pen += EM * rng.uniform(0.2, 1) if rng.random() < 0.12 else 2 * max(tracking, 0)
        ink = np.zeros((HEIGHT, int(pen) + 3 * EM), np.uint8)
        for shape, left in placed:
            under = ink[:, left : left + shape.shape[1]]
            np.maximum(under, shape[:, : under.shape[1]], out=under)
        return ink[:, LEAD - 1 : int(pen - tracking) + LEAD + 2], kept


class Typefaces:
    def __init__(self, fonts: Path) -> None:
        self.groups = [self.find(fonts, patterns) for patterns in FACES]
        self.scripts = {locale: self.find(fonts, patterns) for locale, patterns in OTHER_SCRIPTS.items()}
        self.zone = self.find(fonts, ("OCRB.otf",))[0]

    @staticmethod
    def find(fonts: Path, patterns: tuple[str, ...]) -> list[Face]:
        faces = []
        for pattern in patterns:
            files = sorted(file for file in fonts.rglob(pattern) if file.suffix in (".ttf", ".otf", ".ttc"))
            if not files:
                raise SystemExit(f"no font like {pattern} under {fonts}")
            for file in files:
                # Most print is upright, so slanted and extreme faces get a smaller share.
                rare = ("Italic", "Oblique", "Thin", "Hairline", "Extra", "Black", "Heavy", " I.", " BI.")
                share = 1 if any(word in file.name for word in rare) else 8
                faces += [Face(file)] * share
        return faces

    def any_latin(self, rng: Random) -> Face:
        return rng.choice(rng.choices(self.groups, list(FACES.values()))[0])
