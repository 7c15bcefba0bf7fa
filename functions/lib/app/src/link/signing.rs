//! Signing a form. A member can copy a link, so it also takes a code that was mailed to the signer.

use sheaf_domain::{
    ids::{FileId, ItemId},
    request::Mark,
    violation::Violation,
};

use super::LinkHolder;
use crate::{
    App, Result,
    files::{FileAddress, LINK_LIFE},
    ports::ServeAs,
};

impl App {
    pub async fn sign(
        &self,
        holder: &LinkHolder,
        item: ItemId,
        mark: &Mark,
        code: &str,
    ) -> Result<()> {
        let request = self.read_request(holder.scope, holder.request).await?;
        holder.admit(&request, self.now())?;
        // A second press of the button, whose code the first has spent.
        if request.has_signed(holder.person, request.item_for(holder.person, item)?) {
            return Ok(());
        }
        let file = self.records.new_id();
        self.with_code(holder, code, |request, now| {
            request.sign(holder.person, item, mark.clone(), file, now)
        })
        .await
    }

    /// It is the firm's form and their own signature, and no upload.
    pub async fn signed_copy(&self, holder: &LinkHolder, id: FileId) -> Result<String> {
        let request = self.read_request(holder.scope, holder.request).await?;
        holder.admit(&request, self.now())?;
        let file = request
            .own_file(holder.person, id)
            .ok()
            .filter(|it| it.is_a_signature());
        let file = file.ok_or(Violation::NoSuchPart)?;
        let address = FileAddress {
            workspace: holder.scope.0,
            request: holder.request,
            file: id,
        };
        let serve_as = ServeAs::attachment(&file.name, &file.content.media.media_type);
        let version = file.content.version.as_deref();
        Ok(self
            .files
            .download_url(&address.original(), version, &serve_as, LINK_LIFE)
            .await?)
    }
}
