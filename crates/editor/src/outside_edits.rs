//! Reloads the running game when another program changes a script. The engine does so only for
//! scripts that are saved in its own editor.

use std::collections::HashMap;
use std::time::SystemTime;

use godot::classes::{
    EditorDebuggerPlugin, EditorDebuggerSession, EditorFileSystemDirectory, EditorInterface,
    EditorPlugin, IEditorPlugin, ProjectSettings,
};
use godot::prelude::*;
use turmeric_godot_host::language::SCRIPT_CLASS;

const SECONDS_BETWEEN_LOOKS: f64 = 0.5;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TurmericOutsideEdits {
    base: Base<EditorPlugin>,
    games: Option<Gd<EditorDebuggerPlugin>>,
    /// When each script was last written, as far as the game knows. Empty while no game runs.
    written: HashMap<GString, SystemTime>,
    waited: f64,
}

/// Only a debugger plugin can reach the games' sessions.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorDebuggerPlugin)]
struct TurmericGames {}

#[godot_api]
impl IEditorPlugin for TurmericOutsideEdits {
    fn enter_tree(&mut self) {
        let games = self.games.insert(TurmericGames::new_gd().upcast()).clone();
        self.base_mut().add_debugger_plugin(&games);
        let on_saved = self.to_gd().callable("on_saved");
        self.base_mut().connect("resource_saved", &on_saved);
    }

    fn exit_tree(&mut self) {
        if let Some(games) = self.games.take() {
            self.base_mut().remove_debugger_plugin(&games);
        }
    }

    fn process(&mut self, delta: f64) {
        self.waited += delta;
        if self.waited >= SECONDS_BETWEEN_LOOKS {
            self.waited = 0.0;
            self.look();
        }
    }
}

#[godot_api]
impl TurmericOutsideEdits {
    /// The engine reloads these itself, and a second reload would run top-level forms again.
    #[func]
    fn on_saved(&mut self, resource: Gd<Resource>) {
        self.written.remove(&resource.get_path());
    }

    fn look(&mut self) {
        let sessions = self
            .games
            .iter()
            .flat_map(|games| games.clone().get_sessions().iter_shared().collect::<Vec<_>>());
        let sessions =
            sessions.filter_map(|session| session.try_to::<Gd<EditorDebuggerSession>>().ok());
        let running: Vec<_> = sessions.filter(|session| session.clone().is_active()).collect();
        if running.is_empty() && !EditorInterface::singleton().is_playing_scene() || !is_wanted() {
            self.written.clear();
            return;
        }
        let root = EditorInterface::singleton()
            .get_resource_filesystem()
            .and_then(|files| files.clone().get_filesystem());
        let mut changed = VarArray::new();
        for path in scripts_under(root) {
            let file = ProjectSettings::singleton().globalize_path(&path).to_string();
            // A file that is missing for a moment is being replaced.
            let Ok(time) = std::fs::metadata(file).and_then(|file| file.modified()) else {
                continue;
            };
            if self.written.insert(path.clone(), time).is_some_and(|earlier| earlier != time) {
                changed.push(&path.to_variant());
            }
        }
        for mut session in running.into_iter().filter(|_| !changed.is_empty()) {
            session.send_message_ex("reload_scripts").data(&changed).done();
        }
    }
}

/// Debug > Synchronize Script Changes.
fn is_wanted() -> bool {
    EditorInterface::singleton().get_editor_settings().is_some_and(|settings| {
        let choice = settings.get_project_metadata_ex("debug_options", "run_reload_scripts");
        choice.default(&true.to_variant()).done().booleanize()
    })
}

fn scripts_under(root: Option<Gd<EditorFileSystemDirectory>>) -> Vec<GString> {
    let (mut scripts, mut pending) = (vec![], Vec::from_iter(root));
    while let Some(folder) = pending.pop() {
        let files = (0..folder.get_file_count())
            .filter(|&index| folder.get_file_type(index) == SCRIPT_CLASS);
        scripts.extend(files.map(|index| folder.get_file_path(index)));
        pending.extend(
            (0..folder.get_subdir_count()).filter_map(|index| folder.clone().get_subdir(index)),
        );
    }
    scripts
}
