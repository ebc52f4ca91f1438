//! The farthest depth in each [square](Key::square) of a tile's z-buffer. What is farther still is hidden there, and need
//! not even be transformed (Greene, Kass and Miller's hierarchical z-buffer).

use fearless_simd::prelude::*;

use super::Visibility;
use crate::geometry::Key;
use crate::simd::{Int, LANES, Lanes, Real, Wide, WideMask, inlined, vectorized};

const SIZES: usize = Key::<f32>::SIZES;

/// For each size of square, sixteen rows of sixteen.
#[derive(Default)]
#[repr(align(64))]
pub struct Pyramid([[[f32; LANES]; LANES]; SIZES]);

impl Pyramid {
    /// Reads the z-buffer as it now is.
    pub fn update(&mut self, visibility: &Visibility) {
        vectorized!(simd => self.update_with(simd, visibility));
    }

    #[inline(always)]
    fn update_with<S: Simd>(&mut self, simd: S, Visibility { nearness, samples, .. }: &Visibility) {
        for (row, blocks) in self.0[0].iter_mut().zip(nearness.chunks(LANES * samples)) {
            let mut least = simd.real(f32::INFINITY);
            for sample in 0..*samples {
                let block = inlined(
                    #[inline(always)]
                    |column: usize| simd.reals(&blocks[column * samples + sample].0),
                );
                let four = inlined(
                    #[inline(always)]
                    |first: usize| {
                        fold(fold(block(first), block(first + 1)), fold(block(first + 2), block(first + 3)))
                    },
                );
                least = least.lesser(fold(fold(four(0), four(4)), fold(four(8), four(12))));
            }
            *row = *least;
        }
        for size in 1..SIZES {
            let half = 1 << (size - 1);
            let rightwards = (simd.lane_numbers() + half as i32).min(LANES as i32 - 1);
            for row in 0..LANES {
                let (upper, lower) = (&self.0[size - 1][row], &self.0[size - 1][(row + half).min(LANES - 1)]);
                let left = simd.reals(upper).lesser(simd.reals(lower));
                self.0[size][row] = *left.lesser(rightwards.look_up(&left));
            }
        }
    }

    /// Where entries can win no sample.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, keys: Key<Wide<S>>) -> WideMask<S> {
        keys.square().gather(bytemuck::cast_slice(self.0.as_flattened())).exceeds(keys.nearness())
    }
}

/// The lesser of each two neighbouring lanes. Four rounds of it leave one lane of each of sixteen vectors.
#[inline(always)]
fn fold<S: Simd>(first: Wide<S>, second: Wide<S>) -> Wide<S> {
    let (even, odd) = first.deinterleave(second);
    even.lesser(odd)
}
