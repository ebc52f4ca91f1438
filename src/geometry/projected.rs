//! The vertex stage of a tile: ids in, corners on the screen out.

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

use super::Placed;
use crate::prepare::{Meshlet, Shape};
use crate::simd::{LANES, Lanes, Mask, Real, Wide, WideInt, WideMask, prefetch, shuffled, three};
use crate::view::ScreenPoint;

/// How many sixteens go through each short loop together.
pub const STRETCH: usize = 4;

/// The indices of the vertices of each sixteen of a stretch.
type Indices<S> = [[WideInt<S>; 3]; STRETCH];

/// Sixteen primitives on the screen.
#[derive(Clone, Copy)]
pub struct Projected<S: Simd> {
    /// Of a line only the first two count, and of a point one.
    pub corners: [ScreenPoint<Wide<S>>; 3],
    /// Those that need no clipping.
    pub whole: WideMask<S>,
}

impl Placed<'_> {
    /// Transforms and projects primitives, and visits each stretch with their ids. A scan's corners and vertices lie
    /// all over memory, so each is asked for well before its turn.
    #[inline(always)]
    pub fn for_each_stretch<S: Simd>(
        &self,
        simd: S,
        ids: &[u32],
        mut visit: impl FnMut(&[u32], &[Projected<S>]),
    ) {
        let stretch = |k: usize| ids.chunks(STRETCH * LANES).nth(k).unwrap_or_default();
        let (zero, mut indices) = (simd.real(0.0), [[[simd.int(0); 3]; STRETCH]; 2]);
        let corners = [ScreenPoint { x: zero, y: zero, nearness: zero }; 3];
        let mut projected = [Projected { corners, whole: zero.above(0.0) }; STRETCH];
        for k in 0..=ids.len().div_ceil(STRETCH * LANES) {
            self.prefetch_corners(stretch(k + 2));
            self.read_corners(simd, stretch(k), &mut indices[k % 2]);
            if let Some(k) = k.checked_sub(1) {
                let projected = &mut projected[..stretch(k).len().div_ceil(LANES)];
                self.project_all(simd, &indices[k % 2], projected);
                visit(stretch(k), projected);
            }
        }
    }

    /// The corners of a meshlet's triangles, none of which may need clipping.
    #[inline(always)]
    pub fn project_meshlet<S: Simd>(&self, simd: S, meshlet: &Meshlet) -> [ScreenPoint<Wide<S>>; 3] {
        corners_of(meshlet, self.pass.view.project(self.in_view(meshlet.vertices(simd))))
    }

    /// Projects those of some clusters that have a meshlet, and visits each stretch with the ids of their triangles.
    #[inline(always)]
    pub fn for_each_stretch_of_meshlets<S: Simd>(
        &self,
        simd: S,
        clusters: &[u32],
        mut visit: impl FnMut(&[WideInt<S>], &[Projected<S>]),
    ) {
        let mut meshlets = clusters.iter().filter_map(|&cluster| self.meshlet(cluster));
        let mut coming = meshlets.clone();
        coming.by_ref().take(2 * STRETCH).for_each(|(meshlet, _)| meshlet.prefetch());
        let zero = simd.real(0.0);
        let mut projected = [Projected {
            corners: [ScreenPoint { x: zero, y: zero, nearness: zero }; 3],
            whole: zero.below(1.0),
        }; STRETCH];
        loop {
            let (mut ids, mut stretch) = (ArrayVec::<_, STRETCH>::new(), ArrayVec::<_, STRETCH>::new());
            for (meshlet, first) in meshlets.by_ref().take(STRETCH) {
                ids.push(simd.lane_numbers() + (first + meshlet.first()) as i32);
                stretch.push((meshlet, self.pass.view.project(self.in_view(meshlet.vertices(simd)))));
                if let Some((meshlet, _)) = coming.next() {
                    meshlet.prefetch();
                }
            }
            if ids.is_empty() {
                return;
            }
            for (sixteen, &(meshlet, vertices)) in projected.iter_mut().zip(&stretch) {
                sixteen.corners = corners_of(meshlet, vertices);
            }
            visit(&ids, &projected[..ids.len()]);
        }
    }

    /// How many different corners each primitive has.
    #[inline(always)]
    fn corner_count(&self) -> usize {
        match self.draw.shape {
            Shape::Triangles => 3,
            Shape::Points => 1,
            _ => 2,
        }
    }

    #[inline(always)]
    fn prefetch_corners(&self, ids: &[u32]) {
        for ids in ids.as_chunks::<LANES>().0 {
            let ask = |id: &u32| prefetch(self.corners, id - self.draw.ids.start);
            // Those of sixteen in a row lie in at most four cache lines.
            match ids[LANES - 1] == ids[0] + 15 || !self.is_large() {
                true => [ids[0], ids[5], ids[10], ids[15]].iter().for_each(ask),
                false => ids.iter().for_each(ask),
            }
        }
    }

    /// Reads the corners of a stretch, and asks for their vertices.
    #[inline(always)]
    fn read_corners<S: Simd>(&self, simd: S, ids: &[u32], indices: &mut Indices<S>) {
        let zero = simd.real(0.0);
        for (corners, ids) in indices.iter_mut().zip(ids.chunks(LANES)) {
            *corners =
                match zero.load_ints(ids).simd_eq(simd.lane_numbers() + ids[0] as i32).lanes() == 0xffff {
                    true => self.corners_from(simd, ids[0]),
                    false => Self::corners_in::<Wide<S>>(self.corners, self.places(zero, ids)),
                };
            if self.is_large() {
                for indices in &corners[..self.corner_count()] {
                    self.prefetch_vertices(bytemuck::cast_slice(&**indices));
                }
            }
        }
    }

    #[inline(always)]
    fn project_all<S: Simd>(&self, simd: S, indices: &Indices<S>, projected: &mut [Projected<S>]) {
        for sixteen in projected.iter_mut() {
            sixteen.whole = simd.splat_mask32x16(true);
        }
        for corner in 0..self.corner_count() {
            for (sixteen, indices) in projected.iter_mut().zip(indices) {
                let point = self.view_point::<Wide<S>>(&indices[corner]);
                let screen = self.pass.view.project(point);
                sixteen.corners[corner] = screen;
                sixteen.whole &= self.pass.view.holds(point, screen);
            }
        }
    }
}

/// Hands a meshlet's vertices to the corners of its triangles.
#[inline(always)]
fn corners_of<S: Simd>(
    meshlet: &Meshlet,
    ScreenPoint { x, y, nearness }: ScreenPoint<Wide<S>>,
) -> [ScreenPoint<Wide<S>>; 3] {
    three(
        #[inline(always)]
        |corner| {
            let index = meshlet.corner(x.simd, corner);
            ScreenPoint { x: shuffled(x, index), y: shuffled(y, index), nearness: shuffled(nearness, index) }
        },
    )
}
