//! Sheaf's own network: one pass over a page finds its lines, which way is up, and what is lost.

use ort::session::Session;
use ort::value::Tensor;

use super::{Runtime, TextLine, lines};
use crate::raster::{Grey, quantiles};
use crate::turn::Turn;

const WEIGHTS: &[u8] = include_bytes!("../../surveyor.onnx");
/// Enough to find small print on a full page. The time goes with the area.
const AREA: f32 = 1_100_000.0;
/// Small pictures are enlarged, since lines under eight pixels apart run together.
const SMALLEST_AREA: f32 = 450_000.0;
/// The side of a cell, in pixels of the overview.
const CELL: usize = 16;

/// What one small square of the page holds, mostly as probabilities.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// Its centre, with both sides of the picture running from 0 to 1.
    pub at: [f32; 2],
    pub legible: f32,
    pub blurred: f32,
    pub shaken: f32,
    pub coarse: f32,
    /// Text fades into a reflection here.
    pub glare: f32,
    /// Its darkest and its brightest pixel.
    pub tones: [u8; 2],
}

impl Cell {
    pub fn lost(&self) -> f32 {
        self.blurred + self.shaken + self.coarse
    }

    pub fn text(&self) -> f32 {
        self.legible + self.lost()
    }
}

pub struct Survey {
    pub page: Grey,
    /// The page at the size that the network saw.
    pub overview: Grey,
    pub turn: Turn,
    pub lines: Vec<TextLine>,
    /// Row by row, `columns` to a row.
    pub cells: Vec<Cell>,
    pub columns: usize,
}

impl Survey {
    /// Where a line is on the upright page, with both sides running from 0 to 1.
    pub fn place(&self, line: &TextLine) -> [f32; 2] {
        self.turn.upright([
            line.centre[0] / self.page.width as f32,
            line.centre[1] / self.page.height as f32,
        ])
    }

    pub fn cell_under(&self, line: &TextLine) -> Option<&Cell> {
        self.cell_at(line.centre)
    }

    /// At a point in pixels of the page.
    pub fn cell_at(&self, point: [f32; 2]) -> Option<&Cell> {
        let side = (CELL * self.page.long_side()) as f32 / self.overview.long_side() as f32;
        let [column, row] = point.map(|part| ((part - 1.0) / side) as usize);
        self.cells
            .get(row * self.columns + column.min(self.columns - 1))
    }

    pub fn text_cells(&self) -> Vec<&Cell> {
        self.cells.iter().filter(|cell| cell.text() > 0.5).collect()
    }

    /// The quartiles of the brightness of whatever the text is on.
    pub fn paper(&self) -> [u8; 3] {
        let pixels: Vec<u8> = self.text_cells().iter().map(|cell| cell.tones[1]).collect();
        quantiles(&pixels, [0.25, 0.5, 0.75])
    }

    pub fn turn_over(&mut self) {
        self.turn = self.turn.opposite();
        self.lines
            .iter_mut()
            .for_each(|line| *line = line.reversed());
    }
}

pub struct Surveyor(Session);

impl Surveyor {
    pub fn load(runtime: &Runtime) -> anyhow::Result<Self> {
        runtime.session(WEIGHTS).map(Self)
    }

    pub fn survey(&mut self, page: Grey) -> anyhow::Result<Survey> {
        let area = page.pixels.len() as f32;
        let zoom = (area.clamp(SMALLEST_AREA, AREA) / area).sqrt().min(2.0);
        let overview = page.scaled(zoom);
        let [width, height] =
            [overview.width, overview.height].map(|side| side.next_multiple_of(2 * CELL));
        let input = Tensor::from_array(([1, 1, height, width], ink(&overview, width, height)))?;
        let outputs = self.0.run(ort::inputs![input])?;
        let (_, cores) = outputs["cores"].try_extract_tensor::<f32>()?;
        let (_, planes) = outputs["cells"].try_extract_tensor::<f32>()?;

        let columns = width / CELL;
        let planes: Vec<_> = planes.chunks(columns * (height / CELL)).collect();
        let cell = |at: usize| Cell {
            at: [
                (at % columns, overview.width),
                (at / columns, overview.height),
            ]
            .map(|(index, side)| (index * CELL + CELL / 2) as f32 / side as f32),
            legible: planes[1][at],
            blurred: planes[2][at],
            shaken: planes[3][at],
            coarse: planes[4][at],
            glare: planes[9][at],
            tones: tones(&overview, at % columns, at / columns),
        };
        let cells: Vec<_> = (0..planes[0].len()).map(cell).collect();
        let turn = vote(&cells, &planes[5..9]);
        let lines = lines::find(&page, cores, width / 2, 2.0 / zoom, turn);
        Ok(Survey {
            page,
            overview,
            turn,
            lines,
            cells,
            columns,
        })
    }
}

/// The network's input: darkness from 0 to 1 with dim pages brightened, padded by repeating the edge.
fn ink(page: &Grey, width: usize, height: usize) -> Vec<f32> {
    let [dark, bright] = quantiles(&page.pixels, [0.001, 0.995]).map(f32::from);
    // Stretching further would make print out of noise and show-through.
    let range = (bright - dark).max(0.45 * bright).max(40.0);
    let mut ink = Vec::with_capacity(width * height);
    for y in 0..height {
        let row = &page.pixels[y.min(page.height - 1) * page.width..][..page.width];
        ink.extend(
            row.iter()
                .map(|&pixel| ((bright - f32::from(pixel)) / range).clamp(0.0, 1.0)),
        );
        ink.resize((y + 1) * width, ink[ink.len() - 1]);
    }
    ink
}

/// A cell in the padding counts as black.
fn tones(page: &Grey, column: usize, row: usize) -> [u8; 2] {
    let rows = page.pixels.chunks(page.width).skip(row * CELL).take(CELL);
    let pixels = rows.flat_map(|row| row.iter().skip(column * CELL).take(CELL));
    let (dark, bright) = pixels.fold((u8::MAX, 0), |(dark, bright), &pixel| {
        (dark.min(pixel), bright.max(pixel))
    });
    [dark.min(bright), bright]
}

/// Legible cells vote on whether the page is on its side. Which end is the top is only a guess,
/// for [`orientation::settle`](super::orientation::settle) to confirm.
fn vote(cells: &[Cell], turns: &[&[f32]]) -> Turn {
    let [upright, quarter, half, three_quarters] = Turn::ALL.map(|turn| {
        let cast = cells
            .iter()
            .zip(turns[turn as usize])
            .filter(|(cell, _)| cell.legible > 0.6);
        cast.map(|(cell, share)| cell.legible * share).sum::<f32>()
    });
    // A picture with next to no text stays as it came.
    if quarter + three_quarters < (upright + half).max(12.0) {
        Turn::None
    } else if quarter > three_quarters {
        Turn::Quarter
    } else {
        Turn::ThreeQuarters
    }
}
