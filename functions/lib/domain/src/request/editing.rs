//! What a member can change about the items of a request that has been sent.

use jiff::Timestamp;

use super::{AskedAgain, Closure, File, Item, ItemStatus, Request};
use crate::{
    event::Event,
    ids::ItemId,
    invalid::Invalid,
    spec::{self, MAX_ITEMS, Wanted},
    violation::Violation,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
}

impl Request {
    /// Checks an item against the others, and gives it as it is to be added or to take the place of `old`.
    ///
    /// An item keeps its owner and its kind of answer, since what has come for it was sent on those terms.
    pub fn fit(&self, mut wanted: Wanted, old: Option<&Item>) -> Result<Wanted, Invalid> {
        if let Some(old) = old {
            wanted.person = old.wanted.person;
            wanted.question.clone_from(&old.wanted.question);
            wanted.to_sign = old.wanted.to_sign;
        }
        if wanted.to_sign.is_some_and(|id| {
            !self
                .attachments
                .iter()
                .any(|it| it.id == id && it.content.media.is_pdf())
        }) {
            return Err(Invalid::field(
                "sign_attachment_id",
                "Name a PDF that is attached to this request.",
            ));
        }
        if wanted.person.is_some_and(|no| self.people.get(no).is_err()) {
            return Err(Invalid::field("person", "There is no such person."));
        }
        let others = self
            .items
            .iter()
            .filter(|it| old.is_none_or(|old| old.id != it.id));
        let mut list: Vec<_> = others.map(|it| it.wanted.clone()).chain([wanted]).collect();
        if let Some((_, wrong)) = spec::link(&mut list).pop() {
            return Err(wrong);
        }
        spec::ensure_fits(&list)?;
        let fitted = list.remove(list.len() - 1);
        if self.people.are_several() && old.is_some_and(|old| old.wanted.person != fitted.person) {
            let why =
                "A shared item cannot depend on one person's own answer, which it would give away.";
            return Err(Invalid::field("only_if", why));
        }
        Ok(fitted)
    }

    /// The client is told as they are of a refusal, and the cadence starts again.
    pub fn add_item(
        &mut self,
        id: ItemId,
        wanted: Wanted,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if self.items.len() >= MAX_ITEMS {
            return Err(Violation::TooManyDocuments);
        }
        let mut item = Item::new(id, wanted);
        if item.wanted.required && self.applies(&item) {
            item.asked_again = Some(AskedAgain::new(None, self.next_moment(now)));
        }
        self.items.push(item);
        spec::group_by_section(&mut self.items, |item| &item.wanted);
        self.record(Event::DocumentAdded { document_id: id });
        Ok(())
    }

    /// One that becomes required, or comes to apply, is asked for as an added one is.
    pub fn edit_item(
        &mut self,
        id: ItemId,
        wanted: Wanted,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let before = self.item(id)?;
        if before.wanted == wanted {
            return Ok(());
        }
        let is_reworded = before.wanted.title != wanted.title;
        let was_required = before.wanted.required && self.applies(before);
        self.item_mut(id)?.wanted = wanted;
        let after = self.item(id)?;
        let is_required = after.wanted.required && self.applies(after);
        let has_nothing = self.status_of(after) == ItemStatus::Missing;
        let at = self.next_moment(now);
        let asked_again = &mut self.item_mut(id)?.asked_again;
        match (was_required, is_required) {
            (false, true) if has_nothing => *asked_again = Some(AskedAgain::new(None, at)),
            (true, false) => drop(asked_again.take_if(|asked| asked.note.is_none())),
            _ => {}
        }
        if is_reworded {
            self.files
                .iter_mut()
                .filter(|file| file.document == Some(id))
                .for_each(File::forget_match);
        }
        spec::group_by_section(&mut self.items, |item| &item.wanted);
        self.record(Event::DocumentEdited { document_id: id });
        Ok(())
    }

