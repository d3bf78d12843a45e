//! Checks a unit: indices, kinds, initialisation and ownership.
//!
//! Registers do not say what sort of object they point to, so that much is taken on trust from the
//! compiler, as is the lifetime of a borrowed reference.

use crate::Kind::{F32, F64, Int, Ref};
use crate::{
    BinaryOp, Callee, Comparison, Constant, Function, Instruction, Kind, Liveness, MAX_ARGUMENTS,
    MAX_REGISTERS, MAX_RESULTS, MAX_SLOTS, MAX_VARIANTS, Operand, Pc, Reg, Resumption, Signature,
    UnaryOp, Unit, ownership,
};

#[derive(Debug, thiserror::Error)]
#[error("in `{function}` at {pc} (`{instruction}`): {reason}")]
pub struct VerifyError {
    pub function: String,
    pub pc: Pc,
    pub instruction: String,
    pub reason: String,
}

type Check = Result<(), String>;

fn require(holds: bool, reason: &str) -> Check {
    if holds { Ok(()) } else { Err(reason.into()) }
}

fn entry<T>(table: &[T], index: usize) -> Result<&T, String> {
    table.get(index).ok_or_else(|| format!("index {index} is outside its table"))
}

pub fn verify(unit: &Unit) -> Result<(), VerifyError> {
    for (index, position) in unit.positions.iter().enumerate() {
        if position.inlined_at.is_some_and(|outer| outer.index() >= index) {
            let reason = format!("position {index} is inlined at one that does not precede it");
            let (function, instruction) = (position.function.to_string(), String::new());
            return Err(VerifyError { function, pc: 0, instruction, reason });
        }
    }
    unit.functions.iter().try_for_each(|function| {
        Verifier { unit, function }.function().map_err(|(pc, reason)| VerifyError {
            function: function.name.to_string(),
            pc,
            instruction: function.code.get(pc as usize).map_or(String::new(), |at| at.to_string()),
            reason,
        })
    })
}

struct Verifier<'a> {
    unit: &'a Unit,
    function: &'a Function,
}

