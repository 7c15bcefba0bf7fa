//! One run of text: a line, or one cell of a table.

use sheaf_findings::Place;

use crate::kinds::fold;
use crate::turn::Turn;
use crate::vision::TextLine;

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// In lower case and without accents.
    pub folded: String,
    /// The probability of its least likely letter. Typeset text has 1.
    pub weakest: f32,
    /// Where it is once the page is level and upright, in the page's own units.
    pub left: f32,
    pub right: f32,
    pub middle: f32,
    pub em: f32,
    pub place: Option<Place>,
}

impl Line {
    /// A line of a file that has no pages.
    pub fn plain(text: &str, row: usize) -> Self {
        Self {
            text: text.to_owned(),
            folded: fold(text),
            weakest: 1.0,
            left: 0.0,
            right: text.chars().count() as f32 / 2.0,
            middle: row as f32 * 1.3,
            em: 1.0,
            place: None,
        }
    }

    /// How far down another line is, in ems of the larger.
    pub fn drop_to(&self, other: &Self) -> f32 {
        (other.middle - self.middle) / self.em.max(other.em)
    }

    /// Whether one stands over the other.
    pub fn shares_a_column_with(&self, other: &Self) -> bool {
        self.left.max(other.left) < self.right.min(other.right) + 0.5 * self.em
    }
}

/// How a page lies in its picture.
pub struct Frame {
    /// From 1.
    page: u32,
    size: [f32; 2],
    turn: Turn,
    /// The way that most of its text runs.
    along: [f32; 2],
}

impl Frame {
    pub fn new<'a>(
        page: u32,
        size: [f32; 2],
        turn: Turn,
        lines: impl Iterator<Item = &'a TextLine>,
    ) -> Self {
        let expected = turn.reading_direction();
        let mut sum = expected.map(|part| part * 1e-3);
        for line in lines.filter(|line| dot(line.along, expected) > 0.7) {
            sum = [0, 1].map(|axis| sum[axis] + line.along[axis] * line.length * line.length);
        }
        let along = sum.map(|part| part / sum[0].hypot(sum[1]));
        Self {
            page,
            size,
            turn,
            along,
        }
    }

    pub fn line(&self, text: &str, weakest: f32, at: &TextLine) -> Line {
        let centre = dot(at.centre, self.along);
        Line {
            text: text.to_owned(),
            folded: fold(text),
            weakest,
            left: centre - at.length / 2.0,
            right: centre + at.length / 2.0,
            middle: dot(at.centre, [-self.along[1], self.along[0]]),
            em: at.em,
            place: Some(self.place(at)),
        }
    }

    pub fn place(&self, at: &TextLine) -> Place {
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|[along, down]| {
            let [x, y] = at.point(along * (at.length / 2.0 + 0.3 * at.em), down * 0.75 * at.em);
            let upright = self.turn.upright([x / self.size[0], y / self.size[1]]);
            upright.map(|part| (part.clamp(0.0, 1.0) * 1000.0).round() as u16)
        });
        let [mut xs, mut ys] = [0, 1].map(|axis| corners.map(|corner| corner[axis]));
        xs.sort_unstable();
        ys.sort_unstable();
        Place {
            page: self.page,
            left: xs[0],
            top: ys[0],
            right: xs[3],
            bottom: ys[3],
        }
    }
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}
