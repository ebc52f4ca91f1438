//! Where a tile's shaded fragments gather, and how they become pixels: averaged over the samples, laid over the
//! backdrop, inked and encoded.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::backdrops::{Backdrops, centres};
use super::schedule::Window;
use crate::math::{V3, v3};
use crate::raster::{BLOCKS, Block, Fragments, Ink, PIXELS, Packet, Pixels, Tile};
use crate::shade::{Paint, Rgba, Shader};
use crate::simd::{
    Int, LANES, Lanes, Mask, Real, Vectors, Widest, columns_of, inlined, interleave_four, set_bits,
    vectorized,
};

const OPAQUE: u32 = 0xff << 24;

/// How much has to be kept of each pixel. All three give the same bytes where they all apply.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Keeping {
    /// Its bytes: one fragment covers it, or none.
    #[default]
    Bytes,
    /// The sum of its fragments, each weighted by its samples.
    Sums,
    /// The colour of each sample, since layers are to be blended over them.
    Samples,
}

/// The pixels of one tile.
#[derive(Default)]
pub struct Canvas {
    tile: Tile,
    keeping: Keeping,
    /// The bytes of the backdrop, if it is one colour.
    plain: Option<i32>,
    bytes: Box<Pixels<i32>>,
    /// The bytes of each fragment, until they go to their pixels.
    packed: Vec<i32>,
    /// Zero between tiles.
    sums: Box<Pixels<[f32; 4]>>,
    samples: Vec<[f32; 4]>,
}

impl Canvas {
    /// The bytes of the backdrop where that is one colour.
    pub fn plain_backdrop(shader: &Shader) -> i32 {
        shader.encode([0.5; 2], Shader { floor: None, ..*shader }.backdrop([0.5; 2]))
    }

    /// Starts a tile, with the bytes of its backdrop if that is one colour.
    pub fn start(&mut self, shader: &Shader, tile: Tile, keeping: Keeping, plain: Option<i32>) {
        (self.tile, self.keeping, self.plain) = (tile, keeping, plain);
        match keeping {
            Keeping::Bytes => {
                self.packed.resize(PIXELS + 2 * LANES, 0);
                vectorized!(_simd => self.bytes.blocks().fill([self.plain.unwrap_or(0); LANES]))
            }
            Keeping::Sums => {}
            Keeping::Samples => {
                self.samples.resize(PIXELS * shader.pass.samples, [0.0; 4]);
                vectorized!(simd => self.lay_backdrop(simd, shader));
            }
        }
    }

    #[inline(always)]
    fn lay_backdrop<S: Widest<Real = R>, R: Vectors<S>>(&mut self, simd: S, shader: &Shader) {
        let (count, mut backdrops) = (shader.pass.samples, Backdrops::<S, R>::new(simd, shader, self.tile));
        for (group, samples) in
            self.samples[..self.tile.blocks() * LANES * count].chunks_mut(R::LANES * count).enumerate()
        {
            let backdrop = backdrops.at(group * R::COUNT, |_| true);
            for (part, samples) in samples.chunks_mut(LANES * count).enumerate() {
                samples
                    .chunks_mut(count)
                    .zip(rows(backdrop, part))
                    .for_each(|(samples, color)| samples.fill(color));
            }
        }
    }

    /// The colour and alpha of each sample of each pixel, when keeping those.
    pub fn samples_mut(&mut self) -> &mut [[f32; 4]] {
        &mut self.samples
    }

    /// What it keeps of each pixel.
    pub fn keeping(&self) -> Keeping {
        self.keeping
    }

    /// The four bytes of a colour, as the bits of each lane.
    #[inline(always)]
    pub fn opaque_bytes<R: Real>(shader: &Shader, centres: [R; 2], color: V3<R>) -> R {
        (shader.encode_color(centres, color) | color.x.splat(f32::from_bits(OPAQUE)).bits()).bits_to_real()
    }

    /// Takes the fragments from the `first` on, as [`Canvas::opaque_bytes`] gives them.
    #[inline(always)]
    pub fn put_bytes<S: Simd, R: Vectors<S>>(&mut self, first: usize, bytes: R) {
        let packed = &mut self.packed[first..][..R::LANES];
        for part in 0..R::COUNT {
            bytes.part(part).bits().store_slice(&mut packed[part * LANES..][..LANES]);
        }
    }

