//! Sorting the list of requests, and doing one thing to several.

use serde_json::json;
use sheaf_app::exports::ArchiveDelivery;

use crate::world::{Options, PDF, SECOND, Sent, World, ask, but};

async fn three(world: &World) -> [Sent<'_>; 3] {
    let send = async |name: &str, deadline: &str| {
        let to =
            json!({ "email": format!("{}@example.test", &name[name.len() - 2..]), "name": name });
        world
            .send_json(but(
                ask(&["Passport"]),
                json!({ "recipient": to, "deadline": deadline }),
            ))
            .await
    };
    [
        send("Émile", "2027-03-01").await,
        send("Zoya", "2027-01-20").await,
        send("ann", "2027-02-01").await,
    ]
}

#[tokio::test]
async fn the_list_sorts_both_ways_whatever_the_case_and_accents() {
    let world = World::new().await;
    three(&world).await;
    for (query, wanted) in [
        ("sort=client", ["ann", "Émile", "Zoya"]),
        ("sort=deadline", ["Zoya", "ann", "Émile"]),
        ("sort=deadline&reversed=true", ["Émile", "ann", "Zoya"]),
    ] {
        let page = world
            .owner()
            .await
            .get(&format!("/requests?{query}"))
            .await
            .is(200)
            .text();
        let places = wanted.map(|name| page.find(&format!("<strong>{name}<")).unwrap());
        assert!(places.is_sorted(), "{query}");
    }
}

#[tokio::test]
async fn a_selection_is_named_first_and_each_outcome_is_told() {
    let world = World::new().await;
    let [late, stopped, plain] = three(&world).await;
    stopped.press(&[("action", "stop_reminders")]).await.is(303);
    let owner = world.owner().await;
    let asking = owner
        .get(&format!(
            "/requests/selected?do=remind&request={}",
            plain.id
        ))
        .await
        .is(200)
        .text();
    assert!(asking.contains("<strong>ann<") && !asking.contains("Zoya"));
    let act = async |fields: &[(&str, &str)]| {
        let ticked = [&late, &stopped, &plain].map(|sent| ("request", sent.id.as_str()));
        owner
            .submit("/requests/selected", &[fields, &ticked].concat())
            .await
    };

    let report = act(&[("do", "remind")]).await.is(200).text();
    assert!(
        report.contains("queued for 2 of 3 requests")
            && report.contains("has stopped the reminders")
    );
    world.pass(SECOND).await;
    assert!(
        act(&[("do", "remind")])
            .await
            .text()
            .contains("queued for 0 of 3")
    );
    assert_eq!(world.outbox.times("nn@example.test", "Reminder").len(), 1);

    act(&[("do", "extend"), ("deadline", "soon")]).await.is(422);
    act(&[("do", "extend"), ("deadline", "2027-02-15")])
        .await
        .is(200);
    assert_eq!(late.read().await["deadline"], "2027-03-01");
    assert_eq!(stopped.read().await["deadline"], "2027-02-15");
}

#[tokio::test]
async fn a_selection_downloads_as_one_zip_on_either_back_end() {
    for archives in [ArchiveDelivery::Streamed, ArchiveDelivery::Stored] {
        let world = World::with(Options {
            archives,
            ..Options::default()
        })
        .await;
        let [first, second, _] = three(&world).await;
        second.upload_pdf(0).await;
        let owner = world.owner().await;
        let address = format!(
            "/requests/selected/archive?request={}&request={}",
            first.id, second.id
        );
        let mut zip = owner.get(&address).await;
        if archives == ArchiveDelivery::Stored {
            world.settle().await;
            zip = world
                .nobody()
                .get(owner.get(&address).await.is(303).header("location"))
                .await;
        }
        let zip = zip.is(200).unzipped();
        assert_eq!(zip["02 Zoya - Passport/01 Passport/scan.pdf"], PDF);
        assert_eq!(zip.len(), 3);
    }
}
