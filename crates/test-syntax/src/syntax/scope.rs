//! Resolves names within one file, from an index of its definitions and imports that is built on first use.
//! Start at `Node::meanings` and `Chain::unalias`.

use super::{Chain, File, Link, Node, Role, Slot};

/// `a = b; b = c` is followed this far.
const MAX_ALIASES: usize = 4;

/// A name that a file imports.
pub struct Import {
    /// The name in the importing file, or `*` for everything in the module.
    pub local: String,
    /// The module, as written.
    pub module: String,
    /// The name in the imported module. `None` if the module itself is imported.
    pub member: Option<String>,
}

impl Import {
    /// Describes the import of `member` of `module` under the name `local`.
    pub fn new(local: &str, module: &str, member: Option<&str>) -> Self {
        Self { local: local.into(), module: module.into(), member: member.map(Into::into) }
    }

    /// The last segment of the module's name.
    pub fn module_name(&self) -> &str {
        last_segment(&self.module)
    }
}

/// The definitions and imports of a file.
#[derive(Default)]
pub(super) struct Scope {
    /// The functions, classes and bindings with each name, as sorted pairs of the owner's id and the node's
    /// id.
    definitions: hashbrown::HashMap<Box<str>, Vec<(u32, u32)>>,
    imports: Vec<Import>,
}

impl File {
    fn scope(&self) -> &Scope {
        self.scope.get_or_init(|| {
            let mut scope = Scope::default();
            for node in self.root().subtree() {
                let known = scope.imports.len();
                if matches!(node.role(), Role::Import | Role::Bind) {
                    (self.dialect.imports)(node, &mut scope.imports);
                }
                if matches!(node.role(), Role::Function | Role::Class | Role::Bind)
                    && scope.imports.len() == known
                {
                    for name in node.defined_names() {
                        scope.definitions.entry_ref(name).or_default().push((node.owner().id, node.id));
                    }
                }
            }
            scope.definitions.values_mut().for_each(|definitions| definitions.sort_unstable());
            scope
        })
    }

    /// Everything that the file imports.
    pub fn imports(&self) -> &[Import] {
        &self.scope().imports
    }

    /// The import whose local name is `name`.
    pub fn import(&self, name: &str) -> Option<&Import> {
        self.imports().iter().find(|import| import.local == name)
    }

    /// What a JavaScript module gives to an import that names no member.
    pub fn default_exports(&self) -> impl Iterator<Item = Node<'_>> {
        let exports =
            self.root().all(Role::Import).filter(|export| export.text().starts_with("export default"));
        exports.filter_map(|export| export.children().last()).chain(self.definitions("exports"))
    }

    /// The functions, classes and bindings called `name`, at any depth.
    pub fn definitions<'a>(&'a self, name: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.scope().definitions.get(name).into_iter().flatten().map(|&(_, id)| self.root().at(id))
    }
}

