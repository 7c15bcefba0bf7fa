//! Answers to questions, and the items that they bring in.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Item, Request};
use crate::{
    event::Event,
    ids::{ItemId, PersonNo},
    language::Language,
    violation::Violation,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GivenAnswer {
    pub question: ItemId,
    /// As [`crate::spec::Question::read`] gave it.
    pub value: String,
    pub by: PersonNo,
    pub at: Timestamp,
}

impl Request {
    pub fn answer_to(&self, question: ItemId) -> Option<&GivenAnswer> {
        self.answers
            .iter()
            .find(|answer| answer.question == question)
    }

    pub fn answer_in_words(&self, item: &Item, language: Language) -> Option<String> {
        let question = item.wanted.question.as_ref()?;
        Some(question.in_words(&self.answer_to(item.id)?.value, language))
    }

    /// Whether it is asked at all, given the answers so far. What has come for it stays either way.
    pub fn applies(&self, item: &Item) -> bool {
        let Some(condition) = &item.wanted.only_if else {
            return true;
        };
        let mut questions = self
            .items
            .iter()
            .filter(|it| it.wanted.has_key(&condition.question));
        questions.any(|question| {
            let answer = self.answer_to(question.id);
            answer.is_some_and(|it| it.value == condition.is) && self.applies(question)
        })
    }

    /// Refuses to overwrite another person's answer unseen. `seen` is when the answer on their page was given.
    pub fn ensure_answer_seen(
        &self,
        by: PersonNo,
        question: ItemId,
        seen: Option<Timestamp>,
    ) -> Result<(), Violation> {
        match self.answer_to(question) {
            Some(answer) if answer.by != by && Some(answer.at) != seen => {
                Err(Violation::AnsweredMeanwhile)
            }
            _ => Ok(()),
        }
    }

    /// An empty answer takes back the one before it. `language` is the one that `typed` is written in.
    pub fn answer(
        &mut self,
        by: PersonNo,
        id: ItemId,
        typed: &str,
        language: Language,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        let item = self.shown_to(by).find(|item| item.id == id);
        let item = item.ok_or(Violation::NoSuchPart)?;
        let question = item.wanted.question.as_ref().ok_or(Violation::NoSuchPart)?;
        let value = question
            .read(typed, language)
            .map_err(Violation::BadAnswer)?;
        // To a member who has asked again, the same answer is news.
        let is_same = self.answer_to(id).map(|it| &it.value) == value.as_ref();
        if is_same && (value.is_none() || !self.awaits_correction(item)) {
            return Ok(());
        }
        self.note_visit(by, now);
        self.client_acted(by, now);
        self.answers.retain(|answer| answer.question != id);
        let Some(value) = value else {
            self.record(Event::AnswerCleared { question_id: id });
            return Ok(());
        };
        let at = self.next_moment(now);
        self.answers.push(GivenAnswer {
            question: id,
            value,
            by,
            at,
        });
        self.answers.sort_by_key(|answer| answer.question);
        self.record(Event::QuestionAnswered { question_id: id });
        Ok(())
    }
}
