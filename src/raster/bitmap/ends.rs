//! The pixels that a mesh's lines run between.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::geometry::Placed;
use crate::simd::{LANES, Lanes, Real, Wide, WideInt, vectorized};

/// The pixel of each vertex of a mesh, with its row in the upper half; negative where the vertex is out of view.
pub struct Ends(Vec<[[i32; LANES]; LANES]>);

impl Ends {
    /// Projects each vertex once, though about six lines meet there.
    pub fn new(placed: &Placed) -> Self {
        let sixteens = placed.vertex_count().div_ceil(LANES);
        let groups = (0..sixteens).into_par_iter().step_by(LANES).with_min_len(4).map(|first| {
            let mut pixels = [[0; LANES]; LANES];
            vectorized!(simd => for (sixteen, pixels) in (first..sixteens).zip(&mut pixels) {
                *pixels = *Self::of(placed, simd.lane_numbers() + (sixteen * LANES) as i32);
            });
            pixels
        });
        Self(groups.collect())
    }

    /// Those of all vertices, and a few spare ones.
    #[inline(always)]
    pub(super) fn pixels(&self) -> &[i32] {
        self.0.as_flattened().as_flattened()
    }

    #[inline(always)]
    fn of<S: Simd>(placed: &Placed, vertices: WideInt<S>) -> WideInt<S> {
        let (view, point) = (placed.pass.view, placed.view_point::<Wide<S>>(&vertices));
        let screen = view.project(point);
        let [x, y] = [screen.x.truncate() >> 8, screen.y.truncate() >> 8];
        let is_inside = (x | y).simd_ge(0) & x.simd_lt(view.size[0] as i32) & y.simd_lt(view.size[1] as i32);
        let is_seen = view.holds(point, screen) & is_inside & screen.nearness.above(view.far_nearness);
        is_seen.select(x | y << 16, x.simd.int(-1))
    }
}
