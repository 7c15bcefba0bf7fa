//! When members hear about proposals, and when proposals expire.

use jiff::{SignedDuration, Timestamp, ToSpan};

use crate::hours::WorkingHours;

/// Digests go when the working day starts, and three quarters of the way through it.
pub fn next_digest(hours: &WorkingHours, now: Timestamp) -> Timestamp {
    let afternoon = SignedDuration::from_hours(i64::from(hours.closes() - hours.opens()) * 3 / 4);
    let today = hours.working_day_from(hours.date_at(now));
    let tomorrow = hours.working_day_from(today.saturating_add(1.day()));
    let later_today = [hours.opening_on(today), hours.opening_on(today) + afternoon]
        .into_iter()
        .find(|&at| at > now);
    later_today.unwrap_or_else(|| hours.opening_on(tomorrow))
}

/// `life_hours` from now, on a clock that stands still on days off.
pub fn expiry(hours: &WorkingHours, now: Timestamp, life_hours: u16) -> Timestamp {
    let mut at = now;
    let mut left = SignedDuration::from_hours(life_hours.into());
    loop {
        let today = hours.date_at(at);
        let midnight = hours.end_of(today);
        if hours.working_day_from(today) == today {
            if left <= midnight.duration_since(at) {
                return at + left;
            }
            left -= midnight.duration_since(at);
        }
        at = midnight;
    }
}
