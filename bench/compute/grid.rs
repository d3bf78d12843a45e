const SIDE: usize = 128;

fn generation(cells: &[i64], next: &mut [i64]) {
    for y in 1..SIDE - 1 {
        for x in 1..SIDE - 1 {
            let here = y * SIDE + x;
            let (up, down) = (here - SIDE, here + SIDE);
            let neighbours = [up - 1, up, up + 1, here - 1, here + 1, down - 1, down, down + 1];
            let around: i64 = neighbours.iter().map(|&i| cells[i]).sum();
            next[here] = i64::from(around == 3 || (around == 2 && cells[here] == 1));
        }
    }
}

pub fn run(n: i64) -> f64 {
    let (mut cells, mut next) = (vec![0; SIDE * SIDE], vec![0; SIDE * SIDE]);
    let mut seed = 1;
    for y in 1..SIDE - 1 {
        for x in 1..SIDE - 1 {
            seed = seed * 48271 % 2147483647;
            cells[y * SIDE + x] = seed % 2;
        }
    }
    for _ in 0..n {
        generation(&cells, &mut next);
        std::mem::swap(&mut cells, &mut next);
    }
    cells.iter().sum::<i64>() as f64
}
