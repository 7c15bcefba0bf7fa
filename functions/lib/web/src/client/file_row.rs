//! A file as a client sees it. Of one that another person sent, that is only that it is there.

use sheaf_domain::{
    findings::{Findings, FlagCode},
    request::{Check, File, FileStatus, Item, Person, Request, Uploader},
};

use super::card::name_of;

pub struct FileRow<'a> {
    pub file: &'a File,
    pub is_own: bool,
    pub name: String,
    /// What stands where there is no thumbnail.
    pub badge: &'a str,
    pub state: String,
    pub refusal: Option<&'a str>,
    pub refusal_stands: bool,
    pub is_removable: bool,
    /// It came here by sorting, which may have been wrong.
    pub is_movable: bool,
    pub is_being_checked: bool,
    pub advice: Option<Advice<'a>>,
}

pub struct Advice<'a> {
    pub text: String,
    pub remedy: Remedy,
    pub fits: Option<&'a Item>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    Retake,
    Replace,
    AddPage,
    Remove,
}

impl Remedy {
    fn of(file: &File, findings: &Findings) -> Self {
        let is_only =
            |codes: &[FlagCode]| findings.flags.iter().all(|flag| codes.contains(&flag.code));
        let is_photo = file.content.media.is_picture();
        // Removing what also serves another document would leave this one without.
        if is_only(&[FlagCode::Duplicate])
            && findings.flags.iter().all(|flag| flag.detail.is_none())
        {
            Self::Remove
        } else if is_only(&[FlagCode::MissingPages]) {
            Self::AddPage
        } else if is_photo
            && is_only(&[
                FlagCode::Unreadable,
                FlagCode::CutOff,
                FlagCode::MissingPages,
            ])
        {
            Self::Retake
        } else {
            Self::Replace
        }
    }

    /// The key of the sentence that offers it.
    pub fn offer(self) -> &'static str {
        match self {
            Self::Retake => "advice.retake_or_keep",
            Self::Replace => "advice.replace_or_keep",
            Self::AddPage => "advice.add_or_keep",
            Self::Remove => "advice.remove_or_keep",
        }
    }
}

impl<'a> FileRow<'a> {
    pub fn new(
        request: &'a Request,
        reader: &Person,
        file: &'a File,
        findings: Option<Findings>,
    ) -> Self {
        let language = reader.language;
        let is_own = file.uploader == Uploader::Client(reader.no);
        let is_removable = is_own && request.can_take_back(file);
        let state = language.say(match (file.status(), file.uploader) {
            (FileStatus::Accepted, _) => "status.accepted",
            (FileStatus::Refused, _) => "file.refused",
            _ if file.is_a_signature() => "sign.done",
            (_, Uploader::Client(_)) => "status.pending",
            (_, Uploader::Member(_)) => "file.by_firm",
        });
        let other = file.uploader.person().filter(|_| !is_own);
        let (name, badge, state) = match other {
            Some(other) => (
                language.with("file.by_other", name_of(request, other, language)),
                "",
                state.to_owned(),
            ),
            None => (
                file.name.clone(),
                file.content.media.extension.as_str(),
                format!("{state} · {}", language.file_size(file.content.size)),
            ),
        };
        let advice = findings
            .filter(|findings| {
                is_removable && !file.is_kept && !file.holds_others() && !findings.flags.is_empty()
            })
            .map(|findings| Advice {
                text: language.advice(&findings.flags),
                remedy: Remedy::of(file, &findings),
                fits: request
                    .shown_to(reader.no)
                    .find(|other| Some(other.id) == findings.fits_other.and(file.fits)),
            });
        Self {
            file,
            is_own,
            name,
            badge,
            state,
            refusal: file
                .refusal_reason()
                .filter(|_| request.may_read_words_on(reader.no, file)),
            refusal_stands: request.refusal_stands(file),
            is_removable,
            is_movable: is_own
                && file.can_be_sorted()
                && (file.sorted_at.is_some() || file.is_cut_from_another()),
            is_being_checked: is_removable && file.check == Check::Waiting,
            advice,
        }
    }
}
