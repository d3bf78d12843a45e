//! `self`: which instance the code being checked runs for.
//!
//! A method is given its instance. Any other function asks when it needs one: the nearest method
//! answers if it has said so through an effect, and otherwise the host says whom the engine called.

use std::sync::{Arc, LazyLock};

use easy_ext::ext;
use turmeric_compiler::check::body::FrameKind;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::database::Quality;
use turmeric_compiler::world::DefId;
use turmeric_engine_api::{Action, ObjectType};
use turmeric_ir::{Clause, EffectId, Expr, ExprKind, Function, Intrinsic, Local, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Name, Span};

use super::Class;
use crate::host::owning_instance;
use crate::prelude::*;

/// The name of a method's instance, which no script can write.
pub(super) static INSTANCE: LazyLock<Name> = LazyLock::new(|| "#instance".into());

/// That of a function which uses `self` and is not given it.
pub(super) const ASKS_FOR_INSTANCE: Quality = Quality::Platform(1);

#[ext(ScriptInstanceExt)]
pub(crate) impl Checker<'_> {
    fn bind_instance(&mut self, span: Span) -> LocalId {
        let ty = self.instance_type();
        let local = self.temporary(ty, false, span);
        self.body.scope.bind(*INSTANCE, local);
        local
    }

    /// Binds the hidden parameters that come before a function's own.
    fn engine_enter_function(&mut self, def: DefId) -> Vec<LocalId> {
        if self.is_method(def) { vec![self.bind_instance(self.world[def].span)] } else { vec![] }
    }

    fn given_instance(&self, span: Span) -> Option<Expr> {
        self.body.scope.get(*INSTANCE).map(|local| self.read(local, span))
    }

    fn at_top_level(&self) -> bool {
        let kinds = || self.body.frames.iter().map(|frame| frame.kind);
        // An entry of the REPL runs for the object that the host names.
        self.world[self.body.module].path != "repl"
            && self.given_instance(Span::default()).is_none()
            && kinds().next() == Some(FrameKind::TopLevel)
            && !kinds().any(|kind| kind == FrameKind::Function)
    }

    /// Whether there can be an instance here: anywhere but the top level and static methods.
    fn has_self(&self) -> bool {
        !self.at_top_level() && !self.body.def.is_some_and(|def| self.is_static(def))
    }

    fn instance_effect(&mut self) -> EffectId {
        let effect = self
            .world
            .engine()
            .instance_effect
            .unwrap_or_else(|| EffectId(self.world.next_number()));
        *self.world.engine_mut().instance_effect.insert(effect)
    }

    fn asks_for_instance_in(&mut self, function: &Function, called: &mut Vec<DefId>) -> bool {
        let asking = self.instance_effect();
        let asks =
            |expr: &Expr| matches!(expr.kind, ExprKind::Perform { effect, .. } if effect == asking);
        self.contains(&function.body, called, asks)
    }

    /// The instance, of any class, that this code runs for. It may be null.
    fn current_instance(&mut self, span: Span) -> Expr {
        let ty = self.instance_type();
        match self.given_instance(span) {
            Some(instance) => instance,
            // The top level may run while the engine is inside some other script's method.
            None if self.at_top_level() && self.in_script() => crate::host::zero_bits(ty, span),
            None => {
                self.script(self.body.module).asks_for_instance = true;
                let otherwise = Some(self.host(Action::CurrentInstance, vec![], ty, span).into());
                let kind = ExprKind::Perform {
                    effect: self.instance_effect(),
                    name: "self".into(),
                    args: vec![],
                    otherwise,
                };
                Expr::new(kind, ty, span)
            }
        }
    }

    /// Runs `body` with `instance`, which must be safe to clone, as the current one.
    fn on_behalf_of(&mut self, instance: Expr, body: Expr) -> Res<Expr> {
        let (answer, span) = (if body.ty == Ty::NEVER { Ty::NIL } else { body.ty }, body.span);
        let ty = self.library_type("Cont", &[instance.ty, answer], span)?;
        let continuation = self.temporary(ty, false, span);
        let resume = Expr::intrinsic(
            Intrinsic::Resume,
            vec![self.read(continuation, span), instance],
            answer,
            span,
        );
        let clause = Clause {
            effect: self.instance_effect(),
            params: vec![],
            continuation,
            multishot: false,
            body: resume,
        };
        Ok(Expr::new(
            ExprKind::Handle { body: body.into(), clauses: vec![clause], shallow: false },
            answer,
            span,
        ))
    }

    /// The object that the script is attached to. `name` is what is wanted of it.
    fn self_object(&mut self, name: &str, span: Span) -> Res<Expr> {
        if !self.has_self() {
            let place =
                if self.at_top_level() { "the top level of a file" } else { "a static method" };
            return Err(Diagnostic::error(
                span,
                format!("`{name}` needs an instance, which {place} does not have"),
            ));
        }
        let (mut instance, class) = (self.current_instance(span), self.own_class());
        let object =
            class.as_ref().map_or_else(|| ObjectType::native("Object"), |class| class.object);
        if let Some(class) = class.as_ref().filter(|_| self.given_instance(span).is_none()) {
            instance = self.host(
                Action::InstanceOf(class.script),
                vec![instance.clone()],
                instance.ty,
                span,
            );
        }
        let is_open = class.is_none_or(|class| class.open);
        let ty = if is_open { self.open_object_type(object) } else { self.object_type(object) };
        Ok(self.host(Action::Owner, vec![instance], ty, span))
    }

    /// The state of an object whose type says that it runs this class or a subclass. Nothing else
    /// may hold a counted object, so `setup` keeps it alive in the block that it begins.
    fn instance_of(&mut self, mut object: Expr, class: &Arc<Class>, setup: &mut Vec<Expr>) -> Expr {
        if let Some(instance) = owning_instance(&object) {
            return instance.clone();
        }
        let (ty, span, native) =
            (self.instance_type(), object.span, self.native_class(class.object.class));
        if native.is_counted() || native.name == "Object" {
            let held = self.temporary(object.ty, false, span);
            self.body.locals[held.0 as usize].name = Local::HELD.into();
            setup.push(Expr::bind(held, object));
            object = self.read(held, span);
        }
        self.host(Action::InstanceOf(class.script), vec![object], ty, span)
    }
}
