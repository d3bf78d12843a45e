//! The outermost layer of a type, as stored data sees it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use turmeric_data::Node;
use turmeric_ir::{Repr, Ty, TyKind};

use crate::checker::Checker;
use crate::declare::signature::Param;
use crate::limits;
use crate::world::{DefId, ModuleId};

pub enum Structure {
    /// A number, text or the like.
    Leaf(Node),
    /// One of the platform's types, with none of ours inside.
    Host,
    /// An opaque type is stored as its base.
    Opaque(Ty),
    Option(Ty),
    Union(Vec<Ty>),
    Tuple(Vec<Ty>),
    /// A struct, or a sum with one variant of named fields.
    Record(Constructor),
    Sum(Vec<Constructor>),
    List(Ty),
    Set {
        element: Ty,
        keeps_order: bool,
    },
    Map {
        key: Ty,
        value: Ty,
        keeps_order: bool,
    },
}

pub struct Constructor {
    pub def: DefId,
    /// With the types that they have in this use of the type. Positional ones have empty names.
    pub fields: Vec<Param>,
}

impl Constructor {
    pub fn has_names(&self) -> bool {
        self.fields.first().is_some_and(|field| !field.name.is_empty())
    }
}

impl Structure {
    /// The types directly inside.
    pub fn parts(&self) -> Vec<Ty> {
        let types = |of: &Constructor| Vec::from_iter(of.fields.iter().map(|field| field.ty));
        match self {
            Self::Leaf(_) | Self::Host => vec![],
            Self::Opaque(part) | Self::Option(part) | Self::List(part) => vec![*part],
            Self::Set { element, .. } => vec![*element],
            Self::Map { key, value, .. } => vec![*key, *value],
            Self::Union(parts) | Self::Tuple(parts) => parts.clone(),
            Self::Record(only) => types(only),
            Self::Sum(constructors) => constructors.iter().flat_map(types).collect(),
        }
    }
}

impl Checker<'_> {
    /// How a resolved type is stored, or else what it is, to follow "it is" in an error.
    pub fn structure_of(&mut self, ty: Ty) -> Result<Structure, &'static str> {
        Ok(Structure::Leaf(match self.types.kind(ty) {
            TyKind::Nil => Node::Nil,
            TyKind::Bool => Node::Bool,
            TyKind::Str => Node::Text,
            TyKind::Sym => Node::Symbol,
            TyKind::Num(_) if ty == Ty::FLOAT => Node::Float,
            TyKind::Num(_) if ty == Ty::FLOAT32 => Node::Float32,
            TyKind::Num(kind) => match (kind.is_unsigned(), 64 - kind.bits()) {
                (true, spare) => Node::Int { least: 0, greatest: u64::MAX >> spare },
                (_, spare) => {
                    Node::Int { least: i64::MIN >> spare, greatest: u64::MAX >> (spare + 1) }
                }
            },
            TyKind::Union(members) => return Ok(Structure::Union(members.to_vec())),
            TyKind::Named(..) => return self.named_structure(ty),
            TyKind::Fn(..) | TyKind::Forall(_) => return Err("a function"),
            TyKind::Any => return self.platform.structure(self, ty).ok_or("of no known type"),
            _ => return Err("not data"),
        }))
    }

    /// The types inside a type, at any depth, as far as the limit on those that are stored. It is
    /// among them only if it holds itself.
    pub fn inner_types(&mut self, ty: Ty) -> IndexSet<Ty, FxBuildHasher> {
        let (mut found, mut next) = (IndexSet::default(), Some(self.resolve(ty)));
        for position in 0..limits::STORED_TYPES {
            let Some(outer) = next else { break };
            found.extend(self.structure_of(outer).iter().flat_map(Structure::parts));
            next = found.get_index(position).copied();
        }
        found
    }

    /// A type and its [`Self::inner_types`].
    pub fn types_within(&mut self, ty: Ty) -> IndexSet<Ty, FxBuildHasher> {
        let mut types = self.inner_types(ty);
        types.insert(self.resolve(ty));
        types
    }

    fn named_structure(&mut self, ty: Ty) -> Result<Structure, &'static str> {
        if let Some(structure) = self.platform.structure(self, ty) {
            return Ok(structure);
        }
        let (def, data) = self.data_of(ty).ok_or("not data")?;
        let (definition, is_library) =
            (self.types.def(data.id).clone(), self.world[def].module == ModuleId::LIBRARY);
        let args = Vec::from_iter(self.types.kind(ty).children());
        let name = if is_library { definition.name.as_str() } else { "" };
        let keeps_order = name.starts_with("Mutable");
        match (name, &args[..]) {
            ("Char", _) => return Ok(Structure::Leaf(Node::Letter)),
            ("Option", &[held]) => return Ok(Structure::Option(held)),
            ("Vec" | "Cons", &[element]) => return Ok(Structure::List(element)),
            ("Set" | "MutableSet", &[element]) => {
                return Ok(Structure::Set { element, keeps_order });
            }
            ("Map" | "MutableMap", &[key, value]) => {
                return Ok(Structure::Map { key, value, keeps_order });
            }
            _ if name == "Pair" || name.starts_with("Tuple") => return Ok(Structure::Tuple(args)),
            _ if is_library && data.sealed || matches!(definition.repr, Repr::Primitive(_)) => {
                return Err("not data");
            }
            _ => {}
        }
        if let Some(base) = self.opaque_base_of(ty) {
            return Ok(Structure::Opaque(base));
        }
        let mut constructors = vec![];
        for (index, &def) in (0..).zip(&data.constructors) {
            let signature = self.signature(def).ok_or("not data")?;
            // Reading could build such a variant at a type that it does not have.
            let is_general = signature.generics.len() == args.len()
                && self.types.kind(signature.result).children().enumerate().all(|(at, arg)| {
                    matches!(self.types.kind(arg), TyKind::Param(index, _) if *index as usize == at)
                });
            if !is_general {
                return Err("a sum whose variants have types of their own");
            }
            let types = self.types.field_types(ty, index);
            let field = |(param, ty): (&Param, Ty)| Param { ty, ..param.clone() };
            constructors.push(Constructor {
                def,
                fields: signature.params.iter().zip(types).map(field).collect(),
            });
        }
        let is_struct = self.world[def].form.as_call().is_some_and(|(head, _)| head == "defstruct");
        Ok(match &constructors[..] {
            [] => return Err("not data"),
            [only] if is_struct || only.has_names() => Structure::Record(constructors.remove(0)),
            _ => Structure::Sum(constructors),
        })
    }
}
