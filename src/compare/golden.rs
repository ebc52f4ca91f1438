//! Holds a picture against a baseline file, in a Rust test.

use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ColorType, DynamicImage, ImageFormat};

use super::Tolerance;
use super::read::decode;
use crate::file::extension_of;
use crate::{Error, Result, output};

/// Asserts that a picture has exactly the pixels of a baseline PNG.
///
/// With `RASTRUM_BLESS=1` in the environment, a baseline that is missing or differs is written instead.
/// The picture is any `image` buffer; 16-bit ones keep their depth, and floating-point ones are held to 16 bits.
///
/// ```no_run
/// let picture = rastrum::image::RgbImage::new(64, 64);
/// rastrum::compare::assert_golden(picture, "tests/golden/black.png");
/// ```
///
/// # Panics
///
/// If the baseline is missing, unreadable or different. The message says how, and gives the paths of the actual
/// picture and of the difference, which are saved in a folder `failures` beside the baseline.
#[track_caller]
pub fn assert_golden(picture: impl Into<DynamicImage>, baseline: impl AsRef<Path>) {
    assert_golden_within(picture, baseline, &Tolerance::default());
}

/// Like [`assert_golden`], for pictures from a renderer whose pixels vary between machines.
#[track_caller]
pub fn assert_golden_within(
    picture: impl Into<DynamicImage>,
    baseline: impl AsRef<Path>,
    tolerance: &Tolerance,
) {
    match check_golden(picture, baseline, tolerance) {
        Ok(None) => {}
        Ok(Some(failure)) => panic!("{failure}"),
        Err(error) => panic!("{error}"),
    }
}

/// Like [`assert_golden_within`], but returns the message of a failure instead of panicking with it.
pub fn check_golden(
    picture: impl Into<DynamicImage>,
    baseline: impl AsRef<Path>,
    tolerance: &Tolerance,
) -> Result<Option<String>> {
    check(picture.into(), baseline.as_ref(), tolerance, bless_requested())
}

pub(crate) fn bless_requested() -> bool {
    std::env::var_os("RASTRUM_BLESS").is_some_and(|value| value == "1")
}

/// Says why the picture fails, if it does.
pub(super) fn check(
    picture: DynamicImage,
    baseline: &Path,
    tolerance: &Tolerance,
    bless: bool,
) -> Result<Option<String>> {
    if extension_of(baseline) != "png" {
        return Err(Error::file(baseline, "a baseline is a PNG; end its name in .png"));
    }
    let is_float = matches!(picture.color(), ColorType::Rgb32F | ColorType::Rgba32F);
    let actual = if is_float { picture.into_rgba16().into() } else { picture };
    let failure = FailurePictures::of(baseline);
    let (reason, difference) = match Baseline::read(baseline, bless)? {
        None => ("the baseline is missing".into(), None),
        Some(Baseline { picture: expected, .. }) => {
            let comparison = super::images(&expected, &actual, tolerance)?;
            if comparison.equal {
                failure.remove();
                return Ok(None);
            }
            (comparison.to_string(), Some(output::encode_png(&comparison.difference(&expected), &[])))
        }
    };
    let png = encode(&actual).map_err(|error| Error::file(baseline, error))?;
    if bless {
        failure.remove();
        return output::write(baseline, &png).map(|()| None);
    }
    let saved = failure.save(&png, difference.as_deref()).join("\n  ");
    Ok(Some(format!(
        "{}: {reason}\n  {saved}\nIf the picture is right, run again with RASTRUM_BLESS=1.",
        baseline.display()
    )))
}

fn encode(picture: &DynamicImage) -> image::ImageResult<Vec<u8>> {
    let is_8_bit = picture.color().bytes_per_pixel() == picture.color().channel_count();
    if is_8_bit && !picture.as_bytes().is_empty() {
        return Ok(output::encode_png(&picture.to_rgba8(), &[]));
    }
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// A baseline's file, and the picture in it.
pub(crate) struct Baseline {
    pub bytes: Vec<u8>,
    pub picture: Arc<DynamicImage>,
}

impl Baseline {
    /// None if the file is missing, or if it is damaged and blessing will replace it.
    pub fn read(path: &Path, bless: bool) -> Result<Option<Self>> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| Error::file(path, error))?,
        };
        match decode(path, bytes.clone()) {
            Err(_) if bless => Ok(None),
            picture => Ok(Some(Self { bytes, picture: picture? })),
        }
    }
}

/// Where the evidence of a failure goes: a folder beside the baseline, which git ignores.
pub(crate) struct FailurePictures {
    folder: PathBuf,
    actual: PathBuf,
    difference: PathBuf,
}

impl FailurePictures {
    pub const FOLDER: &str = "failures";

    pub fn of(baseline: &Path) -> Self {
        let folder = baseline.with_file_name(Self::FOLDER);
        let named = |ending| folder.join(baseline.file_name().unwrap_or_default()).with_extension(ending);
        Self { actual: named("actual.png"), difference: named("diff.png"), folder }
    }

    /// Saves two PNGs, and returns lines that say where. A folder that cannot be written must not hide the
    /// failure itself, so that is only another line.
    pub fn save(&self, actual: &[u8], difference: Option<&[u8]>) -> Vec<String> {
        self.remove();
        let ignore = self.folder.join(".gitignore");
        if !ignore.exists() {
            output::write(&ignore, b"*.actual.png\n*.diff.png\n.gitignore\n").ok();
        }
        let save = |(label, path, png): (&str, &PathBuf, Option<&[u8]>)| match output::write(path, png?) {
            Ok(()) => Some(format!("{label}: {}", path.display())),
            Err(error) => Some(format!("{label}: {error}")),
        };
        let pictures = [("actual", &self.actual, Some(actual)), ("difference", &self.difference, difference)];
        pictures.into_iter().filter_map(save).collect()
    }

    /// Removes the pictures of an earlier failure, if there are any.
    pub fn remove(&self) {
        for path in [&self.actual, &self.difference] {
            std::fs::remove_file(path).ok();
        }
    }
}
