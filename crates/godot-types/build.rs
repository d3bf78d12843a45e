//! Embeds Godot's part of the standard library.

#[path = "../compiler/build/embed.rs"]
mod embed;

fn main() -> std::io::Result<()> {
    embed::library("std/godot")
}
