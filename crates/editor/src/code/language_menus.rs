//! The editor lists the languages in its dialogs before it looks for new extensions. So in the
//! session that first finds the addon, they lack ours.

use godot::classes::{EditorInterface, Engine, Image, ImageTexture, OptionButton};
use godot::prelude::*;
use turmeric_godot_host::language::NAME;

const DIALOGS: [&str; 2] = ["ScriptCreateDialog", "PluginConfigDialog"];

/// The editor has not imported the file by then.
const ICON: &str = include_str!("../../../../addons/turmeric/icons/TurmericScript.svg");

/// Adds Turmeric to each menu of languages that ends just before it.
pub fn complete() -> Option<()> {
    let (engine, ours) = (Engine::singleton(), turmeric_godot_ffi::language::get());
    let index = (0..engine.get_script_language_count())
        .find(|&index| engine.get_script_language(index) == ours)?;
    let editor = EditorInterface::singleton().get_base_control()?.get_parent()?;
    let under = |root: &Gd<Node>, class: &str| {
        root.find_children_ex("*")
            .type_(class)
            .owned(false)
            .done()
            .iter_shared()
            .collect::<Vec<_>>()
    };
    let dialogs = DIALOGS.iter().flat_map(|class| under(&editor, class));
    for menu in dialogs.flat_map(|dialog| under(&dialog, "OptionButton")) {
        let mut menu = menu.cast::<OptionButton>();
        if index > 0 && menu.get_item_count() == index && menu.get_item_text(0) == "GDScript" {
            menu.add_item(NAME);
            menu.set_item_icon(index, icon().as_ref());
        }
    }
    Some(())
}

fn icon() -> Option<Gd<ImageTexture>> {
    let (mut image, scale) = (Image::new_gd(), EditorInterface::singleton().get_editor_scale());
    image.load_svg_from_string_ex(ICON).scale(scale).done();
    ImageTexture::create_from_image(&image)
}
