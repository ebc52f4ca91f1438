//! Prepares triangles for shading: what each corner carries, and how to weigh the corners at any pixel.

use glam::{Mat3, Vec3};

use super::source::{Source, has, has_colors};
use super::{Incoming, Manner, Planes, Shader, UvPlanes};
use crate::geometry::Placed;
use crate::math::{V3, normal_matrix, srgb_byte, v3};
use crate::options::{Gamma, Mode};
use crate::prepare::{Shape, Surface};
use crate::scene::{Attribute, Slot};
use crate::simd::{Mask, Real, inlined, three};

/// Something that changes across a triangle: its value at the first corner, and the way to the other two.
#[derive(Clone, Copy, Debug)]
pub struct Varying<R> {
    pub(super) first: V3<R>,
    pub(super) to_second: V3<R>,
    pub(super) to_third: V3<R>,
}

impl<R: Real> Varying<R> {
    #[inline(always)]
    fn new([first, second, third]: [V3<R>; 3]) -> Self {
        Self { first, to_second: second - first, to_third: third - first }
    }
}

/// One triangle in each lane. Lines and points are triangles too, whose missing corners weigh nothing.
#[derive(Clone, Debug)]
pub struct Triangles<R> {
    /// For each corner, the plane whose dot product with a pixel's ray is that corner's weight.
    pub(super) weights: [V3<R>; 3],
    pub(super) position: Varying<R>,
    pub(crate) normal: Varying<R>,
    pub(super) tangent: Varying<R>,
    /// The sign that turns `normal x tangent` into the direction in which v grows.
    pub(super) handedness: R,
    /// In x and y.
    pub(super) uvs: [Varying<R>; 2],
    /// For each set: what a pixel to the right, and one down, adds to the weighted sums of u and v, less the first
    /// corner's, and in z to the sum of the weights.
    pub(super) uv_steps: [[V3<R>; 2]; 2],
    pub(super) color: Varying<R>,
    /// In x.
    pub(super) alpha: Varying<R>,
    /// For `gouraud`: the [`Incoming`] light at the corners, in x and y. If there are shadows, that of the lights which
    /// they do not darken is in the second.
    pub(super) light: [Varying<R>; 2],
    /// Whether the next two stand for the normals and for the texture coordinates of the base colour.
    pub(super) are_planes: bool,
    pub(crate) normal_planes: Planes<R>,
    pub(crate) uv_planes: UvPlanes<R>,
    /// Whether they are triangles, not lines or points.
    pub(super) have_faces: bool,
    pub(super) has_normals: bool,
    pub(super) has_tangents: bool,
    pub(super) has_colors: bool,
    /// How long one unit of the mesh is in view space.
    pub(super) scale: f32,
    to_view: Mat3,
    pub(crate) normal_to_view: Mat3,
    /// Whether a back face takes the opposite normal, as it does but for a fault.
    pub(crate) is_two_sided: bool,
}

impl<R: Real> Triangles<R> {
    /// Triangles that are yet to be loaded.
    #[inline(always)]
    pub fn new(like: R) -> Self {
        let zero = V3::grey(like.splat(0.0));
        let nothing = Varying::new([zero; 3]);
        Self {
            weights: [zero; 3],
            position: nothing,
            normal: nothing,
            tangent: nothing,
            handedness: zero.x,
            uvs: [nothing; 2],
            uv_steps: [[zero; 2]; 2],
            color: nothing,
            alpha: nothing,
            light: [nothing; 2],
            are_planes: false,
            normal_planes: Planes { terms: [zero; 3] },
            uv_planes: UvPlanes { first: [zero.x; 2], sums: Planes { terms: [zero; 3] } },
            have_faces: false,
            has_normals: false,
            has_tangents: false,
            has_colors: false,
            scale: 1.0,
            to_view: Mat3::IDENTITY,
            normal_to_view: Mat3::IDENTITY,
            is_two_sided: true,
        }
    }

    /// Gets ready for the primitives of another draw.
    #[inline(always)]
    pub fn start_draw(&mut self, placed: &Placed, manner: Manner) {
        self.are_planes = matches!(manner, Manner::Bare(bare) if bare.has_planes());
        self.scale = (placed.to_view.x_axis.length()
            + placed.to_view.y_axis.length()
            + placed.to_view.z_axis.length()) as f32
            / 3.0;
        self.to_view = (placed.to_view / f64::from(self.scale)).as_mat3();
        self.normal_to_view = normal_matrix(placed.to_view).as_mat3();
    }

    /// Loads primitives of the draw, with only what its surface and the mode read.
    #[inline(always)]
    pub fn load(&mut self, shader: &Shader, placed: &Placed, ids: &[u32]) {
        self.handedness.outlined(
            #[inline(always)]
            || self.load_now(shader, placed, ids),
        );
    }

