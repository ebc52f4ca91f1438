//! What a buffer's or an image's `uri` stands for: bytes that it spells out, or the name of a file.

use std::borrow::Cow;
use std::path::Path;

use percent_encoding::percent_decode_str;

use super::Outcome;
use crate::load::Source;
use crate::load::data_uri::{decode_base64, is_data};

pub(super) enum Target<'a> {
    Data(Vec<u8>),
    File(Cow<'a, [u8]>),
}

/// Protects the file that a URI names from being replaced by an output, even if it is never read.
pub(super) fn mention(source: &Source, uri: &str) {
    if !is_data(uri) {
        source.mention(Path::new(""), &file_name(source, uri));
    }
}

/// Some exporters do not escape names, so `a%20b.png` may also be a file of just that name.
fn file_name<'a>(source: &Source, uri: &'a str) -> Cow<'a, [u8]> {
    let (decoded, raw) = (Cow::from(percent_decode_str(uri)), uri.as_bytes());
    let exists = |name: &[u8]| source.exists(Path::new(""), name);
    if *decoded != *raw && !exists(&decoded) && exists(raw) { raw.into() } else { decoded }
}

pub(super) fn resolve<'a>(source: &Source, uri: &'a str) -> Outcome<Target<'a>> {
    if !is_data(uri) {
        return Ok(Target::File(file_name(source, uri)));
    }
    if let Some(bytes) = decode_base64(uri) {
        return bytes.map(Target::Data);
    }
    let (_, data) = uri.split_once(',').ok_or("its data URI has no comma")?;
    Ok(Target::Data(percent_decode_str(data).collect()))
}
