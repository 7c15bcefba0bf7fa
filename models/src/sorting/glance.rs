//! Reads as much of a page as it takes to tell what it is.

use crate::legibility::Sight;
use crate::networks::Vision;
use crate::text::{PageText, Skim};
use crate::vision::Survey;

// How much is read, in ems of line length.
const FIRST_SKIM: f32 = 700.0;
const THE_REST: f32 = 1500.0;
const BY_THE_RECOGNISER: f32 = 45.0;

pub enum Glance {
    Text(PageText),
    Blank,
    Unread,
}

impl Glance {
    pub fn at(
        survey: &Survey,
        number: u32,
        sight: Sight,
        vision: &mut Vision,
    ) -> anyhow::Result<Self> {
        match sight {
            Sight::Blank => return Ok(Self::Blank),
            Sight::Wordless => return Ok(Self::Unread),
            _ => {}
        }
        let mut skim = Skim::new(survey, number);
        skim.read_starts(&mut vision.reader, FIRST_SKIM)?;
        if !skim.text().evidence.is_beyond_doubt() {
            skim.read_rest(&mut vision.reader, THE_REST)?;
        }
        let page = skim.text();
        // A card has few words, and its heading is often in an unusual typeface.
        if page.evidence.recognised().is_none()
            && page.evidence.text().len() < 1000
            && let Some(recogniser) = &mut vision.recogniser
        {
            skim.reread_doubtful(recogniser, BY_THE_RECOGNISER)?;
        }
        Ok(Self::Text(skim.text()))
    }

    pub fn text(&self) -> Option<&PageText> {
        match self {
            Self::Text(page) => Some(page),
            Self::Blank | Self::Unread => None,
        }
    }
}
