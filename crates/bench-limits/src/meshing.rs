//! `scene/meshing` as a node, since whole frames are timed.

use godot::classes::mesh::PrimitiveType;
use godot::classes::{ArrayMesh, MeshInstance3D, SurfaceTool};
use godot::prelude::*;

const SIDES: [Vector3i; 6] = [
    Vector3i::RIGHT,
    Vector3i::LEFT,
    Vector3i::UP,
    Vector3i::DOWN,
    Vector3i::BACK,
    Vector3i::FORWARD,
];
const CORNERS: [Vector2; 4] = [Vector2::ZERO, Vector2::RIGHT, Vector2::ONE, Vector2::DOWN];
const TRIANGLES: [usize; 6] = [0, 1, 2, 0, 2, 3];

#[derive(GodotClass)]
#[class(init, base = Node2D)]
struct BenchChunk {
    blocks: Dictionary<Vector3i, i32>,
    #[init(val = OnReady::new(MeshInstance3D::new_alloc))]
    view: OnReady<Gd<MeshInstance3D>>,
    width: i32,
    digs: i32,
    vertices: i64,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for BenchChunk {
    fn process(&mut self, _delta: f64) {
        self.digs += 1;
        let dug = Vector3i::new(self.digs * 5 % self.width, 3, self.digs * 3 % self.width);
        self.blocks.remove(dug);
        let mesh = self.build_mesh();
        self.view.set_mesh(&mesh);
        self.vertices += i64::from(mesh.surface_get_array_len(0));
    }
}

#[godot_api]
impl BenchChunk {
    #[func]
    fn populate(&mut self, size: i32) {
        self.width = size;
        let view = self.view.clone();
        self.base_mut().add_child(&view);
        for x in 0..size {
            for z in 0..size {
                let height = 4 + (x * x + z * 3) % 5;
                for y in 0..height {
                    let kind = if y == height - 1 { 1 } else { 2 + y % 2 };
                    self.blocks.set(Vector3i::new(x, y, z), kind);
                }
            }
        }
    }

    #[func]
    fn checksum(&self) -> i64 {
        self.vertices + self.view.get_mesh().map_or(0, |mesh| mesh.get_aabb().volume() as i64)
    }

    fn build_mesh(&self) -> Gd<ArrayMesh> {
        let mut surface = SurfaceTool::new_gd();
        surface.begin(PrimitiveType::TRIANGLES);
        for (cell, kind) in self.blocks.iter_shared() {
            for side in SIDES {
                if !self.blocks.contains_key(cell + side) {
                    add_face(&mut surface, cell, side.to_vector3(), kind);
                }
            }
        }
        surface.commit().expect("the chunk has faces")
    }
}

fn add_face(surface: &mut Gd<SurfaceTool>, cell: Vector3i, normal: Vector3, kind: i32) {
    let across = Vector3::new(normal.y, normal.z, normal.x);
    let along = across.cross(normal);
    let origin = cell.to_vector3() + (normal - across - along) * 0.5;
    surface.set_normal(normal);
    for corner in TRIANGLES.map(|index| CORNERS[index]) {
        surface.set_uv((corner + Vector2::new(kind as f32, 0.0)) * 0.25);
        surface.add_vertex(origin + across * corner.x + along * corner.y);
    }
}
