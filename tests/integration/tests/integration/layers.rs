//! The folders of `app` import one another in one direction only.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;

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
        if path.is_dir() { code_in(&path) } else { fs::read_to_string(path).unwrap() }
    };
    fs::read_dir(folder).unwrap().map(read).collect()
}

/// The layers that `use crate::...` names.
fn imports_of(folder: &Path) -> BTreeSet<&'static str> {
    let code = code_in(folder);
    let statements = Regex::new(r"(?m)^(?:pub )?use crate::\{?([^;]*);").unwrap();
    let nested = Regex::new(r"::(\w+::)*(\{[^;]*?\}|\w+)").unwrap();
    let mut imported = BTreeSet::new();
    for statement in statements.captures_iter(&code) {
        let heads = nested.replace_all(&statement[1], "");
        let heads = heads.split([',', '}']).map(str::trim);
        imported.extend(heads.filter_map(|head| LAYERS.iter().find(|&&layer| layer == head)));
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
            assert!(LAYERS[..=place].contains(&imported), "{name} imports {imported}, which is above it");
        }
    }
    assert!(imports_of(&source.join("requests")).is_superset(&["auth", "jobs", "store"].into()));
}
