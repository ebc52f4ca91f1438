//! How OBJ and MTL files write names: in lists, in quotes, before comments, and in more than one spelling.

use std::path::Path;

use crate::file::without_quotes;
use crate::load::Source;
use crate::load::text::{self, Cursor};

/// Splits what follows `mtllib`, where a space may part two names or belong to one.
pub fn library_names(source: &Source, list: &[u8]) -> Vec<Vec<u8>> {
    let exists = |name: &[u8]| source.exists(Path::new(""), name);
    if list.contains(&b' ') && exists(list) {
        return vec![list.to_vec()];
    }
    let list = uncommented(list);
    let mut cursor = Cursor::over(list);
    let (mut names, mut start) = (Vec::new(), 0);
    while !cursor.at_line_end() {
        let word = cursor.word();
        let name = list[start..cursor.at].trim_ascii();
        let ends = match name[0] {
            quote @ (b'"' | b'\'') => name.len() > 1 && word.ends_with(&[quote]),
            _ => {
                word.to_ascii_lowercase().ends_with(b".mtl")
                    || word == name && word.contains(&b'.') && exists(word)
            }
        };
        if ends || cursor.is_done() {
            let escapes_a_space = |k: usize| name[k..].starts_with(b"\\ ");
            let name: Vec<u8> = (0..name.len()).filter(|&k| !escapes_a_space(k)).map(|k| name[k]).collect();
            names.push(unquoted(&name).to_vec());
            start = cursor.at;
        }
    }
    names
}

/// Without a comment after it. `Material #25`, as 3ds Max writes it, has none.
fn uncommented(name: &[u8]) -> &[u8] {
    let is_comment = |&at: &usize| name[at - 1] <= b' ' && !name.get(at + 1).is_some_and(u8::is_ascii_digit);
    let quoted_part = match name {
        [quote @ (b'"' | b'\''), rest @ ..] => memchr::memchr(*quote, rest).unwrap_or(0),
        _ => 1,
    };
    let start = memchr::memchr_iter(b'#', name).filter(|&at| at >= quoted_part).find(is_comment);
    name[..start.unwrap_or(name.len())].trim_ascii()
}

/// A name without a comment after it or quotes around it.
pub fn unquoted(name: &[u8]) -> &[u8] {
    without_quotes(uncommented(name))
}

/// What two spellings of a material's name have in common.
pub fn loosely(name: &[u8]) -> String {
    text::to_string(unquoted(name)).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}
