//! Every kind of file opens, or says why not, and pictures get upright previews.

use std::io::{Cursor, Write};

use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, ImageEncoder, ImageFormat, Rgba, RgbaImage, imageops};
use sheaf_findings::FlagCode::{Damaged, PasswordProtected, Unreadable, WrongDocument};
use sheaf_findings::{CheckInput, Outcome};
use tiff::encoder::{TiffEncoder, colortype};
use zip::write::SimpleFileOptions;

use crate::documents::PAYSLIP;
use crate::harness::{Desk, check_input};
use crate::pdf::{self, Pdf, typeset};
use crate::photo;

fn zipped(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_shows(preview: &[u8], page: &GrayImage) {
    let shown = image::load_from_memory_with_format(preview, ImageFormat::Jpeg)
        .unwrap()
        .into_luma8();
    assert_eq!(shown.dimensions(), page.dimensions());
    assert!(
        shown
            .iter()
            .zip(page.iter())
            .all(|(a, b)| a.abs_diff(*b) < 100)
    );
}

#[test]
fn pictures_are_known_by_their_bytes_and_transparency_is_paper() {
    let mut desk = Desk::with_previews();
    let page = photo::of(PAYSLIP);
    let ink = RgbaImage::from_fn(page.width(), page.height(), |x, y| {
        Rgba([0, 0, 0, 255 - page[(x, y)][0]])
    });
    for format in [ImageFormat::Png, ImageFormat::WebP] {
        let report = desk.report(
            &photo::encoded(ink.clone(), format),
            &check_input("Payslip"),
        );
        assert_eq!(report.findings.detected_kind.as_deref(), Some("payslip"));
        assert_shows(&report.previews.pages[0], &page);
    }
}

#[test]
fn a_turned_page_gets_an_upright_preview_even_with_the_check_off() {
    let mut desk = Desk::with_previews();
    let page = photo::of(PAYSLIP);
    for turned in [
        imageops::rotate90(&page),
        imageops::rotate180(&page),
        imageops::rotate270(&page),
    ] {
        let report = desk.report(
            &photo::jpeg(&turned),
            &CheckInput {
                expected: None,
                ..check_input("")
            },
        );
        assert_eq!(
            (report.findings.outcome(), report.findings.detected_kind),
            (Outcome::NotChecked, None)
        );
        assert_shows(&report.previews.pages[0], &page);
    }
}

#[test]
fn a_page_too_blurred_to_read_is_not_turned_by_a_guess() {
    let blurred = photo::blurred(&photo::of(PAYSLIP), 6.0);
    for page in [
        imageops::rotate90(&blurred),
        imageops::rotate180(&blurred),
        blurred,
    ] {
        let report = Desk::with_previews().report(&photo::jpeg(&page), &check_input("Payslip"));
        assert_shows(&report.previews.pages[0], &page);
    }
}

#[test]
fn a_typeset_page_on_its_side_gets_an_upright_preview() {
    let on_its_side = [b"0 0.7 -0.7 0 595 0 cm ".to_vec(), pdf::lines(PAYSLIP)].concat();
    let file = Pdf::new().page(on_its_side, Default::default()).bytes();
    let report = Desk::with_previews().report(&file, &check_input("Payslip"));
    let preview = image::load_from_memory(&report.previews.pages[0])
        .unwrap()
        .into_luma8();
    let mut ink = preview
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[0] < 100);
    assert!(preview.width() == 1600);
    assert!(ink.all(|(x, ..)| x < 800));
}

#[test]
fn a_photo_is_turned_as_its_camera_says() {
    let hills = photo::landscape();
    let mut file = Vec::new();
    let turn_right = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(turn_right.to_vec()).unwrap();
    imageops::rotate270(&hills)
        .write_with_encoder(encoder)
        .unwrap();
    assert_shows(
        &Desk::with_previews()
            .report(&file, &check_input("Photo"))
            .previews
            .pages[0],
        &hills,
    );
}

#[test]
fn every_page_of_a_tiff_is_looked_at() {
    let sharp = photo::of(PAYSLIP);
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for page in [&sharp, &photo::blurred(&sharp, 5.0)] {
        encoder
            .write_image::<colortype::Gray8>(page.width(), page.height(), page)
            .unwrap();
    }
    assert_eq!(
        Desk::new().flags(file.get_ref(), "Payslip", Unreadable),
        "Page 2 looks blurry."
    );
}

#[test]
fn pages_past_those_that_are_looked_at_still_get_previews() {
    let report = Desk::with_previews().report(&typeset(&[PAYSLIP; 33]), &check_input("Payslip"));
    assert_eq!(
        (report.findings.pages, report.previews.pages.len()),
        (Some(33), 33)
    );
    assert_eq!(
        image::load_from_memory(&report.previews.pages[0])
            .unwrap()
            .height(),
        1600
    );
}

#[test]
fn only_a_password_that_stops_opening_is_flagged() {
    let mut desk = Desk::new();
    desk.flags(
        &Pdf::new().text(PAYSLIP).locked("secret"),
        "Payslip",
        PasswordProtected,
    );
    desk.flags(
        &Pdf::new().text(PAYSLIP).locked(""),
        "Passport",
        WrongDocument,
    );

    let mut workbook = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    workbook.create_stream("EncryptedPackage").unwrap();
    desk.flags(
        workbook.into_inner().get_ref(),
        "Payslip",
        PasswordProtected,
    );
}

#[test]
fn files_that_were_cut_short_are_damaged() {
    let mut desk = Desk::new();
    let page = photo::of(PAYSLIP);
    for file in [
        photo::jpeg(&page),
        photo::encoded(page, ImageFormat::Png),
        zipped(&[("word/document.xml", "")]),
    ] {
        desk.flags(&file[..file.len() / 2], "Payslip", Damaged);
    }
    desk.flags(b"%PDF-1.7\nand nothing more", "Payslip", Damaged);
}

#[test]
fn word_excel_and_csv_files_are_read() {
    let each_line = |wrap: fn(&str) -> String| PAYSLIP.lines().map(wrap).collect::<String>();
    let paragraphs = each_line(|line| format!("<w:p><w:r><w:t>{line}</w:t></w:r></w:p>"));
    let word = zipped(&[(
        "word/document.xml",
        &format!("<w:document>{paragraphs}</w:document>"),
    )]);
    let rows =
        each_line(|line| format!(r#"<row><c t="inlineStr"><is><t>{line}</t></is></c></row>"#));
    let relation = |kind, target| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let excel = zipped(&[
        (
            "_rels/.rels",
            &relation("officeDocument", "xl/workbook.xml"),
        ),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="Pay" r:id="a"/></sheets></workbook>"#,
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relation("worksheet", "worksheets/pay.xml"),
        ),
        (
            "xl/worksheets/pay.xml",
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ]);
    let utf16 = format!("\u{feff}{PAYSLIP}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let mut desk = Desk::new();
    for file in [word, excel, utf16, PAYSLIP.into()] {
        desk.flags(&file, "Bank statement", WrongDocument);
    }
}

#[test]
fn other_files_are_honestly_not_checked() {
    let mut desk = Desk::new();
    for file in [zipped(&[("notes.txt", "Hello")]), vec![0, 1, 2, 3]] {
        assert_eq!(desk.check(&file, "Payslip").outcome(), Outcome::NotChecked);
    }
}
