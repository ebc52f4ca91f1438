//! Reads the pictures of a sky: six faces, a cross or strip of them, or one equirectangular image.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::DynamicImage;
use rayon::prelude::*;

use crate::scene::Image;
use crate::{Error, Result};

/// A sky as it was stored. Floating-point images are linear, and the others sRGB.
#[derive(Clone, Debug)]
pub enum Panorama {
    /// Equal squares in OpenGL's convention, in the order +X, -X, +Y, -Y, +Z, -Z.
    Cube(Box<[DynamicImage; 6]>),
    /// Longitude across and latitude down.
    Equirectangular(DynamicImage),
}

/// What the names of six faces may end in.
const NAMINGS: [[&str; 6]; 9] = [
    ["posx", "negx", "posy", "negy", "posz", "negz"],
    ["positivex", "negativex", "positivey", "negativey", "positivez", "negativez"],
    ["xpos", "xneg", "ypos", "yneg", "zpos", "zneg"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["+x", "-x", "+y", "-y", "+z", "-z"],
    ["right", "left", "top", "bottom", "front", "back"],
    ["right", "left", "up", "down", "front", "back"],
    ["0", "1", "2", "3", "4", "5"],
    ["1", "2", "3", "4", "5", "6"],
];

/// Ways to lay six faces out in one image: the columns and rows, and each face's column and row.
const LAYOUTS: [([u32; 2], [[u32; 2]; 6]); 4] = [
    ([4, 3], [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]]),
    ([3, 4], [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [1, 3]]),
    ([6, 1], [[0, 0], [1, 0], [2, 0], [3, 0], [4, 0], [5, 0]]),
    ([1, 6], [[0, 0], [0, 1], [0, 2], [0, 3], [0, 4], [0, 5]]),
];

impl Panorama {
    /// Loads a folder of six faces or a single image. Also returns the files that were read.
    pub fn load(path: &Path) -> Result<(Self, Vec<PathBuf>)> {
        if !path.is_dir() {
            let sky = Self::from_image(decode(path)?).map_err(|error| Error::file(path, error))?;
            return Ok((sky, vec![path.into()]));
        }
        let files = face_files(path)?;
        let faces: Vec<Result<DynamicImage>> = files.par_iter().map(|file| decode(file)).collect();
        let mut faces = faces.into_iter().collect::<Result<Vec<_>>>()?;
        let side = faces[0].width();
        if let Some(k) = faces.iter().position(|face| (face.width(), face.height()) != (side, side)) {
            let size = format!("{}x{}", faces[k].width(), faces[k].height());
            let cause =
                format!("the faces of a sky must be equal squares, but this is {size}, not {side}x{side}");
            return Err(Error::file(&files[k], cause));
        }
        Ok((Self::Cube(Box::new(std::array::from_fn(|k| std::mem::take(&mut faces[k])))), files))
    }

    /// A sky from one image, which by its shape is a cross, a strip or equirectangular.
    pub fn from_image(image: DynamicImage) -> Result<Self> {
        let (width, height) = (image.width(), image.height());
        // A cross whose size is a power of two cannot be divided by three.
        let fits = |[columns, rows]: [u32; 2]| {
            let (across, down) = (u64::from(width) * u64::from(rows), u64::from(height) * u64::from(columns));
            width >= columns && across.abs_diff(down) <= across / 200
        };
        if let Some(&([columns, rows], cells)) = LAYOUTS.iter().find(|(grid, _)| fits(*grid)) {
            let side = (width / columns).min(height / rows);
            let mut faces: [DynamicImage; 6] = Default::default();
            faces.par_iter_mut().zip(cells).for_each(|(face, [column, row])| {
                *face = image.crop_imm(column * side, row * side, side, side);
            });
            // At the foot of an upright cross, -Z is reached by going on past -Y, so it is upside down.
            if rows == 4 {
                faces[5] = faces[5].rotate180();
            }
            return Ok(Self::Cube(Box::new(faces)));
        }
        if height > 0 && (1.5..=2.5).contains(&(f64::from(width) / f64::from(height))) {
            return Ok(Self::Equirectangular(image));
        }
        Err(Error::invalid(format!(
            "a sky of {width}x{height} is not equirectangular (2:1), a cross (4:3 or 3:4) or a strip \
             (6:1 or 1:6); for six faces, give their folder"
        )))
    }
}

fn decode(path: &Path) -> Result<DynamicImage> {
    let pixels = Image::open(path)?.decode().map_err(|why| Error::file(path, why))?;
    Ok(Arc::unwrap_or_clone(pixels))
}

/// The six faces in a folder, in order.
fn face_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().map_err(|error| Error::file(folder, error))?;
    let is_image = |path: &PathBuf| {
        Image::has_extension(path)
            && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
    };
    let mut images: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_image).collect();
    images.sort();

    let faces = |naming: &[&str; 6]| {
        naming.map(|end| images.iter().filter(|path| is_named(path, end)).collect::<Vec<_>>())
    };
    let found = NAMINGS.iter().map(|naming| (naming, faces(naming)));
    let (naming, faces) = found.fold((&NAMINGS[0], Default::default()), |best: (_, [Vec<_>; 6]), next| {
        let count = |faces: &[Vec<_>; 6]| faces.iter().filter(|files| !files.is_empty()).count();
        if count(&next.1) >= count(&best.1).max(1) { next } else { best }
    });
    let one = |(end, files): (&&str, Vec<&PathBuf>)| match files[..] {
        [file] => Ok(file.clone()),
        [] => Err(format!(
            "the face \"{end}\" is missing; a sky's folder holds six images whose names end in posx, negx, \
             posy, negy, posz and negz, in px to nz, in right, left, top, bottom, front and back, or in 1 to 6"
        )),
        [one, other, ..] => Err(format!(
            "both {} and {} could be the face \"{end}\"; keep one sky in a folder",
            one.display(),
            other.display()
        )),
    };
    naming.iter().zip(faces).map(one).collect::<Result<_, _>>().map_err(|cause| Error::file(folder, cause))
}

/// Whether a file's name ends like this, whatever its case and punctuation: `Sky_Pos_X.png` ends in `posx`.
fn is_named(path: &Path, end: &str) -> bool {
    let mut stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if end.starts_with(|first: char| first.is_ascii_digit()) {
        let number = &stem[stem.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        return number.parse::<u32>().is_ok_and(|number| Ok(number) == end.parse());
    }
    stem.retain(|c| c.is_alphanumeric() || end.contains(c));
    stem.ends_with(end)
}
