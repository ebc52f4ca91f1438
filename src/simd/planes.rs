//! Reads a table of planes at a different place for each lane.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::gather::each_item;
use super::shuffle::transposed_in_fours;
use super::{LANES, Real, Wide, inlined, three};

/// Four planes: what x adds to each, what y adds, and their values at zero.
pub type FourPlanes = [[f32; 4]; 3];

/// The twelve numbers of `table[index]`.
#[inline(always)]
pub fn gather_planes<S: Simd>(simd: S, index: &[i32; LANES], table: &[FourPlanes]) -> [Wide<S>; 12] {
    let column = columns(simd, index, table);
    let columns = [column(0), column(1), column(2), column(3)];
    let [[a, b, c, d], [e, f, g, h], [i, j, k, l]] = three(
        #[inline(always)]
        |term| {
            transposed_in_fours(
                #[inline(always)]
                |column| columns[column][term],
            )
        },
    );
    [a, b, c, d, e, f, g, h, i, j, k, l]
}

/// The values of `table[index]` at the pixels of a block, whose x goes by the column and y by the row. To work them out
/// before they are transposed saves two thirds of that.
#[inline(always)]
pub fn planes_at<S: Simd>(
    simd: S,
    index: &[i32; LANES],
    table: &[FourPlanes],
    [x, y]: [Wide<S>; 2],
) -> [Wide<S>; 4] {
    let columns = columns(simd, index, table);
    transposed_in_fours(
        #[inline(always)]
        |column| {
            let [per_x, per_y, at_zero] = columns(column);
            per_x.times_plus(x[column], per_y.times_plus(y, at_zero))
        },
    )
}

/// Gives each term of the planes of the four pixels in a block's column, side by side.
#[inline(always)]
fn columns<'a, S: Simd>(
    simd: S,
    index: &'a [i32; LANES],
    table: &'a [FourPlanes],
) -> impl Fn(usize) -> [Wide<S>; 3] + 'a {
    let planes = each_item(simd, index, table);
    inlined(
        #[inline(always)]
        move |column: usize| {
            let [a, b, c, d] = [planes(column), planes(column + 4), planes(column + 8), planes(column + 12)];
            three(
                #[inline(always)]
                |term| {
                    let upper = f32x4::simd_from(simd, a[term]).combine(f32x4::simd_from(simd, b[term]));
                    upper.combine(f32x4::simd_from(simd, c[term]).combine(f32x4::simd_from(simd, d[term])))
                },
            )
        },
    )
}
