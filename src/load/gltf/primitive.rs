//! One primitive of a glTF mesh goes in. One [`Mesh`] comes out, and what it takes to skin and morph it.

use glam::Vec3;

use super::accessor::{Layout, Rows};
use super::document::{Attributes, Lookup, Primitive, Shape, Whole};
use super::material::Binding;
use super::topology::{self, Mode, group};
use super::{Model, Outcome};
use crate::scene::rig::{self, Field, Influences, Morph};
use crate::scene::{Attribute, Mesh};
use crate::{Warnings, limits};

/// How far the squared length of a stored normal may be from 1 before it is normalised again.
const UNIT_TOLERANCE: f32 = 1e-4;

/// A primitive that is known to be sound enough to size up.
pub(super) struct Plan<'a> {
    json: &'a Primitive,
    /// Where it is, for messages.
    place: (Whole, usize),
    binding: Binding,
    /// Whether any node that shows it has a skin.
    skinned: bool,
    mode: Mode,
    vertices: usize,
    indices: usize,
}

pub(super) struct Loaded {
    pub mesh: Mesh,
    /// None if no pose can change the mesh.
    pub shape: Option<rig::Shape>,
    pub warnings: Warnings,
}

impl<'a> Plan<'a> {
    pub fn new(
        model: &Model,
        json: &'a Primitive,
        place: (Whole, usize),
        binding: Binding,
        skinned: bool,
    ) -> Outcome<Self> {
        let count = |index: Option<&Whole>, shape| match index {
            None => Ok(None),
            Some(&index) if json.extensions.draco.is_some() => {
                Ok(Some(model.document.accessors.find("accessor", index)?.count.0))
            }
            Some(&index) => Outcome::Ok(Some(model.accessor(index, &[shape])?.count)),
        };
        let plan = || {
            let vertices = count(json.attributes.get("POSITION"), Shape::Vec3)?.unwrap_or(0);
            let indices = count(json.indices.as_ref(), Shape::Scalar)?.unwrap_or(vertices);
            if vertices.max(indices) as u64 > 3 * limits::PRIMITIVES {
                return Err(format!("it has more than the limit of {} triangles", limits::PRIMITIVES));
            }
            Ok(Self { json, place, binding, skinned, mode: Mode::new(json.mode)?, vertices, indices })
        };
        plan().map_err(|cause| at(place, cause))
    }

    /// About how many bytes it takes to load.
    pub fn bytes(&self, model: &Model) -> usize {
        let numbers = |name: &String| match name.as_str() {
            "POSITION" | "NORMAL" => 3,
            _ if name.starts_with("TEXCOORD") => 2,
            _ if name.starts_with('_') => 0,
            _ => 4,
        };
        let attributes = self.json.targets.iter().chain([&self.json.attributes]).flatten();
        let accessors = attributes.clone().map(|(_, accessor)| accessor).chain(&self.json.indices);
        let is_packed = self.json.extensions.draco.is_some();
        let vertices = if is_packed { self.vertices } else { self.vertices.min(self.indices) };
        let numbers = vertices.saturating_mul(attributes.map(|(name, _)| numbers(name)).sum());
        let numbers = numbers.saturating_add(self.indices.saturating_mul(self.mode.growth()));
        numbers
            .saturating_mul(4)
            .saturating_add(model.sparse_bytes(accessors))
            .saturating_add(size_of::<Mesh>())
    }

    pub fn load(&self, model: &Model) -> Outcome<Loaded> {
        self.read(model).map_err(|cause| at(self.place, cause))
    }

