//! What members an object has, be they of the engine, of an extension, of Turmeric or of GDScript.

use std::rc::Rc;

use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::ModuleId;
use turmeric_compiler::{Symbol, SymbolKind};
use turmeric_engine_api::{
    ADDON_CLASSES, Api, EngineType, MAX_INHERITANCE_DEPTH, ObjectType, ScriptRef, VariantType, api,
};
use turmeric_godot_types::{
    ClassOutline, MemberOutline, Outlines, engine_symbol, engine_symbols, script_name, type_text,
};
use turmeric_project::extensions::{NativeClass, NativeMember};
use turmeric_project::paths;
use turmeric_project::scene::{Link, Section};
use turmeric_survey::{Node, Survey};
use turmeric_syntax::Name;

use crate::Advisor;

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

/// An object, as far as it is known.
#[derive(Clone)]
pub(crate) struct Subject {
    pub native: Name,
    /// The path of its script, which is empty for one that has no file.
    pub script: Option<Name>,
    /// Otherwise it may be of a subclass, or have a script though none is known.
    pub is_exact: bool,
    pub node: Option<Node>,
}

impl Subject {
    pub fn of_type(object: ObjectType) -> Self {
        let script = object.script.map(|script| script.path);
        Self { native: object.class, script, is_exact: false, node: None }
    }
}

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

pub(crate) struct Classes<'a, 's, 'c> {
    advisor: &'a mut Advisor<'s>,
    pub ck: &'a mut Checker<'c>,
    pub survey: &'s Survey,
    pub api: &'static Api,
    /// The module that stands for its path, be it an edited text that no other module sees.
    own: Option<ModuleId>,
}

impl<'a, 's, 'c> Classes<'a, 's, 'c> {
    pub fn new(
        advisor: &'a mut Advisor<'s>,
        ck: &'a mut Checker<'c>,
        own: Option<ModuleId>,
    ) -> Self {
        Self { survey: advisor.survey, api: ck.engine_api(), advisor, ck, own }
    }

    /// Absent for a script that cannot be read, or is in another language.
    pub fn outline(&mut self, path: Name) -> Option<Rc<ClassOutline>> {
        if let Some(known) = self.advisor.outlines.get(&path) {
            return known.clone();
        }
        let outline = match &*paths::extension(&path) {
            "gd" => self.gdscript_outline(&path),
            "tur" => self.module_of(path).and_then(|module| self.ck.class_outline(module)),
            _ => None,
        };
        self.advisor.outlines.entry(path).or_insert(outline.map(Rc::new)).clone()
    }

    fn module_of(&mut self, path: Name) -> Option<ModuleId> {
        if let Some(own) = self.own.filter(|&own| self.ck.world.peek_module(own).path == path) {
            return Some(own);
        }
        let text = self.ck.text_at(path).ok()?;
        if self.ck.world.is_published_text(path, &text) == Some(false) {
            self.advisor.stale.push(path);
            return None;
        }
        self.ck.script_module(&path)
    }

    fn gdscript_outline(&self, path: &str) -> Option<ClassOutline> {
        let (script, base) = (self.survey.gdscript(path)?, self.survey.base_of(path));
        let typed =
            |ty: &Option<String>| ty.as_ref().map_or(EngineType::Variant, |it| self.type_named(it));
        let members = script.members.iter().map(|member| {
            let params = member.params.iter().map(|(name, ty)| (Name::from(name), typed(ty)));
            MemberOutline {
                params: params.collect(),
                required: member.required,
                is_variadic: member.is_variadic,
                is_exported: member.is_exported,
                is_static: member.is_static,
                ..MemberOutline::new(&member.name, member.kind, typed(&member.ty))
            }
        });
        Some(ClassOutline {
            // An inner class is no class that is known, so nothing is sure of what extends one.
            native: script.extends.as_deref().unwrap_or("RefCounted").into(),
            base: base.map(Name::from),
            members: members.collect(),
            is_partial: script.is_partial,
        })
    }

    /// A type as GDScript or an extension names it. What is not known may be anything.
    fn type_named(&self, written: &str) -> EngineType {
        let name = written.split('[').next().unwrap_or(written);
        match VariantType::from_name(name) {
            Some(VariantType::Nil) => EngineType::Variant,
            Some(builtin) if builtin != VariantType::Object => EngineType::Builtin(builtin),
            _ if let Some(class) = self.survey.global_class(name) => {
                let (path, global_name) = (Name::from(&class.path), Some(name.into()));
                let script = Some(ScriptRef { path, global_name, id: None });
                EngineType::Object(ObjectType { class: "Object".into(), script })
            }
            _ if self.natives(name).1.is_some() => EngineType::object(name),
            _ => EngineType::Variant,
        }
    }

    /// A script and its bases, and whether those are all of them.
    pub fn lineage(&mut self, script: Option<Name>) -> (Vec<(Name, Rc<ClassOutline>)>, bool) {
        let (mut levels, mut next) = (Vec::<(Name, _)>::new(), script);
        while let Some(path) = next {
            let outline = self.outline(path).filter(|_| levels.len() < MAX_INHERITANCE_DEPTH);
            let Some(outline) = outline else { return (levels, false) };
            next = outline.base;
            levels.push((path, outline));
        }
        (levels, true)
    }

    /// The native class that a script needs.
    pub fn native_of(&mut self, script: Name) -> Option<Name> {
        let (levels, is_whole) = self.lineage(Some(script));
        levels.last().filter(|_| is_whole).map(|(_, outline)| outline.native)
    }

