//! Textures that are looked up by direction: cube maps, in OpenGL's convention, and equirectangular images.

use std::f32::consts::{PI, TAU};

use glam::Mat3;
use image::DynamicImage;

use super::lookup::Lookup;
use super::{Content, Texture};
use crate::math::{V3, atan2, v3};
use crate::scene::Wrap;
use crate::simd::{Real, Several};

/// All that surrounds a scene.
#[derive(Debug)]
pub struct Sky(pub(super) Texture);

impl Sky {
    /// A sky from six equal squares, in the order +X, -X, +Y, -Y, +Z, -Z.
    pub fn from_faces(faces: &[DynamicImage; 6], content: Content) -> Self {
        let side = faces[0].width() as usize;
        let mut cube = Texture::blank(&[[side; 2]], 6, content.encoding(faces), [Wrap::Clamp; 2]);
        cube.copy_faces(faces, content);
        cube.join_faces();
        Self(cube)
    }

    /// A sky from an image with longitude across and latitude down.
    pub fn from_equirectangular(image: &DynamicImage, content: Content) -> Self {
        Self(Texture::from_image(image, content, [Wrap::Repeat, Wrap::Clamp], false))
    }

    /// How many texels span a quarter of the horizon.
    pub(super) fn resolution(&self) -> f32 {
        self.0.size()[0] / if self.0.layout.faces == 6 { 1.0 } else { 4.0 }
    }

    /// The light from a direction, which need not have length 1.
    #[inline(always)]
    pub fn sample<R: Real>(&self, direction: V3<R>) -> V3<R> {
        self.lookup(self.place(direction)).value(&self.0.layout, &self.0.texels)
    }

    /// Replaces each of [`Several`] directions, once it is turned, by the light from there.
    #[inline(always)]
    pub fn sample_several<R: Real>(&self, turn: Mat3, directions: &mut Several<V3<R>>) {
        let mut lookups = Several::new();
        for direction in &mut *directions {
            *direction = self.place(direction.turned(&turn));
        }
        for &place in &*directions {
            lookups.push(self.lookup(place));
        }
        self.0.read_all(
            &lookups,
            #[inline(always)]
            |index, light| directions[index] = light,
        );
    }

    /// Where a direction meets the image, and in z on which face.
    #[inline(always)]
    pub(super) fn place<R: Real>(&self, direction: V3<R>) -> V3<R> {
        if self.0.layout.faces == 6 {
            let (face, [u, v]) = cube_face(direction);
            return v3(u, v, face);
        }
        let V3 { x, y, z } = direction;
        v3(atan2(z, x) * (1.0 / TAU) + 0.5, atan2((x * x + z * z).sqrt(), y) * (1.0 / PI), x.splat(0.0))
    }

    #[inline(always)]
    fn lookup<R: Real>(&self, V3 { x, y, z: face }: V3<R>) -> Lookup<R> {
        Lookup::new(self.0.layout.level(x, 0), [x, y], Some(face), None)
    }
}

impl Texture {
    /// The value of a cube map in a direction, blended between the levels on either side of `level`.
    #[inline(always)]
    pub(super) fn sample_cube<R: Real>(&self, direction: V3<R>, level: R) -> V3<R> {
        level.outlined(
            #[inline(always)]
            || {
                let (face, at) = cube_face(direction);
                self.trilinear(at, Some(face), None, level)
            },
        )
    }

    /// Fills each face's border with the texels of the faces that it meets.
    fn join_faces(&mut self) {
        let (side, stride) = (self.layout.size(0)[0], self.layout.size(0)[0] + 2);
        self.fill_border(0, |[column, row]| {
            let on_face = [column, row % stride].map(|k| (k as f32 - 0.5) / side as f32);
            let (neighbour, at) = cube_face(cube_direction(row / stride, on_face));
            let [column, row] = at.map(|share| ((share * side as f32) as usize).min(side - 1) + 1);
            [column, neighbour as usize * stride + row]
        });
    }
}

/// The face that a direction points at, and where on it (OpenGL 4.6, table 8.19).
#[inline(always)]
pub(super) fn cube_face<R: Real>(V3 { x, y, z }: V3<R>) -> (R, [R; 2]) {
    let along_x = x.abs().reaches(y.abs()) & x.abs().reaches(z.abs());
    let along_y = !along_x & y.abs().reaches(z.abs());
    let major = R::select(along_x, x, R::select(along_y, y, z));
    let signed = major.splat(0.5) / major;
    let across = R::select(along_x, -z, x).times_plus(R::select(along_y, signed.abs(), signed), 0.5);
    let down = R::select(along_y, z, -y).times_plus(R::select(along_y, signed, signed.abs()), 0.5);
    let axis = R::select(along_x, x.splat(0.0), R::select(along_y, x.splat(2.0), x.splat(4.0)));
    (axis + x.splat(1.0).only(major.below(0.0)), [across, down])
}

/// The direction of a point on a face: the opposite of `cube_face`.
#[inline(always)]
pub(super) fn cube_direction<R: Real>(face: usize, [u, v]: [R; 2]) -> V3<R> {
    let (across, down, one) = (u * 2.0 - 1.0, v * 2.0 - 1.0, u.splat(1.0));
    match face {
        0 => v3(one, -down, -across),
        1 => v3(-one, -down, across),
        2 => v3(across, one, down),
        3 => v3(across, -one, -down),
        4 => v3(across, -down, one),
        _ => v3(-across, -down, -one),
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    /// Eight texels a side, each coloured by its own direction.
    fn compass() -> Sky {
        let texel = |face, x, y| {
            let towards = cube_direction(face, [x, y].map(|k: u32| (k as f32 + 0.5) / 8.0)).normalize();
            Rgb([towards.x, towards.y, towards.z].map(|c| (c * 127.0 + 128.0) as u8))
        };
        let faces = std::array::from_fn(|face| RgbImage::from_fn(8, 8, |x, y| texel(face, x, y)).into());
        Sky::from_faces(&faces, Content::Data)
    }

    #[test]
    fn a_cube_map_has_no_seams() {
        let sky = compass();
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            for signs in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
                let [here, there] = [0.999, 1.001].map(|nudge| {
                    let mut direction = glam::Vec3::splat(0.3);
                    (direction[a], direction[b]) = (signs[0] * nudge, signs[1]);
                    glam::Vec3::from(sky.sample(V3::from(direction)))
                });
                assert!(here.distance(there) < 0.01, "{here} meets {there}");
            }
        }
    }

    #[test]
    fn a_cube_map_gives_back_the_direction_that_it_was_painted_with() {
        let (sky, mut random) = (compass(), fastrand::Rng::with_seed(1));
        for _ in 0..500 {
            let direction = v3(random.f32() - 0.5, random.f32() - 0.5, random.f32() - 0.5).normalize();
            assert!(sky.sample(direction).map(|c| c * 2.0 - 1.0).normalize().dot(direction) > 0.998);
        }
    }
}
