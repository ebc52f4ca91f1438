//! The files that a model names: which of them it may read, and where each is to be found.
//!
//! A model may come from a stranger. Every path that is read has passed [`Assets::permits`], which judges it
//! by where it really leads.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::lock;
use super::search::{Folders, Index};
use super::text::quoted;
use crate::file::{read_file, too_long};
use crate::scene::Image;
use crate::{LoadOptions, RENDER_VERSION_KEYWORD, Scene, limits};

/// The folders beside a model's own that it may read.
const SIBLINGS: [&str; 4] = ["images", "maps", "materials", "textures"];

/// The caller's way to the bytes of a file by its name.
pub(super) type Resolver<'a> = &'a (dyn Fn(&str) -> Option<Vec<u8>> + Sync);

/// One model's access to other files.
pub(super) struct Assets<'a> {
    model: Option<&'a Path>,
    options: &'a LoadOptions,
    resolver: Option<Resolver<'a>>,
    /// Worked out on first use, since many models name no file.
    roots: OnceLock<Roots>,
    index: OnceLock<Index>,
    folders: Folders,
    /// Sorted, so that the order in which threads came does not show.
    files: Mutex<BTreeSet<PathBuf>>,
    doubts: Mutex<BTreeSet<String>>,
    /// By [`Asset::identity`], so that a file is held once however often it is named.
    pub images: Mutex<BTreeMap<PathBuf, Result<Image, String>>>,
}

/// A file that was found and may be read.
pub(super) struct Asset {
    pub path: PathBuf,
    /// Its bytes, if the resolver gave them.
    resolved: Option<Vec<u8>>,
}

impl Asset {
    /// The same for every name of one file.
    pub fn identity(&self) -> PathBuf {
        let real = self.resolved.is_none().then(|| self.path.canonicalize().ok());
        real.flatten().unwrap_or_else(|| self.path.clone())
    }

    pub fn read(self) -> Result<(PathBuf, Vec<u8>), String> {
        let bytes = self.resolved.map_or_else(|| read_asset(&self.path), Ok)?;
        Ok((self.path, bytes))
    }
}

struct Roots {
    /// The real paths of the model's folder and, if the model is a link, of the folder that it leads to.
    homes: Vec<PathBuf>,
    /// The real paths of the homes and the asset root.
    all: Vec<PathBuf>,
    /// What names are relative to: the same folders, but spelt as the user did.
    bases: Vec<PathBuf>,
}

impl<'a> Assets<'a> {
    /// For a model in a file.
    pub fn beside(model: &'a Path, options: &'a LoadOptions) -> Self {
        Self { model: Some(model), ..Self::in_memory(options, None) }
    }

    /// For a model that has no folder.
    pub fn in_memory(options: &'a LoadOptions, resolver: Option<Resolver<'a>>) -> Self {
        let (roots, index, folders, files, doubts, images) = Default::default();
        Self { model: None, options, resolver, roots, index, folders, files, doubts, images }
    }

    /// Finds a file that is named by the model, or by a file in `folder` if that is not empty.
    pub fn locate(&self, folder: &Path, name: &str) -> Result<Asset, String> {
        if let Some(asset) = self.resolve(folder, name) {
            return Ok(asset);
        }
        let matches = self.find(folder, name, true);
        let (path, others) = matches.split_first().ok_or_else(|| self.why_missing(folder, name))?;
        let differs = |other: &&PathBuf| read_asset(other) != read_asset(path);
        let others: Vec<_> = others.iter().filter(differs).map(|other| other.to_string_lossy()).collect();
        if !others.is_empty() {
            let (name, used, others) = (quoted(name.as_bytes()), path.display(), others.join(", "));
            lock(&self.doubts)
                .insert(format!("several different files match {name}: used {used}, not {others}"));
        }
        Ok(Asset { path: path.clone(), resolved: None })
    }

    /// Whether the resolver has a named file, or it is at its path or at the end of it. A name that is missing
    /// counts among the model's files, since the model would load differently if it appeared.
    pub fn exists(&self, folder: &Path, name: &str) -> bool {
        self.resolve(folder, name).is_some() || !self.find(folder, name, false).is_empty()
    }

    /// Notes a file that is named but not read, so that no output takes its place.
    pub fn mention(&self, folder: &Path, name: &str) {
        self.find(folder, name, true);
    }

