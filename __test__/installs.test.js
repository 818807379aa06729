// A pass counts only on the dependencies that the project asks for.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { FEE_FILES, feeProject, feeTest, json } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

/** The first file's result. */
const run = (project, flags = []) => json(project, ['run', ...flags]).tests[0]
const refusal = (project, flags) => run(project, flags).failure?.message
const date = (project, file, year) => fs.utimesSync(project.path(file), new Date(year, 0), new Date(year, 0))

const asking = (ms, more) => ({
  'package.json': { ...FEE_FILES['package.json'], dependencies: { ms }, ...more },
})
const IMPORTER = { 'src/fee.js': `import 'ms'\n${FEE_FILES['src/fee.js']}` }
const installed = (version) => ({
  'node_modules/ms/package.json': { version },
  'node_modules/ms/index.js': '',
})

test('a new version of a dependency is refused until it is installed, unless it is overridden', () => {
  const project = feeProject({ ...IMPORTER, ...asking('^1.0.0'), ...installed('1.2.0') })
  assert.match(refusal(project.write(asking('^2.0.0'))), /asks for ms \^2\.0\.0, but 1\.2\.0 is installed/)
  assert.equal(run(project.write(installed('2.1.0'))).state, 'passed')
  for (const allowed of [
    asking('latest'),
    asking('npm:other@2'),
    asking('^3', { overrides: { ms: '2.1.0' } }),
  ]) {
    assert.equal(run(project.write(allowed)).state, 'passed')
  }
})

test('a version is also refused as a wildcard, an alias or an entry of a catalog', () => {
  const project = feeProject({
    ...IMPORTER,
    ...asking('catalog:'),
    ...installed('2.1.0'),
    'pnpm-workspace.yaml': 'catalog: { ms: 2.1.0 }',
  })
  for (const change of [
    { 'pnpm-workspace.yaml': 'catalog: { ms: ^3 }' },
    asking('3.*'),
    asking('npm:@scope/other@^3'),
    asking('^3', { overrides: { 'cms-thing': '1' } }),
  ]) {
    assert.match(refusal(project.write(change)), /but 2\.1\.0 is installed/)
  }
})

test('a removed dependency is refused while it is imported, unless an install has kept it since', () => {
  const record = 'node_modules/.package-lock.json'
  const project = feeProject({
    ...asking('^2'),
    ...installed('2.1.0'),
    [record]: {},
    'node_modules/ms/index.js': '',
    'src/fee.js': `import 'ms'\n${FEE_FILES['src/fee.js']}`,
  })
  const failures = () => json(project, ['run']).tests.flatMap(({ failure }) => failure?.message ?? [])
  date(project.write({ 'package.json': FEE_FILES['package.json'] }), record, 2000)
  assert.match(
    failures().join('\n'),
    /^package\.json no longer installs ms, which src\/fee\.js imports.*npm install`\.$/,
  )

  project.write({ 'src/fee.js': `// No more 'ms'.\n${FEE_FILES['src/fee.js']}` })
  assert.deepEqual(failures(), [])
  project.git('checkout', 'src')
  date(project, record, 2100)
  assert.deepEqual(failures(), [])
})

const MANAGERS = {
  npm: {
    lock: (version) => ({ 'package-lock.json': { packages: { 'node_modules/ms': { version } } } }),
    record: ['.package-lock.json', { packages: { 'node_modules/ms': { version: '2.0.0' } } }],
  },
  pnpm: {
    lock: (version) => ({ 'pnpm-lock.yaml': `packages:\n  ms@${version}: {}\n  elsewhere@1.0.0: {}\n` }),
    record: ['.pnpm/lock.yaml', 'packages:\n  ms@2.0.0: {}\n'],
  },
  yarn: {
    lock: (version) => ({ 'yarn.lock': `"ms@npm:^2":\n  resolution: "ms@npm:${version}"\n` }),
    record: ['.yarn-state.yml', '"ms@npm:2.0.0":\n  locations:\n    - "node_modules/ms"\n'],
  },
}

for (const [manager, { lock, record }] of Object.entries(MANAGERS)) {
  test(`a lockfile of ${manager} that moved after the install is refused, and an install that came later is not`, () => {
    const recordFile = `node_modules/${record[0]}`
    const project = feeProject({
      ...asking('^2'),
      ...installed('2.0.0'),
      ...lock('2.0.0'),
      [recordFile]: record[1],
    })
    date(project, recordFile, 2000)
    assert.equal(run(project, ['--all']).state, 'passed')

    const message = new RegExp(`has ms 2.1.0, but 2.0.0 is installed. Run \`${manager} install\``)
    assert.match(refusal(project.write(lock('2.1.0'))), message)
    assert.match(refusal(project.commit(), ['--all']), message, 'as after a pull')
    const finding = json(project, ['doctor']).findings.find(({ check }) => check === 'dependencies')
    assert.deepEqual([finding.status, finding.remedy], ['problem', `Run \`${manager} install\`.`])

    date(project, recordFile, 2100)
    assert.equal(run(project, ['--all']).state, 'passed')
  })
}

const pyproject = (...wishes) => ({
  'pyproject.toml': `[project]\nname = "shop"\ndependencies = ${JSON.stringify(wishes)}\n`,
})

testWith(['pytest'], 'a Python requirement that the environment does not meet is refused', () => {
  const project = repo({
    ...pyproject('packaging>=20'),
    'test_shop.py': 'import packaging\n\ndef test_runs():\n    assert packaging\n',
  })
  assert.equal(run(project.write(pyproject('Packaging >= 21'))).state, 'passed')
  assert.match(
    refusal(project.write(pyproject('packaging>=999'))),
    /asks for packaging>=999, but .* is installed/,
  )
  assert.match(
    refusal(project.write(pyproject('packaging>=22', 'absent'))),
    /absent, which is not installed.*install -e \./,
  )
  assert.equal(run(project.write(pyproject('packaging>=23', "absent; os_name == 'other'"))).state, 'passed')
  assert.match(
    refusal(project.write({ 'requirements.txt': 'packaging==1\n' })),
    /install -r requirements\.txt/,
  )
})

test('`prove` does not call a commit broken whose test needs a dependency that is installed no more', () => {
  const project = feeProject({ 'node_modules/.package-lock.json': {} })
    .commit({
      ...asking('^2'),
      'src/fee.js': "export { fee } from 'ms'\n",
      'test/fee.test.js': feeTest("test('runs', fee)"),
    })
    .commit(FEE_FILES)
  const { status, stderr } = project.cli(['prove', '--head', 'HEAD~1'])
  assert.equal(status, 2)
  assert.match(stderr, /package\.json asks for ms, which is not installed/)
})
