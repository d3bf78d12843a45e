//! The values that new parts start with.

use godot::prelude::*;
use turmeric_engine_api::{Case, Member, Part, Property};
use turmeric_godot_host::exports::parts::{declared_default, default_of, join_case};

/// The default of one variant of a sum.
pub fn default_of_case(property: &Property, sum: &Part, case: &Case) -> Variant {
    join_case(case, case.payload.map(|payload| default_of(property, &sum.at(payload))))
}

/// The default of one field of a struct or place in a tuple.
pub fn default_of_member(property: &Property, holder: &Part, member: &Member) -> Variant {
    declared_default(property, member)
        .unwrap_or_else(|| default_of(property, &holder.at(member.part)))
}