    /// Adds the files that were read or named, and any doubts about them, to a scene.
    pub fn report(self, scene: &mut Scene) {
        let files = std::mem::take(&mut *lock(&self.files));
        scene.files = self.model.map(PathBuf::from).into_iter().chain(files).collect();
        for doubt in lock(&self.doubts).iter() {
            scene.warnings.add("names that match several files", doubt);
        }
    }

    /// The file that the resolver has for a name.
    fn resolve(&self, folder: &Path, name: &str) -> Option<Asset> {
        let (resolver, plain) = (self.resolver?, name.replace('\\', "/"));
        let nested = (folder != Path::new("")).then(|| format!("{}/{plain}", folder.display()));
        let ask = |name: String| Some(Asset { resolved: Some(resolver(&name)?), path: name.into() });
        nested.into_iter().chain([plain]).find_map(ask)
    }

    /// The permitted files that a name may mean, best first, from the first way of looking that finds any.
    fn find(&self, folder: &Path, name: &str, search: bool) -> Vec<PathBuf> {
        const MOST_PARTS: usize = 16;
        const MOST_MATCHES: usize = 8;
        let plain = local_path(name);
        let mut parts: Vec<&str> =
            plain.rsplit('/').filter(|part| !matches!(*part, "" | ".")).take(MOST_PARTS).collect();
        parts.reverse();
        let permitted = |paths: &[PathBuf]| {
            let found: Vec<_> =
                paths.iter().filter(|path| self.permits(path)).take(MOST_MATCHES).cloned().collect();
            (!found.is_empty()).then_some(found)
        };

        let as_written = self.as_written(folder, name);
        let exactly = || as_written.chunks(1).find_map(permitted);
        // The path may start on its author's computer, and letter case may not have mattered there.
        let by_its_end = || {
            let mut ends = (0..parts.len()).map(|start| &parts[start..]);
            ends.find_map(|end| {
                self.bases(folder).find_map(|base| permitted(&self.folders.follow(base, end)))
            })
        };
        let by_file_name = || {
            let (index, name) = (self.index(), parts.last()?);
            let found = index.files.get(&name.to_lowercase()).and_then(|paths| permitted(paths));
            if let (None, Some(outputs)) = (&found, &index.skipped) {
                // It is not read from there, but it may be the only copy.
                let namesakes = permitted(&self.folders.follow(outputs, &[name])).into_iter().flatten();
                lock(&self.files).extend(namesakes.filter(|path| is_foreign_image(path)));
            }
            found
        };
        let found = exactly().or_else(by_its_end).or_else(|| search.then(by_file_name)?).unwrap_or_default();
        lock(&self.files).extend(found.iter().chain(as_written.first()).cloned());
        found
    }

    /// A name's path from each base. A URL or network share has none, since looking at it would connect.
    fn as_written(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let plain = local_path(name);
        let remote = plain.starts_with("//") || plain.starts_with("/??/") || plain.contains("://");
        self.bases(folder).filter(|_| !remote).map(|base| base.join(&plain)).collect()
    }

    fn bases<'b>(&'b self, folder: &'b Path) -> impl Iterator<Item = &'b Path> {
        let bases = &self.roots().bases;
        let own = Some(folder).filter(|folder| *folder != Path::new("") && !bases.is_empty());
        own.into_iter().chain(bases.iter().map(PathBuf::as_path).filter(move |base| *base != folder))
    }

