//! Resolves a name to the code that it refers to, through variables, imports, classes and their bases. Start
//! at `Search::meaning`, which takes a node and returns a [`Meaning`].

use super::Search;
use super::meaning::Meaning;
use crate::context::Origin;
use crate::syntax::{Chain, File, Import, Link, Lookup, Node, Role, Slot};

/// Bounds cycles among aliases, imports and base classes.
const MAX_HOPS: usize = 24;

impl<'a> Search<'a> {
    /// What a definition or expression refers to. `hops` measures how far the name has been followed so far.
    pub(super) fn meaning(&self, node: Node<'a>, hops: usize) -> Meaning<'a> {
        if hops > MAX_HOPS || self.is_exhausted() {
            return Meaning::Unknown(None);
        }
        match node.role() {
            // Rust's `mod common;`.
            Role::Class if node.text().ends_with(';') => {
                self.declared(node.file, node.name(), hops + MAX_HOPS / 2)
            }
            Role::Function | Role::Class if !(node.file.dialect.asserts.is_test_code)(node) => {
                Meaning::Product
            }
            Role::Function | Role::Class | Role::List => Meaning::of(node),
            Role::Bind | Role::Pair => {
                // `let app` is given its value somewhere else.
                let others = node
                    .file
                    .definitions(node.name())
                    .filter(|other| other.is(Role::Bind) && node.value().is_none());
                let meaning = Meaning::any(
                    others.chain([node]).filter_map(Node::value).map(|value| self.meaning(value, hops + 4)),
                );
                let is_part = node
                    .child(Slot::Name)
                    .is_some_and(|target| !matches!(target.role(), Role::Name | Role::Member | Role::Text));
                if is_part { meaning.result() } else { meaning }
            }
            Role::Name | Role::Member | Role::Call => {
                let chain = Chain::of(node);
                let mut meaning = Meaning::Unknown(None);
                for (at, link) in chain.links.iter().enumerate() {
                    meaning = self.step(&chain, at, meaning, hops + 1);
                    meaning = if link.call.is_some() { meaning.result() } else { meaning };
                }
                let wrapped = chain.arguments().filter(|argument| argument.is(Role::Function));
                Meaning::any(wrapped.map(|function| Meaning::of(function).result()).chain([meaning]))
            }
            _ => Meaning::Unknown(None),
        }
    }

    /// What the link at index `at` refers to, given that the chain up to there refers to `before`.
    pub(super) fn step(&self, chain: &Chain<'a>, at: usize, before: Meaning<'a>, hops: usize) -> Meaning<'a> {
        let link = chain.links[at];
        if at == 0 && chain.head.is_none() {
            self.name(link.node, hops)
        } else {
            self.member(before, link.name, hops)
        }
    }

    /// What the first name of a chain refers to.
    fn name(&self, node: Node<'a>, hops: usize) -> Meaning<'a> {
        let (name, file) = (node.text(), node.file);
        if node.is_self() {
            return node.enclosing(Role::Class).map_or(Meaning::Unknown(None), Meaning::of);
        }
        let own = node.meanings();
        if !own.is_empty() {
            let meaning = |own: Node<'a>| {
                if own.is(Role::Name) { self.fixture(own, hops).result() } else { self.meaning(own, hops) }
            };
            return Meaning::any(own.into_iter().map(meaning));
        }
        if let Some(import) = file.import(name) {
            return self.imported(file, import, hops).or_else(|| Meaning::Unknown(Some(node)));
        }
        let classes =
            node.ancestors().filter(|class| class.is(Role::Class) && file.dialect.has_implicit_self);
        Meaning::any(classes.map(|class| self.inherited(class, name, hops)))
            .or_else(|| self.starred(file, name, hops))
            .or_else(|| self.declared(file, name, hops))
            .or_else(|| Meaning::Unknown(Some(node)))
    }

