//! Finds the sheet or card in a photo by its shape alone, for when nothing on it can be read.

use crate::raster::{Grey, quantiles};
use crate::vision::regions;

/// The long side of the picture as it is searched.
const SIDE: usize = 240;
/// The least share of the picture that counts as a sheet.
const SMALLEST: f32 = 0.0008;
/// How far its brightness is from that of what lies around it.
const STANDS_OUT: u8 = 16;
/// How much of its box an oblong fills.
const OBLONG: f32 = 0.82;

/// The share of the picture taken by an oblong that stands out from all around it, if there is one.
pub fn share(overview: &Grey) -> Option<f32> {
    let small = overview.clone().within(SIDE);
    let [darkest, dark, dull, middling, bright] =
        quantiles(&small.pixels, [0.001, 0.1, 0.2, 0.5, 0.92]);
    let [brightest] = quantiles(&small.pixels, [0.999]);
    let above = |level: u8| {
        small
            .pixels
            .iter()
            .map(|&pixel| pixel > level)
            .collect::<Vec<_>>()
    };
    let below = |level: u8| {
        small
            .pixels
            .iter()
            .map(|&pixel| pixel < level)
            .collect::<Vec<_>>()
    };
    let masks = [
        above(bright.saturating_add(STANDS_OUT)),
        above(bright.midpoint(brightest).saturating_add(STANDS_OUT / 2)),
        above(dull.midpoint(bright).max(dull.saturating_add(STANDS_OUT))),
        below(
            dark.midpoint(darkest)
                .min(middling.saturating_sub(STANDS_OUT)),
        ),
    ];
    masks.into_iter().find_map(|mask| {
        let outstanding = mask.iter().filter(|&&is_set| is_set).count();
        let largest = regions(mask, small.width)
            .into_iter()
            .max_by_key(Vec::len)?;
        if 2 * largest.len() > outstanding {
            oblong_share(&largest, &small)
        } else {
            None
        }
    })
}

/// Whether it is one even tone nearly all over, once its grain is averaged out.
pub fn is_featureless(overview: &Grey) -> bool {
    let small = overview.clone().within(SIDE / 4);
    let [low, high] = quantiles(&small.pixels, [0.06, 0.94]);
    high - low < 14
}

fn oblong_share(patch: &[usize], picture: &Grey) -> Option<f32> {
    // Each row from its first pixel to its last, so that print leaves no holes.
    let mut rows = vec![None; picture.height];
    for at in patch {
        let x = at % picture.width;
        let (first, last) = rows[at / picture.width].get_or_insert((x, x));
        (*first, *last) = (x.min(*first), x.max(*last));
    }
    let rows: Vec<(usize, (usize, usize))> = rows
        .into_iter()
        .enumerate()
        .filter_map(|(y, row)| Some((y, row?)))
        .collect();
    let is_clear_of_edges = rows.iter().all(|&(y, (first, last))| {
        y > 0 && first > 0 && y + 1 < picture.height && last + 1 < picture.width
    });
    let area: usize = rows.iter().map(|(_, (first, last))| last - first + 1).sum();
    let outline: Vec<_> = rows
        .iter()
        .flat_map(|&(y, (first, last))| [first, last].map(|x| [x as f32, y as f32]))
        .collect();
    let [a, b] = smallest_box(&outline)?;
    let share = area as f32 / picture.pixels.len() as f32;
    // The corners of a small one are lost to blur.
    let fill = if area < 400 { 0.8 * OBLONG } else { OBLONG };
    let is_oblong = a.max(b) < 5.0 * a.min(b) && area as f32 > fill * a * b;
    (is_clear_of_edges && is_oblong && share > SMALLEST).then_some(share)
}

/// The sides of the smallest box around the points, at any tilt.
fn smallest_box(points: &[[f32; 2]]) -> Option<[f32; 2]> {
    let boxes = (0..45_u8).map(|step| {
        let (sin, cos) = (f32::from(step) * 2.0).to_radians().sin_cos();
        [[cos, sin], [-sin, cos]].map(|[dx, dy]| {
            let offsets = points.iter().map(|[x, y]| x * dx + y * dy);
            let (low, high) = offsets.fold((f32::MAX, f32::MIN), |(low, high), at| {
                (low.min(at), high.max(at))
            });
            high - low + 1.0
        })
    });
    boxes.min_by(|a, b| (a[0] * a[1]).total_cmp(&(b[0] * b[1])))
}
