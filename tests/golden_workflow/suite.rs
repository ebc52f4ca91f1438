use crate::{Project, SUITE};

#[test]
fn a_missing_baseline_fails_until_it_is_blessed() {
    let project = Project::new();
    project.says("test", 1, "2 missing");
    assert!(
        !project.path("golden/one.png").exists() && project.path("golden/failures/one.actual.png").exists()
    );
    project.says("test --bless", 0, "2 blessed");
    assert!(!project.path("golden/failures/one.actual.png").exists());
    assert_eq!(project.run("test", 0), "2 passed\n");
    rastrum::suite::assert_passes(project.path("rastrum.toml"));
}

#[test]
fn a_baseline_is_the_command_lines_picture_and_only_its_pixels_count() {
    let project = Project::blessed();
    project.run("models/a.obj --size 48 --mode flat --view iso -o golden/one.png", 0);
    let without_fingerprint = project.read("golden/one.png");
    project.says("test --bless", 0, "2 passed");
    assert_eq!(project.read("golden/one.png"), without_fingerprint);
}

#[test]
fn a_failure_names_what_changed_and_nothing_else() {
    let project = Project::blessed();
    let blames = |cause: &str| {
        project.says("test", 1, &format!("changed: {cause}\n"));
        project.run("test --bless", 0);
    };
    project.edit("models/b.mtl", "0.8", "0.78");
    blames("materials");
    project.edit("models/b.obj", "v 0 1 0", "v 0.2 1 0");
    blames("geometry");
    project.paint("models/b.png", 200);
    blames("textures");
    project.edit("rastrum.toml", "48", "40");
    blames("options (size from 48 to 40)");
}

#[test]
fn a_camera_file_is_an_input_like_any_other() {
    let project = Project::new();
    let aim =
        |view: &str| project.run(&format!("models/a.obj --size 48 --view {view} --camera-json in/A.JSON"), 0);
    project
        .write("in/rastrum.toml", "[[test]]\nmodel = '../models/a.obj'\nsize = 48\ncamera = '.\\A.JSON'\n");
    aim("iso");
    project.says("test in --bless", 0, "1 blessed");
    aim("back");
    project.says("test in", 1, "changed: geometry\n");
    let camera = project.read("in/A.JSON");
    project.run("test in --report in/A.JSON", 2);
    assert_eq!(project.read("in/A.JSON"), camera);
}

