//! The bytecode of shapes that programs are made of. A change here is a change in speed.

use expect_test::{Expect, expect};
use turmeric_bytecode::{Resumption, Unit, verify};
use turmeric_compiler::{Compiler, Options, Sources};

struct NoFiles;

impl Sources for NoFiles {
    fn read(&self, path: &str) -> Result<String, String> {
        Err(format!("there is no {path}"))
    }
}

/// Compiles a program that uses `subject` as a value, so its first register is its closure.
fn compile(source: &str, debug: bool) -> Result<Unit, Vec<String>> {
    let text = format!("{source}\n(def kept [subject])");
    let outcome = Compiler::new(Options { debug, ..Options::default() })
        .compile_program(&NoFiles, "test.tur", &text);
    let messages =
        || outcome.diagnostics.into_iter().map(|fault| fault.message).collect::<Vec<_>>();
    let unit = outcome.value.ok_or_else(messages)?.unit;
    verify(&unit).expect("generated code verifies");
    Ok(unit)
}

fn subject(unit: &Unit) -> &turmeric_bytecode::Function {
    unit.functions.iter().find(|function| &*function.name == "subject").expect("`subject` is kept")
}

fn check(source: &str, expected: Expect) {
    let unit = compile(source, false).unwrap();
    let lines = subject(&unit).code.iter().enumerate();
    expected.assert_eq(
        &lines.map(|(pc, instruction)| format!("{pc} {instruction}\n")).collect::<String>(),
    );
}

