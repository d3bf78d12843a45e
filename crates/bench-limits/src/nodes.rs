//! Cases that work on the scene tree. The nodes that they make have no scripts.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::tween::{EaseType, TransitionType};
use godot::classes::{Sprite2D, TileMapLayer};
use godot::prelude::*;

use crate::DELTA;

pub fn spawn(mut host: Gd<Node2D>, count: i32) -> i64 {
    let original = Node2D::new_alloc();
    let mut scene = PackedScene::new_gd();
    scene.pack(&original);
    original.free();
    let mut parent = Node::new_alloc();
    host.add_child(&parent);
    for _ in 0..count {
        let mut node = scene.instantiate().expect("the scene is packed");
        parent.add_child(&node);
        // The engine does this for a script that has `_process`.
        node.set_process(true);
    }
    let children = parent.get_child_count();
    parent.free();
    children.into()
}

pub fn node_paths(host: Gd<Node2D>, count: i32) -> i64 {
    let paths = ["Sprite", "Weapon/Muzzle"].map(NodePath::from);
    let sprite = || host.get_node_as::<Sprite2D>(&paths[0]);
    let muzzle = || host.get_node_as::<Node2D>(&paths[1]);
    let (mut facing, mut total) = (1.0, 0);
    for _ in 0..count {
        let mut moved = sprite();
        let position = moved.get_position();
        moved.set_position(position + Vector2::new((90.0 * facing * DELTA) as f32, 0.0));
        if sprite().get_position().x > 200.0 || sprite().get_position().x < 0.0 {
            facing = -facing;
        }
        sprite().set_flip_h(facing < 0.0);
        let mut aimed = muzzle();
        let position = Vector2::new(aimed.get_position().x, sprite().get_position().x * 0.25);
        aimed.set_position(position);
        total += muzzle().get_position().y as i64;
    }
    total
}

pub fn children_groups(host: Gd<Node2D>, count: i32) -> i64 {
    let enemies = StringName::from("enemies");
    let mut total = 0;
    for i in 0..count {
        for child in host.get_children().iter_shared() {
            if let Ok(sprite) = child.try_cast::<Sprite2D>() {
                total += i64::from(sprite.is_visible() && !sprite.is_in_group(&enemies));
            }
        }
        let from = Vector2::new((i % 200) as f32, 100.0);
        let (mut nearest, mut least) = (None, f32::INFINITY);
        for enemy in host.get_tree().get_nodes_in_group(&enemies).iter_shared() {
            let enemy = enemy.cast::<Node2D>();
            let distance = from.distance_to(enemy.get_global_position());
            if distance < least {
                (nearest, least) = (Some(enemy), distance);
            }
        }
        total += nearest.map_or(0, |enemy| i64::from(enemy.get_index()));
    }
    total
}

pub fn instantiate(mut host: Gd<Node2D>, volleys: i32) -> i64 {
    let scene = load::<PackedScene>("res://everyday/parts/bullet.tscn");
    let muzzle = host.get_node_as::<Node2D>("Weapon/Muzzle");
    let sprite = NodePath::from("Sprite");
    let (mut flying, mut total) = (Vec::new(), 0);
    for _ in 0..volleys {
        for i in 0..20 {
            let mut bullet = scene.instantiate_as::<Node2D>();
            bullet.set_position(muzzle.get_global_position());
            bullet.set_rotation((f64::from(i) * 0.3) as f32);
            host.add_child(&bullet);
            let velocity = Vector2::RIGHT.rotated(bullet.get_rotation()) * 400.0;
            bullet.get_node_as::<Sprite2D>(&sprite).set_flip_h(velocity.x < 0.0);
            flying.push((bullet, velocity));
        }
        for (bullet, velocity) in flying.drain(..) {
            total += 3 + velocity.x as i64;
            bullet.free();
        }
    }
    total
}

pub fn tweens(mut host: Gd<Node2D>, count: i32) -> i64 {
    let sprite = host.get_node_as::<Sprite2D>("Sprite");
    let [position, alpha] = ["position", "modulate:a"].map(NodePath::from);
    let total = Rc::new(Cell::new(0));
    let landings = total.clone();
    let on_landed = Callable::from_fn("on_landed", move |_| landings.set(landings.get() + 1));
    let mut hop = |to: Vector2| {
        let mut tween = host.create_tween()?;
        let mut motion = tween.tween_property(&sprite, &position, &to.to_variant(), 0.25)?;
        motion.set_trans(TransitionType::QUAD)?.set_ease(EaseType::OUT);
        tween.parallel()?.tween_property(&sprite, &alpha, &0.5.to_variant(), 0.25);
        tween.tween_callback(&on_landed);
        Some(tween)
    };
    for i in 0..count {
        let mut tween = hop(Vector2::new((i % 100) as f32, 20.0)).expect("the tween is valid");
        for _ in 0..3 {
            tween.custom_step(0.1);
            total.set(total.get() + sprite.get_position().x as i64);
        }
        tween.kill();
    }
    total.get()
}

pub fn tile_map(host: Gd<Node2D>, levels: i32) -> i64 {
    const SIZE: i32 = 40;
    const FLOOR: Vector2i = Vector2i::new(0, 0);
    const WALL: Vector2i = Vector2i::new(1, 0);
    let mut layer = host.get_node_as::<TileMapLayer>("Ground");
    let mut total = 0;
    for level in 0..levels {
        for y in 0..SIZE {
            for x in 0..SIZE {
                let tile = if (x * x + y * 3 + level) % 5 == 0 { WALL } else { FLOOR };
                layer.set_cell_ex(Vector2i::new(x, y)).source_id(0).atlas_coords(tile).done();
            }
        }
        for cell in layer.get_used_cells().iter_shared() {
            let around = layer.get_surrounding_cells(cell);
            let walls = around.iter_shared().filter(|&it| layer.get_cell_atlas_coords(it) == WALL);
            if walls.count() >= 2 {
                total += layer.map_to_local(cell).x as i64;
            }
        }
    }
    total
}
