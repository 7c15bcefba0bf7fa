//! A mail's content, before it is set as text and HTML.

use crate::{
    ask::{self, Ask, Wanted},
    brand::Brand,
    client::Recipient,
    email::Address,
    language::Language,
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
        Self { title, detail: wanted.description.clone() }
    }
}

impl Letter {
    /// The first mail of a request, as it is previewed.
    pub fn invitation(ask: &Ask) -> Self {
        Self::invitation_with(ask, list(ask))
    }

    pub(crate) fn invitation_with(ask: &Ask, list: Vec<Block>) -> Self {
        let mut letter = Self::to_client(ask, subject(ask), body(ask, list));
        if !ask.cc.is_empty() {
            letter.blocks.push(Block::SmallPrint(ask.language.with("mail.copied_to", &ask::listed(&ask.cc))));
        }
        letter
    }

    /// For someone in Cc or Bcc. It has no link, and names nobody else who has a copy.
    pub fn copy(ask: &Ask, to: &Address) -> Self {
        let names = [("firm", ask.sender.firm.as_str()), ("client", ask.recipient.display_name())];
        let blocks = [Block::Paragraph(ask.language.fill("mail.copy_intro", &names))]
            .into_iter()
            .chain(body(ask, list(ask)));
        let letter = Self::from_firm(ask, ask.language.with("mail.copy", &subject(ask)), blocks.collect());
        Self { to: Recipient { email: to.clone(), name: None }, ..letter }
    }

    /// It has no link, so that the mail alone opens nothing.
    pub(crate) fn code(ask: &Ask) -> Self {
        let blocks = vec![
            greeting(ask),
            Block::Paragraph(ask.language.say("mail.code_intro").to_owned()),
            Block::Code,
        ];
        Self::from_firm(ask, ask.language.with("mail.code", &ask.sender.firm), blocks)
    }

    /// Wraps a body in the greeting, button and signature that a mail to a client has.
    pub(crate) fn to_client(ask: &Ask, subject: String, body: Vec<Block>) -> Self {
        let (sender, language) = (&ask.sender, ask.language);
        let signature = [sender.name.as_deref(), Some(&sender.firm), sender.phone.as_deref()];
        let closing = [
            Block::Button { label: language.say("mail.button"), target: Target::UploadPage },
            Block::Paragraph(language.say("mail.no_account").to_owned()),
            Block::Paragraph(signature.into_iter().flatten().collect::<Vec<_>>().join("\n")),
            Block::SmallPrint(language.with("mail.small_print", sender.reply_to.as_str())),
        ];
        Self::from_firm(ask, subject, [greeting(ask)].into_iter().chain(body).chain(closing).collect())
    }

    fn from_firm(ask: &Ask, subject: String, blocks: Vec<Block>) -> Self {
        Self {
            from_name: ask.sender.firm.clone(),
            reply_to: Some(ask.sender.reply_to.clone()),
            to: ask.recipient.clone(),
            subject,
            blocks,
            language: ask.language,
            brand: ask.sender.brand.clone(),
        }
    }
}

/// It also says whose documents are wanted, where two clients share an address.
fn greeting(ask: &Ask) -> Block {
    let named = ask.recipient.name.as_ref().map(|name| ask.language.with("mail.hello_name", name));
    Block::Paragraph(named.unwrap_or_else(|| ask.language.say("mail.hello").to_owned()))
}

fn subject(ask: &Ask) -> String {
    let required = ask.documents.iter().filter(|wanted| wanted.required).count();
    let needed = if required == 0 { ask.documents.len() } else { required };
    let need = ask.language.counting("needs", &ask.sender.firm, needed);
    ask.title.as_ref().map_or_else(|| need.clone(), |title| format!("{title}: {need}"))
}

fn list(ask: &Ask) -> Vec<Block> {
    let language = ask.language;
    vec![
        Block::Paragraph(language.with("mail.please_send", &language.date(ask.deadline))),
        Block::List(ask.documents.iter().map(|wanted| Entry::of(wanted, language)).collect()),
    ]
}

fn body(ask: &Ask, list: Vec<Block>) -> Vec<Block> {
    let language = ask.language;
    let mut blocks: Vec<_> = ask.message.clone().map(Block::Paragraph).into_iter().chain(list).collect();
    if !ask.attachments.is_empty() {
        let names: Vec<_> = ask.attachments.iter().map(|attachment| attachment.name.as_str()).collect();
        blocks.push(Block::Paragraph(language.with("mail.attachments", &names.join(", "))));
    }
    blocks
}
