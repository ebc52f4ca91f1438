//! Images in every encoding, and skies in every layout.

use rastrum::image::GenericImageView;
use rastrum::load::environment::Panorama;
use rastrum::scene::Image;

use super::*;

#[test]
fn an_image_is_known_by_its_content() {
    use ImageFormat::*;
    let original = DynamicImage::from(RgbImage::from_fn(5, 3, |_, y| Rgb([255 * u8::from(y == 0); 3])));
    for format in [Png, Jpeg, Tga, Bmp, Pnm, Gif, Tiff, WebP, Hdr, OpenExr]
        .into_iter()
        .filter(ImageFormat::reading_enabled)
    {
        let bytes = match format {
            Hdr | OpenExr => encode(original.to_rgb32f(), format),
            _ => encode(original.clone(), format),
        };
        let image = Image::from_bytes("wrong.png", bytes).unwrap();
        let pixels = image.decode().unwrap();
        assert_eq!(image.size, [5, 3]);
        assert!(pixels.get_pixel(4, 0)[1] > 230 && pixels.get_pixel(4, 2)[1] < 25, "{format:?}");
    }
}

/// A KTX2 file of 4x4 texels in one level, with a Vulkan format and a colour model.
#[cfg(feature = "ktx2")]
fn ktx2(format: u32, model: u32, level: &[u8], unpacked: u32) -> Vec<u8> {
    let header = [format, 1, 4, 4, 0, 0, 1, 1, 0];
    let index = [104, 44, 0, 0, 0, 0, 0, 0, 160, 0, level.len() as u32, 0, unpacked, 0];
    let descriptor =
        [44, 0, 2 | 40 << 16, model | 0x0002_0100, 0x0303, 16, 0, 127 << 16, 0, 0, u32::MAX, 0, 0, 0];
    let words = header.into_iter().chain(index).chain(descriptor).flat_map(u32::to_le_bytes);
    b"\xabKTX 20\xbb\r\n\x1a\n".iter().copied().chain(words).chain(level.iter().copied()).collect()
}

#[cfg(feature = "ktx2")]
#[test]
fn ktx2_is_read_plain_or_as_uastc() {
    let color = [10, 20, 30, 40];
    // UASTC's mode 8 is a block of one colour.
    let block = (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes();
    for bytes in [ktx2(43, 1, &color.repeat(16), 64), ktx2(0, 166, &block, 16)] {
        assert_eq!(Image::from_bytes("image", bytes).unwrap().decode().unwrap().get_pixel(3, 3).0, color);
    }
    assert_says(Image::from_bytes("image", ktx2(0, 166, &block, u32::MAX)).unwrap_err(), &["more bytes"]);
}

#[cfg(feature = "ktx2")]
#[test]
fn compare_takes_ktx2_for_a_picture_by_its_name_or_its_signature() {
    let folder = tempfile::tempdir().unwrap();
    let compare = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        write(&path, bytes);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rastrum"));
        let done = command.arg("compare").args([&path, &path]).output().unwrap();
        String::from_utf8([done.stdout, done.stderr].concat()).unwrap()
    };
    assert_says(compare("unnamed", &ktx2(43, 1, &[9; 64], 64)), &["all 16 pixels are equal"]);
    assert_says(compare("a.ktx2", b"damaged"), &["unsupported image format"]);
}

