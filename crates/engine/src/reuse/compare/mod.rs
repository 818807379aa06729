//! Finds what differs between the code of a trace and that of another version, and which of the trace's works
//! are touched by it. Start at [`Comparison::new`].
//!
//! `edit` compares two outlines of one file, and `loads` compares what they import. `spread` follows the changed
//! names through the statements that mention them, and `ancestry` tells it who may look into a class.

mod ancestry;
mod edit;
mod loads;
mod spread;

use std::cell::OnceCell;
use std::rc::Rc;

use base::git::Tree;
use foldhash::{HashMap, HashSet};
use select::outline::{Name, Outline, Role};
use select::scan::Detail;
use select::{Access, Footprints};
use serde::Serialize;

use super::outlines::Outlines;
use super::trace::{Trace, Work};
use super::used::Fingerprints;

/// The change that makes a pass stale.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cause {
    /// The changed file, if one can be named.
    pub file: Option<String>,
    /// What changed, in a few words that name the file.
    pub text: String,
}

impl Cause {
    pub(super) fn new(file: Option<&str>, text: String) -> Rc<Self> {
        Rc::new(Self { file: file.map(String::from), text })
    }
}

/// The version of the project that traces are compared with.
pub struct Version<'a> {
    pub tree: &'a Tree,
    pub footprints: &'a Footprints<'a>,
    pub outlines: Outlines<'a>,
    pub fingerprints: Fingerprints<'a>,
}

/// How much of what a name stands for has changed. Each includes the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// A member or a type, which only code that reflects can see without naming it.
    Detail,
    /// One of a module's exports.
    Contents,
    Value,
    /// The name is gone, so a statement that needs it fails.
    Removed,
}

/// What a change means for some code that ran.
#[derive(Clone, Default)]
pub struct Exposure {
    certain: Option<Rc<Cause>>,
    /// A change that counts if any of the code reflects.
    if_reflective: Option<Rc<Cause>>,
    is_reflective: bool,
}

impl Exposure {
    pub fn add(&mut self, other: &Self) {
        if self.certain.is_none() {
            self.certain.clone_from(&other.certain);
        }
        if self.if_reflective.is_none() {
            self.if_reflective.clone_from(&other.if_reflective);
        }
        self.is_reflective |= other.is_reflective;
    }

    /// The change that makes the code stale, if there is one.
    pub fn cause(&self) -> Option<&Rc<Cause>> {
        self.certain.as_ref().or(self.if_reflective.as_ref().filter(|_| self.is_reflective))
    }
}

/// What has changed in the code of one trace. Modules and functions go by their numbers in it.
#[derive(Default)]
struct Changes {
    /// The functions that run differently.
    functions: HashMap<usize, Rc<Cause>>,
    /// The changed names. A local one comes with its module.
    names: HashMap<(Option<usize>, Name), (Level, Rc<Cause>)>,
    /// The modules whose change counts for every test that loads them.
    effects: HashMap<usize, Rc<Cause>>,
    /// The modules that may no longer load.
    touched: HashSet<usize>,
    /// The modules in which any statement may mean something else.
    altered: HashSet<usize>,
}

impl Changes {
    fn name(&self, module: usize, name: Name) -> Option<&(Level, Rc<Cause>)> {
        self.names.get(&(name.is_local().then_some(module), name))
    }

    /// Notes that `name` has changed, and returns whether that is news.
    fn raise(&mut self, module: usize, name: Name, level: Level, cause: &Rc<Cause>) -> bool {
        let is_news = self.name(module, name).is_none_or(|(known, _)| *known < level);
        if is_news {
            self.names.insert((name.is_local().then_some(module), name), (level, Rc::clone(cause)));
        }
        is_news
    }

    fn add_functions(&mut self, functions: impl IntoIterator<Item = usize>, cause: &Rc<Cause>) {
        functions
            .into_iter()
            .for_each(|function| _ = self.functions.entry(function).or_insert_with(|| Rc::clone(cause)));
    }

