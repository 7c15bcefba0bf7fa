"""The client's journey over a line that drops, stalls and loses answers."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser

import bad_line
import papers
import phones
from backends import embedded, eventually
from bad_line import Line
from firm import Firm
from phones import Phone

ANNOUNCE, PUT, COMPLETE = r"^POST \S+/files ", r"^PUT ", r"^POST \S+/complete "
RECEIVED, ON_ITS_WAY = "[data-file] .name", "[data-sending] .name"


@pytest.fixture(scope="module")
def line() -> Iterator[Line]:
    with bad_line.line() as proxy:
        yield proxy


@pytest.fixture(scope="module")
def firm(line: Line, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Firm]:
    with embedded.running(tmp_path_factory.mktemp("behind"), public_url=line.url) as sheaf:
        line.target = sheaf.address
        yield Firm(sheaf)


@pytest.fixture(params=["chromium", "webkit"])
def phone(request: pytest.FixtureRequest, browser: Browser, tmp_path: Path) -> Iterator[Phone]:
    with phones.chromium(browser) if request.param == "chromium" else phones.webkit(tmp_path) as opened:
        yield opened


def test_every_file_arrives_once_and_the_page_tells_the_truth(
    phone: Phone, firm: Firm, line: Line, tmp_path: Path
) -> None:
    def saved(name: str, content: bytes) -> Path:
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    one, two, three, four, five = (
        saved(f"{number}.pdf", papers.pdf(papers.statement_of_account(f"0000000{number}")))
        for number in range(1, 6)
    )
    sent = firm.send("Bank statement", "Payslip")
    statements, payslip = sent.documents
    phone.open(sent.link)

    line.planned += [(ANNOUNCE, "lose"), (PUT, "drop"), (PUT, "lose"), (COMPLETE, "lose")]
    phone.pick(statements, one)
    phone.shows(RECEIVED, "1.pdf")
    phone.shows(ON_ITS_WAY)

    line.planned += [(ANNOUNCE, "stall")]
    phone.pick(statements, two, three)
    phone.shows(RECEIVED, "1.pdf", "2.pdf", "3.pdf")
    phone.shows(ON_ITS_WAY)

    phone.pick(payslip, saved("blurred.jpg", papers.photo(papers.PAYSLIP, blur=9)))
    phone.shows("h1", "Please look again at what you sent")
    assert phone.run("document.querySelector('#standing progress').position") == 0.5

    line.cut = f"{ANNOUNCE}|{PUT}|{COMPLETE}"
    phone.pick(statements, four, five)
    stalled = "Not sent yet. It goes by itself when the connection is back."
    phone.shows("[data-words]", stalled, stalled)
    phone.shows("h1", "Not everything has been sent yet")
    assert phone.run("!dispatchEvent(new Event('beforeunload', {cancelable: true}))"), "leaving is warned of"
    phone.open(sent.link)
    phone.shows(ON_ITS_WAY, "4.pdf", "5.pdf")
    phone.shows("h1", "Not everything has been sent yet")
    phone.pick(statements, four)
    phone.shows(ON_ITS_WAY, "4.pdf", "5.pdf")
    line.cut = None
    phone.shows(ON_ITS_WAY)

    phone.run("document.querySelector('[data-advice]').scrollIntoView()")
    width = "document.querySelector('li:has([data-advice]) img.thumb').naturalWidth"
    assert eventually(lambda: phone.run(width)) <= 96

    line.planned += [("action=remove", "drop"), ("action=remove", "lose")]
    # A driver cannot work the camera's dialog, so the tap on Retake is spared opening it.
    phone.run("addEventListener('click', (event) => event.preventDefault(), true)")
    phone.run("document.querySelector('[data-replace]').click()")
    phone.pick(payslip, saved("sharp.jpg", papers.photo(papers.PAYSLIP)))
    phone.shows(f'[data-document="{payslip}"] .name', "sharp.jpg")
    phone.shows("h1", "Nothing more to send")

    phone.pick(statements, one)
    phone.shows("[data-words]", "You have already sent this file, so it was not sent again.")
    names = [sorted(file["name"] for file in document["files"]) for document in sent.read()["documents"]]
    assert names == [["1.pdf", "2.pdf", "3.pdf", "4.pdf", "5.pdf"], ["sharp.jpg"]]
    assert not line.planned
