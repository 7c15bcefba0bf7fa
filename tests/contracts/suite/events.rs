//! Events in the shapes that AWS documents, and what the functions take from them.

use serde_json::{Value, json};
use sheaf_app::{files::FileAddress, mail::MailEvent, ports::MailTag};
use sheaf_aws::lambda::{Occurrence, Trigger, WorkerCall};
use sheaf_domain::request::Undeliverable;

use crate::samples::{key, mail, new_id};

fn occurrences(event: Value) -> Vec<Occurrence> {
    serde_json::from_value::<Trigger>(event)
        .unwrap()
        .occurrences()
}

fn from_topic(message: &str) -> Vec<Occurrence> {
    occurrences(
        json!({"Records": [{"EventSource": "aws:sns", "Sns": {"Type": "Notification", "Message": message}}]}),
    )
}

fn from_ses(tag: MailTag, kind: &str, details: Value) -> Option<MailEvent> {
    let tags = json!({"ses:configuration-set": ["set"], "sheaf": [tag.to_string()]});
    let mail = json!({"messageId": "id-1", "destination": ["\"A Client\" <Client@example.org>"], "tags": tags});
    let message = json!({"eventType": kind, "mail": mail, kind.to_lowercase(): details});
    from_topic(&message.to_string())
        .pop()
        .map(|occurrence| match occurrence {
            Occurrence::Mail(found, event) if found == tag => event,
            other => panic!("{other:?}"),
        })
}

#[test]
fn a_stream_record_names_its_row() {
    let change =
        json!({"Keys": {"pk": {"S": "partition"}, "sk": {"S": "job"}}, "SequenceNumber": "111"});
    let event = json!({"Records": [{"eventName": "INSERT", "eventSource": "aws:dynamodb", "dynamodb": change}]});
    assert_eq!(
        occurrences(event),
        [Occurrence::JobWritten {
            row: key("job"),
            sequence: "111".to_owned()
        }]
    );
}

#[test]
fn only_uploads_and_findings_count_in_storage() {
    let address = FileAddress {
        workspace: new_id(),
        request: new_id(),
        file: new_id(),
    };
    let keys = [
        address.original().0.replace('/', "%2F"),
        address.preview(1).0,
        address.findings().0,
        "uploads/a+b".into(),
    ];
    let records =
        keys.map(|key| json!({"eventSource": "aws:s3", "s3": {"object": {"key": key, "size": 1}}}));
    assert_eq!(
        occurrences(json!({"Records": records})),
        [Occurrence::Uploaded(address), Occurrence::Checked(address)]
    );
}

#[test]
fn the_trial_messages_of_s3_and_ses_are_let_pass() {
    assert_eq!(
        occurrences(json!({"Service": "Amazon S3", "Event": "s3:TestEvent", "Bucket": "bucket"})),
        []
    );
    assert_eq!(
        from_topic("Successfully validated SNS topic for Amazon SES event publishing."),
        []
    );
}

#[test]
fn an_unknown_event_fails_instead_of_vanishing() {
    assert_eq!(
        occurrences(json!({"task": "sweep"})),
        [Occurrence::Called(WorkerCall::Sweep)]
    );
    assert!(serde_json::from_value::<Trigger>(json!({"task": "swep"})).is_err());
}

#[test]
fn ses_settles_a_mail_by_its_tag() {
    let tag = mail().tag;
    let accepted = MailEvent::Accepted {
        provider_id: "id-1".to_owned(),
    };
    assert_eq!(from_ses(tag, "Send", json!({})), Some(accepted.clone()));
    assert_eq!(
        from_ses(
            tag,
            "Delivery",
            json!({"recipients": ["client@example.org"]})
        ),
        Some(accepted)
    );
    assert!(matches!(
        from_ses(tag, "Reject", json!({"reason": "Bad content"})),
        Some(MailEvent::Rejected { .. })
    ));
}

#[test]
fn only_a_lasting_bounce_or_a_real_complaint_stops_the_address_written_to() {
    let tag = mail().tag;
    let stop = |cause| {
        Some(MailEvent::Undeliverable {
            address: "client@example.org".parse().unwrap(),
            cause,
        })
    };
    let bounce = |kind| json!({"bounceType": kind, "bouncedRecipients": [{"emailAddress": "forwarded@example.net"}]});
    assert_eq!(
        from_ses(tag, "Bounce", bounce("Permanent")),
        stop(Undeliverable::Bounce)
    );
    assert_eq!(from_ses(tag, "Bounce", bounce("Transient")), None);
    assert_eq!(
        from_ses(tag, "Complaint", json!({})),
        stop(Undeliverable::Complaint)
    );
    assert_eq!(
        from_ses(
            tag,
            "Complaint",
            json!({"complaintFeedbackType": "not-spam"})
        ),
        None
    );
}

fn transient_bounce(recipient: Value) -> Option<MailEvent> {
    from_ses(
        mail().tag,
        "Bounce",
        json!({"bounceType": "Transient", "bouncedRecipients": [recipient]}),
    )
}

#[test]
fn a_mistyped_domain_is_a_bounce_although_ses_calls_it_transient() {
    let address = "client@example.org".parse().unwrap();
    let dead = MailEvent::Undeliverable {
        address,
        cause: Undeliverable::Bounce,
    };
    assert_eq!(
        transient_bounce(json!({"action": "failed", "status": "5.4.4"})),
        Some(dead)
    );
    assert_eq!(
        transient_bounce(json!({"action": "delayed", "status": "4.4.4"})),
        None
    );
}

#[test]
fn a_full_mailbox_fails_the_one_mail_and_an_out_of_office_reply_does_not() {
    let full = transient_bounce(json!({"action": "failed", "status": "5.2.2"}));
    assert!(matches!(full, Some(MailEvent::Rejected { .. })));
    assert_eq!(
        transient_bounce(json!({"emailAddress": "client@example.org"})),
        None
    );
}
