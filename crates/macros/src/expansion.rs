//! The state of one expansion: its values, variables and limits.
//!
//! Variables, functions and collections live in tables that go when the expansion ends, so cycles
//! among them cost nothing, and the step limit bounds their memory.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use turmeric_syntax::{Diagnostic, Form, FormKind, MAX_NESTING, Name, Span};

use crate::parameters::{Parameters, after_signature};
use crate::{MAX_DEPTH, MAX_FORMS, MAX_STEPS, Macro, Scope, Style, forms};

/// Numbers, strings and the like are the forms that spell them.
#[derive(Clone)]
pub(crate) enum Value {
    Form(Form),
    Function(Rc<Function>),
    /// A `Vec`, by its place in [`Expansion::collections`].
    Vec(usize),
    /// A constructor, and the place of its fields in [`Expansion::collections`].
    Data(Name, usize),
}

pub(crate) struct Function {
    pub parameters: Parameters,
    pub body: Vec<Form>,
    pub env: Env,
}

/// The innermost variable in scope, by its place in [`Expansion::variables`].
pub(crate) type Env = Option<usize>;

pub(crate) struct Variable {
    pub name: Name,
    pub value: Value,
    /// A `defmacro` parameter, which stands for its argument even where it is not unquoted.
    pub is_substituted: bool,
    outer: Env,
}

/// Why evaluation did not reach the end of a form.
pub(crate) enum Stop {
    /// Something is wrong with the form of the macro's body that is being evaluated.
    Fault(String),
    /// A diagnostic that is already worded and placed.
    Reported(Box<Diagnostic>),
    Return(Value),
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Stop::Reported(diagnostic.into())
    }
}

pub(crate) type Outcome<T> = Result<T, Stop>;

pub(crate) fn fault<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Stop::Fault(message.into()))
}

/// A value, or a form in tail position that is still to be evaluated.
pub(crate) enum Next {
    Value(Value),
    Form(Form, Env),
    Call(Rc<Function>, Vec<Value>),
}

#[derive(Clone, Copy)]
struct Measure {
    forms: usize,
    height: usize,
}

/// Copying a child or some text, or passing a variable, is much cheaper than evaluating a form.
const CHILDREN_PER_STEP: usize = 4;
const BYTES_PER_STEP: usize = 64;
const VARIABLES_PER_STEP: usize = 32;

pub(crate) struct Expansion<'a> {
    name: Name,
    pub call: Span,
    pub scope: &'a mut dyn Scope,
    pub is_procedural: bool,
    /// Whether macro calls are expanded on the spot, as they are inside `~@`.
    pub in_splice: bool,
    /// The form being evaluated, for messages.
    pub place: Span,
    pub variables: Vec<Variable>,
    pub collections: Vec<Vec<Value>>,
    /// The program's functions and constants that have been used.
    pub globals: FxHashMap<Name, Value>,
    /// By the address of a form's children. Holding the form keeps that address its own.
    measures: FxHashMap<*const Form, (Measure, Form)>,
    pub steps: Cell<usize>,
    depth: usize,
}

impl<'a> Expansion<'a> {
    pub fn new(name: Name, call: Span, scope: &'a mut dyn Scope) -> Self {
        Self {
            name,
            call,
            scope,
            is_procedural: false,
            in_splice: false,
            place: call,
            variables: vec![],
            collections: vec![],
            globals: FxHashMap::default(),
            measures: FxHashMap::default(),
            steps: Cell::new(0),
            depth: 0,
        }
    }

