//! Makes pictures of pages, and spoils them.

use std::io::Cursor;

use hayro::hayro_syntax::Pdf;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache};
use image::{DynamicImage, GrayImage, ImageFormat, Luma};

use crate::pdf;

pub fn of(text: &str) -> GrayImage {
    let pdf = Pdf::new(pdf::typeset(&[text])).unwrap();
    let size = PixmapSettings {
        x_scale: 1.6,
        y_scale: 1.6,
        bg_color: WHITE,
    };
    let page = hayro::render(
        &pdf.pages()[0],
        &RenderCache::new(),
        &Default::default(),
        &Default::default(),
        &size,
    );
    let pixels = page.data().iter().map(|pixel| pixel.g).collect();
    GrayImage::from_raw(page.width().into(), page.height().into(), pixels).unwrap()
}

/// Hills under a sky.
pub fn landscape() -> GrayImage {
    GrayImage::from_fn(900, 600, |x, y| {
        let ridge = 300.0 + 70.0 * (x as f32 / 110.0).sin();
        Luma([if (y as f32) < ridge {
            220 - y / 6
        } else {
            30 + y / 10
        } as u8])
    })
}

pub fn blurred(page: &GrayImage, sigma: f32) -> GrayImage {
    DynamicImage::from(page.clone()).blur(sigma).into_luma8()
}

/// Sets each pixel from its place and its brightness.
pub fn retouched(page: &GrayImage, change: impl Fn(u32, u32, f32) -> f32) -> GrayImage {
    GrayImage::from_fn(page.width(), page.height(), |x, y| {
        Luma([change(x, y, page[(x, y)][0].into()) as u8])
    })
}

pub fn jpeg(page: &GrayImage) -> Vec<u8> {
    encoded(page.clone(), ImageFormat::Jpeg)
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The page, tilted, in the middle of a desk of this brightness.
pub fn on_a_desk(page: &GrayImage, degrees: f32, desk: u8) -> GrayImage {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let [width, height] = [page.width(), page.height()].map(|side| (side as f32 * 1.45) as u32);
    GrayImage::from_fn(width, height, |x, y| {
        let [dx, dy] = [
            x as f32 - width as f32 / 2.0,
            y as f32 - height as f32 / 2.0,
        ];
        let u = dx * cos + dy * sin + page.width() as f32 / 2.0;
        let v = dy * cos - dx * sin + page.height() as f32 / 2.0;
        let paper = image::imageops::interpolate_bilinear(page, u, v);
        paper.map_or(Luma([desk]), |Luma([light])| {
            Luma([(f32::from(light) * 0.92) as u8])
        })
    })
}
