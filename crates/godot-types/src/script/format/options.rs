//! Reads a `defformat`. Nothing here checks types or expressions.

use turmeric_compiler::checker::Res;
use turmeric_engine_api::FormatSpec;
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use crate::script::declaration::unknown_option;

const USAGE: &str = "write `(defformat SaveFile :type Save :extension \"save\" :version 1)`";

/// The options of `defformat`, without their colons.
pub const OPTIONS: [&str; 9] =
    ["type", "extension", "version", "from", "oldest", "binary", "backup", "size-limit", "icon"];

const DEFAULT_SIZE_LIMIT: usize = 64 << 20;

/// Endings whose files the engine, its importers or the kit would take before the format could.
const TAKEN_EXTENSIONS: &str = "anim bak blend bmp crt csv ctex dae dds exr fbx fnt gd gdc \
    gdextension gdshader gdshaderinc glb gltf godot hdr import jpeg jpg json key ktx material mesh \
    meshlib mo mp3 obj ogg ogv otf pck png po pub remap res sample scn shape stylebox svg tex tga \
    theme translation tres tscn ttf tur uid wav webp woff woff2";

#[derive(Clone)]
pub(crate) struct FormatDeclaration {
    /// The word `defformat`.
    pub head: Span,
    pub name: Name,
    pub named_at: Span,
    pub ty: Form,
    pub spec: FormatSpec,
    /// One function for each version from the oldest, up to the one before the present.
    pub upgrades: Vec<Form>,
    pub icon: Option<Form>,
}

impl FormatDeclaration {
    /// The place of the code that is written for it. It covers no name that an editor could change.
    pub fn generated(&self) -> Span {
        Span { start: self.head.start.saturating_sub(1), ..self.head }
    }
}

/// The declaration, unless it lacks a name, a type or an extension. Any other fault leaves one, so
/// that the editor goes on knowing the format's files while it is being typed.
pub(super) fn read(form: &Form, faults: &mut Vec<Diagnostic>) -> Option<FormatDeclaration> {
    let parts = form.children();
    let lacks = |what: &str| {
        Diagnostic::error(parts[0].span, format!("this `defformat` needs {what}")).with_help(USAGE)
    };
    let Some(name) = parts.get(1).and_then(Form::as_symbol) else {
        faults.push(lacks("a name"));
        return None;
    };
    let given = options(&parts[2..], faults);
    let option = |name: &str| given.iter().find(|(known, _)| *known == name).map(|it| it.1);
    let ty = option("type").ok_or_else(|| lacks("a `:type`"));
    let extensions = option("extension").ok_or_else(|| lacks("an `:extension`"));
    let (ty, extensions) = (kept(ty, faults), kept(extensions.and_then(read_extensions), faults));

    let mut number = |name: &str, greatest: usize, default: usize| {
        let read = option(name).map(|value| whole_number(name, value, greatest));
        read.and_then(|read| kept(read, faults)).unwrap_or(default)
    };
    let version = number("version", i32::MAX as usize, 1) as u32;
    let oldest = number("oldest", version as usize, 1) as u32;
    let size_limit = number("size-limit", turmeric_data::limits::TEXT_BYTES, DEFAULT_SIZE_LIMIT);
    let mut flag = |name: &str, default: bool| {
        option(name).and_then(|value| kept(truth(name, value), faults)).unwrap_or(default)
    };
    let (is_binary, keeps_backup) = (flag("binary", false), flag("backup", true));
    let at = option("version").map_or(parts[0].span, |value| value.span);
    let upgrades = kept(read_upgrades(option("from"), oldest, version, at), faults);
    Some(FormatDeclaration {
        head: parts[0].span,
        name,
        named_at: parts[1].span,
        ty: ty?.clone(),
        spec: FormatSpec {
            extensions: extensions?,
            version,
            oldest,
            is_binary,
            keeps_backup,
            size_limit,
        },
        upgrades: upgrades.unwrap_or_default(),
        icon: option("icon").cloned(),
    })
}

fn kept<T>(result: Res<T>, faults: &mut Vec<Diagnostic>) -> Option<T> {
    result.map_err(|fault| faults.push(fault)).ok()
}

