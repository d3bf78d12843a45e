//! A compiled script, as the engine needs to see it.
//!
//! Every function here is an index into the `roots` of all the script's units, one after another.
//! The lists here hold inherited members too.

mod defaults;
mod parts;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use defaults::{DefaultKey, DefaultsCode, FieldCode, Probe};
pub use parts::{
    Case, Declared, Described, ENGINE_DEPTH, Layout, Leaf, Limit, Member, Part, PartId,
};
use turmeric_bytecode::{FunctionId, Kind, Unit};

use crate::{Constant, EngineType, Name, ScriptId, ScriptRef};

/// What a compilation hands to whatever runs the script.
pub struct CompiledScript {
    /// Those of its bases, the furthest first, and then its own.
    pub units: Vec<Arc<ClassUnit>>,
    pub class: ScriptClass,
    /// The root that must run before any other, also where the top-level forms may not.
    pub preparation: Option<usize>,
    /// The files whose shared units must be prepared before that, since nothing else loads them.
    pub modules: Vec<Name>,
    /// The functions that a Callable may stand for by name, each with its file. None uses the
    /// instance that it is entered with.
    pub functions: Vec<(Name, Method)>,
    /// Raised once anything that it was made from has changed.
    pub is_outdated: Arc<AtomicBool>,
}

/// The code that one class adds to its bases'. Its subclasses are given this very one.
pub struct ClassUnit {
    pub unit: Arc<Unit>,
    pub roots: Vec<FunctionId>,
}

/// Whether a compilation stands for the file at its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Other scripts that name the path mean this class, and its slots outlast the compilation.
    Shared,
    /// A script with no file of its own, or a copy. Nothing else sees its class or its globals.
    /// Given the id of its last version, it keeps that version's slots as a shared script does.
    Private(Option<ScriptId>),
}

/// What `:extends` says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// A native or global class.
    Class(String),
    /// A full path.
    Path(String),
}

/// What can be learnt of a script by reading alone, even if it does not compile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScriptHeader {
    pub global_name: Option<String>,
    pub base: Option<Base>,
    pub tool: bool,
    /// A full path.
    pub icon: Option<String>,
    /// What its `defformat` says, if that is whole enough to tell.
    pub format: Option<crate::FormatSpec>,
}

