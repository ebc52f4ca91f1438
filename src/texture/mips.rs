//! Mip levels, each the mean of the one before it in linear light.

use arrayvec::ArrayVec;
use fearless_simd::SimdBase;

use super::build::{paint_level, store};
use super::sky::{cube_direction, cube_face};
use super::{Encoding, Layout, Painter, Texture};
use crate::math::{V3, v3};
use crate::simd::{Int, LANES, Lanes, Real, Simd, inlined, vectorized};

impl Texture {
    /// Paints a level as the mean of the one before it.
    pub(super) fn halve_into(&mut self, level: usize) {
        let (layout, (larger, rest)) =
            (&self.layout, self.texels.split_at_mut(self.layout.range(level).start));
        if layout.faces == 6 {
            return paint_level(layout, level, rest, &CubeHalver { layout, larger });
        }
        let ([width, height], [wider, taller]) = (layout.size(level), layout.size(level - 1));
        layout.store_strips(level, rest, &|strip, lines| {
            let within = |row: usize| row.clamp(1, height) - 1;
            let (top, bottom) = (within(strip.start), within(strip.end - 1));
            let sources = layout.load_strip(
                level - 1,
                larger,
                2 * top + 1..(2 * bottom + 4).min(taller + 1),
                3 * LANES,
            );
            for (y, line) in strip.map(within).zip(lines) {
                let rows = sources[2 * (y - top)..].iter().zip(shares(y as f32, taller));
                let rows: ArrayVec<_, 3> = rows.filter(|(_, share)| *share > 0.0).collect();
                vectorized!(simd => halve_rows(simd, layout.encoding, &rows, wider, &mut line[1..=width]));
            }
        });
    }

    /// Scales each smaller level of an opacity map so that as much of it passes `cutoff` as of the largest.
    /// Without this, leaves and fences thin away in the distance (Castano, "Computing Alpha Mipmaps").
    pub fn keep_coverage(&mut self, cutoff: f32) {
        let (encoding, mut coverage) = (self.layout.encoding, 0.0);
        let value = |code: usize| encoding.blend([code as i32; 4], [0.25; 4]).x;
        for level in 0..self.layout.levels {
            let mut at_least = [0_usize; 1025];
            self.layout
                .pieces(level)
                .flat_map(|piece| &self.texels[piece])
                .for_each(|&code| at_least[code as usize] += 1);
            (0..1024).rev().for_each(|code| at_least[code] += at_least[code + 1]);
            let share = |code: usize| at_least[code] as f32 / at_least[0] as f32;
            let passing = (0..1024).find(|&code| value(code) >= cutoff).unwrap_or(1024);
            if level == 0 {
                coverage = share(passing);
                continue;
            }
            let miss = |code: usize| ((share(code) - coverage).abs().to_bits(), code.abs_diff(passing));
            let scale = passing as f32 / (1..1024).min_by_key(|&code| miss(code)).unwrap_or(passing) as f32;
            self.texels[self.layout.range(level)]
                .iter_mut()
                .for_each(|code| *code = encoding.encode(v3(value(*code as usize) * scale, 0.0, 0.0)) as u32);
        }
    }
}

/// How much of the texel at `index` each of three below it makes up, where they have `side` in a row. An odd side
/// shares every other texel between two, so that all count alike.
#[inline(always)]
fn shares<R: Real>(index: R, side: usize) -> [R; 3] {
    let (half, each) = ((side / 2) as f32, 1.0 / side as f32);
    match side {
        1 => [index.splat(1.0), index.splat(0.0), index.splat(0.0)],
        _ if side.is_multiple_of(2) => [index.splat(0.5), index.splat(0.5), index.splat(0.0)],
        _ => [(-index + half) * each, index.splat(half * each), (index + 1.0) * each],
    }
}

