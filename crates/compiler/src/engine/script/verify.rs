//! What is checked of a class as a whole, once its module's definitions have been.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use turmeric_engine_api::{Constant, EngineType, VariantType, api};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::declaration::Section;
use super::fields::Field;
use super::hints::Hint;
use super::methods::hook_signature;
use super::{Class, Member};
use crate::check::body::after;
use crate::check::places::Place;
use crate::checker::{Checker, Res, counted};
use crate::engine::host::{godot_name, zero_bits};
use crate::world::{DefId, DefKind, Namespace};

/// A field as the engine sees it, with the functions that serve it.
#[derive(Clone)]
pub(super) struct CheckedField {
    pub field: Arc<Field>,
    pub ty: EngineType,
    pub hint: Hint,
    pub default: Option<Constant>,
    pub initialiser: Option<DefId>,
    pub onready: Option<DefId>,
    pub getter: Option<DefId>,
    pub setter: Option<DefId>,
}

impl Checker<'_> {
    /// All of the module's definitions have been checked.
    pub(crate) fn engine_module_checked(&mut self) {
        let Some(class) = self.own_class() else { return };
        self.verify_names(&class);
        for index in 0..class.declaration.signals.len() {
            self.class_signal(&class, index);
        }
        for (index, declared) in class.declaration.fields.iter().enumerate() {
            let checked = self
                .script_field(&class, index, declared.span)
                .and_then(|field| self.verify_field(field));
            let checked = self.reported(checked);
            self.script(class.module).properties.extend(checked);
        }
        for &def in class.definitions.values() {
            let verified = self.verify_method(&class, def);
            self.reported(verified);
        }
        for &(name, span, _) in &class.declaration.rpcs {
            if !matches!(
                self.class_member(&class, godot_name(&name), true, span),
                Ok(Some(Member::Method(..)))
            ) {
                let methods = class.definitions.values().map(|&def| self.world[def].name.as_str());
                self.report(
                    Diagnostic::error(span, format!("`{name}` is not a method of this script"))
                        .suggesting(&name, methods),
                );
            }
        }
        self.finish_late_calls(&class);
    }

    /// Refuses two members that Godot would know by one name.
    fn verify_names(&mut self, class: &Arc<Class>) {
        let declaration = &class.declaration;
        if let Some((name, span)) = declaration.name.filter(|_| declaration.global)
            && (api::class(&name).is_some() || VariantType::from_name(&name).is_some())
        {
            self.report(
                Diagnostic::error(span, format!("the engine already has a class `{name}`"))
                    .with_help("rename the script"),
            );
        }
        let fields = |class: &Class| {
            class
                .declaration
                .fields
                .iter()
                .map(|field| (field.name, field.span))
                .collect::<Vec<_>>()
        };
        let signals = |class: &Class| {
            class
                .declaration
                .signals
                .iter()
                .map(|signal| (signal.name, signal.span))
                .collect::<Vec<_>>()
        };
        for members in [fields, signals] {
            let inherited = class.lineage().skip(1).flat_map(|base| members(base)).collect();
            self.refuse_repeats(inherited, members(class));
        }
        let functions = self.world[class.module].defs.iter().map(|&def| &self.world[def]);
        let functions = functions
            .filter(|def| def.kind == DefKind::Function)
            .map(|def| (def.name, def.span))
            .collect();
        self.refuse_repeats(vec![], functions);
        for field in &declaration.fields {
            if self.native_class(class.object.class).property(&godot_name(&field.name)).is_some() {
                let message =
                    format!("this hides the property `{}` of `{}`", field.name, class.object.class);
                self.report(Diagnostic::warning(field.span, message).with_help("rename it"));
            }
        }
    }

    fn refuse_repeats(&mut self, inherited: Vec<(Name, Span)>, own: Vec<(Name, Span)>) {
        let mut seen: FxHashMap<Name, (Name, Span)> =
            inherited.into_iter().map(|member| (godot_name(&member.0), member)).collect();
        for (name, span) in own {
            if let Some((first, at)) = seen.insert(godot_name(&name), (name, span)) {
                let message = match first == name {
                    true => format!("`{name}` is defined twice"),
                    false => format!("`{name}` and `{first}` are one name to Godot"),
                };
                self.report(
                    Diagnostic::error(span, message)
                        .with_note(at, "first defined here")
                        .with_help("rename one of them"),
                );
            }
        }
    }

    fn verify_method(&mut self, class: &Arc<Class>, def: DefId) -> Res<()> {
        let Some(signature) =
            (self.world[def].kind == DefKind::Function).then(|| self.signature(def)).flatten()
        else {
            return Ok(());
        };
        let (name, span) = (self.world[def].name, self.world[def].span);
        if let Some((_, base)) = self.overridden(class, def) {
            let Some(inherited) = self.signature(base) else { return Ok(()) };
            let fault = |message: String| {
                Diagnostic::error(span, message)
                    .with_note(self.world[base].span, "the method that it overrides")
            };
            if !self.is_method(def) || !signature.generics.is_empty() {
                return Err(fault(format!(
                    "only a plain method inside `defgodot-script` can override `{name}`"
                )));
            }
            let is_sound = !signature
                .types()
                .chain(inherited.types())
                .any(|ty| self.type_holds(ty, Ty::ERROR));
            if is_sound && !signature.types().eq(inherited.types()) {
                let (params, result) = (
                    inherited.parameter_texts(self.types).join(" "),
                    self.types.display(inherited.result),
                );
                return Err(fault(format!(
                    "`{name}` must have the types of the method that it overrides"
                ))
                .with_help(format!("write `[{params}] : {result}`")));
            }
        }
        let Some((given, _)) =
            hook_signature(self.native_class(class.object.class), &godot_name(&name))
        else {
            return Ok(());
        };
        let given: Vec<Ty> = given.into_iter().map(|ty| self.script_type(ty)).collect();
        let counts = (signature.required()..=signature.params.len()).contains(&given.len());
        if counts
            && given
                .iter()
                .zip(&signature.params)
                .all(|(&ty, param)| self.try_coerce(zero_bits(ty, span), param.ty).is_ok())
        {
            return Ok(());
        }
        let shown: Vec<String> = given.iter().map(|&ty| self.show(ty)).collect();
        Err(Diagnostic::error(
            span,
            format!(
                "the engine calls `{name}` with {}: `[{}]`",
                counted(given.len(), "argument"),
                shown.join(" ")
            ),
        ))
    }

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
        let ty = match exported {
            true => self.saved_type(field.ty).map_err(|cause| {
                Diagnostic::error(span, cause).with_help("make it one of the `:fields`")
            })?,
            false => self.crossing_type(field.ty),
        };
        let (mut default, mut is_zero) = (None, false);
        let initialiser = self.field_function(&field, None, |ck, mut args| {
            let value = ck.first_value(&field, false);
            is_zero = matches!(value.kind, ExprKind::Intrinsic(Intrinsic::Zero, _));
            default = ck.constant_value(&value).filter(|_| exported || !ck.is_opaque(field.ty));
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
        let (outer, is_raw) = (self.script_type(ty), self.exact_type(field.ty) == Some(ty));
        let getter = (declared.getter.is_some() || !is_raw).then(|| {
            self.field_function(&field, None, |ck, mut args| {
                let value =
                    ck.instance_place(vec![], args.remove(0), &field, false, span)?.into_value();
                if exported { ck.stored_copy(value) } else { Ok(ck.crossing(value)) }
            })
        });
        let setter = (declared.setter.is_some() || !is_raw).then(|| {
            self.field_function(&field, Some(outer), |ck, mut args| {
                let value = if exported {
                    ck.restored(args.remove(1), field.ty)?
                } else {
                    ck.unpack(args.remove(1), field.ty)
                };
                let Place { setup, read, store } =
                    ck.instance_place(vec![], args.remove(0), &field, false, span)?;
                Ok(after(setup, store.write(read, value, span)?))
            })
        });
        let own = match &declared.hint {
            Some((option, value)) if *option != "storage" && exported => {
                Some(Hint::from_option(*option, value, ty)?)
            }
            _ => declared.ty.as_ref().and_then(|written| self.enum_hint(written)),
        };
        let hint = Hint::complete(own, ty, &|class| self.native_class(class));
        Ok(CheckedField {
            ty,
            hint,
            default,
            initialiser: (!is_zero).then_some(initialiser),
            onready,
            getter,
            setter,
            field,
        })
    }

    /// The choices of a type written as an enum, or as a container of one.
    fn enum_hint(&mut self, written: &Form) -> Option<Hint> {
        if let Some([_, .., element]) = written.as_list() {
            return self.enum_hint(element);
        }
        let name = written.as_symbol()?;
        let own = self.lookup_own(Namespace::Type, name).or_else(|| {
            let (class, rest) = self.script_prefix(name, written.span).ok()??;
            class.lineage().find_map(|level| self.exported(level.module, Namespace::Type, rest))
        });
        match own {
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

    pub(super) fn enum_members(&self, def: DefId) -> Vec<(Name, i64)> {
        let members = self.world[def].children.iter().copied().map(|member| &self.world[member]);
        members
            .filter_map(|member| {
                if let DefKind::Constant(value) = member.kind {
                    Some((member.name, value))
                } else {
                    None
                }
            })
            .collect()
    }
}
