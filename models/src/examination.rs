//! Goes through the pages of a file: looks at each, reads it, and makes its preview.
//!
//! Nothing here looks at a clock, so a file gets the same advice however busy the machine is.

use sheaf_findings::{Corners, MAX_PREVIEWS, Sheet};

use crate::decode::{
    DecodeError, MAX_TEXT, Make, OpenFile, PREVIEW_SIDE, RenderedPage, Renderings,
};
use crate::kinds::{self, Asked, Kind, Verdict};
use crate::legibility::{self, Sight, Trouble};
use crate::networks::Networks;
use crate::paper;
use crate::previews::Previews;
use crate::raster::Grey;
use crate::reading::{self, Depth};
use crate::sorting::Glance;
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
    /// One for each page, if it is to be sorted.
    pub glances: Vec<Glance>,
}

/// What is wanted of a file, besides advice.
#[derive(Clone, Copy)]
pub struct Wants {
    pub previews: bool,
    pub sorting: bool,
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
            glances: vec![Glance::Text(PageText::plain(text))],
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
        wants: Wants,
    ) -> anyhow::Result<Result<Self, DecodeError>> {
        let found = Self {
            pages: Some(count),
            ..Self::default()
        };
        let mut examiner = Examiner {
            file,
            networks,
            asked,
            wants,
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
        Ok(Ok(examiner.found))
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
    /// `None` when no advice is wanted.
    asked: Option<&'a Asked>,
    wants: Wants,
    found: Examination,
    pictures_read: usize,
}

/// What is known of a page before it is rendered.
#[derive(Clone, Copy)]
struct PagePlan {
    /// From 1.
    number: u32,
    make: Make,
    /// It is to be sorted, and must be read as a picture for that.
    needs_a_glance: bool,
    /// How much of it to read from its picture, if any.
    depth: Option<Depth>,
    /// Which way up the file says that it is.
    turn: Turn,
}

impl PagePlan {
    fn is_scan(self) -> bool {
        !matches!(self.make, Make::Typeset { .. })
    }
}

/// What a picture of a page showed.
struct Look {
    sight: Option<Sight>,
    turn: Turn,
    corners: Option<Corners>,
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
            grey: plan.is_scan() || plan.depth.is_some() || plan.needs_a_glance,
            preview: self.wants.previews.then_some(PREVIEW_SIDE),
        };
        let page = if wanted.grey || self.wants.previews {
            self.file.render(index, wanted)?
        } else {
            RenderedPage::default()
        };
        let look = match page.grey {
            Some(grey) => self.look(grey, plan).map_err(PageError::Model)?,
            None => Look {
                sight: Some(Sight::Readable),
                turn: plan.turn,
                corners: None,
            },
        };
        // With no line that can be read, which way is up is a guess, and the camera's own is better.
        let is_guess = matches!(look.sight, Some(Sight::Poor(trouble)) if trouble.is_total());
        let turn = if plan.is_scan() && !is_guess {
            look.turn
        } else {
            plan.turn
        };
        self.found.sights.push(look.sight);
        if let Some(mut preview) = page.preview {
            if let Some(corners) = look.corners.filter(|_| !is_guess) {
                preview = self.file.flatten(corners, PREVIEW_SIDE)?;
                self.found.previews.framing.corners = Some(corners);
            }
            self.found.previews.add(preview, turn);
        }
        Ok(())
    }

    /// Finds out how a page was made, and keeps its text if it is typeset.
    fn plan(&mut self, index: u32) -> Result<PagePlan, DecodeError> {
        let mut plan = PagePlan {
            number: index + 1,
            make: self.file.make(index)?,
            needs_a_glance: self.wants.sorting,
            depth: self.depth(),
            turn: Turn::None,
        };
        let Make::Typeset { glyphs, turn } = plan.make else {
            return Ok(plan);
        };
        plan.turn = turn;
        if self.extract(index, glyphs, turn) {
            plan.depth = None;
        }
        if self.wants.sorting
            && let Some(text) = self.typeset(index, glyphs, turn)
        {
            self.found.glances.push(Glance::Text(text));
            plan.needs_a_glance = false;
        }
        Ok(plan)
    }

    /// `None` if too little of what the page shows comes out as text.
    fn typeset(&mut self, index: u32, glyphs: usize, turn: Turn) -> Option<PageText> {
        let text = self.file.text(index)?;
        let letters = text
            .runs
            .iter()
            .flat_map(|(run, _)| run.chars())
            .filter(|c| c.is_alphanumeric());
        (letters.count() >= glyphs.min(4000) / 3).then(|| PageText::typeset(index + 1, &text, turn))
    }

    /// Keeps the text of a typeset page. False if the page is worth reading as a picture as well.
    fn extract(&mut self, index: u32, glyphs: usize, turn: Turn) -> bool {
        let Some(asked) = self.asked else { return true };
        if index >= MOST_EXTRACTED && self.series().is_none() {
            return true;
        }
        let Some(page) = self.typeset(index, glyphs, turn) else {
            return false;
        };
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

    fn look(&mut self, grey: Grey, plan: PagePlan) -> anyhow::Result<Look> {
        let mut look = Look {
            sight: None,
            turn: Turn::None,
            corners: None,
        };
        let Some(vision) = &mut self.networks.vision else {
            self.found.left_out =
                Some("Photos and scans are not checked: ONNX Runtime is missing.".to_owned());
            self.found
                .glances
                .extend(plan.needs_a_glance.then_some(Glance::Unread));
            return Ok(look);
        };
        let mut survey = vision.surveyor.survey(grey)?;
        orientation::settle(&mut survey, &mut vision.reader)?;
        look.turn = survey.turn;
        if self.wants.previews && matches!(plan.make, Make::Photo) {
            look.corners = paper::find(&survey);
        }
        if self.asked.is_none() && !plan.needs_a_glance {
            return Ok(look);
        }
        let sight = if plan.is_scan() {
            legibility::assess(&survey, vision)?
        } else {
            Sight::Readable
        };
        look.sight = Some(sight);
        if plan.needs_a_glance {
            let glance = Glance::at(&survey, plan.number, sight, vision)?;
            self.found.glances.push(glance);
        }
        let is_legible = matches!(
            sight,
            Sight::Readable | Sight::OtherScript | Sight::Poor(Trouble::CutOff(_))
        );
        if is_legible && let Some((asked, depth)) = self.asked.zip(plan.depth) {
            self.found
                .texts
                .push(reading::read(&survey, plan.number, vision, asked, depth)?);
            self.pictures_read += 1;
        }
        Ok(look)
    }
}
