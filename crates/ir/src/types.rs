//! Interned types. One table serves a whole process, so a type's number is its run-time identity.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use turmeric_bytecode::Kind;
use turmeric_syntax::{Name, NumKind};

/// An index into [`Types`]. Equal types have equal indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ty(u32);

/// A struct, sum, opaque or primitive type, before its arguments are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    /// No registers.
    Nil,
    /// The type of an expression that does not finish. It may stand where any type is wanted.
    Never,
    /// The type of an expression already reported as wrong. It never reaches code generation.
    Error,
    Bool,
    Num(NumKind),
    /// One reference. Null is the empty string.
    Str,
    /// One integer, interned for the whole process.
    Sym,
    /// Three registers: type, plain bits, reference.
    Any,
    /// Laid out as `Any`. The members are sorted.
    Union(Arc<[Ty]>),
    /// One reference to a closure.
    Fn(Arc<[Ty]>, Ty),
    Named(TypeId, Arc<[Ty]>),
    /// A type parameter of the enclosing function or type, by position.
    Param(u32, Name),
    /// A higher-kinded parameter with its arguments: `(f a)`.
    Apply(Ty, Arc<[Ty]>),
    /// A free slot in a `Named` type that stands for a higher-kinded parameter: `(Result _ E)`.
    Hole,
    /// A polymorphic function value: the closure that results from reading each `Bound` as `Any`.
    Forall(Ty),
    /// A variable of the enclosing `Forall`.
    Bound(u32, Name),
    /// A type that the checker has yet to learn. It never reaches code generation.
    Infer(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeDef {
    pub name: Name,
    /// Fields name these as [`TyKind::Param`].
    pub params: Vec<Name>,
    pub repr: Repr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Repr {
    /// A struct (one variant) or a sum. It is a value: assigning a field changes one copy. It may
    /// hold itself. A small struct is its fields' registers, in order.
    Value(Vec<Variant>),
    /// A `^heap` struct: one reference to fields that all holders share.
    Heap(Variant),
    /// Laid out as its base.
    Opaque(Ty),
    /// Registers that only intrinsics, natives and the host look into.
    Primitive(Vec<Kind>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: Name,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Absent in a positional payload.
    pub name: Option<Name>,
    pub ty: Ty,
}

impl TypeDef {
    pub fn variants(&self) -> &[Variant] {
        match &self.repr {
            Repr::Value(variants) => variants,
            Repr::Heap(variant) => std::slice::from_ref(variant),
            Repr::Opaque(_) | Repr::Primitive(_) => &[],
        }
    }
}

const FIXED: [TyKind; 11] = [
    TyKind::Nil,
    TyKind::Never,
    TyKind::Error,
    TyKind::Bool,
    TyKind::Num(NumKind::I64),
    TyKind::Num(NumKind::F64),
    TyKind::Num(NumKind::F32),
    TyKind::Str,
    TyKind::Sym,
    TyKind::Any,
    TyKind::Hole,
];

impl Ty {
    pub const NIL: Ty = Ty(0);
    pub const NEVER: Ty = Ty(1);
    pub const ERROR: Ty = Ty(2);
    pub const BOOL: Ty = Ty(3);
    pub const INT: Ty = Ty(4);
    pub const FLOAT: Ty = Ty(5);
    pub const FLOAT32: Ty = Ty(6);
    pub const STR: Ty = Ty(7);
    pub const SYM: Ty = Ty(8);
    pub const ANY: Ty = Ty(9);
    pub const HOLE: Ty = Ty(10);

    pub fn number(self) -> u32 {
        self.0
    }
}

#[derive(Debug)]
struct Entry {
    kind: TyKind,
    /// Holds a `Param`, `Bound` or `Infer` somewhere.
    open: bool,
    /// The count of nodes in the type written out, saturating.
    size: u32,
}

#[derive(Debug)]
pub struct Types {
    entries: Vec<Entry>,
    /// By its id, each named type without arguments. Most that are asked for are such.
    bare: Vec<Option<Ty>>,
    index: FxHashMap<TyKind, Ty>,
    defs: Vec<Arc<TypeDef>>,
    guarded: FxHashSet<TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            entries: vec![],
            bare: vec![],
            index: FxHashMap::default(),
            defs: vec![],
            guarded: FxHashSet::default(),
        };
        for kind in FIXED {
            types.intern(kind);
        }
        types
    }
}

impl TyKind {
    /// The types directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = Ty> {
        let (list, single): (&[Ty], _) = match self {
            Self::Union(list) | Self::Named(_, list) => (list, None),
            Self::Fn(list, single) | Self::Apply(single, list) => (list, Some(*single)),
            Self::Forall(single) => (&[], Some(*single)),
            _ => (&[], None),
        };
        list.iter().copied().chain(single)
    }
}

