//! Code that shows a value to a debugger, made when the game stops.
//!
//! `std/godot/viewing.tur` builds the trees. This supplies its class `Unfold*` for the types that
//! it has no instance of its own for.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::world::{DefId, DefKind, Module};
use turmeric_compiler::{Compiler, Outcome, Program, Sources};
use turmeric_engine_api::{Action, EngineType, ObjectType};
use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, LocalId, Pattern, Repr, Ty, TyKind};
use turmeric_syntax::{Name, Span};

use crate::prelude::*;

/// Compiles the code that shows values to a debugger. The compiler must have been made for [`crate::Godot`].
#[ext(Viewers)]
pub impl Compiler {
    /// A function from the type with this number to a `Variant`: an engine value as itself, a
    /// script instance as its owner, and any other as a tree.
    fn compile_viewer(&mut self, sources: &dyn Sources, type_number: u32) -> Outcome<Program> {
        let Some(ty) = self.types().by_number(type_number) else {
            return Outcome { value: None, diagnostics: vec![] };
        };
        self.run(sources, |ck| {
            ck.viewer_program(|ck, span| {
                let value = ck.temporary(ty, false, span);
                Ok((vec![value], ck.viewed(ck.read(value, span))?))
            })
        })
    }

    /// The stored top-level definitions of a file, each with a number that changes with its type.
    fn globals_of(&mut self, sources: &dyn Sources, path: &str) -> Vec<(Name, u32)> {
        self.run(sources, |ck| {
            let globals = ck.stored_globals(path);
            globals.into_iter().map(|(def, number)| (ck.world[def].name, number)).collect()
        })
    }

    /// A function that shows one of those as it is now, and runs none of the script's code to set it.
    fn compile_global_viewer(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        number: u32,
    ) -> Outcome<Program> {
        self.run(sources, |ck| {
            let found = ck.stored_globals(path).into_iter().find(|&(_, known)| known == number);
            let Some(value) = found.and_then(|(def, _)| ck.peek_global(def)) else {
                return Outcome { value: None, diagnostics: vec![] };
            };
            ck.viewer_program(|ck, _| Ok((vec![], ck.viewed(value)?)))
        })
    }
}