    /// Expands a call of `mac`, which may be one that another macro's body makes.
    pub fn run(&mut self, mac: &Macro, arguments: &[Form]) -> Outcome<Form> {
        if let Some(mismatch) = mac.parameters.mismatch(arguments.len()) {
            return Err(Diagnostic::error(self.call, format!("`{}` {mismatch}", mac.name)).into());
        }
        let outer = (self.is_procedural, self.in_splice);
        (self.is_procedural, self.in_splice) = (mac.style == Style::Procedural, false);
        let arguments = arguments.iter().cloned().map(Value::Form).collect();
        let env = self.bind_arguments(&mac.parameters, arguments, None, !self.is_procedural)?;
        let expansion = if mac.style == Style::Substituted {
            self.fill_template(&mac.body[0], env)?
        } else {
            let function =
                Function { parameters: Parameters::default(), body: mac.body.clone(), env };
            self.finish(Next::Call(function.into(), vec![]))?.into_form()?
        };
        (self.is_procedural, self.in_splice) = outer;
        Ok(expansion)
    }

    pub fn diagnostic(&self, stop: Stop) -> Diagnostic {
        let message = match stop {
            Stop::Reported(diagnostic) => return *diagnostic,
            Stop::Fault(message) => message,
            Stop::Return(_) => "`return` is outside a function".into(),
        };
        let error =
            Diagnostic::error(self.call, format!("cannot expand `{}`: {message}", self.name));
        if self.place == self.call {
            error
        } else {
            error.with_note(self.place, "while running this part of the macro")
        }
    }

    pub fn evaluate(&mut self, form: &Form, env: Env) -> Outcome<Value> {
        self.finish(Next::Form(form.clone(), env))
    }

    pub fn evaluate_to_form(&mut self, form: &Form, env: Env) -> Outcome<Form> {
        self.evaluate(form, env)?.into_form()
    }

    /// Follows forms and calls in tail position until there is a value.
    pub fn finish(&mut self, mut next: Next) -> Outcome<Value> {
        let place = self.place;
        let mut in_call = false;
        let value = self.nested(|this| {
            loop {
                this.spend(1)?;
                let outcome = match next {
                    Next::Value(value) => return Ok(value),
                    Next::Call(function, arguments) => {
                        in_call = true;
                        this.enter(&function, arguments)
                    }
                    Next::Form(form, env) => {
                        this.place = form.span;
                        match this.is_procedural {
                            true => this.step_code(&form, env),
                            false => this.step_template(&form, env),
                        }
                    }
                };
                next = match outcome {
                    Err(Stop::Return(value)) if in_call => return Ok(value),
                    outcome => outcome?,
                };
            }
        })?;
        self.place = place;
        Ok(value)
    }

