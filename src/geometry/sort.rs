//! Sorts one draw's primitives into the bins of the tiles that they may touch, and drops those that can cover
//! no sample.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::clip::outside;
use super::{
    DepthPlane, Key, List, Placed, ScreenTriangle, TILE, clip_line, clip_triangle, edge_function, lifted,
};
use crate::prepare::{CHUNK, Chunk, Shape};
use crate::simd::{
    Columns, LANES, Lanes, Mask, Real, Wide, WideInt, WideMask, inlined, run_with, set_bits, three,
};
use crate::view::{SUBPIXELS, ScreenPoint};

/// A cluster that is wider or taller than this many pixels would reach into too many tiles, so it is taken apart.
const LARGEST_CLUSTER: i32 = 20;
const TO_TILE: u32 = TILE.ilog2();
const LAST_PIXEL: i32 = TILE as i32 - 1;

/// Puts one draw into bins.
pub(super) struct Sorter<'a> {
    placed: &'a Placed<'a>,
    /// The bin, id and key of each entry.
    found: &'a mut Columns<3>,
    columns: i32,
    /// Where all goes but the back faces.
    list: List,
    /// The picture's left, top, right and bottom pixel.
    picture: [i32; 4],
}

impl<'a> Sorter<'a> {
    pub fn new(placed: &'a Placed, found: &'a mut Columns<3>, columns: usize) -> Self {
        let list = if placed.pass.stage.is_ink(placed.draw) { List::Ink } else { List::Fronts };
        let [right, bottom] = placed.pass.view.size.map(|side| side as i32 - 1);
        Self { placed, found, columns: columns as i32, list, picture: [0, 0, right, bottom] }
    }

    /// Adds a range of the draw's primitives; or where those are clustered, the same share of the clusters.
    #[inline(always)]
    pub fn add_all<S: Simd>(&mut self, simd: S, ids: Range<u32>) {
        let (placed, own) = (self.placed, &self.placed.draw.ids);
        if placed.chunks.is_empty() {
            return self.add_apart(simd, ids);
        }
        for index in
            (ids.start - own.start) as usize / CHUNK..((ids.end - own.start) as usize).div_ceil(CHUNK)
        {
            let (chunk, first) = (&placed.chunks[index], own.start + (index * CHUNK) as u32);
            let count = CHUNK.min((own.end - first) as usize);
            let share = |id: u32| count.min(id.saturating_sub(first) as usize) * chunk.boxes.len() / count;
            for sixteen in share(ids.start)..share(ids.end) {
                self.add_clusters(simd, chunk, first, sixteen);
            }
        }
    }

    /// Adds one sixteen of the clusters of the chunk that starts with the id `first`.
    #[inline(always)]
    fn add_clusters<S: Simd>(&mut self, simd: S, chunk: &Chunk, first: u32, sixteen: usize) {
        let (placed, places) = (self.placed, simd.lane_numbers() + (sixteen * LANES) as i32);
        let (bounds, whole, hidden) = placed.project_boxes(simd, &chunk.boxes[sixteen]);
        let (pixels, sampled) = bounds.sampled_pixels(placed.pass.samples, self.picture);
        let as_one = whole & (pixels[2] - pixels[0]).max(pixels[3] - pixels[1]).simd_lt(LARGEST_CLUSTER);
        let shown = places.simd_lt(chunk.count() as i32) & !hidden & (sampled | !whole);
        let (clusters, keys) = (places + first as i32, Key::new(bounds.nearest(), true));
        self.add_boxes(shown & as_one, simd.int(self.list as i32), clusters, keys, pixels);

        for lane in set_bits((shown & !as_one).lanes()) {
            let (cluster, is_whole) = (clusters[lane] as u32, whole.lanes() >> lane & 1 == 1);
            let ids = placed.triangles_of(cluster);
            match placed.meshlet(cluster).filter(|_| is_whole) {
                Some((meshlet, _)) => {
                    let triangles = ScreenTriangle::new(placed.project_meshlet(simd, meshlet));
                    self.add_whole(&triangles, ids.start, simd.lane_numbers().simd_lt(ids.len() as i32));
                }
                None => self.add_apart(simd, ids),
            }
        }
    }

