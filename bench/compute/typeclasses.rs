use std::hint::black_box;

struct Circle(f64);
struct Rectangle(f64, f64);

trait Shape {
    fn area(&self) -> f64;
}

impl Shape for Circle {
    fn area(&self) -> f64 {
        3.14159 * self.0 * self.0
    }
}

impl Shape for Rectangle {
    fn area(&self) -> f64 {
        self.0 * self.1
    }
}

fn total_area(shapes: &[impl Shape]) -> f64 {
    shapes.iter().map(Shape::area).sum()
}

pub fn run(n: i64) -> f64 {
    let circles: Vec<_> = (0..500).map(|i| Circle(0.5 * f64::from(i))).collect();
    let boxes: Vec<_> = (0..500).map(|i| Rectangle(0.25 * f64::from(i), 3.0)).collect();
    // Without `black_box`, the sums would be worked out once for all passes.
    (0..n).map(|_| total_area(black_box(&circles)) + total_area(black_box(&boxes))).sum()
}
