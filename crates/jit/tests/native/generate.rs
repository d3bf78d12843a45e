//! Grows a random, well-typed program that always ends, and shrinks one that shows a fault.

use std::fmt;

use fastrand::Rng;

use crate::grammar::{RELEASES, RULES, TYPES, WATCHES};

const PRELUDE: &str = include_str!("prelude.tur");

#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    functions: usize,
    /// Those in each function, before its result.
    statements: usize,
    depth: u32,
}

impl Size {
    pub const SMALL: Self = Self { functions: 1, statements: 1, depth: 3 };
    /// Ten times the work for Cranelift.
    pub const LARGE: Self = Self { functions: 4, statements: 2, depth: 4 };
}

type Type = &'static str;

#[derive(Clone)]
pub enum Tree {
    Text(String),
    /// Any expression of the type could stand here instead.
    Expression(Type, Vec<Tree>),
    Program(Vec<Tree>),
}

impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => out.write_str(text),
            Self::Expression(_, parts) | Self::Program(parts) => {
                parts.iter().try_for_each(|part| part.fmt(out))
            }
        }
    }
}

impl Tree {
    /// Replaces expressions by the simplest of their type, for as long as the fault shows.
    pub fn shrink(mut self, mut is_faulty: impl FnMut(&str) -> bool) -> Self {
        let mut kept = 0;
        loop {
            let mut smaller = self.clone();
            if !smaller.simplify(&mut kept.clone()) {
                return self;
            }
            if is_faulty(&smaller.to_string()) {
                self = smaller;
            } else {
                kept += 1;
            }
        }
    }

    fn simplify(&mut self, skip: &mut usize) -> bool {
        match self {
            Self::Text(_) => false,
            Self::Expression(ty, _) if *skip == 0 => {
                *self = Self::Text(leaves(ty)[0].into());
                true
            }
            Self::Expression(_, parts) => {
                *skip -= 1;
                parts.iter_mut().any(|part| part.simplify(skip))
            }
            Self::Program(parts) => parts.iter_mut().any(|part| part.simplify(skip)),
        }
    }
}

fn leaves(ty: Type) -> &'static [&'static str] {
    TYPES.iter().find(|(name, _)| *name == ty).map_or(&["(do)"], |(_, leaves)| leaves)
}

struct Variable {
    name: String,
    ty: Type,
    is_mutable: bool,
}

#[derive(Clone, Copy, Default)]
struct Context {
    /// What `return` must give, where it is allowed.
    result: Option<Type>,
    in_loop: bool,
    in_generator: bool,
}

struct Generator {
    random: Rng,
    size: Size,
    /// Each function's parameters and result.
    functions: Vec<(Vec<Type>, Type)>,
    variables: Vec<Variable>,
    contexts: Vec<Context>,
    names: u32,
}

