//! Schemas that every model's host can read. Each host knows its own part of JSON Schema, and fails on the rest.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::choices;

/// One type for each field, in the keywords that all hosts share. It lists less than the server takes.
pub fn plain(schema: &Value) -> Value {
    let mut choices = choices(schema);
    choices.retain(|choice| choice["type"] != "null");
    // Where there is a short form and an object, the object can say more.
    let chosen = choices
        .iter()
        .find(|choice| choice["type"] == "object")
        .or(choices.first())
        .unwrap_or(schema);

    let mut listed = json!({ "type": chosen["type"] });
    if let Some(description) = description(schema).or(description(chosen)) {
        listed["description"] = json!(description);
    }
    for keyword in ["enum", "required"] {
        if let Some(value) = chosen.get(keyword) {
            listed[keyword] = value.clone();
        }
    }
    if let Some(items) = chosen.get("items") {
        listed["items"] = plain(items);
    }
    if chosen["type"] == "object" {
        listed["properties"] = fields(chosen)
            .map(|(name, field)| (name.clone(), plain(field)))
            .collect();
    }
    listed
}

/// An answer's own fields that are always of one type. The answer shows the rest, and OpenAPI describes it.
pub fn outline(schema: &Value) -> Value {
    let mut outlines: BTreeMap<String, Option<Value>> = BTreeMap::new();
    for choice in choices(schema).iter().chain([schema]) {
        for (name, field) in fields(choice) {
            let own = only_type(field);
            let agreed = outlines.entry(name.clone()).or_insert_with(|| own.clone());
            // Two kinds of answer may use one name differently.
            if *agreed != own {
                *agreed = None;
            }
        }
    }
    let properties: Value = outlines
        .into_iter()
        .filter_map(|(name, outline)| Some((name, outline?)))
        .collect();
    json!({ "type": "object", "properties": properties })
}

fn only_type(schema: &Value) -> Option<Value> {
    match schema["type"].as_str()? {
        "array" => Some(json!({ "type": "array", "items": only_type(&schema["items"])? })),
        kind => Some(json!({ "type": kind })),
    }
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// An optional field of a named type has its own on the variant.
fn description(schema: &Value) -> Option<&str> {
    schema["description"]
        .as_str()
        .or_else(|| schema["oneOf"].as_array()?.iter().find_map(description))
}
