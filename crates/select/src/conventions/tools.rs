//! Recognises the settings of editors, linters, docs builders, CI and release tools. Start at [`tool_of`].
//!
//! No test runner reads these files. Unlike the files of `inert`, they still matter to a check that runs their
//! tool.

use std::sync::LazyLock;

use base::path;
use foldhash::HashMap;

use super::{Language, is_in_test_folder, is_support_name, is_test_name};

/// Tools that name their settings after themselves, in one of the forms that [`named_after`] knows.
const TOOLS: &str = "\
    aider claude cline coderabbit codex cursor devcontainer fleet gemini gitpod helix mcp replit roo stackblitz windsurf \
    zed codesandbox editorconfig \
    alex attw bandit biome black codespell commitlint cspell cz deepsource depcheck dependency-cruiser dprint eslint \
    flake8 gitleaks golangci hadolint htmlhint isort jscpd jscs jshint knip lint-staged lychee markdownlint \
    markdownlint-cli2 mypy nano-staged ncu oxfmt oxlint pre-commit prettier publint pycodestyle pydocstyle pylint pyre \
    pyright remark ruff secretlint semgrep shellcheck sherif simple-git-hooks snyk sourcery sqlfluff stylelint swiftlint \
    syncpack taplo taze textlint trivy trunk tslint typos vale whitesource xo yamllint yapf zizmor husky lefthook rubocop \
    clippy rustfmt \
    api-extractor context7 crowdin docusaurus esdoc jsdoc mintlify mkdocs readthedocs towncrier tsdoc typedoc zensical \
    all-contributors allcontributors appveyor azure-pipelines bitbucket-pipelines buildkite bundlemon bundlewatch \
    circleci cirrus cloudbuild codacy codeclimate codecov codspeed coveralls dependabot drone gitea gitlab gitlab-ci \
    forgejo kodiak lighthouse mergify nx octocov renovate semaphore size-limit sonarcloud stale travis turbo \
    woodpecker \
    auto-changelog bower bump bumpversion changelogen changelogithub changeset cliff fly funding goreleaser jsr netlify \
    np release-it release-please release-please-config release-please-manifest release-plz tbump tea vercel vscode \
    zenodo";

/// The settings whose names follow no rule, in lower case. A `*` at the end is any text.
const IRREGULAR: &[(&str, &str)] = &[
    ("cline", ".clinerules"),
    ("cursor", ".cursorrules"),
    ("windsurf", ".windsurfrules"),
    ("copilot", "llms.txt llms-full.txt"),
    ("lint-staged", ".lintstagedrc*"),
    ("mypy", "py.typed"),
    ("pylint", "pylintrc"),
    ("pyright", "pyrightconfig.json"),
    ("pre-commit", ".pre-commit-*"),
    ("typos", "_typos.toml"),
    ("yapf", ".style.yapf"),
    ("cargo-release", "release.toml"),
    ("eslint", "tsconfig.eslint.json"),
    ("typedoc", "tsconfig.typedoc.json tsconfig.docs.json"),
    ("cargo-deny", "deny.toml"),
    ("sonar-scanner", "sonar-project.properties"),
    ("detect-secrets", ".secrets.baseline"),
    ("doxygen", "doxyfile"),
    ("mdbook", "book.toml"),
    ("jekyll", ".nojekyll cname"),
    ("jenkins", "jenkinsfile"),
    ("danger", "dangerfile*"),
    ("lhci", "lighthouserc*"),
    ("semantic-release", ".releaserc* release.config.*"),
    ("standard-version", ".versionrc*"),
    ("twine", "manifest.in .pypirc .git_archival.txt"),
    ("npm-publish", "package-support.json"),
    ("bower", "component.json"),
    ("heroku", "procfile .slugignore"),
    ("docker", "dockerfile dockerfile.* containerfile"),
    ("license", "license licence copying authors contributors changelog readme notice codeowners"),
];

/// Even the code in these folders is for a tool, though a test may have that tool run it.
const TOOLS_FOLDERS: &[&str] = &[
    ".vitepress",
    ".vuepress",
    ".docusaurus",
    ".storybook",
    ".github",
    ".gitlab",
    ".circleci",
    ".buildkite",
    ".changeset",
    ".husky",
    ".devcontainer",
    ".vscode",
    ".claude",
];
/// Release tools collect the notes in these folders.
const NOTE_FOLDERS: &[&str] = &["changelog.d", "newsfragments", "releasenotes", "LICENSES", ".changes"];
/// A list of Python requirements with one of these names installs nothing for the tests.
const TOOL_REQUIREMENTS: &[&str] = &["doc", "docs", "lint", "linting", "typing", "mypy", "style", "release"];
/// The programs and packages that run a tool under another name.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("depcruise", "dependency-cruiser"),
    ("testcontainers", "docker"),
    ("dockerode", "docker"),
    ("podman", "docker"),
    ("@biomejs/biome", "biome"),
    ("@microsoft/api-extractor", "api-extractor"),
];
const DATA_EXTENSIONS: &[&str] = &["json", "jsonc", "json5", "yml", "yaml", "toml", "ini", "cfg"];

