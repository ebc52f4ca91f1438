//! What counts as a difference, and what is forgiven.

use image::{GrayImage, ImageBuffer, Luma, Rgb, Rgb32FImage, RgbImage, Rgba, RgbaImage};

use super::read::decode;
use super::*;

fn exact(expected: impl Into<DynamicImage>, actual: impl Into<DynamicImage>) -> Comparison {
    within(expected, actual, Tolerance::default())
}

fn within(
    expected: impl Into<DynamicImage>,
    actual: impl Into<DynamicImage>,
    tolerance: Tolerance,
) -> Comparison {
    images(&expected.into(), &actual.into(), &tolerance).unwrap()
}

fn noise(width: u32, height: u32) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(3);
    RgbaImage::from_fn(width, height, |_, _| Rgba([random.u8(..), random.u8(..), random.u8(..), 255]))
}

fn flat(color: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(10, 10, Rgba(color))
}

#[test]
fn encodings_of_the_same_pixels_are_equal() {
    let picture = DynamicImage::from(noise(19, 21));
    for other in
        [picture.to_rgb8().into(), picture.to_rgb16().into(), DynamicImage::from(picture.to_rgba16())]
    {
        let found = exact(picture.clone(), other);
        assert!(found.equal && found.ssim == 1.0 && found.psnr.is_none() && found.max_difference == 0);
    }
    assert!(exact(GrayImage::from_pixel(10, 10, Luma([7])), flat([7, 7, 7, 255])).equal);
    assert!(exact(flat([1, 2, 3, 0]), flat([200, 9, 9, 0])).equal);
    assert!(!exact(flat([1, 2, 3, 1]), flat([1, 2, 4, 1])).equal);
}

#[test]
fn the_smallest_deep_difference_is_found() {
    let deep = |level: u16| ImageBuffer::from_pixel(3, 3, Luma([level]));
    assert_eq!(exact(deep(65_534), deep(65_535)).max_difference, 1);
    let float = |level: f32| Rgb32FImage::from_pixel(3, 3, Rgb([level; 3]));
    for (a, b) in [(2.0, 3.0), (0.5, 0.500_001), (f32::NAN, 0.0), (f32::INFINITY, 1.0)] {
        assert!(!exact(float(a), float(b)).equal && exact(float(a), float(a)).equal);
    }
}

#[test]
fn counts_and_bounds_agree_with_a_plain_loop_in_memory_and_in_bands() {
    let (mut random, folder) = (fastrand::Rng::with_seed(5), tempfile::tempdir().unwrap());
    let paths = ["a.png", "b.png"].map(|name| folder.path().join(name));
    for _ in 0..40 {
        let expected = noise(random.u32(1..40), random.u32(1..200));
        let mut actual = expected.clone();
        for _ in 0..random.u32(1..6) {
            let place = (random.u32(..actual.width()), random.u32(..actual.height()));
            actual[place][random.usize(..4)] ^= random.u8(1..128);
        }
        let changed = || expected.enumerate_pixels().filter(|&(x, y, pixel)| *pixel != actual[(x, y)]);
        let [xs, ys] = [0, 1].map(|axis| changed().map(move |(x, y, _)| [x, y][axis]));
        let bounds = [xs.clone().min(), ys.clone().min(), xs.map(|x| x + 1).max(), ys.map(|y| y + 1).max()];
        let largest = expected.iter().zip(actual.iter()).map(|(a, b)| a.abs_diff(*b)).max();

        let found = exact(expected.clone(), actual.clone());
        assert_eq!((found.equal, found.differing_pixels), (false, changed().count() as u64));
        assert_eq!((found.bounds, Some(found.max_difference)), (Some(bounds.map(Option::unwrap)), largest));
        let red = found.difference(&expected.clone().into()).pixels().filter(|pixel| pixel[1] < 100).count();
        assert_eq!(red, changed().count());
        crate::output::save(&expected, &paths[0]).unwrap();
        crate::output::save(&actual, &paths[1]).unwrap();
        let streamed = read::compare_in_bands([&paths[0], &paths[1]], &Tolerance::default()).unwrap();
        assert_eq!(format!("{streamed:?}"), format!("{found:?}"));
    }
}

#[test]
fn different_sizes_differ_under_any_tolerance() {
    let lenient = Tolerance { max_percent: Some(100.0), ..Tolerance::default() };
    let found = within(RgbImage::new(20, 9), RgbImage::new(9, 10), lenient);
    assert_eq!((found.equal, found.differing_pixels, found.bounds), (false, 99 + 9, Some([0, 0, 20, 10])));
    assert_eq!(found.difference(&RgbImage::new(20, 9).into()).dimensions(), (20, 10));
    assert!(!exact(RgbImage::new(0, 0), RgbImage::new(1, 1)).equal);
}

#[test]
fn each_channel_has_its_own_tolerance() {
    let tolerance = || Tolerance { channels: [3.0, 0.0, 0.0, 1.0], ..Tolerance::default() };
    let found = within(flat([9, 9, 9, 255]), flat([12, 9, 9, 254]), tolerance());
    assert_eq!((found.equal, found.forgiven_pixels, found.max_difference), (true, 100, 3));
    assert!(!within(flat([9, 9, 9, 255]), flat([13, 9, 9, 255]), tolerance()).equal);
    assert!(!within(flat([9, 9, 9, 255]), flat([9, 10, 9, 255]), tolerance()).equal);
}

