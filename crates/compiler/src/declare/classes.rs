//! `defclass`, and constraints as written.
//!
//! An associated type is one more parameter of its class, which the others determine.

use std::sync::Arc;

use turmeric_ir::{Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::header::{Header, type_variables};
use super::signature::Signature;
use super::top_level::named_parts;
use crate::check::body::Unknowns;
use crate::checker::{Checker, Res, already_reported, counted, malformed};
use crate::world::{DefId, DefKind, Info, Namespace};

/// These types have an instance of this class.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Constraint {
    pub class: DefId,
    pub args: Vec<Ty>,
}

pub struct Class {
    /// The parameters as written, then the associated types.
    pub params: Vec<ClassParam>,
    /// How many of them are written in a constraint.
    pub written: usize,
    pub supers: Vec<Constraint>,
    pub methods: Vec<DefId>,
}

pub struct ClassParam {
    pub name: Name,
    /// How many type arguments it takes.
    pub(crate) arity: usize,
    /// Follows from the others, so it plays no part in choosing an instance.
    pub(crate) determined: bool,
}

impl Class {
    /// The arguments that choose an instance.
    pub(crate) fn inputs<'a>(&'a self, args: &'a [Ty]) -> impl Iterator<Item = Ty> + 'a {
        self.params.iter().zip(args).filter(|(param, _)| !param.determined).map(|(_, arg)| *arg)
    }
}

const SHAPE: &str = "(defclass Name [a] (method [x : a] : Result) ...)";

struct Shape<'f> {
    variables: &'f [Form],
    supers: &'f [Form],
    /// The names to the right of an arrow in `| (c -> e)`.
    determined: Vec<Name>,
    members: Vec<&'f Form>,
}

fn shape(form: &Form) -> Res<Shape<'_>> {
    let wrong = || malformed(form.span, SHAPE);
    let (variables, rest) = named_parts(form)?.2.split_first().ok_or_else(wrong)?;
    let variables = variables.as_vector().filter(|list| !list.is_empty()).ok_or_else(wrong)?;
    let mut shape = Shape { variables, supers: &[], determined: vec![], members: vec![] };
    for part in rest.iter().filter(|part| !part.is_symbol("|") && part.as_str().is_none()) {
        let arrow = part.children().iter().position(|item| item.is_symbol("->"));
        match (part.as_vector(), arrow) {
            (Some(supers), _) => shape.supers = supers,
            (_, Some(at)) => {
                shape
                    .determined
                    .extend(part.children()[at + 1..].iter().filter_map(Form::as_symbol));
            }
            _ if part.as_call().is_some() => shape.members.push(part),
            _ => return Err(malformed(part.span, SHAPE)),
        }
    }
    Ok(shape)
}

/// The name in `(type Name ...)`.
pub(super) fn associated_name(member: &Form) -> Option<&Form> {
    let (head, args) = member.as_call()?;
    args.first().filter(|name| head == "type" && name.as_symbol().is_some())
}

/// The name in `(name ...)` or `(defn name ...)`.
pub(super) fn method_name(member: &Form) -> Res<&Form> {
    match member.as_call() {
        Some((head, _)) if head == "defn" => Ok(named_parts(member)?.1),
        Some(_) => Ok(&member.children()[0]),
        None => Err(Diagnostic::error(member.span, "expected a method")),
    }
}

