//! Takes one page out of a PDF with only what it draws: no action, and nothing of another page.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use hayro::hayro_interpret::util::TransformExt;
use hayro::hayro_syntax::content::UntypedIter;
use hayro::hayro_syntax::object::{Array, Dict, MaybeRef, Name, ObjRef, Object, Rect, Stream};
use hayro::hayro_syntax::page::{Page, Resources, Rotation};
use hayro::hayro_syntax::xref::XRef;
use serde::{Deserialize, Serialize};

use super::wire::MAX_PIECE;

/// The name under which a copied page knows the font of a text layer.
pub const TEXT_FONT: &str = "SheafText";
const MAX_DEPTH: usize = 40;
/// These lead to scripts, to other pages or files, or to what an editor kept.
const LEFT_BEHIND: [&str; 17] = [
    "A",
    "AA",
    "AF",
    "Alternates",
    "EF",
    "F",
    "JS",
    "Metadata",
    "OPI",
    "OpenAction",
    "P",
    "Parent",
    "PieceInfo",
    "Ref",
    "StructParent",
    "StructParents",
    "Thumb",
];

#[derive(Serialize, Deserialize)]
pub struct CopiedPage {
    /// Each refers only to earlier ones.
    pub objects: Vec<CopiedObject>,
    /// Its boxes and resources, as entries of a page's dictionary.
    pub entries: CopiedObject,
    /// Compressed.
    #[serde(with = "serde_bytes")]
    pub content: Vec<u8>,
    /// In quarters clockwise.
    pub turns: u8,
    /// Its width and height as it is shown, and the matrix from there to its own coordinates.
    pub size: [f32; 2],
    pub from_shown: [f32; 6],
    pub has_text: bool,
}

/// PDF syntax, with gaps for the numbers of other objects.
#[derive(Default, Serialize, Deserialize)]
pub struct CopiedObject(pub Vec<Piece>);

#[derive(Serialize, Deserialize)]
pub enum Piece {
    Syntax(#[serde(with = "serde_bytes")] Vec<u8>),
    Object(usize),
    TextFont,
}

impl CopiedPage {
    /// `None` if the copy would not look like the page, as with a filled form, a stamp or hidden layers.
    pub(super) fn of(page: &Page<'_>) -> Option<Self> {
        let annotations = page.raw().get::<Array<'_>>(b"Annots").unwrap_or_default();
        let is_drawn = |it: Dict<'_>| it.contains_key(b"AP");
        if annotations.filter_iter::<Dict<'_>>().any(is_drawn) {
            return None;
        }
        let content = page.page_stream().unwrap_or_default();
        let used = Used::by(content);
        let mut copier = Copier {
            xref: page.xref(),
            objects: Vec::new(),
            known: HashMap::new(),
            depth: 0,
            room: MAX_PIECE.checked_sub(content.len())?,
        };
        let mut entries = CopiedObject::default();
        for (name, Rect { x0, y0, x1, y1 }) in
            [("MediaBox", page.media_box()), ("CropBox", page.crop_box())]
        {
            entries.push(format!("/{name} [{x0} {y0} {x1} {y1}] "));
        }
        for key in ["Group", "UserUnit"] {
            if let Some(value) = page.raw().get_raw::<Object<'_>>(key) {
                entries.push(format!("/{key} "));
                copier.value(value, &mut entries)?;
            }
        }
        copier.resources(page.resources(), &used, &mut entries)?;
        let mut compressed = ZlibEncoder::new(Vec::new(), Compression::default());
        compressed.write_all(content).ok()?;
        let from_shown = page.initial_transform(false).to_kurbo().inverse();
        Some(Self {
            objects: copier.objects,
            entries,
            content: compressed.finish().ok()?,
            turns: match page.rotation() {
                Rotation::None => 0,
                Rotation::Horizontal => 1,
                Rotation::Flipped => 2,
                Rotation::FlippedHorizontal => 3,
            },
            size: page.render_dimensions().into(),
            from_shown: from_shown.as_coeffs().map(|part| part as f32),
            // A scanner's stamp is a line or two.
            has_text: used.texts > 5,
        })
    }
}

impl CopiedObject {
    fn push(&mut self, syntax: impl AsRef<[u8]>) {
        match self.0.last_mut() {
            Some(Piece::Syntax(last)) => last.extend_from_slice(syntax.as_ref()),
            _ => self.0.push(Piece::Syntax(syntax.as_ref().to_vec())),
        }
    }

    fn push_name(&mut self, name: &[u8]) {
        self.push("/");
        for &byte in name {
            if byte.is_ascii_alphanumeric() || b"+-_.,".contains(&byte) {
                self.push([byte]);
            } else {
                self.push(format!("#{byte:02X}"));
            }
        }
        self.push(" ");
    }
}

/// What some content calls for.
#[derive(Default)]
struct Used {
    names: BTreeSet<Vec<u8>>,
    texts: usize,
}

impl Used {
    fn by(content: &[u8]) -> Self {
        let mut used = Self::default();
        let mut instructions = UntypedIter::new(content);
        while let Some(instruction) = instructions.next() {
            used.texts += usize::from(matches!(&**instruction.operator, b"Tj" | b"TJ" | b"'"));
            for operand in instruction.operands() {
                if let Object::Name(name) = operand {
                    used.names.insert(name.to_vec());
                }
            }
        }
        used
    }

