//! One compiled and linked version of a script, with its members ready to be found by name.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::Script;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use turmeric_bytecode::{Instruction, Kind, Unit};
use turmeric_engine_api::{
    CompiledScript, EngineType, Method, Name, ObjectType, Property, ScriptClass, ScriptId,
};
use turmeric_godot_ffi::Shared;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::names::NameMap;
use turmeric_runtime::{Function, Program};

use super::imports::Import;
use crate::calling::{Callee, Code, Signature};
use crate::heap::State;
use crate::language;
use crate::named::Holds;
use crate::nodes::companions::Companion;
use crate::nodes::nested::may_hide_nodes;
use crate::values::Shape;

/// The class of the hidden scripts that hold static methods, which no compiled class has.
const STATICS_CLASS: ScriptId = ScriptId(u32::MAX);

pub struct Version {
    pub class: Arc<ScriptClass>,
    pub path: String,
    pub is_shared: bool,
    /// False for a script that is not a tool, in the editor.
    pub may_run: bool,
    pub base: Option<Shared<Gd<Script>>>,
    /// What an owner must be, and what `new` makes.
    pub owner_shape: &'static Shape,
    pub new_class: StringName,
    pub code: Arc<Code>,
    /// One for each of the class's methods.
    pub entrances: Vec<Entrance>,
    /// The plain functions that Callables stand for, by file and name.
    pub functions: FxHashMap<(Name, Name), Entrance>,
    /// One for each of the class's properties.
    pub shapes: Vec<&'static Shape>,
    pub calls: NameMap<Call>,
    pub members: NameMap<Member>,
    pub hooks: Hooks,
    /// The exports that can hold a node where the engine would not find it.
    pub node_hiders: Vec<usize>,
    /// The function that must run before any other of its code.
    preparation: Option<usize>,
    imports: Vec<Import>,
    is_outdated: Arc<AtomicBool>,
    _holds: Holds,
}

/// The way into a method.
pub struct Entrance {
    pub signature: Signature,
    /// One for each count of arguments, from the fewest.
    functions: Box<[Function]>,
    /// Whether it calls nothing and releases nothing, and so cannot free its owner.
    pub is_leaf: bool,
}

impl Entrance {
    fn new(method: &Method, code: &Code) -> Self {
        let functions: Box<[_]> =
            method.entries.iter().map(|&entry| code.function(entry).clone()).collect();
        Self {
            signature: Signature::of_method(method),
            is_leaf: functions.iter().all(is_leaf),
            functions,
        }
    }

    #[inline(always)]
    pub fn callee(&self, arguments: usize) -> Result<Callee<'_>, CallError> {
        Ok(Callee::Method(&self.functions[self.signature.check_count(arguments)?]))
    }
}

fn shape_of(property: &Property) -> &'static Shape {
    Shape::of(if property.takes_parcels { EngineType::Parcel } else { property.ty })
}

fn is_leaf(function: &Function) -> bool {
    use Instruction::*;
    let function = function.code().bytecode();
    let stores_no_reference = !function.registers.iter().skip(1).any(|&kind| kind == Kind::Ref);
    function.code.iter().all(|instruction| match instruction {
        Move { .. }
        | Take { .. }
        | Constant { .. }
        | Retain { .. }
        | Unary { .. }
        | Binary { .. }
        | Compare { .. }
        | Jump { .. }
        | Branch { .. }
        | Switch { .. }
        | Return { .. }
        | Load { .. }
        | LoadState { .. }
        | LoadGlobal { .. }
        | VecGet { .. } => true,
        StoreState { .. } => stores_no_reference,
        _ => false,
    })
}

/// What the engine's call of a name does.
#[derive(Clone, Copy)]
pub enum Call {
    Method(usize),
    /// Sets the `:onready` fields, and then calls `_ready` if there is one.
    Ready(Option<usize>),
}

/// What reading a name gives, by its index in the class.
#[derive(Clone, Copy)]
pub enum Member {
    Property(usize),
    Companion(usize, Companion),
    Constant(usize),
    Signal(usize),
    Method(usize),
}

/// The methods that the language calls for the engine. A list has one for each level that defines
/// it, the script's own first.
pub struct Hooks {
    pub init: Option<usize>,
    pub to_string: Option<usize>,
    pub notification: Vec<usize>,
    pub get: Vec<usize>,
    pub set: Vec<usize>,
    pub property_list: Vec<usize>,
    pub validate_property: Vec<usize>,
    pub can_revert: Vec<usize>,
    pub get_revert: Vec<usize>,
}

impl Version {
    /// `base` is the script that it extends, with that one's present version.
    pub fn new(
        script: CompiledScript,
        link: impl Fn(Arc<Unit>) -> Result<Program, String>,
        imports: Vec<Import>,
        path: &str,
        is_shared: bool,
        base: Option<(Gd<Script>, Option<Arc<Self>>)>,
    ) -> Result<Self, String> {
        let holds = script.units.last().map(|own| Holds::new(&own.unit, path)).unwrap_or_default();
        let (base, inherited) = base.unzip();
        let inherited = inherited.flatten().map(|version| version.code.clone());
        let code = Code::new(script.units, inherited.as_deref(), link, &script.class)?;
        let may_run = script.class.tool || !language::in_editor();
        let entrance =
            |(file, it): &(Name, Method)| ((*file, it.written), Entrance::new(it, &code));
        Ok(Self {
            functions: script.functions.iter().map(entrance).collect(),
            path: path.to_owned(),
            is_shared,
            may_run,
            base: base.map(Shared),
            preparation: script.preparation,
            imports,
            is_outdated: script.is_outdated,
            _holds: holds,
            ..Self::of(script.class, Arc::new(code))
        })
    }

