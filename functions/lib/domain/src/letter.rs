//! A mail's content, before it is set as text and HTML.

use crate::{
    brand::Brand,
    client::Recipient,
    email::Address,
    language::Language,
    spec::{self, RequestSpec, Wanted},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Letter {
    pub from_name: String,
    pub reply_to: Option<Address>,
    pub to: Recipient,
    pub subject: String,
    pub blocks: Vec<Block>,
    pub language: Language,
    pub brand: Brand,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Paragraph(String),
    List(Vec<Entry>),
    Button {
        label: &'static str,
        target: Target,
    },
    SmallPrint(String),
    /// The code that opens the page. Like a link, it is derived when sending.
    Code,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub title: String,
    pub detail: Option<String>,
}

/// Where a button leads. The address is derived when sending, so that nothing stored holds a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    UploadPage,
    /// The page of the dashboard that the mail is about.
    OwnPage,
}

impl Entry {
    pub fn of(wanted: &Wanted, language: Language) -> Self {
        let title = if wanted.required {
            wanted.title.clone()
        } else {
            language.with("mail.optional", &wanted.title)
        };
        Self {
            title,
            detail: wanted.detail(language),
        }
    }

    /// As the spec's recipient reads it. Where there are others, it says what any of them can send.
    pub(crate) fn within(spec: &RequestSpec, wanted: &Wanted) -> Self {
        let mut entry = Self::of(wanted, spec.language);
        if wanted.person.is_none() && !spec.people.is_empty() {
            entry.title = spec.language.with("mail.shared", &entry.title);
        }
        entry
    }
}

impl Letter {
    /// Each person's first mail, as it is previewed.
    pub fn invitations(spec: &RequestSpec) -> Vec<Self> {
        let invitation = |own: &RequestSpec| Self::invitation_with(own, list(own));
        spec.for_each_person().iter().map(invitation).collect()
    }

    pub(crate) fn invitation_with(spec: &RequestSpec, list: Vec<Block>) -> Self {
        let mut letter = Self::to_client(spec, subject(spec), body(spec, list));
        if !spec.cc.is_empty() {
            letter.blocks.push(Block::SmallPrint(
                spec.language
                    .with("mail.copied_to", &spec::listed(&spec.cc)),
            ));
        }
        letter
    }

    /// For someone in Cc or Bcc. It has no link, and names nobody else who has a copy.
    pub fn copy(spec: &RequestSpec, to: &Address) -> Self {
        let names = [
            ("firm", spec.sender.firm.as_str()),
            ("client", spec.recipient.display_name()),
        ];
        let blocks = [Block::Paragraph(
            spec.language.fill("mail.copy_intro", &names),
        )]
        .into_iter()
        .chain(body(spec, list(spec)));
        let letter = Self::from_firm(
            spec,
            spec.language.with("mail.copy", &subject(spec)),
            blocks.collect(),
        );
        Self {
            to: Recipient {
                email: to.clone(),
                name: None,
            },
            ..letter
        }
    }

    /// It has no link, so that the mail alone opens nothing.
    pub(crate) fn code(spec: &RequestSpec) -> Self {
        let blocks = vec![
            greeting(spec),
            Block::Paragraph(spec.language.say("mail.code_intro").to_owned()),
            Block::Code,
        ];
        Self::from_firm(
            spec,
            spec.language.with("mail.code", &spec.sender.firm),
            blocks,
        )
    }

    /// Wraps a body in the greeting, button and signature that a mail to a client has.
    pub(crate) fn to_client(spec: &RequestSpec, subject: String, body: Vec<Block>) -> Self {
        let sender = &spec.sender;
        let language = spec.language;
        let signature = [
            sender.name.as_deref(),
            Some(&sender.firm),
            sender.phone.as_deref(),
        ];
        let closing = [
            Block::Button {
                label: language.say("mail.button"),
                target: Target::UploadPage,
            },
            Block::Paragraph(language.say("mail.no_account").to_owned()),
            Block::Paragraph(
                signature
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("\n"),
            ),
            Block::SmallPrint(language.with("mail.small_print", sender.reply_to.as_str())),
        ];
        Self::from_firm(
            spec,
            subject,
            [greeting(spec)]
                .into_iter()
                .chain(body)
                .chain(closing)
                .collect(),
        )
    }

    fn from_firm(spec: &RequestSpec, subject: String, blocks: Vec<Block>) -> Self {
        Self {
            from_name: spec.sender.firm.clone(),
            reply_to: Some(spec.sender.reply_to.clone()),
            to: spec.recipient.clone(),
            subject,
            blocks,
            language: spec.language,
            brand: spec.sender.brand.clone(),
        }
    }
}

/// It also says whose documents are wanted, where two clients share an address.
fn greeting(spec: &RequestSpec) -> Block {
    let named = spec
        .recipient
        .name
        .as_ref()
        .map(|name| spec.language.with("mail.hello_name", name));
    Block::Paragraph(named.unwrap_or_else(|| spec.language.say("mail.hello").to_owned()))
}

fn subject(spec: &RequestSpec) -> String {
    let has_required = spec.items.iter().any(|wanted| wanted.required);
    let needed = spec
        .items
        .iter()
        .filter(|wanted| wanted.required || !has_required);
    let need = spec.language.counting("needs", &spec.sender.firm, needed);
    spec.title
        .as_ref()
        .map_or_else(|| need.clone(), |title| format!("{title}: {need}"))
}

fn list(spec: &RequestSpec) -> Vec<Block> {
    let language = spec.language;
    vec![
        Block::Paragraph(language.with("mail.please_send", &language.date(spec.deadline))),
        Block::List(
            spec.items
                .iter()
                .map(|wanted| Entry::within(spec, wanted))
                .collect(),
        ),
    ]
}

fn body(spec: &RequestSpec, list: Vec<Block>) -> Vec<Block> {
    let language = spec.language;
    let mut blocks: Vec<_> = spec
        .message
        .clone()
        .map(Block::Paragraph)
        .into_iter()
        .chain(list)
        .collect();
    if !spec.attachments.is_empty() {
        let names: Vec<_> = spec
            .attachments
            .iter()
            .map(|attachment| attachment.name.as_str())
            .collect();
        blocks.push(Block::Paragraph(
            language.with("mail.attachments", &names.join(", ")),
        ));
    }
    blocks
}
