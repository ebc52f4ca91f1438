//! One tile from its list of primitives to its finished pixels.

use super::blocks::Blocks;
use super::canvas::{Canvas, Keeping};
use super::cut_out::cut_out;
use super::groups::by_draw;
use super::layers::Layers;
use super::queue::Queue;
use super::schedule::Window;
use super::shading::{Target, shade};
use crate::geometry::{Bins, List, Placed, Purpose};
use crate::options::Mode;
use crate::prepare::Opacity;
use crate::raster::{Fragments, Ids, Ink, Scratch, Tile, Visibility};
use crate::shade::Shader;
use crate::simd::vectorized;

/// Cut-outs enter the z-buffer this many at a time, so that the first can hide the later ones unshaded.
const CUT_OUTS_AT_ONCE: usize = 64;

/// What one thread needs to draw a tile.
#[derive(Default)]
pub struct Worker {
    queue: Queue,
    ids: Vec<u32>,
    /// Primitives that wait for the z-buffer to be complete.
    blended: Vec<u32>,
    pub(super) visibility: Visibility,
    pub(super) fragments: Fragments,
    scratch: Box<Scratch>,
    /// Whether no draw in the z-buffer needs its fragments packed.
    is_simple: bool,
    blocks: Blocks,
    layers: Layers,
    ink: Ink,
    canvas: Canvas,
}

impl Worker {
    /// Draws a tile of the picture, whose backdrop may have `plain` bytes. Returns whether any of the model is in it.
    pub fn paint(
        &mut self,
        shader: &Shader,
        bins: &Bins,
        mut window: Window<[u8; 4]>,
        plain: Option<i32>,
    ) -> bool {
        let (pass, tile) = (shader.pass, window.tile);
        let has_primitives = self.rasterize(shader, bins, tile);
        if let Some(bytes) = plain.filter(|_| !has_primitives) {
            window.fill(bytes.to_le_bytes());
            return false;
        }

        self.fragments.clear();
        for (placed, ids) in by_draw(pass, &self.blended) {
            self.fragments.add_unhidden(&mut self.scratch, &placed, ids, &self.visibility, false);
        }
        let (has_layers, has_ink) = (self.fragments.count() > 0, !self.ink.coverage.is_empty());
        if has_layers {
            self.layers.clear();
            shade(shader, tile, &self.fragments, Target::Layers(&mut self.layers));
        }

        // In a line drawing, surfaces are blank paper, which shows only against a sky or a ground.
        let look = &pass.stage.look;
        let is_blank = look.mode == Mode::HiddenLine && look.background.is_some() && look.ground.is_none();
        let keeping = match () {
            () if has_layers => Keeping::Samples,
            () if has_ink && !Canvas::takes_plain_ink(shader) => Keeping::Sums,
            () if pass.samples == 1 && shader.fade.is_none() => Keeping::Bytes,
            () => Keeping::Sums,
        };
        self.canvas.start(shader, tile, keeping, plain);
        let is_shaded = has_primitives && !is_blank && !self.visibility.wins().is_empty();
        if is_shaded && keeping == Keeping::Bytes && self.suits_blocks(shader) {
            self.blocks.shade(shader, tile, &self.visibility, &mut self.canvas);
        } else if is_shaded {
            self.visibility.collect(&mut self.fragments);
            shade(shader, tile, &self.fragments, Target::Canvas(&mut self.canvas));
        }
        if has_layers {
            self.layers.blend_onto(self.canvas.samples_mut(), pass.samples);
        }
        self.canvas.resolve(shader, &self.ink, &mut window);
        is_shaded
            || has_layers && self.layers.show()
            || self.ink.coverage.iter().any(|block| block.0 != [0.0; 16])
    }

    /// Whether a tile whose pixels have one fragment each can be shaded block by block.
    fn suits_blocks(&self, shader: &Shader) -> bool {
        self.is_simple && !shader.dithers() && self.visibility.ids().len() <= Blocks::MOST_SLOTS
    }

    /// Draws a tile of the z-buffer.
    pub fn measure(&mut self, shader: &Shader, bins: &Bins, mut window: Window<f32>) {
        if !self.rasterize(shader, bins, window.tile) {
            return window.fill(shader.pass.view.far_nearness);
        }
        window.write(self.visibility.nearness(), |block| &block.0);
    }

    /// Fills the z-buffer and inks the edges, and puts what is blended aside. Returns whether the tile has any primitive.
    pub(super) fn rasterize(&mut self, shader: &Shader, bins: &Bins, tile: Tile) -> bool {
        self.ink.coverage.clear();
        self.blended.clear();
        if List::ALL.iter().all(|&list| bins.at(tile.origin, list).next().is_none()) {
            return false;
        }
        self.visibility.clear(shader.pass, tile);
        self.queue.start_tile();
        self.is_simple = true;
        for list in [List::Fronts, List::Backs] {
            self.queue.fill(bins.at(tile.origin, list));
            while self.draw_slice(shader, tile).is_some() {}
        }
        self.ids.clear();
        bins.at(tile.origin, List::Ink)
            .for_each(|entries| self.ids.extend(entries.iter().map(|entry| entry.id)));
        by_draw(shader.pass, &self.ids)
            .for_each(|(placed, ids)| self.ink.draw(&placed, ids, &self.visibility));
        true
    }

    /// Enters the queue's next slice in the z-buffer, if it has one.
    fn draw_slice(&mut self, shader: &Shader, tile: Tile) -> Option<()> {
        let (pass, [mut clusters, mut singles]) = (shader.pass, self.queue.take(&self.visibility)?);
        while let Some(&first) = clusters.iter().take(1).chain(singles.first()).min() {
            let placed = Placed::new(pass, pass.stage.draw_of(first));
            let [clusters, singles] = [&mut clusters, &mut singles]
                .map(|ids| ids.split_off(..placed.draw.leading(ids)).unwrap_or_default());
            let surface = pass.stage.surface_of(placed.draw);
            self.is_simple &= shader.manner(&placed).suits_blocks();
            let (ids, is_solid) = (&mut self.ids, surface.opacity == Opacity::Solid);
            ids.clear();
            for &cluster in clusters.iter().filter(|&&cluster| !is_solid || placed.meshlet(cluster).is_none())
            {
                ids.extend(placed.triangles_of(cluster));
            }
            ids.extend_from_slice(singles);
            if is_solid {
                self.visibility.draw(&mut self.scratch, &placed, Ids { meshlets: clusters, singles: ids });
                continue;
            }
            if surface.opacity == Opacity::Blended
                && matches!(pass.purpose, Purpose::Picture | Purpose::BehindGlass | Purpose::Reflection)
            {
                self.blended.extend_from_slice(ids);
                if !surface.is_solid_in_places() {
                    continue;
                }
            }
            for ids in ids.chunks(CUT_OUTS_AT_ONCE) {
                self.fragments.clear();
                self.fragments.add_unhidden(&mut self.scratch, &placed, ids, &self.visibility, true);
                vectorized!(simd => cut_out(simd, shader, tile, &self.fragments, &mut self.visibility));
            }
        }
        Some(())
    }
}
