//! Tells from a file's extension whether it is code, and in which [`Language`].

use base::path;

/// A family of languages whose files can load each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Language {
    JavaScript,
    Python,
    Go,
    Rust,
    Shell,
    Ruby,
    Php,
    Jvm,
    DotNet,
    Native,
    Swift,
    Dart,
    Beam,
    Lua,
    Perl,
    R,
    Haskell,
    Julia,
    Zig,
}

impl Language {
    /// The language of the file at `path`, if it is code.
    pub fn of(path: &str) -> Option<Self> {
        let extension = path::extension(path);
        Self::by_extension(extension).or_else(|| Self::by_extension(&extension.to_ascii_lowercase()))
    }

    fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" | "astro" => {
                Self::JavaScript
            }
            "py" | "pyi" | "pyw" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "sh" | "bash" | "zsh" => Self::Shell,
            "rb" | "rake" => Self::Ruby,
            "php" => Self::Php,
            "java" | "kt" | "scala" | "groovy" | "clj" | "cljc" => Self::Jvm,
            "cs" | "fs" | "vb" => Self::DotNet,
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "m" | "mm" => Self::Native,
            "swift" => Self::Swift,
            "dart" => Self::Dart,
            "ex" | "exs" | "erl" | "hrl" => Self::Beam,
            "lua" => Self::Lua,
            "pl" | "pm" | "t" => Self::Perl,
            "r" => Self::R,
            "hs" => Self::Haskell,
            "jl" => Self::Julia,
            "zig" => Self::Zig,
            _ => return None,
        })
    }

    /// The language's name, for messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "JavaScript and TypeScript",
            Self::Python => "Python",
            Self::Go => "Go",
            Self::Rust => "Rust",
            Self::Shell => "shell",
            Self::Ruby => "Ruby",
            Self::Php => "PHP",
            Self::Jvm => "Java and JVM",
            Self::DotNet => "C# and .NET",
            Self::Native => "C and C++",
            Self::Swift => "Swift",
            Self::Dart => "Dart",
            Self::Beam => "Elixir and Erlang",
            Self::Lua => "Lua",
            Self::Perl => "Perl",
            Self::R => "R",
            Self::Haskell => "Haskell",
            Self::Julia => "Julia",
            Self::Zig => "Zig",
        }
    }
}
