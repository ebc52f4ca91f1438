//! PLY's colours as they are stored, in no set range, go in; opaque linear ones come out.

use rayon::prelude::*;

use super::header::{Header, Kind, Role, Scalar};
use crate::load::Source;
use crate::load::surface::GRAIN;
use crate::{Warnings, srgb};

/// The opaque linear colours of an element.
pub(super) fn linear(
    source: &Source,
    mut colors: Vec<[f32; 4]>,
    header: &Header,
    kind: Kind,
    warnings: &mut Warnings,
) -> Vec<[f32; 4]> {
    let scalar = |role| {
        header.elements.iter().filter(|element| element.kind == kind).find_map(|element| element.scalar(role))
    };
    if scalar(Role::Alpha).is_some() && is_see_through(&colors) {
        source.warn(
            warnings,
            "see-through colours",
            "the `alpha` of PLY colours is not implemented; they are drawn opaque",
        );
    }
    if header.elements.iter().any(|element| element.kind == kind && element.has_splats) {
        // The constant harmonic is 1 / sqrt(4 pi), and zero is mid-grey.
        let stored = |term: f32| (0.5 + 0.282_094_8 * term).clamp(0.0, 1.0);
        colors.par_iter_mut().with_min_len(GRAIN).for_each(|color| *color = color.map(stored));
        source.warn(warnings, "splats", "Gaussian splats are drawn as opaque points");
    }
    let is_float = scalar(Role::Red).is_some_and(Scalar::is_float);
    let exceeds =
        |top: f32| colors.par_iter().with_min_len(GRAIN).any(|color| color[..3].iter().any(|&c| c > top));
    let white = full_scale(if is_float { 1.0 } else { 255.0 }, exceeds);
    let of_byte = &*srgb::BYTE_TO_LINEAR;
    let convert = |stored: f32| match stored as u8 {
        byte if white == 255.0 && f32::from(byte) == stored => of_byte[usize::from(byte)],
        _ if stored > 0.0 => srgb::to_linear((stored / white).min(1.0)),
        _ => 0.0,
    };
    let each = colors.par_iter_mut().with_min_len(GRAIN);
    each.for_each(|color| *color = [convert(color[0]), convert(color[1]), convert(color[2]), 1.0]);
    colors
}

/// Whether some alpha falls short of opaque. One that is 0 throughout is unused.
fn is_see_through(colors: &[[f32; 4]]) -> bool {
    let widen = |(least, most): (f32, f32), color: &[f32; 4]| (least.min(color[3]), most.max(color[3]));
    let (least, most) = colors.iter().fold((f32::INFINITY, 0.0), widen);
    most > 0.0 && least < 0.99 * full_scale(1.0, |top| most > top)
}

/// The value that stands for white or opaque: the first of 1, 255 and 65,535, from `smallest` on, that no value
/// exceeds more than twofold. The slack is for filters that overshoot.
fn full_scale(smallest: f32, exceeds: impl Fn(f32) -> bool) -> f32 {
    [1.0, 255.0].into_iter().find(|&top| top >= smallest && !exceeds(2.0 * top)).unwrap_or(65_535.0)
}
