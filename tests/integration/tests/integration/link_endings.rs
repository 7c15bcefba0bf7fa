//! Mail programs take a final `-` or `_` for punctuation, and leave it out of the link.

use sheaf_app::Secret;

use crate::world::{Sent, World, ask, text};

#[test]
fn every_token_ends_in_a_letter_or_digit_and_opens() {
    let secret = Secret::new(b"material");
    for length in 1..=6 {
        for byte in 0..=u8::MAX {
            let payload = vec![byte; length];
            let token = secret.seal("test", &payload);
            assert!(
                token.ends_with(|last: char| last.is_ascii_alphanumeric()),
                "{token}"
            );
            assert_eq!(secret.open("test", &token), Some(payload));
        }
    }
}

#[tokio::test]
async fn a_link_from_the_first_release_opens_with_or_without_its_last_character() {
    const FIRST_RELEASE_LENGTH: usize = 76;
    let world = World::new().await;
    let owner = world.owner().await;
    // One in 32 is such a link.
    for number in 0..1_000 {
        let mut request = ask(&["Passport"]);
        request["recipient"]["email"] = format!("client{number}@example.test").into();
        owner.post("/v1/requests", request.clone()).await.is(201);
        world.settle().await;
        let link = Sent::link_in(&world.outbox.last_to(&text(&request["recipient"]["email"])));
        let as_it_was = &link[..link.rfind('/').unwrap() + 1 + FIRST_RELEASE_LENGTH];
        if let Some(shortened) = as_it_was.strip_suffix(['-', '_']) {
            for link in [&link, as_it_was, shortened] {
                world.nobody().get(link).await.is(200);
            }
            return;
        }
    }
    panic!("no link had such an ending");
}
