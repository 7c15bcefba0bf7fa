//! Draws one A4 page as a PDF. Places are in points from the top left, and text is ASCII without brackets.

pub type Colour = [f32; 3];

pub const BLACK: Colour = [0.1, 0.1, 0.12];
pub const GREY: Colour = [0.42, 0.44, 0.47];
pub const PALE: Colour = [0.94, 0.95, 0.96];
pub const WHITE: Colour = [1.0; 3];
const HEIGHT: f32 = 842.0;
/// That of a digit in Helvetica, in ems.
const DIGIT_WIDTH: f32 = 0.556;

#[derive(Clone, Copy)]
pub struct Style {
    pub font: &'static str,
    pub size: f32,
    pub colour: Colour,
}

#[derive(Default)]
pub struct Page(String);

impl Style {
    pub const fn plain(size: f32, colour: Colour) -> Self {
        Self {
            font: "Plain",
            size,
            colour,
        }
    }

    pub const fn bold(size: f32, colour: Colour) -> Self {
        Self {
            font: "Bold",
            size,
            colour,
        }
    }
}

impl Page {
    pub fn fill(&mut self, [left, top, width, height]: [f32; 4], [red, green, blue]: Colour) {
        self.0 += &format!(
            "{red} {green} {blue} rg {left} {} {width} {height} re f ",
            HEIGHT - top - height
        );
    }

    pub fn write(&mut self, left: f32, baseline: f32, style: Style, text: &str) {
        let Style {
            font,
            size,
            colour: [red, green, blue],
        } = style;
        self.0 += &format!(
            "{red} {green} {blue} rg BT /{font} {size} Tf {left} {} Td ({text}) Tj ET ",
            HEIGHT - baseline
        );
    }

    /// Ranged right, as figures are in a column.
    pub fn figure(&mut self, right: f32, baseline: f32, style: Style, figure: &str) {
        let ems = |c: char| {
            if c.is_ascii_digit() {
                DIGIT_WIDTH
            } else {
                DIGIT_WIDTH / 2.0
            }
        };
        self.write(
            right - style.size * figure.chars().map(ems).sum::<f32>(),
            baseline,
            style,
            figure,
        );
    }

    pub fn into_pdf(self) -> Vec<u8> {
        let content = self.0;
        let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /Plain 5 0 R /Bold 6 0 R >> >> >>".to_owned(),
        format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>".to_owned(),
    ];
        let mut file = "%PDF-1.4\n".to_owned();
        let mut table = "xref\n0 7\n0000000000 65535 f \n".to_owned();
        for (number, object) in (1..).zip(objects) {
            table += &format!("{:010} 00000 n \n", file.len());
            file += &format!("{number} 0 obj\n{object}\nendobj\n");
        }
        format!(
            "{file}{table}trailer\n<< /Size 7 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
            file.len()
        )
        .into_bytes()
    }
}
