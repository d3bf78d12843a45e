//! `kernels CASE SIZE` prints the result of one warm run and the microseconds it took.

use std::hint::black_box;
use std::time::Instant;

mod vector;

macro_rules! kernels {
    ($($name:ident)*) => {
        $(mod $name;)*
        const KERNELS: &[(&str, fn(i64) -> f64)] = &[$((stringify!($name), $name::run)),*];
    };
}

kernels! {
    closures float_loop grid integer_loop matrix n_body path_search recursion sorting trees
    typeclasses vector2 vector3
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let (_, run) = KERNELS.iter().find(|(name, _)| *name == arguments[1]).expect("a known case");
    let size = arguments[2].parse().expect("a size");
    black_box(run(black_box(size)));
    let start = Instant::now();
    let result = black_box(run(black_box(size)));
    println!("{result} {}", start.elapsed().as_micros());
}
