//! How the inspector edits an export: Godot's property hints.

use turmeric_compiler::declare::fields::HINTS;
use turmeric_engine_api::{
    Api, Constant, Element, EngineType, Layout, Leaf, Limit, Part, VariantType, api,
};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name};

/// The options that give an export its hint: those of a struct's field, and two of a script's alone.
pub fn options() -> impl Iterator<Item = &'static str> {
    HINTS.into_iter().chain(["tool-button", "storage"])
}

/// A `PropertyHint` and its text. The default is no hint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hint {
    pub kind: u32,
    pub text: String,
}

/// The value of one of the engine's global constants.
pub fn engine_constant(name: &str) -> Option<u32> {
    match Api::of(api::NEWEST).globals().constant(name)? {
        Constant::Int(value) => u32::try_from(*value).ok(),
        _ => None,
    }
}

impl Hint {
    fn new(kind: &str, text: impl Into<String>) -> Self {
        Self {
            kind: engine_constant(&format!("PROPERTY_HINT_{kind}")).unwrap_or(0),
            text: text.into(),
        }
    }

    pub fn is_button(&self) -> bool {
        self.kind == Self::new("TOOL_BUTTON", "").kind
    }

    /// The bounds of a narrow integer, or of each of a vector of them.
    pub fn bounds(whole: &Part) -> Option<Self> {
        let edited = match *whole.layout() {
            Layout::List(element) => whole.layout_at(element),
            ref other => other,
        };
        match *edited {
            Layout::Leaf(Leaf { limit: Some(Limit::Narrow { least, greatest }), .. }) => {
                Some(Self::between(least, greatest))
            }
            _ => None,
        }
    }

    pub fn between(least: i64, greatest: i64) -> Self {
        Self::new("RANGE", format!("{least},{greatest},1"))
    }

