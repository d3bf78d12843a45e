//! From a type as written to a type.

use turmeric_ir::{Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::header::{is_row, refuse_extra, systems_only, take_annotation, type_variables};
use super::top_level::named_parts;
use crate::check::body::Unknowns;
use crate::checker::{Checker, Res, already_reported, counted, malformed};
use crate::resolve::TypeName;
use crate::world::{DefId, DefKind, Info, Namespace};

/// The type inside `: T`.
pub(crate) fn bare(form: &Form) -> &Form {
    if let FormKind::Annotation(inner) = &form.kind { bare(inner) } else { form }
}

/// The name in `T`, `:T` or `: T`.
pub(crate) fn type_name(form: &Form) -> Option<Name> {
    let form = bare(form);
    form.as_symbol().or(form.as_keyword())
}

/// The variable and the predicate of `#refine{x : T | predicate}`, and its base type.
/// Older programs write it in bare braces, which read as curly-infix.
pub fn refinement_parts(form: &Form) -> Option<(&Form, &Form, &Form)> {
    let items = match (&form.kind, form.as_call()) {
        (FormKind::Tagged(tag, items), _) if *tag == "refine" => items,
        (_, Some((head, items))) if head == "$nfx$" => items,
        _ => return None,
    };
    let (name, rest) = items.split_first()?;
    match take_annotation(rest) {
        (Some(base), [bar, predicate]) if bar.is_symbol("|") => {
            name.as_symbol().map(|_| (name, base, predicate))
        }
        _ => None,
    }
}

/// The types in the brackets of `(fn [...] R)`, without their marks and labels.
fn parameter_types(params: &Form) -> impl Iterator<Item = &Form> {
    let written = params.children().iter().enumerate().filter(|(index, form)| {
        let next = params.children().get(index + 1);
        let is_label = next.is_some_and(|n| matches!(n.kind, FormKind::Annotation(_)));
        super::header::mark_name(form).is_none() && !(is_label && form.as_symbol().is_some())
    });
    written.map(|(_, form)| form)
}

/// The parameters' types and then the result's, if a list with this head writes a function type.
pub(crate) fn function_parts<'f>(head: &Form, args: &'f [Form]) -> Option<Vec<&'f Form>> {
    let mut args =
        args.iter().filter(|form| !is_row(form) && super::header::mark_name(form).is_none());
    match type_name(head)?.as_str() {
        "fn" | "λ" => Some(parameter_types(args.next()?).chain(args).collect()),
        "->" => Some(args.collect()),
        _ => None,
    }
}

