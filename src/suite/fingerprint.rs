//! Hashes of what a picture was made from. A baseline keeps them in a text chunk, so that a failure can say what
//! changed. They never decide whether a test passes.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3Default;

use super::Table;
use crate::scene::{Attribute, Material, Part};
use crate::{RENDER_VERSION, Scene};

pub(super) const KEYWORD: &str = "rastrum:fingerprint";

/// What a picture was made from.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Fingerprint {
    render_version: u32,
    geometry: String,
    materials: String,
    textures: String,
    options: Table,
}

impl Fingerprint {
    /// `images` are those that the options name: a sky, or a replacement texture.
    pub fn new(scene: &Scene, options: &Table, images: &[PathBuf], camera_file: Option<&Path>) -> Self {
        let [mut geometry, mut materials, mut textures] = [(); 3].map(|()| Hash::default());
        for mesh in &scene.meshes {
            geometry.list(&mesh.positions).list(&mesh.triangles).list(&mesh.lines).list(&mesh.points);
            geometry
                .attribute(&mesh.normals)
                .attribute(&mesh.tangents)
                .attribute(&mesh.uvs[0])
                .attribute(&mesh.uvs[1]);
            for outline in &mesh.outlines {
                let [a, b, c] = [0, 1, 2].map(|corner| outline.has_edge(corner));
                geometry.list(&[a, b, c, outline.starts_polygon()].map(u8::from));
            }
            if !mesh.colors.is_empty() {
                materials.attribute(&mesh.colors);
            }
            materials.value(&mesh.parts.iter().map(|part: &Part| part.material).collect::<Vec<_>>());
            // Only where parts meet: where the last one ends is a matter of geometry.
            for part in mesh.parts.iter().skip(1) {
                materials.list(&[part.triangles.start, part.lines.start, part.points.start]);
            }
        }
        for instance in &scene.instances {
            geometry.list(&[instance.mesh as u64]).list(&instance.transform.to_cols_array());
        }
        geometry.value(&scene.cameras);
        if let Some(file) = camera_file {
            geometry.list(&std::fs::read(file).unwrap_or_default());
        }
        materials.value(&scene.lights);
        for material in &scene.materials {
            materials.value(&Material { name: String::new(), ..material.clone() });
        }
        for image in &scene.images {
            textures.list(image.bytes());
        }
        for file in images {
            textures.list(&std::fs::read(file).unwrap_or_default());
        }
        let [geometry, materials, textures] =
            [geometry, materials, textures].map(|hash| format!("{:016x}", hash.0.digest()));
        Self { render_version: RENDER_VERSION, geometry, materials, textures, options: options.clone() }
    }

    /// The fingerprint in a PNG file, unless an optimiser has stripped it.
    pub fn stored_in(png: &[u8]) -> Option<Self> {
        let reader = png::Decoder::new(Cursor::new(png)).read_info().ok()?;
        let info = reader.info();
        let plain = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == KEYWORD);
        let unicode = || info.utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD)?.get_text().ok();
        serde_json::from_str(&plain.map(|chunk| chunk.text.clone()).or_else(unicode)?).ok()
    }

    pub fn to_text(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Says in one line what has changed since the baseline was blessed.
    pub fn changes_since(&self, old: Option<&Self>) -> String {
        let Some(old) = old else {
            return "changed: unknown, since the baseline holds no fingerprint".into();
        };
        let hashes = [
            ("geometry", old.geometry != self.geometry),
            ("materials", old.materials != self.materials),
            ("textures", old.textures != self.textures),
        ];
        let mut changes: Vec<String> =
            hashes.iter().filter(|hash| hash.1).map(|hash| hash.0.into()).collect();

        let keys: BTreeSet<_> = old.options.keys().chain(self.options.keys()).collect();
        let options: Vec<_> = (keys.into_iter())
            .filter_map(|key| {
                let [was, is] =
                    [old, self].map(|of| of.options.get(key).map_or("unset".into(), ToString::to_string));
                (was != is).then(|| format!("{key} from {was} to {is}"))
            })
            .collect();
        if !options.is_empty() {
            changes.push(format!("options ({})", options.join(", ")));
        }
        if old.render_version != self.render_version {
            changes.push(format!("render version (from {} to {})", old.render_version, self.render_version));
        }
        if changes.is_empty() {
            return "changed: no input; the baseline was edited, or another build of rastrum drew it".into();
        }
        format!("changed: {}", changes.join(", "))
    }
}

#[derive(Default)]
struct Hash(Xxh3Default);

impl Hash {
    /// With its length, so that an item cannot move between lists unnoticed.
    fn list<T: bytemuck::Pod>(&mut self, items: &[T]) -> &mut Self {
        self.0.update(&(items.len() as u64).to_le_bytes());
        self.0.update(bytemuck::cast_slice(items));
        self
    }

    fn attribute<T: bytemuck::Pod>(&mut self, attribute: &Attribute<T>) -> &mut Self {
        self.list(&attribute.values).list(&attribute.indices)
    }

    /// By its debug text, which has every field and every digit.
    fn value(&mut self, value: &dyn Debug) -> &mut Self {
        self.list(format!("{value:?}").as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_fingerprint_names_changed_options_and_the_render_version() {
        let of = |key: &str, value: &str| {
            Fingerprint::new(&Scene::default(), &[(key.into(), value.into())].into(), &[], None)
        };
        let old = Fingerprint { render_version: 0, ..of("texture", "żółty.png") };
        let png = crate::output::encode_png(&image::RgbaImage::new(1, 1), &[(KEYWORD, &old.to_text())]);
        assert_eq!(
            of("mode", "flat").changes_since(Fingerprint::stored_in(&png).as_ref()),
            format!(
                "changed: options (mode from unset to \"flat\", texture from \"żółty.png\" to unset), \
                 render version (from 0 to {RENDER_VERSION})"
            )
        );
    }

    #[test]
    fn faces_that_change_their_material_or_outline_are_noticed() {
        let of = |faces: &str| {
            let model = format!("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nusemtl a\n{faces}\n");
            let library = |_: &str| Some(b"newmtl a\nnewmtl b\n".to_vec());
            let scene = Scene::from_bytes_with("m.obj", model.as_bytes(), &Default::default(), library);
            Fingerprint::new(&scene.unwrap(), &Table::new(), &[], None)
        };
        for (old, new, cause) in [
            ("f 1 2 3\nusemtl b\nf 1 3 4\nf 2 3 4", "f 1 2 3\nf 1 3 4\nusemtl b\nf 2 3 4", "materials"),
            ("f 1 2 3 4", "f 1 2 3\nf 1 3 4", "geometry"),
            ("f 1 2 3", "f 1 2 3\nf 1 3 4", "geometry"),
        ] {
            assert_eq!(of(new).changes_since(Some(&of(old))), format!("changed: {cause}"));
        }
    }
}