impl Types {
    pub fn intern(&mut self, kind: TyKind) -> Ty {
        if let Some(&ty) = self.index.get(&kind) {
            return ty;
        }
        let open = matches!(kind, TyKind::Param(..) | TyKind::Bound(..) | TyKind::Infer(_))
            || kind.children().any(|child| self.is_open(child));
        let size = kind.children().fold(1u32, |sum, child| sum.saturating_add(self.size(child)));
        let ty = Ty(self.entries.len() as u32);
        self.entries.push(Entry { kind: kind.clone(), open, size });
        self.index.insert(kind, ty);
        ty
    }

    /// The type that has a [`Ty::number`].
    pub fn by_number(&self, number: u32) -> Option<Ty> {
        ((number as usize) < self.entries.len()).then_some(Ty(number))
    }

    pub fn kind(&self, ty: Ty) -> &TyKind {
        &self.entries[ty.0 as usize].kind
    }

    /// Whether the type holds a variable of any sort.
    pub fn is_open(&self, ty: Ty) -> bool {
        self.entries[ty.0 as usize].open
    }

    /// The count of nodes in the type written out.
    pub fn size(&self, ty: Ty) -> u32 {
        self.entries[ty.0 as usize].size
    }

    pub fn num(&mut self, kind: NumKind) -> Ty {
        self.intern(TyKind::Num(kind))
    }

    pub fn named(&mut self, id: TypeId, args: &[Ty]) -> Ty {
        match self.bare.get(id.0 as usize) {
            Some(&Some(ty)) if args.is_empty() => ty,
            _ if args.is_empty() => {
                let ty = self.intern(TyKind::Named(id, Arc::default()));
                self.bare.resize(self.bare.len().max(id.0 as usize + 1), None);
                *self.bare[id.0 as usize].insert(ty)
            }
            _ => self.intern(TyKind::Named(id, args.into())),
        }
    }

    pub fn function(&mut self, params: &[Ty], result: Ty) -> Ty {
        self.intern(TyKind::Fn(params.into(), result))
    }

    /// A union of these members, flattened. One member is itself.
    pub fn union(&mut self, members: &[Ty]) -> Ty {
        let mut flat = vec![];
        for &member in members {
            match self.kind(member) {
                TyKind::Union(inner) => flat.extend_from_slice(inner),
                _ => flat.push(member),
            }
        }
        flat.sort();
        flat.dedup();
        if let [only] = flat[..] { only } else { self.intern(TyKind::Union(flat.into())) }
    }

    /// `head` applied to `args`: a constructor's holes are filled in order.
    pub fn apply(&mut self, head: Ty, args: &[Ty]) -> Ty {
        let TyKind::Named(id, slots) = self.kind(head).clone() else {
            return self.intern(TyKind::Apply(head, args.into()));
        };
        let mut rest = args.iter().copied();
        let fill = |&slot| if slot == Ty::HOLE { rest.next().unwrap_or(slot) } else { slot };
        let filled: Vec<Ty> = slots.iter().map(fill).collect();
        self.named(id, &filled)
    }

    pub fn define(&mut self, def: TypeDef) -> TypeId {
        self.defs.push(Arc::new(def));
        TypeId(self.defs.len() as u32 - 1)
    }

    /// Completes a definition that was numbered first, so that its fields could name it.
    pub fn redefine(&mut self, id: TypeId, def: TypeDef) {
        self.defs[id.0 as usize] = Arc::new(def);
    }

    /// Gives a type's values one more register after their own: a reference, or null, that every
    /// copy of a value shares. Its release tells that the last copy has gone.
    pub fn guard(&mut self, id: TypeId) {
        self.guarded.insert(id);
    }

    pub fn is_guarded(&self, ty: Ty) -> bool {
        self.as_named(ty).is_some_and(|(id, _)| self.guarded.contains(&id))
    }

    pub fn def(&self, id: TypeId) -> &Arc<TypeDef> {
        &self.defs[id.0 as usize]
    }

