//! The resource that a file of a `defformat` loads as.

use formats::{Failure, Result};
use godot::classes::IResource;
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;

/// What the resource of every `defformat` extends.
#[derive(GodotClass)]
#[class(tool, init, base = Resource, rename = TurmericFormatResource)]
pub(super) struct FormatResource {
    /// What it held, if its format has changed and cannot read that, and why not.
    pub unread: Mutex<Option<(Vec<u8>, Failure)>>,
}

#[godot_api]
impl IResource for FormatResource {
    /// It is being loaded again from its file.
    #[func(gd_self)]
    fn reset_state(this: Gd<Self>) {
        *this.bind().unread.lock() = None;
    }
}

impl FormatResource {
    /// Refuses a resource that lacks part of what its file holds.
    pub fn check_is_whole(resource: &Gd<Resource>) -> Result<()> {
        let own = resource.clone().try_cast::<Self>().ok();
        let Some(why) = own.and_then(|it| Some(it.bind().unread.lock().as_ref()?.1.clone())) else {
            return Ok(());
        };
        let cause = format!(
            "its format has changed, and cannot read what it held ({why}). Mend the format or the \
             file"
        );
        Err(Failure::new(Error::ERR_INVALID_DATA, cause))
    }
}
