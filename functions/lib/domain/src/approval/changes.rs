//! How a revised proposal differs from the one before it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Action;
use crate::{
    batch::{Batch, Row},
    client::Recipient,
    date,
    email::Address,
    letter::Entry,
    spec::{PersonSpec, RequestSpec, Wanted},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub what: String,
    pub before: String,
    pub after: String,
}

impl Difference {
    /// How one row departs from what its batch shares, other than in who it is for.
    pub fn of_row(batch: &Batch, row: &Row) -> Vec<Self> {
        Self::between(
            &RequestSpec {
                recipient: row.recipient.clone(),
                ..batch.shared.clone()
            },
            &batch.spec(row),
        )
    }

    pub fn of_revision(before: &Action, after: &Action) -> Vec<Self> {
        let named = |what: &str, before: String, after: String| {
            Vec::from_iter((before != after).then(|| Self {
                what: what.to_owned(),
                before,
                after,
            }))
        };
        match (before, after) {
            (Action::SendBatch(before), Action::SendBatch(after)) => {
                let shared = RequestSpec {
                    recipient: after.shared.recipient.clone(),
                    ..before.shared.clone()
                };
                let rows = named(
                    "Clients",
                    rows_only_in(before, after),
                    rows_only_in(after, before),
                );
                [Self::between(&shared, &after.shared), rows].concat()
            }
            (
                Action::SendMessage {
                    message: before, ..
                },
                Action::SendMessage { message: after, .. },
            ) => [
                named("To", in_full(&before.to), in_full(&after.to)),
                named("Message", before.text.clone(), after.text.clone()),
            ]
            .concat(),
            (
                Action::SendReminders {
                    requests: before, ..
                },
                Action::SendReminders {
                    requests: after, ..
                },
            ) => {
                let added = after
                    .iter()
                    .filter(|request| !before.contains(request))
                    .count();
                let dropped = before.len() + added - after.len();
                let change = format!("{}: {added} added, {dropped} taken out", after.len());
                if before == after {
                    Vec::new()
                } else {
                    named("Clients", before.len().to_string(), change)
                }
            }
            (Action::Checkpoint { summary: before }, Action::Checkpoint { summary: after }) => {
                named("It says", before.clone(), after.clone())
            }
            _ => before
                .spec()
                .zip(after.spec())
                .map(|(before, after)| Self::between(before, after))
                .unwrap_or_default(),
        }
    }

    fn between(before: &RequestSpec, after: &RequestSpec) -> Vec<Self> {
        let pairs = facets(before).into_iter().zip(facets(after));
        let changed = pairs.filter(|((_, before), (_, after))| before != after);
        changed
            .map(|((what, before), (_, after))| Self {
                what: what.to_owned(),
                before,
                after,
            })
            .collect()
    }
}

/// A line for each row that the other batch lacks, or words differently.
fn rows_only_in(batch: &Batch, other: &Batch) -> String {
    let lines = |batch: &Batch| -> BTreeSet<String> {
        let line = |row: &Row| {
            let own = Difference::of_row(batch, row)
                .into_iter()
                .map(|own| format!("{}: {}", own.what, own.after));
            [in_full(&row.recipient)]
                .into_iter()
                .chain(own)
                .collect::<Vec<_>>()
                .join(" · ")
        };
        batch.rows.iter().map(line).collect()
    };
    // An approval must fit one record, beside the batch itself.
    lines(batch)
        .difference(&lines(other))
        .map(|line| format!("{line:.300}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn in_full(to: &Recipient) -> String {
    format!("{} {}", to.name.as_deref().unwrap_or_default(), to.email)
        .trim()
        .to_owned()
}

fn facets(spec: &RequestSpec) -> [(&'static str, String); 12] {
    let lines = |parts: Vec<String>| parts.join("\n");
    let addresses = |set: &BTreeSet<Address>| lines(set.iter().map(Address::to_string).collect());
    let item = |wanted: &Wanted| {
        let Entry { title, detail } = Entry::of(wanted, spec.language);
        let kind = wanted.question.as_ref().map(|it| match &it.choices[..] {
            [] => it.kind.name().replace('_', " or "),
            choices => choices.join(" / "),
        });
        let terms = kind
            .into_iter()
            .chain(spec.terms_of(wanted))
            .chain(wanted.section.clone());
        let terms: String = terms.map(|term| format!(" ({term})")).collect();
        let detail = detail
            .map(|detail| format!(": {detail}"))
            .unwrap_or_default();
        format!("{title}{terms}{detail}")
    };
    let other = |person: &PersonSpec| {
        format!(
            "{} ({})",
            in_full(&person.recipient),
            person.language.name()
        )
    };
    // Two files may share a name and a size, so the start of the digest tells them apart.
    let attachments = spec
        .attachments
        .iter()
        .map(|file| format!("{} (version {:.6})", file.name, file.content.sha256));
    let sender = &spec.sender;
    let from = [
        Some(&sender.firm),
        sender.name.as_ref(),
        sender.phone.as_ref(),
    ]
    .into_iter()
    .flatten()
    .cloned();
    [
        (
            "From",
            lines(from.chain([sender.reply_to.to_string()]).collect()),
        ),
        ("To", in_full(&spec.recipient)),
        ("Also to", lines(spec.people.iter().map(other).collect())),
        ("Cc", addresses(&spec.cc)),
        ("Bcc", addresses(&spec.bcc)),
        ("Title", spec.title.clone().unwrap_or_default()),
        ("Message", spec.message.clone().unwrap_or_default()),
        ("Documents", lines(spec.items.iter().map(item).collect())),
        ("Attachments", lines(attachments.collect())),
        ("Deadline", date::in_words(spec.deadline)),
        (
            "Reminders",
            format!(
                "{}, {} time",
                spec.cadence.in_words(),
                spec.hours.zone_name()
            ),
        ),
        ("Language", spec.language.name().to_owned()),
    ]
}
