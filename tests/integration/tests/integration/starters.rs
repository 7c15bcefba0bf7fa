//! A starter reaches each client in their own language.

use serde_json::{Value, json};

use crate::{
    people::PARTNER,
    world::{CLIENT, HOUR, World, ask, but},
};

async fn starter(world: &World, name: &str) -> Value {
    let templates = world.owner().await.all("/v1/templates").await;
    templates.into_iter().find(|it| it["name"] == name).unwrap()["id"].clone()
}

#[tokio::test]
async fn each_person_is_asked_for_their_own_items_in_their_own_language() {
    let world = World::new().await;
    let change = json!({
        "template_id": starter(&world, "Mortgage application").await,
        "people": [{ "email": PARTNER, "language": "de" }],
    });
    let sent = world.send_json(but(ask(&[]), change)).await;
    assert!(world.outbox.last_to(CLIENT).text.contains("- Photo ID"));
    let partner = sent.through(PARTNER);
    partner.answer("employed_2", "Ja").await.is(200);
    let page = partner.page().await;
    assert!(page.contains("Lichtbildausweis") && page.contains("Gehaltsabrechnungen"));
    let mail = world.outbox.last_to(PARTNER).text;
    for shared in ["Proof of address", "Your mortgage application"] {
        assert!(!page.contains(shared) && !mail.contains(shared));
        assert!(sent.page().await.contains(shared));
    }
    assert!(mail.contains("Lichtbildausweis"));
    let firms = sent.read().await.to_string();
    assert!(!firms.contains("Lichtbildausweis") && !firms.contains("Einkommen"));
}

#[tokio::test]
async fn a_bulk_send_gives_each_client_the_wording_and_the_month_in_their_language() {
    let world = World::new().await;
    let owner = world.owner().await;
    let mut ids = Vec::new();
    for (number, language) in ["en", "en", "en", "fr", "fr", "es"].into_iter().enumerate() {
        let client = json!({ "email": format!("c{number}@example.test"), "language": language });
        ids.push(owner.post("/v1/clients", client).await.json()["id"].clone());
    }
    let template = starter(&world, "Monthly bookkeeping").await;
    let form = json!({ "template_id": template, "client_ids": ids, "deadline": "2027-02-01" });
    let preview = owner
        .post("/v1/bulk/preview", form.clone())
        .await
        .is(200)
        .json();
    let sent = owner
        .post(
            "/v1/bulk",
            but(
                form,
                json!({ "id": preview["id"], "digest": preview["digest"] }),
            ),
        )
        .await;
    assert!(sent.status < 300, "{}", sent.text());
    world.pass(HOUR).await;
    for (client, title, item) in [
        ("c0", "Books for December 2026", "Sales invoices"),
        ("c4", "Comptabilité : décembre 2026", "Factures de vente"),
        ("c5", "Contabilidad de diciembre 2026", "Facturas emitidas"),
    ] {
        let mail = world.outbox.last_to(&format!("{client}@example.test"));
        assert!(
            mail.subject.starts_with(title) && mail.text.contains(item),
            "{}",
            mail.text
        );
    }
}