    pub fn as_named(&self, ty: Ty) -> Option<(TypeId, &Arc<[Ty]>)> {
        if let TyKind::Named(id, args) = self.kind(ty) { Some((*id, args)) } else { None }
    }

    pub fn as_num(&self, ty: Ty) -> Option<NumKind> {
        if let TyKind::Num(kind) = self.kind(ty) { Some(*kind) } else { None }
    }

    /// Rebuilds a type with each variable (`Param`, `Bound`, `Infer`) replaced by `replace`'s answer.
    pub fn map_variables(&mut self, ty: Ty, replace: &mut impl FnMut(&mut Self, Ty) -> Ty) -> Ty {
        if !self.is_open(ty) {
            return ty;
        }
        let original: SmallVec<[Ty; 8]> = self.kind(ty).children().collect();
        if original.is_empty() {
            return replace(self, ty);
        }
        let parts: SmallVec<[Ty; 8]> =
            original.iter().map(|&child| self.map_variables(child, replace)).collect();
        let (before, last) = (&parts[..parts.len() - 1], parts[parts.len() - 1]);
        match *self.kind(ty) {
            TyKind::Apply(..) => self.apply(last, before),
            _ if parts == original => ty,
            TyKind::Fn(..) => self.function(before, last),
            TyKind::Named(id, _) => self.named(id, &parts),
            TyKind::Union(_) => self.union(&parts),
            _ => self.intern(TyKind::Forall(last)),
        }
    }

    /// Replaces each type parameter by the argument at its position.
    pub fn substitute(&mut self, ty: Ty, args: &[Ty]) -> Ty {
        self.map_variables(ty, &mut |types, variable| match types.kind(variable) {
            TyKind::Param(index, _) => args.get(*index as usize).copied().unwrap_or(variable),
            _ => variable,
        })
    }

    /// The field types of one variant of an applied struct or sum.
    pub fn field_types(&mut self, ty: Ty, variant: u32) -> Vec<Ty> {
        let Some((id, args)) = self.as_named(ty) else { return vec![] };
        let (def, args) = (self.def(id).clone(), args.clone());
        let fields = def.variants().get(variant as usize).map_or(&[][..], |found| &found.fields);
        fields.iter().map(|field| self.substitute(field.ty, &args)).collect()
    }

    /// What `type-of` answers for a value of this type.
    pub fn short_name(&self, ty: Ty) -> String {
        match self.kind(ty) {
            TyKind::Named(id, _) => self.def(*id).name.to_string(),
            TyKind::Fn(..) | TyKind::Forall(_) => "fn".into(),
            _ => self.display(ty),
        }
    }

    /// The type as a script would write it, cut short if it is huge.
    pub fn display(&self, ty: Ty) -> String {
        self.display_within(ty, 8)
    }

    fn display_within(&self, ty: Ty, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(if self.size(ty) > 64 { 4 } else { 1 }) else {
            return "...".into();
        };
        let show = |ty: Ty| self.display_within(ty, depth);
        let join = |list: &[Ty], gap| list.iter().copied().map(show).collect::<Vec<_>>().join(gap);
        match self.kind(ty) {
            TyKind::Nil => "nil".into(),
            TyKind::Never => "never".into(),
            TyKind::Error | TyKind::Hole | TyKind::Infer(_) => "_".into(),
            TyKind::Bool => "bool".into(),
            TyKind::Num(NumKind::I64) => "int".into(),
            TyKind::Num(NumKind::F64) => "float".into(),
            TyKind::Num(NumKind::F32) => "float32".into(),
            TyKind::Num(kind) if kind.is_unsigned() => format!("uint{}", kind.bits()),
            TyKind::Num(kind) => format!("int{}", kind.bits()),
            TyKind::Str => "cstr".into(),
            TyKind::Sym => "Sym".into(),
            TyKind::Any => "any".into(),
            TyKind::Union(members) => format!("({})", join(members, " | ")),
            TyKind::Fn(params, result) => format!("(fn [{}] {})", join(params, " "), show(*result)),
            TyKind::Named(id, args) if args.is_empty() => self.def(*id).name.to_string(),
            TyKind::Named(id, args) => format!("({} {})", self.def(*id).name, join(args, " ")),
            TyKind::Param(_, name) | TyKind::Bound(_, name) => name.to_string(),
            TyKind::Apply(head, args) => format!("({} {})", show(*head), join(args, " ")),
            TyKind::Forall(body) => format!("(forall {})", show(*body)),
        }
    }
}
