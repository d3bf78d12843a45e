//! Questions about the project around a script. They travel as data through the compiler, which
//! knows nothing of projects, to the [`Sources`] of the compilation. Each answer is recorded with
//! the modules that asked, which are read again when it changes.

use std::any::Any;
use std::cell::RefCell;

use easy_ext::ext;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_compiler::Sources;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::stack::Caller;
use turmeric_compiler::world::ModuleId;
use turmeric_engine_api::{Api, Project, ProjectClass, api};
use turmeric_syntax::Name;

use crate::prelude::*;

/// One method of [`Project`], with its arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Version,
    Class(Name),
    Autoload(Name),
    Resource(Name),
    Names,
    Members(Name),
    Singleton(Name),
    Constant(Name, Name),
}

#[derive(Clone, PartialEq)]
enum Answer {
    Nothing,
    Yes,
    Api(Described),
    Class(ProjectClass),
    Names(Vec<String>),
    Constant(i64),
}

#[derive(Clone, Copy)]
struct Described(&'static Api);

impl PartialEq for Described {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

/// The answers that modules rest on.
#[derive(Default)]
pub(crate) struct Answers {
    given: FxHashMap<Question, Given>,
    asked: FxHashMap<ModuleId, Vec<Question>>,
    /// Counts the compilations. A question is put to the project once in each.
    compilation: u32,
    /// The modules that rest on an answer which has changed.
    outdated: FxHashSet<ModuleId>,
}

struct Given {
    answer: Answer,
    compilation: u32,
    askers: FxHashSet<ModuleId>,
}

impl Answers {
    pub fn begin_compilation(&mut self) {
        self.compilation += 1;
    }

    pub fn forget(&mut self, module: ModuleId) {
        self.outdated.remove(&module);
        for question in self.asked.remove(&module).into_iter().flatten() {
            let given = self.given.get_mut(&question);
            if given.is_some_and(|it| it.askers.remove(&module) && it.askers.is_empty()) {
                self.given.remove(&question);
            }
        }
    }

    fn current(&mut self, question: Question, caller: Caller) -> &mut Given {
        let compilation = self.compilation;
        let ask = || Inquiry::put(question, |inquiry| caller.ask(inquiry));
        let first = || Given { answer: ask(), compilation, askers: FxHashSet::default() };
        let given = self.given.entry(question).or_insert_with(first);
        if std::mem::replace(&mut given.compilation, compilation) != compilation {
            let answer = ask();
            if answer != given.answer {
                self.outdated.extend(&given.askers);
                given.answer = answer;
            }
        }
        given
    }

    fn give(&mut self, question: Question, asker: ModuleId, caller: Caller) -> Answer {
        let given = self.current(question, caller);
        let answer = given.answer.clone();
        if asker != ModuleId::LIBRARY && given.askers.insert(asker) {
            self.asked.entry(asker).or_default().push(question);
        }
        answer
    }
}

struct Inquiry {
    question: Question,
    answer: Answer,
}

impl Inquiry {
    fn put(question: Question, send: impl FnOnce(&mut Self)) -> Answer {
        let mut inquiry = Self { question, answer: Answer::Nothing };
        send(&mut inquiry);
        inquiry.answer
    }
}

/// The body of `Sources::answer` for sources that lie in a project. Others stand for an empty one.
pub fn answer(project: &dyn Project, question: &mut dyn Any) {
    let Some(Inquiry { question, answer }) = question.downcast_mut() else { return };
    let found = match question {
        Question::Version => Some(Answer::Api(Described(project.api()))),
        Question::Class(name) => project.class(name).map(Answer::Class),
        Question::Autoload(name) => project.autoload(name).map(Answer::Class),
        Question::Resource(path) => project.resource(path).map(Answer::Class),
        Question::Names => Some(Answer::Names(project.names())),
        Question::Members(class) => Some(Answer::Names(project.members(class))),
        Question::Singleton(class) => project.has_singleton(class).then_some(Answer::Yes),
        Question::Constant(class, name) => project.constant(class, name).map(Answer::Constant),
    };
    *answer = found.unwrap_or(Answer::Nothing);
}

/// A project, as some sources tell of it. Its methods are those of [`Project`].
pub struct AskedProject<'a>(Asked<'a>);

enum Asked<'a> {
    Directly(&'a dyn Sources),
    /// From the compiler's stack, for a module that comes to rest on the answers.
    Through(Caller<'a>, &'a RefCell<Answers>, ModuleId),
}

#[ext(ProjectExt)]
pub(crate) impl Checker<'_> {
    fn project(&self) -> AskedProject<'_> {
        AskedProject(Asked::Through(self.caller, &self.world.engine().answers, self.world.reader()))
    }

    /// The API of the project's engine. Types are made from it, so it is the same for good.
    fn api(&self) -> &'static Api {
        let ask = || Inquiry::put(Question::Version, |inquiry| self.caller.ask(inquiry)).api();
        self.world.engine().api.get_or_init(ask)
    }

    /// Puts these modules' questions again, and gives all modules that rest on an outdated answer.
    fn with_outdated_answers(&mut self, modules: &[ModuleId]) -> Vec<ModuleId> {
        let answers = self.world.engine_mut().answers.get_mut();
        let asked = std::mem::take(&mut answers.asked);
        for &question in modules.iter().filter_map(|module| asked.get(module)).flatten() {
            answers.current(question, self.caller);
        }
        answers.asked = asked;
        answers.outdated.iter().copied().collect()
    }
}

impl<'a> AskedProject<'a> {
    pub fn of(sources: &'a dyn Sources) -> Self {
        Self(Asked::Directly(sources))
    }

    pub fn api(&self) -> &'static Api {
        self.ask(Question::Version).api()
    }

    pub fn class(&self, name: &str) -> Option<ProjectClass> {
        self.ask(Question::Class(name.into())).class()
    }

    pub fn autoload(&self, name: &str) -> Option<ProjectClass> {
        self.ask(Question::Autoload(name.into())).class()
    }

    pub fn resource(&self, path: &str) -> Option<ProjectClass> {
        self.ask(Question::Resource(path.into())).class()
    }

    pub fn names(&self) -> Vec<String> {
        self.ask(Question::Names).names()
    }

    pub fn members(&self, class: &str) -> Vec<String> {
        self.ask(Question::Members(class.into())).names()
    }

    pub fn has_singleton(&self, class: &str) -> bool {
        self.ask(Question::Singleton(class.into())) == Answer::Yes
    }

    pub fn constant(&self, class: &str, name: &str) -> Option<i64> {
        let answer = self.ask(Question::Constant(class.into(), name.into()));
        if let Answer::Constant(value) = answer { Some(value) } else { None }
    }

    fn ask(&self, question: Question) -> Answer {
        match self.0 {
            Asked::Directly(sources) => Inquiry::put(question, |inquiry| sources.answer(inquiry)),
            // The list of all names serves only to suggest one.
            Asked::Through(caller, ..) if question == Question::Names => {
                Inquiry::put(question, |inquiry| caller.ask(inquiry))
            }
            Asked::Through(caller, answers, asker) => {
                answers.borrow_mut().give(question, asker, caller)
            }
        }
    }
}

impl Answer {
    fn api(self) -> &'static Api {
        if let Self::Api(Described(api)) = self { api } else { Api::of(api::NEWEST) }
    }

    fn class(self) -> Option<ProjectClass> {
        if let Self::Class(class) = self { Some(class) } else { None }
    }

    fn names(self) -> Vec<String> {
        if let Self::Names(names) = self { names } else { vec![] }
    }
}
