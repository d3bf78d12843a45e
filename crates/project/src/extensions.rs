//! The classes that a project's other extensions add. Only a running engine knows them, so the editor
//! writes them to a file, from which `gdtur` reads them.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::text_format::{Item, Tag, items};

pub const PATH: &str = "res://.turmeric-extensions.cfg";

const HEADING: &str = "\
; The classes of this project's extensions, for `gdtur`. Godot's editor writes this file.
; Commit it, so that `gdtur check` knows them where there is no engine.

[extensions version=1]
";

/// Whether a `.gdextension` file is that of one of our own addons.
pub fn is_ours(path: &str) -> bool {
    ["/turmeric.gdextension", "/rfnote.gdextension"].iter().any(|name| path.ends_with(name))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NativeClass {
    pub parent: String,
    pub is_singleton: bool,
    /// Those that it declares itself.
    pub members: Vec<(String, NativeMember)>,
}

/// Types are by their names in Godot.
#[derive(Clone, Debug, PartialEq)]
pub enum NativeMember {
    Method { params: Vec<String>, required: usize, is_variadic: bool, result: String },
    Property(String),
    Signal(Vec<String>),
    Constant(i64),
}

pub type NativeClasses = BTreeMap<String, NativeClass>;

/// What cannot be read is left out, as is a tag of a later version.
pub fn read(text: &str) -> NativeClasses {
    let mut classes: Vec<(String, NativeClass)> = vec![];
    for item in items(text) {
        let Item::Tag(tag) = item else { continue };
        let Some(name) = tag.attribute("name") else { continue };
        if let Some(parent) = tag.attribute("parent").filter(|_| tag.name == "class") {
            let is_singleton = tag.written("singleton") == Some("true");
            classes.push((name, NativeClass { parent, is_singleton, members: vec![] }));
        } else if let Some((_, class)) = classes.last_mut() {
            class.members.extend(member(tag).map(|member| (name, member)));
        }
    }
    classes.into_iter().collect()
}

fn member(tag: Tag) -> Option<NativeMember> {
    let params = || Some(tag.attribute("params")?.split_whitespace().map(String::from).collect());
    Some(match tag.name {
        "method" => NativeMember::Method {
            params: params()?,
            required: tag.written("required")?.parse().ok()?,
            is_variadic: tag.written("variadic") == Some("true"),
            result: tag.attribute("type")?,
        },
        "property" => NativeMember::Property(tag.attribute("type")?),
        "signal" => NativeMember::Signal(params()?),
        "constant" => NativeMember::Constant(tag.written("value")?.parse().ok()?),
        _ => return None,
    })
}

pub fn write(classes: &NativeClasses) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let mut text = HEADING.to_owned();
    for (name, NativeClass { parent, is_singleton, members }) in classes {
        let (name, parent) = (quoted(name), quoted(parent));
        _ = writeln!(text, "\n[class name={name} parent={parent} singleton={is_singleton}]");
        for (name, member) in members {
            let (tag, rest) = match member {
                NativeMember::Method { params, required, is_variadic, result } => {
                    let (params, result) = (quoted(&params.join(" ")), quoted(result));
                    let counts = format!("required={required} variadic={is_variadic}");
                    ("method", format!("params={params} {counts} type={result}"))
                }
                NativeMember::Property(ty) => ("property", format!("type={}", quoted(ty))),
                NativeMember::Signal(params) => {
                    ("signal", format!("params={}", quoted(&params.join(" "))))
                }
                NativeMember::Constant(value) => ("constant", format!("value={value}")),
            };
            _ = writeln!(text, "[{tag} name={} {rest}]", quoted(name));
        }
    }
    text
}
