//! Says which fields of a body have the wrong shape. serde loses the path in flattened and untagged types.

use serde_json::{Map, Value};
use sheaf_domain::invalid::Invalid;
use uuid::Uuid;

use super::choices;

const MOST_NAMED: usize = 20;

pub fn mismatches(schema: &Value, body: &Value) -> Invalid {
    let mut invalid = Invalid::default();
    compare(schema, body, "", &mut invalid);
    invalid.0.truncate(MOST_NAMED);
    invalid
}

fn compare(schema: &Value, value: &Value, path: &str, invalid: &mut Invalid) {
    let choices = choices(schema);
    let field = if path.is_empty() { "body" } else { path };
    let Some(schema) = choices.iter().find(|choice| is_of_type(choice, value)) else {
        let wanted: Vec<_> = choices.iter().filter_map(in_words).collect();
        return invalid.add(field, format!("Give {}.", wanted.join(", or ")));
    };
    match value {
        Value::Object(fields) => {
            if fields.is_empty() && schema.get("minProperties").is_some() {
                invalid.add(
                    field,
                    format!("Give at least one of {}, or leave this out.", names(schema)),
                );
            }
            compare_fields(schema, fields, path, invalid);
        }
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                if invalid.0.len() < MOST_NAMED {
                    compare(&schema["items"], item, &format!("{path}[{at}]"), invalid);
                }
            }
        }
        _ => {}
    }
}

fn compare_fields(schema: &Value, fields: &Map<String, Value>, path: &str, invalid: &mut Invalid) {
    let path_of = |name: &str| {
        if path.is_empty() {
            name.to_owned()
        } else {
            format!("{path}.{name}")
        }
    };
    for (name, value) in fields {
        match schema["properties"].get(name) {
            Some(field) => compare(field, value, &path_of(name), invalid),
            None if schema["additionalProperties"] == false => {
                invalid.add(
                    &path_of(name),
                    format!("There is no such field. Use {}.", names(schema)),
                );
            }
            None => {}
        }
    }
    let required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    for name in required.filter(|name| !fields.contains_key(*name)) {
        invalid.add(&path_of(name), "This is required.");
    }
}

fn is_of_type(schema: &Value, value: &Value) -> bool {
    match schema["type"].as_str() {
        Some("null") => value.is_null(),
        Some("boolean") => value.is_boolean(),
        Some("integer") if schema["minimum"] == 0 => value.is_u64(),
        Some("integer") => value.is_i64(),
        Some("number") => value.is_number(),
        Some("string") if schema["format"] == "uuid" => {
            value.as_str().is_some_and(|id| Uuid::try_parse(id).is_ok())
        }
        Some("string") => value.is_string(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => true,
    }
}

fn in_words(schema: &Value) -> Option<&'static str> {
    Some(match schema["type"].as_str()? {
        "boolean" => "true or false",
        "integer" if schema["minimum"] == 0 => "a whole number that is not negative",
        "integer" => "a whole number",
        "number" => "a number",
        "string" if schema["format"] == "uuid" => "an id, exactly as Sheaf gave it",
        "string" => "text",
        "array" => "a list",
        "object" => "an object",
        _ => return None,
    })
}

fn names(schema: &Value) -> String {
    let names: Vec<_> = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    names.join(", ")
}
