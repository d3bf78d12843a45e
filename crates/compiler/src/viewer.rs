//! Code that shows a value to a debugger, made when the game stops.

use turmeric_engine_api::{Action, EngineType, ObjectType};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::Span;

use crate::check::call::Arg;
use crate::checker::{Checker, Res};
use crate::world::Module;
use crate::{Compiler, Outcome, Program, Sources};

impl Compiler {
    /// A function from the type with this number to a `Variant`: an engine value as itself, a
    /// script instance as its owner, and any other as the text that `inspect` gives.
    pub fn compile_viewer(&mut self, sources: &dyn Sources, type_number: u32) -> Outcome<Program> {
        let Some(ty) = self.types.by_number(type_number) else {
            return Outcome { value: None, diagnostics: vec![] };
        };
        self.run(sources, |ck| {
            let module = ck.world.add_module(Module::new("viewer".into(), "viewer".into()));
            ck.within(module, |ck| ck.read_file("viewer", ""));
            let span = ck.start_of(module);
            let viewer = ck.make_function(module, "view", span, |ck| {
                let value = ck.temporary(ty, false, span);
                let shown = ck.viewed(ck.read(value, span), span)?;
                Ok((vec![value], ck.pack_variant(shown)))
            });
            let outcome = ck.generate(module, &[viewer]);
            ck.forget(&[module]);
            outcome.map(|code| Program { unit: code.unit, entry: code.roots[0] })
        })
    }
}

impl Checker<'_> {
    fn viewed(&mut self, value: Expr, span: Span) -> Res<Expr> {
        match self.exact_type(value.ty) {
            Some(EngineType::Instance) => {
                let object: Ty = self.object_type(ObjectType::native("Object"));
                Ok(self.host(Action::Owner, vec![value], object, span))
            }
            None if self.types.as_num(value.ty).is_none() => {
                self.call_library("inspect", vec![Arg::Done(value)], span)
            }
            _ => Ok(value),
        }
    }
}
