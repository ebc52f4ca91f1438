//! What the records of one PLY element turn into: columns of vertices, or triangles and lines.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::header::{COLOR, COLOR_AND_ALPHA, Element, Kind, NORMAL, POSITION, Role, UV};
use super::records::Record;
use crate::load::convert::whole_u32;
use crate::load::origin::Origin;
use crate::scene::Outline;
use crate::scene::polygon::triangulate;

/// What a record needs to know of the file's vertices.
#[derive(Clone, Copy)]
pub(super) struct Vertices<'a> {
    pub origin: Origin,
    pub positions: &'a [Vec3],
}

impl Vertices<'_> {
    #[inline(always)]
    fn index(&self, value: f64) -> Result<u32, String> {
        let count = self.positions.len();
        if let Some(index) = whole_u32(value)
            && (index as usize) < count
        {
            return Ok(index);
        }
        Err(format!("vertex index {value} is out of range: the file has {count} vertices, counted from 0"))
    }
}

/// A column is empty where the element lacks its properties.
#[derive(Default)]
pub(super) struct Table {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// One for each vertex, triangle or edge, as the file has them: sRGB, in no particular range.
    /// A missing alpha is 0.
    pub colors: Vec<[f32; 4]>,
    /// One for each vertex, or three for each triangle.
    pub uvs: Vec<Vec2>,
    /// For each triangle, which of the header's textures it uses.
    pub textures: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    /// It stops after the last triangle that was cut from a polygon.
    pub outlines: Vec<Outline>,
    pub lines: Vec<[u32; 2]>,
    pub points: Vec<u32>,
    /// The offset of the first record that had values to spare.
    pub surplus: Option<usize>,
    /// The corners of the polygon at hand.
    polygon: Vec<u32>,
}

/// MeshLab gives a face with no texture the number -1.
pub(super) const NO_TEXTURE: u32 = u32::MAX;

pub(super) fn texture_number([number]: [f64; 1]) -> u32 {
    if number < 0.0 { NO_TEXTURE } else { number as u32 }
}

pub(super) fn stored_color([red, green, blue, alpha]: [f64; 4]) -> [f32; 4] {
    [red as f32, green as f32, blue as f32, alpha as f32]
}

impl Table {
    #[inline(always)]
    pub fn push(&mut self, element: &Element, record: &Record, vertices: Vertices) -> Result<(), String> {
        let rows = match element.kind {
            Kind::Vertex => self.push_vertex(element, record, vertices.origin),
            Kind::Face => self.push_face(element, record, vertices)?,
            Kind::Strips => self.push_strips(&record.corners, vertices)?,
            Kind::Edge => self.push_edge(element, record, vertices)?,
            Kind::Unknown => 0,
        };
        if element.has(COLOR) {
            self.colors.resize(rows, stored_color(record.get(COLOR_AND_ALPHA)));
        }
        if element.has([Role::Texture]) {
            self.textures.resize(rows, texture_number(record.get([Role::Texture])));
        }
        Ok(())
    }

    /// Like the three below, it returns how many rows the table then has.
    #[inline(always)]
    fn push_vertex(&mut self, element: &Element, record: &Record, origin: Origin) -> usize {
        self.positions.push(origin.local(record.get(POSITION).into()));
        if element.has(NORMAL) {
            self.normals.push(DVec3::from(record.get(NORMAL)).as_vec3());
        }
        if element.has(UV) {
            self.uvs.push(DVec2::from(record.get(UV)).as_vec2());
        }
        self.positions.len()
    }

    #[inline(always)]
    fn push_face(&mut self, element: &Element, record: &Record, vertices: Vertices) -> Result<usize, String> {
        let uv = |corner: usize| match record.corner_uvs.get(2 * corner..2 * corner + 2) {
            Some(pair) => DVec2::from_slice(pair).as_vec2(),
            None => Vec2::ZERO,
        };
        let has_uvs = element.has([Role::CornerUvs]);
        match record.corners[..] {
            [] => {}
            [a] => self.points.push(vertices.index(a)?),
            [a, b] => self.lines.push([vertices.index(a)?, vertices.index(b)?]),
            [a, b, c] => {
                self.triangles.push([vertices.index(a)?, vertices.index(b)?, vertices.index(c)?]);
                if has_uvs {
                    self.uvs.extend([0, 1, 2].map(uv));
                }
            }
            _ => {
                self.polygon.clear();
                for &corner in &record.corners {
                    self.polygon.push(vertices.index(corner)?);
                }
                self.outlines.resize(self.triangles.len(), Outline::WHOLE);
                triangulate(vertices.positions, &self.polygon, |triangle, outline| {
                    self.triangles.push(triangle.map(|corner| self.polygon[corner]));
                    self.outlines.push(outline);
                    if has_uvs {
                        self.uvs.extend(triangle.map(uv));
                    }
                });
            }
        }
        Ok(self.triangles.len())
    }

    /// An index of -1 starts a new strip. A repeated index joins two strips with triangles of no area.
    fn push_strips(&mut self, corners: &[f64], vertices: Vertices) -> Result<usize, String> {
        for strip in corners.split(|&corner| corner == -1.0 || corner == f64::from(u32::MAX)) {
            for (k, three) in strip.windows(3).enumerate() {
                let (a, b, c) =
                    (vertices.index(three[0])?, vertices.index(three[1])?, vertices.index(three[2])?);
                if a != b && b != c && c != a {
                    self.triangles.push(if k % 2 == 0 { [a, b, c] } else { [b, a, c] });
                }
            }
        }
        Ok(self.triangles.len())
    }

    fn push_edge(&mut self, element: &Element, record: &Record, vertices: Vertices) -> Result<usize, String> {
        let ends = record.get([Role::From, Role::To]);
        let path = if element.has([Role::Corners]) { &record.corners[..] } else { &ends };
        for pair in path.windows(2) {
            self.lines.push([vertices.index(pair[0])?, vertices.index(pair[1])?]);
        }
        Ok(self.lines.len())
    }

    pub fn append(&mut self, other: Self) {
        fn append<T>(column: &mut Vec<T>, mut more: Vec<T>) {
            if column.is_empty() { *column = more } else { column.append(&mut more) }
        }
        if !other.outlines.is_empty() {
            self.outlines.resize(self.triangles.len(), Outline::WHOLE);
        }
        append(&mut self.positions, other.positions);
        append(&mut self.normals, other.normals);
        append(&mut self.colors, other.colors);
        append(&mut self.uvs, other.uvs);
        append(&mut self.textures, other.textures);
        append(&mut self.triangles, other.triangles);
        append(&mut self.outlines, other.outlines);
        append(&mut self.lines, other.lines);
        append(&mut self.points, other.points);
        self.surplus = self.surplus.or(other.surplus);
    }
}