    /// Adds opaque fragments, a packet for each vector, to the sums of their pixels.
    #[inline(always)]
    pub fn put_sums<S: Simd, R: Vectors<S>>(
        &mut self,
        shader: &Shader,
        packets: &[Packet<S>],
        paint: &Paint<R>,
    ) {
        let (simd, color) = (packets[0].pixels.simd, rounded(shader, paint));
        let counts = R::join(
            #[inline(always)]
            |part| packets[part].samples.count_ones().to_real(),
        );
        let share = counts * (1.0 / shader.pass.samples as f32);
        let weighted = Rgba { color: color.color * share, alpha: color.alpha * share };
        let sums = &mut *self.sums;
        for (part, packet) in packets.iter().enumerate() {
            let both = (Block(*packet.pixels), Block(rows(weighted, part)));
            // Else the compiler takes each number out of its register, which costs more than a load.
            let (Block(pixels), Block(rows)) = std::hint::black_box(&both);
            for (&pixel, &row) in pixels.iter().zip(rows) {
                let sum = sums.at(pixel);
                *sum = *(f32x4::simd_from(simd, *sum) + f32x4::simd_from(simd, row));
            }
        }
    }

    /// Gives opaque fragments, a packet for each vector, to the samples that they cover.
    #[inline(always)]
    pub fn put_samples<S: Simd, R: Vectors<S>>(
        &mut self,
        shader: &Shader,
        packets: &[Packet<S>],
        paint: &Paint<R>,
    ) {
        let color = rounded(shader, paint);
        for (part, packet) in packets.iter().enumerate() {
            for (lane, row) in rows(color, part).into_iter().enumerate() {
                let first = packet.pixels[lane] as usize * shader.pass.samples;
                set_bits(packet.samples[lane] as u32).for_each(|sample| self.samples[first + sample] = row);
            }
        }
    }

