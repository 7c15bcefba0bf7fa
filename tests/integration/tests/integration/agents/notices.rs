//! The asking is rare, and nothing expires unannounced.

use serde_json::json;

use crate::world::{DAY, HOUR, MINUTE, OWNER, Options, World, ask, but, text};

#[tokio::test]
async fn a_digest_announces_a_proposal_and_a_later_one_warns_before_it_expires() {
    let world = World::new().await;
    let id = world.agent().await.propose(ask(&["Passport"])).await;
    world.pass(DAY * 3).await;
    assert_eq!(
        world.outbox.times(OWNER, "1 proposal for you to review"),
        ["Mon 4 Jan 15:00", "Tue 5 Jan 09:00"]
    );
    let warning = world.outbox.last_to(OWNER);
    assert!(warning.subject.contains("expiring soon"));
    assert!(warning.text.contains("Ask Test Client for Passport"));
    assert!(text(&world.approval(&id).await["expires_at"]).starts_with("2027-01-05T10:00"));
    assert!(
        world
            .audited()
            .await
            .contains(&"approval.expired".to_owned())
    );
}

#[tokio::test]
async fn the_clock_skips_the_weekend() {
    let world = World::with(Options {
        start: "2027-01-08T16:00:00Z",
        ..Options::default()
    })
    .await;
    let id = world.agent().await.propose(ask(&["Passport"])).await;
    assert!(text(&world.approval(&id).await["expires_at"]).starts_with("2027-01-11T16:00"));
}

#[tokio::test]
async fn neither_a_short_life_nor_an_outage_expires_one_unannounced() {
    let world = World::new().await;
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "approval_hours": 1 }))
        .await
        .is(200);
    let id = world.agent().await.propose(ask(&["Passport"])).await;
    world.outage(DAY * 2).await;
    assert!(world.approval(&id).await["status"] == "pending");
    assert!(world.outbox.last_to(OWNER).subject.contains("expiring"));
    world.pass(HOUR + MINUTE).await;
    assert_eq!(world.approval(&id).await["status"], "expired");
}

#[tokio::test]
async fn urgency_tells_at_once_and_is_limited() {
    let world = World::new().await;
    let agent = world.agent().await;
    for number in 0..5 {
        agent
            .propose(but(
                ask(&[&format!("Paper {number}")]),
                json!({ "urgent": true }),
            ))
            .await;
    }
    world.settle().await;
    assert_eq!(world.outbox.times(OWNER, "Urgent").len(), 3);
    let link = world
        .outbox
        .last_to(OWNER)
        .text
        .lines()
        .last()
        .unwrap()
        .to_owned();
    world.owner().await.get(&link).await.is(200);
    assert_eq!(
        world
            .owner()
            .await
            .all("/v1/approvals?open=true")
            .await
            .len(),
        5
    );
}

#[tokio::test]
async fn a_day_of_47_actions_interrupts_at_most_3_times_and_takes_at_most_8_decisions() {
    let world = World::with(Options {
        start: "2027-01-04T07:00:00Z",
        ..Options::default()
    })
    .await;
    let to = |name: &str, number: usize| json!({ "recipient": { "email": format!("{name}{number}@example.test") }, "cadence": [] });
    let mut open = Vec::new();
    for number in 0..12 {
        open.push(
            world
                .send_json(but(ask(&["P60"]), to("known", number)))
                .await
                .id,
        );
    }
    let agent = world.trusted_agent(10).await;

    let rows: Vec<_> = (0..30).map(|number| to("batch", number)).collect();
    agent
        .submit(
            "batches",
            json!({ "shared": ask(&["P60"]), "requests": rows }),
        )
        .await;
    let mut decisions = 0;
    let mut interruptions = 0;
    for half_hour in 0..20 {
        if let Some(request) = open.get(half_hour) {
            if half_hour % 6 == 3 {
                agent
                    .follow_up(request, "Our fee of £200 is due too.")
                    .await;
            } else {
                agent.remind(&[request]).await;
            }
        }
        if half_hour % 3 == 1 && half_hour < 15 {
            agent
                .propose(but(
                    but(ask(&["Passport"]), to("new", half_hour / 3)),
                    json!({ "urgent": half_hour == 7 }),
                ))
                .await;
        }
        world.pass(MINUTE * 30).await;
        // The member looks only when told to, and then decides all that waits.
        if world.outbox.to(OWNER).len() > interruptions {
            interruptions = world.outbox.to(OWNER).len();
            for waiting in world
                .owner()
                .await
                .all("/v1/approvals?open=true")
                .await
                .iter()
                .filter(|open| open["status"] == "pending")
            {
                world.approve(&text(&waiting["id"])).await.is(200);
                decisions += 1;
            }
        }
    }

    assert_eq!((interruptions, decisions), (3, 8));
    let trail = world.owner().await.all("/v1/audit").await;
    let count = |kind: &str| trail.iter().filter(|event| event["type"] == kind).count();
    let under_approval = trail
        .iter()
        .filter(|event| event["type"] == "mail.sent" && event["approval_id"].is_string())
        .count();
    assert_eq!(
        (
            count("approval.released"),
            under_approval,
            count("mail.sent")
        ),
        (10, 47, 47 + open.len())
    );
}
