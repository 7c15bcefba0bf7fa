//! The keys of the mailer's pause, and of the mail that waits for it.

use jiff::Timestamp;
use sheaf_domain::ids::JobId;

use super::{Scope, instant, key, whole};
use crate::ports::{Key, Range};

pub fn mail_pause() -> Key {
    key("mailer", "pause")
}

impl Scope {
    pub fn waiting_mail(self, place: Timestamp, job: JobId) -> Key {
        key(self.at("mail-line"), format!("{}#{job}", instant(place)))
    }

    pub fn mail_line(self) -> Range {
        whole(self.at("mail-line"))
    }
}
