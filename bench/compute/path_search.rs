const SIDE: i64 = 200;

fn flood(walls: &[bool], start: i64) -> i64 {
    let mut distances = vec![-1; walls.len()];
    let mut queue = vec![start];
    let (mut head, mut total) = (0, 0);
    distances[start as usize] = 0;
    while let Some(&cell) = queue.get(head) {
        head += 1;
        total += distances[cell as usize];
        for (across, down) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
            let (x, y) = (cell % SIDE + across, cell / SIDE + down);
            let next = (y * SIDE + x) as usize;
            if (0..SIDE).contains(&x) && (0..SIDE).contains(&y) && !walls[next] && distances[next] < 0 {
                distances[next] = distances[cell as usize] + 1;
                queue.push(next as i64);
            }
        }
    }
    total
}

pub fn run(n: i64) -> f64 {
    let mut seed: i64 = 1;
    let mut walls = Vec::new();
    for _ in 0..SIDE * SIDE {
        seed = seed * 48271 % 2147483647;
        walls.push(seed % 100 < 20);
    }
    (0..n).map(|i| flood(&walls, i * 997)).sum::<i64>() as f64
}
