//! Finding a template: the firm's own, or one of the starters that every workspace has.

use std::sync::LazyLock;

use sheaf_domain::{ids::TemplateId, template::Template};

use crate::{App, Result, store::Scope};

pub static STARTERS: LazyLock<Vec<Template>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../starters.json"))
        .expect("the starter templates are valid")
});

pub fn is_starter(id: TemplateId) -> bool {
    STARTERS.iter().any(|starter| starter.id == id)
}

impl App {
    pub(crate) async fn find_template(&self, scope: Scope, id: TemplateId) -> Result<Template> {
        match STARTERS.iter().find(|starter| starter.id == id) {
            Some(starter) => Ok(starter.clone()),
            None => self.records.fetch(scope.template(id)).await,
        }
    }
}
