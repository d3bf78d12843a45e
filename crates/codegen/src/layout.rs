//! How a value of each concrete type is spread over registers.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use turmeric_bytecode::Kind;
use turmeric_ir::{Repr, Ty, TyKind, TypeId, Types};
use turmeric_syntax::NumKind;

/// A struct or sum that would need more registers than this is kept on the heap.
pub const MAX_FLAT_REGISTERS: usize = 32;

/// The kinds of the registers that hold a value of a concrete type.
///
/// A flat struct is its fields in order. A flat sum is the variant's index, then registers that
/// the variants share, each taking the first free one of the right kind; those that a variant
/// does not use are zero. So `(Option T)` is an integer followed by a `T`.
pub fn layout(types: &mut Types, ty: Ty) -> Vec<Kind> {
    Layouts::default().of(types, ty).kinds.clone()
}

pub(crate) struct Layout {
    pub kinds: Vec<Kind>,
    pub shape: Shape,
}

#[derive(Clone)]
pub(crate) enum Shape {
    /// Has no fields that the tree can name.
    Plain,
    Bool,
    Number(NumKind),
    Text,
    /// In registers. With several variants, the first register holds the variant's index.
    Flat(Vec<Vec<Field>>),
    /// A reference to a record of this type. Only a `shared` one ever changes.
    Record {
        ty: Ty,
        shared: bool,
    },
}

#[derive(Clone)]
pub(crate) struct Field {
    pub ty: Ty,
    /// Where each of the field's registers is among a flat value's registers or a record's slots.
    pub places: Slots,
}

pub(crate) type Slots = SmallVec<[u32; 4]>;

/// The records of one type.
pub(crate) struct Records {
    pub variants: Vec<RecordVariant>,
    /// The variant that null stands for: the first with nothing in it.
    pub null: Option<u32>,
}

pub(crate) struct RecordVariant {
    pub tag: u32,
    pub fields: Vec<Field>,
    pub kinds: Vec<Kind>,
}

/// The slot that each register takes in a heap object, where references come first.
pub(crate) fn slots(kinds: &[Kind]) -> Slots {
    let mut next = [0, kinds.iter().filter(|&&kind| kind == Kind::Ref).count() as u32];
    let take = |&kind: &Kind| {
        let next = &mut next[usize::from(kind != Kind::Ref)];
        *next += 1;
        *next - 1
    };
    kinds.iter().map(take).collect()
}

#[derive(Default)]
pub(crate) struct Layouts {
    known: FxHashMap<Ty, Rc<Layout>>,
    records: FxHashMap<Ty, Rc<Records>>,
    code_runners: FxHashMap<Ty, bool>,
    cycles: Cycles,
}

impl Layouts {
    pub fn of(&mut self, types: &mut Types, ty: Ty) -> Rc<Layout> {
        if let Some(layout) = self.known.get(&ty) {
            return layout.clone();
        }
        let mut layout = self.compute(types, ty);
        if types.is_guarded(ty) {
            let kinds = [&layout.kinds[..], &[Kind::Ref]].concat();
            layout = Rc::new(Layout { kinds, shape: layout.shape.clone() });
        }
        self.known.insert(ty, layout.clone());
        layout
    }

    /// The slots of a type whose shape is [`Shape::Record`].
    pub fn records(&mut self, types: &mut Types, ty: Ty) -> Rc<Records> {
        if let Some(records) = self.records.get(&ty) {
            return records.clone();
        }
        let count = types.as_named(ty).map_or(0, |(id, _)| types.def(id).variants().len());
        let mut variants: Vec<_> =
            (0..count as u32).map(|index| self.record_variant(types, ty, index)).collect();
        let shared = matches!(self.of(types, ty).shape, Shape::Record { shared: true, .. });
        let null = variants.iter().position(|variant| variant.kinds.is_empty() && !shared);
        if let Some(null) = null {
            variants[0].tag = null as u32;
            variants[null].tag = 0;
        }
        let records = Rc::new(Records { variants, null: null.map(|index| index as u32) });
        self.records.insert(ty, records.clone());
        records
    }

