//! Zips and saved mails.

use std::fs;
use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sheaf_findings::Obstacle;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::harness::Desk;

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(
            *name,
            SimpleFileOptions::default().compression_level(Some(1)),
        )
        .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn unpacked(desk: &mut Desk, bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, Obstacle> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let entries = desk.0.unpack(file.path())?.into_iter().enumerate();
    let read = entries.map(|(position, entry)| {
        let mut bytes = Vec::new();
        desk.0.write_entry(position, &entry, &mut bytes).unwrap();
        (entry.name, bytes)
    });
    Ok(read.collect())
}

const MAIL: &str = "From: a@example.test\r\nSubject: Papers\r\nMIME-Version: 1.0\r\n\
    Content-Type: multipart/mixed; boundary=b\r\n\r\n\
    --b\r\nContent-Type: text/plain\r\n\r\nHere they are.\r\n\
    --b\r\nContent-Type: image/gif\r\nContent-ID: <logo>\r\nContent-Transfer-Encoding: base64\r\n\r\nR0lGODlhAQABAAAAADs=\r\n\
    --b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment; filename=\"=?UTF-8?Q?relev=C3=A9.pdf?=\"\r\n\
    Content-Transfer-Encoding: base64\r\n\r\nJVBERi0xLjQ=\r\n--b--\r\n";

#[test]
fn what_was_meant_comes_out_of_nested_zips_and_mails_whole() {
    let large = vec![7; 20 << 20];
    let inner = zipped(&[("../../up.png", b"up"), ("papers.eml", MAIL.as_bytes())]);
    let outer = zipped(&[
        ("scans/large.pdf", &large),
        ("__MACOSX/scans/._large.pdf", b"clutter"),
        ("Thumbs.db", b"clutter"),
        ("More.ZIP", &inner),
    ]);
    let files = unpacked(&mut Desk::new(), &outer).unwrap();
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(names, ["large.pdf", "up.png", "relevé.pdf"]);
    assert!(files[0].1 == large && files[2].1 == b"%PDF-1.4");
}

#[test]
fn one_that_is_past_a_limit_or_locked_says_which() {
    let mut desk = Desk::new();
    let names: Vec<_> = (0..=100).map(|number| format!("{number}.txt")).collect();
    let many: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), &b"x"[..]))
        .collect();
    assert_eq!(unpacked(&mut desk, &zipped(&many[1..])).unwrap().len(), 100);
    let deep = (0..3).fold(zipped(&many[..1]), |inner, _| zipped(&[("in.zip", &inner)]));
    let seventy = zipped(&[("zeros.pdf", &vec![0; 70 << 20])]);
    let mut locked = zipped(&many[..1]);
    let directory = locked
        .windows(4)
        .position(|it| it == b"PK\x01\x02")
        .unwrap();
    (locked[6], locked[directory + 8]) = (1, 1);
    let around = zipped(&[("a.txt", b"a"), ("inner.zip", &locked)]);
    assert_eq!(
        unpacked(&mut desk, &around).unwrap()[1],
        ("inner.zip".to_owned(), locked.clone())
    );
    for (bytes, obstacle) in [
        (zipped(&many), Obstacle::TooMany),
        (deep, Obstacle::TooDeep),
        (
            zipped(&[
                ("a.zip", &seventy),
                ("b.zip", &seventy),
                ("c.zip", &seventy),
            ]),
            Obstacle::TooLarge,
        ),
        (locked, Obstacle::Locked),
        (zipped(&many)[..900].to_vec(), Obstacle::Damaged),
        (zipped(&[]), Obstacle::Empty),
    ] {
        assert_eq!(unpacked(&mut desk, &bytes).err(), Some(obstacle));
    }
}

#[test]
fn a_spoiled_one_gets_an_answer_and_leaves_the_decoder_fit_for_the_next() {
    let desk = std::cell::RefCell::new(Desk::new());
    let sound = zipped(&[("a.txt", b"some words"), ("papers.eml", MAIL.as_bytes())]);
    let config = Config {
        rng_seed: RngSeed::Fixed(16),
        cases: 100,
        failure_persistence: None,
        ..Config::default()
    };
    let spoil = |changes: Vec<(prop::sample::Index, u8)>| {
        let mut bytes = sound.clone();
        changes
            .iter()
            .for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let desk = &mut *desk.borrow_mut();
        prop_assert!(unpacked(desk, &bytes).map_or(0, |files| files.len()) <= 2);
        prop_assert_eq!(unpacked(desk, &sound).map(|files| files.len()), Ok(2));
        Ok(())
    };
    TestRunner::new(config)
        .run(
            &prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6),
            spoil,
        )
        .unwrap();
}
