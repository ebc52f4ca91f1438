//! How a texture is found, and what a model may not read.

use std::path::PathBuf;

use super::*;

/// A model in `asset/`, whose one texture has this name, and other files around it.
struct Setup {
    folder: tempfile::TempDir,
    options: LoadOptions,
}

impl Setup {
    /// The images are 1, 2, ... pixels wide.
    fn new(name: &str, images: &[&str]) -> Self {
        let setup = Self { folder: tempfile::tempdir().unwrap(), options: LoadOptions::default() };
        let name = name.replace("ROOT", setup.folder.path().to_str().unwrap());
        write(setup.path("asset/model.obj"), format!("mtllib model.mtl\n{SQUARE}f 1 2 3\n"));
        write(setup.path("asset/model.mtl"), format!("newmtl coat\nmap_Kd {name}\n"));
        images.iter().zip(1..).for_each(|(image, width)| write(setup.path(image), png(width)));
        setup
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Which image was found, counted from 1, and the warnings.
    fn load(&self) -> (Option<u32>, String) {
        let scene = Scene::load_with(&[self.path("asset/model.obj")], &self.options).unwrap();
        (scene.images.first().map(|image| image.size[0]), warnings(&scene))
    }

    #[track_caller]
    fn assert_refused(&self, parts: &[&str]) {
        let (image, warnings) = self.load();
        assert_eq!(image, None);
        assert_says(warnings, parts);
    }
}

#[test]
fn a_texture_is_found_however_its_path_is_written() {
    for (name, images) in [
        (r".\skins\tiles.png", &["asset/skins/tiles.png", "asset/tiles.png"][..]),
        ("/skins/tiles.png", &["asset/skins/tiles.png", "asset/tiles.png"]),
        (r"C:\Users\me\tiles.png", &["asset/tiles.png", "asset/old/tiles.png"]),
        ("ROOT/asset/skins/tiles.png", &["asset/skins/tiles.png"]),
        ("Skins/ПЛИТКА.PNG", &["asset/skins/плитка.png"]),
        ("../textures/tiles.png", &["textures/tiles.png", "asset/tiles.png"]),
        ("tiles.png", &["Materials/a/b/tiles.png", "private/tiles.png"]),
        ("tiles #2.png", &["asset/tiles #2.png"]),
        ("old # new.png", &["asset/old # new.png"]),
    ] {
        assert_eq!(Setup::new(name, images).load(), (Some(1), String::new()), "{name}");
    }
}

#[test]
fn a_file_is_one_image_under_all_its_names() {
    let setup = Setup::new("tiles.png\nmap_Ks ../asset/tiles.png\nmap_Ke TILES.PNG", &["asset/tiles.png"]);
    let scene = Scene::load(setup.path("asset/model.obj")).unwrap();
    assert_eq!((scene.images.len(), scene.materials[0].maps.len()), (1, 3));
}

#[test]
fn a_library_looks_in_its_own_folder_first() {
    let setup = Setup::new("", &["asset/lib/tiles.png", "asset/tiles.png"]);
    write(setup.path("asset/lib/other.mtl"), "newmtl coat\nmap_Kd tiles.png\n");
    write(setup.path("asset/model.obj"), format!("mtllib lib/other.mtl\n{SQUARE}"));
    assert_eq!(setup.load(), (Some(1), String::new()));
}

#[test]
fn a_renamed_library_is_used_with_a_warning() {
    let setup = Setup::new("tiles.png", &["asset/tiles.png"]);
    write(setup.path("asset/model.obj"), format!("mtllib untitled.mtl\n{SQUARE}"));
    assert_eq!(setup.load().0, Some(1));
    assert_says(setup.load().1, &["untitled.mtl", "model.mtl is used instead"]);
}

#[test]
fn different_matches_are_named_and_equal_ones_are_not() {
    let setup = Setup::new("tiles.png", &["asset/a/tiles.png", "asset/b/tiles.png"]);
    assert_eq!(setup.load().0, Some(1));
    assert_says(setup.load().1.replace('\\', "/"), &["a/tiles.png", "b/tiles.png"]);
    write(setup.path("asset/b/tiles.png"), png(1));
    assert_eq!(setup.load().1, "");
}

#[test]
fn the_search_skips_the_output_folder() {
    let mut setup = Setup::new("tiles.png", &["asset/output/tiles.png"]);
    setup.options.output_folder = Some(setup.path("asset/output"));
    setup.assert_refused(&["cannot find \"tiles.png\"", "looked in"]);
}

#[test]
fn a_path_outside_or_hidden_is_refused_until_asset_root_allows_it() {
    for (name, folder) in [
        ("../private/tiles.png", "private"),
        ("ROOT/private/tiles.png", "private"),
        ("../textures/../private/tiles.png", "private"),
        ("../asset-2/tiles.png", "asset-2"),
        (".git/tiles.png", "asset/.git"),
        ("../textures/.cache/tiles.png", "textures/.cache"),
    ] {
        let mut setup = Setup::new(name, &[&format!("{folder}/tiles.png"), "textures/other.png"]);
        setup.assert_refused(&["tiles.png", "--asset-root"]);
        setup.options.asset_root = Some(setup.path(folder));
        assert_eq!(setup.load(), (Some(1), String::new()), "{name}");
    }
}

#[test]
fn a_folder_is_not_a_texture() {
    Setup::new("tiles.png", &["asset/tiles.png/inner.png"]).assert_refused(&["not a regular file"]);
}

#[test]
fn a_url_is_not_fetched() {
    Setup::new("https://assets.invalid/tiles.png", &[]).assert_refused(&["tiles.png", "network"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_judged_by_where_it_leads() {
    for (link, target) in
        [("asset/tiles.png", "private/tiles.png"), ("textures", "private"), ("asset/in", "private")]
    {
        let setup = Setup::new(
            &format!("../{}/tiles.png", link.trim_end_matches("/tiles.png")),
            &["private/tiles.png"],
        );
        std::os::unix::fs::symlink(setup.path(target), setup.path(link)).unwrap();
        setup.assert_refused(&["--asset-root"]);
    }
}

#[cfg(unix)]
#[test]
fn a_model_that_is_a_link_may_read_its_real_folder() {
    let setup = Setup::new("tiles.png", &["blobs/1"]);
    std::fs::rename(setup.path("asset/model.obj"), setup.path("blobs/0")).unwrap();
    std::os::unix::fs::symlink("../blobs/0", setup.path("asset/model.obj")).unwrap();
    std::os::unix::fs::symlink("../blobs/1", setup.path("asset/tiles.png")).unwrap();
    assert_eq!(setup.load(), (Some(1), String::new()));
}

#[test]
fn a_model_in_memory_reads_only_under_the_asset_root() {
    let mut setup = Setup::new("../textures/tiles.png", &["textures/tiles.png"]);
    let model = setup.path("asset/model.obj");
    let load = |options: &_| Scene::from_bytes(&model, &std::fs::read(&model).unwrap(), options).unwrap();
    let scene = load(&setup.options);
    assert!(scene.materials.is_empty() && scene.files.is_empty());
    assert_says(warnings(&scene), &["model.mtl", "--asset-root"]);
    setup.options.asset_root = Some(setup.path("asset"));
    let scene = load(&setup.options);
    assert_eq!((scene.materials.len(), scene.images.len()), (1, 0));
}

#[test]
fn a_resolver_is_asked_for_names_that_look_like_lists_or_comments() {
    let model = format!("mtllib a.mtl b.mtl\n{SQUARE}f 1 2 3\n");
    let resolver = |name: &str| match name {
        "a.mtl b.mtl" => Some(b"newmtl coat\nmap_Kd wood #a.png\n".to_vec()),
        _ => (name == "wood #a.png").then(|| png(1)),
    };
    let scene =
        Scene::from_bytes_with("model.obj", model.as_bytes(), &LoadOptions::default(), resolver).unwrap();
    assert_eq!((scene.images.len(), warnings(&scene)), (1, String::new()));
}

#[test]
fn the_files_of_a_scene_include_those_that_are_only_named() {
    let setup = Setup::new("lost.png\nmap_Ka unread.png", &["asset/unread.png"]);
    let files = Scene::load(setup.path("asset/model.obj")).unwrap().files;
    assert_eq!(
        files,
        ["model.obj", "lost.png", "model.mtl", "unread.png"].map(|name| setup.path("asset").join(name))
    );
}
