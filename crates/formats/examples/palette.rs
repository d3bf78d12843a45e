//! A whole extension: `.palette` files, which hold one colour on each line.

#![allow(unsafe_code)]

use formats::{Failure, Format, ImportOption, Origin, Result, text};
use godot::prelude::*;
use godot::register::info::PropertyHint;

#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
struct Palette {
    #[export]
    colors: PackedColorArray,
    #[var]
    lines_read: i64,
}

struct PaletteFormat(&'static str);

impl Format for PaletteFormat {
    type Resource = Palette;

    fn extensions(&self) -> &[impl AsRef<str>] {
        std::slice::from_ref(&self.0)
    }

    fn size_limit(&self) -> u64 {
        1 << 20
    }

    fn decode(&self, bytes: &[u8], origin: &Origin) -> Result<Gd<Palette>> {
        let darken: f64 = origin.option("darken")?;
        let mut colors = PackedColorArray::new();
        for (number, line) in (1..).zip(text::without_bom(text::decode(bytes)?).lines()) {
            let refuse = || Failure::corrupt("expected a colour like #ff8800").at_line(number);
            colors.push(Color::from_html(line).ok_or_else(refuse)?.darkened(darken));
        }
        Ok(Gd::from_object(Palette { lines_read: colors.len() as i64, colors }))
    }

    fn import_options(&self) -> Vec<ImportOption> {
        vec![ImportOption::new("darken", 0.0).with_hint(PropertyHint::RANGE, "0,1,0.05")]
    }

    fn encode(&self, palette: &Gd<Palette>) -> Result<Vec<u8>> {
        let line = |color: &Color| format!("#{}\n", color.to_html());
        Ok(palette.bind().colors.as_slice().iter().map(line).collect::<String>().into_bytes())
    }
}

formats::loader!(PaletteLoader for PaletteFormat("palette"));
formats::saver!(PaletteSaver for PaletteFormat("palette"));
formats::always_export!(PaletteExportSupport, PaletteExporter for "palette.gdextension");

// The same text under another extension, converted once by the editor.
formats::importer!(SwatchImportSupport, SwatchImporter for PaletteFormat("swatch"));

struct PaletteExtension;

formats::entry_point!(gdext_rust_init => palette_start);

// SAFETY: the extension holds no engine object once its scene stage has ended.
#[gdextension(entry_symbol = palette_start)]
unsafe impl ExtensionLibrary for PaletteExtension {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            formats::register::<PaletteLoader, PaletteSaver>();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            formats::unregister_all();
        }
    }
}
