use crate::vector::Vector;

pub fn run(n: i64) -> f64 {
    let start = |i: i32| (Vector([i as f32, (i % 37) as f32]), Vector([0.0; 2]));
    let mut particles: Vec<_> = (0..1000).map(start).collect();
    let target = Vector([5000.0, 3000.0]);
    for _ in 0..n {
        for (position, velocity) in &mut particles {
            let wanted = (target - *position).normalized() * 40.0;
            *velocity = *velocity + (wanted - *velocity) * 0.1;
            *position = *position + *velocity * 0.016;
        }
    }
    particles.iter().map(|(position, _)| f64::from(position.length())).sum()
}
