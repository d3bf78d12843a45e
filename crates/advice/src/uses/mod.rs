//! What a script asks of its project by name: nodes, members that are found at run time, actions,
//! groups, animations and files.
//!
//! `steps` lists what the script does with the engine. `values` works out what each step gives at one
//! *place*, which is a node that runs the script in some scene. `places` weighs what the places say,
//! since a script may be in many scenes and in scenes that others add to. `nodes`, `members` and
//! `strings` hold the rules for each kind of name, and `hover` tells an editor what has been learnt.

mod hover;
mod members;
mod nodes;
mod places;
mod steps;
mod strings;
mod values;

use turmeric_syntax::Diagnostic;

use crate::classes::Classes;
use crate::source::{MAX_FOUND, Source};
use places::Place;
use steps::Steps;

struct Uses<'u, 'a, 's, 'c> {
    classes: &'u mut Classes<'a, 's, 'c>,
    source: &'u Source,
    steps: &'u Steps,
    places: Vec<Place>,
    /// The places at which scenes attach the script, once they are needed.
    attached: Option<Vec<usize>>,
    /// How many steps are being worked out, one for another.
    depth: usize,
}

impl<'u, 'a, 's, 'c> Uses<'u, 'a, 's, 'c> {
    fn new(classes: &'u mut Classes<'a, 's, 'c>, source: &'u Source, steps: &'u Steps) -> Self {
        Self {
            classes,
            source,
            steps,
            places: vec![Place::default(), Place::default()],
            attached: None,
            depth: 0,
        }
    }
}

pub(crate) fn check(classes: &mut Classes, source: &Source) -> Vec<Diagnostic> {
    let steps = Steps::of(classes.ck, source);
    let (mut uses, mut found) = (Uses::new(classes, source, &steps), vec![]);
    for id in steps.own() {
        if found.len() <= MAX_FOUND {
            found.extend(uses.verdict(id));
            uses.check_strings(id, &mut found);
        }
    }
    found
}

pub(crate) fn annotate(classes: &mut Classes, source: &Source) {
    let steps = Steps::of(classes.ck, source);
    let mut uses = Uses::new(classes, source, &steps);
    steps.own().for_each(|id| uses.describe(id));
}
