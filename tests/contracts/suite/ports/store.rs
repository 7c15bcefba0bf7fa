use std::path::Path;

use futures::future::join_all;
use jiff::Timestamp;
use sheaf_app::{
    Error,
    ports::{CommitError, Direction, Expect, ItemKey, Range, Store, StoreItem, Transaction, Write},
};
use sheaf_aws::Table;
use sheaf_embedded::Sqlite;

use crate::{
    emulator,
    samples::{item, key, put, transaction},
};

on_both_adapters![
    an_item_comes_back_as_it_was_written,
    each_write_is_held_to_its_expectation,
    one_failed_expectation_undoes_the_rest,
    twenty_writers_have_one_winner,
    a_range_keeps_to_its_partition_and_bounds,
    pages_of_any_size_give_each_item_once,
    large_items_are_paged_without_loss,
    the_largest_transactions_allowed_commit,
];

pub async fn embedded(folder: &Path) -> Sqlite {
    Sqlite::open(&folder.join("sheaf.db")).unwrap()
}

pub async fn aws() -> Table {
    emulator::table().await
}

async fn an_item_comes_back_as_it_was_written(store: &dyn Store) {
    assert_eq!(store.get(&key("a")).await.unwrap(), None);
    let full = StoreItem {
        revision: i64::MAX,
        body: "{\"name\": \"Zoë 税 \u{1F4C4}\\n\"}".to_owned(),
        expires_at: Some(Timestamp::from_second(4_000_000_000).unwrap()),
        ..item("a", 1)
    };
    let bare = StoreItem {
        body: String::new(),
        ..item("a", 1)
    };
    for written in [full, bare] {
        assert!(commits(store, [Write::Put(written.clone(), Expect::Anything)]).await);
        assert_eq!(store.get(&key("a")).await.unwrap(), Some(written));
    }
}

async fn each_write_is_held_to_its_expectation(store: &dyn Store) {
    use Expect::{Absent, Anything, Revision};
    let kinds: [fn(Expect) -> Write; 3] = [
        |expect| put("a", 2, expect),
        |expect| Write::Delete(key("a"), expect),
        |expect| Write::Check(key("a"), expect),
    ];
    let cases = [
        (None, Absent, true),
        (None, Revision(1), false),
        (Some(1), Absent, false),
        (Some(1), Revision(1), true),
        (Some(1), Revision(7), false),
    ];
    for (write, (before, expect, holds)) in kinds
        .iter()
        .flat_map(|kind| cases.map(|case| (kind(case.1), case)))
    {
        let reset = before.map_or(Write::Delete(key("a"), Anything), |revision| {
            put("a", revision, Anything)
        });
        assert!(commits(store, [reset]).await);
        assert_eq!(
            commits(store, [write.clone()]).await,
            holds,
            "{write:?} on {before:?}, given {expect:?}"
        );
        let after = match write {
            Write::Put(..) if holds => Some(2),
            Write::Delete(..) if holds => None,
            _ => before,
        };
        assert_eq!(
            store
                .get(&key("a"))
                .await
                .unwrap()
                .map(|item| item.revision),
            after
        );
    }
}

async fn one_failed_expectation_undoes_the_rest(store: &dyn Store) {
    assert!(
        commits(
            store,
            [
                put("kept", 1, Expect::Absent),
                put("guard", 1, Expect::Absent)
            ]
        )
        .await
    );
    let stale = [
        put("new", 2, Expect::Absent),
        Write::Delete(key("kept"), Expect::Anything),
        Write::Check(key("guard"), Expect::Revision(9)),
    ];
    assert!(!commits(store, stale).await);
    assert_eq!(sorts(store, everything()).await, ["guard", "kept"]);
}

async fn twenty_writers_have_one_winner(store: &dyn Store) {
    let mut expect = Expect::Absent;
    for round in 1..=5 {
        let revisions = (1..=20).map(|writer| round * 100 + writer);
        let write = |revision| async move {
            let mark = put(&format!("mark-{revision}"), revision, Expect::Anything);
            commits(store, [mark, put("prize", revision, expect)])
                .await
                .then_some(revision)
        };
        let winners: Vec<_> = join_all(revisions.map(write))
            .await
            .into_iter()
            .flatten()
            .collect();
        assert_eq!(winners.len(), 1);
        assert_eq!(
            store.get(&key("prize")).await.unwrap(),
            Some(item("prize", winners[0]))
        );
        expect = Expect::Revision(winners[0]);
    }
    assert_eq!(sorts(store, between("mark-", "mark-~")).await.len(), 5);
}

