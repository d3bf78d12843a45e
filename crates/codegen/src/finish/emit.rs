//! Writes a graph whose values have registers out as bytecode.

use rustc_hash::FxHashMap;
use turmeric_bytecode::{Function, Instruction, Operand, Pc, PositionId, Reg, Role, Signature};
use turmeric_ir::Local;

use super::Context;
use super::flow::Flow;
use super::instructions::Speller;
use super::locals::Locals;
use super::registers::Registers;
use crate::program::{Program, Routine};
use crate::ssa::{BlockId, Graph, Inst, Literal, Op, Site, Value};
use crate::tables::PositionKey;

pub fn emit(
    program: &mut Program,
    context: &Context,
    graph: &Graph,
    owned: &[bool],
    registers: Registers,
) -> Function {
    let flow = Flow::new(graph, &registers);
    let mut emitter = Emitter {
        program,
        context,
        graph,
        owned,
        flow: &flow,
        registers,
        code: Vec::with_capacity(graph.insts.len()),
        positions: Vec::with_capacity(graph.insts.len()),
        callers: vec![None; graph.origins.len()],
        site: Site::default(),
        locals: Locals::default(),
    };
    // Until the end, a jump's target is a block.
    let mut starts = vec![0; graph.blocks.len()];
    for (index, &block) in flow.order.iter().enumerate() {
        starts[block] = emitter.pc();
        emitter.block(block, flow.order.get(index + 1).copied());
    }
    let Emitter { program, registers, mut code, positions, locals, .. } = emitter;
    for target in code.iter_mut().flat_map(Instruction::targets_mut) {
        *target = starts[*target as BlockId];
    }
    let params = graph.kinds(&graph.blocks[0].params).to_vec();
    Function {
        name: program.tables.text(graph.origins[0].name),
        role: Role::Named,
        inferred: vec![],
        signature: Signature { params, results: graph.results.clone() },
        registers: registers.kinds,
        code,
        positions,
        locals: locals.finish(),
    }
}

/// Adds what the source says of a routine as a value.
pub fn describe(routine: &Routine, function: Function) -> Function {
    let source = &routine.instance.source;
    let params = source.bodies[routine.body].params.iter().enumerate();
    let inferred = params.filter(|(_, param)| source.function.locals[param.0 as usize].inferred);
    Function { role: role(routine), inferred: inferred.map(|(at, _)| at).collect(), ..function }
}

fn role(routine: &Routine) -> Role {
    if routine.body == 0 {
        return Role::Named;
    }
    let source = &routine.instance.source;
    let called = match source.groups[source.bodies[routine.body].group].captures[..] {
        [only] => source.function.locals[only.0 as usize].name.as_str().strip_prefix(Local::CALLED),
        _ => None,
    };
    match called {
        None => Role::Lambda,
        Some("") => Role::Adapter,
        Some(method) => Role::Method(method.into()),
    }
}

struct Emitter<'e, 'a> {
    program: &'e mut Program<'a>,
    context: &'e Context<'e>,
    graph: &'e Graph,
    owned: &'e [bool],
    flow: &'e Flow,
    registers: Registers,
    code: Vec<Instruction>,
    positions: Vec<PositionId>,
    /// For each origin, the position of the call that it was inlined at, once known.
    callers: Vec<Option<PositionId>>,
    site: Site,
    locals: Locals<'e>,
}

impl Emitter<'_, '_> {
    fn pc(&self) -> Pc {
        self.code.len() as Pc
    }

