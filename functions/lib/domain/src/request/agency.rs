//! What an agent can bring about on a request, and what holds it to what was approved.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{Author, Mail, Person, Purpose, Request, Review, Status};
use crate::{
    approval::Obstacle,
    client::Recipient,
    event::Event,
    ids::{ApprovalId, ClientId, ItemId, PersonNo},
    letter::Letter,
    spec::Sender,
    violation::Violation,
};

/// The approval that a request was sent under.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovalRef {
    pub approval: ApprovalId,
    /// Of the spec as approved. `None` once a member has changed the spec, which makes it their own.
    #[serde(rename = "ask_digest")]
    pub spec_digest: Option<String>,
}

/// An agent's message to a client, with everything else that its mail will say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FollowUp {
    pub text: String,
    pub from: Sender,
    pub to: Recipient,
    pub owed: Vec<ItemId>,
    pub deadline: Date,
    #[serde(default, skip_serializing_if = "PersonNo::is_first")]
    pub person: PersonNo,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<About>,
}

/// The conversation that a follow-up answers in, as it stood.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct About {
    pub item: ItemId,
    pub title: String,
    /// The client's last words, for the member who decides.
    pub question: Option<String>,
    /// How many messages it had.
    pub length: usize,
}

/// It goes as the cadence's do: in working hours, in place of that day's, and not after a stop.
const REMINDER: Purpose = Purpose::Reminder { scheduled: true };

impl Request {
    /// Whether someone has stopped the chasing, which an agent must not take up again by other means.
    pub fn wants_quiet(&self, client: ClientId) -> bool {
        self.status() == Status::Open
            && self
                .as_people(client)
                .any(|it| it.reminders.stopped.is_some())
    }

    pub fn follow_up(
        &self,
        text: String,
        to: Option<PersonNo>,
        item: Option<ItemId>,
    ) -> Result<FollowUp, Violation> {
        let person = self.addressee_about(item, to)?;
        self.ensure_can_write(person.no)?;
        let about = item.map(|id| self.about(id, person.no)).transpose()?;
        if self.completed_at.is_some() && about.is_none() {
            return Err(Violation::Complete);
        }
        let owed = self
            .shown_to(person.no)
            .filter(|item| about.is_none() && self.is_owed(item));
        Ok(FollowUp {
            text,
            from: self.sender.clone(),
            to: person.recipient.clone(),
            owed: owed.map(|item| item.id).collect(),
            deadline: self.deadline,
            person: person.no,
            about,
        })
    }

    fn about(&self, id: ItemId, person: PersonNo) -> Result<About, Violation> {
        let question = self
            .conversation(id, person)
            .rfind(|it| it.author == Author::Client);
        Ok(About {
            item: id,
            title: self.item_for(person, id)?.wanted.title.clone(),
            question: question.map(|message| message.text.clone()),
            length: self.conversation(id, person).count(),
        })
    }

    /// Whether a follow-up written earlier would still say the same, to the same person.
    pub fn still_suits(&self, message: &FollowUp) -> bool {
        let item = message.about.as_ref().map(|about| about.item);
        self.follow_up(message.text.clone(), Some(message.person), item)
            .as_ref()
            == Ok(message)
    }

    pub fn send_follow_up(
        &mut self,
        message: Box<FollowUp>,
        approval: ApprovalId,
        digest: String,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let person = message.person;
        if let Some(about) = &message.about {
            self.add_message(
                about.item,
                person,
                Author::Agent(approval),
                message.text.clone(),
                now,
            )?;
        }
        self.queue(
            person,
            Purpose::FollowUp {
                message,
                approval,
                digest,
            },
            now,
        );
        Ok(())
    }

    /// Whom an agent's reminder would go to, or else why it would go to nobody.
    ///
    /// `open` are all of its people's open requests, since a stop or a reminder on any of them counts.
    pub fn to_remind(&self, open: &[Self], now: Timestamp) -> Result<Vec<PersonNo>, Obstacle> {
        let mut people: Vec<_> = self.people.iter().collect();
        // So that the reason is that of someone who would have been reminded.
        people.sort_by_key(|person| !self.owes_anything(person.no));
        let obstacle = |person: &&Person| self.obstacle_to_reminding(person, open, now);
        let free: Vec<_> = people
            .iter()
            .filter(|it| obstacle(it).is_none())
            .map(|it| it.no)
            .collect();
        match people.iter().find_map(obstacle) {
            Some(obstacle) if free.is_empty() => Err(obstacle),
            _ => Ok(free),
        }
    }

