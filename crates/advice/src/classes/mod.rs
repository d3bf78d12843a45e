//! Classes, be they of the engine, of an extension, of Turmeric or of GDScript. `members` says what an
//! object has, and `symbols` how an editor shows that.

mod members;
mod symbols;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::ModuleId;
use turmeric_engine_api::{
    ADDON_CLASSES, Api, EngineType, MAX_INHERITANCE_DEPTH, ObjectType, ScriptRef, VariantType, api,
};
use turmeric_godot_types::{ClassOutline, MemberOutline, Outlines};
use turmeric_project::extensions::NativeClass;
use turmeric_project::paths;
use turmeric_project::scene::{Link, Section};
use turmeric_survey::{Node, Survey};
use turmeric_syntax::Name;

use crate::Advisor;
pub(crate) use members::{Lookup, Sought};
pub(crate) use symbols::{parameter_texts, symbol_of};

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

/// What one script declares, with its members by name.
pub(crate) struct Outline {
    class: ClassOutline,
    by_name: FxHashMap<&'static str, Vec<usize>>,
}

impl Outline {
    fn new(class: ClassOutline) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, member) in class.members.iter().enumerate() {
            by_name.entry(member.name.as_str()).or_default().push(index);
        }
        Self { class, by_name }
    }

    /// A field and a method may share a name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &MemberOutline> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.class.members[index])
    }
}

impl std::ops::Deref for Outline {
    type Target = ClassOutline;

    fn deref(&self) -> &ClassOutline {
        &self.class
    }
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

    /// Whether a search of the whole project for a near miss is still worth its time.
    pub fn may_search(&mut self) -> bool {
        self.advisor.searches_left = self.advisor.searches_left.saturating_sub(1);
        self.advisor.searches_left > 0
    }

    /// Absent for a script that cannot be read, or is in another language.
    pub fn outline(&mut self, path: Name) -> Option<Rc<Outline>> {
        if let Some(known) = self.advisor.outlines.get(&path) {
            return known.clone();
        }
        let outline = match &*paths::extension(&path) {
            "gd" => self.gdscript_outline(&path),
            "tur" => self.module_of(path).and_then(|module| self.ck.class_outline(module)),
            _ => None,
        };
        self.advisor
            .outlines
            .entry(path)
            .or_insert(outline.map(|it| Rc::new(Outline::new(it))))
            .clone()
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
    pub fn lineage(&mut self, script: Option<Name>) -> (Vec<(Name, Rc<Outline>)>, bool) {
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
}
