fn matrix(n: i64, scale: f64) -> Vec<Vec<f64>> {
    (0..n).map(|i| (0..n).map(|j| scale * (i - 2 * j) as f64).collect()).collect()
}

pub fn run(n: i64) -> f64 {
    let (a, b, mut product) = (matrix(n, 0.5), matrix(n, 0.25), matrix(n, 0.0));
    let n = n as usize;
    for i in 0..n {
        for j in 0..n {
            product[i][j] = (0..n).map(|k| a[i][k] * b[k][j]).sum();
        }
    }
    std::hint::black_box(&product)[n - 1][n - 1]
}
