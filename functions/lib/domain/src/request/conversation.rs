//! What a person and the firm write to each other about one item. Nobody else on the request sees it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Person, Purpose, Request};
use crate::{
    event::Event,
    ids::{ApprovalId, ItemId, MemberId, PersonNo},
    violation::Violation,
};

pub const MAX_MESSAGES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemMessage {
    /// No two messages of a request share this, so it also names one.
    pub at: Timestamp,
    pub item: ItemId,
    /// Whom the conversation is with.
    pub person: PersonNo,
    pub author: Author,
    pub text: String,
    /// A member has said that it needs no answer.
    pub is_dismissed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Client,
    Member(MemberId),
    /// An agent's words, which a member approved.
    Agent(ApprovalId),
}

impl Request {
    pub fn conversation(
        &self,
        item: ItemId,
        person: PersonNo,
    ) -> impl DoubleEndedIterator<Item = &ItemMessage> {
        self.messages
            .iter()
            .filter(move |message| message.item == item && message.person == person)
    }

    /// The last word of each conversation that waits for the firm.
    pub fn unanswered(&self) -> impl Iterator<Item = &ItemMessage> {
        self.messages.iter().filter(|&message| {
            message.author == Author::Client
                && !message.is_dismissed
                && self.conversation(message.item, message.person).next_back() == Some(message)
        })
    }

    /// The person who is named. Failing that, the one who is in conversation about the item, its owner, or the
    /// recipient. Between two conversations it does not guess: the words would reach the wrong person.
    pub fn addressee_about(
        &self,
        item: Option<ItemId>,
        named: Option<PersonNo>,
    ) -> Result<&Person, Violation> {
        let about = self.messages.iter().filter(|it| Some(it.item) == item);
        let mut talkers = about.map(|it| it.person);
        let talker = talkers.next();
        if named.is_none() && talkers.any(|other| Some(other) != talker) {
            return Err(Violation::WhichPerson);
        }
        let owner = item.and_then(|id| self.item(id).ok()?.wanted.person);
        self.people.one(named.or(talker).or(owner))
    }

    pub fn ask_the_firm(
        &mut self,
        by: PersonNo,
        item: ItemId,
        text: String,
        now: Timestamp,
    ) -> Result<(), Violation> {
        if self.add_message(item, by, Author::Client, text, now)? {
            self.note_visit(by, now);
            self.client_acted(by, now);
        }
        Ok(())
    }

    /// It shows on the person's page, and is mailed unless mail to them has stopped.
    pub fn reply(
        &mut self,
        to: PersonNo,
        item: ItemId,
        text: String,
        by: MemberId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let is_new = self.add_message(item, to, Author::Member(by), text.clone(), now)?;
        if is_new && self.ensure_can_write(to).is_ok() {
            self.queue(to, Purpose::Reply { item, text }, now);
        }
        Ok(())
    }

    pub fn dismiss_message(&mut self, person: PersonNo, item: ItemId) {
        let waiting = self
            .unanswered()
            .find(|it| it.item == item && it.person == person);
        let Some(at) = waiting.map(|message| message.at) else {
            return;
        };
        for message in self.messages.iter_mut().filter(|message| message.at == at) {
            message.is_dismissed = true;
        }
        self.record(Event::MessageDismissed {
            item_id: item,
            person,
        });
    }

    /// Says whether it is new. The same words twice running are a second press of the button.
    pub(super) fn add_message(
        &mut self,
        item: ItemId,
        person: PersonNo,
        author: Author,
        text: String,
        now: Timestamp,
    ) -> Result<bool, Violation> {
        self.ensure_not_cancelled()?;
        self.item_for(self.people.get(person)?.no, item)?;
        let last = self.conversation(item, person).next_back();
        if last.is_some_and(|last| last.author == author && last.text == text) {
            return Ok(false);
        }
        if self
            .messages
            .iter()
            .filter(|it| it.person == person)
            .count()
            >= MAX_MESSAGES
        {
            return Err(Violation::TooManyMessages);
        }
        let at = self.next_moment(now);
        self.messages.push(ItemMessage {
            at,
            item,
            person,
            author,
            text,
            is_dismissed: false,
        });
        self.record(match author {
            Author::Client => Event::MessageReceived { item_id: item },
            Author::Member(_) | Author::Agent(_) => Event::MessageWritten {
                item_id: item,
                person,
            },
        });
        Ok(true)
    }
}
