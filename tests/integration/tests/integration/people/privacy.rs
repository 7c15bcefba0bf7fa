//! Nobody sees or touches what is another's own.

use serde_json::json;
use sheaf_app::ports::Files;
use sheaf_domain::findings::{CheckInput, Findings};

use super::{OWN, PARTNERS, SHARED, both, joint};
use crate::world::{World, but, text};

#[tokio::test]
async fn anothers_items_are_not_there() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    second.answer("debts", "A gambling debt").await.is(200);
    let decree = second
        .upload(PARTNERS, "decree absolute.pdf", b"%PDF-1.4 decree")
        .await;
    let own = first.upload_pdf(OWN).await;

    let page = first.page().await;
    for hidden in [
        "Divorce",
        "decree",
        "debts",
        "gambling",
        "partner@",
        &first.documents[PARTNERS],
    ] {
        assert!(!page.contains(hidden), "{hidden}");
    }
    first.announce(PARTNERS, "a.pdf", 9).await.is(404);
    first.answer("debts", "None").await.is(404);
    first.complete(&decree).await.is(404);
    let theirs = first.documents[PARTNERS].as_str();
    for form in [
        &[("action", "remove"), ("file", &decree)][..],
        &[("action", "keep"), ("file", &decree)],
        &[("action", "move"), ("file", &own), ("document", theirs)],
        &[
            ("action", "move"),
            ("file", &decree),
            ("document", &first.documents[OWN]),
        ],
        &[
            ("action", "unavailable"),
            ("document", theirs),
            ("reason", "No"),
        ],
        &[("action", "all_sent"), ("document", theirs)],
        &[("action", "message"), ("item", theirs), ("text", "Hello")],
    ] {
        first.press(form).await.is(404);
    }
}

#[tokio::test]
async fn under_a_shared_document_a_file_shows_only_who_sent_it_and_only_they_remove_it() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    let bill = second
        .upload_checked(SHARED, "my secret flat.pdf", "bill", Findings::default())
        .await;
    let page = first.page().await;
    assert!(page.contains("Sent by Zebulon Quixote"));
    assert!(
        !page.contains("secret flat")
            && !page.contains("thumbnail")
            && !page.contains("data-sha256")
    );
    let thumbnail = |link: &str| format!("{link}/files/{bill}/thumbnail");
    first.client.get(&thumbnail(&first.link)).await.is(404);
    second.client.get(&thumbnail(&second.link)).await.is(303);

    first
        .press(&[("action", "remove"), ("file", &bill)])
        .await
        .is(404);
    second
        .press(&[("action", "remove"), ("file", &bill)])
        .await
        .is(303);
    assert!(!first.page().await.contains("secret flat"));
    first
        .press(&[("action", "put_back"), ("file", &bill)])
        .await
        .is(404);
}

#[tokio::test]
async fn advice_gives_nothing_of_anothers_away_though_the_firm_has_it() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    second
        .upload_checked(PARTNERS, "a.pdf", "same", Findings::default())
        .await;
    first
        .upload_checked(OWN, "b.pdf", "same", Findings::default())
        .await;
    assert!(!first.page().await.contains("data-advice"));
    let flag = &first.read().await["documents"][OWN]["files"][0]["check"]["flags"][0];
    assert!(text(&flag["message"]).contains("Divorce decree (Zebulon Quixote)"));

    let page = world
        .owner()
        .await
        .get(&format!("/requests/{}", first.id))
        .await
        .text();
    let reasons = page
        .split("<textarea")
        .skip(1)
        .filter_map(|rest| rest.split_once("</textarea>"));
    assert!(
        reasons
            .into_iter()
            .all(|(suggested, _)| !suggested.contains("Divorce"))
    );
}

#[tokio::test]
async fn the_check_is_told_the_owners_name_and_only_what_the_sender_sees() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    for (sender, document, person, other) in [
        (&second, PARTNERS, "Zebulon Quixote", "Gas bill"),
        (&first, SHARED, "Ann Lee and Zebulon Quixote", "Passport"),
    ] {
        sender.put(document, "a.pdf", b"%PDF-1.4").await;
        let key = world.next_arrival().unwrap().check_input();
        let bytes = world
            .files
            .read(&key, None)
            .await
            .unwrap()
            .unwrap()
            .into_bytes()
            .await
            .unwrap();
        let input: CheckInput = serde_json::from_slice(&bytes).unwrap();
        assert_eq!(input.person.as_deref(), Some(person));
        assert_eq!(
            input.others.iter().map(|it| &it.title).collect::<Vec<_>>(),
            [other]
        );
    }
}

#[tokio::test]
async fn what_depends_on_ones_own_answer_is_ones_own() {
    let world = World::new().await;
    let depending = |person| {
        let only_if = json!({ "question": "debts", "is": "Yes" });
        let documents = json!([{ "title": "Gas bill" }, { "title": "Loan", "only_if": only_if, "person": person }]);
        but(joint(), json!({ "documents": documents }))
    };
    let refused = world
        .owner()
        .await
        .post("/v1/requests", depending(Some(0)))
        .await
        .is(422)
        .json();
    assert_eq!(refused["errors"][0]["field"], "documents[1].only_if");

    let first = world.send_json(depending(None)).await;
    let second = first.through(super::PARTNER);
    second.answer("debts", "Yes").await.is(200);
    assert!(second.page().await.contains("Loan") && !first.page().await.contains("Loan"));
}
