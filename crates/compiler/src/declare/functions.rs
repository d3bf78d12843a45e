//! Working out the signature and the body of a function, each at most once.

use std::sync::Arc;

use turmeric_ir::{Callee, Expr, ExprKind, Function, LocalId, Ty};
use turmeric_syntax::{Form, Name, Span};

use super::header::{Header, header};
use super::signature::{Param, Signature};
use super::top_level::named_parts;
use crate::check::body::{FrameKind, Unknowns, after};
use crate::checker::{Checker, Res};
use crate::database::{Fact, Role};
use crate::world::{DefId, DefKind, Info, ModuleId};

/// The header of a `defn`, a built-in, or a method with or without `defn` before its name.
pub fn header_of(form: &Form, kind: DefKind) -> Res<Header<'_>> {
    let is_method = matches!(kind, DefKind::Method | DefKind::InstanceMethod(_));
    let rest = match form.as_call() {
        Some((head, rest)) if is_method && head != "defn" => rest,
        _ => {
            let (marks, _, rest) = named_parts(form)?;
            marks.check()?;
            rest
        }
    };
    header(rest, form.span, matches!(kind, DefKind::Function | DefKind::InstanceMethod(_)))
}

impl Checker<'_> {
    /// A function's signature. If part of it is not written, this checks the body to learn it.
    pub fn signature(&mut self, def: DefId) -> Option<Arc<Signature>> {
        if matches!(self.world[def].info, Info::Pending) {
            match (self.world[def].kind, self.world[def].parent) {
                (DefKind::Constructor(_), Some(data)) => drop(self.data(data)),
                _ => self.elaborate(def, false),
            }
        }
        if self.world[def].busy {
            self.body.def.into_iter().chain([def]).for_each(|def| self.world[def].recursive = true);
        }
        if let Info::Function(signature) = &self.world[def].info {
            Some(signature.clone())
        } else {
            None
        }
    }

    /// A function's typed tree, or `None` if it has no body or could not be read.
    pub fn function_body(&mut self, def: DefId) -> Option<Arc<Function>> {
        let known = &self.world[def];
        self.world.note(known.module, Fact::Body(def));
        if known.body.is_none() && known.kind == DefKind::Made {
            self.platform.write_late_function(self, def);
        } else if known.body.is_none() && !known.busy && !matches!(known.info, Info::Failed) {
            self.elaborate(def, true);
        }
        self.world[def].body.clone()
    }

    fn elaborate(&mut self, def: DefId, with_body: bool) {
        self.within_def(def, |ck| {
            let result = ck.try_elaborate(def, with_body);
            ck.world[def].busy = false;
            if ck.reported(result).is_none() {
                ck.world[def].info = Info::Failed;
            }
        });
    }

    fn try_elaborate(&mut self, def: DefId, with_body: bool) -> Res<()> {
        let (form, kind) = (self.world[def].form.clone(), self.world[def].kind);
        self.step(form.span)?;
        let header = header_of(&form, kind)?;
        let signature = match std::mem::replace(&mut self.world[def].info, Info::Failed) {
            Info::Function(known) => known,
            _ => Arc::new(match kind {
                DefKind::Method => self.method_signature(def, &header)?,
                DefKind::InstanceMethod(method) => self.instance_signature(def, method, &header)?,
                _ => self.read_signature(&header, |ck, index| {
                    ck.platform.unwritten_type(ck, def, index).unwrap_or_else(|| ck.fresh())
                })?,
            }),
        };
        self.solve_pending();
        let signature = signature.map_types(|ty| self.resolve(ty));
        let inferred = signature.types().any(|ty| self.has_unknowns(ty));
        let has_body = match kind {
            DefKind::Method => !header.body.is_empty(),
            _ => matches!(kind, DefKind::Function | DefKind::InstanceMethod(_)),
        };
        if has_body && (with_body || inferred) {
            self.world[def].info = Info::Function(signature.clone().into());
            self.check_function(def, &header, &signature)
        } else {
            self.finish_obligations();
            self.world[def].info = Info::Function(signature.map_types(|ty| self.settle(ty)).into());
            Ok(())
        }
    }

    fn check_function(&mut self, def: DefId, header: &Header, signature: &Signature) -> Res<()> {
        let span = self.world[def].form.span;
        self.world[def].busy = true;
        self.body.generics = signature.generics.clone();
        self.body.givens = signature.constraints.clone();
        self.body.unknowns = Unknowns::Inferred;
        self.body.extent = span;
        self.name_associated_types(def);
        let mut params = self.platform.enter_function(self, def);
        for param in &signature.params {
            if let Some(default) = &param.default {
                self.check(default, param.ty);
            }
        }
        let types: Vec<Ty> = signature.params.iter().map(|param| param.ty).collect();
        let (declared, mut body, signature) =
            self.platform.definition_body(self, def, header, signature);
        let signature = &signature;
        if matches!(self.world[def].kind, DefKind::InstanceMethod(_)) {
            body = self.with_class_refinements(signature, &declared, body);
        }
        if let Some(disarm) = self.disarming(def, &declared, signature.result) {
            body = after(vec![disarm], body);
        }
        params.extend(declared);
        if body.ty == Ty::NEVER && !self.world[def].recursive && self.is_unknown(signature.result) {
            // A script's method may return after all: as a task, in a subclass or after a reload.
            let result = if self.is_method(def) { Ty::NIL } else { Ty::NEVER };
            self.unify(signature.result, result);
        }

        // A parameter that nothing has pinned down takes any type, unless the function recurs:
        // its calls of itself have already been checked without type arguments for those.
        let generic = !self.world[def].recursive
            && self.world[def].kind == DefKind::Function
            && self.platform.may_generalise(self, def);
        if generic {
            self.generalise(&types);
        }
        let function = self.finish_function(def, params, body, signature.result);
        let mut signature = signature.map_types(|ty| self.settle(ty));
        signature.generics = self.body.generics.clone();
        signature.constraints = self.body.givens.clone();
        self.world[def].info = Info::Function(signature.into());
        self.world[def].body = Some(function.into());
        Ok(())
    }

    /// Holds an instance's method to the refinements that its class writes.
    fn with_class_refinements(
        &mut self,
        class: &Signature,
        params: &[LocalId],
        mut body: Expr,
    ) -> Expr {
        let (span, mut checks) = (body.span, vec![]);
        let args = params.iter().map(|&param| self.read(param, self.local(param).span)).collect();
        self.enforce_each(&class.params, args, None, &mut checks);
        if let Some(refinement) = class.result_refinement.as_deref() {
            // As a function of its own, so that the check follows a `return` too.
            let ty = self.types.function(&[], class.result);
            let inner = Expr::new(ExprKind::Lambda(vec![], body.into()), ty, span);
            let value = Expr::new(ExprKind::CallValue(inner.into(), vec![]), class.result, span);
            let names = class.params.iter().map(|param| param.name).zip(params.iter().copied());
            body = self.enforce(value, Some(refinement), &Vec::from_iter(names));
        }
        after(checks, body)
    }

    /// Settles every type in the current body and packs it up.
    pub fn finish_function(
        &mut self,
        def: DefId,
        params: Vec<LocalId>,
        mut body: Expr,
        result: Ty,
    ) -> Function {
        self.finish_obligations();
        self.settle_tree(&mut body);
        self.note_body();
        self.platform.finish_body(self, &mut body);
        self.hold_owners(&mut body);
        let mut locals = std::mem::take(&mut self.body.locals);
        locals.iter_mut().for_each(|local| local.ty = self.settle(local.ty));
        let result = self.settle(result);
        let (name, span) = (self.world[def].name, self.world[def].form.span);
        let library = self.world[def].module == ModuleId::LIBRARY;
        Function { id: def.into(), name, span, params, result, locals, body, library }
    }

    /// Writes a function into a module. `build` runs on a fresh body, in which it makes the
    /// parameters, and gives them with the expression whose value is the result.
    pub fn make_function(
        &mut self,
        module: ModuleId,
        name: impl Into<Name>,
        span: Span,
        build: impl FnOnce(&mut Self) -> Res<(Vec<LocalId>, Expr)>,
    ) -> DefId {
        self.make_function_for(None, module, name, span, build)
    }

    /// The same. With a role, other modules can name it without resting on all of its module.
    pub(crate) fn make_function_for(
        &mut self,
        role: Option<Role>,
        module: ModuleId,
        name: impl Into<Name>,
        span: Span,
        build: impl FnOnce(&mut Self) -> Res<(Vec<LocalId>, Expr)>,
    ) -> DefId {
        self.within(module, |ck| {
            let def = ck.new_function(name.into(), span, role);
            ck.body.def = Some(def);
            ck.body.unknowns = Unknowns::Inferred;
            ck.body.extent = span;
            let (params, body) = match ck.in_frame(FrameKind::TopLevel, Ty::NIL, build) {
                Ok(built) => built,
                Err(fault) => (vec![], ck.fail(fault)),
            };
            let result = body.ty;
            let function = ck.finish_function(def, params, body, result);
            let param = |id: &LocalId| {
                let local = &function.locals[id.0 as usize];
                Param::new(local.name, local.ty, local.span)
            };
            let params = function.params.iter().map(param).collect();
            let generics = ck.body.generics.clone();
            let signature = Signature { generics, params, ..Signature::new(function.result) };
            ck.world[def].info = Info::Function(signature.into());
            ck.world[def].body = Some(function.into());
            def
        })
    }

    /// Whether a function takes an instance before its own parameters.
    pub fn is_method(&self, def: DefId) -> bool {
        self.world[def].owner.is_some()
    }

    /// Marks a function that the compiler wrote, so that errors are reported at its caller.
    pub fn hidden(&mut self, made: DefId) -> DefId {
        self.world[made]
            .body
            .iter_mut()
            .for_each(|function| Arc::make_mut(function).library = true);
        made
    }

    /// A call of a function that has no type parameters, with arguments that already fit.
    pub fn call_plain(&mut self, def: DefId, args: Vec<Expr>, span: Span) -> Expr {
        let result = self.signature(def).map_or(Ty::ERROR, |signature| signature.result);
        Expr::new(ExprKind::Call(Callee { id: def.into(), type_args: vec![] }, args), result, span)
    }

    /// The functions of a checked module that need no type arguments.
    pub(crate) fn concrete_functions(&mut self, module: ModuleId) -> Vec<DefId> {
        let is_concrete = |def: &DefId| {
            let def = &self.world[*def];
            let plain = matches!(&def.info, Info::Function(found) if found.generics.is_empty());
            plain && def.body.is_some()
        };
        self.world[module].defs.iter().copied().filter(is_concrete).collect()
    }
}
