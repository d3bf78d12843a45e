//! Mathematical functions and random numbers.

use crate::Natives;

pub(super) fn register(natives: &mut Natives) {
    natives.add("round", f64::round);
    natives.add("pow", f64::powf);
    natives.add("exp", f64::exp);
    natives.add("log", f64::ln);
    natives.add("fmod", |x: f64, divisor: f64| x % divisor);
    natives.add("hypot", f64::hypot);
    natives.add("sin", f64::sin);
    natives.add("cos", f64::cos);
    natives.add("tan", f64::tan);
    natives.add("asin", |x: f64| x.clamp(-1.0, 1.0).asin());
    natives.add("acos", |x: f64| x.clamp(-1.0, 1.0).acos());
    natives.add("atan", f64::atan);
    natives.add("atan2", f64::atan2);

    const TOO_LARGE: &str = "this fraction's parts do not fit an `int`";
    natives.add("exact-sum", |a: i64, b: i64| a.checked_add(b).ok_or(TOO_LARGE));
    natives.add("exact-product", |a: i64, b: i64| a.checked_mul(b).ok_or(TOO_LARGE));
    natives.add("product-less?", |a: i64, b: i64, c: i64, d: i64| {
        i128::from(a) * i128::from(b) < i128::from(c) * i128::from(d)
    });

    natives.add("rand-seed!", fastrand::seed);
    natives.add("rand-unit", fastrand::f64);
    natives.add("rand-int", |low: i64, high: i64| match low <= high {
        true => Ok(fastrand::i64(low..=high)),
        false => Err(format!("rand-int: no integer lies from {low} to {high}")),
    });
}
