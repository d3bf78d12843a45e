//! Expands Turmeric's macros, one call at a time.
//!
//! A `defmacro` body is a template, with a small language over forms to fill it in. A `defmacro*`
//! body is ordinary code, which is interpreted here without being type checked. Neither can do I/O.

mod builtins;
mod expansion;
mod forms;
mod parameters;
mod procedural;
mod reflect;
mod template;

use std::sync::Arc;

use turmeric_syntax::{Diagnostic, Form, Name};

use crate::expansion::Expansion;
use crate::parameters::Parameters;

/// The most work one expansion may do. Evaluating a form is one step.
pub const MAX_STEPS: usize = 1_000_000;

/// How deeply evaluation may nest, calls included. Tail calls do not count.
/// Reaching it takes up to 32 MiB of stack in an unoptimised build. In a browser a level takes
/// nearly 1 KiB, of the 500 that a thread other than the page's has.
pub const MAX_DEPTH: usize = match (cfg!(target_family = "wasm"), cfg!(target_feature = "atomics"))
{
    (false, _) => 3_000,
    (true, false) => 600,
    (true, true) => 300,
};

/// The most forms in one expansion. A subtree counts as often as it appears.
pub const MAX_FORMS: usize = 1_000_000;

/// What a macro can learn of the program around its call.
pub trait Scope {
    fn find_macro(&mut self, name: Name) -> Option<Arc<Macro>>;

    /// The `defn`, `def`, `defstruct` or `defdata` form that defines a name.
    fn find_definition(&mut self, name: Name) -> Option<Form>;

    /// A name that the program does not use.
    fn gensym(&mut self, prefix: &str) -> Name;

    /// Learns how many steps an expansion took.
    fn spend(&mut self, _steps: usize) {}
}

#[derive(Debug)]
pub struct Macro {
    pub name: Name,
    style: Style,
    parameters: Parameters,
    body: Vec<Form>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// A `defmacro` whose body, with the arguments put in, is the expansion.
    Substituted,
    /// A `defmacro` whose body works its expansion out.
    Evaluated,
    /// A `defmacro*`.
    Procedural,
}

impl Macro {
    /// Takes a whole `defmacro` or `defmacro*` form.
    pub fn parse(form: &Form) -> Result<Macro, Diagnostic> {
        let malformed = || {
            Diagnostic::error(form.span, "a macro needs a name, parameters and a body")
                .with_help("write `(defmacro name [a b & rest] body)`")
        };
        let (head, parts) = form.as_call().ok_or_else(malformed)?;
        let mut parts = parts.iter().filter(|part| !parameters::is_mark(part));
        let name = parts.next().and_then(Form::as_symbol).ok_or_else(malformed)?;
        let mut parts = parts.skip_while(|part| part.as_str().is_some());
        let parameters = parts.next().and_then(forms::sequence).ok_or_else(malformed)?;
        let parameters = Parameters::parse(parameters)?;
        let body: Vec<Form> = parts.cloned().collect();
        let body = parameters::after_signature(&body).to_vec();
        let style = match &body[..] {
            [] => return Err(malformed()),
            _ if head == "defmacro*" => Style::Procedural,
            [only] if !template::needs_evaluation(only) => Style::Substituted,
            _ => Style::Evaluated,
        };
        Ok(Macro { name, style, parameters, body })
    }
}

/// What a call stands for. Macro calls in the result are left to the caller.
///
/// Forms that come from the macro's body take the call's span, and arguments keep theirs.
pub fn expand(mac: &Macro, call: &Form, scope: &mut dyn Scope) -> Result<Form, Diagnostic> {
    let arguments = call.children().get(1..).unwrap_or_default();
    let mut expansion = Expansion::new(mac.name, call.span, scope);
    let result = expansion.run(mac, arguments).map_err(|stop| expansion.diagnostic(stop));
    expansion.scope.spend(expansion.steps.get());
    result
}
