//! Scripts for Godot, as far as the compiler alone can tell. What they do is tested in the engine.

mod api_coverage;
mod classes;
mod incremental;
mod inheritance;
mod mentions;
mod names;
mod refused;

use std::any::Any;
use std::collections::HashMap;

use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_engine_api::{CompiledScript, Project, ProjectClass, Sharing};
use turmeric_godot_types::{Godot, Scripts, script_header};

/// A project held in memory, and the compiler that serves it.
struct Game {
    files: Files,
    compiler: Compiler,
}

#[derive(Default)]
struct Files(HashMap<String, String>);

impl Game {
    fn new(files: &[(&str, &str)]) -> Self {
        let compiler = Compiler::new(Options { platform: &Godot, debug: false });
        let mut game = Self { files: Files::default(), compiler };
        files.iter().for_each(|(name, text)| game.write(name, text));
        game
    }

    fn write(&mut self, name: &str, text: &str) {
        self.files.0.insert(format!("res://{name}"), text.into());
    }

    /// The script, or its diagnostics as a person would see them.
    fn try_compile(&mut self, name: &str, sharing: Sharing) -> Result<CompiledScript, String> {
        let path = format!("res://{name}");
        let outcome =
            self.compiler.compile_script(&self.files, &path, &self.files.0[&path], sharing);
        let rendered =
            outcome.diagnostics.iter().map(|fault| fault.render(self.compiler.files(), false));
        outcome.value.ok_or_else(|| rendered.collect())
    }

    fn compile(&mut self, name: &str) -> CompiledScript {
        self.try_compile(name, Sharing::Shared).unwrap_or_else(|report| panic!("{report}"))
    }
}

impl Sources for Files {
    fn read(&self, path: &str) -> Result<String, String> {
        self.0.get(path).cloned().ok_or_else(|| "there is no such file".into())
    }

    fn answer(&self, question: &mut dyn Any) {
        turmeric_godot_types::answer(self, question);
    }
}

impl Project for Files {
    fn class(&self, name: &str) -> Option<ProjectClass> {
        let declares = |(path, text): &(&String, &String)| {
            text.contains(":global")
                && script_header(path, text).global_name.as_deref() == Some(name)
        };
        let (path, _) = self.0.iter().find(declares)?;
        Some(ProjectClass { base: String::new(), script: Some(path.clone()) })
    }

    fn autoload(&self, _name: &str) -> Option<ProjectClass> {
        None
    }

    fn resource(&self, path: &str) -> Option<ProjectClass> {
        let base = if path.ends_with(".tscn") { "PackedScene" } else { "Resource" };
        self.0.contains_key(path).then(|| ProjectClass { base: base.into(), script: None })
    }

    fn names(&self) -> Vec<String> {
        self.0.iter().filter_map(|(path, text)| script_header(path, text).global_name).collect()
    }
}

#[test]
fn the_library_checks_with_the_engine_on() {
    let mut compiler = Compiler::new(Options { platform: &Godot, debug: false });
    let faults = compiler.check_library();
    let report: String = faults.iter().map(|fault| fault.render(compiler.files(), false)).collect();
    assert!(faults.is_empty(), "{report}");
}
