//! Checks the projects under `tests/warnings`, and the examples.
//!
//! A project is one text, in which `--- path` starts each file. `; warns: code` says that there is such
//! a warning on its line or, if the comment stands alone, on the next. There must be no others. The
//! messages are in a `.stderr` file beside it, which `UPDATE_EXPECT=1` rewrites.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::expect_file;
use gdtur::files;
use tempfile::TempDir;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Whether it passes with warnings denied, and what is said.
fn check(folder: &Path, paths: &[&str]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gdtur"));
    command.args(["check", "--deny-warnings"]).args(paths).env_remove("CLICOLOR_FORCE");
    let output = command.current_dir(folder).output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap().replace('\\', "/"))
}

fn files_of(archive: &str) -> impl Iterator<Item = (&str, &str)> {
    archive.split("\n--- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")))
}

fn unpack(archive: &str, saved: impl Fn(&str) -> String) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files_of(archive) {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, saved(text)).unwrap();
    }
    folder
}

fn projects() -> impl Iterator<Item = (PathBuf, String)> {
    let all = files::walk(&repository().join("tests/warnings")).flatten();
    all.filter(|file| files::has_ending(file, ".txt"))
        .map(|file| (file.clone(), fs::read_to_string(file).unwrap().replace("\r\n", "\n")))
}

/// Each as `path:line code`.
fn marked(archive: &str) -> Vec<String> {
    let mut marked = vec![];
    for (path, text) in files_of(archive) {
        for (line, number) in text.lines().zip(1..) {
            let Some((before, code)) = line.split_once("; warns: ") else { continue };
            marked.push(format!("{path}:{} {code}", number + usize::from(before.is_empty())));
        }
    }
    marked.sort();
    marked
}

fn reported(said: &str) -> Vec<String> {
    let finding = |message: &str| {
        let (kind, rest) = message.split_once(':')?;
        let place = rest.split_once("--> ")?.1.lines().next()?.rsplit_once(':')?.0;
        Some(format!("{place} {}", kind.trim_start_matches("warning[").trim_end_matches(']')))
    };
    let mut reported = Vec::from_iter(said.split("\n\n").filter_map(finding));
    reported.sort();
    reported
}

#[test]
fn what_is_marked_is_found_and_nothing_else_however_files_are_saved() {
    let savings: [fn(&str) -> String; 2] =
        [|text| format!("{text}\n"), |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))];
    let mut differences = vec![];
    for (file, archive) in projects() {
        for (index, saved) in savings.into_iter().enumerate() {
            let (passes, said) = check(unpack(&archive, saved).path(), &[]);
            let (marked, reported) = (marked(&archive), reported(&said));
            let name = file.file_stem().unwrap().display();
            let missed = marked.iter().filter(|it| !reported.contains(it));
            differences.extend(missed.map(|it| format!("{name} {index}: missed {it}")));
            let extra = reported.iter().filter(|it| !marked.contains(it));
            differences.extend(extra.map(|it| format!("{name} {index}: false alarm {it}")));
            assert_eq!(passes, reported.is_empty(), "{name}");
            if index == 0 {
                expect_file![file.with_extension("stderr")].assert_eq(&said);
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn the_examples_and_the_compatibility_project_have_no_warnings() {
    assert_eq!(
        check(&repository(), &["examples", "tests/compatibility", "bench"]),
        (true, String::new())
    );
}

#[test]
fn one_script_is_told_what_scenes_ask_of_it() {
    let archive = fs::read_to_string(repository().join("tests/warnings/scenes.txt")).unwrap();
    let project = unpack(&archive.replace("\r\n", "\n"), str::to_owned);
    assert_eq!(reported(&check(project.path(), &["item.tur"]).1), ["sword.tres:8 missing-export"]);
    let of_hero = reported(&check(project.path(), &["hero.tur"]).1);
    assert!(of_hero.contains(&"outer.tscn:8 missing-export".into()), "{of_hero:?}");
    assert!(of_hero.iter().any(|it| it.ends_with("missing-handler")), "{of_hero:?}");
    assert!(!of_hero.iter().any(|it| it.ends_with("missing-file")), "{of_hero:?}");
}

#[test]
fn a_scene_that_cannot_be_read_is_skipped_with_a_note() {
    let start = "[gd_scene format=3]\n[node name=\"A\" type=\"Node\"]\n";
    let deep = format!("{start}[node name=\"B\" parent=\"{}\"]", "a/".repeat(1001));
    let archive = format!(
        "
--- project.godot
--- binary.scn\nRSRC
--- conflict.tscn\n{start}<<<<<<< ours\na = 1\n=======
--- cut.tscn\n{start}text = \"never ends
--- deep.tscn\n{deep}
--- empty.tscn
--- old.tscn\n[gd_scene format=2]
--- unlisted.tscn\n{start}script = ExtResource(\"9\")
--- deep.gd\nclass_name Deep\nvar x = {}1
--- main.tscn
[gd_scene format=3]
[ext_resource type=\"Script\" path=\"res://main.tur\" id=\"1\"]
[ext_resource type=\"PackedScene\" path=\"res://cut.tscn\" id=\"2\"]
[node name=\"Main\" type=\"Node\"]
script = ExtResource(\"1\")
[node name=\"Cut\" parent=\".\" instance=ExtResource(\"2\")]
--- main.tur
(defgodot-script Main :extends Node
  (defn f [deep : Deep] (print $Cut/Inside.anything deep.y (is-in-group \"any\"))))",
        "-".repeat(1_000_000)
    );
    let (passes, said) = check(unpack(&archive, str::to_owned).path(), &[]);
    assert!(passes, "{said}");
    expect_test::expect![[r#"
        note: `binary.scn` is skipped: it is binary; save it as text to have it checked
        note: `conflict.tscn` is skipped: at line 3, it has a merge conflict
        note: `cut.tscn` is skipped: at line 3, this is cut short or not well formed
        note: `deep.tscn` is skipped: at line 3, its nodes nest more than 1000 deep
        note: `empty.tscn` is skipped: at line 1, it does not start as a scene or a resource does
        note: `old.tscn` is skipped: at line 1, it was saved by Godot 3 or earlier
        note: `unlisted.tscn` is skipped: at line 3, this names a resource that the file does not list
    "#]].assert_eq(&said.replace("\n\n", "\n"));
}

#[test]
fn the_manual_lists_every_warning_and_no_other() {
    let page = fs::read_to_string(repository().join("docs/warnings.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
    let listed = std::collections::BTreeSet::from_iter(rows.map(|(code, _)| code.to_owned()));
    let mut given = std::collections::BTreeSet::new();
    for file in files::walk(&repository().join("crates"))
        .flatten()
        .filter(|it| files::has_ending(it, ".rs"))
    {
        let text = fs::read_to_string(&file).unwrap();
        let start = if file.ends_with("codes.rs") { "&str =" } else { "Diagnostic::warning(" };
        let literals = text
            .split(start)
            .chain(text.split("const CODE: &str ="))
            .filter_map(|rest| rest.trim_start().strip_prefix('"'));
        let codes = literals.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned()));
        given.extend(codes.filter(|code| code.contains('-')));
    }
    assert_eq!(listed, given);
}
