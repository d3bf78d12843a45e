//! Cases that call the engine's singletons, servers and helper objects.

use godot::classes::a_star_grid_2d::DiagonalMode;
use godot::classes::image::Format;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{
    AStarGrid2D, FastNoiseLite, Image, Input, PhysicsRayQueryParameters2D, SurfaceTool,
};
use godot::global::Key;
use godot::prelude::*;

use crate::DELTA;

pub fn input(_host: Gd<Node2D>, count: i32) -> i64 {
    let input = Input::singleton();
    let [left, right, up, down, accept, cancel] =
        ["ui_left", "ui_right", "ui_up", "ui_down", "ui_accept", "ui_cancel"].map(StringName::from);
    let (mut velocity, mut shots) = (Vector2::ZERO, 0);
    for _ in 0..count {
        let direction = input.get_vector(&left, &right, &up, &down);
        let speed = if input.is_key_pressed(Key::SHIFT) { 300.0 } else { 200.0 };
        velocity = velocity.move_toward(direction * speed, (800.0 * DELTA) as f32);
        if input.is_action_just_pressed(&accept) {
            velocity.y = -400.0;
        }
        shots += i64::from(!input.is_action_pressed(&cancel));
    }
    shots + velocity.x as i64
}

pub fn noise_image(_host: Gd<Node2D>, rows: i32) -> i64 {
    let mut noise = FastNoiseLite::new_gd();
    noise.set_seed(7);
    noise.set_frequency(0.02);
    let mut image = Image::create_empty(256, rows, false, Format::RGBA8).expect("a valid size");
    let mut land = 0;
    for y in 0..image.get_height() {
        for x in 0..image.get_width() {
            let height = noise.get_noise_2d(x as f32, y as f32);
            let colour = if height < 0.0 {
                Color::NAVY_BLUE + (Color::SKY_BLUE - Color::NAVY_BLUE) * (height + 1.0)
            } else {
                land += 1;
                Color::from_rgb(height, 0.6, 0.2)
            };
            image.set_pixel(x, y, colour);
        }
    }
    land + i64::from(image.get_pixel(9, 9).to_u32(ColorChannelOrder::RGBA))
}

pub fn ray_casts(host: Gd<Node2D>, count: i32) -> i64 {
    let [position, normal, collider] =
        ["position", "normal", "collider"].map(|key| key.to_variant());
    let cover = StringName::from("cover");
    let look = |direction: Vector2| {
        let (from, to) =
            (host.get_global_position(), host.get_global_position() + direction * 300.0);
        let query = PhysicsRayQueryParameters2D::create(from, to)?;
        let hit = host.get_world_2d()?.get_direct_space_state()?.intersect_ray(&query);
        if hit.is_empty() {
            return None;
        }
        let point: Vector2 = hit.get_or_nil(&position).to();
        let normal: Vector2 = hit.get_or_nil(&normal).to();
        let body: Gd<Node> = hit.get_or_nil(&collider).to();
        if body.is_in_group(&cover) && normal.dot(direction) < -0.5 {
            return Some(1);
        }
        Some(host.get_global_position().distance_to(point) as i64)
    };
    (0..count).filter_map(|i| look(Vector2::from_angle((f64::from(i) * 0.01) as f32))).sum()
}

pub fn surface_tool(_host: Gd<Node2D>, meshes: i32) -> i64 {
    const SIZE: i32 = 32;
    let mut surface = SurfaceTool::new_gd();
    let mut total = 0;
    for _ in 0..meshes {
        surface.begin(PrimitiveType::TRIANGLES);
        for z in 0..SIZE {
            for x in 0..SIZE {
                for (right, back) in [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)] {
                    add_corner(&mut surface, Vector2i::new(x + right, z + back), SIZE);
                }
            }
        }
        surface.generate_normals();
        total += surface.commit().map_or(0, |mesh| i64::from(mesh.surface_get_array_len(0)));
    }
    total
}

fn add_corner(surface: &mut Gd<SurfaceTool>, corner: Vector2i, size: i32) {
    let height = (f64::from(corner.x) * 0.3).sin() * (f64::from(corner.y) * 0.2).cos() * 2.0;
    surface.set_uv(corner.to_vector2() / size as f32);
    surface.set_color(if height > 1.0 { Color::WHITE } else { Color::DARK_GREEN });
    surface.add_vertex(Vector3::new(corner.x as f32, height as f32, corner.y as f32));
}

pub fn astar_grid(_host: Gd<Node2D>, levels: i32) -> i64 {
    const SIZE: i32 = 32;
    let mut grid = AStarGrid2D::new_gd();
    grid.set_region(Rect2i::from_components(0, 0, SIZE, SIZE));
    grid.set_cell_size(Vector2::splat(16.0));
    grid.set_diagonal_mode(DiagonalMode::NEVER);
    grid.update();
    let mut total = 0;
    for level in 0..levels {
        for y in 0..SIZE {
            for x in 0..SIZE {
                let is_solid = x % 4 == 2 && (y + x + level) % 8 > 1;
                grid.set_point_solid_ex(Vector2i::new(x, y)).solid(is_solid).done();
            }
        }
        for unit in 0..8 {
            let (from, to) = (Vector2i::new(0, unit * 4), Vector2i::new(SIZE - 1, level % SIZE));
            let path = grid.get_point_path(from, to);
            let steps = path.as_slice().windows(2).map(|step| step[0].distance_to(step[1]));
            total += steps.map(f64::from).sum::<f64>() as i64;
        }
    }
    total
}
