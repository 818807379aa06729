// Tests load what is built from the source as it is, in the working tree and in every checkout.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'

import { FEE_FILES, json, nodeTest } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const TILL = 'till/fee.test.js'
const fee = (amount) => `export const fee = () => ${amount}\n`
const tillTest = (claim) =>
  nodeTest("import { fee } from 'money'", `test('fee', () => assert.ok(fee() ${claim}))`)

/** The first file's result. */
const run = (project, ...flags) => json(project, ['run', ...flags]).tests[0]
const money = (scripts, more) => ({
  'money/package.json': { name: 'money', type: 'module', main: 'dist/index.js', scripts, ...more },
})
const moneyIn = (folder) => ({
  [`money/${folder}/index.js`]: "export * from './fee.js'\n",
  [`money/${folder}/fee.js`]: fee(5),
})
const COPY = 'mkdir -p dist && cp src/* dist'

/** A workspace whose `till` tests the ignored build output of `money`, which is up to date. */
function workspace(files) {
  const project = repo({
    '.gitignore': 'dist\n*.tsbuildinfo\n*.log\n',
    'package.json': { workspaces: ['*'] },
    ...money({ build: `${COPY} && echo >> builds.log` }),
    ...moneyIn('src'),
    'till/package.json': FEE_FILES['package.json'],
    [TILL]: tillTest('> 0'),
    ...files,
  })
  return project.symlink('node_modules/money', '../money').write(moneyIn('dist'))
}

function backdate(project, file) {
  fs.utimesSync(project.path(file), new Date(2000, 0), new Date(2000, 0))
  return project
}

test('a sibling is built when its content changes, whatever the dates and the tsconfig say', () => {
  const project = workspace({
    'till/tsconfig.json': { compilerOptions: { paths: { money: ['../money/src'] } } },
  })
  const builds = () => project.read('money/builds.log').length
  assert.deepEqual([run(project, '--all').state, builds()], ['passed', 1])

  project.write({ 'money/src/fee.js': fee(5), 'money/README.md': 'Money', [TILL]: tillTest('> 1') })
  assert.deepEqual([run(project).state, builds()], ['passed', 1])

  backdate(project.write({ 'money/src/fee.js': fee(-1) }), 'money/src/fee.js')
  assert.deepEqual([run(project).state, builds()], ['failed', 2])

  project.write({ 'money/dist/fee.js': fee(5) })
  assert.deepEqual([run(project).state, builds()], ['failed', 3], 'someone built another version')
})

test('output that was never built is built, though a tsconfig leads to its source', () => {
  const project = workspace({ 'tsconfig.json': { compilerOptions: { paths: { money: ['./money/src'] } } } })
  assert.equal(run(project.write({ 'money/dist': null }), '--all').state, 'passed')
})

test('a build gets the `config` of its package, as under npm', () => {
  const build = 'mkdir -p dist && cp "$npm_package_config_from"/*.js dist'
  const project = workspace(money({ build }, { config: { from: 'src' } }))
  assert.equal(run(project, '--all').state, 'passed')
  const [broken] = run(project.write({ 'money/src/fee.js': fee(-1) })).cases
  assert.equal(broken.failure.kind, 'assertion')
})

test('a failed build fails the tests that load it, and `build: false` switches it off', () => {
  const project = workspace(money({ build: 'echo no compiler && exit 3' }))
  assert.match(run(project, '--all').failure.message, /money\/dist could not be built[^]*no compiler/)
  assert.equal(
    run(project.write({ 'probity-impact.json': { runners: [{ build: false }] } }), '--all').state,
    'passed',
  )
})

test('output that nothing builds is refused once its source changes, with a setting that works', () => {
  const project = workspace(money({ make: COPY }))
  assert.equal(run(project, '--all').state, 'passed')
  const { message } = run(
    backdate(project.write({ 'money/src/fee.js': fee(-1) }), 'money/src/fee.js'),
  ).failure
  assert.match(message, /It loads money\/dist, which may not be built from the current source/)
  project.write({ 'probity-impact.json': message.match(/\{.*\}/)[0].replace('run build', 'run make') })
  assert.equal(run(project).cases[0].status, 'failed')
})

test('a build script that writes something else is no step for the output', () => {
  const project = backdate(
    backdate(workspace(money({ build: 'echo types' })), 'money/dist/fee.js'),
    'money/dist/index.js',
  )
  assert.match(
    run(project.write({ 'money/src/fee.js': fee(-1) })).failure.message,
    /no step that builds it is known/,
  )
})

