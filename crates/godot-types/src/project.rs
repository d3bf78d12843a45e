//! Questions about the project around a script. They travel as data through the compiler, which
//! knows nothing of projects, to the [`Sources`] of the compilation.

use std::any::Any;

use easy_ext::ext;
use turmeric_compiler::Sources;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::stack::Caller;
use turmeric_engine_api::{Project, ProjectClass};

/// One method of [`Project`], with its arguments.
enum Question {
    Class(String),
    Autoload(String),
    Resource(String),
    Names,
    Members(String),
    Constant(String, String),
}

enum Answer {
    Nothing,
    Class(ProjectClass),
    Names(Vec<String>),
    Constant(i64),
}

struct Inquiry {
    question: Question,
    answer: Answer,
}

/// The body of `Sources::answer` for sources that lie in a project. Others stand for an empty one.
pub fn answer(project: &dyn Project, question: &mut dyn Any) {
    let Some(Inquiry { question, answer }) = question.downcast_mut() else { return };
    let found = match question {
        Question::Class(name) => project.class(name).map(Answer::Class),
        Question::Autoload(name) => project.autoload(name).map(Answer::Class),
        Question::Resource(path) => project.resource(path).map(Answer::Class),
        Question::Names => Some(Answer::Names(project.names())),
        Question::Members(class) => Some(Answer::Names(project.members(class))),
        Question::Constant(class, name) => project.constant(class, name).map(Answer::Constant),
    };
    *answer = found.unwrap_or(Answer::Nothing);
}

/// A project, as some sources tell of it. Its methods are those of [`Project`].
pub struct AskedProject<'a>(Asked<'a>);

enum Asked<'a> {
    Directly(&'a dyn Sources),
    /// From the compiler's stack.
    Through(Caller<'a>),
}

#[ext(ProjectExt)]
pub(crate) impl Checker<'_> {
    fn project(&self) -> AskedProject<'_> {
        AskedProject(Asked::Through(self.caller))
    }
}

impl<'a> AskedProject<'a> {
    pub fn of(sources: &'a dyn Sources) -> Self {
        Self(Asked::Directly(sources))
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

    pub fn constant(&self, class: &str, name: &str) -> Option<i64> {
        let answer = self.ask(Question::Constant(class.into(), name.into()));
        if let Answer::Constant(value) = answer { Some(value) } else { None }
    }

    fn ask(&self, question: Question) -> Answer {
        let mut inquiry = Inquiry { question, answer: Answer::Nothing };
        match self.0 {
            Asked::Directly(sources) => sources.answer(&mut inquiry),
            Asked::Through(caller) => caller.ask(&mut inquiry),
        }
        inquiry.answer
    }
}

impl Answer {
    fn class(self) -> Option<ProjectClass> {
        if let Self::Class(class) = self { Some(class) } else { None }
    }

    fn names(self) -> Vec<String> {
        if let Self::Names(names) = self { names } else { vec![] }
    }
}
