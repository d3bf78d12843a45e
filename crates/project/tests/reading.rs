//! The reader, on projects that are held in memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use turmeric_engine_api::{Base, Project, ScriptHeader};
use turmeric_project::{Catalog, Files, Folder, Reader, Scan, saved_use};

#[derive(Default)]
struct Memory {
    files: BTreeMap<String, Vec<u8>>,
    reads: AtomicUsize,
}

impl Files for Memory {
    fn has_resource(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    fn text(&self, path: &str) -> Option<String> {
        String::from_utf8(self.first_bytes(path, usize::MAX)?).ok()
    }

    fn first_bytes(&self, path: &str, count: usize) -> Option<Vec<u8>> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        Some(self.files.get(path)?.iter().copied().take(count).collect())
    }

    /// A Turmeric script here is its global name and its base class.
    fn script_header(&self, path: &str) -> Option<ScriptHeader> {
        let text = self.text(path)?;
        let (name, base) = text.split_once(' ')?;
        let (global_name, base) = (Some(name.to_owned()), Some(Base::Class(base.to_owned())));
        Some(ScriptHeader { global_name, base, ..ScriptHeader::default() })
    }
}

impl Folder for Memory {
    fn paths(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }
}

type Offline = Reader<Scan<Memory>>;

fn project(files: &[(&str, &str)]) -> Offline {
    let files = files.iter().map(|(path, text)| (format!("res://{path}"), text.as_bytes().into()));
    Reader(Scan::new(Memory { files: files.collect(), ..Memory::default() }))
}

/// Checks a project as it is, and as other programs would save it.
fn in_every_form(files: &[(&str, &str)], check: impl Fn(&Offline)) {
    let forms: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.trim_end().to_owned(),
    ];
    for form in forms {
        let texts: Vec<_> = files.iter().map(|&(path, text)| (path, form(text))).collect();
        check(&project(&texts.iter().map(|(path, text)| (*path, &**text)).collect::<Vec<_>>()));
    }
}

fn base(project: &Offline, class: &str) -> Option<String> {
    Some(project.class(class)?.base)
}

const SETTINGS: &str = r#"[autoload]

; Old="*res://old.gd"
Score="*uid://score" ; The tally.
 Music = "*res://a \"b\"; [c]/m\u00fcsic.gd"
Hidden="res://hidden.gd"
Lost="*uid://lost"

[application]

config/description="Add this:
[autoload]
Quoted=\"*res://quoted.gd\"
"
tags=[
["autoload"], ; It's "odd.
]
Other="*res://other.gd"

[autoload]

Late="*res://late.gd"
"#;

#[test]
fn autoloads_are_read_as_the_engine_reads_settings() {
    in_every_form(&[("project.godot", SETTINGS), ("score.gd.uid", "uid://score\n")], |project| {
        assert_eq!(project.names(), ["Late", "Lost", "Music", "Score"]);
        let script = |name| project.autoload(name).unwrap().script;
        assert_eq!(script("Score").unwrap(), "res://score.gd");
        assert_eq!(script("Music").unwrap(), "res://a \"b\"; [c]/müsic.gd");
        assert_eq!(script("Lost"), None);
        assert_eq!(project.autoload("Hidden"), None);
        assert!(project.is_autoload("res://hidden.gd") && project.is_autoload("res://score.gd"));
        assert!(!project.is_autoload("res://other.gd"));
    });
}

#[test]
fn a_carriage_return_alone_ends_a_value() {
    let settings = "[autoload]\rA=\"*res://a.gd\"\rB=\"*res://b.gd\"\r";
    assert_eq!(project(&[("project.godot", settings)]).names(), ["A", "B"]);
}

