//! Where each texel lies in memory.
//!
//! Each level has a border one texel wide that holds whatever lies beyond its edge, so that neither a repeat nor a
//! cube's corner shows a seam. Columns and rows here count that border. A level is stored in patches, so that what is
//! close on the image is close in memory, and each patch repeats the first column and row of the next. So the four
//! texels of a bilinear lookup are always a 2x2 square in one patch.

use std::ops::Range;

use rayon::prelude::*;

use super::Encoding;
use crate::scene::Wrap;
use crate::simd::{Int, Real, prefetch};

/// A side of 16,384 halves to 1 in fifteen levels.
const MOST_LEVELS: usize = 16;

/// The texels in a row of a patch, which fill a cache line.
pub(super) const PATCH_WIDTH: usize = 16;
const PATCH_HEIGHT: usize = 32;
const PATCH: usize = PATCH_WIDTH * PATCH_HEIGHT;
/// The columns and rows that a patch does not repeat.
const OWN: [usize; 2] = [PATCH_WIDTH - 1, PATCH_HEIGHT - 1];

/// Rows move to and from patches this many at a time. One alone would touch a single cache line of each patch.
const STRIP: usize = 8;

/// A row jumps from patch to patch, which the CPU does not foresee, so it is asked for this many ahead.
const PATCHES_AHEAD: usize = 3;

/// Fills in a line for each of some rows.
type FillStrip<'a> = dyn Fn(Range<usize>, &mut [Vec<u32>]) + Sync + 'a;

/// The levels of a texture. The sizes are floats because lookups use them so.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(super) encoding: Encoding,
    pub wrap: [Wrap; 2],
    /// 1, or 6 for a cube, whose faces lie below one another.
    pub(super) faces: usize,
    pub(super) levels: usize,
    pub(super) widths: [f32; MOST_LEVELS],
    pub(super) heights: [f32; MOST_LEVELS],
    patches_across: [f32; MOST_LEVELS],
    /// The index of each level's first texel, as the bits of a float.
    starts: [f32; MOST_LEVELS],
}

/// One level for each lane.
#[derive(Clone, Copy)]
pub(super) struct Level<R: Real> {
    pub size: [R; 2],
    patches_across: R,
    start: R::Int,
}

impl Layout {
    /// A layout for levels of these sizes, and its texels, all black.
    pub(super) fn new(
        sizes: &[[usize; 2]],
        faces: usize,
        encoding: Encoding,
        wrap: [Wrap; 2],
    ) -> (Self, Vec<u32>) {
        let patches = |[width, height]: [usize; 2]| {
            [(width + 2).div_ceil(OWN[0]), (faces * (height + 2)).div_ceil(OWN[1])]
        };
        let length = |size| patches(size)[0] * patches(size)[1] * PATCH;
        let texels = vec![0; sizes.iter().copied().map(length).sum::<usize>() + PATCH_WIDTH];

        let [widths, heights, patches_across, starts] = [[0.0; MOST_LEVELS]; 4];
        let mut layout =
            Self { encoding, wrap, faces, levels: sizes.len(), widths, heights, patches_across, starts };
        let mut start = texels.as_ptr().align_offset(4 * PATCH_WIDTH) % PATCH_WIDTH;
        for (level, &size) in sizes.iter().enumerate() {
            (layout.widths[level], layout.heights[level]) = (size[0] as f32, size[1] as f32);
            layout.patches_across[level] = patches(size)[0] as f32;
            layout.starts[level] = f32::from_bits(start as u32);
            start += length(size);
        }
        (layout, texels)
    }

    pub fn size(&self, level: usize) -> [usize; 2] {
        [self.widths[level] as usize, self.heights[level] as usize]
    }

    /// The columns and rows of a level, of all its faces.
    pub(super) fn bordered(&self, level: usize) -> [usize; 2] {
        [self.size(level)[0] + 2, self.faces * (self.size(level)[1] + 2)]
    }

