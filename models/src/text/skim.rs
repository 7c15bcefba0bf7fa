//! Reads a picture of a page in stages: the likeliest lines first, the rest if they could change the
//! advice, and with the large recogniser only the few that are doubtful and matter.

use sheaf_findings::Place;

use super::{Frame, Line, PageText};
use crate::vision::{Reader, Reading, Recogniser, Sort, Survey, TextLine};

/// In ems. At first, only so much of a long line is read: its start says what kind of line it is.
const START: f32 = 24.0;
/// The shortest line of a machine-readable zone, in ems.
const ZONE_LENGTH: f32 = 17.0;
/// Below this, a reading is more likely to be noise.
const BELIEVABLE: f32 = 0.7;
const WELL_READ: f32 = 0.85;
/// The recogniser is more sure of itself, right or wrong.
const CONVINCING: f32 = 0.88;

pub struct Skim<'a> {
    survey: &'a Survey,
    frame: Frame,
    /// The likeliest first.
    lines: Vec<Skimmed>,
}

struct Skimmed {
    whole: TextLine,
    /// The part that was read, and as what.
    read: Option<(TextLine, Reading)>,
    is_reread: bool,
}

impl Skimmed {
    fn is_whole(&self) -> bool {
        self.read
            .as_ref()
            .is_some_and(|(part, _)| part.length >= self.whole.length)
    }
}

impl<'a> Skim<'a> {
    /// `page` counts from 1.
    pub fn new(survey: &'a Survey, page: u32) -> Self {
        let size = [survey.page.width as f32, survey.page.height as f32];
        let frame = Frame::new(page, size, survey.turn, survey.lines.iter());
        let unread = |whole| Skimmed {
            whole,
            read: None,
            is_reread: false,
        };
        let lines = by_promise(survey).into_iter().map(unread).collect();
        Self {
            survey,
            frame,
            lines,
        }
    }

    /// Reads the starts of lines, up to so many ems in all.
    pub fn read_starts(&mut self, reader: &mut Reader, mut ems: f32) -> anyhow::Result<()> {
        for line in self.lines.iter_mut().filter(|line| line.read.is_none()) {
            if ems <= 0.0 {
                break;
            }
            // A little over is read whole, or the end of a date would often be lost.
            let part = if line.whole.ems() < 1.4 * START {
                line.whole
            } else {
                line.whole.start(START)
            };
            ems -= part.ems();
            line.read = Some((part, upright(reader.read(&self.survey.page, &part)?)));
        }
        Ok(())
    }

    /// Reads whatever is left of each line, up to so many ems in all.
    pub fn read_rest(&mut self, reader: &mut Reader, mut ems: f32) -> anyhow::Result<()> {
        for line in self.lines.iter_mut().filter(|line| !line.is_whole()) {
            if ems <= 0.0 {
                break;
            }
            ems -= line.whole.ems();
            line.read = Some((
                line.whole,
                upright(reader.read(&self.survey.page, &line.whole)?),
            ));
        }
        Ok(())
    }

    /// Rereads the likeliest of the lines that did not read well, up to so many ems in all.
    pub fn reread_doubtful(
        &mut self,
        recogniser: &mut Recogniser,
        mut ems: f32,
    ) -> anyhow::Result<()> {
        for line in &mut self.lines {
            let is_doubtful = line
                .read
                .as_ref()
                .is_some_and(|(_, reading)| reading.confidence < WELL_READ);
            if is_doubtful && ems > 0.0 && (2.5..START).contains(&line.whole.ems()) {
                ems -= line.whole.ems();
                reread(line, self.survey, recogniser)?;
            }
        }
        Ok(())
    }

    /// Rereads the lines at these places that have a letter less likely than `sure`. Says whether there were any.
    pub fn reread_at(
        &mut self,
        recogniser: &mut Recogniser,
        places: &[Place],
        sure: f32,
    ) -> anyhow::Result<bool> {
        let mut has_reread = false;
        for line in self.lines.iter_mut().filter(|line| !line.is_reread) {
            let Some((part, reading)) = &line.read else {
                continue;
            };
            if reading.weakest < sure && places.contains(&self.frame.place(part)) {
                reread(line, self.survey, recogniser)?;
                has_reread = true;
            }
        }
        Ok(has_reread)
    }

