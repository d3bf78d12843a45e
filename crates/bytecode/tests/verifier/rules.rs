//! For each rule, units that break it, each beside a sound twin that differs in one value.

use turmeric_bytecode::Instruction as I;
use turmeric_bytecode::Kind::{F32, F64, Int, Ref};
use turmeric_bytecode::{
    BinaryOp, Callee, Comparison, ConstantId, ExternId, FunctionId, GlobalIndex, HandlerId, HostId,
    Kind, Local, MAX_ARGUMENTS, MAX_REGISTERS, MAX_RESULTS, MAX_SLOTS, MAX_VARIANTS, NativeId,
    Operand, Pc, PositionId, Reg, Regs, Resumption, Rule, UnaryOp, Unit, disassemble, verify,
};

use crate::build::*;

const R0: Reg = Reg(0);
const R1: Reg = Reg(1);
const R2: Reg = Reg(2);
const LAST_SLOT: u16 = MAX_SLOTS as u16 - 1;

struct Twins {
    sound: Unit,
    broken: Unit,
}

fn twins<T>(sound: T, broken: T, make: impl Fn(T) -> Unit) -> Twins {
    Twins { sound: make(sound), broken: make(broken) }
}

/// The twins on either side of a limit.
fn at_most(limit: usize, make: impl Fn(usize) -> Unit) -> Twins {
    twins(limit, limit + 1, make)
}

#[test]
fn each_rule_refuses_a_unit_that_breaks_it_and_accepts_its_twin() {
    for &rule in Rule::ALL {
        let cases = cases(rule);
        assert!(!cases.is_empty(), "{rule:?} has no case");
        for (number, Twins { sound, broken }) in cases.iter().enumerate() {
            if let Err(error) = verify(sound) {
                panic!("the sound twin {number} of {rule:?} is refused: {error}");
            }
            let found = verify(broken).err().map(|error| error.rule);
            assert_eq!(found, Some(rule), "case {number}:\n{}", disassemble(broken));
        }
    }
}

