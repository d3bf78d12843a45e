//! Checks a unit against every [`Rule`]: indices, kinds, initialisation and ownership.
//!
//! Registers do not say what type of object they point to, so that much is taken on trust from the
//! compiler, as is the lifetime of a borrowed reference.

use std::fmt;

use crate::Kind::{F32, F64, Int, Ref};
use crate::rule::Violation;
use crate::{
    BinaryOp, Callee, Comparison, Constant, Function, Instruction, Kind, Liveness, Local,
    MAX_ARGUMENTS, MAX_REGISTERS, MAX_RESULTS, MAX_SLOTS, MAX_VARIANTS, Operand, Pc, Reg,
    Resumption, Rule, Signature, UnaryOp, Unit, ownership,
};

#[derive(Debug, thiserror::Error)]
pub struct VerifyError {
    pub rule: Rule,
    pub function: String,
    pub pc: Pc,
    pub instruction: String,
    /// What broke the rule, or nothing if the instruction shows that.
    pub detail: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { rule, function, pc, instruction, detail } = self;
        write!(out, "`{function}` at {pc} (`{instruction}`) breaks the rule that {rule}")?;
        if detail.is_empty() { Ok(()) } else { write!(out, ": {detail}") }
    }
}

type Check = Result<(), Violation>;

fn require(holds: bool, rule: Rule) -> Check {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn entry<T>(table: &[T], index: usize) -> Result<&T, Violation> {
    table.get(index).ok_or_else(|| Rule::IndexInTable.broken_by(index))
}

pub fn verify(unit: &Unit) -> Result<(), VerifyError> {
    for (index, position) in unit.positions.iter().enumerate() {
        if position.inlined_at.is_some_and(|outer| outer.index() >= index) {
            return Err(VerifyError {
                rule: Rule::InlinedAtEarlier,
                function: position.function.to_string(),
                pc: 0,
                instruction: String::new(),
                detail: format!("position {index}"),
            });
        }
    }
    let captures: Vec<_> = unit.functions.iter().map(loaded_captures).collect();
    unit.functions.iter().try_for_each(|function| {
        let outcome = Verifier { unit, function, captures: &captures }.function();
        outcome.map_err(|(pc, Violation { rule, detail })| VerifyError {
            rule,
            function: function.name.to_string(),
            pc,
            instruction: function.code.get(pc as usize).map_or(String::new(), |at| at.to_string()),
            detail,
        })
    })
}

/// The slot and kind of each capture that a function loads from its own closure before it first
/// jumps or reuses that register. Every call makes these loads, and nothing checks them then.
fn loaded_captures(function: &Function) -> Vec<(usize, Kind)> {
    const CLOSURE: Reg = Reg(0);
    let mut loaded = Vec::new();
    if function.signature.params.first() != Some(&Ref) {
        return loaded;
    }
    for instruction in &function.code {
        if let Instruction::LoadCapture { closure: CLOSURE, slot, dsts } = instruction {
            let kinds = dsts.iter().filter_map(|dst| function.registers.get(dst.index()).copied());
            loaded.extend((usize::from(*slot)..).zip(kinds));
        }
        let mut is_reused = false;
        instruction.for_each_register(|register, access| {
            is_reused |= register == CLOSURE && access.is_write();
        });
        if is_reused || !instruction.falls_through() || instruction.targets().next().is_some() {
            break;
        }
    }
    loaded
}

struct Verifier<'a> {
    unit: &'a Unit,
    function: &'a Function,
    /// The [`loaded_captures`] of each function of the unit.
    captures: &'a [Vec<(usize, Kind)>],
}