    fn record_variant(&mut self, types: &mut Types, ty: Ty, index: u32) -> RecordVariant {
        let field_types = types.field_types(ty, index);
        let layouts: Vec<_> = field_types.iter().map(|&ty| self.of(types, ty)).collect();
        let mut kinds: Vec<Kind> = layouts.iter().flat_map(|field| &field.kinds).copied().collect();
        let mut slots = slots(&kinds).into_iter();
        let fields = std::iter::zip(field_types, layouts)
            .map(|(ty, field)| Field {
                ty,
                places: slots.by_ref().take(field.kinds.len()).collect(),
            })
            .collect();
        kinds.sort_by_key(|&kind| kind != Kind::Ref);
        RecordVariant { tag: index, fields, kinds }
    }

    /// Whether values of a struct or sum may hold others of the same definition.
    pub fn is_recursive(&mut self, types: &Types, ty: Ty) -> bool {
        types.as_named(ty).is_some_and(|(id, _)| self.cycles.holds_itself(types, id))
    }

    /// Whether releasing a value may run code: an object of the host's may have a script, and a
    /// generator, a continuation or a task may have defers. A closure or an `any` may hold those.
    pub fn release_runs_code(&mut self, types: &Types, ty: Ty) -> bool {
        if let Some(&known) = self.code_runners.get(&ty) {
            return known;
        }
        let (mut pending, mut seen) = (vec![ty], FxHashSet::from_iter([ty]));
        while let Some(part) = pending.pop() {
            let mut inner: SmallVec<[Ty; 8]> = types.kind(part).children().collect();
            let runs_code = match (self.code_runners.get(&part), types.kind(part)) {
                (Some(false), _) => continue,
                (Some(true), _) => true,
                _ if types.is_guarded(part) => true,
                (_, TyKind::Any | TyKind::Bound(..) | TyKind::Fn(..) | TyKind::Forall(_)) => true,
                (_, TyKind::Named(id, _)) => {
                    let def = types.def(*id);
                    let fields = def.variants().iter().flat_map(|variant| &variant.fields);
                    inner.extend(fields.map(|field| field.ty));
                    inner.extend(if let Repr::Opaque(base) = def.repr { Some(base) } else { None });
                    matches!(&def.repr, Repr::Primitive(kinds) if kinds.contains(&Kind::Ref))
                        && !matches!(def.name.as_str(), "Vec" | "StringBuilder")
                }
                _ => false,
            };
            if runs_code {
                self.code_runners.insert(ty, true);
                return true;
            }
            pending.extend(inner.into_iter().filter(|&inner| seen.insert(inner)));
        }
        self.code_runners.extend(seen.into_iter().map(|part| (part, false)));
        false
    }

    fn compute(&mut self, types: &mut Types, ty: Ty) -> Rc<Layout> {
        let plain = |kinds: &[Kind]| Rc::new(Layout { kinds: kinds.to_vec(), shape: Shape::Plain });
        let single = |kind, shape| Rc::new(Layout { kinds: vec![kind], shape });
        let record = |shared| single(Kind::Ref, Shape::Record { ty, shared });
        let (id, args) = match types.kind(ty) {
            TyKind::Named(id, args) => (*id, args.clone()),
            TyKind::Num(number) => return single(number_kind(*number), Shape::Number(*number)),
            TyKind::Bool => return single(Kind::Int, Shape::Bool),
            TyKind::Str => return single(Kind::Ref, Shape::Text),
            TyKind::Sym => return plain(&[Kind::Int]),
            TyKind::Fn(..) | TyKind::Forall(_) => return plain(&[Kind::Ref]),
            TyKind::Any | TyKind::Union(_) | TyKind::Bound(..) => {
                return plain(&[Kind::Int, Kind::Int, Kind::Ref]);
            }
            TyKind::Nil | TyKind::Never | TyKind::Error | TyKind::Hole => return plain(&[]),
            TyKind::Param(..) | TyKind::Apply(..) | TyKind::Infer(_) => return plain(&[]),
        };
        match &types.def(id).clone().repr {
            Repr::Primitive(kinds) => plain(kinds),
            Repr::Heap(_) => record(true),
            _ if self.cycles.holds_itself(types, id) => record(false),
            Repr::Opaque(base) => {
                let base = types.substitute(*base, &args);
                self.of(types, base)
            }
            Repr::Value(variants) => {
                self.flat(types, ty, variants.len()).map_or_else(|| record(false), Rc::new)
            }
        }
    }

