//! The engine calls of the cases in `bench/`, with no script in between. Only the benchmark loads this.
//!
//! Each case gives the checksum of its GDScript twin, so arithmetic has that twin's precision.

mod calls;
mod meshing;
mod nodes;
mod servers;

use godot::prelude::*;

/// Takes the node that the GDScript twin has made ready, and the case's size.
type Case = fn(Gd<Node2D>, i32) -> i64;

const CASES: [(&str, Case); 14] = [
    ("boundary/spawn", nodes::spawn),
    ("everyday/node_paths", nodes::node_paths),
    ("everyday/children_groups", nodes::children_groups),
    ("everyday/instantiate", nodes::instantiate),
    ("everyday/tweens", nodes::tweens),
    ("everyday/tile_map", nodes::tile_map),
    ("everyday/dictionary_literals", calls::dictionary_literals),
    ("everyday/signals", calls::signals),
    ("everyday/gdscript_calls", calls::gdscript_calls),
    ("everyday/input", servers::input),
    ("everyday/noise_image", servers::noise_image),
    ("everyday/ray_casts", servers::ray_casts),
    ("everyday/surface_tool", servers::surface_tool),
    ("everyday/astar_grid", servers::astar_grid),
];

const DELTA: f64 = 1.0 / 64.0;

fn find(path: &str) -> Option<Case> {
    CASES.iter().find(|(listed, _)| *listed == path).map(|&(_, case)| case)
}

#[derive(GodotClass)]
#[class(init)]
struct BenchLimits;

#[godot_api]
impl BenchLimits {
    #[func]
    fn has_case(&self, path: String) -> bool {
        find(&path).is_some()
    }

    #[func]
    fn run(&self, path: String, host: Gd<Node2D>, size: i32) -> i64 {
        find(&path).expect("the case has no Rust side")(host, size)
    }
}

#[allow(unsafe_code)]
mod entry {
    use godot::prelude::*;

    struct Library;

    // SAFETY: The library has no unsafe code of its own, and runs only on the main thread.
    #[gdextension(entry_symbol = bench_limits_init)]
    unsafe impl ExtensionLibrary for Library {}
}
