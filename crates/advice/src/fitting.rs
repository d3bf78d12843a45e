//! Whether a value can stand where a type is wanted, by the rules of a call that is made by name.

use turmeric_compiler::checker::counted;
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_types::{MemberOutline, script_name, type_text};

use crate::classes::{Classes, Subject, parameter_texts};

/// Whether the engine converts one type to the other when it passes an argument.
pub(crate) fn converts(from: VariantType, to: VariantType) -> bool {
    use VariantType::*;
    const KIN: [&[VariantType]; 7] = [
        &[Bool, Int, Float],
        &[String, StringName, NodePath],
        &[Vector2, Vector2i],
        &[Vector3, Vector3i],
        &[Vector4, Vector4i],
        &[Rect2, Rect2i],
        &[Transform2D, Transform3D, Basis, Quaternion, Projection],
    ];
    let is_array = |ty: VariantType| ty == Array || ty.packed_element().is_some();
    from == to
        || from == Nil
        || to == Nil
        || KIN.iter().any(|kin| kin.contains(&from) && kin.contains(&to))
        || is_array(from) && is_array(to)
        || matches!((from, to), (String | Int, Color) | (Object, Rid))
}

/// Whether a method can be called with this many arguments.
pub(crate) fn takes(method: &MemberOutline, count: usize) -> bool {
    count >= method.required && (method.is_variadic || count <= method.params.len())
}

/// `2 arguments`, `1 to 3 arguments`.
pub(crate) fn count_taken(method: &MemberOutline) -> String {
    match (method.required, method.params.len()) {
        (least, _) if method.is_variadic => format!("at least {}", counted(least, "argument")),
        (least, most) if least == most => counted(least, "argument"),
        (least, most) => format!("{least} to {most} arguments"),
    }
}

impl Classes<'_, '_, '_> {
    /// False only if a value of one type can never be given for the other.
    pub fn type_fits(&mut self, from: EngineType, to: EngineType) -> bool {
        match from {
            EngineType::Object(object) => self.object_fits(&Subject::of_type(object), to),
            _ => converts(from.variant_type(), to.variant_type()),
        }
    }

    pub fn object_fits(&mut self, subject: &Subject, to: EngineType) -> bool {
        let EngineType::Object(wanted) = to else {
            return converts(VariantType::Object, to.variant_type());
        };
        let (have, want) = (self.native(subject), self.native(&Subject::of_type(wanted)));
        let is_native = self.inherits(&have, &want) != Some(false)
            || !subject.is_exact && self.inherits(&want, &have) != Some(false);
        let Some(script) = wanted.script.filter(|_| subject.is_exact && is_native) else {
            return is_native;
        };
        let (levels, is_whole) = self.lineage(subject.script);
        !is_whole
            || levels.iter().any(|(path, _)| *path == script.path)
            || self.survey.scripts_with("set_script").next().is_some()
    }

    /// What is wrong with connecting a signal to a method, and the likely fix. `unbinds` of the
    /// signal's arguments are dropped on the way, and `binds` others are added.
    pub fn handler_fault(
        &mut self,
        signal: &MemberOutline,
        handler: &MemberOutline,
        (unbinds, binds): (usize, usize),
    ) -> Option<(String, String)> {
        let passed = &signal.params[..signal.params.len().saturating_sub(unbinds)];
        let [signal_name, name] = [signal, handler].map(|member| script_name(&member.name));
        let name = if name.is_empty() { "this function".into() } else { format!("`{name}`") };
        let help = match (unbinds, binds) {
            (0, 0) => format!("give it the parameters `[{}]`", parameter_texts(signal).join(" ")),
            _ => "change its parameters, or the arguments that the connection binds and unbinds"
                .into(),
        };
        if !takes(handler, passed.len() + binds) {
            let (taken, given) = (count_taken(handler), passed.len() + binds);
            let bound = if binds > 0 {
                format!(", of which the connection binds {binds}")
            } else {
                String::new()
            };
            return Some((
                format!("{name} takes {taken}, but `{signal_name}` gives it {given}{bound}"),
                help,
            ));
        }
        let mut pairs = passed.iter().zip(&handler.params);
        let (&(_, given), &(_, taken)) =
            pairs.find(|(given, taken)| !self.type_fits(given.1, taken.1))?;
        let [given, taken] = [given, taken].map(type_text);
        Some((format!("{name} takes a `{taken}` where `{signal_name}` gives a `{given}`"), help))
    }
}
