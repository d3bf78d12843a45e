//! Whether an object has a member of a name, or may turn out to.

use turmeric_compiler::SymbolKind;
use turmeric_engine_api::{ADDON_CLASSES, api};
use turmeric_godot_types::MemberOutline;
use turmeric_project::extensions::NativeMember;
use turmeric_syntax::Name;

use super::{Classes, Subject};

/// Classes that answer to names of their own making.
const OPEN_CLASSES: [&str; 7] = [
    "Script",
    "JavaScriptObject",
    "JavaClass",
    "JavaObject",
    "JNISingleton",
    "MissingNode",
    "MissingResource",
];

/// Members that the engine has and does not describe.
const UNLISTED: [&str; 14] = [
    "free",
    "script",
    "libraries",
    "format",
    "data",
    "tile_data",
    "layout_mode",
    "anchors_preset",
    "bones",
    "frames",
    "animations",
    "blend_times",
    "curve",
    "shadow_mesh",
];

/// If more scripts than this have a word, one of them is taken to declare it.
const MAX_SEARCHED: usize = 32;

/// The sort of member that a name must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sought {
    Any,
    Method,
    Property,
    Signal,
}

impl Sought {
    pub fn admits(self, kind: SymbolKind) -> bool {
        match self {
            Self::Any => true,
            Self::Method => kind == SymbolKind::Method,
            Self::Property => !matches!(kind, SymbolKind::Method | SymbolKind::Signal),
            Self::Signal => kind == SymbolKind::Signal,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Any => "member",
            Self::Method => "method",
            Self::Property => "property",
            Self::Signal => "signal",
        }
    }
}

pub(crate) enum Lookup {
    Found(MemberOutline),
    Unsure,
    Absent,
}

