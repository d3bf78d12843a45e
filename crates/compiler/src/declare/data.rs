//! Structs, sums, GADTs and opaque types.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use turmeric_bytecode::Kind;
use turmeric_ir::{Field, Repr, Ty, TyKind, TypeDef, TypeId, Types, Variant};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, nearest};

use super::fields::{WrittenField, are_named, named_fields, struct_fields};
use super::header::{check_count, mark_name, type_variables};
use super::signature::{Param, Signature};
use super::top_level::named_parts;
use super::type_syntax::type_name;
use crate::check::body::Unknowns;
use crate::check::refinement::Refinement;
use crate::checker::{Checker, Res, malformed};
use crate::world::{DefId, DefKind, Info, ModuleId};

pub struct Data {
    pub id: TypeId,
    /// One for each variant.
    pub constructors: Vec<DefId>,
    /// Only its own module may relabel it or, if that is the library, look inside it.
    pub sealed: bool,
}

/// A type's definition, taken apart.
struct Shape<'f> {
    head: Name,
    name: &'f Form,
    attributes: Vec<&'static str>,
    variables: &'f [Form],
    /// Fields, variants or the base type.
    body: Vec<&'f Form>,
}

const ATTRIBUTES: &[&str] =
    &["copy", "move", "linear", "affine", "heap", "sealed", "no-auto-ctor", "unique", "relevant"];

fn shape(form: &Form) -> Res<Shape<'_>> {
    let (_, name, _) = named_parts(form)?;
    let (head, args) = form.as_call().unwrap_or_default();
    let attribute = |form: &Form| {
        mark_name(form).or(form.as_keyword().map(|k| k.as_str()).filter(|k| ATTRIBUTES.contains(k)))
    };
    let attributes = args.iter().filter_map(attribute).collect();
    let plain = args.iter().filter(|arg| attribute(arg).is_none() && arg.as_str().is_none());
    let mut body: Vec<&Form> = plain.skip(1).collect();
    let mut variables = &[][..];
    if let Some(first) = body.first().and_then(|first| first.as_vector())
        && (body.len() > 1 || head != "defstruct")
        && first.iter().all(|item| item.as_symbol().is_some())
    {
        variables = first;
        body.remove(0);
    }
    Ok(Shape { head, name, attributes, variables, body })
}

/// The fields of a `defstruct` that has no type variables.
pub fn written_struct(form: &Form) -> Option<Vec<WrittenField>> {
    let shape = shape(form).ok().filter(|it| it.head == "defstruct" && it.variables.is_empty())?;
    struct_fields(&shape.body, form.span).ok()
}

impl Shape<'_> {
    fn is_sum(&self) -> bool {
        self.head == "defdata" || self.head == "defgadt"
    }
}

/// A field whose type is only `fn` becomes a type parameter, which each use of the struct infers.
fn generalise_bare_functions(fields: &mut [WrittenField], params: &mut Vec<Name>) {
    for WrittenField { name, ty, span, .. } in fields {
        if ty.as_ref().and_then(type_name).is_some_and(|written| written == "fn") {
            let param = Name::from(&format!("type of {}", name.unwrap_or_default()));
            *ty = Some(Form::symbol(param, *span));
            params.push(param);
        }
    }
}

/// The name of a variant: `(Name payload...)`, or bare.
fn variant_name(form: &Form) -> &Form {
    form.as_list().and_then(<[Form]>::first).unwrap_or(form)
}

