struct Body {
    x: f64,
    y: f64,
    z: f64,
    vx: f64,
    vy: f64,
    vz: f64,
    mass: f64,
}

fn advance(bodies: &mut [Body], dt: f64) {
    let mut rest = &mut *bodies;
    while let [a, others @ ..] = rest {
        for b in others.iter_mut() {
            let (dx, dy, dz) = (a.x - b.x, a.y - b.y, a.z - b.z);
            let squared = dx * dx + dy * dy + dz * dz + 0.5;
            let pull = dt / (squared * squared.sqrt());
            a.vx -= dx * b.mass * pull;
            a.vy -= dy * b.mass * pull;
            a.vz -= dz * b.mass * pull;
            b.vx += dx * a.mass * pull;
            b.vy += dy * a.mass * pull;
            b.vz += dz * a.mass * pull;
        }
        rest = others;
    }
    for body in bodies {
        body.x += dt * body.vx;
        body.y += dt * body.vy;
        body.z += dt * body.vz;
    }
}

pub fn run(n: i64) -> f64 {
    let body = |k: f64| Body { x: k, y: 0.1 * k * k, z: 4.0 - k, vx: 0.0, vy: 0.1 * k, vz: 0.0, mass: 1.0 + k };
    let mut bodies: Vec<Body> = (0..8).map(f64::from).map(body).collect();
    for _ in 0..n {
        advance(&mut bodies, 0.0001);
    }
    bodies.iter().map(|b| b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz)).sum()
}
