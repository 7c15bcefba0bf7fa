//! Which files Sheaf takes, and what it calls them.

use serde::{Deserialize, Serialize};

use crate::{text, violation::Violation};

pub const MAX_FILE_MEGABYTES: u64 = 100;
pub const MAX_FILE_BYTES: u64 = MAX_FILE_MEGABYTES << 20;
/// How much of a file's start [`Media::of`] needs.
pub const SNIFF_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 180;

const PROGRAMS: &[&str] = &[
    "apk", "app", "appimage", "bat", "cmd", "com", "cpl", "deb", "dll", "dmg", "exe", "hta", "ipa",
    "jar", "js", "lnk", "msi", "msix", "pif", "pkg", "ps1", "py", "reg", "rpm", "scr", "sh", "vbs",
    "wsf",
];
const BUNDLES: &[&str] = &[
    "7z", "bz2", "cab", "gz", "iso", "rar", "tar", "tgz", "xz", "zip", "zst",
];
const WEB_PAGES: &[&str] = &[
    "htm",
    "html",
    "mht",
    "mhtml",
    "shtml",
    "svg",
    "svgz",
    "webarchive",
    "xht",
    "xhtml",
];

/// A media type, and the endings that a file of that type may have. The first is the usual one.
type Format = (&'static str, &'static [&'static str]);

const PDF: Format = ("application/pdf", &["pdf"]);
const ZIP: Format = ("application/zip", &["zip"]);
const RTF: Format = ("application/rtf", &["rtf", "doc"]);
const CSV: Format = ("text/csv", &["csv", "tsv"]);
/// Invoices, bank exports and the like. XML is called plain text too, so that no browser takes it for a page.
/// Other endings give way to `txt`, since many make a computer run the text.
#[rustfmt::skip]
const TEXT: Format = ("text/plain", &[
    "txt", "940", "942", "aba", "abo", "aeb", "asc", "bai", "bai2", "c53", "camt", "cfonb", "cod", "coda", "csb",
    "dat", "dta", "edi", "eml", "gpc", "ics", "iif", "json", "log", "md", "mt940", "mt942", "n43", "ofc", "ofx",
    "p7m", "p7s", "prn", "q43", "qbo", "qfx", "qif", "se", "sie", "sta", "swi", "tab", "ubl", "vcf", "xbrl", "xml",
]);
const SIGNED: Format = ("application/pkcs7-mime", &["p7m", "p7s"]);
/// The object identifier that a signed file names first.
const SIGNED_DATA: &[u8] = b"\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x02";
const PICTURES: &[Format] = &[
    ("image/jpeg", &["jpg", "jpeg", "jfif"]),
    ("image/png", &["png"]),
    ("image/heif", &["heic", "heif"]),
    ("image/webp", &["webp"]),
    ("image/avif", &["avif"]),
    ("image/tiff", &["tif", "tiff"]),
    ("image/gif", &["gif"]),
    ("image/bmp", &["bmp"]),
];
/// Office files that are zips, by a part name that only that kind has.
const ZIPPED: &[(&str, Format)] = &[
    (
        "opendocument.text",
        ("application/vnd.oasis.opendocument.text", &["odt"]),
    ),
    (
        "opendocument.spreadsheet",
        ("application/vnd.oasis.opendocument.spreadsheet", &["ods"]),
    ),
    (
        "opendocument.presentation",
        ("application/vnd.oasis.opendocument.presentation", &["odp"]),
    ),
    (
        "word/",
        (
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
            &["docx", "docm"],
        ),
    ),
    (
        "ppt/",
        (
            "application/vnd.openxmlformats-officedocument.presentationml.presentation",
            &["pptx"],
        ),
    ),
    (
        "xl/",
        (
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            &["xlsx", "xlsm", "xlsb"],
        ),
    ),
];
/// Documents that are zips too, and whose telling part may lie anywhere in them.
const ZIPPED_BY_NAME: &[Format] = &[
    ("application/vnd.apple.pages", &["pages"]),
    ("application/vnd.apple.numbers", &["numbers"]),
    ("application/vnd.apple.keynote", &["key"]),
    (
        "application/vnd.etsi.asic-e+zip",
        &["asice", "bdoc", "edoc", "sce"],
    ),
    ("application/vnd.etsi.asic-s+zip", &["asics", "scs"]),
    ("application/vnd.ms-xpsdocument", &["xps", "oxps"]),
    ("application/vnd.oasis.opendocument.graphics", &["odg"]),
];
/// Older Office files, and newer ones with a password, share one container. Only the name tells which.
const COMPOUND: &[Format] = &[
    ("application/msword", &["doc", "docx"]),
    ("application/vnd.ms-excel", &["xls", "xlsx", "xlsm"]),
    ("application/vnd.ms-powerpoint", &["ppt", "pptx"]),
    ("application/vnd.ms-outlook", &["msg"]),
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Media {
    pub media_type: String,
    /// An ending that is true to the bytes, so that a saved copy never opens as something else.
    pub extension: String,
}

impl Media {
    /// Takes the type from the bytes. The name only chooses among types that the bytes allow.
    pub fn of(start: &[u8], name: &str) -> Result<Self, Violation> {
        let ending = extension(name);
        let (media_type, endings) = format_of(start, &ending)?;
        let extension = if endings.contains(&ending.as_str()) {
            ending
        } else {
            endings[0].to_owned()
        };
        Ok(Self {
            media_type: media_type.to_owned(),
            extension,
        })
    }

    /// The same for a file that is to be sorted, which may be a zip.
    pub fn of_unsorted(start: &[u8], name: &str) -> Result<Self, Violation> {
        match Self::of(start, name) {
            Err(Violation::Bundle) if extension(name) == ZIP.1[0] && start.starts_with(b"PK") => {
                Ok(Self {
                    media_type: ZIP.0.to_owned(),
                    extension: ZIP.1[0].to_owned(),
                })
            }
            media => media,
        }
    }

    pub fn is_pdf(&self) -> bool {
        self.media_type == PDF.0
    }

    pub fn is_picture(&self) -> bool {
        self.media_type.starts_with("image/")
    }

    pub fn is_zip(&self) -> bool {
        self.media_type == ZIP.0
    }
}

fn format_of(start: &[u8], ending: &str) -> Result<Format, Violation> {
    let named = |formats: &[Format]| {
        formats
            .iter()
            .copied()
            .find(|(_, endings)| endings.contains(&ending))
    };
    // Text is told first: a CSV may well begin with the letters that mark a program or a bitmap.
    let is_utf16 = start.starts_with(b"\xFF\xFE") || start.starts_with(b"\xFE\xFF");
    let is_text = is_utf16 || !start.iter().any(|byte| matches!(byte, 0..=8 | 14..=25));

    if start.starts_with(b"#!") || (!is_text && is_program(start)) {
        Err(Violation::Program)
    } else if start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06") {
        named(ZIPPED_BY_NAME)
            .or_else(|| office_format(start, ending))
            .ok_or(Violation::Bundle)
    } else if start.starts_with(b"\xD0\xCF\x11\xE0") {
        named(COMPOUND).ok_or(Violation::UnsupportedFile)
    } else if start.starts_with(b"\x30") && contains(&start[..start.len().min(20)], SIGNED_DATA) {
        Ok(SIGNED)
    } else if contains(&start[..start.len().min(1024)], b"%PDF-") {
        Ok(PDF)
    } else if start.starts_with(b"{\\rtf") {
        Ok(RTF)
    } else if is_text {
        text_format(start, ending)
    } else {
        let found = infer::get(start);
        let picture = PICTURES
            .iter()
            .find(|(known, _)| found.is_some_and(|kind| kind.mime_type() == *known));
        let is_bundle = found.is_some_and(|kind| BUNDLES.contains(&kind.extension()));
        picture.copied().ok_or(if is_bundle {
            Violation::Bundle
        } else {
            Violation::UnsupportedFile
        })
    }
}

/// Not `infer::is_app`, which counts certificates and signatures too.
fn is_program(start: &[u8]) -> bool {
    use infer::app::{is_dex, is_elf, is_exe, is_java, is_mach, is_wasm};
    [is_dex, is_elf, is_exe, is_java, is_mach, is_wasm]
        .iter()
        .any(|is| is(start))
}

fn office_format(start: &[u8], ending: &str) -> Option<Format> {
    let by_part = ZIPPED
        .iter()
        .find(|(part, _)| contains(start, part.as_bytes()) && ending != "zip");
    let by_name = ZIPPED
        .iter()
        .find(|(_, (_, endings))| endings.contains(&ending));
    let is_package = contains(start, b"[Content_Types].xml") || contains(start, b"_rels/");
    let found = if is_package {
        by_name.or(by_part)
    } else {
        by_part
    };
    found.map(|&(_, format)| format)
}

fn text_format(start: &[u8], ending: &str) -> Result<Format, Violation> {
    // Its ASCII alone, which reads the same in UTF-16 and after a byte order mark.
    let ascii: Vec<u8> = start
        .iter()
        .filter(|byte| byte.is_ascii_graphic())
        .map(u8::to_ascii_lowercase)
        .collect();
    let is_markup = ascii.starts_with(b"<");
    // Even saved as XML, these would run their scripts in whichever browser opened them.
    let marks = [
        "<!doctypehtml",
        "<html",
        "<svg",
        "<script>",
        "w3.org/1999/xhtml",
        "w3.org/2000/svg",
    ];
    let is_page = is_markup && marks.iter().any(|mark| contains(&ascii, mark.as_bytes()));
    let is_web_archive = ascii.starts_with(b"mime-version:");
    match ending {
        // Banks give a web page an office ending, and Excel or Word then opens it.
        "xls" | "doc" if is_markup || is_web_archive => Ok(COMPOUND
            .iter()
            .copied()
            .find(|(_, endings)| endings[0] == ending)
            .unwrap_or(TEXT)),
        "csv" | "tsv" | "xls" if !is_page => Ok(CSV),
        _ if is_page && ending != "txt" => Err(Violation::WebPage),
        _ => Ok(TEXT),
    }
}

fn contains(within: &[u8], part: &[u8]) -> bool {
    within.windows(part.len()).any(|bytes| bytes == part)
}

/// Refuses what can be told from the name and size, before anyone waits for an upload.
pub fn admit(name: &str, size: u64) -> Result<(), Violation> {
    match extension(name).as_str() {
        ending if PROGRAMS.contains(&ending) => Err(Violation::Program),
        ending if BUNDLES.contains(&ending) => Err(Violation::Bundle),
        ending if WEB_PAGES.contains(&ending) => Err(Violation::WebPage),
        _ => admit_size(size),
    }
}

pub fn admit_unsorted(name: &str, size: u64) -> Result<(), Violation> {
    if is_bundle(name) {
        admit_size(size)
    } else {
        admit(name, size)
    }
}

/// A zip or a saved mail, which is opened if it comes to be sorted.
pub fn is_bundle(name: &str) -> bool {
    matches!(extension(name).as_str(), "zip" | "eml")
}

fn admit_size(size: u64) -> Result<(), Violation> {
    match size {
        0 => Err(Violation::EmptyFile),
        1..=MAX_FILE_BYTES => Ok(()),
        _ => Err(Violation::FileTooLarge),
    }
}

/// The name to show for a file: no folders, and of bounded length, keeping its ending.
pub fn file_name(given: &str) -> String {
    let name = text::single_spaced(given.rsplit(['/', '\\']).next().unwrap_or_default());
    let name = name.trim_end_matches(['.', ' ']);
    if name.is_empty() {
        return "file".to_owned();
    }
    let (stem, ending) = split_extension(name);
    let stem = &stem[..stem.floor_char_boundary(MAX_NAME_BYTES)];
    ending.map_or_else(|| stem.to_owned(), |ending| format!("{stem}.{ending}"))
}

pub fn split_extension(name: &str) -> (&str, Option<&str>) {
    let is_ending = |ending: &str| {
        ending.len() <= 8
            && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && (ending.bytes().any(|byte| byte.is_ascii_alphabetic()) || TEXT.1.contains(&ending))
    };
    match name.rsplit_once('.') {
        Some((stem, ending)) if is_ending(ending) => (stem, Some(ending)),
        _ => (name, None),
    }
}

fn extension(name: &str) -> String {
    split_extension(name)
        .1
        .unwrap_or_default()
        .to_ascii_lowercase()
}
