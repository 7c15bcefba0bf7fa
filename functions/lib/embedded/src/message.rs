//! A mail as MIME, for SMTP and the mail folder alike.

use lettre::{
    Address, Message,
    message::{Attachment, Mailbox, MultiPart, header::ContentType},
};
use sheaf_app::ports::{OutgoingMail, PortError};

pub fn compose(mail: &OutgoingMail, from: &Address) -> Result<Message, PortError> {
    let mailbox = |name: Option<&str>, address: &str| {
        address
            .parse()
            .map(|address| Mailbox::new(name.map(str::to_owned), address))
            .map_err(PortError::other)
    };
    let mut message = Message::builder()
        .message_id(Some(format!("<{}@{}>", mail.tag, from.domain())))
        .from(Mailbox::new(Some(mail.from_name.clone()), from.clone()))
        .to(mailbox(mail.to.name.as_deref(), mail.to.email.as_str())?)
        .subject(&mail.subject);
    if let Some(reply_to) = &mail.reply_to {
        message = message.reply_to(mailbox(None, reply_to.as_str())?);
    }
    let words = MultiPart::alternative_plain_html(mail.text.clone(), mail.html.clone());
    let body = match &mail.pdf {
        Some(pdf) => {
            let attached = Attachment::new(pdf.name.clone()).body(
                pdf.bytes.clone(),
                ContentType::parse("application/pdf").map_err(PortError::other)?,
            );
            MultiPart::mixed().multipart(words).singlepart(attached)
        }
        None => words,
    };
    message.multipart(body).map_err(PortError::other)
}