impl Verifier<'_> {
    /// Each step relies on those before it: kinds are looked up by registers that exist, and paths
    /// are followed along jumps that land.
    fn function(&self) -> Result<(), (Pc, Violation)> {
        self.outline().map_err(|violation| (0, violation))?;
        for (pc, instruction) in (0..).zip(&self.function.code) {
            self.bounds(instruction)
                .and_then(|()| self.kinds(instruction))
                .map_err(|violation| (pc, violation))?;
        }
        self.generator()?;
        let liveness = Liveness::new(self.function);
        ownership::follow(self.function, &liveness.blocks, |_, _| {})?;

        let params = self.function.signature.params.len();
        if let Some(unset) = liveness.before(0).iter().find(|register| register.index() >= params) {
            return Err((0, Rule::WrittenBeforeRead.broken_by(unset)));
        }
        let mut outcome = Ok(());
        liveness.for_each_after(|pc, live| {
            if let Instruction::Release { reg } = self.function.code[pc as usize]
                && live.contains(reg)
            {
                outcome = Err((pc, Rule::UnreadAfterRelease.into()));
            }
        });
        outcome
    }

    fn outline(&self) -> Check {
        let Function { signature, registers, code, positions, locals, .. } = self.function;
        require(registers.len() <= MAX_REGISTERS, Rule::RegisterLimit)?;
        require(registers.starts_with(&signature.params), Rule::ParametersFirst)?;
        require(signature.params.len() <= MAX_ARGUMENTS, Rule::ParameterLimit)?;
        require(signature.results.len() <= MAX_RESULTS, Rule::ResultLimit)?;
        require(code.last().is_some_and(|last| !last.falls_through()), Rule::CodeEnds)?;
        require(positions.len() == code.len(), Rule::PositionEach)?;
        positions.iter().try_for_each(|id| entry(&self.unit.positions, id.index()).map(drop))?;
        locals.iter().try_for_each(|local| {
            self.local(local).map_err(|violation| violation.rule.broken_by(&local.name))
        })
    }

    fn local(&self, local: &Local) -> Check {
        let Local { registers, scope, .. } = local;
        require(registers.iter().all(|&register| self.exists(register)), Rule::RegisterExists)?;
        let end = self.function.code.len() as Pc;
        require(scope.start <= scope.end && scope.end <= end, Rule::LocalScope)?;
        require(!local.in_cell || self.are(registers, &[Ref]).is_ok(), Rule::LocalCell)
    }

    /// A generator's frame is started with no arguments and saved whole, and those who read what it
    /// yields cannot tell one `Yield` from another.
    fn generator(&self) -> Result<(), (Pc, Violation)> {
        let Function { signature, code, .. } = self.function;
        let first = (0..).zip(code).find_map(|(pc, instruction)| match instruction {
            Instruction::Yield { values } => Some((pc, values)),
            _ => None,
        });
        let Some((pc, values)) = first else { return Ok(()) };
        if signature.params != [Ref] || !signature.results.is_empty() {
            return Err((pc, Rule::GeneratorSignature.into()));
        }
        let kinds: Vec<Kind> = values.iter().map(|&value| self.kind(value)).collect();
        (0..).zip(code).try_for_each(|(pc, instruction)| match instruction {
            Instruction::TailCall { .. } => Err((pc, Rule::GeneratorTailCall.into())),
            Instruction::Yield { values } if self.are(values, &kinds).is_err() => {
                Err((pc, Rule::YieldsAlike.into()))
            }
            _ => Ok(()),
        })
    }

    fn exists(&self, register: Reg) -> bool {
        register.index() < self.function.registers.len()
    }

    fn bounds(&self, instruction: &Instruction) -> Check {
        let mut known = true;
        instruction.for_each_register(|register, _| known &= self.exists(register));
        require(known, Rule::RegisterExists)?;
        let end = self.function.code.len() as Pc;
        require(instruction.targets().all(|target| target < end), Rule::TargetExists)
    }

    fn kind(&self, register: Reg) -> Kind {
        self.function.registers[register.index()]
    }

    fn is(&self, register: Reg, kind: Kind) -> Check {
        match self.kind(register) {
            found if found == kind => Ok(()),
            found => {
                Err(Rule::OperandKind.broken_by(format!("{register} is {found:?}, not {kind:?}")))
            }
        }
    }

    fn are(&self, registers: &[Reg], kinds: &[Kind]) -> Check {
        if registers.len() != kinds.len() {
            let detail = format!("{} are given for {kinds:?}", registers.len());
            return Err(Rule::OperandCount.broken_by(detail));
        }
        registers.iter().zip(kinds).try_for_each(|(&register, &kind)| self.is(register, kind))
    }

    fn all_refs(&self, registers: &[Reg]) -> Check {
        registers.iter().try_for_each(|&register| self.is(register, Ref))
    }

    fn operand(&self, operand: Operand, kind: Kind) -> Check {
        match (operand, kind) {
            (Operand::Reg(register), _) => self.is(register, kind),
            (Operand::Bits(bits), Ref) => require(bits == 0, Rule::ImmediateReference),
            (Operand::Bits(bits), F32) => require(bits >> 32 == 0, Rule::ImmediateF32),
            (Operand::Bits(_), Int | F64) => Ok(()),
        }
    }

    /// Registers that stand for an object's slots from `first` on, of which it has at most `room`.
    fn slots(&self, registers: &[Reg], first: u16, room: usize) -> Check {
        require(usize::from(first) + registers.len() <= room.min(MAX_SLOTS), Rule::SlotLimit)?;
        let sorted = registers.is_sorted_by_key(|&register| self.kind(register) != Ref);
        require(sorted, Rule::ReferencesFirst)
    }

    fn global(&self, index: usize, first: u16, registers: &[Reg]) -> Check {
        let rest = entry(&self.unit.globals, index)?.kinds.get(first.into()..);
        self.are(
            registers,
            rest.and_then(|rest| rest.get(..registers.len())).ok_or(Rule::GlobalSlots)?,
        )
    }

    fn payload(&self, payload: &[Reg]) -> Check {
        if payload.is_empty() { Ok(()) } else { self.are(payload, &[Int, Int, Ref]) }
    }

    fn results(&self, results: &[Reg]) -> Check {
        require(results.len() <= MAX_RESULTS, Rule::ResultLimit)
    }

    fn comparison(&self, test: Comparison, left: Reg, right: Operand) -> Check {
        let fits = match test {
            Comparison::Eq | Comparison::Ne => true,
            Comparison::LtUnsigned | Comparison::LeUnsigned => self.kind(left) == Int,
            Comparison::SameText => self.kind(left) == Ref,
            _ => self.kind(left) != Ref,
        };
        require(fits, Rule::OperatorApplies)?;
        self.operand(right, self.kind(left))
    }

    fn unary(&self, op: UnaryOp, from: Kind, to: Kind) -> Check {
        use UnaryOp::*;
        let crosses = matches!((from, to), (Int, F64 | F32) | (F64 | F32, Int));
        let fits = match op {
            Neg => from == to && from != Ref,
            Not | CountOnes => (from, to) == (Int, Int),
            SignExtend(bits) | ZeroExtend(bits) => {
                require(matches!(bits, 8 | 16 | 32), Rule::ExtensionWidth)?;
                (from, to) == (Int, Int)
            }
            Sqrt | Abs | Floor | Ceil => from == to && matches!(from, F64 | F32),
            Convert => crosses || matches!((from, to), (F64, F32) | (F32, F64)),
            ConvertUnsigned | Bits => crosses,
            TypeName => (from, to) == (Int, Ref),
            Tag | IsShared | VecLen | Resumable | GenDone | FutureDone => (from, to) == (Ref, Int),
        };
        if fits {
            Ok(())
        } else {
            Err(Rule::OperatorApplies.broken_by(format!("{from:?} to {to:?}")))
        }
    }

    /// Checks the arguments, and gives the callee's signature if it is known.
    fn callee(&self, callee: Callee, args: &[Reg]) -> Result<Option<&Signature>, Violation> {
        let hidden = usize::from(matches!(callee, Callee::Closure(_) | Callee::Continuation(_)));
        require(args.len() + hidden <= MAX_ARGUMENTS, Rule::ArgumentLimit)?;
        let signature = match callee {
            Callee::Function(id) => &entry(&self.unit.functions, id.index())?.signature,
            Callee::Extern(id) => &entry(&self.unit.externs, id.index())?.signature,
            Callee::Native(id) => &entry(&self.unit.natives, id.index())?.signature,
            Callee::Host(id) => &entry(&self.unit.host_calls, id.index())?.signature,
            Callee::Closure(object) | Callee::Continuation(object) => {
                return self.is(object, Ref).map(|()| None);
            }
            Callee::Method(_) => {
                return self.is(*args.first().ok_or(Rule::MethodReceiver)?, Ref).map(|()| None);
            }
        };
        self.are(args, &signature.params).map(|()| Some(signature))
    }

    fn kinds(&self, instruction: &Instruction) -> Check {
        use Instruction::*;
        let unit = self.unit;
        match instruction {
            Move { src, dst } => self.operand(*src, self.kind(*dst)),
            Take { src, dst } | VecCopy { vec: src, dst } => self.all_refs(&[*src, *dst]),
            GenNew { body, dst } | Spawn { body, dst } => self.all_refs(&[*body, *dst]),
            Constant { constant, dst } => {
                self.is(*dst, entry(&unit.constants, constant.index())?.kind())
            }
            Retain { reg } | Release { reg } => self.is(*reg, Ref),
            Defer { closure } | Undefer { closure } => self.is(*closure, Ref),
            Unary { op, src, dst } => self.unary(*op, self.kind(*src), self.kind(*dst)),
            Binary { op, left, right, dst } => {
                let kind = self.kind(*dst);
                let any =
                    matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
                require(kind == Int || any && kind != Ref, Rule::OperatorApplies)?;
                self.is(*left, kind).and(self.operand(*right, kind))
            }
            Compare { test, left, right, dst } => {
                self.comparison(*test, *left, *right).and(self.is(*dst, Int))
            }
            Branch { test, left, right, .. } => self.comparison(*test, *left, *right),
            Switch { index, .. } => self.is(*index, Int),
            Jump { .. } | Line {} => Ok(()),

            Call { callee, args, results } => {
                let known = self.callee(*callee, args)?;
                known.map_or(Ok(()), |signature| self.are(results, &signature.results))?;
                self.results(results)
            }
            Lookup { host, args, results } => {
                let (callee, args, results) = (Callee::Host(*host), args.clone(), results.clone());
                self.kinds(&Call { callee, args, results })
            }
            TailCall { callee, args, release } => {
                let foreign = matches!(callee, Callee::Native(_) | Callee::Host(_));
                require(!foreign, Rule::TailCallOfBytecode)?;
                let (known, own) = (self.callee(*callee, args)?, &self.function.signature.results);
                require(known.is_none_or(|other| other.results == *own), Rule::TailCallResults)?;
                self.all_refs(release)
            }
            Return { values } => self.are(values, &self.function.signature.results),
            Panic { message, payload } => self.all_refs(message).and(self.payload(payload)),

            Record { tag, slots, dst } => {
                require(usize::from(*tag) < MAX_VARIANTS, Rule::VariantLimit)?;
                self.slots(slots, 0, MAX_SLOTS).and(self.is(*dst, Ref))
            }
            Load { record: object, slot, dsts: list }
            | Store { record: object, slot, values: list }
            | LoadCapture { closure: object, slot, dsts: list } => {
                self.is(*object, Ref).and(self.slots(list, *slot, MAX_SLOTS))
            }
            Closure { function, captures, dst } => {
                let params = &entry(&unit.functions, function.index())?.signature.params;
                require(params.first() == Some(&Ref), Rule::ClosureParameter)?;
                let is_held = |&(slot, kind): &(usize, Kind)| {
                    captures.get(slot).is_some_and(|&capture| self.kind(capture) == kind)
                };
                require(self.captures[function.index()].iter().all(is_held), Rule::CapturesMatch)?;
                self.slots(captures, 0, MAX_SLOTS).and(self.is(*dst, Ref))
            }
            LoadGlobal { global, slot, dsts: list }
            | StoreGlobal { global, slot, values: list } => {
                self.global(global.index(), *slot, list)
            }
            LoadState { instance, .. } | StoreState { instance, .. } => self.is(*instance, Ref),

            VecOf { stride, refs, count, values, dst } => {
                let (stride, refs) = (usize::from(*stride), usize::from(*refs));
                require(refs <= stride && stride <= MAX_SLOTS, Rule::ElementShape)?;
                require(values.len() == stride * *count as usize, Rule::ElementCount)?;
                let mut slots = values.iter().enumerate();
                let fits =
                    slots.all(|(at, &value)| (self.kind(value) == Ref) == (at % stride < refs));
                require(fits, Rule::ElementReferences).and(self.is(*dst, Ref))
            }
            VecFilled { count, element, dst } => {
                self.are(&[*count, *dst], &[Int, Ref]).and(self.slots(element, 0, MAX_SLOTS))
            }
            VecGet { vec, index, stride, slot, dsts: list }
            | VecSet { vec, index, stride, slot, values: list } => {
                self.are(&[*vec, *index], &[Ref, Int])?;
                self.slots(list, *slot, usize::from(*stride))
            }
            VecPush { vec, element } | VecPop { vec, element } => {
                self.is(*vec, Ref).and(self.slots(element, 0, MAX_SLOTS))
            }
            VecTruncate { vec, length } => self.are(&[*vec, *length], &[Ref, Int]),

            Catch { body, rescue, results } => {
                self.all_refs(&[*body, *rescue]).and(self.results(results))
            }
            Handle { handler, body, clauses, results } => {
                let handler = entry(&unit.handlers, handler.index())?;
                require(handler.clauses.len() == clauses.len(), Rule::ClosureEachClause)?;
                require(clauses.len() < MAX_SLOTS, Rule::ClauseLimit)?;
                let in_place =
                    handler.clauses.iter().any(|at| at.resumption == Resumption::InPlace);
                require(!(handler.shallow && in_place), Rule::ShallowCaptures)?;
                self.is(*body, Ref).and(self.all_refs(clauses)).and(self.results(results))
            }
            Perform { name, args, results, .. } => {
                let name = entry(&unit.constants, name.index())?;
                require(matches!(name, self::Constant::String(_)), Rule::EffectName)?;
                // The clause also takes its own closure, and may take a continuation.
                require(args.len() + 2 <= MAX_ARGUMENTS, Rule::ArgumentLimit)?;
                self.results(results)
            }
            Handled { dst, .. } => self.is(*dst, Int),
            Discontinue { continuation, message, payload, results } => {
                self.all_refs(&[*continuation, *message])?;
                self.payload(payload).and(self.results(results))
            }
            GenAdvance { generator, dst } => self.are(&[*generator, *dst], &[Ref, Int]),
            GenCurrent { generator: object, dsts: list }
            | Await { future: object, results: list } => {
                self.is(*object, Ref).and(self.results(list))
            }
            Yield { values } => self.results(values),
        }
    }
}
