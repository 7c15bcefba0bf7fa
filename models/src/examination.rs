//! Goes through the pages of a file: looks at each, reads it, and makes its preview.
//!
//! Nothing here looks at a clock, so a file gets the same advice however busy the machine is.

use sheaf_findings::{MAX_PREVIEWS, Sheet};

use crate::decode::{DecodeError, MAX_TEXT, Make, OpenFile, RenderedPage, Renderings};
use crate::kinds::{self, Asked, Kind, Verdict};
use crate::legibility::{self, Sight, Trouble};
use crate::networks::Networks;
use crate::previews::Previews;
use crate::raster::Grey;
use crate::reading::{self, Depth};
use crate::text::PageText;
use crate::turn::Turn;
use crate::vision::orientation;

const MOST_SEEN: u32 = MAX_PREVIEWS as u32;
/// How many pages are searched for what was asked for: typeset ones, and pictures.
const MOST_EXTRACTED: u32 = 12;
const MOST_READ: usize = 3;
/// How much of a table's text is read.
const MOST_CELLS: usize = 2000;

#[derive(Default)]
pub struct Examination {
    pub pages: Option<u32>,
    /// How each page looks, from the first. `None` where there was no model to look with.
    pub sights: Vec<Option<Sight>>,
    pub texts: Vec<PageText>,
    /// A spreadsheet's headings are anyone's choice, so missing words say nothing of it.
    pub is_table: bool,
    pub left_out: Option<String>,
    pub previews: Previews,
}

impl Examination {
    pub fn of_text(text: &str) -> Self {
        let sight = if text.trim().is_empty() {
            Sight::Blank
        } else {
            Sight::Readable
        };
        Self {
            sights: vec![Some(sight)],
            texts: vec![PageText::plain(text)],
            ..Self::default()
        }
    }

    pub fn of_table(sheets: Vec<Sheet>) -> Self {
        let cells = sheets
            .iter()
            .flat_map(|sheet| sheet.rows.iter().flatten().take(MOST_CELLS));
        let text: String = cells.flat_map(|cell| [cell, "\n"]).collect();
        let examination = Self::of_text(&text[..text.floor_char_boundary(MAX_TEXT)]);
        Self {
            is_table: true,
            previews: Previews {
                sheets,
                ..Previews::default()
            },
            ..examination
        }
    }

    /// The outer error is a model's. The inner one means that not even the first page opened.
    pub fn of_pages(
        file: OpenFile<'_>,
        count: u32,
        networks: &mut Networks,
        asked: Option<&Asked>,
        previews: Option<Previews>,
    ) -> anyhow::Result<Result<Self, DecodeError>> {
        let found = Self {
            pages: Some(count),
            ..Self::default()
        };
        let mut examiner = Examiner {
            file,
            networks,
            asked,
            previews,
            found,
            pictures_read: 0,
        };
        for index in 0..count.min(MOST_SEEN) {
            match examiner.page(index) {
                Ok(()) => {}
                Err(PageError::Model(error)) => return Err(error),
                Err(PageError::Decode(failure)) if index == 0 => return Ok(Err(failure)),
                Err(PageError::Decode(_)) => {
                    let reason = format!("The pages after page {index} were not checked.");
                    examiner.found.left_out.get_or_insert(reason);
                    break;
                }
            }
        }
        Ok(Ok(Self {
            previews: examiner.previews.unwrap_or_default(),
            ..examiner.found
        }))
    }

    /// Whether some page has no text here, though it may have some on it.
    pub fn has_unread_pages(&self) -> bool {
        let blank = self
            .sights
            .iter()
            .filter(|&&sight| sight == Some(Sight::Blank));
        self.texts.len() + blank.count() < self.pages.unwrap_or(1) as usize
    }
}

struct Examiner<'a, 'f> {
    file: OpenFile<'f>,
    networks: &'a mut Networks,
    /// `None` when only previews are wanted.
    asked: Option<&'a Asked>,
    /// `None` when none are wanted.
    previews: Option<Previews>,
    found: Examination,
    pictures_read: usize,
}

/// What is known of a page before it is rendered.
#[derive(Clone, Copy)]
struct PagePlan {
    /// From 1.
    number: u32,
    is_scan: bool,
    /// How much of it to read from its picture, if any.
    depth: Option<Depth>,
    /// Which way up the file says that it is.
    turn: Turn,
}

/// A page that does not decode is the file's fault. A model that fails is Sheaf's.
enum PageError {
    Decode(DecodeError),
    Model(anyhow::Error),
}

impl From<DecodeError> for PageError {
    fn from(error: DecodeError) -> Self {
        Self::Decode(error)
    }
}

