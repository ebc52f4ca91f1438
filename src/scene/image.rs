//! An image of a scene. It stays encoded until a render needs it, since decoding costs more than a frame.

#[cfg(feature = "more-images")]
mod exr;
#[cfg(feature = "ktx2")]
mod ktx;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageFormat, ImageReader};

use crate::{Error, file, limits};

/// A picture that materials can use as a texture.
#[derive(Clone, Debug)]
pub struct Image {
    /// What the model calls it.
    pub name: String,
    /// The file that it was found in; none if the model holds it.
    pub path: Option<PathBuf>,
    /// Width and height in pixels.
    pub size: [u32; 2],
    bytes_per_pixel: u8,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Encoded(Arc<Vec<u8>>),
    Decoded(Arc<DynamicImage>),
}

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

impl Image {
    /// An image from pixels in memory.
    pub fn from_pixels(name: impl Into<String>, pixels: DynamicImage) -> Self {
        let (size, bytes_per_pixel) = ([pixels.width(), pixels.height()], pixels.color().bytes_per_pixel());
        Self {
            name: name.into(),
            path: None,
            size,
            bytes_per_pixel,
            content: Content::Decoded(Arc::new(pixels)),
        }
    }

    /// An image from the bytes of a file. Reads only the header, and says why if it cannot be used.
    pub fn from_bytes(name: impl Into<String>, mut bytes: Vec<u8>) -> Result<Self, String> {
        // Radiance files have two signatures, and `image` knows one.
        if bytes.starts_with(b"#?RGBE") {
            bytes.splice(..6, *b"#?RADIANCE");
        }
        let (size, bytes_per_pixel) = guarded(|| {
            #[cfg(feature = "ktx2")]
            if bytes.starts_with(KTX2_SIGNATURE) {
                return Ok((ktx::size(&bytes)?, 4));
            }
            #[cfg(feature = "more-images")]
            if let Some(size) = exr::size(&bytes) {
                return Ok((size, 12));
            }
            let decoder = decoder(&bytes)?;
            Ok((decoder.dimensions().into(), decoder.color_type().bytes_per_pixel()))
        })?;
        check_size(size)?;
        Ok(Self {
            name: name.into(),
            path: None,
            size,
            bytes_per_pixel,
            content: Content::Encoded(Arc::new(bytes)),
        })
    }

    /// An image from a file, whatever its extension. Decodes only the header.
    pub fn open(path: impl AsRef<Path>) -> crate::Result<Self> {
        let path = path.as_ref();
        let bytes = file::read_file(path).map_err(|error| Error::file(path, error))?;
        let image = Self::from_bytes(path.to_string_lossy(), bytes).map_err(|why| Error::file(path, why))?;
        Ok(Self { path: Some(path.into()), ..image })
    }

    /// The pixels, top row first, or why they cannot be had. Floating-point images are linear.
    pub fn decode(&self) -> Result<Arc<DynamicImage>, String> {
        let bytes = match &self.content {
            Content::Encoded(bytes) => bytes,
            Content::Decoded(pixels) => return Ok(Arc::clone(pixels)),
        };
        let pixels = guarded(|| {
            #[cfg(feature = "ktx2")]
            if bytes.starts_with(KTX2_SIGNATURE) {
                return ktx::decode(bytes);
            }
            #[cfg(feature = "more-images")]
            if let Some(size) = exr::size(bytes) {
                return exr::decode(bytes, size);
            }
            let pixels = DynamicImage::from_decoder(decoder(bytes)?).map_err(|error| error.to_string())?;
            if is_cut_jpeg(bytes, &pixels) { Err("the JPEG is truncated".into()) } else { Ok(pixels) }
        });
        pixels.map(Arc::new)
    }

    /// The bytes that the image is held in, for fingerprints.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Encoded(bytes) => bytes,
            Content::Decoded(pixels) => pixels.as_bytes(),
        }
    }

    /// Whether a path ends in the extension of an image format.
    pub(crate) fn has_extension(path: &Path) -> bool {
        ImageFormat::from_path(path).is_ok() || file::extension_of(path) == "ktx2"
    }

    /// Whether a file starts with the signature of an image format.
    pub(crate) fn has_signature(path: &Path) -> bool {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
        read.is_ok() && (image::guess_format(&start).is_ok() || start.starts_with(KTX2_SIGNATURE))
    }

    /// The memory that it takes as a texture, in which a texel has at least four bytes.
    pub(super) fn decoded_bytes(&self) -> u64 {
        self.size
            .iter()
            .fold(self.bytes_per_pixel.max(4).into(), |bytes, &side| bytes.saturating_mul(side.into()))
    }
}

/// Refuses a size that no texture may have.
pub(super) fn check_size([width, height]: [u32; 2]) -> Result<(), String> {
    match (width.min(height), width.max(height)) {
        (0, _) => Err("the image has no pixels".into()),
        (_, ..=limits::SIDE) => Ok(()),
        _ => Err(format!("{width}x{height} pixels is past the limit of {} a side", limits::SIDE)),
    }
}

/// A decoder that has read the header.
fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder, String> {
    let format = match (image::guess_format(bytes), bytes) {
        (Ok(format), _) if format.reading_enabled() => format,
        // TGA has no signature, but its header opens with a palette flag and one of six image types.
        (_, [_, 0 | 1, 1..=3 | 9..=11, ..]) if bytes.len() > 18 => ImageFormat::Tga,
        (guess, _) => return Err(why_unsupported(guess.ok(), bytes)),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut allowed = image::Limits::no_limits();
    allowed.max_alloc = Some(limits::TEXTURE_BYTES);
    reader.limits(allowed);
    reader.into_decoder().map_err(|error| error.to_string())
}

/// The decoder fills what a JPEG lacks with grey, and says nothing. One that lacks only its end marker is whole.
fn is_cut_jpeg(bytes: &[u8], pixels: &DynamicImage) -> bool {
    let last = |marker: u8| memchr::memmem::rfind(bytes, &[0xff, marker]);
    let (start_of_scan, end_of_image) = (0xda, 0xd9);
    bytes.starts_with(b"\xff\xd8")
        && pixels.get_pixel(pixels.width() - 1, pixels.height() - 1).0[..3] == [128; 3]
        && last(end_of_image) < last(start_of_scan)
}

fn why_unsupported(format: Option<ImageFormat>, bytes: &[u8]) -> String {
    let feature = match format {
        Some(ImageFormat::Gif | ImageFormat::Tiff | ImageFormat::WebP | ImageFormat::OpenExr) => {
            "more-images"
        }
        _ if bytes.starts_with(KTX2_SIGNATURE) => "ktx2",
        _ if bytes.is_empty() => return "the file is empty".into(),
        _ => {
            let other =
                "unsupported image format; use PNG, JPEG, TGA, BMP, GIF, TIFF, WebP, PNM, HDR, EXR or KTX2";
            return file::impostor(bytes).unwrap_or(other).into();
        }
    };
    format!("unsupported image format: this build of rastrum lacks the Cargo feature \"{feature}\"")
}

/// The decoders are other people's code, and a damaged file must not bring the caller down.
fn guarded<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err("the image is damaged".into()))
}
