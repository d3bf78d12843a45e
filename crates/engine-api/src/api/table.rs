//! Reads one class's records from the table that the build script wrote.

use super::{Class, Enum, Members, Method, OLDEST, Operation, Param, Property};
use crate::{Constant, EngineType, Operator, VariantType};

pub(super) static TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/api.tsv"));

pub(super) fn read(class: &'static Class) -> Members {
    let mut members = Members::default();
    let (mut fields, mut is_later) = (vec![], false);
    for line in class.records.lines() {
        fields.clear();
        fields.extend(line.split('\t'));
        match fields[..] {
            ["v"] => is_later = true,
            _ if is_later => add_later_record(&mut members, class, &fields),
            _ => add_record(&mut members, class, &fields),
        }
    }
    members
}

/// Constants take their new values, and other members of the oldest version stay as they are.
fn add_later_record(members: &mut Members, class: &'static Class, fields: &[&'static str]) {
    let mut news = Members::default();
    add_record(&mut news, class, fields);
    let Members { methods, properties, signals, constants, enums, added, .. } = members;
    let mut is_replaced = |name, is_known: bool| {
        added.extend((!is_known).then_some(name));
        class.since > OLDEST || added.contains(name)
    };
    for (name, method) in news.methods {
        match is_replaced(name, methods.contains_key(name)) {
            true => drop(methods.insert(name, method)),
            false => methods[name].revised = Some(method.into()),
        }
    }
    news.properties.retain(|name, _| is_replaced(name, properties.contains_key(name)));
    news.signals.retain(|name, _| is_replaced(name, signals.contains_key(name)));
    added.extend(news.constants.keys().filter(|name| !constants.contains_key(*name)));
    properties.extend(news.properties);
    signals.extend(news.signals);
    constants.extend(news.constants);
    for (name, mut grown) in news.enums {
        let former = enums.get(name).map_or(vec![], |former| former.members.clone());
        let is_dropped = |(old, _): &(&str, i64)| grown.members.iter().all(|(new, _)| new != old);
        let dropped = Vec::from_iter(former.into_iter().filter(is_dropped));
        grown.members.extend(dropped);
        enums.insert(name, grown);
    }
}

fn add_record(members: &mut Members, class: &'static Class, fields: &[&'static str]) {
    let present = |field: &'static str| Some(field).filter(|text| !text.is_empty());
    match *fields {
        ["m", name, hash, flags, result, ref rest @ ..] => {
            let mut types = rest.chunks(3).map(|param| param[1]).chain([result]);
            let method = Method {
                class,
                name,
                hash: number(hash),
                params: params(rest),
                result: engine_type(result),
                is_static: flags.contains('s'),
                is_const: flags.contains('c'),
                is_vararg: flags.contains('a'),
                is_virtual: flags.contains('v'),
                uses_pointers: types.any(|ty| ty.ends_with('*')),
                result_enum: enumeration(result),
                revised: None,
            };
            members.methods.insert(name, method);
        }
        ["p", name, ty, getter, setter, index] => {
            let (getter, setter, index) =
                (present(getter), present(setter), present(index).map(number));
            members
                .properties
                .insert(name, Property { name, ty: engine_type(ty), getter, setter, index });
        }
        ["s", name, ref rest @ ..] => {
            members.signals.insert(name, params(rest));
        }
        ["k", name, ty, value] => {
            members.constants.insert(name, constant(value, engine_type(ty)));
        }
        ["e", name, flags, ref rest @ ..] => {
            let values: Vec<_> = rest.chunks(2).map(|pair| (pair[0], number(pair[1]))).collect();
            members
                .constants
                .extend(values.iter().map(|&(name, value)| (name, Constant::Int(value))));
            members.enums.insert(name, Enum { class, is_bitfield: flags == "b", members: values });
        }
        ["n", ref rest @ ..] => members.constructors.push(params(rest)),
        ["o", symbol, right, result] => members.operators.push(Operation {
            operator: operator(symbol),
            right: present(right).map(engine_type),
            result: engine_type(result),
        }),
        ["i", element] => members.element = Some(engine_type(element)),
        _ => unreachable!("the build script wrote {fields:?}"),
    }
}

