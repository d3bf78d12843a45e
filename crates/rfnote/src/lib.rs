//! The note addon: `.rfnote` files, which are the line `RFNOTE1` and then UTF-8 text.

mod layout;

use formats::{Failure, Format, Origin, Result, text};
use godot::classes::ProjectSettings;
use godot::prelude::*;

/// Set by the editor plugin while it is enabled, and carried into exports with the other settings.
const REGISTER_SETTING: &str = "rfnote/register_at_startup";

/// A piece of text that is stored as an `.rfnote` file.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
struct NoteResource {
    #[export(multiline)]
    #[var(set)]
    text: GString,
    base: Base<Resource>,
}

#[godot_api]
impl NoteResource {
    #[func]
    fn set_text(&mut self, text: GString) {
        if self.text != text {
            self.text = text;
            self.base_mut().emit_changed();
        }
    }
}

struct NoteFormat;

impl Format for NoteFormat {
    type Resource = NoteResource;

    fn extensions(&self) -> &[impl AsRef<str>] {
        &["rfnote"]
    }

    fn size_limit(&self) -> u64 {
        layout::MAX_FILE_SIZE
    }

    fn decode(&self, bytes: &[u8], _origin: &Origin) -> Result<Gd<NoteResource>> {
        let file = text::without_bom(text::decode(bytes)?);
        let text = text::to_engine(&layout::note_in(file).map_err(Failure::corrupt)?);
        Ok(Gd::from_init_fn(|base| NoteResource { text, base }))
    }

    fn encode(&self, note: &Gd<NoteResource>) -> Result<Vec<u8>> {
        Ok(layout::file_of(&text::from_engine(&note.bind().text)?).into_bytes())
    }
}

formats::loader!(NoteLoader for NoteFormat);
formats::saver!(NoteSaver for NoteFormat);
formats::always_export!(NoteExportSupport, NoteExporter for "rfnote.gdextension");

/// The editor plugin's switch for the project-wide loader and saver.
#[derive(GodotClass)]
#[class(tool, no_init)]
struct NoteRegistration {}

#[godot_api]
impl NoteRegistration {
    #[func]
    fn set_active(active: bool) {
        if active {
            formats::register::<NoteLoader, NoteSaver>();
        } else {
            formats::unregister::<NoteLoader, NoteSaver>();
        }
    }
}

struct NoteExtension;

#[allow(unsafe_code)]
mod entry {
    use super::*;

    formats::entry_point!(rfnote_init => rfnote_start);

    // SAFETY: the extension holds no engine object once its scene stage has ended.
    #[gdextension(entry_symbol = rfnote_start)]
    unsafe impl ExtensionLibrary for NoteExtension {
        fn on_stage_init(stage: InitStage) {
            if stage == InitStage::Scene {
                NoteRegistration::set_active(
                    ProjectSettings::singleton().get_setting(REGISTER_SETTING).booleanize(),
                );
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Scene {
                formats::unregister_all();
            }
        }
    }
}
