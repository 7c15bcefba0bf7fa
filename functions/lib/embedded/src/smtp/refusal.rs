//! Whose trouble a server's refusal is: the sender's, the recipient's or this one mail's.
//!
//! The step and the enhanced status (RFC 3463) decide where they can. Servers use the general statuses for
//! anything, so then the words do.

use sheaf_domain::request::Delivery;

const OF_THE_ACCOUNT: [&str; 13] = [
    "authenticat",
    "credit",
    "limit",
    "not verified",
    "quota",
    "relay",
    "sendas",
    "sender",
    "suspended",
    "throttl",
    "too fast",
    "too many",
    "too much",
];
const OF_NO_SUCH_ADDRESS: [&str; 9] = [
    "invalid address",
    "invalid recipient",
    "mailbox unavailable",
    "no such",
    "not exist",
    "not found",
    "unknown",
    "unroutable",
    "unrouteable",
];
const OF_ONE_MAILBOX: [&str; 4] = ["graylist", "greylist", "mailbox", "message size"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Connecting, greeting, signing in and naming the sender.
    Sender,
    Recipient,
    Content,
}

pub struct SmtpRefusal {
    pub code: u16,
    pub words: String,
}

#[derive(Clone, Copy)]
enum Blame {
    Account,
    NoSuchAddress,
    ThisMail,
}

impl SmtpRefusal {
    pub fn meaning(&self, step: Step) -> Delivery {
        let reason = format!("{} {}", self.code, self.words);
        match self.blame(step) {
            Blame::Account => Delivery::Paused { reason },
            _ if self.is_passing() => Delivery::Deferred { reason },
            Blame::NoSuchAddress => Delivery::Bounced { reason },
            Blame::ThisMail => Delivery::Rejected { reason },
        }
    }

    fn blame(&self, step: Step) -> Blame {
        // Closing down, and the codes for signing in.
        if step == Step::Sender || matches!(self.code, 421 | 432 | 454 | 530 | 534 | 535 | 538) {
            return Blame::Account;
        }
        let is_at_recipient = step == Step::Recipient;
        match self.status() {
            // The sender's address, and the daily limits of Microsoft and Google.
            Some((1, 7 | 8 | 90) | (4, 5)) => Blame::Account,
            Some((1, 1 | 2 | 3 | 6 | 10)) => Blame::NoSuchAddress,
            // A mailbox that is shut or full, a mail that is too big, and content that cannot be carried.
            Some((2, 1)) => Blame::NoSuchAddress,
            Some((2, 2 | 3) | (3, 4) | (6, _)) => Blame::ThisMail,
            _ if self.says(&OF_THE_ACCOUNT) && !self.says(&OF_ONE_MAILBOX) => Blame::Account,
            // Policy, before any content was seen, and not said to be about the recipient.
            Some((7, _))
                if is_at_recipient && !self.says(&["recipient"]) && !self.says(&OF_ONE_MAILBOX) =>
            {
                Blame::Account
            }
            Some((7, _)) if !self.is_passing() => Blame::ThisMail,
            Some((4, 4)) if is_at_recipient => Blame::NoSuchAddress,
            _ if is_at_recipient && self.says(&OF_NO_SUCH_ADDRESS) => Blame::NoSuchAddress,
            Some((1 | 2, _)) if is_at_recipient => Blame::ThisMail,
            _ if self.is_passing() && self.code != 450 && !self.says(&OF_ONE_MAILBOX) => {
                Blame::Account
            }
            _ => Blame::ThisMail,
        }
    }

    fn is_passing(&self) -> bool {
        self.code < 500
    }

    /// The subject and detail of a status such as 5.1.1.
    fn status(&self) -> Option<(u16, u16)> {
        match self
            .words
            .split_whitespace()
            .next()?
            .split('.')
            .collect::<Vec<_>>()[..]
        {
            ["4" | "5", subject, detail] => subject.parse().ok().zip(detail.parse().ok()),
            _ => None,
        }
    }

    /// Leaves out the addresses and links that it quotes, which may hold any word.
    fn says(&self, phrases: &[&str]) -> bool {
        let own: Vec<_> = self
            .words
            .split_whitespace()
            .filter(|word| !word.contains(['@', '/']))
            .collect();
        let own = own.join(" ").to_lowercase();
        phrases.iter().any(|phrase| own.contains(phrase))
    }
}
