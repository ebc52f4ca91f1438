//! Two pictures in, a [`Comparison`] out: how many pixels differ, by how much and where.
//!
//! The comparison is exact unless a [`Tolerance`] says otherwise. It is about pixels, not files: two encodings of
//! the same values are equal, and so are any two fully transparent pixels. In a test, call [`assert_golden`].

mod block;
mod difference;
mod golden;
mod models;
mod raster;
mod read;
pub(crate) mod report;
mod tally;
#[cfg(test)]
mod tests;
mod tolerance;

use std::fmt;
use std::path::Path;

use image::DynamicImage;

use crate::Result;
pub(crate) use golden::{Baseline, FailurePictures, bless_requested};
pub use golden::{assert_golden, assert_golden_within, check_golden};
pub(crate) use models::ModelViews;
use raster::Raster;
pub(crate) use read::{Pair, is_picture, read, read_pair};
use tally::{Marks, Tally};
pub use tolerance::Tolerance;

/// How two pictures differ. Its `Display` is one line for people, and it serializes as `compare --json` does.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The verdict: the sizes match, and any difference is within the tolerance.
    pub equal: bool,
    /// The pixels that differ and were not forgiven. A pixel that only one picture has is among them.
    pub differing_pixels: u64,
    /// The pixels that differ within the tolerance, or on an anti-aliased edge.
    pub forgiven_pixels: u64,
    /// The pixels that the mask leaves to be compared.
    pub compared_pixels: u64,
    /// The greatest difference in any channel, from 0 to 255 and rounded up, so that 0 means none at all.
    pub max_difference: u8,
    /// The box around the differing pixels, as left, top, right and bottom, with the last two excluded.
    pub bounds: Option<[u32; 4]>,
    /// The greatest visible difference of a pixel, on the scale of [`Tolerance::perceptual`].
    pub max_perceptual: f32,
    /// The mean structural similarity of the brightness in 8x8 blocks; 1 for equal pictures.
    pub ssim: f64,
    /// The peak signal-to-noise ratio in decibels, or none if there is no noise.
    pub psnr: Option<f64>,
    /// The width and height of the expected picture.
    pub expected_size: [u32; 2],
    /// The width and height of the actual picture.
    pub actual_size: [u32; 2],
    #[serde(skip)]
    marks: Vec<Vec<Marks>>,
}

/// Compares two pictures of any depth. It fails only if the tolerance's mask cannot be used.
///
/// ```
/// use rastrum::compare::{self, Tolerance};
/// use rastrum::image::{Rgb, RgbImage};
///
/// let expected = RgbImage::from_pixel(8, 8, Rgb([10, 20, 30]));
/// let mut actual = expected.clone();
/// actual[(2, 5)] = Rgb([10, 21, 30]);
/// let comparison = compare::images(&expected.into(), &actual.into(), &Tolerance::default())?;
/// assert_eq!((comparison.equal, comparison.bounds), (false, Some([2, 5, 3, 6])));
/// # Ok::<(), rastrum::Error>(())
/// ```
pub fn images(expected: &DynamicImage, actual: &DynamicImage, tolerance: &Tolerance) -> Result<Comparison> {
    let pair = [expected, actual].map(Raster::of);
    let mut tally = Tally::new(pair.map(|raster| raster.size), tolerance)?;
    tally.add(pair);
    Ok(tally.finish())
}

/// Compares two image files. Two PNGs of one size are compared as they are decoded, in little memory.
pub fn files(expected: &Path, actual: &Path, tolerance: &Tolerance) -> Result<Comparison> {
    if let Some(comparison) = read::compare_in_bands([expected, actual], tolerance) {
        return Ok(comparison);
    }
    let [expected, actual] = read_pair([expected, actual])?;
    images(&expected, &actual, tolerance)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([width, height], [actual_width, actual_height]) = (self.expected_size, self.actual_size);
        if self.expected_size != self.actual_size {
            return write!(f, "sizes differ: expected {width}x{height}, got {actual_width}x{actual_height}");
        }
        let (count, most) = (self.differing_pixels, self.max_difference);
        if count == 0 && self.forgiven_pixels == 0 {
            return write!(f, "all {} pixels are equal", self.compared_pixels);
        }
        if self.equal {
            write!(f, "within the tolerance: ")?;
        }
        let verb = if count == 1 { "differs" } else { "differ" };
        write!(f, "{count} of {} pixels {verb}", self.compared_pixels)?;
        if let Some([left, top, right, bottom]) = self.bounds {
            match 100.0 * count as f64 / self.compared_pixels as f64 {
                ..0.01 => write!(f, " (under 0.01%)")?,
                percent => write!(f, " ({percent:.2}%)")?,
            }
            write!(f, " in {}x{} at {left},{top}", right - left, bottom - top)?;
        }
        if self.forgiven_pixels > 0 {
            write!(f, ", {} forgiven", self.forgiven_pixels)?;
        }
        // Rounded down, so that pictures that differ do not seem perfect.
        write!(f, "; largest difference {most} of 255, SSIM {:.4}", (self.ssim * 1e4).floor() / 1e4)
    }
}
