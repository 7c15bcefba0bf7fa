"""A mortgage application with five faults planted in it. The client hears of each while still on the page."""

import pytest
from playwright.sync_api import Browser, expect

import papers
from backends.embedded import Embedded
from firm import Firm, in_days, new_address, ok
from monthly import last_days_of_three_months, payslip, statement
from screens import DESKTOP, PHONE, document, follow, inspect, opened, pick, picked

OWN, PARTNERS = "Ada’s payslips for the last three months", "Tom’s payslips for the last three months"
CURRENT, SAVINGS = "Current account statements, ending 4821", "Savings account statements, ending 7730"


@pytest.fixture
def firm(embedded_backend: Embedded) -> Firm:
    return Firm(embedded_backend)


BILL = [
    "Example Energy Ltd",
    "Electricity bill",
    "Mrs A Example",
    "1 Example Street",
    "Account number 88412907",
    "Meter reading 48211, previous reading 47890",
    "321 kWh at a unit rate of 24.50p    78.65",
    "Standing charge    18.30",
    "Amount due 96.95",
]


def test_the_client_is_told_of_each_planted_fault(browser: Browser, firm: Firm) -> None:
    first, second, third = last_days_of_three_months()
    documents = [
        {"title": OWN},
        {"title": PARTNERS},
        {"title": CURRENT, "covers": {"from": str(first.replace(day=1)), "to": str(third)}},
        {"title": SAVINGS},
        {"title": "Utility bills"},
    ]
    email = new_address("client")
    body = {
        "recipient": {"email": email, "name": "Ada Example"},
        "deadline": in_days(14),
        "documents": documents,
    }
    sent = firm.sent(ok(firm.owner.post("/v1/requests", json=body), 201)["id"])

    with opened(browser, PHONE) as client, opened(browser, DESKTOP, firm.owner) as member:
        client.goto(sent.link)
        pick(client, OWN, "payslip.jpg", papers.photo(payslip("Ada Example", third)))
        pick(client, PARTNERS, "payslip.pdf", papers.pdf(payslip("Ada Example", second)))
        for last in (first, third):
            pick(client, CURRENT, f"{last:%B}.pdf", papers.pdf(statement("4821", last)))
        pick(client, SAVINGS, "savings.jpg", papers.photo(statement("4821", second)))
        pick(client, "Utility bills", "bill.jpg", papers.photo(BILL))
        pick(client, "Utility bills", "bill again.jpg", papers.photo(BILL, blur=1, size=(1200, 1600)))

        expect(document(client, OWN)).to_contain_text(f"{first:%B %Y} and {second:%B %Y} are missing.")
        expect(document(client, PARTNERS)).to_contain_text("The name on this is not that of the person")
        expect(document(client, CURRENT)).to_contain_text(f"{second:%B %Y} is missing.")
        expect(document(client, SAVINGS)).to_contain_text("the account ending 4821, not the one ending 7730")
        expect(document(client, "Utility bills")).to_contain_text("the same as a file that was already sent")
        document(client, CURRENT).get_by_role("button", name="That is everything").tap()
        expect(client.get_by_role("heading", level=1)).to_have_text("Please look again at what you sent")
        inspect(client, "client-faults")

        # Moving the misplaced files fills the months that they are for.
        client.get_by_role("button", name=f"Move to “{CURRENT}”").tap()
        expect(document(client, CURRENT)).not_to_contain_text("missing")
        client.get_by_role("button", name=f"Move to “{OWN}”").tap()
        expect(document(client, OWN)).to_contain_text(f"{first:%B %Y} is missing.")

        member.goto(f"{firm.backend.url}/review")
        facts = member.locator("[data-facts]").last
        expect(facts).to_contain_text(f"Payslip, {third:%B %Y} · Ada Example")
        expect(member.locator("[data-fact=holder]").first).to_be_visible()
        inspect(member, "review-facts")
        member.goto(f"{firm.backend.url}/requests/{sent.id}")
        inspect(member, "request-months")
        follow(document(member, OWN).get_by_role("button", name="for what is missing"))
        follow(member.get_by_role("button", name="Tell them now"))
    assert f"{first:%B %Y} is missing." in firm.mail(email, "Action needed").text


def test_a_missing_page_is_named_and_added(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Bank statement")
    with opened(browser, PHONE) as client:
        client.goto(sent.link)
        pick(client, "Bank statement", "one.pdf", papers.pdf([*papers.BANK_STATEMENT, "Page 1 of 2"]))
        expect(client.locator("[data-advice]")).to_contain_text("Page 2 seems to be missing")
        with client.expect_file_chooser() as chooser:
            client.get_by_role("button", name="Add a page").tap()
        chooser.value.set_files(
            picked("two.pdf", papers.pdf(["Example Bank plc", "Closing balance 9.10", "Page 2 of 2"]))
        )
        expect(client.locator("[data-file]:not([data-busy])")).to_have_count(2)
        expect(client.locator("[data-advice]")).to_have_count(0)
