//! Tests of the different ways to write an import.

use serde_json::json;

use super::{Sample, TEST, VITEST, assert_link, ignores, links};

#[test]
fn every_form_of_import_is_a_link() {
    for code in [
        "import '../src/fee.js'",
        "import fee, { type Fee } from '../src/fee'",
        "import {} from '../src/fee'",
        "export * as fee from '../src/fee'",
        "export { fee } from '../src/fee'",
        "import fee = require('../src/fee')",
        "const x = cond ? [require('../src/fee').fee] : 0",
        "class A { @inject() fee = () => require(`../src/fee`) }",
        "require.resolve('../src/fee')",
        "import.meta.resolve('../src/fee.js')",
        "await import('../src/fee.js', { with: {} })",
        "await import(`../src/fee.js?fresh=${Date.now()}`)",
        "await import(new URL('../src/fee.js', import.meta.url).href)",
        "import text from '../src/fee.js?raw'",
        "require('raw-loader!../src/fee.js')",
        "require(cond ? '../src/fee' : 'node:fs')",
        "const name = '../src/' + 'fee'; require(name)",
        "require(path.join(__dirname, '..', 'src', 'fee'))",
        "require(path.resolve('src/fee'))",
        "import '/src/fee.js'",
        "import '../SRC/Fee'",
        "const load = createRequire(import.meta.url); load('../src/fee')",
        "createRequire(import.meta.url)('../src/fee')",
        "proxyquire('../src/fee', {})",
        "proxyquire.noCallThru().load('../src/fee', {})",
        "t.mockRequire('../src/fee')",
        "jest.requireActual('../src/fee')",
        "vi.mock(import('../src/fee'))",
        "try { require('../src/fee') } catch {}",
        "/** @jest-environment ../src/fee.js */",
        "\u{feff}import a from 'node:fs'\r\nimport '../src/fee'\r\n",
        "import '../src/fee'; let twice; let twice; return",
    ] {
        links(&[], code, "src/fee.js");
    }
    links(&[], "import '../src/caf%C3%A9%20au.js'", "src/café au.js");
    links(&[], "import data from '../src/fee.json' with { type: 'json' }", "src/fee.json");
}

#[test]
fn what_only_looks_like_an_import_is_none() {
    for code in [
        "// import '../src/fee.js'",
        "const text = \"import fee from 'fee'\"",
        "import type { Fee } from '../src/fee'",
        "import { type Fee } from '../src/fee'",
        "export type * from '../src/fee'",
        "export { type Fee } from '../src/fee'",
        "type Fee = typeof import('../src/fee')",
        "loadFixtures('./data'); load('../dist/none.js')",
        "const name = 'fee'; if (name === '..') segments.join('.')",
    ] {
        ignores(&[VITEST, ("index.js", "import './src/fee.js'")], code, "src/fee.js");
    }
}

