//! A compiled class in the forms that the engine lists: property, method and signal information.

#![allow(unsafe_code)]

use std::ptr;

use godot::prelude::*;
use godot::register::info::{MethodFlags, PropertyHint, PropertyUsageFlags as Usage};
use godot::sys;
use turmeric_engine_api::{
    self as api, Constant, Element, EngineType, GroupLevel, Method, Parameter, Property,
    ScriptClass,
};

use crate::values;

#[derive(Clone, Default)]
pub struct PropertyInfo {
    pub name: StringName,
    pub ty: u32,
    pub class: StringName,
    pub hint: u32,
    pub hint_string: GString,
    pub usage: u32,
}

fn bits(usage: Usage) -> u32 {
    usage.ord() as u32
}

impl PropertyInfo {
    fn typed(name: &str, ty: EngineType) -> Self {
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
        Self {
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

    fn heading(name: &str, detail: &str, usage: Usage) -> Self {
        Self {
            name: name.into(),
            hint_string: detail.into(),
            usage: bits(usage),
            ..Self::default()
        }
    }

    /// Reads what a script's `_get_property_list` or `_validate_property` gave.
    pub fn from_dictionary(entry: &godot::builtin::AnyDictionary) -> Option<Self> {
        let number =
            |key: &str| entry.get(key).and_then(|value| value.try_to_relaxed::<u32>().ok());
        let text = |key: &str| entry.get(key).map(|value| value.stringify());
        Some(Self {
            name: StringName::from(&text("name")?),
            ty: number("type").filter(|&ty| (ty as usize) < api::VariantType::ALL.len())?,
            class: StringName::from(&text("class_name").unwrap_or_default()),
            hint: number("hint").unwrap_or(0),
            hint_string: text("hint_string").unwrap_or_default(),
            usage: number("usage").unwrap_or(bits(Usage::DEFAULT)),
        })
    }

    pub fn to_dictionary(&self) -> VarDictionary {
        vdict! {
            "name" => &GString::from(&self.name),
            "type" => self.ty,
            "class_name" => &self.class,
            "hint" => self.hint,
            "hint_string" => &self.hint_string,
            "usage" => self.usage,
        }
    }

    /// The engine's form, which points into this one.
    pub fn raw(&self) -> sys::GDExtensionPropertyInfo {
        sys::GDExtensionPropertyInfo {
            type_: self.ty as _,
            name: ptr::from_ref(&self.name).cast_mut().cast(),
            class_name: ptr::from_ref(&self.class).cast_mut().cast(),
            hint: self.hint,
            hint_string: ptr::from_ref(&self.hint_string).cast_mut().cast(),
            usage: self.usage,
        }
    }

    /// # Safety
    /// The pointers of `raw` must be to live values.
    pub unsafe fn read(raw: &sys::GDExtensionPropertyInfo) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            Self {
                name: (*raw.name.cast::<StringName>()).clone(),
                ty: raw.type_ as u32,
                class: (*raw.class_name.cast::<StringName>()).clone(),
                hint: raw.hint,
                hint_string: (*raw.hint_string.cast::<GString>()).clone(),
                usage: raw.usage,
            }
        }
    }

    /// # Safety
    /// The pointers of `raw` must be to live values that may be changed.
    pub unsafe fn write(self, raw: &mut sys::GDExtensionPropertyInfo) {
        (raw.type_, raw.hint, raw.usage) = (self.ty as _, self.hint, self.usage);
        // SAFETY: passed on to the caller.
        unsafe {
            *raw.name.cast() = self.name;
            *raw.class_name.cast() = self.class;
            *raw.hint_string.cast() = self.hint_string;
        }
    }
}

pub struct MethodInfo {
    pub name: StringName,
    pub params: Vec<PropertyInfo>,
    pub defaults: Vec<Variant>,
    pub result: PropertyInfo,
    pub flags: u32,
}

impl MethodInfo {
    fn new(name: &str, params: &[Parameter]) -> Self {
        Self {
            name: name.into(),
            params: params.iter().map(|param| PropertyInfo::typed(&param.name, param.ty)).collect(),
            defaults: Vec::new(),
            result: PropertyInfo::default(),
            flags: MethodFlags::NORMAL.ord() as u32,
        }
    }

    pub fn to_dictionary(&self) -> VarDictionary {
        let params: VarArray =
            self.params.iter().map(|param| param.to_dictionary().to_variant()).collect();
        vdict! {
            "name" => &GString::from(&self.name),
            "args" => &params,
            "default_args" => &VarArray::from(self.defaults.as_slice()),
            "return" => &self.result.to_dictionary(),
            "flags" => self.flags,
        }
    }
}

pub fn method(method: &Method) -> MethodInfo {
    let mut info = MethodInfo::new(&method.name, &method.params);
    info.defaults = method.defaults.iter().map(values::constant).collect();
    // A task gives its caller a signal to await, unless it ends without waiting.
    info.result =
        PropertyInfo::typed("", if method.is_task { EngineType::Variant } else { method.result });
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
        result: PropertyInfo::typed("", made),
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
        Some(PropertyInfo::typed(&constant.name, ty))
    })
}

pub fn methods(class: &ScriptClass) -> Vec<MethodInfo> {
    class.methods.iter().map(method).collect()
}

pub fn signal(signal: &api::Signal) -> MethodInfo {
    MethodInfo::new(&signal.name, &signal.params)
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
        list.push(PropertyInfo::heading(title, path, Usage::CATEGORY));
        for property in
            class.properties.iter().filter(|property| property.level == level && chosen(property))
        {
            list.extend(property.groups.iter().map(|group| {
                let usage = match group.level {
                    GroupLevel::Category => Usage::CATEGORY,
                    GroupLevel::Group => Usage::GROUP,
                    GroupLevel::Subgroup => Usage::SUBGROUP,
                };
                PropertyInfo::heading(&group.name, &group.prefix, usage)
            }));
            let mut info = PropertyInfo::typed(&property.name, property.ty);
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
