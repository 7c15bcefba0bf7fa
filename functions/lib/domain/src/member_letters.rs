//! Mail from Sheaf to a firm's own people.

use jiff::Timestamp;

use crate::{
    approval::Approval,
    brand::Brand,
    client::Recipient,
    email::Address,
    hours::WorkingHours,
    language::Language,
    letter::{Block, Entry, Letter, Target},
    passkey::PasskeyNews,
    request::{Request, Undeliverable},
    spec::Sender,
    text,
    workspace::Member,
};

const LISTED: usize = 20;

/// Why a member is told of proposals now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Urgent,
    Digest,
}

impl Letter {
    /// Tells a member what waits for them. It links to a page, and no link approves anything.
    pub fn about_approvals(
        member: &Member,
        pending: &[Approval],
        occasion: Occasion,
        hours: &WorkingHours,
        now: Timestamp,
    ) -> Self {
        let entry = |approval: &Approval| {
            let warning = if approval.is_expiring(hours, now) {
                " It expires soon, which counts as a no."
            } else {
                ""
            };
            Entry {
                title: approval.action.summary(),
                detail: Some(format!("From {}.{warning}", approval.key_name)),
            }
        };
        let expiring = pending
            .iter()
            .filter(|approval| approval.is_expiring(hours, now))
            .count();
        let subject = match (
            occasion == Occasion::Urgent,
            text::count(pending.len(), "proposal"),
            expiring,
        ) {
            (true, ..) => "Urgent: a proposal needs your approval".to_owned(),
            (false, waiting, 0) => format!("{waiting} for you to review"),
            (false, waiting, _) => format!("{waiting} for you to review, {expiring} expiring soon"),
        };
        let blocks = vec![
            Block::Paragraph("Nothing here goes out until you approve it.".to_owned()),
            Block::List(pending.iter().take(LISTED).map(entry).collect()),
            Block::Button {
                label: "Review in Sheaf",
                target: Target::OwnPage,
            },
        ];
        Self::from_sheaf(
            Recipient {
                email: member.email.clone(),
                name: member.name.clone(),
            },
            subject,
            blocks,
        )
    }

    /// For several requests of one bulk send and one member. `None` if there are none.
    pub fn many_ran_out(requests: &[Request]) -> Option<Self> {
        let subject = format!(
            "Reminders to {} have run out",
            text::count(requests.len(), "client")
        );
        let intro =
            "No more reminders will go to these clients by themselves. It may be time for a call.";
        let owed = |request: &Request| {
            format!(
                "Still owed: {}.",
                crate::request::in_numbers(request.owed())
            )
        };
        Self::about_many(requests, subject, intro, owed)
    }

    pub fn many_undeliverable(requests: &[Request]) -> Option<Self> {
        let subject = format!(
            "Mail to {} has stopped",
            text::count(requests.len(), "client")
        );
        let intro =
            "Nothing more goes to these addresses. You can correct each on its request's page.";
        Self::about_many(requests, subject, intro, |request| {
            let stopped = request.people.iter().filter_map(|person| {
                let email = &person.recipient.email;
                Some(match person.undeliverable? {
                    Undeliverable::Complaint => format!("{email} marked a mail as spam."),
                    Undeliverable::Bounce => format!("Mail to {email} bounced."),
                })
            });
            stopped.collect::<Vec<_>>().join(" ")
        })
    }

    fn about_many(
        requests: &[Request],
        subject: String,
        intro: &str,
        detail: impl Fn(&Request) -> String,
    ) -> Option<Self> {
        let sender = &requests.first()?.sender;
        let entry = |request: &Request| Entry {
            title: format!("{}: {}", request.people.names(), request.heading()),
            detail: Some(detail(request)),
        };
        let mut blocks = vec![
            Block::Paragraph(intro.to_owned()),
            Block::List(requests.iter().take(LISTED).map(entry).collect()),
        ];
        if requests.len() > LISTED {
            blocks.push(Block::Paragraph(format!(
                "And {} more.",
                requests.len() - LISTED
            )));
        }
        blocks.push(Block::Button {
            label: "See them in Sheaf",
            target: Target::OwnPage,
        });
        let to = Recipient {
            email: sender.reply_to.clone(),
            name: sender.name.clone(),
        };
        Some(Self::from_sheaf(to, subject, blocks))
    }