test('a stub that forwards to the source is left as it is', () => {
  const project = workspace().write({
    'money/dist/index.js': "// preconstruct dev\nexport * from '../src/index.js'\n",
  })
  assert.equal(run(project.write({ 'money/src/fee.js': fee(6) })).state, 'passed')
  assert.match(project.read('money/dist/index.js'), /preconstruct/)
})

test('output whose source is deleted is refused until it is gone too', () => {
  const { message } = run(workspace().write({ 'money/src/fee.js': null })).failure
  assert.match(message, /money\/dist\/fee\.js, whose source money\/src\/fee\.js is gone/)
})

test('output whose source an earlier commit deleted is refused, in the folder of any format', () => {
  const project = workspace({
    ...money({ build: 'mkdir -p dist/esm && cp src/* dist/esm' }, { main: 'dist/esm/index.js' }),
    'money/src/index.js': fee(5),
  }).write({ 'money/dist': null })
  assert.equal(run(project, '--all').state, 'passed')
  project.commit({ 'money/src/fee.js': null })
  assert.equal(run(project, '--all').state, 'passed')
  project.write({ 'money/src/index.js': "export * from './fee.js'\n" })
  assert.match(run(project).failure.message, /money\/dist\/esm\/fee\.js, whose source .* is gone/)
})

test('output that the build has stopped writing is refused, and kept', () => {
  const project = workspace()
  assert.equal(run(project, '--all').state, 'passed')
  project.write(money({ build: 'cp src/fee.js dist' }))
  assert.match(run(project).failure.message, /It loads money\/dist, which may not be built/)
  assert.deepEqual(fs.readdirSync(project.path('money/dist')).toSorted(), ['fee.js', 'index.js'])
})

for (const [what, build, file, more] of [
  ['a script that all packages share', 'sh ../scripts/build.sh', 'scripts/build.sh'],
  ['a config outside the package', 'env sh -e -- ../build.config', 'build.config'],
  [
    'a program of the workspace',
    'make-money',
    'tool/make.sh',
    { name: 'tool', bin: { 'make-money': 'make.sh' } },
  ],
])
  test(`a change to ${what} builds again`, () => {
    const script = (amount) => ({ [file]: `#!/bin/sh\necho '${fee(amount)}' > dist/index.js\n` })
    const project = workspace({ ...money({ build }), ...script(5), 'tool/package.json': more ?? {} })
    fs.chmodSync(project.symlink('node_modules/.bin/make-money', `../../${file}`).path(file), 0o755)
    project.git('commit', '--quiet', '--all', '--message', 'Let it run')
    assert.equal(run(project, '--all').state, 'passed')
    assert.equal(run(project.write(script(-1))).cases[0].status, 'failed')
  })

const tsconfig = (options) => ({
  compilerOptions: { allowJs: true, module: 'nodenext', lib: ['es5'], types: [], ...options },
  include: ['src'],
})

testWith(['typescript'], "a check reads a sibling's declarations as its source gives them now", () => {
  const project = workspace({
    ...money({ build: 'tsc' }),
    'money/tsconfig.json': tsconfig({ declaration: true, rootDir: 'src', outDir: 'dist' }),
    'till/package.json': { type: 'module', dependencies: { money: '*' } },
    'till/tsconfig.json': tsconfig({ noEmit: true }),
    'till/src/till.ts': "import type { fee } from 'money'\nexport type Fee = typeof fee\n",
    'probity-impact.json': { checks: [{ name: 'types', command: 'tsc -p till', files: '*/src/**' }] },
  })
  project.commit({ [TILL]: null })
  assert.equal(run(project, '--all').state, 'passed')
  assert.equal(run(project.write({ 'money/src/fee.js': 'export const other = 1\n' })).state, 'failed')
})

testWith(
  ['typescript'],
  'a compiler that goes by dates sees a source that was replaced by an older file, and an edit to its output',
  () => {
    const project = workspace({
      ...money({ build: 'tsc -b' }),
      'money/tsconfig.json': tsconfig({ incremental: true, rootDir: 'src', outDir: 'dist' }),
    })
    assert.equal(run(project, '--all').state, 'passed')
    assert.equal(
      run(backdate(project.write({ 'money/src/fee.js': fee(-1) }), 'money/src/fee.js')).state,
      'failed',
    )
    assert.equal(run(project.write({ 'money/dist/fee.js': fee(5) })).state, 'failed')
  },
)

