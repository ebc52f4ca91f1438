//! A plain wireframe of many short, thin lines needs no z-buffer, and so no bins and no tiles. Each thread draws some of the
//! lines into a [`Bitmap`] of its own, and the bitmaps together say which pixels are ink.

use std::f64::consts::GOLDEN_RATIO;
use std::sync::{Mutex, PoisonError};

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::canvas::Canvas;
use super::schedule::fill;
use crate::geometry::{Pass, Placed, ScreenTriangle};
use crate::prepare::Shape;
use crate::raster::{Bitmap, Block, Ends};
use crate::shade::Shader;
use crate::simd::{LANES, Lanes, Streams, inlined, vectorized};
use crate::view::SUBPIXELS;

/// A bitmap pays if there is a line for every so many pixels. It then takes about 64 bytes a line, or less.
const PIXELS_A_LINE: usize = 256;
/// Lines that are longer on average, in pixels, go quicker by tiles.
const SHORT: f32 = 10.0;
const LINES_A_TASK: usize = 2048;

/// The memory that it takes.
#[derive(Default)]
pub struct Wireframe {
    bitmaps: Vec<Mutex<Bitmap>>,
}

impl Wireframe {
    /// Whether a picture is of this kind.
    pub fn suits(shader: &Shader) -> bool {
        let (pass, stage) = (shader.pass, shader.pass.stage);
        let has_thin_lines = |index: usize| {
            let (placed, draw) = (Placed::new(pass, index), &stage.draws[index]);
            stage.is_ink(draw) && pass.includes(draw) && matches!(draw.shape, Shape::Edges | Shape::Lines) && placed.is_thin()
                // Vertices that no line has would be projected too.
                && placed.vertex_count() <= 2 * draw.ids.len()
        };
        Canvas::takes_plain_ink(shader)
            && !shader.shows_sky()
            && shader.floor.is_none()
            && affordable_bitmaps(pass) > 0
            && has_thin_lines(0)
            && mean_length(pass) <= SHORT
            && (1..stage.draws.len()).all(has_thin_lines)
    }

    /// Draws such a picture into rows of RGBA bytes. Returns whether any of the model is in it.
    pub fn paint(&mut self, shader: &Shader, pixels: &mut [[u8; 4]], is_streamed: bool) -> bool {
        let pass = shader.pass;
        self.bitmaps.resize_with(affordable_bitmaps(pass).min(rayon::current_num_threads()), Mutex::default);
        self.bitmaps().for_each(Bitmap::clear);
        let (colors, width) =
            ([Canvas::plain_backdrop(shader), Canvas::plain_ink(shader)], pass.view.size[0] as usize);
        (0..pass.stage.draws.len()).into_par_iter().for_each(|index| self.draw(&Placed::new(pass, index)));

        let bitmaps = Vec::from_iter(self.bitmaps());
        let bands = pixels.par_chunks_mut(LANES * width).enumerate().with_max_len(2);
        let inked = bands.map_init(Vec::new, |strips, (band, rows)| {
            strips.clear();
            strips.resize(width.div_ceil(LANES), Block::default());
            vectorized!(simd => {
                for bitmap in &bitmaps {
                    bitmap.add_to(simd, band * LANES, strips);
                }
                let has_ink = |Block(words): &Block<i32>| *words != [0; LANES];
                let first = strips.iter().position(has_ink).unwrap_or(0);
                let end = strips.iter().rposition(has_ink).map_or(0, |last| width.min(LANES * (last + 1)));
                let margins = rows.chunks_mut(width).flat_map(|row| {
                    let (rest, right) = row.split_at_mut(end);
                    [&mut rest[..first * LANES], right]
                });
                fill(margins, colors[0].to_le_bytes(), is_streamed);
                let rows = rows.chunks_mut(width).map(|row| &mut row[first * LANES..end]);
                write(simd, &strips[first..], rows, colors, is_streamed);
                end > 0
            })
        });
        inked.reduce(|| false, |a, b| a | b)
    }

    fn bitmaps(&mut self) -> impl Iterator<Item = &mut Bitmap> {
        self.bitmaps.iter_mut().map(|bitmap| bitmap.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    fn draw(&self, placed: &Placed) {
        let (ends, ids) = (Ends::new(placed), &placed.draw.ids);
        ids.clone().into_par_iter().step_by(LINES_A_TASK).with_max_len(1).for_each(|first| {
            let bitmap = &self.bitmaps[rayon::current_thread_index().unwrap_or(0) % self.bitmaps.len()];
            let count = LINES_A_TASK.min((ids.end - first) as usize);
            bitmap.lock().unwrap_or_else(PoisonError::into_inner).draw(placed, &ends, first, count);
        });
    }
}

fn affordable_bitmaps(pass: Pass) -> usize {
    pass.stage.id_count() * PIXELS_A_LINE / (pass.view.size[0] as usize * pass.view.size[1] as usize)
}

/// How many pixels a line has, judged by a few.
fn mean_length(pass: Pass) -> f32 {
    const FEW: usize = 32;
    let length = |k: usize| {
        // Even steps could meet the same line of each instance.
        let id = ((k as f64 * GOLDEN_RATIO).fract() * pass.stage.id_count() as f64) as u32;
        let placed = Placed::new(pass, pass.stage.draw_of(id));
        let (ScreenTriangle { corners: [from, to, _], .. }, is_whole) = placed.project(placed.primitive(id));
        if is_whole { (to.x - from.x).abs().max((to.y - from.y).abs()) / SUBPIXELS } else { f32::INFINITY }
    };
    (0..FEW).map(length).sum::<f32>() / FEW as f32
}

/// Gives the pixels of up to sixteen rows the colour that their bit chooses.
#[inline(always)]
fn write<'a, S: Simd>(
    simd: S,
    strips: &[Block<i32>],
    rows: impl Iterator<Item = &'a mut [[u8; 4]]>,
    [paper, ink]: [i32; 2],
    is_streamed: bool,
) {
    let bits = simd.int(1) << simd.lane_numbers();
    let colors = inlined(
        #[inline(always)]
        |word: i32| -> [[u8; 4]; LANES] {
            bytemuck::cast(*(bits & word).simd_eq(0).select(simd.int(paper), simd.int(ink)))
        },
    );
    Streams::with(
        #[inline(always)]
        |streams| {
            for (y, row) in (0..LANES).zip(rows) {
                let (lines, rest) = row.as_chunks_mut::<LANES>();
                if !rest.is_empty() {
                    rest.copy_from_slice(&colors(strips[lines.len()].0[y])[..rest.len()]);
                }
                for (line, Block(words)) in lines.iter_mut().zip(strips) {
                    match is_streamed {
                        true => streams.write(line, colors(words[y])),
                        false => *line = colors(words[y]),
                    }
                }
            }
        },
    );
}
