//! Image files in, pixels out: whole, or for two PNGs a band at a time, which saves touching all that memory.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;
use std::sync::Arc;

use image::{ColorType, DynamicImage, ImageFormat};

use super::{Comparison, Raster, Tally, Tolerance};
use crate::scene::Image;
use crate::{Error, Result, limits};

/// An expected and an actual picture.
pub(crate) type Pair = [Arc<DynamicImage>; 2];

/// A multiple of the block's side, and few enough to stay in the cache.
const BAND_ROWS: u32 = 64;

/// Whether a path is a picture by its name or its signature. A pipe cannot be looked into, and counts as one.
pub(crate) fn is_picture(path: &Path) -> bool {
    !path.is_file() || Image::has_extension(path) || Image::has_signature(path)
}

/// Decodes two files side by side.
pub(crate) fn read_pair([first, second]: [&Path; 2]) -> Result<Pair> {
    let (first, second) = rayon::join(|| read(first), || read(second));
    Ok([first?, second?])
}

pub(crate) fn read(path: &Path) -> Result<Arc<DynamicImage>> {
    decode(path, crate::file::read_file(path).map_err(|error| Error::file(path, error))?)
}

/// Decodes the bytes of a still picture.
pub(super) fn decode(path: &Path, bytes: Vec<u8>) -> Result<Arc<DynamicImage>> {
    if is_animation(&bytes) {
        return Err(Error::file(path, "is an animation; save its frames as files and compare those"));
    }
    let image = Image::from_bytes(path.to_string_lossy(), bytes).and_then(|image| image.decode());
    image.map_err(|cause| Error::file(path, cause))
}

/// Comparing only the first frames would pass two animations that differ.
fn is_animation(bytes: &[u8]) -> bool {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => png::Decoder::new(Cursor::new(bytes))
            .read_info()
            .is_ok_and(|png| png.info().animation_control.is_some_and(|control| control.num_frames > 1)),
        #[cfg(feature = "more-images")]
        Ok(ImageFormat::Gif) => image::codecs::gif::GifDecoder::new(Cursor::new(bytes))
            .is_ok_and(|gif| image::AnimationDecoder::into_frames(gif).nth(1).is_some()),
        #[cfg(feature = "more-images")]
        Ok(ImageFormat::WebP) => {
            image::codecs::webp::WebPDecoder::new(Cursor::new(bytes)).is_ok_and(|webp| webp.has_animation())
        }
        _ => false,
    }
}

/// Compares two plain 8-bit PNGs of one size. For any others, or on any error, it leaves the job to [`read`].
pub(super) fn compare_in_bands(paths: [&Path; 2], tolerance: &Tolerance) -> Option<Comparison> {
    let (mut first, mut second) = (Bands::open(paths[0])?, Bands::open(paths[1])?);
    // Edges are judged by their neighbours, which may lie in another band.
    if first.size != second.size || tolerance.ignore_antialiasing {
        return None;
    }
    let mut tally = Tally::new([first.size; 2], tolerance).ok()?;
    let height = first.size[1];
    // Inside the pool, a join costs no trip from the caller's thread and back.
    rayon::scope(|_| {
        for top in (0..height).step_by(BAND_ROWS as usize) {
            let rows = BAND_ROWS.min(height - top);
            let (first, second) = rayon::join(|| first.next(rows), || second.next(rows));
            tally.add([first?, second?]);
        }
        Some(tally.finish())
    })
}

struct Bands {
    reader: png::Reader<BufReader<File>>,
    color: ColorType,
    size: [u32; 2],
    band: Vec<u8>,
}

impl Bands {
    fn open(path: &Path) -> Option<Self> {
        // A pipe could not be read a second time.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let mut decoder = png::Decoder::new(BufReader::with_capacity(1 << 16, file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let reader = decoder.read_info().ok()?;
        let color = match reader.output_color_type() {
            (png::ColorType::Rgb, png::BitDepth::Eight) => ColorType::Rgb8,
            (png::ColorType::Rgba, png::BitDepth::Eight) => ColorType::Rgba8,
            _ => return None,
        };
        let info = reader.info();
        let size = [info.width, info.height];
        let plain = !info.interlaced && !info.is_animated() && info.width.max(info.height) <= limits::SIDE;
        plain.then_some(Self { reader, color, size, band: Vec::new() })
    }

    fn next(&mut self, rows: u32) -> Option<Raster<'_>> {
        let row_bytes = self.size[0] as usize * usize::from(self.color.bytes_per_pixel());
        self.band.resize(rows as usize * row_bytes, 0);
        for row in self.band.chunks_exact_mut(row_bytes) {
            self.reader.read_row(row).ok()??;
        }
        Some(Raster { bytes: &self.band, color: self.color, size: [self.size[0], rows] })
    }
}
