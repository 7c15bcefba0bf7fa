//! Deliveries are retried with back-off, and logged.

use serde_json::json;

use crate::world::{DAY, HOUR, World, text};

#[tokio::test]
async fn a_delivery_is_retried_until_it_arrives_or_is_given_up_and_holds_no_personal_data() {
    for (failures, attempts, is_delivered) in [(2, 3, true), (100, 8, false)] {
        let world = World::new().await;
        let webhook = world
            .owner()
            .await
            .post(
                "/v1/webhooks",
                json!({ "url": "https://hooks.example.test/in" }),
            )
            .await
            .is(201)
            .json();
        *world.receiver.failures.lock().unwrap() = failures;
        world.send(&["Passport"]).await.upload_pdf(0).await;
        world.pass(HOUR / 30).await;
        assert_eq!(world.receiver.bodies.lock().unwrap().len(), 2);
        world.pass(DAY * 2).await;

        let log = world
            .owner()
            .await
            .all(&format!("/v1/webhooks/{}/deliveries", text(&webhook["id"])))
            .await;
        let [delivery] = &log[..] else {
            panic!("{log:?}")
        };
        assert_eq!(
            (
                delivery["attempts"].as_array().unwrap().len(),
                &delivery["is_delivered"]
            ),
            (attempts, &json!(is_delivered))
        );
        let body = world.receiver.bodies.lock().unwrap()[0].clone();
        assert!(body.contains("\"type\":\"file.received\""));
        assert!(!body.contains("scan.pdf"));
        assert!(!body.contains('@'));
    }
}
