//! The placeholders of one script.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use turmeric_engine_api::Constant;

use crate::nodes::container::NodeContainer;

pub struct Placeholders {
    pub(crate) owners: Mutex<FxHashSet<InstanceId>>,
    pub(crate) is_falling_back: AtomicBool,
    /// What the source seemed to declare when it last did not compile.
    pub(crate) node_containers: Mutex<Vec<NodeContainer>>,
}

impl Default for Placeholders {
    fn default() -> Self {
        Self {
            owners: Mutex::default(),
            is_falling_back: AtomicBool::new(true),
            node_containers: Mutex::default(),
        }
    }
}

impl Placeholders {
    pub fn is_falling_back(&self) -> bool {
        self.is_falling_back.load(Ordering::Acquire)
    }

    /// The default of an export, given the one that the script's outline has.
    pub fn default_of(&self, name: &str, outlined: Option<Constant>) -> Option<Constant> {
        outlined.or_else(|| Some(Constant::zero(self.node_container(name)?.ty)))
    }

    /// The source does not compile.
    pub fn fall_back(&self) {
        self.is_falling_back.store(true, Ordering::Release);
    }

    pub fn set_node_containers(&self, found: Vec<NodeContainer>) {
        *self.node_containers.lock() = found;
    }

    pub fn owners(&self) -> Vec<InstanceId> {
        self.owners.lock().iter().copied().collect()
    }

    pub(crate) fn node_container(&self, name: &str) -> Option<NodeContainer> {
        let containers = self.node_containers.lock();
        containers.iter().find(|found| found.name == name && self.is_falling_back()).cloned()
    }
}