    fn read(&self, model: &Model) -> Outcome<Loaded> {
        let (mut mesh, mut warnings) = (Mesh::default(), Warnings::default());
        if !self.json.attributes.contains_key("POSITION") {
            model.source.warn(
                &mut warnings,
                "primitives without positions",
                at(self.place, "it has no POSITION and is skipped"),
            );
            return Ok(Loaded { mesh, shape: None, warnings });
        }
        let (vertices, mode, indices) = self.open(model)?;
        let left_over = mode.connect(indices, &mut mesh);
        if left_over > 0 {
            let cause =
                format!("its last {left_over} indices make no whole triangle or line and are skipped");
            model.source.warn(&mut warnings, "incomplete primitives", at(self.place, cause));
        }
        mesh.parts = vec![mesh.whole_part(Some(self.binding.material))];

        let read = |field| Outcome::Ok(self.field(&vertices, field, None)?.unwrap_or_default());
        mesh.positions = group(read(Field::Position)?);
        mesh.normals = Attribute::per_vertex(group(read(Field::Normal)?));
        if !mesh.normals.is_empty() {
            let mut numbers = read(Field::Tangent)?;
            // Exporters write NaN where texture coordinates have no direction, as at a pole.
            numbers.iter_mut().filter(|number| !number.is_finite()).for_each(|number| *number = 0.0);
            mesh.tangents = Attribute::per_vertex(group(numbers));
        }
        mesh.colors = Attribute::per_vertex(group(read(Field::Color)?));
        rig::clamp_colors(&mut mesh);
        for (set, uvs) in mesh.uvs.iter_mut().enumerate() {
            *uvs = Attribute::per_vertex(group(read(Field::Uv(set))?));
            if let (Some(missing), true) = (self.binding.uv_sets[set], uvs.is_empty()) {
                let cause = format!("its material has a texture on TEXCOORD_{missing}, which it lacks");
                model.source.warn(&mut warnings, "missing texture coordinates", at(self.place, cause));
            }
        }

        let morphs = self.morphs(&vertices, &mut mesh)?;
        let influences = if self.skinned { vertices.influences()? } else { Vec::new() };
        let moves = !morphs.is_empty() || !influences.is_empty();
        let shape = moves.then(|| rig::Shape::new(&mut mesh, morphs, influences));
        normalize(&mut mesh.normals.values);
        Ok(Loaded { mesh, shape, warnings })
    }

    /// Where the vertices are, how they are joined, and the indices that join them.
    fn open(&self, model: &'a Model) -> Outcome<(Vertices<'a>, Mode, Vec<u32>)> {
        let mut vertices = Vertices {
            model,
            json: self.json,
            count: self.vertices,
            used: None,
            #[cfg(feature = "draco")]
            draco: None,
        };
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.json.extensions.draco {
            let stream = model.buffers.view(draco.buffer_view)?.0;
            let decoded = super::draco::Decoded::new(stream, self.vertices, self.indices)?;
            let count = decoded.vertices();
            // The stream holds separate triangles, even for a strip.
            let (mode, indices) = match self.mode {
                Mode::Points => (Mode::Points, (0..count as u32).collect()),
                _ => (Mode::Triangles, decoded.indices()),
            };
            topology::check(&indices, count)?;
            return Ok((Vertices { count, draco: Some(decoded), ..vertices }, mode, indices));
        }
        let mut indices = match self.json.indices {
            Some(accessor) => model.accessor(accessor, &[Shape::Scalar])?.indices()?,
            None => (0..self.vertices as u32).collect(),
        };
        topology::check(&indices, self.vertices)?;
        // Some exporters point thousands of primitives at one array of vertices, so each takes only its own.
        if indices.len() < self.vertices {
            vertices.used = Some(topology::compact(&mut indices));
        }
        Ok((vertices, self.mode, indices))
    }