    pub fn invitation_to_join(to: Address, firm: &str, inviter: &str) -> Self {
        let blocks = vec![
            Block::Paragraph(format!(
                "{inviter} has invited you to join {firm} on Sheaf, where it collects documents from its clients."
            )),
            Block::Button {
                label: "Join",
                target: Target::OwnPage,
            },
            Block::SmallPrint("The link works once, for seven days.".to_owned()),
        ];
        Self::from_sheaf(
            Recipient {
                email: to,
                name: None,
            },
            format!("Join {firm} on Sheaf"),
            blocks,
        )
    }

    pub fn password_reset(member: &Member) -> Self {
        let blocks = vec![
            Block::Paragraph(
                "Someone asked to reset your password. If it was not you, ignore this mail."
                    .to_owned(),
            ),
            Block::Button {
                label: "Choose a new password",
                target: Target::OwnPage,
            },
            Block::SmallPrint("The link works once, for one hour.".to_owned()),
        ];
        let to = Recipient {
            email: member.email.clone(),
            name: member.name.clone(),
        };
        Self::from_sheaf(to, "Reset your Sheaf password".to_owned(), blocks)
    }

    pub fn about_passkeys(member: &Member, news: PasskeyNews) -> Self {
        let subject = match news {
            PasskeyNews::Added => "A passkey was added to your Sheaf account",
            PasskeyNews::Removed => "A passkey was removed from your Sheaf account",
            PasskeyNews::CodeUsed => "One of your Sheaf recovery codes was used",
            PasskeyNews::Reset => "Your Sheaf passkeys were reset",
        };
        let advice = match news {
            PasskeyNews::Reset => {
                "You are signed out everywhere. Whoever reset them has a recovery code for you, which lets you make a new passkey."
            }
            _ => {
                "If that was not you, ask whoever runs Sheaf for your firm to reset your passkeys, and change your password. \
                 Then look in Activity for keys, invitations and webhooks that you did not make, since those go on working."
            }
        };
        let blocks = vec![
            Block::Paragraph(format!("{subject}. {advice}")),
            Block::Button {
                label: "See your passkeys",
                target: Target::OwnPage,
            },
        ];
        let to = Recipient {
            email: member.email.clone(),
            name: member.name.clone(),
        };
        Self::from_sheaf(to, subject.to_owned(), blocks)
    }

    pub fn missed_round(member: &Member, template: &str, why: &str) -> Self {
        let blocks = vec![
            Block::Paragraph(format!("The latest round went to nobody. {why}")),
            Block::Paragraph(
                "It will not be made up. Send it yourself if it is still needed.".to_owned(),
            ),
            Block::Button {
                label: "See repeating sends",
                target: Target::OwnPage,
            },
        ];
        let to = Recipient {
            email: member.email.clone(),
            name: member.name.clone(),
        };
        Self::from_sheaf(
            to,
            format!("A repeating send did not go: {template}"),
            blocks,
        )
    }

    pub(crate) fn to_member(sender: &Sender, subject: String, mut blocks: Vec<Block>) -> Self {
        blocks.push(Block::Button {
            label: "Open the request",
            target: Target::OwnPage,
        });
        Self::from_sheaf(
            Recipient {
                email: sender.reply_to.clone(),
                name: sender.name.clone(),
            },
            subject,
            blocks,
        )
    }

    fn from_sheaf(to: Recipient, subject: String, blocks: Vec<Block>) -> Self {
        let from_name = "Sheaf".to_owned();
        let language = Language::English;
        let brand = Brand::default();
        Self {
            from_name,
            reply_to: None,
            to,
            subject,
            blocks,
            language,
            brand,
        }
    }
}