#[test]
fn an_error_names_the_place_the_rule_and_the_register() {
    let error = verify(&unit(&[Ref], [retain(0), give(&[])])).unwrap_err();
    let expected = "`subject` at 1 (`Return values=[]`) breaks the rule that \
                    no register owns as the function ends: r0";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn every_function_of_a_unit_is_checked() {
    let unit = unit(&[], [panic()]).edit(|unit| unit.functions[1].code[0] = give(&[0]));
    assert_eq!(verify(&unit).unwrap_err().rule, Rule::OperandKind);
}

fn call(callee: Callee, args: Regs, results: Regs) -> I {
    I::Call { callee, args, results }
}

fn tail_call(callee: Callee, args: &[u16], release: &[u16]) -> I {
    I::TailCall { callee, args: regs(args), release: regs(release) }
}

fn call_like_helper(callee: Callee) -> Unit {
    doing(&[Ref, Int], call(callee, regs(&[0, 1]), regs(&[1])))
}

fn giving(results: &[Kind], unit: Unit) -> Unit {
    unit.edit_function(|function| function.signature.results = results.into())
}

/// Leaves only the first `count` registers as parameters.
fn taking(count: usize, unit: Unit) -> Unit {
    unit.edit_function(|function| function.signature.params.truncate(count))
}

fn with_local(registers: &[u16], in_cell: bool, scope: [Pc; 2]) -> Unit {
    let (name, type_name, registers) = ("x".into(), "int".into(), regs(registers));
    let scope = scope[0]..scope[1];
    let local = Local { name, type_number: 1, type_name, registers, in_cell, scope };
    unit(&[Ref, Int], [panic()]).edit_function(|function| function.locals.push(local))
}

fn yielding(values: &[u16]) -> I {
    I::Yield { values: regs(values) }
}

fn perform(name: ConstantId, args: Regs, results: Regs) -> I {
    I::Perform { effect: 0, name, args, results }
}

fn handle(handler: u32, clauses: usize, results: Regs) -> I {
    I::Handle { handler: HandlerId(handler), body: R0, clauses: repeated(0, clauses), results }
}

fn closure(function: FunctionId, captures: Regs) -> I {
    I::Closure { function, captures, dst: R0 }
}

/// A closure that captures among `r1: Int` and `r2: F64`, of a function that starts with some code
/// and then loads capture 1 as an `Int`.
fn capturing(captures: &[u16], start: &[I]) -> Unit {
    let load = I::LoadCapture { closure: R0, slot: 1, dsts: regs(&[1]) };
    let body = function(&[Ref, Int], [start, &[load, panic()]].concat());
    doing(&[Ref, Int, F64], closure(HELPER, regs(captures))).edit(|unit| unit.functions[1] = body)
}

/// A new vector of values among `r0: Ref`, which owns, and `r1: Int`.
fn vec_of(stride: usize, refs: u16, count: u32, values: &[u16]) -> Unit {
    let make = I::VecOf { stride: stride as u16, refs, count, values: regs(values), dst: R2 };
    unit(&[Ref, Int, Ref], [retain(0), make, panic()])
}

/// Each instruction that lists an object's slots, with `r0` as the object and `r1` as an index.
const SLOT_LISTS: [fn(Regs) -> I; 10] = [
    |slots| I::Record { tag: 0, slots, dst: R0 },
    |captures| closure(HELPER, captures),
    |dsts| I::Load { record: R0, slot: 0, dsts },
    |values| I::Store { record: R0, slot: 0, values },
    |dsts| I::LoadCapture { closure: R0, slot: 0, dsts },
    |element| I::VecFilled { count: R1, element, dst: R0 },
    |dsts| I::VecGet { vec: R0, index: R1, stride: u16::MAX, slot: 0, dsts },
    |values| I::VecSet { vec: R0, index: R1, stride: u16::MAX, slot: 0, values },
    |element| I::VecPush { vec: R0, element },
    |element| I::VecPop { vec: R0, element },
];

/// Each instruction that lists results of any kinds, with `r0` as every reference that it reads.
const RESULT_LISTS: [fn(Regs) -> I; 7] = [
    |results| call(Callee::Closure(R0), regs(&[]), results),
    |results| I::Catch { body: R0, rescue: R0, results },
    |results| handle(0, 1, results),
    |results| perform(STRING, regs(&[]), results),
    |results| I::Discontinue { continuation: R0, message: R0, payload: regs(&[]), results },
    |dsts| I::GenCurrent { generator: R0, dsts },
    |results| I::Await { future: R0, results },
];

/// There is no catch-all arm, so a new rule does not compile until it has a case.
fn cases(rule: Rule) -> Vec<Twins> {
    let global = GlobalIndex(0);
    match rule {
        Rule::InlinedAtEarlier => Vec::from([1, 2].map(|broken| {
            twins(0, broken, |outer| {
                unit(&[], [panic()]).edit(|unit| {
                    unit.positions = vec![unit.positions[0].clone(); 3];
                    unit.positions[1].inlined_at = Some(PositionId(outer));
                })
            })
        })),
        Rule::IndexInTable => vec![
            twins(0, 1, |id| {
                unit(&[], [panic()]).edit_function(|it| it.positions[0] = PositionId(id))
            }),
            twins(1, 2, |id| doing(&[Int], I::Constant { constant: ConstantId(id), dst: R0 })),
            twins(0, 2, |id| doing(&[], perform(ConstantId(id), regs(&[]), regs(&[])))),
            twins(1, 2, |id| call_like_helper(Callee::Function(FunctionId(id)))),
            twins(0, 1, |id| call_like_helper(Callee::Extern(ExternId(id)))),
            twins(0, 1, |id| call_like_helper(Callee::Native(NativeId(id)))),
            twins(0, 1, |id| call_like_helper(Callee::Host(HostId(id)))),
            twins(1, 2, |id| doing(&[Ref], closure(FunctionId(id), regs(&[])))),
            twins(0, 1, |id| doing(&[Ref], handle(id, 1, regs(&[])))),
            twins(0, 1, |id| {
                doing(&[], I::LoadGlobal { global: GlobalIndex(id), slot: 0, dsts: regs(&[]) })
            }),
        ],
        Rule::RegisterLimit => {
            vec![at_most(MAX_REGISTERS, |count| taking(0, unit(&vec![Int; count], [panic()])))]
        }
        Rule::ParametersFirst => Vec::from([vec![F64], vec![Int, F64, Int]].map(|broken| {
            twins(vec![Int], broken, |params| {
                unit(&[Int, F64], [panic()]).edit_function(|it| it.signature.params = params)
            })
        })),
        Rule::ParameterLimit => {
            vec![at_most(MAX_ARGUMENTS, |count| unit(&vec![Int; count], [panic()]))]
        }
        Rule::ResultLimit => {
            let listed = RESULT_LISTS.map(|make| {
                at_most(MAX_RESULTS, |count| doing(&[Ref, Int], make(repeated(1, count))))
            });
            let others = [
                at_most(MAX_RESULTS, |count| giving(&vec![Int; count], unit(&[], [panic()]))),
                at_most(MAX_RESULTS, |count| {
                    taking(1, unit(&[Ref, Int], [set(1, 0), yielding(&vec![1; count]), panic()]))
                }),
            ];
            listed.into_iter().chain(others).collect()
        }
        Rule::CodeEnds => vec![
            twins(vec![panic()], vec![], |code| unit(&[], code)),
            twins(I::Jump { target: 0 }, jump_if_zero(0, 0), |last| unit(&[Int], [last])),
        ],
        Rule::PositionEach => Vec::from([0, 2].map(|broken| {
            twins(1, broken, |count| {
                unit(&[], [panic()]).edit_function(|it| it.positions.resize(count, PositionId(0)))
            })
        })),
        Rule::RegisterExists => vec![
            twins(0, 1, |number| doing(&[Int], set(number, 0))),
            twins(1, 2, |number| with_local(&[0, number], false, [0, 1])),
        ],
        Rule::TargetExists => {
            let switch =
                |target, default| I::Switch { index: R0, targets: [target].into(), default };
            vec![
                twins(1, 2, |target| doing(&[], I::Jump { target })),
                twins(1, 2, |target| doing(&[Int], jump_if_zero(0, target))),
                twins(1, 2, |target| doing(&[Int], switch(target, 1))),
                twins(1, 2, |default| doing(&[Int], switch(1, default))),
            ]
        }
        Rule::LocalScope => Vec::from(
            [[0, 2], [1, 0]].map(|broken| twins([0, 1], broken, |it| with_local(&[1], false, it))),
        ),
        Rule::LocalCell => Vec::from([&[1][..], &[], &[0, 0]].map(|broken| {
            twins(&[0][..], broken, |registers| with_local(registers, true, [0, 1]))
        })),

        Rule::GeneratorSignature => vec![
            twins(&[Ref][..], &[], |params| doing(params, yielding(&[]))),
            twins(&[Ref][..], &[Ref, Int], |params| doing(params, yielding(&[]))),
            twins(&[][..], &[Int], |results| giving(results, doing(&[Ref], yielding(&[])))),
        ],
        Rule::GeneratorTailCall => vec![twins(I::Line {}, yielding(&[]), |first| {
            unit(&[Ref], [first, tail_call(Callee::Closure(R0), &[], &[])])
        })],
        Rule::YieldsAlike => Vec::from([&[2][..], &[1, 1]].map(|broken| {
            twins(&[1][..], broken, |values| {
                let code = [set(1, 0), set(2, 0), yielding(&[1]), yielding(values), panic()];
                taking(1, unit(&[Ref, Int, F64], code))
            })
        })),

        // `operands` tries every operand of every instruction.
        Rule::OperandKind => {
            vec![twins(Int, F64, |kind| giving(&[Int], unit(&[kind], [give(&[0])])))]
        }
        Rule::OperandCount => vec![
            twins(1, 0, |count| giving(&[Int], unit(&[Int], [give(&vec![0; count])]))),
            twins(&[0, 1][..], &[0, 1, 1], |args| {
                doing(&[Ref, Int], call(Callee::Function(HELPER), regs(args), regs(&[1])))
            }),
            twins(1, 2, |count| {
                doing(
                    &[Ref, Int],
                    call(Callee::Function(HELPER), regs(&[0, 1]), repeated(1, count)),
                )
            }),
            twins(&[1, 1, 0][..], &[1, 1], |payload| {
                unit(&[Ref, Int], [I::Panic { message: regs(&[]), payload: regs(payload) }])
            }),
        ],
        Rule::ImmediateReference => vec![
            twins(0, 8, |bits| doing(&[Ref], set(0, bits))),
            twins(0, 8, |bits| {
                let (test, right) = (Comparison::SameText, Operand::Bits(bits));
                doing(&[Ref, Int], I::Compare { test, left: R0, right, dst: R1 })
            }),
        ],
        Rule::ImmediateF32 => {
            vec![twins((1 << 32) - 1, 1 << 32, |bits| doing(&[F32], set(0, bits)))]
        }
        // `operands` tries every operator on every kind.
        Rule::OperatorApplies => vec![twins(BinaryOp::Div, BinaryOp::Mod, |op| {
            doing(&[F64], I::Binary { op, left: R0, right: Operand::Reg(R0), dst: R0 })
        })],
        Rule::ExtensionWidth => [(8, 0), (16, 17), (32, 64)]
            .into_iter()
            .flat_map(|(sound, broken)| {
                [UnaryOp::SignExtend, UnaryOp::ZeroExtend].map(|op| {
                    twins(sound, broken, |it| {
                        doing(&[Int], I::Unary { op: op(it), src: R0, dst: R0 })
                    })
                })
            })
            .collect(),

        Rule::SlotLimit => {
            let listed = SLOT_LISTS.map(|make| {
                at_most(MAX_SLOTS, |count| doing(&[Ref, Int], make(repeated(1, count))))
            });
            let others = [
                twins(LAST_SLOT, LAST_SLOT + 1, |slot| {
                    doing(&[Ref, Int], I::Load { record: R0, slot, dsts: regs(&[1]) })
                }),
                twins(1, 2, |slot| {
                    let get = I::VecGet { vec: R0, index: R1, stride: 2, slot, dsts: regs(&[1]) };
                    doing(&[Ref, Int], get)
                }),
            ];
            listed.into_iter().chain(others).collect()
        }
        Rule::ReferencesFirst => Vec::from(SLOT_LISTS.map(|make| {
            twins([2, 1], [1, 2], |list| {
                owning_what_is_consumed(&[Ref, Int, Ref], make(regs(&list)))
            })
        })),
        Rule::VariantLimit => vec![at_most(MAX_VARIANTS - 1, |tag| {
            doing(&[Ref], I::Record { tag: tag as u16, slots: regs(&[]), dst: R0 })
        })],
        Rule::GlobalSlots => vec![
            twins(1, 2, |slot| doing(&[Ref], I::LoadGlobal { global, slot, dsts: regs(&[0]) })),
            twins(2, 3, |slot| doing(&[], I::StoreGlobal { global, slot, values: regs(&[]) })),
        ],
        Rule::ClosureParameter => Vec::from([&[][..], &[Int]].map(|broken| {
            twins(&[Ref][..], broken, |params| {
                doing(&[Ref], closure(HELPER, regs(&[])))
                    .edit(|unit| unit.functions[1] = function(params, [panic()]))
            })
        })),
        Rule::CapturesMatch => vec![
            twins(&[2, 1][..], &[2], |captures| capturing(captures, &[])),
            twins([2, 1], [1, 2], |captures| capturing(&captures, &[])),
            // After these, the load may be of another closure, or may not be reached.
            twins(set(0, 0), set(1, 0), |start| capturing(&[], &[start])),
            twins(jump_if_zero(1, 2), I::Line {}, |start| capturing(&[], &[start])),
            twins(panic(), I::Line {}, |start| capturing(&[], &[start])),
        ],
        Rule::ElementShape => vec![
            at_most(MAX_SLOTS, |stride| vec_of(stride, 0, 0, &[])),
            twins(2, 3, |refs| vec_of(2, refs, 0, &[])),
        ],
        Rule::ElementCount => {
            Vec::from([1, 3].map(|broken| twins(2, broken, |count| vec_of(2, 0, count, &[1; 4]))))
        }
        Rule::ElementReferences => vec![
            twins([0, 1], [1, 0], |values| vec_of(2, 1, 1, &values)),
            twins([1, 1], [1, 0], |values| vec_of(1, 0, 2, &values)),
        ],

        Rule::ArgumentLimit => {
            let passing =
                |callee, count| doing(&[Ref], call(callee, repeated(0, count), regs(&[])));
            vec![
                at_most(MAX_ARGUMENTS, |count| passing(Callee::Method(0), count)),
                at_most(MAX_ARGUMENTS - 1, |count| passing(Callee::Closure(R0), count)),
                at_most(MAX_ARGUMENTS - 1, |count| passing(Callee::Continuation(R0), count)),
                at_most(MAX_ARGUMENTS - 2, |count| {
                    doing(&[Int], perform(STRING, repeated(0, count), regs(&[])))
                }),
            ]
        }
        Rule::MethodReceiver => vec![twins(1, 0, |count| {
            doing(&[Ref], call(Callee::Method(0), repeated(0, count), regs(&[])))
        })],
        Rule::TailCallOfBytecode => {
            Vec::from([Callee::Native(NativeId(0)), Callee::Host(HostId(0))].map(|broken| {
                twins(Callee::Extern(ExternId(0)), broken, |callee| {
                    giving(&[Int], unit(&[Ref, Int], [tail_call(callee, &[0, 1], &[])]))
                })
            }))
        }
        Rule::TailCallResults => {
            Vec::from([Callee::Function(HELPER), Callee::Extern(ExternId(0))].map(|callee| {
                twins(Int, F64, |result| {
                    giving(&[result], unit(&[Ref, Int], [tail_call(callee, &[0, 1], &[])]))
                })
            }))
        }
        Rule::ClosureEachClause => Vec::from(
            [0, 2]
                .map(|broken| twins(1, broken, |count| doing(&[Ref], handle(0, count, regs(&[]))))),
        ),
        Rule::ClauseLimit => vec![at_most(MAX_SLOTS - 1, |count| {
            doing(&[Ref], handle(0, count, regs(&[])))
                .edit(|unit| unit.handlers[0].clauses = vec![unit.handlers[0].clauses[0]; count])
        })],
        Rule::ShallowCaptures => vec![twins(Resumption::Once, Resumption::InPlace, |resumption| {
            doing(&[Ref], handle(0, 1, regs(&[]))).edit(|unit| {
                unit.handlers[0].shallow = true;
                unit.handlers[0].clauses[0].resumption = resumption;
            })
        })],
        Rule::EffectName => {
            vec![twins(STRING, SYMBOL, |name| doing(&[], perform(name, regs(&[]), regs(&[]))))]
        }

        Rule::ConsumeOwner => vec![
            twins(0, 1, |owner| unit(&[Ref, Ref], [retain(owner), release(0), panic()])),
            twins(0, 1, |owner| giving(&[Ref], unit(&[Ref, Ref], [retain(owner), give(&[0])]))),
            twins(1, 2, |count| {
                let store = I::Store { record: R0, slot: 0, values: repeated(0, count) };
                unit(&[Ref], [retain(0), store, panic()])
            }),
        ],
        Rule::RetainBorrower => {
            vec![twins(1, 0, |again| unit(&[Ref, Ref], [retain(0), retain(again), panic()]))]
        }
        Rule::OverwriteBorrower => {
            let writes = [set(0, 0), I::Record { tag: 0, slots: regs(&[]), dst: R0 }];
            Vec::from(writes.map(|write| {
                twins(1, 0, |owner| unit(&[Ref, Ref], [retain(owner), write.clone(), panic()]))
            }))
        }
        Rule::EndOwningNothing => vec![
            twins(release(0), I::Line {}, |last| unit(&[Ref], [retain(0), last, give(&[])])),
            twins(&[0][..], &[], |released| {
                unit(&[Ref], [retain(0), tail_call(Callee::Closure(R0), &[], released)])
            }),
            // Only one of two paths gets there.
            twins(panic(), give(&[]), |end| {
                unit(&[Ref], [retain(0), jump_if_zero(0, 4), release(0), give(&[]), end])
            }),
        ],
        Rule::PathsAgree => vec![
            twins(1, 2, |target| unit(&[Ref], [jump_if_zero(0, target), retain(0), panic()])),
            twins(1, 0, |target| unit(&[Ref], [retain(0), I::Jump { target }])),
            twins(2, 3, |target| {
                unit(&[Ref], [retain(0), jump_if_zero(0, target), defer(0), panic()])
            }),
        ],
        Rule::DeferOwner => {
            vec![twins(0, 1, |owner| unit(&[Ref, Ref], [retain(owner), defer(0), panic()]))]
        }
        Rule::DeferKept => vec![twins(undefer(0), I::Line {}, |between| {
            unit(&[Ref], [retain(0), defer(0), between, release(0), give(&[])])
        })],
        Rule::UndeferLatest => vec![
            twins(1, 0, |ended| {
                let code = [retain(0), retain(1), defer(0), defer(1), undefer(ended), panic()];
                unit(&[Ref, Ref], code)
            }),
            twins(defer(0), I::Line {}, |start| {
                unit(&[Ref], [retain(0), start, undefer(0), panic()])
            }),
        ],

        Rule::WrittenBeforeRead => vec![
            twins(1, 0, |params| taking(params, doing(&[Int], jump_if_zero(0, 1)))),
            // One path skips the write.
            twins(1, 2, |target| {
                let code = [jump_if_zero(0, target), set(1, 0), jump_if_zero(1, 3), panic()];
                taking(1, unit(&[Int, Int], code))
            }),
            // An instruction reads before it writes.
            twins(R0, R1, |src| {
                taking(1, doing(&[Int, Int], I::Unary { op: UnaryOp::Not, src, dst: R1 }))
            }),
        ],
        Rule::UnreadAfterRelease => vec![
            twins(set(0, 0), I::Line {}, |between| {
                unit(&[Ref], [retain(0), release(0), between, jump_if_zero(0, 4), panic()])
            }),
            // The read is on the next turn of a loop.
            twins(0, 1, |target| {
                unit(&[Ref], [set(0, 0), retain(0), release(0), I::Jump { target }])
            }),
        ],
    }
}
