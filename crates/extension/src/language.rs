//! `TurmericLanguage`: the engine's handle on the language. It holds no state and hands each
//! question to the module that knows the answer.
//!
//! The engine calls it from every thread, and again from inside its own calls whenever an error is
//! printed, so no method borrows it.

// gdext declares the methods that take or give pointers `unsafe`.
#![allow(unsafe_code)]

use godot::builtin::AnyDictionary;
use godot::classes::Script;
use godot::classes::native::ScriptLanguageExtensionProfilingInfo;
use godot::classes::script_language::ScriptNameCasing;
use godot::global::Error;
use godot::meta::conv::RawPtr;
use godot::prelude::*;
use turmeric_godot_ffi::instance::Handle;
use turmeric_godot_ffi::language::write_profile;
use turmeric_godot_host::debugging::profiler::{self, Period};
use turmeric_godot_host::language::{EXTENSION, NAME, SCRIPT_CLASS};
use turmeric_godot_host::{operations, running};

use crate::debugger::{self, stack};
use crate::script::{self, TurmericScript};
use crate::{editing, state, validation};

#[derive(GodotClass)]
#[class(tool, init, base = ScriptLanguageExtension)]
pub struct TurmericLanguage {}

#[godot_api]
impl TurmericLanguage {
    /// Checks source text without running it, and gives `{valid, errors, warnings}`.
    #[func]
    fn validate_source(&self, source: GString, path: GString) -> VarDictionary {
        validation::validate(&source, &path)
    }

    /// Completes at the caret, U+FFFF, or else at the end, and gives `{options}`.
    #[func]
    fn complete_code_for_test(&self, code: GString, path: GString) -> VarDictionary {
        editing::editor().complete_whole_names(&code, &path)
    }

    #[cfg(debug_assertions)]
    #[func]
    fn start_panic_drill(&self, count: u32) -> u32 {
        turmeric_godot_ffi::panics::start_drill(count)
    }

    /// This and the next show tests what changes only a script's speed.
    #[cfg(debug_assertions)]
    #[func]
    fn knows_layouts(&self) -> bool {
        turmeric_godot_ffi::check_layouts();
        turmeric_godot_ffi::layout::is_known()
    }

    #[cfg(debug_assertions)]
    #[func]
    fn count_native_entries(&self) -> u32 {
        running::native_entries() as u32
    }
}

/// Takes the place of gdext's trait of this name, which would require each virtual to borrow the
/// object. `#[godot_api]` registers the methods by their names all the same.
#[allow(dead_code)]
trait IScriptLanguageExtension {}

#[godot_api]
impl IScriptLanguageExtension for TurmericLanguage {
    #[func(gd_self)]
    fn get_name(_this: Gd<Self>) -> GString {
        NAME.into()
    }

    #[func(gd_self)]
    fn get_type(_this: Gd<Self>) -> GString {
        SCRIPT_CLASS.into()
    }

    #[func(gd_self)]
    fn get_extension(_this: Gd<Self>) -> GString {
        EXTENSION.into()
    }

    #[func(gd_self)]
    fn get_recognized_extensions(_this: Gd<Self>) -> PackedStringArray {
        [GString::from(EXTENSION)].into()
    }

    #[func(gd_self)]
    fn init_ext(_this: Gd<Self>) {
        debugger::start();
    }

    #[func(gd_self)]
    fn finish(_this: Gd<Self>) {
        debugger::stop();
        running::shut_down();
    }

    #[func(gd_self)]
    fn frame(_this: Gd<Self>) {
        script::watch_project();
        running::frame();
    }

    #[func(gd_self)]
    fn thread_enter(_this: Gd<Self>) {}

    #[func(gd_self)]
    fn thread_exit(_this: Gd<Self>) {}

    #[func(gd_self)]
    fn create_script(_this: Gd<Self>) -> Option<Gd<Object>> {
        // The engine takes a bare pointer here, which cannot carry a reference. It never asks.
        None
    }

    #[func(gd_self)]
    fn handles_global_class_type(_this: Gd<Self>, class: GString) -> bool {
        class == SCRIPT_CLASS
    }

