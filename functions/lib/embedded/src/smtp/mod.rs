//! Mail through an SMTP server.
//!
//! It gives the commands one by one, since what a failure means depends on how far the mail had got.

mod refusal;
mod server;

use std::{
    error::Error as _,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use lettre::{
    Address,
    transport::smtp::{
        self,
        client::AsyncSmtpConnection,
        commands::{Data, Mail, Rcpt},
        extension::{ClientId, MailParameter},
    },
};
use sheaf_app::ports::{Mailer, OutgoingMail, PortError};
use sheaf_domain::request::Delivery;
use tokio::time::{Instant, timeout, timeout_at};

use self::{
    refusal::{SmtpRefusal, Step},
    server::Server,
};
use crate::message;

/// Together these stay within a job's lease.
const REUSING: Duration = Duration::from_secs(3);
const CONNECTING: Duration = Duration::from_secs(15);
const ADDRESSING: Duration = Duration::from_secs(35);
const SENDING: Duration = Duration::from_secs(60);
const LEAVING: Duration = Duration::from_secs(1);

pub struct Smtp {
    server: Server,
    from: Option<Address>,
    /// Kept for the next mail, since providers limit sign-ins too. Each with the name that it greeted under.
    idle: Mutex<Vec<(ClientId, AsyncSmtpConnection)>>,
}

/// Why a step did not succeed.
enum Failure {
    Refused(SmtpRefusal),
    Broken(String),
}

impl Smtp {
    /// Takes `smtps://` or `smtp://`. The latter must offer STARTTLS, unless it is on this machine.
    ///
    /// Without `from`, mail comes from the user name if that is an address, else from the member who sent the request.
    pub fn new(url: &str, from: Option<&str>) -> Result<Self, PortError> {
        let server = Server::parse(url)?;
        let from = match from {
            Some(from) => Some(from.parse().map_err(PortError::other)?),
            None => server.user.parse().ok(),
        };
        Ok(Self {
            server,
            from,
            idle: Mutex::default(),
        })
    }

    async fn deliver(&self, mail: &OutgoingMail) -> Result<Delivery, PortError> {
        let to: Address = mail.to.email.as_str().parse().map_err(PortError::other)?;
        let member = mail.reply_to.as_ref().unwrap_or(&mail.to.email);
        let from = self
            .from
            .clone()
            .map_or_else(|| member.as_str().parse(), Ok)
            .map_err(PortError::other)?;
        let message = message::compose(mail, &from)?;

        let name = self.server.greeting_for(&from);
        let mut connection = match self.connection(&name).await {
            Ok(connection) => connection,
            Err(failure) => return Ok(failure.at(Step::Sender)),
        };
        match converse(&mut connection, from, to, &message.formatted()).await {
            Ok(()) => {
                self.idle().push((name, connection));
                let provider_id = message.headers().get_raw("Message-ID").map(str::to_owned);
                Ok(Delivery::Accepted { provider_id })
            }
            Err(undelivered) => {
                // Only a courtesy, so it is not waited for long.
                timeout(LEAVING, connection.abort())
                    .await
                    .unwrap_or_default();
                Ok(undelivered)
            }
        }
    }

    async fn connection(&self, name: &ClientId) -> Result<AsyncSmtpConnection, Failure> {
        let idle = self.idle().pop();
        if let Some((greeted_as, mut connection)) = idle
            && greeted_as == *name
            && timeout(REUSING, connection.test_connected()).await == Ok(true)
        {
            return Ok(connection);
        }
        by(Instant::now() + CONNECTING, self.server.connect(name)).await
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(ClientId, AsyncSmtpConnection)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Mailer for Smtp {
    async fn send(&self, mail: &OutgoingMail) -> Delivery {
        self.deliver(mail)
            .await
            .unwrap_or_else(|fault| Delivery::Rejected {
                reason: fault.to_string(),
            })
    }
}

async fn converse(
    connection: &mut AsyncSmtpConnection,
    from: Address,
    to: Address,
    message: &[u8],
) -> Result<(), Delivery> {
    let is_ascii = from.user().is_ascii() && from.domain().is_ascii();
    let options = if is_ascii {
        Vec::new()
    } else {
        vec![MailParameter::SmtpUtfEight]
    };
    let limit = Instant::now() + ADDRESSING;
    let sender = connection.command(Mail::new(Some(from), options));
    by(limit, sender)
        .await
        .map_err(|failure| failure.at(Step::Sender))?;
    let recipient = connection.command(Rcpt::new(to, Vec::new()));
    by(limit, recipient)
        .await
        .map_err(|failure| failure.at(Step::Recipient))?;
    by(limit, connection.command(Data))
        .await
        .map_err(|failure| failure.at(Step::Content))?;
    match by(Instant::now() + SENDING, connection.message(message)).await {
        Ok(reply) if u16::from(reply.code()) < 300 => Ok(()),
        Err(Failure::Refused(refusal)) => Err(refusal.meaning(Step::Content)),
        // Only from here on can the server have a mail that it has not answered for.
        Ok(_) | Err(Failure::Broken(_)) => Err(Delivery::Unknown),
    }
}

async fn by<T>(
    limit: Instant,
    step: impl Future<Output = Result<T, smtp::Error>>,
) -> Result<T, Failure> {
    let silence = |_| Failure::Broken("The mail server does not answer.".to_owned());
    timeout_at(limit, step)
        .await
        .map_err(silence)?
        .map_err(|error| {
            let words = error.source().map(ToString::to_string).unwrap_or_default();
            match error.status() {
                Some(code) => Failure::Refused(SmtpRefusal {
                    code: code.into(),
                    words,
                }),
                None => {
                    Failure::Broken(format!("The connection to the mail server failed: {words}"))
                }
            }
        })
}

impl Failure {
    /// For a step before the mail itself was given.
    fn at(self, step: Step) -> Delivery {
        match self {
            Self::Refused(refusal) => refusal.meaning(step),
            Self::Broken(reason) => Delivery::Paused { reason },
        }
    }
}
