"""What is particular to one form or another, beyond the habits that they all keep."""

import re

import pytest
from playwright.sync_api import Browser, Route, expect

import awkward
import papers
from backends.embedded import Embedded
from firm import Firm, ask, every, in_days, new_address, ok, proposal
from screens import DESKTOP, PHONE, document, follow, in_menu, inspect, opened, picked


@pytest.fixture
def firm(embedded_backend: Embedded) -> Firm:
    return Firm(embedded_backend)


def test_a_request_outlasts_a_template_a_reload_a_slow_attachment_and_back(
    browser: Browser, firm: Firm
) -> None:
    uploads: list[Route] = []
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/requests/new")
        page.get_by_label("Email address").fill(new_address("client"))
        page.get_by_label("Deadline", exact=True).fill(in_days(9))
        page.get_by_label("Document", exact=True).first.fill("My own paper")
        page.locator("select[name=template]").select_option(label="UK self assessment")
        follow(page.get_by_role("button", name="Use template"))
        page.get_by_role("button", name="Add a document").click()
        page.keyboard.type("My last paper")
        rows = page.get_by_label("Document", exact=True)
        titles = [row.input_value() for row in rows.all()]
        assert titles[0] == "My own paper"
        assert len(titles) > 3
        page.reload()
        expect(page.get_by_text("This is what you were typing")).to_be_visible()
        assert [row.input_value() for row in rows.all()] == titles
        inspect(page, "compose-restored")

        page.route("**/v1/attachments", lambda route: uploads.append(route))
        page.get_by_label("Attach a file").set_input_files(picked("form.pdf", papers.pdf(["Form"])))
        expect(page.get_by_text("Attaching “form.pdf”")).to_be_visible()
        page.get_by_role("button", name="Preview the mail").click()
        with page.expect_navigation():
            uploads[0].continue_()
        expect(page.frame_locator("iframe").get_by_text("form.pdf")).to_be_visible()
        page.go_back()
        expect(page.get_by_label("form.pdf")).to_be_checked()
        assert [row.input_value() for row in rows.all()] == titles
        follow(page.get_by_role("button", name="Preview the mail"))
    assert len(every(firm.owner, "/v1/drafts")) == 1


def test_text_that_comes_back_after_a_reload_overwrites_no_colleagues_change(
    browser: Browser, firm: Firm
) -> None:
    sent = firm.send("Passport", "Payslip")
    address = f"/v1/requests/{sent.id}/documents/{sent.documents[0]}"
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/requests/{sent.id}")
        in_menu(document(page, "Passport"), "Edit").click()
        page.get_by_role("dialog").get_by_label("Description").fill("The photo page")
        ok(firm.owner.put(address, json={"title": "Renamed"}))
        page.reload()
        follow(page.get_by_role("button", name="Save the document"))
        expect(page.get_by_role("alert")).to_contain_text("edited “Renamed”")
        ok(firm.owner.delete(address))
        follow(page.get_by_role("button", name="Save the document"))
        expect(page.get_by_role("alert")).to_contain_text(
            re.compile("removed a document.*The photo page", re.DOTALL)
        )


def test_a_logo_leaves_unsaved_settings_as_they_were_typed(browser: Browser, firm: Firm) -> None:
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/settings")
        page.get_by_label("Day ends at").fill("6 p.m.")
        with page.expect_navigation():
            page.set_input_files("[data-attachments] [type=file]", picked("logo.png", papers.logo()))
        expect(page.get_by_text("The logo is saved.")).to_be_visible()
        expect(page.get_by_text("It is not saved yet.")).to_be_visible()
        page.context.set_offline(True)
        page.get_by_role("button", name="Save settings").click()
        expect(page.get_by_text("because you are offline")).to_be_visible()
        page.context.set_offline(False)
        follow(page.get_by_role("button", name="Save settings"))
        expect(page.get_by_label("Day ends at")).to_have_value("18")


