//! The keys of the mailer's pause, and of mail that waits or has not gone.

use jiff::Timestamp;
use sheaf_domain::{
    ids::{BulkId, JobId, RequestId},
    request::Purpose,
};

use super::Scope;
use super::instant;
use super::key;
use super::whole;
use crate::ports::{ItemKey, Range};

pub fn mail_pause() -> ItemKey {
    key("mailer", "pause")
}

impl Scope {
    pub fn waiting_mail(self, place: Timestamp, job: JobId) -> ItemKey {
        key(self.at("mail-line"), format!("{}#{job}", instant(place)))
    }

    pub fn mail_line(self) -> Range {
        whole(self.at("mail-line"))
    }

    pub fn unsent(self, bulk: BulkId, request: RequestId) -> ItemKey {
        key(self.at(format_args!("bulk-unsent#{bulk}")), request)
    }

    pub fn unsent_of(self, bulk: BulkId) -> Range {
        whole(self.at(format_args!("bulk-unsent#{bulk}")))
    }

    pub fn gathering(self, bulk: BulkId, purpose: &Purpose) -> ItemKey {
        key(self.at("gatherings"), format!("{bulk}#{}", purpose.name()))
    }
}