    /// What the member `name` of `owner` refers to.
    fn member(&self, owner: Meaning<'a>, name: &str, hops: usize) -> Meaning<'a> {
        let Meaning::Found { nodes, is_exact } = &owner else { return owner };
        if name.is_empty() || hops > MAX_HOPS {
            return owner.result();
        }
        let found = Meaning::any(nodes.iter().map(|&node| self.within(node, name, hops + 1)));
        if *is_exact { found } else { found.result() }
    }

    fn within(&self, owner: Node<'a>, name: &str, hops: usize) -> Meaning<'a> {
        if self.is_exhausted() {
            return Meaning::Unknown(None);
        }
        let file = owner.file;
        let defined = file.definitions(name).filter(|&definition| owner.holds(definition));
        if owner.is(Role::Class) {
            let is_inherited = file.definitions(name).all(|definition| definition.owner() != owner);
            // A subclass or mixin may be the one that has the method.
            let relatives = file
                .definitions(name)
                .filter(|method| method.is(Role::Function) && method.owner().is(Role::Class));
            let own = relatives
                .chain(defined.filter(|member| !member.is(Role::Function)))
                .map(|member| self.meaning(member, hops));
            return Meaning::any(own.chain(is_inherited.then(|| self.inherited(owner, name, hops))));
        }
        let is_local = |definition: &Node| owner.parent().is_none() && definition.is_local_declaration();
        Meaning::any(
            defined
                .filter(|definition| !is_local(definition))
                .map(|definition| self.meaning(definition, hops)),
        )
        .or_else(|| {
            let entries = owner.subtree().filter(|entry| entry.is(Role::Pair) && entry.name() == name);
            Meaning::any(
                entries
                    .filter(|_| matches!(file.dialect.lookup, Lookup::Paths))
                    .map(|entry| self.meaning(entry, hops)),
            )
        })
        .or_else(|| match file.import(name) {
            _ if owner.parent().is_some() => Meaning::Unknown(None),
            Some(import) => self.imported(file, import, hops),
            None => self.starred(file, name, hops),
        })
    }

    /// Looks up a method in the bases of `class`. A base that the product ships for tests counts as
    /// third-party.
    fn inherited(&self, class: Node<'a>, name: &str, hops: usize) -> Meaning<'a> {
        let lists = class.children().chain(class.child(Slot::Body).into_iter().flat_map(Node::children));
        let bases = lists
            .filter(|list| matches!(list.role(), Role::Bases | Role::Arguments))
            .flat_map(Node::children);
        Meaning::any(bases.filter(|base| !base.is(Role::Pair)).map(|base| {
            match self.member(self.meaning(base, hops + 1), name, hops + 1) {
                Meaning::Product if self.reads_project => Meaning::Unknown(None),
                Meaning::Unknown(_) => Meaning::Unknown(None),
                meaning => meaning,
            }
        }))
    }

    fn starred(&self, file: &'a File, name: &str, hops: usize) -> Meaning<'a> {
        let stars = file.imports().iter().filter(|import| import.local == "*");
        Meaning::any(stars.map(|import| {
            match self.member(self.imported(file, import, hops), name, hops + 1) {
                // Whether the product's module has the name is not known.
                Meaning::Product if self.reads_project => Meaning::Unknown(None),
                meaning => meaning,
            }
        }))
    }

    fn imported(&self, file: &'a File, import: &'a Import, hops: usize) -> Meaning<'a> {
        if file.dialect.asserts.libraries.has(&import.module) || hops > MAX_HOPS {
            return Meaning::Unknown(None);
        }
        let member = import.member.as_deref();
        if let Lookup::Declarations(_) = file.dialect.lookup {
            let module = || self.declared(file, import.module_name(), hops);
            return member.map_or_else(module, |name| {
                self.member(module(), name, hops + 1).or_else(|| self.declared(file, name, hops))
            });
        }
        if !self.may_leave_file() {
            return Meaning::Product;
        }
        Meaning::any(self.context.imported(file, import).into_iter().map(|origin| {
            let Origin::Support(module) = origin else { return Meaning::Product };
            let whole = Meaning::of(module.root());
            match member {
                Some(name) => self.within(module.root(), name, hops + 1).or_else(|| {
                    if File::module_name(&module.path) == name { whole } else { Meaning::Unknown(None) }
                }),
                None => Meaning::any(
                    module.default_exports().map(|export| self.meaning(export, hops + 1)).chain([whole]),
                ),
            }
        }))
    }

    /// What other files of test code declare under `name`, where the language needs no import for it.
    fn declared(&self, file: &'a File, name: &str, hops: usize) -> Meaning<'a> {
        if matches!(file.dialect.lookup, Lookup::Paths | Lookup::Modules) {
            return Meaning::Unknown(None);
        }
        if !self.may_leave_file() {
            return Meaning::Product;
        }
        let others = self.context.declaring(file, name);
        let definitions = others.iter().flat_map(|other| other.definitions(name));
        let modules = others.iter().filter(|other| File::module_name(&other.path) == name);
        Meaning::any(
            definitions
                .filter(|found| !found.is_local_declaration())
                .map(|found| self.meaning(found, hops + 1)),
        )
        .or_else(|| Meaning::any(modules.map(|module| Meaning::of(module.root()))))
    }

    /// The pytest fixture that a parameter of the test asks for.
    pub(super) fn fixture(&self, parameter: Node<'a>, hops: usize) -> Meaning<'a> {
        let (file, name) = (parameter.file, parameter.text());
        if !matches!(file.dialect.lookup, Lookup::Modules)
            || !self.body.holds(parameter)
            || parameter.is_self()
        {
            return Meaning::Unknown(None);
        }
        let fixtures =
            |file: &'a File| file.definitions(name).filter(|found| found.is(Role::Function)).map(Meaning::of);
        Meaning::any(fixtures(file)).or_else(|| {
            if !self.may_leave_file() {
                return Meaning::Product;
            }
            let mut nearest_first = self
                .context
                .declaring(file, name)
                .into_iter()
                .map(|other| self.within(other.root(), name, hops + 1));
            nearest_first
                .find(|meaning| matches!(meaning, Meaning::Found { .. }))
                .unwrap_or(Meaning::Unknown(None))
        })
    }

    /// The functions and methods of test code that have the same name as `link`.
    pub(super) fn namesakes(&self, link: Link<'a>) -> Vec<Node<'a>> {
        let file = link.node.file;
        let own = file
            .definitions(link.name)
            .filter(|found| found.is(Role::Function))
            .map(|found| self.meaning(found, 0));
        Meaning::any(own.chain([self.declared(file, link.name, 0)])).functions()
    }

    /// Whether the product declares `name`, which is known to be neither local nor test code.
    pub(super) fn is_product(&self, name: Node<'a>) -> bool {
        let file = name.file;
        let import = file.import(name.text());
        if matches!(file.dialect.lookup, Lookup::Paths | Lookup::Modules)
            || import.is_some_and(|import| file.dialect.asserts.libraries.has(&import.module))
        {
            return false;
        }
        let names = import.map_or([name.text(), ""], |import| {
            [import.member.as_deref().unwrap_or_default(), import.module_name()]
        });
        !self.may_leave_file() || names.iter().any(|name| self.context.is_product(file, name))
    }

    fn may_leave_file(&self) -> bool {
        self.has_left_file.set(true);
        self.reads_project
    }
}
