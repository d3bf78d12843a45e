//! The descriptions of properties and methods, as dictionaries and as the engine's C structs.

use std::ptr;

use godot::builtin::AnyDictionary;
use godot::meta::ToGodot;
use godot::obj::EngineBitfield;
use godot::prelude::{GString, StringName, VarArray, VarDictionary, Variant, vdict};
use godot::register::info::PropertyUsageFlags;
use godot::sys;
use turmeric_engine_api::VariantType;

use crate::lists;

#[derive(Clone, Default)]
pub struct PropertyInfo {
    pub name: StringName,
    /// The number of a [`VariantType`].
    pub ty: u32,
    pub class: StringName,
    pub hint: u32,
    pub hint_string: GString,
    pub usage: u32,
}

impl PropertyInfo {
    /// Reads what a script's `_get_property_list` or `_validate_property` gave.
    pub fn from_dictionary(entry: &AnyDictionary) -> Option<Self> {
        let number =
            |key: &str| entry.get(key).and_then(|value| value.try_to_relaxed::<u32>().ok());
        let text = |key: &str| entry.get(key).map(|value| value.stringify());
        Some(Self {
            name: StringName::from(&text("name")?),
            ty: number("type").filter(|&ty| (ty as usize) < VariantType::ALL.len())?,
            class: StringName::from(&text("class_name").unwrap_or_default()),
            hint: number("hint").unwrap_or(0),
            hint_string: text("hint_string").unwrap_or_default(),
            usage: number("usage").unwrap_or(PropertyUsageFlags::DEFAULT.ord() as u32),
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

    /// The engine indexes its tables by a type, so a number that is none becomes `Nil`.
    fn engine_type(&self) -> sys::GDExtensionVariantType {
        VariantType::ALL.get(self.ty as usize).map_or(0, |&ty| ty as _)
    }

    /// The engine's form, which points into this one.
    pub(crate) fn raw(&self) -> sys::GDExtensionPropertyInfo {
        sys::GDExtensionPropertyInfo {
            type_: self.engine_type(),
            name: ptr::from_ref(&self.name).cast_mut().cast(),
            class_name: ptr::from_ref(&self.class).cast_mut().cast(),
            hint: self.hint,
            hint_string: ptr::from_ref(&self.hint_string).cast_mut().cast(),
            usage: self.usage,
        }
    }

    /// # Safety
    /// The pointers of `raw` must be to live values.
    pub(crate) unsafe fn read(raw: &sys::GDExtensionPropertyInfo) -> Self {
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
    pub(crate) unsafe fn write(self, raw: &mut sys::GDExtensionPropertyInfo) {
        (raw.type_, raw.hint, raw.usage) = (self.engine_type(), self.hint, self.usage);
        // SAFETY: passed on to the caller.
        unsafe {
            *raw.name.cast() = self.name;
            *raw.class_name.cast() = self.class;
            *raw.hint_string.cast() = self.hint_string;
        }
    }

    /// The engine's form of a list, for [`lists::take_back`] to free.
    pub(crate) fn lend(properties: Vec<Self>) -> *const sys::GDExtensionPropertyInfo {
        let raw: Vec<_> = properties.iter().map(Self::raw).collect();
        lists::lend(&raw, properties)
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

    /// As [`PropertyInfo::lend`].
    pub(crate) fn lend(methods: Vec<Self>) -> *const sys::GDExtensionMethodInfo {
        let params = |method: &Self| method.params.iter().map(PropertyInfo::raw).collect();
        let mut params: Vec<Vec<_>> = methods.iter().map(params).collect();
        let raw = methods.iter().zip(&mut params).map(|(method, params)| {
            sys::GDExtensionMethodInfo {
                name: ptr::from_ref(&method.name).cast_mut().cast(),
                return_value: method.result.raw(),
                flags: method.flags,
                id: 0,
                argument_count: params.len() as u32,
                arguments: params.as_mut_ptr(),
                default_argument_count: method.defaults.len() as u32,
                // The interface declares an array of pointers, but the engine reads one of Variants.
                default_arguments: method.defaults.as_ptr().cast_mut().cast(),
            }
        });
        lists::lend(&raw.collect::<Vec<_>>(), (methods, params))
    }
}
