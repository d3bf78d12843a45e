//! A field as the engine sees it: its form, its hint, and the functions that read and assign it.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::data::Obstacle;
use turmeric_compiler::check::enforce::Site;
use turmeric_compiler::check::places::Place;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::world::{DefId, DefKind};
use turmeric_data::Mode;
use turmeric_engine_api::{Constant, Element, EngineType, Layout, Leaf, Part, Raw, VariantType};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::{Diagnostic, Form};

use super::declaration::Section;
use super::fields::Field;
use super::hints::Hint;
use super::parts::Hints;
use crate::prelude::*;

/// A field as the engine sees it, with the functions that serve it.
#[derive(Clone)]
pub(crate) struct CheckedField {
    pub field: Arc<Field>,
    pub whole: Part,
    /// The functions that give the computed defaults of the fields inside it.
    pub member_defaults: Vec<DefId>,
    /// Whether scenes and resources store it.
    pub is_saved: bool,
    pub hint: Hint,
    pub default: Option<Constant>,
    pub initialiser: Option<DefId>,
    pub onready: Option<DefId>,
    pub getter: Option<DefId>,
    pub setter: Option<DefId>,
    pub takes_parcels: bool,
    pub parcel_accessors: Option<[DefId; 2]>,
    pub raw: Raw<DefId>,
    pub raw_form: Part,
    pub refill: Option<DefId>,
    /// The test of an export that uses other members, and the slots of the fields that it reads.
    pub review: Option<(DefId, Vec<u32>)>,
}

