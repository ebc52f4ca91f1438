//! `data:` URIs, in which a JSON model spells out the bytes of a buffer or an image.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

/// Writers differ on padding.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes of a data URI, or why it is broken; none if it does not claim to be base64.
pub(super) fn decode_base64(uri: &str) -> Option<Result<Vec<u8>, String>> {
    let (_, data) =
        uri.split_once(',').filter(|(header, _)| header.to_ascii_lowercase().ends_with(";base64"))?;
    Some(BASE64.decode(data).map_err(|why| format!("its data URI is not valid base64: {why}")))
}
