//! Short ways to write a unit. The function under test is always the first.

use turmeric_bytecode::Kind::{Int, Ref};
use turmeric_bytecode::{
    Access, Clause, Comparison, Constant, ConstantId, Extern, Function, FunctionId, Global,
    Handler, HostCall, Instruction, Kind, Native, Operand, Pc, Position, PositionId, Reg, Regs,
    Resumption, Signature, Unit,
};

/// A function that takes a reference and an integer, and gives an integer. The one entry among
/// the natives, the host operations and the externs has that signature too.
pub const HELPER: FunctionId = FunctionId(1);
pub const STRING: ConstantId = ConstantId(0);
pub const SYMBOL: ConstantId = ConstantId(1);

pub fn regs(numbers: &[u16]) -> Regs {
    numbers.iter().copied().map(Reg).collect()
}

pub fn repeated(number: u16, count: usize) -> Regs {
    vec![Reg(number); count].into()
}

/// Ends a path. Unlike a return, it asks nothing of results or ownership.
pub fn panic() -> Instruction {
    Instruction::Panic { message: regs(&[]), payload: regs(&[]) }
}

pub fn give(values: &[u16]) -> Instruction {
    Instruction::Return { values: regs(values) }
}

pub fn retain(number: u16) -> Instruction {
    Instruction::Retain { reg: Reg(number) }
}

pub fn release(number: u16) -> Instruction {
    Instruction::Release { reg: Reg(number) }
}

pub fn defer(number: u16) -> Instruction {
    Instruction::Defer { closure: Reg(number) }
}

pub fn undefer(number: u16) -> Instruction {
    Instruction::Undefer { closure: Reg(number) }
}

pub fn set(number: u16, bits: u64) -> Instruction {
    Instruction::Move { src: Operand::Bits(bits), dst: Reg(number) }
}

pub fn jump_if_zero(number: u16, target: Pc) -> Instruction {
    let (test, left, right) = (Comparison::Eq, Reg(number), Operand::Bits(0));
    Instruction::Branch { test, left, right, when: true, target }
}

/// A function whose registers are all parameters, and which gives nothing.
pub fn function(registers: &[Kind], code: impl Into<Vec<Instruction>>) -> Function {
    let code = code.into();
    Function {
        name: "subject".into(),
        signature: Signature { params: registers.into(), results: vec![] },
        registers: registers.into(),
        positions: vec![PositionId(0); code.len()],
        code,
        ..Function::default()
    }
}

/// A unit with a [`function`], and something in each table.
pub fn unit(registers: &[Kind], code: impl Into<Vec<Instruction>>) -> Unit {
    let signature = Signature { params: vec![Ref, Int], results: vec![Int] };
    let helper = Function { signature: signature.clone(), ..function(&[Ref, Int], [give(&[1])]) };
    let clause = Clause { effect: 0, resumption: Resumption::InPlace };
    Unit {
        functions: vec![function(registers, code), helper],
        constants: vec![Constant::String("text".into()), Constant::Symbol("name".into())],
        natives: vec![Native { name: "native".into(), signature: signature.clone() }],
        host_calls: vec![HostCall { operation: 0, signature: signature.clone() }],
        externs: vec![Extern { number: 0, signature }],
        globals: vec![Global { number: 0, kinds: vec![Int, Ref] }],
        handlers: vec![Handler { clauses: vec![clause], shallow: false }],
        positions: vec![Position {
            file: "test.tur".into(),
            line: 1,
            revision: None,
            function: "subject".into(),
            library: false,
            inlined_at: None,
        }],
    }
}

/// A unit whose function is one instruction and a panic.
pub fn doing(registers: &[Kind], instruction: Instruction) -> Unit {
    unit(registers, [instruction, panic()])
}

/// As [`doing`], after a `Retain` of each reference that the instruction consumes.
pub fn owning_what_is_consumed(registers: &[Kind], instruction: Instruction) -> Unit {
    let mut code = Vec::new();
    instruction.for_each_register(|register, access| {
        if access == Access::Consume && registers[register.index()] == Ref {
            code.push(retain(register.0));
        }
    });
    code.extend([instruction, panic()]);
    unit(registers, code)
}

pub trait Edit {
    fn edit(self, change: impl FnOnce(&mut Unit)) -> Unit;

    fn edit_function(self, change: impl FnOnce(&mut Function)) -> Unit;
}

impl Edit for Unit {
    fn edit(mut self, change: impl FnOnce(&mut Unit)) -> Unit {
        change(&mut self);
        self
    }

    fn edit_function(self, change: impl FnOnce(&mut Function)) -> Unit {
        self.edit(|unit| change(&mut unit.functions[0]))
    }
}
