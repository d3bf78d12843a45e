//! A compiled class in the forms that the engine lists: property, method and signal information.

use godot::prelude::*;
use godot::register::info::{MethodFlags, PropertyHint, PropertyUsageFlags as Usage};
use turmeric_engine_api::{
    self as api, Constant, Element, EngineType, GroupLevel, Method, Parameter, Property,
    ScriptClass,
};
use turmeric_godot_ffi::info::{MethodInfo, PropertyInfo};

use crate::values;

fn bits(usage: Usage) -> u32 {
    usage.ord() as u32
}

fn typed(name: &str, ty: EngineType) -> PropertyInfo {
    let element = |element| match element {
        Element::Variant => "Variant".to_owned(),
        Element::Builtin(builtin) => builtin.name().to_owned(),
        Element::Object(object) => object.name().to_string(),
    };
    let (hint, hint_string) = match ty {
        EngineType::TypedArray(item) => (PropertyHint::ARRAY_TYPE, element(item)),
        EngineType::TypedDictionary(key, value) => {
            (PropertyHint::DICTIONARY_TYPE, format!("{};{}", element(key), element(value)))
        }
        _ => (PropertyHint::NONE, String::new()),
    };
    PropertyInfo {
        name: name.into(),
        ty: ty.variant_type() as u32,
        class: match ty {
            // GDScript takes a class of its own that is described to it for an unrelated one.
            EngineType::Object(object) if object.script.is_some_and(|by| by.id.is_none()) => {
                object.class.as_str().into()
            }
            EngineType::Object(object) => object.name().as_str().into(),
            _ => StringName::default(),
        },
        hint: hint.ord() as u32,
        hint_string: GString::from(&hint_string),
        usage: if matches!(ty, EngineType::Variant | EngineType::Parcel) {
            bits(Usage::NIL_IS_VARIANT)
        } else {
            0
        },
    }
}

fn heading(name: &str, detail: &str, usage: Usage) -> PropertyInfo {
    PropertyInfo {
        name: name.into(),
        hint_string: detail.into(),
        usage: bits(usage),
        ..PropertyInfo::default()
    }
}

fn signature(name: &str, params: &[Parameter]) -> MethodInfo {
    MethodInfo {
        name: name.into(),
        params: params.iter().map(|param| typed(&param.name, param.ty)).collect(),
        defaults: Vec::new(),
        result: PropertyInfo::default(),
        flags: MethodFlags::NORMAL.ord() as u32,
    }
}

pub fn method(method: &Method) -> MethodInfo {
    let mut info = signature(&method.name, &method.params);
    info.defaults = method.defaults.iter().map(values::constant).collect();
    // A task gives its caller a signal to await, unless it ends without waiting.
    info.result = typed("", if method.is_task { EngineType::Variant } else { method.result });
    if method.is_variadic() {
        info.flags |= MethodFlags::VARARG.ord() as u32;
    }
    if method.is_static {
        info.flags |= MethodFlags::STATIC.ord() as u32;
    }
    info
}

/// `_init` as GDScript has to see it, since it checks `Class.new(...)` against that description.
/// `is_listed` says whether the project has a global class with a name.
pub fn constructor(
    class: &ScriptClass,
    init: &Method,
    is_listed: impl Fn(&str) -> bool,
) -> MethodInfo {
    let listed = class.name.filter(|name| class.is_global && is_listed(name));
    let made = EngineType::object(&listed.unwrap_or(class.native_base));
    MethodInfo {
        result: typed("", made),
        flags: MethodFlags::STATIC.ord() as u32 | method(init).flags,
        ..method(init)
    }
}

/// The constants that have members, as properties with no usage. GDScript mistakes another
/// language's constant for the name of its type, and so refuses `Class.ORIGIN.x`, but it looks
/// among the properties first.
pub fn compound_constants(class: &ScriptClass) -> impl Iterator<Item = PropertyInfo> {
    class.constants.iter().filter_map(|constant| {
        let ty = match constant.value {
            Constant::Nil | Constant::Bool(_) | Constant::Int(_) | Constant::Float(_) => {
                return None;
            }
            Constant::Text(ty, _) | Constant::Flat(ty, _) | Constant::Empty(ty) => {
                EngineType::Builtin(ty)
            }
            Constant::Collection(ty, _) => ty,
            Constant::Resource(_) => EngineType::Variant,
        };
        Some(typed(&constant.name, ty))
    })
}

pub fn methods(class: &ScriptClass) -> Vec<MethodInfo> {
    class.methods.iter().map(method).collect()
}

pub fn signal(signal: &api::Signal) -> MethodInfo {
    signature(&signal.name, &signal.params)
}

/// The chosen properties under their headings: the script's own, then each ancestor's.
pub fn properties(
    class: &ScriptClass,
    path: &str,
    chosen: impl Fn(&Property) -> bool,
) -> Vec<PropertyInfo> {
    let mut list = Vec::new();
    let paths =
        std::iter::once(path).chain(class.ancestors.iter().map(|ancestor| ancestor.path.as_str()));
    for (level, path) in (0..).zip(paths) {
        let is_file = !path.is_empty() && !path.contains("::");
        let title =
            if is_file { path.rsplit('/').next().unwrap_or(path) } else { "Built-in script" };
        list.push(heading(title, path, Usage::CATEGORY));
        for property in
            class.properties.iter().filter(|property| property.level == level && chosen(property))
        {
            list.extend(property.groups.iter().map(|group| {
                let usage = match group.level {
                    GroupLevel::Category => Usage::CATEGORY,
                    GroupLevel::Group => Usage::GROUP,
                    GroupLevel::Subgroup => Usage::SUBGROUP,
                };
                heading(&group.name, &group.prefix, usage)
            }));
            let mut info = typed(&property.name, property.ty);
            info.usage |= property.usage;
            if property.hint != 0 {
                (info.hint, info.hint_string) =
                    (property.hint, GString::from(&property.hint_string));
            }
            list.push(info);
        }
    }
    list
}

/// The line of a member that the script itself declares.
pub fn member_line(class: &ScriptClass, name: &str) -> Option<u32> {
    let methods = class.methods.iter().map(|member| (member.name, member.level, member.line));
    let properties = class.properties.iter().map(|member| (member.name, member.level, member.line));
    let signals = class.signals.iter().map(|member| (member.name, member.level, member.line));
    let constants = class.constants.iter().map(|member| (member.name, member.level, member.line));
    let mut members = methods.chain(properties).chain(signals).chain(constants);
    members.find(|&(member, level, _)| level == 0 && member == name).map(|(.., line)| line)
}

pub fn rpc_config(class: &ScriptClass) -> VarDictionary {
    let mut config = VarDictionary::new();
    for method in &class.methods {
        let Some(rpc) = method.rpc else { continue };
        let entry: VarDictionary = vdict! {
            "rpc_mode" => rpc.mode,
            "transfer_mode" => rpc.transfer_mode,
            "call_local" => rpc.call_local,
            "channel" => rpc.channel,
        };
        config.set(&StringName::from(method.name.as_str()), &entry);
    }
    config
}
