//! What members write for each other. No client and no key sees it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Request;
use crate::{
    event::Event,
    ids::{MemberId, NoteId},
    violation::Violation,
};

pub const MAX_NOTES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InternalNote {
    pub id: NoteId,
    pub by: MemberId,
    pub at: Timestamp,
    pub text: String,
}

impl Request {
    /// The same words twice running are a second press of the button.
    pub fn add_note(&mut self, note: InternalNote) -> Result<(), Violation> {
        if self
            .notes
            .last()
            .is_some_and(|last| last.by == note.by && last.text == note.text)
        {
            return Ok(());
        }
        if self.notes.len() >= MAX_NOTES {
            return Err(Violation::TooManyNotes);
        }
        self.record(Event::NoteAdded { note_id: note.id });
        self.notes.push(note);
        Ok(())
    }

    pub fn delete_note(&mut self, id: NoteId, by: MemberId) -> Result<(), Violation> {
        match self.notes.iter().position(|note| note.id == id) {
            Some(at) if self.notes[at].by != by => return Err(Violation::NotYourNote),
            Some(at) => {
                self.notes.remove(at);
                self.record(Event::NoteDeleted { note_id: id });
            }
            None => {}
        }
        Ok(())
    }
}
