//! Reads a mesh's attributes at the corners of some primitives.

use crate::geometry::Placed;
use crate::math::{V3, v3};
use crate::prepare::Shape;
use crate::scene::Attribute;
use crate::simd::{Int, Real, three};

/// Whether a draw's primitives have an attribute.
#[inline(always)]
pub(super) fn has<T>(placed: &Placed, attribute: &Attribute<T>) -> bool {
    !attribute.is_empty() && (attribute.indices.is_empty() || placed.draw.shape == Shape::Triangles)
}

/// Whether the mesh's own colours tint a draw.
#[inline(always)]
pub(super) fn has_colors(placed: &Placed) -> bool {
    let stage = placed.pass.stage;
    stage.surface_of(placed.draw).vertex_colors
        && stage.look.shows_materials()
        && has(placed, &stage.mesh_of(placed.draw).0.colors)
}

/// The primitives that are being loaded.
pub(super) struct Source<'a, R: Real> {
    pub placed: &'a Placed<'a>,
    pub places: R::Int,
    pub corners: [R::Int; 3],
}

impl<R: Real> Source<'_, R> {
    /// The corners' indices into an attribute's values.
    #[inline(always)]
    pub fn corners<T>(&self, attribute: &Attribute<T>) -> [R::Int; 3] {
        match attribute.indices.is_empty() {
            true => self.corners,
            false => {
                Placed::corners_in::<R>(&attribute.indices[self.placed.draw.first as usize..], self.places)
            }
        }
    }

    /// An attribute's numbers at each corner; zeros if there is none.
    #[inline(always)]
    pub fn fetch<T: bytemuck::Pod, const N: usize>(&self, attribute: &Attribute<T>) -> [[R; N]; 3] {
        let mut numbers = [[self.places.to_real().splat(0.0); N]; 3];
        if has(self.placed, attribute) {
            for (numbers, corner) in numbers.iter_mut().zip(self.corners(attribute)) {
                *numbers = corner.gather_rows(bytemuck::cast_slice(&attribute.values).as_chunks().0);
            }
        }
        numbers
    }

    /// The first three and the fourth of an attribute's numbers at each corner.
    #[inline(always)]
    pub fn fetch_four(&self, attribute: &Attribute<[f32; 4]>) -> ([V3<R>; 3], [R; 3]) {
        let corners = self.fetch::<_, 4>(attribute);
        (
            three(
                #[inline(always)]
                |k| v3(corners[k][0], corners[k][1], corners[k][2]),
            ),
            three(
                #[inline(always)]
                |k| corners[k][3],
            ),
        )
    }
}
