"""A preview shows what the file holds, and only a file that is spoiled is called damaged."""

from collections.abc import Callable
from datetime import date
from io import BytesIO

import numpy
import pytest
from PIL import Image
from playwright.sync_api import Browser, expect

import awkward
import papers
from awkward import black_and_white, page, saved
from backends import eventually
from backends.embedded import Embedded
from firm import ANYONE, Firm, Json, Sent
from screens import DESKTOP, inspect, opened


@pytest.fixture(scope="module")
def firm(embedded_backend: Embedded) -> Firm:
    return Firm(embedded_backend)


@pytest.fixture
def sent(firm: Firm) -> Sent:
    return firm.send("Bank statement")


def checked(sent: Sent, name: str, content: bytes) -> Json:
    file = sent.upload(0, name, content)
    eventually(lambda: sent.file(file)["check"], seconds=300)
    return sent.file(file)


def preview(sent: Sent, file: Json, number: int = 1) -> Image.Image:
    address = f"/v1/requests/{sent.id}/files/{file['id']}/pages/{number}"
    return Image.open(BytesIO(sent.firm.owner.get(address, follow_redirects=True).raise_for_status().content))


def likeness(one: Image.Image, other: Image.Image) -> float:
    shades = [numpy.asarray(picture.convert("L").resize((75, 100))).ravel() for picture in (one, other)]
    return float(numpy.corrcoef(*shades)[0, 1])


GROUP_3_OPTIONS, FILL_ORDER, PHOTOMETRIC = 292, 266, 262
PICTURES: dict[str, Callable[[], bytes]] = {
    "phone.heic": awkward.heic,
    "group-3.tif": lambda: saved(black_and_white(), "TIFF", compression="group3"),
    "group-3-2d.tif": lambda: saved(
        black_and_white(), "TIFF", compression="group3", tiffinfo={GROUP_3_OPTIONS: 5, FILL_ORDER: 2}
    ),
    "run-lengths.tif": lambda: saved(
        black_and_white(), "TIFF", compression="tiff_ccitt", tiffinfo={PHOTOMETRIC: 0}
    ),
    "fax.tif": lambda: saved(
        black_and_white().resize((1500, 961)), "TIFF", compression="group4", dpi=(204, 98)
    ),
    "ycbcr.tif": lambda: saved(page().convert("YCbCr"), "TIFF", compression="jpeg"),
    "palette.tif": lambda: saved(page().quantize(16), "TIFF", compression="tiff_lzw"),
    "no-end-marker.jpg": lambda: saved(page(), "JPEG")[:-2],
    "trailer.jpg": lambda: saved(page(), "JPEG")[:-2] + b"a camera's own notes",
    "signed.jpg.p7m": lambda: awkward.signed(saved(page(), "JPEG")),
}


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_is_checked_and_shown_as_it_is(sent: Sent, name: str) -> None:
    file = checked(sent, name, PICTURES[name]())
    assert (file["check"]["outcome"], file["check"]["detected_kind"]) == ("ok", "bank_statement"), file[
        "check"
    ]
    shown = preview(sent, file)
    assert shown.width / shown.height == pytest.approx(0.75, abs=0.01)
    assert likeness(shown, page()) > 0.9


def test_a_long_screenshot_is_cut_into_pages_that_can_be_read(sent: Sent) -> None:
    file = checked(sent, "long.png", awkward.long_screenshot(8000))
    sizes = [preview(sent, file, number + 1).size for number in range(file["previews"])]
    assert file["check"]["outcome"] == "ok", file["check"]
    assert all(width == 1080 < height for width, height in sizes)
    assert sum(height for _, height in sizes) >= 8000


@pytest.mark.parametrize("setting", ["", "/NeedAppearances true"])
def test_a_filled_form_shows_its_answers(sent: Sent, setting: str) -> None:
    def ink_in_the_field(answer: str) -> int:
        form = awkward.with_cross_references(awkward.filled_form(answer, setting))
        field = preview(sent, checked(sent, "form.pdf", form)).convert("L").crop((200, 140, 1000, 200))
        return int((numpy.asarray(field) < 128).sum())

    assert ink_in_the_field("") == 0 < ink_in_the_field("Zoë") < ink_in_the_field("Zoë, 1 Example Road") / 3


def test_a_hundred_pages_are_shown_and_the_rest_are_owned_up_to(sent: Sent) -> None:
    file = checked(sent, "year.pdf", awkward.pages(103))
    assert file["previews"] == 100
    assert preview(sent, file, 100).height == 1600
    assert "It has 103 pages" in sent.firm.owner.get(f"/requests/{sent.id}").text


def test_what_cannot_be_shown_says_the_true_reason(sent: Sent) -> None:
    whole = saved(page(), "JPEG")
    for name, content, flag in [
        ("locked.odt", awkward.locked_open_document("text"), "password_protected"),
        ("locked.ods", awkward.locked_open_document("spreadsheet"), "password_protected"),
        ("cut.jpg", whole[: len(whole) * 9 // 10], "damaged"),
    ]:
        assert sent.flags(sent.upload(0, name, content)) == [flag], name
    checked(sent, "statement.pdf.p7s", awkward.signed(None))
    assert "This is only a signature" in sent.firm.owner.get(f"/requests/{sent.id}").text


def test_a_blank_file_beside_a_good_one_is_still_blank(sent: Sent) -> None:
    assert sent.flags(sent.upload(0, "signed.pdf", awkward.signed(papers.pdf(papers.BANK_STATEMENT)))) == []
    assert sent.flags(sent.upload(0, "blank.pdf", papers.pdf([""]))) == ["blank"]


def test_tables_are_shown_as_tables(browser: Browser, embedded_backend: Embedded) -> None:
    sent = Firm(embedded_backend).send("Bank statement")
    cells = ["2026-11-02", "Café <b>& Co", "-12.5"]
    html = "<html><style>td{}</style><table><tr><td>2026-11-02<td>Caf&eacute; &lt;b&gt;&amp; Co</td><td>-12.5</table>"
    book = awkward.workbook(
        {"Paid": [[date(2026, 11, 2), cells[1], -12.5]], "Old": [["x"]] * 600}, hidden="Old"
    )
    files = {"a.xlsx": book, "b.csv": ";".join(cells).encode("cp1252"), "c.xls": html.encode()}
    ids = [checked(sent, name, content)["id"] for name, content in files.items()]
    with opened(browser, DESKTOP, sent.firm.owner) as member:
        for file in ids:
            member.goto(f"{embedded_backend.url}/requests/{sent.id}/files/{file}/table")
            expect(member.locator("table").first.locator("td")).to_have_text(cells)
        member.goto(f"{embedded_backend.url}/review")
        expect(member.locator("table").first.locator("td")).to_have_text(cells)
        expect(member.get_by_text("Hidden in the file")).to_be_visible()
        expect(member.get_by_text("Only its start is shown")).to_be_visible()
        inspect(member, "review-table")


def test_a_link_serves_only_a_thumbnail_and_only_until_the_file_is_removed(sent: Sent) -> None:
    file = checked(sent, "page.jpg", saved(page(), "JPEG"))["id"]
    thumbnail = f"{sent.link}/files/{file}/thumbnail"
    assert Image.open(BytesIO(ANYONE.get(thumbnail, follow_redirects=True).content)).size == (72, 96)
    ANYONE.post(sent.link, data={"action": "remove", "file": file})
    assert ANYONE.get(thumbnail).status_code == 404
