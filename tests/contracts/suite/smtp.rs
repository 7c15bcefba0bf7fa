//! The SMTP adapter, against a server on loopback that answers as it is told.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use sheaf_app::ports::Mailer;
use sheaf_domain::request::Delivery;
use sheaf_embedded::Smtp;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    time::timeout,
};

use crate::samples::mail;

const GREETING: &str = "(greeting)";
const END: &str = ".";
const HANG_UP: &str = "(hang up)";

/// Takes every mail, except that it gives `reply` to the command that starts with `at`.
#[derive(Clone)]
struct Server {
    at: &'static str,
    reply: &'static str,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Server {
    fn answering(at: &'static str, reply: &'static str) -> Self {
        Self {
            at,
            reply,
            heard: Arc::default(),
        }
    }

    fn willing() -> Self {
        Self::answering("(nothing)", "")
    }

    /// `url` has `HOST` where the server's address goes.
    async fn mailer(&self, url: &str) -> Smtp {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = url.replace("HOST", &listener.local_addr().unwrap().to_string());
        let server = self.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(server.clone().talk(stream));
            }
        });
        Smtp::new(&url, None).unwrap()
    }

    async fn talk(self, stream: TcpStream) -> Option<()> {
        let (reader, mut writer) = stream.into_split();
        let mut lines = BufReader::new(reader).lines();
        let mut command = GREETING.to_owned();
        loop {
            let reply = match command.split(' ').next()? {
                _ if command.starts_with(self.at) => self.reply,
                GREETING => "220 Ready",
                "EHLO" => "250-Hello\r\n250 AUTH PLAIN",
                "AUTH" => "235 Welcome",
                "DATA" => "354 Go on",
                _ => "250 OK",
            };
            self.heard.lock().unwrap().push(command);
            if reply == HANG_UP {
                return None;
            }
            writer
                .write_all(format!("{reply}\r\n").as_bytes())
                .await
                .ok()?;
            command = lines.next_line().await.ok()??;
            while reply.starts_with("354") && command != END {
                command = lines.next_line().await.ok()??;
            }
        }
    }

    fn heard(&self, start: &str) -> Vec<String> {
        self.heard
            .lock()
            .unwrap()
            .iter()
            .filter(|command| command.starts_with(start))
            .cloned()
            .collect()
    }
}

const URL: &str = "smtp://documents%40firm.example:p%23ss@HOST";

async fn send(mailer: &Smtp) -> Delivery {
    timeout(Duration::from_secs(120), mailer.send(&mail()))
        .await
        .unwrap()
}

async fn outcome(at: &'static str, reply: &'static str) -> Delivery {
    send(&Server::answering(at, reply).mailer(URL).await).await
}

#[tokio::test]
async fn trouble_with_the_account_or_its_pace_is_a_pause_in_the_servers_words() {
    for (at, reply) in [
        (GREETING, "554 No service"),
        ("EHLO", "421 4.7.0 Come back later"),
        ("AUTH", "535 5.7.8 Wrong password"),
        ("MAIL", "530 5.7.57 Sign in first"),
        ("MAIL", "550 5.1.1 No such sender"),
        ("MAIL", "451 Slow down"),
        ("RCPT", "451 Slow down"),
        ("RCPT", "450 4.7.1 Too much mail from you"),
        ("RCPT", "554 5.7.1 <a@example.org>: Relay access denied"),
        ("RCPT", "554 5.7.1 Client host rejected"),
        ("RCPT", "550 5.1.0 Sender address rejected: user unknown"),
        ("RCPT", "550 Relaying not permitted"),
        ("DATA", "550 5.4.5 Enough for today"),
        (END, "550 5.4.5 Enough for today"),
        (END, "451 4.7.1 Slow down"),
        (END, "554 5.2.0 SubmissionQuotaExceededException"),
        (END, "554 Message rejected: Email address is not verified"),
    ] {
        assert_eq!(
            outcome(at, reply).await,
            Delivery::Paused {
                reason: reply.to_owned()
            },
            "at {at}"
        );
    }
}

