//! Follows changed statements to all that they change in turn. A statement that mentions a changed name passes the
//! change on to the names that it binds, until nothing new turns up. Start at [`spread`].

use std::rc::Rc;

use base::path;
use foldhash::HashMap;
use select::graph::Kind;
use select::outline::{Code, Name, Outline, Role, Statement, Use};

use super::ancestry::{Ancestry, Classes};
use super::edit::Edit;
use super::{Cause, Changes, Level, Version};
use crate::reuse::trace::Trace;

/// Adds to `changes` all that follows from `edits`. `outlines` are those of the trace's modules.
pub fn spread(
    trace: &Trace,
    outlines: &[Option<Rc<Outline>>],
    edits: &[Edit],
    version: &Version,
    changes: &mut Changes,
) {
    let mut importers = vec![Vec::new(); outlines.len()];
    for (importer, module) in trace.modules.iter().enumerate() {
        let targets = module.imports.iter().filter_map(|(line, file)| Some((*line, trace.module(file)?)));
        targets.for_each(|(line, target)| importers[target].push((importer, line)));
    }
    let mut spread =
        Spread { trace, outlines, version, importers, changes, levels: HashMap::default(), is_news: true };
    for module in (0..outlines.len()).filter(|&module| outlines[module].is_none()) {
        spread.changes.add_effect(module, &edits[0].cause);
    }
    edits.iter().for_each(|edit| spread.start(edit));
    while std::mem::take(&mut spread.is_news) {
        for (module, outline) in outlines.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_deref()?)))
        {
            (0..outline.statements.len()).for_each(|statement| spread.follow(module, outline, statement));
        }
    }
}

/// The most that a change to a name which `code` mentions changes the code: its value, or a detail.
pub fn level_in(code: &Code, module: usize, changes: &Changes) -> Option<(Level, Rc<Cause>)> {
    widest(code, module, changes, |level, usage| match (level, usage) {
        (Level::Value | Level::Removed, Use::Type) | (Level::Detail, Use::Part | Use::Whole) => {
            Some(Level::Detail)
        }
        (Level::Value | Level::Removed, _) | (Level::Contents, Use::Whole) => Some(Level::Value),
        _ => None,
    })
}

/// The widest level that `passed` makes of any changed name which `code` mentions.
fn widest(
    code: &Code,
    module: usize,
    changes: &Changes,
    passed: impl Fn(Level, Use) -> Option<Level>,
) -> Option<(Level, Rc<Cause>)> {
    let levels = code.mentions.iter().filter_map(|&(name, usage)| {
        let (level, cause) = changes.name(module, name)?;
        Some((passed(*level, usage)?, cause))
    });
    levels.max_by_key(|(level, _)| *level).map(|(level, cause)| (level, Rc::clone(cause)))
}

struct Spread<'a> {
    trace: &'a Trace,
    outlines: &'a [Option<Rc<Outline>>],
    version: &'a Version<'a>,
    /// For each module, those that import it, each with the line.
    importers: Vec<Vec<(usize, u32)>>,
    changes: &'a mut Changes,
    /// How much each statement of the trace's outlines is known to have changed, by module and index.
    levels: HashMap<(usize, usize), Level>,
    is_news: bool,
}