impl Classes<'_, '_, '_> {
    pub(super) fn extension_member(&self, name: &str, member: &NativeMember) -> MemberOutline {
        let params = |types: &[String]| {
            types.iter().map(|ty| ("value".into(), self.type_named(ty))).collect()
        };
        let outline = |kind, ty: &str| MemberOutline::new(name, kind, self.type_named(ty));
        match member {
            &NativeMember::Method { params: ref types, required, is_variadic, ref result } => {
                MemberOutline {
                    required,
                    is_variadic,
                    ..outline(SymbolKind::Method, result).taking(params(types))
                }
            }
            NativeMember::Property(ty) => {
                MemberOutline { is_exported: true, ..outline(SymbolKind::Field, ty) }
            }
            NativeMember::Signal(types) => outline(SymbolKind::Signal, "").taking(params(types)),
            NativeMember::Constant(_) => outline(SymbolKind::Constant, "int"),
        }
    }

    fn native_member(&self, class: &str, name: &str, sought: Sought) -> Lookup {
        let (own, Some(engine)) = self.natives(class) else { return Lookup::Unsure };
        let listed =
            own.iter().flat_map(|(_, class)| &class.members).filter(|(own, _)| own == name);
        let listed = listed.map(|(_, member)| self.extension_member(name, member));
        match listed.chain(MemberOutline::native(engine, name)).find(|it| sought.admits(it.kind)) {
            Some(member) => Lookup::Found(member),
            None if UNLISTED.contains(&name)
                || OPEN_CLASSES.iter().any(|open| engine.inherits(open))
                // An extension's class may answer to properties that it does not list.
                || !own.is_empty() && sought == Sought::Property
                || sought == Sought::Signal && engine.signal(name).is_some()
                || sought == Sought::Method && engine.method(name).is_some() =>
            {
                Lookup::Unsure
            }
            None => Lookup::Absent,
        }
    }

    /// The member that a script or one of its bases declares.
    pub fn script_member(&mut self, script: Option<Name>, name: &str, sought: Sought) -> Lookup {
        let (levels, is_whole) = self.lineage(script);
        let mut is_unsure = !is_whole;
        for (path, outline) in levels {
            if let Some(member) = outline.named(name).find(|it| sought.admits(it.kind)) {
                return Lookup::Found(member.clone());
            }
            is_unsure |= matches!(sought, Sought::Any | Sought::Property)
                && outline.named("_get").chain(outline.named("_set")).next().is_some()
                || outline.is_partial
                    && self.survey.scripts_with(name).any(|code| path == code.path);
        }
        if is_unsure { Lookup::Unsure } else { Lookup::Absent }
    }

    /// `name` is in Godot's spelling.
    pub fn member(&mut self, subject: &Subject, name: &str, sought: Sought) -> Lookup {
        let own = self.script_member(subject.script, name, sought);
        if let Lookup::Found(_) = own {
            return own;
        }
        let native = self.native(subject);
        match (own, self.native_member(&native, name, sought)) {
            (Lookup::Absent, Lookup::Absent) if !self.may_have(subject, native, name, sought) => {
                Lookup::Absent
            }
            (_, found @ Lookup::Found(_)) => found,
            _ => Lookup::Unsure,
        }
    }

    /// Whether a subject may turn out to have a member that its own class lacks.
    fn may_have(&mut self, subject: &Subject, native: Name, name: &str, sought: Sought) -> bool {
        let (survey, links) = (self.survey, self.survey.links());
        if sought == Sought::Signal && survey.scripts_with("add_user_signal").any(|it| it.has(name))
        {
            return true;
        }
        if subject.is_exact && survey.scripts_with("set_script").next().is_none() {
            return false;
        }
        let has_it = |classes: &Self, class: &str| {
            !matches!(classes.native_member(class, name, sought), Lookup::Absent)
        };
        let family =
            subject.script.as_ref().filter(|_| !subject.is_exact).map(|it| links.family(it));
        let is_in_engine = match &family {
            _ if subject.is_exact => false,
            // A script with no `:extends` may be put on anything.
            Some(family) if native != "Object" => {
                let spots = family.iter().flat_map(|script| links.attachments(script));
                spots
                    .filter_map(|spot| survey.node_at(spot))
                    .any(|it| it.class().is_none_or(|it| has_it(self, it)))
            }
            _ => {
                let listed = survey.extension_classes().keys().map(String::as_str);
                let declares = |class: &&'static api::Class| {
                    let own = class.members();
                    own.methods.contains_key(name)
                        || own.properties.contains_key(name)
                        || own.signals.contains_key(name)
                        || own.constants.contains_key(name)
                };
                let described =
                    self.api.classes().filter(|class| class.inherits(&native)).filter(declares);
                let mut all = described.map(|class| class.name).chain(listed);
                !survey.is_project()
                    || !links.other_extensions.is_empty() && survey.extension_classes().is_empty()
                    || ADDON_CLASSES.iter().any(|class| class.members.contains(&name))
                    || all.any(|class| {
                        self.inherits(class, &native) == Some(true) && has_it(self, class)
                    })
            }
        };
        // An inner class of a GDScript, and a script that is built into a scene, may extend any other.
        let is_kin = |code: &&turmeric_survey::Code| {
            family.as_ref().is_none_or(|family| family.contains(&&*code.path))
                || !code.path.ends_with(".tur")
        };
        let users = Vec::from_iter(survey.scripts_with(name).filter(is_kin).take(MAX_SEARCHED + 1));
        let makes_properties = |hook| {
            survey.scripts_with(hook).any(|code| {
                code.definitions(hook) > 0
                    && family.as_ref().is_none_or(|it| it.contains(&&*code.path))
            })
        };
        is_in_engine
            || matches!(sought, Sought::Any | Sought::Property)
                && ["_get", "_set"].into_iter().any(makes_properties)
            || users.len() > MAX_SEARCHED
            || users.into_iter().any(|code| {
                let (path, is_listed) = (
                    Name::from(&code.path),
                    family.as_ref().is_none_or(|it| it.contains(&&*code.path)),
                );
                match self.script_member(Some(path), name, sought) {
                    Lookup::Absent => path.ends_with(".gd") && code.has("class"),
                    Lookup::Found(_) | Lookup::Unsure => is_listed || path.is_empty(),
                }
            })
    }
}
