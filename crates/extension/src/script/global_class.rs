//! What the editor's scan learns of a script, without compiling it.

use godot::prelude::*;
use turmeric_engine_api::{Base, Project};
use turmeric_godot_types::script_header;

use crate::compiling::OpenProject;
use crate::files::read_file;

/// The most scripts that the search for a class's icon or base goes through.
pub(super) const MAX_BASES: usize = 1000;

/// What the editor's scan records of a file. It only reads, so a broken script keeps its class.
pub fn global_class(path: &str) -> VarDictionary {
    let header = |path: &str| Some(script_header(path, &read_file(path).ok()?));
    let Some((own, name)) =
        header(path).and_then(|own| own.global_name.clone().map(|name| (own, name)))
    else {
        return VarDictionary::new();
    };

    // The list wants the nearest base that has a name, and a class that leads back to itself would
    // hang the editor.
    let project = OpenProject::default();
    let (mut base, mut named_base) = (own.base.clone(), None);
    for step in 0..=MAX_BASES {
        let next = match base {
            None => break,
            Some(Base::Path(path)) => header(&path)
                .inspect(|next| named_base = named_base.take().or(next.global_name.clone())),
            Some(Base::Class(class)) if class == name => {
                named_base = None;
                break;
            }
            Some(Base::Class(class)) => {
                let script = project.class(&class).and_then(|class| class.script);
                named_base.get_or_insert(class);
                script.and_then(|path| header(&path))
            }
        };
        if step == MAX_BASES
            || next.as_ref().is_some_and(|next| next.global_name.as_ref() == Some(&name))
        {
            named_base = None;
            break;
        }
        base = next.and_then(|next| next.base);
    }
    vdict! {
        "name" => name.as_str(),
        "base_type" => named_base.as_deref().unwrap_or("RefCounted"),
        "icon_path" => own.icon.as_deref().unwrap_or_default(),
        "is_abstract" => false,
        "is_tool" => own.tool,
    }
}