#[test]
fn a_gdscript_class_has_its_nearest_named_base() {
    let files = [
        ("a.gd", "class_name A extends Area2D # class_name Not\n"),
        ("b.GD", "@icon(\"res://#var.svg\")\nextends\\\n\tA; class_name B\n"),
        ("c.gd", "'''\nclass_name Not\n'''\nclass_name C\nclass In:\n\textends Node\n"),
        ("lib/plain.gd", "extends '../a.gd'\n"),
        ("lib/plain.gd.uid", "uid://plain\n"),
        ("lib/d.gd", "class_name D\nextends \"./plain.gd\"\n"),
        ("e.gd", "class_name E\nextends \"uid://plain\"\n"),
        ("f.gd", "class_name F\nextends C.In\n"),
        ("g.gd", "class_name G extends H\n"),
        ("h.gd", "class_name H extends \"g.gd\"\n"),
    ];
    in_every_form(&files, |project| {
        let names = project.names();
        assert_eq!(names, ["A", "B", "C", "D", "E", "F", "G", "H"]);
        let bases: Vec<_> = names.iter().filter_map(|name| base(project, name)).collect();
        let none = "RefCounted";
        assert_eq!(bases, ["Area2D", "A", none, "A", "A", "Object", none, none]);
        let scripts: Vec<_> = project.0.global_classes().scripts_extending("Area2D").collect();
        assert_eq!(scripts, ["res://a.gd", "res://b.GD", "res://lib/d.gd", "res://e.gd"]);
    });
}

#[test]
fn a_resource_has_the_class_that_its_files_give() {
    let files = [
        ("stats.gd", "class_name Stats extends Resource\n"),
        ("a.TRES", "; A note.\n[gd_resource  script_class=\"Stats\"\n type = \"Resource\"]\n"),
        ("curve.tres", "[gd_resource type=\"Curve\" format=3 uid=\"uid://curve\"]\n"),
        ("fresh.PNG", ""),
        ("tile.png", ""),
        ("tile.png.import", "[remap]\ntype=\"CompressedTexture2D\"\nuid=\"uid://tile\"\n"),
        ("mask.png", ""),
        ("mask.png.import", "[params]\ntype=\"Not\"\n[remap]\ntype=\"BitMap\"\n"),
        ("level.tscn", "[gd_scene format=3 uid=\"uid://level\"]\n"),
        ("damaged.tres", "[gd_resource type=\"Cur"),
        ("notes.txt", ""),
    ];
    in_every_form(&files, |project| {
        let class = |location| project.resource(location).map(|class| class.base);
        assert_eq!(project.resource("res://a.TRES"), project.class("Stats"));
        for (location, expected) in [
            ("uid://curve", "Curve"),
            ("res://fresh.PNG", "Texture2D"),
            ("uid://tile", "Texture2D"),
            ("res://mask.png", "BitMap"),
            ("uid://level", "PackedScene"),
            ("res://stats.gd", "GDScript"),
            ("res://damaged.tres", "Resource"),
            ("res://notes.txt", "Resource"),
        ] {
            assert_eq!(class(location).as_deref(), Some(expected), "{location}");
        }
        assert_eq!([class("res://missing.tres"), class("uid://missing")], [None, None]);
    });
}

#[test]
fn a_resource_keeps_its_class_when_an_export_makes_it_binary() {
    let text =
        |text: &str| [&(text.len() as u32 + 1).to_le_bytes(), text.as_bytes(), &[0]].concat();
    let flags = [&[0; 8][..], &8_u32.to_le_bytes(), &[0; 8]].concat();
    let binary = [&b"RSRC"[..], &[0; 20], &text("Curve"), &flags, &text("Stats")].concat();
    for length in 0..=binary.len() {
        let mut project = project(&[
            ("stats.gd", "class_name Stats extends Curve"),
            ("a.tres", ""),
            ("a.tres.remap", "[remap]\n\npath=\"res://.godot/a.res\"\n"),
        ]);
        project.0.folder.files.insert("res://.godot/a.res".into(), binary[..length].into());
        let class = project.resource("res://a.tres").unwrap();
        match length == binary.len() {
            true => assert_eq!(Some(class), project.class("Stats")),
            false => assert_eq!(class.base, "Resource"),
        }
    }
}

