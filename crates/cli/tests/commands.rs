//! The `gdtur` program, run as a user would run it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use expect_test::expect;
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| folder.write(path, text.as_bytes()));
        folder
    }

    fn write(&self, path: &str, bytes: &[u8]) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    /// Both output streams in the order they were written, then the exit status.
    fn gdtur(&self, arguments: &[&str], input: &str) -> String {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut child = Command::new(env!("CARGO_BIN_EXE_gdtur"))
            .args(arguments)
            .current_dir(&self.0)
            .env_remove("CLICOLOR_FORCE")
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = std::io::read_to_string(reader).unwrap().replace('\\', "/");
        format!("{output}[exit {}]\n", child.wait().unwrap().code().unwrap())
    }
}

#[test]
fn run_passes_arguments_and_exits_with_the_result_of_main() {
    let folder =
        Folder::with(&[("A.TUR", "(defn main [] : int (println (thead (ttail *args*))) 7)")]);
    assert_eq!(folder.gdtur(&["run", "A.TUR", "one", "--two"], ""), "--two\n[exit 7]\n");
    assert_eq!(folder.gdtur(&["run", "A.TUR", "--help", "-h"], ""), "-h\n[exit 7]\n");
    assert_eq!(folder.gdtur(&["run", "-"], "(println 1)"), "1\n[exit 0]\n");
}

