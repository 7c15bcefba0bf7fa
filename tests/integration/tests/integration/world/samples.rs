//! A sample of every kind of stored record, in each released format. Every later release must open them.
//!
//! With `RECORD_SAMPLES=1`, the tests add each record that has a field which no sample has. None is ever changed.

use std::{
    collections::BTreeSet,
    fs::{self, OpenOptions},
    io::Write as _,
    path::PathBuf,
    sync::{LazyLock, Mutex},
};

use serde_json::{Value, json};
use sheaf_app::{
    format::{self, FORMAT},
    ports::{ItemKey, StoreItem, Write},
};

use super::text;

static KEPT: LazyLock<Mutex<BTreeSet<String>>> = LazyLock::new(|| {
    Mutex::new(
        (1..=FORMAT)
            .flat_map(records)
            .flat_map(|item| fields(&item))
            .collect(),
    )
});

pub fn is_recording() -> bool {
    std::env::var_os("RECORD_SAMPLES").is_some()
}

pub fn folder(format: u32) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("../formats/{format}"))
}

pub fn records(format: u32) -> Vec<StoreItem> {
    let item = |line: &str| {
        let row: Value = serde_json::from_str(line).unwrap();
        let key = ItemKey {
            partition: text(&row["partition"]),
            sort: text(&row["sort"]),
        };
        StoreItem {
            key,
            revision: 1,
            body: row["body"].to_string(),
            expires_at: None,
        }
    };
    fs::read_to_string(folder(format).join("records.jsonl"))
        .unwrap()
        .lines()
        .map(item)
        .collect()
}

/// Fails whichever test first stores a kind of record that has no sample.
pub fn ensure_kept(write: &Write) {
    let Write::Put(item, _) = write else { return };
    let mut kept = KEPT.lock().unwrap();
    if is_recording() && !kept.is_superset(&fields(item)) {
        kept.extend(fields(item));
        let row =
            json!({ "partition": item.key.partition, "sort": item.key.sort, "body": body(item) });
        let mut file = OpenOptions::new()
            .append(true)
            .open(folder(FORMAT).join("records.jsonl"))
            .unwrap();
        writeln!(file, "{row}").unwrap();
    }
    assert!(
        kept.contains(format::kind(&item.key)),
        "{:?} has no sample: run the tests with RECORD_SAMPLES=1",
        item.key
    );
}

pub fn body(item: &StoreItem) -> Value {
    serde_json::from_str(&item.body).unwrap()
}

/// The record's kind, the path of each field that is set, and the variants that it names.
fn fields(item: &StoreItem) -> BTreeSet<String> {
    fn walk(path: String, value: &Value, found: &mut BTreeSet<String>) {
        match value {
            Value::Null => return,
            Value::Array(items) => items
                .iter()
                .for_each(|item| walk(path.clone(), item, found)),
            Value::Object(fields) => {
                let named = fields
                    .iter()
                    .filter(|(name, _)| !name.starts_with(|c: char| c.is_ascii_digit()));
                named.for_each(|(name, value)| walk(format!("{path} {name}"), value, found));
            }
            Value::String(word)
                if word
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || b"._".contains(&byte)) =>
            {
                found.insert(format!("{path} {word}"));
            }
            _ => {}
        }
        found.insert(path);
    }
    let mut found = BTreeSet::new();
    walk(format::kind(&item.key).to_owned(), &body(item), &mut found);
    found
}
