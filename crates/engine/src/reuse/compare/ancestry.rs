//! Tells whether code that is not traced may look into a class, by following its bases through the modules of a
//! trace.

use std::rc::Rc;

use base::path;
use select::outline::{Base, Name, Outline, Statement};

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

/// The classes of one trace.
pub struct Classes<'a> {
    pub trace: &'a Trace,
    pub outlines: &'a [Option<Rc<Outline>>],
}

impl Classes<'_> {
    /// The ancestry of `class`, which is in `outline` of `module`. `links` are the imports of that version.
    pub fn ancestry(
        &self,
        module: usize,
        outline: &Outline,
        links: &[(u32, &str)],
        class: &Statement,
    ) -> Ancestry {
        self.search(module, outline, links, class, 0)
    }

    fn search(
        &self,
        module: usize,
        outline: &Outline,
        links: &[(u32, &str)],
        class: &Statement,
        depth: usize,
    ) -> Ancestry {
        // JavaScript runs no code of a base when a class extends it.
        let is_python = path::extension(&self.trace.modules[module].path) == "py";
        let unknown = if is_python { Ancestry::Registering } else { Ancestry::Calling };
        let Some(bases) = class.bases.as_ref().filter(|_| depth < MAX_DEPTH) else { return unknown };
        let is_other = |it: &&Statement| !std::ptr::eq(*it, class);
        let in_module = |module: usize, name: Name| {
            let outline = self.outlines[module].as_deref()?;
            let classes =
                outline.statements.iter().filter(|it| it.bases.is_some() && it.binds.contains(&name));
            let links = || {
                self.trace.modules[module]
                    .imports
                    .iter()
                    .map(|(line, file)| (*line, &**file))
                    .collect::<Vec<_>>()
            };
            classes.filter(is_other).map(|base| self.search(module, outline, &links(), base, depth + 1)).max()
        };
        let of_base = |base: &Base| match *base {
            Base::Calling => Some(Ancestry::Calling),
            Base::Registering => Some(Ancestry::Registering),
            Base::Own(name) => {
                let definitions =
                    outline.statements.iter().filter(|it| it.binds.contains(&name)).filter(is_other);
                definitions.map(|base| self.search(module, outline, links, base, depth + 1)).max()
            }
            Base::Imported(name, import) => {
                let targets = links.iter().filter(|(line, _)| outline.imports[import].is_on(*line));
                let targets: Vec<_> = targets.filter_map(|(_, file)| self.trace.module(file)).collect();
                let may_be_passed_on = !targets.is_empty() && name != Name::member("default");
                let anywhere = || {
                    (0..self.outlines.len())
                        .filter(|_| may_be_passed_on)
                        .filter_map(|it| in_module(it, name))
                        .max()
                };
                targets.iter().filter_map(|&it| in_module(it, name)).max().or_else(anywhere)
            }
        };
        bases.iter().map(|base| of_base(base).unwrap_or(unknown)).max().unwrap_or(Ancestry::Own)
    }
}
