//! Reads the forms that describe a script class. Nothing here checks types or expressions.

use turmeric_engine_api::{Group, GroupLevel, Rpc};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::hints;

/// All that a file's `defgodot-script` and its kin say.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    /// The name after `defgodot-script`.
    pub name: Option<(Name, Span)>,
    /// A class name or a path.
    pub extends: Option<Form>,
    pub global: bool,
    pub tool: bool,
    pub icon: Option<String>,
    pub fields: Vec<FieldDeclaration>,
    pub signals: Vec<SignalDeclaration>,
    pub rpcs: Vec<(Name, Span, Rpc)>,
    /// Headings that wait for the next export.
    groups: Vec<Group>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Exports,
    Fields,
    Onready,
}

#[derive(Clone, Debug)]
pub struct FieldDeclaration {
    pub name: Name,
    pub span: Span,
    pub section: Section,
    pub ty: Option<Form>,
    pub default: Option<Form>,
    pub getter: Option<(Name, Span)>,
    pub setter: Option<(Name, Span)>,
    /// An inspector option, and its value if it takes one.
    pub hint: Option<(Name, Form)>,
    pub groups: Vec<Group>,
}

impl FieldDeclaration {
    pub fn has_accessors(&self) -> bool {
        self.getter.is_some() || self.setter.is_some()
    }

    pub fn has_option(&self, name: &str) -> bool {
        self.hint.as_ref().is_some_and(|(option, _)| *option == name)
    }
}

#[derive(Clone, Debug)]
pub struct SignalDeclaration {
    pub name: Name,
    pub span: Span,
    /// A parameter without a type is a Variant.
    pub params: Vec<(Name, Option<Form>)>,
}

type Parsed<T = ()> = Result<T, Diagnostic>;

const SCRIPT_OPTIONS: [&str; 9] =
    ["extends", "global", "tool", "icon", "exports", "fields", "onready", "signals", "rpc"];

/// The heads of the forms that [`Declaration::read`] takes.
pub const HEADS: [&str; 5] =
    ["defgodot-script", "defgodot-export", "defgodot-signal", "godot-export", "godot-signal"];

impl Declaration {
    /// Takes in a form with one of the [`HEADS`], and gives back the ordinary forms inside it.
    pub fn read(&mut self, form: &Form, faults: &mut Vec<Diagnostic>) -> Vec<Form> {
        let Some((head, args)) = form.as_call() else { return vec![] };
        match head.as_str() {
            "defgodot-script" => return self.script(form, args, faults),
            "defgodot-export" => self.entries("exports", args, faults),
            "defgodot-signal" => self.entries("signals", args, faults),
            "godot-export" => faults.extend(self.export_call(form, args).err()),
            _ => faults.extend(self.signal_call(form, args).err()),
        }
        vec![]
    }

    fn script(&mut self, form: &Form, args: &[Form], faults: &mut Vec<Diagnostic>) -> Vec<Form> {
        let Some((name, written)) =
            args.first().and_then(|first| Some((first.as_symbol()?, first)))
        else {
            faults.push(
                Diagnostic::error(form.span, "`defgodot-script` needs a name")
                    .with_help("write `(defgodot-script Player :extends Node2D ...)`"),
            );
            return vec![];
        };
        if let Some((_, first)) = self.name {
            faults.push(
                Diagnostic::error(written.span, "a file can hold only one `defgodot-script`")
                    .with_note(first, "the first is here"),
            );
            return vec![];
        }
        self.name = Some((name, written.span));
        let (mut body, mut rest) = (vec![], args[1..].iter());
        while let Some(item) = rest.next() {
            match item.as_keyword() {
                None => body.push(item.clone()),
                Some(option) => {
                    let outcome = self.script_option(option, item.span, rest.next(), faults);
                    faults.extend(outcome.err());
                }
            }
        }
        if self.global && !is_identifier(&name) {
            let message = format!("`{name}` cannot be the name of a global class");
            faults.push(
                Diagnostic::error(written.span, message)
                    .with_help("use only letters, digits and `_`"),
            );
            self.global = false;
        }
        body
    }

