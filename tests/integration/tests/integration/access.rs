//! `tests/access.txt` says who may call each route, and the outside tests try every row as every caller.

use std::collections::BTreeSet;

use crate::world::World;

#[tokio::test]
async fn every_route_has_a_row_in_the_access_table() {
    let rows = include_str!("../../../access.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let listed: BTreeSet<_> = rows
        .map(|row| row.split(' ').take(2).collect::<Vec<_>>().join(" "))
        .collect();
    let served: BTreeSet<_> = World::new()
        .await
        .routes
        .iter()
        .map(|route| format!("{} {}", route.method, route.path))
        .collect();
    assert_eq!(
        served.symmetric_difference(&listed).collect::<Vec<_>>(),
        Vec::<&String>::new()
    );
}
