//! Follows the bases of a class and the decorators of a function to their definitions, which tell whether code that
//! is not traced has a hand in them.

use std::rc::Rc;

use base::path;
use select::outline::{Base, Function, Name, Origin, Outline, Role, Statement};

use crate::reuse::trace::Trace;

/// More bases in a row than this are taken for a circle.
const MAX_DEPTH: usize = 24;

/// Where the bases of a class come from. The widest is last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ancestry {
    /// Only the project, so any use of a member shows as a mention.
    Own,
    /// See [`Base::Calling`].
    Calling,
    /// See [`Base::Registering`].
    Registering,
}

/// One version of a module.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub module: usize,
    pub outline: &'a Outline,
    /// The code that it loads, each with the line that says so.
    pub imports: &'a [(u32, String)],
}

/// The definitions in the modules of one trace.
#[derive(Clone, Copy)]
pub struct Definitions<'a> {
    pub trace: &'a Trace,
    pub outlines: &'a [Option<Rc<Outline>>],
}

impl<'a> Definitions<'a> {
    /// `module` as it was in the trace.
    pub fn file(self, module: usize) -> Option<File<'a>> {
        Some(File {
            module,
            outline: self.outlines[module].as_deref()?,
            imports: &self.trace.modules[module].imports,
        })
    }

    /// The ancestry of `class`, which is in `file`.
    pub fn ancestry(self, file: File<'a>, class: &Statement) -> Ancestry {
        self.ancestry_at(file, class, 0)
    }

    fn ancestry_at(self, file: File<'a>, class: &Statement, depth: usize) -> Ancestry {
        // JavaScript runs no code of a base when a class extends it.
        let is_python = path::extension(&self.trace.modules[file.module].path) == "py";
        let unknown = if is_python { Ancestry::Registering } else { Ancestry::Calling };
        let Some(bases) = class.bases.as_ref().filter(|_| depth < MAX_DEPTH) else { return unknown };
        let of_base = |base: &Base| match *base {
            Base::Calling => Some(Ancestry::Calling),
            Base::Registering => Some(Ancestry::Registering),
            Base::Named(origin) => {
                let others =
                    self.find(file, origin).into_iter().filter(|(_, base)| !std::ptr::eq(*base, class));
                others.map(|(file, base)| self.ancestry_at(file, base, depth + 1)).max()
            }
        };
        bases.iter().map(|base| of_base(base).unwrap_or(unknown)).max().unwrap_or(Ancestry::Own)
    }

    /// Whether `decorator` is a pure function of the project, and one that `is_unchanged` accepts by its number.
    pub fn is_pure(self, file: File<'a>, decorator: Origin, is_unchanged: impl Fn(usize) -> bool) -> bool {
        // Functions are numbered by the trace's outlines, so one of the same file is looked up there.
        let home = if decorator.import.is_some() { Some(file) } else { self.file(file.module) };
        let found = home.map(|file| self.find(file, decorator));
        let is_pure = |(file, head): &(File, &Statement)| {
            let (functions, first) = (&file.outline.functions[head.functions.clone()], head.functions.start);
            let is_bare = head.role < Role::Setting && head.decorators.is_empty();
            let is_whole =
                |it: &Function| it.is_pure && it.end == head.functions.end && it.code.line == head.code.line;
            is_bare
                && functions.first().is_some_and(is_whole)
                && is_unchanged(self.trace.modules[file.module].first_function + first)
        };
        found.is_some_and(|found| !found.is_empty() && found.iter().all(is_pure))
    }

    /// The statements that may define what `origin` names in `file`.
    fn find(self, file: File<'a>, Origin { name, import }: Origin) -> Vec<(File<'a>, &'a Statement)> {
        let defined_in = |file: File<'a>| {
            let is_definition = move |it: &&Statement| it.binds.contains(&name) && !it.is_alias();
            file.outline.statements.iter().filter(is_definition).map(move |it| (file, it))
        };
        let Some(import) = import else { return defined_in(file).collect() };
        let targets = file.imports.iter().filter(|(line, _)| file.outline.imports[import].is_on(*line));
        let targets: Vec<_> =
            targets.filter_map(|(_, target)| self.file(self.trace.module(target)?)).collect();
        let at_top = |file| defined_in(file).filter(|(_, it)| it.holder.is_none());
        let found: Vec<_> = targets.iter().copied().flat_map(at_top).collect();
        if !found.is_empty() || targets.is_empty() || name == Name::ANY_DEFAULT {
            return found;
        }
        // The target only passes it on.
        (0..self.outlines.len()).filter_map(|module| self.file(module)).flat_map(at_top).collect()
    }
}
