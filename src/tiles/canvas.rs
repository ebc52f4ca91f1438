//! Where a tile's shaded fragments gather.

mod resolve;

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::places::Places;
use super::rgba::rows;
use super::skies::Skies;
use crate::math::V3;
use crate::raster::{Block, Fragments, PIXELS, Packet, Pixels, Tile};
use crate::shade::{Paint, Rgba, Shader};
use crate::simd::{Int, LANES, Real, Vectors, WideMask, Widest, set_bits, vectorized};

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
    skies: Option<Box<Skies>>,
}

impl Canvas {
    /// The bytes of the backdrop where that is one colour.
    pub fn plain_backdrop(shader: &Shader) -> i32 {
        shader.encode([0.5; 2], Shader { floor: None, ..*shader }.backdrop([0.5; 2]))
    }

    /// Whether ink gives each pixel that it fills the same bytes.
    pub fn takes_plain_ink(shader: &Shader) -> bool {
        shader.pass.stage.look.ink.1 >= 1.0 && !shader.dithers()
    }

    /// Those bytes.
    pub fn plain_ink(shader: &Shader) -> i32 {
        shader.encode([0.5; 2], shader.for_sample(V3::from(shader.pass.stage.look.ink.0), 1.0))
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
        let (tile, count) = (self.tile, shader.pass.samples);
        self.skies.get_or_insert_default().for_each_several::<S, R>(
            (simd, shader, tile),
            &Places::of(tile),
            true,
            #[inline(always)]
            |places, skies| {
                for (index, &place) in places.iter().enumerate() {
                    let backdrop = shader.backdrop_with(tile.centres_of(simd, place), skies.get(index));
                    for (part, &block) in place[..R::COUNT].iter().enumerate() {
                        let pixels = self.samples[usize::from(block) * LANES * count..].chunks_mut(count);
                        pixels.zip(rows(backdrop, part)).for_each(|(samples, color)| samples.fill(color));
                    }
                }
            },
        );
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

    /// Moves the bytes of [`Canvas::put_bytes`] to their pixels.
    pub fn unpack(&mut self, fragments: &Fragments) {
        if self.keeping == Keeping::Bytes {
            fragments.unpack(&self.packed, &mut self.bytes);
        }
    }

    /// The bytes, to be written block by block.
    #[inline(always)]
    pub fn blocks(&mut self) -> &mut Pixels<i32> {
        &mut self.bytes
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
}

/// Gives the pixels that `chosen` names in each block of some places their opaque colour, with no dither.
#[inline(always)]
pub fn put_colors<S: Simd, R: Vectors<S>>(
    shader: &Shader,
    (places, colors): (&[[u8; 2]], &mut [V3<R>]),
    is_grey: bool,
    pixels: &mut Pixels<i32>,
    chosen: impl Fn(u8, &[i32; LANES]) -> WideMask<S>,
) {
    colors[0].x.outlined(
        #[inline(always)]
        move || {
            shader.encode_channels(
                colors,
                #[inline(always)]
                |color| &mut color.x,
            );
            if !is_grey {
                shader.encode_channels(
                    colors,
                    #[inline(always)]
                    |color| &mut color.y,
                );
                shader.encode_channels(
                    colors,
                    #[inline(always)]
                    |color| &mut color.z,
                );
            }
            for (place, &V3 { x: red, y, z }) in places.iter().zip(&*colors) {
                let [green, blue] = if is_grey { [red; 2] } else { [y, z] };
                let bytes =
                    ((red.bits() | green.bits() << 8 | blue.bits() << 16) + OPAQUE as i32).bits_to_real();
                for (part, &block) in place[..R::COUNT].iter().enumerate() {
                    let chosen = chosen(block, &pixels.blocks()[usize::from(block)]);
                    pixels.put(block, chosen, bytes.part(part));
                }
            }
        },
    );
}

/// A fragment's colour, ready to be averaged. Only a mirror image fades.
#[inline(always)]
fn rounded<R: Real>(shader: &Shader, paint: &Paint<R>) -> Rgba<R> {
    shader.for_sample(
        paint.color,
        if shader.fade.is_some() { paint.through.y.complement() } else { paint.color.x.splat(1.0) },
    )
}