#[ext(ViewerExt)]
pub(crate) impl Checker<'_> {
    /// A program of one function, in a module of its own.
    fn viewer_program(
        &mut self,
        body: impl FnOnce(&mut Self, Span) -> Res<(Vec<LocalId>, Expr)>,
    ) -> Outcome<Program> {
        let module = self.world.add_module(Module::new("viewer".into(), "viewer".into()));
        self.within(module, |ck| ck.read_file("viewer", ""));
        let span = self.start_of(module);
        let viewer = self.make_function(module, "view", span, |ck| body(ck, span));
        let outcome = self.generate(module, &[viewer]);
        self.forget(module);
        outcome.map(|code| Program { unit: code.unit, entry: code.roots[0] })
    }

    /// Prints a value, and gives it as the debugger's tree.
    fn printed_and_viewed(&mut self, value: Expr, ty: Ty) -> Res<Expr> {
        let span = value.span;
        if [Ty::NIL, Ty::NEVER, Ty::ERROR].contains(&ty) {
            return Ok(self.pack_variant(after(vec![value], Expr::nil(span))));
        }
        let local = self.temporary(ty, false, span);
        let steps = vec![Expr::bind(local, value), self.printed(self.read(local, span), ty)?];
        let tree = self.helper("view-tree*", [self.read(local, span)], span);
        Ok(after(steps, tree))
    }

    fn stored_globals(&mut self, path: &str) -> Vec<(DefId, u32)> {
        let modules = self.world.readers(path.into());
        let defs = modules.first().map(|&module| self.world[module].defs.clone());
        let stored = |def: DefId| {
            let global = (self.world[def].kind == DefKind::Global).then(|| self.global(def))??;
            global.is_stored().then_some((def, global.id.0))
        };
        defs.into_iter().flatten().filter_map(stored).collect()
    }

    /// A value as the Variant that the editor is sent.
    fn viewed(&mut self, value: Expr) -> Res<Expr> {
        let span = value.span;
        match self.engine_value(value) {
            Ok(plain) => Ok(plain),
            Err(own) => self.call_library("view-tree*", vec![Arg::Done(own)], span),
        }
    }

    /// A value as a Variant if the engine can show all of it. Otherwise it is given back.
    fn engine_value(&mut self, value: Expr) -> Result<Expr, Expr> {
        let (ty, span) = (value.ty, value.span);
        let holds_opaque = self
            .container(ty)
            .is_some_and(|found| self.is_opaque(found.key) || self.is_opaque(found.element));
        match self.exact_type(ty) {
            Some(EngineType::Instance) => {
                let object: Ty = self.object_type(ObjectType::native("Object"));
                let owner = self.host(Action::Owner, vec![value], object, span);
                Ok(self.pack_variant(owner))
            }
            Some(_) if !holds_opaque => Ok(self.pack_variant(value)),
            None if self.types.as_num(ty).is_some() => Ok(self.pack_variant(value)),
            _ => Err(value),
        }
    }

    /// The method of `Unfold*` at a concrete type.
    fn unfolder(&mut self, ty: Ty, span: Span) -> DefId {
        self.make_function(self.body.module, "view", span, |ck| {
            let value = ck.temporary(ty, false, span);
            Ok((vec![value], ck.unfolding(ck.read(value, span))?))
        })
    }

    fn unfolding(&mut self, value: Expr) -> Res<Expr> {
        let (ty, span) = (value.ty, value.span);
        let value = match self.engine_value(value) {
            Ok(plain) => return Ok(self.helper("variant-view*", [plain], span)),
            Err(own) => own,
        };
        if let Some(container) = self.container(ty) {
            let view = if container.is_keyed() { "dictionary-view*" } else { "array-view*" };
            return Ok(self.helper(view, [value], span));
        }
        let def = self.types.as_named(ty).map(|(id, _)| self.types.def(id).clone());
        let is_declared = self.data_of(ty).is_some() && self.library_args(ty, "Char").is_none();
        let mut arms = vec![];
        match (self.types.kind(ty).clone(), def.filter(|_| is_declared)) {
            (TyKind::Union(members), _) => {
                for &member in members.iter() {
                    let local = self.temporary(member, false, span);
                    let body = self.unfolding_later(self.read(local, span));
                    let pattern = Pattern::Holds(member, Pattern::Bind(local).into());
                    arms.push(Arm { pattern, guard: None, body });
                }
            }
            (_, Some(def)) if let Repr::Opaque(_) = def.repr => {
                let base = self.opaque_base_of(ty).unwrap_or(Ty::NIL);
                let inner = apply(Intrinsic::Relabel, value.clone(), base);
                return self.record_view(value, vec![("0".into(), inner)]);
            }
            (_, Some(def)) if !def.variants().is_empty() => {
                for (index, variant) in (0..).zip(def.variants()) {
                    let (mut parts, mut patterns) = (vec![], vec![]);
                    for (field, ty) in variant.fields.iter().zip(self.types.field_types(ty, index))
                    {
                        let local = self.temporary(ty, false, span);
                        let label = field.name.map(|name| name.to_string());
                        let label = label.unwrap_or_else(|| parts.len().to_string());
                        parts.push((label, self.read(local, span)));
                        patterns.push(Pattern::Bind(local));
                    }
                    let body = self.record_view(value.clone(), parts)?;
                    arms.push(Arm {
                        pattern: Pattern::Variant(index, patterns),
                        guard: None,
                        body,
                    });
                }
            }
            _ => {
                let text = self.helper("inspect", [value], span);
                return Ok(self.helper("text-view*", [text], span));
            }
        }
        let view = self.library_type("View*", &[], span)?;
        Ok(Expr::new(ExprKind::Match(value.into(), arms), view, span))
    }

    /// Leaves the choice of an instance until the call is specialised.
    fn unfolding_later(&mut self, value: Expr) -> Expr {
        let span = value.span;
        self.helper("view*", [value], span)
    }

    fn record_view(&mut self, value: Expr, fields: Vec<(String, Expr)>) -> Res<Expr> {
        let span = value.span;
        if fields.is_empty() {
            let text = self.helper("inspect", [value], span);
            return Ok(self.helper("text-view*", [text], span));
        }
        let part = |(label, field): (String, Expr)| {
            self.helper("part*", [Expr::str(&label, span), field], span)
        };
        let parts = fields.into_iter().map(part).collect();
        let parts = self.vector_of(parts, span)?;
        Ok(self.helper("record-view*", [value, parts], span))
    }
}
