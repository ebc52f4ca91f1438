//! A renderer that explains itself: one pixel's story, one picture for each stage of the pipeline, and the
//! mistake behind a picture from somebody else's renderer.
//!
//! `explain` and `stages` run the reference renderer's steps and the formulas that the tiles run, one pixel at
//! a time, and `diagnose` compares whole renders. So no hot loop carries any tracing.

mod diagnose;
mod explain;
mod stages;
mod terms;

pub use diagnose::{Cause, Diagnosis, diagnose};
pub use explain::{Explanation, explain};
pub use stages::{StagePicture, Stages, stages};

/// An option's value as the command line spells it.
fn spelling(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map_or_else(String::new, |value| value.get_name().into())
}