    /// Adds primitives one by one.
    #[inline(always)]
    fn add_apart<S: Simd>(&mut self, simd: S, Range { start, end }: Range<u32>) {
        let placed = self.placed;
        run_with(
            simd,
            #[inline(always)]
            || {
                for first in (start..end).step_by(LANES) {
                    let coming = placed.corners.get((first - placed.draw.ids.start) as usize + 3 * LANES..);
                    if let Some(coming) = coming.and_then(<[_]>::first_chunk::<LANES>)
                        && placed.is_large()
                    {
                        placed.prefetch_vertices(coming.as_flattened());
                    }
                    let points = placed.view_points(&placed.corners_from(simd, first));
                    let (triangles, whole) = placed.project::<Wide<S>>(points);
                    let mut in_use = simd.lane_numbers().simd_lt((end - first) as i32);
                    if placed.draw.shape == Shape::Contours {
                        in_use &= placed.is_outline(&points, first);
                    }
                    if Mask::any(in_use & !whole) {
                        for lane in set_bits(
                            (in_use & !whole & !outside(placed.pass.view, &points, placed.radius)).lanes(),
                        ) {
                            self.add_clipped(first + lane as u32);
                        }
                    }
                    self.add_whole(&triangles, first, in_use & whole);
                }
            },
        );
    }

    /// Adds up to sixteen primitives that need no clipping, whose ids start at `first`.
    #[inline(always)]
    fn add_whole<S: Simd>(&mut self, &triangle: &ScreenTriangle<Wide<S>>, first: u32, in_use: WideMask<S>) {
        let (simd, placed) = (triangle.area.simd, self.placed);
        let ids = simd.lane_numbers() + first as i32;
        let (shape, samples) = (placed.draw.shape, placed.pass.samples);
        let (mut kept, mut bounds, mut lists) = (in_use, triangle, simd.int(self.list as i32));
        if shape == Shape::Triangles {
            kept &= placed.keeps(&triangle) & triangle.may_cover(samples, self.picture);
            lists = placed.faces_front(&triangle).select(lists, simd.int(List::Backs as i32));
        } else {
            bounds = around_stroke(placed, &triangle);
        }
        let (pixels, sampled) = bounds.sampled_pixels(samples, self.picture);
        let ([left, top, right, bottom], kept, nearest) = (pixels, kept & sampled, bounds.nearest());
        let is_small =
            (((right >> TO_TILE) - (left >> TO_TILE)) | ((bottom >> TO_TILE) - (top >> TO_TILE))).simd_le(1);
        self.add_boxes(kept & is_small, lists, ids, Key::new(nearest, false), pixels);
        for lane in set_bits((kept & !is_small).lanes()) {
            let piece = ScreenTriangle::new(three(
                #[inline(always)]
                |k| triangle.corners[k].lane(lane),
            ));
            let pixels = [left[lane], top[lane], right[lane], bottom[lane]];
            let test = nearness_in(placed, &piece, nearest[lane]);
            self.add_large(lists[lane], ids[lane] as u32, pixels, test);
        }
    }

    /// Adds entries to all the tiles that their boxes of pixels touch, one tile of each at a time.
    #[inline(always)]
    fn add_boxes<S: Simd>(
        &mut self,
        mut lanes: WideMask<S>,
        lists: WideInt<S>,
        ids: WideInt<S>,
        keys: Key<Wide<S>>,
        [left, top, right, bottom]: [WideInt<S>; 4],
    ) {
        let (mut x, mut y) = (left, top);
        while Mask::any(lanes) {
            let (x_end, y_end) = ((x | LAST_PIXEL).min(right), (y | LAST_PIXEL).min(bottom));
            let bins = ((y >> TO_TILE) * self.columns + (x >> TO_TILE)) * List::ALL.len() as i32 + lists;
            self.found.append_where(lanes, [bins, ids, keys.within([x, y, x_end, y_end]).0]);
            let ends_row = x_end.simd_eq(right);
            lanes &= !(ends_row & y_end.simd_eq(bottom));
            (x, y) = (ends_row.select(left, x_end + 1), ends_row.select(y_end + 1, y));
        }
    }

    /// The pieces of a clipped primitive are added as one, since a tile cuts them again.
    #[cold]
    fn add_clipped(&mut self, id: u32) {
        let (placed, [.., last_column, last_row]) = (self.placed, self.picture);
        let (view, corners) = (placed.pass.view, placed.primitive(id));
        let pieces: Vec<_> = match placed.draw.shape {
            Shape::Triangles => clip_triangle(view, corners).filter(|piece| placed.keeps(piece)).collect(),
            _ => Vec::from_iter(
                clip_line(view, [corners[0], corners[1]])
                    .map(|[from, to]| ScreenTriangle::new([from, to, to])),
            ),
        };
        let (mut nearness, mut pixels) = (f32::MIN, [i32::MAX, i32::MAX, -1, -1]);
        for piece in &pieces {
            let piece =
                if placed.draw.shape == Shape::Triangles { *piece } else { around_stroke(placed, piece) };
            let [left, top, right, bottom] = piece.bounds().map(|subpixels| subpixels as i32 >> 8);
            pixels = [
                left.clamp(0, pixels[0]),
                top.clamp(0, pixels[1]),
                right.clamp(pixels[2], last_column),
                bottom.clamp(pixels[3], last_row),
            ];
            nearness = piece.nearest().greater(nearness);
        }
        if pixels[0] <= pixels[2] && pixels[1] <= pixels[3] {
            let tests: Vec<_> = pieces.iter().map(|piece| nearness_in(placed, piece, nearness)).collect();
            let nearest_in = |within| tests.iter().filter_map(|test| test(within)).reduce(f32::max);
            self.add_large(self.list as i32, id, pixels, nearest_in);
        }
    }