    /// Finishes the tile.
    pub fn resolve(
        &mut self,
        shader: &Shader,
        fragments: &Fragments,
        ink: &Ink,
        window: &mut Window<[u8; 4]>,
    ) {
        match self.keeping {
            Keeping::Bytes => self.finish_bytes(shader, fragments, ink),
            _ => vectorized!(simd => self.resolve_all(simd, shader, ink)),
        }
        let blocks = self.bytes.blocks();
        vectorized!(simd => window.write(#[inline(always)] |block| simd.ints(&blocks[block % BLOCKS])));
    }

    /// Here ink is opaque, and has all of a pixel or none.
    fn finish_bytes(&mut self, shader: &Shader, fragments: &Fragments, ink: &Ink) {
        fragments.unpack(&self.packed, &mut self.bytes);
        if !ink.coverage.is_empty() {
            let ink_bytes =
                shader.encode([0.5; 2], shader.for_sample(V3::from(shader.pass.stage.look.ink.0), 1.0));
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
        let (blocks, mut backdrops) = (self.bytes.blocks(), Backdrops::<S, R>::new(simd, shader, self.tile));
        let has_gaps = inlined(
            #[inline(always)]
            |blocks: &[[i32; LANES]], first: usize| {
                Mask::any(
                    simd.ints(&blocks[first]).simd_eq(0)
                        | simd.ints(&blocks[first + R::COUNT - 1]).simd_eq(0),
                )
            },
        );
        for first in (0..self.tile.blocks()).step_by(R::COUNT) {
            if !has_gaps(blocks, first) {
                continue;
            }
            let backdrop = backdrops.at(
                first,
                #[inline(always)]
                |later| has_gaps(blocks, later),
            );
            let encoded = shader.encode(centres(simd, self.tile, first), backdrop).bits_to_real();
            for (part, bytes) in blocks[first..][..R::COUNT].iter_mut().enumerate() {
                *bytes = *simd.ints(bytes).simd_eq(0).select(encoded.part(part).bits(), simd.ints(bytes));
            }
        }
    }

    #[inline(always)]
    fn resolve_all<S: Widest<Real = R>, R: Vectors<S>>(&mut self, simd: S, shader: &Shader, ink: &Ink) {
        let mut backdrops = Backdrops::new(simd, shader, self.tile);
        for block in (0..self.tile.blocks()).step_by(R::COUNT) {
            let bytes = self.resolve_blocks::<S, R>(simd, shader, &mut backdrops, ink, block).bits_to_real();
            for part in 0..R::COUNT {
                self.bytes.blocks()[block + part] = *bytes.part(part).bits();
            }
        }
    }

    /// The bytes of one block for each vector, from this one on.
    #[inline(always)]
    fn resolve_blocks<S: Simd, R: Vectors<S>>(
        &mut self,
        simd: S,
        shader: &Shader,
        backdrops: &mut Backdrops<S, R>,
        ink: &Ink,
        block: usize,
    ) -> R::Int {
        let centres = centres::<S, R>(simd, self.tile, block);
        let inked = R::join(
            #[inline(always)]
            |part| simd.reals(&ink.coverage.get(block + part).unwrap_or(&Block([0.0; LANES])).0),
        );
        let mut color = match self.keeping {
            Keeping::Sums => {
                let sums = self.sums.blocks();
                let model: Rgba<R> = columns(simd, &sums[block..]);
                match self.plain {
                    Some(bytes) if !(model.alpha + inked).above(0.0).any() => {
                        return R::join(
                            #[inline(always)]
                            |_| simd.int(bytes).bits_to_real(),
                        )
                        .bits();
                    }
                    _ => sums[block..][..R::COUNT].fill([[0.0; 4]; LANES]),
                }
                let has_gaps = inlined(
                    #[inline(always)]
                    |later: usize| columns::<S, R>(simd, &sums[later..]).alpha.below(1.0).any(),
                );
                if model.alpha.below(1.0).any() { model.over(backdrops.at(block, has_gaps)) } else { model }
            }
            _ => {
                let (samples, mut means) = (shader.pass.samples, [[0.0; 4]; 2 * LANES]);
                for (mean, colors) in
                    means[..R::LANES].iter_mut().zip(self.samples[block * LANES * samples..].chunks(samples))
                {
                    for color in colors {
                        *mean = std::array::from_fn(|k| mean[k] + color[k] * (1.0 / samples as f32));
                    }
                }
                columns(simd, means.as_chunks().0)
            }
        };
        if !ink.coverage.is_empty() {
            let (ink, opacity) = shader.pass.stage.look.ink;
            color = shader.for_sample(V3::grey(inked * opacity).tinted(ink), inked * opacity).over(color);
        }
        shader.encode(centres, color)
    }
}

/// A fragment's colour, ready to be averaged. Only a mirror image fades.
#[inline(always)]
fn rounded<R: Real>(shader: &Shader, paint: &Paint<R>) -> Rgba<R> {
    shader.for_sample(
        paint.color,
        if shader.fade.is_some() { paint.through.y.complement() } else { paint.color.x.splat(1.0) },
    )
}

/// The colour and alpha of each lane of one vector, side by side.
#[inline(always)]
pub fn rows<S: Simd, R: Vectors<S>>(Rgba { color, alpha }: Rgba<R>, part: usize) -> [[f32; 4]; LANES] {
    let bits = inlined(
        #[inline(always)]
        |channel: R| channel.part(part).bits(),
    );
    let [a, b, c, d] = interleave_four([bits(color.x), bits(color.y), bits(color.z), bits(alpha)]);
    bytemuck::cast([*a, *b, *c, *d])
}

#[inline(always)]
fn columns<S: Simd, R: Vectors<S>>(simd: S, blocks: &[[[f32; 4]; LANES]]) -> Rgba<R> {
    let column = inlined(
        #[inline(always)]
        |channel: usize| {
            R::join(
                #[inline(always)]
                |part| {
                    let rows = blocks[part].as_flattened();
                    columns_of([
                        simd.reals(rows),
                        simd.reals(&rows[16..]),
                        simd.reals(&rows[32..]),
                        simd.reals(&rows[48..]),
                    ])[channel]
                },
            )
        },
    );
    Rgba { color: v3(column(0), column(1), column(2)), alpha: column(3) }
}
