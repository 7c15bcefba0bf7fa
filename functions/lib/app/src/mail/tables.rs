//! Where the mailer's pause, and mail that waits, are stored.

use jiff::Timestamp;
use sheaf_domain::ids::JobId;

use super::MailPause;
use crate::jobs::JobRecord;
use crate::store::{RecordKey, RecordRange, Scope, instant, tables};

tables! {
    PAUSE: MailPause = "mailer";
    MAIL_LINE: JobRecord = "mail-line";
    NOTICE_MARKS: bool = "notice";
}

impl Scope {
    pub fn waiting_mail(self, place: Timestamp, job: JobId) -> RecordKey<JobRecord> {
        MAIL_LINE
            .of(self)
            .key(format_args!("{}#{job}", instant(place)))
    }

    pub fn mail_line(self) -> RecordRange<JobRecord> {
        MAIL_LINE.of(self).all()
    }

    pub fn notice_mark(self, job: JobId) -> RecordKey<bool> {
        NOTICE_MARKS.of(self).under(job).key("notice")
    }
}

pub fn mail_pause() -> RecordKey<MailPause> {
    PAUSE.shared().key("pause")
}