    /// A long diagonal primitive touches few of the tiles in its box, and a tilted one is far away in most. This adds
    /// it to each tile for whose part of the box `nearness_in` gives a nearness.
    #[inline(always)]
    fn add_large(
        &mut self,
        list: i32,
        id: u32,
        [left, top, right, bottom]: [i32; 4],
        nearness_in: impl Fn([i32; 4]) -> Option<f32>,
    ) {
        for row in top >> TO_TILE..(bottom >> TO_TILE) + 1 {
            for column in left >> TO_TILE..(right >> TO_TILE) + 1 {
                let [x, y] = [column << TO_TILE, row << TO_TILE];
                let within = [left.max(x), top.max(y), right.min(x + LAST_PIXEL), bottom.min(y + LAST_PIXEL)];
                if let Some(nearness) = nearness_in(within) {
                    let bin = (row * self.columns + column) * List::ALL.len() as i32 + list;
                    self.found
                        .extend([[bin, id as i32, Key::new(nearness, false).within(within).0]].into_iter());
                }
            }
        }
    }
}

/// Tells whether a primitive may touch a box of pixels, and if so how near it may be there.
#[inline(always)]
fn nearness_in(
    placed: &Placed,
    piece: &ScreenTriangle<f32>,
    nearest: f32,
) -> impl Fn([i32; 4]) -> Option<f32> + use<> {
    let [a, b, c] = piece.corners;
    let edges = match placed.draw.shape {
        Shape::Triangles if piece.area < 0.0 => [(a, c), (c, b), (b, a)],
        Shape::Triangles => [(a, b), (b, c), (c, a)],
        _ => [(a, b), (b, a), (b, a)],
    };
    let plane = (placed.draw.shape == Shape::Triangles).then(|| placed.depth_plane(piece));
    let reach = ((placed.radius + 1.0) * SUBPIXELS) as i64;
    inlined(
        #[inline(always)]
        move |[left, top, right, bottom]: [i32; 4]| {
            let centre = |is_rightmost: bool, is_lowest: bool| {
                [if is_rightmost { right } else { left }, if is_lowest { bottom } else { top }]
                    .map(|pixel| i64::from(pixel) * 256 + 128)
            };
            let reaches = |(from, to): (ScreenPoint<f32>, ScreenPoint<f32>)| {
                let slack = ((to.x - from.x).abs() + (to.y - from.y).abs()) as i64 * reach;
                edge_function(from, to, centre(to.y < from.y, to.x > from.x)) + slack >= 0
            };
            // Rounding never changes an order, so no sample of the box comes out nearer than its nearest corner.
            let at_corner = |plane: DepthPlane<f32>| {
                let [across, down] = plane.slope.map(|slope| slope * (SUBPIXELS / 2.0));
                plane.at(centre(across > 0.0, down > 0.0).map(|place| place as f32))
                    + (across.abs() + down.abs())
            };
            edges
                .into_iter()
                .all(reaches)
                .then(|| plane.map_or(nearest, |plane| at_corner(plane).lesser(nearest)))
        },
    )
}

/// A triangle whose box is that of a stroke, with a pixel to spare for its soft edge, and room for rounding in depth.
#[inline(always)]
fn around_stroke<R: Real>(placed: &Placed, stroke: &ScreenTriangle<R>) -> ScreenTriangle<R> {
    let ([from, to, _], reach) = (stroke.corners, (placed.radius + 1.0) * SUBPIXELS);
    let nearness = lifted(placed, ScreenPoint { nearness: stroke.nearest(), ..from }).nearness
        + (from.nearness.abs() + to.nearness.abs()) * 1e-6;
    let low = ScreenPoint { x: from.x.lesser(to.x) - reach, y: from.y.lesser(to.y) - reach, nearness };
    let high = ScreenPoint { x: from.x.greater(to.x) + reach, y: from.y.greater(to.y) + reach, nearness };
    ScreenTriangle { corners: [low, high, high], ..*stroke }
}
