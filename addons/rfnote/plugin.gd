@tool
extends EditorPlugin
## Registers the note loader and saver for the whole project while the plugin is enabled.
##
## A game knows nothing of editor plugins, so the choice is kept in a project setting that the
## extension reads as it starts, before the first autoload.

const SETTING: String = "rfnote/register_at_startup"


func _enter_tree() -> void:
	_set_active(true)


func _disable_plugin() -> void:
	_set_active(false)


func _set_active(active: bool) -> void:
	NoteRegistration.set_active(active)
	if ProjectSettings.get_setting(SETTING, false) == active:
		return
	ProjectSettings.set_setting(SETTING, true if active else null)
	ProjectSettings.save()
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	if not files.is_scanning():
		files.scan()
