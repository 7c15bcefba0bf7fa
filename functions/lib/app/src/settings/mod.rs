//! The workspace's settings and people.

mod logo;

use sheaf_domain::{
    event::Event,
    invalid::InField,
    passkey::Deed,
    text,
    workspace::{Member, Settings, SettingsForm, Workspace},
};

use crate::{
    App, Result,
    audit::{Edited, ensure_current},
    auth::{Intent, SignedIn},
    store::Slot,
};

impl App {
    /// Requests already sent keep the name, hours and cadence that they were previewed with.
    pub async fn change_settings(
        &self,
        who: &SignedIn,
        form: &SettingsForm,
        seen: Option<&str>,
    ) -> Result<Settings> {
        self.require_owner(who, "change settings").await?;
        let edit = |old: Settings| {
            let new = form.parse(old.brand.logo.clone())?;
            ensure_current(&SettingsForm::from(&old), &SettingsForm::from(&new), seen).map(|()| new)
        };
        self.explain(who, Edited::Settings, edit_settings(self, who, edit).await)
            .await
    }

    /// Sets the name that signs the member's mail.
    pub async fn rename_self(&self, who: &SignedIn, name: &str) -> Result<()> {
        let name = text::line(name, text::MAX_NAME).in_field("member_name")?;
        self.records
            .retrying(|| async {
                let slot: Slot<Member> = self
                    .records
                    .get(who.scope().member(who.member().id))
                    .await?;
                if slot.found()?.name == name {
                    return Ok(());
                }
                let mut change = self.records.change();
                change.write(
                    &slot,
                    &Member {
                        name: name.clone(),
                        ..slot.found()?.clone()
                    },
                );
                change.audit(who.scope(), who.actor(), None, vec![Event::MemberRenamed]);
                change.commit().await
            })
            .await
    }
}

pub(super) async fn edit_settings(
    app: &App,
    who: &SignedIn,
    edit: impl Fn(Settings) -> Result<Settings>,
) -> Result<Settings> {
    app.records
        .retrying(|| async {
            let slot: Slot<Workspace> = app.records.get(who.scope().workspace()).await?;
            let old = &slot.found()?.settings;
            let settings = edit(old.clone())?;
            if settings == *old {
                return Ok(settings);
            }
            if let Some(days) = settings
                .retention_days
                .filter(|_| settings.keep_less_than(old))
            {
                let words = format!("Erase every request {days} days after it ends");
                app.confirm(who, Intent::new(Deed::ShortenRetention, words, &settings))
                    .await?;
            }
            let mut change = app.records.change();
            change.plan_retention(who.scope(), old, &settings);
            change.write(
                &slot,
                &Workspace {
                    settings: settings.clone(),
                    ..slot.found()?.clone()
                },
            );
            change.audit(who.scope(), who.actor(), None, vec![Event::SettingsChanged]);
            change.commit().await.map(|()| settings)
        })
        .await
}