    fn add_effect(&mut self, module: usize, cause: &Rc<Cause>) {
        self.effects.entry(module).or_insert_with(|| Rc::clone(cause));
    }
}

/// One trace, with all that has changed since it was recorded.
pub struct Comparison {
    pub trace: Rc<Trace>,
    changes: Changes,
    /// The outline of each module as it was. They are only read if a name has changed.
    outlines: Vec<Option<Rc<Outline>>>,
    /// The exposure of each function. It is empty if none has any.
    of_functions: Vec<Exposure>,
    of_inputs: Vec<OnceCell<Option<Rc<Cause>>>>,
    of_works: Vec<OnceCell<Exposure>>,
}

impl Comparison {
    /// Compares `trace` with `version`, for tests that see this much `detail`.
    pub fn new(trace: Rc<Trace>, version: &Version, detail: Detail) -> Self {
        let mut changes = Changes::default();
        let edits: Vec<_> = (0..trace.modules.len())
            .flat_map(|module| edit::compare(&trace, module, version, detail, &mut changes))
            .collect();
        let needs_names = !edits.is_empty() || (trace.is_shared && !changes.functions.is_empty());
        let entries: Vec<_> =
            trace.modules.iter().filter(|_| needs_names).map(super::trace::Module::entry).collect();
        let outlines = version.outlines.of_all(&entries);
        if !edits.is_empty() {
            spread::spread(&trace, &outlines, &edits, version, &mut changes);
        }
        let of_inputs = vec![OnceCell::new(); trace.inputs.len()];
        let mut comparison =
            Self { trace, changes, outlines, of_functions: Vec::new(), of_inputs, of_works: Vec::new() };
        comparison.expose();
        while comparison.recall(version) {
            comparison.expose();
        }
        comparison
    }

    /// Works out what the changes mean for each function.
    fn expose(&mut self) {
        let Self { trace, changes, outlines, of_functions, .. } = self;
        of_functions.clear();
        for (module, outline) in outlines.iter().enumerate().filter(|_| !changes.names.is_empty()) {
            of_functions.resize(trace.modules[module].first_function, Exposure::default());
            for code in outline.iter().flat_map(|outline| &outline.functions).map(|function| &function.code) {
                let mut exposure = Exposure { is_reflective: code.is_reflective, ..Exposure::default() };
                if let Some((level, cause)) = spread::level_in(code, module, changes) {
                    let user = if code.label.is_empty() { &trace.modules[module].path } else { &code.label };
                    let cause =
                        Some(Cause::new(cause.file.as_deref(), format!("{}, through {user}", cause.text)));
                    *(if level == Level::Detail {
                        &mut exposure.if_reflective
                    } else {
                        &mut exposure.certain
                    }) = cause;
                }
                of_functions.push(exposure);
            }
        }
        for (&function, cause) in &changes.functions {
            of_functions.resize(of_functions.len().max(function + 1), Exposure::default());
            of_functions[function].certain = Some(Rc::clone(cause));
        }
        self.of_works = vec![OnceCell::new(); self.trace.works.len()];
    }

