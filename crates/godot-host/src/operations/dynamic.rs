//! Operators and conversions, on values whose types are known only at run time.

use turmeric_engine_api::{EngineType, HostOp, Name, Operator};
use turmeric_godot_ffi::operators;
use turmeric_godot_ffi::variant::{self, Held};

use super::operation::Operation;
use super::shortcuts::Constant;
use crate::fault::Fault;
use crate::heap::Kept;
use crate::values::{Form, Shape, describe};

pub fn operator(op: &'static HostOp, operator: Operator) -> Operation {
    Operation::new(op, move |arguments, output| {
        let left = arguments.get(0).held();
        let right =
            if arguments.len() > 1 { arguments.get(1).held() } else { Held::new(variant::nil()) };
        let result = operators::evaluate(operator, &left, &right).map_err(|reason| {
            let operands: Vec<String> = [&left, &right][..arguments.len()]
                .iter()
                .map(|operand| describe(operand))
                .collect();
            let unsupported = || {
                format!("the operator {operator:?} does not apply to {}", operands.join(" and "))
            };
            Fault::new(reason.map_or_else(unsupported, |reason| {
                reason.trim_end_matches(" error").to_lowercase()
            }))
        });
        output.put(Held::new(result?))
    })
}

pub fn convert(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let value = arguments.get(0);
        let mut held = value.held();
        // Sharing a box saves making one.
        if value.boxed().is_some() && output.shape.can_share(&held) {
            output.put_shared(|| value.reference().clone(), &held);
            return Ok(());
        }
        output.take(&mut held)
    })
}

pub fn is(op: &'static HostOp, ty: EngineType) -> Operation {
    let wanted = Shape::of(ty);
    Operation::new(op, move |arguments, output| {
        let value = arguments.get(0);
        let answer = match wanted.form {
            Form::Object => value.object().is_ok_and(|object| wanted.admits(object)),
            _ => wanted.is_type_of(&value.held()),
        };
        output.put_word(answer.into());
        Ok(())
    })
}

pub fn truth(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let value = arguments.get(0);
        let truth = match value.shape.form {
            Form::Object | Form::Instance => value.object().is_ok(),
            _ => value.held().booleanize(),
        };
        output.put_word(truth.into());
        Ok(())
    })
}

pub fn literal(op: &'static HostOp, text: Name) -> Operation {
    let kept = Kept::default();
    let shortcut = Constant(kept.cell());
    let whole = Operation::new(op, move |_, output| {
        let shape = output.shape;
        let (boxed, content) = kept.share(|| {
            let text = variant::from_text(&text);
            variant::convert(&text, shape.ty.variant_type()).ok_or_else(|| shape.mismatch(&text))
        })?;
        output.put_shared(|| boxed, content);
        Ok(())
    });
    whole.with_shortcut(shortcut)
}
