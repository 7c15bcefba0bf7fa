use std::sync::Arc;

use sheaf_app::ports::{Mailer, OutgoingMail, SystemClock};
use sheaf_aws::{Account, Pace, Ses};
use sheaf_domain::request::Delivery;
use sheaf_embedded::Sqlite;
use tokio::net::TcpSocket;

use super::{Canned, Reply};
use crate::{emulator::account_at, samples::mail};

const SEND: &str = "Action=SendRawEmail";

fn error(status: u16, code: &str) -> Reply {
    error_saying(status, code, "")
}

fn error_saying(status: u16, code: &str, message: &str) -> Reply {
    let error =
        format!("<Error><Code>{code}</Code><Message>{message} quotes an address</Message></Error>");
    Reply::With(status, format!("<ErrorResponse>{error}</ErrorResponse>"))
}

fn accepted() -> Reply {
    let result = "<SendRawEmailResult><MessageId>id-1</MessageId></SendRawEmailResult>";
    Reply::With(
        200,
        format!("<SendRawEmailResponse>{result}</SendRawEmailResponse>"),
    )
}

async fn send_through(account: &Account, mail: &OutgoingMail) -> Delivery {
    let folder = tempfile::tempdir().unwrap();
    let pace = Pace::new(
        Arc::new(Sqlite::open(&folder.path().join("db")).unwrap()),
        Arc::new(SystemClock),
    );
    Ses::new(
        account,
        "documents@example.com".parse().unwrap(),
        "set".to_owned(),
        pace,
    )
    .send(mail)
    .await
}

async fn send(reply: Reply) -> Delivery {
    let canned = Canned::new([(SEND, reply), (SEND, accepted())]).await;
    let delivery = send_through(&canned.account(), &mail()).await;
    assert_eq!(
        canned.calls_with(SEND).len(),
        1,
        "a mail is handed over once"
    );
    assert!(!format!("{delivery:?}").contains("quotes an address"));
    delivery
}

#[tokio::test]
async fn a_mail_is_tagged_and_goes_through_the_configuration_set() {
    let canned = Canned::new([(SEND, accepted())]).await;
    let mail = mail();
    let delivery = send_through(&canned.account(), &mail).await;
    assert_eq!(
        delivery,
        Delivery::Accepted {
            provider_id: Some("id-1".to_owned())
        }
    );
    let call = &canned.calls_with(SEND)[0];
    assert!(call.contains(&format!(
        "Tags.member.1.Name=sheaf&Tags.member.1.Value={}",
        mail.tag
    )));
    assert!(call.contains("ConfigurationSetName=set"));
}

#[tokio::test]
async fn without_a_definite_answer_the_outcome_is_unknown() {
    for reply in [
        Reply::Dropped,
        error(500, "InternalFailure"),
        error(503, "ServiceUnavailable"),
    ] {
        assert_eq!(send(reply).await, Delivery::Unknown);
    }
}

#[tokio::test]
async fn trouble_with_the_account_pauses_the_mailer_and_says_which() {
    for (reply, cause) in [
        (
            error_saying(400, "Throttling", "Maximum sending rate exceeded."),
            "in a second",
        ),
        (
            error_saying(400, "Throttling", "Daily message quota exceeded."),
            "quota",
        ),
        (
            error_saying(400, "MessageRejected", "Email address is not verified."),
            "not verified",
        ),
        (
            error_saying(400, "MessageRejected", "Sending paused for this account."),
            "paused",
        ),
        (error(400, "AccountSendingPausedException"), "paused"),
        (
            error(400, "ConfigurationSetSendingPausedException"),
            "paused",
        ),
        (
            error(400, "MailFromDomainNotVerifiedException"),
            "not set up",
        ),
        (error(403, "AccessDenied"), "not set up"),
    ] {
        let delivery = send(reply).await;
        assert!(
            matches!(&delivery, Delivery::Paused { reason } if reason.contains(cause)),
            "{delivery:?}"
        );
    }
}

#[tokio::test]
async fn a_refused_mail_is_not_tried_again() {
    for reply in [
        error(400, "MessageRejected"),
        error(400, "InvalidParameterValue"),
    ] {
        assert!(matches!(send(reply).await, Delivery::Rejected { .. }));
    }
}

#[tokio::test]
async fn a_mail_that_never_left_pauses_the_mailer() {
    // Bound, so that the port is nobody else's, but not listening.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let account = account_at(Some(&format!("http://{}", socket.local_addr().unwrap())));
    assert!(matches!(
        send_through(&account, &mail()).await,
        Delivery::Paused { .. }
    ));
}
