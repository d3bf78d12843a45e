//! Cases that pass Variants: in dictionaries, through signals and to GDScript.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

pub fn dictionary_literals(_host: Gd<Node2D>, count: i32) -> i64 {
    let [damage, critical, element, push, burn, fire] =
        ["damage", "critical", "element", "push", "burn", "fire"].map(|text| text.to_variant());
    let (mut health, mut pushed) = (0, Vector2::ZERO);
    for power in 0..count {
        let mut hit = VarDictionary::new();
        hit.set(&damage, power % 20);
        hit.set(&critical, power % 7 == 0);
        hit.set(&element, &fire);
        hit.set(&push, Vector2::RIGHT);

        let mut dealt: i64 = hit.get_or_nil(&damage).to();
        if hit.get_or_nil(&critical).to() {
            dealt *= 2;
        }
        if hit.get_or_nil(&element) == fire {
            dealt += hit.get(&burn).map_or(1, |extra| extra.to());
        }
        pushed += hit.get_or_nil(&push).to();
        health += dealt;
    }
    health + pushed.x as i64
}

pub fn signals(mut host: Gd<Node2D>, count: i32) -> i64 {
    let [damaged, died] = ["damaged", "died"].map(StringName::from);
    let [dealt, lowest, bounty] = [0, 100, 0].map(|start| Rc::new(Cell::new(start)));
    let handler = |state: &Rc<Cell<i64>>, argument: usize, update: fn(i64, i64) -> i64| {
        let state = state.clone();
        Callable::from_fn("handler", move |arguments| {
            state.set(update(state.get(), arguments[argument].to()));
        })
    };
    let mut targets = Vec::new();
    for reward in 0..8 {
        let mut target = Node2D::new_alloc();
        host.add_child(&target);
        target.add_user_signal("damaged");
        target.add_user_signal("died");
        target.connect(&damaged, &handler(&dealt, 0, i64::wrapping_add));
        target.connect(&damaged, &handler(&lowest, 1, i64::min));
        target.connect(&died, &handler(&bounty, 0, i64::wrapping_add).bind(vslice![reward]));
        targets.push((target, 100));
    }
    for i in 0..count {
        let (target, health) = &mut targets[i as usize % 8];
        let amount = (i % 23 - 2).max(1);
        *health -= amount;
        target.emit_signal(&damaged, vslice![amount, *health]);
        if *health <= 0 {
            *health = 100;
            target.emit_signal(&died, &[]);
        }
    }
    dealt.get() + lowest.get() + bounty.get()
}

pub fn gdscript_calls(host: Gd<Node2D>, count: i32) -> i64 {
    let mut ledger = host.get_node_as::<Node>("Ledger");
    let [combo, add_score, is_unlocked, spawn_point] =
        ["combo", "add_score", "is_unlocked", "spawn_point"].map(StringName::from);
    let mut total = 0;
    for coin in 0..count {
        ledger.set(&combo, &(1 + coin % 3).to_variant());
        ledger.call(&add_score, vslice![10]);
        if ledger.call(&is_unlocked, vslice![coin % 500]).to() {
            total += ledger.call(&spawn_point, vslice![coin]).to::<Vector2>().x as i64;
        }
    }
    total + ledger.get("score").to::<i64>()
}
