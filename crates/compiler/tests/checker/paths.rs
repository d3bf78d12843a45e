//! The paths by which modules are known.

use turmeric_compiler::declare::paths::join;

#[test]
fn one_file_has_one_name() {
    assert_eq!(join("res://a/b/", "../c/./d.tur"), "res://a/c/d.tur");
    assert_eq!(join("res://a/", "res://x.tur"), "res://x.tur");
    assert_eq!(join("", "../x.tur"), "../x.tur");
    assert_eq!(join("/game/", "lib//x.tur"), "/game/lib/x.tur");
    assert_eq!(join("C:\\game\\", "x.tur"), "C:/game/x.tur");
}