#[test]
fn an_image_that_cannot_be_used_says_why() {
    for (bytes, cause) in [
        (png(16_385), "16384"),
        (Vec::new(), "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "LFS"),
        (b"DDS and so on, and so on".to_vec(), "unsupported"),
    ] {
        assert_says(Image::from_bytes("image", bytes).unwrap_err(), &[cause]);
    }
}

#[test]
fn textures_past_the_limit_in_all_are_refused_from_their_headers() {
    let header = b"P6 16384 16384 255\n".to_vec();
    let mut scene = load(SQUARE);
    scene.images = vec![Image::from_bytes("large", header).unwrap(); 9];
    assert_says(scene.validate().unwrap_err(), &["decoded textures", "limit"]);
}

/// The red of each face's top left pixel.
fn corners(sky: Panorama) -> [u8; 6] {
    let Panorama::Cube(faces) = sky else { panic!("not a cube") };
    faces.map(|face| face.get_pixel(0, 0)[0])
}

fn face(red: u8, side: u32) -> Vec<u8> {
    encode(RgbImage::from_pixel(side, side, Rgb([red, 0, 0])), ImageFormat::Png)
}

#[test]
fn six_faces_are_found_under_every_naming() {
    for names in [
        "posx negx posy negy posz negz",
        "Sky_Pos_X Sky_Neg_X Sky_Pos_Y Sky_Neg_Y Sky_Pos_Z Sky_Neg_Z",
        "px nx py ny pz nz",
        "sky+x sky-x sky+y sky-y sky+z sky-z",
        "right left top bottom front back",
        "cube-1 cube-2 cube-3 cube-4 cube-5 cube-6",
        "c00 c01 c02 c03 c04 c05",
    ] {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path().join("readme.txt"), "");
        names
            .split(' ')
            .zip(0..)
            .for_each(|(name, k)| write(folder.path().join(format!("{name}.png")), face(k, 2)));
        let (sky, files) = Panorama::load(folder.path()).unwrap();
        assert_eq!((corners(sky), files.len()), ([0, 1, 2, 3, 4, 5], 6), "{names}");
    }
}

#[test]
fn a_missing_or_unequal_face_is_named() {
    let folder = tempfile::tempdir().unwrap();
    ["px", "nx", "py", "pz", "nz"]
        .iter()
        .for_each(|name| write(folder.path().join(format!("{name}.png")), face(0, 2)));
    assert_says(Panorama::load(folder.path()).unwrap_err(), &["\"ny\" is missing"]);
    write(folder.path().join("ny.png"), face(0, 3));
    assert_says(Panorama::load(folder.path()).unwrap_err(), &["ny.png", "3x3"]);
}

#[test]
fn one_image_is_cut_by_its_shape() {
    // Red is ten times the row plus the column, in pixels; a face is two pixels wide.
    let sky = |width, height| {
        Panorama::from_image(RgbImage::from_fn(width, height, |x, y| Rgb([(10 * y + x) as u8, 0, 0])).into())
    };
    assert_eq!(corners(sky(8, 6).unwrap()), [24, 20, 2, 42, 22, 26]);
    assert_eq!(corners(sky(6, 8).unwrap()), [24, 20, 2, 42, 22, 73]);
    assert_eq!(corners(sky(12, 2).unwrap()), [0, 2, 4, 6, 8, 10]);
    assert_eq!(corners(sky(2, 12).unwrap()), [0, 20, 40, 60, 80, 100]);
    for height in [1, 2, 3, 4, 256] {
        assert!(matches!(sky(2 * height, height), Ok(Panorama::Equirectangular(_))), "{height}");
    }
    assert_says(sky(8, 8).unwrap_err(), &["8x8", "2:1"]);
}

#[test]
fn a_cut_jpeg_is_refused_unless_it_lacks_only_its_end_marker() {
    let noise = RgbImage::from_fn(64, 64, |x, y| Rgb([(x * y) as u8, 0, 255]));
    let bytes = encode(noise, ImageFormat::Jpeg);
    let decode = |length| Image::from_bytes("a.jpg", bytes[..length].into()).unwrap().decode();
    assert!(decode(bytes.len() - 2).is_ok());
    assert_says(decode(bytes.len() * 2 / 3).unwrap_err(), &["truncated"]);
}

#[test]
fn radiance_files_have_two_signatures() {
    let bytes = encode(DynamicImage::new_rgb32f(3, 2), ImageFormat::Hdr);
    let other = [b"#?RGBE", bytes.strip_prefix(b"#?RADIANCE").unwrap()].concat();
    assert_eq!(Image::from_bytes("a.hdr", other).unwrap().decode().unwrap().dimensions(), (3, 2));
}
