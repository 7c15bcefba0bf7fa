//! A form that a person signs on their page. It is a simple electronic signature.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{File, Item, MailState, Origin, Purpose, Request, Upload, Uploader};
use crate::{
    attachment::Attachment,
    email::Address,
    event::Event,
    findings::{STROKE_BOX, SignaturePage, Stroke},
    ids::{AttachmentId, FileId, ItemId, PersonNo},
    invalid::{InField, Invalid},
    media, text,
    violation::Violation,
};

const MAX_POINTS: usize = 3_000;

/// What a person puts their name to a form with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    name: String,
    strokes: Vec<Stroke>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub form: Attachment,
    mark: Mark,
    /// Where the code went.
    email: Address,
    /// No mail server was set, so the code lay where members could read it.
    #[serde(default)]
    code_was_only_saved: bool,
    at: Timestamp,
}

impl Mark {
    /// `drawing` is empty, or strokes such as `10,20 12,24;40,20 44,28`.
    pub fn parse(name: &str, drawing: &str) -> Result<Self, Invalid> {
        let name = text::required(text::line(name, text::MAX_NAME), "Type your full name.")
            .in_field("signer")?;
        let point = |point: &str| {
            let (x, y) = point.split_once(',')?;
            let [x, y] = [x.parse().ok()?, y.parse().ok()?];
            (x <= STROKE_BOX[0] && y <= STROKE_BOX[1]).then_some([x, y])
        };
        let strokes = drawing
            .split(';')
            .filter(|stroke| !stroke.trim().is_empty());
        let strokes: Option<Vec<Stroke>> = strokes
            .map(|it| it.split_whitespace().map(point).collect())
            .collect();
        match strokes.filter(|it| it.iter().map(Vec::len).sum::<usize>() <= MAX_POINTS) {
            Some(strokes) => Ok(Self { name, strokes }),
            None => Err(Invalid::field("drawing", "Draw your signature again.")),
        }
    }
}

impl File {
    pub fn is_a_signature(&self) -> bool {
        matches!(self.origin, Some(Origin::Signature(_)))
    }
}

impl Request {
    pub fn form_of(&self, item: &Item) -> Option<&Attachment> {
        let id = item.wanted.to_sign?;
        self.attachments.iter().find(|it| it.id == id)
    }

    /// What the firm attached for everyone. A form to sign is seen only through its item.
    pub fn downloads(&self) -> impl Iterator<Item = &Attachment> {
        self.attachments
            .iter()
            .filter(|it| !self.forms.contains(&it.id))
    }

    pub fn attachment_for(
        &self,
        person: PersonNo,
        id: AttachmentId,
    ) -> Result<&Attachment, Violation> {
        let forms = self.shown_to(person).filter_map(|item| self.form_of(item));
        let found = self.downloads().chain(forms).find(|it| it.id == id);
        found.ok_or(Violation::NoSuchPart)
    }

    pub fn forms_owed_by(&self, person: PersonNo) -> impl Iterator<Item = &Item> {
        let shown = self.shown_to(person);
        shown.filter(|item| item.wanted.to_sign.is_some() && self.is_owed(item))
    }

    pub fn has_signed(&self, person: PersonNo, item: &Item) -> bool {
        let held = self.files_of(item.id).map(|it| (it.uploader, &it.origin));
        let coming = self
            .uploads
            .iter()
            .filter(|it| it.document == Some(item.id));
        let mut all = held.chain(coming.map(|it| (it.uploader, &it.origin)));
        !self.is_owed(item)
            && all.any(|(by, origin)| {
                by == Uploader::Client(person) && matches!(origin, Some(Origin::Signature(_)))
            })
    }

    /// The caller has checked the code that was mailed to them.
    pub fn sign(
        &mut self,
        by: PersonNo,
        id: ItemId,
        mark: Mark,
        file: FileId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let item = self.forms_owed_by(by).find(|item| item.id == id);
        let form = item.and_then(|item| self.form_of(item));
        let form = form.ok_or(Violation::NotOwed)?.clone();
        self.ensure_room_for(form.content.size)?;
        self.spend_code(by);
        self.note_visit(by, now);
        self.client_acted(by, now);
        self.item_mut(id)?.signing_failed = false;
        self.record(Event::FormSigned {
            document_id: id,
            file_id: file,
            attachment_id: form.id,
            sha256: form.content.sha256.clone(),
        });
        let person = &self.people[by];
        let code = self
            .mails
            .iter()
            .rfind(|it| it.person == by && it.purpose == Purpose::Code);
        let code_was_only_saved = code.is_some_and(|it| matches!(it.state, MailState::Kept { .. }));
        let stem = media::split_extension(&form.name).0;
        self.uploads.push(Upload {
            id: file,
            document: Some(id),
            name: media::file_name(&format!(
                "{stem} ({}).pdf",
                person.language.say("sign.signed")
            )),
            size: 0,
            uploader: Uploader::Client(by),
            announced_at: now,
            to_be_checked: false,
            known: Some(self.corrections_made(id).iter().map(|it| it.at).collect()),
            origin: Some(Origin::Signature(Box::new(Signature {
                form,
                mark,
                email: person.recipient.email.clone(),
                code_was_only_saved,
                at: now,
            }))),
        });
        Ok(())
    }

    /// In the signer's language.
    pub fn signature_page(&self, upload: &Upload, signature: &Signature) -> SignaturePage {
        let Signature {
            form,
            mark,
            email,
            code_was_only_saved,
            at,
        } = signature;
        let signer = upload
            .uploader
            .person()
            .and_then(|no| self.people.get(no).ok());
        let signer = signer.unwrap_or(self.people.first());
        let language = signer.language;
        let [address, statement] = match code_was_only_saved {
            true => ["record.unmailed", "record.unproven"],
            false => ["record.email", "record.statement"],
        };
        let rows = [
            ("record.name", mark.name.clone()),
            ("record.asked", signer.name().to_owned()),
            (address, email.to_string()),
            (
                "record.time",
                at.strftime("%Y-%m-%d %H:%M:%S UTC").to_string(),
            ),
            ("record.form", form.name.clone()),
            ("record.hash", form.content.sha256.clone()),
            ("record.firm", self.sender.firm.clone()),
            ("record.ids", format!("{} / {}", self.id, upload.id)),
        ];
        SignaturePage {
            heading: language.say("record.heading").to_owned(),
            name: mark.name.clone(),
            strokes: mark.strokes.clone(),
            rows: rows
                .map(|(key, value)| (language.say(key).to_owned(), value))
                .into(),
            statement: language.say(statement).to_owned(),
        }
    }
}
