// Only what changed inside a file selects tests and costs passes.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { requireFailFirst } from '../index.js'
import { FEE_FILES, feeProject, json } from './helpers/fee.js'
import { fixture, repo } from './helpers/sandbox.js'

const FEE = 'test/fee.test.js'
const selected = (project, ...args) => json(project, ['select', ...args]).tests.map(({ path }) => path)

test('a formatter costs neither a pass nor a proof', () => {
  const project = feeProject().write({
    'src/fee.js': 'export const fee = () => 6\n',
    [FEE]: `${FEE_FILES[FEE]}test('is six', () => assert.equal(fee(), 6))\n`,
  })
  assert.equal(project.cli(['run']).status, 0)
  assert.equal(project.cli(['prove']).status, 0)

  const formatted = (file) =>
    `// Formatted.\n${project.read(file).replaceAll("'", '"').replaceAll('\n', ';\r\n')}`
  project.write(
    Object.fromEntries(['src/fee.js', 'src/clamp.js', FEE].map((file) => [file, formatted(file)])),
  )
  const { ok, tests } = json(project, ['check'])
  assert.deepEqual([ok, tests.map(({ path, state }) => [path, state])], [true, [[FEE, 'passed']]])
  const commit = { kind: 'command', command: 'git commit -am Fix' }
  assert.deepEqual(requireFailFirst({ root: project.root })(commit), { kind: 'pass' })
})

test('a version bump costs no pass, and selects nothing unless the manifest is named', () => {
  const project = feeProject()
  project.cli(['run', '--all'])
  project.write({ 'package.json': { ...FEE_FILES['package.json'], version: '2.0.0' } })
  assert.equal(project.cli(['check', 'package.json']).status, 0)
  assert.deepEqual(selected(project), [])
  assert.match(
    project.cli(['why', FEE]).stdout,
    /^package.json changed, but not in any code, key or package/m,
  )
  assert.equal(selected(project, 'package.json').length, 2)
  assert.equal(project.open().impacted(['package.json']).length, 2)
})

test('why names the package, and a broken lockfile says why it selects all', () => {
  const manifests = ['package.json', 'packages/log/package.json', 'packages/view/package.json']
  const lock = fixture('lockfiles/npm.package-lock.json')
  const project = repo({
    ...Object.fromEntries(manifests.map((file) => [file, fixture(`lockfiles/node/${file}`)])),
    'package-lock.json': lock,
    'packages/log/log.js': "require('debug')",
    'packages/log/log.test.js': "require('./log.js')",
    'packages/view/view.test.js': '',
  })
  project.write({
    'package-lock.json': `\uFEFF${lock.replaceAll('2.1.2', '2.1.3').replaceAll('\n', '\r\n')}`,
  })
  assert.deepEqual(selected(project), ['packages/log/log.test.js'])
  assert.equal(
    project.cli(['why', 'packages/log/log.test.js']).stdout,
    'package-lock.json changed: the package ms, which debug needs\n' +
      '  packages/log/log.js:1 uses a package from package-lock.json\n' +
      '  packages/log/log.test.js:1 imports packages/log/log.js\n',
  )

  const { tests, warnings } = json(project.write({ 'package-lock.json': lock.slice(0, 500) }), ['select'])
  assert.equal(tests.length, 2)
  assert.equal(warnings[0].code, 'DEPENDENCIES_UNREAD')
  assert.match(warnings[0].message, /package-lock\.json, since it is not the JSON/)
})

test('the offered run covers a branch whose last edit is only a comment', () => {
  const project = feeProject()
  project.git('checkout', '-b', 'topic')
  project.write({ 'src/fee.js': 'export const fee = () => 6\n' }).commit()
  project.write({ 'src/fee.js': 'export const fee = () => 6 // Was five.\n' })
  assert.match(json(project, ['check', '--base', 'main']).command, /run --base main$/)
})

test('replay inherits results across a version bump and a comment', () => {
  const project = feeProject()
  project.write({ 'package.json': { ...FEE_FILES['package.json'], version: '2.0.0' } }).commit()
  project.write({ 'src/fee.js': `// The fee.\n${FEE_FILES['src/fee.js']}` }).commit()
  const { stdout } = project.cli(['replay', '--depth', '3'])
  assert.equal(stdout.match(/2 passed \(2 inherited\)/g)?.length, 2, stdout)
})
