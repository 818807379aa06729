//! Recognises manifests, lockfiles and configs by name. Such a file "governs" the files of its language in
//! and beneath its folder: changing it can affect them without any import. Start at [`governs`].

use std::sync::LazyLock;

use super::Language::{self, Beam, Dart, DotNet, Go, JavaScript, Jvm, Php, Python, Ruby, Rust, Swift};

/// How far a governing file's effect goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Governs {
    /// The file affects how code is resolved or compiled, and so also other packages' tests that use the
    /// code.
    Code,
    /// The file only affects how the tests beneath its folder are run.
    Tests,
}

/// File names, in which `*` is any text.
const MANIFESTS: &[(Language, &str)] = &[
    (JavaScript, "package.json deno.json deno.jsonc"),
    (Python, "pyproject.toml setup.py setup.cfg"),
    (Go, "go.mod"),
    (Rust, "Cargo.toml"),
    (Ruby, "Gemfile *.gemspec"),
    (Php, "composer.json"),
    (Jvm, "pom.xml build.gradle build.gradle.kts build.sbt deps.edn"),
    (DotNet, "*.csproj *.fsproj *.vbproj"),
    (Swift, "Package.swift"),
    (Dart, "pubspec.yaml"),
    (Beam, "mix.exs rebar.config"),
];

const FOR_CODE: &[(Language, &str)] = &[
    (
        JavaScript,
        "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock bun.lockb \
         deno.lock .npmrc .yarnrc* .pnpmfile.cjs .nvmrc .node-version tsconfig*.json jsconfig*.json \
         babel.config.* .babelrc* .swcrc",
    ),
    (
        Python,
        "poetry.lock uv.lock pdm.lock pylock*.toml Pipfile Pipfile.lock requirements*.txt *requirements.txt \
         constraints*.txt .python-version",
    ),
    (Go, "go.sum go.work go.work.sum"),
    (Rust, "Cargo.lock rust-toolchain rust-toolchain.toml"),
    (Ruby, "Gemfile.lock .ruby-version"),
    (Php, "composer.lock"),
    (Jvm, "settings.gradle settings.gradle.kts gradle.properties gradle.lockfile"),
    (DotNet, "*.sln Directory.*.props packages.lock.json global.json"),
    (Swift, "Package.resolved"),
    (Dart, "pubspec.lock"),
    (Beam, "mix.lock rebar.lock"),
];

const FOR_TESTS: &[(Language, &str)] = &[
    (
        JavaScript,
        "vitest.config.* vitest.workspace.* vitest.projects.* vite.config.* jest.config.* .mocharc.* ava.config.* \
         bunfig.toml node.config.json karma.conf.* playwright.config.* cypress.config.* next.config.* nuxt.config.* \
         svelte.config.* astro.config.* postcss.config.* .postcssrc*",
    ),
    (Python, "pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini"),
    (Ruby, ".rspec Rakefile"),
    (Php, "phpunit.xml phpunit.xml.dist phpunit.dist.xml"),
];

#[derive(Clone, Copy)]
struct Rule {
    language: Language,
    governs: Governs,
    is_manifest: bool,
}

/// What comes before any `*`, what comes after it, and what a match means.
type Pattern = (&'static str, Option<&'static str>, Rule);

/// The patterns, indexed by their first byte for speed, since every file name is looked up on each scan.
static BY_FIRST_BYTE: LazyLock<Vec<Vec<Pattern>>> = LazyLock::new(|| {
    let mut filed = vec![Vec::new(); 256];
    for (table, governs, is_manifest) in [
        (MANIFESTS, Governs::Code, true),
        (FOR_CODE, Governs::Code, false),
        (FOR_TESTS, Governs::Tests, false),
    ] {
        for &(language, patterns) in table {
            for pattern in patterns.split(' ') {
                let (start, end) =
                    pattern.split_once('*').map_or((pattern, None), |(start, end)| (start, Some(end)));
                filed[usize::from(pattern.as_bytes()[0])].push((
                    start,
                    end,
                    Rule { language, governs, is_manifest },
                ));
            }
        }
    }
    filed
});

fn rule_for(name: &str) -> Option<Rule> {
    let mut candidates =
        [name.bytes().next()?, b'*'].into_iter().flat_map(|first| &BY_FIRST_BYTE[usize::from(first)]);
    let fitting = candidates.find(|(start, end, _)| {
        end.map_or(name == *start, |end| name.ends_with(end) && name.starts_with(start))
    });
    fitting.map(|&(.., rule)| rule)
}

/// Whether a file of this name makes its folder a package.
pub fn is_manifest(name: &str) -> bool {
    rule_for(name).is_some_and(|rule| rule.is_manifest)
}

/// The language that a file of this name governs and how far its effect goes, or `None` if it governs
/// nothing.
pub fn governs(name: &str) -> Option<(Language, Governs)> {
    rule_for(name).map(|rule| (rule.language, rule.governs))
}

/// Whether a file of this name says which packages are installed.
pub fn lists_dependencies(name: &str) -> bool {
    let is_lockfile = ["lock", "shrinkwrap", "requirements", "constraints", "Pipfile", ".sum", ".resolved"]
        .iter()
        .any(|word| name.contains(word));
    rule_for(name).is_some_and(|rule| rule.is_manifest || is_lockfile)
}
