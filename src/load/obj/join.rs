//! Joins parsed chunks in the file's order, and follows the state that their statements set: the object,
//! the material and the smoothing group.

use std::hash::Hash;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::names::unquoted;
use super::parse::{ABSENT, Chunk, Statement, UNCOLORED};
use crate::load::text::{LONGEST_NAME, cut};
use crate::scene::normals::Group;
use crate::scene::{Mesh, Outline, Part};
use crate::{Error, Place, Warnings};

/// All of a file that has been read. No index has been checked.
#[derive(Default)]
pub struct Joined {
    /// Its parts' materials count `materials`, and its attributes have no indices yet.
    pub mesh: Mesh,
    pub uv_indices: Indices,
    pub normal_indices: Indices,
    /// The line of each segment and of each point.
    pub segment_lines: Vec<u32>,
    pub point_lines: Vec<u32>,
    /// The triangles at which the smoothing group changes.
    pub smoothing: Vec<(u32, Group)>,
    pub objects: Numbering<Vec<u8>>,
    pub materials: Numbering<Vec<u8>>,
    pub libraries: Numbering<Vec<u8>>,
    pub warnings: Warnings,
    /// How many lines have been read.
    pub line: u32,

    /// The names in the last `o` and in the last `g` after it.
    names: [Vec<u8>; 2],
    /// The name in the last `usemtl` until a part uses it, and from then on its number.
    material_name: Option<Vec<u8>>,
    material: Option<u32>,
    smoothing_group: Option<i64>,
    groups: Numbering<(Vec<u8>, i64)>,
}

impl Joined {
    /// Moves what a chunk holds to the end, and leaves the chunk empty.
    pub fn append(&mut self, path: &Path, chunk: &mut Chunk) {
        let (before, first_line) = (self.primitives(), self.line + 1);
        for event in chunk.events.drain(..) {
            let place = Place::Line((first_line + event.line) as usize);
            self.apply(event.statement, [0, 1, 2].map(|k| before[k] + event.after[k]), path, place);
        }

        let mesh = &mut self.mesh;
        if chunk.has_relative_indices {
            let before = [mesh.positions.len(), mesh.uvs[0].values.len(), mesh.normals.values.len()];
            chunk.resolve_relative_indices(before);
        }
        append_at(&mut mesh.colors.values, mesh.positions.len(), &mut chunk.colors, UNCOLORED);
        mesh.positions.append(&mut chunk.positions);
        mesh.uvs[0].values.append(&mut chunk.uvs);
        mesh.normals.values.append(&mut chunk.normals);

        self.uv_indices.append(&mesh.triangles, &mut chunk.uv_indices, &chunk.triangles);
        self.normal_indices.append(&mesh.triangles, &mut chunk.normal_indices, &chunk.triangles);
        append_at(&mut mesh.outlines, mesh.triangles.len(), &mut chunk.outlines, Outline::WHOLE);
        mesh.triangles.append(&mut chunk.triangles);
        mesh.source_lines.extend(chunk.source_lines.drain(..).map(|line| first_line + line));
        for (segment, line) in chunk.segments.drain(..) {
            mesh.lines.push(segment);
            self.segment_lines.push(first_line + line);
        }
        for (point, line) in chunk.points.drain(..) {
            mesh.points.push(point);
            self.point_lines.push(first_line + line);
        }
        self.line += chunk.line;
    }

    /// The longest list so far, or the number of lines over four if that is more.
    pub fn largest_count(&self) -> usize {
        let Mesh { positions, triangles, lines, points, normals, uvs, .. } = &self.mesh;
        let primitives = triangles.len() + lines.len() + points.len();
        let counts = [positions.len(), normals.values.len(), uvs[0].values.len(), primitives];
        counts.into_iter().fold(self.line as usize / 4, usize::max)
    }

    /// How many triangles, segments and points there are.
    pub fn primitives(&self) -> [u32; 3] {
        [self.mesh.triangles.len(), self.mesh.lines.len(), self.mesh.points.len()].map(|count| count as u32)
    }

