//! How a firm looks to its clients.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::invalid::Reason;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brand {
    pub colour: Colour,
    /// The token in the logo's public address.
    pub logo: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Colour([u8; 3]);

impl Default for Colour {
    fn default() -> Self {
        Self([0x14, 0x62, 0x4a])
    }
}

impl Colour {
    /// White or black, whichever reads better on it. One of them always meets WCAG's 4.5 to 1.
    pub fn ink(self) -> Self {
        let linear = |byte: u8| match f64::from(byte) / 255.0 {
            dark if dark <= 0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        };
        let [red, green, blue] = self.0.map(linear);
        if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 {
            Self([0; 3])
        } else {
            Self([255; 3])
        }
    }
}

impl FromStr for Colour {
    type Err = Reason;

    fn from_str(typed: &str) -> Result<Self, Reason> {
        let digits = typed.trim().trim_start_matches('#');
        let digits: String = if digits.len() == 3 {
            digits.chars().flat_map(|digit| [digit; 2]).collect()
        } else {
            digits.to_owned()
        };
        let number = if digits.len() == 6 {
            u32::from_str_radix(&digits, 16).ok()
        } else {
            None
        };
        let [_, colour @ ..] = number
            .ok_or("Write the colour like #14624a.")?
            .to_be_bytes();
        Ok(Self(colour))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}
