//! The geometries that a three.js file gives only by their sizes, such as `BoxGeometry`.
//! Each is one or more grids, bent into shape, with three.js's default sizes and texture coordinates.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::document::{Document, Parameter};
use super::geometry::Geometry;

/// The most segments along one side of a grid. More would not change the picture.
const SEGMENTS: f64 = 256.0;

/// The shape that a geometry's type names, if it is one that we know.
pub(super) fn build(document: &Document) -> Option<Geometry> {
    let size = |name: &str, default: f64| match document.parameters.get(name) {
        Some(&Parameter::Number(number)) => number,
        Some(&Parameter::Flag(flag)) => f64::from(u8::from(flag)),
        _ => default,
    };
    let segments = |name: &str, default: f64| size(name, default).clamp(1.0, SEGMENTS) as u32;
    let angle = |name: &str, default: f64| {
        let (start, length) = (size(&format!("{name}Start"), 0.0), size(&format!("{name}Length"), default));
        move |share: f64| turn(start + share * length)
    };
    let (mut shape, radius, theta) = (Geometry::default(), size("radius", 1.0), angle("theta", TAU));
    let kind = document.kind.strip_suffix("Geometry")?;
    match kind.strip_suffix("Buffer").unwrap_or(kind) {
        "Plane" => {
            let sides = DVec2::new(size("width", 1.0), size("height", 1.0));
            shape.add_grid([1, 1], 0, |uv| (((uv - 0.5) * sides).extend(0.0), DVec3::Z, uv));
        }
        "Box" | "Cube" => {
            let sides = DVec3::new(size("width", 1.0), size("height", 1.0), size("depth", 1.0));
            let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
            for (slot, (normal, up)) in (0..).zip([(x, y), (-x, y), (y, -z), (-y, z), (z, y), (-z, y)]) {
                let corner = |uv: DVec2| 0.5 * normal + (uv.x - 0.5) * up.cross(normal) + (uv.y - 0.5) * up;
                shape.add_grid([1, 1], slot, |uv| (corner(uv) * sides, normal, uv));
            }
        }
        "Sphere" => {
            let (phi, theta) = (angle("phi", TAU), angle("theta", PI));
            shape.add_grid([segments("widthSegments", 32.0), segments("heightSegments", 16.0)], 0, |uv| {
                let (around, down) = (phi(uv.x), theta(1.0 - uv.y));
                // The sine of `PI` is not quite 0, which would leave slivers around the south pole.
                let ring = if down.y.abs() < f64::EPSILON { 0.0 } else { down.y };
                let normal = DVec3::new(-around.x * ring, down.x, around.y * ring);
                (radius * normal, normal, uv)
            });
        }
        kind @ ("Cylinder" | "Cone") => {
            let radii =
                [size("radiusBottom", radius), size("radiusTop", if kind == "Cone" { 0.0 } else { 1.0 })];
            let (height, sides) = (size("height", 1.0), segments("radialSegments", 32.0));
            let outward = |share: f64| DVec3::new(theta(share).y, 0.0, theta(share).x);
            shape.add_grid([sides, 1], 0, |uv| {
                let rim = outward(uv.x) * (radii[0] + (radii[1] - radii[0]) * uv.y);
                let normal = outward(uv.x) * height + DVec3::Y * (radii[0] - radii[1]);
                (rim + DVec3::Y * height * (uv.y - 0.5), normal, uv)
            });
            for (slot, up, radius) in [(1, 1.0, radii[1]), (2, -1.0, radii[0])] {
                if radius > 0.0 && size("openEnded", 0.0) == 0.0 {
                    shape.add_grid([sides, 1], slot, |uv| {
                        let spoke = outward(uv.x) * if up > 0.0 { 1.0 - uv.y } else { uv.y };
                        let uv = 0.5 + 0.5 * DVec2::new(spoke.z, spoke.x * up);
                        (spoke * radius + DVec3::Y * up * height / 2.0, DVec3::Y * up, uv)
                    });
                }
            }
        }
        kind @ ("Circle" | "Ring") => {
            let inner = size("innerRadius", if kind == "Ring" { 0.5 } else { 0.0 });
            let (outer, sides) =
                (size("outerRadius", radius), segments("thetaSegments", size("segments", 32.0)));
            shape.add_grid([sides, 1], 0, |uv| {
                let point = theta(uv.x) * (outer + (inner - outer) * uv.y);
                (point.extend(0.0), DVec3::Z, 0.5 + 0.5 * point / outer)
            });
        }
        "Torus" => {
            let (tube, arc) = (size("tube", 0.4), size("arc", TAU));
            shape.add_grid([segments("tubularSegments", 48.0), segments("radialSegments", 12.0)], 0, |uv| {
                let (along, around) = (turn(uv.x * arc), turn(uv.y * TAU));
                let normal = (along * around.x).extend(around.y);
                (radius * along.extend(0.0) + tube * normal, normal, uv)
            });
        }
        _ => return None,
    }
    Some(shape)
}

/// The cosine and sine of an angle.
pub(super) fn turn(angle: f64) -> DVec2 {
    DVec2::new(libm::cos(angle), libm::sin(angle))
}

impl Geometry {
    /// Adds a grid. `vertex` gives the position, normal and texture coordinates of a point of the unit square.
    fn add_grid(
        &mut self,
        [columns, rows]: [u32; 2],
        slot: u32,
        vertex: impl Fn(DVec2) -> (DVec3, DVec3, DVec2),
    ) {
        let (first, mesh) = (self.mesh.positions.len() as u32, &mut self.mesh);
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let square = DVec2::new(column.into(), row.into()) / DVec2::new(columns.into(), rows.into());
            let (position, normal, uv) = vertex(square);
            mesh.positions.push(position.as_vec3());
            mesh.normals.values.push(normal.as_vec3());
            mesh.uvs[0].values.push(uv.as_vec2());
            if row > 0 && column > 0 {
                let top = first + row * (columns + 1) + column;
                let bottom = top - columns - 1;
                for triangle in [[top - 1, bottom - 1, top], [bottom - 1, bottom, top]] {
                    // At a pole or the centre of a disc, one of the two has no area.
                    let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
                    if a != b && b != c && c != a {
                        mesh.triangles.push(triangle);
                        self.slots.push(slot);
                    }
                }
            }
        }
    }
}
