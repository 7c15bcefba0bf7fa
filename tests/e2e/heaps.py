"""Papers as clients really send them: photographed on a desk, or scanned all in one."""

import random
from datetime import date
from io import BytesIO

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from monthly import statement

A4 = (1240, 1754)
PASSPORT = [
    "PASSPORT",
    "United Kingdom",
    "Type P    Country code GBR    Passport No 000000000",
    "Surname EXAMPLE",
    "Given names ADA",
    "Nationality British citizen",
    "Date of birth 01 JAN 1980",
    "Date of expiry 01 JAN 2039",
    "Authority HM Passport Office",
]
RECIPE = ["Leek soup", "Serves four", "Slice the leeks thinly and soften them in butter", "Add the stock"]
SHOPS = [
    "Bakery",
    "Chemist",
    "Florist",
    "Garage",
    "Grocer",
    "Hardware",
    "Laundry",
    "Library",
    "Market",
    "Nursery",
    "Optician",
    "Plumber",
    "Tailor",
    "Vet",
]


def sheet(lines: list[str], foot: str = "") -> Image.Image:
    page = Image.new("RGB", A4, (246, 245, 240))
    draw = ImageDraw.Draw(page)
    for number, line in enumerate(lines):
        font = ImageFont.load_default(44 if number < 2 else 28)
        draw.text((100, 110 + 56 * number), line, fill=(30, 30, 35), font=font)
    draw.text((540, 1660), foot, fill=(30, 30, 35), font=ImageFont.load_default(26))
    return page


def statement_sheets(count: int, last: date) -> list[Image.Image]:
    """Only the first says what it is. Each later one is known by a shop of its own."""
    pages = [statement("4821", last)]
    for number in range(1, count):
        shop = SHOPS[number % len(SHOPS)]
        entries = [
            f"{day} {last:%b}    Card payment to the {shop}    {day * number}.{day + 10}"
            for day in range(1, 21)
        ]
        pages.append(
            [
                "Example Bank plc",
                "Continued",
                "Date    Description    Paid out    Paid in    Balance",
                *entries,
            ]
        )
    return [sheet(lines, f"Page {number} of {count}") for number, lines in enumerate(pages, 1)]


def on_a_desk(page: Image.Image, seed: int) -> bytes:
    """Tilted, a little in perspective, and unevenly lit."""
    chance = random.Random(seed)
    size = (1800, 2400)
    grain = Image.effect_noise((60, 900), 14).resize(size).point(lambda light: light - 30)
    desk = Image.merge(
        "RGB", [grain.point(lambda light, share=share: light * share) for share in (1.1, 0.8, 0.55)]
    )
    laid = Image.new("RGBA", size)
    laid.paste(page, ((size[0] - page.width) // 2, (size[1] - page.height) // 2))
    laid = laid.rotate(chance.uniform(-8, 8), Image.Resampling.BICUBIC)
    lean = (1, 0.03, -40, 0, 1, 0, chance.uniform(-1e-5, 1e-5), chance.uniform(0, 3e-5))
    laid = laid.transform(size, Image.Transform.PERSPECTIVE, lean, Image.Resampling.BICUBIC)
    desk.paste(laid, mask=laid)
    shade = Image.linear_gradient("L").resize(size).point(lambda light: light // 6)
    desk.paste((0, 0, 0), mask=shade)
    out = BytesIO()
    turned = desk.filter(ImageFilter.GaussianBlur(0.7)).rotate(90 if seed % 5 == 4 else 0, expand=True)
    turned.save(out, "JPEG", quality=88)
    return out.getvalue()


def scan(pages: list[Image.Image]) -> bytes:
    out = BytesIO()
    first, *rest = (page.convert("L") for page in pages)
    first.save(out, "PDF", save_all=True, append_images=rest, resolution=150)
    return out.getvalue()
