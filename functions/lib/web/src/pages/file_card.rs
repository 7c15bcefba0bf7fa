//! One file as a member sees it, with what the check made of it.

use sheaf_domain::{
    findings::{Findings, Place},
    language::Language,
    request::{Document, File, Request},
};

pub(super) struct FileCard<'a> {
    pub file: &'a File,
    pub advice: Option<Findings>,
    pub fits: Option<&'a Document>,
    language: Language,
}

impl<'a> FileCard<'a> {
    pub fn new(request: &'a Request, file: &'a File, advice: Option<Findings>) -> Self {
        let fits = advice
            .as_ref()
            .and_then(|advice| advice.fits_other)
            .and(file.fits);
        Self {
            file,
            advice,
            fits: fits.and_then(|other| request.document(other).ok()),
            language: request.language,
        }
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
    pub fn suggested_reason(&self) -> String {
        self.advice
            .as_ref()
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