impl Checker<'_> {
    pub(super) fn declare_class(&mut self, form: &Form) -> Res<()> {
        let shape = shape(form)?;
        let class = Some(self.declare_named(form, DefKind::Class)?);
        let mut next_param = type_variables(shape.variables)?.0.len() as u32;
        for member in shape.members {
            if let Some(name) = associated_name(member) {
                self.declare_child(name, member, DefKind::Associated(next_param), class)?;
                next_param += 1;
            } else {
                self.declare_child(method_name(member)?, member, DefKind::Method, class)?;
            }
        }
        Ok(())
    }

    pub fn class(&mut self, def: DefId) -> Option<Arc<Class>> {
        if matches!(self.world[def].info, Info::Pending) {
            let circular = std::mem::replace(&mut self.world[def].busy, true);
            let class = self.within_def(def, |ck| {
                let (name, span) = (ck.world[def].name, ck.world[def].span);
                let class = match circular {
                    true => Err(Diagnostic::error(span, format!("`{name}` is its own superclass"))),
                    false => ck.step(span).and_then(|()| ck.define_class(def)),
                };
                ck.reported(class)
            });
            self.world[def].info = class.map_or(Info::Failed, |found| Info::Class(found.into()));
        }
        if let Info::Class(class) = &self.world[def].info { Some(class.clone()) } else { None }
    }

    pub(crate) fn require_class(&mut self, def: DefId, span: Span) -> Res<Arc<Class>> {
        self.class(def).ok_or_else(|| already_reported(span))
    }

    fn define_class(&mut self, def: DefId) -> Res<Class> {
        let form = self.world[def].form.clone();
        let shape = shape(&form)?;
        let (variables, inline) = type_variables(shape.variables)?;
        let param = |(name, arity)| ClassParam {
            name,
            arity,
            determined: shape.determined.contains(&name),
        };
        let mut params: Vec<ClassParam> = variables.into_iter().map(param).collect();
        let (written, mut methods) = (params.len(), vec![]);
        for child in self.world[def].children.clone() {
            match self.world[child].kind {
                DefKind::Method => methods.push(child),
                _ => params.push(ClassParam {
                    name: self.world[child].name,
                    arity: 0,
                    determined: true,
                }),
            }
        }
        self.body.generics = params.iter().map(|param| param.name).collect();
        let supers = inline.iter().chain(shape.supers).map(|form| self.read_constraint(form));
        let supers = supers.collect::<Res<_>>()?;
        if self.body.generics.len() > params.len() {
            return Err(Diagnostic::error(form.span, "a superclass cannot have associated types"));
        }
        Ok(Class { params, written, supers, methods })
    }

    /// Reads `(Class T ...)`. Its associated types become further generics.
    pub(crate) fn read_constraint(&mut self, form: &Form) -> Res<Constraint> {
        let wrong = || Diagnostic::error(form.span, "expected a constraint, such as `(Eq A)`");
        let (name, args) = form.as_call().ok_or_else(wrong)?;
        let def = self.require(Namespace::Class, name, form.children()[0].span)?;
        let class = self.require_class(def, form.span)?;
        if args.len() > class.written
            || args.len() < class.inputs(&vec![Ty::NIL; class.written]).count()
        {
            let takes = counted(class.written, "type");
            return Err(Diagnostic::error(form.span, format!("`{name}` is a class of {takes}")));
        }
        let args = args.iter().map(|arg| self.type_of(arg)).collect();
        Ok(self.padded(def, &class, args))
    }

    fn padded(&mut self, def: DefId, class: &Class, mut args: Vec<Ty>) -> Constraint {
        for param in &class.params[args.len()..] {
            let name = format!("({} {})", param.name, self.types.display(args[0]));
            args.push(self.new_generic(Name::from(&name)));
        }
        Constraint { class: def, args }
    }

    /// In a signature, lets a type variable be assumed to have an instance. Elsewhere, requires it.
    pub(crate) fn assume_or_require(&mut self, def: DefId, ty: Ty, span: Span) -> Res<()> {
        let class = self.require_class(def, span)?;
        if self.body.unknowns == Unknowns::Generic && self.types.is_open(ty) {
            let constraint = self.padded(def, &class, vec![ty]);
            self.body.givens.push(constraint);
        } else {
            let rest = (1..class.params.len()).map(|_| self.fresh());
            let args = std::iter::once(ty).chain(rest).collect();
            self.oblige(Constraint { class: def, args }, span);
        }
        Ok(())
    }

    /// `(Elem T)`: what a constraint in force, or else the instance for `T`, says it is.
    pub(crate) fn associated_type(
        &mut self,
        def: DefId,
        index: u32,
        args: &[Ty],
        span: Span,
    ) -> Res<Ty> {
        let owner = self.world[def].parent.ok_or_else(|| already_reported(span))?;
        let class = self.require_class(owner, span)?;
        if args.len() != class.written {
            return Err(malformed(span, &format!("({} Type)", self.world[def].name)));
        }
        let given = self.body.givens.iter().find(|g| g.class == owner && g.args.starts_with(args));
        if let Some(given) = given {
            return Ok(given.args[index as usize]);
        }
        let mut args = args.to_vec();
        args.resize_with(class.params.len(), || self.fresh());
        let ty = args[index as usize];
        self.oblige(Constraint { class: owner, args }, span);
        self.solve_pending();
        Ok(self.resolve(ty))
    }

    /// A method is generic over its class's parameters, then over its own.
    pub(super) fn method_signature(&mut self, def: DefId, header: &Header) -> Res<Signature> {
        let span = self.world[def].span;
        let owner = self.world[def].parent.ok_or_else(|| already_reported(span))?;
        let class = self.require_class(owner, span)?;
        let args: Vec<Ty> = class.params.iter().map(|param| self.new_generic(param.name)).collect();
        let subject = args[0];
        self.body.givens.push(Constraint { class: owner, args });
        let plain = class.params[0].arity == 0;
        self.read_signature(header, |ck, index| match index {
            Some(_) if plain => subject,
            Some(0) => {
                let inner: Vec<Ty> =
                    (0..class.params[0].arity).map(|_| ck.new_generic("_".into())).collect();
                ck.types.intern(TyKind::Apply(subject, inner.into()))
            }
            _ => ck.fresh(),
        })
    }
}
