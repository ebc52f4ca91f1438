use rastrum::glam::{Vec2, Vec3};
use rastrum::scene::{Alpha, Axis, Wrap};

use crate::files::{Shape, model_part, package};
use crate::*;

/// An object with the same triangle once for each list of attributes.
fn object(attributes: &str, triangles: &[&str]) -> String {
    let triangles: String =
        triangles.iter().map(|more| format!("<triangle v1=\"0\" v2=\"1\" v3=\"2\"{more}/>\n")).collect();
    format!(
        r#"<object {attributes}><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/>
        <vertex x="0" y="1" z="0"/></vertices><triangles>{triangles}</triangles></mesh></object>"#
    )
}

fn group(id: usize, components: &[&str]) -> String {
    let components: String =
        components.iter().map(|attributes| format!("<component {attributes}/>")).collect();
    format!("<object id=\"{id}\" name=\"group\"><components>{components}</components></object>")
}

fn file(resources: &str) -> Vec<u8> {
    package(model_part(resources), &[("3D/Textures/a b.png", &png())])
}

const PROPERTIES: &str = r##"
    <basematerials id="5"><base name="R&amp;D" displaycolor="#FF0000"/><base displaycolor="#0000FF80"/></basematerials>
    <m:colorgroup id="6"><m:color color="#00FF00"/><m:color color="#0000ffff"/></m:colorgroup>
    <m:texture2d id="7" path="/3d/textures/A%20B.png" tilestylev="mirror"/>
    <m:texture2dgroup id="8" texid="7"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0.5"/></m:texture2dgroup>
    <m:pbspeculardisplayproperties id="10"><m:pbspecular glossiness="0.5"/></m:pbspeculardisplayproperties>
    <m:compositematerials id="9" matid="5" matindices="0 1"><m:composite values="0.1 0.3"/></m:compositematerials>"##;