async fn a_range_keeps_to_its_partition_and_bounds(store: &dyn Store) {
    let in_byte_order = ["#", "10", "9", "B", "a", "a#1", "a-1", "b", "}"];
    let elsewhere = StoreItem {
        key: ItemKey {
            partition: "partition2".to_owned(),
            ..key("a")
        },
        ..item("a", 1)
    };
    let writes = in_byte_order
        .iter()
        .rev()
        .map(|sort| put(sort, 1, Expect::Absent));
    assert!(commits(store, writes.chain([Write::Put(elsewhere, Expect::Absent)])).await);
    assert_eq!(sorts(store, everything()).await, in_byte_order);
    assert_eq!(
        sorts(store, between("a", "b")).await,
        ["a", "a#1", "a-1", "b"]
    );
    assert_eq!(sorts(store, between("a", "a")).await, ["a"]);
    assert!(sorts(store, between("c", "d")).await.is_empty());
    assert!(sorts(store, between("b", "a")).await.is_empty());
}

async fn pages_of_any_size_give_each_item_once(store: &dyn Store) {
    let all: Vec<_> = (10..22).map(|number| number.to_string()).collect();
    assert!(commits(store, all.iter().map(|sort| put(sort, 1, Expect::Absent))).await);
    for limit in [1, 3, 5, 10, 11, usize::MAX] {
        let range = Range {
            limit,
            ..between("11", "20")
        };
        let mut expected = all[1..11].to_vec();
        assert_eq!(sorts(store, range.clone()).await, expected);
        expected.reverse();
        assert_eq!(
            sorts(
                store,
                Range {
                    direction: Direction::Descending,
                    ..range
                }
            )
            .await,
            expected
        );
    }
    let past_a_missing_item = Range {
        after: Some("195".to_owned()),
        ..everything()
    };
    assert_eq!(sorts(store, past_a_missing_item).await, ["20", "21"]);
}

async fn large_items_are_paged_without_loss(store: &dyn Store) {
    let all = ["a", "b", "c", "d", "e", "f", "g"];
    assert!(commits(store, all.map(|sort| sized(sort, 390_000))).await);
    assert_eq!(sorts(store, everything()).await, all);
}

async fn the_largest_transactions_allowed_commit(store: &dyn Store) {
    let many = |count, bytes| {
        (0..count)
            .map(|number: usize| sized(&format!("{number:03}"), bytes))
            .collect()
    };
    let cases: [(Vec<_>, Vec<_>); 3] = [
        (many(100, 39_900), many(101, 100)),
        (many(1, 399_000), many(1, 399_001)),
        (many(10, 399_000), many(11, 362_800)),
    ];
    for (largest, too_large) in cases {
        assert!(commits(store, largest).await);
        assert!(matches!(Transaction::new(too_large), Err(Error::TooLarge)));
    }
    assert_eq!(sorts(store, everything()).await.len(), 100);
}

/// False if an expectation failed.
async fn commits(store: &dyn Store, writes: impl IntoIterator<Item = Write>) -> bool {
    let transaction = transaction(writes);
    loop {
        match store.commit(&transaction).await {
            Ok(()) => return true,
            Err(CommitError::ConditionFailed) => return false,
            Err(CommitError::Contended) => {}
            Err(error) => panic!("{error}"),
        }
    }
}

/// A put whose key and body come to `bytes`, with every attribute that an item can have.
fn sized(sort: &str, bytes: usize) -> Write {
    let body = "x".repeat(bytes - key(sort).partition.len() - sort.len());
    let expires_at = Timestamp::from_second(4_000_000_000).ok();
    Write::Put(
        StoreItem {
            body,
            expires_at,
            ..item(sort, i64::MAX)
        },
        Expect::Anything,
    )
}

fn between(first: &str, last: &str) -> Range {
    let first = first.to_owned();
    let last = last.to_owned();
    Range {
        partition: key("a").partition,
        first,
        last,
        direction: Direction::Ascending,
        after: None,
        limit: 1000,
    }
}

fn everything() -> Range {
    between("!", "~")
}

async fn sorts(store: &dyn Store, mut range: Range) -> Vec<String> {
    let mut sorts = Vec::new();
    loop {
        let page = store.range(&range).await.unwrap();
        assert!(page.items.len() <= range.limit);
        sorts.extend(page.items.into_iter().map(|item| item.key.sort));
        if page.resume_after.is_none() {
            return sorts;
        }
        range.after = page.resume_after;
    }
}
