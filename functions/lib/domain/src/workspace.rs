//! A firm, its settings and its people.

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{
    brand::Brand,
    cadence::{Cadence, CadenceForm},
    email::Address,
    hours::WorkingHours,
    ids::{MemberId, WorkspaceId},
    invalid::{Invalid, Reason},
    language::Language,
    pack::PackSettings,
    text,
};

const MAX_PHONE: usize = 40;
const SHORTEST_RETENTION: u16 = 30;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub settings: Settings,
    pub created_at: Timestamp,
    /// A member without a passkey cannot do what would take one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub requires_passkeys: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The firm's name, as clients see it.
    pub name: String,
    pub phone: Option<String>,
    pub hours: WorkingHours,
    pub cadence: Cadence,
    pub check_files: bool,
    /// For clients who have none of their own.
    pub language: Language,
    pub approvals: ApprovalSettings,
    pub brand: Brand,
    /// A client must enter a mailed code before their page opens.
    pub require_code: bool,
    /// Requests are erased this long after they end.
    pub retention_days: Option<u16>,
    #[serde(default)]
    pub pack: PackSettings,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovalSettings {
    /// Counted on working days only.
    pub life_hours: u16,
    /// The firm's own wording for the general checkpoint. Each falls back to Sheaf's by itself.
    pub checkpoint_description: Option<String>,
    pub checkpoint_approved: Option<String>,
    pub checkpoint_rejected: Option<String>,
}

impl ApprovalSettings {
    const LONGEST_LIFE: u16 = 14 * 24;

    pub fn parse(
        life_hours: u16,
        [description, approved, rejected]: [&str; 3],
    ) -> Result<Self, Invalid> {
        let mut invalid = Invalid::default();
        if !(1..=Self::LONGEST_LIFE).contains(&life_hours) {
            invalid.add(
                "approval_hours",
                format!("Choose from 1 to {} hours.", Self::LONGEST_LIFE),
            );
        }
        let mut wording = |field, typed| {
            invalid
                .take(field, text::paragraphs(typed, text::MAX_DESCRIPTION))
                .flatten()
        };
        let settings = Self {
            life_hours,
            checkpoint_description: wording("checkpoint_description", description),
            checkpoint_approved: wording("checkpoint_approved", approved),
            checkpoint_rejected: wording("checkpoint_rejected", rejected),
        };
        if invalid.is_empty() {
            Ok(settings)
        } else {
            Err(invalid)
        }
    }
}

impl Settings {
    /// Whether these erase anything that the old ones would keep.
    pub fn keep_less_than(&self, old: &Self) -> bool {
        self.retention_days
            .is_some_and(|new| old.retention_days.is_none_or(|old| new < old))
    }

    pub fn starting(name: String, zone: TimeZone) -> Self {
        Self {
            name,
            phone: None,
            hours: WorkingHours::usual(zone),
            cadence: Cadence::default(),
            check_files: true,
            language: Language::default(),
            brand: Brand::default(),
            require_code: false,
            retention_days: None,
            pack: PackSettings::default(),
            approvals: ApprovalSettings {
                life_hours: 24,
                checkpoint_description: None,
                checkpoint_approved: None,
                checkpoint_rejected: None,
            },
        }
    }
}

pub fn firm_name(typed: &str) -> Result<String, Reason> {
    text::required(text::line(typed, text::MAX_NAME), "Enter the firm's name.")
}

/// Settings as typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SettingsForm {
    pub name: String,
    pub phone: String,
    pub time_zone: String,
    pub opens: i8,
    pub closes: i8,
    pub working_days: Vec<i8>,
    pub cadence: CadenceForm,
    pub check_files: bool,
    pub language: String,
    pub approval_hours: u16,
    pub colour: String,
    pub require_code: bool,
    /// 0 keeps everything.
    pub retention_days: u16,
    pub pdf_name: String,
    /// 0 sets no cap.
    pub pdf_max_megabytes: u16,
    pub checkpoint_description: String,
    pub checkpoint_approved: String,
    pub checkpoint_rejected: String,
}

impl SettingsForm {
    /// The logo is set by itself, and so is passed through.
    pub fn parse(&self, logo: Option<String>) -> Result<Settings, Invalid> {
        let mut invalid = Invalid::default();
        let hours = invalid.absorb(WorkingHours::new(
            &self.time_zone,
            self.opens,
            self.closes,
            &self.working_days,
        ));
        let name = invalid.take("name", firm_name(&self.name));
        let phone = invalid.take("phone", text::line(&self.phone, MAX_PHONE));
        let cadence = invalid.take("cadence", self.cadence.parse());
        let language = invalid.take("language", self.language.parse());
        let wording = [
            &self.checkpoint_description,
            &self.checkpoint_approved,
            &self.checkpoint_rejected,
        ];
        let approvals = invalid.absorb(ApprovalSettings::parse(
            self.approval_hours,
            wording.map(String::as_str),
        ));
        let colour = invalid.take("colour", self.colour.parse());
        let retention = match self.retention_days {
            0 => Ok(None),
            1..SHORTEST_RETENTION => Err(format!(
                "Keep requests for at least {SHORTEST_RETENTION} days, which is how long their links last."
            )),
            days => Ok(Some(days)),
        };
        let retention_days = invalid.take("retention_days", retention);
        let pack = invalid.absorb(PackSettings::parse(&self.pdf_name, self.pdf_max_megabytes));
        let settings = || {
            Some(Settings {
                name: name?,
                phone: phone?,
                hours: hours?,
                cadence: cadence?,
                check_files: self.check_files,
                language: language?,
                approvals: approvals?,
                brand: Brand {
                    colour: colour?,
                    logo,
                },
                require_code: self.require_code,
                retention_days: retention_days?,
                pack: pack?,
            })
        };
        settings().ok_or(invalid)
    }
}

impl From<&Settings> for SettingsForm {
    fn from(settings: &Settings) -> Self {
        Self {
            name: settings.name.clone(),
            phone: settings.phone.clone().unwrap_or_default(),
            time_zone: settings.hours.zone_name().to_owned(),
            opens: settings.hours.opens(),
            closes: settings.hours.closes(),
            working_days: settings.hours.days(),
            cadence: (&settings.cadence).into(),
            check_files: settings.check_files,
            language: settings.language.code().to_owned(),
            approval_hours: settings.approvals.life_hours,
            colour: settings.brand.colour.to_string(),
            require_code: settings.require_code,
            retention_days: settings.retention_days.unwrap_or_default(),
            pdf_name: settings.pack.pattern().to_owned(),
            pdf_max_megabytes: settings.pack.max_megabytes.unwrap_or_default(),
            checkpoint_description: settings
                .approvals
                .checkpoint_description
                .clone()
                .unwrap_or_default(),
            checkpoint_approved: settings
                .approvals
                .checkpoint_approved
                .clone()
                .unwrap_or_default(),
            checkpoint_rejected: settings
                .approvals
                .checkpoint_rejected
                .clone()
                .unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub id: MemberId,
    pub email: Address,
    pub name: Option<String>,
    pub role: Role,
    /// Sessions that began before this are over, as after a change of password.
    pub sessions_from: Timestamp,
}

impl Member {
    pub fn display_name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.email.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Owner,
    Member,
}

impl Role {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Owner => "an owner",
            Self::Member => "a member",
        }
    }
}