testWith(['jest'], 'output that an alias passes by is not built', () => {
  const jest = { moduleNameMapper: { '^money$': '<rootDir>/../money/src/fee.js' } }
  const project = workspace({
    'money/package.json': { name: 'money', main: 'dist/index.js', scripts: { build: 'exit 1' } },
    'till/package.json': { scripts: { test: 'jest' }, jest },
    [TILL]: "test('is six', () => expect(require('money').fee).toBe(6))\n",
  })
  assert.equal(run(project.write({ 'money/src/fee.js': 'exports.fee = 6\n' })).state, 'passed')
})

test("checkouts build in the order of the dependencies, and leave the user's builds alone", () => {
  const project = workspace({
    'tool/package.json': { name: 'tool', main: 'dist/copy.sh', scripts: { build: COPY } },
    'tool/src/copy.sh': COPY,
    ...money({ build: 'sh ../tool/dist/copy.sh' }, { devDependencies: { tool: '*' } }),
  }).write({ 'tool/dist/copy.sh': COPY, 'money/src/fee.js': fee(6), [TILL]: tillTest('=== 6') })
  assert.equal(json(project, ['prove']).status, 0)

  project.git('add', '--all')
  assert.equal(run(project.write({ 'money/src/fee.js': fee(7) }), '--staged').state, 'passed')

  project.git('commit', '--quiet', '--message', 'Raise the fee')
  assert.equal(json(project, ['replay']).status, 0)
  assert.equal(project.read('money/dist/fee.js'), fee(5))
})

test('code is generated again when its schema changes', () => {
  const project = repo({
    '.gitignore': 'generated\n',
    'package.json': {
      type: 'module',
      scripts: { codegen: 'mkdir -p generated && cp fee.graphql generated/fee.js' },
    },
    'fee.graphql': fee(5),
    'fee.test.js': tillTest('> 0').replace('money', './generated/fee.js'),
  })
  assert.equal(run(project, '--all').state, 'passed')
  assert.equal(run(project.write({ 'fee.graphql': fee(-1) })).state, 'failed')
})

test('so is code whose schema is in another package', () => {
  const project = repo({
    '.gitignore': 'generated\n',
    'api/package.json': {},
    'api/fee.graphql': fee(5),
    'web/package.json': {
      type: 'module',
      scripts: { codegen: 'mkdir -p generated && cat ../*/*.graph?? > generated/fee.js' },
    },
    'web/fee.test.js': tillTest('> 0').replace('money', './generated/fee.js'),
  })
  assert.equal(run(project, '--all').state, 'passed')
  assert.equal(run(project.write({ 'api/fee.graphql': fee(-1) })).state, 'failed')
})

test("Prisma's client among the installed packages is generated again too", () => {
  const project = repo({
    'package.json': { type: 'module', scripts: { test: 'node --test' } },
    'prisma/schema.prisma': fee(5),
    'fee.test.js': tillTest('> 0').replace('money', '@prisma/client'),
  }).write({
    'node_modules/@prisma/client/index.js': "export * from '../../.prisma/fee.mjs'\n",
    'node_modules/@prisma/client/package.json': { type: 'module', main: 'index.js' },
    'node_modules/.prisma/fee.mjs': fee(5),
    'node_modules/.bin/prisma': '#!/bin/sh\ncp prisma/schema.prisma node_modules/.prisma/fee.mjs\n',
  })
  assert.equal(
    run(project, '--all').state,
    'passed',
    'a generator that cannot run leaves a current client valid',
  )
  assert.match(run(project.write({ 'prisma/schema.prisma': fee(-1) })).failure.message, /could not be built/)
  fs.chmodSync(project.path('node_modules/.bin/prisma'), 0o755)
  assert.equal(run(project).cases[0].status, 'failed')
})

const unitTest = (claim) => ({
  'test_shop.py': `import shop, unittest\nclass Shop(unittest.TestCase):\n    def test_fee(self):\n        assert ${claim}\n`,
})

testWith(['pytest'], 'a checkout gets the version file that the install wrote', () => {
  const project = repo({
    '.gitignore': '_version.py\n__pycache__\n',
    'pyproject.toml': '[tool.hatch.build.hooks.vcs]\nversion-file = "shop/_version.py"\n',
    'shop/_version.py': 'version = "1"\n',
    'shop/__init__.py': 'from ._version import version\nFEE = 5\n',
  }).write({ 'shop/__init__.py': 'from ._version import version\nFEE = 6\n', ...unitTest('shop.FEE == 6') })
  const { status, stdout } = project.cli(['prove'])
  assert.equal(status, 0)
  assert.match(stdout, /PROVES test_shop/)
})

