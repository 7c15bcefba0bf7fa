//! The firm's logo, on its clients' pages and mail.

use sheaf_domain::{
    attachment::Attachment, brand::Brand, ids::AttachmentId, invalid::Invalid, request::Content,
    workspace::Settings,
};

use super::edit_settings;
use crate::{
    App, Error, Result,
    auth::SignedIn,
    files::{LINK_LIFE, objects},
    ports::ServeAs,
    store::Scope,
};

const MAX_LOGO_BYTES: u64 = 200 << 10;

impl App {
    /// Takes a picture that was stored as an attachment. `None` removes the logo.
    pub async fn set_logo(
        &self,
        who: &SignedIn,
        picture: Option<AttachmentId>,
    ) -> Result<Settings> {
        self.require_owner(who, "change settings").await?;
        let found = self.attachments(who.scope(), picture.as_slice()).await?;
        let is_fit = |content: &Content| {
            ["image/png", "image/jpeg"].contains(&content.media.media_type.as_str())
                && content.size <= MAX_LOGO_BYTES
        };
        if !found.iter().all(|picture| is_fit(&picture.content)) {
            return Err(Invalid::field(
                "logo",
                "Use a PNG or JPEG of at most 200 kB, so that it loads quickly on a phone.",
            )
            .into());
        }
        let logo = picture.map(|id| self.logo_token(who.scope(), id));
        edit_settings(self, who, |old| {
            Ok(Settings {
                brand: Brand {
                    logo: logo.clone(),
                    ..old.brand
                },
                ..old
            })
        })
        .await
    }

    /// Open to all, since mail programs fetch it.
    pub async fn logo_url(&self, token: &str) -> Result<String> {
        let (workspace, id) = self
            .secret
            .open_value("logo", token)
            .ok_or(Error::NotFound)?;
        let picture: Attachment = self.records.fetch(Scope(workspace).attachment(id)).await?;
        let serve_as = ServeAs::picture(&picture.content.media.media_type);
        Ok(self
            .files
            .download_url(
                &objects::attachment(workspace, id),
                None,
                &serve_as,
                LINK_LIFE,
            )
            .await?)
    }
}