#[test]
fn inline_types_load_their_module_where_the_compiler_keeps_it() {
    let code = "import { type Fee } from '../src/fee.ts'";
    links(
        &[VITEST, ("tsconfig.json", r#"{"compilerOptions":{"verbatimModuleSyntax":true}}"#)],
        code,
        "src/fee.ts",
    );
    links(&[("package.json", r#"{"scripts":{"test":"node --test"}}"#)], code, "src/fee.ts");
    ignores(&[("package.json", r#"{"scripts":{"test":"node --import tsx --test"}}"#)], code, "src/fee.ts");
}

#[test]
fn a_setting_counts_type_imports() {
    let files = [(TEST, "import type { A } from '../a.js'"), ("a.js", ""), ("a.d.ts", ""), ("b.test.ts", "")];
    Sample::new(&files).settings(json!({ "typeImports": true })).assert_selects("a.d.ts", &[TEST]);
}

#[test]
fn type_imports_count_where_jest_checks_types() {
    let code = "import type { A } from '../a.js'";
    links(&[("package.json", r#"{"devDependencies":{"jest":"30","ts-jest":"29"}}"#)], code, "a.ts");
    ignores(&[("package.json", r#"{"devDependencies":{"jest":"30"}}"#)], code, "a.ts");
}

#[test]
fn every_dialect_parses() {
    for (name, text) in [
        ("view.js", "import './fee'; export default () => <b>{1}</b>"),
        ("view.js", "// @flow\nimport './fee'\ntype A = {| a: ?string |}; opaque type B = string"),
        ("view.js", "import './fee'; function f(a: string): void {}"),
        ("view.js", "#!/usr/bin/env node\nwith (a) {}; require('./fee'); return"),
        ("view.js", "await import('./fee.js')"),
        ("view.ts", "import './fee'; const a = <T>b; @dec export class A {}"),
        (
            "view.vue",
            "<template><b/></template>\n<script setup lang=\"ts\" generic=\"T extends A<B>\">\nimport './fee'\n</script>",
        ),
        ("view.vue", "<!-- <script>( --><script src=\"./fee.js\"></script>"),
        ("view.svelte", "<script context=\"module\">let a</script><script>import './fee'; $: b = a</script>"),
        ("view.svelte", "{#await import('./fee.js') then fee}{/await}"),
        (
            "view.astro",
            "---\nimport './fee'\nreturn 1\n---\n<script type=\"application/ld+json\">{,}</script>",
        ),
        ("view.mdx", "import { fee } from './fee'\n\n# It's a title"),
    ] {
        links(&[(&format!("src/{name}"), text)], &format!("import '../src/{name}'"), "src/fee.js");
    }
}

#[test]
fn style_sheets_chain() {
    for (name, text, target) in [
        ("a.css", "@import './b.css';", "src/b.css"),
        ("a.css", "@import url(b.css) screen;", "src/b.css"),
        ("a.css", ".a { background: url('../img/b.svg#icon') }", "img/b.svg"),
        ("a.css", ".a { composes: b from './b.module.css'; }", "src/b.module.css"),
        ("a.scss", "// it's so\n@use 'sass:math';\n@use 'parts/b' as b;", "src/parts/_b.scss"),
        ("a.scss", "@forward 'parts';", "src/parts/_index.scss"),
        ("a.scss", "@import 'x', 'theme/b';", "styles/theme/_b.scss"),
        ("a.sass", "@import b\n.a\n  color: red", "src/_b.sass"),
        ("a.less", "@import (reference) 'b';", "src/b.less"),
        ("a.vue", "<style lang=\"scss\">@use './b';</style>", "src/_b.scss"),
    ] {
        links(&[(&format!("src/{name}"), text)], &format!("import '../src/{name}?inline'"), target);
    }
    ignores(&[("src/a.css", "/* @import './b.css'; */")], "import '../src/a.css'", "src/b.css");
}

#[test]
fn patterns_link_what_they_match() {
    for (code, matching, other) in [
        ("import.meta.glob('../pages/*.ts')", "pages/a.ts", "pages/deep/a.ts"),
        ("import.meta.glob(['../pages/**/*.{ts,md}', '!**/draft.md'])", "pages/deep/a.md", "pages/draft.md"),
        ("import.meta.glob('/pages/*.ts')", "pages/a.ts", "pages/a.js"),
        ("import.meta.glob('./*.ts', { base: '../pages' })", "pages/a.ts", "src/a.ts"),
        ("require.context('../pages', true, /x/)", "pages/deep/a.ts", "src/a.ts"),
        ("import(`../words/${name}.js`)", "words/de.ts", "words/de.json"),
        ("import(`../words/${name}.json`)", "words/de.json", "words/de.js"),
        ("require('../plugins/' + name)", "plugins/a/index.js", "src/a.js"),
        ("require(`../plugins/${name}/main`)", "plugins/a/main.js", "plugins/a/other.js"),
        ("require(join(__dirname, '../plugins', name))", "plugins/a.js", "src/a.js"),
        (
            "const name = 'a'; const f = (name) => require(`../plugins/x-${name}`)",
            "plugins/x-b.js",
            "plugins/b.js",
        ),
    ] {
        links(&[], code, matching);
        ignores(&[(matching, "")], code, other);
    }
}

#[test]
fn a_computed_name_reaches_the_code_that_nothing_else_does() {
    for code in ["require(name)", "import(pathToFileURL(file).href)", "names.map(require)", "fork(script)"] {
        Sample::new(&[(TEST, code), ("b.test.js", ""), ("plugin.js", "")])
            .assert_selects("plugin.js", &[TEST]);
        ignores(&[], code, "plugin.js");
    }
}

#[test]
fn auto_imports_reach_the_code_that_nothing_else_does() {
    let manifest = ("package.json", r#"{"dependencies":{"nuxt":"3"}}"#);
    Sample::new(&[manifest, (TEST, ""), ("components/Fee.vue", "")])
        .assert_selects("components/Fee.vue", &[TEST]);
}

#[test]
fn half_written_and_absurd_code_loses_no_test() {
    let nested = format!("{}1{}", "[".repeat(5000), "]".repeat(5000));
    let doubling: String =
        (0..60).map(|n| format!("const a{} = a{n} + a{n};", n + 1)).collect::<Vec<_>>().concat();
    let doubling = format!("const a0 = a60; {doubling} import '../src/fee.js'; require(a60)");
    let long = format!("import '../src/fee.js'; const a = {}1", "'a' + ".repeat(20_000));
    for code in ["import { fee from", "function f( {", &nested, &doubling, &long] {
        assert_link(true, &[], code, "src/fee.js");
    }
}
