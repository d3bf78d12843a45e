//! The documents that the client has open, and a compiler for each project that they are in.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use gen_lsp_types::{self as lsp, Uri};
use tempfile::TempDir;
use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_godot_types::Godot;
use turmeric_ide::{Document, Location};
use turmeric_survey::Survey;
use turmeric_syntax::SourceFile;
use url::Url;

use super::positions::Lines;
use crate::files;
use crate::project::{self, Disk};

/// The folder of a project, or nothing for the files that are in none.
type Root = Option<PathBuf>;

#[derive(Default)]
pub struct Workspace {
    open: HashMap<Uri, Buffer>,
    projects: HashMap<Root, Project>,
    /// The documents whose diagnostics are out of date, the most urgent last.
    unchecked: Vec<Uri>,
    /// Copies of the library files that the client has been sent to.
    library: Option<TempDir>,
}

struct Project {
    disk: Disk,
    survey: Survey,
    compiler: Compiler,
}

/// A text, under the path that its project's compiler knows it by.
#[derive(Clone)]
pub struct Buffer {
    root: Root,
    pub file: Arc<SourceFile>,
    pub version: Option<i32>,
    /// The address of a text that is no file, such as an old revision of one. It sees its project,
    /// but nothing sees it.
    pub view: Option<Uri>,
}

impl Buffer {
    pub fn lines(&self) -> Lines<'_> {
        Lines::new(&self.file.text)
    }
}

fn new_compiler() -> Compiler {
    Compiler::new(Options { platform: &Godot, debug: false })
}

impl Workspace {
    pub fn open(&mut self, document: lsp::TextDocumentItem) {
        let url = Url::parse(&document.uri.0).ok();
        let file = url.as_ref().and_then(|url| url.to_file_path().ok());
        let is_file = file.is_some() && url.is_some_and(|url| url.scheme() == "file");
        let view = (!is_file).then(|| document.uri.clone());
        let root = file.as_deref().and_then(project::root_of);
        let path =
            file.map_or(document.uri.0.clone(), |file| self.project(&root).disk.path_of(&file));
        let file = Arc::new(SourceFile::new(&path, document.text));
        self.reread_disk();
        self.store(document.uri, Buffer { root, file, version: Some(document.version), view });
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        use lsp::TextDocumentContentChangeEvent::*;
        let uri = params.text_document.text_document_identifier.uri;
        let Some(mut buffer) = self.open.get(&uri).cloned() else { return };
        for change in params.content_changes {
            let old = &buffer.file;
            let text = match change {
                TextDocumentContentChangeWholeDocument(change) => change.text,
                TextDocumentContentChangePartial(change) => {
                    let lines = buffer.lines();
                    let [start, end] =
                        [change.range.start, change.range.end].map(|at| lines.offset(at));
                    [&old.text[..start], &change.text, &old.text[end.max(start)..]].concat()
                }
            };
            buffer.file = Arc::new(SourceFile::new(&old.path, text));
        }
        self.store(uri, Buffer { version: Some(params.text_document.version), ..buffer });
    }

    pub fn close(&mut self, uri: Uri) {
        if let Some(buffer) = self.open.remove(&uri) {
            self.set_unsaved(&buffer, None);
            self.unchecked.push(uri);
        }
    }

    fn store(&mut self, uri: Uri, buffer: Buffer) {
        self.set_unsaved(&buffer, Some(buffer.file.text.to_string()));
        self.unchecked.retain(|other| *other != uri);
        self.unchecked.push(uri.clone());
        self.open.insert(uri, buffer);
    }

    fn set_unsaved(&mut self, buffer: &Buffer, text: Option<String>) {
        if buffer.view.is_some() {
            return;
        }
        let Project { disk, survey, compiler } = self.project(&buffer.root);
        survey.set_unsaved(&buffer.file.path, text.as_deref());
        disk.set_unsaved(&buffer.file.path, text);
        compiler.invalidate(&buffer.file.path);
        self.recheck_all();
    }

    fn recheck_all(&mut self) {
        let others: Vec<Uri> =
            self.open.keys().filter(|uri| !self.unchecked.contains(uri)).cloned().collect();
        self.unchecked.splice(..0, others);
    }

    /// Forgets all that was read from disk, where other programs change files too.
    pub fn reread_disk(&mut self) {
        for Project { disk, survey, .. } in self.projects.values_mut() {
            disk.rescan();
            survey.refresh();
        }
        self.restart_compilers();
        self.recheck_all();
    }

    /// As [`Self::reread_disk`], if anything that was read seems to have changed. Clients need not
    /// report what other programs do.
    pub fn notice_changes(&mut self) {
        if self.projects.values_mut().any(|it| it.disk.has_changed() || it.survey.refresh()) {
            self.reread_disk();
        }
    }