    fn flat(&mut self, types: &mut Types, ty: Ty, variant_count: usize) -> Option<Layout> {
        let tag_width = usize::from(variant_count > 1);
        let mut kinds = vec![Kind::Int; tag_width];
        let mut variants = Vec::with_capacity(variant_count);
        for variant in 0..variant_count {
            let mut taken = [false; MAX_FLAT_REGISTERS];
            let mut fields = vec![];
            for ty in types.field_types(ty, variant as u32) {
                let mut places = Slots::new();
                for &kind in &self.of(types, ty).kinds {
                    let free = (tag_width..kinds.len()).find(|&at| kinds[at] == kind && !taken[at]);
                    let register = free.unwrap_or_else(|| {
                        kinds.push(kind);
                        kinds.len() - 1
                    });
                    *taken.get_mut(register)? = true;
                    places.push(register as u32);
                }
                fields.push(Field { ty, places });
            }
            variants.push(fields);
        }
        Some(Layout { kinds, shape: Shape::Flat(variants) })
    }
}

pub(crate) fn number_kind(number: NumKind) -> Kind {
    match number {
        NumKind::F64 => Kind::F64,
        NumKind::F32 => Kind::F32,
        _ => Kind::Int,
    }
}

/// Finds the definitions that hold themselves by value, by Tarjan's method.
///
/// Judging definitions and not their applications boxes `Node` and leaves `(Option Node)` flat,
/// whichever is asked about first.
#[derive(Default)]
struct Cycles {
    settled: FxHashMap<TypeId, bool>,
    open: Vec<TypeId>,
    depths: FxHashMap<TypeId, usize>,
}

impl Cycles {
    fn holds_itself(&mut self, types: &Types, id: TypeId) -> bool {
        self.visit(types, id);
        self.settled[&id]
    }

    /// The least depth of an open definition that this one reaches.
    fn visit(&mut self, types: &Types, id: TypeId) -> usize {
        if self.settled.contains_key(&id) {
            return usize::MAX;
        }
        if let Some(&depth) = self.depths.get(&id) {
            return depth;
        }
        let depth = self.open.len();
        self.open.push(id);
        self.depths.insert(id, depth);
        let mut pending: Vec<Ty> = match &types.def(id).repr {
            Repr::Value(variants) => {
                variants.iter().flat_map(|variant| &variant.fields).map(|field| field.ty).collect()
            }
            Repr::Opaque(base) => vec![*base],
            Repr::Heap(_) | Repr::Primitive(_) => vec![],
        };
        let mut least = usize::MAX;
        while let Some(ty) = pending.pop() {
            match types.kind(ty) {
                TyKind::Named(held, args) => {
                    match types.def(*held).repr {
                        Repr::Heap(_) | Repr::Primitive(_) => continue,
                        Repr::Opaque(base) if !types.is_open(base) => {}
                        Repr::Opaque(_) | Repr::Value(_) => pending.extend_from_slice(args),
                    }
                    least = least.min(self.visit(types, *held));
                }
                TyKind::Apply(_, args) => pending.extend_from_slice(args),
                _ => {}
            }
        }
        if least < depth {
            return least;
        }
        self.settled.extend(self.open.drain(depth..).map(|member| (member, least == depth)));
        usize::MAX
    }
}
