//! Writing a request: nothing that is typed is dropped, doubled or sent by mistake.

use serde_json::json;

use crate::world::{World, ask, but, text};

#[tokio::test]
async fn one_page_makes_one_draft_and_going_back_finds_it_and_then_its_request() {
    let world = World::new().await;
    let owner = world.owner().await;
    let typed = [
        ("once", "page"),
        ("email", "client@example.test"),
        ("deadline", "2027-06-30"),
        ("document_title", "Passport"),
        ("document_description", ""),
        ("document_need", "required"),
    ];
    for _ in 0..2 {
        owner.submit("/drafts", &typed).await.is(303);
    }
    let retyped = owner
        .submit("/drafts", &[("once", "page"), ("title", "Retyped")])
        .await
        .is(409)
        .text();
    assert!(retyped.contains("Retyped"));
    assert!(retyped.contains("You last saved it"));
    let [draft] = &owner.all("/v1/drafts").await[..] else {
        panic!("one draft")
    };
    let id = text(&draft["id"]);
    assert!(
        owner
            .get("/requests/new?once=page")
            .await
            .is(303)
            .header("location")
            .ends_with(&id)
    );

    let digest = text(
        &owner
            .get(&format!("/v1/drafts/{id}/preview"))
            .await
            .is(200)
            .json()["digest"],
    );
    owner
        .submit(&format!("/drafts/{id}/send"), &[("digest", &digest)])
        .await
        .is(303);
    for page in [format!("/drafts/{id}"), format!("/drafts/{id}/preview")] {
        let onward = owner.get(&page).await.is(303);
        assert!(
            owner
                .get(onward.header("location"))
                .await
                .text()
                .contains("That draft has been sent")
        );
    }
}

#[tokio::test]
async fn a_template_adds_to_what_is_typed_and_takes_the_place_of_the_one_before() {
    let world = World::new().await;
    let owner = world.owner().await;
    let first = text(&world.templated("First paper").await["template_id"]);
    let second = text(&world.templated("Second paper").await["template_id"]);
    let mut typed = vec![
        ("then", "template"),
        ("message", "My own words"),
        ("applied", &first),
        ("template", &second),
    ];
    for title in ["My own paper", "First paper"] {
        typed.extend([
            ("document_title", title),
            ("document_description", ""),
            ("document_need", "required"),
        ]);
    }
    let page = owner.submit("/drafts", &typed).await.is(200).text();
    let has_row = |title| page.contains(&format!("name=\"document_title\" value=\"{title}\""));
    assert_eq!(
        ["My own paper", "First paper", "Second paper"].map(has_row),
        [true, false, true]
    );
    assert!(page.contains("My own words"));
}

#[tokio::test]
async fn a_mistyped_copy_or_placeholder_is_named_and_nothing_goes() {
    let world = World::new().await;
    let owner = world.owner().await;
    for (change, named) in [
        (
            json!({ "cc": ["Jo <jo@example.test>", "bo.example.test"] }),
            "“bo.example.test” is not an address",
        ),
        (
            json!({ "bcc": ["bo.example.test, Jo <jo@example.test>"] }),
            "“bo.example.test” is not an address",
        ),
        (
            json!({ "title": "Books for {lastmonth}" }),
            "cannot fill in {lastmonth}",
        ),
        (
            json!({ "message": "For {{month}}" }),
            "cannot fill in {{month}}",
        ),
        (
            json!({ "documents": [{ "title": "P60 for {tax year}" }] }),
            "cannot fill in {tax year}",
        ),
    ] {
        let refusal = owner
            .post("/v1/requests", but(ask(&["Passport"]), change))
            .await
            .fails_with(422, "invalid");
        assert!(
            text(&refusal.json()["detail"]).contains(named),
            "{}",
            refusal.text()
        );
    }
    let fine =
        json!({ "cc": ["Test, Jo <jo@example.test>"], "message": "Set {1, 2} for { Last_Month }" });
    assert_eq!(
        owner
            .post("/v1/requests", but(ask(&["Passport"]), fine))
            .await
            .is(201)
            .json()["message"],
        "Set {1, 2} for December 2026"
    );
}
