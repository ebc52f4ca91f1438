//! The light of the sky behind some of a tile's blocks.

use super::places::Places;
use crate::geometry::TILE;
use crate::math::{V3, v3};
use crate::raster::{Lattice, Tile};
use crate::shade::Shader;
use crate::simd::{Lanes, Several, Simd, Vectors, Wide, run_with};
use crate::texture::{CloseUp, Sky};

/// It takes this many blocks to pay for a [`CloseUp`].
const WORTH_A_CLOSE_UP: usize = 32;

/// The memory that it takes.
#[derive(Default)]
pub struct Skies {
    close_up: CloseUp,
    centres: Lattice,
}

impl Skies {
    /// Does what [`Places::for_each_several`] does, with the light of the sky at each place if that shows and `is_wanted`.
    #[inline(always)]
    pub fn for_each_several<S: Simd, R: Vectors<S>>(
        &mut self,
        (simd, shader, tile): (S, &Shader, Tile),
        blocks: &Places,
        is_wanted: bool,
        mut visit: impl FnMut(&[[u8; 2]], &mut [V3<R>]),
    ) {
        let mut close = None;
        if is_wanted
            && blocks.count() >= WORTH_A_CLOSE_UP
            && let Some((sky, turn)) = shader.sharp_sky()
        {
            close = run_with(
                simd,
                #[inline(always)]
                || {
                    self.centres.fill(
                        simd,
                        tile,
                        #[inline(always)]
                        |centres| centres,
                    );
                    // Blocks may hang over the picture's edge.
                    self.close_up
                        .fill(simd, sky, turn, Tile { size: [TILE; 2], ..tile }.window())
                        .then_some(sky)
                },
            );
        }
        blocks.for_each_several::<S, R>(
            #[inline(always)]
            |places| {
                let mut lights = Several::new();
                if is_wanted
                    && !close.is_some_and(
                        #[inline(always)]
                        |sky| self.close_lights(simd, sky, places, &mut lights),
                    )
                {
                    shader.skies(
                        places.len(),
                        #[inline(always)]
                        |index| tile.centres_of(simd, places[index]),
                        &mut lights,
                    );
                }
                visit(places, &mut lights);
            },
        );
    }

    /// Returns whether the close-up has the light of all the places.
    #[inline(always)]
    fn close_lights<S: Simd, R: Vectors<S>>(
        &self,
        simd: S,
        sky: &Sky,
        places: &[[u8; 2]],
        lights: &mut Several<V3<R>>,
    ) -> bool {
        run_with(
            simd,
            #[inline(always)]
            move || {
                let mut first = V3::grey(simd.real(0.0));
                self.close_up.sample_several(
                    sky,
                    places.len() * R::COUNT,
                    #[inline(always)]
                    |index| {
                        self.centres.at::<S, Wide<S>>(simd, [places[index / R::COUNT][index % R::COUNT]; 2])
                    },
                    #[inline(always)]
                    |index, light| {
                        if index % R::COUNT == 0 {
                            first = light;
                        }
                        if (index + 1) % R::COUNT == 0 {
                            let [x, y, z] = R::join_all(
                                #[inline(always)]
                                |part| {
                                    let V3 { x, y, z } = [first, light][part];
                                    [x, y, z]
                                },
                            );
                            lights.push(v3(x, y, z));
                        }
                    },
                )
            },
        )
    }
}
