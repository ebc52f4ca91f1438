//! From an image's pixels to texels.

use std::borrow::Cow;

use image::DynamicImage;

use super::Encoding;
use crate::math::{V3, v3};
use crate::scene::Channel;
use crate::simd::vectorized;
use crate::srgb;

/// What to take from an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Colours: sRGB, or linear in a floating-point image.
    Color,
    /// Red, green and blue as plain numbers.
    Data,
    /// One channel as a plain number, in the place of red.
    Single(Channel),
    /// A normal map; or heights of this depth, if the image is grey.
    Bump(f32),
}

/// Fills in the texels of the row with some number.
type Rows<'a> = Box<dyn Fn(usize, &mut [u32]) + Sync + 'a>;

impl Content {
    /// Whether an image has it. One without alpha has no use as a map of it.
    pub fn is_in(self, image: &DynamicImage) -> bool {
        self != Self::Single(Channel::Alpha) || image.color().has_alpha()
    }

    pub(super) fn encoding(self, images: &[DynamicImage]) -> Encoding {
        match (self, &images[0]) {
            (Self::Color, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) => Encoding::Bright,
            (Self::Color, _) if images.iter().all(has_no_hue) => Encoding::Grey,
            (Self::Color, _) => Encoding::Root,
            _ => Encoding::Linear,
        }
    }

    /// The texels of an image.
    pub(super) fn rows(self, image: &DynamicImage, encoding: Encoding) -> Rows<'_> {
        let encode = move |value: V3<f32>| encoding.encode(value) as u32;
        match (self, image) {
            (Self::Single(channel), _) => {
                let pixels = image.as_rgba8().map_or_else(|| Cow::Owned(image.to_rgba8()), Cow::Borrowed);
                let channel = match channel {
                    Channel::AlphaOrRed if pixels.pixels().all(|pixel| pixel[3] == 255) => 0,
                    Channel::AlphaOrRed => 3,
                    plain => plain as usize,
                };
                let codes = byte_codes(|byte| encode(v3(byte as f32 / 255.0, 0.0, 0.0)));
                Box::new(move |y, row| pack::<4, _>(&pixels, y, row, |pixel| codes[pixel[channel] as usize]))
            }
            (Self::Bump(depth), _) if holds_heights(image) => slopes(image, depth, encoding),
            (_, DynamicImage::ImageRgb32F(pixels)) => {
                Box::new(move |y, row| pack::<3, _>(pixels, y, row, |p| encode(v3(p[0], p[1], p[2]))))
            }
            (_, DynamicImage::ImageRgba32F(pixels)) => {
                Box::new(move |y, row| pack::<4, _>(pixels, y, row, |p| encode(v3(p[0], p[1], p[2]))))
            }
            (Self::Color, _) => {
                let codes = byte_codes(|byte| encode(v3(srgb::BYTE_TO_LINEAR[byte], 0.0, 0.0)));
                let code = move |byte: u8| codes[usize::from(byte)];
                match encoding {
                    Encoding::Grey => of_pixels(image, move |pixel| code(pixel[0])),
                    _ => of_bytes(image, code),
                }
            }
            // With no table, this is vector code.
            _ => of_bytes(image, |byte| 4 * u32::from(byte)),
        }
    }
}

/// Whether each pixel's red, green and blue are the same.
fn has_no_hue(image: &DynamicImage) -> bool {
    let is_grey = |pixel: &[u8]| pixel[0] == pixel[1] && pixel[1] == pixel[2];
    match image {
        DynamicImage::ImageRgb8(pixels) => pixels.chunks_exact(3).all(is_grey),
        DynamicImage::ImageRgba8(pixels) => pixels.chunks_exact(4).all(is_grey),
        _ => !image.color().has_color(),
    }
}

/// Whether an image holds heights. A normal map is mostly blue, and JPEG tints a grey one a little.
fn holds_heights(image: &DynamicImage) -> bool {
    use image::GenericImageView;
    let probe = |k: u32| image.get_pixel(k % 16 * image.width() / 16, k / 16 * image.height() / 16);
    let is_normal = |[red, green, blue, _]: [u8; 4]| blue > 160 && blue - 24 > red.min(green);
    (0..256).filter(|&k| is_normal(probe(k).0)).count() < 64
}

fn byte_codes(code: impl FnMut(usize) -> u32) -> [u32; 256] {
    std::array::from_fn(code)
}

/// The texels of an image, with the ten bits that `code` gives for each byte.
fn of_bytes<'a>(image: &'a DynamicImage, code: impl Fn(u8) -> u32 + Sync + 'a) -> Rows<'a> {
    of_pixels(image, move |p| code(p[0]) | code(p[1]) << 10 | code(p[2]) << 20)
}

/// The texels of an image, from the three or four bytes of each pixel.
fn of_pixels<'a>(image: &'a DynamicImage, texel: impl Fn(&[u8]) -> u32 + Sync + 'a) -> Rows<'a> {
    if let Some(pixels) = image.as_rgba8() {
        return Box::new(move |y, row| vectorized!(_simd => pack::<4, _>(pixels, y, row, &texel)));
    }
    let pixels = image.as_rgb8().map_or_else(|| Cow::Owned(image.to_rgb8()), Cow::Borrowed);
    Box::new(move |y, row| vectorized!(_simd => pack::<3, _>(&pixels, y, row, &texel)))
}

/// The normals of an image of heights. At depth 1, a step from black to white over eight texels slopes at 45 degrees.
fn slopes(image: &DynamicImage, depth: f32, encoding: Encoding) -> Rows<'static> {
    let (heights, scale) = (image.to_luma16(), depth * 4.0 / 65_535.0);
    let (width, height) = (heights.width() as usize, heights.height() as usize);
    Box::new(move |y, row| {
        let at = |x: usize, y: usize| f32::from(heights.as_raw()[y % height * width + x % width]);
        for (x, texel) in row.iter_mut().enumerate() {
            let rightwards = (at(x + 1, y) - at(x + width - 1, y)) * scale;
            let upwards = (at(x, y + height - 1) - at(x, y + 1)) * scale;
            *texel =
                encoding.encode(v3(-rightwards, -upwards, 1.0).normalize().map(|n| n * 0.5 + 0.5)) as u32;
        }
    })
}

#[inline(always)]
fn pack<const CHANNELS: usize, T>(numbers: &[T], y: usize, row: &mut [u32], texel_of: impl Fn(&[T]) -> u32) {
    let pixels = &numbers.as_chunks::<CHANNELS>().0[y * row.len()..];
    for (texel, pixel) in row.iter_mut().zip(pixels) {
        *texel = texel_of(pixel);
    }
}
