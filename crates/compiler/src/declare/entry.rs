//! The functions that run a module's top-level forms, a program and an entry of a REPL.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::{Diagnostic, Span};

use crate::check::call::Arg;
use crate::check::expr::Want;
use crate::checker::{Checker, Res};
use crate::world::{DefId, DefKind, ModuleId, Namespace, Statement};

/// What stack traces call the top level of a file.
const TOP_LEVEL: &str = "<top level>";

impl Checker<'_> {
    /// The start of a module's own file.
    pub(crate) fn start_of(&self, module: ModuleId) -> Span {
        Span { file: self.world[module].files[0], start: 0, end: 0 }
    }

    /// Writes the module's `init` and `exit`.
    pub(super) fn make_module_functions(&mut self, module: ModuleId) {
        let (span, statements) = (self.start_of(module), self.world[module].statements.clone());
        let init = self.make_function(module, TOP_LEVEL, span, |ck| {
            ck.body.macro_homes = ck.world[module].macro_homes.clone();
            ck.body.in_source_order = true;
            let imports = ck.world[module].imports.clone().into_iter();
            let inits: Vec<DefId> = imports.filter_map(|import| ck.world[import].init).collect();
            let mut steps: Vec<Expr> =
                inits.into_iter().map(|init| ck.call_plain(init, vec![], span)).collect();
            steps.extend(statements.iter().filter_map(|statement| ck.statement(statement)));
            Ok((vec![], ck.once_per_version(module, steps, span)))
        });
        self.world[module].init = Some(init);

        let mut deferred = statements;
        deferred.retain(|statement| matches!(statement, Statement::Defer(_)));
        if !deferred.is_empty() {
            let exit = self.make_function(module, TOP_LEVEL, span, |ck| {
                let forms = deferred.into_iter().filter_map(|statement| match statement {
                    Statement::Defer(form) => Some(form),
                    _ => None,
                });
                Ok((vec![], ck.block(&forms.collect::<Vec<_>>(), Want::Discard, span)))
            });
            self.world[module].exit = Some(exit);
        }
    }

    fn statement(&mut self, statement: &Statement) -> Option<Expr> {
        match statement {
            Statement::Initialise(def) => {
                let (global, span) = (self.global(*def)?, self.world[*def].form.span);
                let value = self.call_plain(global.initialiser, vec![], span);
                let target = Expr::new(ExprKind::Global(global.id), value.ty, span);
                (global.constant.is_none() && !global.recomputed)
                    .then(|| Expr::assign(target, value, span))
            }
            Statement::Run(form) => {
                let expr = self.expr(form, Want::Discard);
                self.refuse_unhandled(&expr);
                Some(expr)
            }
            Statement::Defer(_) => None,
        }
    }

    /// Runs `steps` unless this version of the module has run them, through any unit.
    fn once_per_version(&mut self, module: ModuleId, mut steps: Vec<Expr>, span: Span) -> Expr {
        if steps.is_empty() {
            return Expr::nil(span);
        }
        let version = Expr::int(self.world.next_number().into(), span);
        let marker = self.world.global_id(module, TOP_LEVEL.into(), Ty::INT);
        let marker = Expr::new(ExprKind::Global(marker), Ty::INT, span);
        let operands = vec![marker.clone(), version.clone()];
        steps.insert(0, Expr::assign(marker, version, span));
        let is_new = Expr::intrinsic(Intrinsic::Ne, operands, Ty::BOOL, span);
        let steps = Expr::new(ExprKind::Block(steps), Ty::NIL, span);
        Expr::branch(is_new, steps, Expr::nil(span), Ty::NIL, span)
    }

    /// A function that must run before any other code of a module's unit.
    pub(crate) fn preparation(&mut self, module: ModuleId) -> DefId {
        let span = self.start_of(module);
        self.make_function(module, TOP_LEVEL, span, |_| Ok((vec![], Expr::nil(span))))
    }

    fn call_init(&mut self, module: ModuleId) -> Option<Expr> {
        Some(self.call_plain(self.world[module].init?, vec![], self.start_of(module)))
    }

    /// A function that runs a checked module and its `main`, and gives the exit status.
    pub(crate) fn program_entry(&mut self, module: ModuleId) -> DefId {
        let span = self.start_of(module);
        let entry = self.make_function(module, TOP_LEVEL, span, |ck| {
            let mut steps = vec![];
            for module in ck.world.closure(module) {
                let exit = ck.world[module].exit.map(|exit| ck.call_plain(exit, vec![], span));
                steps.extend(
                    exit.map(|call| Expr::new(ExprKind::Defer(call.into()), Ty::NIL, span)),
                );
            }
            steps.extend(ck.call_init(module));
            let status = ck.call_main()?;
            let has_status = status.as_ref().is_some_and(|call| call.ty == Ty::INT);
            steps.extend(status);
            steps.extend((!has_status).then(|| Expr::int(0, span)));
            Ok((vec![], Expr::block(steps, span)))
        });
        // It stands for no line of the script, so stack traces leave it out.
        if let Some(function) = &mut self.world[entry].body {
            std::sync::Arc::make_mut(function).library = true;
        }
        entry
    }

    fn call_main(&mut self) -> Res<Option<Expr>> {
        let main = self.lookup_own(Namespace::Value, "main".into());
        let Some(main) = main.filter(|&def| self.world[def].kind == DefKind::Function) else {
            return Ok(None);
        };
        let span = self.world[main].span;
        if self.signature(main).is_some_and(|signature| signature.required() > 0) {
            return Err(Diagnostic::error(span, "`main` takes no parameters")
                .with_help("the program's arguments are in `*args*`"));
        }
        self.call_def(main, vec![], Want::Infer, span).map(Some)
    }

    /// Prints a value as its `Show` instance has it or, with none, as `inspect` does.
    fn printed(&mut self, mut value: Expr, ty: Ty) -> Res<Expr> {
        let span = value.span;
        if [Ty::NIL, Ty::NEVER].contains(&ty) {
            return Ok(value);
        }
        let show = self.library_def(Namespace::Class, "Show", span)?;
        if !self.has_instance(show, ty, span) {
            value = self.call_library("inspect", vec![Arg::Done(value)], span)?;
        }
        self.call_library("println", vec![Arg::Done(value)], span)
    }

    /// Checks an entry of a REPL. Gives the function that runs it, and its description.
    pub(crate) fn repl_entry(&mut self, module: ModuleId) -> (DefId, String) {
        let statements = &mut self.world[module].statements;
        let last = statements.pop_if(|last| matches!(last, Statement::Run(_)));
        let defined =
            self.world[module].defs.iter().rfind(|&&def| self.world[def].parent.is_none());
        let defined = defined.copied();
        self.check_closure(module);
        let (span, mut description) = (self.start_of(module), String::new());
        let entry = self.make_function(module, TOP_LEVEL, span, |ck| {
            let mut steps = Vec::from_iter(ck.call_init(module));
            if let Some(Statement::Run(form)) = last {
                let value = ck.expr(&form, Want::Result);
                ck.finish_obligations();
                let ty = ck.settle(value.ty);
                description = ck.types.display(ty);
                steps.push(ck.printed(value, ty)?);
            } else if let Some(symbol) = defined.map(|def| ck.describe(def)) {
                description = match symbol.detail.chars().next() {
                    Some('[') => format!("{} {}", symbol.name, symbol.detail),
                    _ if symbol.detail.starts_with("(def") => symbol.detail,
                    _ => format!("{} : {}", symbol.name, symbol.detail),
                };
            }
            steps.push(Expr::int(0, span));
            Ok((vec![], Expr::block(steps, span)))
        });
        (entry, description)
    }
}
