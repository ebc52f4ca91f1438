//! Shades a one-sample tile of simple surfaces block by block, straight from the z-buffer. Each primitive that has won
//! a pixel goes into a [`Table`], and each pixel looks its own up. So many cost little more than one.

use fearless_simd::prelude::*;

use super::canvas::{Canvas, put_colors};
use super::groups::{by_draw, each_its_own, prefetch_vertices};
use super::table::Table;
use super::waiting::Waiting;
use crate::geometry::Placed;
use crate::raster::{Lattice, Tile, Visibility, Win};
use crate::shade::{Bare, Manner, Room, Shader, Triangles};
use crate::simd::{Lanes, Vectors, Widest, run_with, vectorized};

/// The memory that it takes.
#[derive(Default)]
pub struct Blocks {
    table: Table,
    waiting: Box<Waiting>,
    /// The slots of one draw that have won, and their ids.
    winners: [Vec<u32>; 2],
    rays: Lattice,
}

impl Blocks {
    /// The table of a tile with more slots would not stay in the cache.
    pub const MOST_SLOTS: usize = 1 << 14;

    /// Shades a tile all of whose draws [suit it](Manner::suits_blocks).
    pub fn shade(&mut self, shader: &Shader, tile: Tile, visibility: &Visibility, canvas: &mut Canvas) {
        self.table.reserve(visibility.ids().len());
        vectorized!(simd => Job { simd, shader, tile, visibility, memory: self, canvas }.shade());
    }
}

struct Job<'a, S> {
    simd: S,
    shader: &'a Shader<'a>,
    tile: Tile,
    visibility: &'a Visibility,
    memory: &'a mut Blocks,
    canvas: &'a mut Canvas,
}

impl<S: Widest<Real = R>, R: Vectors<S>> Job<'_, S> {
    #[inline(always)]
    fn shade(&mut self) {
        let (shader, like, mut wins) = (self.shader, self.simd.count_up(), self.visibility.wins());
        let mut triangles = Triangles::new(like);
        let mut room = None;
        let (mut unlit, mut end) = (None::<Bare>, 1);
        for (placed, ids) in by_draw(shader.pass, &self.visibility.ids()[1..]) {
            let (manner, slots) = (shader.manner(&placed), end..end + ids.len() as i32);
            end = slots.end;
            let own = wins.split_off(..wins.partition_point(|win| win.slot < end)).unwrap_or_default();
            self.enter(&placed, manner, own, &mut triangles);
            // Instances share a surface, and are lit together.
            if let Some(bare) =
                unlit.take_if(|unlit| !matches!(manner, Manner::Bare(bare) if bare.is_like(unlit)))
            {
                self.light(bare, &mut room);
            }
            match manner {
                Manner::Bare(bare) => {
                    self.memory.waiting.add(slots, own);
                    unlit = Some(bare);
                }
                _ => self.fill(own),
            }
        }
        if let Some(bare) = unlit {
            self.light(bare, &mut room);
        }
    }

    /// Puts the primitives of one draw that have won into the table.
    #[inline(always)]
    fn enter(&mut self, placed: &Placed, manner: Manner, wins: &[Win], triangles: &mut Triangles<R>) {
        let (shader, Blocks { table, winners: [slots, ids], .. }) = (self.shader, &mut *self.memory);
        list_winners(wins, slots);
        ids.clear();
        ids.extend(slots.iter().map(|&slot| self.visibility.ids()[slot as usize]));
        triangles.start_draw(placed, manner);
        for (index, slots) in slots.chunks(R::LANES).enumerate() {
            let (ids, coming) = ids[index * R::LANES..].split_at(slots.len());
            triangles.load(shader, placed, ids);
            prefetch_vertices(placed, coming, R::LANES);
            if let Manner::Bare(bare) = manner {
                table.set_normals(slots, &triangles.normal_planes);
                if bare.has_map() {
                    table.set_uvs(slots, &triangles.uv_planes);
                }
            } else {
                let surface = shader.pass.stage.surface_of(placed.draw);
                let colors = shader.plain_color(surface, &each_its_own(self.simd, shader, triangles));
                table.set_bytes(slots, &Canvas::opaque_bytes(shader, [colors.x; 2], colors));
            }
        }
    }

    /// Gives plain primitives the pixels that they have kept.
    #[inline(always)]
    fn fill(&mut self, wins: &[Win]) {
        let (simd, owners, table) = (self.simd, self.visibility.owners(), &self.memory.table);
        let canvas = &mut *self.canvas;
        run_with(
            simd,
            #[inline(always)]
            move || {
                let (pixels, bytes) = (canvas.blocks(), table.bytes());
                for &Win { slot, block } in wins {
                    let kept = simd.ints(&owners[usize::from(block)].0).simd_eq(slot);
                    pixels.put(block, kept, simd.real(bytes[slot as usize]));
                }
            },
        );
    }

    /// Lights the pixels that wait for it.
    #[inline(always)]
    fn light(&mut self, bare: Bare, room: &mut Option<Room<R>>) {
        let (simd, shader, Blocks { table, waiting, rays, .. }) = (self.simd, self.shader, &mut *self.memory);
        let (canvas, owners, view) = (&mut *self.canvas, self.visibility.owners(), shader.pass.view);
        let (is_grey, tile) = (bare.is_grey(), self.tile);
        run_with(
            simd,
            #[inline(always)]
            move || {
                let room = room.get_or_insert_with(
                    #[inline(always)]
                    || {
                        rays.fill(
                            simd,
                            tile,
                            #[inline(always)]
                            |centres| view.ray(centres),
                        );
                        Room::new(simd.count_up())
                    },
                );
                waiting.for_each_several::<S, R>(
                    simd,
                    owners,
                    #[inline(always)]
                    |blocks| {
                        for (index, &place) in blocks.places.iter().enumerate() {
                            room.aim(index, view, rays.at(simd, place));
                        }
                        table.normals(simd, blocks, rays, &mut room.normals);
                        if bare.has_map() {
                            table.footprints(simd, blocks, (view, rays), &mut room.footprints);
                        }
                        bare.light(room, blocks.places.len(), is_grey);
                        let colors = (blocks.places, &mut room.colors[..blocks.places.len()]);
                        put_colors(
                            shader,
                            colors,
                            is_grey,
                            canvas.blocks(),
                            #[inline(always)]
                            |block, _| blocks.waiting(simd, block),
                        );
                    },
                )
            },
        );
    }
}

/// Lists the slot of each stretch of wins.
#[inline(never)]
fn list_winners(wins: &[Win], slots: &mut Vec<u32>) {
    slots.resize(wins.len(), 0);
    let (list, mut count, mut last) = (&mut slots[..], 0, 0);
    for &Win { slot, .. } in wins {
        list[count] = slot as u32;
        (count, last) = (count + usize::from(slot != last), slot);
    }
    slots.truncate(count);
}
