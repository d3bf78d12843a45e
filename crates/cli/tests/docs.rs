//! Makes a test of each `turmeric` block in the README and the manual.
//!
//! A block is run, and must print what the `output` block after it holds, or else what its
//! `;; out:` comments say. Words after `turmeric` on the fence change that:
//!
//! - `godot`, which `defgodot-script` implies: it is checked with the engine's types, and not run.
//! - `extends=Class`: it is the body of a method of a script with that base.
//! - `refused`: it must not compile, and the messages must hold each line of the `output` block.
//! - `warned`: it must compile, and its warnings must hold those lines. Any other block has none.
//! - `file=path`: it is saved there, for the page's other blocks. So is an `ini` block.
//! - `needs=a,b`: those files exist.
//! - `continued`: it goes on from the block before it.

mod support;

use std::fs;
use std::process::ExitCode;
use std::sync::Arc;

use gdtur::files;
use gdtur::project::Disk;
use libtest_mimic::{Arguments, Failed, Trial};
use support::Expected;
use tempfile::TempDir;
use turmeric_advice::{Advisor, Scenes};
use turmeric_compiler::platform::{Plain, Platform};
use turmeric_compiler::{Compiler, Options};
use turmeric_godot_types::Godot;
use turmeric_survey::Survey;

#[derive(Clone, Default)]
struct Example {
    line: usize,
    options: Vec<String>,
    text: String,
    output: String,
}

impl Example {
    fn has(&self, flag: &str) -> bool {
        self.options.iter().any(|option| option == flag)
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.options.iter().find_map(|option| option.strip_prefix(key)?.strip_prefix('='))
    }
}

fn main() -> ExitCode {
    let root = support::repository();
    let pages = files::walk(&root.join("docs")).flatten().chain([root.join("README.md")]);
    let mut trials = vec![];
    for page in pages.filter(|page| files::has_ending(page, ".md") && page.exists()) {
        let examples = examples(&files::read(&page).unwrap());
        let project = Arc::new(project_for(&examples));
        for example in examples.into_iter().filter(|example| example.has("turmeric")) {
            let name = format!("{}:{}", page.strip_prefix(&root).unwrap().display(), example.line);
            let project = project.clone();
            trials.push(Trial::test(name, move || test(&example, &project)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn examples(page: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = vec![];
    let mut lines = page.lines().zip(1..);
    let mut follows_example = false;
    while let Some((fence, line)) = lines.find(|(text, _)| text.trim_start().starts_with("```")) {
        let (margin, info) = fence.split_once("```").unwrap();
        let body = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        let text: String =
            body.map(|text| format!("{}\n", text.strip_prefix(margin).unwrap_or(text))).collect();
        let options: Vec<String> = info.split_whitespace().map(String::from).collect();
        let language = options.first().cloned().unwrap_or_default();
        if language == "turmeric" || language == "ini" && options.len() > 1 {
            let mut example = Example { line, options, text, output: String::new() };
            if let Some(earlier) = examples.last().filter(|_| example.has("continued")) {
                example.text.insert_str(0, &earlier.text);
                example.output.clone_from(&earlier.output);
            }
            examples.push(example);
        } else if let Some(example) =
            examples.last_mut().filter(|_| follows_example && language == "output")
        {
            let kept = if example.has("refused") { "" } else { &example.output };
            example.output = format!("{kept}{text}");
        }
        follows_example = language == "turmeric";
    }
    examples
}

fn project_for(examples: &[Example]) -> TempDir {
    let project = TempDir::new().unwrap();
    let write = |path: &str, text: &str| {
        let path = project.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    };
    write("project.godot", "");
    for example in examples {
        example
            .value("needs")
            .iter()
            .flat_map(|list| list.split(','))
            .for_each(|path| write(path, ""));
    }
    for example in examples {
        example.value("file").into_iter().for_each(|path| write(path, &example.text));
    }
    project
}

fn test(example: &Example, project: &TempDir) -> Result<(), Failed> {
    let text = match example.value("extends") {
        Some(base) => format!(
            "(defgodot-script Example :extends {base}\n  (defn example [] : void\n    {}))",
            example.text.replace('\n', "\n    ")
        ),
        None => example.text.clone(),
    };
    let engine = example.has("godot") || text.contains("(defgodot-script");
    let (disk, path) =
        (Disk::new(Some(project.path().into())), example.value("file").unwrap_or("example.tur"));
    let platform: &dyn Platform = if engine { &Godot } else { &Plain };
    let (mut compiler, path) =
        (Compiler::new(Options { platform, debug: false }), format!("res://{path}"));
    let (program, diagnostics, said) = if engine {
        // Only a page that shows its scenes is a whole project.
        let is_whole = files::walk(project.path()).flatten().any(|it| {
            files::has_ending(&it, ".tscn") && it.metadata().is_ok_and(|it| it.len() > 0)
        });
        let survey = Survey::new(is_whole.then(|| project.path().into()));
        let report = Advisor::new(&survey).check_script(
            (&mut compiler, &disk),
            &path,
            &text,
            Scenes::Included,
        );
        let said =
            report.diagnostics.iter().map(|it| it.render(&report.files, false) + "\n").collect();
        (None, report.diagnostics, said)
    } else {
        let outcome = compiler.compile_program(&disk, &path, &text);
        let said = support::render(&outcome.diagnostics, &compiler);
        (outcome.value, outcome.diagnostics, said)
    };
    if example.has("refused") || example.has("warned") {
        let plain = said.replace("res://", "");
        let is_as_shown =
            example.output.lines().all(|line| plain.contains(line.replace("res://", "").trim()));
        let is_refused = diagnostics.iter().any(|diagnostic| diagnostic.is_error());
        return if is_refused == example.has("refused") && is_as_shown {
            Ok(())
        } else {
            Err(format!("not as shown:\n{said}").into())
        };
    }
    if !said.is_empty() {
        return Err(said.into());
    }
    let mut expected = Expected::from_comments(&text);
    expected.output.insert_str(0, &example.output);
    Ok(program.map_or(Ok(()), |program| expected.verify(&program))?)
}