/// Makes a row from some rows of the level before, which start with their border, and the share of each.
#[inline(always)]
fn halve_rows<S: Simd>(
    simd: S,
    encoding: Encoding,
    rows: &[(&Vec<u32>, f32)],
    width: usize,
    means: &mut [u32],
) {
    for (first, means) in (0..).step_by(LANES).zip(means.chunks_mut(LANES)) {
        let pairs = inlined(
            #[inline(always)]
            |row: &[u32], shift: usize| {
                let texels = bytemuck::cast_slice(&row[2 * first + shift + 1..]);
                simd.ints(texels).deinterleave(simd.ints(&texels[LANES..]))
            },
        );
        let mut mean = V3::grey(simd.real(0.0));
        if let ([(upper, _), (lower, _)], 0) = (rows, width % 2) {
            let ((a, b), (c, d)) = (pairs(upper, 0), pairs(lower, 0));
            mean = encoding.blend([a, b, c, d], [simd.real(0.25); 4]);
        } else {
            let [left, middle, right] = shares((simd.lane_numbers() + first as i32).to_real(), width);
            for (row, share) in rows {
                let ((a, b), (c, d)) = (pairs(row, 0), pairs(row, 2));
                mean = mean
                    + encoding.blend([a, b, c, d], [left, middle, right, simd.real(0.0)]) * simd.real(*share);
            }
        }
        store(encoding.encode(mean).bits_to_real(), means);
    }
}

/// Paints a level of a cube, whose borders come from the next face. Halfway between four texels, a bilinear lookup is
/// their mean.
struct CubeHalver<'a> {
    layout: &'a Layout,
    larger: &'a [u32],
}

impl Painter for CubeHalver<'_> {
    #[inline(always)]
    fn paint<R: Real>(&self, level: usize, face: usize, at: [R; 2]) -> V3<R> {
        let (face, at) = cube_face(cube_direction(face, at));
        self.layout.at_level(self.larger, level - 1, at, Some(face))
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use crate::scene::Wrap;
    use crate::texture::{Content, Texture};

    #[test]
    fn a_texel_is_the_mean_of_the_four_below_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for [width, height] in [[2, 2], [30, 62], [32, 64], [94, 6]] {
            let image = RgbImage::from_fn(width, height, |_, _| Rgb([random.u8(..), 0, 0]));
            let texture = Texture::from_image(&image.clone().into(), Content::Data, [Wrap::Clamp; 2], true);
            for (x, y) in (0..height / 2).flat_map(|y| (0..width / 2).map(move |x| (2 * x, 2 * y))) {
                let four = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|at| f32::from(image[at][0]));
                let centre = [(x + 1) as f32 / width as f32, (y + 1) as f32 / height as f32];
                let found = texture.at_level(1, centre).x * 255.0;
                assert!((found - four.iter().sum::<f32>() / 4.0).abs() < 0.01, "{x},{y} of {width}x{height}");
            }
        }
    }

    #[test]
    fn an_odd_side_counts_all_its_texels_alike() {
        for [width, height] in [[1, 5], [3, 1], [31, 8], [8, 63], [95, 33]] {
            for lit in 0..width.max(height) {
                let at = (lit % width, lit % height);
                let image =
                    RgbImage::from_fn(width, height, |x, y| Rgb([255 * u8::from((x, y) == at), 0, 0]));
                let texture = Texture::from_image(&image.into(), Content::Data, [Wrap::Repeat; 2], true);
                let [columns, rows] = [width, height].map(|side| (side / 2).max(1));
                let centre = |k: u32| {
                    [
                        ((k % columns) as f32 + 0.5) / columns as f32,
                        ((k / columns) as f32 + 0.5) / rows as f32,
                    ]
                };
                let mean = (0..columns * rows).map(|k| texture.at_level(1, centre(k)).x).sum::<f32>()
                    / (columns * rows) as f32;
                assert!((mean * (width * height) as f32 - 1.0).abs() < 0.02, "{at:?} of {width}x{height}");
            }
        }
    }
}
