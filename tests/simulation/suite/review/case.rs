//! One request as its people know it, built from the trail and from what they did and read.
//!
//! It does not work out every status, which would only repeat the domain. It says what is beyond doubt by the
//! guide's words, and the rules ask no more.

use std::collections::BTreeMap;

use sheaf_domain::{
    event::{Actor, AuditEvent, Event},
    ids::{FileId, ItemId, MailNo},
    request::Request,
};

use super::Demand;
use crate::ledger::{Commit, Deed, Ledger};

/// A commit's place in the order of all commits. Clocks play no part.
type Turn = usize;

pub struct Case<'a> {
    ledger: &'a Ledger,
    pub request: &'a Request,
    pub papers: BTreeMap<ItemId, Paper>,
    pub is_cancelled: bool,
    pub is_complete: bool,
    pub is_stopped_by_client: bool,
    attempts: Vec<(Turn, MailNo)>,
    recorded_as_sent: BTreeMap<MailNo, Turn>,
    /// The last time that a mail waited, failed or came into doubt.
    pub mail_trouble: Option<Turn>,
}

#[derive(Default)]
pub struct Paper {
    pub title: String,
    is_required: bool,
    pub files: BTreeMap<FileId, Upload>,
    waived: Option<Turn>,
    /// "Nothing more is needed."
    satisfied: Option<Turn>,
    /// "I don't have this."
    excused: Option<Turn>,
}

pub struct Upload {
    began: Turn,
    /// How many mails had gone by then.
    mails_before: usize,
    /// The words on its sender's page.
    read: String,
    came: Option<Turn>,
    state: State,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// On its way, or taken back.
    Absent,
    Waiting,
    Accepted,
    Refused,
}

/// One that asks something, and is neither undone nor replaced.
#[derive(Debug)]
pub struct Verdict {
    pub at: Turn,
    pub demand: Demand,
    /// Its own, and the earlier notes that it adds to.
    pub words: Vec<String>,
}

impl<'a> Case<'a> {
    pub fn new(ledger: &'a Ledger, request: &'a Request) -> Self {
        let papers = request.items.iter().map(|document| {
            let title = document.wanted.title.clone();
            (
                document.id,
                Paper {
                    title,
                    is_required: document.wanted.required,
                    ..Paper::default()
                },
            )
        });
        Self {
            ledger,
            request,
            papers: papers.collect(),
            is_cancelled: false,
            is_complete: false,
            is_stopped_by_client: false,
            attempts: Vec::new(),
            recorded_as_sent: BTreeMap::new(),
            mail_trouble: None,
        }
    }

    pub fn follow(&mut self, turn: Turn, commit: &Commit, audited: &AuditEvent) {
        match audited.event {
            Event::UploadStarted {
                file_id,
                document_id: Some(document_id),
            } => {
                let Some(Deed::Upload { read }) = commit.deed.clone() else {
                    panic!("nobody began {file_id}")
                };
                let upload = Upload {
                    began: turn,
                    mails_before: commit.mails_before,
                    read,
                    came: None,
                    state: State::Absent,
                    verdict: None,
                };
                self.paper(document_id).files.insert(file_id, upload);
            }
            Event::FileReceived { file_id, .. } | Event::FilePutBack { file_id } => {
                self.paper_with(file_id).excused = None;
                self.enter(file_id, State::Waiting).came.get_or_insert(turn);
            }
            Event::FileWithdrawn { file_id } => self.enter(file_id, State::Absent).verdict = None,
            Event::VerdictUndone { file_id, .. } => {
                self.enter(file_id, State::Waiting).verdict = None
            }
            Event::FileAccepted { file_id, .. } => {
                self.enter(file_id, State::Accepted).judge(turn, commit)
            }
            Event::FileRefused { file_id, .. } => {
                self.enter(file_id, State::Refused).judge(turn, commit)
            }

            Event::DocumentWaived { document_id } => self.paper(document_id).waived = Some(turn),
            Event::DocumentUnavailable { document_id } => {
                self.paper(document_id).excused = Some(turn)
            }
            Event::DocumentReset { document_id } => match self.paper(document_id) {
                paper if paper.is_waived() => paper.waived = None,
                paper => paper.satisfied = Some(turn),
            },

            Event::RequestCancelled => self.is_cancelled = true,
            Event::RequestCompleted => self.is_complete = true,
            Event::RequestReopened => self.is_complete = false,
            Event::RemindersStopped { .. } if audited.actor == Actor::Client => {
                self.is_stopped_by_client = true
            }
            Event::RemindersResumed { .. } => self.is_stopped_by_client = false,

            Event::MailAttempted { mail } if self.is_for_client(mail) => {
                self.attempts.push((turn, mail))
            }
            Event::MailSent { mail, .. } => drop(self.recorded_as_sent.insert(mail, turn)),
            Event::MailHeld { .. } | Event::MailUnknown { .. } => self.mail_trouble = Some(turn),
            Event::MailFailed { mail, .. } | Event::MailUndeliverable { mail, .. } => {
                self.mail_trouble = Some(turn);
                self.recorded_as_sent.remove(&mail);
            }
            _ => {}
        }
    }

    pub fn is_for_client(&self, mail: MailNo) -> bool {
        self.request.mail(mail).unwrap().purpose.is_for_client()
    }

