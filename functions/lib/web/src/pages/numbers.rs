//! Numbers and hours, as people type them into a form.

use sheaf_domain::{invalid::Reason, text};

/// Takes "1,000" and "30 days" too. `unit` is in the singular.
pub fn whole<Number: TryFrom<u64>>(typed: &str, unit: &str) -> Result<Number, Reason> {
    let typed = text::single_spaced(typed).to_lowercase();
    let digits = typed.trim_end_matches('s').trim_end_matches(unit).trim();
    let mut groups = digits.split([',', ' ', '.']);
    let is_grouped = groups.by_ref().skip(1).all(|group| group.len() == 3);
    let number = if is_grouped {
        digits.replace([',', ' ', '.'], "").parse::<u64>().ok()
    } else {
        None
    };
    let number = number.ok_or_else(|| format!("Enter a whole number of {unit}s."))?;
    number
        .try_into()
        .map_err(|_| "That is too many. Enter a smaller number.".to_owned())
}

/// Takes "9", "09:00", "5pm" and "17h".
pub fn hour(typed: &str) -> Result<i8, Reason> {
    let unreadable = || "Enter an hour from 0 to 24, like 9 or 17.".to_owned();
    let typed = typed
        .to_lowercase()
        .replace([' ', '.'], ":")
        .replace(":m", "m");
    let mut numbers = typed
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    let hour: i8 = numbers
        .next()
        .and_then(|digits| digits.parse().ok())
        .ok_or_else(unreadable)?;
    let letters: String = typed
        .chars()
        .filter(|c| !c.is_ascii_digit() && *c != ':')
        .collect();
    let hour = match (letters.as_str(), hour) {
        ("am", 1..=12) => hour % 12,
        ("pm", 1..=12) => hour % 12 + 12,
        ("" | "h" | "uhr", 0..=24) => hour,
        _ => return Err(unreadable()),
    };
    if numbers.any(|minutes| minutes.contains(|digit| digit != '0')) {
        return Err(format!(
            "Reminders go on the hour. Enter {hour} or {}.",
            hour + 1
        ));
    }
    Ok(hour)
}
