//! Shades a one-sample tile of simple surfaces block by block. Each triangle notes its attributes in its share of
//! each block, and whole blocks are then lit, whatever triangles they are made of.

use fearless_simd::prelude::*;

use super::canvas::Canvas;
use super::groups::{each_its_own, for_each_batch};
use super::places::for_each_several;
use crate::raster::{BLOCKS, Batch, Fragments, Lattice, Share, Tile};
use crate::shade::{Bare, Fragment, GBuffer, Manner, Room, Shader, Triangles};
use crate::simd::{Lanes, OneLaneEach, Vectors, WideMask, Widest, inlined, run_with, vectorized};

/// Shades the shares of primitives none of which is [`Manner::General`].
pub fn shade_blocks(
    shader: &Shader,
    tile: Tile,
    shares: &Fragments,
    buffer: &mut GBuffer,
    canvas: &mut Canvas,
) {
    vectorized!(simd => {
        let mut rays = Lattice::default();
        rays.fill(simd, tile, #[inline(always)] |centres| shader.pass.view.ray(centres));
        Job { simd, shader, tile, rays: &rays, buffer, canvas, noted: [0; BLOCKS] }.shade(shares)
    });
}

struct Job<'a, S> {
    simd: S,
    shader: &'a Shader<'a>,
    tile: Tile,
    rays: &'a Lattice,
    buffer: &'a mut GBuffer,
    canvas: &'a mut Canvas,
    /// For each block, a bit for each pixel that waits to be lit.
    noted: [i32; BLOCKS],
}

impl<S: Widest<Real = R>, R: Vectors<S>> Job<'_, S> {
    #[inline(always)]
    fn shade(&mut self, shares: &Fragments) {
        let (shader, like) = (self.shader, self.simd.count_up());
        let (mut waiting, mut room) = (None::<Bare>, Room::new(like));
        for_each_batch(
            like,
            shader,
            shares,
            #[inline(always)]
            |surface, manner, triangles, batch| {
                let Manner::Bare(bare) = manner else {
                    let colors = shader.plain_color(surface, &each_its_own(self.simd, shader, triangles));
                    return self.fill(batch, &Canvas::opaque_bytes(shader, [like; 2], colors));
                };
                if let Some(other) = waiting.replace(bare).filter(|other| !other.is_like(&bare)) {
                    self.light(other, &mut room);
                }
                self.note(bare, triangles, batch);
            },
        );
        if let Some(bare) = waiting {
            self.light(bare, &mut room);
        }
    }

    /// Gives each share the bytes of its triangle.
    #[inline(always)]
    fn fill(&mut self, batch: &Batch, bytes: &R) {
        for share in batch.shares() {
            let (bytes, mask) =
                (self.simd.real(bytes.lane(share.primitive)), mask_of(self.simd, share.pixels));
            self.canvas.put_block(share.block, mask, bytes);
        }
    }

    #[inline(always)]
    fn note(&mut self, bare: Bare, triangles: &Triangles<R>, batch: &Batch) {
        let Self { simd, shader, tile, rays, .. } = *self;
        let (view, buffer, noted) = (shader.pass.view, &mut *self.buffer, &mut self.noted);
        let note_all = inlined(
            #[inline(always)]
            move |bare: Bare| {
                let mut shares = batch.shares();
                while let Some(first) = shares.next() {
                    let last: Share = if R::COUNT == 1 { first } else { shares.next().unwrap_or(first) };
                    let blocks = [first.block, last.block];
                    let picker = OneLaneEach(simd, [first.primitive, last.primitive]);
                    let (ray, centres) = (rays.at(simd, blocks), tile.centres_of(simd, blocks));
                    let masks = [mask_of(simd, first.pixels), mask_of(simd, last.pixels)];
                    bare.note(
                        buffer,
                        (blocks, Some(masks)),
                        &Fragment::along(view, triangles, picker, ray, centres),
                    );
                    for share in &[first, last][..R::COUNT] {
                        noted[usize::from(share.block)] |= i32::from(share.pixels);
                    }
                }
            },
        );
        run_with(
            simd,
            #[inline(always)]
            move || bare.as_constant(note_all),
        );
    }

    /// Lights the pixels that wait for it.
    #[inline(always)]
    fn light(&mut self, bare: Bare, room: &mut Room<R>) {
        let Self { simd, shader, rays, .. } = *self;
        let (buffer, canvas, noted) = (&*self.buffer, &mut *self.canvas, &self.noted);
        let light_all = inlined(
            #[inline(always)]
            move |places: &[[u8; 2]]| {
                for (index, &place) in places.iter().enumerate() {
                    room.aim(index, shader.pass.view, rays.at(simd, place));
                }
                bare.light(simd, buffer, places, room);
                for (index, place) in places.iter().enumerate() {
                    let color = room.color(index);
                    let bytes = Canvas::opaque_bytes(shader, [color.x; 2], color);
                    for (part, &block) in place[..R::COUNT].iter().enumerate() {
                        canvas.put_block(
                            block,
                            mask_of(simd, noted[usize::from(block)] as u16),
                            bytes.part(part),
                        );
                    }
                }
            },
        );
        run_with(
            simd,
            #[inline(always)]
            move || for_each_several::<S, R>(simd, noted, light_all),
        );
        self.noted = [0; BLOCKS];
    }
}

#[inline(always)]
fn mask_of<S: Simd>(simd: S, pixels: u16) -> WideMask<S> {
    WideMask::from_bitmask(simd, pixels.into())
}