    /// The static methods alone, as a class of their own that any object can take.
    pub fn statics(&self) -> Self {
        let methods =
            self.class.methods.iter().filter(|method| method.is_static).cloned().collect();
        Self::of(
            ScriptClass {
                id: STATICS_CLASS,
                native_base: "Object".into(),
                methods,
                properties: Vec::new(),
                signals: Vec::new(),
                constants: Vec::new(),
                ancestors: Vec::new(),
                onready: None,
                ..ScriptClass::clone(&self.class)
            },
            self.code.clone(),
        )
    }

    fn of(class: ScriptClass, code: Arc<Code>) -> Self {
        let named = |name: &str| -> Vec<usize> {
            (0..class.methods.len()).filter(|&index| class.methods[index].name == name).collect()
        };
        let hooks = Hooks {
            init: named("_init").first().copied(),
            to_string: named("_to_string").first().copied(),
            notification: named("_notification"),
            get: named("_get"),
            set: named("_set"),
            property_list: named("_get_property_list"),
            validate_property: named("_validate_property"),
            can_revert: named("_property_can_revert"),
            get_revert: named("_property_get_revert"),
        };

        let (mut calls, mut members) = (NameMap::default(), NameMap::default());
        if class.onready.is_some() {
            calls.offer("_ready", Call::Ready(named("_ready").first().copied()));
        }
        let mut offer = |name: &str, written: &str, member: Member| {
            for name in std::iter::once(name).chain((written != name).then_some(written)) {
                let name = StringName::from(name);
                if let Member::Method(index) = member {
                    calls.offer(name.clone(), Call::Method(index));
                }
                members.offer(name, member);
            }
        };
        (0..).zip(&class.properties).for_each(|(index, property)| {
            offer(&property.name, &property.written, Member::Property(index))
        });
        (0..).zip(&class.constants).for_each(|(index, constant)| {
            offer(&constant.name, &constant.name, Member::Constant(index))
        });
        (0..).zip(&class.signals).for_each(|(index, signal)| {
            offer(&signal.name, &signal.written, Member::Signal(index))
        });
        (0..).zip(&class.methods).for_each(|(index, method)| {
            offer(&method.name, &method.written, Member::Method(index))
        });

        let mut node_hiders = Vec::from_iter(0..class.properties.len());
        node_hiders.retain(|&index| may_hide_nodes(&class.properties[index]));
        for &index in &node_hiders {
            for companion in Companion::BOTH {
                let name = companion.name(&class.properties[index].name);
                members.offer(&name, Member::Companion(index, companion));
            }
        }

        let entrances = class.methods.iter().map(|method| Entrance::new(method, &code)).collect();
        Self {
            path: String::new(),
            is_shared: false,
            may_run: true,
            base: None,
            owner_shape: Shape::of(EngineType::Object(ObjectType::native(&class.native_base))),
            new_class: class.native_base.as_str().into(),
            code,
            entrances,
            functions: FxHashMap::default(),
            shapes: class.properties.iter().map(shape_of).collect(),
            calls,
            members,
            hooks,
            node_hiders,
            preparation: None,
            imports: Vec::new(),
            is_outdated: Arc::default(),
            _holds: Holds::default(),
            class: Arc::new(class),
        }
    }

    /// The index of an export, if it is one of the `node_hiders`.
    pub fn node_hider(&self, name: &str) -> Option<usize> {
        self.node_hiders.iter().copied().find(|&index| self.class.properties[index].name == name)
    }

    /// The file that declares the members of a level.
    pub fn path_of_level(&self, level: u32) -> &str {
        let ancestor =
            level.checked_sub(1).and_then(|index| self.class.ancestors.get(index as usize));
        ancestor.map_or(&self.path, |ancestor| ancestor.path.as_str())
    }

    /// Gives the definitions that have no guard their values. False if that fails.
    pub fn prepare(&self) -> bool {
        self.imports.iter().all(Import::prepare)
            && self.preparation.is_none_or(|own| self.code.run(own, None))
    }

    /// Whether the compiler has found that something it was made from has changed.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Acquire)
    }

    /// False if they fail, which has been reported.
    pub fn run_top_level(&self) -> bool {
        self.code.run(self.class.top_level, None)
    }

    /// Gives an instance of an earlier version this one's fields and methods.
    pub fn adopt(&self, instance: &State) {
        self.code.adopt(instance);
    }

    pub fn check_init_arguments(&self, count: usize) -> Result<(), CallError> {
        match self.hooks.init {
            Some(init) => self.entrances[init].signature.check_count(count).map(drop),
            None if count > 0 => Err(CallError::TooMany { expected: 0 }),
            None => Ok(()),
        }
    }
}
