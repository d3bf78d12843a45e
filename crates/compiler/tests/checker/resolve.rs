//! Each test declares a module, and asks what names mean in it.

use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::platform::Platform;
use turmeric_compiler::resolve::{
    GlobalCall, Head, MemberCall, PatternName, PlatformValue, Target, TypeName, Value,
};
use turmeric_compiler::world::{DefId, Module, ModuleId};
use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Name, Span};

/// A platform with the same names at both of its ranks, save that `far` and `abs` are only global.
#[derive(Debug)]
struct Toy;

const MEMBERS: [&str; 4] = ["near", "len", "when", "if"];
const GLOBALS: [&str; 4] = ["near", "len", "far", "abs"];

fn value(names: [&str; 4], name: Name, span: Span, number: i64) -> Res<Option<PlatformValue>> {
    let check: PlatformValue = Box::new(move |_, _| Ok(Expr::int(number, span)));
    Ok(names.contains(&&*name).then_some(check))
}

impl Platform for Toy {
    fn member_value(&self, _: &mut Checker, name: Name, span: Span) -> Res<Option<PlatformValue>> {
        value(MEMBERS, name, span, 1)
    }

    fn global_value(&self, _: &mut Checker, name: Name, span: Span) -> Res<Option<PlatformValue>> {
        value(GLOBALS, name, span, 2)
    }

    fn member_head(
        &self,
        _: &mut Checker,
        name: Name,
        _: usize,
        _: Span,
    ) -> Res<Option<MemberCall>> {
        let call: MemberCall = Box::new(|_, _, _, span| Ok(Expr::nil(span)));
        Ok(MEMBERS.contains(&&*name).then_some(call))
    }

    fn global_head(&self, _: &mut Checker, name: Name, _: Span) -> Option<GlobalCall> {
        let call: GlobalCall = Box::new(|_, _, _, span| Ok(Expr::nil(span)));
        GLOBALS.contains(&&*name).then_some(call)
    }

    fn claims_type(&self, _: &mut Checker, name: Name) -> bool {
        name == "Set"
    }
}

/// Every import is this module.
struct Tools;

impl Sources for Tools {
    fn read(&self, _: &str) -> Result<String, String> {
        Ok("(defmodule tools (export saw twice)
              (defn saw [] 1) (defn secret [] 2) (defmacro twice [x] x))"
            .into())
    }
}

/// Checks the meanings of names in a module, where `n` is a number and `f` a function.
fn check(text: &str, meaning: fn(&mut Checker, Name) -> String, expected: &[(&str, &str)]) {
    Compiler::new(Options { platform: &Toy, debug: false }).run(&Tools, |ck| {
        let module = ck.world.add_module(Module::new("main.tur".into(), "main.tur".into()));
        ck.declare_module(module, text);
        assert_eq!(ck.diagnostics_of(module), []);
        ck.within(module, |ck| {
            let function = ck.types.function(&[], Ty::INT);
            ck.bind("n".into(), Ty::INT, false, Span::default());
            ck.bind("f".into(), function, false, Span::default());
            for &(name, expected) in expected {
                assert_eq!(meaning(ck, name.into()), expected, "for `{name}`");
            }
        });
    });
}

fn shown(ck: &Checker, def: DefId) -> String {
    let def = &ck.world[def];
    let module = ck.world[def.module].path;
    let module =
        if def.module == ModuleId::LIBRARY { "std" } else { module.trim_end_matches(".tur") };
    format!("{module} {:?}", def.kind.namespace())
}

fn as_value(ck: &mut Checker, name: Name) -> String {
    match ck.resolve_value(name, Span::default()).unwrap() {
        Value::Local(_) => "local".into(),
        Value::Defined(def) => shown(ck, def),
        Value::Arguments => "arguments".into(),
        Value::Platform(check) => {
            match check(ck, turmeric_compiler::check::expr::Want::Infer).unwrap().kind {
                turmeric_ir::ExprKind::Literal(turmeric_ir::Literal::Int(1)) => "member".into(),
                _ => "global".into(),
            }
        }
        Value::Path(_) => "path".into(),
        Value::Operator(arity) => format!("operator of {arity}"),
        Value::Form => "form".into(),
        Value::Unknown => "unknown".into(),
    }
}

fn as_head(ck: &mut Checker, name: Name) -> String {
    match ck.resolve_head(name, 1, Span::default()).unwrap() {
        Head::Special(entry) => if entry.reserved { "reserved" } else { "special" }.into(),
        Head::Macro(def) | Head::Library(def, None) => shown(ck, def),
        Head::Local => "local".into(),
        Head::Own { method, function } => {
            Vec::from_iter(method.into_iter().chain(function).map(|def| shown(ck, def)))
                .join(" or ")
        }
        Head::Member(_) => "member".into(),
        Head::Operator(_) => "operator".into(),
        Head::Dot(member) => format!("dot {member}"),
        Head::Library(def, Some(_)) => format!("{} or global", shown(ck, def)),
        Head::Global(_) => "global".into(),
        Head::Path(_) => "path".into(),
        Head::Definition => "definition".into(),
        Head::Value => "value".into(),
    }
}

fn as_type(ck: &mut Checker, name: Name) -> String {
    match ck.resolve_type(name, 0, Span::default()).unwrap() {
        TypeName::Defined(def) => shown(ck, def),
        TypeName::Synonym(def) => format!("synonym of {}", ck.world[def].name),
        TypeName::BuiltIn(ty) => ck.show(ty),
        TypeName::Variable(_) => "variable".into(),
        TypeName::Applied(head, argument) => format!("({head} {argument})"),
        other => format!("{other:?}"),
    }
}

