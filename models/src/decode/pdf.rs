//! PDF: hayro opens and renders it, and pdf-extract gets its text.

use std::cell::OnceCell;

use hayro::hayro_interpret::font::GlyphRun;
use hayro::hayro_interpret::util::TransformExt;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, interpret_page,
};
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{self, DecryptionError, LoadPdfError};
use hayro::kurbo::{BezPath, Rect};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use pdf_extract::Document;

use super::{
    CopiedPage, DecodeError, Make, READING_SIDE, RenderedPage, Renderings, TypesetText, form,
    preview_side,
};
use crate::raster::Rgb;
use crate::turn::Turn;

pub struct Pdf {
    drawn: hayro_syntax::Pdf,
    /// Parsed a second time, and only when text is asked for.
    written: OnceCell<Option<Document>>,
}

impl Pdf {
    /// A file with only an owner's password opens, as it does in any reader.
    pub fn open(bytes: Vec<u8>) -> Result<Self, DecodeError> {
        let drawn = hayro_syntax::Pdf::new(bytes).map_err(|error| match error {
            LoadPdfError::Decryption(DecryptionError::PasswordProtected) => {
                DecodeError::NeedsPassword
            }
            LoadPdfError::Decryption(_) => DecodeError::Unsupported,
            LoadPdfError::Invalid => DecodeError::Damaged,
        })?;
        // The pages of a portfolio or a dynamic XFA form only say to open it in another reader.
        let root = drawn
            .xref()
            .get::<Dict<'_>>(drawn.xref().root_id())
            .unwrap_or_default();
        if root.contains_key(b"Collection") || root.get(b"NeedsRendering") == Some(true) {
            return Err(DecodeError::Unsupported);
        }
        if drawn.pages().is_empty() {
            return Err(DecodeError::Damaged);
        }
        let filled =
            form::with_answers_drawn(&drawn).and_then(|bytes| hayro_syntax::Pdf::new(bytes).ok());
        Ok(Self {
            drawn: filled.unwrap_or(drawn),
            written: OnceCell::new(),
        })
    }

    pub fn count_pages(&self) -> u32 {
        self.drawn.pages().len() as u32
    }

    pub fn make(&self, index: u32) -> Result<Make, DecodeError> {
        let page = self.page(index)?;
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let cache = InterpreterCache::new();
        let settings = InterpreterSettings::default();
        let placement = page.initial_transform(true).to_kurbo();
        let mut tally = Tally {
            page_area: bounds.area(),
            glyphs: [0; 4],
            pictured: 0.0,
        };
        interpret_page(
            page,
            &mut Context::new(placement, bounds, &cache, page.xref(), settings),
            &mut tally,
        );
        // A scanner's stamp or a caption does not make a picture a typeset page.
        let enough = if tally.pictured > 0.1 { 200 } else { 1 };
        let glyphs = tally.glyphs.iter().sum();
        let turn = Turn::ALL
            .into_iter()
            .find(|&turn| 3 * tally.glyphs[turn as usize] > 2 * glyphs);
        Ok(if glyphs >= enough {
            Make::Typeset {
                glyphs,
                turn: turn.unwrap_or_default(),
            }
        } else {
            Make::Scan
        })
    }

    pub fn text(&self, index: u32) -> Result<TypesetText, DecodeError> {
        let document = self
            .written
            .get_or_init(|| Document::load_mem(self.drawn.data().as_ref()).ok());
        let document = document.as_ref().ok_or(DecodeError::Unsupported)?;
        let page = self.page(index)?;
        let placement = page.initial_transform(true).to_kurbo();
        TypesetText::extract(document, index, placement, page.render_dimensions().into())
    }

    pub fn copy(&self, index: u32) -> Result<CopiedPage, DecodeError> {
        let page = self.page(index)?;
        CopiedPage::of(page).ok_or(DecodeError::Unsupported)
    }

    fn page(&self, index: u32) -> Result<&Page<'_>, DecodeError> {
        let pages = self.drawn.pages();
        pages.get(index as usize).ok_or(DecodeError::Damaged)
    }

    pub fn render(&self, index: u32, wanted: Renderings) -> Result<RenderedPage, DecodeError> {
        let page = self.page(index)?;
        let (width, height) = page.render_dimensions();
        let for_reading = if wanted.grey { READING_SIDE } else { 0 };
        let for_preview = wanted
            .preview
            .map_or(0, |side| preview_side(side, width, height));
        let scale = for_reading.max(for_preview) as f32 / width.max(height);
        let pixmap = hayro::render(
            page,
            &RenderCache::new(),
            &InterpreterSettings::default(),
            &RenderSettings {
                force_image_interpolation: true,
                ..RenderSettings::default()
            },
            &PixmapSettings {
                x_scale: scale,
                y_scale: scale,
                bg_color: WHITE,
            },
        );
        let colour = Rgb::from_rgba(
            pixmap.width().into(),
            pixmap.height().into(),
            pixmap.data_as_u8_slice(),
        );
        if colour.is_whole() {
            Ok(RenderedPage::new(colour, wanted))
        } else {
            Err(DecodeError::Damaged)
        }
    }
}

/// Counts what a page shows, without drawing it.
struct Tally {
    page_area: f64,
    /// How many run each way.
    glyphs: [usize; 4],
    /// The share of the page that pictures cover.
    pictured: f64,
}

impl<'a> Device<'a> for Tally {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        if !matches!(mode, DrawMode::Invisible)
            && let Some(first) = run.glyphs().first()
        {
            let [x, y, ..] = (props.transform * first.transform()).as_coeffs();
            self.glyphs[Turn::of_direction(x, y) as usize] += run.glyphs().len();
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = f64::from(image.width()) * f64::from(image.height());
        let share = props.transform.determinant().abs() * pixels / self.page_area;
        self.pictured += share;
        // Some scanners hide their text layer by laying the scan over it.
        if share > 0.9 {
            self.glyphs = [0; 4];
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
