//! Can it be read?

use image::{DynamicImage, GrayImage, Luma, imageops};
use sheaf_findings::FlagCode::{Blank, CutOff, Unreadable};

use crate::documents::PAYSLIP;
use crate::harness::Desk;
use crate::pdf::Pdf;
use crate::photo::{self, blurred, jpeg, retouched};

fn advice(page: &GrayImage) -> String {
    Desk::new().flags(&jpeg(page), "Payslip", Unreadable)
}

#[test]
fn rough_but_readable_pages_are_left_alone() {
    let mut desk = Desk::new();
    let page = photo::of(PAYSLIP);
    let mut on_a_desk = GrayImage::from_pixel(1400, 1700, Luma([70]));
    imageops::replace(&mut on_a_desk, &page, 200, 150);
    let dim = retouched(&page, |_, _, light| light * 0.3);
    for rough in [
        imageops::rotate90(&page),
        imageops::rotate180(&page),
        blurred(&page, 1.2),
        dim,
        on_a_desk,
    ] {
        assert_eq!(
            desk.passes(&jpeg(&rough), "Payslip")
                .detected_kind
                .as_deref(),
            Some("payslip")
        );
    }
}

#[test]
fn the_edge_of_a_shadow_on_white_paper_is_not_glare() {
    let shade =
        |x: u32, y: u32, light: f32| light * (1.0 - ((x + y) as f32 / 80.0 - 14.0).clamp(0.0, 0.5));
    Desk::new().passes(&jpeg(&retouched(&photo::of(PAYSLIP), shade)), "Payslip");
}

#[test]
fn blur_is_caught() {
    for sigma in [4.0, 9.0] {
        assert_eq!(
            advice(&blurred(&photo::of(PAYSLIP), sigma)),
            "This looks blurry."
        );
    }
}

#[test]
fn shake_is_caught() {
    let page = photo::of(PAYSLIP);
    let smear = |x: u32, y: u32, _| {
        (0..14)
            .map(|step| f32::from(page[(x.saturating_sub(step), y.saturating_sub(step))][0]))
            .sum::<f32>()
            / 14.0
    };
    assert!(advice(&retouched(&page, smear)).starts_with("This looks blurry"));
}

#[test]
fn too_few_pixels_are_caught() {
    let tiny = DynamicImage::from(photo::of(PAYSLIP))
        .thumbnail(240, 240)
        .into_luma8();
    assert_eq!(advice(&tiny), "This is too small or too pixelated to read.");
}

#[test]
fn a_coarse_fax_is_caught() {
    let page = photo::of(PAYSLIP);
    let coarse = DynamicImage::from(page.clone())
        .thumbnail(page.height() / 4, page.height() / 4)
        .into_luma8();
    let dot = |x: u32, y: u32| {
        coarse[(
            (x / 4).min(coarse.width() - 1),
            (y / 4).min(coarse.height() - 1),
        )][0]
    };
    advice(&retouched(
        &page,
        |x, y, _| if dot(x, y) < 190 { 0.0 } else { 255.0 },
    ));
}

#[test]
fn a_page_across_the_room_is_too_far_and_not_the_wrong_document() {
    let mut room = GrayImage::from_fn(1600, 1200, |x, y| {
        Luma([60 + (x / 80 + y / 80) as u8 % 2 * 50])
    });
    let page = DynamicImage::from(photo::of(PAYSLIP))
        .thumbnail(170, 170)
        .into_luma8();
    imageops::replace(&mut room, &page, 700, 400);
    assert!(advice(&room).starts_with("This is too far away"));
}

#[test]
fn text_that_runs_out_of_the_picture_is_caught_and_a_close_trim_is_not() {
    let mut desk = Desk::new();
    let page = photo::of(PAYSLIP);
    let part = |left, top, width, height| {
        jpeg(&imageops::crop_imm(&page, left, top, width, height).to_image())
    };
    assert_eq!(
        desk.flags(&part(0, 0, 330, 1347), "Payslip", CutOff),
        "The right side of the page is cut off."
    );
    assert_eq!(
        desk.flags(&part(0, 0, 952, 830), "Payslip", CutOff),
        "The bottom part of the page is cut off."
    );
    desk.passes(&part(104, 92, 500, 950), "Payslip");
}

#[test]
fn darkness_is_caught() {
    assert_eq!(
        advice(&retouched(&photo::of(PAYSLIP), |_, _, light| light * 0.02)),
        "This is too dark to read."
    );
}

#[test]
fn glare_is_caught_and_placed() {
    let dazzle = |x: u32, y: u32, light: f32| {
        let distance = (x as f32 - 330.0).hypot(y as f32 - 330.0);
        light * 0.75 + (260.0 - distance).max(0.0) * 4.0
    };
    assert_eq!(
        advice(&retouched(&photo::of(PAYSLIP), dazzle)),
        "Glare hides the top part of the page."
    );
}

#[test]
fn a_part_out_of_focus_is_placed_on_its_page_whatever_the_text_layer_says() {
    let sharp = photo::of(PAYSLIP);
    let soft = blurred(&sharp, 4.5);
    let half = retouched(&sharp, |x, y, light| {
        if y > 560 {
            soft[(x, y)][0].into()
        } else {
            light
        }
    });
    let scan = Pdf::new()
        .scan(&sharp, PAYSLIP)
        .scan(&half, PAYSLIP)
        .bytes();
    assert_eq!(
        Desk::new().flags(&scan, "Payslip", Unreadable),
        "The bottom part of page 2 is out of focus."
    );
}

#[test]
fn a_blank_file_is_flagged_but_a_blank_back_page_is_not() {
    let mut desk = Desk::new();
    let blank = photo::of("");
    desk.flags(&jpeg(&blank), "Payslip", Blank);
    desk.flags(&[], "Payslip", Blank);
    desk.passes(
        &Pdf::new()
            .scan(&photo::of(PAYSLIP), "")
            .scan(&blank, "")
            .bytes(),
        "Payslip",
    );
}
