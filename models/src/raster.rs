//! Pixels as they cross from the decoder: eight bits a channel, grey or RGB.

use std::sync::Arc;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, RgbImage};
use pic_scale::{
    ImageSize, ImageStore, ImageStoreMut, PicScaleError, Resampling, ResamplingFunction, Scaler,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Raster<const CHANNELS: usize> {
    pub width: usize,
    pub height: usize,
    #[serde(with = "serde_bytes")]
    pub pixels: Vec<u8>,
}

pub type Grey = Raster<1>;
pub type Rgb = Raster<3>;

impl<const CHANNELS: usize> Raster<CHANNELS> {
    /// Whether the size and the pixels agree, which everything else here relies on.
    pub fn is_whole(&self) -> bool {
        let expected = self
            .width
            .checked_mul(self.height)
            .and_then(|area| area.checked_mul(CHANNELS));
        !self.pixels.is_empty() && expected == Some(self.pixels.len())
    }

    pub fn long_side(&self) -> usize {
        self.width.max(self.height)
    }

    pub fn oriented(self, orientation: Orientation) -> Self {
        let width = self.width as u32;
        let height = self.height as u32;
        let image = match CHANNELS {
            1 => GrayImage::from_raw(width, height, self.pixels).map(DynamicImage::from),
            _ => RgbImage::from_raw(width, height, self.pixels).map(DynamicImage::from),
        };
        let mut image = image.expect("a raster has as many pixels as its size says");
        image.apply_orientation(orientation);
        Self {
            width: image.width() as usize,
            height: image.height() as usize,
            pixels: image.into_bytes(),
        }
    }
}

/// Makes the plan for resampling pixels of one layout.
type Planner<const CHANNELS: usize> =
    fn(&Scaler, ImageSize, ImageSize) -> Result<Arc<Resampling<u8, CHANNELS>>, PicScaleError>;

pub trait Scalable<const CHANNELS: usize> {
    const PLANNER: Planner<CHANNELS>;
}

impl Scalable<1> for Grey {
    const PLANNER: Planner<1> = Scaler::plan_planar_resampling;
}

impl Scalable<3> for Rgb {
    const PLANNER: Planner<3> = Scaler::plan_rgb_resampling;
}

impl<const CHANNELS: usize> Raster<CHANNELS>
where
    Self: Scalable<CHANNELS>,
{
    /// Shrunk, if need be, to a long side of `limit`.
    pub fn within(self, limit: usize) -> Self {
        if self.long_side() <= limit {
            self
        } else {
            self.scaled(limit as f32 / self.long_side() as f32)
        }
    }

    pub fn scaled(&self, factor: f32) -> Self {
        let [width, height] =
            [self.width, self.height].map(|side| (side as f32 * factor).round().max(1.0) as usize);
        self.resized(width, height)
    }

    pub fn resized(&self, width: usize, height: usize) -> Self {
        let mut pixels = vec![0; width * height * CHANNELS];
        let mut resample = || {
            let scaler = Scaler::new(ResamplingFunction::CatmullRom);
            let plan = Self::PLANNER(
                &scaler,
                ImageSize::new(self.width, self.height),
                ImageSize::new(width, height),
            )?;
            let source = ImageStore::from_slice(&self.pixels, self.width, self.height)?;
            plan.resample(
                &source,
                &mut ImageStoreMut::from_slice(&mut pixels, width, height)?,
            )
        };
        resample().expect("a raster has as many pixels as its size says");
        Self {
            width,
            height,
            pixels,
        }
    }
}

impl Grey {
    /// The brightness between pixel centres; beyond the edge, that of the edge.
    #[inline]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let x = (x - 0.5).max(0.0).min((self.width - 1) as f32);
        let y = (y - 0.5).max(0.0).min((self.height - 1) as f32);
        // To and from 32 bits is one instruction, and this runs for every pixel of every line.
        let (left, top) = (x as i32, y as i32);
        let at = top as usize * self.width + left as usize;
        let right = usize::from((left as usize) < self.width - 1);
        let down = if (top as usize) < self.height - 1 {
            self.width
        } else {
            0
        };
        let across = |at: usize| {
            let first = f32::from(self.pixels[at]);
            first + (f32::from(self.pixels[at + right]) - first) * (x - left as f32)
        };
        let upper = across(at);
        upper + (across(at + down) - upper) * (y - top as f32)
    }
}

impl Rgb {
    /// Flattens transparency onto white paper.
    pub fn from_rgba(width: usize, height: usize, rgba: &[u8]) -> Self {
        let mut pixels = vec![0; width * height * 3];
        for (flat, &[red, green, blue, alpha]) in
            pixels.as_chunks_mut().0.iter_mut().zip(rgba.as_chunks().0)
        {
            let over_white =
                |channel: u8| 255 - (u16::from(255 - channel) * u16::from(alpha) / 255) as u8;
            *flat = if alpha == 255 {
                [red, green, blue]
            } else {
                [over_white(red), over_white(green), over_white(blue)]
            };
        }
        Self {
            width,
            height,
            pixels,
        }
    }

    /// Weighted as JPEG does, so that a JPEG decoded straight to grey looks the same.
    pub fn grey(&self) -> Grey {
        let luma = |&[r, g, b]: &[u8; 3]| {
            ((77 * u32::from(r) + 150 * u32::from(g) + 29 * u32::from(b)) >> 8) as u8
        };
        let pixels = self.pixels.as_chunks().0.iter().map(luma).collect();
        Grey {
            width: self.width,
            height: self.height,
            pixels,
        }
    }

    /// The colour between pixel centres; beyond the edge, that of the edge.
    pub fn sample(&self, x: f32, y: f32) -> [u8; 3] {
        let x = (x - 0.5).max(0.0).min((self.width - 1) as f32);
        let y = (y - 0.5).max(0.0).min((self.height - 1) as f32);
        let (left, top) = (x as i32 as usize, y as i32 as usize);
        let right = (left + 1).min(self.width - 1);
        let bottom = (top + 1).min(self.height - 1);
        let pixels = self.pixels.as_chunks::<3>().0;
        let at = |row: usize, column: usize| pixels[row * self.width + column].map(f32::from);
        let mix =
            |a: [f32; 3], b: [f32; 3], share: f32| [0, 1, 2].map(|i| a[i] + (b[i] - a[i]) * share);
        let across = |row| mix(at(row, left), at(row, right), x - left as f32);
        mix(across(top), across(bottom), y - top as f32).map(|channel| (channel + 0.5) as u8)
    }

    pub fn jpeg(&self, quality: u8) -> Option<Vec<u8>> {
        let mut jpeg = Vec::new();
        let width = self.width.try_into().ok()?;
        let height = self.height.try_into().ok()?;
        let encoder = jpeg_encoder::Encoder::new(&mut jpeg, quality);
        encoder
            .encode(&self.pixels, width, height, jpeg_encoder::ColorType::Rgb)
            .ok()?;
        Some(jpeg)
    }
}

/// The brightness below which each of these shares of the pixels lies.
pub fn quantiles<const N: usize>(pixels: &[u8], shares: [f32; N]) -> [u8; N] {
    let mut counts = [0_usize; 256];
    pixels
        .iter()
        .for_each(|&pixel| counts[usize::from(pixel)] += 1);
    shares.map(|share| {
        let mut seen = 0;
        let reached = (0..=u8::MAX).find(|&level| {
            seen += counts[usize::from(level)];
            seen as f32 > share * pixels.len() as f32
        });
        reached.unwrap_or(u8::MAX)
    })
}
