struct Fork(Option<Box<Fork>>, Option<Box<Fork>>);

fn grow(depth: i64) -> Option<Box<Fork>> {
    (depth > 0).then(|| Box::new(Fork(grow(depth - 1), grow(depth - 1))))
}

fn forks(tree: &Option<Box<Fork>>) -> i64 {
    tree.as_ref().map_or(0, |fork| 1 + forks(&fork.0) + forks(&fork.1))
}

pub fn run(n: i64) -> f64 {
    (0..n).map(|_| forks(&grow(12))).sum::<i64>() as f64
}
