//! Finds the models of a glob, and names tests so that their baselines are valid files on every system.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::BASELINES;
use crate::error::printable;

/// Leaves room for the endings of failure pictures within the usual limit of 255 bytes.
const LONGEST_NAME: usize = 200;

/// The files under `folder` that a glob matches, in order, each with its path from the first wildcard on.
pub(super) fn find_models(folder: &Path, glob: &str) -> Result<Vec<(PathBuf, String)>, String> {
    let has_wildcard = |part: &Component| part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
    let parts: Vec<_> = Path::new(glob).components().collect();
    let (fixed, wild) = parts.split_at(parts.iter().position(has_wildcard).unwrap_or(parts.len().max(1) - 1));
    // The glob crate drops a leading `./` from what it finds.
    let as_found =
        |path: PathBuf| PathBuf::from_iter(path.components().filter(|part| *part != Component::CurDir));
    let [root, baselines] = [folder.join(PathBuf::from_iter(fixed)), folder.join(BASELINES)].map(as_found);
    let pattern = Path::new(&Pattern::escape(&root.to_string_lossy())).join(PathBuf::from_iter(wild));

    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let paths = glob::glob_with(&pattern.to_string_lossy(), options);
    let mut found = Vec::new();
    for path in paths.map_err(|error| format!("'{glob}' is not a valid glob: {}", error.msg))? {
        let path = path.map_err(|error| error.to_string())?;
        if !path.is_dir() && !path.starts_with(&baselines) {
            let label = path.strip_prefix(&root).unwrap_or(&path).iter().map(|part| part.to_string_lossy());
            let label = label.collect::<Vec<_>>().join("-");
            found.push((path, label));
        }
    }
    found.sort();
    if found.is_empty() { Err(format!("no file matches '{glob}'")) } else { Ok(found) }
}

/// Makes a part of a name out of a model's path or a view.
pub(super) fn label(text: &str) -> String {
    printable(text).replace(is_reserved, "_")
}

/// Refuses a name that would leave the folder of baselines, or that some system could not check out.
pub(super) fn check(name: &str) -> Result<(), String> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL")
        || matches!(stem.as_bytes(), [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']);
    let problem = if name.contains(is_reserved) || printable(name) != name {
        r#"it must not hold any of / \ : * ? " < > | or a control character"#
    } else if stem.is_empty() {
        "it must not be empty or start with a dot"
    } else if is_device {
        "Windows keeps it for a device"
    } else if name.len() > LONGEST_NAME {
        "it is longer than 200 bytes"
    } else {
        return Ok(());
    };
    Err(format!("'{name}' cannot name a baseline file: {problem}"))
}

fn is_reserved(letter: char) -> bool {
    r#"/\:*?"<>|"#.contains(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_portable_file_names_pass() {
        for bad in
            ["", "..", "../out", "a/b", "a\\b", "c:x", ".hidden", "Nul", "com1.obj", "a\nb", &"x".repeat(201)]
        {
            assert!(check(bad).is_err(), "{bad}");
        }
        for good in ["cube.obj-30,20", "console", "花瓶 2", &label("b<i>.obj")] {
            assert_eq!(check(good), Ok(()));
        }
    }

    #[test]
    fn a_glob_skips_hidden_files_and_is_not_misled_by_its_folder() {
        let folder = tempfile::Builder::new().prefix("a[1]").tempdir().unwrap();
        for name in ["m/b.obj", "m/sub/a.obj", "m/._b.obj", "m/b.mtl"] {
            crate::output::write(&folder.path().join(name), b"").unwrap();
        }
        let labels =
            |glob| Vec::from_iter(find_models(folder.path(), glob).unwrap().into_iter().map(|found| found.1));
        assert_eq!(labels("./m/**/*.obj"), ["b.obj", "sub-a.obj"]);
        assert_eq!(labels("m/sub/../b.obj"), ["b.obj"]);
        assert!(find_models(folder.path(), "*.stl").is_err() && find_models(folder.path(), "").is_err());
    }
}
