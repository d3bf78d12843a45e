//! Godot's types as the checker's types, and back. Each is defined when it is first named.

use std::sync::Arc;

use easy_ext::ext;
use rustc_hash::FxHashMap;
use turmeric_bytecode::Kind;
use turmeric_compiler::checker::Checker;
use turmeric_engine_api::{EngineType, ObjectType, VariantType, api};
use turmeric_ir::{Field, Repr, Ty, TyKind, TypeDef, TypeId, Variant};
use turmeric_syntax::{Name, NumKind};

use crate::prelude::*;

/// What the engine makes of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EngineKind {
    Variant,
    /// Upstream's untyped word: a Variant that also converts between objects and integers.
    Handle,
    /// `Array` and `Dictionary` take their elements' types as arguments.
    Builtin(VariantType),
    /// Members that an `open` object's class lacks are looked up at run time.
    Object {
        class: ObjectType,
        open: bool,
    },
    /// A `Signal` whose arguments' types are known, and are its own arguments.
    TypedSignal,
    /// A `Callable` whose signature is known, and is its one argument.
    TypedCallable,
    /// The state of a script instance. No script can name it.
    Instance,
    /// The registers of an object or a Variant as a struct, to read the first of them.
    Registers(usize),
}

#[derive(Default)]
pub(crate) struct TypeTable {
    ids: FxHashMap<EngineKind, TypeId>,
    kinds: FxHashMap<TypeId, EngineKind>,
    /// The parent of each native class that the API description lacks.
    pub foreign_parents: FxHashMap<Name, Name>,
}

/// The fields of a flat type, in memory order. Scripts see those marked `*` only as wider numbers.
pub(crate) fn flat_fields(flat: VariantType) -> (&'static [&'static str], &'static [VariantType]) {
    use VariantType::*;
    const AXES: &[&str] = &["x*", "y*", "z*", "w*"];
    let count = flat.kinds().len();
    match flat {
        Vector2 | Vector3 | Vector4 | Quaternion => (&AXES[..count], &[Float; 4][..count]),
        Vector2i | Vector3i | Vector4i => (&AXES[..count], &[Int; 4][..count]),
        Color => (&["r*", "g*", "b*", "a*"], &[Float; 4]),
        Rect2 => (&["position", "size"], &[Vector2; 2]),
        Rect2i => (&["position", "size"], &[Vector2i; 2]),
        Aabb => (&["position", "size"], &[Vector3; 2]),
        Plane => (&["normal", "d*"], &[Vector3, Float]),
        Transform2D => (&["x", "y", "origin"], &[Vector2; 3]),
        Basis => (&["top*", "middle*", "bottom*"], &[Vector3; 3]),
        Transform3D => (&["basis", "origin"], &[Basis, Vector3]),
        Projection => (&["x", "y", "z", "w"], &[Vector4; 4]),
        _ => (&[], &[]),
    }
}