    #[inline(always)]
    fn load_now(&mut self, shader: &Shader, placed: &Placed, ids: &[u32]) {
        let (stage, view, like) = (shader.pass.stage, shader.pass.view, self.handedness);
        let (surface, (mesh, derived)) = (stage.surface_of(placed.draw), stage.mesh_of(placed.draw));
        let places = placed.places(like, ids);
        let corners = Placed::corners_in::<R>(placed.corners, places);
        let points = placed.view_points::<R>(&corners);
        self.position = Varying::new([points[0].0, points[1].0, points[2].0]);
        let rays = three(
            #[inline(always)]
            |k| {
                // A pixel may lie far outside a sliver, but not outside the one that was rasterized.
                let point = if self.are_planes { view.snapped(points[k]) } else { points[k] };
                v3(point.0.x, point.0.y, view.divisor(point))
            },
        );
        let (side, weights) = self.weigh_corners(rays, placed);
        let side = if self.is_two_sided { side } else { side.abs() };

        let source = Source { placed, places, corners };
        self.have_faces = placed.draw.shape == Shape::Triangles;
        self.has_normals = self.have_faces || has(placed, &mesh.normals);
        if stage.look.is_lit() || stage.look.mode == Mode::Normals {
            let normals = self.corner_normals(&source, &mesh.normals, side);
            self.normal = Varying::new(normals);
            if self.are_planes {
                self.normal_planes = Planes::weighing(self.normal, weights);
            }
            if stage.look.mode == Mode::Gouraud {
                self.light_corners(
                    shader,
                    surface,
                    three(
                        #[inline(always)]
                        |k| points[k].0,
                    ),
                    normals,
                );
            }
        }
        for set in (0..2).filter(|&set| surface.uv_sets[set] || set == 0 && shader.custom.is_some()) {
            let uvs = source.fetch::<_, 2>(&mesh.uvs[set]);
            self.uvs[set] = Varying::new(three(
                #[inline(always)]
                |k| v3(uvs[k][0], uvs[k][1], like.splat(0.0)),
            ));
            match self.are_planes {
                true if surface.map(Slot::BaseColor).is_some_and(|map| map.uv_set == set) => {
                    self.uv_planes = UvPlanes::weighing(self.uvs[set], weights)
                }
                _ => self.uv_steps[set] = self.steps(&self.uvs[set], view.per_focal),
            }
        }

        let tangents = if mesh.tangents.is_empty() { &derived.tangents } else { &mesh.tangents };
        let bumpy = surface.map(Slot::Normal).or(surface.map(Slot::ClearcoatNormal)).is_some();
        self.has_tangents = bumpy && has(placed, tangents);
        if self.has_tangents {
            let (tangents, signs) = source.fetch_four(tangents);
            self.tangent = Varying::new(three(
                #[inline(always)]
                |k| tangents[k].turned(&self.to_view).normalize() * side,
            ));
            self.handedness = signs[0] * if placed.mirrored { -side } else { side };
        }

        self.has_colors = has_colors(placed);
        if self.has_colors {
            let (mut colors, alphas) = source.fetch_four(&mesh.colors);
            if stage.look.gamma == Gamma::None {
                colors = three(
                    #[inline(always)]
                    |k| {
                        colors[k].map(
                            #[inline(always)]
                            |light| srgb_byte(light.saturate()) * (1.0 / 255.0),
                        )
                    },
                );
            }
            (self.color, self.alpha) = (
                Varying::new(colors),
                Varying::new(three(
                    #[inline(always)]
                    |k| V3::grey(alphas[k]),
                )),
            );
        } else if stage.look.mode == Mode::Faces {
            let [red, green, blue, _] = like.load_rows(
                #[inline(always)]
                |lane| {
                    let index = ids[lane.min(ids.len() - 1)] - placed.draw.ids.start + placed.draw.first;
                    let polygon = derived
                        .polygons
                        .get(index as usize)
                        .filter(|_| placed.draw.shape == Shape::Triangles);
                    polygon_color(placed.draw.instance, *polygon.unwrap_or(&index))
                },
            );
            self.color.first = v3(red, green, blue);
        }
    }