pub fn program(seed: u64, size: Size) -> Tree {
    let random = Rng::with_seed(seed);
    let mut generator = Generator {
        random,
        size,
        functions: vec![],
        variables: vec![],
        contexts: vec![],
        names: 0,
    };
    for _ in 0..size.functions {
        // Now and then there are more parameters than the processor has registers for.
        let count = if generator.random.u8(..8) == 0 { 9 } else { generator.random.usize(..4) };
        let signature = ((0..count).map(|_| generator.any_type()).collect(), generator.any_type());
        generator.functions.push(signature);
    }
    let mut parts = vec![Tree::Text(PRELUDE.into())];
    for index in 0..size.functions {
        generator.function(index, &mut parts);
    }
    generator.main(&mut parts);
    Tree::Program(parts)
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn any_type(&mut self) -> Type {
        if self.random.u8(..4) == 0 { self.pick(&["int", "cstr"]) } else { self.pick(TYPES).0 }
    }

    fn function(&mut self, index: usize, parts: &mut Vec<Tree>) {
        let (parameters, result) = self.functions[index].clone();
        let variable = |(n, ty)| Variable { name: format!("p{n}"), ty, is_mutable: n == 1 };
        self.variables = parameters.into_iter().enumerate().map(variable).collect();
        self.contexts = vec![Context { result: Some(result), ..Context::default() }];
        let declare = |v: &Variable| {
            format!("{}{} : {} ", if v.is_mutable { "^mut " } else { "" }, v.name, v.ty)
        };
        let list: String = self.variables.iter().map(declare).collect();
        let ending = leaves(result)[0];
        parts.push(Tree::Text(format!(
            "\n(defn f{index} [{list}] : {result}\n  (unless (spend) (return {ending}))"
        )));
        for ty in std::iter::repeat_n("nil", self.size.statements).chain([result]) {
            parts.extend([Tree::Text("\n  ".into()), self.expression(ty, self.size.depth)]);
        }
        parts.push(Tree::Text(")\n".into()));
    }

    /// Tries each function under handlers, and lets the last call fail the program if it will.
    fn main(&mut self, parts: &mut Vec<Tree>) {
        self.variables.clear();
        self.contexts = vec![Context::default()];
        parts.push(Tree::Text("\n(defn main [] : int\n  (defer (set! chore (idle)))".into()));
        for index in 0..self.size.functions {
            parts.push(Tree::Text("\n  (attempt (fn [] : cstr (handle (tell ".into()));
            parts.push(self.call(index, 1));
            parts.push(Tree::Text(
                ") (Ask [n] k) (resume k (+ n 1)) (Name [s] k) (str (resume k s) \"!\"))))".into(),
            ));
        }
        parts.push(Tree::Text("\n  (set! fuel 60)\n  (println (tell ".into()));
        parts.extend([self.call(0, 0), Tree::Text("))\n  0)\n".into())]);
    }

    fn call(&mut self, index: usize, depth: u32) -> Tree {
        let (parameters, result) = self.functions[index].clone();
        let mut parts = vec![Tree::Text(format!("(f{index}"))];
        for ty in parameters {
            parts.extend([Tree::Text(" ".into()), self.expression(ty, depth.min(1))]);
        }
        parts.push(Tree::Text(")".into()));
        Tree::Expression(result, parts)
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Tree {
        if depth == 0 || (ty != "nil" && self.random.u32(..depth + 2) == 0) {
            let variable = self.variable(ty, false).filter(|_| self.random.u8(..5) > 0);
            let text = variable.unwrap_or_else(|| self.pick(leaves(ty)).into());
            return Tree::Expression(ty, vec![Tree::Text(text)]);
        }
        loop {
            let (result, template) = self.pick(RULES);
            // The rules that suit every type would otherwise crowd out the rest.
            if result == ty || (result == "T" && ty != "nil" && self.random.u8(..4) == 0) {
                let (variables, contexts) = (self.variables.len(), self.contexts.len());
                let parts = self.fill(template, ty, depth - 1);
                self.variables.truncate(variables);
                self.contexts.truncate(contexts);
                if let Some(parts) = parts {
                    return Tree::Expression(ty, parts);
                }
            }
        }
    }

    fn variable(&mut self, ty: Type, must_be_mutable: bool) -> Option<String> {
        let suits = |v: &&Variable| v.ty == ty && (v.is_mutable || !must_be_mutable);
        let suitable: Vec<&Variable> = self.variables.iter().filter(suits).collect();
        self.random.choice(suitable).map(|variable| variable.name.clone())
    }

    /// Fills a rule's marks in, or gives `None` if the rule does not suit this place.
    fn fill(&mut self, template: &'static str, wanted: Type, depth: u32) -> Option<Vec<Tree>> {
        let in_scope = self.random.choice(&self.variables).map(|variable| variable.ty);
        let drawn = in_scope.filter(|_| self.random.bool()).unwrap_or_else(|| self.any_type());
        let resolve = |ty| match ty {
            "T" => wanted,
            "U" => drawn,
            _ => ty,
        };
        self.names += 1;
        let suffix = self.names;
        let mut parts = Vec::new();
        for (index, piece) in template.split(['‹', '›']).enumerate() {
            let context = *self.contexts.last()?;
            match piece.split_once(' ').unwrap_or((piece, "")) {
                _ if index % 2 == 0 => parts.push(Tree::Text(piece.into())),
                ("type", ty) => parts.push(Tree::Text(resolve(ty).into())),
                ("one", words) => {
                    parts.push(Tree::Text(self.pick(&words.split(' ').collect::<Vec<_>>()).into()))
                }
                (mark @ ("watch" | "release"), _) => {
                    let text = self.pick(if mark == "watch" { WATCHES } else { RELEASES });
                    let text = text.replace("‹name ", "").replace('›', &format!("{suffix}_"));
                    parts.push(Tree::Expression("nil", vec![Tree::Text(text)]));
                }
                ("name", name) => parts.push(Tree::Text(format!("{name}{suffix}_"))),
                (mark @ ("bind" | "bind!"), binding) => {
                    let (name, ty) = binding.split_once(' ')?;
                    let name = format!("{name}{suffix}_");
                    self.variables.push(Variable {
                        name,
                        ty: resolve(ty),
                        is_mutable: mark == "bind!",
                    });
                }
                ("unbind", _) => drop(self.variables.pop()),
                ("place", ty) => parts.push(Tree::Text(self.variable(resolve(ty), true)?)),
                ("in", "loop") => self.contexts.push(Context { in_loop: true, ..context }),
                ("in", what) => self
                    .contexts
                    .push(Context { in_generator: what == "gen", ..Context::default() }),
                ("out", _) => drop(self.contexts.pop()),
                ("need", "loop") => context.in_loop.then_some(())?,
                ("need", _) => context.in_generator.then_some(())?,
                ("result", _) => parts.push(self.expression(context.result?, depth)),
                ("call", ty) => {
                    let giving = (0..self.size.functions)
                        .filter(|&index| self.functions[index].1 == resolve(ty));
                    let index = self.random.choice(giving.collect::<Vec<_>>())?;
                    parts.push(self.call(index, depth));
                }
                _ => {
                    // A line for each statement makes the places of failures differ.
                    parts.extend((piece == "nil").then(|| Tree::Text("\n    ".into())));
                    parts.push(self.expression(resolve(piece), depth));
                }
            }
        }
        Some(parts)
    }
}
