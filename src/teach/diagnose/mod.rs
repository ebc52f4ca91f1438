//! A picture from somebody's own renderer in; whether it is right, or which mistakes explain it, out.
//!
//! The model is drawn rightly, then with each mistake, then with several. The simplest that fits is the answer.

mod cause;
mod fit;

use std::fmt;
use std::sync::Arc;

use image::buffer::ConvertBuffer;
use image::{DynamicImage, RgbImage, RgbaImage};

use crate::compare::{self, Tolerance};
use crate::options::{Background, Color, Cull, Fault, Filter, Mode, Size};
use crate::{Options, Renderer, Result, Scene, Warnings};
pub use cause::Cause;
use fit::{Expected, Fit, Ranged, is_drawn};

/// What is wrong with a picture. `Display` says it in words, and it serializes as `diagnose --json` does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Whether the picture is right, but for rounding, edge pixels and the texture filter.
    pub right: bool,
    /// The up to three mistakes that explain it, the more telling first. Empty if it is right or none fits.
    pub causes: Vec<Cause>,
    /// The pixels that differ from the right picture and cannot be forgiven.
    pub wrong_pixels: usize,
    /// One of them, to give to [`explain`](fn@super::explain).
    pub example: Option<[u32; 2]>,
    /// The right picture.
    pub expected: RgbaImage,
    /// A faded copy of it, with the wrong pixels in red.
    pub difference: RgbaImage,
    /// What is missing from the right picture, and what could not be tried.
    pub warnings: Warnings,
    /// Every file that was read or that the model names.
    pub files: Vec<std::path::PathBuf>,
    /// Whether most of the wrong pixels are drawn in only one of the pictures.
    outline_differs: bool,
}

/// Holds a picture against the scene, drawn with these options at the picture's size. `auto` means `phong`, the
/// background is black unless the options give one or a sky, and the picture's alpha is ignored.
///
/// ```
/// use rastrum::teach::{Cause, diagnose};
///
/// # let scene = std::sync::Arc::new(rastrum::Scene::load("models/cube.obj")?);
/// let options = rastrum::Options { samples: 1, ..Default::default() };
/// let right = diagnose(scene.clone(), &options, &image::DynamicImage::new_rgb8(64, 64))?.expected;
/// let upside_down = image::DynamicImage::from(right).flipv();
/// assert_eq!(diagnose(scene, &options, &upside_down)?.causes, [Cause::FlippedY]);
/// # Ok::<(), rastrum::Error>(())
/// ```
pub fn diagnose(
    scene: impl Into<Arc<Scene>>,
    options: &Options,
    picture: &DynamicImage,
) -> Result<Diagnosis> {
    let black = Background::Color(Color([0.0, 0.0, 0.0, 1.0]));
    let options = Options {
        size: Size { width: picture.width(), height: picture.height() },
        mode: if options.mode == Mode::Auto { Mode::Phong } else { options.mode },
        background: options.background.or(options.env.is_none().then_some(black)),
        ..options.clone()
    };
    let mut renderer = Renderer::new(scene, &options)?;
    let (frame, files) = (renderer.render(), renderer.files());
    let mut surfaces = renderer.stage().surfaces.iter();
    let is_textured = surfaces.any(|surface| !surface.material.maps.is_empty());
    let any_filter = is_textured && options.filter.is_none();
    let mut trial = Trial { renderer, options, any_filter, habits: Vec::new(), warnings: frame.warnings };

    let (right, actual) = (trial.with_play(frame.image.convert())?, Ranged::new(picture.to_rgb8()));
    let (causes, fit) = trial.simplest(&right, &actual);
    let pairs = || right.render.picture.enumerate_pixels().zip(actual.picture.pixels());
    let drawn = |ours, theirs| [is_drawn(&right.render.picture, ours), is_drawn(&actual.picture, theirs)];
    let either = pairs().filter(|&((_, _, ours), theirs)| drawn(ours, theirs) != [false; 2]).count();
    let fits = fit.explains(right.fit(&actual), either);

    let (mut marked, mut wrong, mut in_one) = (right.render.picture.clone(), Vec::new(), 0);
    for (((x, y, ours), theirs), _) in pairs().zip(right.refusals(&actual)).filter(|(_, refused)| *refused) {
        marked[(x, y)] = *theirs;
        wrong.push([x, y]);
        in_one += usize::from(matches!(drawn(ours, theirs), [true, false] | [false, true]));
    }
    let too_fine = 8 * right.unjudged() > 7 * either;
    let unmarked = DynamicImage::from(right.render.picture);
    let is_right = fits && causes.is_empty();
    if is_right && too_fine {
        trial.warnings.add("fine detail", "the texture is too fine to judge at this size; try a larger one");
    }
    Ok(Diagnosis {
        right: is_right,
        causes: if fits { causes } else { Vec::new() },
        wrong_pixels: wrong.len(),
        example: wrong.get(wrong.len() / 2).copied().filter(|_| !is_right),
        difference: compare::images(&unmarked, &marked.into(), &Tolerance::default())?.difference(&unmarked),
        expected: frame.image,
        warnings: trial.warnings,
        files,
        outline_differs: in_one > wrong.len() / 8,
    })
}

