//! Brings live instances up to a new version of their script.

use std::ptr;
use std::sync::Arc;

use godot::classes::Node;
use godot::prelude::*;
use turmeric_engine_api::Property;
use turmeric_godot_ffi::object::Live;

use super::active::Active;
use super::assigning::Source;
use super::fields;
use super::instance::Instance;
use crate::exports::stored;
use crate::script::Version;

type Switch = fn(&mut Node, bool);

/// The methods that a node is asked about once, and the switch that each turns on.
const PROCESSING: [(&str, Switch); 6] = [
    ("_process", Node::set_process),
    ("_physics_process", Node::set_physics_process),
    ("_input", Node::set_process_input),
    ("_shortcut_input", Node::set_process_shortcut_input),
    ("_unhandled_input", Node::set_process_unhandled_input),
    ("_unhandled_key_input", Node::set_process_unhandled_key_input),
];

/// Gives instances that have just taken a new version what that version adds.
pub fn follow_reload(owners: &[InstanceId], previous: &Arc<Version>, version: &Version) {
    let (old, new) = (&previous.class, &version.class);
    // A button starts again, since a closure would go on running the version that made it.
    let is_renewed = |property: &Property| {
        property.is_button || old.properties.iter().all(|old| old.slot != property.slot)
    };
    let mut renewed: Vec<_> =
        (0..new.properties.len()).filter(|&index| is_renewed(&new.properties[index])).collect();
    renewed.sort_by_key(|&index| new.properties[index].onready.is_some());
    let is_new = |name: &str| {
        new.methods.iter().any(|method| method.name == name)
            && old.methods.iter().all(|method| method.name != name)
    };
    let switches: Vec<_> = PROCESSING.iter().filter(|(name, _)| is_new(name)).collect();
    if renewed.is_empty() && switches.is_empty() {
        return;
    }

    let mut spoilt = Vec::new();
    for &owner in owners {
        let Some(active) = Live::find(owner.to_i64() as u64).and_then(Instance::activate_on) else {
            continue;
        };
        // Another thread, or an initialiser, may have reloaded the script again.
        if !ptr::eq(&*active.version, version) {
            continue;
        }
        let ready =
            || Gd::<Node>::try_from_instance_id(owner).ok().filter(|node| node.is_node_ready());
        for &index in &renewed {
            if !renew(&active, index, previous, ready().is_some()) && !spoilt.contains(&index) {
                spoilt.push(index);
            }
        }
        if let Some(mut node) = ready() {
            switches.iter().for_each(|(_, switch)| switch(&mut node, true));
        }
    }
    for property in spoilt.into_iter().map(|index| &new.properties[index]) {
        godot_warn!(
            "{}:{}: `{}` has changed its type, so running objects start afresh what does not fit.",
            version.path_of_level(property.level),
            property.line,
            property.written
        );
    }
}

/// Gives a field its first value, and then whatever fits of the value that it had under another
/// type. False if some of that is lost.
fn renew(active: &Active, index: usize, previous: &Arc<Version>, is_ready: bool) -> bool {
    let property = &active.version.class.properties[index];
    // An earlier version may have left a value in these slots.
    fields::clear_field(&active.state, property);
    property.initialiser.map(|initialiser| active.run(initialiser));
    property.onready.filter(|_| is_ready).map(|onready| active.run(onready));
    let mut earlier = previous.class.properties.iter();
    let earlier = earlier.position(|old| old.name == property.name && !property.is_button);
    let Some(earlier) = earlier else { return true };
    let is_whole = carry_over(active, index, previous, earlier);
    active.retire(previous, earlier, index);
    is_whole
}

/// Gives a field whatever fits of an earlier version's. False if some of that is lost.
fn carry_over(active: &Active, index: usize, previous: &Version, earlier: usize) -> bool {
    let old = &previous.class.properties[earlier];
    let (Some(mut value), Some(first)) =
        (active.read_raw(previous, earlier), active.read_raw(&active.version, index))
    else {
        return false;
    };
    let mut flaws = Vec::new();
    for loan in active.take_loans(old) {
        value = loan.applied_to(&value, &old.whole, &mut flaws);
        loan.seal(&old.whole);
    }
    let property = &active.version.class.properties[index];
    // What did not fit the earlier type may fit this one.
    if let Some(stored) = active.stored_for(old, &value).filter(|_| property.exported) {
        return active.write(index, &stored, Source::Raw) && flaws.is_empty();
    }
    let (salvaged, findings) = stored::salvage(&value, property, &first);
    let fits = active.write_raw(&active.version, index, &salvaged) && findings.misfits.is_empty();
    if !fits && old.exported && property.exported {
        active.keep_stored(index, &value, &[]);
    }
    fits && flaws.is_empty()
}
