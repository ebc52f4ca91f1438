//! The bytes behind a document. Buffers come from the GLB, from data URIs or from files;
//! views of them come out, with the compressed ones unpacked.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::document::{Document, Lookup, View, Whole};
use super::uri::{self, Target};
use super::{Budget, Outcome};
use crate::load::Source;
use crate::load::text::quoted;

pub(super) struct Buffers<'a> {
    views: &'a [View],
    /// Empty for one that no view needs, such as the fallback for compressed views.
    buffers: Vec<Cow<'a, [u8]>>,
    /// For each view, its bytes if it was compressed.
    unpacked: Vec<Option<Vec<u8>>>,
    /// The bytes of all buffers together.
    pub stored: usize,
}

impl<'a> Buffers<'a> {
    pub fn load(
        source: &Source,
        document: &'a Document,
        binary: Option<&'a [u8]>,
        budget: &mut Budget,
    ) -> Outcome<Self> {
        let views = &document.buffer_views;
        let mut needed = vec![None; document.buffers.len()];
        for (buffer, offset, length) in views.iter().map(extent) {
            if let Some(end) = needed.get_mut(buffer.0) {
                *end = Some(offset.saturating_add(length)).max(*end);
            }
        }
        let (mut buffers, mut files) = (vec![Cow::default(); needed.len()], BTreeSet::new());
        for (index, (buffer, needed)) in document.buffers.iter().zip(needed).enumerate() {
            let Some(needed) = needed else { continue };
            let fault = |cause: String| format!("buffer {index}: {cause}");
            let (mut name, mut is_new) = ("it".into(), true);
            let target =
                buffer.uri.as_deref().filter(|uri| !uri.is_empty()).map(|uri| uri::resolve(source, uri));
            let bytes = match target.transpose().map_err(fault)? {
                Some(Target::Data(bytes)) => Cow::Owned(bytes),
                Some(Target::File(file)) => {
                    name = quoted(&file);
                    let asset = source.locate(&file).map_err(fault)?;
                    is_new = files.insert(asset.identity());
                    Cow::Owned(asset.read().map_err(fault)?.1)
                }
                None => Cow::Borrowed(binary.filter(|_| index == 0).ok_or_else(|| {
                    fault("its data is missing: it has no uri and is not the binary chunk of a GLB".into())
                })?),
            };
            let (has, declared) = (bytes.len(), buffer.byte_length.0);
            // Some exporters count padding that they do not write.
            if has < declared.min(needed) {
                return Err(fault(format!("{name} is truncated: it has {has} bytes and needs {declared}")));
            }
            if is_new {
                budget.earn(has)
            } else {
                budget.spend(has, 1)?
            }
            buffers[index] = bytes;
        }
        let stored = buffers.iter().map(|bytes| bytes.len()).sum();
        let loaded = Self { views, buffers, unpacked: Vec::new(), stored };
        #[cfg(feature = "meshopt")]
        let loaded = Self { unpacked: loaded.unpack(budget)?, ..loaded };
        Ok(loaded)
    }

    /// A view's bytes, and the distance between its elements, or 0 if they are tightly packed.
    pub fn view(&self, index: Whole) -> Outcome<(&[u8], usize)> {
        let stride = self.views.find("buffer view", index)?.byte_stride.0;
        match self.unpacked.get(index.0) {
            Some(Some(bytes)) => Ok((bytes, stride)),
            _ => Ok((self.stored_bytes(index.0)?, stride)),
        }
    }

    fn stored_bytes(&self, view: usize) -> Outcome<&[u8]> {
        let (buffer, offset, length) = extent(&self.views[view]);
        let (bytes, end) = (self.buffers.find("buffer", buffer)?, offset.saturating_add(length));
        bytes.get(offset..end).ok_or_else(|| {
            format!(
                "buffer view {view} ends at byte {end}, past the {} bytes of buffer {buffer}",
                bytes.len()
            )
        })
    }

    /// The bytes of each view that is compressed.
    #[cfg(feature = "meshopt")]
    fn unpack(&self, budget: &mut Budget) -> Outcome<Vec<Option<Vec<u8>>>> {
        let packings: Vec<_> = self.views.iter().map(|view| view.extensions.meshopt.as_deref()).collect();
        if packings.iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        for packing in packings.iter().flatten() {
            budget.spend(packing.count.0, packing.byte_stride.0)?;
        }
        super::map_in_parallel(&packings, |index, packing| {
            let Some(packing) = packing else { return Ok(None) };
            let bytes = super::meshopt::decode(packing, self.stored_bytes(index)?);
            let fault = |why| format!("buffer view {index}: its meshopt data cannot be decoded: {why}");
            bytes.map(Some).map_err(fault)
        })
    }
}

/// The buffer, offset and length of what is stored for a view.
fn extent(view: &View) -> (Whole, usize, usize) {
    match &view.extensions.meshopt {
        Some(packing) => (packing.buffer, packing.byte_offset.0, packing.byte_length.0),
        None => (view.buffer, view.byte_offset.0, view.byte_length.0),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::limits::UNPACKED_BYTES;
    use crate::load::assets::Assets;

    #[test]
    fn a_file_earns_budget_once_under_all_its_names() {
        let folder = tempfile::tempdir().unwrap();
        let (path, options) = (&folder.path().join("m/a.gltf"), &Default::default());
        for file in [path, &path.with_extension("bin")] {
            crate::output::write(file, &[0; 10]).unwrap();
        }
        let document = json!({
            "buffers": [{"uri": "a.bin"}, {"uri": "../m/a.bin"}],
            "bufferViews": [{"buffer": 0, "byteLength": 10}, {"buffer": 1, "byteLength": 10}]});
        let source = Source { path, bytes: &[], options, assets: Assets::beside(path, options) };
        let mut budget = Budget::new();
        Buffers::load(&source, &serde_json::from_value(document).unwrap(), None, &mut budget).unwrap();
        // The first name earns 40 bytes, and the second spends 10.
        budget.spend(UNPACKED_BYTES as usize + 30, 1).unwrap();
        assert!(budget.spend(1, 1).is_err());
    }
}