#[tokio::test]
async fn a_dead_address_is_a_bounce() {
    for (at, reply) in [
        ("RCPT", "550 5.1.1 User unknown in relay recipient table"),
        ("RCPT", "550 5.1.2 Bad domain"),
        ("RCPT", "550 5.1.10 Null MX"),
        ("RCPT", "550 5.2.1 Disabled"),
        ("RCPT", "550 5.4.4 No route"),
        ("RCPT", "550 <sender@limit.example>: no such user"),
        (END, "550 5.1.1 Nobody here"),
    ] {
        assert_eq!(
            outcome(at, reply).await,
            Delivery::Bounced {
                reason: reply.to_owned()
            },
            "at {at}"
        );
    }
}

#[tokio::test]
async fn trouble_with_one_mail_is_that_mails_alone() {
    for reply in [
        "450 4.2.0 Greylisted",
        "451 4.7.1 Greylisting in action",
        "452 4.2.2 Over quota",
        "450 Busy",
    ] {
        assert_eq!(
            outcome("RCPT", reply).await,
            Delivery::Deferred {
                reason: reply.to_owned()
            }
        );
    }
    for (at, reply) in [
        ("RCPT", "552 5.2.2 Over quota"),
        ("RCPT", "552 Mailbox over quota"),
        ("RCPT", "550 5.7.1 This recipient is blocked"),
        (END, "552 5.3.4 Over the size limit"),
        (END, "550 5.7.1 This looks like spam"),
    ] {
        assert_eq!(
            outcome(at, reply).await,
            Delivery::Rejected {
                reason: reply.to_owned()
            },
            "at {at}"
        );
    }
}

#[tokio::test]
async fn a_lost_connection_is_an_unknown_outcome_only_once_the_mail_was_given() {
    for at in [GREETING, "EHLO", "AUTH", "MAIL", "RCPT", "DATA"] {
        let delivery = outcome(at, HANG_UP).await;
        assert!(
            matches!(delivery, Delivery::Paused { .. }),
            "{delivery:?} at {at}"
        );
    }
    assert_eq!(outcome(END, HANG_UP).await, Delivery::Unknown);
}

#[tokio::test]
async fn it_greets_with_the_from_domain_unless_the_url_names_another() {
    for (path, greeting) in [
        ("", "EHLO firm.example"),
        ("/mail.firm.example", "EHLO mail.firm.example"),
    ] {
        let server = Server::willing();
        send(&server.mailer(&format!("{URL}{path}")).await).await;
        assert_eq!(server.heard("EHLO"), [greeting]);
    }
}

#[tokio::test]
async fn it_signs_in_once_for_many_mails_and_again_if_the_server_has_hung_up() {
    for (server, sign_ins) in [
        (Server::willing(), 1),
        (Server::answering("NOOP", HANG_UP), 3),
    ] {
        let mailer = server.mailer(URL).await;
        for _ in 0..3 {
            assert!(matches!(
                send(&mailer).await,
                Delivery::Accepted {
                    provider_id: Some(_)
                }
            ));
        }
        let decoded = "AUTH PLAIN AGRvY3VtZW50c0BmaXJtLmV4YW1wbGUAcCNzcw==";
        assert_eq!(server.heard("AUTH"), vec![decoded; sign_ins]);
        assert_eq!(server.heard(END).len(), 3);
    }
}

#[tokio::test]
async fn no_password_goes_to_a_server_that_lacks_the_tls_asked_for() {
    for url in [
        format!("{URL}?tls=required"),
        URL.replace("smtp:", "smtps:"),
    ] {
        let server = Server::willing();
        assert!(matches!(
            send(&server.mailer(&url).await).await,
            Delivery::Paused { .. }
        ));
        assert!(server.heard("AUTH").is_empty());
    }
}