    /// A choice among named integers, or for `flags` a set of them.
    pub fn choices<'a>(members: impl IntoIterator<Item = (&'a str, i64)>, flags: bool) -> Self {
        let entries: Vec<_> =
            members.into_iter().map(|(name, value)| format!("{}:{value}", title(name))).collect();
        Self::new(if flags { "FLAGS" } else { "ENUM" }, entries.join(","))
    }

    /// The hint for a whole property, given the one for its value or for each of its elements.
    /// `native` gives the engine class that a class descends from.
    pub fn complete(
        own: Option<Self>,
        ty: EngineType,
        native: &impl Fn(Name) -> &'static api::Class,
    ) -> Self {
        let of_element = |element: EngineType, own: Option<Self>| {
            let hint = Self::complete(own, element, native);
            let kind = if hint.kind == 0 { String::new() } else { format!("/{}", hint.kind) };
            format!("{}{kind}:{}", element.variant_type() as u32, hint.text)
        };
        match (ty, own) {
            (EngineType::TypedDictionary(key, value), own) => Self::new(
                "TYPE_STRING",
                format!("{};{}", of_element(key.into(), None), of_element(value.into(), own)),
            ),
            (EngineType::TypedArray(element), own) => {
                Self::new("TYPE_STRING", of_element(element.into(), own))
            }
            (EngineType::Builtin(packed), Some(own)) if packed.packed_element().is_some() => {
                Self::new("TYPE_STRING", of_element(edited(ty).into(), Some(own)))
            }
            (_, Some(own)) => own,
            (EngineType::Object(object), None) => match native(object.class) {
                class if class.inherits("Resource") => {
                    Self::new("RESOURCE_TYPE", object.name().as_str())
                }
                class if class.inherits("Node") => Self::new("NODE_TYPE", object.name().as_str()),
                _ => Self::default(),
            },
            _ => Self::default(),
        }
    }

    /// The hint that an option asks for, on an export of type `ty`.
    pub fn from_option(option: Name, value: &Form, ty: EngineType) -> Result<Self, Diagnostic> {
        use VariantType::*;
        let wrong =
            |wanted: &str| Diagnostic::error(value.span, format!("`:{option}` takes {wanted}"));
        let texts =
            || words(value).ok_or_else(|| wrong("a vector of names, such as `[\"Fire\" \"Ice\"]`"));
        let optional =
            || if let FormKind::Bool(_) = value.kind { Ok(Default::default()) } else { texts() };
        let (hint, fits): (_, &[VariantType]) = match option.as_str() {
            "range" => {
                let numbers = value.children().iter().take_while(|item| {
                    matches!(item.kind, FormKind::Int(..) | FormKind::Float(..))
                });
                if !(2..=3).contains(&numbers.count()) {
                    return Err(wrong(
                        "the least and greatest values and perhaps a step, such as `[0 100 5]`",
                    ));
                }
                (
                    Self::new("RANGE", texts()?),
                    &[Int, Float, Vector2, Vector2i, Vector3, Vector3i, Vector4, Vector4i],
                )
            }
            "enum" => (Self::new("ENUM", texts()?), &[Int, String, StringName]),
            "flags" => (Self::new("FLAGS", texts()?), &[Int]),
            "layers" => {
                let kind = value
                    .as_str()
                    .map(|layers| format!("LAYERS_{}", layers.to_uppercase().replace('-', "_")));
                let hint = kind.map(|kind| Self::new(&kind, "")).filter(|hint| hint.kind != 0);
                let wanted = "\"2d-physics\", \"2d-render\", \"2d-navigation\", their 3d kin, or \"avoidance\"";
                (hint.ok_or_else(|| wrong(wanted))?, &[Int])
            }
            "file" => (Self::new("FILE", optional()?), &[String]),
            "dir" => (Self::new("DIR", ""), &[String]),
            "global-file" => (Self::new("GLOBAL_FILE", optional()?), &[String]),
            "global-dir" => (Self::new("GLOBAL_DIR", ""), &[String]),
            "multiline" => (Self::new("MULTILINE_TEXT", ""), &[String]),
            "placeholder" => (
                Self::new("PLACEHOLDER_TEXT", value.as_str().ok_or_else(|| wrong("a string"))?),
                &[String],
            ),
            "exp-easing" => (Self::new("EXP_EASING", optional()?), &[Float]),
            "color-no-alpha" => (Self::new("COLOR_NO_ALPHA", ""), &[Color]),
            "node-path" => (Self::new("NODE_PATH_VALID_TYPES", optional()?), &[NodePath]),
            "tool-button" => {
                let wanted = "the button's text, or its text and icon: `[\"Bake\" \"Play\"]`";
                (Self::new("TOOL_BUTTON", words(value).ok_or_else(|| wrong(wanted))?), &[Callable])
            }
            "hint" => {
                return custom(value).ok_or_else(|| {
                    wrong("a hint and its text, such as `[PROPERTY_HINT_LINK \"suffix:px\"]`")
                });
            }
            _ => return Ok(Self::default()),
        };
        if fits.contains(&EngineType::from(edited(ty)).variant_type()) {
            return Ok(hint);
        }
        Err(Diagnostic::error(
            value.span,
            format!("`:{option}` does not suit an export of type {ty}"),
        ))
    }
}

/// What the inspector edits one at a time: a container's element, or else the value itself.
fn edited(ty: EngineType) -> Element {
    ty.elements().map_or(ty.as_element(), |[_, element]| element)
}

fn custom(value: &Form) -> Option<Hint> {
    let [kind, text] = value.as_vector()? else { return None };
    let kind = kind.as_symbol().filter(|name| name.starts_with("PROPERTY_HINT_"))?;
    Some(Hint { kind: engine_constant(&kind)?, text: text.as_str()?.into() })
}

/// A literal, or a vector of them, as the comma-separated list that hints are written in.
fn words(value: &Form) -> Option<String> {
    Some(match &value.kind {
        FormKind::Int(number, _) => number.to_string(),
        FormKind::Float(number, _) => number.to_string(),
        FormKind::Str(text) => text.to_string(),
        FormKind::Symbol(name) => name.to_string(),
        FormKind::Keyword(name) => name.replace('-', "_"),
        FormKind::Vector(items) => items.iter().map(words).collect::<Option<Vec<_>>>()?.join(","),
        _ => return None,
    })
}

/// `VERY_ANGRY` as the inspector shows it: `Very Angry`.
fn title(name: &str) -> String {
    let word = |word: &str| {
        let mut letters = word.chars();
        letters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(letters.flat_map(char::to_lowercase))
            .collect()
    };
    name.split(['_', '-']).map(word).collect::<Vec<String>>().join(" ")
}
