//! Vectors and functions over [`Real`](crate::simd::Real), built only from operations that every CPU rounds alike.

pub mod brdf;
mod functions;
mod vector;

use std::ops::Range;

use glam::{DMat3, DVec3};

pub use functions::{atan2, exp2, log2, pow, srgb_byte, srgb_byte_plus, srgb_to_linear};
pub use vector::{V3, v3};

/// The sine and cosine of an angle in degrees, exact at right angles.
pub fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let (sin, cos) = libm::sincos((degrees % 360.0).to_radians());
    if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}

/// A turn about X, then Y, then Z, in degrees.
pub fn rotation(degrees: DVec3) -> DMat3 {
    let [(sx, cx), (sy, cy), (sz, cz)] = degrees.to_array().map(sin_cos_degrees);
    let about_x = DMat3::from_cols_array(&[1.0, 0.0, 0.0, 0.0, cx, sx, 0.0, -sx, cx]);
    let about_y = DMat3::from_cols_array(&[cy, 0.0, -sy, 0.0, 1.0, 0.0, sy, 0.0, cy]);
    let about_z = DMat3::from_cols_array(&[cz, sz, 0.0, -sz, cz, 0.0, 0.0, 0.0, 1.0]);
    about_z * about_y * about_x
}

/// What keeps normals upright on surfaces that `matrix` stretches: its inverse transpose, up to scale.
/// Cofactors give that without a division, so a flattened model has one too.
pub fn normal_matrix(matrix: DMat3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    // So scaled, it keeps the length of normals wherever `matrix` keeps angles.
    let entry =
        cofactors.to_cols_array().into_iter().fold(f64::MIN_POSITIVE, |most, entry| most.max(entry.abs()));
    let lengths = [0, 1, 2].map(|axis| (cofactors.col(axis) / entry).length());
    let largest = entry * lengths.into_iter().fold(1.0, f64::max);
    cofactors * if matrix.determinant() < 0.0 { -1.0 / largest } else { 1.0 / largest }
}

/// The shortest range that holds two others.
pub fn hull(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (false, false) => a.start.min(b.start)..a.end.max(b.end),
        (false, true) => a,
        (true, _) => b,
    }
}
