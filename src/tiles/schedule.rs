//! Cuts a picture into tiles and hands them to threads. Each thread borrows just its own part of each row, so
//! the compiler proves that no two write the same pixel.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
use rayon::prelude::*;

use crate::geometry::TILE;
use crate::raster::Tile;
use crate::simd::{LANES, Streams, vectorized};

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
    /// Whether the cells are written past the cache.
    pub is_streamed: bool,
}

/// One tile of a [`Grid`].
pub struct Window<'a, 'b, T> {
    pub tile: Tile,
    rows: &'b mut [&'a mut [T]],
    left: usize,
    is_streamed: bool,
}

impl<T: Pod + Send + Sync> Grid<'_, T> {
    /// Calls `draw` for the tiles in the columns that `busy` gives for each row of them, with a worker that no other
    /// thread has. The rest is made blank in long rows, which memory takes several times as fast as tiles.
    pub fn for_each_tile<W: Default + Send>(
        self,
        workers: &mut Vec<W>,
        busy: impl Fn(usize) -> Range<usize> + Sync,
        draw: impl Fn(&mut W, Window<T>) + Sync,
    ) {
        let ([width, height], is_streamed) = (self.size.map(|side| side as usize), self.is_streamed);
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
                    fill(rows.iter_mut().map(|row| &mut **row), self.blank, is_streamed);
                    continue;
                }
                for left in (0..rows[0].len()).step_by(SIDE) {
                    let size = [(width - start - left).min(SIDE), (height - top).min(SIDE)];
                    let tile = Tile {
                        origin: [(start + left) as u32, top as u32],
                        size: size.map(|side| side as u32),
                    };
                    draw(worker, Window { tile, rows: &mut rows[..size[1]], left, is_streamed });
                }
            }
        });
    }
}

impl<T: Pod> Window<'_, '_, T> {
    /// Gives every cell the same value.
    pub fn fill(&mut self, value: T) {
        let (left, width) = (self.left, self.tile.size[0] as usize);
        fill(self.rows.iter_mut().map(|row| &mut row[left..][..width]), value, self.is_streamed);
    }

    /// Copies the tile's blocks into its rows.
    pub fn write<B>(&mut self, blocks: &[B], cells_of: impl Fn(&B) -> &[T]) {
        let (left, width, is_streamed) = (self.left, self.tile.size[0] as usize, self.is_streamed);
        let line_of = |four: &[B; 4], y: usize| {
            let mut cells = [T::zeroed(); LANES];
            for (part, block) in cells.chunks_exact_mut(4).zip(four) {
                part.copy_from_slice(&cells_of(block)[y % 4 * 4..][..4]);
            }
            cells
        };
        Streams::with(move |streams| {
            for (y, row) in self.rows.iter_mut().enumerate() {
                let fours = &blocks.as_chunks::<4>().0[y / 4 * 4..][..4];
                let (lines, rest) = row[left..][..width].as_chunks_mut::<LANES>();
                if !rest.is_empty() {
                    rest.copy_from_slice(&line_of(&fours[lines.len()], y)[..rest.len()]);
                }
                for (line, four) in lines.iter_mut().zip(fours) {
                    match is_streamed {
                        true => streams.write(line, line_of(four, y)),
                        false => *line = line_of(four, y),
                    }
                }
            }
        });
    }
}

/// Gives every cell of some rows the same value.
pub fn fill<'a, T: Pod>(rows: impl Iterator<Item = &'a mut [T]>, value: T, is_streamed: bool) {
    match is_streamed {
        true => Streams::with(|streams| rows.for_each(|row| streams.fill(row, value))),
        false => vectorized!(_simd => for row in rows { row.fill(value) }),
    }
}
