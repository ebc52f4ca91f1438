//! Runs the shader over a tile's fragments, and hands their colours to the canvas or the layers.

use super::canvas::{Canvas, Keeping};
use super::groups::{Group, for_each_batch};
use super::layers::Layers;
use crate::math::V3;
use crate::prepare::Surface;
use crate::raster::{Batch, Fragments, Tile};
use crate::shade::{Fragment, Model, Paint, Shader, Triangles};
use crate::simd::{Real, SEVERAL, Vectors, Widest, inlined, run_with, vectorized};

/// Where shaded fragments go.
pub enum Target<'a> {
    Canvas(&'a mut Canvas),
    Layers(&'a mut Layers),
}

/// Shades fragments.
pub fn shade(shader: &Shader, tile: Tile, fragments: &Fragments, mut target: Target) {
    vectorized!(simd => shade_batches(simd, shader, tile, fragments, &mut target));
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
    for_each_batch(
        zero,
        shader,
        fragments,
        #[inline(always)]
        |surface, triangles, batch| {
            let job = Job { simd, shader, tile, surface, triangles, batch };
            let plain = if shader.is_plain(surface, triangles) { Some(job.plain_colors()) } else { None };
            if let (Some(colors), Target::Canvas(canvas)) = (&plain, &mut *target)
                && canvas.keeping() == Keeping::Bytes
                && !shader.dithers()
            {
                let bytes = Canvas::opaque_bytes(shader, [zero; 2], *colors);
                for first in batch.fragments().step_by(R::LANES) {
                    let group = Group::new(simd, tile, batch, first);
                    canvas.put_bytes(first, bytes.pick(group.picker));
                }
                return;
            }
            for first in batch.fragments().step_by(SEVERAL * R::LANES) {
                let paints = &mut paints[..(batch.fragments().end - first).div_ceil(R::LANES).min(SEVERAL)];
                match &plain {
                    Some(colors) => job.each(
                        first,
                        paints,
                        #[inline(always)]
                        |group, paint| paint.color = colors.pick(group.picker),
                    ),
                    None => job.paint(first, paints),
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
        let Self { simd, shader, tile, surface, triangles, batch } = *self;
        let fragment = inlined(
            #[inline(always)]
            move |index: usize| self.fragment(&Group::new(simd, tile, batch, first + index * R::LANES)),
        );
        let is_bare = shader.is_bare(surface, triangles);
        match shader.model(surface, triangles) {
            Model::Phong if is_bare && !triangles.are_tinted(surface) && !shader.mirrors(surface) => self
                .each(
                    first,
                    paints,
                    #[inline(always)]
                    |group, paint| paint.color = shader.untinted(surface, &self.fragment(group)),
                ),
            Model::Phong if is_bare => run_with(
                simd,
                #[inline(always)]
                move || shader.shade_bare(surface, fragment, paints),
            ),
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

    /// A triangle of one colour is shaded once, and its pixels pick that colour.
    #[inline(always)]
    fn plain_colors(&self) -> V3<R> {
        let (shader, numbers) = (self.shader, self.simd.count_up());
        let each_its_own = R::picker(
            #[inline(always)]
            |part| numbers.part(part).truncate(),
        );
        let fragment = Fragment::new(shader.pass.view, self.triangles, each_its_own, [numbers; 2]);
        shader.plain_color(self.surface, &fragment)
    }
}
