//! A firm's working week, in its own time zone.

use std::collections::BTreeSet;

use jiff::{
    Timestamp, ToSpan,
    civil::{Date, Time},
    tz::TimeZone,
};
use serde::{Deserialize, Serialize};

use crate::invalid::{Invalid, Reason};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkingHours {
    #[serde(with = "jiff::fmt::serde::tz::required")]
    zone: TimeZone,
    opens: i8,
    closes: i8,
    /// Monday is 1. Never empty, so that looking for a working day always ends.
    days: BTreeSet<i8>,
}

impl WorkingHours {
    /// Nine to five, Monday to Friday.
    pub fn usual(zone: TimeZone) -> Self {
        Self {
            zone,
            opens: 9,
            closes: 17,
            days: (1..=5).collect(),
        }
    }

    pub fn new(zone: &str, opens: i8, closes: i8, days: &[i8]) -> Result<Self, Invalid> {
        let mut invalid = Invalid::default();
        let zone = invalid.take("time_zone", parse_zone(zone));
        if !(0 <= opens && opens < closes && closes <= 24) {
            invalid.add(
                "closes",
                "The day must end after it starts, within hours 0 to 24.",
            );
        }
        if days.is_empty() || days.iter().any(|day| !(1..=7).contains(day)) {
            invalid.add(
                "working_days",
                "Choose at least one day, from Monday (1) to Sunday (7).",
            );
        }
        match zone {
            Some(zone) if invalid.is_empty() => Ok(Self {
                zone,
                opens,
                closes,
                days: days.iter().copied().collect(),
            }),
            _ => Err(invalid),
        }
    }

    /// The same working week, by another clock.
    pub fn in_zone(&self, zone: TimeZone) -> Self {
        Self {
            zone,
            ..self.clone()
        }
    }

    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }

    pub fn opens(&self) -> i8 {
        self.opens
    }

    pub fn closes(&self) -> i8 {
        self.closes
    }

    pub fn days(&self) -> Vec<i8> {
        self.days.iter().copied().collect()
    }

    pub fn date_at(&self, instant: Timestamp) -> Date {
        self.zone.to_datetime(instant).date()
    }

    /// When the doors open on that date, by the local clock, whatever daylight saving does.
    pub fn opening_on(&self, date: Date) -> Timestamp {
        let opening = date.to_datetime(Time::constant(self.opens, 0, 0, 0));
        self.zone.to_timestamp(opening).unwrap_or(Timestamp::MAX)
    }

    /// The midnight at which that date ends.
    pub fn end_of(&self, date: Date) -> Timestamp {
        self.zone
            .to_timestamp(date.saturating_add(1.day()).into())
            .unwrap_or(Timestamp::MAX)
    }

    /// `now` during working hours, else the next opening.
    pub fn next_open(&self, now: Timestamp) -> Timestamp {
        let local = self.zone.to_datetime(now);
        let from = if local.hour() < self.closes {
            local.date()
        } else {
            local.date().saturating_add(1.day())
        };
        now.max(self.opening_on(self.working_day_from(from)))
    }

    pub fn working_day_from(&self, date: Date) -> Date {
        date.series(1.day())
            .find(|&day| self.works_on(day))
            .unwrap_or(date)
    }

    pub fn working_day_until(&self, date: Date) -> Date {
        date.series(-1.day())
            .find(|&day| self.works_on(day))
            .unwrap_or(date)
    }

    fn works_on(&self, date: Date) -> bool {
        self.days.contains(&date.weekday().to_monday_one_offset())
    }
}

pub fn parse_zone(typed: &str) -> Result<TimeZone, Reason> {
    TimeZone::get(&typed.trim().replace(' ', "_"))
        .ok()
        .filter(|zone| !zone.is_unknown())
        .ok_or_else(|| {
            "Choose a time zone by its name, like Europe/London or America/New_York.".to_owned()
        })
}
