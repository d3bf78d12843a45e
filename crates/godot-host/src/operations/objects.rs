//! Finding and making objects, and going between an object and its script instance.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use godot::classes::ResourceLoader;
use godot::prelude::*;
use turmeric_engine_api::{EngineType, HostOp, Name, ScriptRef};
use turmeric_godot_ffi::call;
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::with_variants;
use super::exact;
use super::linked::LINKED;
use super::operation::Operation;
use super::refusals::refusal;
use super::shortcuts::{Autoload, Loaded};
use crate::fault::Fault;
use crate::instances::{self, Instance};
use crate::named::{Key, Named};
use crate::script::LiveScript;
use crate::values::{Absence, Shape, describe};
use crate::{context, placeholders};

fn autoload_id(name: &str) -> Arc<AtomicU64> {
    LINKED.autoloads.lock().entry(name.to_owned()).or_default().clone()
}

pub fn set_autoload(name: &StringName, node: &Variant) {
    autoload_id(&name.to_string())
        .store(Live::in_variant(node).map_or(0, Live::id), Ordering::Release);
}

pub fn autoload(op: &'static HostOp, name: Name) -> Operation {
    let id = autoload_id(&name);
    // The node that has been found to be of the autoload's type.
    let admitted = Arc::new(AtomicU64::new(0));
    let class = Shape::of(op.result).script_class();
    let shortcut = Autoload { id: id.clone(), admitted: admitted.clone(), class };
    let whole = Operation::new(op, move |_, output| {
        let id = id.load(Ordering::Acquire);
        let node = Live::find(id).ok_or_else(|| {
            Fault::new(format!("the autoload `{name}` does not exist now: it is not made yet, is freed, or is not a tool in the editor"))
        })?;
        output.put(node.held(id))?;
        admitted.store(if object::is_counted(id) { 0 } else { id }, Ordering::Relaxed);
        Ok(())
    });
    if matches!(op.result, EngineType::Object(_)) { whole.with_shortcut(shortcut) } else { whole }
}

pub fn singleton(op: &'static HostOp, name: Name) -> Operation {
    let id = AtomicU64::new(0);
    Operation::new(op, move |_, output| {
        let object =
            Live::find(id.load(Ordering::Relaxed)).map_or_else(|| exact::singleton(name), Ok)?;
        id.store(object.id(), Ordering::Relaxed);
        output.put(Held::new(object.to_variant()))
    })
}

pub fn from_id(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let id = arguments.get(0).integer();
        let object = Live::find(id as u64);
        if object.is_none() && id != 0 {
            return Err(Fault::new(format!("no object has the id {id}; it may have been freed")));
        }
        output.put(Held::new(object.map(Live::to_variant).unwrap_or_default()))
    })
}

pub fn preload(op: &'static HostOp, path: Name) -> Operation {
    let named = Named::of(Key::Resource(path));
    Operation::new(op, move |_, output| {
        let resource = named.get_or_load(|| {
            let resource = ResourceLoader::singleton().load(path.as_str());
            resource
                .map(|resource| resource.to_variant())
                .ok_or_else(|| Fault::new(format!("cannot load `{path}`")))
        })?;
        output.put(Held::new(resource))
    })
}

pub fn script(op: &'static HostOp, script: ScriptRef) -> Operation {
    let named = Named::of(Key::Script(script));
    if op.result != EngineType::Void {
        return Operation::new(op, move |_, output| {
            output.put(Held::new(named.get_script(&script).map_err(Fault::new)?))
        });
    }
    let shortcut = Loaded(named.kept_flag());
    Operation::new(op, move |_, _| named.get_script(&script).map(drop).map_err(Fault::new))
        .with_shortcut(shortcut)
}

pub fn new(op: &'static HostOp) -> Operation {
    let EngineType::Object(ty) = op.result else {
        return Operation::failing(op, Fault::new("only an object can be made with `new`"));
    };
    let (class, new) = (StringName::from(ty.class.as_str()), StringName::from("new"));
    let script = ty.script.map(|script| (script, Named::of(Key::Script(script))));
    // The script that was first found. It is another only after it has been freed.
    let first = OnceLock::<(u64, Weak<LiveScript>)>::new();
    Operation::new(op, move |arguments, output| {
        let made = match &script {
            None => object::instantiate(&class),
            Some((script, named)) => {
                let script = &named.get_script(script).map_err(Fault::new)?;
                with_variants(arguments, |variants| {
                    let id = variant::word(script);
                    let find = || {
                        (id, LiveScript::of(id).as_ref().map(Arc::downgrade).unwrap_or_default())
                    };
                    let live = match first.get_or_init(find) {
                        (known, live) if *known == id => live.upgrade(),
                        _ => LiveScript::of(id),
                    };
                    live.and_then(|live| instances::construct(script, &live, variants))
                        .unwrap_or_else(|| call::by_name(script, &new, variants))
                        .map_err(|error| refusal("new", Some(script), variants, error))
                })?
            }
        };
        if Live::in_variant(&made).is_none() {
            return Err(Fault::new(format!("cannot make a new {}", op.result)));
        }
        output.put(Held::new(made))
    })
}

pub fn owner(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        match arguments.get(0).object() {
            Ok(owner) => output.put_object(Some(owner)),
            Err(Absence::Freed) => output.put_freed(),
            Err(Absence::Null) => {
                return Err(Fault::new("there is no `self` here: no object's method is running"));
            }
        }
        Ok(())
    })
}

pub fn instance_of(op: &'static HostOp, script: ScriptRef) -> Operation {
    let name = script.global_name.unwrap_or(script.path);
    Operation::new(op, move |arguments, output| {
        let object = arguments
            .get(0)
            .object()
            .map_err(|absence| absence.fault(&format!("use a member of `{name}` on")))?;
        let lent = Instance::with(object, |instance| {
            instance.make_known();
            let is_one = script.id.is_some_and(|class| instance.is_of_class(class));
            is_one.then(|| output.lend_state(instance.state()))
        });
        lent.flatten().ok_or_else(|| {
            let hint = if placeholders::stands_in_for(object) {
                ", since only tool scripts run in the editor"
            } else {
                ""
            };
            Fault::new(format!(
                "{} does not run the script `{name}`{hint}",
                describe(&object.to_variant())
            ))
        })
    })
}

pub fn current_instance(op: &'static HostOp) -> Operation {
    Operation::new(op, |_, output| {
        output.put_state(context::current_instance());
        Ok(())
    })
}