    /// The texels of a level.
    pub(super) fn range(&self, level: usize) -> Range<usize> {
        let (start, across) = (self.starts[level].to_bits() as usize, self.patches_across[level] as usize);
        start..start + across * self.bordered(level)[1].div_ceil(OWN[1]) * PATCH
    }

    /// The same level in every lane.
    #[inline(always)]
    pub(super) fn level<R: Real>(&self, like: R, level: usize) -> Level<R> {
        Level {
            size: [like.splat(self.widths[level]), like.splat(self.heights[level])],
            patches_across: like.splat(self.patches_across[level]),
            start: like.splat(self.starts[level]).bits(),
        }
    }

    /// A level of its own in each lane.
    #[inline(always)]
    pub(super) fn each_level<R: Real>(&self, level: R::Int) -> Level<R> {
        Level {
            size: [level.look_up(&self.widths), level.look_up(&self.heights)],
            patches_across: level.look_up(&self.patches_across),
            start: level.look_up(&self.starts).bits(),
        }
    }

    /// The index of a texel, and then those of its repeats.
    pub(super) fn copies(
        &self,
        level: usize,
        [column, row]: [usize; 2],
    ) -> impl Iterator<Item = usize> + use<> {
        let own = self.level(0.0, level).index([column as f32, row as f32]) as usize;
        let step_back =
            |place: usize, own: usize, step| (place > 0 && place.is_multiple_of(own)).then_some(step);
        let left = step_back(column, OWN[0], PATCH - OWN[0]);
        let above =
            step_back(row, OWN[1], self.patches_across[level] as usize * PATCH - OWN[1] * PATCH_WIDTH);
        [Some(0), left, above, left.zip(above).map(|(left, above)| left + above)]
            .into_iter()
            .flatten()
            .map(move |back| own - back)
    }

    /// Each texel of a level once, in pieces of rows.
    pub(super) fn pieces(&self, level: usize) -> impl Iterator<Item = Range<usize>> {
        let ([columns, rows], level) = (self.bordered(level), self.level(0.0, level));
        let starts =
            (0..rows).flat_map(move |row| (0..columns).step_by(OWN[0]).map(move |column| [column, row]));
        starts.map(move |[column, row]| {
            let start = level.index([column as f32, row as f32]) as usize;
            start..start + OWN[0].min(columns - column)
        })
    }

    /// Some rows of a level, each with at least `spare` more texels of no meaning.
    pub(super) fn load_strip(
        &self,
        level: usize,
        texels: &[u32],
        rows: Range<usize>,
        spare: usize,
    ) -> Vec<Vec<u32>> {
        let (places, across) = (self.level(0.0, level), self.patches_across[level] as usize);
        let starts = Vec::from_iter(rows.map(|row| places.index([0.0, row as f32]) as usize));
        let mut lines = vec![vec![0; across * OWN[0] + 1 + spare]; starts.len()];
        for patch in 0..across {
            for (line, start) in lines.iter_mut().zip(&starts) {
                prefetch(texels, (start + (patch + PATCHES_AHEAD) * PATCH) as u32);
                line[patch * OWN[0]..][..PATCH_WIDTH]
                    .copy_from_slice(&texels[start + patch * PATCH..][..PATCH_WIDTH]);
            }
        }
        lines
    }

    /// Has `fill` make each row of a level, on all threads, and stores it in `texels`, which start with that level.
    pub(super) fn store_rows(
        &self,
        level: usize,
        texels: &mut [u32],
        fill: &(dyn Fn(usize, &mut [u32]) + Sync),
    ) {
        let columns = self.bordered(level)[0];
        self.store_strips(level, texels, &|rows, lines| {
            rows.zip(lines).for_each(|(row, line)| fill(row, &mut line[..columns]))
        });
    }