#[derive(Clone, Debug)]
pub struct ScriptClass {
    /// A version with the same id only adds slots, so live instances can take it up. One with
    /// another id needs new instances.
    pub id: ScriptId,
    /// The name after `defgodot-script`.
    pub name: Option<Name>,
    pub is_global: bool,
    pub tool: bool,
    pub icon: Option<String>,
    pub doc: String,
    /// The class that an owner must be of. Compiled code relies on it.
    pub native_base: Name,
    /// The scripts that this one extends, nearest first. Load them before it runs.
    pub ancestors: Vec<ScriptRef>,
    /// The kind of each field slot of an instance, unused ones included.
    pub field_slots: Vec<Kind>,
    /// The function in each method slot. A slot is empty if this version has no use for it.
    pub method_slots: Vec<Option<usize>>,
    /// Exports and fields in the order of their initialisation, a base's first.
    pub properties: Vec<Property>,
    /// This script's methods, then each ancestor's. A name comes again only for the hooks that the
    /// engine expects to reach every level: `_notification`, `_get`, `_set`, `_get_property_list`,
    /// `_validate_property`, `_property_can_revert` and `_property_get_revert`.
    pub methods: Vec<Method>,
    pub signals: Vec<Signal>,
    pub constants: Vec<NamedConstant>,
    /// `() -> ()`: runs the top-level forms of this script and of modules that have not yet run.
    pub top_level: usize,
    /// `(Instance) -> ()`: sets the `:onready` fields of every level. Run it just before `_ready`.
    pub onready: Option<usize>,
    /// The source files that it names as classes, and all that it imports, loads or extends.
    pub dependencies: Vec<Name>,
    /// The resources that this script preloads.
    pub preloads: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Property {
    /// In Godot's spelling.
    pub name: Name,
    pub written: Name,
    pub ty: EngineType,
    /// What a `ty` must be like to stand for the field's value.
    pub whole: Part,
    /// Whether the inspector shows it as a button that calls it.
    pub is_button: bool,
    /// Godot's `PropertyHint`.
    pub hint: u32,
    pub hint_string: String,
    /// Godot's `PropertyUsageFlags`.
    pub usage: u32,
    /// Inspector headings that start just before this property.
    pub groups: Vec<Group>,
    pub exported: bool,
    /// Absent if only running the initialiser can tell.
    pub default: Option<Constant>,
    /// For a saved export, the code that may tell its default, and those of the fields inside it.
    pub defaults_code: Option<Arc<DefaultsCode>>,
    /// The first slot of the field. One that an instance's last version lacked is a new field.
    pub slot: u32,
    /// The number of its slots.
    pub width: u32,
    /// The compiler's number for the field's type as it is stored.
    pub type_number: u32,
    /// `(Instance) -> ()`: gives the field its first value. Absent if that is all zero bits.
    pub initialiser: Option<usize>,
    /// `(Instance) -> ()`: gives an `:onready` field the value that it has once the node is ready.
    pub onready: Option<usize>,
    /// `(Instance) -> ty`. If absent, the slots from `slot` on hold a `ty`: read them.
    pub getter: Option<usize>,
    /// `(Instance ty) -> ()`. If absent, write the slots.
    pub setter: Option<usize>,
    /// Whether those two pass an [`EngineType::Parcel`] in place of a `ty`, as they do for a field of
    /// one of Turmeric's own types that is no export.
    pub takes_parcels: bool,
    /// For an export of such a type, a getter and a setter that do. Other Turmeric scripts use them.
    pub parcel_accessors: Option<[usize; 2]>,
    pub raw: Raw<usize>,
    /// The form of what `raw` gives. A field that is no export has the one that it would as an export.
    pub raw_form: Part,
    /// Present if the engine is given a copy that it may change.
    pub loan: Option<Loan>,
    /// Present for an export whose refinement uses other members.
    pub review: Option<Review>,
    /// 0 if this script declares it, 1 if its base does, and so on.
    pub level: u32,
    pub line: u32,
    pub doc: String,
}

/// The way to a field's value that passes by its `:get` and `:set`.
#[derive(Clone, Copy, Debug)]
pub enum Raw<Function> {
    /// The slots hold a value of the property's type.
    Slots,
    /// `(Instance) -> form` and `(Instance form) -> ()`, for the property's `raw_form`.
    Converted { read: Function, write: Function },
    /// For a field that is no export. As `Converted`, but `read` gives an `Array` with the form in it,
    /// or an empty one if the value has none, as when it holds itself.
    Data { read: Function, write: Function },
    /// The engine could only pass the value along.
    Opaque,
}

impl<Function> Raw<Function> {
    pub fn is_legible(&self) -> bool {
        !matches!(self, Self::Opaque)
    }
}

/// A test that can run only once the engine has assigned all that it is going to.
#[derive(Clone, Debug)]
pub struct Review {
    /// `(Instance) -> ()`: fails if the field breaks its refinement.
    pub test: usize,
    /// The slots of the fields that it reads.
    pub slots: Vec<u32>,
}

/// How changes to the engine's copy of an export get back to the field.
#[derive(Clone, Copy, Debug)]
pub struct Loan {
    /// The slot of a `bool`. While it is set, each use of the field begins with
    /// [`crate::Action::Recall`].
    pub flag: u32,
    /// `(Instance Variant) -> ()`, given the array `[value, plan]`. It calls the setter if the field
    /// has accessors, and otherwise changes what the field shares in place.
    ///
    /// A plan is `true` for a part that is unchanged, and null for one that is made afresh. Otherwise:
    ///
    /// - for a struct or a tuple, an array of its fields' plans;
    /// - for a sum or an option that keeps its variant, `[payload, plan]`;
    /// - for a list or a map, an array with an entry for each new value: null if it is made afresh,
    ///   the position of the old one that it is, or `[position, plan]` if that one has changed.
    pub refill: usize,
    pub has_accessors: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub level: GroupLevel,
    /// Empty to end the group.
    pub name: String,
    pub prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupLevel {
    Category,
    Group,
    Subgroup,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: EngineType,
}

#[derive(Clone, Debug)]
pub struct Method {
    /// In Godot's spelling.
    pub name: Name,
    pub written: Name,
    pub params: Vec<Parameter>,
    /// The defaults of the last parameters, to show. One that is not constant is `Nil`.
    pub defaults: Vec<Constant>,
    pub result: EngineType,
    /// `(Instance params...) -> result`, one for each count of arguments, from the fewest allowed
    /// to all. Any may suspend. A static method takes a null instance too. A variadic method has
    /// one more, which takes all further arguments in an `Array`.
    pub entries: Vec<usize>,
    pub is_static: bool,
    /// Whether it is declared as one that may give a signal to await in place of its result.
    pub is_task: bool,
    pub rpc: Option<Rpc>,
    /// 0 if this script declares it, 1 if its base does, and so on.
    pub level: u32,
    pub line: u32,
    pub doc: String,
}

impl Method {
    pub fn is_variadic(&self) -> bool {
        self.entries.len() > self.defaults.len() + 1
    }
}

impl EngineType {
    /// Whether GDScript survives getting a signal where it expects a result of this type.
    pub fn can_pass_for_signal(self) -> bool {
        use crate::VariantType::{Bool, Float, Int, Rid, Signal};
        matches!(
            self,
            Self::Void
                | Self::Variant
                | Self::Parcel
                | Self::Builtin(Bool | Int | Float | Rid | Signal)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rpc {
    /// Godot's `MultiplayerAPI.RPCMode`.
    pub mode: u32,
    /// Godot's `MultiplayerPeer.TransferMode`.
    pub transfer_mode: u32,
    pub call_local: bool,
    pub channel: u32,
}

#[derive(Clone, Debug)]
pub struct Signal {
    /// In Godot's spelling. Compiled code emits and connects by this name.
    pub name: Name,
    pub written: Name,
    pub params: Vec<Parameter>,
    pub level: u32,
    pub line: u32,
    pub doc: String,
}

/// A constant `def`, a member of a `defenum`, or a whole `defenum` as a dictionary.
#[derive(Clone, Debug)]
pub struct NamedConstant {
    /// In Godot's spelling.
    pub name: Name,
    pub value: Constant,
    pub level: u32,
    pub line: u32,
    pub doc: String,
}
