//! The classes of one version of the engine.

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::{Class, Table, table};
use crate::VariantType;

/// The oldest and the newest version that are described, as in Godot 4.`OLDEST`.
pub const OLDEST: u8 = 4;
pub const NEWEST: u8 = 7;

static INDEX: &str = include_str!(concat!(env!("OUT_DIR"), "/index.tsv"));
static ENGINE: OnceLock<(u8, ParentOf)> = OnceLock::new();

/// The parent of a class, as a running engine has it.
type ParentOf = fn(&str) -> Option<String>;

pub struct Api {
    /// As in Godot 4.`minor`.
    pub minor: u8,
    classes: Table<&'static Class>,
}

impl Api {
    /// The API of Godot 4.`minor`, or of the nearest version that is described.
    pub fn of(minor: u8) -> &'static Self {
        static ALL: [OnceLock<Api>; (NEWEST - OLDEST + 1) as usize] =
            [const { OnceLock::new() }; _];
        let minor = minor.clamp(OLDEST, NEWEST);
        ALL[usize::from(minor - OLDEST)].get_or_init(|| Self::read(minor, |_| None))
    }

    /// Says which engine this process runs in. One that is not described may have moved a class, and
    /// a pointer call of a former ancestor's method would corrupt memory, so it is asked for each
    /// class's parent.
    pub fn start(minor: u8, parent_of: ParentOf) {
        ENGINE.get_or_init(|| (minor, parent_of));
    }

    /// That of the engine which this process runs in, or with none the oldest.
    pub fn running() -> &'static Self {
        // It is read at its first use, since the editor's classes come after the addon has started.
        static UNDESCRIBED: OnceLock<Api> = OnceLock::new();
        match ENGINE.get() {
            Some(&(minor, parent_of)) if minor > NEWEST => {
                UNDESCRIBED.get_or_init(|| Self::read(minor, parent_of))
            }
            engine => Self::of(engine.map_or(OLDEST, |&(minor, _)| minor)),
        }
    }

    fn read(minor: u8, parent_of: ParentOf) -> Self {
        let mut described: Table<(Class, &str)> = IndexMap::default();
        for line in INDEX.lines() {
            let mut fields = line.split('\t');
            let [name, version, parent, flags, start, end] =
                std::array::from_fn(|_| fields.next().unwrap_or_default());
            let version: u8 = table::number(version);
            if version <= minor {
                let since = described.get(name).map_or(version, |(class, _)| class.since);
                let records = &table::TEXT[table::number(start)..table::number(end)];
                let (unlinked, members) = Default::default();
                let class = Class { name, since, parent: unlinked, flags, records, members };
                described.insert(name, (class, parent));
            }
        }
        let (classes, parents): (Vec<_>, Vec<_>) = described.into_values().unzip();
        let classes: Table<&Class> = classes.leak().iter().map(|it| (it.name, it)).collect();
        for (class, parent) in classes.values().zip(parents).filter(|(_, it)| !it.is_empty()) {
            let mut actual = std::iter::successors(parent_of(class.name), |it| parent_of(it));
            let nearest = actual.find_map(|ancestor| classes.get(&*ancestor));
            class.parent.get_or_init(|| nearest.unwrap_or(&classes[parent]));
        }
        Self { minor, classes }
    }

    /// The engine class, `Object` or a subclass of it, with this name.
    pub fn class(&self, name: &str) -> Option<&'static Class> {
        self.classes.get(name).copied().filter(|class| class.is_object())
    }

    /// The same, if every supported version has it. Only such a class hides a name of the project's.
    pub fn original_class(&self, name: &str) -> Option<&'static Class> {
        self.class(name).filter(|class| class.since == OLDEST)
    }

    /// Every engine class, sorted by name.
    pub fn classes(&self) -> impl Iterator<Item = &'static Class> + use<'_> {
        self.classes.values().copied().filter(|class| class.is_object())
    }

    pub fn builtin(&self, ty: VariantType) -> &'static Class {
        self.classes[ty.name()]
    }

    /// The utility functions, and the global enums and their members.
    pub fn globals(&self) -> &'static Class {
        self.classes["@GlobalScope"]
    }

    /// Says which later version first passes a test that this one fails, as advice for a message.
    pub fn newer_with(&self, has: impl Fn(&'static Self) -> bool) -> Option<String> {
        let first = (self.minor + 1..=NEWEST).find(|&minor| has(Self::of(minor)))?;
        Some(format!("this came in Godot 4.{first}, and the project uses 4.{}", self.minor))
    }

    /// The same for a member of a class, of a builtin type or of the global scope.
    pub fn newer_member(&self, class: &str, name: &str) -> Option<String> {
        self.newer_with(|api| {
            api.classes.get(class).is_some_and(|class| {
                class.method(name).is_some()
                    || class.property(name).is_some()
                    || class.signal(name).is_some()
                    || class.constant(name).is_some()
                    || class.enumeration(name).is_some()
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Constant, EngineType};

    #[test]
    fn every_record_of_the_oldest_version_is_read() {
        let classes = || Api::of(OLDEST).classes.values();
        let methods: usize = classes().map(|class| class.members().methods.len()).sum();
        let records = classes().flat_map(|class| class.records.lines());
        assert_eq!(methods, records.filter(|line| line.starts_with("m\t")).count());
        for &ty in VariantType::ALL {
            assert_eq!(Api::of(NEWEST).builtin(ty).name, ty.name());
        }
    }

    #[test]
    fn a_constant_changes_with_the_version_that_changed_it() {
        let value = |minor, name| Api::of(minor).globals().constant(name).cloned();
        assert_eq!(value(5, "PROPERTY_HINT_MAX"), Some(Constant::Int(45)));
        assert_ne!(value(4, "PROPERTY_HINT_MAX"), value(5, "PROPERTY_HINT_MAX"));
        assert_eq!(value(6, "JOY_BUTTON_SDL_MAX"), Some(Constant::Int(21)));
        assert_eq!(value(7, "JOY_BUTTON_SDL_MAX"), Some(Constant::Int(26)));
    }

    #[test]
    fn a_member_of_the_oldest_version_keeps_its_types() {
        let player = Api::of(6).class("AnimationPlayer").unwrap();
        assert_eq!(player.method("get_current_animation").unwrap().result, EngineType::STRING);
        let read = Api::of(5).class("OS").unwrap().method("read_string_from_stdin").unwrap();
        assert_eq!([1, 0].map(|count| read.taking(count).required()), [1, 0]);
    }

    #[test]
    fn a_class_has_the_parent_of_its_version() {
        let is_box = |api: &Api| api.class("FileSystemDock").unwrap().inherits("BoxContainer");
        assert_eq!([4, 5, 6, 7].map(|minor| is_box(Api::of(minor))), [true, true, false, false]);
    }

    #[test]
    fn an_engine_that_is_not_described_says_where_its_classes_are() {
        let moved = Api::read(NEWEST + 1, |class| match class {
            "Sprite2D" => Some("NewBase".into()),
            "NewBase" => Some("CanvasItem".into()),
            _ => None,
        });
        let parents = ["Sprite2D", "Camera2D"].map(|it| moved.class(it).unwrap().parent());
        assert_eq!(parents.map(|parent| parent.unwrap().name), ["CanvasItem", "Node2D"]);
    }
}