impl Checker<'_> {
    /// The type that a form writes, or the error type after reporting why it writes none.
    pub fn type_of(&mut self, form: &Form) -> Ty {
        let ty = self.step(form.span).and_then(|()| self.try_type(bare(form)));
        let ty = ty.and_then(|ty| self.check_size(ty, form.span));
        self.reported(ty).unwrap_or(Ty::ERROR)
    }

    fn types_of(&mut self, forms: &[Form]) -> Vec<Ty> {
        forms.iter().map(|form| self.type_of(form)).collect()
    }

    fn try_type(&mut self, form: &Form) -> Res<Ty> {
        let span = form.span;
        match &form.kind {
            FormKind::Nil => Ok(Ty::NIL),
            FormKind::Symbol(name) | FormKind::Keyword(name) => self.named_type(*name, &[], span),
            FormKind::Vector(items) if (2..=8).contains(&items.len()) => {
                let args = self.types_of(items);
                self.library_type(&format!("Tuple{}", args.len()), &args, span)
            }
            _ if let Some((_, base, _)) = refinement_parts(form) => Ok(self.type_of(base)),
            FormKind::Tagged(tag, _) if *tag == "refine" => {
                Err(Diagnostic::error(span, "this refinement is not well formed")
                    .with_help("write `#refine{x : Type | predicate}`"))
            }
            FormKind::List(items) => self.compound_type(items, span),
            FormKind::Error => Err(already_reported(span)),
            _ => Err(Diagnostic::error(span, "expected a type")
                .with_help("types look like `int`, `(Vec float)` or `(fn [int] bool)`")),
        }
    }

    fn compound_type(&mut self, items: &[Form], span: Span) -> Res<Ty> {
        if items.get(1).is_some_and(|second| second.is_symbol("|")) {
            let members = items.iter().filter(|item| !item.is_symbol("|"));
            let members: Vec<Ty> = members.map(|member| self.type_of(member)).collect();
            return Ok(if members.contains(&Ty::ANY) {
                Ty::ANY
            } else {
                self.types.union(&members)
            });
        }
        if items.get(1).is_some_and(|second| second.is_symbol("&")) {
            return self.intersection(items, span);
        }
        let Some((head, args)) = items.split_first() else { return Ok(Ty::NIL) };
        let Some(name) = type_name(head) else {
            let (head, args) = (self.type_of(head), self.types_of(args));
            return Ok(if args.is_empty() { head } else { self.types.apply(head, &args) });
        };
        // A row is no part of a function type: `rows` holds arguments to it.
        let args: Vec<Form> = args.iter().filter(|form| !is_row(form)).cloned().collect();
        match (name.as_str(), &args[..]) {
            ("fn" | "λ", [params, result @ ..]) if params.as_vector().is_some() => {
                let params: Vec<Ty> =
                    parameter_types(params).map(|form| self.type_of(form)).collect();
                refuse_extra(&result[result.len().min(1)..], "a function's result type")?;
                let result = result.first().map_or(Ty::NIL, |form| self.type_of(form));
                Ok(self.types.function(&params, result))
            }
            ("->", [params @ .., result]) => {
                let params = params.iter().filter(|form| super::header::mark_name(form).is_none());
                let params: Vec<Ty> = params.map(|form| self.type_of(form)).collect();
                let result = self.type_of(result);
                Ok(self.types.function(&params, result))
            }
            ("->", []) if self.body.unknowns == Unknowns::InstanceHead => {
                let (param, result) = (self.new_generic("A".into()), self.new_generic("B".into()));
                Ok(self.types.function(&[param], result))
            }
            ("fn" | "->", _) => Err(malformed(span, "(fn [ParameterTypes...] ResultType)")),
            ("handler", [.., answer]) => {
                let answer = self.type_of(answer);
                Ok(self.handler_type(answer))
            }
            ("&", [target]) => Ok(self.type_of(target)),
            ("&mut", [target]) => {
                let target = self.type_of(target);
                self.library_type("Borrow", &[target], span)
            }
            ("forall" | "∀" | "exists" | "∃", _) => self.quantified_type(name, &args, span),
            _ => self.named_type(name, &args, if args.is_empty() { span } else { head.span }),
        }
    }

    /// `(T & Class)` is a `T` that has the instance.
    fn intersection(&mut self, items: &[Form], span: Span) -> Res<Ty> {
        let ty = self.type_of(&items[0]);
        for part in items[1..].iter().filter(|item| !item.is_symbol("&")) {
            match type_name(part).and_then(|name| self.lookup(Namespace::Class, name)) {
                Some(class) => self.assume_or_require(class, ty, span)?,
                None if self.type_of(part) == ty => {}
                None => return Err(Diagnostic::error(span, "no value has both of these types")),
            }
        }
        Ok(ty)
    }

    fn quantified_type(&mut self, word: Name, args: &[Form], span: Span) -> Res<Ty> {
        let shape = || malformed(span, &format!("({word} [a] [(Class a)] Type)"));
        let [variables, constraints @ .., body] = args else { return Err(shape()) };
        let (names, mut constraints_written) =
            type_variables(variables.as_vector().ok_or_else(shape)?)?;
        constraints_written.extend(constraints.iter().flat_map(|list| list.children()).cloned());
        let mut classes = vec![];
        for constraint in &constraints_written {
            let (class, _) = constraint.as_call().ok_or_else(shape)?;
            classes.push(self.require(Namespace::Class, class, constraint.span)?);
        }
        let outer = self.body.type_names.len();
        for (index, (name, _)) in names.into_iter().enumerate() {
            let bound = self.bound_variable(index);
            self.body.type_names.push((name, bound));
        }
        let body = self.type_of(body);
        self.body.type_names.truncate(outer);
        match word.as_str() {
            "exists" | "∃" => self.existential_type(classes, body, span),
            _ => self.universal_type(classes, body, span),
        }
    }

    fn named_type(&mut self, name: Name, args: &[Form], span: Span) -> Res<Ty> {
        match self.resolve_type(name, args.len(), span)? {
            TypeName::Variable(head) => {
                let args = self.types_of(args);
                let associated = self.lookup(Namespace::Type, name).map(|def| self.world[def].kind);
                let plain = args.is_empty() || matches!(associated, Some(DefKind::Associated(_)));
                Ok(if plain { head } else { self.types.apply(head, &args) })
            }
            TypeName::Defined(def) | TypeName::Synonym(def) => self.defined_type(def, args, span),
            TypeName::BuiltIn(ty) if args.is_empty() => Ok(ty),
            TypeName::BuiltIn(_) => {
                Err(Diagnostic::error(span, format!("`{name}` takes no type arguments")))
            }
            TypeName::Applied(head, inner) => {
                self.named_type(head, &[Form::symbol(inner, span)], span)
            }
            TypeName::Continuation => self.continuation_type(name, args, span),
            TypeName::SystemsOnly => Err(systems_only(name, span)),
            TypeName::Omitted => self.omitted_type(name, span),
            TypeName::Other => match self.platform.named_type(self, name, args, span)? {
                Some(ty) => Ok(ty),
                None => self.implicit_variable(name, args, span),
            },
        }
    }

    /// Whether a keyword is better read as a type than as a value. Everyday words that also spell
    /// types, such as `:result`, are values.
    pub(crate) fn names_type(&mut self, form: &Form) -> bool {
        let Some(name) = form.as_keyword() else { return false };
        match self.resolve_type(name, 0, form.span) {
            _ if name.contains('<') => true,
            Ok(TypeName::Variable(_) | TypeName::Defined(_) | TypeName::BuiltIn(_)) => true,
            Ok(TypeName::Other) => {
                matches!(self.platform.named_type(self, name, &[], form.span), Ok(Some(_)))
            }
            _ => false,
        }
    }

    /// What `shift` and `call/cc` hand over is a closure.
    fn continuation_type(&mut self, name: Name, args: &[Form], span: Span) -> Res<Ty> {
        refuse_extra(&args[args.len().min(2)..], "a continuation's result type")?;
        let mut parts = self.types_of(args);
        if name == "escape-cont" && parts.len() == 1 {
            parts.push(Ty::NEVER);
        }
        while parts.len() < 2 {
            parts.push(self.omitted_type(name, span)?);
        }
        Ok(self.types.function(&parts[..1], parts[1]))
    }

    /// Adds a type parameter to the definition being read.
    pub fn new_generic(&mut self, name: Name) -> Ty {
        self.body.generics.push(name);
        self.types.intern(TyKind::Param(self.body.generics.len() as u32 - 1, name))
    }

    /// An unknown name is a type variable, unless it is more likely a slip.
    fn implicit_variable(&mut self, name: Name, args: &[Form], span: Span) -> Res<Ty> {
        let is_short = name.trim_end_matches(|c: char| c.is_ascii_digit()).chars().count() <= 2;
        let allowed = self.body.unknowns != Unknowns::Refused;
        let slip =
            if is_short && allowed || !self.may_suggest() { None } else { self.nearest_type(name) };
        // A long capitalised name that occurs once cannot be there to tie two types together.
        let ties = || name.starts_with(char::is_lowercase) || self.mentions(name) > 1;
        if !allowed || slip.is_some() || !(is_short || ties()) || name.contains('/') {
            let fault = Diagnostic::error(span, format!("unknown type `{name}`"));
            let cause = self.may_suggest().then(|| self.platform.absence(self, name)).flatten();
            return Err(fault.with_help(match slip {
                _ if let Some(cause) = cause => cause,
                Some(known) => format!("did you mean `{known}`?"),
                None => format!("define it, or declare it as a type variable with `[{name}]`"),
            }));
        }
        let head = if self.body.unknowns == Unknowns::Inferred {
            let variable = self.fresh();
            self.body.type_names.push((name, variable));
            variable
        } else {
            self.new_generic(name)
        };
        let args = self.types_of(args);
        Ok(if args.is_empty() { head } else { self.types.apply(head, &args) })
    }

    /// How often the definition being read writes a name as a type.
    fn mentions(&self, name: Name) -> usize {
        fn count(form: &Form, name: Name) -> usize {
            let here = usize::from(form.as_symbol().or(form.as_keyword()) == Some(name));
            here + form.children().iter().map(|child| count(child, name)).sum::<usize>()
        }
        let Some(form) = self.body.def.map(|def| &self.world[def].form) else { return 0 };
        self.spend(form.span.range().len() / 64);
        count(form, name)
    }

    /// What stands for a type argument that was left out.
    fn omitted_type(&mut self, name: Name, span: Span) -> Res<Ty> {
        match self.body.unknowns {
            Unknowns::Refused => {
                Err(Diagnostic::error(span, format!("`{name}` is incomplete here"))
                    .with_help("write the whole type, as in `(Vec int)` or `(fn [int] int)`"))
            }
            Unknowns::InstanceHead => Ok(Ty::HOLE),
            Unknowns::Generic | Unknowns::Inferred => Ok(self.fresh()),
        }
    }

    fn defined_type(&mut self, def: DefId, args: &[Form], span: Span) -> Res<Ty> {
        self.note_def(span, def);
        let (name, mut args) = (self.world[def].name, self.types_of(args));
        let (id, expected) = match self.world[def].kind {
            DefKind::Associated(index) => return self.associated_type(def, index, &args, span),
            DefKind::Data => {
                let data = self.data(def).ok_or_else(|| already_reported(span))?;
                (Some(data.id), self.types.def(data.id).params.len())
            }
            _ => (None, 0),
        };
        if args.len() > expected {
            let takes = counted(expected, "type argument");
            return Err(Diagnostic::error(
                span,
                format!("`{name}` takes {takes}, not {}", args.len()),
            ));
        }
        while args.len() < expected {
            args.push(self.omitted_type(name, span)?);
        }
        Ok(match id {
            Some(id) => self.types.named(id, &args),
            None if self.world[def].kind == DefKind::Enum => Ty::INT,
            None => self.alias(def),
        })
    }

    pub(crate) fn alias(&mut self, def: DefId) -> Ty {
        if let Info::Alias(ty) = self.world[def].info {
            return ty;
        }
        let (form, name) = (self.world[def].form.clone(), self.world[def].name);
        let circular = std::mem::replace(&mut self.world[def].busy, true);
        let ty = self.within_def(def, |ck| match named_parts(&form) {
            _ if circular => {
                let fault =
                    Diagnostic::error(form.span, format!("the alias `{name}` names itself"));
                ck.fail(fault.with_help("use `defdata` for a type that holds itself")).ty
            }
            Ok((_, _, [target])) => ck.type_of(target),
            _ => ck.fail(malformed(form.span, "(defalias Name Type)")).ty,
        });
        self.world[def].info = Info::Alias(ty);
        ty
    }

    /// A type of the library's, applied.
    pub fn library_type(&mut self, name: &str, args: &[Ty], span: Span) -> Res<Ty> {
        let def = self.library_def(Namespace::Type, name, span)?;
        let data = self.data(def).ok_or_else(|| already_reported(span))?;
        Ok(self.types.named(data.id, args))
    }

    /// The arguments of `ty`, if it is this type of the library's.
    pub fn library_args(&mut self, ty: Ty, name: &str) -> Option<Vec<Ty>> {
        let ty = self.shallow(ty);
        let (id, args) = self.types.as_named(ty)?;
        let def = &self.world[self.world.data_def(id)?];
        (def.name == name && def.module == crate::world::ModuleId::LIBRARY).then(|| args.to_vec())
    }
}