    fn speller(&self) -> Speller<'_> {
        Speller { graph: self.graph, registers: &self.registers, functions: self.context.functions }
    }

    fn position(&mut self, site: Site) -> PositionId {
        let index = site.origin as usize;
        let origin = self.graph.origins[index];
        if let (None, Some(call)) = (self.callers[index], origin.inlined_at) {
            self.callers[index] = Some(self.position(call));
        }
        let revision = self.program.defs.revision(site.span.file);
        let file = self.program.defs.files().get(site.span.file);
        self.program.tables.position(PositionKey {
            file: file.path,
            line: file.line(site.span.start),
            revision,
            function: origin.name,
            library: origin.library,
            inlined_at: self.callers[index],
        })
    }

    /// An instruction at which nothing can stop shares the position of the one before.
    fn push(&mut self, instruction: Instruction) {
        let stops = instruction.can_leave(&self.registers.kinds)
            || matches!(instruction, Instruction::Line {});
        let shared = self.positions.last().copied().filter(|_| !stops);
        let position = shared.unwrap_or_else(|| self.position(self.site));
        self.positions.push(position);
        self.code.push(instruction);
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let (graph, flow) = (self.graph, self.flow);
        let block = &graph.blocks[id];
        let successor = |index: usize| flow.landings[block.successors[index]];
        self.locals.start_block();
        let mut observed = None;
        let mut insts = &graph.insts[block.insts.clone()];
        while let Some((inst, rest)) = insts.split_first() {
            insts = rest;
            self.site = inst.site;
            let args = &graph[inst.args];
            match inst.op {
                Op::Copy => self.copy(args[0], inst.result()),
                Op::Share => {
                    self.copy(args[0], inst.result());
                    self.push(Instruction::Retain { reg: self.registers.of(inst.result()) });
                }
                Op::Observe(watch) => observed = Some(((watch, args), self.pc())),
                Op::Keep => {}
                Op::Load { .. } => insts = &rest[self.load(inst, rest)..],
                Op::Jump => {
                    self.pass(&flow.edges[id].moves);
                    self.jump(flow.landings[flow.edges[id].to], next);
                }
                Op::Branch(test) => {
                    let (yes, no) = (successor(0), successor(1));
                    let when = Some(yes) != next;
                    let (target, other) = if when { (yes, no) } else { (no, yes) };
                    let (left, right) =
                        (self.registers.of(args[0]), self.speller().operand(args[1]));
                    self.push(Instruction::Branch {
                        test,
                        left,
                        right,
                        when,
                        target: target as Pc,
                    });
                    self.jump(other, next);
                }
                Op::Switch => {
                    let cases = block.successors.len() - 1;
                    self.push(Instruction::Switch {
                        index: self.registers.of(args[0]),
                        targets: (0..cases).map(|case| successor(case) as Pc).collect(),
                        default: successor(cases) as Pc,
                    });
                }
                _ => self.push(self.speller().spell(inst)),
            }
            if matches!(inst.op, Op::Keep | Op::Panic { .. })
                && let Some((watched, start)) = observed.take()
            {
                let scope = start..self.pc();
                self.locals.observe(self.program, (graph, &self.registers), watched, scope);
            }
        }
    }

    fn jump(&mut self, target: BlockId, next: Option<BlockId>) {
        if Some(target) != next {
            self.push(Instruction::Jump { target: target as Pc });
        }
    }

    fn copy(&mut self, value: Value, into: Value) {
        let dst = self.registers.of(into);
        if let Some(Literal::Linked(constant)) = self.graph.as_literal(value) {
            return self.push(Instruction::Constant { constant, dst });
        }
        let src = self.speller().operand(value);
        if src != Operand::Reg(dst) {
            self.push(Instruction::Move { src, dst });
        }
    }

    /// Emits a load together with those after it that go on to the next slots, and counts those.
    fn load(&mut self, first: &Inst, rest: &[Inst]) -> usize {
        let Op::Load { space, slot: mut start, .. } = first.op else { return 0 };
        let address = &self.graph[first.args];
        let mut dsts: Vec<Reg> = first.results().map(|value| self.registers.of(value)).collect();
        let mut joined = 0;
        for inst in rest {
            let Op::Load { space: same, slot, .. } = inst.op else { break };
            if same != space || self.graph[inst.args] != *address || inst.results.len == 0 {
                break;
            } else if dsts.is_empty() {
                start = slot;
            } else if slot != start + dsts.len() as u32 {
                break;
            }
            dsts.push(self.registers.of(inst.result()));
            joined += 1;
        }
        self.push(self.speller().load(space, address, start, dsts.into()));
        joined
    }

    fn transfer(&mut self, src: Reg, dst: Reg, owned: bool) {
        let moving = Instruction::Move { src: Operand::Reg(src), dst };
        self.push(if owned { Instruction::Take { src, dst } } else { moving });
    }

    /// Gives parameters their values, as if all at once.
    fn pass(&mut self, moves: &[(Value, Value)]) {
        let is_literal = |value| self.graph.as_literal(value).is_some();
        let mut waiting: FxHashMap<Reg, (Reg, bool)> = FxHashMap::default();
        let mut readers: FxHashMap<Reg, u32> = FxHashMap::default();
        let mut targets = vec![];
        for &(param, value) in moves.iter().filter(|&&(_, value)| !is_literal(value)) {
            let (src, dst) = (self.registers.of(value), self.registers.of(param));
            waiting.insert(dst, (src, self.owned[param.index()]));
            *readers.entry(src).or_default() += 1;
            targets.push(dst);
        }
        for mut dst in targets.iter().copied() {
            while readers.get(&dst).is_none_or(|&count| count == 0)
                && let Some((src, owned)) = waiting.remove(&dst)
            {
                self.transfer(src, dst, owned);
                readers.entry(src).and_modify(|count| *count -= 1);
                dst = src;
            }
        }
        // Only cycles are left.
        for first in targets {
            let mut cycle = vec![];
            let mut dst = first;
            while let Some((src, owned)) = waiting.remove(&dst) {
                cycle.push((src, dst, owned));
                dst = src;
            }
            if let Some((src, _, owned)) = cycle.last_mut() {
                *src = self.registers.scratch(self.registers.kinds[first.index()]);
                self.transfer(first, *src, *owned);
            }
            cycle.into_iter().for_each(|(src, dst, owned)| self.transfer(src, dst, owned));
        }
        for &(param, value) in moves {
            if self.graph.as_literal(value).is_some() {
                self.copy(value, param);
            }
        }
    }
}
