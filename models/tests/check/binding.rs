//! PDFs that are made from the pages of others.

use std::fs;

use pdf_extract::{Dictionary, Document, Object, Stream, dictionary};
use sheaf_check::Binder;
use sheaf_findings::{Finish, Framing};
use tempfile::NamedTempFile;

use crate::documents::PAYSLIP;
use crate::harness::Desk;
use crate::pdf::{self, Pdf};
use crate::photo;

const FOR_FILING: Finish = Finish::ForFiling { max_bytes: None };

fn bound(desk: &mut Desk, finish: Finish, sources: &[(&[u8], &[u32])]) -> Vec<u8> {
    let out = NamedTempFile::new().unwrap();
    let count = sources.iter().map(|(_, pages)| pages.len()).sum();
    let mut binder = Binder::new(out.reopen().unwrap(), finish, count).unwrap();
    for (bytes, pages) in sources {
        let source = NamedTempFile::new().unwrap();
        fs::write(&source, bytes).unwrap();
        let leaves: Vec<_> = pages
            .iter()
            .map(|&page| Framing::default().leaf(page, 0))
            .collect();
        desk.0.bind(&mut binder, source.path(), &leaves).unwrap();
    }
    binder.close("A title").unwrap();
    fs::read(out).unwrap()
}

/// Every object, with its stream unpacked.
fn innards(bytes: &[u8]) -> String {
    let mut document = Document::load_mem(bytes).unwrap();
    document.decompress();
    let each = document.objects.values().map(|object| match object {
        Object::Stream(stream) => format!(
            "{:?} {}",
            stream.dict,
            String::from_utf8_lossy(&stream.content)
        ),
        other => format!("{other:?}"),
    });
    each.collect()
}

fn text(bytes: &[u8]) -> String {
    pdf_extract::extract_text_from_mem(bytes).unwrap()
}

/// Both pages, and each one's form, draw from one list that holds both forms.
fn with_shared_resources() -> Document {
    let mut pdf = Pdf::new();
    let shared = pdf.document.new_object_id();
    let mut form = |words: &str| {
        let about = dictionary! {
            "Subtype" => "Form", "BBox" => [0, 0, 595, 842].map(Object::from).to_vec(), "Resources" => shared,
        };
        pdf.document
            .add_object(Stream::new(about, pdf::lines(words)))
    };
    let forms =
        dictionary! { "Kept" => form("An ordinary page"), "Gone" => form("A private page") };
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let resources =
        dictionary! { "XObject" => forms.clone(), "Font" => dictionary! { "F" => font } };
    pdf.document.objects.insert(shared, resources.into());
    let pdf = pdf
        .page(b"/Kept Do".to_vec(), forms.clone())
        .page(b"/Gone Do".to_vec(), forms);
    Document::load_mem(&pdf.bytes()).unwrap()
}

fn saved(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn nothing_of_a_page_that_is_left_out_and_no_script_comes_along() {
    let mut document = with_shared_resources();
    let pages = document.get_pages();
    let script =
        dictionary! { "S" => "JavaScript", "JS" => Object::string_literal("app.alert(1)") };
    let link = dictionary! { "Subtype" => "Link", "Dest" => vec![pages[&2].into()], "A" => script.clone() };
    let first = document.get_dictionary_mut(pages[&1]).unwrap();
    first.set("AA", dictionary! { "O" => script.clone() });
    first.set("Annots", vec![link.into()]);
    document.catalog_mut().unwrap().set("OpenAction", script);
    let source = saved(document);
    assert!(innards(&source).contains("private") && innards(&source).contains("app.alert"));

    for finish in [Finish::AsItCame, FOR_FILING] {
        let made = bound(&mut Desk::new(), finish, &[(&source, &[1])]);
        let innards = innards(&made);
        assert!(
            innards.contains("An ordinary page"),
            "it is still set in type"
        );
        for trace in ["private", "app.alert", "JavaScript"] {
            assert!(!innards.contains(trace), "{trace}");
        }
    }
}

#[test]
fn a_stamp_is_drawn_into_its_page_and_an_owners_password_is_no_obstacle() {
    let mut document = Document::load_mem(&pdf::typeset(&[PAYSLIP])).unwrap();
    let whole = [0, 0, 595, 842].map(Object::from).to_vec();
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let about = dictionary! {
        "Subtype" => "Form", "BBox" => whole.clone(), "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
    };
    let look = document.add_object(Stream::new(
        about,
        b"BT /F 20 Tf 300 60 Td (Certified copy) Tj ET".to_vec(),
    ));
    let stamp: Dictionary =
        dictionary! { "Subtype" => "Stamp", "Rect" => whole, "AP" => dictionary! { "N" => look } };
    let page = document.get_pages()[&1];
    document
        .get_dictionary_mut(page)
        .unwrap()
        .set("Annots", vec![stamp.into()]);
    let locked = Pdf::new().text("From the bank").locked("");

    let text = text(&bound(
        &mut Desk::new(),
        FOR_FILING,
        &[(&saved(document), &[1]), (&locked, &[1])],
    ));
    assert!(
        text.contains("Certified") && text.contains("From the bank"),
        "{text}"
    );
}

#[test]
fn photos_and_scans_become_searchable_and_fit_a_cap() {
    let mut desk = Desk::new();
    let large = image::imageops::resize(&photo::of(PAYSLIP), 2480, 3508, image::imageops::Triangle);
    let grainy = |seed: u32| {
        let grain = |x: u32, y: u32| {
            ((x ^ y.rotate_left(13) ^ seed).wrapping_mul(2_654_435_761) >> 27) as f32
        };
        photo::retouched(&large, |x, y, light| light * 0.85 + grain(x, y))
    };
    let picture = photo::jpeg(&grainy(1));
    let scan = Pdf::new()
        .scan(&grainy(2), "")
        .scan(&photo::of(PAYSLIP), "")
        .bytes();
    assert!(picture.len() > 500_000);

    for page in [(&picture[..], &[1][..]), (&scan, &[1]), (&scan, &[2])] {
        let made = bound(&mut desk, FOR_FILING, &[page]);
        assert!(
            made.len() < 500_000 && text(&made).to_lowercase().contains("net pay"),
            "{}",
            text(&made)
        );
    }
    let capped = Finish::ForFiling {
        max_bytes: Some(400_000),
    };
    let made = bound(&mut desk, capped, &[(&picture, &[1]), (&scan, &[1, 2])]);
    assert!(made.len() <= 400_000, "{}", made.len());
    let whole = bound(&mut desk, Finish::AsItCame, &[(&scan, &[1])]);
    assert!(
        whole.len() > 500_000,
        "a part of a scan keeps all of its detail"
    );
}
