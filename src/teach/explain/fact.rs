//! Named facts in the order they are told. One tree gives both the text and the JSON, so they cannot disagree.

use std::fmt;

use glam::{DVec3, Vec3};
use serde::{Serialize, Serializer};

use crate::error::printable;
use crate::math::V3;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Fact {
    Text(String),
    Whole(i64),
    Number(f32),
    Precise(f64),
    /// Short enough for one line.
    Row(Vec<Fact>),
    Group(Group),
    List(Vec<Group>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Group(Vec<(&'static str, Fact)>);

/// The text leaves out the rest of a longer list.
const LONGEST_LIST: usize = 24;
const VALUE_COLUMN: usize = 26;

impl Group {
    pub fn with(mut self, name: &'static str, fact: impl Into<Fact>) -> Self {
        self.0.push((name, fact.into()));
        self
    }

    pub fn with_some(self, name: &'static str, fact: Option<impl Into<Fact>>) -> Self {
        fact.into_iter().fold(self, |group, fact| group.with(name, fact))
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Writes a line for each fact. The first starts with `lead`, and the others with as many spaces.
    pub fn write(&self, f: &mut fmt::Formatter, lead: &str) -> fmt::Result {
        let indent = " ".repeat(lead.len());
        for (index, (name, fact)) in self.0.iter().enumerate() {
            let label = format!("{}{}", if index == 0 { lead } else { &indent }, name.replace('_', " "));
            match fact {
                Fact::Group(group) => {
                    writeln!(f, "{label}")?;
                    group.write(f, &format!("{indent}  "))?;
                }
                Fact::List(groups) if groups.is_empty() => {}
                Fact::List(groups) => {
                    writeln!(f, "{label}")?;
                    groups
                        .iter()
                        .take(LONGEST_LIST)
                        .try_for_each(|one| one.write(f, &format!("{indent}- ")))?;
                    if groups.len() > LONGEST_LIST {
                        writeln!(
                            f,
                            "{indent}- and {} more, which --json lists",
                            groups.len() - LONGEST_LIST
                        )?;
                    }
                }
                _ => writeln!(f, "{label:VALUE_COLUMN$} {}", fact.line())?,
            }
        }
        Ok(())
    }
}

impl Fact {
    fn line(&self) -> String {
        match self {
            Self::Text(text) => printable(text),
            Self::Whole(number) => number.to_string(),
            Self::Number(number) => Self::Precise(f64::from(*number)).line(),
            Self::Precise(number) if *number != 0.0 && !(1e-4..1e9).contains(&number.abs()) => {
                format!("{number:.2e}")
            }
            Self::Precise(number) => ((number * 1e4).round() / 1e4 + 0.0).to_string(),
            Self::Row(items) => format!("({})", items.iter().map(Self::line).collect::<Vec<_>>().join(", ")),
            Self::Group(_) | Self::List(_) => String::new(),
        }
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, fact)| (name, fact)))
    }
}

macro_rules! facts_from {
    ($($kind:ty => $convert:expr,)*) => {
        $(impl From<$kind> for Fact {
            fn from(value: $kind) -> Self {
                $convert(value)
            }
        })*
    };
}

facts_from! {
    String => Fact::Text,
    &str => |text: &str| Fact::Text(text.into()),
    u32 => |number: u32| Fact::Whole(number.into()),
    u8 => |number: u8| Fact::Whole(number.into()),
    f32 => Fact::Number,
    f64 => Fact::Precise,
    Vec3 => |vector: Vec3| Fact::from(vector.to_array()),
    DVec3 => |vector: DVec3| Fact::from(vector.to_array()),
    V3<f32> => |vector: V3<f32>| Fact::from(Vec3::from(vector)),
    Group => Fact::Group,
    Vec<Group> => Fact::List,
}

impl<T: Into<Fact>, const N: usize> From<[T; N]> for Fact {
    fn from(items: [T; N]) -> Self {
        Self::Row(items.map(Into::into).into())
    }
}
