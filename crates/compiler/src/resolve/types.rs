//! Names that stand for types.

use turmeric_ir::{Ty, TyKind};
use turmeric_syntax::{Name, NumKind, Span};

use crate::checker::{Checker, Res};
use crate::world::{DefId, Namespace};

/// What a name means in a type.
#[derive(Debug, PartialEq, Eq)]
pub enum TypeName {
    /// A type parameter, a bound variable or an associated type.
    Variable(Ty),
    /// A definition of the script's or of the library's, or one that the platform leads to.
    Defined(DefId),
    BuiltIn(Ty),
    /// A type of the library's under another spelling.
    Synonym(DefId),
    /// `Head<Argument>`.
    Applied(Name, Name),
    /// A closure that `shift` or `call/cc` hands over.
    Continuation,
    /// One of upstream's types for raw memory.
    SystemsOnly,
    /// `_`, or a bare `fn`.
    Omitted,
    /// One of the platform's types, if it has such a one, and otherwise unknown.
    Other,
}

pub(super) const BUILT_IN: &[(&str, TyKind)] = &[
    ("int", TyKind::Num(NumKind::I64)),
    ("float", TyKind::Num(NumKind::F64)),
    ("bool", TyKind::Bool),
    ("cstr", TyKind::Str),
    ("void", TyKind::Nil),
    ("nil", TyKind::Nil),
    ("String", TyKind::Str),
    ("str", TyKind::Str),
    ("Sym", TyKind::Sym),
    ("any", TyKind::Any),
    ("never", TyKind::Never),
    ("int8", TyKind::Num(NumKind::I8)),
    ("int16", TyKind::Num(NumKind::I16)),
    ("int32", TyKind::Num(NumKind::I32)),
    ("int64", TyKind::Num(NumKind::I64)),
    ("uint8", TyKind::Num(NumKind::U8)),
    ("uint16", TyKind::Num(NumKind::U16)),
    ("uint32", TyKind::Num(NumKind::U32)),
    ("uint64", TyKind::Num(NumKind::U64)),
    ("float32", TyKind::Num(NumKind::F32)),
    ("float64", TyKind::Num(NumKind::F64)),
    ("i8", TyKind::Num(NumKind::I8)),
    ("i16", TyKind::Num(NumKind::I16)),
    ("i32", TyKind::Num(NumKind::I32)),
    ("i64", TyKind::Num(NumKind::I64)),
    ("u8", TyKind::Num(NumKind::U8)),
    ("u16", TyKind::Num(NumKind::U16)),
    ("u32", TyKind::Num(NumKind::U32)),
    ("u64", TyKind::Num(NumKind::U64)),
    ("f32", TyKind::Num(NumKind::F32)),
    ("f64", TyKind::Num(NumKind::F64)),
];

/// Lower-case spellings of the library's types.
const SYNONYMS: &[(&str, &str)] = &[
    ("vec", "Vec"),
    ("option", "Option"),
    ("result", "Result"),
    ("pair", "Pair"),
    ("effect-cont", "Cont"),
    ("lref", "ref"),
];

impl Checker<'_> {
    /// The meaning of a name that is given `count` type arguments.
    pub fn resolve_type(&mut self, name: Name, count: usize, span: Span) -> Res<TypeName> {
        if let Some(variable) = self.type_variable(name) {
            return Ok(TypeName::Variable(variable));
        }
        if let Some(def) = self.lookup_own(Namespace::Type, name) {
            return Ok(TypeName::Defined(def));
        }
        if let Some((_, kind)) = BUILT_IN.iter().find(|(spelling, _)| name == *spelling) {
            return Ok(TypeName::BuiltIn(self.types.intern(kind.clone())));
        }
        if let Some(def) = self.lookup_library(Namespace::Type, name)
            && (count > 0 || !self.platform.claims_type(self, name))
        {
            return Ok(TypeName::Defined(def));
        }
        if let Some((_, usual)) = SYNONYMS.iter().find(|(spelling, _)| name == *spelling)
            && let Some(def) = self.lookup_library(Namespace::Type, (*usual).into())
        {
            return Ok(TypeName::Synonym(def));
        }
        if let Some((head, inner)) = name.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            return Ok(TypeName::Applied(head.into(), inner.into()));
        }
        Ok(match name.as_str() {
            "cont" | "cloneable-cont" | "escape-cont" => TypeName::Continuation,
            "ptr" | "c-fn" => TypeName::SystemsOnly,
            "_" | "fn" => TypeName::Omitted,
            _ => self
                .platform
                .type_definition(self, name, span)?
                .map_or(TypeName::Other, TypeName::Defined),
        })
    }

    /// The definition that a type's name means, if it means one.
    pub fn type_definition(&mut self, name: Name, span: Span) -> Option<DefId> {
        if let Ok(TypeName::Defined(def)) = self.resolve_type(name, 0, span) {
            Some(def)
        } else {
            None
        }
    }

    fn type_variable(&mut self, name: Name) -> Option<Ty> {
        self.spend((self.body.type_names.len() + self.body.generics.len()) / 32);
        let named = self.body.type_names.iter().rev().find(|(known, _)| *known == name);
        named.map(|(_, ty)| *ty).or_else(|| {
            let index = self.body.generics.iter().position(|known| *known == name)?;
            Some(self.types.intern(TyKind::Param(index as u32, name)))
        })
    }
}
