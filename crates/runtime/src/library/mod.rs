//! The native functions of the standard library.

use crate::{Natives, Str};

pub(crate) fn register(natives: &mut Natives) {
    natives.add("write-output", |text: &str| crate::print(text));
    natives.add("str-concat", |left: &str, right: &str| Str::concat(&[left, right]));
}