#[test]
fn a_saved_use_is_found_through_subclasses_scenes_and_uids() {
    let files = [
        ("hero.tur", "Hero Node"),
        ("other/knight.gd", "extends Node\n"),
        ("other/knight.tscn", "[ext_resource path=\"knight.gd\"]\nlives = 1\nspeed = 1\n"),
        ("knight.gd", "extends \"squire.gd\"\n"),
        ("knight.gd.uid", "uid://knight\n"),
        ("squire.gd", "extends \"hero.tur\"\n"),
        ("knight.tscn", "[ext_resource uid=\"uid://knight\" path=\"res://moved.gd\"]\n"),
        ("maps/level.tscn", "[ext_resource path=\"../knight.tscn\"]\n[node]\nspeed=2\n"),
    ];
    for files in [
        files.map(|(path, text)| (path, text.replace('\n', "\r\n"))),
        files.map(|(path, text)| (path, text.to_owned())),
    ] {
        let project = project(&files.each_ref().map(|(path, text)| (*path, text.as_str())));
        let found = |member| saved_use(&project.0, "res://hero.tur", member);
        assert_eq!(found("speed"), Some(("res://maps/level.tscn".to_owned(), 3)));
        assert_eq!(found("lives"), None);
    }
}

#[test]
fn questions_and_edits_read_no_more_in_a_larger_project() {
    let reads = |count: usize| {
        let scripts: Vec<_> =
            (0..count).map(|n| (format!("{n}.tur"), format!("C{n} Node"))).collect();
        let scripts = scripts.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let mut project = project(&scripts.chain([("a.json", "")]).collect::<Vec<_>>());
        assert_eq!(base(&project, "C1").unwrap(), "Node");
        project.0.folder.reads.store(0, Ordering::Relaxed);
        project.0.folder.files.insert("res://1.tur".into(), "Renamed C0".into());
        project.0.script_changed("res://1.tur");
        assert_eq!([base(&project, "C1"), base(&project, "Renamed")], [None, Some("C0".into())]);
        assert_eq!(project.resource("res://a.json").unwrap().base, "JSON");
        project.0.folder.reads.into_inner()
    };
    assert_eq!(reads(2), reads(200));
}

#[test]
fn a_file_that_is_cut_short_gives_part_of_what_the_whole_gives() {
    let script = "@icon('ü\\'')\n\"\"\"ü\"\"\"\nextends \"ü.gd\" # ü\nclass_name Z";
    for (path, text) in [("project.godot", SETTINGS), ("a.gd", script)] {
        let whole = project(&[(path, text)]).names();
        assert!(!whole.is_empty());
        for (end, _) in text.char_indices() {
            let names = project(&[(path, &text[..end])]).names();
            assert!(names.iter().all(|name| whole.contains(name)), "{names:?} at {end}");
        }
    }
}

#[test]
fn only_a_difference_of_case_inside_the_project_is_refused() {
    let check = |path, real: &str| turmeric_project::letter_case::compare(path, real.as_ref());
    assert_eq!(check("res://rules/dice.tur", "/GAME/rules/dice.tur"), Ok(()));
    assert_eq!(check("res://rules/dice.tur", "/shared/dice.tur"), Ok(()));
    let refusal = check("res://Rules/dice.tur", "/game/rules/dice.tur").unwrap_err();
    assert!(refusal.starts_with("the file is `res://rules/dice.tur`"), "{refusal}");
}

#[test]
fn the_list_of_an_extensions_classes_reads_back_as_it_was_written() {
    use turmeric_project::extensions::{self, NativeClass, NativeMember::*};
    let members = vec![
        (
            "cut".into(),
            Method {
                params: vec!["float".into(), "Rope".into()],
                required: 1,
                is_variadic: true,
                result: "int".into(),
            },
        ),
        ("odd\"] name\\".into(), Property("float".into())),
        ("snapped".into(), Signal(vec![])),
        ("LEAST".into(), Constant(i64::MIN)),
    ];
    let classes =
        [("Rope".to_owned(), NativeClass { parent: "Node".into(), is_singleton: true, members })]
            .into();
    assert_eq!(extensions::read(&extensions::write(&classes)), classes);
}