    /// Whether a path leads to a regular file in a folder that the model may read.
    fn permits(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.is_inside(&real) && real.is_file())
    }

    fn is_inside(&self, real: &Path) -> bool {
        let visible = |below: &Path| below.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."));
        let in_sibling = |below: &Path| {
            let mut parts = below.iter();
            parts.next().is_some_and(is_for_textures) && parts.next().is_some()
        };
        let Roots { homes, all, .. } = self.roots();
        let mut beside = homes.iter().filter_map(|home| real.strip_prefix(home.parent()?).ok());
        all.iter().any(|root| real.strip_prefix(root).is_ok_and(visible))
            || beside.any(|below| in_sibling(below) && visible(below))
    }

    fn roots(&self) -> &Roots {
        self.roots.get_or_init(|| {
            let (mut all, mut bases) = (Vec::new(), Vec::new());
            let mut add = |folder: &Path| {
                let folder = if folder == Path::new("") { Path::new(".") } else { folder };
                if let Some(real) = folder.canonicalize().ok().filter(|real| !all.contains(real)) {
                    all.push(real);
                    bases.push(folder.to_path_buf());
                }
                all.len()
            };
            // A pipe has no folder, nor has standard input under another name.
            let is_stream = |model: &Path| {
                !model.is_file()
                    || ["/dev/stdin", "/dev/fd", "/proc"].iter().any(|folder| model.starts_with(folder))
            };
            let model = self.model.filter(|model| !is_stream(model));
            let real = model.and_then(|model| model.canonicalize().ok());
            let folders = [model, real.as_deref()].into_iter().filter_map(|model| model?.parent());
            let homes = folders.map(&mut add).max().unwrap_or(0);
            self.options.asset_root.as_deref().map(add);
            Roots { homes: all[..homes].to_vec(), all, bases }
        })
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let Roots { homes, all, .. } = self.roots();
            let parents = homes.iter().filter_map(|home| home.parent());
            let siblings =
                parents.flat_map(|parent| SIBLINGS.map(|name| self.folders.follow(parent, &[name])));
            let siblings = siblings.flatten().filter(|folder| !folder.is_symlink());
            let roots: Vec<PathBuf> =
                homes.iter().cloned().chain(siblings).chain(all[homes.len()..].to_vec()).collect();
            let outputs = self.options.output_folder.as_ref().and_then(|folder| folder.canonicalize().ok());
            let skip = outputs.filter(|folder| !is_for_textures(folder.file_name().unwrap_or_default()));
            self.folders.index(&roots, skip.as_deref())
        })
    }

    fn why_missing(&self, folder: &Path, name: &str) -> String {
        let Roots { homes, bases, .. } = self.roots();
        let shown = quoted(name.as_bytes());
        if bases.is_empty() {
            return match self.resolver {
                Some(_) => format!("cannot find {shown}: looked it up with the resolver"),
                None => format!(
                    "cannot read {shown}: this model has no folder to look in; give one with --asset-root"
                ),
            };
        }
        let folders: Vec<String> = bases.iter().map(|base| base.join("").display().to_string()).collect();
        let beside = if homes.is_empty() { "" } else { " and the texture folders beside the model's" };
        let looked = format!("looked in {}{beside}", folders.join(", "));
        let Some(path) = self.as_written(folder, name).into_iter().next() else {
            return format!("cannot find {shown}: nothing is fetched from a network; {looked}");
        };
        // The words are the same whether or not a file outside exists.
        if !self.is_inside(&destination(&path)) {
            format!(
                "cannot read {shown}: it is hidden or outside the folders that a model may read \
                 (allow its folder with --asset-root); {looked}"
            )
        } else if path.exists() {
            format!("cannot read {shown}: {} is not a regular file", path.display())
        } else {
            format!("cannot find {shown}: {looked}")
        }
    }
}

/// The files that a model would now find for these paths from its folder.
pub(crate) fn look_again(model: &Path, names: &[&str], options: &LoadOptions) -> Vec<PathBuf> {
    let assets = Assets::beside(model, options);
    names.iter().flat_map(|name| assets.find(Path::new(""), name, true)).collect()
}

fn is_for_textures(folder: &OsStr) -> bool {
    SIBLINGS.iter().any(|name| folder.eq_ignore_ascii_case(name))
}

/// Whether a file is an image that rastrum did not mark as its own.
fn is_foreign_image(path: &Path) -> bool {
    read_asset(path).is_ok_and(|bytes| {
        memchr::memmem::find(&bytes, RENDER_VERSION_KEYWORD.as_bytes()).is_none()
            && Image::from_bytes("", bytes).is_ok()
    })
}

/// A name with forward slashes and no `file:` scheme.
fn local_path(name: &str) -> String {
    let plain = name.replace('\\', "/");
    plain.strip_prefix("file://").filter(|path| path.starts_with('/')).map(String::from).unwrap_or(plain)
}

/// Where a path leads, or would if all of it existed.
fn destination(path: &Path) -> PathBuf {
    let mut real = Path::new(".").canonicalize().unwrap_or_default();
    for part in path.components().take(256) {
        match part {
            Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

fn read_asset(path: &Path) -> Result<Vec<u8>, String> {
    let bytes = match path.metadata() {
        Ok(metadata) if metadata.len() > limits::UNPACKED_BYTES => Err(too_long()),
        _ => read_file(path),
    };
    bytes.map_err(|why| format!("cannot read {}: {why}", path.display()))
}