    fn script_option(
        &mut self,
        option: Name,
        span: Span,
        value: Option<&Form>,
        faults: &mut Vec<Diagnostic>,
    ) -> Parsed {
        if !SCRIPT_OPTIONS.contains(&option.as_str()) {
            return Err(unknown_option(option, span, "a script", SCRIPT_OPTIONS));
        }
        let value =
            value.ok_or_else(|| Diagnostic::error(span, format!("`:{option}` needs a value")))?;
        let wrong =
            |wanted: &str| Diagnostic::error(value.span, format!("`:{option}` takes {wanted}"));
        match (option.as_str(), &value.kind) {
            ("extends", FormKind::Symbol(_) | FormKind::Str(_)) => {
                self.extends = Some(value.clone())
            }
            ("extends", _) => return Err(wrong("a class name or the path of a script")),
            ("global", FormKind::Bool(on)) => self.global = *on,
            ("tool", FormKind::Bool(on)) => self.tool = *on,
            ("global" | "tool", _) => return Err(wrong("`true` or `false`")),
            ("icon", FormKind::Str(path)) => self.icon = Some(path.to_string()),
            ("icon", _) => return Err(wrong("the path of an image")),
            (section, FormKind::List(entries) | FormKind::Vector(entries)) => {
                self.entries(section, entries, faults)
            }
            _ => return Err(wrong("a list of declarations")),
        }
        Ok(())
    }

    fn entries(&mut self, section: &str, entries: &[Form], faults: &mut Vec<Diagnostic>) {
        // A declaration that lacks its own brackets is one fault, not one for each of its parts.
        let is_bare = section != "signals"
            && section != "rpc"
            && entries.first().is_some_and(|first| first.as_list().is_none());
        for entry in entries.iter().take(if is_bare { 1 } else { usize::MAX }) {
            let outcome = match section {
                "exports" => self.field(entry, Section::Exports),
                "fields" => self.field(entry, Section::Fields),
                "onready" => self.field(entry, Section::Onready),
                "signals" => self.signal(entry),
                _ => self.rpc(entry),
            };
            faults.extend(outcome.err());
        }
    }

    fn field(&mut self, entry: &Form, section: Section) -> Parsed {
        let items = entry.as_list().unwrap_or_default();
        if let (Some(heading), Section::Exports) =
            (items.first().and_then(Form::as_keyword), section)
        {
            return self.group(entry, heading, &items[1..]);
        }
        let shape = || {
            Diagnostic::error(entry.span, "expected a name with a type, a first value or both")
                .with_help(
                    "write each in a list of its own: `((speed : float 300.0) (target : Node2D))`",
                )
        };
        let (name, rest) = entry.as_call().ok_or_else(shape)?;
        let (ty, rest) = split_type(rest);
        let is_option = |form: &Form| {
            form.as_keyword().is_some_and(|key| field_options().any(|known| key == known))
        };
        // A keyword can be a value too, but only where the field holds one.
        let holds_keywords = ty.as_ref().is_none_or(|ty| ty.is_symbol("Sym"));
        let (default, options) = match rest.split_first() {
            Some((first, options))
                if first.as_keyword().is_none() || holds_keywords && !is_option(first) =>
            {
                (Some(first.clone()), options)
            }
            _ => (None, rest),
        };
        if ty.is_none() && default.is_none() {
            return Err(shape());
        }
        let mut field = self.new_field(name, items[0].span, section, ty, default);
        let outcome = read_field_options(&mut field, options);
        self.fields.push(field);
        outcome
    }

    fn new_field(
        &mut self,
        name: Name,
        span: Span,
        section: Section,
        ty: Option<Form>,
        default: Option<Form>,
    ) -> FieldDeclaration {
        let groups =
            if section == Section::Exports { std::mem::take(&mut self.groups) } else { vec![] };
        FieldDeclaration {
            name,
            span,
            section,
            ty,
            default,
            getter: None,
            setter: None,
            hint: None,
            groups,
        }
    }

