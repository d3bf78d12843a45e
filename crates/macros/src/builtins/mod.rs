//! The functions that macros can call, and how their arguments are taken apart.

mod data;
mod syntax;

use turmeric_syntax::{Form, FormKind, Name};

use crate::expansion::{Expansion, Outcome, Stop, Value, fault};
use crate::forms;

pub(crate) use syntax::of_templates;

pub(crate) type Builtin = fn(&mut Expansion, &Arguments) -> Outcome<Value>;

/// A function of `defmacro*` bodies.
pub(crate) fn of_code(name: &str) -> Option<Builtin> {
    data::find(name).or_else(|| syntax::of_code(name)).or_else(|| of_templates(name))
}

pub(crate) struct Arguments(Vec<Value>);

impl Arguments {
    fn exactly<const N: usize>(&self) -> Outcome<&[Value; N]> {
        let plural = if N == 1 { "" } else { "s" };
        (self.0[..].try_into())
            .or_else(|_| fault(format!("expected {N} argument{plural}, found {}", self.0.len())))
    }

    fn one(&self) -> Outcome<&Value> {
        self.exactly().map(|[only]| only)
    }

    fn form(&self) -> Outcome<&Form> {
        self.one()?.form()
    }

    fn forms(&self) -> Outcome<Vec<Form>> {
        self.0.iter().map(|value| value.form().cloned()).collect()
    }
}

impl Value {
    fn expect<'a, T>(&'a self, wanted: &str, take: impl Fn(&'a Form) -> Option<T>) -> Outcome<T> {
        let taken = if let Value::Form(form) = self { take(form) } else { None };
        taken.ok_or_else(|| Stop::Fault(format!("expected {wanted}, found {}", self.describe())))
    }

    fn form(&self) -> Outcome<&Form> {
        self.expect("a form", Some)
    }

    pub fn int(&self) -> Outcome<i64> {
        self.expect("an integer", |form| match form.kind {
            FormKind::Int(value, _) => Some(value),
            _ => None,
        })
    }

    fn float(&self) -> Outcome<f64> {
        self.expect("a number", |form| match form.kind {
            FormKind::Int(value, _) => Some(value as f64),
            FormKind::Float(value, _) => Some(value),
            _ => None,
        })
    }

    fn text(&self) -> Outcome<&str> {
        self.expect("a string", Form::as_str)
    }

    /// A symbol, a quoted symbol or a keyword.
    fn name(&self) -> Outcome<Name> {
        self.expect("a symbol", |form| {
            forms::operand(form, "quote").unwrap_or(form).as_symbol().or(form.as_keyword())
        })
    }

    fn items(&self) -> Outcome<&[Form]> {
        self.expect("a list or a vector", forms::sequence)
    }
}

impl Expansion<'_> {
    pub fn call_builtin(
        &mut self,
        name: Name,
        builtin: Builtin,
        values: Vec<Value>,
    ) -> Outcome<Value> {
        for value in &values {
            let Value::Form(form) = value else { continue };
            self.spend_on_text(form.as_str().map_or(0, str::len))?;
        }
        builtin(self, &Arguments(values)).map_err(|stop| match stop {
            Stop::Fault(message) if message.starts_with("expected") => {
                Stop::Fault(format!("`{name}` {message}"))
            }
            stop => stop,
        })
    }

    pub fn equal(&mut self, a: &Value, b: &Value) -> Outcome<bool> {
        fn alike(a: &Form, b: &Form) -> bool {
            let (left, right) = (a.children(), b.children());
            forms::same_node(a, b)
                && left.len() == right.len()
                && left.iter().zip(right).all(|(a, b)| alike(a, b))
        }
        self.spend_on_walk(a.form()?)?;
        Ok(alike(a.form()?, b.form()?))
    }

    /// The values in a `Vec`, or the forms in a list or vector.
    pub fn elements(&mut self, value: &Value) -> Outcome<Vec<Value>> {
        let elements = match value {
            Value::Vec(index) => self.collections[*index].clone(),
            _ => value.items()?.iter().cloned().map(Value::Form).collect(),
        };
        self.spend(elements.len())?;
        Ok(elements)
    }

    fn boolean(&self, truth: bool) -> Outcome<Value> {
        Ok(self.atom(FormKind::Bool(truth)))
    }

    fn integer(&self, value: i64) -> Outcome<Value> {
        Ok(self.atom(FormKind::Int(value, None)))
    }

    fn string(&mut self, text: &str) -> Outcome<Value> {
        self.spend_on_text(text.len())?;
        Ok(self.atom(FormKind::Str(text.into())))
    }

    fn list_value(&mut self, items: impl IntoIterator<Item = Form>) -> Outcome<Value> {
        self.list(items).map(Value::Form)
    }
}
