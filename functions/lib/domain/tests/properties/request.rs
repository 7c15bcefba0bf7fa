//! Whatever is done to a request, in whatever order, its rules hold.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use proptest::prelude::*;
use sheaf_domain::{
    archive,
    ids::PersonNo,
    media::Media,
    request::{
        Attempt, Closure, Content, Delivery, Enrolment, MailState, Purpose, Request, Status,
        StoppedBy, Tell, Upload, Uploader, VerdictTerms,
    },
    spec::{ItemForm, RequestForm},
    violation::Violation,
    workspace::{Member, Role, Settings},
};
use uuid::Uuid;

#[derive(Clone, Debug)]
enum Step {
    Upload(usize, String),
    Accept(usize),
    Refuse(usize, bool),
    Undo(usize),
    Withdraw(usize),
    Excuse(usize),
    Waive(usize),
    AskAgain(usize),
    Stop,
    Resume,
    Cancel,
    Reopen,
    Wait(i64),
}

fn any_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => (0..3_usize, "(a|A|con|\\.\\.|a \\(2\\))\\.pdf").prop_map(|(at, name)| Step::Upload(at, name)),
        2 => any::<usize>().prop_map(Step::Accept),
        2 => any::<(usize, bool)>().prop_map(|(at, later)| Step::Refuse(at, later)),
        1 => any::<usize>().prop_map(Step::Undo),
        1 => any::<usize>().prop_map(Step::Withdraw),
        1 => (0..3_usize).prop_map(Step::Excuse),
        1 => (0..3_usize).prop_map(Step::Waive),
        1 => (0..3_usize).prop_map(Step::AskAgain),
        2 => prop::sample::select(vec![Step::Stop, Step::Resume, Step::Resume, Step::Cancel, Step::Reopen, Step::Reopen]),
        8 => (1..6_000_i64).prop_map(Step::Wait),
    ]
}

fn sent(now: Timestamp) -> Request {
    let email = "owner@firm.test".parse().unwrap();
    let member = Member {
        id: Uuid::nil().into(),
        email,
        name: None,
        role: Role::Owner,
        sessions_from: now,
    };
    let settings = Settings::starting(
        "Firm".to_owned(),
        TimeZone::get("America/New_York").unwrap(),
    );
    let document = |required| ItemForm {
        required,
        ..ItemForm::titled("Same")
    };
    let form = RequestForm {
        email: "client@example.test".to_owned(),
        deadline: "2027-04-01".to_owned(),
        items: [true, true, false].map(document).to_vec(),
        ..RequestForm::default()
    };
    let spec = form
        .parse(&member, &settings, &|_| None, settings.hours.date_at(now))
        .unwrap();
    let mut ids = (0..).map(Uuid::from_u128);
    let mut request = Request::send(
        Uuid::nil().into(),
        spec,
        |_| Enrolment {
            client: Uuid::nil().into(),
            nonce: 0,
        },
        || ids.next().unwrap().into(),
        now,
    );
    request.settle(None, now);
    request
}

