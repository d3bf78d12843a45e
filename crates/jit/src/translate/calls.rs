//! Calls. A callee that has native code is called in machine registers, while there is stack for
//! it. Any other call, and any that must fail, goes through the interpreter.

use std::mem::offset_of;
use std::sync::atomic::Ordering;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder, SigRef, Type, Value};
use turmeric_bytecode::{Callee, Kind, Reg};
use turmeric_runtime::backend::{ClassData, ClosureObject, Code, InstanceObject};
use turmeric_runtime::{Binding, Native, Thread};

use super::Translator;
use super::emit::Region;
use crate::convention::{self, machine_type, slot_offset};

enum Target {
    Itself(FuncRef),
    Address(SigRef, Value),
}

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: Callee, args: &[Reg], results: &[Reg]) {
        let linked = self.code.linked();
        match callee {
            Callee::Native(id) => self.call_native(linked.native(id), args, results),
            Callee::Host(id) => self.call_native(linked.host_call(id), args, results),
            Callee::Continuation(_) => self.interpret(),
            Callee::Function(_) | Callee::Closure(_) | Callee::Method(_) | Callee::Extern(_) => {
                let kinds: Vec<Kind> = results.iter().map(|&result| self.kind(result)).collect();
                let places = results.iter().map(|result| result.index());
                let values = self.call_script(callee, args, &kinds, places, false);
                results.iter().zip(values).for_each(|(&result, value)| self.set(result, value));
            }
        }
    }

    /// The callee borrows its arguments, so a frame that still owns something has to stay. Should
    /// such frames fill the machine's stack, the interpreter makes the further calls in place.
    pub(super) fn tail_call(&mut self, callee: Callee, args: &[Reg], release: &[Reg]) {
        let kinds = &self.function.signature.results;
        let values = if matches!(callee, Callee::Continuation(_)) {
            let status = self.step();
            self.leave_unless_done(status);
            self.read_frame(kinds, 0..)
        } else {
            self.call_script(callee, args, kinds, 0.., release.is_empty())
        };
        for object in self.get_all(release) {
            self.release(object);
        }
        self.finish(&values);
    }

    /// Gives the results of a call that is done. The interpreter would leave them at `places`.
    fn call_script(
        &mut self,
        callee: Callee,
        args: &[Reg],
        results: &[Kind],
        places: impl Iterator<Item = usize>,
        replaces_frame: bool,
    ) -> Vec<Value> {
        let types: Vec<Type> =
            [I32].into_iter().chain(results.iter().copied().map(machine_type)).collect();
        let (slow, done) = (self.cold_block(), self.join_block(&types));
        let mut values = self.get_all(args);
        if let Callee::Closure(closure) = callee {
            values.insert(0, self.get(closure));
        }
        self.check_stack(slow);
        let call = match (self.target(callee, &values, results, slow), replaces_frame) {
            (Target::Itself(body), false) => self.ins().call(body, &values),
            (Target::Itself(body), true) => self.ins().return_call(body, &values),
            (Target::Address(signature, body), false) => {
                self.ins().call_indirect(signature, body, &values)
            }
            (Target::Address(signature, body), true) => {
                self.ins().return_call_indirect(signature, body, &values)
            }
        };
        if !replaces_frame {
            let given = self.builder.inst_results(call).to_vec();
            self.jump(done, &given);
        }

        self.enter(slow);
        let mut given = vec![self.step()];
        given.extend(self.read_frame(results, places));
        let given = self.join(done, &given);
        self.leave_unless_done(given[0]);
        given[1..].to_vec()
    }

    fn read_frame(&mut self, kinds: &[Kind], places: impl Iterator<Item = usize>) -> Vec<Value> {
        let frame = self.frame_address();
        let read = |(&kind, place)| {
            self.load(machine_type(kind), Region::Slots, frame, slot_offset(place))
        };
        kinds.iter().zip(places).map(read).collect()
    }

    fn check_stack(&mut self, slow: Block) {
        let thread = self.thread();
        let limit = self.load(I64, Region::Runtime, thread, offset_of!(Thread, native_stack_limit));
        let position = self.ins().get_stack_pointer(I64);
        let has_room = self.ins().icmp(IntCC::UnsignedGreaterThan, position, limit);
        self.unless_zero(has_room, slow);
    }

    /// Finds the callee's native code, going to `slow` if there is none.
    fn target(&mut self, callee: Callee, args: &[Value], results: &[Kind], slow: Block) -> Target {
        let parameters = args.iter().map(|&value| self.builder.func.dfg.value_type(value));
        let signature = self.import(convention::body(parameters, results));
        let code = match (callee, self.itself) {
            (Callee::Function(id), Some(body)) if id == self.code.id() => {
                return Target::Itself(body);
            }
            (Callee::Function(id), _) => {
                let code = self.code.linked().code(id);
                let body = code.direct.load(Ordering::Acquire);
                if !body.is_null() {
                    return Target::Address(signature, self.address(body));
                }
                self.address(code)
            }
            (Callee::Extern(id), _) => {
                let socket = self.address(self.code.linked().socket(id));
                let code = self.load(I64, Region::Runtime, socket, 0);
                self.unless_zero(code, slow);
                code
            }
            (Callee::Method(slot), _) => self.method(args[0], slot, slow),
            _ => {
                self.unless_zero(args[0], slow);
                self.load(I64, Region::Runtime, args[0], offset_of!(ClosureObject, code))
            }
        };
        let body = self.load(I64, Region::Runtime, code, offset_of!(Code, direct));
        self.unless_zero(body, slow);
        Target::Address(signature, body)
    }

    fn method(&mut self, instance: Value, slot: u32, slow: Block) -> Value {
        self.unless_zero(instance, slow);
        let class = self.load(I64, Region::Runtime, instance, offset_of!(InstanceObject, class));
        let count = self.load(I64, Region::Runtime, class, offset_of!(ClassData, method_count));
        let within = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, count, i64::from(slot));
        self.unless_zero(within, slow);
        let methods = self.load(I64, Region::Runtime, class, offset_of!(ClassData, methods));
        let code = self.load(I64, Region::Runtime, methods, slot_offset(slot as usize));
        self.unless_zero(code, slow);
        code
    }

    fn call_native(&mut self, native: &Native, args: &[Reg], results: &[Reg]) {
        let Some(shortcut) = native.shortcut() else {
            return self.call_binding(native.binding(), args, results);
        };
        let done = self.try_shortcut(shortcut, args, results);
        self.call_binding(native.binding(), args, results);
        self.join(done, &[]);
    }

    fn call_binding(&mut self, binding: Binding, args: &[Reg], results: &[Reg]) {
        let needed = slot_offset(args.len() + results.len()) as u32;
        let scratch = self.scratch.unwrap_or_else(|| self.stack_slots(0));
        self.scratch = Some(scratch);
        let size = &mut self.builder.func.sized_stack_slots[scratch].size;
        *size = needed.max(*size);

        let results_offset = slot_offset(args.len());
        let inputs = self.ins().stack_addr(I64, scratch, 0);
        let outputs = self.ins().stack_addr(I64, scratch, results_offset as i32);
        self.initialise(args, Region::Slots, inputs, 0);
        let values = [self.thread(), self.address(binding.data), inputs, outputs];
        let status = self.call_helper(binding.function as _, &values, &[I32])[0];
        self.leave_unless_done(status);
        self.load_into(results, Region::Slots, inputs, results_offset);
    }
}
