//! Which functions may have to wait, though they do not say `await` themselves.
//!
//! GDScript trusts the declared result of a method, so one that may give it a signal to await has to
//! be declared as giving a Variant. A wait that cannot be seen here, as in a stored closure, is
//! reported when it happens.

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::database::Quality;
use turmeric_compiler::world::{DefId, DefKind, ModuleId};
use turmeric_engine_api::EngineType;
use turmeric_ir::{ExprKind, Function, Intrinsic};
use turmeric_syntax::Diagnostic;

use super::Class;
use super::methods::hook_signature;
use crate::host::godot_name;
use crate::prelude::*;

pub(crate) const WAITS: Quality = Quality::Platform(0);

#[ext(ScriptWaitingExt)]
pub(crate) impl Checker<'_> {
    /// Whether a function, or any that it is known to call, awaits in the caller's task.
    fn may_wait(&mut self, root: DefId) -> bool {
        self.reaches(root, WAITS)
    }

    /// Looks for an `await`, and gathers what is called. A function counts as called where it is an
    /// argument, but not where it is stored, started as a task or given to the engine.
    fn awaits_in(&mut self, function: &Function, called: &mut Vec<DefId>) -> bool {
        let (module, mut pending) = (self.world.reader(), vec![(&function.body, false)]);
        while let Some((expr, is_called)) = pending.pop() {
            let calls_operands = match &expr.kind {
                ExprKind::Intrinsic(Intrinsic::Await, _) => return true,
                ExprKind::Lambda(..) | ExprKind::Function(_) if !is_called => continue,
                ExprKind::Call(callee, _) | ExprKind::Function(callee) => {
                    called.push(callee.id.into());
                    // A function of the script's may well be keeping it for later.
                    self.world.peek(callee.id.into()).module == ModuleId::LIBRARY
                }
                ExprKind::CallSlot(..) => {
                    called.extend(
                        self.script(module).joined_calls.get(&expr.span).into_iter().flatten(),
                    );
                    false
                }
                ExprKind::Block(_) => is_called,
                ExprKind::CallValue(..)
                | ExprKind::LetRec(_)
                | ExprKind::Intrinsic(Intrinsic::Catch, _) => true,
                _ => false,
            };
            expr.for_each_child(|child| pending.push((child, calls_operands)));
        }
        false
    }

    /// The engine uses the result of a hook at once, and would take a signal for a zero.
    fn refuse_waiting_hooks(&mut self, class: &Class) {
        let native = self.native_class(class.object.class);
        for &def in class.definitions.values() {
            let (name, span) = (self.world[def].name, self.world[def].span);
            let is_asked = self.world[def].kind == DefKind::Function
                && hook_signature(native, &godot_name(&name), 0)
                    .is_some_and(|(_, result)| result != EngineType::Void);
            if is_asked && name != "_get" && name != "_set" && self.may_wait(def) {
                let message = format!("`{name}` awaits, but the engine needs its result at once");
                self.report(
                    Diagnostic::error(span, message)
                        .with_help("move the waiting into a method, and call that without `await`"),
                );
            }
        }
    }
}
