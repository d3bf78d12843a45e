//! One enum used for another. To the checker each is an `int`, so the enum of a value is read from
//! how it is written: as a member's name, or as something that was declared with the enum's name.

use rustc_hash::FxHashMap;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::{DefId, ModuleId, Namespace};
use turmeric_engine_api::{Action, HostOp, api};
use turmeric_godot_types::{EnumOutline, Outlines};
use turmeric_ir::{Expr, ExprKind, Function, Intrinsic, Literal, LocalId, Ty};
use turmeric_syntax::{Diagnostic, FormKind, Name, Span, is_symbol_char};

use crate::codes::MIXED_ENUMS;
use crate::source::{Source, core_of, forms_down_to, walk};
use crate::wording::listing;

pub(super) fn check(
    ck: &mut Checker,
    source: &Source,
    def: Option<DefId>,
    function: &Function,
    found: &mut Vec<Diagnostic>,
) {
    let mut enums = Enums { ck, source, def, function, bound: FxHashMap::default(), found };
    walk(&function.body, &mut |expr| enums.visit(expr));
    if function.result == Ty::INT
        && let Some(result) = def.and_then(|def| enums.result_of(def))
    {
        enums.expect(&result, &function.body);
    }
}

struct Enums<'a, 'c> {
    ck: &'a mut Checker<'c>,
    source: &'a Source,
    def: Option<DefId>,
    function: &'a Function,
    /// The enum of each variable that has no written type, and holds a member for good.
    bound: FxHashMap<LocalId, EnumOutline>,
    found: &'a mut Vec<Diagnostic>,
}

impl Enums<'_, '_> {
    fn visit(&mut self, expr: &Expr) {
        let has_int = |args: &[Expr]| args.iter().any(|arg| arg.ty == Ty::INT);
        match &expr.kind {
            ExprKind::Let(local, value) if value.ty == Ty::INT => {
                let declared = &self.function.locals[local.0 as usize];
                match self
                    .declared(self.source.module, declared.span)
                    .filter(|_| !declared.name.is_empty())
                {
                    Some(wanted) => self.expect(&wanted, value),
                    None if !declared.mutable => {
                        let own = self.enum_of(value);
                        self.bound.extend(own.map(|own| (*local, own)));
                    }
                    None => {}
                }
            }
            ExprKind::Assign(place, value) if value.ty == Ty::INT => {
                self.enum_of(place).into_iter().for_each(|wanted| self.expect(&wanted, value))
            }
            ExprKind::Intrinsic(Intrinsic::Eq | Intrinsic::Ne, operands)
                if let [left, right] = &operands[..] =>
            {
                if let Some(wanted) = self.enum_of(left) {
                    self.expect_member(&wanted, right.span, right);
                }
            }
            ExprKind::Match(subject, _) if subject.ty == Ty::INT => {
                _ = self.patterns(expr.span, subject)
            }
            ExprKind::Call(callee, args) if has_int(args) => self.call(callee.id.into(), args),
            ExprKind::CallSlot(_, args) if has_int(args) => {
                let method = self.ck.method_called_at(self.source.module, expr.span);
                method.into_iter().for_each(|method| self.call(method, args));
            }
            ExprKind::Host(_, args) if has_int(args) => {
                let params = self.engine_method(expr).map_or(&[][..], |method| &method.params);
                for (param, arg) in params.iter().rev().zip(args.iter().rev()) {
                    let wanted = param
                        .enumeration
                        .and_then(|name| EnumOutline::native(self.ck.engine_api(), name));
                    wanted
                        .into_iter()
                        .for_each(|wanted| self.expect_member(&wanted, arg.span, arg));
                }
            }
            _ => {}
        }
    }