    /// The narrowest native class that a subject is known to be of.
    pub fn native(&mut self, subject: &Subject) -> Name {
        let needed = subject.script.and_then(|script| self.native_of(script));
        let is_narrower = |needed: &Name| self.inherits(&subject.native, needed) != Some(true);
        needed.filter(|needed| !subject.is_exact && is_narrower(needed)).unwrap_or(subject.native)
    }

    /// The classes of extensions that a native class is or descends from, and then the engine's.
    fn natives(
        &self,
        class: &str,
    ) -> (Vec<(&'s str, &'s NativeClass)>, Option<&'static api::Class>) {
        let (all, mut own, mut class) = (self.survey.extension_classes(), vec![], class);
        while let Some((name, found)) = all.get_key_value(class).filter(|_| own.len() < all.len()) {
            own.push((&**name, found));
            class = &found.parent;
        }
        (own, self.api.class(class))
    }

    /// Whether one native class is another or descends from it, if both are known.
    pub fn inherits(&self, class: &str, ancestor: &str) -> Option<bool> {
        let described = |name| ADDON_CLASSES.iter().find(|it| it.name == name).map(|it| it.parent);
        if class == ancestor {
            return Some(true);
        }
        let (own, engine) = self.natives(described(class).unwrap_or(class));
        self.natives(ancestor).1?;
        Some(own.iter().any(|(name, _)| *name == ancestor) || engine?.inherits(ancestor))
    }

    fn extension_member(&self, name: &str, member: &NativeMember) -> MemberOutline {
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
            let mut members = outline.members.iter();
            if let Some(member) = members.find(|it| it.name == name && sought.admits(it.kind)) {
                return Lookup::Found(member.clone());
            }
            let makes_properties = |it: &MemberOutline| matches!(&*it.name, "_get" | "_set");
            is_unsure |= matches!(sought, Sought::Any | Sought::Property)
                && outline.members.iter().any(makes_properties)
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
                let is_closed = |class: &&'static api::Class| {
                    !OPEN_CLASSES.iter().any(|open| class.inherits(open))
                };
                let mut all =
                    self.api.classes().filter(is_closed).map(|class| class.name).chain(listed);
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

    /// A node of a scene, if its class is known.
    pub fn of_node(&self, node: &Node) -> Option<Subject> {
        let (native, script) =
            (node.class()?.into(), node.script().and_then(|it| self.path_of(it)));
        Some(Subject { native, script, is_exact: true, node: Some(node.clone()) })
    }

    pub fn of_resource(&self, section: &Section) -> Option<Subject> {
        let script = section.script.as_ref().and_then(|it| self.path_of(it));
        Some(Subject {
            native: section.class.as_deref()?.into(),
            script,
            is_exact: true,
            node: None,
        })
    }

    fn path_of(&self, script: &Link) -> Option<Name> {
        match script {
            Link::File(file) => Some(Name::from(&self.survey.resolve(file))),
            Link::Inner(_) => Some(Name::default()),
            Link::Null => None,
        }
    }

    /// A subject's class as a person knows it.
    pub fn title(&self, subject: &Subject) -> String {
        let Some(script) = subject.script.filter(|path| !path.is_empty()) else {
            return subject.native.to_string();
        };
        let name = self.survey.global_name_of(&script);
        name.unwrap_or(script.rsplit('/').next().unwrap_or_default()).to_owned()
    }

    /// The engine's class beneath a subject.
    pub fn engine_class(&mut self, subject: &Subject) -> Option<&'static api::Class> {
        let native = self.native(subject);
        self.natives(&native).1
    }

    /// Every member of a subject, as an editor shows it.
    pub fn symbols(&mut self, subject: &Subject) -> Vec<Symbol> {
        let (levels, _) = self.lineage(subject.script);
        let native = self.native(subject);
        let (own, engine) = self.natives(&native);
        let listed = own.iter().flat_map(|(_, class)| &class.members);
        let listed = listed.map(|(name, member)| symbol_of(&self.extension_member(name, member)));
        let declared = levels.iter().flat_map(|(_, outline)| &outline.members).map(symbol_of);
        declared.chain(listed).chain(engine.into_iter().flat_map(engine_symbols)).collect()
    }

    /// One that has been found.
    pub fn symbol(&mut self, subject: &Subject, member: &MemberOutline) -> Symbol {
        let is_native =
            matches!(self.script_member(subject.script, &member.name, Sought::Any), Lookup::Absent);
        let class = self.engine_class(subject).filter(|_| is_native);
        class
            .and_then(|class| engine_symbol(class, &member.name))
            .unwrap_or_else(|| symbol_of(member))
    }
}

/// Each parameter as a script would write it.
pub(crate) fn parameter_texts(member: &MemberOutline) -> Vec<String> {
    let text = |(name, ty): &(Name, _)| format!("{} : {}", script_name(name), type_text(*ty));
    member.params.iter().map(text).chain(member.is_variadic.then(|| "& rest".into())).collect()
}

pub(crate) fn symbol_of(member: &MemberOutline) -> Symbol {
    let parameters = parameter_texts(member);
    let detail = match member.kind {
        SymbolKind::Method => format!("[{}] : {}", parameters.join(" "), type_text(member.ty)),
        SymbolKind::Signal => format!("[{}]", parameters.join(" ")),
        SymbolKind::Type | SymbolKind::Class => String::new(),
        _ => type_text(member.ty),
    };
    let (definition, extent) = member.place.unzip();
    let name = Name::from(&script_name(&member.name));
    Symbol { parameters, definition, extent, ..Symbol::new(name, member.kind, detail) }
}
