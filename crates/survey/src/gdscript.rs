//! What a GDScript file declares. Types are kept as they are written, since only the project can say
//! what their names mean.

use gdscript_syntax::ast::{AstNode, Decl, ParamList};
use gdscript_syntax::{GdNode, SyntaxKind, parse, tokenize};
use turmeric_compiler::SymbolKind;
use turmeric_syntax::MAX_SOURCE_BYTES;

/// How deeply expressions and blocks may nest. The parser recurses, and has no limit of its own.
const MAX_DEPTH: usize = 1000;

#[derive(Debug, Default)]
pub struct GdScript {
    /// What follows `extends`, as it is written.
    pub extends: Option<String>,
    pub members: Vec<GdMember>,
    /// The parser has met something that it does not know, which may hide a member.
    pub is_partial: bool,
}

#[derive(Debug)]
pub struct GdMember {
    pub name: String,
    pub kind: SymbolKind,
    /// Its type, or what it gives. That of `:=` is known for a literal and a constructor.
    pub ty: Option<String>,
    /// The parameters of a method or a signal, or the members of an enum.
    pub params: Vec<(String, Option<String>)>,
    pub required: usize,
    pub is_variadic: bool,
    pub is_static: bool,
    pub is_exported: bool,
}

impl GdScript {
    /// `None` for a text past the limits.
    pub fn read(text: &str) -> Option<Self> {
        if text.len() > MAX_SOURCE_BYTES || depth(text) > MAX_DEPTH {
            return None;
        }
        let parsed = parse(text);
        let mut script = Self { is_partial: !parsed.errors().is_empty(), ..Self::default() };
        let (root, mut is_exported) = (parsed.syntax_node(), false);
        for node in root.children() {
            if matches!(node.kind(), SyntaxKind::ExtendsClause | SyntaxKind::ClassNameDecl) {
                let words = words(node).skip_while(|(kind, _)| *kind != SyntaxKind::ExtendsKw);
                let base = String::from_iter(words.skip(1).map(|(_, text)| text));
                script.extends = script.extends.or(Some(base).filter(|base| !base.is_empty()));
            } else if node.kind() == SyntaxKind::Annotation {
                let name = words(node).nth(1).map_or("", |(_, name)| name);
                is_exported |= name.starts_with("export")
                    && !matches!(name, "export_group" | "export_subgroup" | "export_category");
            } else if let Some(declaration) = Decl::cast(node.clone()) {
                script.declare(&declaration, std::mem::take(&mut is_exported));
            }
        }
        Some(script)
    }

    fn declare(&mut self, declaration: &Decl, is_exported: bool) {
        let node = declaration.syntax();
        let plain = |name, kind| GdMember {
            name,
            kind,
            ty: type_of(node),
            params: vec![],
            required: 0,
            is_variadic: false,
            is_static: !matches!(kind, SymbolKind::Method | SymbolKind::Field | SymbolKind::Signal)
                || has(node, SyntaxKind::StaticKw),
            is_exported,
        };
        let name = declaration.name().unwrap_or_default();
        let member = match declaration {
            Decl::Func(function) => {
                with_params(plain(name, SymbolKind::Method), function.param_list())
            }
            Decl::Signal(signal) => {
                with_params(plain(name, SymbolKind::Signal), signal.param_list())
            }
            Decl::Var(_) => plain(name, SymbolKind::Field),
            Decl::Const(_) => plain(name, SymbolKind::Constant),
            Decl::Class(_) => plain(name, SymbolKind::Class),
            Decl::Enum(enumeration) => {
                let members = enumeration.variants().filter_map(|member| member.text());
                if name.is_empty() {
                    let constant = |name| GdMember {
                        ty: Some("int".into()),
                        ..plain(name, SymbolKind::Constant)
                    };
                    return self.members.extend(members.map(constant));
                }
                GdMember {
                    params: members.map(|it| (it, None)).collect(),
                    ..plain(name, SymbolKind::Type)
                }
            }
            Decl::ClassName(_) => return,
        };
        self.members.push(member);
    }
}