    fn engine_method(&self, expr: &Expr) -> Option<&'static api::Method> {
        let ExprKind::Host(number, _) = expr.kind else { return None };
        let Action::Method { class, name, hash, .. } = HostOp::by_number(number)?.action else {
            return None;
        };
        self.ck.engine_api().class(&class)?.method(&name).filter(|method| method.hash == hash)
    }

    /// A method's instance comes before the arguments.
    fn call(&mut self, def: DefId, args: &[Expr]) {
        let called = self.ck.world.peek(def);
        let (module, turmeric_compiler::world::Info::Function(signature)) =
            (called.module, called.info.clone())
        else {
            return;
        };
        for (param, arg) in signature.params.iter().rev().zip(args.iter().rev()) {
            if module != ModuleId::LIBRARY
                && param.ty == Ty::INT
                && let Some(wanted) = self.declared(module, param.span)
            {
                self.expect(&wanted, arg);
            }
        }
    }

    fn patterns(&mut self, span: Span, subject: &Expr) -> Option<()> {
        let (wanted, whole) = (self.enum_of(subject)?, self.ck.world.peek(self.def?).form.clone());
        let (_, parts) =
            forms_down_to(&whole, span)?.pop()?.as_call().filter(|(head, _)| *head == "match")?;
        // A guard would shift the pairs.
        let is_plain = !parts.iter().any(|part| part.is_symbol("when") || part.is_keyword("when"));
        for pattern in parts.iter().skip(1).step_by(2).filter(|_| is_plain) {
            self.expect_member(&wanted, pattern.span, &Expr::int(0, pattern.span));
        }
        None
    }

    /// The enum that is written as the type of the name at a span.
    fn declared(&mut self, module: ModuleId, name: Span) -> Option<EnumOutline> {
        let after = self.ck.world.files.get(name.file).text.get(name.end as usize..)?;
        let written = after
            .trim_start()
            .strip_prefix(':')?
            .trim_start()
            .split(|it| !is_symbol_char(it))
            .next()?;
        let written = Name::from_existing(written).filter(|it| it.contains(char::is_uppercase))?;
        self.ck.enum_named(module, written, Namespace::Type)
    }

    fn result_of(&mut self, def: DefId) -> Option<EnumOutline> {
        let def = self.ck.world.peek(def);
        let mut pairs = def.form.children().windows(2);
        let params = pairs.find(|pair| {
            pair[0].as_vector().is_some() && matches!(pair[1].kind, FormKind::Annotation(_))
        })?[0]
            .span;
        self.declared(Some(def.module).filter(|&it| it != ModuleId::LIBRARY)?, params)
    }

    fn enum_of(&mut self, expr: &Expr) -> Option<EnumOutline> {
        let (expr, module) =
            (Some(core_of(expr)).filter(|it| it.ty == Ty::INT)?, self.source.module);
        match &expr.kind {
            ExprKind::Literal(_) => {
                let name = Name::from_existing(self.source.text_at(expr.span))?;
                self.ck.enum_named(
                    module,
                    Some(name).filter(|it| it.starts_with(char::is_alphabetic))?,
                    Namespace::Value,
                )
            }
            ExprKind::Local(local) => {
                let declared = &self.function.locals[local.0 as usize];
                let written =
                    self.declared(module, declared.span).filter(|_| !declared.name.is_empty());
                written.or_else(|| self.bound.get(local).cloned())
            }
            ExprKind::State { instance, slot }
                if self.ck.is_own_instance(self.function, instance) =>
            {
                let field = self.source.fields.get(slot)?;
                self.declared(field.module, field.span)
            }
            ExprKind::Call(callee, _) => self.result_of(callee.id.into()),
            ExprKind::CallSlot(..) => {
                self.ck.method_called_at(module, expr.span).and_then(|it| self.result_of(it))
            }
            _ => EnumOutline::native(self.ck.engine_api(), self.engine_method(expr)?.result_enum?),
        }
    }

    /// Each value that an expression may give must be of the enum.
    fn expect(&mut self, wanted: &EnumOutline, value: &Expr) {
        let value = core_of(value);
        match &value.kind {
            ExprKind::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|it| self.expect(wanted, it))
            }
            ExprKind::Match(_, arms) => arms.iter().for_each(|arm| self.expect(wanted, &arm.body)),
            // A sum of members may be meant as flags, and a negative number as none.
            &ExprKind::Literal(Literal::Int(number))
                if self.source.text_at(value.span).starts_with(|it: char| it.is_ascii_digit())
                    && number & !wanted.members.iter().fold(0, |all, (_, member)| all | member)
                        != 0 =>
            {
                self.warn(
                    wanted,
                    value.span,
                    format!("`{}` has no member with the value {number}", wanted.name),
                )
            }
            _ => self.expect_member(wanted, value.span, value),
        }
    }

    fn expect_member(&mut self, wanted: &EnumOutline, span: Span, value: &Expr) {
        let written = self.source.text_at(span);
        if let Some(found) = self.enum_of(value)
            && found != *wanted
            // Two classes of the engine may have members of one name.
            && !wanted.members.iter().any(|(member, _)| *member == written)
        {
            self.warn(
                wanted,
                span,
                format!("this is a `{}`, where a `{}` is wanted", found.name, wanted.name),
            );
        }
    }

    fn warn(&mut self, wanted: &EnumOutline, span: Span, message: String) {
        let help = format!(
            "`{}` has {}",
            wanted.name,
            listing(wanted.members.iter().map(|(name, _)| name))
        );
        self.found.push(Diagnostic::warning(MIXED_ENUMS, span, message).with_help(help));
    }
}
