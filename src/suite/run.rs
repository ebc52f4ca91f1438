//! Tests in, results out. Each model is loaded once, and its pictures are drawn and judged in parallel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use image::DynamicImage;
use rayon::prelude::*;

use super::fingerprint::{self, Fingerprint};
use super::{Results, Settings, Suite, Test};
use crate::compare::report::{Case, Status};
use crate::compare::{self, Baseline, FailurePictures, Tolerance};
use crate::{Error, Renderer, Result, Scene, output};

/// Each renderer decodes the model's textures anew, so fewer tests than this are not worth a second one.
const TESTS_PER_RENDERER: usize = 8;

/// A test's place in the suite, its result, and the files that it read.
type Finished = (usize, Case, Vec<PathBuf>);

impl Suite {
    pub fn run(&self, settings: Settings) -> Result<Results> {
        if settings.bless {
            self.check_shared_baselines()?;
        }
        let mut by_scene: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, test) in self.tests.iter().enumerate() {
            by_scene.entry((&test.models, format!("{:?}", test.loading))).or_default().push(index);
        }
        let run = Run { tests: &self.tests, settings, idle: Mutex::default() };
        // A bridge gives each thread one scene at a time. Split as usual, a thread that waits inside one render
        // would load another scene, and so on without a bound on memory.
        let mut finished: Vec<_> =
            by_scene.values().par_bridge().flat_map_iter(|tests| run.scene(tests)).collect();
        finished.sort_by_key(|(index, ..)| *index);
        let (cases, inputs): (_, Vec<_>) =
            finished.into_iter().map(|(_, case, inputs)| (case, inputs)).unzip();
        let mut inputs = inputs.concat();
        inputs.sort();
        inputs.dedup();
        Ok(Results { cases, inputs })
    }
}

struct Run<'a> {
    tests: &'a [Test],
    settings: Settings,
    /// Renderers are passed on, and with them their memory and their sky.
    idle: Mutex<Vec<Renderer>>,
}

impl Run<'_> {
    /// Runs tests that share a scene.
    fn scene(&self, indices: &[usize]) -> Vec<Finished> {
        let first = &self.tests[indices[0]];
        // Warnings are refused after drawing instead, when the files that the model names are known.
        let loading = crate::LoadOptions { strict: false, ..first.loading.clone() };
        let scene = Scene::load_with(&first.models, &loading).map(Arc::new);
        let share = indices.len().div_ceil(rayon::current_num_threads()).max(TESTS_PER_RENDERER);
        let run_share = |indices: &[usize]| {
            let mut renderer = self.idle.lock().ok().and_then(|mut idle| idle.pop());
            let run = |&index: &usize| {
                let test = &self.tests[index];
                let mut inputs = scene.as_ref().map_or(&test.models, |scene| &scene.files).clone();
                inputs.extend(test.option_paths().cloned().chain(test.camera_file().map(PathBuf::from)));
                let case = scene.as_ref().map_err(Error::to_string).and_then(|scene| {
                    let renderer = prepare(&mut renderer, scene, test).map_err(|error| error.to_string())?;
                    inputs.extend(renderer.files());
                    self.judge(test, renderer).map_err(|error| error.to_string())
                });
                let mut case = case.unwrap_or_else(|error| {
                    FailurePictures::of(&test.baseline).remove();
                    Case::new(&test.name, Status::Error, error)
                });
                case.notes.splice(..0, test.models.iter().map(|model| format!("model: {}", model.display())));
                (index, case, inputs)
            };
            let finished: Vec<_> = indices.iter().map(run).collect();
            if let Ok(mut idle) = self.idle.lock() {
                idle.extend(renderer);
            }
            finished
        };
        indices.par_chunks(share).flat_map_iter(run_share).collect()
    }

    /// Draws a test's picture, holds it against the baseline, and writes what follows from that.
    fn judge(&self, test: &Test, renderer: &mut Renderer) -> Result<Case> {
        let Settings { bless, keep_pictures } = self.settings;
        let frame = renderer.render();
        if test.loading.strict && !frame.warnings.is_empty() {
            let warnings = frame.warnings.lines().join("; ");
            return Err(Error::invalid(format!(
                "{warnings} (to accept warnings, give the test strict = false)"
            )));
        }
        let (stored, expected) =
            Baseline::read(&test.baseline, bless)?.map(|old| (old.bytes, old.picture)).unzip();
        let actual = DynamicImage::from(frame.image);
        let failure = FailurePictures::of(&test.baseline);

        let mut case =
            Case::new(&test.name, Status::Missing, format!("no baseline at {}", test.baseline.display()));
        case.notes.extend(frame.warnings.lines().iter().map(|warning| format!("warning: {warning}")));
        if let Some(expected) = &expected {
            let comparison = compare::images(expected, &actual, &Tolerance::default())?;
            (case.summary, case.bounds) = (comparison.to_string(), comparison.bounds);
            if comparison.equal {
                failure.remove();
                return Ok(Case { status: Status::Passed, actual: stored.filter(|_| keep_pictures), ..case });
            }
            case.status = Status::Failed;
            case.difference = Some(output::encode_png(&comparison.difference(expected), &[]));
        }

        let mut option_files = renderer.files();
        option_files.retain(|file| test.option_paths().any(|path| file.starts_with(path)));
        option_files.sort();
        option_files.dedup();
        let fingerprint =
            Fingerprint::new(renderer.scene(), &test.written, &option_files, test.camera_file());
        let png = output::encode_png(&actual.into_rgba8(), &[(fingerprint::KEYWORD, &fingerprint.to_text())]);
        case.expected = stored;
        case.notes.extend(
            case.expected
                .as_deref()
                .map(|old| fingerprint.changes_since(Fingerprint::stored_in(old).as_ref())),
        );
        if bless {
            output::check_paths(&[&test.baseline], &[], &renderer.files())?;
            output::write(&test.baseline, &png)?;
            failure.remove();
            if case.status == Status::Missing {
                case.summary = "a new baseline".into();
            }
            case.status = Status::Blessed;
        } else {
            case.notes.extend(failure.save(&png, case.difference.as_deref()));
        }
        Ok(if keep_pictures {
            Case { actual: Some(png), ..case }
        } else {
            Case { expected: None, difference: None, ..case }
        })
    }
}

/// Readies the renderer in `slot` for a test, keeping all that it can.
fn prepare<'a>(slot: &'a mut Option<Renderer>, scene: &Arc<Scene>, test: &Test) -> Result<&'a mut Renderer> {
    match slot {
        Some(renderer) if Arc::ptr_eq(renderer.scene(), scene) => renderer.set_options(&test.options)?,
        Some(renderer) => renderer.set_scene(Arc::clone(scene), &test.options)?,
        None => *slot = Some(Renderer::new(Arc::clone(scene), &test.options)?),
    }
    Ok(slot.as_mut().expect("it was there, or has just been made"))
}

impl Test {
    /// The images that the options name.
    fn option_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.options.texture, &self.options.normal_map, &self.options.env].into_iter().flatten()
    }

    fn camera_file(&self) -> Option<&Path> {
        self.options.camera.as_deref().and_then(crate::Cameras::file_named)
    }
}