    fn group(&mut self, entry: &Form, heading: Name, args: &[Form]) -> Parsed {
        let level = match heading.as_str() {
            "category" => GroupLevel::Category,
            "group" => GroupLevel::Group,
            "subgroup" => GroupLevel::Subgroup,
            _ => {
                return Err(unknown_option(
                    heading,
                    entry.span,
                    "`:exports`",
                    ["category", "group", "subgroup"],
                ));
            }
        };
        let (name, prefix) = match args.iter().map(Form::as_str).collect::<Vec<_>>()[..] {
            [Some(name)] => (name, ""),
            [Some(name), Some(prefix)] => (name, prefix),
            _ => {
                return Err(Diagnostic::error(
                    entry.span,
                    format!("`:{heading}` takes a title and perhaps a prefix"),
                ));
            }
        };
        self.groups.push(Group { level, name: name.into(), prefix: prefix.replace('-', "_") });
        Ok(())
    }

    fn signal(&mut self, entry: &Form) -> Parsed {
        let shape = |span| {
            Diagnostic::error(span, "expected a signal")
                .with_help("write `died`, or `(hit (damage : int))`")
        };
        let bare = entry.as_symbol().map(|name| (name, &[][..]));
        let (name, written) = bare.or_else(|| entry.as_call()).ok_or_else(|| shape(entry.span))?;
        let param = |form: &Form| match (form.as_symbol(), form.as_call()) {
            (Some(name), _) => Ok((name, None)),
            (_, Some((name, rest))) => match split_type(rest) {
                (ty, []) => Ok((name, ty)),
                _ => Err(shape(form.span)),
            },
            _ => Err(shape(form.span)),
        };
        let params = written.iter().map(param).collect::<Parsed<_>>()?;
        let span = entry.children().first().unwrap_or(entry).span;
        self.signals.push(SignalDeclaration { name, span, params });
        Ok(())
    }

    fn rpc(&mut self, entry: &Form) -> Parsed {
        const OPTIONS: [&str; 8] = [
            "any-peer",
            "authority",
            "call-local",
            "call-remote",
            "unreliable",
            "unreliable-ordered",
            "reliable",
            "channel",
        ];
        let bare = entry.as_symbol().map(|name| (name, &[][..]));
        let (name, options) = bare.or_else(|| entry.as_call()).ok_or_else(|| {
            Diagnostic::error(entry.span, "expected a method and its options")
                .with_help("write `(take-hit :any-peer :call-local)`")
        })?;
        let mut rpc = Rpc { mode: 2, transfer_mode: 2, call_local: false, channel: 0 };
        let mut options = options.iter();
        while let Some(form) = options.next() {
            let option = form.as_keyword().ok_or_else(|| {
                Diagnostic::error(form.span, "expected an option such as `:any-peer`")
            })?;
            match option.as_str() {
                "any-peer" => rpc.mode = 1,
                "authority" => rpc.mode = 2,
                "call-local" => rpc.call_local = true,
                "call-remote" => rpc.call_local = false,
                "unreliable" => rpc.transfer_mode = 0,
                "unreliable-ordered" => rpc.transfer_mode = 1,
                "reliable" => rpc.transfer_mode = 2,
                "channel" => match options.next().map(|value| &value.kind) {
                    Some(&FormKind::Int(channel @ 0..=255, _)) => rpc.channel = channel as u32,
                    _ => {
                        return Err(Diagnostic::error(
                            form.span,
                            "`:channel` takes a number from 0 to 255",
                        ));
                    }
                },
                _ => return Err(unknown_option(option, form.span, "an RPC", OPTIONS)),
            }
        }
        self.rpcs.push((name, entry.span, rpc));
        Ok(())
    }

    /// Upstream's `(godot-export "name" "type" default)`, where a repeat replaces the first.
    fn export_call(&mut self, form: &Form, args: &[Form]) -> Parsed {
        let shape = || {
            Diagnostic::error(
                form.span,
                "`godot-export` takes a literal name, a literal type and a default",
            )
        };
        let [name, ty, default] = args else { return Err(shape()) };
        let (text, ty) = (name.as_str().ok_or_else(shape)?, literal_type(ty).ok_or_else(shape)?);
        self.fields.retain(|field| field.name != text);
        let field = self.new_field(
            text.into(),
            name.span,
            Section::Exports,
            Some(ty),
            Some(default.clone()),
        );
        self.fields.push(field);
        Ok(())
    }

