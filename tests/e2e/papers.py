"""Made-up documents, as PDFs and as phone photos."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab.pdfgen.canvas import Canvas

BANK_STATEMENT = [
    "Example Bank plc",
    "Current account statement",
    "Account number 00000000    Sort code 00-00-00",
    "Opening balance 1,204.50",
    "Date    Description    Paid out    Paid in    Balance",
    *(
        f"{day:02} Mar    Card payment to shop {day}    {day * 3}.20    {1200 - day * 9}.30"
        for day in range(1, 21)
    ),
    "Direct debit    Standing order    Deposits    Withdrawals",
    "Closing balance 1,020.30",
]


def statement_of_account(number: str) -> list[str]:
    return [line.replace("00000000", number) for line in BANK_STATEMENT]


PAYSLIP = [
    "Example Works Ltd",
    "Payslip",
    "Employee number 0000    Tax code 1257L",
    "National Insurance number QQ 00 00 00 C",
    "Payments    Hours    Rate    Amount",
    "Basic pay    160    15.00    2,400.00",
    "Overtime    10    22.50    225.00",
    "Deductions",
    "Income tax    315.40",
    "National Insurance    126.16",
    "Pension    105.00",
    "Gross pay 2,625.00    Total deductions 546.56",
    "Year to date: gross pay 31,500.00    tax paid 3,784.80",
    "Net pay 2,078.44",
]


def pdf(lines: list[str]) -> bytes:
    out = BytesIO()
    page = Canvas(out, invariant=True)
    for number, line in enumerate(lines):
        page.setFont("Helvetica-Bold" if number < 2 else "Helvetica", 18 if number < 2 else 11)
        page.drawString(60, 780 - 26 * number, line)
    page.save()
    return out.getvalue()


def photo(lines: list[str], blur: float = 0, size: tuple[int, int] = (1500, 2000)) -> bytes:
    page = Image.new("RGB", (1500, 2000), (238, 236, 230))
    draw = ImageDraw.Draw(page)
    for number, line in enumerate(lines):
        font = ImageFont.load_default(56 if number < 2 else 38)
        draw.text((110, 120 + 66 * number), line, fill=(30, 30, 35), font=font)
    out = BytesIO()
    page.filter(ImageFilter.GaussianBlur(blur)).resize(size).save(out, "JPEG", quality=85)
    return out.getvalue()


def logo() -> bytes:
    picture = Image.new("RGB", (240, 80), (40, 60, 140))
    ImageDraw.Draw(picture).text((20, 16), "Example", fill="white", font=ImageFont.load_default(44))
    out = BytesIO()
    picture.save(out, "PNG")
    return out.getvalue()