impl<'a> Node<'a> {
    /// The names that this node defines: `a.b = c` defines `b`, and `[a, b] = c` defines both `a` and `b`.
    fn defined_names(self) -> impl Iterator<Item = &'a str> {
        let targets = self.children().filter(|child| child.slot() == Slot::Name);
        targets.flat_map(|target| {
            let target = if target.is(Role::Member) { target.children().last() } else { Some(target) };
            let is_pattern =
                |target: &Self| !target.kind().contains("subscript") && !target.kind().contains("index");
            target
                .filter(is_pattern)
                .into_iter()
                .flat_map(Self::subtree)
                .filter(|name| name.is(Role::Name))
                .map(Self::text)
        })
    }

    /// The nearest function or class around this node, or else the file's root.
    pub fn owner(self) -> Self {
        let owner = self.ancestors().find(|node| matches!(node.role(), Role::Function | Role::Class));
        owner.unwrap_or_else(|| self.file.root())
    }

    /// Whether this node declares a single name that no code outside its function can see.
    pub fn is_local_declaration(self) -> bool {
        let mut targets = self.children().filter(|child| child.slot() == Slot::Name);
        let is_one_name =
            matches!((targets.next(), targets.next()), (Some(name), None) if name.is(Role::Name));
        is_one_name
            && self.file.dialect.declarations.has(self.kind())
            && self.owner().is(Role::Function)
            && !self.name().starts_with(['@'])
    }

    /// The other uses of this definition's or parameter's name within its function, matched by spelling.
    pub fn mentions(self) -> impl Iterator<Item = Self> {
        let name = self.child(Slot::Name).unwrap_or(self);
        let is_use =
            move |node: &Self| node.is(Role::Name) && node.text() == name.text() && !self.holds(*node);
        self.owner().subtree().filter(is_use)
    }

    /// The definitions or parameters that this name refers to, from the innermost scope that has any. Empty
    /// for an imported or unknown name.
    pub fn meanings(self) -> Vec<Self> {
        let name = self.text();
        let is_plain =
            |definition: &Self| definition.child(Slot::Name).is_some_and(|name| !name.is(Role::Member));
        let candidates = self.file.scope().definitions.get(name).map_or(&[][..], Vec::as_slice);
        let scopes = self.ancestors().filter(|node| matches!(node.role(), Role::Function | Role::Class));
        for scope in scopes.chain([self.file.root()]) {
            if scope.is(Role::Class) && !self.file.dialect.has_implicit_self {
                continue;
            }
            let mut found: Vec<_> =
                scope.parameter_names().filter(|parameter| parameter.text() == name).collect();
            let from = candidates.partition_point(|&(owner, _)| owner < scope.id);
            let owned = candidates[from..].iter().take_while(|&&(owner, _)| owner == scope.id);
            found.extend(owned.map(|&(_, id)| self.at(id)).filter(is_plain));
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }
}

impl<'a> Chain<'a> {
    /// Expands a first name that is an alias: `same(a, b)` becomes `assert.deepEqual(a, b)`. Returns the
    /// import that the chain then starts from, if any.
    pub fn unalias(&mut self) -> Option<&'a Import> {
        self.name_required_module();
        for _ in 0..MAX_ALIASES {
            let first = *self.links.first().filter(|_| self.head.is_none())?;
            let meanings = first.node.meanings();
            let renamed = |name| Link { name, call: None, ..first };
            let (mut spelled, import) = if let [meaning] = meanings[..] {
                (alias_target(meaning, first)?, None)
            } else {
                let import = first.node.file.import(first.name).filter(|_| meanings.is_empty())?;
                let names = [Some(import.module_name()), import.member.as_deref()];
                (names.into_iter().flatten().map(renamed).collect(), Some(import))
            };
            spelled.last_mut()?.call = first.call;
            self.links.splice(..1, spelled);
            if import.is_some() {
                return import;
            }
        }
        None
    }

    /// `require('node:assert').equal(a, b)` becomes `assert.equal(a, b)`.
    fn name_required_module(&mut self) {
        if let [first, _, ..] = &mut self.links[..]
            && first.name == "require"
            && let Some(module) = first.arguments().next().filter(|module| module.is(Role::Text))
        {
            *first = Link { name: last_segment(module.unquoted()), call: None, ..*first };
        }
    }
}

fn last_segment(module: &str) -> &str {
    module.trim_end_matches("/strict").rsplit(['/', '.', ':', '\\']).next().unwrap_or_default()
}

/// The chain that `binding` makes `alias` refer to, as in `eq = assert.equal` or `{ equal: eq } = assert`.
fn alias_target<'a>(binding: Node<'a>, alias: Link<'a>) -> Option<Vec<Link<'a>>> {
    let Chain { head: None, mut links } = Chain::of(binding.value().filter(|_| binding.is(Role::Bind))?)
    else {
        return None;
    };
    let target = binding.child(Slot::Name)?;
    if !target.is(Role::Name) {
        let part = target.children().find(|part| part.value().unwrap_or(*part).text() == alias.name)?;
        let key = part.child(Slot::Name).unwrap_or(part);
        links.push(Link { name: key.text(), node: key, call: None });
    }
    links.iter().all(|link| link.call.is_none() && !link.name.is_empty()).then_some(links)
}
