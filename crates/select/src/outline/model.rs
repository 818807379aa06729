//! An [`Outline`] says, in the same terms for each language, what the parts of a file define and what they use.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The parts of one file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// What runs when the file loads, in order. The members of a class follow the class.
    pub statements: Vec<Statement>,
    /// Every function at any depth, each before those inside it.
    pub functions: Vec<Function>,
    /// The modules that the file imports anywhere, each once.
    pub imports: Vec<Import>,
}

/// The hash of a name. Two names that share one only cost a rerun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(#[serde(with = "postcard::fixint::le")] u32);

impl Name {
    /// The file's own exports as a whole.
    pub const EXPORTS: Self = Self(0);
    /// The file's own default export.
    pub const DEFAULT: Self = Self(2);
    /// What code mentions if it looks into a module whose name is computed.
    pub const ANY_MODULE: Self = Self(1);

    /// The default export of any file, as in `module.default`. It is no other use of that common word.
    pub const ANY_DEFAULT: Self = Self(3);

    /// A variable at the top of a file. It means something else in each file.
    pub fn local(text: &str) -> Self {
        Self(Self::member(text).0 & !1)
    }

    /// An export, attribute or method. Its holder is not known, so it means the same in every file.
    pub fn member(text: &str) -> Self {
        let [a, b, c, d, ..] = xxh3_64(text.as_bytes()).to_le_bytes();
        Self(u32::from_le_bytes([a, b, c, d]) | 1)
    }

    /// An export of a script.
    pub fn export(text: &str) -> Self {
        if text == "default" { Self::ANY_DEFAULT } else { Self::member(text) }
    }

    /// This name as an attribute of the Python module whose own name is `module`.
    #[must_use]
    pub fn within(self, module: &str) -> Self {
        Self::member(&format!("{module}.{}", self.0 | 1))
    }

    /// Whether the name belongs to one file.
    pub fn is_local(self) -> bool {
        self.0 & 1 == 0
    }
}

/// How much code takes from a name that it mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Use {
    /// It is only in an annotation.
    Type,
    /// The code calls it, or takes a named part, as `shop.fee` does of `shop`.
    Part,
    /// The code passes the value on, to where any part of it may be used.
    Whole,
}

/// A stretch of code, without the bodies of the functions in it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Code {
    /// The hash of its syntax without docstrings, and with them.
    pub hashes: [u64; 2],
    /// Each name that it uses, sorted.
    pub mentions: Vec<(Name, Use)>,
    /// Whether it lists members, or picks one by a computed name.
    pub is_reflective: bool,
    /// Its first line.
    pub line: u32,
    /// What to call it in a message. It is empty for code without a name.
    pub label: String,
}

/// A statement at the top of a file, or a member of a class there. For a function, this is its head.
#[derive(Debug, Serialize, Deserialize)]
pub struct Statement {
    /// Its syntax.
    pub code: Code,
    /// What it means for others if it changes.
    pub role: Role,
    /// The names that it defines.
    pub binds: Vec<Name>,
    /// The index of the class or namespace that it is a member of.
    pub holder: Option<usize>,
    /// What it inherits from, or `None` if it is no class.
    pub bases: Option<Vec<Base>>,
    /// Its decorators that the project may define. It has an effect unless they are all [pure](Function::is_pure).
    pub decorators: Vec<Origin>,
    /// The indexes of the functions in it.
    pub functions: Range<usize>,
}

impl Statement {
    /// Whether it only gives another name to what it mentions.
    pub fn is_alias(&self) -> bool {
        matches!(self.role, Role::Alias | Role::Import(_))
    }
}

/// Who can tell that a [`Statement`] has changed, besides the code that mentions what it binds. The widest is last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    /// Only a compiler that turns types into code, since it is erased.
    Type,
    /// No one.
    Plain,
    /// No one, and it only gives another name to what it mentions.
    Alias,
    /// An alias that also loads the [`Import`] with this index.
    Import(usize),
    /// A test method, which a runner finds whatever its class inherits from.
    Test,
    /// Whoever uses its class, since the language or a library looks for such a member.
    Protocol,
    /// A runner, if the file is one that the runner looks into.
    ForRunner,
    /// Whoever loads the file, though loading it changes nothing for other files.
    Setting,
    /// Whoever loads the file, since running it does more than define its names.
    Effect,
    /// An effect that wraps a function in a cache. What it binds holds the work of any code.
    Cache,
}