fn with_params(mut member: GdMember, list: Option<ParamList>) -> GdMember {
    for param in list.iter().flat_map(|list| list.syntax().children()) {
        member.is_variadic |= param.kind() == SyntaxKind::VarargParam;
        if param.kind() == SyntaxKind::Param {
            let name = child(param, SyntaxKind::Name).map(spelling).unwrap_or_default();
            member.params.push((name, type_of(param)));
            member.required +=
                usize::from(!has(param, SyntaxKind::Eq) && !has(param, SyntaxKind::ColonEq));
        }
    }
    member
}

/// The tokens under a node, without space and comments.
fn words(node: &GdNode) -> impl Iterator<Item = (SyntaxKind, &str)> {
    let tokens = node.descendants_with_tokens().filter_map(|it| it.into_token());
    tokens.filter(|token| !token.kind().is_trivia()).map(|token| (token.kind(), token.text()))
}

fn spelling(node: &GdNode) -> String {
    words(node).map(|(_, text)| text).collect()
}

fn child(node: &GdNode, kind: SyntaxKind) -> Option<&GdNode> {
    node.children().find(|child| child.kind() == kind)
}

fn has(node: &GdNode, kind: SyntaxKind) -> bool {
    node.children_with_tokens().any(|child| child.kind() == kind)
}

fn type_of(node: &GdNode) -> Option<String> {
    if let Some(written) = child(node, SyntaxKind::TypeRef) {
        return Some(spelling(written));
    }
    let is_inferred = node.kind() == SyntaxKind::ConstDecl
        || has(node, SyntaxKind::ColonEq)
        || has(node, SyntaxKind::Colon) && has(node, SyntaxKind::Eq);
    let value = node.children().filter(|_| is_inferred).find(|it| it.kind() != SyntaxKind::Name)?;
    Some(match (value.kind(), words(value).next()?.0) {
        (SyntaxKind::Literal, SyntaxKind::Int) => "int".into(),
        (SyntaxKind::Literal, SyntaxKind::Float) => "float".into(),
        (SyntaxKind::Literal, SyntaxKind::String) => "String".into(),
        (SyntaxKind::Literal, SyntaxKind::True | SyntaxKind::False) => "bool".into(),
        (SyntaxKind::ArrayLit, _) => "Array".into(),
        (SyntaxKind::DictLit, _) => "Dictionary".into(),
        (SyntaxKind::CallExpr, SyntaxKind::Ident) => {
            let callee = spelling(value.children().next()?);
            let class = callee.strip_suffix(".new").unwrap_or(&callee);
            (class.starts_with(char::is_uppercase) && !class.contains('.'))
                .then(|| class.to_owned())?
        }
        _ => return None,
    })
}

/// More than the depth of any tree that a text can give: each token may add a level, until a comma
/// or the end of a statement.
fn depth(text: &str) -> usize {
    let (mut outer, mut current, mut deepest) = (vec![], 0, 0);
    for token in tokenize(text) {
        match token.kind {
            SyntaxKind::LParen | SyntaxKind::LBrack | SyntaxKind::LBrace => {
                current += 1;
                outer.push(current);
            }
            SyntaxKind::RParen | SyntaxKind::RBrack | SyntaxKind::RBrace => {
                current = outer.pop().unwrap_or(0)
            }
            SyntaxKind::Comma => current = outer.last().copied().unwrap_or(0),
            SyntaxKind::NewlinePhys if outer.is_empty() => current = 0,
            SyntaxKind::Whitespace if current == 0 => current = text[token.range].len(),
            SyntaxKind::Ident | SyntaxKind::Int | SyntaxKind::Float | SyntaxKind::String => {}
            kind => current += usize::from(!kind.is_trivia()),
        }
        deepest = deepest.max(current);
    }
    deepest
}
