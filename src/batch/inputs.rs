//! Files, folders and lists go in; a sorted list of models below their deepest common folder comes out.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::file::{extension_of, read_file, without_quotes};
use crate::job::{plain_absolute, relative};
use crate::load::is_model;
use crate::output::Identity;
use crate::{Error, Result, Warnings};

/// One of several shares of a batch. A model's share depends only on its name, so models may come and go
/// without moving the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) index: u64,
    pub(super) count: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard =
            numbers.map(|(index, count)| Self { index, count }).filter(|shard| shard.index < shard.count);
        shard.ok_or("give I/N, with I from 0 to N - 1")
    }
}

/// The models of a batch, in order and each once.
#[derive(Clone, Debug)]
pub struct Inputs {
    root: PathBuf,
    models: Arc<Vec<Box<Path>>>,
    /// The folders that could not be searched.
    pub warnings: Warnings,
}

impl Inputs {
    pub(super) fn gather(paths: &[PathBuf], output: &Path, shard: Option<Shard>) -> Result<Self> {
        let mut entries = Vec::new();
        for path in paths {
            if path == Path::new("-")
                || matches!(&*extension_of(path), "txt" | "lst" | "list") && !path.is_dir()
            {
                entries.extend(read_list(path).map_err(|error| Error::file(path, error))?);
            } else if is_model(path) || path.exists() {
                entries.push(path.clone());
            } else {
                return Err(Error::file(path, "there is no such file or folder"));
            }
        }
        let mut folders = Vec::with_capacity(entries.len());
        for entry in &mut entries {
            *entry = plain_absolute(entry).map_err(|error| Error::file(&*entry, error))?;
            folders.push(entry.is_dir());
        }

        let root = common_folder(entries.iter().zip(&folders).map(|(entry, &is_folder)| match is_folder {
            true => entry,
            false => entry.parent().unwrap_or(entry),
        }))?;
        let (mut models, mut warnings, mut found) = (Vec::<Box<Path>>::new(), Warnings::default(), false);
        let mut add = |path: &Path| {
            let model = path.strip_prefix(&root).unwrap_or(path);
            if shard.is_none_or(|shard| xxh3_64(name_of(model).as_bytes()) % shard.count == shard.index) {
                models.push(model.into());
            }
            found = true;
        };
        for (entry, is_folder) in entries.into_iter().zip(folders) {
            if is_folder { scan(&entry, output, &mut add, &mut warnings) } else { add(&entry) }
        }
        if !found {
            let causes: Vec<_> = ["no model was found".into()].into_iter().chain(warnings.lines()).collect();
            return Err(Error::file(paths.first().unwrap_or(&root), causes.join("; ")));
        }
        models.sort_unstable_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        models.dedup();
        Ok(Self { root, models: models.into(), warnings })
    }

    /// The deepest folder that holds all inputs, those of other shards too. It is absolute.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// How many models there are.
    pub fn count(&self) -> usize {
        self.models.len()
    }

    /// A model's path below the root. Panics if there are not that many.
    pub fn model(&self, index: usize) -> &Path {
        &self.models[index]
    }

    /// The index of the model with this name in the manifest.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.models.binary_search_by(|model| (*sort_key(model)).cmp(name)).ok()
    }
}

/// What the manifest calls a path below the root or the output folder.
pub(super) fn name_of(model: &Path) -> String {
    relative(Path::new(""), model)
}

/// [`name_of`], which is as a rule the path itself.
pub(super) fn sort_key(model: &Path) -> std::borrow::Cow<'_, str> {
    model.to_str().filter(|_| cfg!(unix)).map_or_else(|| name_of(model).into(), Into::into)
}

fn common_folder<'a>(mut folders: impl Iterator<Item = &'a Path>) -> Result<PathBuf> {
    let mut common = folders.next().ok_or_else(|| Error::invalid("the list of models is empty"))?;
    for folder in folders {
        let shared = common.ancestors().find(|ancestor| folder.starts_with(ancestor));
        common = shared.ok_or_else(|| Error::file(folder, "is on another drive; run a batch for each"))?;
    }
    Ok(common.into())
}

/// Finds the models below a folder, but none that is hidden or in the output folder.
fn scan(folder: &Path, output: &Path, add: &mut dyn FnMut(&Path), warnings: &mut Warnings) {
    let output = Identity::of(output);
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_output = || entry.file_type().is_dir() && Identity::of(entry.path()) == output;
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_output()
    };
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_model(entry.path()) => add(entry.path()),
            Ok(_) => {}
            // A link that leads nowhere is a model that fails, and one that leads back up has been searched.
            Err(error) => match error.path() {
                Some(path) if path.is_symlink() && is_model(path) => add(path),
                _ if error.loop_ancestor().is_some() => {}
                _ => warnings.add("unreadable folders", error),
            },
        }
    }
}

fn read_list(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    let source: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::io::Cursor::new(read_file(path)?)),
    };
    let (mut decoder, mut text) = (encoding_rs_io::DecodeReaderBytesBuilder::new(), Vec::new());
    decoder.strip_bom(true).utf8_passthru(true).build(source).read_to_end(&mut text)?;
    let lines = text.split(|byte| matches!(byte, b'\n' | b'\r' | 0)).map(<[u8]>::trim_ascii_end);
    // Windows' "Copy as path" puts each in quotes.
    let lines = lines.filter(|line| !line.is_empty()).map(without_quotes);
    #[cfg(unix)]
    let path = |line| <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(line).into();
    #[cfg(not(unix))]
    let path = |line| String::from_utf8_lossy(line).into_owned().into();
    Ok(lines.map(path).collect())
}
