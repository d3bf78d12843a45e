//! Compiles a use of everything in the API description.

use std::fmt::Write;

use turmeric_engine_api::{Api, EngineType, Operator, VariantType, api};

use crate::Game;

#[derive(Debug, Default, PartialEq)]
struct Covered {
    methods: usize,
    hooks: usize,
    properties: usize,
    signals: usize,
    constants: usize,
    constructors: usize,
    operators: usize,
    /// Left out, since no script can use them.
    pointer_methods: usize,
}

/// The text of one function for each class, and what it has covered.
#[derive(Default)]
struct Uses {
    text: String,
    covered: Covered,
}

/// It has every member of the others too.
fn newest() -> &'static Api {
    Api::of(api::NEWEST)
}

fn value(ty: EngineType) -> String {
    if ty == EngineType::Void { "nil".into() } else { format!("(default-of {ty})") }
}

fn arguments(params: &[api::Param]) -> String {
    params.iter().map(|param| format!(" {}", value(param.ty))).collect()
}

impl Uses {
    fn add(&mut self, form: String) {
        writeln!(self.text, "  {form}").unwrap();
    }

    /// Uses what a class declares, on a variable `it`.
    fn members(&mut self, class: &'static api::Class) {
        let (members, is_global) = (class.members(), class.name == newest().globals().name);
        for method in members.methods.values() {
            let head = match method.name.replace('_', "-") {
                _ if method.uses_pointers => {
                    self.covered.pointer_methods += 1;
                    continue;
                }
                name if is_global => name,
                name if method.is_static || class.is_singleton() => {
                    format!("{}/{name}", class.name)
                }
                name => format!(".{name} it"),
            };
            let required = method.required();
            self.add(format!("({head}{})", arguments(&method.params)));
            if required < method.params.len() {
                self.add(format!("({head}{})", arguments(&method.params[..required])));
            }
            if let Some(revised) =
                method.revised.as_ref().filter(|it| !method.takes(it.params.len()))
            {
                self.add(format!("({head}{})", arguments(&revised.params)));
            }
            *(if method.is_virtual {
                &mut self.covered.hooks
            } else {
                &mut self.covered.methods
            }) += 1;
        }
        for property in members.properties.values() {
            let place = format!("it.{}", property.name.replace('_', "-"));
            let is_writable = property.setter.is_some() || property.getter.is_none();
            self.add(if is_writable { format!("(set! {place} {place})") } else { place });
            self.covered.properties += 1;
        }
        for (name, params) in &members.signals {
            self.add(format!("(.emit it.{}{})", name.replace('_', "-"), arguments(params)));
            self.covered.signals += 1;
        }
        for name in members.constants.keys() {
            self.add(if is_global { name.to_string() } else { format!("{}/{name}", class.name) });
            self.covered.constants += 1;
        }
    }

    fn builtin(&mut self, class: &'static api::Class) {
        self.members(class);
        for params in &class.members().constructors {
            self.add(format!("({}{})", class.name, arguments(params)));
            self.covered.constructors += 1;
        }
        for operation in &class.members().operators {
            let symbol = match operation.operator {
                Operator::Equal => "=",
                Operator::NotEqual => "not=",
                Operator::Less => "<",
                Operator::LessEqual => "<=",
                Operator::Greater => ">",
                Operator::GreaterEqual => ">=",
                Operator::Add => "+",
                Operator::Subtract | Operator::Negate => "-",
                Operator::Multiply => "*",
                Operator::Divide => "/",
                Operator::Modulo if class.name != "String" => "mod",
                _ => continue,
            };
            self.add(format!("({symbol} it {})", operation.right.map(value).unwrap_or_default()));
            self.covered.operators += 1;
        }
    }
}

#[test]
fn every_member_of_the_api_compiles() {
    let (mut game, mut uses, mut report) = (Game::new(&[]), Uses::default(), String::new());
    let builtins = VariantType::ALL[VariantType::String as usize..]
        .iter()
        .filter(|&&ty| ty != VariantType::Object);
    let classes: Vec<_> = builtins
        .map(|&ty| newest().builtin(ty))
        .chain(newest().classes())
        .chain([newest().globals()])
        .collect();
    for batch in classes.chunks(50) {
        for (index, &class) in batch.iter().enumerate() {
            let ty = if class.name == newest().globals().name { "int" } else { class.name };
            writeln!(uses.text, "(defn use-{index} [^mut it : {ty}] : nil").unwrap();
            if newest().class(class.name).is_none() {
                uses.builtin(class)
            } else {
                uses.members(class)
            }
            uses.text.push_str("  nil)\n");
        }
        game.write("all.tur", &std::mem::take(&mut uses.text));
        report.extend(game.try_compile("all.tur", turmeric_engine_api::Sharing::Shared).err());
    }
    assert!(report.is_empty(), "{report}");
    expect_test::expect![[r#"
        Covered {
            methods: 16546,
            hooks: 1406,
            properties: 4234,
            signals: 507,
            constants: 6024,
            constructors: 140,
            operators: 347,
            pointer_methods: 70,
        }
    "#]]
    .assert_debug_eq(&uses.covered);
}
