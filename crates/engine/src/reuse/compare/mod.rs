//! Finds what differs between the code of a trace and that of another version, and which of the trace's works
//! are touched by it. Start at [`Comparison::new`].
//!
//! `edit` compares two outlines of one file, and `loads` compares what they import. `spread` follows the changed
//! names through the statements that mention them, with `definitions` for their bases and decorators,
//! and `exports` for the way from one module to the next. All of them add to the `changes`.

mod changes;
mod definitions;
mod edit;
mod exports;
mod loads;
mod spread;

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashSet;
use select::Access;
use select::graph::Kind;
use select::outline::{self, Outline, Role};
use select::scan::Detail;

use super::trace::{Module, Trace, Work};
pub use changes::{Cause, Version};
use changes::{Changes, Level};
use definitions::Definitions;

/// What a change means for some code that ran.
#[derive(Clone, Default)]
pub struct Exposure {
    certain: Option<Rc<Cause>>,
    /// A change that counts if any of the code reflects.
    if_reflective: Option<Rc<Cause>>,
    /// What reflects in it, if anything does.
    reflector: Option<Rc<str>>,
}

impl Exposure {
    pub fn add(&mut self, other: &Self) {
        if self.certain.is_none() {
            self.certain.clone_from(&other.certain);
        }
        if self.if_reflective.is_none() {
            self.if_reflective.clone_from(&other.if_reflective);
        }
        if self.reflector.is_none() {
            self.reflector.clone_from(&other.reflector);
        }
    }

    /// The exposure of other code to this, which ran before any test. Its reflection saw only what it mentioned,
    /// but a test may reflect on what it made.
    pub fn as_earlier(&self) -> Self {
        Self { certain: self.cause(), if_reflective: self.if_reflective.clone(), reflector: None }
    }

    /// The change that makes the code stale, if there is one.
    pub fn cause(&self) -> Option<Rc<Cause>> {
        let seen = || {
            Some(
                self.if_reflective
                    .as_ref()?
                    .with(&format!("which {} may look into", self.reflector.as_ref()?)),
            )
        };
        self.certain.clone().or_else(seen)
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
    of_inputs: Vec<OnceCell<Exposure>>,
    of_works: Vec<OnceCell<Exposure>>,
}

impl Comparison {
    /// Compares `trace` with `version`, for tests that see this much `detail`.
    pub fn new(trace: Rc<Trace>, version: &Version, detail: Detail) -> Self {
        let is_product = |module: &Module| version.footprints.kind(&module.path) == Some(Kind::Source);
        let mut changes = Changes::new(trace.modules.iter().map(is_product).collect());
        let edits: Vec<_> = (0..trace.modules.len())
            .flat_map(|module| edit::compare(&trace, module, version, detail, &mut changes))
            .collect();
        let needs_names = !edits.is_empty() || (trace.is_shared && !changes.functions.is_empty());
        let entries: Vec<_> = trace.modules.iter().filter(|_| needs_names).map(Module::entry).collect();
        let outlines = version.outlines.of_all(&entries);
        if !edits.is_empty() {
            spread::spread(
                Definitions { trace: &trace, outlines: &outlines },
                &edits,
                version.footprints,
                &mut changes,
            );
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
        let has_names = changes.any_name().is_some();
        for (module, outline) in outlines.iter().enumerate().filter(|_| has_names) {
            of_functions.resize(trace.modules[module].first_function, Exposure::default());
            for code in outline.iter().flat_map(|outline| &outline.functions).map(|function| &function.code) {
                let user = if code.label.is_empty() { &trace.modules[module].path } else { &code.label };
                let mut exposure = Exposure {
                    reflector: code.is_reflective.then(|| user.as_str().into()),
                    ..Exposure::default()
                };
                if let Some((level, cause)) =
                    changes.widest_in(code, false, module, |level, _, usage| level.for_user(usage))
                {
                    let cause = Some(cause.with(&format!("through {user}")));
                    match level {
                        Level::Detail => exposure.if_reflective = cause,
                        _ => exposure.certain = cause,
                    }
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
            Some((*function, cause, is_new(function)))
        });
        let stale: Vec<_> = stale.collect();
        if !stale.is_empty() && self.outlines.is_empty() {
            self.outlines =
                version.outlines.of_all(&self.trace.modules.iter().map(Module::entry).collect::<Vec<_>>());
        }
        let mut is_news = false;
        for (function, cause, is_new) in &stale {
            let (module, own) = Module::place_of(&self.trace.modules, *function);
            let Some(outline) = &self.outlines[module] else {
                self.changes.add_effect(module, cause);
                continue;
            };
            let keeper = &outline.functions[own].code.label;
            let cause = &cause.with(&format!("which {keeper} remembers"));
            self.changes.add_functions([*function], cause);
            is_news |= is_new;
            // A cache in native code answers without entering the function.
            for name in outline.names_of(own).chain(outline.functions[own].writes.iter().copied()) {
                is_news |= self.changes.raise(module, name, Level::Value, cause);
            }
        }
        let any = self
            .changes
            .functions
            .values()
            .min_by_key(|cause| &cause.text)
            .or(self.changes.any_name())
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
                exposure.add(self.input(input, version));
            }
            let any_name = self.changes.any_module().filter(|_| *is_opaque);
            let gap = has_gap.then(|| Cause::new(None, "some work that it shares was not recorded".into()));
            exposure.certain = exposure.certain.or(any_name.cloned()).or(gap);
            exposure
        })
    }

    fn input(&self, input: usize, version: &Version) -> &Exposure {
        self.of_inputs[input].get_or_init(|| {
            let input = &self.trace.inputs[input];
            // A template names members that no code does.
            let names_a_change = || {
                let text = version.tree.get(&input.path).and_then(|entry| version.outlines.text_of(entry));
                text.is_none_or(|text| outline::words(&text).any(|word| self.changes.has_member(word)))
            };
            let is_reflective =
                input.access == Access::Read && self.changes.any_module().is_some() && names_a_change();
            Exposure {
                certain: version
                    .fingerprints
                    .has_changed(input)
                    .then(|| Cause::new(Some(&input.path), input.describe())),
                if_reflective: None,
                reflector: is_reflective.then(|| input.path.as_str().into()),
            }
        })
    }

    /// What the changes mean for whoever loads `module`.
    pub fn loading(&self, module: usize, version: &Version) -> Exposure {
        let Module { path, works, .. } = &self.trace.modules[module];
        let reflects = |_: &&Rc<Cause>| {
            let mut statements = self.outlines[module].iter().flat_map(|outline| &outline.statements);
            statements.any(|it| it.code.is_reflective)
                || works.iter().any(|work| self.work(work, version).reflector.is_some())
        };
        let cause =
            self.changes.effects.get(&module).or_else(|| self.changes.details.get(&module).filter(reflects));
        let certain = cause.map(|cause| match &cause.file {
            Some(file) if file != path => cause.with(&format!("through loading {path}")),
            _ => Rc::clone(cause),
        });
        Exposure { certain, ..Exposure::default() }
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
