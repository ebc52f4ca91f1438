//! Cuts a picture into tiles and hands them to threads. Each thread borrows just its own part of each row, so
//! the compiler proves that no two write the same pixel.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Bytes, SimdBase};
use rayon::prelude::*;

use crate::geometry::TILE;
use crate::raster::Tile;
use crate::simd::{LANES, Simd, WideInt, rows_of_blocks, vectorized};

const SIDE: usize = TILE as usize;

/// Threads take up to this many neighbouring tiles at a time, so that they seldom share a cache line.
const LONGEST_SPAN: usize = 4;

/// A picture's cells, row by row.
pub struct Grid<'a, T> {
    pub cells: &'a mut [T],
    pub size: [u32; 2],
    pub stride: usize,
    /// What a cell holds where nothing is drawn.
    pub blank: T,
}

/// One tile of a [`Grid`].
pub struct Window<'a, 'b, T> {
    pub tile: Tile,
    rows: &'b mut [&'a mut [T]],
    left: usize,
}

impl<T: Copy + Send + Sync> Grid<'_, T> {
    /// Calls `draw` for the tiles in the columns that `busy` gives for each row of them, with a worker that no other
    /// thread has. The rest is made blank in long rows, which memory takes several times as fast as tiles.
    pub fn for_each_tile<W: Default + Send>(
        self,
        workers: &mut Vec<W>,
        busy: impl Fn(usize) -> Range<usize> + Sync,
        draw: impl Fn(&mut W, Window<T>) + Sync,
    ) {
        let [width, height] = self.size.map(|side| side as usize);
        let tiles = width.div_ceil(SIDE) * height.div_ceil(SIDE);
        let threads = rayon::current_num_threads().min(tiles);
        let span = (tiles / (32 * threads)).clamp(1, LONGEST_SPAN) * SIDE;
        workers.resize_with(workers.len().max(threads), W::default);

        let bands = self.cells.chunks_mut(self.stride * SIDE).zip((0..height).step_by(SIDE));
        let spans = bands.flat_map(|(band, top)| {
            let mut rows = band.chunks_mut(self.stride).take(height - top).map(|row| &mut row[..width]);
            let mut rests: [&mut [T]; SIDE] = std::array::from_fn(|_| rows.next().unwrap_or_default());
            let columns = busy(top / SIDE);
            let [start, end] =
                [columns.start, columns.end].map(|column| column.saturating_mul(SIDE).min(width));
            let drawn = (start..end).step_by(span).map(move |left| (left..end.min(left + span), true));
            let pieces = [(0..start, false)].into_iter().chain(drawn).chain([(end..width, false)]);
            pieces.filter(|(piece, _)| !piece.is_empty()).map(move |(piece, is_drawn)| {
                let take = |y: usize| rests[y].split_off_mut(..piece.len()).unwrap_or_default();
                ([piece.start, top], is_drawn, std::array::from_fn::<_, SIDE, _>(take))
            })
        });
        let spans = Mutex::new(spans);
        let next = || spans.lock().unwrap_or_else(PoisonError::into_inner).next();

        workers[..threads].par_iter_mut().with_max_len(1).for_each(|worker| {
            while let Some(([start, top], is_drawn, mut rows)) = next() {
                if !is_drawn {
                    vectorized!(_simd => for row in &mut rows { row.fill(self.blank) });
                    continue;
                }
                for left in (0..rows[0].len()).step_by(SIDE) {
                    let size = [(width - start - left).min(SIDE), (height - top).min(SIDE)];
                    let tile = Tile {
                        origin: [(start + left) as u32, top as u32],
                        size: size.map(|side| side as u32),
                    };
                    draw(worker, Window { tile, rows: &mut rows[..size[1]], left });
                }
            }
        });
    }
}

impl<T: bytemuck::Pod> Window<'_, '_, T> {
    /// Gives every cell the same value.
    pub fn fill(&mut self, value: T) {
        let width = self.tile.size[0] as usize;
        self.rows.iter_mut().for_each(|row| row[self.left..][..width].fill(value));
    }

    /// Copies the tile's blocks into its rows.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, block: impl Fn(usize) -> WideInt<S>) {
        let (left, width) = (self.left, self.tile.size[0] as usize);
        for (block_row, rows) in self.rows.chunks_mut(4).enumerate() {
            for x in (0..width).step_by(LANES) {
                let first = block_row * 16 + x / 4;
                let lines =
                    rows_of_blocks([block(first), block(first + 1), block(first + 2), block(first + 3)]);
                for (y, line) in lines.into_iter().enumerate() {
                    let Some(row) = rows.get_mut(y) else { break };
                    match row[left + x..].first_chunk_mut::<LANES>() {
                        Some(cells) => line.to_bytes().store_slice(bytemuck::cast_slice_mut(cells)),
                        None => put_part(&mut row[left + x..], *line),
                    }
                }
            }
        }
    }
}

/// Writes as much of a line as there is room for at the picture's edge.
#[cold]
fn put_part<T: bytemuck::Pod>(cells: &mut [T], line: [i32; LANES]) {
    cells.copy_from_slice(&bytemuck::cast_slice(&line)[..cells.len()]);
}