    fn apply(&mut self, statement: Statement, after: [u32; 3], path: &Path, place: Place) {
        if let Statement::Object(_) | Statement::Group(_) | Statement::UseMaterial(_) = statement {
            self.end_part(after);
        }
        match statement {
            Statement::Object(name) => {
                self.names = [label(&name), Vec::new()];
                self.start_smoothing_group(after[0]);
            }
            Statement::Group(name) => self.names[1] = label(&name),
            Statement::UseMaterial(name) => self.material_name = Some(name),
            Statement::Libraries(names) => _ = self.libraries.number(&names),
            Statement::Smoothing(group) => {
                self.smoothing_group = Some(group);
                self.start_smoothing_group(after[0]);
            }
            Statement::FreeForm => {
                let cause = "free-form curves and surfaces are not drawn; export the model as polygons";
                self.warnings.add("free-form surfaces", Error::file(path, cause));
            }
            Statement::Skipped(kind, message) => self.warnings.add(kind, Error::at(path, place, message)),
        }
    }

    /// Exporters use `s 1` for every object, but objects that touch are not one surface.
    fn start_smoothing_group(&mut self, triangle: u32) {
        let group = match self.smoothing_group {
            None => return,
            Some(0) => Group::FLAT,
            Some(number) => {
                Group(Group::CREASED.0 + 1 + self.groups.number(&(self.names[0].clone(), number)))
            }
        };
        self.smoothing.push((triangle, group));
    }

    /// Makes a part of what has come since the last one, up to these counts of primitives.
    pub fn end_part(&mut self, [triangles, lines, points]: [u32; 3]) {
        let last = self.mesh.parts.last().cloned().unwrap_or_default();
        if [last.triangles.end, last.lines.end, last.points.end] == [triangles, lines, points] {
            return;
        }
        let name = match &self.names {
            [name, other] | [other, name] if other.is_empty() || other == name => name.clone(),
            both => both.join(&b'/'),
        };
        if let Some(name) = self.material_name.take() {
            self.material = Some(self.materials.number(&name));
        }
        self.mesh.parts.push(Part {
            triangles: last.triangles.end..triangles,
            lines: last.lines.end..lines,
            points: last.points.end..points,
            material: self.material,
            object: self.objects.number(&name),
        });
    }
}

/// An object's or group's name. It is copied for each part, so it must be short.
fn label(name: &[u8]) -> Vec<u8> {
    cut(unquoted(name), LONGEST_NAME).to_vec()
}

/// Appends `items` so that the first has this index, filling any gap before them.
fn append_at<T: Copy>(list: &mut Vec<T>, index: usize, items: &mut Vec<T>, filler: T) {
    if !items.is_empty() {
        list.resize(index, filler);
        list.append(items);
    }
}

/// The `vt` or `vn` indices of triangles. Many files repeat the `v` indices, and then none are stored.
#[derive(Default)]
pub struct Indices {
    /// How many triangles repeated their `v` indices before any did not.
    repeats: usize,
    /// Empty, or the indices up to the last triangle that has any.
    list: Vec<[u32; 3]>,
}

impl Indices {
    fn append(&mut self, earlier: &[[u32; 3]], indices: &mut Vec<[u32; 3]>, triangles: &[[u32; 3]]) {
        if self.repeats == earlier.len() && indices == triangles {
            self.repeats += triangles.len();
            indices.clear();
        } else if !indices.is_empty() {
            if self.list.is_empty() {
                self.list.extend(&earlier[..self.repeats]);
            }
            append_at(&mut self.list, earlier.len(), indices, [ABSENT; 3]);
        }
    }

    /// Whether every one of these triangles repeats its `v` indices.
    pub fn repeat(&self, triangles: &[[u32; 3]]) -> bool {
        self.repeats == triangles.len()
    }

    /// The indices of all triangles, or nothing if none has any.
    pub fn into_list(self, triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
        let mut list = if self.list.is_empty() { triangles[..self.repeats].to_vec() } else { self.list };
        if !list.is_empty() {
            list.resize(triangles.len(), [ABSENT; 3]);
        }
        list
    }
}

/// Numbers things from 0 in the order in which they are first seen.
pub struct Numbering<T>(FxHashMap<T, u32>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, item: &T) -> u32 {
        let next = self.0.len() as u32;
        self.0.get(item).copied().unwrap_or_else(|| *self.0.entry(item.clone()).or_insert(next))
    }

    pub fn into_list(self) -> Vec<T> {
        let mut items: Vec<(T, u32)> = self.0.into_iter().collect();
        items.sort_unstable_by_key(|&(_, number)| number);
        items.into_iter().map(|(item, _)| item).collect()
    }
}
