//! Finds the arrays and dictionaries of nodes in a script that does not compile.
//!
//! A scene stores these as paths, and the engine fills one in only if the object already has an
//! empty container of that name. Without this, opening and saving the scene would drop them.

use godot::classes::ClassDb;
use godot::prelude::*;
use turmeric_engine_api::{Base, Element, EngineType, MAX_INHERITANCE_DEPTH, Project};
use turmeric_godot_host::nodes::container::{NodeContainer, node};
use turmeric_godot_types::script_header;
use turmeric_syntax::{FileId, Form, FormKind};

use crate::project::OpenProject;
use crate::{files, state};

/// Every `(name : (Array Node) ...)` and its like, in a text and in the scripts that it extends.
/// One that is not an export does no harm, since an empty container is never saved.
pub fn find(path: &str, text: String) -> Vec<NodeContainer> {
    let project = OpenProject::default();
    let base = |(path, text): &(String, String)| {
        let path = match script_header(path, text).base? {
            Base::Path(path) => path,
            Base::Class(class) => project.class(&class)?.script?,
        };
        state::loaded_text(&path).or_else(|| files::read_file(&path).ok()).map(|text| (path, text))
    };
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    for (path, text) in std::iter::successors(Some((path.to_owned(), text)), base) {
        if seen.contains(&path) {
            break;
        }
        let parsed = turmeric_syntax::read(FileId::default(), &text, &path);
        let mut forms: Vec<&Form> = parsed.forms.iter().collect();
        while let Some(form) = forms.pop() {
            found.extend(declared(form, &project));
            forms.extend(form.children());
        }
        seen.push(path);
    }
    found
}

fn declared(form: &Form, project: &OpenProject) -> Option<NodeContainer> {
    let [name, Form { kind: FormKind::Annotation(ty), .. }, ..] = form.as_list()? else {
        return None;
    };
    let element = |form: &Form| {
        if form.as_symbol().is_some_and(|class| is_node(&class, project)) {
            node()
        } else {
            Element::Variant
        }
    };
    let (container, arguments) = ty.as_call()?;
    let elements: Vec<Element> = arguments.iter().map(element).collect();
    let ty = match (container.as_str(), elements.as_slice()) {
        _ if !elements.contains(&node()) => return None,
        ("Array", &[element]) => EngineType::TypedArray(element),
        ("Dictionary", &[key, value]) => EngineType::TypedDictionary(key, value),
        _ => return None,
    };
    Some(NodeContainer { name: name.as_symbol()?.replace('-', "_"), ty })
}

fn is_node(class: &str, project: &OpenProject) -> bool {
    let classes = ClassDb::singleton();
    let lineage =
        std::iter::successors(Some(class.to_owned()), |class| Some(project.class(class)?.base));
    lineage
        .take(MAX_INHERITANCE_DEPTH)
        .find(|class| classes.class_exists(class))
        .is_some_and(|native| classes.is_parent_class(&native, "Node"))
}