    fn enter(&mut self, function: &Function, arguments: Vec<Value>) -> Outcome<Next> {
        if let Some(mismatch) = function.parameters.mismatch(arguments.len()) {
            return fault(format!("this function {mismatch}"));
        }
        let env = self.bind_arguments(&function.parameters, arguments, function.env, false)?;
        self.body(&function.body, env)
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == MAX_DEPTH {
            return fault(format!("its evaluation nests more than {MAX_DEPTH} levels deep"));
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    pub fn spend(&self, steps: usize) -> Outcome<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > MAX_STEPS {
            return fault(format!("it has not finished after {MAX_STEPS} steps"));
        }
        Ok(())
    }

    pub fn spend_on_children(&self, count: usize) -> Outcome<()> {
        self.spend(count / CHILDREN_PER_STEP)
    }

    pub fn spend_on_text(&self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    pub fn bind(&mut self, name: Name, value: Value, outer: Env) -> Env {
        self.variables.push(Variable { name, value, is_substituted: false, outer });
        Some(self.variables.len() - 1)
    }

    fn bind_arguments(
        &mut self,
        parameters: &Parameters,
        mut arguments: Vec<Value>,
        mut outer: Env,
        substitute: bool,
    ) -> Outcome<Env> {
        if parameters.rest.is_some() {
            let rest =
                arguments.split_off(parameters.fixed.len()).into_iter().map(Value::into_form);
            arguments.push(Value::Form(self.list(rest.collect::<Outcome<Vec<_>>>()?)?));
        }
        for (parameter, value) in parameters.fixed.iter().chain(&parameters.rest).zip(arguments) {
            let is_substituted = substitute && !parameter.is_syntax;
            self.variables.push(Variable { name: parameter.name, value, is_substituted, outer });
            outer = Some(self.variables.len() - 1);
        }
        Ok(outer)
    }

    /// The variable's place in [`Self::variables`].
    pub fn look_up(&self, name: Name, env: Env) -> Option<usize> {
        let mut passed = 0;
        let found = std::iter::successors(env, |&index| self.variables[index].outer)
            .inspect(|_| passed += 1)
            .find(|&index| self.variables[index].name == name);
        // If this is too much, the next step fails.
        let _ = self.spend(passed / VARIABLES_PER_STEP);
        found
    }

    /// `parts` are a parameter list and what follows it.
    pub fn function(&mut self, parts: &[Form], env: Env) -> Outcome<Value> {
        let Some(parameters) = parts.first().and_then(forms::sequence) else {
            return fault("a function needs a vector of parameters");
        };
        self.spend_on_children(parts.len() + parameters.len())?;
        let (parameters, body) = (Parameters::parse(parameters)?, after_signature(&parts[1..]));
        Ok(Value::Function(Function { parameters, body: body.to_vec(), env }.into()))
    }

    pub fn collect(&mut self, values: Vec<Value>) -> Outcome<usize> {
        self.spend(values.len())?;
        self.collections.push(values);
        Ok(self.collections.len() - 1)
    }

    /// A value of a kind that holds no other forms.
    pub fn atom(&self, kind: FormKind) -> Value {
        Value::Form(Form::new(kind, self.call))
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = Form>) -> Outcome<Form> {
        self.make(FormKind::List(items.into_iter().collect()))
    }

    /// Every form is made here, so none can be too large or too deep for the code that walks it.
    pub fn make(&mut self, kind: FormKind) -> Outcome<Form> {
        let form = Form::new(kind, self.call);
        let measure = self.measure(&form);
        self.spend(0)?;
        match measure {
            Measure { forms, .. } if forms > MAX_FORMS => {
                fault(format!("its result has more than {MAX_FORMS} forms"))
            }
            Measure { height, .. } if height > MAX_NESTING => {
                fault(format!("its result is nested more than {MAX_NESTING} levels deep"))
            }
            _ => Ok(form),
        }
    }

    /// Pays for a walk over the whole of a form.
    pub fn spend_on_walk(&mut self, form: &Form) -> Outcome<()> {
        let forms = self.measure(form).forms;
        self.spend_on_children(forms)
    }

    /// Pays for each list that it has not seen, and leaves the check of that to the next step.
    fn measure(&mut self, form: &Form) -> Measure {
        let children = form.children();
        if children.is_empty() {
            // A long string weighs as much as the forms that would fill its place.
            let forms = 1 + form.as_str().map_or(0, |text| text.len() / BYTES_PER_STEP);
            return Measure { forms, height: 0 };
        }
        if let Some((measure, _)) = self.measures.get(&children.as_ptr()) {
            return *measure;
        }
        let _ = self.spend_on_children(children.len());
        let mut whole = Measure { forms: 1, height: 1 };
        for child in children {
            let part = self.measure(child);
            whole.forms = whole.forms.saturating_add(part.forms);
            whole.height = whole.height.max(part.height + 1);
        }
        self.measures.insert(children.as_ptr(), (whole, form.clone()));
        whole
    }
}

impl Value {
    pub fn into_form(self) -> Outcome<Form> {
        match self {
            Value::Form(form) => Ok(form),
            other => fault(format!("expected a form, found {}", other.describe())),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Value::Form(form) => forms::describe(form),
            Value::Function(_) => "a compile-time function".into(),
            Value::Vec(_) => "a `Vec`".into(),
            Value::Data(name, _) => format!("a `{name}`"),
        }
    }
}
