//! Godot 4.4's API, cut down to the classes that the addons call from Rust.
//!
//! gdext makes code for every class that it is told of, and looks up each of their 12,000 methods
//! at start. With this description it builds in a fifth of the time and a library is much smaller.
//! Scripts do not go through gdext, and reach every class all the same.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use godot_harness::{target_folder, write_file};
use serde_json::Value;

/// Their base classes come with them. If one is missing, the addons do not compile.
const CLASSES: &str = "
    Button CheckBox ClassDB CodeEdit ConfigFile EditorContextMenuPlugin EditorDebuggerPlugin
    EditorDebuggerSession EditorExportPlatform EditorExportPlugin EditorExportPreset
    EditorFileSystem EditorFileSystemDirectory EditorImportPlugin EditorInspector
    EditorInspectorPlugin EditorInterface EditorPaths EditorPlugin EditorProperty EditorSelection
    EditorSettings EditorSpinSlider EditorSyntaxHighlighter EditorToaster EditorUndoRedoManager
    EncodedObjectAsID Engine EngineDebugger FileAccess Font GDExtensionManager GDScript
    HBoxContainer Image ImageTexture Input InputEventKey InputEventMouseButton InputEventMouseMotion
    InputMap Label LineEdit MultiplayerAPI MultiplayerPeer Node2D Node3D OptionButton OS PackedScene
    PanelContainer ProjectSettings ResourceFormatLoader ResourceFormatSaver ResourceLoader
    ResourceSaver ResourceUID RichTextLabel SceneState SceneTree ScriptEditor ScriptEditorBase
    ScriptExtension ScriptLanguageExtension StyleBox TextServer Theme Time UndoRedo VBoxContainer
    VScrollBar Window
";

/// Writes the description for gdext, and gives its file.
pub fn description() -> Result<PathBuf> {
    let whole = gdextension_api::version_4_4::load_extension_api_json();
    let mut api: Value = serde_json::from_str(&whole)?;
    let classes = api["classes"].as_array().context("the API lists no classes")?;
    let name = |class: &Value| class["name"].as_str().unwrap_or_default().to_owned();
    let mut absent: BTreeSet<String> = classes.iter().map(name).collect();
    for wanted in CLASSES.split_whitespace() {
        let mut next = Some(wanted);
        while let Some(wanted) = next {
            absent.remove(wanted);
            let class = classes.iter().find(|class| class["name"] == wanted);
            next =
                class.with_context(|| format!("there is no class {wanted}"))?["inherits"].as_str();
        }
    }

    retain(&mut api["classes"], |class| !absent.contains(&name(class)));
    let is_whole = |member: &Value| !mentions(member, &absent);
    retain(&mut api["singletons"], is_whole);
    retain(&mut api["native_structures"], is_whole);
    for class in api["classes"].as_array_mut().into_iter().flatten() {
        for members in ["methods", "properties", "signals"] {
            class.get_mut(members).into_iter().for_each(|members| retain(members, is_whole));
        }
    }

    // gdext is built again when the name changes, and not when the content does.
    let text = api.to_string();
    let file = target_folder().join(format!("cross/api-{}.json", text.len()));
    if fs::read_to_string(&file).ok().as_ref() != Some(&text) {
        write_file(&file, text)?;
    }
    Ok(file)
}

fn retain(list: &mut Value, keep: impl Fn(&Value) -> bool) {
    list.as_array_mut().into_iter().for_each(|list| list.retain(&keep));
}

/// Whether a type in a member names one of the classes, as `enum::Mesh.PrimitiveType` names `Mesh`.
fn mentions(member: &Value, classes: &BTreeSet<String>) -> bool {
    match member {
        Value::Array(parts) => parts.iter().any(|part| mentions(part, classes)),
        Value::Object(fields) => fields.iter().any(|(key, value)| match value {
            Value::String(text) if ["type", "format"].contains(&key.as_str()) => {
                text.split(|c: char| !c.is_alphanumeric()).any(|word| classes.contains(word))
            }
            _ => mentions(value, classes),
        }),
        _ => false,
    }
}