    /// Upstream's `(godot-signal "name" "argument" "type" ...)`.
    fn signal_call(&mut self, form: &Form, args: &[Form]) -> Parsed {
        let shape = || {
            Diagnostic::error(
                form.span,
                "`godot-signal` takes a literal name, then literal names and types in pairs",
            )
        };
        let (name, rest) = args.split_first().ok_or_else(shape)?;
        let param =
            |pair: &[Form]| Some((pair[0].as_str()?.into(), Some(literal_type(pair.get(1)?)?)));
        let params = rest.chunks(2).map(param).collect::<Option<_>>().ok_or_else(shape)?;
        let text = name.as_str().ok_or_else(shape)?;
        self.signals.retain(|signal| signal.name != text);
        self.signals.push(SignalDeclaration { name: text.into(), span: name.span, params });
        Ok(())
    }
}

fn field_options() -> impl Iterator<Item = &'static str> {
    ["get", "set"].into_iter().chain(hints::options())
}

fn read_field_options(field: &mut FieldDeclaration, options: &[Form]) -> Parsed {
    let mut options = options.iter().peekable();
    while let Some(form) = options.next() {
        let option = form.as_keyword().ok_or_else(|| {
            Diagnostic::error(
                form.span,
                format!("`{}` already has a first value; expected an option", field.name),
            )
        })?;
        let value = options.next_if(|next| next.as_keyword().is_none());
        match option.as_str() {
            "get" | "set" => {
                let method = value.and_then(|value| Some((value.as_symbol()?, value.span)));
                let method = method.ok_or_else(|| {
                    Diagnostic::error(form.span, format!("`:{option}` takes the name of a method"))
                })?;
                *(if option == "get" { &mut field.getter } else { &mut field.setter }) =
                    Some(method);
            }
            known if hints::options().all(|hint| hint != known) => {
                return Err(unknown_option(option, form.span, "a field", field_options()));
            }
            _ if field.section != Section::Exports => {
                return Err(Diagnostic::error(
                    form.span,
                    format!("`:{option}` is for the inspector, so only an export takes it"),
                ));
            }
            _ if field.hint.is_some() => {
                return Err(Diagnostic::error(
                    form.span,
                    "an export takes only one inspector hint",
                ));
            }
            _ => {
                field.hint = Some((
                    option,
                    value.cloned().unwrap_or(Form::new(FormKind::Bool(true), form.span)),
                ))
            }
        }
    }
    Ok(())
}

/// Takes a leading `: T` or `:T` off a list.
fn split_type(items: &[Form]) -> (Option<Form>, &[Form]) {
    let Some((first, rest)) = items.split_first() else { return (None, items) };
    match &first.kind {
        FormKind::Annotation(ty) => (Some(upstream_type(ty)), rest),
        FormKind::Keyword(name) if !field_options().any(|option| *name == option) => {
            (Some(upstream_type(&Form::symbol(*name, first.span))), rest)
        }
        _ => (None, items),
    }
}

fn literal_type(form: &Form) -> Option<Form> {
    Some(upstream_type(&Form::symbol(form.as_str()?, form.span)))
}

/// Upstream's binding has names of its own for the types of exports and signals.
fn upstream_type(ty: &Form) -> Form {
    let name = match ty.as_symbol().as_deref() {
        Some("string") => "cstr",
        Some("vec2") => "Vector2",
        Some("vec3") => "Vector3",
        Some("color") => "Color",
        Some("rect2") => "Rect2",
        Some("object") => "Object",
        _ => return ty.clone(),
    };
    Form::symbol(name, ty.span)
}

pub(super) fn unknown_option(
    option: Name,
    span: Span,
    owner: &str,
    known: impl IntoIterator<Item = &'static str>,
) -> Diagnostic {
    let known: Vec<String> = known.into_iter().map(|name| format!(":{name}")).collect();
    Diagnostic::error(span, format!("`:{option}` is not an option of {owner}"))
        .with_help(format!("the options are {}", known.join(" ")))
        .suggesting(&format!(":{option}"), &known)
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
