//! The folders of `app` import and call one another in one direction only.

use std::{collections::BTreeSet, fs, path::Path};

/// From the bottom. A folder may use only those before it.
const LAYERS: &[&str] = &[
    "ports",
    "store",
    "jobs",
    "files",
    "stored",
    "auth",
    "audit",
    "usage",
    "webhooks",
    "requests",
    "uploads",
    "link",
    "mail",
    "bulk",
    "templates",
    "exports",
    "approvals",
    "erasure",
    "settings",
    "clients",
    "agents",
    "api_keys",
    "oauth",
    "team",
    "worker",
    "format",
];

fn code_in(folder: &Path) -> String {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        if path.is_dir() {
            code_in(&path)
        } else {
            fs::read_to_string(path).unwrap()
        }
    };
    fs::read_dir(folder).unwrap().map(read).collect()
}

/// The layers that its `use crate::` statements name.
fn imports_of(folder: &Path) -> BTreeSet<&'static str> {
    let code = code_in(folder);
    let mut imported = BTreeSet::new();
    for after_use in code.split("use crate::").skip(1) {
        let statement = after_use.split(';').next().unwrap();
        let mut depth = usize::from(!statement.starts_with('{'));
        let mut starts_path = true;
        for token in statement.split_inclusive(['{', '}', ',', ':']) {
            let name = token.trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
            if starts_path {
                imported.extend(LAYERS.iter().find(|&&layer| layer == name));
            }
            depth += usize::from(token.ends_with('{'));
            depth -= usize::from(token.ends_with('}'));
            let is_outermost = depth == 1 && statement.starts_with('{');
            starts_path = is_outermost && token.ends_with(['{', ',']);
        }
    }
    imported
}

#[test]
fn no_folder_of_app_imports_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../functions/lib/app/src");
    let entries = fs::read_dir(&source).unwrap().map(Result::unwrap);
    for folder in entries.filter(|entry| entry.path().is_dir()) {
        let name = folder.file_name().into_string().unwrap();
        let place = LAYERS.iter().position(|&layer| layer == name);
        let place = place.unwrap_or_else(|| panic!("give {name} its place in LAYERS"));
        for imported in imports_of(&folder.path()) {
            assert!(
                LAYERS[..=place].contains(&imported),
                "{name} imports {imported}, which is above it"
            );
        }
    }
    assert!(imports_of(&source.join("requests")).is_superset(&["auth", "jobs", "store"].into()));
}

/// The types that several folders add methods to, and what a value of each is called.
const SHARED_TYPES: [(&str, &[&str]); 4] = [
    ("App", &["app"]),
    ("Worker", &["worker"]),
    ("Change<'_>", &["change"]),
    ("Scope", &["scope", "scope()"]),
];

/// The bodies of a type's `impl` blocks. It relies on rustfmt's layout.
fn blocks_of(code: &str, type_name: &str) -> String {
    let start = format!("\nimpl {type_name} {{\n");
    let blocks = code.split(&start).skip(1);
    blocks
        .map(|rest| rest.split("\n}\n").next().unwrap())
        .collect()
}

fn methods_called_on(code: &str, receiver: &str) -> BTreeSet<String> {
    let code = code
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(" .", ".");
    let start = format!("{receiver}.");
    let calls = code
        .split(&start)
        .skip(1)
        .filter_map(|rest| rest.split_once('('));
    calls.map(|(name, _)| name.to_owned()).collect()
}

/// A method needs no import, so the test above cannot see it.
#[test]
fn no_folder_of_app_calls_a_method_from_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../functions/lib/app/src");
    let folders: Vec<_> = LAYERS
        .iter()
        .map(|layer| code_in(&source.join(layer)))
        .collect();
    let mut downward_calls = 0;
    for (type_name, receivers) in SHARED_TYPES {
        let blocks: Vec<_> = folders
            .iter()
            .map(|code| blocks_of(code, type_name))
            .collect();
        for (place, code) in folders.iter().enumerate() {
            let mut called = methods_called_on(&blocks[place], "self");
            for receiver in receivers {
                called.extend(methods_called_on(code, receiver));
            }
            for method in called {
                let definition = format!(" fn {method}(");
                let Some(home) = blocks.iter().position(|block| block.contains(&definition)) else {
                    continue;
                };
                assert!(
                    home <= place,
                    "{} calls {type_name}::{method}, which is in {}",
                    LAYERS[place],
                    LAYERS[home]
                );
                downward_calls += usize::from(home < place);
            }
        }
    }
    assert!(downward_calls > 100, "the calls were not found");
}

#[test]
fn the_store_cannot_call_a_use_case() {
    let store = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../functions/lib/app/src/store");
    let code = code_in(&store);
    let mut words = code.split(|c: char| !c.is_alphanumeric());
    assert!(!words.any(|word| word == "App"));
}
