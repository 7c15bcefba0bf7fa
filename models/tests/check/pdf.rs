//! Makes PDFs. They use a standard font, which the renderer has built in.

use image::GrayImage;
use pdf_extract::content::{Content, Operation};
use pdf_extract::{
    Dictionary, Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream,
    dictionary,
};

use crate::photo;

pub struct Pdf {
    pub document: Document,
    pages: Vec<Object>,
}

pub fn typeset(pages: &[&str]) -> Vec<u8> {
    pages
        .iter()
        .fold(Pdf::new(), |pdf, page| pdf.text(page))
        .bytes()
}

impl Pdf {
    pub fn new() -> Self {
        Self {
            document: Document::with_version("1.5"),
            pages: Vec::new(),
        }
    }

    pub fn text(self, text: &str) -> Self {
        self.page(lines(text), Dictionary::new())
    }

    /// A scanned page, with an invisible text layer.
    pub fn scan(mut self, image: &GrayImage, layer: &str) -> Self {
        let about = dictionary! {
            "Subtype" => "Image", "Width" => image.width(), "Height" => image.height(),
            "ColorSpace" => "DeviceGray", "BitsPerComponent" => 8, "Filter" => "DCTDecode",
        };
        let scan = self
            .document
            .add_object(Stream::new(about, photo::jpeg(image)));
        let content = [
            b"q 595 0 0 842 0 0 cm /Scan Do Q 3 Tr ".to_vec(),
            lines(layer),
        ]
        .concat();
        self.page(content, dictionary! { "Scan" => scan })
    }

    pub fn page(mut self, content: Vec<u8>, objects: Dictionary) -> Self {
        let font = dictionary! {
            "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding",
        };
        let content = self
            .document
            .add_object(Stream::new(Dictionary::new(), content));
        let page = self.document.add_object(dictionary! {
            "Type" => "Page",
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Contents" => content,
            "Resources" => dictionary! { "Font" => dictionary! { "F" => font }, "XObject" => objects },
        });
        self.pages.push(page.into());
        self
    }

    pub fn bytes(self) -> Vec<u8> {
        save(self.finish())
    }

    /// An empty password leaves only the owner's, as on a statement from a bank.
    pub fn locked(self, user_password: &str) -> Vec<u8> {
        let mut document = self.finish();
        document
            .trailer
            .set("ID", vec![Object::string_literal("sixteen-byte-id!"); 2]);
        let owner_password = "owner";
        let permissions = Permissions::PRINTABLE;
        let version = EncryptionVersion::V2 {
            document: &document,
            owner_password,
            user_password,
            key_length: 128,
            permissions,
        };
        let state = EncryptionState::try_from(version).unwrap();
        document.encrypt(&state).unwrap();
        save(document)
    }

    fn finish(self) -> Document {
        let Self {
            mut document,
            pages,
        } = self;
        let count = pages.len() as i64;
        let tree = document.add_object(
            dictionary! { "Type" => "Pages", "Count" => count, "Kids" => pages.clone() },
        );
        for page in pages {
            document
                .get_dictionary_mut(page.as_reference().unwrap())
                .unwrap()
                .set("Parent", tree);
        }
        let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
        document.trailer.set("Root", catalog);
        document
    }
}

pub fn lines(text: &str) -> Vec<u8> {
    let line = |(index, line): (i64, &str)| {
        let (bytes, ..) = encoding_rs::WINDOWS_1252.encode(line);
        [
            Operation::new("BT", vec![]),
            Operation::new(
                "Tf",
                vec!["F".into(), if index == 0 { 22 } else { 12 }.into()],
            ),
            Operation::new("Td", vec![70.into(), (760 - 40 * index).into()]),
            Operation::new("Tj", vec![Object::string_literal(bytes)]),
            Operation::new("ET", vec![]),
        ]
    };
    Content {
        operations: (0..).zip(text.lines()).flat_map(line).collect::<Vec<_>>(),
    }
    .encode()
    .unwrap()
}

fn save(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}