#[test]
fn every_limit_that_is_set_must_hold() {
    let mut spotted = flat([0, 0, 0, 255]);
    (0..3).for_each(|x| spotted[(x, 0)][0] = 2);
    let passes = |max_pixels, max_percent, min_ssim| {
        let tolerance = Tolerance { max_pixels, max_percent, min_ssim, ..Tolerance::default() };
        within(flat([0, 0, 0, 255]), spotted.clone(), tolerance).equal
    };
    assert!(passes(Some(3), None, None) && passes(None, Some(3.0), None) && passes(None, None, Some(0.99)));
    assert!(
        !passes(Some(2), None, None)
            && !passes(Some(3), Some(2.9), None)
            && !passes(Some(3), None, Some(1.0))
    );
}

#[test]
fn the_scores_have_their_textbook_values() {
    let found = exact(flat([100, 100, 100, 255]), flat([110, 110, 110, 255]));
    assert!((found.psnr.unwrap() - 28.1308).abs() < 1e-3);
    let opposite = exact(flat([255, 0, 0, 255]), flat([0, 255, 255, 255]));
    assert!((opposite.max_perceptual - 1.0).abs() < 1e-3);
    // Equal means and variances of 100, with a covariance of -100.
    let stripes = |phase| GrayImage::from_fn(8, 8, move |x, _| Luma([if x % 2 == phase { 90 } else { 110 }]));
    assert!((exact(stripes(0), stripes(1)).ssim - (58.5225 - 200.0) / (58.5225 + 200.0)).abs() < 1e-4);
}

#[test]
fn the_perceptual_threshold_forgives_blue_sooner_than_green_and_sees_alpha() {
    let passes = |expected, actual| {
        within(flat(expected), flat(actual), Tolerance { perceptual: Some(0.05), ..Tolerance::default() })
            .equal
    };
    assert!(passes([0, 0, 0, 255], [0, 0, 25, 255]) && !passes([0, 0, 0, 255], [0, 25, 0, 255]));
    assert!(!passes([255; 4], [255, 255, 255, 0]) && !passes([0, 0, 0, 255], [0; 4]));
}

#[test]
fn smoothed_edges_are_forgiven_but_dots_lines_and_new_colours_are_not() {
    let differing = |paint: fn(u32, u32) -> u8| {
        let edge = GrayImage::from_fn(20, 20, |x, _| Luma([if x < 8 { 0 } else { 200 }]));
        let other = GrayImage::from_fn(20, 20, |x, y| Luma([paint(x, y).max(edge[(x, y)][0])]));
        within(edge, other, Tolerance { ignore_antialiasing: true, ..Tolerance::default() }).differing_pixels
    };
    assert_eq!(differing(|x, _| if x == 7 { 90 } else { 0 }), 0);
    assert_eq!(differing(|x, y| if (x, y) == (3, 3) { 90 } else { 0 }), 1);
    assert_eq!(differing(|x, _| if x == 3 { 90 } else { 0 }), 20);
    assert_eq!(differing(|x, _| if x >= 8 { 203 } else { 0 }), 240);
}

#[test]
fn a_mask_hides_its_white_pixels_in_every_band() {
    let folder = tempfile::tempdir().unwrap();
    let [expected, actual, mask] = ["a.png", "b.png", "mask.png"].map(|name| folder.path().join(name));
    let rows = |lit: fn(u32) -> bool| RgbImage::from_fn(10, 100, |_, y| Rgb([255 * u8::from(lit(y)); 3]));
    rows(|_| false).save(&expected).unwrap();
    rows(|y| y >= 70).save(&actual).unwrap();
    rows(|y| y > 70).save(&mask).unwrap();
    let tolerance = Tolerance { mask: Some(mask.clone()), ..Tolerance::default() };
    let found = files(&expected, &actual, &tolerance).unwrap();
    assert_eq!((found.bounds, found.compared_pixels), (Some([0, 70, 10, 71]), 710));
    for (useless, cause) in [(rows(|_| true), "hides every pixel"), (RgbImage::new(5, 5), "is 5x5")] {
        useless.save(&mask).unwrap();
        assert!(files(&expected, &actual, &tolerance).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn an_animation_is_refused() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    [[0], [1]].iter().for_each(|frame| writer.write_image_data(frame).unwrap());
    writer.finish().unwrap();
    assert!(decode(Path::new("a.png"), bytes).unwrap_err().to_string().contains("animation"));
}

#[test]
fn a_baseline_is_written_only_by_blessing_and_a_failure_names_its_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let baseline = folder.path().join("deep.v2.png");
    let check = |level: u16, bless| {
        let picture = ImageBuffer::from_pixel(3, 3, Luma([level])).into();
        golden::check(picture, &baseline, &Tolerance::default(), bless).unwrap()
    };
    assert!(check(1000, false).unwrap().contains("missing") && !baseline.exists());
    assert_eq!((check(1000, true), check(1000, false)), (None, None));
    let message = check(1001, false).unwrap();
    let evidence =
        ["deep.v2.actual.png", "deep.v2.diff.png"].map(|name| folder.path().join("failures").join(name));
    assert!(
        evidence.iter().all(|path| path.exists() && message.contains(path.to_str().unwrap())),
        "{message}"
    );
    assert_eq!(check(1000, false), None);
    assert!(!evidence.iter().any(|path| path.exists()));
}