    /// The same for a few rows at a time, whose lines may be longer than they.
    pub(super) fn store_strips(&self, level: usize, texels: &mut [u32], fill: &FillStrip) {
        let (rows, across) = (self.bordered(level)[1], self.patches_across[level] as usize);
        let bands = texels[..self.range(level).len()].par_chunks_mut(across * PATCH).enumerate();
        bands.for_each(|(band, patches)| {
            let mut lines = vec![vec![0; across * OWN[0] + 1]; STRIP];
            for (within, first) in (band * OWN[1]..rows).take(PATCH_HEIGHT).enumerate().step_by(STRIP) {
                let lines = &mut lines[..STRIP.min(rows - first)];
                fill(first..first + lines.len(), lines);
                for (k, patch) in patches.as_chunks_mut::<PATCH>().0.iter_mut().enumerate() {
                    for (row, line) in
                        patch.as_chunks_mut::<PATCH_WIDTH>().0[within..].iter_mut().zip(&*lines)
                    {
                        row.copy_from_slice(&line[k * OWN[0]..][..PATCH_WIDTH]);
                    }
                }
            }
        });
    }
}

impl<R: Real> Level<R> {
    /// The column and row at a point, which are whole at a texel's centre.
    #[inline(always)]
    pub fn texel_at(&self, [u, v]: [R; 2]) -> [R; 2] {
        // Texel centres lie at halves, and the border adds one.
        [u.times_plus(self.size[0], 0.5), v.times_plus(self.size[1], 0.5)]
    }

    /// The row in the whole level of one in a cube's face.
    #[inline(always)]
    pub fn row_of(&self, face: R, row: R) -> R {
        face.times_plus(self.size[1] + 2.0, row)
    }

    /// The index of the texel at a whole column and row.
    #[inline(always)]
    pub fn index(&self, [column, row]: [R; 2]) -> R::Int {
        let [width, height] = [OWN[0] as f32, OWN[1] as f32];
        let across = column.times_plus(1.0 / width, 0.5 / width).floor();
        let down = row.times_plus(1.0 / height, 0.5 / height).floor();
        // Each of the two parts is small enough for a float to hold exactly.
        let in_band = down.times_plus(-height, row).times_plus(PATCH_WIDTH as f32, column);
        let in_band = across.times_plus(PATCH as f32 - width, in_band);
        self.start + ((down * self.patches_across).truncate() << PATCH.ilog2()) + in_band.truncate()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_square_lies_in_one_patch() {
        for (size, faces) in [([1, 1], 1), ([13, 29], 1), ([14, 30], 1), ([44, 70], 1), ([30, 30], 6)] {
            let (layout, mut texels) = Layout::new(&[size], faces, Encoding::Linear, [Wrap::Clamp; 2]);
            let ([columns, rows], name) =
                (layout.bordered(0), |x: usize, y: usize| (1000 * y + x + 1) as u32);
            let fill =
                |y, line: &mut [u32]| line.iter_mut().enumerate().for_each(|(x, texel)| *texel = name(x, y));
            layout.store_rows(0, &mut texels[layout.range(0)], &fill);
            for (x, y) in (0..rows - 1).flat_map(|y| (0..columns - 1).map(move |x| (x, y))) {
                let square =
                    layout.level(0.0, 0).index([x as f32, y as f32]).gather_square(PATCH_WIDTH, &texels);
                assert_eq!(
                    square.map(|texel| texel as u32),
                    [name(x, y), name(x + 1, y), name(x, y + 1), name(x + 1, y + 1)]
                );
                let copies: Vec<_> = layout.copies(0, [x, y]).map(|index| texels[index]).collect();
                assert_eq!(
                    copies,
                    texels.iter().copied().filter(|&texel| texel == name(x, y)).collect::<Vec<_>>()
                );
            }
            assert_eq!(layout.pieces(0).flatten().filter(|&index| texels[index] > 0).count(), columns * rows);
        }
    }
}
