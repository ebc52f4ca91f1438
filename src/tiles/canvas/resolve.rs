//! How a canvas becomes pixels: averaged over the samples, laid over the backdrop, inked and encoded.

use fearless_simd::prelude::*;

use super::{Canvas, Keeping, put_colors};
use crate::math::V3;
use crate::raster::{Block, Ink};
use crate::shade::{Rgba, Shader};
use crate::simd::{Int, LANES, Lanes, Mask, Real, Vectors, Wide, Widest, inlined, vectorized};
use crate::tiles::places::Places;
use crate::tiles::rgba::columns;
use crate::tiles::schedule::Window;

impl Canvas {
    /// Finishes the tile.
    pub fn resolve(&mut self, shader: &Shader, ink: &Ink, window: &mut Window<[u8; 4]>) {
        match self.keeping {
            Keeping::Bytes => self.finish_bytes(shader, ink),
            _ => vectorized!(simd => self.resolve_all(simd, shader, ink)),
        }
        window.write(self.bytes.blocks(), |block| bytemuck::cast_slice(block));
    }

    /// Here ink is opaque, and has all of a pixel or none.
    fn finish_bytes(&mut self, shader: &Shader, ink: &Ink) {
        if !ink.coverage.is_empty() {
            let ink_bytes = Self::plain_ink(shader);
            vectorized!(simd => for (bytes, Block(inked)) in self.bytes.blocks().iter_mut().zip(&ink.coverage) {
                *bytes = *simd.reals(inked).above(0.0).select(simd.int(ink_bytes), simd.ints(bytes));
            });
        }
        if self.plain.is_none() {
            vectorized!(simd => self.fill_gaps(simd, shader));
        }
    }

    /// Gives the backdrop's bytes to the pixels that have none.
    #[inline(always)]
    fn fill_gaps<S: Widest<Real = R>, R: Vectors<S>>(&mut self, simd: S, shader: &Shader) {
        let (tile, pixels, mut with_gaps) = (self.tile, &mut *self.bytes, Places::default());
        for (block, bytes) in pixels.blocks()[..tile.blocks()].iter().enumerate() {
            with_gaps.add_if(block, Mask::any(simd.ints(bytes).simd_eq(0)));
        }
        self.skies.get_or_insert_default().for_each_several::<S, R>(
            (simd, shader, tile),
            &with_gaps,
            true,
            #[inline(always)]
            |places, skies| {
                let gaps = inlined(
                    #[inline(always)]
                    |_, bytes: &[i32; LANES]| simd.ints(bytes).simd_eq(0),
                );
                if shader.shows_sky() && shader.floor.is_none() && !shader.dithers() {
                    if shader.changes_light() {
                        for sky in &mut *skies {
                            *sky = shader.expose(*sky);
                        }
                    }
                    return put_colors(shader, (places, skies), false, pixels, gaps);
                }
                for (index, &place) in places.iter().enumerate() {
                    let centres = tile.centres_of(simd, place);
                    let encoded = shader
                        .encode(centres, shader.backdrop_with(centres, skies.get(index)))
                        .bits_to_real();
                    for (part, &block) in place[..R::COUNT].iter().enumerate() {
                        let gaps = gaps(block, &pixels.blocks()[usize::from(block)]);
                        pixels.put(block, gaps, encoded.part(part));
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn resolve_all<S: Widest<Real = R>, R: Vectors<S>>(&mut self, simd: S, shader: &Shader, ink: &Ink) {
        let (tile, mut open, mut closed) = (self.tile, Places::default(), Places::default());
        if self.keeping == Keeping::Sums && shader.shows_sky() {
            for (block, sums) in self.sums.blocks()[..tile.blocks()].iter().enumerate() {
                let shows_sky = Mask::any(columns::<S, Wide<S>>(simd, [sums; 2]).alpha.below(1.0));
                open.add_if(block, shows_sky);
                closed.add_if(block, !shows_sky);
            }
        } else {
            closed = Places::of(tile);
        }
        let mut all_skies = self.skies.take().unwrap_or_default();
        for (blocks, shows_sky) in [(&open, true), (&closed, false)] {
            all_skies.for_each_several::<S, R>(
                (simd, shader, tile),
                blocks,
                shows_sky,
                #[inline(always)]
                |places, skies| {
                    for (index, &place) in places.iter().enumerate() {
                        let bytes =
                            self.resolve_place(simd, shader, skies.get(index), ink, place).bits_to_real();
                        for (part, &block) in place[..R::COUNT].iter().enumerate() {
                            self.bytes.blocks()[usize::from(block)] = *bytes.part(part).bits();
                        }
                    }
                },
            );
        }
        self.skies = Some(all_skies);
    }

    /// The bytes of one block for each vector.
    #[inline(always)]
    fn resolve_place<S: Simd, R: Vectors<S>>(
        &mut self,
        simd: S,
        shader: &Shader,
        sky: Option<&V3<R>>,
        ink: &Ink,
        place: [u8; 2],
    ) -> R::Int {
        let (centres, blocks) = (self.tile.centres_of::<S, R>(simd, place), place.map(usize::from));
        let inked = R::join(
            #[inline(always)]
            |part| simd.reals(&ink.coverage.get(blocks[part]).unwrap_or(&Block([0.0; LANES])).0),
        );
        let mut color = match self.keeping {
            Keeping::Sums => {
                let sums = self.sums.blocks();
                let model: Rgba<R> = columns(simd, [&sums[blocks[0]], &sums[blocks[1]]]);
                if let Some(bytes) = self.plain
                    && !(model.alpha + inked).above(0.0).any()
                {
                    return inked.splat(f32::from_bits(bytes as u32)).bits();
                }
                for &block in &blocks[..R::COUNT] {
                    sums[block] = [[0.0; 4]; LANES];
                }
                if model.alpha.below(1.0).any() {
                    model.over(shader.backdrop_with(centres, sky))
                } else {
                    model
                }
            }
            _ => {
                let (samples, mut means) = (shader.pass.samples, [[[0.0; 4]; LANES]; 2]);
                for (means, block) in means[..R::COUNT].iter_mut().zip(blocks) {
                    for (mean, colors) in
                        means.iter_mut().zip(self.samples[block * LANES * samples..].chunks(samples))
                    {
                        for color in colors {
                            *mean = std::array::from_fn(|k| mean[k] + color[k] * (1.0 / samples as f32));
                        }
                    }
                }
                columns(simd, means.each_ref())
            }
        };
        if !ink.coverage.is_empty() {
            let (ink, opacity) = shader.pass.stage.look.ink;
            color = shader.for_sample(V3::grey(inked * opacity).tinted(ink), inked * opacity).over(color);
        }
        shader.encode(centres, color)
    }
}
