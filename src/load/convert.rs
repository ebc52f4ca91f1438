//! From the `f64` numbers that a file holds to the indices and transforms that they stand for.

use glam::{DAffine3, DMat4};

/// The number as an index or a count, if it is whole and fits.
#[inline(always)]
pub(super) fn whole_u32(number: f64) -> Option<u32> {
    let whole = number as u32;
    (f64::from(whole) == number).then_some(whole)
}

/// The transform of a 4 x 4 matrix that is stored column by column.
pub(super) fn affine(columns: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(columns))
}