#[ext(TypesExt)]
pub(crate) impl Checker<'_> {
    fn type_of_kind(&mut self, kind: EngineKind, args: &[Ty]) -> Ty {
        let id = match self.world.engine().types.ids.get(&kind) {
            Some(&id) => id,
            None => {
                let def = self.kind_definition(kind);
                let id = self.types.define(def);
                self.world.engine_mut().types.ids.insert(kind, id);
                self.world.engine_mut().types.kinds.insert(id, kind);
                id
            }
        };
        self.types.named(id, args)
    }

    fn kind_definition(&mut self, kind: EngineKind) -> TypeDef {
        let primitive = |kinds: &[Kind]| Repr::Primitive(kinds.to_vec());
        let record = |name: &str, fields| Repr::Value(vec![Variant { name: name.into(), fields }]);
        let (name, repr) = match kind {
            EngineKind::Variant => ("Variant".into(), primitive(EngineType::Variant.kinds())),
            EngineKind::Handle => ("Handle".into(), primitive(EngineType::Variant.kinds())),
            EngineKind::Builtin(flat) if flat.is_flat() => {
                let (names, types) = flat_fields(flat);
                let field = |(name, ty): (&&str, _)| Field {
                    name: Some((*name).into()),
                    ty: self.component_type(ty),
                };
                (
                    flat.name().into(),
                    record(
                        flat.name(),
                        names.iter().zip(types.iter().copied()).map(field).collect(),
                    ),
                )
            }
            EngineKind::Builtin(builtin) => (builtin.name().into(), primitive(builtin.kinds())),
            EngineKind::Object { class, .. } => {
                (EngineType::Object(class).to_string(), primitive(VariantType::Object.kinds()))
            }
            EngineKind::TypedSignal => ("Signal".into(), primitive(&[Kind::Ref])),
            EngineKind::TypedCallable => ("Callable".into(), primitive(&[Kind::Ref])),
            EngineKind::Instance => ("Instance".into(), primitive(&[Kind::Ref])),
            EngineKind::Registers(count) => {
                let types = std::iter::repeat_n(Ty::INT, count - 1).chain([self.instance_type()]);
                (
                    "Registers".into(),
                    record("Registers", types.map(|ty| Field { name: None, ty }).collect()),
                )
            }
        };
        let params: &[&str] = match kind {
            EngineKind::Builtin(VariantType::Array) | EngineKind::TypedCallable => &["T"],
            EngineKind::Builtin(VariantType::Dictionary) => &["K", "V"],
            _ => &[],
        };
        TypeDef {
            name: Name::from(&name),
            params: params.iter().map(|&param| param.into()).collect(),
            repr,
        }
    }

    /// The type of a field of a flat type, whose numbers have 32 bits.
    fn component_type(&mut self, builtin: VariantType) -> Ty {
        match builtin {
            VariantType::Int => self.types.num(NumKind::I32),
            VariantType::Float => Ty::FLOAT32,
            _ => self.builtin_type(builtin),
        }
    }

    fn variant_type(&mut self) -> Ty {
        self.type_of_kind(EngineKind::Variant, &[])
    }

    fn instance_type(&mut self) -> Ty {
        self.type_of_kind(EngineKind::Instance, &[])
    }

    fn object_type(&mut self, class: ObjectType) -> Ty {
        // Nothing is known of the members of other languages' and other extensions' classes.
        let foreign = class.script.is_some_and(|script| script.id.is_none())
            || self.api().class(&class.class).is_none();
        self.type_of_kind(EngineKind::Object { class, open: foreign }, &[])
    }

    fn open_object_type(&mut self, class: ObjectType) -> Ty {
        self.type_of_kind(EngineKind::Object { class, open: true }, &[])
    }

    fn builtin_type(&mut self, builtin: VariantType) -> Ty {
        let count = match builtin {
            VariantType::Nil => return Ty::NIL,
            VariantType::Bool => return Ty::BOOL,
            VariantType::Int => return Ty::INT,
            VariantType::Float => return Ty::FLOAT,
            VariantType::String => return Ty::STR,
            VariantType::Object => return self.object_type(ObjectType::native("Object")),
            VariantType::Array => 1,
            VariantType::Dictionary => 2,
            _ => 0,
        };
        let variant = self.variant_type();
        self.type_of_kind(EngineKind::Builtin(builtin), &[variant; 2][..count])
    }

    /// The checker's type for an engine type.
    fn script_type(&mut self, ty: EngineType) -> Ty {
        match ty {
            EngineType::Void => Ty::NIL,
            EngineType::Variant | EngineType::Parcel => self.variant_type(),
            EngineType::Builtin(builtin) => self.builtin_type(builtin),
            EngineType::Object(class) => self.object_type(class),
            EngineType::TypedArray(element) => {
                let element = self.script_type(element.into());
                self.type_of_kind(EngineKind::Builtin(VariantType::Array), &[element])
            }
            EngineType::TypedDictionary(key, value) => {
                let args = [key, value].map(|element| self.script_type(element.into()));
                self.type_of_kind(EngineKind::Builtin(VariantType::Dictionary), &args)
            }
            EngineType::Any => Ty::ANY,
            EngineType::Instance | EngineType::Closure | EngineType::Future => self.instance_type(),
        }
    }

    /// What the engine makes of a type, with the type's arguments. Turmeric's own have no kind,
    /// except for `bool`, `int`, `float` and strings, which are the engine's too.
    fn kind_and_args(&mut self, ty: Ty) -> Option<(EngineKind, Arc<[Ty]>)> {
        let builtin = match self.resolve(ty) {
            Ty::BOOL => VariantType::Bool,
            Ty::INT => VariantType::Int,
            Ty::FLOAT => VariantType::Float,
            Ty::STR => VariantType::String,
            other => {
                let (id, args) = self.types.as_named(other)?;
                return Some((*self.world.engine().types.kinds.get(&id)?, args.clone()));
            }
        };
        Some((EngineKind::Builtin(builtin), Arc::default()))
    }

    fn named_kind(&self, ty: Ty) -> Option<EngineKind> {
        self.world.engine().types.kinds.get(&self.types.as_named(ty)?.0).copied()
    }

    fn engine_kind(&mut self, ty: Ty) -> Option<EngineKind> {
        match self.types.kind(ty) {
            TyKind::Named(..) => self.named_kind(ty),
            _ => self.kind_and_args(ty).map(|(kind, _)| kind),
        }
    }

    /// The kind of a type that exists only with the engine.
    fn godot_kind(&mut self, ty: Ty) -> Option<EngineKind> {
        let ty = self.resolve(ty);
        self.named_kind(ty)
    }

    fn is_type_variable(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        matches!(self.types.kind(ty), TyKind::Param(..))
    }

    fn is_dynamic(&mut self, ty: Ty) -> bool {
        matches!(self.engine_kind(ty), Some(EngineKind::Variant | EngineKind::Handle))
    }

    fn as_object(&mut self, ty: Ty) -> Option<ObjectType> {
        if let EngineKind::Object { class, .. } = self.engine_kind(ty)? {
            Some(class)
        } else {
            None
        }
    }

    fn as_builtin(&mut self, ty: Ty) -> Option<VariantType> {
        match self.engine_kind(ty)? {
            EngineKind::Builtin(builtin) => Some(builtin),
            EngineKind::TypedSignal => Some(VariantType::Signal),
            EngineKind::TypedCallable => Some(VariantType::Callable),
            _ => None,
        }
    }

    /// The engine type that has the same registers and the same meaning.
    fn exact_type(&mut self, ty: Ty) -> Option<EngineType> {
        // Most operands are objects, which have no arguments to look at.
        if let Some(EngineKind::Object { class, .. }) = self.named_kind(ty) {
            return Some(EngineType::Object(class));
        }
        let Some((kind, args)) = self.kind_and_args(ty) else {
            return (self.resolve(ty) == Ty::NIL).then_some(EngineType::Void);
        };
        let elements: Vec<_> = match kind {
            EngineKind::Builtin(_) => {
                args.iter().map(|&arg| self.crossing_type(arg).as_element()).collect()
            }
            _ => vec![],
        };
        let typed =
            elements.iter().any(|&element| EngineType::from(element) != EngineType::Variant);
        Some(match (kind, &elements[..]) {
            (EngineKind::Builtin(_), &[element]) if typed => EngineType::TypedArray(element),
            (EngineKind::Builtin(_), &[key, value]) if typed => {
                EngineType::TypedDictionary(key, value)
            }
            (EngineKind::Builtin(builtin), _) => EngineType::Builtin(builtin),
            (EngineKind::Variant | EngineKind::Handle, _) => EngineType::Variant,
            (EngineKind::Object { class, .. }, _) => EngineType::Object(class),
            (EngineKind::TypedSignal, _) => EngineType::Builtin(VariantType::Signal),
            (EngineKind::TypedCallable, _) => EngineType::Builtin(VariantType::Callable),
            (EngineKind::Instance, _) => EngineType::Instance,
            (EngineKind::Registers(_), _) => return None,
        })
    }

    /// The engine type that a value of any type becomes on its way to another script.
    fn crossing_type(&mut self, ty: Ty) -> EngineType {
        let ty = self.resolve(ty);
        if let Some(exact) = self.exact_type(ty) {
            return exact;
        }
        match self.types.kind(ty) {
            TyKind::Never => EngineType::Void,
            TyKind::Num(kind) if kind.is_float() => EngineType::FLOAT,
            TyKind::Num(_) => EngineType::INT,
            TyKind::Sym => EngineType::STRING_NAME,
            TyKind::Fn(..) => EngineType::Builtin(VariantType::Callable),
            _ => {
                let object = self.option_payload(ty).and_then(|payload| self.as_object(payload));
                object.map_or(EngineType::Variant, EngineType::Object)
            }
        }
    }

    fn option_payload(&mut self, ty: Ty) -> Option<Ty> {
        Some(self.library_args(ty, "Option")?[0])
    }

    /// The nearest class in the API description that a native class descends from.
    fn native_class(&self, name: Name) -> &'static api::Class {
        let parents = &self.world.engine().types.foreign_parents;
        let lineage = std::iter::successors(Some(name), |name| parents.get(name).copied());
        let known = lineage.take(parents.len() + 1).find_map(|name| self.api().class(&name));
        known.unwrap_or_else(|| self.api().builtin(VariantType::Object))
    }

    /// Whether every object of one type is also of another.
    fn is_subclass(&self, subclass: ObjectType, ancestor: ObjectType) -> bool {
        match (subclass.script, ancestor.script) {
            (_, None) => {
                subclass.class == ancestor.class
                    || self.native_class(subclass.class).inherits(&ancestor.class)
            }
            (None, Some(_)) => false,
            (Some(subclass), Some(ancestor)) => match subclass.id.zip(ancestor.id) {
                Some((subclass, ancestor)) => {
                    self.world.engine().slots.inherits(subclass, ancestor)
                }
                None => subclass == ancestor,
            },
        }
    }

    /// Whether some object could be of both types.
    fn may_overlap(&self, first: ObjectType, second: ObjectType) -> bool {
        let natives = [first, second].map(|object| self.native_class(object.class));
        let related = natives[0].inherits(natives[1].name) || natives[1].inherits(natives[0].name);
        match first.script.zip(second.script) {
            Some((one, other)) if one.id.is_some() && other.id.is_some() => {
                one.path == other.path
                    || self.is_subclass(first, second)
                    || self.is_subclass(second, first)
            }
            _ => related,
        }
    }
}
