//! Blends see-through fragments from back to front. They are sorted for each sample, not for each object, so
//! surfaces may cross or nest, and come in any order.

use super::rgba::rows;
use crate::raster::{Batch, PIXELS, Packet, Tilt, sample_positions};
use crate::shade::{Paint, Rgba};
use crate::simd::{Simd, Vectors};
use crate::view::SUBPIXELS;

/// One see-through fragment. The fourth of each row is for alpha.
#[derive(Clone, Copy)]
struct Layer {
    color: [f32; 4],
    through: [f32; 4],
    nearness: f32,
    tilt: Tilt,
    samples: u32,
    /// The one before it in its pixel's list, plus one.
    previous: u32,
}

/// The see-through fragments of a tile.
#[derive(Default)]
pub struct Layers {
    all: Vec<Layer>,
    /// For each pixel, its latest layer plus one.
    latest: Vec<u32>,
    /// One pixel's layers, with their nearness at one sample.
    stack: Vec<(f32, u32)>,
}

impl Layers {
    pub fn clear(&mut self) {
        self.all.clear();
        self.latest.clear();
        self.latest.resize(PIXELS, 0);
    }

    #[inline(always)]
    pub fn put<S: Simd, R: Vectors<S>>(
        &mut self,
        batch: &Batch,
        packets: &[Packet<S>],
        Paint { color, through }: Paint<R>,
    ) {
        // With straight alpha, a colour cannot be brighter than its alpha, so a highlight makes glass opaque.
        let alpha = ((through.x + through.y + through.z) * (1.0 / 3.0)).complement().greater(color.largest());
        for (part, packet) in packets.iter().enumerate() {
            let (colors, throughs) = (
                rows(Rgba { color, alpha }, part),
                rows(Rgba { color: through, alpha: alpha.complement() }, part),
            );
            for lane in (0..packet.count()).filter(|&lane| colors[lane][3] > 0.0) {
                let ((nearness, tilt), samples) = (batch.depth(packet, lane), packet.samples[lane] as u32);
                let previous = std::mem::replace(
                    &mut self.latest[packet.pixels[lane] as usize],
                    self.all.len() as u32 + 1,
                );
                self.all.push(Layer {
                    color: colors[lane],
                    through: throughs[lane],
                    nearness,
                    tilt,
                    samples,
                    previous,
                });
            }
        }
    }

    /// Whether any layer changes its pixel.
    pub fn show(&self) -> bool {
        self.all.iter().any(|layer| layer.color[3] > 0.001)
    }

    /// Blends the layers over the colour and alpha of each sample of each pixel.
    pub fn blend_onto(&mut self, colors: &mut [[f32; 4]], samples: usize) {
        for (pixel, colors) in colors.chunks_mut(samples).enumerate() {
            let Some(latest) = self.latest[pixel].checked_sub(1) else { continue };
            let previous = |&index: &u32| self.all[index as usize].previous.checked_sub(1);
            self.stack.clear();
            self.stack.extend(std::iter::successors(Some(latest), previous).map(|index| (0.0, index)));
            self.sort([8, 8]);
            if self.is_alike_for(samples) {
                let (mut sum, mut through) = ([0.0; 4], [1.0; 4]);
                for layer in self.sorted() {
                    (sum, through) =
                        (layer.over(sum), std::array::from_fn(|k| through[k] * layer.through[k]));
                }
                colors
                    .iter_mut()
                    .for_each(|color| *color = std::array::from_fn(|k| sum[k] + through[k] * color[k]));
                continue;
            }
            for (sample, (color, &position)) in colors.iter_mut().zip(sample_positions(samples)).enumerate() {
                self.sort(position);
                *color = self
                    .sorted()
                    .filter(|layer| layer.samples >> sample & 1 == 1)
                    .fold(*color, |behind, layer| layer.over(behind));
            }
        }
    }

    /// Sorts the stack from back to front at one place in the pixel.
    fn sort(&mut self, position: [i32; 2]) {
        for (nearness, index) in &mut self.stack {
            let layer = &self.all[*index as usize];
            *nearness = layer.tilt.at(layer.nearness, position);
        }
        // A stack mostly comes in order, or in the opposite order, which would take the longest to sort.
        if self.stack[0].0 > self.stack[self.stack.len() - 1].0 {
            self.stack.reverse();
        }
        // Layers in the very same place go by their looks, which do not depend on the file's order.
        let looks = |index: u32| {
            [self.all[index as usize].color, self.all[index as usize].through]
                .map(|row| row.map(f32::to_bits))
        };
        self.stack.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| looks(a.1).cmp(&looks(b.1))));
    }

    fn sorted(&self) -> impl Iterator<Item = &Layer> {
        self.stack.iter().map(|&(_, index)| &self.all[index as usize])
    }

    /// Whether every sample of the pixel sees all the layers, and in the same order.
    fn is_alike_for(&self, samples: usize) -> bool {
        let apart = |a: &Tilt, b: &Tilt| {
            ((a.slope[0] - b.slope[0]).abs() + (a.slope[1] - b.slope[1]).abs()) * (SUBPIXELS / 2.0)
        };
        self.sorted().all(|layer| layer.samples == (1 << samples) - 1)
            && self
                .sorted()
                .zip(self.sorted().skip(1))
                .all(|(back, front)| front.nearness - back.nearness >= apart(&back.tilt, &front.tilt))
    }
}

impl Layer {
    fn over(&self, behind: [f32; 4]) -> [f32; 4] {
        std::array::from_fn(|k| self.color[k] + self.through[k] * behind[k])
    }
}
