//! Types that can be stored as plain data: which they are, their schemas, and the code that puts
//! their values on a tape and takes them off. `std/data.tur` has the rest.

mod code;
mod refined;
mod schema;
mod structure;

pub use structure::{Constructor, Structure};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Span};

use crate::checker::{Checker, Res};
use crate::world::{DefId, DefKind, ModuleId};

impl Checker<'_> {
    /// Whether this is one of the two classes whose instances the compiler supplies.
    pub(crate) fn is_data_class(&self, class: DefId) -> bool {
        let class = &self.world[class];
        class.module == ModuleId::LIBRARY && matches!(class.name.as_str(), "Storable*" | "Taped*")
    }

    /// Reports a type that a script is about to store, if it cannot be. A type variable passes, and
    /// is looked at once it has been specialised.
    pub(crate) fn require_storable(&mut self, class: DefId, ty: Ty, span: Span) {
        if self.world[class].name == "Storable*"
            && let Err(cause) = self.check_storable(ty)
        {
            self.report(unstorable(cause, span));
        }
    }

    /// Checks the types that a call stores, now that generic code around it has been specialised.
    pub(crate) fn check_stored_types(&mut self, def: DefId, types: &[Ty], call: Span) -> Res<()> {
        let is_generic = self.world[def].module == ModuleId::LIBRARY && !types.is_empty();
        let signature = is_generic.then(|| self.signature(def)).flatten();
        for constraint in signature.iter().flat_map(|it| &it.constraints) {
            let is_storable = self.world[constraint.class].name == "Storable*";
            if is_storable && self.world[def].kind != DefKind::Method {
                let ty = self.types.substitute(constraint.args[0], types);
                self.check_storable(ty).map_err(|cause| unstorable(cause, call))?;
            }
        }
        Ok(())
    }

    /// The function of one of those classes' methods at a concrete type.
    pub(crate) fn data_method(&mut self, method: DefId, ty: Ty, span: Span) -> DefId {
        let name = self.world[method].name;
        let made = self.make_function(self.body.module, name, span, |ck| {
            let tape = ck.library_type("Tape*", &[], span)?;
            let params = match name.as_str() {
                "put-value*" => vec![ty, tape, Ty::INT],
                "take-value*" => vec![tape],
                _ => vec![ck.library_type("Option", &[ty], span)?],
            };
            let params = Vec::from_iter(params.into_iter().map(|it| ck.temporary(it, false, span)));
            let args = Vec::from_iter(params.iter().map(|&param| ck.read(param, span)));
            let body = match &args[..] {
                [value, tape, depth] => ck.put_value(value.clone(), tape, depth)?,
                [tape] if name == "take-value*" => ck.take_value(ty, tape)?,
                _ => {
                    let schema = ck.data_schema(ty).map_err(|cause| unstorable(cause, span))?;
                    Expr::int(schema.number().unwrap_or(u32::MAX).into(), span)
                }
            };
            Ok((params, body))
        });
        self.hidden(made)
    }
}

/// Why a type cannot be stored.
pub struct Obstacle {
    pub cause: String,
    /// What would make this same type storable, if anything would.
    remedy: Option<String>,
}

impl Obstacle {
    /// The error, whose help is the remedy, or else a way to do without storing the type.
    pub fn error(self, span: Span, otherwise: &str) -> Diagnostic {
        Diagnostic::error(span, self.cause).with_help(self.remedy.as_deref().unwrap_or(otherwise))
    }
}

impl<T: Into<String>> From<T> for Obstacle {
    fn from(cause: T) -> Self {
        Self { cause: cause.into(), remedy: None }
    }
}

pub fn unstorable(obstacle: Obstacle, span: Span) -> Diagnostic {
    let help = "store something that stands for it, such as a name, a path or a variant of a sum";
    obstacle.error(span, help)
}