def test_a_typed_reason_takes_the_place_of_the_suggested_one(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Payslip")
    file = sent.upload(0, "blank.pdf", papers.pdf([""]))
    sent.flags(file)
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/review")
        page.wait_for_selector("[data-keys=ready]")
        page.keyboard.type("rPlease send the March one.")
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert sent.file(file)["reason"] == "Please send the March one."


def test_enter_on_a_batchs_tick_box_sends_nothing(browser: Browser, firm: Firm) -> None:
    rows = [{"recipient": {"email": new_address("client")}} for _ in range(12)]
    batch = proposal({"shared": ask("shared@example.com", "Passport"), "requests": rows})
    approval = ok(firm.key().http.post("/agent/v1/batches", json=batch), 202)["approval"]["id"]
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(f"{firm.backend.url}/approvals/{approval}")
        page.get_by_role("checkbox").first.press("Enter")
        page.get_by_text("Add a note for the agent").tap()
        expect(page.get_by_label("why you reject it")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Reject")).to_be_in_viewport()
        follow(page.get_by_role("button", name="Reject"))
    assert firm.approval(approval)["status"] == "rejected"


def test_a_double_tap_on_remove_removes_one_file(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Bank statement")
    for name in ("one.pdf", "two.pdf"):
        sent.flags(sent.upload(0, name, papers.pdf(papers.BANK_STATEMENT)))
    with opened(browser, PHONE) as page:
        page.clock.install()
        page.goto(sent.link)
        page.clock.pause_at("2100-01-01")
        box = page.get_by_role("button", name="Remove").first.bounding_box()
        assert box
        for _ in range(2):
            page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
            expect(page.get_by_text("You removed")).to_have_count(1)
        page.reload()
    assert [file["name"] for file in sent.read()["documents"][0]["files"]] == ["two.pdf"]


def test_a_german_clients_failed_row_is_legible_and_keeping_a_file_lasts(
    browser: Browser, firm: Firm
) -> None:
    email = new_address("client")
    ok(firm.owner.post("/v1/clients", json={"email": email, "name": "Test Client", "language": "de"}), 201)
    sent = firm.sent(ok(firm.owner.post("/v1/requests", json=ask(email, "Passport")), 201)["id"])
    sent.flags(sent.upload(0, "wrong.pdf", papers.pdf(papers.PAYSLIP)))
    with opened(browser, PHONE) as page, opened(browser, PHONE) as other_device:
        page.goto(sent.link)
        page.route("**/files", lambda route: route.abort())
        page.set_input_files(
            ".item [data-picker=files]", picked("Lohnabrechnung.pdf", papers.pdf(papers.PAYSLIP))
        )
        words = page.get_by_text("Noch nicht gesendet")
        expect(words).to_be_visible()
        assert (box := words.bounding_box())
        assert box["width"] > 200
        inspect(page, "client-stalled-german")
        page.locator("[value=keep]").tap()
        expect(page.locator("[data-advice]")).to_have_count(0)
        other_device.goto(sent.link)
        expect(other_device.locator("[data-advice]")).to_have_count(0)


def test_a_file_that_is_cancelled_in_one_tab_is_sent_by_no_other(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Payslip")
    with opened(browser, PHONE) as page:
        page.context.route("**/files", lambda route: route.abort())
        page.goto(sent.link)
        page.set_input_files(".item [data-picker=files]", picked("private.pdf", papers.pdf(papers.PAYSLIP)))
        expect(page.get_by_text("Not sent yet")).to_be_visible()
        other_tab = page.context.new_page()
        other_tab.goto(sent.link)
        other_tab.get_by_role("button", name="Don't send it").tap()
        expect(page.get_by_text("private.pdf")).to_have_count(0)


def test_ticks_outlast_a_search_and_a_reload_while_the_list_itself_is_fresh(
    browser: Browser, firm: Firm
) -> None:
    def add(name: str) -> None:
        ok(firm.owner.post("/v1/clients", json={"email": new_address("client"), "name": name}), 201)

    add("Ann Test")
    add("Bo Test")
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/bulk/new")
        page.get_by_label("Ann Test").check()
        page.get_by_label("Search clients").fill("bo")
        follow(page.get_by_role("button", name="Search"))
        expect(page.get_by_text("1 more ticked, not shown here.")).to_be_visible()
        page.get_by_label("All that are shown").check()
        add("Cy Test")
        page.reload()
        assert [page.get_by_label(name).is_checked() for name in ("Ann Test", "Bo Test", "Cy Test")] == [
            True,
            True,
            False,
        ]


def test_a_document_that_the_firm_removes_says_so_on_an_open_page(browser: Browser, firm: Firm) -> None:
    sent = firm.send("Passport", "Payslip")
    with opened(browser, PHONE) as page:
        page.goto(sent.link)
        ok(firm.owner.delete(f"/v1/requests/{sent.id}/documents/{sent.documents[0]}"))
        card = page.locator("[id^=document-], [id^=item-]").first
        card.locator("[data-picker=files]").set_input_files(picked("a.pdf", papers.pdf(["Passport"])))
        expect(card.get_by_text("No longer needed")).to_be_visible()
        expect(card.get_by_text("Choose files")).to_be_hidden()


def test_an_import_is_corrected_in_its_preview(browser: Browser, firm: Firm) -> None:
    ok(firm.owner.post("/v1/clients", json={"email": "ann@example.com", "name": "Ann Old"}), 201)
    sheets = {
        "People": [["Who", "Town", "Write to"], ["Ann New", "Leeds", "ann@example.com"]],
        "Companies": [["Name", "Email"], ["Works Ltd", "works@example.com"]],
        "Former": [["Name", "Email"], ["Gone", "gone@example.com"], ["Left", "left@example.com"]],
    }
    with opened(browser, DESKTOP, firm.owner) as page:
        page.goto(f"{firm.backend.url}/clients/import")
        page.set_input_files("[type=file]", picked("list.xlsx", awkward.workbook(sheets, hidden="Former")))
        expect(page.get_by_text("People, row 2: No column is known to hold names")).to_be_visible()
        expect(page.get_by_label("Read the hidden sheet “Former”")).not_to_be_checked()
        page.get_by_text("Correct the columns").first.click()
        page.get_by_label("Who").select_option("Name")
        page.get_by_label("What to do with Ann New").select_option("The same: update them")
        inspect(page, "import-corrected")
        follow(page.get_by_role("button", name="Import 2 clients"))
        expect(page.get_by_text("2 of 2")).to_be_visible()
    assert [client["name"] for client in every(firm.owner, "/v1/clients")] == ["Ann New", "Works Ltd"]
