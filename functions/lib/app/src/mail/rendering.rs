//! Sets a letter as plain text and as HTML.

use askama::Template;
use sheaf_domain::letter::{Block, Letter, Target};

use crate::{
    PublicUrl,
    ports::{MailTag, OutgoingMail},
};

/// The addresses that a letter's buttons lead to.
pub struct Links {
    pub upload_page: String,
    pub own_page: String,
    pub code: String,
    /// What a logo's token is put after.
    pub logos: String,
}

impl Links {
    /// For a preview, which shows where the client's link will stand without making one.
    pub fn placeholders(url: &PublicUrl) -> Self {
        Self {
            upload_page: "#the-clients-link".to_owned(),
            own_page: "#the-page".to_owned(),
            code: String::new(),
            logos: url.to("/u/logo/"),
        }
    }

    fn to(&self, target: &Target) -> &str {
        match target {
            Target::UploadPage => &self.upload_page,
            Target::OwnPage => &self.own_page,
        }
    }
}

#[derive(Template)]
#[template(path = "letter.html")]
struct Html<'a> {
    letter: &'a Letter,
    links: &'a Links,
}

pub(crate) fn outgoing(tag: MailTag, letter: Letter, links: &Links) -> OutgoingMail {
    let text = text(&letter, links);
    let html = html(&letter, links);
    let Letter {
        from_name,
        reply_to,
        to,
        subject,
        ..
    } = letter;
    OutgoingMail {
        tag,
        from_name,
        reply_to,
        to,
        subject,
        text,
        html,
        pdf: None,
    }
}

pub fn html(letter: &Letter, links: &Links) -> String {
    Html { letter, links }.to_string()
}

pub fn text(letter: &Letter, links: &Links) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph(text) | Block::SmallPrint(text) => text.clone(),
        Block::Code => links.code.clone(),
        Block::Button { label, target } => format!("{label}:\n{}", links.to(target)),
        Block::List(entries) => {
            let lines = entries.iter().flat_map(|entry| {
                let details = entry
                    .detail
                    .iter()
                    .flat_map(|detail| detail.lines())
                    .map(|line| format!("  {line}"));
                [format!("- {}", entry.title)].into_iter().chain(details)
            });
            lines.collect::<Vec<_>>().join("\n")
        }
    };
    letter
        .blocks
        .iter()
        .map(block)
        .collect::<Vec<_>>()
        .join("\n\n")
        + "\n"
}
