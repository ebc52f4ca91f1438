//! The farthest depth in each [square](Key::square) of a tile's z-buffer. What is farther still is hidden there, and need
//! not even be transformed (Greene, Kass and Miller's hierarchical z-buffer).

use fearless_simd::prelude::*;

use super::{Block, Visibility};
use crate::geometry::Key;
use crate::simd::{Int, LANES, Lanes, Real, Wide, WideMask, vectorized};

const SIZES: usize = Key::<f32>::SIZES;

/// For each size of square, sixteen rows of sixteen.
#[derive(Default)]
#[repr(align(64))]
pub struct Pyramid([[[f32; LANES]; LANES]; SIZES]);

impl Pyramid {
    /// Reads the z-buffer as it now is.
    pub fn update(&mut self, visibility: &Visibility) {
        match visibility.samples {
            1 => vectorized!(simd => self.update_with::<_, 1>(simd, &visibility.nearness)),
            4 => vectorized!(simd => self.update_with::<_, 4>(simd, &visibility.nearness)),
            _ => vectorized!(simd => self.update_with::<_, 8>(simd, &visibility.nearness)),
        }
    }

    #[inline(always)]
    fn update_with<S: Simd, const SAMPLES: usize>(&mut self, simd: S, nearness: &[Block<f32>]) {
        for (row, blocks) in
            self.0[0].iter_mut().zip(nearness.as_chunks::<SAMPLES>().0.as_chunks::<LANES>().0)
        {
            let [a, b, c, d] = simd.real(0.0).load_rows(
                #[inline(always)]
                |column| {
                    let mut least = simd.reals(&blocks[column][0].0);
                    for Block(sample) in &blocks[column][1..] {
                        least = least.lesser(simd.reals(sample));
                    }
                    let (upper, lower) = least.split();
                    let (left, right) = upper.min(lower).split();
                    *left.min(right)
                },
            );
            *row = *a.lesser(b).lesser(c.lesser(d));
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
