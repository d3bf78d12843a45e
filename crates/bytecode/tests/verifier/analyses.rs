//! Frame maps and liveness, from which the runtime learns what to release and what to save.

use turmeric_bytecode::Kind::{Int, Ref};
use turmeric_bytecode::{FrameMaps, Instruction as I, Liveness, Pc, Reg, RegSet, verify};

use crate::build::*;

fn numbers(registers: impl IntoIterator<Item = Reg>) -> Vec<u16> {
    registers.into_iter().map(|register| register.0).collect()
}

#[test]
fn a_frame_map_holds_the_owners_and_defers_before_each_instruction() {
    let steps: [(I, &[u16], &[u16]); 11] = [
        (retain(2), &[], &[]),
        (defer(2), &[2], &[]),
        (retain(0), &[2], &[2]),
        (I::Take { src: Reg(0), dst: Reg(1) }, &[0, 2], &[2]),
        (defer(1), &[1, 2], &[2]),
        (jump_if_zero(3, 10), &[1, 2], &[2, 1]),
        (undefer(1), &[1, 2], &[2, 1]),
        (release(1), &[1, 2], &[2]),
        (undefer(2), &[2], &[2]),
        (panic(), &[2], &[]),
        (panic(), &[1, 2], &[2, 1]),
    ];
    let unit = unit(&[Ref, Ref, Ref, Int], steps.clone().map(|(instruction, ..)| instruction));
    verify(&unit).unwrap();
    let maps = FrameMaps::new(&unit.functions[0]);
    for (pc, (_, owned, defers)) in (0..).zip(steps) {
        assert_eq!(numbers(maps.at(pc).owned.clone()), owned, "the owners at {pc}");
        assert_eq!(numbers(maps.at(pc).defers.clone()), defers, "the defers at {pc}");
    }
}

#[test]
fn a_register_is_live_wherever_some_path_goes_on_to_read_it() {
    let switch = I::Switch { index: Reg(2), targets: [1, 5].into(), default: 6 };
    let steps: [(I, &[u16], &[u16]); 7] = [
        (set(0, 1), &[1, 3], &[0, 1, 3]),
        (jump_if_zero(0, 3), &[0, 1, 3], &[0, 1, 3]),
        (set(1, 0), &[0, 3], &[0, 1, 3]),
        (set(2, 0), &[0, 1, 3], &[0, 1, 2, 3]),
        // `r0` is live here only for the next turn of the loop.
        (switch, &[0, 1, 2, 3], &[0, 1, 3]),
        (give(&[1]), &[1], &[]),
        (give(&[3]), &[3], &[]),
    ];
    let function = function(&[Int; 4], steps.clone().map(|(instruction, ..)| instruction));
    let liveness = Liveness::new(&function);
    let mut expected = Vec::new();
    for (pc, (_, before, after)) in (0..).zip(steps) {
        assert_eq!(numbers(liveness.before(pc).iter()), before, "before {pc}");
        assert_eq!(numbers(liveness.after(pc).iter()), after, "after {pc}");
        expected.insert(0, (pc, after.to_vec()));
    }
    let mut visited: Vec<(Pc, _)> = Vec::new();
    liveness.for_each_after(|pc, live| visited.push((pc, numbers(live.iter()))));
    assert_eq!(visited, expected);
}

#[test]
fn a_set_of_registers_spans_words() {
    let (mut low, mut high) = (RegSet::default(), RegSet::default());
    [0, 63, 64].map(Reg).into_iter().for_each(|register| low.insert(register));
    [64, 128, u16::MAX].map(Reg).into_iter().for_each(|register| high.insert(register));
    low.remove(Reg(500));
    assert!(!low.contains(Reg(500)));
    assert!(low.add_all(&high));
    assert!(!low.add_all(&high));
    low.remove(Reg(64));
    assert_eq!(numbers(low.iter()), [0, 63, 128, u16::MAX]);
    assert!(low.contains(Reg(63)) && !low.contains(Reg(64)));
}
