"""A joint mortgage application, from the starter to a lender's folder: a member at a desk and two people on phones."""

from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, Page, expect

import papers
import pdfs
from backends import eventually
from firm import Firm, in_days, new_address, ok
from monthly import last_days_of_three_months, payslip, statement
from screens import DESKTOP, PHONE, follow, inspect, opened, picked, unfolded

APPLICANT, PARTNER = "Alexandra Featherstonehaugh-Whitlock", "Robin Okafor"


def send(page: Page, title: str, name: str, lines: list[str]) -> None:
    unfolded(page, title).locator("[data-picker=files]").set_input_files(picked(name, papers.pdf(lines)))
    expect(unfolded(page, title).locator("[data-file]").filter(has_text=name)).to_be_visible()
    expect(page.locator("[data-busy], [data-unsent]")).to_have_count(0)


def choose(page: Page, question: str, answer: str) -> None:
    unfolded(page, question).get_by_label(answer, exact=True).tap()
    expect(unfolded(page, question).locator(".state")).to_contain_text(f"· {answer}")


def test_from_a_starter_to_complete(browser: Browser, firm: Firm, tmp_path: Path) -> None:
    first, second = new_address("applicant"), new_address("partner")
    months = last_days_of_three_months()
    with (
        opened(browser, DESKTOP, firm.owner) as desk,
        opened(browser, PHONE) as applicant,
        opened(browser, PHONE) as partner,
    ):
        desk.goto(f"{firm.backend.url}/")
        other = desk.get_by_role("group", name="Partner")
        actions: list[Callable[[], object]] = [
            lambda: follow(desk.get_by_role("link", name="Templates")),
            lambda: follow(desk.get_by_role("link", name="Use Mortgage application")),
            lambda: desk.locator("#name").fill(APPLICANT),
            lambda: desk.locator("#email").fill(first),
            lambda: other.get_by_label("Name").fill(PARTNER),
            lambda: other.get_by_label("Email address").fill(second),
            lambda: other.get_by_label("Language").select_option("de"),
            lambda: desk.get_by_label("Deadline", exact=True).fill(in_days(14)),
            lambda: follow(desk.get_by_role("button", name="Preview the mail")),
            lambda: follow(desk.get_by_role("button", name="Send the request")),
        ]
        for number, action in enumerate(actions):
            if number >= 8:
                inspect(desk, f"joint-writing-{number}")
            action()
        assert len(actions) <= 12
        request_page = desk.url.split("?")[0]

        applicant.goto(firm.mail(first).link)
        inspect(applicant, "joint-client-first")
        expect(applicant.get_by_text("Take a photo").locator("visible=true")).to_have_count(1)
        expect(applicant.get_by_role("heading", name="Payslips")).to_have_count(0)
        choose(applicant, "Do you work for an employer?", "Yes")
        choose(applicant, "Are you self-employed?", "No")
        send(applicant, "Payslips", "first.pdf", payslip(APPLICANT, months[0]))
        send(applicant, "Payslips", "partners.pdf", payslip(PARTNER, months[1]))
        send(applicant, "Payslips", "third.pdf", payslip(APPLICANT, months[2]))
        payslips = unfolded(applicant, "Payslips")
        expect(payslips.locator("[data-advice]")).to_contain_text("name")
        expect(payslips.locator("[data-shortfall]")).to_have_text(f"{months[1]:%B %Y} is missing.")
        inspect(applicant, "joint-client-payslips")
        payslips.get_by_role("button", name="Remove partners.pdf").tap()
        send(applicant, "Payslips", "second.pdf", payslip(APPLICANT, months[1]))
        expect(payslips.locator("[data-shortfall]")).to_have_count(0)
        payslips.get_by_role("button", name="That is everything").tap()
        expect(payslips.locator(".state")).to_have_text("Received")
        dependants = unfolded(applicant, "How many dependants")
        dependants.get_by_role("textbox", name="How many dependants").fill("2")
        dependants.get_by_role("button", name="Save").tap()
        expect(dependants.locator(".state")).to_have_text("Saved · 2")
        expect(payslips.get_by_text("Take a photo")).to_be_hidden()
        choose(applicant, "Do you have a mortgage?", "No")

        partner.goto(firm.mail(second).link)
        expect(partner.locator("main")).not_to_contain_text("first.pdf")
        expect(unfolded(partner, "Wie viele")).to_contain_text(f"Beantwortet von {APPLICANT}")
        choose(partner, "Sind Sie angestellt?", "Nein")
        choose(partner, "Sind Sie selbstständig?", "Ja")
        returns = unfolded(partner, "Steuererklärungen")
        returns.get_by_text("Eine Frage stellen").tap()
        returns.get_by_label("Ihre Nachricht").fill("Ich habe erst eine. Reicht das?")
        returns.get_by_role("button", name="Nachricht senden").tap()
        expect(returns).to_contain_text("antwortet Ihnen hier und per E-Mail")

        follow(desk.get_by_role("link", name="Overview"))
        expect(desk.get_by_text("Client has a question").first).to_be_visible()
        desk.goto(request_page)
        inspect(desk, "joint-request")
        desk.get_by_label(f"Your answer to {PARTNER}").fill("Ja, eine genügt.")
        follow(desk.get_by_role("button", name="Send the answer"))
        assert "Ja, eine genügt." in firm.mail(second, "Eine Nachricht").text
        partner.reload()
        expect(partner.get_by_text("Ja, eine genügt.")).to_be_visible()
        inspect(partner, "joint-client-german")

        for page, holder, titles in (
            (applicant, APPLICANT, ("Photo ID", "Proof of address", "Proof of deposit", "Bank statements")),
            (partner, PARTNER, ("Lichtbildausweis", "Steuererklärungen", "Kontoauszüge")),
        ):
            for number, title in enumerate(titles):
                send(page, title, f"paper {number}.pdf", statement(f"482{number}", months[-1], holder))
            unfolded(page, titles[-1]).locator("[value=all_sent]").tap()
            expect(page.locator("[value=all_sent]")).to_have_count(0)

        desk.goto(f"{firm.backend.url}/review")
        expect(desk.get_by_text("10 left to review")).to_be_visible()
        for _ in range(8):
            follow(desk.locator("[value=accept_document]"))
        path = f"/v1/requests/{request_page.rsplit('/')[-1]}"
        eventually(lambda: ok(firm.owner.get(path))["status"] == "complete")
        applicant.reload()
        expect(applicant.get_by_role("heading", level=1)).to_have_text("All done. Thank you")

    assert firm.pull(tmp_path, firm.key("integration")).returncode == 0
    [folder] = (path for path in tmp_path.iterdir() if path.is_dir())
    pack = {path.stem: pdfs.pages(path.read_bytes(), path.stem) for path in folder.iterdir()}
    assert len(pack) == 8
    [own] = (pages for name, pages in pack.items() if name.startswith(f"{APPLICANT} - Payslips - "))
    assert [f"{month:%B %Y}" in page for month, page in zip(months, own, strict=True)] == [True] * 3
    assert any(name.startswith(f"{PARTNER} - Tax returns") for name in pack)
