//! Macros that declare a format's engine classes.
//!
//! gdext registers only named, concrete types, so these cannot be generic. Each method hands on to
//! [`crate::loading`] or [`crate::saving`], which a class with other needs can call itself.

/// Declares a `ResourceFormatLoader` class: `formats::loader!(NoteLoader for NoteFormat);`.
///
/// What follows `for` is an expression that gives the [`Format`](crate::Format).
#[macro_export]
macro_rules! loader {
    ($(#[$attribute:meta])* $name:ident for $format:expr) => {
        $(#[$attribute])*
        #[derive(::godot::register::GodotClass)]
        #[class(tool, init, base = ResourceFormatLoader)]
        pub struct $name {}

        const _: () = {
            use ::godot::classes::IResourceFormatLoader;
            use ::godot::prelude::*;

            #[godot_api]
            impl IResourceFormatLoader for $name {
                fn get_recognized_extensions(&self) -> PackedStringArray {
                    $crate::loading::extensions(&$format)
                }

                fn handles_type(&self, class: StringName) -> bool {
                    $crate::loading::handles_type(&$format, &class)
                }

                fn get_resource_type(&self, path: GString) -> GString {
                    $crate::loading::resource_type(&$format, &path)
                }

                fn get_resource_script_class(&self, path: GString) -> GString {
                    $crate::loading::script_class(&$format, &path)
                }

                fn get_dependencies(&self, path: GString, add_types: bool) -> PackedStringArray {
                    $crate::loading::dependencies(&$format, &path, add_types)
                }

                fn rename_dependencies(&self, path: GString, renames: VarDictionary) -> ::godot::global::Error {
                    $crate::loading::rename_dependencies(&$format, &path, &renames)
                }

                fn load(&self, path: GString, original_path: GString, _sub_threads: bool, cache_mode: i32) -> Variant {
                    $crate::loading::load(&$format, &path, &original_path, cache_mode)
                }
            }
        };
    };
}

/// Declares a `ResourceFormatSaver` class: `formats::saver!(NoteSaver for NoteFormat);`.
#[macro_export]
macro_rules! saver {
    ($(#[$attribute:meta])* $name:ident for $format:expr) => {
        $(#[$attribute])*
        #[derive(::godot::register::GodotClass)]
        #[class(tool, init, base = ResourceFormatSaver)]
        pub struct $name {}

        const _: () = {
            use ::godot::classes::IResourceFormatSaver;
            use ::godot::global::Error;
            use ::godot::prelude::*;

            #[godot_api]
            impl IResourceFormatSaver for $name {
                // Not `&mut self`: saves nest, and run on several threads.
                #[func(gd_self)]
                fn save(_this: Gd<Self>, resource: Option<Gd<Resource>>, path: GString, flags: u32) -> Error {
                    $crate::saving::save(&$format, resource, &path, flags)
                }

                #[func(gd_self)]
                fn set_uid(_this: Gd<Self>, path: GString, uid: i64) -> Error {
                    $crate::saving::set_uid(&$format, &path, uid)
                }

                fn recognize(&self, resource: Option<Gd<Resource>>) -> bool {
                    $crate::saving::recognizes(&$format, resource)
                }

                fn get_recognized_extensions(&self, resource: Option<Gd<Resource>>) -> PackedStringArray {
                    $crate::saving::extensions(&$format, resource)
                }
            }
        };
    };
}
