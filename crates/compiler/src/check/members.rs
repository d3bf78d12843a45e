//! Fields: reading them, and building and copying structs.

use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, Pattern, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::body::after;
use super::call::Arg;
use super::coerce::apply;
use super::expr::Want;
use super::forms::Special;
use crate::analysis::{Symbol, SymbolKind};
use crate::checker::{Checker, Res, already_reported, malformed};
use crate::declare::signature::Param;
use crate::world::{DefKind, ModuleId, Namespace};

/// Where a named field lies.
#[derive(Clone, Copy)]
pub struct FieldAt {
    pub variant: u32,
    pub index: u32,
    pub ty: Ty,
}

impl FieldAt {
    pub fn of(self, base: Expr, span: Span) -> Expr {
        let kind = ExprKind::Field { base: base.into(), variant: self.variant, index: self.index };
        Expr::new(kind, self.ty, span)
    }
}

impl Checker<'_> {
    /// `(. value name args...)`, the long spelling of `(.name value args...)`.
    pub(super) fn dot(&mut self, form: Special) -> Res<Expr> {
        let shape = || malformed(form.span, "(. value field)");
        let [receiver, name, rest @ ..] = form.args else { return Err(shape()) };
        let args = [std::slice::from_ref(receiver), rest].concat();
        self.member(name.as_symbol().ok_or_else(shape)?, name.span, &args, form.want, form.span)
    }

    /// `(.name receiver args...)`: a member of a platform's value, a field, or a class's method.
    pub(super) fn member(
        &mut self,
        name: Name,
        head: Span,
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let (receiver, args) =
            args.split_first().ok_or_else(|| malformed(span, &format!("(.{name} value)")))?;
        let receiver = self.infer(receiver);
        let receiver = self.through_borrow(receiver);
        let ty = self.platform.receiver_type(self, receiver.ty, name, head);
        if ty == Ty::ERROR {
            return self.call_value(receiver, Arg::all(args), want, span);
        }
        if self.platform.has_members(self, ty) {
            return self.platform.member(self, receiver, (name, head), args, want, span);
        }
        self.plain_member(receiver, name, head, args, want, span)
    }

    /// A member that owes nothing to the platform.
    pub fn plain_member(
        &mut self,
        receiver: Expr,
        name: Name,
        head: Span,
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let is_method = self.lookup(Namespace::Method, name).is_some();
        if !is_method {
            self.guess_struct(receiver.ty, name, span);
        }
        let receiver = match self.cell_field(receiver.ty) {
            Some(held) if self.field_names(held.ty, 0).contains(&name) => {
                let span = receiver.span;
                self.read_cell(receiver, held, span)?
            }
            _ => receiver,
        };
        if let Some(field) = self.field_at(&receiver, name, head) {
            let value = self.read_field(receiver, field, span);
            return if args.is_empty() {
                Ok(value)
            } else {
                self.call_value(value, Arg::all(args), want, span)
            };
        }
        if !is_method {
            return Err(self.no_field(receiver.ty, name, head));
        }
        let args = std::iter::once(Arg::Done(receiver)).chain(Arg::all(args)).collect();
        self.call_own([self.lookup(Namespace::Method, name), None], head, args, want, span)
    }

    /// Where a `ref` or an `rc` keeps its value.
    pub(super) fn cell_field(&mut self, cell: Ty) -> Option<FieldAt> {
        let cell = self.known(cell);
        let args = ["rc", "ref"].iter().find_map(|name| self.library_args(cell, name))?;
        Some(FieldAt { variant: 0, index: 0, ty: self.known(args[0]) })
    }

    pub(super) fn deref(&mut self, form: Special) -> Res<Expr> {
        let [cell] = form.args else { return Err(malformed(form.span, "(deref cell)")) };
        let cell = self.infer(cell);
        Ok(match self.cell_field(cell.ty) {
            Some(field) => self.read_cell(cell, field, form.span)?,
            None => self.through_borrow(cell),
        })
    }

    fn read_cell(&mut self, cell: Expr, field: FieldAt, span: Span) -> Res<Expr> {
        match self.library_args(cell.ty, "rc") {
            Some(_) => self.call_library("rc-read", vec![Arg::Done(cell)], span),
            None => Ok(field.of(cell, span)),
        }
    }

    /// A `ref` or an `rc` shows the fields of what it holds.
    pub(super) fn through_cell(&mut self, receiver: Expr, name: Name) -> Expr {
        let span = receiver.span;
        match self.cell_field(receiver.ty) {
            Some(held) if self.field_names(held.ty, 0).contains(&name) => held.of(receiver, span),
            _ => receiver,
        }
    }

    /// Takes a value of unknown type for the script's one struct that has this field.
    pub fn guess_struct(&mut self, ty: Ty, name: Name, span: Span) {
        if !self.is_unknown(ty) {
            return;
        }
        let mut owners = vec![];
        for (_, def) in self.visible(Namespace::Type) {
            if self.world[def].kind == DefKind::Data
                && self.world[def].module != ModuleId::LIBRARY
                && let Some(data) = self.data(def)
                && let [variant] = self.types.def(data.id).variants()
                && variant.fields.iter().any(|field| field.name == Some(name))
                && !owners.contains(&data.constructors[0])
            {
                owners.push(data.constructors[0]);
            }
        }
        if let [only] = owners[..]
            && let Ok((signature, _)) = self.instantiate(only, span)
        {
            self.unify(ty, signature.result);
        }
    }

    fn field_names(&mut self, ty: Ty, variant: u32) -> Vec<Name> {
        if self.hides_fields(ty) {
            return vec![];
        }
        let def = self.types.as_named(ty).map(|(id, _)| self.types.def(id));
        let variant = def.and_then(|def| def.variants().get(variant as usize));
        variant
            .iter()
            .flat_map(|found| &found.fields)
            .map(|field| field.name.unwrap_or_default())
            .collect()
    }

    pub(super) fn variant_count(&self, ty: Ty) -> usize {
        self.types.as_named(ty).map_or(0, |(id, _)| self.types.def(id).variants().len())
    }

    /// The variant that a value must be: its type's only one, or the one that an arm has matched.
    fn variant_of(&mut self, value: &Expr) -> Option<u32> {
        let ty = self.shallow(value.ty);
        match value.kind {
            _ if self.variant_count(ty) == 1 => Some(0),
            ExprKind::Local(local) => {
                self.body.matched.iter().rfind(|(known, _)| *known == local).map(|found| found.1)
            }
            _ => None,
        }
    }

    pub(crate) fn field_at(&mut self, base: &Expr, name: Name, span: Span) -> Option<FieldAt> {
        let (owner, variant) = (self.shallow(base.ty), self.variant_of(base)?);
        let index = self.field_names(owner, variant).iter().position(|&field| field == name)?;
        let ty = self.types.field_types(owner, variant)[index];
        if self.analysis.is_some()
            && let Some((_, data)) = self.data_of(owner)
            && let Some(signature) = self.signature(data.constructors[variant as usize])
        {
            self.note_field(span, &Param { ty, ..signature.params[index].clone() });
        }
        Some(FieldAt { variant, index: index as u32, ty })
    }

    /// A sum's field is read by matching, since its variable may have been assigned meanwhile.
    fn read_field(&mut self, base: Expr, field: FieldAt, span: Span) -> Expr {
        let owner = self.shallow(base.ty);
        if self.variant_count(owner) == 1 {
            return self.while_held(base, |base| field.of(base, span));
        }
        let local = self.temporary(field.ty, false, span);
        let mut fields = vec![Pattern::Wildcard; self.field_names(owner, field.variant).len()];
        fields[field.index as usize] = Pattern::Bind(local);
        let arm = Arm {
            pattern: Pattern::Variant(field.variant, fields),
            guard: None,
            body: self.read(local, span),
        };
        Expr::new(ExprKind::Match(base.into(), vec![arm]), field.ty, span)
    }

    pub(crate) fn no_field(&mut self, ty: Ty, name: Name, span: Span) -> Diagnostic {
        let ty = self.shallow(ty);
        if ty == Ty::ERROR {
            return already_reported(span);
        }
        if self.is_unknown(ty) {
            return Diagnostic::error(
                span,
                format!("cannot tell which type this `{name}` belongs to"),
            )
            .with_help("write the value's type where it is bound, as in `[p : Point]`");
        }
        let fault = Diagnostic::error(span, format!("`{}` has no field `{name}`", self.show(ty)));
        let names = self.field_names(ty, 0);
        self.note_members(name, span, |ck| {
            let fields = names.iter().zip(ck.types.field_types(ty, 0));
            let fields =
                fields.map(|(&name, ty)| Symbol::new(name, SymbolKind::Field, ck.show(ty)));
            let fields: Vec<Symbol> = fields.collect();
            if ck.variant_count(ty) == 1 { fields } else { vec![] }
        });
        let is_vector = self.library_args(ty, "Vec").is_some();
        match self.variant_count(ty) {
            2.. => fault.with_help("it has several variants: take it apart with `match`"),
            _ if self.lookup(Namespace::Value, name).is_some() => {
                fault.with_help(format!("to call the function, write `({name} ...)`"))
            }
            0 if matches!(self.types.kind(ty), TyKind::Fn(..)) => {
                fault.with_help("this is a function; is an argument missing?")
            }
            0 if is_vector => {
                fault.with_help("a `Vec` has functions, such as `len`, `at` and `vec-push!`")
            }
            1 if !names.is_empty() => {
                let all: Vec<&str> = names.iter().map(Name::as_str).collect();
                fault
                    .with_help(format!("its fields are `{}`", all.join("`, `")))
                    .suggesting(&name, all)
            }
            _ => fault,
        }
    }

    pub(super) fn make_struct(&mut self, form: Special) -> Res<Expr> {
        let shape = || malformed(form.span, "(make-struct Name fields...)");
        let (name, fields) = form.args.split_first().ok_or_else(shape)?;
        let def = self.constructor(name.as_symbol().ok_or_else(shape)?, name.span)?;
        self.call_def(def, Arg::all(fields), form.want, form.span)
    }

    /// `(with value [field new ...])`: a copy with some fields changed.
    pub(super) fn with(&mut self, form: Special) -> Res<Expr> {
        let ([base, changes], span) = (form.args, form.span) else {
            return Err(malformed(form.span, "(with value [field new-value ...])"));
        };
        let (base, mut setup) = (self.infer(base), vec![]);
        let changes = self.bindings(changes)?;
        let mut changed = vec![];
        for change in &changes {
            let (name, at) = (change.name()?, change.target.span);
            self.guess_struct(base.ty, name, at);
            let field =
                self.field_at(&base, name, at).ok_or_else(|| self.no_field(base.ty, name, at))?;
            if changed.iter().any(|earlier: &FieldAt| earlier.index == field.index) {
                return Err(Diagnostic::error(at, format!("the field `{name}` is given twice")));
            }
            changed.push(field);
        }
        let Some(variant) = changed.first().map(|field| field.variant) else { return Ok(base) };
        let (ty, base) = (self.shallow(base.ty), self.hoist(base, &mut setup));
        let mut fields = vec![];
        for (index, ty) in self.types.field_types(ty, variant).into_iter().enumerate() {
            fields.push(self.read_field(
                base.clone(),
                FieldAt { variant, index: index as u32, ty },
                span,
            ));
        }
        for (change, field) in changes.iter().zip(&changed) {
            let value = self.restated(change, field.ty);
            fields[field.index as usize] = self.hoist(value, &mut setup);
        }
        if let Some(params) = self.refined_fields(ty, variant) {
            let changed = Vec::from_iter(changed.iter().map(|field| field.index));
            fields = self.enforce_each(&params, fields, Some(&changed), &mut setup);
        }
        let copy = Expr::new(ExprKind::Construct(variant, fields), ty, span);
        Ok(after(setup, self.in_place_of(copy, base)))
    }

    /// A new value of a declared type, from every field of one of its variants.
    pub(crate) fn construct(
        &mut self,
        variant: u32,
        mut fields: Vec<Expr>,
        ty: Ty,
        span: Span,
    ) -> Expr {
        let mut setup = vec![];
        if let Some(params) = self.refined_fields(ty, variant) {
            fields = self.enforce_each(&params, fields, None, &mut setup);
        }
        // Only a GADT stores a field under another type than its constructor takes.
        for (field, stored) in fields.iter_mut().zip(self.types.field_types(ty, variant)) {
            if field.ty != Ty::NEVER && self.resolve(field.ty) != stored {
                let change = if stored == Ty::ANY { Intrinsic::ToAny } else { Intrinsic::Relabel };
                *field = apply(change, std::mem::replace(field, Expr::nil(span)), stored);
            }
        }
        let value = Expr::new(ExprKind::Construct(variant, fields), ty, span);
        after(setup, self.owned(value))
    }
}
