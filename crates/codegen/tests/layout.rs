//! The registers of each sort of type, which natives and hosts rely on.

use turmeric_bytecode::Kind::{F32, F64, Int, Ref};
use turmeric_codegen::{MAX_FLAT_REGISTERS, layout};
use turmeric_ir::{Field, Repr, Ty, TyKind, TypeDef, TypeId, Types, Variant};

fn definition(variants: &[&[Ty]]) -> TypeDef {
    let variant = |fields: &&[Ty]| Variant {
        name: "Variant".into(),
        fields: fields.iter().map(|&ty| Field { name: None, ty }).collect(),
    };
    TypeDef {
        name: "Type".into(),
        params: vec![],
        repr: Repr::Value(variants.iter().map(variant).collect()),
    }
}

fn define(types: &mut Types, variants: &[&[Ty]]) -> Ty {
    let id = types.define(definition(variants));
    types.named(id, &[])
}

fn option(types: &mut Types) -> TypeId {
    let param = types.intern(TyKind::Param(0, "T".into()));
    types.define(definition(&[&[], &[param]]))
}

#[test]
fn a_struct_is_its_fields_in_order() {
    let types = &mut Types::default();
    let point = define(types, &[&[Ty::FLOAT32, Ty::FLOAT32]]);
    let marker = define(types, &[&[Ty::STR, point, Ty::NIL, Ty::ANY]]);
    assert_eq!(layout(types, marker), [Ref, F32, F32, Int, Int, Ref]);
}

#[test]
fn variants_share_registers_of_one_kind() {
    let types = &mut Types::default();
    let order = define(types, &[&[], &[Ty::FLOAT, Ty::STR], &[Ty::STR, Ty::INT, Ty::STR]]);
    assert_eq!(layout(types, order), [Int, F64, Ref, Int, Ref]);
}

#[test]
fn a_struct_past_the_limit_is_one_reference() {
    let types = &mut Types::default();
    let largest = define(types, &[&[Ty::INT; MAX_FLAT_REGISTERS]]);
    let larger = define(types, &[&[largest, Ty::INT]]);
    assert_eq!(layout(types, largest).len(), MAX_FLAT_REGISTERS);
    assert_eq!(layout(types, larger), [Ref]);
}

#[test]
fn a_cycle_is_boxed_at_its_own_definitions() {
    let types = &mut Types::default();
    let option = option(types);
    let node_id = types.define(definition(&[]));
    let node = types.named(node_id, &[]);
    let next = types.named(option, &[node]);
    let link = define(types, &[&[Ty::FLOAT, next]]);
    types.redefine(node_id, definition(&[&[Ty::INT, link]]));
    let holder = define(types, &[&[node, Ty::INT]]);

    assert_eq!(layout(types, next), [Int, Ref]);
    assert_eq!(layout(types, node), [Ref]);
    assert_eq!(layout(types, link), [Ref]);
    assert_eq!(layout(types, holder), [Ref, Int]);
}