/// A model part with a little of everything.
pub fn sample() -> String {
    let layers = r#"<m:multiproperties id="4" displaypropertiesid="10" pids="5 6 8" blendmethods="mix multiply"><m:multi pindices="0 1"/></m:multiproperties>"#;
    let painted = object(
        r#"id="2" pid="5" pindex="0""#,
        &["", r#" pid="8" p1="0" p2="1" p3="1""#, r#" pid="4" p1="0""#],
    );
    let whole = group(1, &[r#"objectid="2" transform="1 0 0 0 1 0 0 0 1 5 0 0""#, r#"objectid="2""#]);
    model_part(&format!("{PROPERTIES}{layers}{painted}{whole}"))
}

#[test]
fn every_spelling_gives_every_triangle_in_order_across_many_windows() {
    let shape = Shape::torus(50);
    let text = model_part(&format!("<object id=\"1\">{}</object>", shape.mesh_element()));
    let edits = [
        text.clone(),
        text.replace('"', "'"),
        text.replace(" />\n", "/><!-- <vertex x=\"9\" y=\"9\" z=\"9\"/> -->"),
        text.replace(" v3=", " paint_color=\"\"\r\n v3 = "),
        text.replace("<vertex x", "<c:vertex x"),
        format!("\u{feff}{text}"),
    ];
    for bytes in edits.map(String::into_bytes).into_iter().chain([utf16(&text)]) {
        let scene = load("wrong-extension.stl", package(bytes, &[]));
        assert!((scene.format, scene.up) == ("3mf", Axis::Z) && corners(&scene) == shape.corners());
    }
}

#[test]
fn components_are_instances_and_their_transforms_apply_from_the_inside_out() {
    let pair = group(2, &[r#"objectid="3""#, r#"objectid="3" transform="2 0 0 0 2 0 0 0 2 5 0 0""#]);
    let turned = group(1, &[r#"objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 7""#]);
    let scene = load("a.3mf", file(&(object(r#"id="3""#, &[""]) + &pair + &turned)));
    assert_eq!((scene.meshes.len(), &scene.objects[..]), (1, &["group".to_owned(), "group".to_owned()][..]));
    assert_eq!(corners(&scene)[1], [[0.0, 5.0, 7.0], [0.0, 7.0, 7.0], [-2.0, 5.0, 7.0]]);
}

#[test]
fn triangles_take_materials_colours_and_textures_or_those_of_their_object() {
    let triangles = [
        "",
        r#" p1="1""#,
        r#" pid="6" p1="0" p2="1" p3="0""#,
        r#" pid="9" p1="0""#,
        r#" pid="8" p1="0" p2="1" p3="1""#,
    ];
    let scene =
        load("a.3mf", file(&(PROPERTIES.to_owned() + &object(r#"id="1" pid="5" pindex="0""#, &triangles))));
    let (mesh, materials) = (&scene.meshes[0], &scene.materials);
    assert_eq!(part_materials(mesh), [(1, Some(0)), (2, Some(1)), (4, None), (5, Some(2))]);
    assert_eq!(
        (&*materials[0].name, materials[0].base_color, materials[1].alpha),
        ("R&D", Vec3::X, Alpha::Blend)
    );
    assert_eq!(at_corners(mesh, &mesh.colors, 0), [[1.0; 4]; 3]);
    assert_eq!(at_corners(mesh, &mesh.colors, 2), [GREEN, BLUE, GREEN]);
    assert!(Vec3::from_slice(&face_colors(&scene)[3]).abs_diff_eq(Vec3::new(0.25, 0.0, 0.75), 1e-6));
    assert_eq!(at_corners(mesh, &mesh.uvs[0], 4)[2], Vec2::new(1.0, 0.5));
    assert_eq!(materials[2].maps[0].sampler.wrap, [Wrap::Repeat, Wrap::Mirror]);
}

#[test]
fn display_properties_give_each_colour_its_finish() {
    let groups = r##"<m:colorgroup id="2" displaypropertiesid="3"><m:color color="#FF0000"/></m:colorgroup>
        <m:pbmetallicdisplayproperties id="3"><m:pbmetallic name="foil" metallicness="1" roughness="0.25"/>
        </m:pbmetallicdisplayproperties>"##;
    let scene = load("a.3mf", file(&format!("{groups}{}", object(r#"id="1" pid="2" pindex="0""#, &[""]))));
    let material = &scene.materials[scene.meshes[0].parts[0].material.unwrap() as usize];
    assert_eq!((material.base_color, material.metallic, material.roughness), (Vec3::X, 1.0, 0.25));
    assert!(scene.meshes[0].colors.is_empty());
}

#[test]
fn a_layer_shows_through_the_clear_parts_of_a_texture() {
    let layers = r#"<m:multiproperties id="4" pids="6 8"><m:multi pindices="1"/></m:multiproperties>"#;
    let scene = load(
        "a.3mf",
        file(&format!("{PROPERTIES}{layers}{}", object(r#"id="1" pid="4" pindex="0""#, &[""]))),
    );
    let material = &scene.materials[scene.meshes[0].parts[0].material.unwrap() as usize];
    assert_eq!(
        scene.images[material.maps[0].image].decode().unwrap().as_bytes(),
        [255, 0, 0, 255, 0, 0, 255, 255]
    );
}

#[test]
fn a_bambu_project_has_its_meshes_in_other_parts_and_hides_its_modifiers() {
    let root = group(
        1,
        &[r#"p:path="/3D/Objects/o.model" objectid="1""#, r#"p:path="/3D/Objects/o.model" objectid="2""#],
    );
    let part = model_part(&(object(r#"id="1""#, &[""]) + &object(r#"id="2""#, &["", ""])));
    let settings =
        br#"<config><object id="1"><metadata key="name" value="lid"/><part id="1" subtype="normal_part"/>
        <part id="2" subtype="modifier_part"><metadata key="name" value="box"/></part></object></config>"#;
    let parts = [("3D/Objects/o.model", part.as_bytes()), ("Metadata/model_settings.config", settings)];
    let scene = load("a.3mf", package(model_part(&root), &parts));
    assert_eq!((scene.triangle_count(), &*scene.objects[0]), (1, "lid"));
    assert_eq!(load("a.3mf", package(model_part(&root), &parts[..1])).triangle_count(), 3);
    assert_refused("a.3mf", package(model_part(&root), &[]), "3d/objects/o.model is missing");
}

#[test]
fn a_prusa_project_hides_the_triangles_that_are_not_printed() {
    let settings = br#"<config><object id="1">
        <volume firstid="0" lastid="0"><metadata key="volume_type" value="ModelPart"/></volume>
        <volume firstid="1" lastid="2"><metadata key="volume_type" value="NegativeVolume"/></volume></object></config>"#;
    let bytes =
        package(model_part(&object(r#"id="1""#, &[""; 4])), &[("Metadata/Slic3r_PE_model.config", settings)]);
    assert_eq!(load_warning("a.3mf", bytes, "negative volumes").triangle_count(), 2);
}

#[test]
fn what_is_missing_but_not_needed_gives_a_warning() {
    load_warning("a.3mf", file(&object(r#"id="1" pid="44" pindex="0""#, &[""])), "group 44");
    let scene = load_warning("a.3mf", package(sample(), &[]), "a b.png is missing");
    assert_eq!(scene.triangle_count(), 6);
}

#[test]
fn broken_models_are_refused_with_their_part_and_line() {
    let good = object(r#"id="1""#, &[""]);
    assert_refused(
        "a.3mf",
        file(&good.replace("v3=\"2\"", "v3=\"3\"")),
        "root.model: line 4: vertex 3 is out of range",
    );
    assert_refused("a.3mf", file(&good.replace("x=\"1\"", "x=\"one\"")), "line 3: `x`: expected a number");
    assert_refused("a.3mf", file(&good.replace("id=\"1\"", "id=\"2\"")), "object 1, which is not defined");
    assert_refused("a.3mf", &file(&good)[..300], "truncated");
    assert_refused("a.3mf", package(model_part(&good).replace("</model>", ""), &[]), "truncated");
    let secret =
        model_part(&good).replace("<model ", r#"<model xmlns:s="urn:secret" requiredextensions="s" "#);
    assert_refused("a.3mf", package(secret, &[]), "requires the extension urn:secret");
}

#[test]
fn cycles_and_explosions_of_components_are_refused() {
    let chain = |levels: usize, copies: usize| {
        let level = |id: usize| group(id, &vec![&*format!("objectid=\"{}\"", id + 1); copies]);
        file(
            &((1..=levels).map(level).collect::<String>()
                + &object(&format!("id=\"{}\"", levels + 1), &[""])),
        )
    };
    assert_eq!(load("a.3mf", chain(999, 1)).triangle_count(), 1);
    assert_refused("a.3mf", chain(1000, 1), "limit of 1000 levels");
    assert_refused("a.3mf", chain(80, 2), "limit of 10000000 instances");
    assert_refused(
        "a.3mf",
        file(&(group(1, &[r#"objectid="2""#]) + &group(2, &[r#"objectid="1""#]))),
        "cycle",
    );
}

#[test]
fn colours_with_a_finish_count_towards_the_limit_of_materials() {
    let (finishes, colors) = ("<pbmetallic/>".repeat(1000), r#"<color color="red"/>"#.repeat(1000));
    let finishes = format!(r#"<pbmetallicdisplayproperties id="2">{finishes}</pbmetallicdisplayproperties>"#);
    let group = |id| format!(r#"<colorgroup id="{id}" displaypropertiesid="2">{colors}</colorgroup>"#);
    let groups: String = (1000..=2000).map(group).collect();
    let resources = finishes + &groups + &object(r#"id="1""#, &[""]);
    assert_refused("a.3mf", file(&resources), "limit of 1000000 materials");
}

#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused() {
    let mut bytes = file(&object(r#"id="1""#, &[""]));
    let entries: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"PK\x01\x02")).collect();
    entries.iter().for_each(|at| bytes[at + 24..at + 28].copy_from_slice(&0xf000_0000u32.to_le_bytes()));
    assert_refused("a.3mf", bytes, "past the limit");
}

#[test]
fn painting_and_several_filaments_give_a_warning() {
    for paint in [r#" paint_color="8""#, r#" slic3rpe:mmu_segmentation="8""#] {
        load_warning("a.3mf", file(&object(r#"id="1""#, &["", paint])), "painting is not shown");
    }
    let project = |filament: u32| {
        let settings = format!(
            r#"<config><object id="1"><metadata key="extruder" value="2"/>
            <part id="1"><metadata key="extruder" value="{filament}"/></part></object></config>"#
        );
        let parts = [("Metadata/model_settings.config", settings.as_bytes())];
        package(model_part(&object(r#"id="1""#, &[r#" paint_supports="4""#])), &parts)
    };
    load("a.3mf", project(0));
    load("a.3mf", project(2));
    load_warning("a.3mf", project(3), "several filaments");
}
