//! The well-typed forms that programs are made of.
//!
//! A rule is a type and a template, in which marks stand between angle quotes. `T` is the type
//! that is wanted, and `U` is a type drawn for each use of the rule.
//!
//! | Mark | Becomes |
//! |---|---|
//! | `‹int›`, `‹T›` | an expression of that type; `‹nil›` is a statement |
//! | `‹type U›` | the type's name |
//! | `‹one a b›` | one of the words |
//! | `‹name a›` | a name of this use's own |
//! | `‹bind a int›`, `‹bind! a int›`, `‹unbind›` | nothing; brings a variable into scope, or out |
//! | `‹place U›` | an assignable variable; the rule is passed over if there is none |
//! | `‹in loop›`, `‹in gen›`, `‹in fn›`, `‹out›` | nothing; opens or closes a context |
//! | `‹need loop›`, `‹need gen›` | nothing; the rule is passed over outside that context |
//! | `‹result›` | an expression that may be returned from here |
//! | `‹call T›` | a call of one of the program's functions |
//! | `‹watch›`, `‹release›` | one of [`WATCHES`] or [`RELEASES`], with this use's names |

/// Each type, and expressions of it that hold no further expression. The first is the simplest.
pub const TYPES: &[(&str, &[&str])] = &[
    (
        "int",
        &[
            "0",
            "1",
            "2",
            "3",
            "-1",
            "7",
            "-13",
            "64",
            "1000003",
            "counter",
            "0x7FFFFFFFFFFFFFFF",
            "0x8000000000000000",
        ],
    ),
    ("float", &["0.0", "1.0", "-0.0", "0.1", "-2.5", "1e19", "1e308", "-1e-300"]),
    ("float32", &["0.0f32", "1.5f32", "-0.1f32", "3e38f32"]),
    ("int8", &["0i8", "-128i8", "127i8", "-1i8"]),
    ("uint32", &["0u32", "5u32", "4294967295u32"]),
    ("uint64", &["0u64", "9u64", "18446744073709551615u64"]),
    ("bool", &["false", "true"]),
    ("cstr", &["\"\"", "\"a\"", "motto", "(str counter)", "(str \"é\" fuel)"]),
    ("Point", &["(Point 0 0.0 \"\")", "(Point 4 0.5 (str fuel))"]),
    (
        "Cell",
        &["(Cell 0 0.0f32 \"\" (End))", "(Cell 2 1.5f32 (str fuel) (Skip 1 (End)))", "ledger"],
    ),
    ("Shape", &["(Dot)", "(Ring 2.0)", "(Tagged 3 (str fuel))"]),
    ("Chain", &["(End)", "(Link (str fuel) (End))"]),
    ("(Option cstr)", &["(:: (None) (Option cstr))", "(Some (str fuel))"]),
    ("(Vec int)", &["(vec-of 0)", "(vec-of 5 6 7 8)", "tallies"]),
    ("(Generator int)", &["(idle)", "(started)", "(started)", "chore"]),
    ("Desk", &["(Desk (idle) 0)", "(Desk (started) 1)", "(Desk (started) counter)"]),
    ("(Vec Desk)", &["(vec-of (Desk (started) 1) (Desk (started) 2) (Desk (started) 3))"]),
    ("(Vec Point)", &["(vec-of (Point 0 0.0 \"\"))", "(vec-filled 4 (Point 1 2.0 (str fuel)))"]),
    ("(Vec Cell)", &["(vec-filled 4 (Cell 1 2.0f32 (str fuel) (End)))"]),
    (
        "(Vec (Vec int))",
        &["(vec-of (vec-of 1 2 3 4) (vec-of 5 6 7 8) (vec-of 9 8 7 6) (vec-of 5))"],
    ),
];

/// Statements without a call, which use what a release changes.
pub const WATCHES: &[&str] = &[
    "(inc! counter)",
    "(set! counter 5)",
    "(inc! (.count ledger) counter)",
    "(inc! (at tallies 1) (vec-len tallies))",
    "(inc! counter (+ (.count ledger) (at tallies 1)))",
    "(inc! counter (string/len (.text ledger)))",
    "(set! (.text ledger) motto)",
];

/// Statements without a call, which may give up the last count of something started.
pub const RELEASES: &[&str] = &[
    "(set! chore ‹name n›)",
    "(set! ‹name w› ‹name n›)",
    "(set! (.work ‹name d›) ‹name n›)",
    "(vec-truncate! ‹name v› (/ (vec-len ‹name v›) 2))",
    "(when (> (vec-len ‹name v›) 0) (vec-pop! ‹name v›))",
    "(when (> (vec-len ‹name v›) 0) (vec-set! ‹name v› 0 ‹name d›))",
];

