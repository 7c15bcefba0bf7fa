"""What a member sees and does when a real SMTP server turns mail away."""

from playwright.sync_api import Browser, expect

from backends import eventually
from backends.embedded import Embedded
from firm import Firm, in_days, new_address, ok
from screens import PHONE, follow, inspect, opened


def send_to_many(firm: Firm, clients: int) -> str:
    new = [firm.owner.post("/v1/clients", json={"email": new_address("client")}) for _ in range(clients)]
    bulk = {
        "template_id": ok(firm.owner.get("/v1/templates"))["items"][0]["id"],
        "client_ids": [ok(client, 201)["id"] for client in new],
        "deadline": in_days(30),
    }
    preview = ok(firm.owner.post("/v1/bulk/preview", json=bulk))
    ok(firm.owner.post("/v1/bulk", json=bulk | {"id": preview["id"], "digest": preview["digest"]}))
    return f"/v1/bulk/{preview['id']}"


def test_a_pause_is_explained_and_failed_mail_is_resent_together(
    browser: Browser, own_sheaf: Embedded
) -> None:
    firm, smtp = Firm(own_sheaf), own_sheaf.smtp
    assert smtp
    smtp.refusal = "550 5.4.5 Enough mail for today"
    bulk = send_to_many(firm, 3)
    with opened(browser, PHONE, firm.owner) as page:
        page.goto(f"{own_sheaf.url}/bulk")
        expect(page.get_by_text("550 5.4.5 Enough mail for today")).to_be_visible()
        expect(page.get_by_text("0 of 3 sent · 3 waiting")).to_be_visible()
        inspect(page, "bulk-paused")

        smtp.refusal = "554 5.6.0 Not this one"
        expect(page.get_by_text("0 of 3 sent · 3 failed")).to_be_visible()
        smtp.refusal = None
        follow(page.get_by_role("link", name="Mail to resend"))
        inspect(page, "mail-to-resend")
        page.get_by_role("checkbox").last.uncheck()
        page.get_by_role("checkbox").last.press("Enter")
        follow(page.get_by_role("button", name="Send the ticked mail again"))
        expect(page.get_by_text("Sheaf is sending 2 mails again.")).to_be_visible()
    eventually(lambda: ok(firm.owner.get(bulk))["mail"]["sent"] == 2)
    assert len(smtp.received) == 2
