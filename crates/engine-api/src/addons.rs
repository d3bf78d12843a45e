//! The classes that our own addons add to the engine, for checking scripts without one.

pub struct AddonClass {
    pub name: &'static str,
    pub parent: &'static str,
    /// The methods and properties that it declares itself, less those that scripts override.
    pub members: &'static [&'static str],
}

/// What the script of every `defformat` extends, and by which the project's are found.
pub const FORMAT_RESOURCE: &str = "TurmericFormatResource";

pub const ADDON_CLASSES: [AddonClass; 6] = [
    AddonClass { name: FORMAT_RESOURCE, parent: "Resource", members: &[] },
    AddonClass { name: "TurmericScript", parent: "ScriptExtension", members: &["is_valid", "new"] },
    AddonClass {
        name: "ResourceFormat",
        parent: "RefCounted",
        members: &[
            "decode_text",
            "fail",
            "fail_at",
            "get_current_path",
            "get_import_option",
            "has_failed",
            "load_backup",
            "load_dependency",
            "register",
            "unregister",
        ],
    },
    AddonClass {
        name: "NoteResource",
        parent: "Resource",
        members: &["get_text", "set_text", "text"],
    },
    AddonClass { name: "NoteLoader", parent: "ResourceFormatLoader", members: &[] },
    AddonClass { name: "NoteSaver", parent: "ResourceFormatSaver", members: &[] },
];
