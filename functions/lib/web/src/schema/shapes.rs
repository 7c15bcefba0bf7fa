//! Schemas for tools' arguments and answers that no Rust type has.

use serde_json::{Value, json};

pub fn empty() -> Value {
    json!({ "type": "object", "properties": {} })
}

/// Adds an id that REST takes in the path.
pub fn with_id(name: &str, mut schema: Value) -> Value {
    schema["properties"][name] = json!({ "type": "string" });
    requiring(&[name], schema)
}

pub fn list_of(item: Value) -> Value {
    let properties = json!({
        "items": { "type": "array", "items": item },
        "next_cursor": { "type": ["string", "null"] },
    });
    json!({ "type": "object", "properties": properties, "required": ["items"] })
}

/// Marks fields that a draft may lack, and that a proposal may not. A path goes through lists as well as objects.
pub fn requiring(paths: &[&str], mut schema: Value) -> Value {
    for path in paths {
        let mut holder = &mut schema;
        for name in path.split('.') {
            if holder["type"] == "array" {
                holder = &mut holder["items"];
            }
            let mut required = holder["required"].as_array().cloned().unwrap_or_default();
            if !required.contains(&json!(name)) {
                required.push(json!(name));
            }
            holder["required"] = json!(required);
            holder = &mut holder["properties"][name];
        }
    }
    schema
}