#[test]
fn a_named_let_is_a_loop() {
    check(
        "(defn subject [v : (Vec int)] : int
           (let go [i 0 sum 0]
             (if (= i (vec-len v)) sum (go (+ i 1) (+ sum (vec-get v i))))))",
        expect![[r#"
            0 Unary op=VecLen src=r1 dst=r2
            1 Move src=0 dst=r3
            2 Move src=0 dst=r4
            3 Branch test=Eq left=r3 right=r2 when=true target=8
            4 VecGet vec=r1 index=r3 stride=1 slot=0 dsts=[r5]
            5 Binary op=Add left=r4 right=r5 dst=r4
            6 Binary op=Add left=r3 right=1 dst=r3
            7 Jump target=3
            8 Return values=[r4]
        "#]],
    );
}

#[test]
fn a_tail_call_of_itself_is_a_jump() {
    check(
        "(defn subject [a : int b : int] : int (if (= b 0) a (subject b (mod a b))))",
        expect![[r#"
            0 Branch test=Eq left=r2 right=0 when=true target=6
            1 Binary op=Mod left=r1 right=r2 dst=r1
            2 Move src=r1 dst=r3
            3 Move src=r2 dst=r1
            4 Move src=r3 dst=r2
            5 Jump target=0
            6 Return values=[r1]
        "#]],
    );
}

#[test]
fn conditions_are_jumps() {
    check(
        "(defn inside? [n : int size : int] : bool (and (>= n 0) (< n size)))
         (defn subject [x : int y : int] : int
           (if (and (inside? x 8) (not (inside? y 8))) x y))",
        expect![[r#"
            0 Branch test=Ge left=r1 right=0 when=false target=5
            1 Branch test=Lt left=r1 right=8 when=false target=5
            2 Branch test=Ge left=r2 right=0 when=false target=4
            3 Branch test=Lt left=r2 right=8 when=true target=5
            4 Return values=[r1]
            5 Return values=[r2]
        "#]],
    );
}

#[test]
fn structs_and_class_methods_dissolve() {
    check(
        "(defstruct ^copy Point [x : float y : float])
         (defclass Sized [a] (size [value : a] : float))
         (definstance Sized [Point] (size [p] (+ (* p.x p.x) (* p.y p.y))))
         (defn doubled [^Sized A] [value : A] : float (* 2.0 (size value)))
         (defn subject [x : float] : float (doubled (Point x 3.0)))",
        expect![[r#"
            0 Binary op=Mul left=r1 right=r1 dst=r1
            1 Binary op=Add left=r1 right=0x4022000000000000 dst=r1
            2 Binary op=Mul left=r1 right=0x4000000000000000 dst=r1
            3 Return values=[r1]
        "#]],
    );
}

#[test]
fn only_changed_fields_of_an_element_are_stored() {
    check(
        "(defstruct ^copy Unit [name : cstr x : float speed : float])
         (defn subject [units : (Vec Unit) i : int] : nil
           (let [unit (vec-get units i)]
             (vec-set! units i (with unit [x (+ unit.x unit.speed)]))))",
        expect![[r#"
            0 VecGet vec=r1 index=r2 stride=3 slot=1 dsts=[r3, r4]
            1 Binary op=Add left=r3 right=r4 dst=r4
            2 VecSet vec=r1 index=r2 stride=3 slot=1 values=[r4]
            3 Return values=[]
        "#]],
    );
}

#[test]
fn a_lambda_passed_to_a_small_function_is_never_made() {
    check(
        "(defn times [count : int step : (fn [int] nil)] : nil (for-range [n 0 count] (step n)))
         (defn subject [count : int] : int
           (let [^mut sum 0]
             (times count (fn [n : int] (inc! sum n)))
             sum))",
        expect![[r#"
            0 Move src=0 dst=r2
            1 Move src=0 dst=r3
            2 Branch test=Lt left=r2 right=r1 when=false target=6
            3 Binary op=Add left=r3 right=r2 dst=r3
            4 Binary op=Add left=r2 right=1 dst=r2
            5 Jump target=2
            6 Return values=[r3]
        "#]],
    );
}

#[test]
fn a_closure_that_escapes_shares_a_cell() {
    check(
        "(defn subject [start : int] : (fn [] int)
           (let [^mut count start]
             (fn [] : int (inc! count) count)))",
        expect![[r#"
            0 Record tag=0 slots=[r1] dst=r0
            1 Closure function=FunctionId(3) captures=[r0] dst=r0
            2 Return values=[r0]
        "#]],
    );
}

#[test]
fn walking_an_immutable_chain_counts_nothing() {
    check(
        "(defdata Chain (Link int Chain) (End))
         (defn subject [chain : Chain sum : int] : int
           (match chain (End) sum (Link n more) (subject more (+ sum n))))",
        expect![[r#"
            0 Branch test=Eq left=r1 right=0 when=true target=5
            1 Load record=r1 slot=1 dsts=[r3]
            2 Load record=r1 slot=0 dsts=[r1]
            3 Binary op=Add left=r2 right=r3 dst=r2
            4 Jump target=0
            5 Return values=[r2]
        "#]],
    );
}

#[test]
fn rows_of_a_grid_are_borrowed() {
    check(
        "(defn subject [grid : (Vec (Vec int)) x : int y : int] : nil
           (set! (at (at grid y) x) (at (at grid x) y)))",
        expect![[r#"
            0 VecGet vec=r1 index=r3 stride=1 slot=0 dsts=[r0]
            1 VecGet vec=r1 index=r2 stride=1 slot=0 dsts=[r1]
            2 VecGet vec=r1 index=r3 stride=1 slot=0 dsts=[r3]
            3 VecSet vec=r0 index=r2 stride=1 slot=0 values=[r3]
            4 Return values=[]
        "#]],
    );
}

#[test]
fn an_element_is_counted_across_unknown_code() {
    check(
        r#"(defn subject [words : (Vec cstr) visit : (fn [] nil)] : bool
             (let [word (vec-get words 0)]
               (visit)
               (= word "stop")))"#,
        expect![[r#"
            0 Move src=0 dst=r3
            1 VecGet vec=r1 index=r3 stride=1 slot=0 dsts=[r1]
            2 Retain reg=r1
            3 Call callee=Closure(r2) args=[] results=[]
            4 Constant constant=ConstantId(0) dst=r2
            5 Compare test=SameText left=r1 right=r2 dst=r3
            6 Release reg=r1
            7 Return values=[r3]
        "#]],
    );
}

#[test]
fn a_count_moves_on_its_last_use() {
    check(
        "(defn subject [rows : (Vec (Vec int)) n : int] : nil
           (let [row [n]]
             (vec-push! rows row)
             (vec-push! rows row)))",
        expect![[r#"
            0 VecOf stride=1 refs=0 count=1 values=[r2] dst=r0
            1 Move src=r0 dst=r3
            2 Retain reg=r3
            3 VecPush vec=r1 element=[r3]
            4 VecPush vec=r1 element=[r0]
            5 Return values=[]
        "#]],
    );
}

#[test]
fn an_option_that_is_tested_at_once_has_no_tag() {
    check(
        "(defn half [n : int] : (Option int) (if (= (mod n 2) 0) (Some (/ n 2)) (None)))
         (defn subject [n : int] : int (match (half n) (Some h) (+ h 1) (None) n))",
        expect![[r#"
            0 Binary op=And left=r1 right=1 dst=r2
            1 Branch test=Eq left=r2 right=0 when=false target=5
            2 Binary op=Div left=r1 right=2 dst=r2
            3 Binary op=Add left=r2 right=1 dst=r2
            4 Return values=[r2]
            5 Return values=[r1]
        "#]],
    );
}

#[test]
fn many_variants_make_a_table() {
    check(
        "(defdata Way (North) (East) (South) (West))
         (defn subject [way : Way x : int y : int] : int
           (match way (North) (- y 1) (East) (+ x 1) (South) (+ y 1) (West) (- x 1)))",
        expect![[r#"
            0 Switch index=r1 targets=[1, 3, 5, 7] default=9
            1 Binary op=Add left=r3 right=-1 dst=r1
            2 Return values=[r1]
            3 Binary op=Add left=r2 right=1 dst=r1
            4 Return values=[r1]
            5 Binary op=Add left=r3 right=1 dst=r3
            6 Return values=[r3]
            7 Binary op=Add left=r2 right=-1 dst=r2
            8 Return values=[r2]
            9 Constant constant=ConstantId(0) dst=r0
            10 Panic message=[r0] payload=[]
        "#]],
    );
}

#[test]
fn what_a_loop_cannot_change_is_done_before_it() {
    check(
        "(defn subject [xs : (Vec float) gain : float scale : float] : nil
           (for-range [i 0 (vec-len xs)] (set! (at xs i) (- 1.0 (* gain scale)))))",
        expect![[r#"
            0 Unary op=VecLen src=r1 dst=r4
            1 Binary op=Mul left=r2 right=r3 dst=r3
            2 Move src=0x3ff0000000000000 dst=r2
            3 Binary op=Sub left=r2 right=r3 dst=r3
            4 Move src=0 dst=r5
            5 Branch test=Lt left=r5 right=r4 when=false target=9
            6 VecSet vec=r1 index=r5 stride=1 slot=0 values=[r3]
            7 Binary op=Add left=r5 right=1 dst=r5
            8 Jump target=5
            9 Return values=[]
        "#]],
    );
}

#[test]
fn a_loop_reads_again_what_another_thread_may_write() {
    check(
        "(def ^mut limit 9)
         (defn subject [jobs : (Vec int)] : int
           (let [before limit]
             (while (< (vec-len jobs) limit) nil)
             (- limit before)))",
        expect![[r#"
            0 LoadGlobal global=GlobalIndex(1) slot=0 dsts=[r2]
            1 Unary op=VecLen src=r1 dst=r3
            2 LoadGlobal global=GlobalIndex(1) slot=0 dsts=[r4]
            3 Branch test=Lt left=r3 right=r4 when=true target=1
            4 LoadGlobal global=GlobalIndex(1) slot=0 dsts=[r4]
            5 Binary op=Sub left=r4 right=r2 dst=r4
            6 Return values=[r4]
        "#]],
    );
}

#[test]
fn only_a_release_that_may_run_code_forgets_memory() {
    check(
        "(def ^mut score 0)
         (defn subject [waves : (Vec (Generator int))] : int
           (vec-truncate! waves score)
           score)",
        expect![[r#"
            0 LoadGlobal global=GlobalIndex(1) slot=0 dsts=[r2]
            1 VecTruncate vec=r1 length=r2
            2 LoadGlobal global=GlobalIndex(1) slot=0 dsts=[r2]
            3 Return values=[r2]
        "#]],
    );
    check(
        "(def ^mut score 0)
         (defn subject [names : (Vec cstr)] : int
           (vec-truncate! names score)
           score)",
        expect![[r#"
            0 LoadGlobal global=GlobalIndex(1) slot=0 dsts=[r2]
            1 VecTruncate vec=r1 length=r2
            2 Return values=[r2]
        "#]],
    );
}

#[test]
fn a_clause_that_always_resumes_captures_nothing() {
    let source = "
        (defeffect Ask [n : int] : int)
        (defeffect Count [] : int)
        (defn subject [] : int
          (handle (+ (perform (Ask 1)) (perform (Count)))
            (Ask [n] k) (if (< n 0) (panic \"negative\") (resume k n))
            (Count [] k) (+ 1 (resume k 0))))";
    let unit = compile(source, false).unwrap();
    let ways: Vec<_> = unit.handlers[0].clauses.iter().map(|clause| clause.resumption).collect();
    assert_eq!(ways, [Resumption::InPlace, Resumption::Once]);
}

#[test]
fn the_debugger_sees_each_line_and_variable() {
    let source = "(defn twice [n : int] : int (* n 2))
        (defn subject [start : int] : int
          (let [^mut total 0
                label \"unused\"]
            (inc! total start)
            (twice total)))";
    let unit = compile(source, true).unwrap();
    let function = subject(&unit);
    let mut stops = String::new();
    for (pc, instruction) in (0..).zip(&function.code) {
        if matches!(instruction.name(), "Line" | "Call") {
            let seen = function.locals.iter().filter(|local| local.scope.contains(&pc));
            let seen: Vec<_> =
                seen.map(|local| format!("{}: {}", local.name, local.type_name)).collect();
            let line = unit[function.positions[pc as usize]].line;
            stops += &format!("{} {line}: {}\n", instruction.name(), seen.join(", "));
        }
    }
    expect![[r#"
        Line 3: start: int
        Line 4: start: int, total: int
        Line 5: start: int, total: int, label: cstr
        Line 6: start: int, total: int, label: cstr
        Call 6: start: int, total: int, label: cstr
    "#]]
    .assert_eq(&stops);
}

#[test]
fn a_huge_literal_needs_few_registers() {
    let unit = compile(&format!("(defn subject [] : (Vec int) [{}])", "7 ".repeat(70_000)), false);
    assert!(subject(&unit.unwrap()).registers.len() < 8);
}

#[test]
fn a_function_too_large_for_the_encoding_is_refused() {
    let params: String = (0..700).map(|n| format!("p{n} : any ")).collect();
    let refused = compile(&format!("(defn subject [{params}] : any p0)"), false).unwrap_err();
    assert_eq!(refused, ["this function takes more than 2047 numbers and references"]);
}
