//! Behind a model, a texel of the sky mostly spans several pixels. So the few texels that a tile sees are decoded once,
//! and each block of pixels picks its own from among 3x3 of them. The light is that of [`Sky::sample`].

use arrayvec::ArrayVec;
use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Mat3, Vec2, Vec3};

use super::Sky;
use super::sky::cube_direction;
use crate::math::{V3, v3};
use crate::simd::{Int, LANES, Lanes, Real, SEVERAL, Wide, WideInt, inlined, three};

/// The most columns and rows. With more, a block would seldom keep to 3x3.
const SIDE: usize = 24;
/// How far from a face's edge the corners of a tile must lie, so that no pixel is rounded onto the next face.
const MARGIN: f32 = 1e-4;

/// The part of a sky that lies behind one tile.
pub struct CloseUp {
    /// For each row and channel: each texel, and then the one below it. So any four in a row are a square.
    texels: [[[f32; 2 * SIDE]; 3]; SIDE],
    /// The first column and row, and how many there are.
    first: [i32; 2],
    size: [usize; 2],
    /// The lanes of the corners of a block that see its first column and its first row.
    lowest: [usize; 2],
    /// From a pixel's (x, y, 1) to a direction, or with a cube to one that points at its +Z face in place of its own.
    turn: Mat3,
}

impl Default for CloseUp {
    fn default() -> Self {
        Self { texels: [[[0.0; _]; _]; _], first: [0; 2], size: [0; 2], lowest: [0; 2], turn: Mat3::IDENTITY }
    }
}

impl CloseUp {
    /// Decodes what lies between a left, top, right and bottom pixel, whose (x, y, 1) `turn` makes a direction.
    /// Returns whether that is few enough texels.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, sky: &Sky, turn: Mat3, window: [i32; 4]) -> bool {
        let (layout, Some(face)) = (&sky.0.layout, self.aim(sky, turn, window)) else { return false };
        let (level, lanes) = (layout.level(simd.real(0.0), 0), simd.lane_numbers());
        let [columns, rows] =
            [((lanes >> 1) + self.first[0]).to_real(), ((lanes & 1) + self.first[1]).to_real()];
        for (row, [red, green, blue]) in self.texels[..self.size[1] - 1].iter_mut().enumerate() {
            for part in 0..(2 * self.size[0]).div_ceil(LANES) {
                let place =
                    [columns + (part * LANES / 2) as f32, level.row_of(simd.real(face), rows + row as f32)];
                let texels = level.index(place).gather(bytemuck::cast_slice(&sky.0.texels)).bits();
                let V3 { x, y, z } = layout.encoding.decode::<Wide<S>>(texels);
                red.as_chunks_mut().0[part] = *x;
                green.as_chunks_mut().0[part] = *y;
                blue.as_chunks_mut().0[part] = *z;
            }
        }
        true
    }

    /// Finds the texels, and returns their face; none if they are too many, or on several faces.
    fn aim(&mut self, sky: &Sky, turn: Mat3, window: [i32; 4]) -> Option<f32> {
        let [left, top, right, bottom] = window.map(|pixel| pixel as f32 + 0.5);
        let corners = [[left, top], [right, top], [left, bottom], [right, bottom]];
        let places = corners.map(|[x, y]| sky.place(v3(x, y, 1.0).turned(&turn)));
        let (face, level) = (places[0].z, sky.0.layout.level(0.0, 0));
        let is_well_inside =
            |at: V3<f32>| at.z == face && (at.x - 0.5).abs().max((at.y - 0.5).abs()) < 0.5 - MARGIN;
        let texels = places.map(|at| Vec2::from(level.texel_at([at.x, at.y])));
        let [low, high] = [Vec2::min, Vec2::max].map(|pick| texels.into_iter().fold(texels[0], pick));
        let first = (low - 0.25).floor();
        self.first = first.as_ivec2().to_array();
        self.size = (high - first + 3.25).to_array().map(|count| count as usize);
        let [right, down] = [texels[1] - texels[0], texels[2] - texels[0]];
        self.lowest =
            [0, 1].map(|axis| 3 * usize::from(right[axis] < 0.0) + 12 * usize::from(down[axis] < 0.0));

        let towards = |at| Vec3::from(cube_direction(face as usize, at));
        let middle = towards([0.5; 2]);
        let to_front =
            Mat3::from_cols(towards([1.0, 0.5]) - middle, middle - towards([0.5, 1.0]), middle).transpose();
        self.turn = if sky.0.layout.faces == 6 { to_front * turn } else { turn };
        (places.into_iter().all(is_well_inside) && self.size.iter().all(|count| (3..=SIDE).contains(count)))
            .then_some(face)
    }

    /// Hands `take` the index and the light of each of some blocks, whose `centres` are given, up to the first that sees
    /// too many texels. Returns whether there was none such.
    #[inline(always)]
    pub fn sample_several<S: Simd>(
        &self,
        sky: &Sky,
        count: usize,
        centres: impl Fn(usize) -> [Wide<S>; 2],
        mut take: impl FnMut(usize, V3<Wide<S>>),
    ) -> bool {
        let (layout, mut places) = (&sky.0.layout, ArrayVec::<_, { 2 * SEVERAL }>::new());
        for index in 0..count {
            let [x, y] = centres(index);
            let direction = v3(x, y, Real::splat(x, 1.0)).turned(&self.turn);
            let at = if layout.faces == 6 {
                let scale = Real::splat(x, 0.5) / direction.z;
                [direction.x.times_plus(scale, 0.5), (-direction.y).times_plus(scale, 0.5)]
            } else {
                let V3 { x, y, .. } = sky.place(direction);
                [x.saturate(), y.saturate()]
            };
            places.push(layout.level(x, 0).texel_at(at));
        }
        let mut squares = ArrayVec::<_, { 2 * SEVERAL }>::new();
        for &[x, y] in &places {
            let (column, row) = (Real::floor(x), Real::floor(y));
            squares.push((
                [column.truncate() - self.first[0], row.truncate() - self.first[1]],
                [x - column, y - row],
            ));
        }
        let scale = layout.encoding.scale();
        for (index, (texel, shares)) in squares.iter().enumerate() {
            let Some(sum) = self.blend(texel, *shares) else { return false };
            take(index, sum.tinted(scale));
        }
        true
    }

    /// Blends the square of each pixel of a block, given its first column and row, and the shares of its second.
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        [columns, rows]: &[WideInt<S>; 2],
        [right, below]: [Wide<S>; 2],
    ) -> Option<V3<Wide<S>>> {
        let (column, row) = (columns[self.lowest[0] % LANES], rows[self.lowest[1] % LANES]);
        let (across, down) = (*columns - column, *rows - row);
        let (column, row) = (column as u32 as usize, row as u32 as usize);
        if !((across | down) & !1).simd_eq(0).all_true()
            || column + 3 > self.size[0].min(SIDE)
            || row + 3 > self.size[1].min(SIDE)
        {
            return None;
        }
        let bytes = ((across + across + down) * 0x0404_0404 + 0x0302_0100).to_bytes();
        let corner = inlined(
            #[inline(always)]
            |corner: usize| {
                let [x, y, z] = three(
                    #[inline(always)]
                    |channel| {
                        let four = &self.texels[row + corner / 2][channel][2 * (column + corner % 2)..][..4];
                        Wide::block_splat(f32x4::from_slice(right.simd, four))
                            .swizzle_dyn_within_blocks(bytes)
                    },
                );
                v3(x, y, z)
            },
        );
        Some(corner(0).mix(corner(1), right).mix(corner(2).mix(corner(3), right), below))
    }
}
