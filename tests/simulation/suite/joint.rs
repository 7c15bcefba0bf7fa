//! One request to three people. Each tries the others' items too, and the last of them may be erased meanwhile.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use sheaf_app::{
    Error, IdempotencyKey, Result,
    link::LinkHolder,
    requests::{Acceptance, Refusal},
};
use sheaf_domain::{
    cadence::CadenceForm,
    event::{Actor, Event},
    ids::{FileId, PersonNo},
    request::{Author, IfStopped, Purpose, Request, Tell},
    spec::{Condition, ItemForm, PersonForm, QuestionForm, RequestForm},
};

use crate::{
    fate::Role,
    ledger::Ledger,
    rules::{Requests, has_failed_visibly},
    run::Firm,
};

const PEOPLE: [PersonNo; 3] = [PersonNo(0), PersonNo(1), PersonNo(2)];
const ERASABLE: PersonNo = PersonNo(2);

fn address(no: PersonNo) -> String {
    format!("person{no}@example.com")
}

/// It is in the title of each of their own items, and in all that is written to or by them.
fn secret(no: PersonNo) -> String {
    format!("Secret{no}")
}

fn question(title: &str, kind: &str) -> ItemForm {
    let question = QuestionForm {
        key: title.to_owned(),
        kind: kind.to_owned(),
        choices: Vec::new(),
    };
    ItemForm {
        question: Some(question),
        ..ItemForm::titled(title)
    }
}

fn own_items(no: PersonNo) -> [ItemForm; 3] {
    let asked = format!("{} asked", secret(no));
    let only_if = Some(Condition {
        question: asked.clone(),
        is: "yes".to_owned(),
    });
    let items = [
        ItemForm::titled(&format!("{} paper", secret(no))),
        question(&asked, "yes_no"),
        ItemForm {
            only_if,
            covers: "last 3 months".to_owned(),
            ..ItemForm::titled(&format!("{} extra", secret(no)))
        },
    ];
    items.map(|item| ItemForm {
        person: Some(no),
        ..item
    })
}

impl Firm {
    pub async fn send_to_three(&self) -> Result<()> {
        let shared = [
            ItemForm::titled("Shared paper"),
            question("Shared question", "yes_no"),
        ];
        let other = |&no| PersonForm {
            email: address(no),
            ..PersonForm::default()
        };
        let form = RequestForm {
            email: address(PersonNo::FIRST),
            people: PEOPLE[1..].iter().map(other).collect(),
            title: "Joint".to_owned(),
            deadline: "2028-01-01".to_owned(),
            items: PEOPLE
                .into_iter()
                .flat_map(own_items)
                .chain(shared)
                .collect(),
            cadence: Some(CadenceForm::of(&[1, 3], &[])),
            ..RequestForm::default()
        };
        self.app
            .send_request(&self.member, &form, &IdempotencyKey::default())
            .await?;
        self.work_for(SignedDuration::from_mins(5)).await;
        Ok(())
    }

    pub async fn act_jointly(&self, role: Role) -> Result<()> {
        let request = self.some_request().await?;
        let no = self.pick(&PEOPLE)?;
        // One time in five it is any item at all, which may be another's own.
        let is_any = self.outside.fate.one_in(5);
        let items: Vec<_> = request
            .items
            .iter()
            .filter(|it| is_any || it.wanted.is_for(no))
            .collect();
        let item = self.pick(&items)?;
        let (app, who, id) = (&self.app, &self.member, request.id);
        let words = format!("{} at {}", secret(no), app.now());
        let choice = self.outside.fate.number(0..20);
        if role == Role::Member {
            let tell = Tell::InAMoment;
            let file = || self.pick(&request.files).map(|file| file.id);
            return match choice {
                0..5 => {
                    app.accept_file(
                        who,
                        id,
                        file()?,
                        Acceptance {
                            more_needed: None,
                            tell,
                        },
                    )
                    .await
                }
                5..9 => {
                    app.refuse_file(
                        who,
                        id,
                        file()?,
                        Refusal {
                            reason: "No",
                            more_needed: true,
                            tell,
                        },
                    )
                    .await
                }
                9..12 => app.ask_again(who, id, item.id, "").await,
                12..15 => app.reply(who, id, item.id, Some(no), &words).await,
                15..17 => {
                    self.outside.held().ledger.extra_mails.push(id);
                    app.remind_now(who, id, None, IfStopped::Refuse).await
                }
                17 => app.replace_link(who, id, Some(no)).await,
                18 => app.resume_reminders(who, id, Some(no)).await,
                _ => {
                    return app
                        .erase_client(who, request.people.get(ERASABLE)?.client)
                        .await;
                }
            }
            .map(drop);
        }
        let holder = self.link_of(no).await?;
        match choice {
            0..14 if item.wanted.is_document() => {
                self.send_file(&holder, id, item.id, Vec::new()).await
            }
            0..14 => {
                app.answer(&holder, item.id, self.pick(&["yes", "yes", "no"])?, None)
                    .await?;
                self.outside.held().ledger.promised_answers.insert(item.id);
                Ok(())
            }
            14..16 => app.ask_the_firm(&holder, item.id, &words).await,
            16 => app.say_all_sent(&holder, item.id).await,
            17 => app.stop_own_reminders(&holder).await,
            _ => {
                app.remove_file(&holder, self.pick(&request.files)?.id)
                    .await
            }
        }
    }

