//! Vectors, colours, rectangles and transforms: structs whose arithmetic stays in registers.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::members::FieldAt;
use turmeric_compiler::check::operators::not;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::world::{DefId, Namespace};
use turmeric_engine_api::{Operator, VariantType};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Ty};
use turmeric_syntax::Span;

use super::host::script_name;
use super::types::flat_fields;
use crate::prelude::*;

/// Whether the type is a plain row of numbers.
fn is_row(flat: VariantType) -> bool {
    flat.is_flat() && flat_fields(flat).0.len() == flat.kinds().len()
}

/// The groups of library functions that may stand in for a type's methods, besides its own.
fn families(flat: VariantType) -> (Option<&'static str>, Option<&'static str>) {
    use VariantType::*;
    match flat {
        Vector2 | Vector3 | Vector4 => (Some("vector"), Some("component")),
        Vector2i | Vector3i | Vector4i => (None, Some("icomponent")),
        Color => (None, Some("component")),
        _ => (None, None),
    }
}

#[ext(FlatExt)]
pub(crate) impl Checker<'_> {
    /// A number as another type of number, as the engine's casts would give it.
    fn as_number(&mut self, value: Expr, to: Ty) -> Expr {
        let is_float = self.types.as_num(to).is_some_and(|kind| kind.is_float());
        let is_from_float = self.types.as_num(value.ty).is_some_and(|kind| kind.is_float());
        let literal = match value.kind {
            _ if value.ty == to
                || self.types.as_num(value.ty).is_none()
                || self.types.as_num(to).is_none() =>
            {
                return value;
            }
            ExprKind::Literal(Literal::Int(number)) if to == Ty::FLOAT32 => {
                Literal::Float(f64::from(number as f32))
            }
            ExprKind::Literal(Literal::Int(number)) if is_float => Literal::Float(number as f64),
            ExprKind::Literal(Literal::Float(number)) if to == Ty::FLOAT32 => {
                Literal::Float(number)
            }
            ExprKind::Literal(Literal::Float(number))
                if !is_float && number.abs() < 2f64.powi(31) =>
            {
                Literal::Int(number as i64)
            }
            // Past the range of the integer, the engine gives whatever the processor does.
            _ if is_from_float && !is_float && cfg!(target_arch = "x86_64") => {
                let (name, span) =
                    (if to == Ty::INT { "cut-to-int*" } else { "cut-to-int32*" }, value.span);
                let wide = self.as_number(value, Ty::FLOAT);
                return self.helper(name, [wide], span);
            }
            _ => return apply(Intrinsic::Convert, value, to),
        };
        Expr::new(ExprKind::Literal(literal), to, value.span)
    }

    /// Builds a flat value from numbers in memory order.
    fn flat_of(
        &mut self,
        flat: VariantType,
        numbers: &mut dyn Iterator<Item = Expr>,
        span: Span,
    ) -> Expr {
        let mut fields = vec![];
        for &field in flat_fields(flat).1 {
            fields.push(if field.is_flat() {
                self.flat_of(field, numbers, span)
            } else {
                let ty = self.component_type(field);
                self.as_number(numbers.next().unwrap_or_else(|| Expr::int(0, span)), ty)
            });
        }
        Expr::new(ExprKind::Construct(0, fields), self.builtin_type(flat), span)
    }

    fn flat_field(&mut self, flat: VariantType, index: usize) -> FieldAt {
        FieldAt {
            variant: 0,
            index: index as u32,
            ty: self.component_type(flat_fields(flat).1[index]),
        }
    }

    /// The numbers in a flat value, in memory order, or a number itself. It is evaluated in `setup`.
    fn numbers_in(&mut self, value: Expr, setup: &mut Vec<Expr>) -> Vec<Expr> {
        let mut pending = vec![self.hoist(value, setup)];
        let mut numbers = vec![];
        while let Some(part) = pending.pop() {
            match self.as_builtin(part.ty).filter(|builtin| builtin.is_flat()) {
                None => numbers.push(part),
                Some(flat) => {
                    let indices = (0..flat_fields(flat).0.len()).rev();
                    pending.extend(
                        indices
                            .map(|index| self.flat_field(flat, index).of(part.clone(), part.span)),
                    );
                }
            }
        }
        numbers
    }

    /// A flat value as another of the same shape.
    fn convert_flat(&mut self, value: Expr, to: VariantType) -> Expr {
        let (span, mut setup) = (value.span, vec![]);
        let numbers = self.numbers_in(value, &mut setup);
        after(setup, self.flat_of(to, &mut numbers.into_iter(), span))
    }

    /// One of the engine's constructors, if it only arranges its arguments. Else gives them back.
    fn arrange_flat(
        &mut self,
        flat: VariantType,
        mut args: Vec<Expr>,
        span: Span,
    ) -> Result<Expr, Vec<Expr>> {
        use VariantType::*;
        let given: Vec<VariantType> =
            args.iter().map(|arg| self.crossing_type(arg.ty).variant_type()).collect();
        let (count, mut setup) = (flat.kinds().len(), vec![]);
        match (flat, &given[..]) {
            (Color, [Float | Int, Float | Int, Float | Int]) => args.push(Expr::int(1, span)),
            (Color, [Color, _]) => {
                let mut numbers: Vec<Expr> =
                    args.into_iter().flat_map(|arg| self.numbers_in(arg, &mut setup)).collect();
                numbers.remove(3);
                return Ok(after(setup, self.flat_of(flat, &mut numbers.into_iter(), span)));
            }
            _ if given.iter().any(|part| !part.is_flat() && !matches!(part, Int | Float)) => {
                return Err(args);
            }
            // These take an angle, or columns where the struct has rows.
            (Quaternion, [Vector3, _])
            | (Transform2D, [Float | Int, ..])
            | (Transform3D, [Vector3, ..]) => return Err(args),
            _ if given.iter().map(|part| part.kinds().len()).sum::<usize>() != count => {
                return Err(args);
            }
            _ => {}
        }
        if args.len() == count {
            return Ok(self.flat_of(flat, &mut args.into_iter(), span));
        }
        if flat != Basis && given == flat_fields(flat).1 && given.iter().all(|part| part.is_flat())
        {
            return Ok(Expr::new(ExprKind::Construct(0, args), self.builtin_type(flat), span));
        }
        let mut numbers: Vec<Expr> =
            args.into_iter().flat_map(|arg| self.numbers_in(arg, &mut setup)).collect();
        if flat == Basis && given.len() == 3 {
            numbers = (0..9).map(|at| numbers[at % 3 * 3 + at / 3].clone()).collect();
        }
        Ok(after(setup, self.flat_of(flat, &mut numbers.into_iter(), span)))
    }

    /// The library function `family/name`.
    fn stand_in(&self, family: &str, name: &str) -> Option<DefId> {
        let name =
            turmeric_syntax::Name::from_existing(&format!("{family}/{}", script_name(name)))?;
        self.world[turmeric_compiler::world::ModuleId::LIBRARY].scope.get(Namespace::Value, name)
    }

    /// Calls a stand-in, which may work in 32 bits where the engine's signature has 64.
    fn call_stand_in(&mut self, def: DefId, args: Vec<Expr>, result: Ty, span: Span) -> Res<Expr> {
        let params: Vec<Ty> = self
            .signature(def)
            .iter()
            .flat_map(|found| &found.params)
            .map(|param| param.ty)
            .collect();
        let args = args
            .into_iter()
            .zip(params)
            .map(|(arg, ty)| Arg::Done(self.as_number(arg, ty)))
            .collect();
        let mut call = self.call_def(def, args, Want::Infer, span)?;
        call.ty = self.resolve(call.ty);
        Ok(self.as_number(call, result))
    }

    /// A method of a flat type in the library's code, if it has that. The value is the first argument.
    fn flat_method(
        &mut self,
        flat: VariantType,
        name: &str,
        args: Vec<Expr>,
        result: Ty,
        span: Span,
    ) -> Res<Result<Expr, Vec<Expr>>> {
        let (whole, each) = families(flat);
        if let Some(def) = self.stand_in(flat.name(), name).or_else(|| self.stand_in(whole?, name))
        {
            return self.call_stand_in(def, args, result, span).map(Ok);
        }
        let Some(def) = each.and_then(|family| self.stand_in(family, name)) else {
            return Ok(Err(args));
        };
        self.componentwise(flat, args, span, |ck, numbers, ty| {
            ck.call_stand_in(def, numbers, ty, span)
        })
        .map(Ok)
    }

    /// Builds each component from the operands' own. A lone number serves for every component.
    fn componentwise(
        &mut self,
        flat: VariantType,
        operands: Vec<Expr>,
        span: Span,
        mut combine: impl FnMut(&mut Self, Vec<Expr>, Ty) -> Res<Expr>,
    ) -> Res<Expr> {
        let (ty, mut setup) = (self.component_type(flat_fields(flat).1[0]), vec![]);
        let mut spread = |operand| {
            let operand = self.as_number(operand, ty);
            self.numbers_in(operand, &mut setup)
        };
        let operands: Vec<Vec<Expr>> = operands.into_iter().map(&mut spread).collect();
        let mut components = vec![];
        for index in 0..flat.kinds().len() {
            let numbers = operands
                .iter()
                .map(|numbers| self.as_number(numbers[index % numbers.len()].clone(), ty))
                .collect();
            components.push(combine(self, numbers, ty)?);
        }
        Ok(after(setup, self.flat_of(flat, &mut components.into_iter(), span)))
    }

    /// An operator that the engine has for these operands, if it can do without the engine.
    fn flat_operator(
        &mut self,
        operator: Operator,
        operands: Vec<Expr>,
        result: Ty,
        span: Span,
    ) -> Res<Result<Expr, Vec<Expr>>> {
        let types: Vec<VariantType> =
            operands.iter().map(|operand| self.crossing_type(operand.ty).variant_type()).collect();
        let (word, intrinsic) = match operator {
            Operator::Equal | Operator::NotEqual if types[0].is_flat() && types[0] == types[1] => {
                let equal = self.flat_equal(operands, span);
                return Ok(Ok(if operator == Operator::Equal { equal } else { not(equal) }));
            }
            Operator::Add => ("add", Intrinsic::Add),
            Operator::Subtract => ("subtract", Intrinsic::Sub),
            Operator::Multiply => ("multiply", Intrinsic::Mul),
            Operator::Divide => ("divide", Intrinsic::Div),
            Operator::Modulo => ("modulo", Intrinsic::Mod),
            Operator::Negate => ("negate", Intrinsic::Neg),
            _ => return Ok(Err(operands)),
        };
        let name = types.get(1).map_or(word.into(), |right| format!("{word}-{}", right.name()));
        if let Some(def) = self.stand_in(types[0].name(), &name) {
            return self.call_stand_in(def, operands, result, span).map(Ok);
        }
        let is_plain = |part: &VariantType| {
            is_row(*part) || matches!(part, VariantType::Int | VariantType::Float)
        };
        // Two types of row never combine component by component: a quaternion turns a vector,
        // or another quaternion.
        let is_alike = types.iter().all(is_plain)
            && (operator != Operator::Multiply || types != [VariantType::Quaternion; 2])
            && !matches!(types[..], [left, right] if left.is_flat() && right.is_flat() && left != right);
        match self.as_builtin(result).filter(|&flat| is_row(flat) && is_alike) {
            Some(flat) => self
                .componentwise(flat, operands, span, |_, numbers, ty| {
                    Ok(Expr::intrinsic(intrinsic, numbers, ty, span))
                })
                .map(Ok),
            None => Ok(Err(operands)),
        }
    }

    fn flat_equal(&mut self, operands: Vec<Expr>, span: Span) -> Expr {
        let mut setup = vec![];
        let mut sides: Vec<Vec<Expr>> =
            operands.into_iter().map(|operand| self.numbers_in(operand, &mut setup)).collect();
        let pairs = sides.remove(0).into_iter().zip(sides.remove(0));
        let all = pairs.rfold(Expr::bool(true, span), |rest, (left, right)| {
            let equal = Expr::intrinsic(Intrinsic::Eq, vec![left, right], Ty::BOOL, span);
            Expr::branch(equal, rest, Expr::bool(false, span), Ty::BOOL, span)
        });
        after(setup, all)
    }
}
