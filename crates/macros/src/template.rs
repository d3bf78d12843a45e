//! The language of `defmacro` bodies, and the parts of it that `defmacro*` shares: templates,
//! bodies and `let`. What it does not know, it keeps as code.

use turmeric_syntax::{Form, FormKind, Name};

use crate::builtins;
use crate::expansion::{Env, Expansion, Next, Outcome, Value, fault};
use crate::forms::{operand, sequence, with_children};
use crate::parameters::{bindings, is_annotation};

/// Whether a body must be evaluated, or is its own expansion.
pub(crate) fn needs_evaluation(form: &Form) -> bool {
    match form.as_call().map(|(head, _)| head.as_str()) {
        Some("quote") => false,
        Some("quasiquote" | "map") => true,
        // These are too common in run-time code to be taken as a sign.
        Some(head)
            if !matches!(head, "=" | "not" | "string?" | "gensym")
                && builtins::of_templates(head).is_some() =>
        {
            true
        }
        _ => form.children().iter().any(needs_evaluation),
    }
}

impl Expansion<'_> {
    /// Copies a template, with its holes and parameters filled in.
    pub fn fill_template(&mut self, form: &Form, env: Env) -> Outcome<Form> {
        self.spend(1)?;
        if let Some(argument) = self.substitute(form, env) {
            return argument.into_form();
        }
        if let Some(hole) = operand(form, "unquote").or(operand(form, "unquote-splicing")) {
            return self.evaluate_to_form(hole, env);
        }
        if let Some(inner) = operand(form, "quasiquote") {
            if self.is_procedural {
                return fault("a quasiquote cannot be nested in `defmacro*`");
            }
            return self.nested(|this| this.fill_template(inner, env));
        }
        if !self.is_procedural && form.as_call().is_some_and(|(head, _)| head == "gensym") {
            return self.evaluate_to_form(form, env);
        }
        self.rebuild(form, env, Self::fill_template)
    }

    /// The argument, if `form` names a parameter that is substituted.
    fn substitute(&self, form: &Form, env: Env) -> Option<Value> {
        let variable = &self.variables[self.look_up(form.as_symbol()?, env)?];
        variable.is_substituted.then(|| variable.value.clone())
    }

    /// Copies a form as it stands, but for its place and the parameters that are substituted.
    pub fn quote(&mut self, form: &Form, env: Env) -> Outcome<Form> {
        self.spend(1)?;
        if let Some(argument) = self.substitute(form, env) {
            return argument.into_form();
        }
        let children =
            form.children().iter().map(|child| self.nested(|this| this.quote(child, env)));
        let children = children.collect::<Outcome<_>>()?;
        self.make(with_children(form, children))
    }

    /// A form like this one, whose children are those that `convert` and `~@` give.
    fn rebuild(
        &mut self,
        form: &Form,
        env: Env,
        convert: fn(&mut Self, &Form, Env) -> Outcome<Form>,
    ) -> Outcome<Form> {
        let mut children = Vec::with_capacity(form.children().len());
        for child in form.children() {
            match operand(child, "unquote-splicing") {
                Some(hole) => children.extend(self.splice(hole, env)?),
                None => children.push(self.nested(|this| convert(this, child, env))?),
            }
        }
        self.make(with_children(form, children))
    }

    fn splice(&mut self, hole: &Form, env: Env) -> Outcome<Vec<Form>> {
        let outer = std::mem::replace(&mut self.in_splice, true);
        let value = self.evaluate(hole, env)?;
        self.in_splice = outer;
        let forms = match value {
            Value::Vec(index) => self.collections[index]
                .iter()
                .cloned()
                .map(Value::into_form)
                .collect::<Outcome<_>>()?,
            Value::Form(Form { kind: FormKind::Nil, .. }) => vec![],
            value => {
                let form = value.into_form()?;
                sequence(&form).map_or_else(|| vec![form.clone()], <[Form]>::to_vec)
            }
        };
        self.spend_on_children(forms.len())?;
        Ok(forms)
    }

    pub fn step_template(&mut self, form: &Form, env: Env) -> Outcome<Next> {
        if let Some(index) = form.as_symbol().and_then(|name| self.look_up(name, env)) {
            return Ok(Next::Value(self.variables[index].value.clone()));
        }
        let Some((head, parts)) = form.as_call() else { return self.keep_as_code(form, env) };
        let local = self.look_up(head, env).map(|index| &self.variables[index]);
        match local {
            Some(local) if local.is_substituted => return self.keep_as_code(form, env),
            Some(local) => {
                if let Value::Function(function) = local.value.clone() {
                    return Ok(Next::Call(function, self.arguments(parts, env)?));
                }
            }
            None => {}
        }
        let value = match (head.as_str(), parts) {
            ("quote", [inner]) => Value::Form(self.quote(inner, env)?),
            ("quasiquote", [inner]) => Value::Form(self.fill_template(inner, env)?),
            ("unquote" | "unquote-splicing", [inner]) => return Ok(Next::Form(inner.clone(), env)),
            ("do", _) => return self.template_body(parts, env),
            ("if", [test, arms @ ..]) if matches!(arms.len(), 1 | 2) => {
                return self.template_if(head, test, arms, env);
            }
            ("let" | "letrec", [names, ..]) if sequence(names).is_some() => {
                return self.bind_and_run(head == "letrec", parts, env);
            }
            ("fn", _) if is_compile_time_function(parts) => self.function(parts, env)?,
            ("fn", _) => Value::Form(self.fill_template(form, env)?),
            _ => self.template_call(head, parts, env)?,
        };
        Ok(Next::Value(value))
    }

    fn keep_as_code(&mut self, form: &Form, env: Env) -> Outcome<Next> {
        Ok(Next::Value(Value::Form(self.rebuild(form, env, Self::evaluate_to_form)?)))
    }

    /// A `do` that splices is the expansion's, since a compile-time one would drop the forms.
    fn template_body(&mut self, parts: &[Form], env: Env) -> Outcome<Next> {
        if parts.iter().all(|part| operand(part, "unquote-splicing").is_none()) {
            return self.body(parts, env);
        }
        let arguments = self.arguments(parts, env)?;
        Ok(Next::Value(Value::Form(self.call_form("do".into(), arguments)?)))
    }

    fn template_if(&mut self, head: Name, test: &Form, arms: &[Form], env: Env) -> Outcome<Next> {
        let test = self.evaluate_to_form(test, env)?;
        match test.kind {
            FormKind::Bool(true) => self.body(&arms[..1], env),
            FormKind::Bool(false) | FormKind::Nil => self.body(&arms[1..], env),
            _ => {
                let mut arguments = self.arguments(arms, env)?;
                arguments.insert(0, Value::Form(test));
                Ok(Next::Value(Value::Form(self.call_form(head, arguments)?)))
            }
        }
    }

    pub fn arguments(&mut self, parts: &[Form], env: Env) -> Outcome<Vec<Value>> {
        let mut values = Vec::with_capacity(parts.len());
        for part in parts {
            match operand(part, "unquote-splicing") {
                Some(hole) => values.extend(self.splice(hole, env)?.into_iter().map(Value::Form)),
                None => values.push(self.evaluate(part, env)?),
            }
        }
        Ok(values)
    }

    fn call_form(&mut self, head: Name, arguments: Vec<Value>) -> Outcome<Form> {
        let head = Ok(Form::symbol(head, self.call));
        let items = [head].into_iter().chain(arguments.into_iter().map(Value::into_form));
        self.list(items.collect::<Outcome<Vec<_>>>()?)
    }

    fn template_call(&mut self, head: Name, parts: &[Form], env: Env) -> Outcome<Value> {
        let arguments = self.arguments(parts, env)?;
        if let ("map", [Value::Function(function), Value::Form(items)]) = (&*head, &arguments[..]) {
            let mut results = vec![];
            for item in sequence(items).unwrap_or_default() {
                let call = Next::Call(function.clone(), vec![Value::Form(item.clone())]);
                results.push(self.finish(call)?.into_form()?);
            }
            return self.list(results).map(Value::Form);
        }
        if let Some(builtin) = builtins::of_templates(&head) {
            return self.call_builtin(head, builtin, arguments);
        }
        let mut form = self.call_form(head, arguments)?;
        // A variable that holds a symbol calls what the symbol names.
        if let Some(index) = self.look_up(head, env) {
            let callee = self.variables[index].value.clone().into_form()?;
            form = self.list([callee].into_iter().chain(form.children()[1..].iter().cloned()))?;
        }
        while self.in_splice
            && let Some((head, arguments)) = form.as_call()
            && let Some(mac) = self.scope.find_macro(head)
        {
            form = self.nested(|this| this.run(&mac, arguments))?;
        }
        Ok(Value::Form(form))
    }

    /// Runs all but the last of some forms. A `def` among them binds a name for those after it.
    pub fn body(&mut self, forms: &[Form], mut env: Env) -> Outcome<Next> {
        for (index, form) in forms.iter().enumerate() {
            match form.as_call() {
                Some((head, parts)) if head == "def" || head == "define" => {
                    env = self.bind_all(parts, true, env)?;
                }
                _ if index + 1 == forms.len() => return Ok(Next::Form(form.clone(), env)),
                _ => drop(self.evaluate(form, env)?),
            }
        }
        Ok(Next::Value(self.atom(FormKind::Nil)))
    }

    /// `parts` are a binding list and a body.
    pub fn bind_and_run(&mut self, is_recursive: bool, parts: &[Form], env: Env) -> Outcome<Next> {
        let Some(list) = parts.first().and_then(sequence) else {
            return fault("expected a vector of bindings");
        };
        let env = self.bind_all(list, is_recursive, env)?;
        self.body(&parts[1..], env)
    }

    /// When recursive, the functions among the values see all the names.
    fn bind_all(&mut self, list: &[Form], is_recursive: bool, mut env: Env) -> Outcome<Env> {
        self.spend_on_children(list.len())?;
        let Some(pairs) = bindings(list) else {
            return fault("expected pairs of a name and a value");
        };
        let is_function = |value: &Form| {
            is_recursive && value.as_call().is_some_and(|(head, _)| head == "fn" || head == "λ")
        };
        let first = self.variables.len();
        let (functions, values): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|(_, v)| is_function(v));
        for (name, _) in &functions {
            env = self.bind(*name, self.atom(FormKind::Nil), env);
        }
        self.define_functions(first, &functions, env)?;
        for (name, value) in values {
            let value = self.evaluate(value, env)?;
            env = self.bind(name, value, env);
            self.define_functions(first, &functions, env)?;
        }
        Ok(env)
    }

    fn define_functions(
        &mut self,
        first: usize,
        functions: &[(Name, &Form)],
        env: Env,
    ) -> Outcome<()> {
        for (index, (_, function)) in functions.iter().enumerate() {
            self.variables[first + index].value = self.evaluate(function, env)?;
        }
        Ok(())
    }
}

/// An annotated `fn` is meant for run time.
fn is_compile_time_function(parts: &[Form]) -> bool {
    let parameters = parts.first().and_then(sequence);
    parameters.is_some_and(|names| names.iter().all(|name| name.as_symbol().is_some()))
        && !matches!(parts, [_, result, _, ..] if is_annotation(result))
}
