//! Finding a template: the firm's own, or one of the starters that every workspace has.

use sheaf_domain::{ids::TemplateId, starter, template::Template, workspace::Workspace};

use crate::{App, Result, store::Scope};

impl App {
    /// A starter comes in the firm's language.
    pub(crate) async fn find_template(
        &self,
        workspace: &Workspace,
        id: TemplateId,
    ) -> Result<Template> {
        let starters = starter::is_starter(id).then(|| starter::all(workspace.settings.language));
        match starters
            .into_iter()
            .flatten()
            .find(|starter| starter.id == id)
        {
            Some(starter) => Ok(starter),
            None => self.records.fetch(Scope(workspace.id).template(id)).await,
        }
    }
}
