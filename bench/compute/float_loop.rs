fn escape_time(cx: f64, cy: f64) -> i64 {
    let (mut x, mut y, mut steps) = (0.0, 0.0, 0);
    while steps < 100 && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        steps += 1;
    }
    steps
}

pub fn run(n: i64) -> f64 {
    let step = 3.0 / n as f64;
    let mut total = 0;
    for row in 0..n {
        for column in 0..n {
            total += escape_time(column as f64 * step - 2.0, row as f64 * step - 1.5);
        }
    }
    total as f64
}