impl Examiner<'_, '_> {
    fn page(&mut self, index: u32) -> Result<(), PageError> {
        if index > 0 {
            self.file.allow_a_page()?;
        }
        let plan = self.plan(index)?;
        let wanted = Renderings {
            grey: plan.is_scan || plan.depth.is_some(),
            preview: self.previews.is_some(),
        };
        let page = if wanted.grey || wanted.preview {
            self.file.render(index, wanted)?
        } else {
            RenderedPage::default()
        };
        let (sight, seen_turn) = match page.grey {
            Some(grey) => self.look(grey, plan).map_err(PageError::Model)?,
            None => (Some(Sight::Readable), plan.turn),
        };
        // With no line that can be read, which way is up is a guess, and the camera's own is better.
        let is_guess = matches!(sight, Some(Sight::Poor(trouble)) if trouble.is_total());
        let turn = if plan.is_scan && !is_guess {
            seen_turn
        } else {
            plan.turn
        };
        self.found.sights.push(sight);
        if let Some((previews, preview)) = self.previews.as_mut().zip(page.preview) {
            previews.add(preview.oriented(turn.correction()));
        }
        Ok(())
    }

    /// Finds out how a page was made, and keeps its text if it is typeset.
    fn plan(&mut self, index: u32) -> Result<PagePlan, DecodeError> {
        let scan = PagePlan {
            number: index + 1,
            is_scan: true,
            depth: self.depth(),
            turn: Turn::None,
        };
        let Make::Typeset { glyphs, turn } = self.file.make(index)? else {
            return Ok(scan);
        };
        let depth = if self.extract(index, glyphs, turn) {
            None
        } else {
            scan.depth
        };
        Ok(PagePlan {
            is_scan: false,
            depth,
            turn,
            ..scan
        })
    }

    /// Keeps the text of a typeset page. False if the page is worth reading as a picture as well.
    fn extract(&mut self, index: u32, glyphs: usize, turn: Turn) -> bool {
        let Some(asked) = self.asked else { return true };
        if index >= MOST_EXTRACTED && self.series().is_none() {
            return true;
        }
        let Some(text) = self.file.text(index) else {
            return false;
        };
        let letters = text
            .runs
            .iter()
            .flat_map(|(run, _)| run.chars())
            .filter(|c| c.is_alphanumeric());
        if letters.count() < glyphs.min(4000) / 3 {
            return false;
        }
        let page = PageText::typeset(index + 1, &text, turn);
        // Letterheads are often pictures, and some fonts extract as nonsense.
        let is_telling = page.evidence.recognised().is_some() || !asked.is_catalogued();
        self.found.texts.push(page);
        is_telling || index > 0
    }

    /// The kind that the file has shown itself to be, if papers of that kind come in a series.
    fn series(&self) -> Option<&'static Kind> {
        let asked = self.asked?;
        let kind = self
            .found
            .texts
            .iter()
            .find_map(|page| kinds::fit(asked, &page.evidence))?;
        (kind.personal && (kind.dated || kind.yearly)).then_some(kind)
    }

    /// The search goes on past a cover letter, but not past a page that shows what the file is.
    fn depth(&self) -> Option<Depth> {
        let asked = self.asked?;
        if let Some(kind) = self.series() {
            return Some(Depth::NextInSeries(kind));
        }
        let settles = |page: &PageText| match kinds::by_catalogue(asked, &page.evidence) {
            Verdict::Fits(_) => true,
            Verdict::Other(kind) => !kind.varied && self.found.sights.len() > 1,
            Verdict::Unsure | Verdict::Unlike => false,
        };
        (self.pictures_read < MOST_READ && !self.found.texts.iter().any(settles))
            .then_some(Depth::Thorough)
    }

    fn look(&mut self, grey: Grey, plan: PagePlan) -> anyhow::Result<(Option<Sight>, Turn)> {
        let Some(vision) = &mut self.networks.vision else {
            self.found.left_out =
                Some("Photos and scans are not checked: ONNX Runtime is missing.".to_owned());
            return Ok((None, Turn::None));
        };
        let mut survey = vision.surveyor.survey(grey)?;
        orientation::settle(&mut survey, &mut vision.reader)?;
        let Some(asked) = self.asked else {
            return Ok((None, survey.turn));
        };
        let sight = if plan.is_scan {
            legibility::assess(&survey, vision)?
        } else {
            Sight::Readable
        };
        let is_legible = matches!(
            sight,
            Sight::Readable | Sight::OtherScript | Sight::Poor(Trouble::CutOff(_))
        );
        if is_legible && let Some(depth) = plan.depth {
            self.found
                .texts
                .push(reading::read(&survey, plan.number, vision, asked, depth)?);
            self.pictures_read += 1;
        }
        Ok((Some(sight), survey.turn))
    }
}
