//! How a bulk send or an import is going, in words.

use sheaf_app::bulk::{Bulk, BulkMail};

use crate::html::Tag;

pub struct BulkReport {
    pub bulk: Bulk,
    pub mail: Option<BulkMail>,
}

impl BulkReport {
    pub fn is_busy(&self) -> bool {
        self.bulk.is_running() || self.mail.is_some_and(|mail| mail.waiting > 0)
    }

    pub fn needs_resending(&self) -> bool {
        self.mail.is_some_and(|mail| mail.failed + mail.unknown > 0)
    }

    pub fn done(&self) -> usize {
        self.mail.map_or(self.bulk.done, |mail| mail.sent)
    }

    pub fn tag(&self) -> Tag {
        match self.mail {
            _ if self.is_busy() => Tag::new("Sending", "info"),
            _ if self.bulk.is_stopped => Tag::new("Stopped", "warn"),
            Some(mail) if mail.sent < self.bulk.total => Tag::new("Not all sent", "warn"),
            _ => Tag::new("Done", "good"),
        }
    }

    pub fn counts(&self) -> String {
        let Bulk { done, total, .. } = self.bulk;
        let Some(mail) = self.mail else {
            let made = if self.bulk.heading.is_some() {
                " requests made"
            } else {
                ""
            };
            return format!("{done} of {total}{made}");
        };
        let others = [
            (mail.waiting, "waiting"),
            (mail.kept, "only saved"),
            (mail.failed, "failed"),
            (mail.unknown, "may not have gone"),
            (mail.undeliverable, "undeliverable"),
            (mail.dropped, "cancelled"),
        ];
        let mut parts = vec![format!("{} of {total} sent", mail.sent)];
        parts.extend(
            others
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, state)| format!("{count} {state}")),
        );
        parts.join(" · ")
    }
}
