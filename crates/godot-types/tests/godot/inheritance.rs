//! The limit on scripts that extend one another.

use turmeric_engine_api::{MAX_INHERITANCE_DEPTH, Sharing};

use crate::Game;

/// `1.tur` has a field, and each later script extends the one before.
fn chain(length: usize) -> Game {
    let mut game = Game::new(&[("1.tur", "(defgodot-script S :extends Node :fields ((n 1)))")]);
    for depth in 2..=length {
        let text = format!("(defgodot-script S :extends \"{}.tur\")", depth - 1);
        game.write(&format!("{depth}.tur"), &text);
    }
    game
}

#[test]
fn the_first_script_past_the_limit_is_refused_and_those_before_it_are_not() {
    let mut game = chain(MAX_INHERITANCE_DEPTH + 5);
    for past in [5, 1] {
        let name = format!("{}.tur", MAX_INHERITANCE_DEPTH + past);
        let report = game.try_compile(&name, Sharing::Shared).err().expect("it is refused");
        assert!(report.contains("more than 1000 scripts extend one another"), "{report}");
        assert!(report.contains("res://1001.tur:1:") && report.len() < 2000, "{report}");
    }
    let deepest = game.compile(&format!("{MAX_INHERITANCE_DEPTH}.tur")).class;
    assert_eq!(deepest.native_base, "Node");
    assert_eq!(deepest.properties[0].level as usize, MAX_INHERITANCE_DEPTH - 1);
}
