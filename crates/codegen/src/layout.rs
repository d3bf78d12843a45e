//! How a value of each concrete type is spread over registers.

use std::rc::Rc;

use rustc_hash::FxHashMap;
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

pub(crate) enum Shape {
    /// Has no fields that the tree can name.
    Plain,
    /// In registers. With several variants, the first register holds the variant's index.
    Flat(Vec<Vec<FlatField>>),
    /// A reference to a record that never changes.
    Boxed,
    /// A reference to a record that its holders share and may change.
    Heap,
}

pub(crate) struct FlatField {
    pub ty: Ty,
    /// Where each of the field's registers is among the whole value's.
    pub registers: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Layouts {
    known: FxHashMap<Ty, Rc<Layout>>,
    cycles: Cycles,
}

impl Layouts {
    pub fn of(&mut self, types: &mut Types, ty: Ty) -> Rc<Layout> {
        if let Some(layout) = self.known.get(&ty) {
            return layout.clone();
        }
        let layout = self.compute(types, ty);
        self.known.insert(ty, layout.clone());
        layout
    }

    fn compute(&mut self, types: &mut Types, ty: Ty) -> Rc<Layout> {
        let plain = |kinds: &[Kind]| Rc::new(Layout { kinds: kinds.to_vec(), shape: Shape::Plain });
        let record = |shape| Rc::new(Layout { kinds: vec![Kind::Ref], shape });
        let (id, args) = match types.kind(ty) {
            TyKind::Named(id, args) => (*id, args.clone()),
            TyKind::Num(NumKind::F64) => return plain(&[Kind::F64]),
            TyKind::Num(NumKind::F32) => return plain(&[Kind::F32]),
            TyKind::Bool | TyKind::Num(_) | TyKind::Sym => return plain(&[Kind::Int]),
            TyKind::Str | TyKind::Fn(..) | TyKind::Forall(_) => return plain(&[Kind::Ref]),
            TyKind::Any | TyKind::Union(_) | TyKind::Bound(..) => {
                return plain(&[Kind::Int, Kind::Int, Kind::Ref]);
            }
            TyKind::Nil | TyKind::Never | TyKind::Error | TyKind::Hole => return plain(&[]),
            TyKind::Param(..) | TyKind::Apply(..) | TyKind::Infer(_) => return plain(&[]),
        };
        match &types.def(id).clone().repr {
            Repr::Primitive(kinds) => plain(kinds),
            Repr::Heap(_) => record(Shape::Heap),
            _ if self.cycles.holds_itself(types, id) => record(Shape::Boxed),
            Repr::Opaque(base) => {
                let base = types.substitute(*base, &args);
                self.of(types, base)
            }
            Repr::Value(variants) => {
                self.flat(types, ty, variants.len()).map_or_else(|| record(Shape::Boxed), Rc::new)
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
                let mut registers = vec![];
                for &kind in &self.of(types, ty).kinds {
                    let free = (tag_width..kinds.len()).find(|&at| kinds[at] == kind && !taken[at]);
                    let register = free.unwrap_or_else(|| {
                        kinds.push(kind);
                        kinds.len() - 1
                    });
                    *taken.get_mut(register)? = true;
                    registers.push(register);
                }
                fields.push(FlatField { ty, registers });
            }
            variants.push(fields);
        }
        Some(Layout { kinds, shape: Shape::Flat(variants) })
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