pub const RULES: &[(&str, &str)] = &[
    // Control.
    ("T", "(if ‹bool› ‹T› ‹T›)"),
    ("T", "(do ‹nil› ‹T›)"),
    ("T", "(let [‹name a› ‹U›] ‹bind a U›‹nil› ‹T›)"),
    ("T", "(let [^mut ‹name a› ‹U›] ‹bind! a U›‹nil› ‹nil› ‹T›)"),
    ("T", "(case (bit-and ‹int› 7) 0 ‹T› 1 ‹T› 2 ‹T› 4 ‹T› else ‹T›)"),
    ("T", "‹call T›"),
    ("T", "‹call T›"),
    (
        "T",
        "(let ‹name l› [‹name n› 3 ‹name a› ‹U›] ‹in fn›‹bind a U›(if (= ‹name n› 0) ‹T› (‹name l› (- ‹name n› 1) ‹U›)))",
    ),
    ("nil", "(for-range [‹name i› 0 ‹one 1 3 4›] ‹in loop›‹bind i int›‹nil› ‹nil›)"),
    ("nil", "(while (and (spend) ‹in fn›‹bool›‹out›) ‹in loop›‹nil› ‹nil›)"),
    (
        "nil",
        "(for-each [‹name p› ‹(Vec Point)›] ‹in loop›‹bind p Point›(unless (spend) (break)) ‹nil›)",
    ),
    (
        "nil",
        "(for-each [‹name c› ‹(Vec Cell)›] ‹in loop›‹bind c Cell›(unless (spend) (break)) ‹nil›)",
    ),
    // Variables that trade values, in loops that free nothing else.
    (
        "T",
        "(let [^mut x ‹T› ^mut y ‹T› ^mut z ‹T›] (for-range [i 0 ‹one 0 1 2 5›] (let [old ‹one x y z›] (when (< i ‹one 1 3 9›) (set! ‹one x y z› ‹one x y z›)) (set! ‹one x y z› ‹one x y z old›) (set! ‹one x y z› old))) ‹one x y z›)",
    ),
    (
        "T",
        "(let [^mut x ‹T› ^mut y ‹T›] (for-range [i 0 ‹one 1 2 3›] (inc! counter (string/len (tell ‹one x y›))) (for-range [j 0 i] (let [old x] (set! x y) (set! y old)))) ‹one x y›)",
    ),
    (
        "Chain",
        "(let [^mut x ‹Chain› ^mut y ‹Chain›] (for-range [i 0 ‹one 1 2 5›] (match ‹one x y› (End) (set! ‹one x y› ‹one x y›) (Skip _ rest) (set! ‹one x y› rest) (Link _ rest) (let [old x] (set! x rest) (set! y old)))) ‹one x y›)",
    ),
    ("nil", "‹need loop›(when ‹bool› (‹one break continue›))"),
    ("nil", "(when ‹bool› (return ‹result›))"),
    ("nil", "(let [^mut ‹name a› ‹U›] ‹bind! a U›‹nil› ‹nil› (println (tell ‹name a›)))"),
    ("nil", "(println (tell ‹call U›))"),
    ("nil", "(println (tell ‹U›))"),
    ("nil", "(set! ‹place U› ‹U›)"),
    ("nil", "(set! ‹place U› ‹U›)"),
    ("nil", "(set! ‹place U› ‹U›)"),
    ("nil", "(inc! counter ‹int›)"),
    ("nil", "(set! motto ‹cstr›)"),
    // Closures.
    (
        "T",
        "(let [‹name f› ‹in fn›(fn [‹name a› : ‹type U›] : ‹type T› ‹bind a U›‹T›)‹unbind›‹out›] ‹nil› (‹name f› ‹U›))",
    ),
    (
        "T",
        "((at ‹in fn›(vec-of (fn [‹name a› : ‹type U›] : ‹type T› ‹bind a U›‹T›) (fn [‹name a› : ‹type U›] : ‹type T› ‹T›))‹unbind›‹out› (bit-and ‹int› 1)) ‹U›)",
    ),
    // Failure.
    ("T", "(do (defer ‹in fn›(println (tell ‹U›))‹out›) ‹nil› ‹T›)"),
    (
        "T",
        "(match (catch-unwind ‹in fn›(fn [] : ‹type T› ‹T›)‹out›) (Ok ‹name a›) ‹name a› (Err _) ‹T›)",
    ),
    ("nil", "(when (and ‹bool› ‹bool›) (panic ‹cstr›))"),
    (
        "T",
        "(cast (if (or ‹bool› (spend)) (:: (:: ‹T› ‹type T›) any) (:: (:: ‹U› ‹type U›) any)) ‹type T›)",
    ),
    // Suspension.
    ("int", "(perform (Ask ‹int›))"),
    ("cstr", "(perform (Name ‹cstr›))"),
    ("T", "‹in fn›(handle ‹T› (Ask [‹name n›] ‹name k›) ‹bind n int›(resume ‹name k› ‹int›))"),
    (
        "T",
        "‹in fn›(handle ‹T› (Name [‹name s›] ‹name k›) ‹bind s cstr›(let [‹name r› (resume ‹name k› ‹cstr›)] ‹nil› ‹name r›))",
    ),
    (
        "T",
        "‹in fn›(handle ‹T› (Ask [‹name n›] ‹name k›) ‹bind n int›(if ‹bool› (resume ‹name k› ‹int›) ‹T›))",
    ),
    (
        "T",
        "‹in fn›(handle ‹T› (Ask [‹name n›] ^multishot ‹name k›) (do (when (spend) (println (tell (resume ‹name k› 1)))) (resume ‹name k› ‹name n›)))",
    ),
    (
        "nil",
        "(for-each [‹name x› (gen [] ‹in gen›‹nil› (yield ‹int›) ‹nil›‹out›)] ‹in loop›‹bind x int›‹nil›)",
    ),
    ("nil", "‹need gen›(yield ‹int›)"),
    ("T", "(await (async ‹in fn›(fn [] : ‹type T› ‹T›)))"),
    // Releases that run code, and reads on either side of them.
    ("nil", "(set! chore ‹(Generator int)›)"),
    ("nil", "(set! (.work ‹Desk›) ‹(Generator int)›)"),
    ("nil", "(vec-set! ‹(Vec Desk)› (bit-and ‹int› 1) ‹Desk›)"),
    ("nil", "(vec-truncate! ‹(Vec Desk)› ‹one 0 1 2›)"),
    ("Desk", "(vec-pop! ‹(Vec Desk)›)"),
    ("Desk", "(at ‹(Vec Desk)› (bit-and ‹int› 1))"),
    ("Desk", "(Desk ‹(Generator int)› ‹int›)"),
    ("(Generator int)", "(.work ‹Desk›)"),
    ("int", "(.pages ‹Desk›)"),
    (
        "T",
        "(let [^mut ‹name w› (started) ‹name d› ‹Desk› ‹name v› ‹(Vec Desk)›] ‹bind! w (Generator int)›‹bind d Desk›‹bind v (Vec Desk)›‹nil› ‹T›)",
    ),
    (
        "nil",
        "(let [‹name d› ‹Desk› ‹name v› ‹(Vec Desk)› ^mut ‹name w› ‹(Generator int)› ‹name n› ‹(Generator int)›] ‹watch› ‹release› ‹watch› ‹release› ‹watch›)",
    ),
    (
        "nil",
        "(let [‹name d› ‹Desk› ‹name v› ‹(Vec Desk)› ^mut ‹name w› (started) ‹name n› (idle)] (for-range [i 0 2] ‹watch› ‹release›))",
    ),
    // Numbers.
    ("int", "(‹one + - * bit-and bit-or bit-xor bit-shl bit-shr› ‹int› ‹int›)"),
    ("int", "(‹one + - *› ‹int› ‹int›)"),
    ("int", "(‹one / mod› ‹int› ‹int›)"),
    ("int", "(‹one / mod› ‹int› ‹one 2 3 8 10 -1 -4 -7 2147483647›)"),
    ("int", "(- ‹int›)"),
    ("int", "(as int ‹float›)"),
    ("int", "(as int ‹float32›)"),
    ("int", "(+ (as int ‹int8›) (as int ‹uint32›) (as int ‹uint64›))"),
    ("int8", "(‹one + - * /› ‹int8› (as int8 ‹int›))"),
    ("uint32", "(‹one + - * mod bit-shr› ‹uint32› (as uint32 ‹int›))"),
    ("uint64", "(‹one + - * / mod› ‹uint64› ‹uint64›)"),
    ("uint64", "(as uint64 ‹float›)"),
    ("float", "(‹one + - * /› ‹float› ‹float›)"),
    ("float", "(‹one - sqrt fabs floor ceil sin› ‹float›)"),
    ("float", "(+ (as float ‹int›) (as float ‹float32›))"),
    ("float", "(as float ‹uint64›)"),
    ("float32", "(‹one + - * /› ‹float32› (as float32 ‹float›))"),
    ("float32", "(as float32 ‹int›)"),
    ("bool", "(‹one < <= > >= = not=› ‹int› ‹int›)"),
    ("bool", "(‹one < <= > >= = not=› ‹float› ‹float›)"),
    ("bool", "(‹one < >= =› ‹float32› ‹float32›)"),
    ("bool", "(‹one < <= > >=› ‹uint64› ‹uint64›)"),
    ("bool", "(‹one and or› ‹bool› (not ‹bool›))"),
    // Text.
    ("bool", "(= ‹cstr› ‹cstr›)"),
    ("cstr", "(clip (str ‹cstr› (tell ‹U›)))"),
    ("int", "(string/len ‹cstr›)"),
    // Structs and sums.
    ("Point", "(Point ‹int› ‹float› ‹cstr›)"),
    ("Point", "(with ‹Point› [label ‹cstr›])"),
    ("Cell", "(Cell ‹int› ‹float32› ‹cstr› ‹Chain›)"),
    ("Shape", "(Tagged ‹int› ‹cstr›)"),
    ("Chain", "(Link ‹cstr› ‹Chain›)"),
    ("Chain", "(Skip ‹int› (.chain ‹Cell›))"),
    ("(Option cstr)", "(Some ‹cstr›)"),
    ("int", "(+ (.x ‹Point›) (.count ‹Cell›))"),
    ("float32", "(.weight ‹Cell›)"),
    ("cstr", "(.label ‹Point›)"),
    ("cstr", "(.text ‹Cell›)"),
    ("cstr", "(unwrap ‹(Option cstr)›)"),
    ("nil", "(set! (.label ‹place Point›) ‹cstr›)"),
    (
        "nil",
        "(let [‹name c› ‹Cell›] ‹bind c Cell›(set! (.text ‹name c›) ‹cstr›) (inc! (.count ‹name c›) ‹int›))",
    ),
    (
        "nil",
        "(let [‹name c› ‹Cell›] ‹bind c Cell›(set! (.chain ‹name c›) ‹Chain›) (set! (.weight ‹name c›) ‹float32›))",
    ),
    (
        "T",
        "(match ‹Shape› (Dot) ‹T› (Ring ‹name r›) ‹bind r float›‹T›‹unbind› (Tagged _ ‹name s›) ‹bind s cstr›‹T›)",
    ),
    (
        "T",
        "(match ‹Chain› (End) ‹T› (Skip _ _) ‹T› (Link ‹name s› ‹name c›) ‹bind s cstr›‹bind c Chain›‹T›)",
    ),
    // Vectors.
    ("(Vec int)", "(vec-of ‹int› ‹int› ‹int› ‹int›)"),
    ("(Vec int)", "(vec-filled (mod ‹int› 9) ‹int›)"),
    ("(Vec int)", "(at ‹(Vec (Vec int))› (bit-and ‹int› 3))"),
    ("(Vec Point)", "(vec-of ‹Point› ‹Point› ‹Point›)"),
    ("(Vec Cell)", "(vec-of ‹Cell› ‹Cell› ‹Cell›)"),
    ("int", "(at ‹(Vec int)› (mod ‹int› 4))"),
    ("int", "(vec-len ‹(Vec Point)›)"),
    ("Point", "(at ‹(Vec Point)› (bit-and ‹int› 3))"),
    ("Point", "(vec-pop! ‹(Vec Point)›)"),
    ("Cell", "(at ‹(Vec Cell)› (bit-and ‹int› 1))"),
    ("nil", "(vec-push! ‹(Vec int)› ‹int›)"),
    ("nil", "(vec-push! ‹(Vec Point)› ‹Point›)"),
    ("nil", "(vec-set! ‹(Vec Cell)› (bit-and ‹int› 1) ‹Cell›)"),
    ("nil", "(vec-set! ‹(Vec (Vec int))› (bit-and ‹int› 3) ‹(Vec int)›)"),
    (
        "nil",
        "(let [‹name v› ‹(Vec Point)›] (set! (.label (at ‹name v› (bit-and ‹int› 1))) ‹cstr›))",
    ),
    (
        "nil",
        "(let [‹name v› ‹(Vec (Vec int))›] (inc! (at (at ‹name v› 1) (bit-and ‹int› 3)) ‹int›))",
    ),
    ("int", "(if (and ‹bool› ‹bool›) (.count (default-of Cell)) (vec-len ‹(Vec int)›))"),
];