    /// A pixel's ray is a sum of the corners' rays, and the shares in that sum are the perspective-correct
    /// barycentrics (Olano and Greer). Cramer's rule gives each as a dot product, with no need to clip first.
    ///
    /// Returns 1 for a front face and -1 for a back face, and the weights as [`Planes::weighing`] takes them.
    #[inline(always)]
    fn weigh_corners(&mut self, [a, b, c]: [V3<R>; 3], placed: &Placed) -> (R, [V3<R>; 3]) {
        let one = a.x.splat(1.0);
        if placed.draw.shape != Shape::Triangles {
            let across = V3 { z: a.x.splat(0.0), ..a.cross(b - a) };
            self.weights = [b.cross(across), across.cross(a), V3::grey(across.z)];
            return (one, self.weights);
        }
        // The edges are short beside the rays, and crossing with them loses far fewer digits.
        let (whole, second, third) = ((b - a).cross(c - a), (c - a).cross(a), a.cross(b - a));
        let sign = R::select(whole.dot(a).below(0.0), -one, one);
        self.weights = [(whole - second - third) * sign, second * sign, third * sign];
        // So scaled, they add up to one over the depth, however small the triangle.
        let scale = if self.are_planes { sign / whole.dot(a).abs().at_least(1e-36) } else { sign };
        (if placed.mirrored { -sign } else { sign }, [whole * scale, second * scale, third * scale])
    }

    /// See [`Triangles::uv_steps`].
    #[inline(always)]
    fn steps(&self, uvs: &Varying<R>, per_focal: [f32; 2]) -> [V3<R>; 2] {
        let [first, second, third] = self.weights;
        let (across, down) = (
            uvs.to_second * second.x + uvs.to_third * third.x,
            uvs.to_second * second.y + uvs.to_third * third.y,
        );
        let total = first + second + third;
        [
            V3 { z: total.x, ..across } * total.x.splat(per_focal[0]),
            V3 { z: total.y, ..down } * total.x.splat(-per_focal[1]),
        ]
    }

    /// Normals on the side that the camera sees, of length 1 to within a thousandth.
    #[inline(always)]
    fn corner_normals(&self, source: &Source<R>, normals: &Attribute<Vec3>, side: R) -> [V3<R>; 3] {
        let (placed, Varying { first, to_second, to_third }) = (source.placed, self.position);
        let is_triangle = placed.draw.shape == Shape::Triangles;
        let own = inlined(
            #[inline(always)]
            || match is_triangle {
                true => to_second.cross(to_third).normalize() * if placed.mirrored { -side } else { side },
                false => V3::constant(side, Vec3::Z),
            },
        );
        if !has(placed, normals) || is_triangle && placed.pass.stage.look.mode == Mode::Flat {
            return [own(); 3];
        }
        let sight = if placed.pass.view.perspective { first } else { V3::constant(side, Vec3::NEG_Z) };
        let corners = source.corners(normals);
        three(
            #[inline(always)]
            |k| {
                let given = V3::<R>::gather(&normals.values, &corners[k]).turned(&self.normal_to_view);
                let side =
                    if is_triangle { side } else { R::select(given.dot(sight).above(0.0), -side, side) };
                let length_squared = given.dot(given);
                // Most files' normals have length 1, but for the rounding of their last digits.
                let is_unit = (length_squared - 1.0).abs().below(1e-3);
                if !(!is_unit).any() {
                    return given * side;
                }
                let unit = given * R::select(is_unit, side, side / length_squared.sqrt());
                let is_valid = length_squared.above(1e-30);
                if (!is_valid).any() { V3::select(is_valid, unit, own()) } else { unit }
            },
        )
    }

    #[inline(always)]
    fn light_corners(
        &mut self,
        shader: &Shader,
        surface: &Surface,
        positions: [V3<R>; 3],
        normals: [V3<R>; 3],
    ) {
        let zero = normals[0].x.splat(0.0);
        let shares: &[[f32; 2]] =
            if shader.openness.is_some() { &[[1.0, 0.0], [0.0, 1.0]] } else { &[[1.0; 2]] };
        for (light, &[shadowed, rest]) in self.light.iter_mut().zip(shares) {
            let (mut corners, shares) =
                (positions, [Incoming::all(zero + shadowed), Incoming::all(zero + rest)]);
            for (corner, normal) in corners.iter_mut().zip(normals) {
                let position = *corner;
                let sight =
                    if shader.pass.view.perspective { position } else { V3::constant(zero, Vec3::NEG_Z) };
                let incoming = shader.incoming(
                    surface,
                    [normal.normalize(), sight],
                    #[inline(always)]
                    || position,
                    shares,
                );
                *corner = v3(incoming.diffuse, incoming.specular, zero);
            }
            *light = Varying::new(corners);
        }
    }
}

/// A colour that differs from the next polygon's, and is neither black nor white.
pub(crate) fn polygon_color(instance: u32, polygon: u32) -> [f32; 4] {
    let hash =
        (u64::from(instance) << 32 | u64::from(polygon)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = (hash ^ hash >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((hash >> 32) as u32).to_le_bytes().map(|byte| f32::from(40 + byte / 4 * 3) / 255.0)
}
