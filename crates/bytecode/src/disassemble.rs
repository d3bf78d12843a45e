//! Bytecode as text, for people.

use std::fmt::{self, Display, Formatter, Write};

use crate::{Callee, FrameMap, Function, Instruction, Operand, Reg, Unit};

impl Display for Reg {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "r{}", self.0)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Reg(register) => Display::fmt(&register, out),
            Self::Bits(bits) if (bits as i64).unsigned_abs() < 1 << 28 => {
                write!(out, "{}", bits as i64)
            }
            Self::Bits(bits) => write!(out, "{bits:#x}"),
        }
    }
}

impl Display for FrameMap {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{:?} owning and {:?} deferred", self.owned, self.defers)
    }
}

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut outcome = out.write_str(self.name());
        self.for_each_field(|name, value| {
            outcome = outcome.and_then(|()| write!(out, " {name}={value:?}"));
        });
        outcome
    }
}

/// A listing of every function of a unit.
pub fn disassemble(unit: &Unit) -> String {
    let listing = fmt::from_fn(|out| {
        let mut functions = unit.functions.iter().enumerate();
        functions.try_for_each(|(index, function)| list(out, unit, index, function))
    });
    listing.to_string()
}

fn list(out: &mut Formatter, unit: &Unit, index: usize, function: &Function) -> fmt::Result {
    let Function { name, signature, registers, .. } = function;
    writeln!(out, "function {index} {name} {:?} -> {:?}", signature.params, signature.results)?;
    out.write_str("  registers")?;
    registers.iter().enumerate().try_for_each(|(at, kind)| write!(out, " r{at}:{kind:?}"))?;
    let mut last_line = None;
    for (pc, instruction) in function.code.iter().enumerate() {
        let position = function.positions.get(pc).and_then(|id| unit.positions.get(id.index()));
        let line = position.map(|position| (&position.file, position.current_line()));
        if let Some((file, number)) = line.filter(|_| line != last_line) {
            write!(out, "\n  ; {file}:{number}")?;
        }
        last_line = line;
        write!(out, "\n  {pc:4} {instruction}")?;
        if let Some(note) = note(unit, instruction) {
            write!(out, " ; {note}")?;
        }
    }
    out.write_char('\n')
}

/// What an instruction's index into the unit stands for. The unit may be one that fails to verify.
fn note(unit: &Unit, instruction: &Instruction) -> Option<String> {
    let callee = match instruction {
        Instruction::Constant { constant, .. } | Instruction::Perform { name: constant, .. } => {
            return Some(format!("{:?}", unit.constants.get(constant.index())?));
        }
        Instruction::Call { callee, .. } | Instruction::TailCall { callee, .. } => *callee,
        Instruction::Lookup { host, .. } => Callee::Host(*host),
        Instruction::Closure { function, .. } => Callee::Function(*function),
        _ => return None,
    };
    match callee {
        Callee::Function(id) => Some(unit.functions.get(id.index())?.name.to_string()),
        Callee::Native(id) => Some(unit.natives.get(id.index())?.name.to_string()),
        Callee::Extern(id) => Some(format!("extern {}", unit.externs.get(id.index())?.number)),
        Callee::Host(id) => {
            Some(format!("operation {}", unit.host_calls.get(id.index())?.operation))
        }
        _ => None,
    }
}
