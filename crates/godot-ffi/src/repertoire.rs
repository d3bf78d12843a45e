//! Remembers the engine's answers to `has_method`, which it finds by searching every base class.

use std::sync::OnceLock;

use godot::prelude::*;

use crate::classes::Classified;
use crate::{layout, members, names};

const PLACES: usize = 512;
/// How many places a question may have.
const PROBES: usize = 4;

/// A class's number, its table of virtual functions, and the identity of a name. The table tells a
/// class that the engine does not expose from the base that it passes for.
type Question = (u16, usize, usize);

struct Answer {
    question: Question,
    /// `None` where objects of one class may differ.
    has: Option<bool>,
    /// No other name has its identity while this lives.
    _name: StringName,
}

/// It is filled once and for all, and later questions are left to the engine.
pub struct Repertoire(Box<[OnceLock<Answer>]>);

impl Default for Repertoire {
    fn default() -> Self {
        Self((0..PLACES).map(|_| OnceLock::new()).collect())
    }
}

impl Repertoire {
    /// Whether an object's class has a method. Its script, if it has one, must lack the name.
    #[inline]
    pub fn has(&self, subject: Classified, name: &StringName) -> Option<bool> {
        let object = subject.object;
        // SAFETY: the object is alive, and starts with its table as every such C++ object does.
        let table =
            layout::is_known().then(|| unsafe { object.pointer().cast::<usize>().read() })?;
        let question = (subject.class(), table, names::identity(name));
        let ask = || {
            let is_settled = members::described(&object.class_name()).is_some();
            let asked = || object.to_variant().try_to::<Gd<Object>>().ok();
            let has = is_settled.then(asked).flatten().map(|it| it.has_method(name));
            Answer { question, has, _name: name.clone() }
        };
        let start = ((table ^ question.2) >> 4) + usize::from(question.0) * PROBES;
        let mut answers = (0..PROBES).map(|step| self.0[(start + step) % PLACES].get_or_init(ask));
        answers.find(|answer| answer.question == question)?.has
    }
}