const defining = (macro) => ({ 'setup.cfg': `[build_ext]\ndefine = ${macro}\n` })

const extension = (amount) => ({
  'shop/_fee.c': `#include <Python.h>
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_fee", 0, -1};
    PyMODINIT_FUNC PyInit__fee(void) {
      PyObject *module = PyModule_Create(&definition);
      PyModule_AddIntConstant(module, "FEE", ${amount});
      return module;
    }\n`,
})

testWith(
  ['pytest'],
  "a Python extension is compiled by the project's backend when its source changes",
  () => {
    const project = repo({
      '.gitignore': '*.so\n__pycache__\n.venv\nbuild\n',
      'setup.py': `from setuptools import Extension, setup
setup(name="shop", packages=["shop"], ext_modules=[Extension("shop._fee", ["shop/_fee.c"])])\n`,
      'shop/__init__.py': 'from ._fee import FEE\n',
      ...extension(5),
      ...unitTest('shop.FEE == 5'),
    })
    project.exec('python', '-m', 'venv', '.venv')
    const python = (...words) => project.exec(project.path('.venv/bin/python'), ...words)
    python('-m', 'pip', 'install', '--quiet', 'setuptools==80.9.0')
    python('setup.py', 'build_ext', '--inplace')

    project.write({ ...extension(6), ...unitTest('shop.FEE == 6') })
    assert.equal(json(project, ['prove']).status, 0)
    assert.equal(python('-c', 'import shop; print(shop.FEE)'), '5')
    assert.equal(run(project).state, 'passed')

    project.write({ ...extension('\n#include "fee.inc"\n'), 'shop/fee.inc': '6' })
    assert.equal(run(project).state, 'passed')
    assert.equal(run(project.write({ 'shop/fee.inc': '7' })).state, 'failed')
    project.write({ 'shop/fee.inc': '#ifdef SIX\n6\n#else\n7\n#endif', ...defining('SIX') })
    assert.equal(run(project).state, 'passed')
    assert.equal(run(project.write(defining('SEVEN'))).state, 'failed')
    project.write({ 'setup.cfg': null, 'shop/fee.inc': null })

    assert.match(run(project.write(extension('oops'))).failure.message, /"build":"python -m pip[^]*oops/)
    assert.equal(project.git('status', '--short', '--untracked-files=normal').includes('??'), false)
  },
)

testWith(
  ['pytest'],
  'a module that only an install or an unknown command builds is refused when its source changes',
  () => {
    const project = repo({
      '.gitignore': '*_pb2.py\n__pycache__\n.venv\n',
      'shop/__init__.py': 'from .fee_pb2 import FEE\n',
      'protos/fee.proto': '',
      ...extension(5),
      ...unitTest('shop.FEE'),
    })
    project.exec('python', '-m', 'venv', '--without-pip', '.venv')
    const installed = project.exec(
      project.path('.venv/bin/python'),
      '-c',
      'import site; print(*site.getsitepackages()[:1])',
    )
    project.write({
      'shop/fee_pb2.py': 'FEE = 5\n',
      [`${installed}/shop-1.dist-info/direct_url.json`]: { url: pathToFileURL(project.root), dir_info: {} },
      [`${installed}/shop-1.dist-info/RECORD`]: '_fee.abi3.so,,\n',
      [`${installed}/_fee.abi3.so`]: '5',
    })
    assert.equal(run(project, '--all').state, 'passed')
    assert.match(run(project.write(extension(6))).failure.message, /It loads \.venv.*_fee\.abi3\.so/)
    assert.equal(run(project.write({ [`${installed}/_fee.abi3.so`]: '6' })).state, 'passed')
    assert.match(
      run(project.write({ 'protos/fee.proto': '// new' })).failure.message,
      /It loads shop\/fee_pb2\.py/,
    )
  },
)

const client = (amount) => ({ 'shop/generated/client.py': `FEE = ${amount}\n` })

testWith(['pytest'], 'a generated Python client is refused until it follows its schema', () => {
  const project = repo({
    '.gitignore': 'generated\n__pycache__\n',
    'api/openapi.json': { fee: 5 },
    'shop/__init__.py': 'from .generated.client import FEE\n',
    ...unitTest('shop.FEE'),
  }).write(client(5))
  assert.equal(run(project, '--all').state, 'passed')
  project.write({ 'api/openapi.json': { fee: 6 } })
  assert.match(run(project).failure.message, /It loads shop\/generated, which may not be built/)
  assert.equal(run(project.write(client(6))).state, 'passed')
})