impl Checker<'_> {
    pub(super) fn declare_data(&mut self, form: &Form) -> Res<()> {
        let shape = shape(form)?;
        let data = self.declare_named(form, DefKind::Data)?;
        for mark in &shape.attributes {
            if *mark != "heap" && nearest(mark, ["heap"]).is_some() {
                let fault = Diagnostic::error(shape.name.span, format!("unknown mark `^{mark}`"));
                self.report(fault.with_help("did you mean `^heap`?"));
            }
        }
        let constructor = |index| DefKind::Constructor(index as u32);
        if shape.is_sum() {
            for (index, variant) in shape.body.iter().enumerate() {
                let declared = self.declare_child(
                    variant_name(variant),
                    variant,
                    constructor(index),
                    Some(data),
                );
                self.reported(declared);
            }
        } else if shape.head == "defstruct" {
            let name = self.world[data].name;
            let def = self.new_def(name, shape.name.span, form, constructor(0), Some(data));
            self.world[def].private |=
                self.body.module == ModuleId::LIBRARY && shape.attributes.contains(&"sealed");
            if !shape.attributes.contains(&"no-auto-ctor") {
                self.publish(def, name)?;
            }
        }
        Ok(())
    }

    pub fn data(&mut self, def: DefId) -> Option<Arc<Data>> {
        if matches!(self.world[def].info, Info::Pending) {
            self.world[def].info = Info::Failed;
            self.within_def(def, |ck| {
                let defined = ck.define_data(def);
                ck.reported(defined);
            });
        }
        if let Info::Data(data) = &self.world[def].info { Some(data.clone()) } else { None }
    }

    /// The definition behind an applied type, if a script or the library declared it.
    pub fn data_of(&mut self, ty: Ty) -> Option<(DefId, Arc<Data>)> {
        let def = self.world.data_def(self.types.as_named(ty)?.0)?;
        Some((def, self.data(def)?))
    }

    /// The refinement of an opaque type's base.
    pub fn base_refinement(&mut self, ty: Ty) -> Option<Refinement> {
        let def = self.data_of(ty)?.0;
        let form = self.world[def].form.clone();
        let base = *shape(&form).ok()?.body.first()?;
        self.looking_into(def, |ck| ck.refinement(base))
    }

    pub fn is_heap(&self, ty: Ty) -> bool {
        self.types
            .as_named(ty)
            .is_some_and(|(id, _)| matches!(self.types.def(id).repr, Repr::Heap(_)))
    }

    /// Whether a type is one of the library's whose fields are none of a script's business.
    pub(crate) fn hides_fields(&mut self, ty: Ty) -> bool {
        self.body.module != ModuleId::LIBRARY
            && self.data_of(ty).is_some_and(|(def, data)| {
                data.sealed && self.world[def].module == ModuleId::LIBRARY
            })
    }

    fn define_data(&mut self, def: DefId) -> Res<()> {
        let (form, name) = (self.world[def].form.clone(), self.world[def].name);
        let shape = shape(&form)?;
        let mut params: Vec<Name> =
            type_variables(shape.variables)?.0.iter().map(|v| v.0).collect();
        let mut fields = if shape.head == "defstruct" {
            struct_fields(&shape.body, form.span)
        } else {
            Ok(vec![])
        };
        fields.iter_mut().for_each(|fields| generalise_bare_functions(fields, &mut params));
        let mut definition = TypeDef { name, params: params.clone(), repr: Repr::Value(vec![]) };
        let key = (self.world[self.body.module].identity, name, self.fingerprint(def));
        let id = *self
            .world
            .type_ids
            .entry(key)
            .or_insert_with(|| self.types.define(definition.clone()));
        if self.has_own_drop(def) {
            self.types.guard(id);
        }
        let constructors = self.world[def].children.clone();
        let sealed = shape.attributes.contains(&"sealed");
        // The fields may name the type, so it is known before they are read.
        self.world[def].info =
            Info::Data(Data { id, constructors: constructors.clone(), sealed }.into());
        self.world.add_data(id, def);
        let args: Vec<Ty> = params.iter().map(|&param| self.new_generic(param)).collect();
        let own = self.types.named(id, &args);

        definition.repr = match (shape.head.as_str(), &shape.body[..]) {
            ("defprimitive", _) => Repr::Primitive(vec![Kind::Ref]),
            ("defopaque", [base]) => Repr::Opaque(self.opaque_base(base, own)?),
            ("defopaque", _) => return Err(malformed(form.span, "(defopaque Name :int)")),
            ("defstruct", _) => {
                let variant = self.variant(constructors[0], fields?, own, None)?;
                match shape.attributes.contains(&"heap") {
                    true => Repr::Heap(variant),
                    false => Repr::Value(vec![variant]),
                }
            }
            (_, []) => return Err(malformed(form.span, "(defdata Name (Variant Payload...) ...)")),
            _ => {
                let variants = constructors.iter().map(|&def| self.sum_variant(def, own));
                Repr::Value(variants.collect::<Res<_>>()?)
            }
        };
        let former = self.types.def(id);
        self.world.database.has_reshaped_type |=
            former.repr != Repr::Value(vec![]) && former.repr != definition.repr;
        self.types.redefine(id, definition);
        self.check_hidden_variables(&constructors, own)
    }

    /// A field stored under other type arguments than its own must be laid out the same.
    fn check_hidden_variables(&mut self, constructors: &[DefId], own: Ty) -> Res<()> {
        for (index, &constructor) in constructors.iter().enumerate() {
            let Some(signature) = self.signature(constructor) else { continue };
            let stored = self.types.field_types(signature.result, index as u32);
            for (param, stored) in signature.params.iter().zip(stored) {
                if stored != param.ty
                    && stored != Ty::ANY
                    && !self.differ_in_phantoms(stored, param.ty)
                {
                    let message =
                        format!("this field's type hides what `{}` holds", self.types.display(own));
                    return Err(Diagnostic::error(param.span, message)
                        .with_help("only a type argument that no field stores may differ here"));
                }
            }
        }
        Ok(())
    }

    /// Whether two types are one, but for arguments that no field stores.
    pub(crate) fn differ_in_phantoms(&self, first: Ty, second: Ty) -> bool {
        fn stores(types: &Types, ty: Ty, own: TypeId, param: usize) -> bool {
            let is_param =
                |ty| matches!(types.kind(ty), TyKind::Param(at, _) if *at as usize == param);
            let recurs = types.as_named(ty).is_some_and(|(id, _)| id == own);
            let mut children = types.kind(ty).children().enumerate();
            is_param(ty)
                || children
                    .any(|(at, ty)| !(recurs && at == param) && stores(types, ty, own, param))
        }
        let (Some((id, args)), Some((other, others))) =
            (self.types.as_named(first), self.types.as_named(second))
        else {
            return false;
        };
        let def = self.types.def(id);
        let fields = || def.variants().iter().flat_map(|variant| &variant.fields);
        let is_phantom = |at| !fields().any(|field| stores(self.types, field.ty, id, at));
        id == other
            && matches!(def.repr, Repr::Value(_))
            && (0..args.len()).all(|at| args[at] == others[at] || is_phantom(at))
    }

    fn opaque_base(&mut self, form: &Form, own: Ty) -> Res<Ty> {
        let base = self.type_of(form);
        let mut under = base;
        while let Some((id, _)) = self.types.as_named(under) {
            if self.types.as_named(own).is_some_and(|(own, _)| own == id) {
                return Err(Diagnostic::error(form.span, "an opaque type cannot rest on itself"));
            }
            let Repr::Opaque(next) = self.types.def(id).repr else { break };
            under = next;
        }
        Ok(base)
    }

    fn sum_variant(&mut self, constructor: DefId, own: Ty) -> Res<Variant> {
        let form = self.world[constructor].form.clone();
        let mut payload = form.as_list().map_or(&[][..], |items| &items[1..]);
        let mut result = None;
        if let [before @ .., Form { kind: FormKind::Annotation(last), .. }] = payload
            && type_name(variant_name(last)).map(|name| name.to_string())
                == Some(self.types.short_name(own))
        {
            (payload, result) = (before, Some(&**last));
        } else if let [.., bare, last @ Form { kind: FormKind::Annotation(_), .. }] = payload
            && !super::header::is_annotation(bare)
        {
            let name = self.types.short_name(own);
            return Err(Diagnostic::error(
                last.span,
                format!("a constructor of `{name}` must give a `{name}`"),
            )
            .with_help("if this is a field, write its type without the colon"));
        }
        if let [.., was, _] = payload
            && was.as_keyword().is_some_and(|option| option == "was")
        {
            return Err(Diagnostic::error(was.span, "only a field can have a former name")
                .with_help(
                    "to rename a variant that has been saved, give its format a new version",
                ));
        }
        let fields = match payload {
            [Form { kind: FormKind::Vector(items), .. }] if are_named(items) => {
                named_fields(items)?
            }
            _ => payload.iter().map(|ty| WrittenField::new(None, ty, ty.span)).collect(),
        };
        self.variant(constructor, fields, own, result)
    }

    /// Reads one variant's fields, and gives its constructor a signature.
    fn variant(
        &mut self,
        constructor: DefId,
        written: Vec<WrittenField>,
        own: Ty,
        result: Option<&Form>,
    ) -> Res<Variant> {
        check_count(written.len(), "parameters or fields", self.world[constructor].span)?;
        let declared = self.body.generics.len();
        self.body.unknowns = if result.is_some() { Unknowns::Generic } else { Unknowns::Refused };
        let result = result.map_or(own, |form| self.type_of(form));
        let result = self.settle(result);
        let (mut params, mut fields) = (vec![], Vec::<Field>::new());
        let mut seen = FxHashSet::default();
        for WrittenField { name, ty: form, span, default, options } in written {
            if let Some(name) = name.filter(|&name| !seen.insert(name)) {
                return Err(Diagnostic::error(
                    span,
                    format!("the field `{name}` is declared twice"),
                ));
            }
            let ty = form.as_ref().map_or(Ty::INT, |form| self.type_of(form));
            let refinement = form.and_then(|form| self.refinement(&form)).map(Arc::new);
            let ty = self.settle(ty);
            let plain = Param::new(name.unwrap_or_default(), ty, span);
            let param = Param { refinement, default, options, ..plain };
            if name.is_some() {
                self.note_field(span, &param);
            }
            params.push(param);
            fields.push(Field { name, ty: self.stored_type(ty, result, own) });
        }
        let signature =
            Signature { generics: self.body.generics.clone(), params, ..Signature::new(result) };
        self.body.generics.truncate(declared);
        self.world[constructor].info = Info::Function(signature.into());
        Ok(Variant { name: self.world[constructor].name, fields })
    }

    /// A field's type in terms of its type's own parameters. A GADT's constructor may have
    /// variables that those do not name; a field that mentions one is stored as `any`.
    fn stored_type(&mut self, field: Ty, result: Ty, own: Ty) -> Ty {
        let args_of =
            |ty| self.types.as_named(ty).map(|(_, args)| args.clone()).unwrap_or_default();
        let (result_args, own_args) = (args_of(result), args_of(own));
        let mut hidden = false;
        let stored = self.types.map_variables(field, &mut |types, variable| {
            let position = result_args.iter().position(|&arg| arg == variable);
            hidden |= position.is_none() && matches!(types.kind(variable), TyKind::Param(..));
            position.map_or(variable, |index| own_args[index])
        });
        let is_own = |ty| self.types.as_named(ty).map(|named| named.0);
        match hidden {
            false => stored,
            true if is_own(field) == is_own(own) => own,
            true => Ty::ANY,
        }
    }
}
