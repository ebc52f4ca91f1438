//! Runs the shader over a tile's fragments, and hands their colours to the canvas or the layers.

use super::canvas::{Canvas, Keeping};
use super::groups::{Group, each_its_own, for_each_batch};
use super::layers::Layers;
use crate::math::V3;
use crate::prepare::Surface;
use crate::raster::{Batch, Fragments, Tile};
use crate::shade::{Bare, Fragment, Manner, Model, Paint, Room, Shader, Triangles};
use crate::simd::{SEVERAL, Vectors, Widest, run_with, vectorized};

/// Where shaded fragments go.
pub enum Target<'a> {
    Canvas(&'a mut Canvas),
    Layers(&'a mut Layers),
}

/// Shades fragments.
pub fn shade(shader: &Shader, tile: Tile, fragments: &Fragments, mut target: Target) {
    vectorized!(simd => shade_batches(simd, shader, tile, fragments, &mut target));
    if let Target::Canvas(canvas) = target {
        canvas.unpack(fragments);
    }
}

#[inline(always)]
fn shade_batches<S: Widest<Real = R>, R: Vectors<S>>(
    simd: S,
    shader: &Shader,
    tile: Tile,
    fragments: &Fragments,
    target: &mut Target,
) {
    if fragments.count() == 0 {
        return;
    }
    let zero = simd.count_up().splat(0.0);
    let mut paints = [Paint { color: V3::grey(zero), through: V3::grey(zero) }; SEVERAL];
    let mut room = Room::new(zero);
    for_each_batch(
        zero,
        shader,
        fragments,
        #[inline(always)]
        |surface, manner, triangles, batch| {
            let job = Job { simd, shader, tile, surface, triangles, batch };
            let mut plain = V3::grey(zero);
            if let Manner::Plain = manner {
                plain = shader.plain_color(surface, &each_its_own(simd, shader, triangles));
            }
            for first in batch.fragments().step_by(SEVERAL * R::LANES) {
                let paints = &mut paints[..(batch.fragments().end - first).div_ceil(R::LANES).min(SEVERAL)];
                match manner {
                    Manner::Plain => job.each(
                        first,
                        paints,
                        #[inline(always)]
                        |group, paint| paint.color = plain.pick(group.picker),
                    ),
                    Manner::Bare(bare) => job.paint_bare(bare, first, paints, &mut room),
                    Manner::General => job.paint(first, paints),
                }
                match target {
                    Target::Canvas(canvas) => match canvas.keeping() {
                        Keeping::Bytes => job.each(
                            first,
                            paints,
                            #[inline(always)]
                            |group, paint| {
                                canvas.put_bytes(
                                    group.first,
                                    Canvas::opaque_bytes(shader, group.centres, paint.color),
                                )
                            },
                        ),
                        Keeping::Sums => job.each(
                            first,
                            paints,
                            #[inline(always)]
                            |group, paint| canvas.put_sums(shader, group.packets(), paint),
                        ),
                        Keeping::Samples => job.each(
                            first,
                            paints,
                            #[inline(always)]
                            |group, paint| canvas.put_samples(shader, group.packets(), paint),
                        ),
                    },
                    Target::Layers(layers) => job.each(
                        first,
                        paints,
                        #[inline(always)]
                        |group, paint| layers.put(batch, group.packets(), *paint),
                    ),
                }
            }
        },
    );
}

/// A batch that is being shaded.
struct Job<'a, S, R> {
    simd: S,
    shader: &'a Shader<'a>,
    tile: Tile,
    surface: &'a Surface,
    triangles: &'a Triangles<R>,
    batch: &'a Batch<'a>,
}

impl<S: Widest<Real = R>, R: Vectors<S>> Job<'_, S, R> {
    /// Does one step for a group for each of `paints`, from one of the batch's fragments on. Each step is a
    /// function of its own, so that it has the registers to itself.
    #[inline(always)]
    fn each(&self, first: usize, paints: &mut [Paint<R>], mut step: impl FnMut(&Group<S, R>, &mut Paint<R>)) {
        let Self { simd, tile, batch, .. } = *self;
        run_with(
            simd,
            #[inline(always)]
            move || {
                for (index, paint) in paints.iter_mut().enumerate() {
                    step(&Group::new(simd, tile, batch, first + index * R::LANES), paint);
                }
            },
        );
    }

    #[inline(always)]
    fn fragment(&self, group: &Group<S, R>) -> Fragment<'_, R> {
        Fragment::new(self.shader.pass.view, self.triangles, group.picker, group.centres)
    }

    /// Each case is a loop of its own, in which the others leave no trace.
    #[inline(always)]
    fn paint(&self, first: usize, paints: &mut [Paint<R>]) {
        let Self { shader, surface, triangles, .. } = *self;
        match shader.model(surface, triangles) {
            Model::Unlit => self.each(
                first,
                paints,
                #[inline(always)]
                |group, paint| *paint = shader.shade_by(Model::Unlit, surface, &self.fragment(group)),
            ),
            Model::Phong => self.each(
                first,
                paints,
                #[inline(always)]
                |group, paint| *paint = shader.shade_by(Model::Phong, surface, &self.fragment(group)),
            ),
            Model::Pbr => self.each(
                first,
                paints,
                #[inline(always)]
                |group, paint| *paint = shader.shade_by(Model::Pbr, surface, &self.fragment(group)),
            ),
        }
    }

    #[inline(always)]
    fn paint_bare(&self, bare: Bare, first: usize, paints: &mut [Paint<R>], room: &mut Room<R>) {
        self.each(
            first,
            paints,
            #[inline(always)]
            |group, _| bare.note(room, (group.first - first) / R::LANES, &self.fragment(group)),
        );
        bare.light(room, paints.len(), false);
        for (index, paint) in paints.iter_mut().enumerate() {
            paint.color = room.colors[index].saturate();
        }
    }
}