    /// A form or a pattern is content itself, and a font may be made of it.
    fn within(dict: &Dict<'_>, stream: Option<&Stream<'_>>) -> Option<Self> {
        let glyphs = dict.get::<Dict<'_>>(b"CharProcs").unwrap_or_default();
        let glyphs = glyphs
            .keys()
            .filter_map(|key| glyphs.get::<Stream<'_>>(&*key));
        let mut content = Vec::new();
        for stream in glyphs.chain(stream.cloned()) {
            content.extend_from_slice(&stream.decoded().ok()?);
            content.push(b'\n');
        }
        Some(Self::by(&content))
    }
}

struct Copier<'a> {
    xref: &'a XRef,
    objects: Vec<CopiedObject>,
    known: HashMap<ObjRef, usize>,
    depth: usize,
    room: usize,
}

impl<'a> Copier<'a> {
    /// Pages often share one list of resources, which then holds every page's pictures.
    fn resources(
        &mut self,
        all: &Resources<'a>,
        used: &Used,
        out: &mut CopiedObject,
    ) -> Option<()> {
        out.push("/Resources <<");
        for (kind, listed) in [
            ("ColorSpace", &all.color_spaces),
            ("ExtGState", &all.ext_g_states),
            ("Font", &all.fonts),
            ("Pattern", &all.patterns),
            ("Properties", &all.properties),
            ("Shading", &all.shadings),
            ("XObject", &all.x_objects),
        ] {
            out.push(format!("/{kind} <<"));
            for (name, value) in listed.entries() {
                // An inline picture names its colours within itself.
                let is_used = used.names.contains(&*name) || kind == "ColorSpace";
                if is_used && &*name != TEXT_FONT.as_bytes() {
                    out.push_name(&name);
                    self.value(value, out)?;
                }
            }
            if kind == "Font" {
                out.push_name(TEXT_FONT.as_bytes());
                out.0.push(Piece::TextFont);
            }
            out.push(">> ");
        }
        out.push(">> ");
        Some(())
    }

    fn value(&mut self, value: MaybeRef<Object<'a>>, out: &mut CopiedObject) -> Option<()> {
        // This also ends a circle of references.
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        match value {
            MaybeRef::NotRef(object) => self.object(object, out)?,
            MaybeRef::Ref(id) => out.0.push(Piece::Object(self.indirect(id)?)),
        }
        self.depth -= 1;
        Some(())
    }

    fn indirect(&mut self, id: ObjRef) -> Option<usize> {
        if let Some(&position) = self.known.get(&id) {
            return Some(position);
        }
        let mut copy = CopiedObject::default();
        match self.xref.get::<Object<'a>>(id.into()) {
            Some(object) => self.object(object, &mut copy)?,
            None => copy.push("null"),
        }
        self.known.insert(id, self.objects.len());
        self.objects.push(copy);
        Some(self.objects.len() - 1)
    }

    fn object(&mut self, object: Object<'a>, out: &mut CopiedObject) -> Option<()> {
        match object {
            Object::Null(_) => out.push("null "),
            Object::Boolean(value) => out.push(format!("{value} ")),
            Object::Number(number) => out.push(format!("{} ", number.as_f64())),
            Object::String(text) => out.push(format!("<{}> ", hex::encode(text.as_bytes()))),
            Object::Name(name) => out.push_name(&name),
            Object::Array(array) => {
                out.push("[");
                array
                    .raw_iter()
                    .try_for_each(|item| self.value(item, out))?;
                out.push("] ");
            }
            Object::Dict(dict) => {
                self.entries(&dict, None, out)?;
                out.push(">> ");
            }
            Object::Stream(stream) => {
                let data = stream.raw_data();
                self.room = self.room.checked_sub(data.len())?;
                self.entries(stream.dict(), Some(&stream), out)?;
                out.push(format!("/Length {} >>\nstream\n", data.len()));
                out.push(data);
                out.push("\nendstream");
            }
        }
        Some(())
    }

    fn entries(
        &mut self,
        dict: &Dict<'a>,
        stream: Option<&Stream<'a>>,
        out: &mut CopiedObject,
    ) -> Option<()> {
        let is = |key: &str, names: &[&str]| {
            dict.get::<Name<'_>>(key)
                .is_some_and(|name| names.contains(&name.as_str()))
        };
        let is_no_drawing = is(
            "Type",
            &[
                "Page",
                "Pages",
                "Catalog",
                "Annot",
                "Action",
                "EmbeddedFile",
            ],
        ) || is("Subtype", &["PS"])
            || is("S", &["JavaScript"]);
        let is_layered = dict.contains_key(b"OC") || is("Type", &["OCG", "OCMD"]);
        if is_no_drawing || is_layered || is("Filter", &["Crypt"]) {
            return None;
        }
        out.push("<<");
        let resources = dict.get::<Dict<'a>>(b"Resources");
        if resources.is_some() || is("Subtype", &["Form", "Type3"]) {
            let used = Used::within(dict, stream)?;
            // Without resources of its own it draws on the page's, of which only some come along.
            let resources = resources.or_else(|| used.names.is_empty().then(Dict::empty))?;
            self.resources(&Resources::new(resources), &used, out)?;
        }
        // The keys of a font's glyphs are letters, and mean nothing else.
        let is_of_glyphs = stream.is_none()
            && dict
                .keys()
                .all(|key| dict.get::<Stream<'_>>(&*key).is_some());
        for (key, value) in dict.entries() {
            let key_name = key.as_str();
            let is_rewritten = key_name == "Resources" || key_name == "Length" && stream.is_some();
            let is_a_glyph = is_of_glyphs && key_name.len() == 1;
            if !is_rewritten && (is_a_glyph || !LEFT_BEHIND.contains(&key_name)) {
                out.push_name(&key);
                self.value(value, out)?;
            }
        }
        Some(())
    }
}