fn options<'f>(forms: &'f [Form], faults: &mut Vec<Diagnostic>) -> Vec<(Name, &'f Form)> {
    let (mut given, mut rest) = (Vec::<(Name, &Form)>::new(), forms.iter().peekable());
    while let Some(form) = rest.next() {
        let fault = |message: String| Diagnostic::error(form.span, message);
        let Some(option) = form.as_keyword() else {
            faults.push(fault("expected an option such as `:type`".into()).with_help(USAGE));
            continue;
        };
        match rest.next_if(|value| value.as_keyword().is_none()) {
            _ if !OPTIONS.contains(&option.as_str()) => {
                faults.push(unknown_option(option, form.span, "a format", OPTIONS))
            }
            None => faults.push(fault(format!("`:{option}` needs a value"))),
            Some(_) if given.iter().any(|(known, _)| *known == option) => {
                faults.push(fault(format!("`:{option}` is given twice")))
            }
            Some(value) => given.push((option, value)),
        }
    }
    given
}

fn whole_number(option: &str, value: &Form, greatest: usize) -> Res<usize> {
    match value.kind {
        FormKind::Int(number, _) if (1..=greatest as i64).contains(&number) => {
            Ok(usize::try_from(number).unwrap_or(greatest))
        }
        _ => Err(Diagnostic::error(
            value.span,
            format!("`:{option}` takes a whole number from 1 to {greatest}, written out"),
        )),
    }
}

fn truth(option: &str, value: &Form) -> Res<bool> {
    match value.kind {
        FormKind::Bool(on) => Ok(on),
        _ => Err(Diagnostic::error(value.span, format!("`:{option}` takes `true` or `false`"))),
    }
}

fn read_extensions(value: &Form) -> Res<Vec<String>> {
    let extension = |form: &Form| {
        let text = form.as_str().unwrap_or_default().trim_start_matches('.').to_lowercase();
        if text.is_empty() || !text.chars().all(|it| it.is_alphanumeric() || "_-".contains(it)) {
            return Err(Diagnostic::error(form.span, "expected a file extension such as \"save\"")
                .with_help("use only letters, digits, `_` and `-`"));
        }
        if TAKEN_EXTENSIONS.split(' ').any(|taken| taken == text) {
            let message = format!("`.{text}` files already mean something else to Godot");
            return Err(Diagnostic::error(form.span, message).with_help("choose another extension"));
        }
        Ok(text)
    };
    let listed = value.as_vector().filter(|listed| !listed.is_empty());
    listed.unwrap_or(std::slice::from_ref(value)).iter().map(extension).collect()
}

/// `[(1 function) (2 function)]`, in any order.
fn read_upgrades(from: Option<&Form>, oldest: u32, version: u32, at: Span) -> Res<Vec<Form>> {
    let shape = |span| {
        Diagnostic::error(span, "expected a version and the function that upgrades it")
            .with_help("write `:from [(1 upgrade-v1) (2 upgrade-v2)]`")
    };
    let entries = from.map(|from| from.as_vector().or(from.as_list()).ok_or(shape(from.span)));
    let mut upgrades = std::collections::BTreeMap::new();
    for entry in entries.transpose()?.unwrap_or_default() {
        let [Form { kind: FormKind::Int(number, _), span }, function] = entry.children() else {
            return Err(shape(entry.span));
        };
        let fault = |message: String| Diagnostic::error(*span, message);
        if *number >= version.into() {
            return Err(fault(format!("version {number} is not older than this one, {version}"))
                .with_help(format!("write `:version {}`", number.saturating_add(1))));
        }
        if *number < oldest.into() {
            return Err(fault(format!("version {number} is before the oldest, which is {oldest}")));
        }
        if upgrades.insert(*number as u32, function.clone()).is_some() {
            return Err(fault(format!("version {number} is given twice")));
        }
    }
    match (oldest..version).find(|older| !upgrades.contains_key(older)) {
        None => Ok(upgrades.into_values().collect()),
        Some(gap) => Err(Diagnostic::error(at, format!("nothing upgrades files of version {gap}"))
            .with_help(format!(
                "add `({gap} upgrade-v{gap})` to `:from [...]`, or give up such files with `:oldest {}`",
                gap + 1
            ))),
    }
}
