"""Made-up lines of the kind that papers carry: words, names, dates, amounts and codes."""

import string
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path
from random import Random

from faker import Faker

# `vision/reader.rs` takes the alphabet from the model, so it can change here alone.
ALPHABET = " " + string.digits + string.ascii_letters + ".,:;/-()'&%#*+@<$£€=!?" + "àâäçéèêëíîïñóôöúüßáÄÉÖÜÑ"
WORD_LISTS = {"american-english": 5, "french": 2, "ngerman": 2, "spanish": 1, "dutch": 1}
LOCALES = [
    "en_US",
    "en_GB",
    "en_IN",
    "en_IE",
    "en_NG",
    "fr_FR",
    "de_DE",
    "es_ES",
    "es_MX",
    "nl_NL",
    "it_IT",
    "pt_BR",
    "pl_PL",
    "tr_TR",
    "sv_SE",
]
MONTHS = [
    "January February March April May June July August September October November December",
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
]
SMALL_WORDS = [
    "the",
    "of",
    "to",
    "and",
    "for",
    "your",
    "you",
    "in",
    "on",
    "is",
    "or",
    "by",
    "from",
    "this",
    "with",
    "at",
    "be",
    "if",
    "are",
    "we",
    "not",
    "name",
    "date",
    "no",
    "total",
    "page",
    "period",
    "pay",
    "amount",
    "number",
    "account",
    "address",
    "due",
    "tax",
    "de",
    "la",
    "le",
    "les",
    "du",
    "des",
    "et",
    "au",
    "en",
    "der",
    "die",
    "das",
    "und",
    "vom",
    "bis",
    "für",
    "el",
    "y",
    "del",
    "al",
    "van",
    "het",
    "een",
    "tot",
    "mr",
    "mrs",
    "ms",
    "dr",
]


def label(character: str) -> str:
    """What the reader should say for a printed character: itself, or the same without its accent."""
    plain = character if character in ALPHABET else unicodedata.normalize("NFD", character)[0]
    return plain if plain in ALPHABET else ""


def catalogue_phrases() -> list[str]:
    folder = Path(__file__).parent.parent / "kinds"
    files = sorted(set(folder.glob("*.toml")) - {folder / "wordings.toml", folder / "names.toml"})
    kinds = [kind for file in files for kind in tomllib.loads(file.read_text()).values()]
    lists = [kind.get(field, "") for kind in kinds for field in ("titles", "terms", "hints")]
    return [phrase.strip() for each in lists for phrase in each.split(",") if phrase.strip()]


def foreign_lines(locale: str) -> list[str]:
    faker = Faker(locale)
    lines = [line for _ in range(700) for line in (faker.name(), " ".join(faker.words(3)))]
    # Some locales fill in with Latin words.
    return [line for line in lines if not any(each in string.ascii_letters for each in line)]


class Phrases:
    def __init__(self, word_lists: Path, rng: Random) -> None:
        self.rng = rng
        self.words = [(word_lists / name).read_text().split() for name in WORD_LISTS]
        self.terms = catalogue_phrases()
        Faker.seed(rng.random())
        fakers = [Faker(locale) for locale in LOCALES]
        self.names = [faker.name() for faker in fakers for _ in range(2500)]
        self.places = [line for faker in fakers for _ in range(800) for line in faker.address().splitlines()]
        self.firms = [faker.company() for faker in fakers for _ in range(500)]
        self.prose = [word for _ in range(3000) for word in fakers[0].words(8)]

    def digits(self, least: int, most: int) -> str:
        return "".join(self.rng.choices(string.digits + "00", k=self.rng.randint(least, most)))

    def date(self) -> str:
        rng = self.rng
        year = rng.randint(2012, 2039) if rng.random() < 0.75 else rng.randint(1940, 2045)
        day, month = rng.randint(1, 31), rng.randint(1, 12)
        name = rng.choices(MONTHS, [5, 6, 1, 1, 1, 1])[0].split()[month - 1]
        short, mark = rng.choice([str(year), str(year), str(year)[2:]]), rng.choice("///..- ")
        return rng.choice(
            [
                f"{day:02}{mark}{month:02}{mark}{short}",
                f"{month:02}{mark}{day:02}{mark}{short}",
                f"{month}/{day}/{short}",
                f"{year}-{month:02}-{day:02}",
                f"{day}{rng.choice(['', '', '', 'th', '.'])} {name} {short}",
                f"{day:02}{mark.strip('./')}{name[:3]}{mark.strip('./')}{short}",
                f"{name} {day}, {year}",
                f"{name} {year}",
                str(year),
            ]
        )

    def amount(self) -> str:
        rng = self.rng
        figure = f"{rng.uniform(0, 10 ** rng.randint(0, 5)):{rng.choice([',.2f', ',.2f', '.2f', '.0f'])}}"
        if rng.random() < 0.25:
            figure = figure.translate(str.maketrans(",.", rng.choice([".,", " ,"])))
        return rng.choice(["{}"] * 6 + ["${}", "£{}", "€{}", "{} €", "-{}", "({})", "{}%"]).format(figure)

    def code(self) -> str:
        rng = self.rng
        letters = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 3)))
        return rng.choice(
            [
                self.digits(1, 12),
                rng.choice("-- /").join(self.digits(2, 4) for _ in range(rng.randint(2, 4))),
                letters + self.digits(2, 8),
                rng.choice("*Xx") * rng.randint(2, 6) + self.digits(4, 4),
                f"{rng.randint(1, 9)}{rng.choice([' of ', '/', ' sur ', ' von '])}{rng.randint(1, 12)}",
                "".join(rng.choices(ALPHABET[1:], k=rng.randint(1, 7))),
            ]
        )

    def piece(self) -> str:
        rng = self.rng
        sources: dict[Callable[[], str], int] = {
            lambda: rng.choice(self.terms): 20,
            lambda: rng.choice(rng.choices(self.words, list(WORD_LISTS.values()))[0]): 14,
            lambda: rng.choice(self.prose): 6,
            lambda: rng.choice(SMALL_WORDS): 12,
            lambda: rng.choice(self.names): 11,
            lambda: rng.choice(self.places): 4,
            lambda: rng.choice(self.firms): 2,
            self.date: 13,
            self.amount: 8,
            self.code: 10,
        }
        return rng.choices(list(sources), list(sources.values()))[0]()

    def line(self) -> str:
        rng = self.rng
        text = self.piece()
        for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
            text += rng.choice([" "] * 9 + [": ", ": ", ", ", " - ", ". ", "/", " / "]) + self.piece()
        text += rng.choice([""] * 12 + [":", ":", ".", ","])
        titled = " ".join(word[:1].upper() + word[1:] for word in text.split())
        return rng.choice([text, text[0].upper() + text[1:], titled, titled, text.upper(), text.upper()])

    def machine_readable(self) -> str:
        rng = self.rng
        name = "".join(map(label, unicodedata.normalize("NFD", rng.choice(self.names)))).upper()
        country = "".join(rng.choices(string.ascii_uppercase, k=3))
        names = rng.choice(["P<", "ID", "I<"]) + country + name.replace(" ", "<<", 1).replace(" ", "<")
        numbers = self.digits(6, 10) + country + self.digits(7, 7) + rng.choice("MF") + self.digits(7, 9)
        zone = rng.choice([names, numbers]) + "<" * rng.randint(1, 12) + self.digits(0, 2)
        return "".join(each for each in zone if each.isalnum() or each == "<")