/// Draws the scene with mistakes.
struct Trial {
    renderer: Renderer,
    /// Those of the right picture.
    options: Options,
    any_filter: bool,
    habits: Vec<Habit>,
    warnings: Warnings,
}

type Habit = fn(Options) -> Options;

/// What else a renderer may do with back faces: cull them, or light them as if they faced the other way.
const HABITS: [Habit; 2] = [
    |options| Options { cull: Cull::Back, ..options },
    |options| Options { fault: [options.fault, vec![Fault::UnflippedNormals]].concat(), ..options },
];

/// Some mistakes, and how well the picture fits them.
type Theory = (Vec<Cause>, Fit);

impl Trial {
    /// The best theory. One with more mistakes has to fit much better than one with fewer.
    fn simplest(&mut self, right: &Expected, actual: &Ranged) -> Theory {
        let simpler = |few: Theory, more: &[Theory]| match more.iter().min_by_key(|(_, fit)| *fit) {
            Some(more) if more.1.beats(few.1) => more.clone(),
            _ => few,
        };
        let best = (Vec::new(), right.fit(actual));
        if best.1.is_perfect() {
            return best;
        }
        self.find_hidden_habits(right);
        let undone = |causes: &[Cause]| {
            let mut picture = actual.picture.clone();
            causes.iter().for_each(|cause| cause.undo(&mut picture));
            Ranged::new(picture)
        };
        let (afterwards, mut drawn): (Vec<_>, Vec<_>) = Cause::all().partition(|cause| cause.is_afterwards());
        drawn.retain(|&cause| !(self.any_filter && cause == Cause::Fault(Fault::NoMipmaps)));
        let afterwards: Vec<_> = afterwards.into_iter().map(|cause| (cause, undone(&[cause]))).collect();

        let mut twice = Vec::new();
        for (index, (cause, _)) in afterwards.iter().enumerate() {
            twice.extend(
                afterwards[..index].iter().map(|(other, _)| ([*other, *cause], undone(&[*other, *cause]))),
            );
        }

        let mut singles: Vec<_> =
            afterwards.iter().map(|(cause, picture)| (vec![*cause], right.fit(picture))).collect();
        let mut pairs: Vec<_> =
            twice.iter().map(|(both, picture)| (both.to_vec(), right.fit(picture))).collect();
        let (mut triples, mut showing) = (Vec::new(), Vec::new());
        for cause in drawn {
            let renders = self.draw(&[cause], right);
            showing.extend(renders.first().map(|_| cause));
            for render in renders {
                singles.push((vec![cause], render.fit(actual)));
                pairs.extend(
                    afterwards.iter().map(|(other, picture)| (vec![*other, cause], render.fit(picture))),
                );
                triples.extend(
                    twice.iter().map(|(both, picture)| (vec![both[0], both[1], cause], render.fit(picture))),
                );
            }
        }
        let best = simpler(best, &singles);
        for (index, &cause) in showing.iter().enumerate().filter(|_| !best.1.is_perfect()) {
            for &other in &showing[..index] {
                let renders = self.draw(&[other, cause], right);
                pairs.extend(renders.iter().map(|render| (vec![other, cause], render.fit(actual))));
            }
        }
        let mut best = simpler(simpler(best, &pairs), &triples);
        best.0.sort_by_key(|cause| {
            singles.iter().filter(|(alone, _)| alone == &[*cause]).map(|(_, fit)| *fit).min()
        });
        best
    }

