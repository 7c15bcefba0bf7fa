//! Asking a client again, a year on, for what they supplied last time.

use jiff::{ToSpan, civil::Date};

use super::{File, Item, ItemStatus, Request};
use crate::{
    coverage::Covers,
    findings::Period,
    language::Language,
    period,
    spec::{RequestForm, Wanted},
};

pub struct Renewal {
    /// It has no deadline.
    pub form: RequestForm,
    /// The titles of what was asked for and never came.
    pub left_out: Vec<String>,
}

impl Request {
    /// `None` if nothing came. `usual` is the firm's language.
    pub fn renewal(&self, today: Date, usual: Language) -> Option<Renewal> {
        let sent = self.hours().date_at(self.sent_at);
        let years = (((today - sent).get_days() + 182) / 365).max(1) as i16;
        let moved_on = |words: &mut String| *words = period::years_on(words, sent.year(), years);
        let mut spec = self.spec();
        spec.attachments
            .retain(|it| self.downloads().any(|own| own.id == it.id));
        let mut left_out = Vec::new();
        let mut kept = Vec::new();
        for (item, mut wanted) in self.items.iter().zip(std::mem::take(&mut spec.items)) {
            if !self.is_worth_asking_again(item) {
                left_out.push(self.label_of(item));
                continue;
            }
            wanted.required |= wanted.is_document() && self.has_come(item);
            if let Some(Covers::Dates(Period { from, to })) = &mut wanted.covers {
                [*from, *to] = [*from, *to].map(|day| day_years_on(day, years));
            }
            let Wanted {
                title,
                description,
                section,
                ..
            } = &mut wanted;
            description
                .iter_mut()
                .chain(section)
                .chain([title])
                .for_each(moved_on);
            kept.push(wanted);
        }
        spec.items = kept;
        spec.title
            .iter_mut()
            .chain(&mut spec.message)
            .for_each(moved_on);
        let form = RequestForm {
            deadline: String::new(),
            ..RequestForm::of(&spec, usual)
        };
        self.items
            .iter()
            .any(|item| self.has_come(item))
            .then_some(Renewal { form, left_out })
    }

    fn has_come(&self, item: &Item) -> bool {
        self.applies(item)
            && (self.status_of(item) == ItemStatus::ReceivedElsewhere
                || self.files_of(item.id).any(File::is_in_play)
                || self.answer_to(item.id).is_some())
    }

    /// An answer may differ next time, so what depends on it stays, unseen until then.
    /// A form stays even if it was never signed, or only some of the people would be bound by it.
    fn is_worth_asking_again(&self, item: &Item) -> bool {
        let Some(condition) = item.wanted.only_if.as_ref().filter(|_| !self.applies(item)) else {
            return self.has_come(item) || item.wanted.to_sign.is_some();
        };
        let mut questions = self
            .items
            .iter()
            .filter(|it| it.wanted.has_key(&condition.question));
        questions.any(|question| self.is_worth_asking_again(question))
    }
}

/// The end of February stays the end of February.
fn day_years_on(day: Date, years: i16) -> Date {
    let later = day.saturating_add(years.years());
    if day == day.last_of_month() {
        later.last_of_month()
    } else {
        later
    }
}
