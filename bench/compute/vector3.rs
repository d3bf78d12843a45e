use crate::vector::Vector;

fn separation(birds: &[Vector<3>], bird: Vector<3>) -> Vector<3> {
    let mut push = Vector([0.0; 3]);
    for &other in birds {
        let away = bird - other;
        let squared = f64::from(away.dot(away));
        if squared < 400.0 {
            push = push + away * (1.0 / (squared + 1.0)) as f32;
        }
    }
    push
}

pub fn run(n: i64) -> f64 {
    let mut birds: Vec<_> = (0..200).map(|i| Vector([7, 11, 13].map(|period| (i % period) as f32))).collect();
    for _ in 0..n {
        for i in 0..birds.len() {
            birds[i] = birds[i] + separation(&birds, birds[i]) * 0.001;
        }
    }
    birds.iter().map(|bird| f64::from(bird.length())).sum()
}
