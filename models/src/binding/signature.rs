//! The page that records who signed a form, when, and what they saw.

use std::io;

use sheaf_findings::{STROKE_BOX, SignaturePage};

use super::lettering::{encoded, numbers, spelled_out};
use super::writer::Writer;

// In points, on A4.
const LEFT: f32 = 64.0;
const TOP: f32 = 770.0;
const WIDTH: f32 = 467.0;
const SIGNATURE_SCALE: f32 = 0.5;
/// A little over the mean width of Helvetica's letters and digits, in ems.
const LETTER_WIDTH: f32 = 0.56;

pub(super) fn add(pdf: &mut Writer, page: &SignaturePage) -> io::Result<()> {
    let mut pen = Pen {
        operations: String::new(),
        y: TOP,
    };
    pen.write("Bold", 18.0, &page.heading);
    pen.y -= 16.0;
    if page.strokes.is_empty() {
        pen.write("Hand", 28.0, &page.name);
    } else {
        pen.draw(page);
    }
    pen.operations += &format!(
        "0.6 G 0.5 w {LEFT} {0} m {1} {0} l S\n",
        pen.y,
        LEFT + WIDTH
    );
    for (label, value) in &page.rows {
        pen.y -= 9.0;
        pen.write("Bold", 9.0, label);
        pen.write("Plain", 11.0, value);
        if let Some(exact) = spelled_out(value) {
            pen.write("Plain", 7.0, &format!("Unicode: {exact}"));
        }
    }
    pen.y -= 18.0;
    pen.write("Plain", 9.0, &page.statement);

    let content = pdf.content(&pen.operations)?;
    let plain = pdf.font("Helvetica")?;
    let bold = pdf.font("Helvetica-Bold")?;
    let hand = pdf.font("Times-Italic")?;
    let fonts = format!("/Plain {plain}/Bold {bold}/Hand {hand}");
    let entries =
        format!("/MediaBox [0 0 595 842] /Contents {content}/Resources <</Font <<{fonts}>> >>");
    pdf.page(entries.as_bytes())
}

struct Pen {
    operations: String,
    y: f32,
}

impl Pen {
    fn write(&mut self, font: &str, size: f32, text: &str) {
        let columns = (WIDTH / (LETTER_WIDTH * size)) as usize;
        let letters = encoded(text);
        let mut rest = letters.as_slice();
        while !rest.is_empty() {
            let fitting = rest.get(..=columns);
            let end = fitting.map_or(rest.len(), |line| {
                line.iter()
                    .rposition(|&it| it == b' ')
                    .map_or(columns, |space| space + 1)
            });
            let (line, later) = rest.split_at(end);
            rest = later;
            let baseline = self.y - size;
            let line = hex::encode(line);
            self.operations +=
                &format!("BT /{font} {size} Tf {LEFT} {baseline} Td <{line}> Tj ET\n");
            self.y -= 1.35 * size;
        }
    }

    fn draw(&mut self, page: &SignaturePage) {
        let placing = numbers(&[SIGNATURE_SCALE, 0.0, 0.0, -SIGNATURE_SCALE, LEFT, self.y]);
        self.operations += &format!("q {placing} cm 3 w 1 J 1 j\n");
        for stroke in &page.strokes {
            let Some([x, y]) = stroke.first() else {
                continue;
            };
            let lines: String = stroke.iter().map(|[x, y]| format!("{x} {y} l ")).collect();
            self.operations += &format!("{x} {y} m {lines}S\n");
        }
        self.operations += "Q\n";
        self.y -= SIGNATURE_SCALE * f32::from(STROKE_BOX[1]) + 4.0;
    }
}
