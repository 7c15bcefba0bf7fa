//! A type's OpenAPI schema in one piece, for listing tools and for saying what is wrong with a body.

mod mismatch;
mod plain;
mod shapes;

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

pub use self::{
    mismatch::mismatches,
    plain::{outline, plain},
    shapes::{empty, list_of, requiring, with_id},
};

/// With no references, and each `allOf` merged.
pub fn of<T: ToSchema>() -> Value {
    let mut named = Vec::new();
    T::schemas(&mut named);
    inlined(
        json!(T::schema()),
        &named
            .into_iter()
            .map(|(name, schema)| (name, json!(schema)))
            .collect(),
    )
}

fn inlined(schema: Value, named: &Map<String, Value>) -> Value {
    match schema {
        Value::Array(items) => items.into_iter().map(|item| inlined(item, named)).collect(),
        Value::Object(mut fields) => {
            let target = fields
                .remove("$ref")
                .and_then(|path| named.get(path.as_str()?.rsplit('/').next()?).cloned());
            let mut parts: Vec<_> = target.into_iter().collect();
            if let Some(Value::Array(all)) = fields.remove("allOf") {
                parts.extend(all);
                fields.insert("type".to_owned(), json!("object"));
            }
            let own = fields
                .into_iter()
                .map(|(name, value)| (name, inlined(value, named)))
                .collect();
            parts
                .into_iter()
                .map(|part| inlined(part, named))
                .fold(Value::Object(own), merged)
        }
        other => other,
    }
}

fn merged(whole: Value, part: Value) -> Value {
    match (whole, part) {
        (Value::Object(mut whole), Value::Object(part)) => {
            for (name, value) in part {
                let both = whole
                    .remove(&name)
                    .map_or_else(|| value.clone(), |own| merged(own, value.clone()));
                whole.insert(name, both);
            }
            Value::Object(whole)
        }
        (Value::Array(whole), Value::Array(part)) => whole.into_iter().chain(part).collect(),
        (whole, _) => whole,
    }
}

/// The schemas that a value may match, each with one type. Null is one of them.
fn choices(schema: &Value) -> Vec<Value> {
    if let Some(variants) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return variants.iter().flat_map(choices).collect();
    }
    let Some(types) = schema["type"].as_array() else {
        return vec![schema.clone()];
    };
    types
        .iter()
        .map(|kind| merged(json!({ "type": kind }), schema.clone()))
        .collect()
}