#[test]
fn run_reports_failures_after_the_output_before_them() {
    let folder = Folder::with(&[
        ("panic.tur", "(println 1)\n(defn stop [] : void (panic \"enough\"))\n(stop)"),
        ("wrong.tur", "(println 1)\n(printn 2)"),
    ]);
    folder.write("latin.tur", b"; ok\n; caf\xe9");
    let said = ["panic.tur", "wrong.tur", "latin.tur"].map(|file| folder.gdtur(&["run", file], ""));
    expect![[r#"
        1
        panic at panic.tur:2: enough
          in stop (panic.tur:2)
          in <top level> (panic.tur:3)
        [exit 134]
        error: unknown name `printn`
         --> wrong.tur:2:2
          |
        2 | (printn 2)
          |  ^^^^^^
          |
          = help: did you mean `print`?

        [exit 1]
        error: cannot read `latin.tur`: line 2 is not UTF-8; save the file with that encoding
        [exit 1]
    "#]]
    .assert_eq(&said.concat());
    assert!(
        folder.gdtur(&["run", "absent.tur"], "").starts_with("error: cannot read `absent.tur`")
    );
}

#[test]
fn check_reads_settings_that_are_not_utf8() {
    let folder = Folder::with(&[("main.tur", "(defn f [] (Music.get-name))"), ("music.gd", "")]);
    folder.write("project.godot", b"; Caf\xe9\n[autoload]\nMusic=\"*res://music.gd\"\n");
    assert_eq!(folder.gdtur(&["check"], ""), "[exit 0]\n");
}

#[test]
fn check_of_one_file_gives_the_mistake_in_another_that_stops_it() {
    let folder = Folder::with(&[
        ("project.godot", ""),
        ("crate.tur", "(defgodot-script Crate :global true :fields ((size : Nonsense)))"),
        ("user.tur", "(defn f [it : Crate] (print it.size))"),
    ]);
    let said = folder.gdtur(&["check", "user.tur"], "");
    assert!(said.contains("crate.tur:1") && said.ends_with("[exit 1]\n"), "{said}");
}

#[test]
fn check_knows_the_engine_and_the_project() {
    let folder = Folder::with(&[
        ("game/project.godot", "[autoload]\r\n\r\nScore=\"*uid://score\"\r\n"),
        ("game/score.tur", "(defgodot-script Tally :extends Node :fields ((points : int)))"),
        ("game/score.tur.uid", "uid://score\n"),
        ("game/door.gd", "@tool\nclass_name Door extends Area2D # A way out.\n"),
        (
            "game/hero.tur",
            "(defgodot-script Hero :extends Node2D :global true :fields ((lives : int)))",
        ),
        ("game/lib/dice.tur", "(defmodule lib/dice (export roll) (defn roll [] : int 4))"),
        ("game/level.tscn", "[gd_scene format=3]\n[node name=\"Level\" type=\"Node\"]"),
        ("game/ignored/.gdignore", ""),
        ("game/ignored/broken.tur", "("),
        (
            "game/ui/hud.tur",
            "(import lib/dice :refer [roll])
             (defn total [hero : Hero door : Door] : int
               (.instantiate (preload \"res://level.tscn\"))
               (if door.monitoring (+ hero.lives Score.points (roll)) 0))",
        ),
    ]);
    assert_eq!(folder.gdtur(&["check", "game"], ""), "[exit 0]\n");
    folder.write(
        "game/lib/dice.tur",
        b"(defmodule lib/dice (export roll)\n  (defn roll [] : int \"four\"))",
    );
    expect![[r#"
        error: expected `int`, found `cstr`
         --> game/lib/dice.tur:2:23
          |
        2 |   (defn roll [] : int "four"))
          |                       ^^^^^^

        1 error and 0 warnings in 5 files checked
        [exit 1]
    "#]]
    .assert_eq(&folder.gdtur(&["check"], ""));
}

#[test]
fn fmt_rewrites_only_what_it_can_read() {
    let folder = Folder::with(&[
        ("a.tur", "(do\n1 )"),
        ("b/broken.tur", "(do\n1"),
        ("b/c.tur", "(f  1)"),
        ("d.txt", "(f  1)"),
    ]);
    assert_eq!(folder.gdtur(&["fmt", "--check", "a.tur"], ""), "a.tur\n[exit 1]\n");
    assert_eq!(folder.read("a.tur"), "(do\n1 )");
    let said = folder.gdtur(&["fmt", "."], "");
    assert!(said.contains("b/broken.tur:1:1") && said.ends_with("[exit 1]\n"), "{said}");
    let texts = ["a.tur", "b/broken.tur", "b/c.tur", "d.txt"].map(|path| folder.read(path));
    assert_eq!(texts, ["(do\n  1)\n", "(do\n1", "(f 1)\n", "(f  1)"]);
    assert_eq!(folder.gdtur(&["fmt", "--check", "a.tur", "b/c.tur"], ""), "[exit 0]\n");
    assert_eq!(folder.gdtur(&["fmt", "-"], "(f  1)"), "(f 1)\n[exit 0]\n");
}

#[test]
fn repl_keeps_definitions_and_outlives_errors() {
    let input = "(defn twice [n : int] : int\n  (* 2 n))\n(twice 21)\n(twice)\n(twice \"a\")\n(/ 1 (twice 0))\n\
                 (def ^mut total 1)\n(inc! total)\n[total]\n:type (panic \"unseen\")\n:quit\n(println 1)";
    expect![[r#"
        ; twice [n : int] : int
        42
        ; int
        error: `twice` takes 1 argument, but is given 0
         --> repl:1:1
          |
        1 | (twice)
          | ^^^^^^^
          |
          = help: its parameters are `[n : int]`

        error: expected `int`, found `cstr`
         --> repl:1:8
          |
        1 | (twice "a")
          |        ^^^

        panic at repl:1: division by zero
          in <top level> (repl:1)
        ; total : int
        [2]
        ; (Vec int)
        ; never
        [exit 0]
    "#]]
    .assert_eq(&Folder::with(&[]).gdtur(&["repl"], input));
}

#[test]
fn repl_forgets_a_definition_that_fails() {
    let input = "(def level 3)\n(def level (vec-pop! []:int))\nlevel";
    let output = Folder::with(&[]).gdtur(&["repl"], input);
    assert!(output.contains("panic") && output.ends_with("3\n; int\n[exit 0]\n"), "{output}");
}

fn zip_of(names: &[&str]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(vec![]));
    for name in names {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(name.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn new_makes_a_project_that_checks() {
    let folder = Folder::with(&[]);
    folder.write(
        "addon.zip",
        &zip_of(&["outer/addons/turmeric/turmeric.gdextension", "outer/README", "../stray"]),
    );
    assert!(folder.gdtur(&["new", "my game", "--addon", "addon.zip"], "").ends_with("[exit 0]\n"));
    assert_eq!(
        folder.read("my game/addons/turmeric/turmeric.gdextension"),
        "outer/addons/turmeric/turmeric.gdextension"
    );
    assert!(folder.read("my game/project.godot").contains("config/name=\"my game\""));
    assert!(!["my game/README", "stray"].iter().any(|path| folder.0.path().join(path).exists()));
    assert_eq!(folder.gdtur(&["check", "my game"], ""), "[exit 0]\n");
}

#[test]
fn new_leaves_nothing_behind_when_it_refuses() {
    let folder = Folder::with(&[("taken/file", "mine")]);
    folder.write("other.zip", &zip_of(&["addons/other/file"]));
    let said = [["new", "taken", "--addon", "other.zip"], ["new", "game", "--addon", "other.zip"]];
    expect![[r#"
        error: `taken` already exists, and is not an empty folder
        [exit 1]
        error: cannot use `other.zip` as the addon: it does not hold `addons/turmeric/turmeric.gdextension`
        [exit 1]
    "#]].assert_eq(&said.map(|arguments| folder.gdtur(&arguments, "")).concat());
    assert!(!folder.0.path().join("game").exists());
}

#[test]
fn a_project_checks_by_any_spelling_of_its_path() {
    let game = "a long name with spaces and ä/".repeat(10) + "game";
    let file = |name: &str| format!("{game}/{name}");
    let folder = Folder::with(&[
        (&file("project.godot"), "config_version=5\r\n"),
        (&file("rules/dice.tur"), "(defmodule dice (export six)\r\n(defn six [] : int 6))\r\n"),
        (&file("main.tur"), "(import rules/dice :refer [six])\r\n(println (six))\r\n"),
    ]);
    let whole = folder.0.path().join(&game).display().to_string();
    let mut spellings = vec![game.clone(), whole.clone()];
    if cfg!(windows) {
        spellings.extend([whole.replace('/', "\\"), whole.replace('\\', "/").to_ascii_lowercase()]);
    }
    for path in &spellings {
        assert_eq!(
            folder.gdtur(&["run", &format!("{path}/main.tur")], ""),
            "6\n[exit 0]\n",
            "{path}"
        );
        assert!(folder.gdtur(&["check", path], "").ends_with("[exit 0]\n"), "{path}");
    }
}

#[test]
fn an_import_minds_letter_case_on_every_system() {
    let folder = Folder::with(&[
        ("project.godot", ""),
        ("rules/dice.tur", "(defmodule dice (export six) (defn six [] : int 6))"),
        ("main.tur", "(import Rules/dice)"),
    ]);
    let refusal = folder.gdtur(&["check", "."], "");
    let cause = if cfg!(target_os = "linux") {
        "no such file"
    } else {
        "the file is `res://rules/dice.tur`"
    };
    assert!(refusal.contains(cause) && refusal.ends_with("[exit 1]\n"), "{refusal}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_hot_loop_runs_where_the_system_refuses_executable_memory() {
    use seccompiler::SeccompCmpArgLen::Dword;
    use seccompiler::{SeccompAction, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule};
    let executable = libc::PROT_EXEC as u64;
    let asks =
        SeccompCondition::new(2, Dword, SeccompCmpOp::MaskedEq(executable), executable).unwrap();
    let rules = [(libc::SYS_mprotect, vec![SeccompRule::new(vec![asks]).unwrap()])];
    let (refuse, processor) = (SeccompAction::Errno(libc::EACCES as u32), std::env::consts::ARCH);
    let filter = SeccompFilter::new(
        rules.into(),
        SeccompAction::Allow,
        refuse,
        processor.try_into().unwrap(),
    );
    // The filter holds for one thread, and for the programs that it starts.
    let output = std::thread::spawn(|| {
        seccompiler::apply_filter(&seccompiler::BpfProgram::try_from(filter.unwrap()).unwrap())
            .unwrap();
        let source = "(let [^mut n 0] (for-range [i 0 5000000] (inc! n (mod i 3))) (println n))";
        Folder::with(&[]).gdtur(&["run", "-"], source)
    });
    assert_eq!(output.join().unwrap(), "4999999\n[exit 0]\n");
}

#[test]
fn check_uses_the_api_of_the_projects_version() {
    let script = "(defgodot-script Panel :extends Label
  (defn f [box : FoldableContainer] (print (.scene-changed (get-tree)) accessibility-name box))
  (defn g [] (grab-focus true) (print (VirtualJoystick/new))))";
    let said = |version: &str| {
        let settings = format!("[application]\nconfig/features=PackedStringArray(\"{version}\")");
        let said =
            Folder::with(&[("project.godot", &settings), ("a.tur", script)]).gdtur(&["check"], "");
        let lines = said
            .lines()
            .filter(|line| ["error", "[exit", "  = help"].iter().any(|it| line.starts_with(it)));
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    expect![[r#"
        error: unknown type `FoldableContainer`
          = help: this came in Godot 4.5, and the project uses 4.4
        error: `SceneTree` has no member `scene-changed`
          = help: this came in Godot 4.5, and the project uses 4.4
        error: unknown name `accessibility-name`
          = help: this came in Godot 4.5, and the project uses 4.4
        error: `grab-focus` takes 0 arguments, but is given 1
          = help: this came in Godot 4.6, and the project uses 4.4
        error: unknown name `VirtualJoystick/new`
          = help: this came in Godot 4.7, and the project uses 4.4
        [exit 1]
    "#]]
    .assert_eq(&said("4.4"));
    assert_eq!(said("4.6").matches("error").count(), 1);
    assert_eq!([said("4.7"), said("4.9"), said("Mobile")], ["[exit 0]\n"; 3]);
}

#[test]
fn check_passes_with_warnings_unless_they_are_denied() {
    let folder = Folder::with(&[("a.tur", "(defn f [] (let [idle 1] 2))")]);
    assert!(folder.gdtur(&["check"], "").ends_with("`; allow(unused-name)`\n[exit 0]\n"));
    assert!(folder.gdtur(&["check", "--deny-warnings"], "").ends_with("[exit 1]\n"));
}

#[test]
fn a_class_of_the_projects_hides_one_that_a_later_engine_added() {
    let folder = Folder::with(&[
        ("project.godot", "[autoload]\nAreaLight3D=\"*res://light.tur\""),
        ("light.tur", "(defgodot-script Light :extends Node (defn dim [] nil))"),
        (
            "logger.tur",
            "(defstruct FoldableGroup [size : int]) (defgodot-script Logger :extends Node :global true (defn say [] nil))",
        ),
        (
            "loud.tur",
            "(defgodot-script Loud :extends Logger (defn f [to : Logger group : FoldableGroup] (to.say) (say) (print group.size) (AreaLight3D/dim)))",
        ),
    ]);
    assert_eq!(folder.gdtur(&["check", "--deny-warnings"], ""), "[exit 0]\n");
}

#[test]
fn check_says_how_to_learn_the_classes_of_another_extension() {
    let folder = Folder::with(&[
        ("project.godot", ""),
        ("rope.gdextension", ""),
        ("a.tur", "(defn f [it : Rope] it)"),
    ]);
    assert!(
        folder
            .gdtur(&["check"], "")
            .contains("Open the project in Godot once, and commit `.turmeric-extensions.cfg`")
    );
}
