"""Ordinary files in awkward forms, all made here."""

import struct
import zipfile
from io import BytesIO
from typing import Any

import pillow_heif
from openpyxl import Workbook
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

import papers


def page() -> Image.Image:
    return Image.open(BytesIO(papers.photo(papers.BANK_STATEMENT)))


def black_and_white() -> Image.Image:
    return page().convert("L").point(lambda shade: 255 * (shade > 128), "1")


def saved(picture: Image.Image, kind: str, **options: Any) -> bytes:
    out = BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def heic() -> bytes:
    out = BytesIO()
    pillow_heif.from_pillow(page()).save(out, quality=60, enc_params={"preset": "ultrafast"})
    return out.getvalue()


def long_screenshot(height: int) -> bytes:
    picture = Image.new("RGB", (1080, height), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(36)
    for row in range(height // 64):
        draw.text((40, 64 * row + 10), papers.BANK_STATEMENT[row % len(papers.BANK_STATEMENT)], "black", font)
    return saved(picture, "PNG", compress_level=1)


def filled_form(answer: str, fields: str = "") -> bytes:
    """Its one field has an answer and no drawing of it. A reader finds the objects without a table of them."""
    return f"""%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [4 0 R] {fields} >> >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Annots [5 0 R] >> endobj
4 0 obj << /FT /Tx /T (name) /V ({answer}) /Kids [5 0 R] >> endobj
5 0 obj << /Type /Annot /Subtype /Widget /Parent 4 0 R /Rect [100 700 500 730] >> endobj
""".encode("latin-1")


def with_cross_references(objects: bytes) -> bytes:
    starts = [objects.index(b"\n%d 0 obj" % number) + 1 for number in range(1, objects.count(b"endobj") + 1)]
    table = b"".join(b"%010d 00000 n \n" % start for start in starts)
    size = len(starts) + 1
    ending = b"trailer << /Root 1 0 R /Size %d >>\nstartxref\n%d\n%%%%EOF" % (size, len(objects))
    return objects + b"xref\n0 %d\n0000000000 65535 f \n" % size + table + ending


def pages(count: int) -> bytes:
    out = BytesIO()
    canvas = Canvas(out, invariant=True)
    for number in range(count):
        canvas.drawString(60, 780, f"Bank statement, sheet {number + 1}")
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def signed(document: bytes | None) -> bytes:
    """PKCS #7 as signing tools stream it: with open lengths, and the document in pieces. Nobody has signed it."""

    def open_ended(tag: int, *parts: bytes) -> bytes:
        return bytes([tag, 0x80, *b"".join(parts), 0, 0])

    def identifier(kind: int) -> bytes:
        return bytes.fromhex("06092a864886f70d0107") + bytes([kind])

    content = []
    if document:
        pieces = [document[start : start + 500] for start in range(0, len(document), 500)]
        content = [
            open_ended(0xA0, open_ended(0x24, *(struct.pack(">BBH", 4, 0x82, len(it)) + it for it in pieces)))
        ]
    version, nobody = b"\x02\x01\x01", b"\x31\x00"
    data = open_ended(0x30, version, nobody, open_ended(0x30, identifier(1), *content), nobody)
    return open_ended(0x30, identifier(2), open_ended(0xA0, data))


def zipped(parts: dict[str, str]) -> bytes:
    out = BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def locked_open_document(kind: str) -> bytes:
    entry = '<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data/></manifest:file-entry>'
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": media_type, "content.xml": "\x07\x01<", "META-INF/manifest.xml": entry})


def workbook(sheets: dict[str, list[list[Any]]], hidden: str = "") -> bytes:
    book, out = Workbook(), BytesIO()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()
