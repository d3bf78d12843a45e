//! The special forms and calls of `defmacro*` bodies, which are ordinary Turmeric.

use turmeric_syntax::{Form, FormKind, Name};

use crate::builtins;
use crate::expansion::{Env, Expansion, Function, Next, Outcome, Stop, Value, fault};
use crate::parameters::{Parameter, Parameters, after_signature, bindings, is_mark};

impl Expansion<'_> {
    pub fn step_code(&mut self, form: &Form, env: Env) -> Outcome<Next> {
        let value = match &form.kind {
            FormKind::Symbol(name) => self.variable(*name, env)?,
            FormKind::Vector(items) => {
                let items = self.evaluate_all(items, env)?;
                Value::Vec(self.collect(items)?)
            }
            FormKind::List(items) if !items.is_empty() => return self.step_list(items, env),
            _ if form.children().is_empty() => self.atom(form.kind.clone()),
            _ => return fault("this kind of literal cannot be used in a macro's code"),
        };
        Ok(Next::Value(value))
    }

    fn step_list(&mut self, items: &[Form], env: Env) -> Outcome<Next> {
        let (callee, parts) = (&items[0], &items[1..]);
        let Some(head) = callee.as_symbol().filter(|name| !self.is_local_function(*name, env))
        else {
            let callee = self.evaluate(callee, env)?;
            return self.call(callee, parts, env);
        };
        let nil = self.atom(FormKind::Nil);
        let value = match (head.trim_start_matches("std/"), parts) {
            ("quote", [inner]) => Value::Form(self.quote(inner, env)?),
            ("quasiquote", [inner]) => Value::Form(self.fill_template(inner, env)?),
            ("::", [inner, _]) => return self.body(std::slice::from_ref(inner), env),
            ("do", _) => return self.body(parts, env),
            ("fn" | "λ", _) => self.function(parts, env)?,
            ("let", [name, list, body @ ..]) if name.as_symbol().is_some() => {
                return self.named_let(name, list, body, env);
            }
            ("let" | "let*" | "letrec", _) => {
                return self.bind_and_run(head == "letrec", parts, env);
            }
            (name @ ("if" | "when" | "unless" | "cond" | "case" | "match"), _) => {
                return self.choose(name, parts, env);
            }
            (name @ ("and" | "or"), [tests @ .., last]) => {
                for test in tests {
                    if self.test(test, env)? == (name == "or") {
                        return Ok(Next::Value(self.atom(FormKind::Bool(name == "or"))));
                    }
                }
                return Ok(Next::Form(last.clone(), env));
            }
            (name @ ("while" | "for-range" | "for-each"), [header, body @ ..]) => {
                self.repeat(name, header, body, env).map(|()| nil)?
            }
            (name @ ("set!" | "inc!" | "dec!"), [place, value @ ..]) => {
                self.assign(name, place, value, env).map(|()| nil)?
            }
            (name @ ("->" | "->>"), [first, steps @ ..]) => {
                return Ok(Next::Form(self.thread(name == "->", first, steps)?, env));
            }
            ("as", [kind, inner]) => {
                let is_float = kind.as_symbol().is_some_and(|name| name.starts_with('f'));
                let name = if is_float { "int->float" } else { "float->int" };
                return self.call_named(name.into(), std::slice::from_ref(inner), env);
            }
            ("return", []) => return Err(Stop::Return(nil)),
            ("return", [inner]) => return Err(Stop::Return(self.evaluate(inner, env)?)),
            _ => return self.call_named(head, parts, env),
        };
        Ok(Next::Value(value))
    }

    fn is_local_function(&self, name: Name, env: Env) -> bool {
        self.look_up(name, env)
            .is_some_and(|i| matches!(self.variables[i].value, Value::Function(_)))
    }

    fn evaluate_all(&mut self, forms: &[Form], env: Env) -> Outcome<Vec<Value>> {
        forms.iter().map(|form| self.evaluate(form, env)).collect()
    }

    fn test(&mut self, form: &Form, env: Env) -> Outcome<bool> {
        match self.evaluate(form, env)? {
            Value::Form(Form { kind: FormKind::Bool(truth), .. }) => Ok(truth),
            other => fault(format!("a test must be a `bool`, not {}", other.describe())),
        }
    }

    /// A local, or else one of the program's functions or constants.
    fn variable(&mut self, name: Name, env: Env) -> Outcome<Value> {
        if let Some(index) = self.look_up(name, env) {
            return Ok(self.variables[index].value.clone());
        }
        if let Some(value) = self.globals.get(&name) {
            return Ok(value.clone());
        }
        let definition = self.scope.find_definition(name);
        let value = match definition.as_ref().and_then(Form::as_call) {
            _ if builtins::of_code(name.trim_start_matches("std/")).is_some() => {
                self.forwarder(name)?
            }
            Some((head, parts)) if head == "defn" => {
                // Type variables and constraints come in vectors before the parameters.
                let parts: Vec<Form> =
                    parts.iter().filter(|p| !is_mark(p)).skip(1).cloned().collect();
                let vectors = parts.iter().take_while(|part| part.as_vector().is_some()).count();
                self.function(
                    &parts[vectors.min(parts.len().saturating_sub(1)).saturating_sub(1)..],
                    None,
                )?
            }
            Some((head, [.., value])) if head == "def" || head == "define" => {
                self.evaluate(value, None)?
            }
            Some(_) => return fault(format!("`{name}` cannot be used while a macro is expanding")),
            None => return fault(format!("`{name}` is not defined")),
        };
        self.globals.insert(name, value.clone());
        Ok(value)
    }

    /// A builtin as a value: `(fn [& all] (builtin ~@all))`.
    fn forwarder(&mut self, builtin: Name) -> Outcome<Value> {
        let symbol = |name: &str| Form::symbol(name, self.call);
        let all = Form::list([symbol("unquote-splicing"), symbol("all")], self.call);
        let body = vec![Form::list([symbol(&builtin), all], self.call)];
        let rest = Some(Parameter { name: "all".into(), is_syntax: false });
        let parameters = Parameters { fixed: vec![], rest };
        Ok(Value::Function(Function { parameters, body, env: None }.into()))
    }

    fn call(&mut self, callee: Value, parts: &[Form], env: Env) -> Outcome<Next> {
        match callee {
            Value::Function(function) => Ok(Next::Call(function, self.arguments(parts, env)?)),
            other => fault(format!("{} is not a function", other.describe())),
        }
    }

    fn call_named(&mut self, head: Name, parts: &[Form], env: Env) -> Outcome<Next> {
        let name = head.trim_start_matches("std/");
        let value = if let Some(builtin) = builtins::of_code(name) {
            let arguments = self.arguments(parts, env)?;
            self.call_builtin(head, builtin, arguments)?
        } else if name.starts_with(char::is_uppercase) && !name.contains('/') {
            let fields = self.evaluate_all(parts, env)?;
            Value::Data(name.into(), self.collect(fields)?)
        } else if let (Some(field), [record]) = (name.strip_prefix('.'), parts) {
            let record = self.evaluate(record, env)?;
            self.field(record, field)?
        } else if let Some(mac) = self.scope.find_macro(head) {
            return Ok(Next::Form(self.nested(|this| this.run(&mac, parts))?, env));
        } else {
            let callee = self.variable(head, env)?;
            return self.call(callee, parts, env);
        };
        Ok(Next::Value(value))
    }

    fn field(&mut self, record: Value, field: &str) -> Outcome<Value> {
        if let Value::Data(name, fields) = record
            && let definition = self.scope.find_definition(name)
            && let Some(shape) = self.shape_of(definition)?
            && let Some(variant) =
                shape.variants.iter().find(|variant| variant.name.is_symbol(&name))
            && let Some(index) = variant.fields.iter().position(|name| name.is_symbol(field))
            && let Some(value) = self.collections[fields].get(index)
        {
            return Ok(value.clone());
        }
        fault(format!("{} has no field `{field}`", record.describe()))
    }

    fn named_let(&mut self, name: &Form, list: &Form, body: &[Form], env: Env) -> Outcome<Next> {
        let (Some(name), Some(pairs)) = (name.as_symbol(), bindings(list.children())) else {
            return fault("expected pairs of a name and a value");
        };
        self.spend_on_children(list.children().len() + body.len())?;
        let arguments =
            pairs.iter().map(|(_, value)| self.evaluate(value, env)).collect::<Outcome<_>>()?;
        let fixed = pairs.iter().map(|&(name, _)| Parameter { name, is_syntax: false }).collect();
        let (parameters, body) = (Parameters { fixed, rest: None }, after_signature(body).to_vec());
        // The function sees the variable that is about to hold it.
        let function =
            std::rc::Rc::new(Function { parameters, body, env: Some(self.variables.len()) });
        self.bind(name, Value::Function(function.clone()), env);
        Ok(Next::Call(function, arguments))
    }

    fn choose(&mut self, name: &str, parts: &[Form], env: Env) -> Outcome<Next> {
        let is_default = |test: &Form| test.is_symbol("else") || test.is_keyword("else");
        let chosen =
            match (name, parts) {
                ("if", [test, arms @ ..]) if matches!(arms.len(), 1 | 2) => {
                    if self.test(test, env)? { &arms[..1] } else { &arms[1..] }
                }
                ("when" | "unless", [test, body @ ..]) => {
                    if self.test(test, env)? == (name == "when") { body } else { &[] }
                }
                ("cond", pairs) if pairs.len() % 2 == 0 => {
                    for [test, result] in pairs.as_chunks().0 {
                        if is_default(test) || self.test(test, env)? {
                            return Ok(Next::Form(result.clone(), env));
                        }
                    }
                    &[]
                }
                ("case", [subject, pairs @ ..]) if pairs.len() % 2 == 0 => {
                    let subject = self.evaluate(subject, env)?;
                    for [key, result] in pairs.as_chunks().0 {
                        if is_default(key)
                            || self.evaluate(key, env).and_then(|key| self.equal(&subject, &key))?
                        {
                            return Ok(Next::Form(result.clone(), env));
                        }
                    }
                    &[]
                }
                ("match", [subject, arms @ ..]) => return self.match_arms(subject, arms, env),
                _ => return fault(format!("this `{name}` has the wrong number of parts")),
            };
        self.body(chosen, env)
    }

    fn match_arms(&mut self, subject: &Form, mut arms: &[Form], env: Env) -> Outcome<Next> {
        let subject = self.evaluate(subject, env)?;
        loop {
            let (pattern, guard, result, rest) = match arms {
                [pattern, word, guard, result, rest @ ..] if word.is_symbol("when") => {
                    (pattern, Some(guard), result, rest)
                }
                [pattern, result, rest @ ..] => (pattern, None, result, rest),
                _ => return fault(format!("no pattern matches {}", subject.describe())),
            };
            let mut inner = env;
            if self.matches(pattern, &subject, &mut inner)?
                && guard.map_or(Ok(true), |guard| self.test(guard, inner))?
            {
                return Ok(Next::Form(result.clone(), inner));
            }
            arms = rest;
        }
    }

    fn matches(&mut self, pattern: &Form, value: &Value, env: &mut Env) -> Outcome<bool> {
        self.spend(1)?;
        if let Some(name) = pattern.as_symbol() {
            *env = self.bind(name, value.clone(), *env);
            return Ok(true);
        }
        match (pattern.as_call(), value) {
            (Some((head, patterns)), Value::Data(name, fields)) => {
                if head.trim_start_matches("std/") != name.as_str() {
                    return Ok(false);
                }
                for (pattern, index) in patterns.iter().zip(0..self.collections[*fields].len()) {
                    let field = self.collections[*fields][index].clone();
                    if !self.nested(|this| this.matches(pattern, &field, env))? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => self.equal(&Value::Form(pattern.clone()), value),
        }
    }

    fn repeat(&mut self, name: &str, header: &Form, body: &[Form], env: Env) -> Outcome<()> {
        let pass = |this: &mut Self, env| this.body(body, env).and_then(|next| this.finish(next));
        if name == "while" {
            while self.test(header, env)? {
                pass(self, env)?;
            }
            return Ok(());
        }
        let variable = header.children().first().and_then(Form::as_symbol);
        let sources = self.evaluate_all(header.children().get(1..).unwrap_or_default(), env)?;
        let (variable, items): (_, Box<dyn Iterator<Item = Value>>) = match (variable, &sources[..])
        {
            (Some(variable), [items]) if name == "for-each" => {
                (variable, Box::new(self.elements(items)?.into_iter()))
            }
            (Some(variable), [from, to]) if name == "for-range" => {
                let span = self.call;
                let number = move |n| Value::Form(Form::new(FormKind::Int(n, None), span));
                (variable, Box::new((from.int()?..to.int()?).map(number)))
            }
            _ => return fault(format!("this `{name}` does not start with a name and its values")),
        };
        for item in items {
            let env = self.bind(variable, item, env);
            pass(self, env)?;
        }
        Ok(())
    }

    fn assign(&mut self, name: &str, place: &Form, operand: &[Form], env: Env) -> Outcome<()> {
        let Some(index) = place.as_symbol().and_then(|name| self.look_up(name, env)) else {
            return fault("a macro can only assign to its own local variables");
        };
        let old = self.variables[index].value.clone();
        let sign = if name == "dec!" { -1 } else { 1 };
        self.variables[index].value = match (name, operand) {
            ("set!", [value]) => self.evaluate(value, env)?,
            ("inc!" | "dec!", [] | [_]) => {
                let step = operand.first().map_or(Ok(1), |step| self.evaluate(step, env)?.int())?;
                self.atom(FormKind::Int(old.int()?.wrapping_add(step.wrapping_mul(sign)), None))
            }
            _ => return fault(format!("this `{name}` has the wrong number of parts")),
        };
        Ok(())
    }

    fn thread(&mut self, goes_first: bool, first: &Form, steps: &[Form]) -> Outcome<Form> {
        steps.iter().try_fold(first.clone(), |value, step| {
            let mut call = step.as_list().map_or_else(|| vec![step.clone()], <[Form]>::to_vec);
            call.insert(if goes_first { call.len().min(1) } else { call.len() }, value);
            self.list(call)
        })
    }
}
