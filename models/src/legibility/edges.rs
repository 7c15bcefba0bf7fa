//! Text that runs out of the picture.

use std::ops::Range;

use super::Side;
use crate::raster::Grey;
use crate::vision::{Survey, TextLine};

/// How near to the edge, in ems, the surveyor ends a line that goes on past it.
const NEAR: f32 = 0.7;
/// A page whose margin is narrower than this, in ems, has probably lost more than its margin.
const THIN_MARGIN: f32 = 1.3;
const TRIMMED: f32 = 2.0;

/// An edge of the upright picture: across which axis it lies, and at which end.
#[derive(Clone, Copy)]
struct Edge {
    axis: usize,
    /// 1 for right or bottom, and -1 for left or top.
    outwards: f32,
}

impl Edge {
    fn opposite(self) -> Self {
        Self {
            outwards: -self.outwards,
            ..self
        }
    }

    /// How far inside it a place on the upright page is, from 0 to 1.
    fn inset(self, place: [f32; 2]) -> f32 {
        0.5 - self.outwards * (place[self.axis] - 0.5)
    }

    fn is_passed_by(self, point: [f32; 2], survey: &Survey) -> bool {
        let place = [
            point[0] / survey.page.width as f32,
            point[1] / survey.page.height as f32,
        ];
        self.inset(survey.turn.upright(place)) <= 0.0
    }

    /// Whether the line would reach it, if it went so many ems further.
    fn is_within(self, ems: f32, line: &TextLine, survey: &Survey) -> bool {
        let half = line.length / 2.0;
        let points = match self.axis {
            0 => [line.point(self.outwards * (half + ems * line.em), 0.0); 2],
            _ => [-half, half].map(|end| line.point(end, self.outwards * (0.4 + ems) * line.em)),
        };
        points
            .into_iter()
            .any(|point| self.is_passed_by(point, survey))
    }
}

pub fn find(survey: &Survey) -> Option<Side> {
    let is_text = |line: &&TextLine| {
        line.ems() > 1.3
            && survey
                .cell_under(line)
                .is_some_and(|cell| cell.text() > 0.4)
    };
    let lines: Vec<_> = survey.lines.iter().filter(is_text).collect();
    let mut ems: Vec<_> = lines.iter().map(|line| line.em).collect();
    ems.sort_by(f32::total_cmp);
    let body = *ems.get(ems.len() / 2)?;
    let edges = [
        (Side::Right, 0, 1.0),
        (Side::Left, 0, -1.0),
        (Side::Bottom, 1, 1.0),
        (Side::Top, 1, -1.0),
    ];
    let edges = edges.map(|(side, axis, outwards)| (side, Edge { axis, outwards }));
    let near = |edge: Edge, ems| {
        lines
            .iter()
            .filter(move |line| edge.is_within(ems, line, survey))
    };
    // A scan is often trimmed close all round, and may graze a letter.
    let is_trimmed = edges
        .iter()
        .filter(|&&(_, edge)| near(edge, TRIMMED).next().is_some())
        .count()
        >= 3;
    let is_cut = |&(_, edge): &(Side, Edge)| {
        // A photo that shows the desk on one side should show it on the other.
        let is_lopsided =
            shows_surroundings(survey, edge.opposite()) && !shows_surroundings(survey, edge);
        let close = near(edge, THIN_MARGIN).count();
        if edge.axis == 1 {
            let strokes = sliced_strokes(survey, edge, body);
            // A barcode has strokes too, but no line of text beside them.
            return !is_trimmed && strokes >= 8 && close >= 1
                || is_lopsided && (strokes >= 5 || close >= 3);
        }
        let cut = near(edge, NEAR)
            .filter(|line| is_inked_to_the_edge(line, edge.outwards, &survey.page))
            .count();
        let has_margin_opposite = near(edge.opposite(), THIN_MARGIN).next().is_none();
        match cut {
            _ if is_lopsided => cut >= 1 || close >= 4,
            _ if is_trimmed && !has_margin_opposite => cut >= 6,
            3.. => true,
            2 => has_margin_opposite,
            1 => has_margin_opposite && close >= 5,
            0 => false,
        }
    };
    edges.into_iter().find(is_cut).map(|(side, _)| side)
}

/// Whether a letter of the line lies on the picture's edge.
fn is_inked_to_the_edge(line: &TextLine, outwards: f32, page: &Grey) -> bool {
    let is_inside = |along: f32| {
        let [x, y] = line.point(along, 0.0);
        (0.0..page.width as f32).contains(&x) && (0.0..page.height as f32).contains(&y)
    };
    let step = line.em / 16.0;
    let mut end = line.length / 2.0 - line.em;
    while is_inside(outwards * (end + step)) && end < line.length {
        end += step;
    }
    // Only along the edge itself, where a form's border is even and a letter is not.
    let at_edge =
        (-6..=6_i16).map(|down| line.sample(page, outwards * end, f32::from(down) * step));
    let inside =
        (0..40_i16).map(|back| line.sample(page, outwards * (end - f32::from(back) * step), 0.0));
    let [at_edge, inside] = [tones(at_edge), tones(inside)].map(|tones| tones.end - tones.start);
    at_edge > 0.4 * inside.max(30.0)
}

/// How many strokes of letters the top or bottom edge goes through. Those of a table are too far apart to count.
fn sliced_strokes(survey: &Survey, edge: Edge, em: f32) -> usize {
    let page = &survey.page;
    let size = [page.width as f32, page.height as f32];
    let length = size[survey.turn as usize % 2];
    let [_, paper, _] = survey.paper().map(f32::from);
    let mut strokes = 0;
    let mut last_stroke = f32::MIN;
    let mut was_dark = false;
    for step in 0..length as u16 {
        let upright = [(f32::from(step) + 0.5) / length, 0.5 + 0.5 * edge.outwards];
        let [x, y] = survey.turn.undone(upright);
        let point = [x * size[0], y * size[1]];
        let is_dark = page.sample(point[0], point[1]) < paper * if was_dark { 0.85 } else { 0.7 };
        if is_dark && !was_dark {
            let is_print = survey
                .cell_at(point)
                .is_some_and(|cell| cell.text() > 0.25 && f32::from(cell.tones[1]) > 0.85 * paper);
            strokes += usize::from(is_print && f32::from(step) - last_stroke < 0.9 * em);
            last_stroke = f32::from(step);
        }
        was_dark = is_dark;
    }
    strokes
}

fn tones(lights: impl Iterator<Item = f32>) -> Range<f32> {
    let (dark, bright) = lights.fold((f32::MAX, f32::MIN), |(dark, bright), it| {
        (dark.min(it), bright.max(it))
    });
    dark..bright
}

/// Whether nearly all along an edge, the picture is plainly not the paper that the text is on.
fn shows_surroundings(survey: &Survey, edge: Edge) -> bool {
    let [_, paper, _] = survey.paper();
    let in_picture = survey
        .cells
        .iter()
        .filter(|cell| cell.at.iter().all(|&part| part < 1.0));
    let insets = || {
        in_picture
            .clone()
            .map(|cell| (edge.inset(survey.turn.upright(cell.at)), cell))
    };
    let outermost = insets().map(|(inset, _)| inset).fold(1.0, f32::min);
    let at_edge: Vec<_> = insets().filter(|(inset, _)| *inset <= outermost).collect();
    let unlike = at_edge
        .iter()
        .filter(|(_, cell)| cell.text() < 0.3 && f32::from(cell.tones[1]) < 0.8 * f32::from(paper));
    10 * unlike.count() >= 8 * at_edge.len().max(1)
}
