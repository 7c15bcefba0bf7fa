//! Goes through the pages of a file: looks at each, reads the first few, and makes the previews.

use std::time::{Duration, Instant};

use sheaf_findings::{MAX_PREVIEWS, Sheet};

use crate::decode::{DecodeError, MAX_TEXT, Make, OpenFile, RenderedPage, Renderings};
use crate::details::period;
use crate::kinds::{self, Asked, Verdict};
use crate::legibility::{self, Sight, Trouble};
use crate::networks::Networks;
use crate::raster::{Grey, Rgb};
use crate::reading::{self, PageText};
use crate::turn::Turn;
use crate::vision::orientation;

/// How many pages are looked at, have their text extracted, and are read by OCR.
const MOST_SEEN: u32 = 30;
const MOST_EXTRACTED: u32 = 12;
const MOST_READ: usize = 3;
/// How long to spend on a file that has too many pages to finish anyway.
const TIME_FOR_A_TOME: Duration = Duration::from_secs(6);
/// How long to spend on previews of the pages that were not looked at, and how many share one allowance of the decoder's.
const TIME_FOR_THE_REST: Duration = Duration::from_secs(45);
const PAGES_AN_ALLOWANCE: usize = 8;
/// The long side of a thumbnail. A client's link serves these, so they are too small to read.
const THUMBNAIL_SIDE: usize = 96;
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

/// What people are shown of a file.
#[derive(Debug, Default)]
pub struct Previews {
    /// An upright JPEG of each page, up to [`MAX_PREVIEWS`].
    pub pages: Vec<Vec<u8>>,
    /// A JPEG of the first page.
    pub thumbnail: Option<Vec<u8>>,
    pub sheets: Vec<Sheet>,
}

impl Previews {
    fn add(&mut self, page: Rgb) {
        if self.pages.is_empty() {
            self.thumbnail = page.clone().within(THUMBNAIL_SIDE).jpeg();
        }
        self.pages.extend(page.jpeg());
    }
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
            texts: vec![PageText::whole(text)],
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
        makes_previews: bool,
    ) -> anyhow::Result<Result<Self, DecodeError>> {
        let found = Self {
            pages: Some(count),
            ..Self::default()
        };
        let mut examiner = Examiner {
            file,
            networks,
            asked,
            makes_previews,
            found,
            pictures_read: 0,
            has_scans: false,
        };
        let mut seen = 0;
        let started = Instant::now();
        let has_time =
            |seen| seen == 0 || count <= MOST_SEEN || started.elapsed() < TIME_FOR_A_TOME;
        while seen < count.min(MOST_SEEN) && has_time(seen) {
            match examiner.page(seen) {
                Ok(()) => seen += 1,
                Err(PageError::Model(error)) => return Err(error),
                Err(PageError::Decode(failure)) if seen == 0 => return Ok(Err(failure)),
                Err(PageError::Decode(_)) => break,
            }
        }
        // Typeset pages are legible without a look, so a long text is not "partly checked".
        if seen < count.min(MOST_SEEN) || seen < count && examiner.has_scans {
            examiner
                .found
                .left_out
                .get_or_insert(format!("The pages after page {seen} were not checked."));
        }
        if makes_previews {
            // The pages so far stand, whatever stops the rest.
            let _ = examiner.preview_the_rest(count);
        }
        Ok(Ok(examiner.found))
    }
}

struct Examiner<'a, 'f> {
    file: OpenFile<'f>,
    networks: &'a mut Networks,
    /// `None` when only previews are wanted.
    asked: Option<&'a Asked>,
    makes_previews: bool,
    found: Examination,
    pictures_read: usize,
    has_scans: bool,
}

/// What is known of a page before it is rendered.
#[derive(Clone, Copy)]
struct PagePlan {
    is_scan: bool,
    /// Its text is wanted, and only OCR can give it.
    needs_reading: bool,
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
        let plan = self.plan(index)?;
        let wanted = Renderings {
            grey: plan.needs_reading
                || (plan.is_scan && (self.makes_previews || self.asked.is_some())),
            preview: self.makes_previews,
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
        let is_guess = matches!(
            sight,
            Some(Sight::Poor(
                Trouble::Blurred | Trouble::Shaken | Trouble::Coarse | Trouble::Dark
            ))
        );
        let turn = if plan.is_scan && !is_guess {
            seen_turn
        } else {
            plan.turn
        };
        self.found.sights.push(sight);
        if let Some(preview) = page.preview {
            self.found.previews.add(preview.oriented(turn.correction()));
        }
        Ok(())
    }