impl Spread<'_> {
    fn path(&self, module: usize) -> &str {
        &self.trace.modules[module].path
    }

    fn kind(&self, module: usize) -> Kind {
        self.version.footprints.kind(self.path(module)).unwrap_or(Kind::Source)
    }

    fn is_python(&self, module: usize) -> bool {
        path::extension(self.path(module)) == "py"
    }

    /// Whether a runner looks into `module`, for names that we know.
    fn is_for_runner(&self, module: usize) -> bool {
        self.kind(module) == Kind::Test || path::name(self.path(module)) == "conftest.py"
    }

    /// The ancestry of a class as it was in the trace.
    fn ancestry(&self, module: usize, outline: &Outline, class: &Statement) -> Ancestry {
        let links: Vec<_> =
            self.trace.modules[module].imports.iter().map(|(line, file)| (*line, &**file)).collect();
        Classes { trace: self.trace, outlines: self.outlines }.ancestry(module, outline, &links, class)
    }

    fn start(
        &mut self,
        &Edit { module, ref outline, ref other, statement: index, is_added, ref cause }: &Edit,
    ) {
        let statement = &outline.statements[index];
        if statement.role == Role::Type {
            return self.raise(module, Name::ANY_MODULE, Level::Detail, cause);
        }
        self.changes.touched.insert(module);
        if !is_added {
            self.change(module, outline, index, Level::Value, cause);
            let is_gone = |name: &&Name| {
                other.statements.iter().all(|it| it.holder.is_some() || !it.binds.contains(name))
            };
            for &name in statement.binds.iter().filter(|_| statement.holder.is_none()).filter(is_gone) {
                self.raise(module, self.as_seen(module, statement, name), Level::Removed, cause);
            }
            return;
        }
        self.publish(module, statement, Level::Value, cause);
        if statement.bases.is_some() && self.kind(module) != Kind::Test {
            let (classes, links) = (
                Classes { trace: self.trace, outlines: self.outlines },
                self.version.footprints.imports(self.path(module)),
            );
            if classes.ancestry(module, outline, &links, statement) == Ancestry::Registering {
                self.changes.add_effect(module, cause);
            }
        }
        let holder = statement.holder.map(|holder| &outline.statements[holder].code.label);
        for old in
            (0..other.statements.len()).filter(|&old| Some(&other.statements[old].code.label) == holder)
        {
            self.change_member_of(module, other, old, statement.role, cause);
        }
    }

    /// Passes on to a statement of the trace what has changed of the names that it mentions.
    fn follow(&mut self, module: usize, outline: &Outline, index: usize) {
        let statement = &outline.statements[index];
        let is_alias = matches!(statement.role, Role::Alias | Role::Import(_));
        let Some((widest_level, cause)) =
            widest(&statement.code, module, self.changes, |level, _| Some(level))
        else {
            return;
        };
        if widest_level == Level::Removed {
            self.changes.add_effect(module, &cause);
        }
        let passed = if is_alias {
            let renamed = |level: Level, usage| {
                (level != Level::Contents || usage == Use::Whole).then_some(level.min(Level::Value))
            };
            widest(&statement.code, module, self.changes, renamed)
        } else {
            level_in(&statement.code, module, self.changes)
        };
        let Some((mut level, cause)) = passed else { return };
        if level == Level::Detail
            && self.levels.get(&(module, index)).is_none_or(|known| *known == Level::Detail)
        {
            // Code that we do not see is handed the value, or inherits from it, and may look at any detail.
            let is_handed_on = widest(&statement.code, module, self.changes, |level, usage| {
                (usage == Use::Whole).then_some(level)
            })
            .is_some();
            let is_open_class =
                || statement.bases.is_some() && self.ancestry(module, outline, statement) != Ancestry::Own;
            if is_handed_on && (statement.role >= Role::Effect || is_open_class()) {
                level = Level::Value;
            }
        }
        self.change(module, outline, index, level, &cause);
    }

    /// Notes that a statement of the trace has changed.
    fn change(&mut self, module: usize, outline: &Outline, index: usize, level: Level, cause: &Rc<Cause>) {
        if self.levels.get(&(module, index)).is_some_and(|known| *known >= level) {
            return;
        }
        self.levels.insert((module, index), level);
        let statement = &outline.statements[index];
        self.publish(module, statement, level, cause);
        if level < Level::Value {
            return;
        }
        let is_inside = |member: &&Statement| {
            std::iter::successors(member.holder, |&it| outline.statements[it].holder).any(|it| it == index)
        };
        let members = outline.statements[index + 1..].iter().take_while(is_inside);
        let first = self.trace.modules[module].first_function;
        self.changes.add_functions(
            members.chain([statement]).flat_map(|it| it.functions.clone()).map(|it| first + it),
            cause,
        );
        // A class of tests may inherit all of its cases, so its own functions do not tell which those are.
        if statement.bases.is_some()
            && (self.kind(module) == Kind::Test
                || self.ancestry(module, outline, statement) == Ancestry::Registering)
        {
            self.changes.add_effect(module, cause);
        }
        if let Some(holder) = statement.holder {
            self.change_member_of(module, outline, holder, statement.role, cause);
        }
    }

    /// Notes that a member with `role` has changed in the class or namespace `holder`.
    fn change_member_of(
        &mut self,
        module: usize,
        outline: &Outline,
        holder: usize,
        role: Role,
        cause: &Rc<Cause>,
    ) {
        let class = &outline.statements[holder];
        let is_called_unseen = match role {
            Role::Test if self.kind(module) != Kind::Source => false,
            Role::Protocol => true,
            _ => class.bases.is_some() && self.ancestry(module, outline, class) != Ancestry::Own,
        };
        self.change(
            module,
            outline,
            holder,
            if is_called_unseen { Level::Value } else { Level::Detail },
            cause,
        );
    }

    /// Tells those who can see `statement`, of either version, that it has changed.
    fn publish(&mut self, module: usize, statement: &Statement, level: Level, cause: &Rc<Cause>) {
        let is_alias = matches!(statement.role, Role::Alias | Role::Import(_));
        for &name in &statement.binds {
            self.raise(module, self.as_seen(module, statement, name), level, cause);
        }
        if !is_alias || level >= Level::Value {
            self.changes.altered.insert(module);
        }
        if level < Level::Value {
            return;
        }
        if !is_alias {
            self.changes.touched.insert(module);
        }
        if statement.role >= Role::Setting
            || (statement.role == Role::ForRunner && self.is_for_runner(module))
        {
            self.changes.add_effect(module, cause);
        }
        if statement.holder.is_none() && statement.binds.iter().any(|name| !name.is_local()) {
            self.raise(module, Name::EXPORTS, Level::Contents, cause);
        }
        if self.kind(module) != Kind::Test {
            self.raise(module, Name::ANY_MODULE, Level::Detail, cause);
        }
    }

    /// The name by which other files see `name`, which `statement` binds.
    ///
    /// What a Python module imports is also its attribute, but few take it from there. So that a new import of a
    /// common name reaches only those, it counts together with the module's name.
    fn as_seen(&self, module: usize, statement: &Statement, name: Name) -> Name {
        let own_name = path::stem(self.path(module));
        let is_private = self.is_python(module)
            && matches!(statement.role, Role::Import(_))
            && own_name != "__init__"
            && !name.is_local();
        let takes_all = |&(importer, _): &(usize, u32)| {
            let mut statements = self.outlines[importer].iter().flat_map(|outline| &outline.statements);
            statements.any(|it| matches!(it.role, Role::Import(_)) && it.binds.contains(&Name::EXPORTS))
        };
        if is_private && !self.importers[module].iter().any(takes_all) { name.within(own_name) } else { name }
    }

    fn raise(&mut self, module: usize, name: Name, level: Level, cause: &Rc<Cause>) {
        if !self.changes.raise(module, name, level, cause) {
            return;
        }
        self.is_news = true;
        if name != Name::EXPORTS && name != Name::DEFAULT {
            return;
        }
        let mut is_imported = false;
        for (importer, line) in self.importers[module].clone() {
            let (Some(outline), links) = (&self.outlines[importer], &self.trace.modules[importer].imports)
            else {
                continue;
            };
            // The graph has one link for two specifiers that mean one file.
            let is_twin = |import: &select::outline::Import| {
                let stem = path::stem(&import.specifier);
                (stem == path::module_name(self.path(module)) || matches!(stem, "" | "." | ".." | "index"))
                    && !links.iter().any(|(line, _)| import.is_on(*line))
            };
            let imports: Vec<_> =
                outline.imports.iter().filter(|import| import.is_on(line) || is_twin(import)).collect();
            is_imported |= !imports.is_empty();
            if imports.is_empty() && level >= Level::Contents && !self.is_python(module) {
                self.changes.add_effect(importer, cause);
            }
            for import in imports {
                self.raise(
                    importer,
                    if name == Name::EXPORTS { import.exports() } else { import.default() },
                    level,
                    cause,
                );
            }
        }
        if self.is_python(module) {
            self.raise(
                module,
                Name::member(path::module_name(self.path(module))),
                level.min(Level::Contents),
                cause,
            );
        }
        // Only code that we do not see can have loaded it, and may use any of its names.
        if !is_imported && level >= Level::Contents && !self.is_for_runner(module) {
            self.changes.add_effect(module, cause);
        }
    }
}
