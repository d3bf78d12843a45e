//! Embeds the standard library: every `.tur` file directly in `std/`.

mod embed;

fn main() -> std::io::Result<()> {
    embed::library("std")
}