    /// Finds out how a page was made, and keeps its text if it is typeset.
    fn plan(&mut self, index: u32) -> Result<PagePlan, DecodeError> {
        match self.file.make(index)? {
            Make::Typeset { glyphs, turn } => {
                let text_is_enough = self.extract(index, glyphs);
                let needs_reading = !text_is_enough && self.wants_more_text();
                Ok(PagePlan {
                    is_scan: false,
                    needs_reading,
                    turn,
                })
            }
            Make::Picture => {
                self.has_scans = true;
                Ok(PagePlan {
                    is_scan: true,
                    needs_reading: self.wants_more_text(),
                    turn: Turn::None,
                })
            }
        }
    }

    fn preview_the_rest(&mut self, count: u32) -> Result<(), DecodeError> {
        let started = Instant::now();
        let rest = self.found.previews.pages.len()..MAX_PREVIEWS.min(count as usize);
        for (done, index) in rest
            .enumerate()
            .take_while(|_| started.elapsed() < TIME_FOR_THE_REST)
        {
            if done % PAGES_AN_ALLOWANCE == 0 {
                self.file.renew()?;
            }
            let turn = match self.file.make(index as u32)? {
                Make::Typeset { turn, .. } => turn,
                Make::Picture => Turn::None,
            };
            let page = self.file.render(
                index as u32,
                Renderings {
                    grey: false,
                    preview: true,
                },
            )?;
            self.found.previews.add(
                page.preview
                    .ok_or(DecodeError::Damaged)?
                    .oriented(turn.correction()),
            );
        }
        Ok(())
    }

    /// Keeps the text of a typeset page. False if the page is worth reading as a picture as well.
    fn extract(&mut self, index: u32, glyphs: usize) -> bool {
        let Some(asked) = self.asked else { return true };
        if index >= MOST_EXTRACTED {
            return true;
        }
        let text = self.file.text(index).unwrap_or_default();
        if text.chars().filter(|c| c.is_alphanumeric()).count() < glyphs.min(4000) / 3 {
            return false;
        }
        let page = PageText::whole(&text);
        // Letterheads are often pictures, and some fonts extract as nonsense.
        let is_telling = page.evidence.recognised().is_some() || !asked.is_catalogued();
        self.found.texts.push(page);
        is_telling || index > 0 || self.networks.recogniser.is_none()
    }

    /// Reading goes on past a cover letter, but not past a page that shows what the file is.
    fn wants_more_text(&self) -> bool {
        let Some(asked) = self.asked else {
            return false;
        };
        let settles = |page: &PageText| match kinds::by_catalogue(asked, &page.evidence) {
            // The next page may be the statement for the right month.
            Verdict::Fits(kind) => {
                period::flag(&asked.title, kind, page.evidence.text(), true).is_none()
            }
            Verdict::Other(kind) => !kind.varied && self.found.sights.len() > 1,
            Verdict::Unsure | Verdict::Unlike => false,
        };
        self.pictures_read < MOST_READ && !self.found.texts.iter().any(settles)
    }

    fn look(&mut self, grey: Grey, plan: PagePlan) -> anyhow::Result<(Option<Sight>, Turn)> {
        let Networks {
            surveyor: Some(surveyor),
            recogniser,
            ..
        } = self.networks
        else {
            self.found.left_out =
                Some("Photos and scans are not checked: ONNX Runtime is missing.".to_owned());
            return Ok((None, Turn::None));
        };
        let mut survey = surveyor.survey(grey)?;
        if let Some(recogniser) = recogniser {
            orientation::settle(&mut survey, recogniser)?;
        }
        let Some(asked) = self.asked else {
            return Ok((None, survey.turn));
        };
        let sight = if plan.is_scan {
            legibility::assess(&survey, recogniser.as_mut())?
        } else {
            Sight::Readable
        };
        if plan.needs_reading && sight == Sight::Readable {
            if let Some(recogniser) = recogniser {
                self.found.texts.push(reading::read(
                    &survey,
                    recogniser,
                    asked,
                    self.pictures_read == 0,
                )?);
                self.pictures_read += 1;
            } else {
                let reason = "What this document is was not checked: the model that reads photos is missing.";
                self.found.left_out = Some(reason.to_owned());
            }
        }
        Ok((Some(sight), survey.turn))
    }
}
