//! Generated values of generated schemas, through JSON.

mod samples;

use fastrand::Rng;
use turmeric_data::{Data, json};

#[test]
fn every_item_comes_back_as_it_was() {
    let random = &mut Rng::with_seed(1);
    for schema in (0..=u8::MAX).map(samples::schema) {
        for _ in 0..40 {
            let items = samples::items(schema, random);
            let tree = samples::tree(schema, &items);
            for text in [json::print(&tree).unwrap(), json::print_readably(&tree).unwrap()] {
                let mut tape =
                    samples::read(schema, &text).unwrap_or_else(|it| panic!("{it}: {text}"));
                let back: Vec<Data> = items.iter().map(|_| tape.take().clone()).collect();
                assert_eq!(format!("{back:?}"), format!("{items:?}"), "{text}");
            }
        }
    }
}

#[test]
fn spliced_text_is_refused_or_is_a_value() {
    let (random, mut outcomes) = (&mut Rng::with_seed(2), [0, 0]);
    for schema in (0..=u8::MAX).map(samples::schema) {
        for _ in 0..40 {
            let [text, donor] = [(); 2].map(|()| {
                json::print_readably(&samples::tree(schema, &samples::items(schema, random)))
            });
            let (text, donor) = (text.unwrap(), donor.unwrap());
            let [head, tail] = [&text, &donor].map(|it| Vec::from_iter(it.split_inclusive(' ')));
            let spliced = head[..random.usize(..head.len())].concat()
                + &tail[random.usize(..tail.len())..].concat();
            outcomes[usize::from(samples::check_text(schema, &spliced))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}
