//! The REPL's tab in the editor's debugger. It needs no enabling.

use godot::classes::control::SizeFlags;
use godot::classes::{
    EditorDebuggerPlugin, EditorDebuggerSession, EditorInterface, EditorPlugin,
    IEditorDebuggerPlugin, IEditorPlugin, IVBoxContainer, InputEvent, LineEdit, VBoxContainer,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use turmeric_extension::debugger::messages::{self, ANSWER, EVALUATE, PREFIX};

use super::transcript::Transcript;
use crate::tree::Branch;

const INVITATION: &str = "Evaluate in the running game, as in (.queue-free $Main/Enemy)";

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TurmericReplSupport {
    debugger: Option<Gd<TurmericReplSessions>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TurmericReplSupport {
    fn enter_tree(&mut self) {
        let debugger = self.debugger.insert(TurmericReplSessions::new_gd()).clone();
        self.base_mut().add_debugger_plugin(&debugger);
    }

    fn exit_tree(&mut self) {
        if let Some(debugger) = self.debugger.take() {
            self.base_mut().remove_debugger_plugin(&debugger);
        }
    }
}

/// Gives each debugging session a panel, and hands it the game's answers.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorDebuggerPlugin)]
struct TurmericReplSessions {
    panels: FxHashMap<i32, Gd<TurmericReplPanel>>,
    base: Base<EditorDebuggerPlugin>,
}

#[godot_api]
impl IEditorDebuggerPlugin for TurmericReplSessions {
    fn setup_session(&mut self, id: i32) {
        let Some(mut session) = self.base_mut().get_session(id) else { return };
        let panel = TurmericReplPanel::new(&session);
        session.add_session_tab(&panel);
        self.panels.insert(id, panel);
    }

    fn has_capture(&self, prefix: GString) -> bool {
        prefix == PREFIX
    }

    fn capture(&mut self, message: GString, data: VarArray, id: i32) -> bool {
        let panel = self.panels.get_mut(&id).filter(|panel| panel.is_instance_valid());
        let (Some(panel), Some(text), Some(is_fine)) = (panel, data.get(0), data.get(1)) else {
            return false;
        };
        let is_answer = message == messages::full_name(ANSWER).as_str();
        if is_answer {
            panel.bind_mut().log.add(
                text.stringify(),
                if is_fine.booleanize() { "font_color" } else { "error_color" },
                data.get(2).as_ref().and_then(Branch::of),
            );
        }
        is_answer
    }
}

#[derive(GodotClass)]
#[class(tool, no_init, internal, base = VBoxContainer)]
struct TurmericReplPanel {
    /// The session owns the panel.
    session: InstanceId,
    log: Transcript,
    prompt: Gd<LineEdit>,
    history: Vec<GString>,
    /// Which entry of the history the prompt shows. One past the last is a new entry.
    recalled: usize,
    base: Base<VBoxContainer>,
}

#[godot_api]
impl IVBoxContainer for TurmericReplPanel {
    fn ready(&mut self) {
        let this = self.to_gd();
        self.prompt.connect("text_submitted", &this.callable("submit"));
        self.prompt.connect("gui_input", &this.callable("recall"));
        self.log.label.connect("meta_clicked", &this.callable("toggle"));
        if let Some(font) =
            self.log.label.get_theme_font_ex("output_source").theme_type("EditorFonts").done()
        {
            self.log.label.add_theme_font_override("normal_font", &font);
            self.prompt.add_theme_font_override("font", &font);
        }
    }
}

#[godot_api]
impl TurmericReplPanel {
    fn new(session: &Gd<EditorDebuggerSession>) -> Gd<Self> {
        let log = Transcript::new();
        let mut label = log.label.clone();
        label.set_v_size_flags(SizeFlags::EXPAND_FILL);
        let mut prompt = LineEdit::new_alloc();
        prompt.set_placeholder(INVITATION);
        prompt.set_keep_editing_on_text_submit(true);
        let mut panel = Gd::from_init_fn(|base| Self {
            session: session.instance_id(),
            log,
            prompt: prompt.clone(),
            history: vec![],
            recalled: 0,
            base,
        });
        panel.set_name("Turmeric REPL");
        panel.add_child(&label);
        panel.add_child(&prompt);
        panel
    }

    #[func]
    fn toggle(&mut self, branch: Variant) {
        self.log.toggle(branch.to_string());
    }

    #[func]
    fn submit(&mut self, text: GString) {
        if text.strip_edges().is_empty() {
            return;
        }
        self.prompt.clear();
        self.log.add(format!("> {text}").as_str().into(), "accent_color", None);
        let session = Gd::<EditorDebuggerSession>::try_from_instance_id(self.session).ok();
        match session.filter(|session| session.clone().is_active()) {
            Some(mut session) => {
                let open = EditorInterface::singleton()
                    .get_script_editor()
                    .and_then(|editor| editor.get_current_script());
                let path = open.map(|script| script.get_path()).unwrap_or_default();
                session
                    .send_message_ex(&messages::full_name(EVALUATE))
                    .data(&varray![&text, &path])
                    .done();
            }
            None => self.log.add("The game is not running.".into(), "warning_color", None),
        }
        self.history.push(text);
        self.recalled = self.history.len();
    }

    /// Up and down go through what has been typed.
    #[func]
    fn recall(&mut self, event: Gd<InputEvent>) {
        self.recalled = match ["ui_up", "ui_down"].map(|action| event.is_action_pressed(action)) {
            [true, _] => self.recalled.saturating_sub(1),
            [_, true] => (self.recalled + 1).min(self.history.len()),
            _ => return,
        };
        let text = self.history.get(self.recalled).cloned().unwrap_or_default();
        self.prompt.set_text(&text);
        self.prompt.set_caret_column(text.len() as i32);
        self.prompt.accept_event();
    }
}
