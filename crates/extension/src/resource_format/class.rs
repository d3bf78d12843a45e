//! The class that scripts extend: the methods they override, and those they call.

use formats::{Dependency, Failure, text};
use godot::global::Error;
use godot::prelude::*;

use super::step;

const DEFAULT_SIZE_LIMIT: i64 = 16 << 20;

/// A file format defined by a script. A global class that extends this serves the whole project.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub(super) struct ResourceFormat {
    base: Base<RefCounted>,
}

// Results are Variants wherever a script may fail or choose a type, so that a wrong one is reported
// in our words and not as a failed conversion.
#[godot_api]
impl ResourceFormat {
    /// The file extensions, without the dot, as an array of strings.
    #[func(virtual, gd_self)]
    pub(super) fn get_extensions(_this: Gd<Self>) -> Variant {
        Variant::nil()
    }

    /// What files load as: a script, or the name of an engine class or a global class.
    #[func(virtual, gd_self)]
    pub(super) fn get_resource_type(_this: Gd<Self>) -> Variant {
        "Resource".to_variant()
    }

    /// The size in bytes of the largest file.
    #[func(virtual, gd_self)]
    pub(super) fn get_size_limit(_this: Gd<Self>) -> i64 {
        DEFAULT_SIZE_LIMIT
    }

    /// Builds a new resource from a whole file.
    #[func(virtual, gd_self)]
    pub(super) fn decode(_this: Gd<Self>, bytes: PackedByteArray) -> Variant {
        let _ = bytes;
        step::fail(Failure::new(
            Error::ERR_UNAVAILABLE,
            "its format has no _decode, or does not compile",
        ))
    }

    /// Gives a file's whole content, as bytes or as a string to be written in UTF-8.
    #[func(virtual, gd_self)]
    pub(super) fn encode(_this: Gd<Self>, resource: Gd<Resource>) -> Variant {
        let _ = resource;
        step::fail(Failure::new(
            Error::ERR_UNAVAILABLE,
            "its format has no _encode, or does not compile",
        ))
    }

    /// The paths that a file names, each alone or as `path::Class`.
    #[func(virtual, gd_self)]
    pub(super) fn get_dependencies(_this: Gd<Self>, bytes: PackedByteArray) -> Variant {
        let _ = bytes;
        PackedStringArray::new().to_variant()
    }

    /// Gives a file's content with each path that is a key of `renames` replaced by its value.
    #[func(virtual, gd_self)]
    pub(super) fn rename_dependencies(
        _this: Gd<Self>,
        bytes: PackedByteArray,
        renames: VarDictionary,
    ) -> Variant {
        let _ = (bytes, renames);
        step::fail(Failure::new(Error::ERR_UNAVAILABLE, "its format has no _rename_dependencies"))
    }

    /// Sees the file that a save is about to replace, and may spare it by calling `fail`.
    #[func(virtual, gd_self)]
    pub(super) fn before_overwrite(_this: Gd<Self>, bytes: PackedByteArray) {
        let _ = bytes;
    }

    /// Whether a save keeps the previous version for `load_backup`.
    #[func(virtual, gd_self)]
    pub(super) fn keeps_backup(_this: Gd<Self>) -> bool {
        false
    }

    /// Whether empty content may be saved. A release build of GDScript can give that after an error.
    #[func(virtual, gd_self)]
    pub(super) fn allows_empty_files(_this: Gd<Self>) -> bool {
        false
    }

    /// Whether the editor converts files once, so that the game never reads them.
    #[func(virtual, gd_self)]
    pub(super) fn is_imported(_this: Gd<Self>) -> bool {
        false
    }

    /// What the Import dock offers for each file: dictionaries with `name` and `default_value`, and
    /// perhaps `property_hint` and `hint_string`.
    #[func(virtual, gd_self)]
    pub(super) fn get_import_options(_this: Gd<Self>) -> Variant {
        VarArray::new().to_variant()
    }

    /// Whether the format registers itself when its script is a global class.
    #[func(virtual, gd_self)]
    pub(super) fn is_project_wide(_this: Gd<Self>) -> bool {
        true
    }

    /// Makes the load or save in progress fail, whatever is returned afterwards. Gives null.
    ///
    /// With no code, it is `ERR_FILE_CORRUPT` when reading and `ERR_INVALID_DATA` when saving.
    #[func]
    fn fail(&self, cause: GString, #[opt(default = 0)] code: i32) -> Variant {
        step::fail(failure(&cause, code))
    }

    /// As `fail`, for a fault on a line of the file, counting from 1.
    #[func]
    fn fail_at(&self, line: i64, cause: GString, #[opt(default = 0)] code: i32) -> Variant {
        step::fail(failure(&cause, code).at_line(usize::try_from(line).unwrap_or(0).max(1)))
    }

    /// The value of an import option for the file being decoded.
    #[func]
    fn get_import_option(&self, name: GString) -> Variant {
        let options = step::current().map(|step| step.options).unwrap_or_default();
        let found = options.into_iter().find(|(known, _)| name == known.as_str());
        found.map(|(_, value)| value).unwrap_or_else(|| {
            let cause = format!("_decode is given no import option '{name}'");
            step::fail(Failure::new(Error::ERR_INVALID_PARAMETER, cause))
        })
    }

    /// Whether the load or save in progress has failed.
    #[func]
    fn has_failed(&self) -> bool {
        step::has_failed()
    }

    /// The path of the file whose bytes the format has been given.
    #[func]
    fn get_current_path(&self) -> GString {
        step::current().map(|step| GString::from(&step.path)).unwrap_or_default()
    }

    /// Reads strict UTF-8, without its byte order mark. Anything else fails, and gives "".
    #[func]
    fn decode_text(&self, bytes: PackedByteArray) -> GString {
        let decoded = text::decode(bytes.as_slice()).map(text::without_bom).map(text::to_engine);
        decoded.map_err(step::fail).unwrap_or_default()
    }

    /// Loads a file that the one being decoded names. What is missing, of another class, or could
    /// run code makes the load fail, and gives null.
    #[func(gd_self)]
    fn load_dependency(
        _this: Gd<Self>,
        path: GString,
        #[opt(default = "")] class: GString,
    ) -> Option<Gd<Resource>> {
        let Some(step) = step::current() else {
            step::report_misuse("ResourceFormat.load_dependency is for use inside _decode.");
            return None;
        };
        let dependency = Dependency::new(path.to_string()).of_class(class.to_string());
        step.load(&dependency).map_err(step::fail).ok()
    }
}

fn failure(cause: &GString, code: i32) -> Failure {
    let code = Error::try_from_ord(code).filter(|&code| code != Error::OK);
    let code = code.or(step::current().map(|step| step.usual_code)).unwrap_or(Error::FAILED);
    Failure::new(code, cause.to_string().trim_end_matches('.'))
}
