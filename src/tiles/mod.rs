//! Runs a pass over the picture, tile by tile on all cores: rasterize, shade, resolve. Only a fine
//! [wireframe](Wireframe) goes another way.

mod blocks;
mod canvas;
mod cut_out;
mod groups;
mod layers;
mod passes;
mod places;
mod queue;
mod rgba;
mod schedule;
mod shading;
mod skies;
mod table;
mod waiting;
mod wireframe;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};

use crate::geometry::{Bins, Pass, TILE};
use crate::shade::Shader;
use canvas::Canvas;
pub use passes::Hits;
use schedule::Grid;
use wireframe::Wireframe;
use worker::Worker;

/// A picture of more bytes would not stay in the cores' own caches.
const CACHED_BYTES: usize = 4 << 20;

/// The memory that passes work in. It is kept from one picture to the next.
#[derive(Default)]
pub struct Tiles {
    bins: Bins,
    workers: Vec<Worker>,
    wireframe: Wireframe,
}

impl Tiles {
    /// Draws a picture into rows of RGBA bytes. Returns whether any of the model is in it.
    pub fn paint(&mut self, shader: &Shader, pixels: &mut [[u8; 4]]) -> bool {
        let is_streamed = size_of_val(pixels) > CACHED_BYTES;
        if Wireframe::suits(shader) {
            return self.wireframe.paint(shader, pixels, is_streamed);
        }
        let (pass, seen) = (shader.pass, AtomicBool::new(false));
        self.bins.fill(pass);
        let blank = Canvas::plain_backdrop(shader);
        let grid = Grid {
            is_streamed,
            cells: pixels,
            size: pass.view.size,
            stride: pass.view.size[0] as usize,
            blank: blank.to_le_bytes(),
        };
        let busy = |row| self.bins.busy(row, shader.varied_backdrop(row));
        grid.for_each_tile(&mut self.workers, busy, |worker, window| {
            let [column, row] = window.tile.origin.map(|pixel| (pixel / TILE) as usize);
            let plain = (!shader.varied_backdrop(row).contains(&column)).then_some(blank);
            if worker.paint(shader, &self.bins, window, plain) && !seen.load(Ordering::Relaxed) {
                seen.store(true, Ordering::Relaxed);
            }
        });
        seen.into_inner()
    }

    /// Draws only the z-buffer of a one-sample pass, into rows that lie `stride` apart.
    pub fn measure(&mut self, shader: &Shader, nearness: &mut [f32], stride: usize) {
        let pass: Pass = shader.pass;
        self.bins.fill(pass);
        let grid = Grid {
            cells: nearness,
            size: pass.view.size,
            stride,
            blank: pass.view.far_nearness,
            is_streamed: false,
        };
        grid.for_each_tile(
            &mut self.workers,
            |row| self.bins.busy(row, 0..0),
            |worker, window| worker.measure(shader, &self.bins, window),
        );
    }
}
