//! A draw in front of a camera: its primitives are transformed, projected and culled here.

use std::ops::Range;

use glam::{DMat3, Mat3, Vec3};

use super::{DepthPlane, Pass, Purpose, ScreenTriangle, clip};
use crate::math::V3;
use crate::options::Cull;
use crate::prepare::{Boxes, CHUNK, Chunk, Draw, Meshlet, Shape};
use crate::simd::{Int, LANES, Lanes, Mask, Real, Simd, Wide, WideInt, WideMask, prefetch};
use crate::view::{ScreenPoint, ViewPoint};

/// About as many vertices as a core's own cache holds.
const CACHED_VERTICES: usize = 200_000;

/// A draw as one pass sees it.
pub struct Placed<'a> {
    /// The pass.
    pub pass: Pass<'a>,
    /// The draw.
    pub draw: &'a Draw,
    /// The corners of its primitives.
    pub corners: &'a [[u32; 3]],
    /// From the mesh's coordinates to view space, without the translation.
    pub to_view: DMat3,
    /// Whether that turns the mesh inside out, so that its front faces run clockwise.
    pub mirrored: bool,
    /// Half the width of its lines or points, in pixels.
    pub radius: f32,
    positions: &'a [Vec3],
    /// Those from its first on.
    pub(super) chunks: &'a [Chunk],
    wings: &'a [u32],
    matrix: Mat3,
    translation: Vec3,
    pub(crate) cull: Cull,
}

impl<'a> Placed<'a> {
    /// Places the draw with this index.
    pub fn new(pass: Pass<'a>, draw: usize) -> Self {
        let (stage, draw) = (pass.stage, &pass.stage.draws[draw]);
        let ((mesh, derived), look) = (stage.mesh_of(draw), &stage.look);
        let (corners, width) = match draw.shape {
            Shape::Triangles => (&mesh.triangles, 0.0),
            Shape::Lines => (&derived.lines, look.line_width),
            Shape::Points => (&derived.points, look.point_width),
            Shape::Edges => (&derived.edges, look.edge_width),
            Shape::Contours => (&derived.contours, look.edge_width),
        };
        // Joined in f64, the large translations of a far-off model and of its camera cancel.
        let to_view = pass.view.from_world * stage.to_world(draw.instance as usize);
        Self {
            pass,
            draw,
            corners: &corners[draw.first as usize..][..draw.ids.len()],
            to_view: to_view.matrix3,
            mirrored: to_view.matrix3.determinant() < 0.0,
            radius: width / 2.0 * (pass.view.size[1] as f32 / look.size[1] as f32),
            positions: &mesh.positions,
            chunks: draw.first_chunk.map_or(&[], |first| &stage.chunks[first as usize..]),
            wings: &derived.contour_wings,
            matrix: to_view.matrix3.as_mat3(),
            translation: to_view.translation.as_vec3(),
            cull: if pass.purpose == Purpose::Footprint { Cull::None } else { draw.cull },
        }
    }

    /// The corners of the primitives at some places in a table that starts with the draw's first.
    #[inline(always)]
    pub fn corners_in<R: Real>(table: &[[u32; 3]], places: R::Int) -> [R::Int; 3] {
        let [a, b, c]: [R; 3] = places.gather_rows(bytemuck::cast_slice(table));
        [a.bits(), b.bits(), c.bits()]
    }

    /// The corners of sixteen primitives whose ids follow one another, as their numbers then do in memory.
    #[inline(always)]
    pub fn corners_from<S: Simd>(&self, simd: S, first: u32) -> [WideInt<S>; 3] {
        let place = (first - self.draw.ids.start) as usize;
        let Some(rows) = self.corners[place..].first_chunk::<LANES>() else {
            return simd.real(0.0).outlined(
                #[inline(always)]
                || Self::corners_in::<Wide<S>>(self.corners, simd.lane_numbers() + place as i32),
            );
        };
        let cells: &[f32] = bytemuck::cast_slice(rows);
        let [a, b, c, _] = simd.real(0.0).load_rows(
            #[inline(always)]
            // Four numbers are one load, but the last fourth would lie in a cache line that nobody has asked for.
            |lane| [cells[3 * lane], cells[3 * lane + 1], cells[3 * lane + 2], cells[(3 * lane + 3).min(47)]],
        );
        [a.bits(), b.bits(), c.bits()]
    }

