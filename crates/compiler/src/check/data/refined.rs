//! Holding what has been read to its refinement, so that a failure names the part at fault.

use turmeric_ir::{Expr, Ty};

use super::Structure;
use crate::check::body::{after, discard};
use crate::check::enforce::Site;
use crate::check::forms::Special;
use crate::check::refinement::Refinement;
use crate::checker::{Checker, Res, malformed};

impl Checker<'_> {
    /// The library's `(%take Type tape)`, which takes a value of a type as a script wrote it.
    pub(in crate::check) fn take_form(&mut self, form: Special) -> Res<Expr> {
        let [target, tape] = form.args else {
            return Err(malformed(form.span, "(%take Type tape)"));
        };
        let (ty, span, mut setup) = (self.type_of(target), form.span, vec![]);
        let tape_type = self.library_type("Tape*", &[], span)?;
        let tape = self.check(tape, tape_type);
        let start = self.on_tape("tape-position", &tape, []);
        let start = self.hoist(start, &mut setup);
        let value = self.take_part(ty, &tape)?;
        let value = self.hoist(value, &mut setup);
        if let Some(refinement) = self.refinement(target) {
            setup.push(self.check_taken(&value, &refinement, &Site::at(span), &tape, &start)?);
        }
        Ok(after(setup, value))
    }

    /// Checks a value that was taken from the position `start`. A collection that fails is taken
    /// again part by part, which fails while the tape is at the part.
    pub(super) fn check_taken(
        &mut self,
        value: &Expr,
        refinement: &Refinement,
        site: &Site,
        tape: &Expr,
        start: &Expr,
    ) -> Res<Expr> {
        let focus = self.on_tape("tape-focus!", tape, [start.clone()]);
        let whole = discard(self.enforce(value.clone(), Some(refinement), &site.neighbours));
        let mut steps = vec![focus, whole];
        if self.repeated_parts(value.ty, refinement).is_some() {
            let (span, nil) = (tape.span, Expr::nil(tape.span));
            let is_stored = self.on_tape("tape-rewind!", tape, [start.clone()]);
            let search = self.check_parts(value.ty, Some(refinement), site, tape)?;
            steps.insert(0, Expr::branch(is_stored, search, nil.clone(), Ty::NIL, span));
            let passes = self.satisfies_at(value.clone(), refinement, site)?;
            steps = vec![Expr::branch(passes, nil.clone(), after(steps, nil), Ty::NIL, span)];
        }
        Ok(self.when_checking(tape, steps))
    }

    /// The types that take turns in a collection or an option, if any of them is refined.
    fn repeated_parts(&mut self, ty: Ty, refinement: &Refinement) -> Option<Vec<Ty>> {
        use Structure::{List, Map, Option, Set};
        let ty = self.resolve(ty);
        let structure = self.structure_of(ty).ok().filter(|_| !refinement.parts.is_empty())?;
        matches!(structure, List(_) | Set { .. } | Map { .. } | Option(_))
            .then(|| structure.parts())
    }

    fn check_parts(
        &mut self,
        ty: Ty,
        refinement: Option<&Refinement>,
        site: &Site,
        tape: &Expr,
    ) -> Res<Expr> {
        let span = tape.span;
        let Some((parts, whole)) =
            refinement.and_then(|it| Some((self.repeated_parts(ty, it)?, it)))
        else {
            let value = self.take_part(ty, tape)?;
            return Ok(discard(self.enforce(value, refinement, &site.neighbours)));
        };
        let each = self.closure(&[], span, |ck, _| {
            let check = |(index, part)| ck.check_parts(part, whole.part(index), site, tape);
            let steps = parts.into_iter().enumerate().map(check).collect::<Res<_>>()?;
            Ok(after(steps, Expr::nil(span)))
        })?;
        Ok(self.on_tape("each-part*", tape, [each]))
    }
}