    /// From the last mail that really went to them.
    async fn link_of(&self, no: PersonNo) -> Result<LinkHolder> {
        let mails = self.outside.held().ledger.mails.clone();
        let own = mails
            .iter()
            .rfind(|(_, mail)| mail.to.email.as_str() == address(no));
        let token =
            own.and_then(|(_, mail)| mail.text.lines().find_map(|line| line.split_once("/u/")));
        self.app
            .link_holder(self.app.link(token.ok_or(Error::NotFound)?.1)?, &[])
            .await
    }

    /// Their files are no longer promised to anyone.
    pub fn release_the_erased(&self) {
        let ledger = &mut self.outside.held().ledger;
        let theirs = erased_files(ledger);
        ledger
            .promised_files
            .retain(|(address, _)| !theirs.contains(&address.file));
    }

    pub fn broken_joint_rules(&self, requests: &Requests) -> Vec<String> {
        let held = self.outside.held();
        let ledger = &held.ledger;
        let Some(request) = requests.values().next() else {
            return vec!["a request went with one of its people".to_owned()];
        };
        let mut broken = [
            leaks(ledger),
            trespasses(ledger, request),
            reminders_after_a_stop(ledger, request),
        ]
        .concat();
        let promised = request
            .items
            .iter()
            .filter(|item| ledger.promised_answers.contains(&item.id));
        let lost = promised.filter(|item| request.answer_to(item.id).is_none());
        broken.extend(lost.map(|item| format!("an acknowledged answer was lost: {}", item.id)));
        if is_erased(ledger) && !has_failed_visibly(&held) {
            let traces = [address(ERASABLE), secret(ERASABLE)];
            let rows = held
                .items
                .values()
                .filter(|row| traces.iter().any(|trace| row.body.contains(trace)));
            broken.extend(rows.map(|row| format!("a person's erasure left {:?}", row.key)));
            let files: Vec<_> = erased_files(ledger)
                .iter()
                .map(ToString::to_string)
                .collect();
            let objects = held
                .objects
                .keys()
                .filter(|key| files.iter().any(|id| key.to_string().contains(id)));
            broken.extend(objects.map(|key| format!("a person's erasure left {key}")));
            let is_whole = request.people.iter().count() == 2 && request.items.len() == 8;
            broken
                .extend((!is_whole).then(|| "a person's erasure took from the others".to_owned()));
        }
        broken
    }
}

fn is_erased(ledger: &Ledger) -> bool {
    ledger
        .events
        .iter()
        .any(|it| matches!(it.event, Event::ClientErased { .. }))
}

fn erased_files(ledger: &Ledger) -> BTreeSet<FileId> {
    let own = ledger
        .events
        .iter()
        .filter(|it| it.actor == Actor::Person(ERASABLE) && is_erased(ledger));
    own.filter_map(|it| match it.event {
        Event::UploadStarted { file_id, .. } => Some(file_id),
        _ => None,
    })
    .collect()
}

fn leaks(ledger: &Ledger) -> Vec<String> {
    let mut broken = Vec::new();
    for (_, mail) in &ledger.mails {
        let Some(reader) = PEOPLE
            .into_iter()
            .find(|&no| mail.to.email.as_str() == address(no))
        else {
            continue;
        };
        let mut others = PEOPLE.into_iter().filter(|&no| no != reader);
        if others.any(|no| mail.text.contains(&secret(no)) || mail.text.contains(&address(no))) {
            broken.push(format!("a mail told one person of another's: {}", mail.tag));
        }
    }
    broken
}

/// Whatever came through a link is on an item that its holder may see, and only they have taken it back.
fn trespasses(ledger: &Ledger, request: &Request) -> Vec<String> {
    let files = request
        .files
        .iter()
        .filter_map(|file| Some((file.uploader.person()?, file.document?)));
    let answers = request
        .answers
        .iter()
        .map(|answer| (answer.by, answer.question));
    let messages = request
        .messages
        .iter()
        .filter(|it| it.author == Author::Client);
    let given = files
        .chain(answers)
        .chain(messages.map(|it| (it.person, it.item)));
    let wrong = given.filter(|&(no, item)| request.item_for(no, item).is_err());
    let mut broken: Vec<_> = wrong
        .map(|(no, item)| format!("person {no} reached {item}"))
        .collect();
    for taken in &ledger.events {
        let Event::FileWithdrawn { file_id } = taken.event else {
            continue;
        };
        let is_its_start = |event: &Event| matches!(*event, Event::UploadStarted { file_id: id, .. } if id == file_id);
        if ledger
            .events
            .iter()
            .any(|it| is_its_start(&it.event) && it.actor != taken.actor)
        {
            broken.push(format!("one person removed another's file: {file_id}"));
        }
    }
    broken
}

fn reminders_after_a_stop(ledger: &Ledger, request: &Request) -> Vec<String> {
    let mut stopped = BTreeSet::new();
    let mut broken = Vec::new();
    for audited in &ledger.events {
        match audited.event {
            Event::RemindersStopped { person } => drop(stopped.insert(person)),
            Event::RemindersResumed { person } => drop(stopped.remove(&person)),
            Event::MailAttempted { mail }
                if let Ok(mail) = request.mail(mail)
                    && matches!(mail.purpose, Purpose::Reminder { scheduled: true })
                    && stopped.contains(&mail.person) =>
            {
                broken.push(format!("a reminder after a stop: mail {}", mail.no));
            }
            _ => {}
        }
    }
    broken
}
