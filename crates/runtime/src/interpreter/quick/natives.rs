//! Operations that call a native or a host operation.

use std::mem::MaybeUninit;

use turmeric_bytecode::Reg;

use super::with_registers;
use crate::interpreter::op::Run;
use crate::interpreter::{Cursor, Next, Op, land, proceed};
use crate::{Binding, Slot, Status, Thread};

/// The most arguments, and the most results, of a call that has an operation here.
const MAX_WIDE: usize = 32;

pub(super) fn choose(binding: &Binding, args: &[Reg], results: &[Reg]) -> Option<Op> {
    narrow(binding, args, results).or_else(|| wide(binding, args, results))
}

/// The small fields are the arguments, `value` is the results, 16 bits each, and `link` is the binding.
fn narrow(binding: &Binding, args: &[Reg], results: &[Reg]) -> Option<Op> {
    /// It has a frame of its own, so that the operation can still end in a jump.
    #[inline(never)]
    unsafe fn call<const ARGS: usize, const RESULTS: usize>(at: Cursor, thread: &Thread) -> Status {
        let Binding { function, data } = *(*at.op).link.cast();
        let args = at.get_all::<ARGS>(0);
        let mut results = [MaybeUninit::<Slot>::uninit(); RESULTS];
        thread.current.set(at);
        let status = function(thread, data, args.as_ptr(), results.as_mut_ptr().cast());
        if status == Status::Done {
            let registers = at.value().0;
            for (index, result) in results.iter().enumerate() {
                at.frame
                    .set(Reg((registers >> (16 * index)) as u16), result.as_ptr().read_volatile());
            }
        }
        status
    }
    unsafe fn run<const ARGS: usize, const RESULTS: usize>(at: Cursor, thread: &Thread) -> Next {
        match call::<ARGS, RESULTS>(at, thread) {
            Status::Done => proceed(at.next(), thread),
            _ => land(thread, at),
        }
    }
    let run = specialise!(COUNT: usize = args.len(), [0, 1, 2, 3, 4, 5, 6, 7, 8], {
        specialise!(RESULTS: usize = results.len(), [0, 1, 2, 3, 4], run::<COUNT, RESULTS> as Run)
    });
    let registers = results.iter().rev().fold(0, |all, result| all << 16 | u64::from(result.0));
    Some(with_registers(Op::new(run, &[]), 0, args).with_value(Slot(registers)).with_link(binding))
}

/// The first two small fields are the counts, and the last four the binding's address. `value` and
/// `link` are the lists of arguments and results.
fn wide(binding: &Binding, args: &[Reg], results: &[Reg]) -> Option<Op> {
    #[inline(never)]
    unsafe fn call(at: Cursor, thread: &Thread) -> Status {
        let address = Slot((*at.op).small.as_ptr().add(4).cast::<u64>().read_unaligned());
        let Binding { function, data } = *address.pointer();
        let (args, results) = (at.value().pointer::<Reg>(), (*at.op).link.cast::<Reg>());
        let mut room = MaybeUninit::<[Slot; 2 * MAX_WIDE]>::uninit();
        let inputs = room.as_mut_ptr().cast::<Slot>();
        let outputs = inputs.add(MAX_WIDE);
        // Volatile, since a vector loop only slows lists this short.
        for index in 0..at.small(0) {
            inputs.add(index).write_volatile(at.frame.get(*args.add(index)));
        }
        thread.current.set(at);
        let status = function(thread, data, inputs, outputs);
        if status == Status::Done {
            for index in 0..at.small(1) {
                at.frame.set(*results.add(index), outputs.add(index).read_volatile());
            }
        }
        status
    }
    unsafe fn run(at: Cursor, thread: &Thread) -> Next {
        match call(at, thread) {
            Status::Done => proceed(at.next(), thread),
            _ => land(thread, at),
        }
    }
    if args.len().max(results.len()) > MAX_WIDE {
        return None;
    }
    let mut op = Op::new(run, &[args.len() as u16, results.len() as u16]);
    let address = Slot::from_pointer(binding).0.to_ne_bytes();
    for (small, &bytes) in op.small[4..].iter_mut().zip(address.as_chunks().0) {
        *small = u16::from_ne_bytes(bytes);
    }
    Some(op.with_address(args.as_ptr()).with_link(results.as_ptr()))
}
