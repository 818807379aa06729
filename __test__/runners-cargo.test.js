// cargo test, for real. Scenarios share a process, as a user's files do.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { describe, test } from 'node:test'

import { folder } from './helpers/sandbox.js'
import { assertVerdicts, casesOf, check, runAll } from './helpers/scenarios.js'

const manifest = (rest = '') => `[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n${rest}`
const fn = (name, body = '') => `#[test] fn ${name}() { ${body} }\n`
const unit = (...tests) => `#[cfg(test)] mod tests {\n${tests.join('')}}\n`
const documented = (code) => `/// \`\`\`\n/// ${code}\n/// \`\`\`\npub fn documented() {}\n`
const target = (name, setting) => `[[test]]\nname = "${name}"\n${setting}\n`
const withValue = (value, expected) => ({
  'Cargo.toml': manifest(),
  'src/lib.rs': `pub const OK: bool = ${value};`,
  'tests/a.rs': [expected, fn('one', 'assert!(shop::OK)')],
})

describe('cargo test', () => {
  test('judges each module on its own, doctests included', () => {
    const modules = 'passes asserts explains panics ignored configured docs bad_docs'.split(' ')
    const root = `${modules.map((name) => `pub mod ${name};\n`).join('')}#[path = "else where.rs"]\nmod moved;\n`
    const { results } = check('cargo', {
      'Cargo.toml': manifest(),
      'src/lib.rs': ['passed', root + unit(fn('one'))],
      'src/passes/mod.rs': [
        'passed',
        `mod inner;\n${unit(fn('one'), `#[should_panic] ${fn('two', 'panic!()')}`)}`,
      ],
      'src/passes/inner.rs': ['failed assertion@2', unit(fn('one', 'assert!(false)'))],
      'src/asserts.rs': [
        'failed assertion@2',
        unit(fn('one', 'println!("test a ... ok"); assert_eq!(1, 2)')),
      ],
      'src/explains.rs': ['failed assertion@2', unit(fn('one', 'assert!(false, "no")'))],
      'src/panics.rs': ['failed error@2', unit(fn('one', 'None::<()>.unwrap()'))],
      'src/ignored.rs': ['skipped', unit(`#[ignore = "later"] ${fn('one')}`)],
      'src/configured.rs': ['skipped', unit(`#[cfg(any())] ${fn('one')}`)],
      'src/docs.rs': ['passed', documented('assert!(true);')],
      'src/bad_docs.rs': ['failed assertion@1', documented('assert!(false);') + unit(fn('one'))],
      'src/else where.rs': ['failed assertion@2', unit(fn('moved_one', 'assert!(false)'))],
      'src/main.rs': ['failed assertion@3', `fn main() {}\n${unit(fn('one', 'assert!(false)'))}`],
    })
    assert.deepEqual(casesOf(results['src/passes/mod.rs']), [
      'passes > tests > one: passed',
      'passes > tests > two: passed',
    ])
    assert.deepEqual(casesOf(results['src/docs.rs']), ['docs::documented (line 1): passed'])
  })

  test('an exit in one module does not decide for another', () => {
    check('cargo', {
      'Cargo.toml': manifest(),
      'src/lib.rs': 'mod a;\nmod b;\n',
      'src/a.rs': ['incomplete', unit(fn('one', 'std::process::exit(0)'))],
      'src/b.rs': ['passed', unit(fn('one', 'std::thread::sleep(std::time::Duration::from_millis(200))'))],
    })
  })

  test('judges each integration test of a workspace member on its own', () => {
    const targets =
      target('plain', 'harness = false') +
      target('plain_fails', 'harness = false') +
      target('extra', 'required-features = ["extra"]')
    check(
      'cargo',
      {
        'Cargo.toml': '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
        'shop/Cargo.toml': manifest(`[features]\nextra = []\n${targets}`),
        'shop/src/lib.rs': ['failed assertion@1', documented('assert!(false);')],
        'shop/tests/passes.rs': [
          'passed',
          fn('one', 'std::process::Command::new("printf").arg("noise").status().unwrap();'),
        ],
        'shop/tests/broken.rs': ['failed load@2', `\n${fn('one', 'missing()')}`],
        'shop/tests/exits.rs': ['incomplete', fn('one', 'std::process::exit(0)')],
        'shop/tests/aborts.rs': ['incomplete', fn('one', 'std::process::abort()')],
        'shop/tests/empty.rs': ['empty', ''],
        'shop/tests/plain.rs': ['passed', 'fn main() {}'],
        'shop/tests/plain_fails.rs': ['failed error@1', 'fn main() { panic!() }'],
        'shop/tests/extra.rs': ['passed', fn('one')],
        'shop/tests/it/main.rs': ['failed assertion', 'mod cart;\n'],
        'shop/tests/it/cart.rs': ['failed assertion@1', fn('one', 'assert!(false)')],
      },
      { env: { RUST_TEST_THREADS: '1' } },
    )
  })

  test('skips what the manifests leave out of `cargo test`', () => {
    const fails = fn('one', 'panic!()')
    check('cargo', {
      'Cargo.toml': manifest(`[lib]\ntest = false\n${target('off', 'test = false')}[workspace]\n`),
      'src/lib.rs': ['skipped', `pub mod docs;\n${fails}`],
      'src/docs.rs': ['failed assertion@1', documented('assert!(false);')],
      'tests/off.rs': ['skipped', fails],
      'tests/on.rs': ['passed', fn('one')],
      'stray/Cargo.toml': manifest(),
      'stray/src/lib.rs': ['skipped', fails],
    })
  })

  test('a name filter is not green', () => {
    const files = { 'Cargo.toml': manifest(), 'tests/a.rs': ['filtered', fn('one') + fn('two', 'panic!()')] }
    for (const args of [['one'], ['--', '--skip', 'two']])
      check('cargo', files, { settings: { runners: [{ args }] } })
  })

  test('builds again when a folder that a macro embeds has a new file', () => {
    const { project } = check('cargo', {
      'Cargo.toml': manifest('[dependencies]\ncount = { path = "count" }\n'),
      'count/Cargo.toml': '[package]\nname = "count"\nedition = "2021"\n[lib]\nproc-macro = true\n',
      'count/src/lib.rs': `#[proc_macro] pub fn files(folder: proc_macro::TokenStream) -> proc_macro::TokenStream {
        std::fs::read_dir(folder.to_string().trim_matches('"')).unwrap().count().to_string().parse().unwrap() }`,
      'assets/a.txt': '',
      'src/lib.rs': 'pub const FILES: u8 = count::files!("assets");',
      'tests/a.rs': ['passed', fn('one', 'assert_eq!(shop::FILES, 1)')],
    })
    assertVerdicts(runAll(project.write({ 'assets/b.txt': '' })), { 'tests/a.rs': 'failed assertion@1' })
  })

  test('never runs the build of another checkout, or of a file that an older one replaced', () => {
    const env = { CARGO_TARGET_DIR: folder().root }
    const older = check('cargo', withValue(false, 'failed assertion@1')).project
    const { project } = check('cargo', withValue(true, 'passed'), { env })
    assertVerdicts(runAll(older, env), { 'tests/a.rs': 'failed assertion@1' })
    fs.renameSync(older.path('src/lib.rs'), project.path('src/lib.rs'))
    assertVerdicts(runAll(project, env), { 'tests/a.rs': 'failed assertion@1' })
  })
})
