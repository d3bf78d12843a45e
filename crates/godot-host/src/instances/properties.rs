//! The engine's reading, assigning and listing of an instance's properties.

use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::Node;
use godot::prelude::*;
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_ffi::info::PropertyInfo;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant;

use super::active::Active;
use super::assigning::Source;
use super::instance::Instance;
use crate::crossing::parcel;
use crate::describe;
use crate::nodes::companions::{Keeper, Marked};
use crate::script::version::Member;
use crate::values::{self, Shape};
use crate::{calling, context, heap};

impl Active {
    pub fn get(&self, member: Option<Member>, name: &StringName) -> Option<Variant> {
        let class = &self.version.class;
        let owner = || heap::owner_of(&self.state).map(Live::to_variant);
        let of_owner = |ty, name: &str| {
            variant::construct(ty, &[&owner()?, &StringName::from(name).to_variant()]).ok()
        };
        match member {
            Some(Member::Property(index)) => {
                Some(self.value_to_give(&class.properties[index], self.read(index)))
            }
            Some(Member::Companion(index, companion)) => {
                Some(self.read_companion(&class.properties[index].name, companion))
            }
            Some(Member::Constant(index)) => Some(values::constant(&class.constants[index].value)),
            Some(Member::Signal(index)) => {
                of_owner(VariantType::Signal, &class.signals[index].name)
            }
            Some(Member::Method(index)) => {
                of_owner(VariantType::Callable, &class.methods[index].name)
            }
            None => {
                self.note_native_read();
                self.first_answer(&self.version.hooks.get, name)
            }
        }
    }

    fn first_answer(&self, hooks: &[usize], name: &StringName) -> Option<Variant> {
        hooks
            .iter()
            .map(|&hook| self.hook(hook, &[&name.to_variant()]))
            .find(|answer| !answer.is_nil())
    }

    fn read(&self, index: usize) -> Variant {
        self.follow_retired();
        self.recall_fresh_loans(Some(index));
        let property = &self.version.class.properties[index];
        // A result of this shape stays as the getter gave it.
        let parcel = |getter| {
            calling::get(
                self.version.code.function(getter),
                &self.state,
                Shape::of(EngineType::Variant),
            )
        };
        match (property.parcel_accessors, property.getter.filter(|_| property.takes_parcels)) {
            (Some([getter, _]), _) | (_, Some(getter)) if context::caller_takes_parcels() => {
                parcel(getter)
            }
            // No use of such a field looks for changes to its data.
            (_, Some(getter)) => parcel::read_only(parcel(getter)),
            _ if property.loan.is_some() => {
                self.note_read(index);
                self.lend(index)
            }
            _ => self.read_through_getter(index),
        }
    }

    /// False if there is no such property, or the value does not fit it.
    pub fn set(&self, member: Option<Member>, name: &StringName, value: &Variant) -> bool {
        match member {
            Some(Member::Property(index)) => self.write(index, value, Source::Unknown),
            Some(Member::Companion(index, companion)) => {
                self.write_companion(&self.version.class.properties[index].name, companion, value);
                true
            }
            _ => {
                let mut hooks = self.version.hooks.set.iter();
                hooks.any(|&hook| self.hook(hook, &[&name.to_variant(), value]).booleanize())
            }
        }
    }

    pub fn properties(&self) -> Vec<PropertyInfo> {
        let mut list = describe::properties(&self.version.class, &self.version.path, |_| true);
        // The engine asks about native properties only.
        if !self.version.hooks.validate_property.is_empty() {
            for property in &mut list {
                if let Some(changed) = self.validate_property(property) {
                    *property = changed;
                }
            }
        }
        if !self.version.node_hiders.is_empty() {
            self.add_companions(&mut list, |name| self.version.node_hider(name).is_some());
        }
        for &hook in &self.version.hooks.property_list {
            let entries = self.hook(hook, &[]).try_to::<AnyArray>();
            let entries = entries
                .iter()
                .flat_map(AnyArray::iter_shared)
                .filter_map(|entry| entry.try_to::<AnyDictionary>().ok());
            list.extend(entries.filter_map(|entry| PropertyInfo::from_dictionary(&entry)));
        }
        self.note_listing();
        list
    }

    /// Lets the script change how a property is shown.
    pub fn validate_property(&self, property: &PropertyInfo) -> Option<PropertyInfo> {
        let entry = property.to_dictionary();
        for &hook in self.version.hooks.validate_property.iter().rev() {
            self.hook(hook, &[&entry.to_variant()]);
        }
        PropertyInfo::from_dictionary(&entry)
    }

    pub fn can_revert(&self, name: &StringName) -> bool {
        let mut hooks = self.version.hooks.can_revert.iter();
        hooks.any(|&hook| self.hook(hook, &[&name.to_variant()]).booleanize())
            || self.inherited_value(&name.to_string()).is_some()
    }

    pub fn revert_value(&self, name: &StringName) -> Option<Variant> {
        let answer = self.first_answer(&self.version.hooks.get_revert, name);
        answer.or_else(|| self.inherited_value(&name.to_string()))
    }
}

impl Keeper for Active {
    fn node(&self) -> Option<Gd<Node>> {
        heap::owner_of(&self.state)?.to_variant().try_to().ok()
    }

    fn with_marked<T>(&self, work: impl FnOnce(&Marked) -> T) -> Option<T> {
        Instance::with(heap::owner_of(&self.state)?, |instance| work(&instance.marked))
    }

    fn read_export(&self, export: &str) -> Variant {
        let Some(index) = self.version.node_hider(export) else { return Variant::nil() };
        self.value_to_save(index)
    }

    fn write_export(&self, export: &str, value: &Variant, is_whole: bool) {
        let Some(index) = self.version.node_hider(export) else { return };
        self.write(index, value, if is_whole { Source::Stored } else { Source::Raw });
    }
}