    /// What was read and believed, with where it stands, in rows from the top.
    pub fn in_reading_order(&self) -> Vec<(&str, &TextLine)> {
        let read = self.lines.iter().filter_map(|line| line.read.as_ref());
        let mut lines: Vec<_> = read
            .filter(|(_, reading)| reading.confidence >= BELIEVABLE)
            .map(|(part, reading)| (self.frame.line("", 1.0, part), reading.text.as_str(), part))
            .collect();
        lines.sort_by(|a, b| a.0.middle.total_cmp(&b.0.middle));
        for row in lines.chunk_by_mut(|a, b| a.0.drop_to(&b.0) < 0.4) {
            row.sort_by(|a, b| a.0.left.total_cmp(&b.0.left));
        }
        lines
            .into_iter()
            .map(|(_, text, part)| (text, part))
            .collect()
    }

    pub fn text(&self) -> PageText {
        let read = self.lines.iter().filter_map(|line| line.read.as_ref());
        let length = |least: f32| {
            let lines = read
                .clone()
                .filter(|(_, reading)| reading.confidence >= least);
            lines.map(|(part, _)| part.ems()).sum::<f32>()
        };
        let is_patchy = length(WELL_READ) < 0.5 * length(0.0);
        let believed = read.filter(|(_, reading)| reading.confidence >= BELIEVABLE);
        let lines: Vec<Line> = believed
            .map(|(part, reading)| self.frame.line(&reading.text, reading.weakest, part))
            .collect();
        let mut page = PageText::new(lines);
        page.is_partial = !self.lines.iter().all(Skimmed::is_whole);
        page.evidence.is_patchy = is_patchy;
        page
    }
}

fn upright((reading, sort): (Reading, Sort)) -> Reading {
    if sort == Sort::Upright {
        reading
    } else {
        Reading::default()
    }
}

fn reread(line: &mut Skimmed, survey: &Survey, recogniser: &mut Recogniser) -> anyhow::Result<()> {
    if let Some((part, reading)) = &mut line.read
        && !std::mem::replace(&mut line.is_reread, true)
    {
        let second = recogniser.read(&survey.page, part)?;
        if second.confidence > CONVINCING && second.weakest > reading.weakest.min(0.5) {
            *reading = second;
        }
    }
    Ok(())
}

/// Large type and the top of the page come first, with the foot, which has the page number or a machine-readable zone.
fn by_promise(survey: &Survey) -> Vec<TextLine> {
    let mut lines: Vec<_> = survey
        .lines
        .iter()
        .filter(|line| line.ems() > 1.2)
        .copied()
        .collect();
    lines.sort_by(|a, b| a.em.total_cmp(&b.em));
    let body = lines.get(lines.len() / 2).map_or(1.0, |line| line.em);
    let depth = |line: &TextLine| survey.place(line)[1];
    let (top, bottom) = lines
        .iter()
        .map(depth)
        .fold((1.0_f32, 0.0_f32), |(t, b), y| (t.min(y), b.max(y)));
    let depth = |line: &TextLine| (depth(line) - top) / (bottom - top).max(0.01);
    let promise = |line: &TextLine| {
        let may_be_zone = line.ems() > ZONE_LENGTH && depth(line) > 0.8 && line.em > 1.1 * body;
        let may_be_page_number = (3.5..8.0).contains(&line.ems()) && depth(line) > 0.96;
        if may_be_zone || may_be_page_number {
            return 0.0;
        }
        let size = (line.em / body).clamp(0.8, 2.5).ln();
        // Prose costs most and says least.
        let length = 0.015 * (line.ems().min(45.0) - 20.0).max(0.0);
        size - depth(line) - length
    };
    lines.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    lines
}