    #[func(gd_self)]
    fn get_global_class_name(_this: Gd<Self>, path: GString) -> AnyDictionary {
        script::global_class(&path.to_string()).upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn add_global_constant(_this: Gd<Self>, name: StringName, value: Variant) {
        operations::set_autoload(&name, &value);
    }

    #[func(gd_self)]
    fn add_named_global_constant(_this: Gd<Self>, name: StringName, value: Variant) {
        operations::set_autoload(&name, &value);
    }

    #[func(gd_self)]
    fn remove_named_global_constant(_this: Gd<Self>, name: StringName) {
        operations::set_autoload(&name, &Variant::nil());
    }

    #[func(gd_self)]
    fn reload_all_scripts(_this: Gd<Self>) {
        script::reload_changed_files();
    }

    #[func(gd_self)]
    fn reload_scripts(_this: Gd<Self>, scripts: VarArray, _soft_reload: bool) {
        // Every language is given the same array.
        script::reload_from_files(
            scripts
                .iter_shared()
                .filter_map(|script| script.try_to().ok())
                .filter(state::is_ours)
                .collect(),
        );
    }

    #[func(gd_self)]
    fn reload_tool_script(_this: Gd<Self>, script: Option<Gd<Script>>, _soft_reload: bool) {
        if let Some(script) = script.filter(state::is_ours) {
            script::reload(&script);
        }
    }

    // The editor.

    #[func(gd_self)]
    fn get_reserved_words(_this: Gd<Self>) -> PackedStringArray {
        editing::editor().reserved_words()
    }

    #[func(gd_self)]
    fn is_control_flow_keyword(_this: Gd<Self>, keyword: GString) -> bool {
        editing::editor().is_control_flow(&keyword.to_string())
    }

    #[func(gd_self)]
    fn get_comment_delimiters(_this: Gd<Self>) -> PackedStringArray {
        [";", "#| |#"].into_iter().map(GString::from).collect()
    }

    #[func(gd_self)]
    fn get_doc_comment_delimiters(_this: Gd<Self>) -> PackedStringArray {
        [GString::from(";;;")].into()
    }

    #[func(gd_self)]
    fn get_string_delimiters(_this: Gd<Self>) -> PackedStringArray {
        [GString::from("\" \"")].into()
    }

    #[func(gd_self)]
    fn is_using_templates(_this: Gd<Self>) -> bool {
        true
    }

    #[func(gd_self)]
    fn get_built_in_templates(_this: Gd<Self>, class: StringName) -> Array<AnyDictionary> {
        editing::editor().templates(&class.to_string())
    }

    #[func(gd_self)]
    fn make_template(
        _this: Gd<Self>,
        template: GString,
        class: GString,
        base: GString,
    ) -> Option<Gd<Script>> {
        let mut script = TurmericScript::new_gd().upcast::<Script>();
        script.set_source_code(&editing::editor().fill_template(
            &template.to_string(),
            &class.to_string(),
            &base.to_string(),
        ));
        Some(script)
    }

    #[func(gd_self)]
    fn validate(
        _this: Gd<Self>,
        source: GString,
        path: GString,
        _functions: bool,
        _errors: bool,
        _warnings: bool,
        _safe_lines: bool,
    ) -> AnyDictionary {
        validation::validate(&source, &path).upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn validate_path(_this: Gd<Self>, _path: GString) -> GString {
        GString::new()
    }

    #[func(gd_self)]
    fn has_named_classes(_this: Gd<Self>) -> bool {
        false
    }

    #[func(gd_self)]
    fn supports_builtin_mode(_this: Gd<Self>) -> bool {
        true
    }

    #[func(gd_self)]
    fn supports_documentation(_this: Gd<Self>) -> bool {
        true
    }

    #[func(gd_self)]
    fn can_inherit_from_file(_this: Gd<Self>) -> bool {
        true
    }

    #[func(gd_self)]
    fn preferred_file_name_casing(_this: Gd<Self>) -> ScriptNameCasing {
        ScriptNameCasing::SNAKE_CASE
    }

    #[func(gd_self)]
    fn find_function(_this: Gd<Self>, function: GString, code: GString) -> i32 {
        editing::editor()
            .find_function(&function.to_string(), &code.to_string())
            .map_or(-1, |line| line as i32)
    }

    #[func(gd_self)]
    fn can_make_function(_this: Gd<Self>) -> bool {
        true
    }

    #[func(gd_self)]
    fn make_function(
        _this: Gd<Self>,
        _class: GString,
        name: GString,
        arguments: PackedStringArray,
    ) -> GString {
        GString::from(&editing::editor().make_function(&name.to_string(), &arguments))
    }

    #[func(gd_self)]
    fn overrides_external_editor(_this: Gd<Self>) -> bool {
        false
    }

    #[func(gd_self)]
    fn open_in_external_editor(
        _this: Gd<Self>,
        _script: Option<Gd<Script>>,
        _line: i32,
        _column: i32,
    ) -> Error {
        Error::ERR_UNAVAILABLE
    }

    #[func(gd_self)]
    fn complete_code(
        _this: Gd<Self>,
        code: GString,
        path: GString,
        owner: Option<Gd<Object>>,
    ) -> AnyDictionary {
        editing::editor().complete(&code, &path, owner).upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn lookup_code(
        _this: Gd<Self>,
        code: GString,
        _symbol: GString,
        path: GString,
        _owner: Option<Gd<Object>>,
    ) -> AnyDictionary {
        editing::editor().look_up(&code, &path).upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn auto_indent_code(_this: Gd<Self>, code: GString, from_line: i32, to_line: i32) -> GString {
        editing::editor().indent(code, from_line, to_line)
    }

    #[func(gd_self)]
    fn get_public_functions(_this: Gd<Self>) -> Array<AnyDictionary> {
        Array::new()
    }

    #[func(gd_self)]
    fn get_public_constants(_this: Gd<Self>) -> AnyDictionary {
        VarDictionary::new().upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn get_public_annotations(_this: Gd<Self>) -> Array<AnyDictionary> {
        Array::new()
    }

    // The debugger and the profiler.

    #[func(gd_self)]
    fn debug_get_error(_this: Gd<Self>) -> GString {
        stack::error()
    }

    #[func(gd_self)]
    fn debug_get_current_stack_info(_this: Gd<Self>) -> Array<AnyDictionary> {
        stack::frames()
    }

    #[func(gd_self)]
    fn debug_get_stack_level_count(_this: Gd<Self>) -> i32 {
        stack::level_count()
    }

    #[func(gd_self)]
    fn debug_get_stack_level_line(_this: Gd<Self>, level: i32) -> i32 {
        stack::line(level)
    }

    #[func(gd_self)]
    fn debug_get_stack_level_function(_this: Gd<Self>, level: i32) -> GString {
        stack::function(level)
    }

    #[func(gd_self)]
    fn debug_get_stack_level_source(_this: Gd<Self>, level: i32) -> GString {
        stack::source(level)
    }

    #[func(gd_self)]
    fn debug_get_stack_level_locals(
        _this: Gd<Self>,
        level: i32,
        _items: i32,
        _depth: i32,
    ) -> AnyDictionary {
        stack::locals(level).upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn debug_get_stack_level_members(
        _this: Gd<Self>,
        level: i32,
        _items: i32,
        _depth: i32,
    ) -> AnyDictionary {
        stack::members(level).upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn debug_get_globals(_this: Gd<Self>, _items: i32, _depth: i32) -> AnyDictionary {
        stack::globals().upcast_any_dictionary()
    }

    #[func(gd_self)]
    unsafe fn debug_get_stack_level_instance_rawptr(_this: Gd<Self>, level: i32) -> Handle {
        stack::instance(level)
    }

    #[func(gd_self)]
    fn debug_parse_stack_level_expression(
        _this: Gd<Self>,
        _level: i32,
        _text: GString,
        _items: i32,
        _depth: i32,
    ) -> GString {
        GString::new()
    }

    #[func(gd_self)]
    fn profiling_start(_this: Gd<Self>) {
        profiler::start();
    }

    #[func(gd_self)]
    fn profiling_stop(_this: Gd<Self>) {
        profiler::stop();
    }

    #[func(gd_self)]
    fn profiling_set_save_native_calls(_this: Gd<Self>, _enable: bool) {}

    #[func(gd_self)]
    unsafe fn profiling_get_accumulated_data_rawptr(
        _this: Gd<Self>,
        entries: RawPtr<*mut ScriptLanguageExtensionProfilingInfo>,
        room: i32,
    ) -> i32 {
        // SAFETY: this is the engine's array.
        unsafe { write_profile(entries, room, |most| profiler::figures(Period::SinceStart, most)) }
    }

    #[func(gd_self)]
    unsafe fn profiling_get_frame_data_rawptr(
        _this: Gd<Self>,
        entries: RawPtr<*mut ScriptLanguageExtensionProfilingInfo>,
        room: i32,
    ) -> i32 {
        // SAFETY: this is the engine's array.
        unsafe { write_profile(entries, room, |most| profiler::figures(Period::Frame, most)) }
    }
}