fn enumeration(ty: &'static str) -> Option<&'static str> {
    ty.strip_prefix("enum::")
}

pub(super) fn number<T: std::str::FromStr>(text: &str) -> T {
    text.trim().parse().unwrap_or_else(|_| unreachable!("the description has `{text}` as a number"))
}

fn params(fields: &[&'static str]) -> Vec<Param> {
    let param = |fields: &[&'static str]| {
        let ty = engine_type(fields[1]);
        Param {
            name: fields[0],
            ty,
            default: (!fields[2].is_empty()).then(|| constant(fields[2], ty)),
            enumeration: enumeration(fields[1]),
        }
    };
    fields.chunks(3).map(param).collect()
}

fn engine_type(text: &str) -> EngineType {
    if let Some(element) = text.strip_prefix("typedarray::") {
        // A property may give an inspector hint, `24/17:Font` or `27/0:`, for the element.
        let element = match element.split_once(':') {
            Some((hint, "")) => {
                VariantType::ALL[number::<usize>(hint.split('/').next().unwrap_or(hint))].name()
            }
            Some((_, class)) => class,
            None => element,
        };
        return EngineType::TypedArray(engine_type(element).as_element());
    }
    match VariantType::from_name(text) {
        None if text.starts_with("typeddictionary::") => {
            EngineType::Builtin(VariantType::Dictionary)
        }
        Some(VariantType::Object) => EngineType::object(text),
        Some(VariantType::Nil) => EngineType::Void,
        Some(builtin) => EngineType::Builtin(builtin),
        None if text.is_empty() => EngineType::Void,
        None if text == "Variant" => EngineType::Variant,
        None if text.contains("::") || text.ends_with('*') => EngineType::INT,
        // A property may list the classes that the inspector offers.
        None if text.contains(',') => EngineType::object("Resource"),
        None => EngineType::object(text),
    }
}

/// Reads a value as the engine prints it. The description's containers are all empty.
fn constant(text: &str, ty: EngineType) -> Constant {
    use VariantType::*;
    let between = |open: char, close: char| Some(text.split_once(open)?.1.rsplit_once(close)?.0);
    match ty.variant_type() {
        Nil if text != "null" => Constant::Int(number(text)),
        Bool => Constant::Bool(text == "true"),
        // An unsigned default may be past the range of `i64`, and means the same bits.
        Int => Constant::Int(number::<i128>(text) as i64),
        Float => Constant::Float(number(text)),
        kind @ (String | StringName | NodePath) => {
            Constant::Text(kind, between('"', '"').unwrap_or("").into())
        }
        flat if flat.is_flat() => {
            let numbers = between('(', ')').unwrap_or("").split(',').map(number::<f64>);
            // The description prints six digits, and each channel of its colours is a byte.
            let channel = |number: f64| f64::from((number * 255.0).round() as f32 / 255.0);
            let exact = |number| if flat == Color { channel(number) } else { number };
            Constant::Flat(flat, numbers.map(exact).collect())
        }
        _ => Constant::zero(ty),
    }
}

fn operator(symbol: &str) -> Operator {
    const SYMBOLS: [(&str, Operator); 25] = {
        use Operator::*;
        [
            ("==", Equal),
            ("!=", NotEqual),
            ("<", Less),
            ("<=", LessEqual),
            (">", Greater),
            (">=", GreaterEqual),
            ("+", Add),
            ("-", Subtract),
            ("*", Multiply),
            ("/", Divide),
            ("unary-", Negate),
            ("unary+", Positive),
            ("%", Modulo),
            ("**", Power),
            ("<<", ShiftLeft),
            (">>", ShiftRight),
            ("&", BitAnd),
            ("|", BitOr),
            ("^", BitXor),
            ("~", BitNegate),
            ("and", And),
            ("or", Or),
            ("xor", Xor),
            ("not", Not),
            ("in", In),
        ]
    };
    let found = SYMBOLS.iter().find(|(known, _)| *known == symbol);
    found.unwrap_or_else(|| unreachable!("the description has the operator `{symbol}`")).1
}
