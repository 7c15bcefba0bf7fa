//! A photo is cropped to its paper only where that can take nothing away.

use image::{GrayImage, imageops};
use sheaf_check::Report;

use crate::documents::PAYSLIP;
use crate::harness::{Desk, check_input};
use crate::photo;

fn report(desk: &mut Desk, picture: &GrayImage) -> Report {
    desk.report(&photo::jpeg(picture), &check_input("Payslip"))
}

#[test]
fn a_tilted_sheet_comes_out_upright_with_its_marks_where_the_words_are() {
    let mut desk = Desk::with_previews();
    let page = photo::of(PAYSLIP);
    let heading = |report: &Report| report.findings.facts.kind.as_ref().unwrap().place.unwrap();
    let flat = heading(&report(&mut desk, &page));
    for degrees in [-9.0, 0.0, 6.0, 94.0] {
        let picture = match degrees {
            ..45.0 => photo::on_a_desk(&page, degrees, 70),
            _ => imageops::rotate90(&photo::on_a_desk(&page, degrees - 90.0, 70)),
        };
        let report = report(&mut desk, &picture);
        let preview = image::load_from_memory(&report.previews.pages[0])
            .unwrap()
            .into_luma8();
        let shape = preview.height() as f32 / preview.width() as f32;
        assert!((shape - 1.414).abs() < 0.03, "{degrees}: {shape}");
        let margin = preview.width() / 50;
        for corner in [
            (margin, margin),
            (preview.width() - margin, preview.height() - margin),
        ] {
            assert!(preview[corner][0] > 200, "{degrees}: the desk shows");
        }
        let marked = heading(&report);
        assert!(
            marked.left.abs_diff(flat.left) < 15 && marked.top.abs_diff(flat.top) < 15,
            "{marked:?} {flat:?}"
        );
    }
}

#[test]
fn any_doubt_about_the_edge_keeps_the_whole_picture() {
    let mut desk = Desk::with_previews();
    let page = photo::of(PAYSLIP);
    let with_slip = |slip: &GrayImage| {
        let mut picture = photo::on_a_desk(&page, 0.0, 70);
        imageops::overlay(&mut picture, slip, 300, 40);
        picture
    };
    let words = imageops::crop_imm(&page, 90, 80, 600, 160).to_image();
    let banded = photo::retouched(&page, |_, y, light| if y < 70 { 30.0 } else { light });
    let shaded = photo::retouched(
        &page,
        |_, y, light| if y > 1100 { light * 0.45 } else { light },
    );
    let whole = photo::on_a_desk(&page, 5.0, 70);
    for (why, picture) in [
        ("a white desk", photo::on_a_desk(&page, 5.0, 225)),
        ("a second slip", with_slip(&words)),
        (
            "a dark card with print on it",
            with_slip(&photo::retouched(&words, |_, _, light| light * 0.35)),
        ),
        (
            "a dark band to the edge",
            photo::on_a_desk(&banded, 3.0, 70),
        ),
        ("a hard shadow", photo::on_a_desk(&shaded, 3.0, 60)),
        (
            "a corner out of the picture",
            imageops::crop_imm(&whole, 230, 0, 1100, 1900).to_image(),
        ),
        ("a scan", page.clone()),
    ] {
        assert_eq!(
            report(&mut desk, &picture).previews.framing.corners,
            None,
            "{why}"
        );
    }
}