    /// Counts a function as changed if the work that it remembers has. Returns whether any did so anew.
    fn recall(&mut self, version: &Version) -> bool {
        let is_new = |function| !self.changes.functions.contains_key(function);
        let stale = self.trace.remembered.iter().filter_map(|(function, work)| {
            let cause = self.work(*work, version).cause()?;
            Some((*function, Rc::clone(cause), is_new(function)))
        });
        let stale: Vec<_> = stale.collect();
        if !stale.is_empty() && self.outlines.is_empty() {
            self.outlines = version
                .outlines
                .of_all(&self.trace.modules.iter().map(super::trace::Module::entry).collect::<Vec<_>>());
        }
        let mut is_news = false;
        for (function, cause, is_new) in &stale {
            let module = self.trace.module_of(*function);
            let own = function - self.trace.modules[module].first_function;
            let Some(outline) = &self.outlines[module] else {
                self.changes.add_effect(module, cause);
                continue;
            };
            let keeper = &outline.functions[own].code.label;
            let cause =
                &Cause::new(cause.file.as_deref(), format!("{}, which {keeper} remembers", cause.text));
            self.changes.add_functions([*function], cause);
            is_news |= is_new;
            // A cache in native code answers without entering the function.
            let heads = outline
                .statements
                .iter()
                .filter(|it| it.functions.contains(&own) && outline.is_outermost(it, own));
            for &name in heads.flat_map(|head| &head.binds).chain(&outline.functions[own].writes) {
                is_news |= self.changes.raise(module, name, Level::Value, cause);
            }
        }
        let any = self
            .changes
            .functions
            .values()
            .chain(self.changes.names.values().map(|(_, cause)| cause))
            .next()
            .cloned();
        if let Some(cause) = any.filter(|_| self.trace.is_shared) {
            for (module, outline) in self.outlines.iter().enumerate() {
                let caches = outline.iter().flat_map(|it| &it.statements).filter(|it| it.role == Role::Cache);
                for &name in caches.flat_map(|cache| &cache.binds) {
                    is_news |= self.changes.raise(module, name, Level::Value, &cause);
                }
            }
        }
        is_news
    }

    /// What the changes mean for the work with this number.
    pub fn work(&self, work: usize, version: &Version) -> &Exposure {
        self.of_works[work].get_or_init(|| {
            let Work { functions, inputs, is_opaque, has_gap, .. } = &self.trace.works[work];
            let mut exposure = Exposure::default();
            if !self.of_functions.is_empty() {
                functions
                    .iter()
                    .filter_map(|function| self.of_functions.get(function))
                    .for_each(|it| exposure.add(it));
            }
            for input in inputs.iter() {
                // A template names members that no code does.
                let is_reflective = self.trace.inputs[input].access == Access::Read;
                exposure.add(&Exposure {
                    certain: self.input(input, version),
                    if_reflective: None,
                    is_reflective,
                });
            }
            let any_name = self.changes.names.get(&(None, Name::ANY_MODULE)).filter(|_| *is_opaque);
            let gap = has_gap.then(|| Cause::new(None, "some work that it shares was not recorded".into()));
            exposure.certain = exposure.certain.or(any_name.map(|(_, cause)| Rc::clone(cause))).or(gap);
            exposure
        })
    }

    fn input(&self, input: usize, version: &Version) -> Option<Rc<Cause>> {
        let cause = || {
            let input =
                Some(&self.trace.inputs[input]).filter(|input| version.fingerprints.has_changed(input))?;
            Some(Cause::new(Some(&input.path), input.describe()))
        };
        self.of_inputs[input].get_or_init(cause).clone()
    }

    /// What the changes mean for whoever loads `module`.
    pub fn loading(&self, module: usize) -> Exposure {
        let statements =
            self.outlines.get(module).into_iter().flatten().flat_map(|outline| &outline.statements);
        let is_reflective =
            !self.changes.names.is_empty() && statements.into_iter().any(|it| it.code.is_reflective);
        let path = &self.trace.modules[module].path;
        let effect = self.changes.effects.get(&module).map(|cause| match &cause.file {
            Some(file) if file != path => {
                Cause::new(Some(file), format!("{}, through loading {path}", cause.text))
            }
            _ => Rc::clone(cause),
        });
        Exposure { certain: effect, if_reflective: None, is_reflective }
    }

    /// The modules that may no longer load, though no test need have used what changed in them.
    pub fn touched(&self) -> &HashSet<usize> {
        &self.changes.touched
    }

    /// Whether a runner may find other cases in the test file `path` now.
    pub fn is_altered(&self, path: &str) -> bool {
        self.trace.module(path).is_none_or(|module| self.changes.altered.contains(&module))
    }
}
