//! `defeffect`.

use std::sync::Arc;

use turmeric_ir::{EffectId, Ty};
use turmeric_syntax::{Diagnostic, Form};

use super::header::{header, mark_name, refuse_extra, refuse_optional};
use super::signature::Signature;
use super::top_level::named_parts;
use crate::checker::{Checker, Res};
use crate::world::{DefId, Info, Namespace};

pub struct Effect {
    pub id: EffectId,
    pub signature: Signature,
    /// A row that allows this effect's parent allows it too.
    pub parent: Option<DefId>,
}

impl Checker<'_> {
    pub(crate) fn effect(&mut self, def: DefId) -> Option<Arc<Effect>> {
        if matches!(self.world[def].info, Info::Pending) {
            let effect = self.within_def(def, |ck| {
                let effect = ck.define_effect(def);
                ck.reported(effect)
            });
            self.world[def].info = effect.map_or(Info::Failed, |found| Info::Effect(found.into()));
        }
        if let Info::Effect(effect) = &self.world[def].info { Some(effect.clone()) } else { None }
    }

    fn define_effect(&mut self, def: DefId) -> Res<Effect> {
        let form = self.world[def].form.clone();
        let (mut parent, mut plain) = (None, vec![]);
        let mut rest = named_parts(&form)?.2.iter();
        while let Some(part) = rest.next() {
            match mark_name(part) {
                Some("extends") => {
                    let name = rest.next().and_then(Form::as_symbol).unwrap_or_default();
                    if parent.replace(self.require(Namespace::Effect, name, part.span)?).is_some() {
                        return Err(Diagnostic::error(
                            part.span,
                            "an effect extends only one other",
                        ));
                    }
                }
                Some(_) => {}
                None => plain.push(part.clone()),
            }
        }
        if plain.iter().all(|part| part.as_str().is_some()) {
            plain.push(Form::vector([], form.span));
        }
        let mut header = header(&plain, form.span, false)?;
        // An effect has no body, so its result needs no colon.
        if let (None, [result, rest @ ..]) = (header.result, header.body)
            && result.as_str().is_none()
        {
            (header.result, header.body) = (Some(result), rest);
        }
        let documented = header.body.first().is_some_and(|first| first.as_str().is_some());
        refuse_extra(&header.body[usize::from(documented)..], "an effect's result type")?;
        refuse_optional(&header.parameters, "an effect's parameter")?;
        if let Some(test) = header.preconditions.iter().chain(&header.postconditions).next() {
            return Err(Diagnostic::error(test.span, "an effect has no `:pre` or `:post`")
                .with_help("give the parameter or the result a `#refine` type"));
        }
        let unwritten = |_: &mut Self, index: Option<usize>| index.map_or(Ty::NIL, |_| Ty::INT);
        let signature = self.read_signature(&header, unwritten)?;
        if let Some(name) = signature.generics.first() {
            return Err(Diagnostic::error(form.span, format!("unknown type `{name}`"))
                .with_help("an effect has no type variables; use `any` for a value of any type"));
        }
        let signature = signature.map_types(|ty| self.settle(ty));
        let (module, name) = (self.world[def].module, self.world[def].name);
        let id = self.world.effect_id(module, name, &Vec::from_iter(signature.types()));
        Ok(Effect { id, signature, parent })
    }
}
