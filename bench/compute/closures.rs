fn stage(scale: i64, offset: i64) -> Box<dyn Fn(i64) -> i64> {
    Box::new(move |x| (x * scale + offset) & 65535)
}

pub fn run(n: i64) -> f64 {
    let mut total = 0;
    for i in 0..n {
        let stages: Vec<_> = (0..8).map(|k| stage(k + 3, i)).collect();
        for start in 0..100 {
            total += stages.iter().fold(start, |x, f| f(x));
        }
    }
    total as f64
}