static BY_NAME: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| TOOLS.split_whitespace().map(|tool| (tool, tool)).collect());

/// Returns the tool that alone reads the file at `path`, if there is one. `package` is the folder of the
/// nearest manifest.
pub fn tool_of<'p>(path: &'p str, package: &str) -> Option<&'p str> {
    let inside = path::beneath(path, package)?;
    let (top, name) = (inside.split('/').next()?, path::name(path));
    let is_on_top = top == inside || path::parent(inside) == ".config";
    let tool = if is_on_top || name.starts_with('.') || name == "py.typed" {
        named_after(name, is_on_top).or_else(|| irregular(name))
    } else if top == "requirements" {
        TOOL_REQUIREMENTS.contains(&path::stem(name)).then_some("pip-compile")
    } else if Language::of(path).is_some() {
        None
    } else if NOTE_FOLDERS.contains(&top) {
        Some("towncrier")
    } else {
        top.strip_prefix('.').and_then(known)
    };
    // A generator of projects keeps such files as its own data.
    let is_data =
        || is_in_test_folder(path) || is_support_name(path) || path::is_in(path, &["template", "templates"]);
    tool.filter(|_| !is_data() && !is_test_name(path))
}

/// Whether a folder of this name holds a docs site, workflows or the like.
pub fn is_tools_folder(name: &str) -> bool {
    name.starts_with('.') && TOOLS_FOLDERS.contains(&name)
}

/// Returns the tool that the program or package `name` runs, if it is one that [`tool_of`] knows.
pub fn tool_run_by(name: &str) -> Option<&str> {
    let renamed = OTHER_NAMES.iter().find(|(other, _)| *other == name).map(|&(_, tool)| tool);
    renamed
        .or_else(|| known(name))
        .or_else(|| IRREGULAR.iter().map(|&(tool, _)| tool).find(|&tool| tool == name))
}

/// Reads the tool's name from `.toolrc`, `.toolrc.json`, `.toolignore`, `.tool.yml`, `tool.config.js` or
/// `tool.json`. A name without a leading dot only counts `on_top` of a package.
fn named_after(name: &str, on_top: bool) -> Option<&str> {
    if let Some(hidden) = name.strip_prefix('.') {
        let word = hidden.split('.').next()?;
        let stems = ["", "rc", "ignore", "-ignore", "-config"].map(|suffix| word.strip_suffix(suffix));
        return stems.into_iter().flatten().find_map(known);
    }
    let (word, rest) = name.split_once('.').filter(|_| on_top)?;
    let is_settings =
        DATA_EXTENSIONS.contains(&path::extension(name)) || rest.split('.').any(|part| part == "config");
    known(word).filter(|_| is_settings)
}

/// Nearly every linter and formatter says what it is in its name, so new ones need no entry.
fn known(word: &str) -> Option<&str> {
    let is_checker =
        ["lint", "linter", "fmt"].iter().any(|end| word.len() > end.len() && word.ends_with(end));
    BY_NAME.get(&*word.to_ascii_lowercase()).copied().or_else(|| is_checker.then_some(word))
}

fn irregular(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    let fits =
        |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
    IRREGULAR.iter().find(|(_, patterns)| patterns.split(' ').any(fits)).map(|&(tool, _)| tool)
}

#[cfg(test)]
mod tests {
    use super::tool_of;

    #[test]
    fn knows_the_forms_that_settings_take() {
        for (tool, paths) in [
            (
                "eslint",
                "eslint.config.mjs .eslintrc.cjs .eslintignore src/.eslintrc.json eslint.base.config.js",
            ),
            ("knip", "knip.json .knip.jsonc knip.config.ts .config/knip.json"),
            ("devcontainer", ".devcontainer/devcontainer.json .devcontainer.json"),
            ("mkdocs", "mkdocs.yml"),
            ("funding", "FUNDING.yml"),
            ("newlint", ".newlintrc newlint.toml"),
            ("semantic-release", ".releaserc.json release.config.cjs"),
            ("mypy", "src/shop/py.typed .mypy.ini"),
            ("towncrier", "changelog.d/12.bugfix"),
        ] {
            for path in paths.split_whitespace() {
                assert_eq!(tool_of(path, ""), Some(tool), "{path}");
                assert_eq!(tool_of(&format!("apps/my shop/{path}"), "apps/my shop"), Some(tool), "{path}");
            }
        }
    }

    #[test]
    fn leaves_what_a_test_run_may_read() {
        let paths = ".env .env.test .babelrc .nycrc .coveragerc .browserslistrc .tool-versions Makefile wrangler.toml
            tailwind.config.js docker-compose.yml src/data/renovate.json src/eslint.config.js eslint.js lint.json
            test/.eslintrc templates/app/.eslintrc fixtures/.prettierrc requirements/tests.txt release.json src/license eslint.config.test.js";
        for path in paths.split_whitespace() {
            assert_eq!(tool_of(path, ""), None, "{path}");
        }
    }
}