    /// The place of each of the first ids among the draw's. Spare lanes repeat the last.
    #[inline(always)]
    pub fn places<R: Real>(&self, like: R, ids: &[u32]) -> R::Int {
        like.load_ints(ids) - self.draw.ids.start as i32
    }

    /// How many vertices the mesh has.
    pub fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    /// Whether its lines, as ink, are Bresenham's pixels.
    pub fn is_thin(&self) -> bool {
        self.pass.samples == 1 && self.radius <= 0.5
    }

    /// Whether the mesh is too large for the cache, so that it pays to ask for vertices ahead of time.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.positions.len() > CACHED_VERTICES
    }

    /// Asks for some vertices.
    #[inline(always)]
    pub fn prefetch_vertices(&self, indices: &[u32]) {
        indices.iter().for_each(|&index| prefetch(self.positions, index));
    }

    /// The vertex stage: the corners of primitives in view space.
    #[inline(always)]
    pub fn view_points<R: Real>(&self, [a, b, c]: &[R::Int; 3]) -> [ViewPoint<R>; 3] {
        let first = self.view_point(a);
        if self.draw.shape == Shape::Points {
            return [first; 3];
        }
        let second = self.view_point(b);
        [
            first,
            second,
            if matches!(self.draw.shape, Shape::Lines | Shape::Edges) { second } else { self.view_point(c) },
        ]
    }

    #[inline(always)]
    pub(crate) fn view_point<R: Real>(&self, index: &R::Int) -> ViewPoint<R> {
        self.in_view(V3::gather(self.positions, index))
    }

    #[inline(always)]
    pub(super) fn in_view<R: Real>(&self, position: V3<R>) -> ViewPoint<R> {
        ViewPoint(position.moved(&self.matrix, self.translation))
    }

    /// The chunk of the cluster with an id, the cluster's place in it, and the id of its first triangle.
    #[inline(always)]
    fn chunk_of(&self, cluster: u32) -> (&'a Chunk, usize, u32) {
        let place = (cluster - self.draw.ids.start) as usize;
        (&self.chunks[place / CHUNK], place % CHUNK, cluster - (place % CHUNK) as u32)
    }

    /// The meshlet of a cluster if it has one, and the id that its places count from.
    #[inline(always)]
    pub fn meshlet(&self, cluster: u32) -> Option<(&'a Meshlet, u32)> {
        let (chunk, place, first) = self.chunk_of(cluster);
        Some((chunk.meshlets.get(place)?, first))
    }

    /// The ids of a cluster's triangles.
    #[inline(always)]
    pub fn triangles_of(&self, cluster: u32) -> Range<u32> {
        let (chunk, place, first) = self.chunk_of(cluster);
        let Range { start, end } = chunk.places(place);
        first + start..first + end
    }

    /// The corners of one primitive in view space.
    pub fn primitive(&self, id: u32) -> [ViewPoint<f32>; 3] {
        self.view_points(&Self::corners_in::<f32>(self.corners, self.places(0.0, &[id])))
    }

    /// Projects primitives. The mask says which of them need no clipping.
    #[inline(always)]
    pub fn project<R: Real>(&self, points: [ViewPoint<R>; 3]) -> (ScreenTriangle<R>, R::Mask) {
        let view = self.pass.view;
        let [a, b] = [view.project(points[0]), view.project(points[1])];
        let whole = view.holds(points[0], a) & view.holds(points[1], b);
        if self.draw.shape != Shape::Triangles {
            return (ScreenTriangle { corners: [a, b, b], area: a.x.splat(0.0) }, whole);
        }
        let c = view.project(points[2]);
        (ScreenTriangle::new([a, b, c]), whole & view.holds(points[2], c))
    }

    /// For sixteen boxes: a triangle whose box and nearness hold all of each, where that is valid since nothing needs
    /// clipping, and where one that does is out of view.
    #[inline(always)]
    pub(super) fn project_boxes<S: Simd>(
        &self,
        simd: S,
        boxes: &Boxes,
    ) -> (ScreenTriangle<Wide<S>>, WideMask<S>, WideMask<S>) {
        let (view, [low, high]) = (self.pass.view, boxes.corners(simd));
        let (half, stretch) = (low.x.splat(0.5), self.matrix.abs());
        let centre = ((low + high) * half).moved(&self.matrix, self.translation);
        // The margin is for the rounding of the vertices' own transform. Projection never changes an order.
        let margin = high.greater(-low).moved(&stretch, self.translation.abs());
        let reach = ((high - low) * half).turned(&stretch) + margin * half.splat(2e-6);
        let (low, high) = (centre - reach, centre + reach);
        let points = [low, V3 { z: high.z, ..low }, V3 { z: low.z, ..high }, high].map(ViewPoint);
        let [a, b, c, d] = [
            view.project(points[0]),
            view.project(points[1]),
            view.project(points[2]),
            view.project(points[3]),
        ];
        let whole = view.holds(points[0], a)
            & view.holds(points[1], b)
            & view.holds(points[2], c)
            & view.holds(points[3], d);
        let first = ScreenPoint { x: a.x.lesser(b.x), y: c.y.lesser(d.y), ..b };
        let last = ScreenPoint { x: c.x.greater(d.x), y: a.y.greater(b.y), ..b };
        let hidden = if Mask::any(!whole) { clip::outside(view, &points, 0.0) } else { !whole };
        (ScreenTriangle { corners: [first, last, last], area: half }, whole, hidden)
    }

    /// Where triangles show their front.
    #[inline(always)]
    pub fn faces_front<R: Real>(&self, triangle: &ScreenTriangle<R>) -> R::Mask {
        // The screen's y runs down, so counter-clockwise corners give a negative area.
        if self.mirrored { triangle.area.above(0.0) } else { triangle.area.below(0.0) }
    }

    /// Where triangles have an area, and are not culled.
    #[inline(always)]
    pub fn keeps<R: Real>(&self, triangle: &ScreenTriangle<R>) -> R::Mask {
        let (has_area, front) = (triangle.area.abs().above(0.0), self.faces_front(triangle));
        match self.cull {
            Cull::Back => front,
            Cull::Front => has_area & !front,
            Cull::None | Cull::Auto => has_area,
        }
    }

    /// The depth of triangles across the screen.
    #[inline(always)]
    pub fn depth_plane<R: Real>(&self, triangle: &ScreenTriangle<R>) -> DepthPlane<R> {
        let look = &self.pass.stage.look;
        // Surfaces step back from their own edges, so that the whole width of a line wins the depth test.
        let inked = look.edges.is_some() && self.pass.purpose == Purpose::Picture;
        DepthPlane::new(
            triangle,
            self.faces_front(triangle),
            if inked {
                look.edge_width / 2.0 + if self.pass.samples == 1 { 0.75 } else { 0.25 }
            } else {
                0.0
            },
        )
    }

    /// Where the two faces on a [`Shape::Contours`] edge lie on the same side of it, as the camera sees them.
    #[inline(always)]
    pub(crate) fn is_outline<R: Real>(&self, points: &[ViewPoint<R>; 3], first_id: u32) -> R::Mask {
        let (wings, like) = (&self.wings[(first_id - self.draw.ids.start) as usize..], points[0].0.x);
        let other = self.view_point::<R>(&like.load_ints(wings));
        let [ViewPoint(from), ViewPoint(to), ViewPoint(one)] = *points;
        let sight = if self.pass.view.perspective { from } else { V3::constant(like, Vec3::Z) };
        let across = (to - from).cross(sight).normalize();
        (across.dot(one - from) * across.dot(other.0 - from)).reaches(like.splat(0.0))
    }
}
