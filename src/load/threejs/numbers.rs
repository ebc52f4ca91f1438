//! Numbers as JavaScript reads them: `2.0` is a whole number, `"0.5"` is a number, and `null` is what it
//! writes for one that is not finite.

use glam::{DVec2, DVec3, Vec2};
use serde::Deserialize;
use serde::de::{Deserializer, Error, Unexpected, Visitor};
use serde_json::Value;

use crate::load::convert::whole_u32;

/// The number in a value that may be anything.
pub(super) fn float(value: &Value) -> Option<f64> {
    Number::deserialize(value).ok().map(|number| number.0).filter(|number| number.is_finite())
}

#[derive(Default, Deserialize)]
pub(super) struct Numbers(Vec<Number>);

impl Numbers {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|number| number.0)
    }

    pub fn triples(&self) -> impl Iterator<Item = DVec3> + Clone {
        self.0.as_chunks().0.iter().map(|&[x, y, z]| DVec3::new(x.0, y.0, z.0))
    }

    pub fn pairs(&self) -> impl Iterator<Item = Vec2> {
        self.0.as_chunks().0.iter().map(|&[u, v]| DVec2::new(u.0, v.0).as_vec2())
    }
}

/// An index or a count.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Number")]
pub(super) struct Whole(pub u32);

impl Whole {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl TryFrom<Number> for Whole {
    type Error = String;

    fn try_from(Number(number): Number) -> Result<Self, String> {
        whole_u32(number).map(Self).ok_or_else(|| format!("{number} is out of range for an index or a count"))
    }
}

/// Reads an array of [`Whole`]s.
pub(super) fn wholes<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<u32>, D::Error> {
    Ok(Vec::<Whole>::deserialize(json)?.into_iter().map(|whole| whole.0).collect())
}

#[derive(Clone, Copy)]
pub(super) struct Number(f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(AnyNumber).map(Self)
    }
}

struct AnyNumber;

impl Visitor<'_> for AnyNumber {
    type Value = f64;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E>(self, number: f64) -> Result<f64, E> {
        Ok(number)
    }

    fn visit_i64<E>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_unit<E>(self) -> Result<f64, E> {
        Ok(f64::NAN)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<f64, E> {
        text.trim().parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}
