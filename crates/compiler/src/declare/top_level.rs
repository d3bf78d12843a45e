//! The first pass over a module: which names its top-level forms define.

use turmeric_ir::Intrinsic;
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::header::{Marks, take_marks};
use crate::checker::{Checker, Res, malformed};
use crate::database::Role;
use crate::resolve::plain;
use crate::world::{Def, DefId, DefKind, Info, ModuleId, Namespace, Statement};

/// The marks before a definition's name, the name, and what follows it.
pub fn named_parts(form: &Form) -> Res<(Marks<'_>, &Form, &[Form])> {
    let (head, args) = form.as_call().unwrap_or_default();
    let (marks, rest) = take_marks(args);
    match rest.split_first() {
        Some((name, rest)) if name.as_symbol().is_some() => Ok((marks, name, rest)),
        _ => Err(Diagnostic::error(form.span, format!("this `{head}` needs a name"))),
    }
}

impl Checker<'_> {
    pub fn declare(&mut self, form: &Form) {
        let declared = self.step(form.span).and_then(|()| self.try_declare(form));
        self.reported(declared);
    }

    fn try_declare(&mut self, form: &Form) -> Res<()> {
        let Some((head, args)) = form.as_call() else {
            return self.declare_statement(form);
        };
        let in_library = self.body.module == ModuleId::LIBRARY;
        match (head.as_str(), args) {
            ("defn", _) => self.declare_named(form, DefKind::Function).map(drop),
            ("def" | "define", _) => self.declare_global(form, DefKind::Global),
            ("defdynamic", _) => self.declare_global(form, DefKind::Dynamic),
            ("defmacro" | "defmacro*", _) => self.declare_named(form, DefKind::Macro).map(drop),
            ("defstruct" | "defdata" | "defgadt" | "defopaque", _) => self.declare_data(form),
            ("defalias", _) | ("deftype", [_, _]) => {
                self.declare_named(form, DefKind::Alias).map(drop)
            }
            ("defclass", _) => self.declare_class(form),
            ("definstance", _) => self.declare_instance(form),
            ("defeffect", _) => self.declare_named(form, DefKind::Effect).map(drop),
            ("defmodule", _) => self.declare_defmodule(args, form.span),
            ("import", _) => self.declare_import(args, form.span),
            ("export", _) => self.declare_export(args),
            ("export-from", _) => self.declare_export_from(args, form.span),
            ("load", [Form { kind: FormKind::Str(path), .. }]) => {
                self.declare_load(path, form.span)
            }
            ("defprimitive", _) if in_library => self.declare_data(form),
            ("defintrinsic" | "defnative", _) if in_library => self.declare_built_in(head, form),
            ("do", _) if !args.iter().any(is_defer) => {
                args.iter().for_each(|form| self.declare(form));
                Ok(())
            }
            _ => {
                if let Some(def) = self.macro_named(head) {
                    self.expanding(def, form, |ck, expansion| ck.declare(expansion))
                } else if head == "defenum" {
                    self.declare_enum(form)
                } else if self.platform.declare(self, form)? {
                    Ok(())
                } else {
                    self.declare_statement(form)
                }
            }
        }
    }

    fn declare_statement(&mut self, form: &Form) -> Res<()> {
        let statement = if is_defer(form) { Statement::Defer } else { Statement::Run };
        // A script may print or declare as it loads, even from inside its `defmodule`.
        if self.body.in_defmodule && !is_defer(form) && !self.platform.loads_scripts() {
            return Err(Diagnostic::error(form.span, "a `defmodule` holds only definitions")
                .with_help("move this into a function, such as `main`"));
        }
        let home = self.macro_home();
        let module = &mut self.world[self.body.module];
        module.statements.push(statement(form.clone()));
        module.macro_homes.extend(home.filter(|home| !module.macro_homes.contains(home)));
        Ok(())
    }

    fn declare_global(&mut self, form: &Form, kind: DefKind) -> Res<()> {
        let def = self.declare_named(form, kind)?;
        self.world[self.body.module].statements.push(Statement::Initialise(def));
        Ok(())
    }

    fn declare_built_in(&mut self, head: Name, form: &Form) -> Res<()> {
        let (_, name, rest) = named_parts(form)?;
        let name = name.as_symbol().unwrap_or_default();
        let spelling = rest.last().and_then(Form::as_str).unwrap_or(&name);
        let kind = match Intrinsic::from_spelling(spelling) {
            _ if head == "defnative" => DefKind::Native(spelling.into()),
            Some(intrinsic) => DefKind::Intrinsic(intrinsic),
            None => return Err(Diagnostic::error(form.span, format!("no intrinsic `{spelling}`"))),
        };
        self.declare_named(form, kind).map(drop)
    }

    /// `(defenum Mood CALM ANGRY (HURT 5))`: a name for `int`, and constants that count up.
    fn declare_enum(&mut self, form: &Form) -> Res<()> {
        let parent = self.declare_named(form, DefKind::Enum)?;
        let mut next = 0i64;
        for member in named_parts(form)?.2 {
            let name = match member.as_list() {
                Some([name, Form { kind: FormKind::Int(value, _), .. }]) => {
                    next = *value;
                    name
                }
                _ => member,
            };
            let shape = || malformed(member.span, "(defenum Name FIRST SECOND (THIRD 10))");
            let bare = name.as_symbol().ok_or_else(shape)?;
            let def = self.new_def(bare, name.span, member, DefKind::Constant(next), Some(parent));
            let qualified = Name::from(&format!("{}/{bare}", self.world[parent].name));
            self.publish(def, qualified)?;
            // Two enums may share a member's name; the later is then reached as `Enum/NAME`.
            self.world[self.body.module].scope[Namespace::Value].entry(bare).or_insert(def);
            next = next.wrapping_add(1);
        }
        Ok(())
    }

    /// Declares the name that follows a definition's head and marks.
    pub(crate) fn declare_named(&mut self, form: &Form, kind: DefKind) -> Res<DefId> {
        let (marks, name, _) = named_parts(form)?;
        let def = self.declare_child(name, form, kind, None)?;
        self.world[def].private = marks.has("private");
        Ok(def)
    }

    pub(crate) fn declare_child(
        &mut self,
        name: &Form,
        form: &Form,
        kind: DefKind,
        parent: Option<DefId>,
    ) -> Res<DefId> {
        let text =
            name.as_symbol().ok_or_else(|| Diagnostic::error(name.span, "expected a name"))?;
        let def = self.new_def(text, name.span, form, kind, parent);
        self.publish(def, text)?;
        Ok(def)
    }

    /// A definition in the current module that no name reaches yet.
    pub fn new_def(
        &mut self,
        name: Name,
        span: Span,
        form: &Form,
        kind: DefKind,
        parent: Option<DefId>,
    ) -> DefId {
        self.add_def((name, span), form, kind, parent, None)
    }

    /// The same for a function that the compiler is about to write.
    pub fn new_function(&mut self, name: Name, span: Span, role: Option<Role>) -> DefId {
        self.add_def((name, span), &Form::symbol(name, span), DefKind::Made, None, role)
    }

    fn add_def(
        &mut self,
        (name, span): (Name, Span),
        form: &Form,
        kind: DefKind,
        parent: Option<DefId>,
        role: Option<Role>,
    ) -> DefId {
        let def = self.world.add_def(Def {
            name,
            span,
            module: self.body.module,
            form: form.clone(),
            kind,
            parent,
            children: vec![],
            private: parent.is_some_and(|parent| self.world[parent].private),
            macro_home: self.macro_home(),
            owner: None,
            info: Info::Pending,
            busy: false,
            recursive: false,
            body: None,
            role,
            is_faulty: false,
            is_vacant: false,
        });
        if !matches!(kind, DefKind::Made | DefKind::Instance | DefKind::InstanceMethod(_)) {
            self.note_def(span, def);
        }
        def
    }

    /// Lets a name in the current module mean a definition. It may hide an import, not its like.
    pub(crate) fn publish(&mut self, def: DefId, name: Name) -> Res<()> {
        let (module, namespace) = (self.body.module, self.world[def].kind.namespace());
        let first = self.world[module].scope.get(namespace, name);
        if let Some(first) = first.filter(|&first| self.world.peek(first).module == module) {
            // Its constructors or methods will not be declared, so nothing more can be made of it.
            self.world[def].info = Info::Failed;
            return Err(Diagnostic::error(
                self.world[def].span,
                format!("`{name}` is defined twice"),
            )
            .with_note(self.world[first].span, "first defined here")
            .with_help("rename one of them"));
        }
        self.world[module].scope[namespace].insert(name, def);
        Ok(())
    }
}

fn is_defer(form: &Form) -> bool {
    form.as_call().is_some_and(|(head, _)| plain(head) == "defer")
}