fn apply(request: &mut Request, step: &Step, now: Timestamp) -> Result<(), Violation> {
    let files: Vec<_> = request.files.iter().map(|file| file.id).collect();
    let file = |at: usize| {
        files
            .get(at % files.len().max(1))
            .copied()
            .ok_or(Violation::NoSuchPart)
    };
    let documents = request
        .items
        .iter()
        .map(|document| document.id)
        .collect::<Vec<_>>();
    let by = Uuid::nil().into();
    match *step {
        Step::Upload(at, ref name) => {
            let id = Uuid::from_u128((files.len() + request.removed.len()) as u128).into();
            let name = name.clone();
            let content = Content {
                size: 1,
                sha256: name.clone(),
                version: None,
                media: Media::of(b"%PDF-", &name)?,
            };
            let uploader = Uploader::Client(PersonNo::FIRST);
            request.announce(Upload {
                id,
                document: Some(documents[at]),
                origin: None,
                name,
                size: 1,
                uploader,
                announced_at: now,
                to_be_checked: true,
                known: None,
            })?;
            request.receive(id, content, now)?;
        }
        Step::Accept(at) => request.accept(file(at)?, VerdictTerms::default(), by, now)?,
        Step::Refuse(at, later) => request.refuse(
            file(at)?,
            "No".to_owned(),
            VerdictTerms {
                tell: if later { Tell::Later } else { Tell::InAMoment },
                ..VerdictTerms::default()
            },
            by,
            now,
        )?,
        Step::Undo(at) => drop(request.undo_verdict(file(at)?)?),
        Step::Withdraw(at) => request.take_back(PersonNo::FIRST, file(at)?, now)?,
        Step::Excuse(at) => {
            request.excuse(PersonNo::FIRST, documents[at], "Lost".to_owned(), now)?
        }
        Step::Waive(at) => request.close_item(documents[at], Closure::Waived, now)?,
        Step::AskAgain(at) => request.ask_again(&[documents[at]], None, now)?,
        Step::Stop => request.stop_reminders(None, StoppedBy::Client, now)?,
        Step::Resume => request.resume_reminders(None)?,
        Step::Cancel => request.cancel(now),
        Step::Reopen => request.reopen(&[], None, now)?,
        Step::Wait(_) => request.advance(now),
    }
    Ok(())
}

/// Sends what is queued, and says how many of those were scheduled reminders.
fn deliver(request: &mut Request, now: Timestamp) -> usize {
    let before = request.clone();
    let mut reminders = 0;
    for mail in before
        .mails
        .iter()
        .filter(|mail| matches!(mail.state, MailState::Queued { .. }))
    {
        if request
            .begin_attempt(mail.no, Attempt::default(), now)
            .unwrap()
            .is_some()
        {
            reminders += usize::from(mail.purpose == Purpose::Reminder { scheduled: true });
            request
                .finish_attempt(mail.no, Delivery::Accepted { provider_id: None }, now)
                .unwrap();
        }
    }
    request.settle(Some(&before), now);
    reminders
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn the_rules_hold(steps in prop::collection::vec(any_step(), 1..50)) {
        let mut now: Timestamp = "2027-03-05T15:00:00Z".parse().unwrap();
let mut request = sent(now);
let mut reminded_on = HashSet::new();
        for step in &steps {
            now += SignedDuration::from_mins(if let Step::Wait(minutes) = *step { minutes } else { 1 });
            let before = request.clone();
            if apply(&mut request, step, now).is_err() {
                request = before;
                continue;
            }
            let events = request.settle(Some(&before), now);

            let visible = |request: &Request| (request.items.clone(), request.files.clone(), request.mails.clone(), request.status());
            prop_assert!(visible(&before) == visible(&request) || !events.is_empty(), "a change without an event");
            prop_assert!(before.files.iter().all(|file| request.held_file(file.id).is_ok_and(|kept| kept.content == file.content)));
            let is_settled = request.needed().all(|document| request.status_of(document).is_settled());
            prop_assert_eq!(request.completed_at.is_some(), is_settled);
            let paths: Vec<_> = archive::entries(&request, archive::RefusedFiles::Included).into_iter().map(|entry| entry.path.to_lowercase()).collect();
            prop_assert_eq!(paths.iter().collect::<HashSet<_>>().len(), paths.len());
            prop_assert!(paths.iter().all(|path| !path.contains("/..") && !path.contains("/con.")));

            let reminders = deliver(&mut request, now);
            if reminders > 0 {
prop_assert!(request.status() == Status::Open);
prop_assert!(request.people.first().reminders.stopped.is_none());
prop_assert!(request.owed().count() > 0);
prop_assert!(reminders == 1);
prop_assert!(request.hours().next_open(now) == now);
prop_assert!(reminded_on.insert(request.hours().date_at(now)));
            }
            if matches!(step, Step::Wait(_)) {
                prop_assert!(request.wake_at.is_none_or(|wake| wake > now), "tending left something due");
            }
            if let Some(next) = request.next_reminder(request.people.first(), now) {
                prop_assert!(request.wake_at.is_some_and(|wake| wake <= next), "a reminder that nothing will wake for");
            }
        }
    }
}