/// One of the things that a class inherits from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Base {
    /// Code that is not traced, and that may use any member of an instance.
    Calling,
    /// Code that may also register the class, or look at its members, when it is defined.
    Registering,
    /// A class that the project may define.
    Named(Origin),
}

/// Where to look for the definition of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The name that the definition binds.
    pub name: Name,
    /// The index of the [`Import`] that it comes from, or `None` for the same file.
    pub import: Option<usize>,
}

/// The body of a function.
#[derive(Debug, Serialize, Deserialize)]
pub struct Function {
    /// Its syntax. The line is that of the head's first decorator.
    pub code: Code,
    /// Where the body is in the text.
    pub bytes: Range<u32>,
    /// The line on which it ends.
    pub last_line: u32,
    /// The index after that of the last function inside it.
    pub end: usize,
    /// Whether, as a decorator, it changes nothing but the function that it is given.
    pub is_pure: bool,
    /// Whether its work can outlast a call.
    pub memory: Memory,
    /// The names outside it that it writes to.
    pub writes: Vec<Name>,
}

/// Where a [`Function`] keeps work for its later calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Memory {
    /// Nowhere.
    None,
    /// In the instance that it is a method of.
    Instance,
    /// In a variable of the function with this index.
    Closure(usize),
    /// In a cache, a module or a class.
    Shared,
}

/// A module that a file imports.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    /// The module as it is spelled.
    pub specifier: String,
    /// The lines of each place that imports it.
    pub places: Vec<RangeInclusive<u32>>,
    /// Whether it comes with the language.
    pub is_standard: bool,
}

impl Import {
    /// What the importing file mentions when it uses all of the module's exports.
    pub fn exports(&self) -> Name {
        Name::local(&format!("* {}", self.specifier))
    }

    /// What it mentions when it uses the default export.
    pub fn default(&self) -> Name {
        Name::local(&format!("default {}", self.specifier))
    }

    /// Whether the module is imported on `line`.
    pub fn is_on(&self, line: u32) -> bool {
        self.places.iter().any(|lines| lines.contains(&line))
    }
}

impl Outline {
    /// The index of the function whose calls each make a new memory for `function`: the one around a closure, or
    /// the constructor beside a method. `None` if that is not known, or if there is only one memory.
    pub fn maker_of_memory(&self, function: usize) -> Option<usize> {
        match self.functions[function].memory {
            Memory::None | Memory::Shared => None,
            Memory::Closure(outer) => Some(outer),
            Memory::Instance => {
                let class = self.functions[function].code.label.rsplit_once('.')?.0;
                let is_constructor =
                    |label: &str| matches!(label.strip_prefix(class), Some(".__init__" | ".constructor"));
                self.functions.iter().rposition(|it| is_constructor(&it.code.label))
            }
        }
    }

    /// The names by which code can reach `function`. One that is inside another has none.
    pub fn names_of(&self, function: usize) -> impl Iterator<Item = Name> {
        let is_outermost = move |it: &&Statement| {
            self.functions[it.functions.start..function].iter().all(|before| before.end <= function)
        };
        let heads =
            self.statements.iter().filter(move |it| it.functions.contains(&function)).filter(is_outermost);
        heads.flat_map(|head| &head.binds).copied()
    }

    /// Whether what is imported on `line` is loaded together with the file. A line of 0 is the runner's doing.
    pub fn loads_at_once(&self, line: u32) -> bool {
        let is_on_line = |statement: &Statement| matches!(statement.role, Role::Import(it) if self.imports[it].is_on(line));
        line == 0 || self.statements.iter().any(is_on_line)
    }

    /// The index of the innermost Python function whose code may start on `line`. A lambda or a comprehension
    /// counts as part of the function around it.
    pub fn function_on(&self, line: u32) -> Option<usize> {
        let before = self.functions.partition_point(|function| function.code.line <= line);
        self.functions[..before].iter().rposition(|function| function.last_line >= line)
    }
}