    /// If the provider took it.
    pub fn text_of(&self, no: MailNo) -> Option<&'a str> {
        let mut mails = self.ledger.mails.iter().map(|(_, mail)| mail);
        mails
            .find(|mail| {
                mail.tag.origin == sheaf_app::ports::MailOrigin::Request(self.request.id, no)
            })
            .map(|mail| &*mail.text)
    }

    /// Whether any of the first so many mails brought the client its words.
    pub fn was_mailed(&self, verdict: &Verdict, mails: usize) -> bool {
        let mut mails = self.ledger.mails[..mails].iter().map(|(_, mail)| mail);
        mails.any(|mail| {
            mail.to == self.request.people.first().recipient
                && mail.text.contains(&verdict.demand.word)
        })
    }

    /// Beyond doubt, it asks nothing now: it was set aside, or enough files have answered it.
    pub fn is_over(&self, paper: &Paper, verdict: &Verdict) -> bool {
        let alike = paper
            .verdicts()
            .filter(|other| other.demand.is_refusal == verdict.demand.is_refusal)
            .count();
        let answers = paper
            .in_play()
            .filter(|file| self.surely_answers(file, verdict))
            .count();
        paper.sets_aside(verdict) || answers >= alike
    }

    /// Beyond doubt, the client has nothing to send for it.
    pub fn owes_nothing(&self, paper: &Paper) -> bool {
        let has_answer = paper.in_play().next().is_some() || paper.excused.is_some();
        paper.is_waived()
            || (has_answer && paper.verdicts().all(|verdict| self.is_over(paper, verdict)))
    }

    /// Beyond doubt, neither side has anything left to do for it.
    pub fn is_settled(&self, paper: &Paper) -> bool {
        let is_judged = paper.in_play().all(|file| file.state == State::Accepted);
        paper.is_waived() || (self.owes_nothing(paper) && is_judged && paper.excused.is_none())
    }

    /// The files whose sender could have read its words.
    pub fn possible_answers(&self, paper: &Paper, verdict: &Verdict) -> Vec<FileId> {
        let could_know = |file: &Upload| {
            file.read.contains(&verdict.demand.word) || self.was_mailed(verdict, file.mails_before)
        };
        let files = paper
            .files
            .iter()
            .filter(|(_, file)| file.state != State::Absent && could_know(file));
        files.map(|(&id, _)| id).collect()
    }

    /// Its sender saw the words on their page, or the first mail that could carry them was known to have gone.
    fn surely_answers(&self, file: &Upload, verdict: &Verdict) -> bool {
        let first_mail = self.attempts.iter().find(|(turn, _)| *turn > verdict.at);
        let was_mailed = first_mail.is_some_and(|(_, no)| {
            self.recorded_as_sent
                .get(no)
                .is_some_and(|&turn| turn < file.began)
                && self
                    .text_of(*no)
                    .is_some_and(|text| text.contains(&verdict.demand.word))
        });
        file.read.contains(&verdict.demand.word) || was_mailed
    }

    fn enter(&mut self, id: FileId, state: State) -> &mut Upload {
        let file = self.paper_with(id).files.get_mut(&id).unwrap();
        file.state = state;
        file
    }

    fn paper(&mut self, id: ItemId) -> &mut Paper {
        self.papers.get_mut(&id).unwrap()
    }

    fn paper_with(&mut self, file: FileId) -> &mut Paper {
        self.papers
            .values_mut()
            .find(|paper| paper.files.contains_key(&file))
            .unwrap()
    }
}

impl Paper {
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.files.values().filter_map(|file| file.verdict.as_ref())
    }

    pub fn is_needed(&self) -> bool {
        self.is_required || self.wants_more_since(self.satisfied)
    }

    pub fn sets_aside(&self, verdict: &Verdict) -> bool {
        self.is_waived() || Some(verdict.at) < self.satisfied.max(self.excused)
    }

    /// A stray file beside others needs none, unless the member says so.
    pub fn needs_replacement(&self, verdict: &Verdict) -> bool {
        let was_alone = self.in_play().all(|file| file.came > Some(verdict.at));
        verdict.demand.is_refusal && (verdict.demand.more_needed || was_alone)
    }

    fn is_waived(&self) -> bool {
        self.waived.is_some() && !self.wants_more_since(self.waived)
    }

    fn wants_more_since(&self, turn: Option<Turn>) -> bool {
        self.verdicts()
            .any(|verdict| verdict.demand.more_needed && Some(verdict.at) > turn)
    }

    fn in_play(&self) -> impl Iterator<Item = &Upload> {
        self.files
            .values()
            .filter(|file| matches!(file.state, State::Waiting | State::Accepted))
    }
}

impl Upload {
    fn judge(&mut self, at: Turn, commit: &Commit) {
        let Some(Deed::Verdict(demand)) = commit.deed.clone() else {
            panic!("nobody gave a verdict")
        };
        let earlier = self.verdict.take();
        self.verdict = demand.map(|demand| {
            let earlier_note =
                earlier.filter(|earlier| !earlier.demand.is_refusal && !demand.is_refusal);
            let mut words = earlier_note.map(|note| note.words).unwrap_or_default();
            words.push(demand.word.clone());
            Verdict { at, demand, words }
        });
    }
}
