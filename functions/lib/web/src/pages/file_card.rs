//! One file as a member sees it, with what the check made of it.

use sheaf_domain::{
    findings::{Findings, FlagCode, Place},
    language::Language,
    request::{File, FileStatus, Item, Request},
    search, starter,
};

use crate::icon::Icon;

pub(super) struct FileCard<'a> {
    pub file: &'a File,
    pub advice: Option<Findings>,
    pub fits: Option<&'a Item>,
    request: &'a Request,
    language: Language,
}

impl<'a> FileCard<'a> {
    pub fn new(request: &'a Request, file: &'a File, advice: Option<Findings>) -> Self {
        let fits = advice
            .as_ref()
            .and_then(|advice| advice.fits_other)
            .and(file.fits);
        let fits = fits.and_then(|other| request.item(other).ok());
        let sender = file
            .uploader
            .person()
            .and_then(|no| request.people.get(no).ok());
        let owner = request
            .document_of(file)
            .map(|item| request.reader_of(item));
        Self {
            file,
            fits: fits.or_else(|| holders_own(request, file, advice.as_ref()?)),
            advice,
            request,
            language: sender
                .or(owner)
                .map(|person| person.language)
                .unwrap_or_default(),
        }
    }

    pub fn flags(&self) -> Vec<&str> {
        let flags = self.advice.iter().flat_map(|advice| &advice.flags);
        flags.map(|flag| flag.message.as_str()).collect()
    }

    /// Its mark on a strip of pages: a tone, an icon and their words.
    pub fn mark(&self) -> Option<(&'static str, Icon, &'static str)> {
        match self.file.status() {
            FileStatus::Accepted => Some(("good", Icon::Check, "Accepted")),
            FileStatus::Refused => Some(("bad", Icon::Close, "Refused")),
            _ if !self.flags().is_empty() => Some(("warn", Icon::Warning, "Flagged")),
            _ => None,
        }
    }

    /// The period that was read, or else its name.
    pub fn caption(&self) -> String {
        let period = self.request.kept_period(self.file);
        period.map_or_else(|| self.file.name.clone(), |it| Language::English.period(it))
    }

    /// Who uploaded it, unless that can only be the one client.
    pub fn sender(&self) -> Option<&str> {
        let Some(no) = self.file.uploader.person() else {
            return Some("your firm");
        };
        let people = &self.request.people;
        people.get(no).map_or(Some("someone since erased"), |it| {
            people.are_several().then(|| it.name())
        })
    }

    /// "Payslip, October 2026", the holder and the account, as far as they were read.
    pub fn facts(&self) -> Vec<String> {
        let Some(Findings { facts, .. }) = &self.advice else {
            return Vec::new();
        };
        let kind = facts.kind.iter().map(|kind| kind.value.clone());
        let period = facts
            .period
            .iter()
            .map(|period| Language::English.period(period.value));
        let what = kind.chain(period).collect::<Vec<_>>().join(", ");
        let holder = facts.holder.iter().map(|holder| holder.value.clone());
        let account = facts
            .account_ending
            .iter()
            .map(|ending| format!("account ending {}", ending.value));
        std::iter::once(what)
            .filter(|what| !what.is_empty())
            .chain(holder)
            .chain(account)
            .collect()
    }

    /// Where facts were read on a page, which counts from 1.
    pub fn marks_on(&self, page: impl std::borrow::Borrow<usize>) -> Vec<(&'static str, Place)> {
        let places = self.advice.iter().flat_map(|advice| advice.facts.places());
        places
            .filter(|(_, place)| place.page as usize == *page.borrow())
            .collect()
    }

    /// How many pages it has, if that is more than are shown.
    pub fn pages_beyond_previews(&self) -> Option<u32> {
        // Format 1 has the count only among the findings.
        let pages = self.file.pages.or_else(|| self.advice.as_ref()?.pages);
        pages.filter(|&pages| pages as usize > self.file.previews)
    }

    /// A refusal's reason starts from what the check said, in the client's language.
    ///
    /// It is the advice that each reader of the reason may have, and so names nobody's own item.
    pub fn suggested_reason(&self) -> String {
        let File {
            id,
            document: Some(document),
            ..
        } = *self.file
        else {
            return String::new();
        };
        let readers = self
            .request
            .people
            .iter()
            .filter(|it| self.request.item_for(it.no, document).is_ok());
        let each = readers.filter_map(|reader| {
            let mut files = self
                .request
                .advised_files_for(Some(reader.no), document)
                .into_iter();
            files.find(|(file, _)| file.id == id)?.1
        });
        let least = each.min_by_key(|advice| advice.flags.len());
        least
            .map(|advice| self.language.advice(&advice.flags))
            .unwrap_or_default()
    }

    pub fn reason_label(&self) -> String {
        match self.language {
            Language::English => "Why? The client reads this".to_owned(),
            language => format!(
                "Why? The client reads this, and is written to in {}",
                language.name()
            ),
        }
    }
}

/// For a paper in the name of another of the request's people: their document of the same title.
fn holders_own<'a>(request: &'a Request, file: &File, advice: &Findings) -> Option<&'a Item> {
    let holder = advice
        .facts
        .holder
        .as_ref()
        .filter(|_| advice.has(FlagCode::WrongPerson))?;
    let read = search::words(&holder.value);
    let title = &request.document_of(file)?.wanted.title;
    let in_english = |title: &'a str| starter::translate(title, Language::English).unwrap_or(title);
    request.documents().find(|other| {
        let name = request
            .owner_of(other)
            .and_then(|owner| owner.recipient.name.as_deref());
        let is_theirs =
            name.is_some_and(|name| search::words(name).iter().all(|word| read.contains(word)));
        is_theirs
            && Some(other.id) != file.document
            && in_english(&other.wanted.title) == in_english(title)
    })
}
