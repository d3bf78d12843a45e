fn quicksort(items: &mut [i64]) {
    let [_, .., pivot] = *items else { return };
    let mut split = 0;
    for i in 0..items.len() {
        if items[i] <= pivot {
            items.swap(i, split);
            split += 1;
        }
    }
    quicksort(&mut items[..split - 1]);
    quicksort(&mut items[split..]);
}

pub fn run(n: i64) -> f64 {
    let mut seed = 1;
    let mut items = Vec::new();
    for _ in 0..n {
        seed = seed * 48271 % 2147483647;
        items.push(seed);
    }
    quicksort(&mut items);
    items.iter().fold(0, |checksum, item| (checksum * 31 + item) % 1000003) as f64
}