#[test]
fn a_missing_texture_is_never_blessed_unless_the_test_allows_it() {
    let project = Project::blessed();
    let before = project.read("golden/two.png");
    project.edit("models/b.mtl", "b.png", "gone.png");
    project.says("test --bless --junit junit.xml", 1, "gone.png");
    assert_eq!(project.read("golden/two.png"), before);
    assert!(project.text("junit.xml").contains(r#"tests="2" failures="0" errors="1""#));
    project.write("rastrum.toml", format!("{SUITE}strict = false\n"));
    project.says("test --bless", 0, "1 blessed");
}

#[test]
fn a_blank_picture_is_never_blessed() {
    let project = Project::new();
    project.write("rastrum.toml", format!("{SUITE}eye = [0, 0, 9]\ntarget = [0, 0, 20]\n"));
    project.says("test --bless", 1, "1 error");
    assert!(!project.path("golden/two.png").exists());
}

#[test]
fn a_damaged_baseline_is_an_error_that_blessing_mends() {
    let project = Project::blessed();
    project.write("golden/one.png", "version https://git-lfs.github.com/spec/v1\n");
    project.says("test", 1, "Git LFS");
    project.says("test --bless", 0, "1 blessed");
}

#[test]
fn globs_and_views_multiply_and_a_filter_picks() {
    let project = Project::new();
    let suite = "[defaults]\nsize = 16\nviews = ['top', [30, 20]]\n[[test]]\nmodels = '../models/*.obj'\n\
                 [[test]]\nname = 'Both'\nmodel = ['../models/a.obj', '..\\models\\b.obj']\nview = 'iso'\n\
                 texture = '../models/a.png'\n";
    project.write("sub/rastrum.toml", format!("\u{feff}{}", suite.replace('\n', "\r\n")));
    assert_eq!(project.run("test sub --list", 0), "a.obj-top\na.obj-30,20\nb.obj-top\nb.obj-30,20\nBoth\n");
    assert_eq!(project.run("test sub --list --filter B.*TOP", 0), "b.obj-top\n");
    project.says("test sub --bless", 0, "5 blessed");
    project.says("test sub --filter a.obj-30", 0, "1 passed");
    project.says("test sub --filter nothing", 2, "no test matches");
}

#[test]
fn a_glob_skips_the_baselines_however_the_suite_is_named() {
    let project = Project::new();
    project.write("rastrum.toml", "[[test]]\nmodels = '**/*a.obj*'\n");
    project.write("golden/models-a.obj.png", "");
    for words in ["test --list", "test . --list", "test ./rastrum.toml --list"] {
        assert_eq!(project.run(words, 0), "models-a.obj\n", "{words}");
    }
}

#[test]
fn a_mistake_in_the_suite_is_named_with_its_line_and_nothing_is_written() {
    let project = Project::new();
    for (more, cause) in [
        ("smaples = 1", "line 11: smaples"),
        ("smaples = []", "line 11: smaples"),
        ("samples = 3", "line 11: samples"),
        ("size = ", "line 11"),
        ("[[tests]]", "line 11: unknown field"),
        ("view = 'top'\nviews = ['top']", "line 8: give view or views"),
        ("[[test]]\nname = 'ONE'\nmodel = 'x'", "line 11: duplicate name 'ONE'"),
        ("[[test]]\nname = '../out'\nmodel = 'x'", "cannot name a baseline"),
        ("[[test]]\nmodels = '*.stl'", "no file matches"),
        ("[[test]]\nname = 'bare'", "needs either model"),
    ] {
        project.write("rastrum.toml", format!("{SUITE}{more}\n"));
        project.says("test --bless", 2, cause);
    }
    project.write("rastrum.toml", "[defaults]\n");
    project.says("test --bless", 2, "no tests");
    assert!(!project.path("golden").exists());
}

#[test]
fn a_report_never_replaces_an_input() {
    let project = Project::blessed();
    for input in ["rastrum.toml", "golden/two.png", "models/a.mtl"] {
        let before = project.read(input);
        project.says(&format!("test --report {input}"), 2, "would replace");
        assert_eq!(project.read(input), before);
    }
}

#[test]
fn an_unused_baseline_is_removed_only_on_request_and_only_when_that_is_safe() {
    let project = Project::blessed();
    let kept = |words, code, phrase| {
        project.says(words, code, phrase);
        assert!(project.path("golden/two.png").exists(), "{words}");
    };
    project.write("rastrum.toml", &SUITE[..SUITE.rfind("[[test]]").unwrap()]);
    project.write("Cargo.toml", "[[test]]\nname = 'it'\n");
    kept("test --bless", 0, "two.png; --prune");
    kept("test --prune --filter one", 2, "cannot be used with");

    project.write("other.toml", SUITE);
    kept("test --prune", 0, "1 passed");
    project.write("other.toml", "[[test]\n");
    kept("test --prune", 2, "other.toml");
    project.write("other.toml", "");

    project.edit("rastrum.toml", "a.obj", "gone.obj");
    kept("test --prune", 1, "a test had an error");
    project.edit("rastrum.toml", "gone.obj", "a.obj");

    project.paint("golden/foreign.png", 0);
    project.says("test --prune", 0, "removed");
    let exist = ["one", "two", "foreign"].map(|name| project.path(&format!("golden/{name}.png")).exists());
    assert_eq!(exist, [true, false, true]);
}

#[test]
fn two_suites_share_a_baseline_only_if_they_mean_the_same_picture() {
    let project = Project::blessed();
    project.write("other.toml", project.text("rastrum.toml"));
    project.run("test other.toml --bless", 0);
    let baseline = project.read("golden/one.png");
    project.edit("other.toml", "iso", "top");
    project.says("test other.toml --bless", 2, "share a baseline");
    assert!(project.read("golden/one.png") == baseline);
}