    pub fn restart_compilers(&mut self) {
        self.projects.values_mut().for_each(|project| project.compiler = new_compiler());
    }

    pub fn next_unchecked(&mut self) -> Option<Uri> {
        self.unchecked.pop()
    }

    fn project(&mut self, root: &Root) -> &mut Project {
        self.projects.entry(root.clone()).or_insert_with(|| Project {
            disk: Disk::new(root.clone()),
            survey: Survey::new(root.clone()),
            compiler: new_compiler(),
        })
    }

    pub fn buffer(&self, uri: &Uri) -> Result<Buffer> {
        self.open.get(uri).cloned().with_context(|| format!("`{}` is not open", uri.0))
    }

    /// Whether this is one of the copies made by [`Self::locate`], which only the library may say.
    pub fn is_library(&self, buffer: &Buffer) -> bool {
        self.library
            .as_ref()
            .is_some_and(|folder| Path::new(&*buffer.file.path).starts_with(folder))
    }

    pub fn document<'a>(&'a mut self, buffer: &'a Buffer) -> Document<'a> {
        let Project { disk, survey, compiler } = self.project(&buffer.root);
        Document {
            compiler,
            survey,
            sources: disk,
            path: &buffer.file.path,
            text: &buffer.file.text,
        }
    }

    /// The files that could refer to something that `buffer` can: its project's, or else its folder's.
    pub fn neighbours(&mut self, buffer: &Buffer, definition: &Location) -> Vec<Buffer> {
        let open =
            self.open.values().filter(|other| other.root == buffer.root && other.view.is_none());
        let mut paths: BTreeSet<String> = open.map(|other| other.file.path.to_string()).collect();
        paths.extend((!definition.is_library()).then(|| definition.file.path.to_string()));
        let known = paths.clone();
        let disk = &self.project(&buffer.root).disk;
        let folder = Path::new(&*buffer.file.path).parent().filter(|_| buffer.root.is_none());
        let siblings = folder
            .into_iter()
            .flat_map(Path::read_dir)
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        paths.extend(
            disk.files()
                .chain(siblings)
                .filter(|file| files::is_turmeric(file))
                .map(|file| disk.path_of(&file)),
        );
        // Links can give a file several paths, and it must not be edited once for each.
        let real = |path: &String| disk.file_at(path).canonicalize().ok();
        let mut taken: HashSet<PathBuf> = known.iter().filter_map(real).collect();
        paths.retain(|path| {
            known.contains(path) || real(path).is_none_or(|file| taken.insert(file))
        });
        let read = |path: &String| {
            let file = Arc::new(SourceFile::new(path, disk.read(path).ok()?));
            Some(Buffer { root: buffer.root.clone(), file, version: None, view: None })
        };
        paths.iter().filter_map(read).collect()
    }

    /// Where a scene or a resource of `from`'s project names a member of a script.
    pub fn saved_use(
        &mut self,
        from: &Buffer,
        script: &str,
        member: &str,
    ) -> Option<(String, usize)> {
        self.project(&from.root).disk.saved_use(script, member)
    }

    /// A place that the compiler of `from` named, as the client can open it.
    pub fn locate(&mut self, from: &Buffer, place: &Location) -> Result<lsp::Location> {
        let (path, text) = (place.file.path, &place.file.text);
        let view = from.view.as_ref().filter(|_| from.file.path == path && from.file.text == *text);
        // Clients compare URIs as text, so an open document keeps the spelling that it came with.
        let is_meant =
            |open: &Buffer| open.view.is_none() && open.root == from.root && open.file.path == path;
        let open = self.open.iter().find_map(|(uri, open)| is_meant(open).then_some(uri));
        if let Some(uri) = view.or(open) {
            return Ok(lsp::Location {
                uri: uri.clone(),
                range: Lines::new(text).range(&place.range),
            });
        }
        let range = Lines::on_disk(text).range(&place.range);
        let file = match place.is_library() {
            true => self.copy_of_library_file(&place.file)?,
            false => self.project(&from.root).disk.file_at(&path),
        };
        let url =
            Url::from_file_path(&file).ok().with_context(|| format!("`{path}` is not a file"))?;
        Ok(lsp::Location { uri: Uri(url.into()), range })
    }

    fn copy_of_library_file(&mut self, source: &SourceFile) -> Result<PathBuf> {
        let folder = match &mut self.library {
            Some(folder) => folder,
            empty => empty.insert(TempDir::with_prefix("gdtur-")?),
        };
        let copy = folder.path().join(&*source.path);
        std::fs::create_dir_all(copy.parent().unwrap_or(folder.path()))?;
        std::fs::write(&copy, &*source.text)?;
        Ok(copy)
    }
}
