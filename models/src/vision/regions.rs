//! Connected regions of a mask.

/// The indices of each group of set pixels that touch by an edge.
pub fn regions(mut mask: Vec<bool>, width: usize) -> Vec<Vec<usize>> {
    let mut regions = Vec::new();
    for start in 0..mask.len() {
        if !std::mem::take(&mut mask[start]) {
            continue;
        }
        let mut region = vec![start];
        let mut visited = 0;
        while let Some(&at) = region.get(visited) {
            visited += 1;
            for next in neighbours(at, width, mask.len()) {
                if std::mem::take(&mut mask[next]) {
                    region.push(next);
                }
            }
        }
        regions.push(region);
    }
    regions
}

/// The pixels beside, above and below one, in a mask of `area` pixels.
pub fn neighbours(at: usize, width: usize, area: usize) -> impl Iterator<Item = usize> {
    let left = (!at.is_multiple_of(width)).then(|| at - 1);
    let right = (at % width + 1 < width).then_some(at + 1);
    [
        left,
        right,
        at.checked_sub(width),
        (at + width < area).then_some(at + width),
    ]
    .into_iter()
    .flatten()
}
