//! The folders of `app` import one another in one direction only.

use std::{collections::BTreeSet, fs, path::Path};

/// From the bottom. A folder may import only those before it.
const LAYERS: &[&str] = &[
    "ports",
    "store",
    "jobs",
    "files",
    "auth",
    "audit",
    "usage",
    "mail",
    "webhooks",
    "settings",
    "uploads",
    "link",
    "requests",
    "bulk",
    "templates",
    "erasure",
    "clients",
    "exports",
    "approvals",
    "agents",
    "api_keys",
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

#[test]
fn the_store_cannot_call_a_use_case() {
    let store = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../functions/lib/app/src/store");
    let code = code_in(&store);
    let mut words = code.split(|c: char| !c.is_alphanumeric());
    assert!(!words.any(|word| word == "App"));
}