#[ext(ScriptAccessorsExt)]
pub(crate) impl Checker<'_> {
    /// A function of an instance, and of a new value of type `given` if there is one.
    fn field_function(
        &mut self,
        field: &Field,
        given: Option<Ty>,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> Res<Expr>,
    ) -> DefId {
        let (name, span) = field.written();
        self.make_function(field.class.module, name, span, |ck| {
            let mut params = vec![ck.bind_instance(span)];
            params.extend(given.map(|ty| ck.temporary(ty, false, span)));
            let args = params.iter().map(|&param| ck.read(param, span)).collect();
            Ok((params, body(ck, args)?))
        })
    }

    fn verify_field(&mut self, field: Arc<Field>) -> Res<CheckedField> {
        let (declared, span) = (field.declared(), field.declared().span);
        let exported =
            declared.section == Section::Exports && !self.type_holds(field.ty, Ty::ERROR);
        let (whole, member_defaults) = match exported {
            true => self.exported_form(&field)?,
            false => (self.single_part(field.ty), vec![]),
        };
        let (ty, is_data) = (whole.engine_type(), exported && self.needs_data(field.ty));
        let is_legible = exported || !self.needs_data(field.ty);
        let takes_parcels = !exported && self.takes_parcels(field.ty);
        let (mut default, mut is_zero) = (None, false);
        let initialiser = self.field_function(&field, None, |ck, mut args| {
            let value = ck.first_value(&field, false);
            is_zero = matches!(value.kind, ExprKind::Intrinsic(Intrinsic::Zero, _));
            default = ck.stored_constant(&value).filter(|_| is_legible);
            Ok(Expr::assign(field.storage(args.remove(0), span), value, span))
        });
        let onready = (declared.section == Section::Onready).then(|| {
            self.field_function(&field, None, |ck, mut args| {
                Ok(Expr::assign(
                    field.storage(args.remove(0), span),
                    ck.first_value(&field, true),
                    span,
                ))
            })
        });
        let (outer, is_raw) = (
            self.script_type(if takes_parcels { EngineType::Parcel } else { ty }),
            !is_data && !takes_parcels && self.exact_type(field.ty) == Some(ty),
        );
        let getter = |ck: &mut Self, raw: bool| {
            ck.field_function(&field, None, |ck, mut args| {
                let value =
                    ck.unchecked_place(vec![], args.remove(0), &field, raw, span)?.into_value();
                Ok(if takes_parcels {
                    ck.parcel_of(value)
                } else if exported {
                    ck.stored_form(value, outer)
                } else {
                    ck.crossing(value)
                })
            })
        };
        let setter = |ck: &mut Self, raw: bool| {
            ck.field_function(&field, Some(outer), |ck, mut args| {
                let (given, instance, mut setup) = (args.remove(1), args.remove(0), vec![]);
                let value = match is_data {
                    true => ck.restored(given, field.ty, Mode::Stored),
                    false => ck.unpack(given, field.ty),
                };
                let value = ck.hoist(value, &mut setup);
                if exported && !raw {
                    setup.extend(ck.keep_refused(&instance, &field, &value)?);
                }
                let Place { setup, read, store } = match exported || raw {
                    true => ck.loaded_place(setup, instance, &field, raw, span)?,
                    false => ck.instance_place(setup, instance, &field, raw, span)?,
                };
                Ok(after(setup, store.write(read, value, span)?))
            })
        };
        let converted = (!is_raw || field.refinement.is_some())
            .then(|| (getter(self, true), setter(self, true)));
        let (read, write) = converted.filter(|_| !is_raw).unzip();
        let getter = if declared.getter.is_some() { Some(getter(self, false)) } else { read };
        let is_checked = declared.setter.is_some()
            || field.refinement.is_some()
            || !self.dependents(&field, false).is_empty();
        let setter = if is_checked { Some(setter(self, false)) } else { write };
        let refill = field.loan_flag.filter(|_| whole.is_copied()).map(|_| {
            let setter = setter.filter(|_| declared.has_accessors() || is_checked);
            self.refill_function(&field, outer, setter)
        });
        let (raw, raw_form) = match converted {
            _ if !is_legible => self.raw_as_stored(&field).unwrap_or((Raw::Opaque, whole.clone())),
            None => (Raw::Slots, whole.clone()),
            Some((read, write)) => (Raw::Converted { read, write }, whole.clone()),
        };
        let review = (exported && field.is_dependent()).then(|| {
            let test = self.field_function(&field, None, |ck, args| {
                Ok(ck.stored_check(&args[0], &field, Site::at(span)))
            });
            (test, self.slots_tested(&field))
        });
        Ok(CheckedField {
            hint: self.hint_of(&field, &whole, exported)?,
            is_saved: exported && !whole.leaves().any(is_transient),
            whole,
            member_defaults,
            default,
            initialiser: (!is_zero).then_some(initialiser),
            onready,
            getter,
            setter,
            takes_parcels,
            parcel_accessors: (is_data && self.takes_parcels(field.ty))
                .then(|| self.parcel_accessors(&field)),
            raw,
            raw_form,
            refill,
            review,
            field,
        })
    }

    /// The functions by which a script that does not know this one's class reads and assigns an export.
    fn parcel_accessors(&mut self, field: &Field) -> [DefId; 2] {
        let (variant, span) = (self.variant_type(), field.declared().span);
        let getter = self.field_function(field, None, |ck, mut args| {
            let (instance, mut setup) = (args.remove(0), vec![]);
            let value = ck.unchecked_place(vec![], instance.clone(), field, false, span)?;
            let value = ck.hoist(value.into_value(), &mut setup);
            let value = ck.guarded_read(value, &instance, field, &mut setup);
            Ok(after(setup, ck.parcel_of(value)))
        });
        let setter = self.field_function(field, Some(variant), |ck, mut args| {
            let mut setup = vec![];
            let value = ck.unpack(args.remove(1), field.ty);
            let value = ck.hoist(value, &mut setup);
            let Place { setup, read, store } =
                ck.instance_place(setup, args.remove(0), field, false, span)?;
            Ok(after(setup, store.write(read, value, span)?))
        });
        [getter, setter]
    }

    /// The way to a field that is no export but could be, by which a reload carries its value over.
    fn raw_as_stored(&mut self, field: &Field) -> Option<(Raw<DefId>, Part)> {
        let (form, _) = self.parts_of(field, Hints::default()).ok()?;
        // A copy would have its `drop` run a second time.
        if self.has_part(field.ty, Self::is_guarded) {
            return None;
        }
        let (outer, span) = (self.script_type(form.engine_type()), field.declared().span);
        let read = self.field_function(field, None, |ck, mut args| {
            Ok(ck.helper("data-if-any*", [field.storage(args.remove(0), span)], span))
        });
        let write = self.field_function(field, Some(outer), |ck, mut args| {
            let value = ck.restored(args.remove(1), field.ty, Mode::Live);
            let Place { setup, read, store } =
                ck.instance_place(vec![], args.remove(0), field, true, span)?;
            Ok(after(setup, store.write(read, value, span)?))
        });
        Some((Raw::Data { read, write }, form))
    }

    /// The parts of an export, as [`Self::parts_of`] gives them. No file can hold one of them unless
    /// it holds all.
    fn exported_form(&mut self, field: &Field) -> Res<(Part, Vec<DefId>)> {
        let refuse = |it: Obstacle| it.error(field.written().1, "make it one of the `:fields`");
        let hints = self.hints_of(field)?;
        let (whole, defaults) = self.parts_of(field, hints).map_err(refuse)?;
        let is_alone = |it: &_| matches!(it, Layout::Leaf(_) | Layout::List(_) | Layout::Option(_));
        let transient = whole.leaves().find(|leaf| is_transient(leaf)).map(|leaf| leaf.ty);
        match transient.filter(|_| !whole.layouts().all(is_alone)) {
            Some(ty) => Err(refuse(
                format!("a `{}` holds a `{ty}`, which the engine cannot save", self.show(field.ty))
                    .into(),
            )),
            None => Ok((whole, defaults)),
        }
    }

    fn hints_of(&mut self, field: &Field) -> Res<Hints> {
        let (declared, none) = (field.declared(), Hints::default());
        let written = declared.ty.as_ref().map(|written| self.written_hints(written, &[], &none));
        let mut hints = written.unwrap_or_default();
        if let Some((option, value)) = declared.hint.as_ref().filter(|it| it.0 != "storage") {
            hints.own = Some(self.option_hint(*option, value, field.ty)?);
        }
        Ok(hints)
    }

    fn hint_of(&mut self, field: &Field, whole: &Part, exported: bool) -> Res<Hint> {
        let (declared, ty) = (field.declared(), whole.engine_type());
        let own = match &declared.hint {
            // One that suits only what lies deeper is among the parts.
            Some((option, value)) if *option != "storage" && exported => {
                Hint::from_option(*option, value, ty).ok()
            }
            _ => declared.ty.as_ref().and_then(|written| self.enum_hint(written)),
        };
        if declared.has_option("tool-button") && !field.class.declaration.tool {
            let fault = Diagnostic::error(declared.span, "only a tool script's buttons can run");
            return Err(fault.with_help("add `:tool true` to the script"));
        }
        let own = own.or_else(|| Hint::bounds(whole).filter(|_| exported));
        Ok(Hint::complete(own, ty, &|class| self.native_class(class)))
    }

    /// The choices of a type written as an enum, or as a container of one.
    fn enum_hint(&mut self, written: &Form) -> Option<Hint> {
        if let Some([_, .., element]) = written.as_list() {
            return self.enum_hint(element);
        }
        let name = written.as_symbol()?;
        match self.type_definition(name, written.span) {
            Some(def) if self.world[def].kind == DefKind::Enum => {
                let members = self.enum_members(def);
                Some(Hint::choices(
                    members.iter().map(|(name, value)| (name.as_str(), *value)),
                    false,
                ))
            }
            Some(_) => None,
            None => self
                .engine_enum(name)
                .map(|found| Hint::choices(found.members.iter().copied(), found.is_bitfield)),
        }
    }
}

/// Whether a value means something only while the process runs, so that a file would get it empty.
fn is_transient(leaf: &Leaf) -> bool {
    use VariantType::{Callable, Rid, Signal};
    leaf.elements().iter().any(|it| matches!(it, Element::Builtin(Callable | Signal | Rid)))
}
