//! What macro calls expand to.

use std::sync::Arc;

use expect_test::{Expect, expect};
use turmeric_macros::{Macro, Scope, expand};
use turmeric_syntax::{Diagnostic, FileId, Form, Name, SourceFile, SourceMap, read};

struct Program {
    forms: Vec<Form>,
    gensyms: usize,
}

impl Scope for Program {
    fn find_macro(&mut self, name: Name) -> Option<Arc<Macro>> {
        let form = self.find_definition(name).filter(|f| f.to_string().starts_with("(defmacro"))?;
        Macro::parse(&form).ok().map(Arc::new)
    }

    fn find_definition(&mut self, name: Name) -> Option<Form> {
        self.forms.iter().find(|form| form.children()[1].as_symbol() == Some(name)).cloned()
    }

    fn gensym(&mut self, prefix: &str) -> Name {
        self.gensyms += 1;
        format!("{prefix}_{}", self.gensyms).as_str().into()
    }
}

/// Expands the last form, a call of the macro that the first defines.
fn run(text: &str) -> Result<Form, Diagnostic> {
    let mut parsed = read(FileId(0), text, "test.tur");
    assert_eq!(parsed.diagnostics, []);
    let work = move || {
        let call = parsed.forms.pop().unwrap();
        expand(
            &Macro::parse(&parsed.forms[0])?,
            &call,
            &mut Program { forms: parsed.forms, gensyms: 0 },
        )
    };
    std::thread::Builder::new().stack_size(32 << 20).spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn expands(text: &str, expected: &str) {
    assert_eq!(run(text).unwrap().to_string(), expected);
}

fn refused(texts: &[&str], expected: Expect) {
    let report = |text: &&str| {
        let mut files = SourceMap::default();
        files.add(SourceFile::new("test.tur", *text));
        run(text).unwrap_err().render(&files, false) + "\n"
    };
    expected.assert_eq(&texts.iter().map(report).collect::<String>());
}

#[test]
fn a_plain_body_is_its_own_expansion() {
    expands("(defmacro sq [x] (let [n x] (* n n))) (sq (f 1))", "(let [n (f 1)] (* n n))");
    expands("(defmacro m (a & more) (do (not ~a) ~@more)) (m 1 2 3)", "(do (not 1) 2 3)");
}

#[test]
fn templates_fill_vectors_and_annotations() {
    expands(
        "(defmacro m [T & xs] (let [t (gensym \"t\")] `(fn [~t : ~T] [~@xs] #set{~@xs}))) (m int 1 2)",
        "(fn [t_1 : int] [1 2] #set{1 2})",
    );
    expands("(defmacro m [a ^syntax b] `(a b ~b)) (m 1 2)", "(1 b 2)");
}

#[test]
fn arguments_are_never_evaluated() {
    expands("(defmacro m [f x] (list (f x) x)) (m first (= a 0))", "((first (= a 0)) (= a 0))");
}

#[test]
fn what_the_evaluator_does_not_know_stays_code() {
    expands(
        "(defmacro m [c & xs] (if c (+ 1 (first xs)) (g ~@xs))) (m ok 2 3)",
        "(if ok (+ 1 2) (g 2 3))",
    );
    expands("(defmacro m [& xs] (if (empty? xs) 0 1)) (m)", "0");
    expands("(defmacro m [x] (list (fn [n : int] x))) (m 1)", "((fn [n : int] 1))");
}

#[test]
fn templates_call_functions_and_macros() {
    expands(
        "(defmacro m [& xs] (def get (fn [x] (list (dot-sym x) 'p))) `(+ ~@(map get xs))) (m a b)",
        "(+ (.a p) (.b p))",
    );
    expands(
        "(defmacro m [& xs] (if (empty? xs) (list) `(~@(m ~@(rest xs)) ~(first xs)))) (m 1 2 3)",
        "(3 2 1)",
    );
    expands(
        "(defmacro m [xs] (letrec [last (fn [l] (if (empty? (rest l)) (first l) (last (rest l))))]
           (str->sym (str-append \"get-\" (symbol-name (type-ann-inner (last xs)))))))
         (m [a b : c])",
        "get-c",
    );
}

#[test]
fn the_body_takes_the_calls_span_and_arguments_keep_theirs() {
    let text = "(defmacro m [x] `(f ~x)) (m arg)";
    let expansion = run(text).unwrap();
    let places: Vec<_> = expansion.children().iter().map(|form| &text[form.span.range()]).collect();
    assert_eq!(places, ["(m arg)", "arg"]);
}

#[test]
fn procedural_macros_compute() {
    expands(
        "(defmacro* m [n] (let go [i (syntax->int n) sum 0] (if (= i 0) (int->syntax sum) (go (- i 1) (+ sum i)))))
         (m 10000)",
        "50005000",
    );
    expands(
        "(defmacro* m [& xs]
           (let [out [] ^mut i :int 0]
             (while (< i (syntax-len xs))
               (vec-push! out (case (syntax-tag (syntax-nth xs i)) \"int\" `n else `(~(str \"#\" i))))
               (inc! i))
             `[~@out]))
         (m 1 a)",
        "[n (\"#1\")]",
    );
    expands("(defmacro* m [] (for-range [i 3 9] (when (> i 4) (return i))) 0) (m)", "5");
    expands("(defmacro* m [s] (-> s (cstr-sub 1 99) read-string)) (m \"x(a 1.5)\")", "(a 1.5)");
}

#[test]
fn procedural_macros_use_the_programs_definitions() {
    expands(
        "(defmacro* m [n] (match (halve (syntax->int n) -) (Some p) when (< (.x p) 0) (.x p) _ 0))
         (def TWO 2) (defstruct P [x : int])
         (defn halve [A] [n : int f : (fn [int] int)] : (Option P) (Some (P (f (/ n TWO)))))
         (m 8)",
        "-4",
    );
}

#[test]
fn types_can_be_reflected_on() {
    let reflect = "(defmacro* m [T] `(~(syntax-type-params T) ~@(syntax-data-variants T)))";
    expands(
        &format!("{reflect} (defstruct S :copy [A] (a A) (n :int)) (m S)"),
        "((A) (S (A int) (a n)))",
    );
    expands(
        &format!("{reflect} (defdata D (None) (Two :int (Vec int)) (Say [text : cstr])) (m D)"),
        "(() (None () ()) (Two (int (Vec int)) ()) (Say (cstr) (text)))",
    );
    expands(
        "(defmacro* m [T] (syntax-struct-fields T)) (defstruct S [a : int b :int]) (m S)",
        "(a b)",
    );
}

#[test]
fn faults() {
    refused(
        &[
            "(defmacro m [a & b] a)\n(m)",
            "(defmacro m [a &] a)\n(m)",
            "(defmacro m [a] (symbol-name a))\n(m 1)",
            "(defmacro* m [a] (syntax-error \"expected a name\" a))\n(m 1)",
            "(defmacro* m [] (println 1))\n(m)",
            "(defmacro* m [T] (syntax-struct-fields T))\n(m int)",
        ],
        expect![[r#"
            error: `m` takes at least 1 argument, but was given 0
             --> test.tur:2:1
              |
            2 | (m)
              | ^^^
            error: expected a parameter after `&`
             --> test.tur:1:16
              |
            1 | (defmacro m [a &] a)
              |                ^
            error: cannot expand `m`: `symbol-name` expected a symbol, found `1`
             --> test.tur:2:1
              |
            2 | (m 1)
              | ^^^^^
              |
            note: while running this part of the macro
             --> test.tur:1:17
              |
            1 | (defmacro m [a] (symbol-name a))
              |                 ---------------
            error: expected a name
             --> test.tur:2:4
              |
            2 | (m 1)
              |    ^
            error: cannot expand `m`: `println` is not defined
             --> test.tur:2:1
              |
            2 | (m)
              | ^^^
              |
            note: while running this part of the macro
             --> test.tur:1:17
              |
            1 | (defmacro* m [] (println 1))
              |                 -----------
            error: `int` does not name a struct or a sum type
             --> test.tur:2:4
              |
            2 | (m int)
              |    ^^^
        "#]],
    );
}

#[test]
fn limits() {
    let message = |body: &str| run(&format!("{body} (m x)")).unwrap_err().message;
    let repeat =
        |step| format!("(defmacro* m [x] (let [^mut x x] (while true (set! x {step})) x))");
    assert!(message(&repeat("x")).contains("1000000 steps"));
    assert!(message(&repeat("(str x x)")).contains("1000000 steps"));
    assert!(message(&repeat("`(~x ~x)")).contains("1000000 forms"));
    assert!(message(&repeat("`(~x)")).contains("1000 levels"));
    assert!(message("(defmacro* m [x] (let go [] (+ 1 (go))))").contains("3000 levels"));
    assert!(message("(defmacro m [x] `(~@(m x)))").contains("3000 levels"));
    assert!(
        message("(defmacro m [x] (letrec [f (fn [] (list (f)))] (f)))").contains("3000 levels")
    );
}
