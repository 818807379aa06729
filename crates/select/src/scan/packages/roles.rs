//! Tells from a package's name how it takes part in a test run, which no import shows. Start at [`Role::of`].

use super::Role;
use crate::conventions::Language;
use crate::scan::literals::fits_around;

/// Package names, in which `*` is any text. The first row that fits decides, so that `eslint-plugin-jest` is
/// a tool.
const JAVASCRIPT: &[(Role, &str)] = &[
    (
        Role::Tool,
        "@types/* *eslint* *prettier* *stylelint* *commitlint* *markdownlint* *textlint* *cspell* oxlint* oxfmt \
         @biomejs/* dprint xo standard neostandard semistandard snazzy jshint tslint* remark-cli remark-lint* \
         remark-preset-* @stylistic/* globals knip sherif syncpack depcheck publint @arethetypeswrong/* tsd \
         dtslint editorconfig-* eclint lockfile-lint* husky lint-staged nano-staged simple-git-hooks lefthook \
         @changesets/* *changelog* changelogen *semantic-release* *release-it* release-please standard-version \
         commitizen cz-* bumpp np pkg-pr-new taze npm-check-updates @manypkg/* clean-publish in-publish \
         safe-publish-latest npmignore size-limit @size-limit/* bundlewatch typedoc* jsdoc* doctoc automd \
         vitepress* vuepress* @docusaurus/* storybook @storybook/* chromatic gh-pages nodemon coveralls codecov",
    ),
    (
        Role::Toolchain,
        "vitest vitest-* @vitest/* vite vite-* @vitejs/* jest jest-* *-jest */jest */jest-* @jest/* mocha mocha-* \
         *-mocha ava @ava/* tap @tapjs/* tape uvu borp jasmine jasmine-* qunit karma karma-* @hapi/lab \
         @playwright/* playwright cypress @web/test-runner* react-scripts @craco/* bun nyc c8 @istanbuljs/* jsdom \
         happy-dom @edge-runtime/vm typescript ts-node tsx tslib tsconfig-paths @tsconfig/* jiti esm esbuild \
         esbuild-register sucrase @swc/* @swc-node/* @babel/* babel-* @oxc-node/* core-js* regenerator-runtime \
         browserslist* caniuse-lite unplugin* postcss postcss-* autoprefixer tailwindcss @tailwindcss/* sass \
         sass-embedded less stylus @vue/compiler-* @sveltejs/* @angular/compiler* @angular/build \
         @angular-devkit/* nuxt @nuxt/* astro @astrojs/* patch-package",
    ),
    (
        Role::Builder,
        "rollup rollup-* @rollup/* rolldown rolldown-* webpack webpack-* *-webpack-plugin *-loader @rspack/* \
         @rslib/* @rsbuild/* esbuild-* tsup tsdown tshy zshy unbuild obuild mkdist bunchee pkgroll microbundle \
         parcel browserify terser @microsoft/api-extractor @typescript/native-preview turbo nx @nx/* lerna",
    ),
];

const PYTHON: &[(Role, &str)] = &[
    (
        Role::Toolchain,
        "pytest pytest-* *-pytest nose* coverage hypothesis anyio faker syrupy typeguard respx requests-mock \
         pyfakefs time-machine inline-snapshot",
    ),
    (
        Role::Tool,
        "ruff black isort flake8* pylint* pyflakes pycodestyle pydocstyle pyupgrade autopep8 yapf bandit codespell \
         mypy *pyright pyrefly ty types-* *-stubs pre-commit* prek *sphinx* furo myst-parser mkdocs* pdoc* \
         towncrier twine build bump* python-semantic-release commitizen check-manifest pip-tools pip-audit tox \
         tox-* nox uv ipython ipdb",
    ),
];

impl Role {
    /// The role of the package called `name`, which for Python must be normalized.
    pub fn of(language: Language, name: &str) -> Self {
        let table = match language {
            Language::JavaScript => JAVASCRIPT,
            Language::Python => PYTHON,
            _ => &[],
        };
        let fits = |pattern: &str| {
            if pattern.contains('*') { fits_around('*', pattern, name) } else { pattern == name }
        };
        let row = table.iter().find(|(_, patterns)| patterns.split_whitespace().any(fits));
        row.map_or(Self::Library, |&(role, _)| role)
    }
}