#[test]
fn a_value_has_its_nearest_meaning() {
    check("(def n 1) (def near 2)", as_value, &[("n", "local"), ("near", "main Value")]);
    let ranks = [("near", "member"), ("len", "member"), ("abs", "std Value"), ("far", "global")];
    check("", as_value, &ranks);
    let rest = [("*args*", "arguments"), ("n.x", "path"), (".x", "form"), ("format", "form")];
    check("", as_value, &rest);
    check("", as_value, &[("+", "operator of 2"), ("not", "operator of 1"), ("let", "unknown")]);
}

#[test]
fn a_head_has_its_nearest_meaning() {
    let own =
        "(defmacro if [] 1) (defmacro f [] 1) (defn near [] 1) (defn format [] 1) (defn + [] 1)";
    check(own, as_head, &[("if", "reserved"), ("f", "main Macro"), ("near", "main Value")]);
    check(own, as_head, &[("format", "main Value"), ("+", "main Value")]);
    check("(defn f [] 1)", as_head, &[("f", "local"), ("when", "member"), ("len", "member")]);
    check("", as_head, &[("unless", "special"), ("+", "operator"), (".x", "dot x")]);
    check("", as_head, &[("format", "std Macro"), ("far", "global"), ("n.x", "path")]);
    check("", as_head, &[("defstruct", "definition"), ("nothing", "value")]);
}

#[test]
fn a_local_that_cannot_be_called_hides_no_function() {
    check("(defn n [] 1)", as_head, &[("n", "main Value")]);
    check("", as_head, &[("n", "value")]);
}

#[test]
fn arguments_choose_between_two_heads() {
    let both = "(defclass Sized [a] (size [x : a] : int)) (defn size [] 1)";
    check(both, as_head, &[("size", "main Method or main Value"), ("abs", "std Value or global")]);
    check(both, as_value, &[("size", "main Value")]);
}

#[test]
fn the_library_s_prefix_passes_nearer_ranks_by() {
    let own = "(defn format [] 1) (defn + [] 1) (defn min [] 1) (defstruct Vec [x : int])";
    check(
        own,
        as_head,
        &[("std/format", "std Macro"), ("std/when", "special"), ("std/+", "operator")],
    );
    check(own, as_value, &[("std/min", "std Value"), ("std/+", "operator of 2")]);
    check(own, as_type, &[("Vec", "main Type"), ("std/Vec", "std Type")]);
}

#[test]
fn another_module_shows_what_it_exports() {
    let import = "(import tools :as t :refer [twice])";
    check(
        import,
        as_value,
        &[("t/saw", "tools Value"), ("t/secret", "unknown"), ("saw", "unknown")],
    );
    check(import, as_head, &[("twice", "tools Macro"), ("t/twice", "tools Macro")]);
}

#[test]
fn an_expansion_sees_its_macro_s_module_after_its_user_s() {
    let expanding = |ck: &mut Checker, name| {
        let twice = ck.own_macro("twice".into()).unwrap();
        ck.body.macro_homes = vec![ck.world[twice].module];
        as_value(ck, name)
    };
    let text = "(import tools :refer [twice]) (defn saw [] 3)";
    check(text, expanding, &[("secret", "tools Value"), ("saw", "main Value")]);
}

#[test]
fn the_top_level_has_no_locals_or_members() {
    let as_macro =
        |ck: &mut Checker, name| ck.macro_named(name).map_or("none".into(), |def| shown(ck, def));
    let own = "(defmacro if [] 1) (defmacro unless [] 1) (defn format [] 1)";
    check(own, as_macro, &[("if", "none"), ("unless", "main Macro"), ("format", "none")]);
    check(own, as_macro, &[("std/format", "std Macro")]);
}

#[test]
fn only_variables_are_targets() {
    let as_target = |ck: &mut Checker, name| match ck.resolve_target(name, Span::default()).unwrap()
    {
        Target::Local(_) => "local".into(),
        Target::Variable(def) => shown(ck, def),
        Target::Platform(_) => "platform".into(),
        Target::Path(_) => "path".into(),
        Target::Value => "value".into(),
    };
    let own = "(def n 1) (def ^mut count 1) (defn step [] 1)";
    check(own, as_target, &[("n", "local"), ("count", "main Value"), ("count.x", "path")]);
    check(own, as_target, &[("step", "value"), ("min", "value")]);
}

#[test]
fn a_pattern_binds_unless_its_name_says_otherwise() {
    let as_pattern = |ck: &mut Checker, name| match ck.resolve_pattern(name) {
        PatternName::Constructor(_) => "constructor".into(),
        PatternName::Member(_) => "member".into(),
        other => format!("{other:?}"),
    };
    let own = "(defdata Light (Red) (dim)) (defenum Mood calm) (def limit 1)";
    check(own, as_pattern, &[("Red", "constructor"), ("dim", "Binding"), ("calm", "member")]);
    check(
        own,
        as_pattern,
        &[("limit", "Binding"), ("X", "Binding"), ("MAX", "Value"), ("a/b", "Value")],
    );
}

#[test]
fn a_type_has_its_nearest_meaning() {
    let generic = |ck: &mut Checker, name| {
        ck.new_generic("T".into());
        as_type(ck, name)
    };
    let own = "(defalias T int) (defalias str int)";
    check(own, generic, &[("T", "variable"), ("str", "main Type"), ("i64", "int")]);
    check(
        "",
        as_type,
        &[("Option", "std Type"), ("option", "synonym of Option"), ("Set", "Other")],
    );
    check("", as_type, &[("Vec<int>", "(Vec int)"), ("_", "Omitted"), ("ptr", "SystemsOnly")]);
}