impl Verifier<'_> {
    fn function(&self) -> Result<(), (Pc, String)> {
        self.outline().map_err(|reason| (0, reason))?;
        for (pc, instruction) in (0..).zip(&self.function.code) {
            self.bounds(instruction)
                .and_then(|()| self.kinds(instruction))
                .map_err(|why| (pc, why))?;
        }
        let liveness = Liveness::new(self.function);
        ownership::follow(self.function, &liveness.blocks, |_, _| {})?;

        let params = self.function.signature.params.len();
        if let Some(unset) = liveness.before(0).iter().find(|register| register.index() >= params) {
            return Err((0, format!("{unset} may be read before it is written")));
        }
        let mut outcome = Ok(());
        liveness.for_each_after(|pc, live| {
            if let Instruction::Release { reg } = self.function.code[pc as usize]
                && live.contains(reg)
            {
                outcome = Err((pc, format!("{reg} may be read after it is released")));
            }
        });
        outcome
    }

    fn outline(&self) -> Check {
        let Function { signature, registers, code, positions, locals, .. } = self.function;
        require(registers.len() <= MAX_REGISTERS, "too many registers")?;
        require(
            registers.starts_with(&signature.params),
            "the parameters are not the first registers",
        )?;
        require(signature.params.len() <= MAX_ARGUMENTS, "too many parameters")?;
        require(signature.results.len() <= MAX_RESULTS, "too many results")?;
        require(
            code.last().is_some_and(|last| !last.falls_through()),
            "the code runs off its end",
        )?;
        require(positions.len() == code.len(), "each instruction needs one position")?;
        positions.iter().try_for_each(|id| entry(&self.unit.positions, id.index()).map(drop))?;
        let mut named = locals.iter().flat_map(|local| &local.registers);
        named.try_for_each(|register| entry(registers, register.index()).map(drop))?;
        let yields = code.iter().any(|at| matches!(at, Instruction::Yield { .. }));
        let tail_calls = || code.iter().any(|at| matches!(at, Instruction::TailCall { .. }));
        require(!(yields && tail_calls()), "a generator makes a tail call")
    }

    fn bounds(&self, instruction: &Instruction) -> Check {
        let mut known = true;
        instruction.for_each_register(|register, _| {
            known &= register.index() < self.function.registers.len();
        });
        require(known, "no such register")?;
        let end = self.function.code.len() as Pc;
        require(instruction.targets().all(|target| target < end), "no such target")
    }

    fn kind(&self, register: Reg) -> Kind {
        self.function.registers[register.index()]
    }

    fn is(&self, register: Reg, kind: Kind) -> Check {
        match self.kind(register) {
            found if found == kind => Ok(()),
            found => Err(format!("{register} is {found:?}, not {kind:?}")),
        }
    }

    fn are(&self, registers: &[Reg], kinds: &[Kind]) -> Check {
        if registers.len() != kinds.len() {
            return Err(format!("{} registers are given for {kinds:?}", registers.len()));
        }
        registers.iter().zip(kinds).try_for_each(|(&register, &kind)| self.is(register, kind))
    }

    fn all_refs(&self, registers: &[Reg]) -> Check {
        registers.iter().try_for_each(|&register| self.is(register, Ref))
    }

    fn operand(&self, operand: Operand, kind: Kind) -> Check {
        match (operand, kind) {
            (Operand::Reg(register), _) => self.is(register, kind),
            (Operand::Bits(bits), Ref) => require(bits == 0, "a reference cannot be immediate"),
            (Operand::Bits(bits), F32) => require(bits >> 32 == 0, "the high half is not zero"),
            (Operand::Bits(_), Int | F64) => Ok(()),
        }
    }

    /// Registers that stand for an object's slots from `first` on, of which it has at most `room`.
    fn slots(&self, registers: &[Reg], first: u16, room: usize) -> Check {
        require(usize::from(first) + registers.len() <= room.min(MAX_SLOTS), "too many slots")?;
        let sorted = registers.is_sorted_by_key(|&register| self.kind(register) != Ref);
        require(sorted, "references must come first")
    }

    fn global(&self, index: usize, first: u16, registers: &[Reg]) -> Check {
        let rest = entry(&self.unit.globals, index)?.kinds.get(first.into()..);
        self.are(
            registers,
            rest.and_then(|rest| rest.get(..registers.len())).ok_or("no such slot")?,
        )
    }

    fn payload(&self, payload: &[Reg]) -> Check {
        if payload.is_empty() { Ok(()) } else { self.are(payload, &[Int, Int, Ref]) }
    }

    fn results(&self, results: &[Reg]) -> Check {
        require(results.len() <= MAX_RESULTS, "too many results")
    }

    fn comparison(&self, test: Comparison, left: Reg, right: Operand) -> Check {
        let fits = match test {
            Comparison::Eq | Comparison::Ne => true,
            Comparison::LtUnsigned | Comparison::LeUnsigned => self.kind(left) == Int,
            Comparison::SameText => self.kind(left) == Ref,
            _ => self.kind(left) != Ref,
        };
        require(fits, "the test does not apply to this kind")?;
        self.operand(right, self.kind(left))
    }

    fn unary(&self, op: UnaryOp, from: Kind, to: Kind) -> Check {
        use UnaryOp::*;
        let crosses = matches!((from, to), (Int, F64 | F32) | (F64 | F32, Int));
        let fits = match op {
            Neg => from == to && from != Ref,
            Not | CountOnes => (from, to) == (Int, Int),
            SignExtend(bits) | ZeroExtend(bits) => {
                (from, to) == (Int, Int) && matches!(bits, 8 | 16 | 32)
            }
            Sqrt | Abs | Floor | Ceil => from == to && matches!(from, F64 | F32),
            Convert => crosses || matches!((from, to), (F64, F32) | (F32, F64)),
            ConvertUnsigned | Bits => crosses,
            TypeName => (from, to) == (Int, Ref),
            Tag | IsShared | VecLen | Resumable | GenDone | FutureDone => (from, to) == (Ref, Int),
        };
        if fits { Ok(()) } else { Err(format!("it does not take {from:?} to {to:?}")) }
    }

    /// Checks the arguments, and gives the callee's signature if it is known.
    fn callee(&self, callee: Callee, args: &[Reg]) -> Result<Option<&Signature>, String> {
        require(args.len() < MAX_ARGUMENTS, "too many arguments")?;
        let signature = match callee {
            Callee::Function(id) => &entry(&self.unit.functions, id.index())?.signature,
            Callee::Extern(id) => &entry(&self.unit.externs, id.index())?.signature,
            Callee::Native(id) => &entry(&self.unit.natives, id.index())?.signature,
            Callee::Host(id) => &entry(&self.unit.host_calls, id.index())?.signature,
            Callee::Closure(object) | Callee::Continuation(object) => {
                return self.is(object, Ref).map(|()| None);
            }
            Callee::Method(_) => {
                return self.is(*args.first().ok_or("no instance is given")?, Ref).map(|()| None);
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
                require(kind == Int || any && kind != Ref, "it does not apply to this kind")?;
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
            TailCall { callee, args, release } => {
                let foreign = matches!(callee, Callee::Native(_) | Callee::Host(_));
                require(!foreign, "a native cannot be a tail call")?;
                let (known, own) = (self.callee(*callee, args)?, &self.function.signature.results);
                require(known.is_none_or(|other| other.results == *own), "the results differ")?;
                self.all_refs(release)
            }
            Return { values } => self.are(values, &self.function.signature.results),
            Panic { message, payload } => self.all_refs(message).and(self.payload(payload)),

            Record { tag, slots, dst } => {
                require(usize::from(*tag) < MAX_VARIANTS, "too many variants")?;
                self.slots(slots, 0, MAX_SLOTS).and(self.is(*dst, Ref))
            }
            Load { record: object, slot, dsts: list }
            | Store { record: object, slot, values: list }
            | LoadCapture { closure: object, slot, dsts: list } => {
                self.is(*object, Ref).and(self.slots(list, *slot, MAX_SLOTS))
            }
            Closure { function, captures, dst } => {
                let params = &entry(&unit.functions, function.index())?.signature.params;
                require(params.first() == Some(&Ref), "its function does not take the closure")?;
                self.slots(captures, 0, MAX_SLOTS).and(self.is(*dst, Ref))
            }
            LoadGlobal { global, slot, dsts: list }
            | StoreGlobal { global, slot, values: list } => {
                self.global(global.index(), *slot, list)
            }
            LoadState { instance, .. } | StoreState { instance, .. } => self.is(*instance, Ref),

            VecOf { stride, refs, count, values, dst } => {
                let (stride, refs) = (usize::from(*stride), usize::from(*refs));
                require(refs <= stride && stride <= MAX_SLOTS, "no such element shape")?;
                require(values.len() == stride * *count as usize, "the count is wrong")?;
                let mut slots = values.iter().enumerate();
                let fits =
                    slots.all(|(at, &value)| (self.kind(value) == Ref) == (at % stride < refs));
                require(fits, "the references are not where the shape says").and(self.is(*dst, Ref))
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
                require(handler.clauses.len() == clauses.len(), "each clause needs one closure")?;
                require(clauses.len() < MAX_SLOTS, "too many clauses")?;
                let in_place =
                    handler.clauses.iter().any(|at| at.resumption == Resumption::InPlace);
                require(!(handler.shallow && in_place), "a shallow clause is in place")?;
                self.is(*body, Ref).and(self.all_refs(clauses)).and(self.results(results))
            }
            Perform { name, args, results, .. } => {
                let name = entry(&unit.constants, name.index())?;
                require(matches!(name, self::Constant::String(_)), "the name is not a string")?;
                require(args.len() + 2 <= MAX_ARGUMENTS, "too many arguments")?;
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
