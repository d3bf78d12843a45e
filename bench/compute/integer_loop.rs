pub fn run(n: i64) -> f64 {
    let mut checksum = 0;
    for i in 0..n {
        let (mut rest, mut digits) = (i, 0);
        while rest > 0 {
            digits += rest % 10;
            rest /= 10;
        }
        checksum = (checksum * 31 + digits) % 1000003;
    }
    checksum as f64
}