    /// One step. At the edge of its section, the step takes it into the next.
    pub fn move_item(&mut self, id: ItemId, direction: Direction) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        let at = self.items.iter().position(|item| item.id == id);
        let at = at.ok_or(Violation::NoSuchPart)?;
        let beside = match direction {
            Direction::Up => at.checked_sub(1),
            Direction::Down => Some(at + 1).filter(|&next| next < self.items.len()),
        };
        let Some(beside) = beside else {
            return Ok(());
        };
        let section = self.items[beside].wanted.section.clone();
        if self.items[at].wanted.section == section {
            self.items.swap(at, beside);
        } else {
            self.items[at].wanted.section = section;
        }
        self.record(Event::ItemsReordered);
        Ok(())
    }

    /// Only an item that nothing was ever sent for can go, so that nothing is left without its place.
    pub fn can_remove(&self, id: ItemId) -> Result<(), Violation> {
        let item = self.item(id)?;
        let of_files = self
            .files
            .iter()
            .chain(&self.removed)
            .map(|file| file.document);
        let mut filed = of_files.chain(self.uploads.iter().map(|upload| upload.document));
        let mut conditions = self
            .items
            .iter()
            .filter_map(|it| it.wanted.only_if.as_ref());
        if filed.any(|other| other == Some(id)) {
            Err(Violation::DocumentHasFiles)
        } else if self.answer_to(id).is_some() || self.messages.iter().any(|it| it.item == id) {
            Err(Violation::ItemHasWords)
        } else if conditions.any(|condition| item.wanted.has_key(&condition.question)) {
            Err(Violation::ItemIsDependedOn)
        } else if self.items.len() == 1 {
            Err(Violation::LastDocument)
        } else {
            Ok(())
        }
    }

    pub fn remove_item(&mut self, id: ItemId) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        self.can_remove(id)?;
        self.items.retain(|item| item.id != id);
        self.record(Event::DocumentRemoved { document_id: id });
        Ok(())
    }

    pub fn close_item(
        &mut self,
        id: ItemId,
        closure: Closure,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if self.closure_of(self.item(id)?) == Some(closure) {
            return Ok(());
        }
        let at = self.next_moment(now);
        let item = self.item_mut(id)?;
        item.closure = Some(closure);
        item.closed_at = Some(at);
        self.record(match closure {
            Closure::ReceivedElsewhere => Event::DocumentReceivedElsewhere { document_id: id },
            Closure::Waived | Closure::Erased => Event::DocumentWaived { document_id: id },
        });
        Ok(())
    }

    /// Asks for these items again, or for more of them, whatever has come or been said.
    pub fn ask_again(
        &mut self,
        ids: &[ItemId],
        note: Option<&str>,
        now: Timestamp,
    ) -> Result<(), Violation> {
        for &id in ids {
            let standing = self
                .corrections(self.item(id)?)
                .into_iter()
                .find(|it| it.file.is_none());
            let note = both_notes(standing.and_then(|it| it.words), note);
            let at = self.next_moment(now);
            let item = self.item_mut(id)?;
            item.closure = None;
            item.excuse = None;
            item.asked_again = Some(AskedAgain::new(note, at));
        }
        if !ids.is_empty() {
            self.record(Event::DocumentsAskedAgain {
                document_ids: ids.to_vec(),
            });
        }
        Ok(())
    }

    /// Takes back the member's last word on an item, or says that what has come will do.
    pub fn reset_item(&mut self, id: ItemId, now: Timestamp) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        let item = self.item(id)?;
        if self.closure_of(item).is_some() {
            self.item_mut(id)?.closure = None;
        } else if self.is_owed(item) && self.files_of(id).any(File::is_in_play) {
            let at = self.next_moment(now);
            let item = self.item_mut(id)?;
            item.satisfied_at = Some(at);
            item.asked_again = None;
        } else if self.item_mut(id)?.asked_again.take().is_none() {
            return Ok(());
        }
        self.record(Event::DocumentReset { document_id: id });
        Ok(())
    }
}

/// A new note is added to one that the client has not answered.
pub(super) fn both_notes(standing: Option<&str>, new: Option<&str>) -> Option<String> {
    match (standing, new) {
        (Some(standing), Some(new)) if !format!("\n{standing}").ends_with(&format!("\n{new}")) => {
            Some(format!("{standing}\n{new}"))
        }
        _ => standing.or(new).map(str::to_owned),
    }
}
