//! Tests of resolving specifiers to files.

use super::{JEST, Sample, TEST, VITEST, assert_link, ignores, links};

const WORKSPACE: (&str, &str) =
    ("package.json", r#"{"workspaces":["packages/*"],"dependencies":{"money":"^1"}}"#);

#[test]
fn extensions_and_indexes_are_filled_in() {
    for (specifier, target) in [
        ("../src/a.js", "src/a.tsx"),
        ("../src/a.mjs", "src/a.mts"),
        ("../src/a", "src/a.json"),
        ("../src/a.service", "src/a.service.ts"),
        ("../src", "src/index.ts"),
        ("..", "index.js"),
        ("../src/a", "src/a.ios.tsx"),
    ] {
        links(&[], &format!("import '{specifier}'"), target);
    }
    links(&[("src/a.js", "")], "import '../src/a.js'", "src/a.ts");
    links(&[("src/a.ts", "")], "import '../src/a'", "src/a.android.ts");
    links(&[("src.js", "")], "import '../src/'", "src/index.js");
    links(&[("package.json", r#"{"main":"lib/main"}"#)], "require('..')", "lib/main.js");
    links(&[("package.json", "{ half")], "require('../src/a')", "src/a.js");
    links(&[("linked", "-> src")], "require('../linked/a')", "src/a.js");
    ignores(&[("src/a.js", "")], "import '../src/a'", "src/a/index.js");
    ignores(&[("src/a.js", "")], "import '../src/a'", "src/a.json");
    ignores(&[("src/a.js", "")], "import '../src/a.js'", "src/a.mjs");
}

/// The decoy has the target's name, so a guess by ending would pick it too.
#[track_caller]
fn resolves(files: &[(&str, &str)], specifier: &str, target: &str) {
    let code = format!("import '{specifier}'");
    links(files, &code, target);
    ignores(&[files, &[(target, "")]].concat(), &code, &format!("decoy/{target}"));
}

#[test]
fn tsconfigs_map_paths() {
    let paths = r#"{"compilerOptions":{"paths":{"@/*":["./missing/*","./src/*"],},},} // note"#;
    let inherited = r#"{"compilerOptions":{"baseUrl":"../..","paths":{"@/*":["src/*"]}}}"#;
    for files in [
        &[("tsconfig.json", paths)][..],
        &[("jsconfig.json", paths)],
        &[
            ("tsconfig.json", r#"{"extends":["@tsconfig/node20","./a/b/base"]}"#),
            ("a/b/base.json", inherited),
        ],
        &[
            ("tsconfig.json", r#"{"files":[],"references":[{"path":"./a/b/app.json"}]}"#),
            ("a/b/app.json", inherited),
        ],
        &[("tsconfig.json", paths), ("test/tsconfig.json", "{}")],
        &[
            ("tsconfig.json", r#"{"extends":"@repo/config/base.json"}"#),
            ("packages/config/package.json", r#"{"name":"@repo/config"}"#),
            ("packages/config/base.json", inherited),
        ],
    ] {
        resolves(files, "@/fee", "src/fee.ts");
    }
    resolves(&[("tsconfig.json", r#"{"compilerOptions":{"baseUrl":"src"}}"#)], "a/fee", "src/a/fee.ts");
    resolves(
        &[("tsconfig.json", r#"{"compilerOptions":{"rootDirs":["test","made"]}}"#)],
        "./fee",
        "made/fee.ts",
    );
    links(&[("tsconfig.json", paths)], "import(`@/pages/${name}.ts`)", "src/pages/a.ts");
    links(&[("tsconfig.json", paths)], "import.meta.glob('@/pages/*.ts')", "src/pages/a.ts");
}

#[test]
fn an_extended_tsconfig_governs_the_code_beneath_its_user() {
    let files = [
        ("a/tsconfig.json", r#"{"extends":"../base.json"}"#),
        ("base.json", "{}"),
        ("a/a.test.ts", ""),
        ("b.test.ts", ""),
    ];
    Sample::new(&files).assert_selects("base.json", &["a/a.test.ts"]);
}

#[test]
fn every_condition_of_exports_and_imports_is_followed() {
    let manifest = r##"{"name":"self","imports":{"#db":{"test":"./src/fake.js","default":"./src/db.js"},"#lib/*":"./src/*.js"},
        "exports":{".":{"@custom":"./src/index.ts","node":{"require":"./index.cjs"}},"./x/*":"./src/*.js","./x/deep/*":"./deep/*.js"}}"##;
    for (specifier, target) in [
        ("#db", "src/fake.js"),
        ("#db", "src/db.js"),
        ("#lib/a/b", "src/a/b.ts"),
        ("self", "src/index.ts"),
        ("self", "index.cjs"),
        ("self/x/a", "src/a.js"),
        ("self/x/deep/a", "deep/a.js"),
    ] {
        resolves(&[("package.json", manifest)], specifier, target);
    }
}

#[test]
fn workspaces_are_found_without_being_installed() {
    let money = ("packages/money/package.json", r#"{"name":"money","main":"main.js"}"#);
    for root in [
        &[WORKSPACE][..],
        &[
            ("package.json", r#"{"dependencies":{"money":"1"}}"#),
            ("pnpm-workspace.yaml", "packages:\n  - 'packages/**'"),
        ],
        &[("package.json", r#"{"dependencies":{"money":"workspace:*"}}"#)],
        &[("package.json", "{}")],
    ] {
        resolves(&[root, &[money]].concat(), "money", "packages/money/main.js");
    }
    for version in ["file:packages/money", "link:./packages/money", "workspace:money@*"] {
        let root = format!(r#"{{"dependencies":{{"cash":"{version}"}}}}"#);
        resolves(&[("package.json", &root), money], "cash/deep/a", "packages/money/deep/a.js");
    }
    ignores(
        &[("package.json", r#"{"dependencies":{"money":"^1"}}"#), money],
        "import 'money'",
        "packages/money/main.js",
    );
}

#[test]
fn build_output_maps_back_to_its_source() {
    let tsconfig =
        ("packages/money/tsconfig.json", r#"{"compilerOptions":{"outDir":"target","rootDir":"code"}}"#);
    for (entry, source) in [
        (r#""exports":"./dist/index.js""#, "src/index.ts"),
        (r#""main":"dist/cjs/index.cjs""#, "src/index.ts"),
        (r#""main":"lib""#, "src/index.js"),
        (r#""main":"target/a.js""#, "code/a.ts"),
        (r#""main":"dist/bundle.js","source":"code/a.ts""#, "code/a.ts"),
    ] {
        let manifest = format!(r#"{{"name":"money",{entry}}}"#);
        let (files, source) = (
            [WORKSPACE, ("packages/money/package.json", &manifest), tsconfig],
            format!("packages/money/{source}"),
        );
        links(&files, "import 'money'", &source);
        ignores(&[&files[..], &[(&source, "")]].concat(), "import 'money'", "packages/money/src/unused.ts");
    }
    links(&[], "import '../dist/a.js'", "src/a.ts");
    links(&[("lib/a.js", "")], "import '../lib/a.js'", "src/a.ts");
}

#[test]
fn a_bundle_may_hold_anything_in_its_package() {
    let manifest = (
        "packages/money/package.json",
        r#"{"name":"money","main":"dist/bundle.js","scripts":{"build":"x"}}"#,
    );
    links(&[WORKSPACE, manifest], "import 'money'", "packages/money/code/a.ts");
    let paths = (
        "tsconfig.json",
        r#"{"compilerOptions":{"baseUrl":".","paths":{"cash":["packages/money/dist/all"]}}}"#,
    );
    links(&[WORKSPACE, manifest, paths], "import 'cash'", "packages/money/code/a.ts");
    ignores(
        &[("package.json", r#"{"dependencies":{"es-toolkit":"1"}}"#), paths],
        "import 'es-toolkit'",
        "src/a.ts",
    );
    links(
        &[WORKSPACE, manifest, ("packages/money/dist/bundle.js", "")],
        "import 'money'",
        "packages/money/code/a.ts",
    );
}

#[test]
fn only_the_users_of_a_build_depend_on_what_its_script_names() {
    Sample::new(&[
        (
            "package.json",
            r#"{"scripts":{"pretest":"npm run build","build":"node build.js","test":"node --test"}}"#,
        ),
        ("build.js", "cpSync(new URL('./src', import.meta.url), 'dist')"),
        ("src/a.js", ""),
        ("a.test.js", "import './dist/a.js'"),
        ("b.test.js", ""),
    ])
    .assert_selects("src/a.js", &["a.test.js"])
    .assert_selects("build.js", &["a.test.js", "b.test.js"]);
}

#[test]
fn vite_aliases_are_read_however_they_are_written() {
    for config in [
        "export default { resolve: { alias: { '@': fileURLToPath(new URL('./src', import.meta.url)) } } }",
        "export default defineConfig(({ mode }) => ({ test: { alias: { '@/': path.resolve(__dirname, 'src') + '/' } } }))",
        "const at = (p) => resolve(import.meta.dirname, p); export default { resolve: { alias: [{ find: '@', replacement: at('src') }] } }",
        "export default { resolve: { alias: [{ find: /^@\\/(.*)/, replacement: '/src/$1' }] } } satisfies Config",
        "import base from './vitest.shared'; export default mergeConfig(base, { test: { coverage: { include: ['./src/**'] } } })",
        "import { alias } from './vitest.shared'; export default function () { const resolve = { alias }; return { resolve } }",
    ] {
        let shared = "export const alias = { '@': path.join(process.cwd(), 'src') }; export default { resolve: { alias } }";
        resolves(
            &[VITEST, ("vitest.config.ts", config), ("vitest.shared.ts", shared)],
            "@/fee",
            "src/fee.ts",
        );
    }
    let config = "export default { resolve: { alias: { vitest: './src/fee.ts' } }, build: { lib: { entry: 'src/fee.ts' } } }";
    resolves(&[VITEST, ("vite.config.js", config)], "vitest", "src/fee.ts");
}

#[test]
fn jest_maps_names_and_searches_folders() {
    for (settings, specifier) in [
        (r"moduleNameMapper: { '^@(?!x)(\\w+)/(.*)$': '<rootDir>/$1/$2' }", "@src/fee"),
        (
            r"moduleNameMapper: { '\\.svg$': ['<rootDir>/none', require.resolve('./src/fee.js')] }",
            "./icon.svg",
        ),
        ("rootDir: 'test', moduleNameMapper: { '^~/(.*)': '<rootDir>/../src/$1' }", "~/fee"),
        ("modulePaths: ['<rootDir>/src']", "fee"),
        ("moduleDirectories: ['node_modules', 'src']", "fee"),
        ("preset: './presets'", "cost"),
    ] {
        let config = format!("module.exports = {{ {settings} }}");
        let preset = ("presets/jest-preset.json", r#"{"moduleNameMapper":{"^cost$":"<rootDir>/src/fee"}}"#);
        resolves(&[JEST, ("jest.config.js", &config), preset], specifier, "src/fee.js");
    }
    resolves(&[("package.json", r#"{"scripts":{"test":"NODE_PATH=src node --test"}}"#)], "fee", "src/fee.js");
}

#[test]
fn an_alias_that_cannot_be_read_is_a_doubt() {
    links(&[VITEST], "import '$lib/money/fee'", "src/lib/money/fee.ts");
    assert_link(true, &[VITEST], "import 'shortcut'", "src/fee.ts");
    assert_link(true, &[], "import '~shortcut'", "src/fee.ts");
    let lockfile = ("package-lock.json", r#"{"packages":{"node_modules/hoisted":{}}}"#);
    for code in [
        "import 'vitest/config'",
        "import 'fs'",
        "import 'bun:test'",
        "import 'hoisted'",
        "try { require('optional') } catch {}",
    ] {
        ignores(&[VITEST, lockfile], code, "src/fee.ts");
    }
    Sample::new(&[(TEST, "import './made.js'"), ("b.test.js", ""), ("make.js", "")])
        .assert_selects("make.js", &[TEST]);
}
