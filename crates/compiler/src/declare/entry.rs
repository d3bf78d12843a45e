//! The functions that run a module's top-level forms, a program and an entry of a REPL.

use turmeric_ir::{Expr, ExprKind, Ty};
use turmeric_syntax::{Diagnostic, Span};

use crate::check::call::Arg;
use crate::check::expr::Want;
use crate::checker::{Checker, Res};
use crate::database::Role;
use crate::world::{DefId, DefKind, ModuleId, Namespace, Statement};

/// What stack traces call the top level of a file.
pub(super) const TOP_LEVEL: &str = "<top level>";

impl Checker<'_> {
    /// The start of a module's own file.
    pub fn start_of(&self, module: ModuleId) -> Span {
        Span { file: self.world[module].files[0], start: 0, end: 0 }
    }

    /// Writes the module's `init` and `exit`.
    pub(super) fn make_module_functions(&mut self, module: ModuleId) {
        let (span, statements) = (self.start_of(module), self.world[module].statements.clone());
        let init = self.make_function_for(Some(Role::TopLevel), module, TOP_LEVEL, span, |ck| {
            ck.body.macro_homes = ck.world[module].macro_homes.clone();
            ck.body.in_source_order = true;
            Ok((vec![], ck.top_level(span)))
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

    /// Calls that give a checked module's definitions their values and run its statements.
    fn call_init(&mut self, module: ModuleId) -> Vec<Expr> {
        let modules = self.world.closure(module).into_iter();
        let mut functions = Vec::from_iter(modules.filter_map(|it| self.own_preparation(it)));
        functions.extend(self.world[module].init);
        let span = self.start_of(module);
        functions.into_iter().map(|def| self.call_plain(def, vec![], span)).collect()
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
        self.hidden(entry)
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
    pub fn printed(&mut self, mut value: Expr, ty: Ty) -> Res<Expr> {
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
            let mut steps = ck.call_init(module);
            let mut shown = None;
            if let Some(Statement::Run(form)) = last {
                let value = ck.expr(&form, Want::Result);
                ck.finish_obligations();
                let ty = ck.settle(value.ty);
                description = ck.types.display(ty);
                shown = Some((value, ty));
            } else if let Some(symbol) = defined.map(|def| ck.describe(def)) {
                description = match symbol.detail.chars().next() {
                    Some('[') => format!("{} {}", symbol.name, symbol.detail),
                    _ if symbol.detail.starts_with("(def") => symbol.detail,
                    _ => format!("{} : {}", symbol.name, symbol.detail),
                };
            }
            steps.push(ck.platform.entry_result(ck, shown, span)?);
            Ok((vec![], Expr::block(steps, span)))
        });
        (entry, description)
    }
}
