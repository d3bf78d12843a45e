//! Macros that declare a format's engine classes.
//!
//! gdext registers only named, concrete types, so these cannot be generic. Each method hands on to
//! [`crate::loading`] or [`crate::saving`], which a class with other needs can call itself.

/// Declares a `ResourceFormatLoader` class: `formats::loader!(NoteLoader for NoteFormat);`.
///
/// What follows `for` is an expression that gives the [`Format`](crate::Format). Further methods of
/// `IResourceFormatLoader` may follow a semicolon.
#[macro_export]
macro_rules! loader {
    ($(#[$attribute:meta])* $name:ident for $format:expr $(; $($methods:tt)*)?) => {
        $(#[$attribute])*
        #[derive(::godot::register::GodotClass)]
        #[class(tool, init, base = ResourceFormatLoader)]
        pub struct $name {
            _presence: $crate::Presence,
        }

        const _: () = {
            use ::godot::classes::IResourceFormatLoader;
            use ::godot::prelude::*;

            #[godot_api]
            impl IResourceFormatLoader for $name {
                // Not `&self`, whose lock costs a system call on each use.
                #[func(gd_self)]
                fn get_recognized_extensions(this: Gd<Self>) -> PackedStringArray {
                    $crate::Presence::answer(this.instance_id());
                    $crate::loading::extensions(&$format)
                }

                #[func(gd_self)]
                fn handles_type(_this: Gd<Self>, class: StringName) -> bool {
                    $crate::loading::handles_type(&$format, &class)
                }

                #[func(gd_self)]
                fn get_resource_type(_this: Gd<Self>, path: GString) -> GString {
                    $crate::loading::resource_type(&$format, &path)
                }

                #[func(gd_self)]
                fn get_resource_script_class(_this: Gd<Self>, path: GString) -> GString {
                    $crate::loading::script_class(&$format, &path)
                }

                #[func(gd_self)]
                fn get_dependencies(_this: Gd<Self>, path: GString, add_types: bool) -> PackedStringArray {
                    $crate::loading::dependencies(&$format, &path, add_types)
                }

                #[func(gd_self)]
                fn rename_dependencies(_this: Gd<Self>, path: GString, renames: VarDictionary) -> ::godot::global::Error {
                    $crate::loading::rename_dependencies(&$format, &path, &renames)
                }

                #[func(gd_self)]
                fn load(_this: Gd<Self>, path: GString, original_path: GString, _sub_threads: bool, cache_mode: i32) -> Variant {
                    $crate::loading::load(&$format, &path, &original_path, cache_mode)
                }

                $($($methods)*)?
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
        pub struct $name {
            _presence: $crate::Presence,
        }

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

                #[func(gd_self)]
                fn get_recognized_extensions(this: Gd<Self>, resource: Option<Gd<Resource>>) -> PackedStringArray {
                    $crate::Presence::answer(this.instance_id());
                    $crate::saving::extensions(&$format, resource)
                }
            }
        };
    };
}

/// Declares an `EditorImportPlugin`, in place of a loader and a saver, and the editor plugin that
/// adds it: `formats::importer!(MapImportSupport, MapImporter for MapFormat);`.
///
/// Nothing has to be registered or enabled. Files are imported again whenever the library changes.
#[macro_export]
macro_rules! importer {
    ($plugin:ident, $name:ident for $format:expr) => {
        $crate::import_plugin!($name {} |_importer| $format);
        $crate::editor_plugin!($plugin adds $name by add_import_plugin, remove_import_plugin;
            $crate::stale_imports::discard(&$format, &$crate::stale_imports::library_checksum()));
    };
}

/// Declares the two editor classes that keep an extension in exports of selected scenes:
/// `formats::always_export!(NoteExportSupport, NoteExporter for "rfnote.gdextension");`.
#[macro_export]
macro_rules! always_export {
    ($plugin:ident, $name:ident for $file_name:literal) => {
        $crate::export_plugin!($plugin, $name for $file_name, Vec::new, |_, _| {});
    };
}

/// An import plugin with fields, from which an expression gives the format.
#[doc(hidden)]
#[macro_export]
macro_rules! import_plugin {
    ($name:ident { $($fields:tt)* } |$importer:ident| $format:expr) => {
        #[derive(::godot::register::GodotClass)]
        #[class(tool, init, internal, base = EditorImportPlugin)]
        struct $name { $($fields)* }

        const _: () = {
            use ::godot::classes::IEditorImportPlugin;
            use ::godot::global::Error;
            use ::godot::prelude::*;

            fn format($importer: &$name) -> impl $crate::Format + use<> {
                $format
            }

            #[godot_api]
            impl IEditorImportPlugin for $name {
                fn get_importer_name(&self) -> GString {
                    $crate::importing::importer_name(&format(self))
                }

                fn get_visible_name(&self) -> GString {
                    $crate::importing::visible_name(&format(self))
                }

                fn get_recognized_extensions(&self) -> PackedStringArray {
                    $crate::loading::extensions(&format(self))
                }

                fn get_resource_type(&self) -> GString {
                    GString::from(&$crate::Format::resource_type(&format(self)))
                }

                fn get_save_extension(&self) -> GString {
                    $crate::importing::SAVE_EXTENSION.into()
                }

                fn get_import_order(&self) -> i32 {
                    $crate::importing::IMPORT_ORDER
                }

                fn get_priority(&self) -> f32 {
                    1.0
                }

                fn get_preset_count(&self) -> i32 {
                    0
                }

                fn get_preset_name(&self, _preset: i32) -> GString {
                    GString::new()
                }

                fn get_import_options(&self, _path: GString, _preset: i32) -> Array<AnyDictionary> {
                    $crate::importing::options(&format(self))
                }

                fn get_option_visibility(&self, _path: GString, _name: StringName, _options: VarDictionary) -> bool {
                    true
                }

                fn can_import_threaded(&self) -> bool {
                    false
                }

                // Not `&mut self`: the engine asks importers about every file that this one loads.
                #[func(gd_self)]
                fn import(
                    this: Gd<Self>,
                    source: GString,
                    save_path: GString,
                    options: VarDictionary,
                    _variants: Array<GString>,
                    _generated: Array<GString>,
                ) -> Error {
                    let format = format(&this.bind());
                    $crate::importing::import(&format, &source, &save_path, &options)
                }
            }
        };
    };
}

/// An export plugin and its editor plugin, from two functions: one gives the paths that a selective
/// export requires beside the extension, and the other is shown each exported file.
#[doc(hidden)]
#[macro_export]
macro_rules! export_plugin {
    ($plugin:ident, $name:ident for $file_name:literal, $required:expr, $inspect:expr) => {
        #[derive(::godot::register::GodotClass)]
        #[class(tool, init, internal, base = EditorExportPlugin)]
        struct $name {
            required: $crate::exporting::Required,
            base: ::godot::obj::Base<::godot::classes::EditorExportPlugin>,
        }

        const _: () = {
            use ::godot::classes::{EditorExportPlatform, EditorExportPlugin, IEditorExportPlugin};
            use ::godot::prelude::*;
            use $crate::exporting::is_selective;

            const REQUIRED: fn() -> Vec<GString> = $required;
            const INSPECT: fn(&EditorExportPlugin, &GString) = $inspect;
            const NAME: &str = stringify!($name);

            #[godot_api]
            impl IEditorExportPlugin for $name {
                fn get_name(&self) -> GString {
                    NAME.into()
                }

                fn supports_platform(&self, _platform: Option<Gd<EditorExportPlatform>>) -> bool {
                    true
                }

                fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
                    if is_selective(self.base().get_export_preset()) {
                        let extension = $crate::exporting::extension_path($file_name);
                        self.required.set(NAME, REQUIRED().into_iter().chain(extension));
                    }
                }

                fn begin_customize_resources(
                    &self,
                    _platform: Option<Gd<EditorExportPlatform>>,
                    _features: PackedStringArray,
                ) -> bool {
                    self.required.withdraw();
                    false
                }

                #[func(gd_self)]
                fn export_file(this: Gd<Self>, path: GString, _class: GString, features: PackedStringArray) {
                    let plugin = this.upcast::<EditorExportPlugin>();
                    if path.get_file() == $file_name {
                        $crate::export_failure::check_extension(&plugin, &path, features.as_slice());
                    }
                    INSPECT(&plugin, &path);
                }

                fn export_end(&mut self) {
                    self.required.withdraw();
                }

                // gdext requires the rest, which the engine calls only for a plugin that customises.
                fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
                    None
                }

                fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
                    None
                }

                fn get_customization_configuration_hash(&self) -> u64 {
                    0
                }
            }
        };

        $crate::editor_plugin!($plugin adds $name by add_export_plugin, remove_export_plugin);
    };
}

/// An editor plugin that keeps one object added to the editor, having first evaluated an expression.
#[doc(hidden)]
#[macro_export]
macro_rules! editor_plugin {
    ($plugin:ident adds $name:ident by $add:ident, $remove:ident $(; $first:expr)?) => {
        #[derive(::godot::register::GodotClass)]
        #[class(tool, init, internal, base = EditorPlugin)]
        struct $plugin {
            added: Option<::godot::obj::Gd<$name>>,
            base: ::godot::obj::Base<::godot::classes::EditorPlugin>,
        }

        const _: () = {
            use ::godot::classes::IEditorPlugin;
            use ::godot::prelude::*;

            #[godot_api]
            impl IEditorPlugin for $plugin {
                fn enter_tree(&mut self) {
                    $($first;)?
                    let added = $name::new_gd();
                    self.base_mut().$add(&added);
                    self.added = Some(added);
                }

                fn exit_tree(&mut self) {
                    $crate::export_failure::set_exit_status();
                    if let Some(added) = self.added.take() {
                        self.base_mut().$remove(&added);
                    }
                }
            }
        };
    };
}
