fn fib(n: i64) -> i64 {
    if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
}

pub fn run(n: i64) -> f64 {
    fib(n) as f64
}