    /// The pictures with some mistakes, but for the `right` one: a mistake that leaves it as it is explains nothing.
    fn draw(&mut self, causes: &[Cause], right: &Expected) -> Vec<Expected> {
        let mut options = self.options.clone();
        causes.iter().for_each(|cause| cause.make(&mut options));
        let mut ways = vec![options.clone()];
        for habit in self.habits.iter().filter(|_| causes.iter().any(|cause| cause.bares_backs())) {
            ways.push(habit(options.clone()));
        }
        let draw = |options: Options| {
            if let Err(error) = self.renderer.set_options(&options) {
                self.warnings
                    .add("untried faults", format!("the mistakes of --fault were not tried: {error}"));
                return None;
            }
            let render: RgbImage = self.renderer.render().image.convert();
            (render != right.render.picture).then(|| self.with_play(render).ok())?
        };
        ways.into_iter().filter_map(draw).collect()
    }

    /// Keeps the habits that do not show in the right picture, as on a closed model.
    fn find_hidden_habits(&mut self, right: &Expected) {
        let picture = &right.render.picture;
        let drawn = picture.pixels().filter(|pixel| is_drawn(picture, pixel)).count();
        for habit in HABITS {
            if self.renderer.set_options(&habit(self.options.clone())).is_ok()
                && right.fit(&Ranged::new(self.renderer.render().image.convert())).is_good(drawn)
            {
                self.habits.push(habit);
            }
        }
    }

    /// The renderer's latest picture, with how much it would change under another filter.
    fn with_play(&mut self, render: RgbImage) -> Result<Expected> {
        if !self.any_filter {
            return Ok(Expected::new(render, None));
        }
        let options = Options { filter: Some(Filter::Nearest), ..self.renderer.options().clone() };
        self.renderer.set_options(&options)?;
        Ok(Expected::new(render, Some(self.renderer.render().image.convert())))
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some([x, y]) = self.example else { return write!(f, "The picture is right.") };
        write!(f, "The picture is wrong at {} pixels, such as {x},{y}.", self.wrong_pixels)?;
        for cause in &self.causes {
            write!(f, "\n\n{}\n  {}\n  Read {}", cause.name(), cause.advice(), cause.chapter())?;
        }
        if !self.causes.is_empty() {
            return Ok(());
        }
        let hint = match self.outline_differs {
            true => "The outlines differ, so check that the options give your camera and your model matrix.",
            false => {
                "The outlines agree, so check that the options give your mode, lights, colours and background."
            }
        };
        write!(f, "\nNo known mistake fits, alone or with another.\n{hint}\n")?;
        write!(
            f,
            "--expected and --diff save pictures, and rastrum explain --pixel {x},{y} gives the numbers."
        )
    }
}

impl serde::Serialize for Diagnosis {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let each = |of: fn(Cause) -> String| self.causes.iter().copied().map(of).collect::<Vec<_>>();
        serde_json::json!({
            "right": self.right,
            "causes": each(Cause::name),
            "advice": each(|cause| cause.advice().into()),
            "chapters": each(Cause::chapter),
            "wrong_pixels": self.wrong_pixels,
            "example": self.example,
        })
        .serialize(serializer)
    }
}