    fn obstacle_to_reminding(
        &self,
        person: &Person,
        open: &[Self],
        now: Timestamp,
    ) -> Option<Obstacle> {
        let Person {
            no,
            client,
            ref hours,
            ..
        } = *person;
        let others = || open.iter().filter(|other| other.id != self.id);
        let its_day = hours.date_at(hours.next_open(now));
        let is_reminded_by = |other: &Self| {
            other.as_people(client).any(|same| {
                let next = other.next_reminder(same, now);
                other.is_reminded_today(same, now)
                    || next.is_some_and(|at| hours.date_at(at) <= its_day)
            })
        };
        let obstacles = [
            (Obstacle::Ended, self.status() != Status::Open),
            (Obstacle::Undeliverable, self.ensure_can_write(no).is_err()),
            (Obstacle::NotAsked, !self.has_been_asked(no)),
            (
                Obstacle::Stopped,
                others().chain([self]).any(|it| it.wants_quiet(client)),
            ),
            (Obstacle::NothingOwed, !self.owes_anything(no)),
            (
                Obstacle::OneADay,
                self.is_reminded_today(person, now) || others().any(is_reminded_by),
            ),
        ];
        obstacles
            .into_iter()
            .find_map(|(obstacle, applies)| applies.then_some(obstacle))
    }

    /// For those whom [`Request::to_remind`] gives.
    pub fn remind_under(&mut self, approval: ApprovalId, person: PersonNo, now: Timestamp) {
        self.forget_missed_reminders(person, now);
        self.queue(person, REMINDER, now);
        if let Some(mail) = self.mails.last_mut() {
            mail.prompted_by = Some(approval);
        }
    }

    /// The reminders as they would go now.
    pub fn proposed_reminders(&self, now: Timestamp) -> Vec<Letter> {
        let reminder = |person: &Person| self.letter(person.no, &REMINDER, now);
        self.people.iter().filter_map(reminder).collect()
    }

    /// Usually one. A merge can make two people the same client.
    pub fn as_people(&self, client: ClientId) -> impl Iterator<Item = &Person> {
        self.people
            .iter()
            .filter(move |person| person.client == client)
    }

    fn is_reminded_today(&self, person: &Person, now: Timestamp) -> bool {
        let is_today = |at| person.hours.date_at(at) >= person.hours.date_at(now);
        let mut reminders = self
            .mails_of(person.no)
            .filter(|mail| matches!(mail.purpose, Purpose::Reminder { .. }));
        reminders
            .any(|mail| mail.is_on_its_way() || is_today(mail.sent_at().unwrap_or(mail.queued_at)))
    }

    /// The mail to a client that an approval caused. Of several people's, it is one that has not gone, if any.
    pub fn mail_caused_by(&self, approval: ApprovalId) -> Option<&Mail> {
        let mails = self
            .people
            .iter()
            .filter_map(|person| self.latest_try(approval, person.no));
        mails.min_by_key(|mail| mail.sent_at().is_some())
    }

    /// If the first did not go and was sent anew, it is the latest try that counts.
    fn latest_try(&self, approval: ApprovalId, person: PersonNo) -> Option<&Mail> {
        let first = self
            .mails_of(person)
            .find(|mail| self.approval_of(mail) == Some(approval))?;
        let later = self
            .mails_of(person)
            .filter(|mail| mail.no > first.no && mail.purpose == first.purpose);
        Some(later.fold(first, |last, next| {
            let is_replaced = last.dismissed || last.purpose == Purpose::Invitation;
            if last.sent_at().is_none() && is_replaced {
                next
            } else {
                last
            }
        }))
    }

    /// The approval that a mail goes under, if an agent caused it.
    pub fn approval_of(&self, mail: &Mail) -> Option<ApprovalId> {
        mail.prompted_by
            .or_else(|| self.approval_for(&mail.purpose))
    }

    /// The approval that froze what a mail of this kind says.
    pub fn approval_for(&self, purpose: &Purpose) -> Option<ApprovalId> {
        match purpose {
            Purpose::FollowUp { approval, .. } => Some(*approval),
            Purpose::Invitation | Purpose::Copy { .. } | Purpose::Reminder { scheduled: true } => {
                self.approval_ref
                    .as_ref()
                    .map(|approval_ref| approval_ref.approval)
            }
            _ => None,
        }
    }

    /// Restarts the cadence if a refusal has come since it last did, and says whether it has. It lifts no stop.
    pub fn request_replacement(
        &mut self,
        remark: Option<String>,
        now: Timestamp,
    ) -> Result<bool, Violation> {
        let refused_at = |person: PersonNo| {
            let own = self.files.iter().filter(|file| {
                self.document_of(file)
                    .is_some_and(|it| it.wanted.is_for(person))
            });
            let refused = own.filter(|file| matches!(file.review, Review::Refused { .. }));
            refused.filter_map(|file| file.judged_at()).max()
        };
        if self
            .people
            .iter()
            .all(|person| refused_at(person.no).is_none())
        {
            return Err(Violation::NothingRefused);
        }
        let restarts = |person: &&Person| {
            person.reminders.restarted_at < refused_at(person.no)
                && !self.is_notice_coming(person)
                && self.chasing(person).is_ok()
        };
        let people: Vec<_> = self
            .people
            .iter()
            .filter(restarts)
            .map(|person| person.no)
            .collect();
        let restarted = !people.is_empty();
        self.record(Event::ReplacementRequested { restarted, remark });
        for no in people {
            self.restart_reminders(no, now);
        }
        Ok(restarted)
    }
}
