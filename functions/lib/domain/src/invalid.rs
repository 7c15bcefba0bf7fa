//! What is wrong with a form, field by field.

use std::fmt;

/// Why one value was not taken, worded for the person who typed it.
pub type Reason = String;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldProblem {
    /// The field's path in the JSON body, such as `documents[2].title`.
    pub field: String,
    pub message: Reason,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
pub struct Invalid(pub Vec<FieldProblem>);

impl Invalid {
    pub fn field(field: &str, message: impl Into<Reason>) -> Self {
        Self(vec![FieldProblem {
            field: field.to_owned(),
            message: message.into(),
        }])
    }

    pub fn add(&mut self, field: &str, message: impl Into<Reason>) {
        self.0.push(FieldProblem {
            field: field.to_owned(),
            message: message.into(),
        });
    }

    /// Notes a field's problem and carries on, so that one answer names every problem.
    pub fn take<T>(&mut self, field: &str, parsed: Result<T, Reason>) -> Option<T> {
        parsed.map_err(|message| self.add(field, message)).ok()
    }

    /// Like [`Invalid::take`], for a part that names its own fields.
    pub fn absorb<T>(&mut self, parsed: Result<T, Self>) -> Option<T> {
        parsed.map_err(|problems| self.0.extend(problems.0)).ok()
    }

    /// For one of many forms in a body: says which.
    pub fn within(self, path: &str) -> Self {
        Self(
            self.0
                .into_iter()
                .map(|problem| FieldProblem {
                    field: format!("{path}.{}", problem.field),
                    ..problem
                })
                .collect(),
        )
    }

    pub fn about(&self, field: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|problem| problem.field == field)
            .map(|problem| problem.message.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems: Vec<_> = self
            .0
            .iter()
            .map(|p| format!("{}: {}", p.field, p.message))
            .collect();
        f.write_str(&problems.join(" "))
    }
}

/// Names the field that a lone value came from.
pub trait InField<T> {
    fn in_field(self, field: &str) -> Result<T, Invalid>;
}

impl<T> InField<T> for Result<T, Reason> {
    fn in_field(self, field: &str) -> Result<T, Invalid> {
        self.map_err(|message| Invalid::field(field, message))
    }
}