    /// The numbers of a field, or what a morph target adds to them, as a [`Mesh`] holds them.
    fn field(
        &self,
        vertices: &Vertices,
        field: Field,
        target: Option<&Attributes>,
    ) -> Outcome<Option<Vec<f32>>> {
        let uv_name;
        let (name, shapes): (&str, &[Shape]) = match field {
            Field::Position => ("POSITION", &[Shape::Vec3]),
            Field::Normal => ("NORMAL", &[Shape::Vec3]),
            Field::Tangent => ("TANGENT", &[Shape::Vec4, Shape::Vec3]),
            Field::Color => ("COLOR_0", &[Shape::Vec4, Shape::Vec3]),
            Field::Uv(set) => {
                // The first set is kept even with no texture on it, for one that the user may add.
                let Some(set) = self.binding.uv_sets[set].or((set == 0).then_some(0)) else {
                    return Ok(None);
                };
                uv_name = format!("TEXCOORD_{set}");
                (&uv_name, &[Shape::Vec2])
            }
        };
        let Some((mut numbers, width)) = vertices.read(name, shapes, target)? else { return Ok(None) };
        let one = if target.is_some() { 0.0 } else { 1.0 };
        if let Field::Uv(_) = field {
            // glTF's v runs down the image, and a scene's runs up.
            numbers.as_chunks_mut().0.iter_mut().for_each(|[_, v]| *v = one - *v);
        } else if width < field.width() {
            let widened: Vec<_> = numbers.as_chunks().0.iter().map(|&[x, y, z]| [x, y, z, one]).collect();
            numbers = widened.into_flattened();
        }
        Ok(Some(numbers))
    }

    fn morphs(&self, vertices: &Vertices, mesh: &mut Mesh) -> Outcome<Vec<Morph>> {
        let mut morphs = Vec::new();
        for (target, attributes) in self.json.targets.iter().enumerate() {
            for field in Field::ALL.into_iter().filter(|field| !field.numbers(mesh).is_empty()) {
                let offsets = self.field(vertices, field, Some(attributes))?;
                morphs.extend(offsets.map(|offsets| Morph { target, field, offsets }));
            }
        }
        Ok(morphs)
    }
}

/// Where a primitive's attributes come from.
struct Vertices<'a> {
    model: &'a Model<'a>,
    json: &'a Primitive,
    count: usize,
    /// The vertices to keep, if not all.
    used: Option<Vec<u32>>,
    #[cfg(feature = "draco")]
    draco: Option<super::draco::Decoded>,
}

impl Vertices<'_> {
    /// The numbers of an attribute of the primitive or of a morph target, and how many each vertex has.
    fn read(
        &self,
        name: &str,
        shapes: &[Shape],
        target: Option<&Attributes>,
    ) -> Outcome<Option<(Vec<f32>, usize)>> {
        let Some(&index) = target.unwrap_or(&self.json.attributes).get(name) else { return Ok(None) };
        let read = || {
            let mut layout = Layout::new(self.model.document.accessors.find("accessor", index)?, shapes)?;
            // Colours in whole numbers are always normalised, though some exporters do not say so.
            layout.normalized |= name == "COLOR_0";
            #[cfg(feature = "draco")]
            if let (Some(decoded), Some(draco), None) = (&self.draco, &self.json.extensions.draco, target)
                && let Some(&id) = draco.attributes.get(name)
            {
                return Ok((decoded.attribute(id, layout)?, layout.width));
            }
            let rows = self.used.as_deref().map_or(Rows::First(self.count), Rows::Listed);
            let mut accessor = self.model.accessor(index, shapes)?;
            accessor.layout = layout;
            Outcome::Ok((accessor.floats(rows)?, layout.width))
        };
        read().map(Some).map_err(|cause| format!("{name}: {cause}"))
    }

    fn influences(&self) -> Outcome<Vec<Influences>> {
        let mut sets = Vec::new();
        loop {
            let read = |name: &str| self.read(&format!("{name}_{}", sets.len()), &[Shape::Vec4], None);
            let (Some((joints, _)), Some((weights, _))) = (read("JOINTS")?, read("WEIGHTS")?) else {
                return Ok(sets);
            };
            let joints = group(joints.iter().map(|&joint| joint as u16).collect());
            sets.push(Influences { joints, weights: group(weights) });
        }
    }
}

fn normalize(normals: &mut [Vec3]) {
    for normal in normals {
        let is_unit = (normal.length_squared() - 1.0).abs() <= UNIT_TOLERANCE;
        if !is_unit {
            *normal = normal.normalize_or_zero();
        }
    }
}

fn at((mesh, primitive): (Whole, usize), cause: impl std::fmt::Display) -> String {
    format!("mesh {mesh}, primitive {primitive}: {cause}")
}
