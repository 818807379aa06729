// Scratch checkouts: the old run uses old code, and the user's files are left alone.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { FEE_FILES, feeProject, feeTest, json, nodeTest, until } from './helpers/fee.js'
import { folder, inCheckout, repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const FEE = 'test/fee.test.js'
const PROVING = "test('is six', () => assert.equal(fee(), 6))"
const SIX = 'export const fee = () => 6\n'
const CHANGE = { 'src/fee.js': SIX, [FEE]: feeTest(PROVING) }
const verdictOf = (project, ...flags) => json(project, ['prove', ...flags]).files[0].verdict

/** Every file's path and time of change, `.git` included. */
const fingerprint = (project) =>
  fs
    .readdirSync(project.root, { recursive: true })
    .filter((path) => !path.startsWith('.probity-impact'))
    .map((path) => `${path} ${fs.lstatSync(project.path(path)).ctimeMs}`)

test("writes nothing to the user's tree, .git or dependencies, and leaves nothing behind", () => {
  const litter =
    "import fs from 'node:fs'\nfor (const at of ['out', 'node_modules/.cache/out']) fs.mkdirSync(at, { recursive: true })"
  const project = feeProject({ 'node_modules/.cache/kept': '' }).write({
    ...CHANGE,
    [FEE]: feeTest(litter, PROVING),
  })
  const [before, temp] = [fingerprint(project), folder()]
  assert.equal(json(project, ['prove', '--hunks'], { env: { TMPDIR: temp.root } }).summary.PROVES, 1)
  assert.deepEqual(fingerprint(project), before)
  assert.deepEqual(fs.readdirSync(temp.root), [])
})

test('a checkout has the history, and --keep leaves it with the old source', () => {
  const { kept } = json(feeProject().write(CHANGE), ['prove', '--keep'], { env: { TMPDIR: folder().root } })
  assert.equal(fs.readFileSync(`${kept}/src/fee.js`, 'utf8'), FEE_FILES['src/fee.js'])
  assert.equal(folder().git('-C', kept, 'status', '--porcelain'), `M ${FEE}`)
})

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`the checkout and the run's folder go after ${signal}`, async () => {
    const [temp, outside] = [folder(), folder()]
    const hang = `import fs from 'node:fs'
      fs.writeFileSync(${JSON.stringify(outside.path('started'))}, '')
      while (!fs.existsSync(${JSON.stringify(outside.path('go'))})) await new Promise((go) => setTimeout(go, 20))`
    const project = feeProject().write({ ...CHANGE, [FEE]: feeTest(hang, PROVING) })
    const options = { env: { TMPDIR: temp.root } }
    const checkouts = () => fs.readdirSync(temp.root).filter((name) => name.includes('scratch'))
    const { child, ended } = project.start(process.execPath, [inCheckout('js/bin.js'), 'prove'], options)
    await until(() => fs.existsSync(outside.path('started')))
    child.kill(signal)
    await ended
    assert.equal(checkouts().length, signal === 'SIGINT' ? 0 : 1)
    outside.write({ go: '' })
    assert.equal(json(project, ['prove'], options).status, 0)
    assert.deepEqual(
      fs.readdirSync(temp.root).filter((name) => name.startsWith('probity-impact')),
      [],
    )
  })
}

test('a checkout that lacks an ignored file is an error, until the file is linked', () => {
  const project = feeProject({ '.gitignore': 'local\n', 'local/rate.js': '' }).write({
    ...CHANGE,
    [FEE]: feeTest("import '../local/rate.js'", "test('exists', () => assert.ok(fee()))"),
  })
  const { status, stderr } = project.cli(['prove'])
  assert.deepEqual([status, /such as local\/, pass it with --link/.test(stderr)], [2, true], stderr)
  assert.equal(verdictOf(project, '--link', 'local'), 'VACUOUS')
})

test("workspace links are repointed, and each package's dependencies are linked", () => {
  const project = repo({
    'package.json': { workspaces: ['packages/*'], scripts: { test: 'node --test' } },
    'packages/money/package.json': { name: '@shop/money', type: 'module', main: 'fee.js' },
    'packages/money/fee.js': FEE_FILES['src/fee.js'],
    'packages/till/package.json': { name: 'till', type: 'module' },
    'packages/till/node_modules/third/index.js': '',
  })
  project.symlink('node_modules/@shop/money', '../../packages/money').write({
    'packages/money/fee.js': SIX,
    'packages/till/fee.test.js': nodeTest("import 'third'\nimport { fee } from '@shop/money'", PROVING),
  })
  assert.equal(verdictOf(project), 'PROVES')
})

test('a package that the change moves is linked where each version has it', () => {
  const project = repo({
    'package.json': { workspaces: ['packages/*'], scripts: { test: 'node --test' } },
    'packages/old/package.json': { name: 'money', type: 'module', main: 'fee.js' },
    'packages/old/fee.js': `import 'third'\n${SIX}`,
    'packages/till/package.json': { name: 'till', type: 'module' },
  })
  project.git('mv', 'packages/old', 'packages/new')
  project.symlink('node_modules/money', '../packages/new').write({
    'packages/new/node_modules/third/index.js': '',
    'packages/till/fee.test.js': nodeTest("import { fee } from 'money'", PROVING),
  })
  assert.equal(verdictOf(project), 'VACUOUS')
})

for (const pnpm of ['pnpm10', 'pnpm']) {
  testWith([pnpm], `a runner that ${pnpm} has installed starts in a checkout`, () => {
    const project = feeProject({ 'package.json': { type: 'module', scripts: { test: 'mocha' } } })
    project.exec('pnpm', 'add', '--save-dev', 'mocha@10.8.2')
    const forMocha = CHANGE[FEE].replace("import { test } from 'node:test'", 'const test = it')
    assert.equal(verdictOf(project.commit().write({ ...CHANGE, [FEE]: forMocha })), 'PROVES')
  })
}

test('each version is built from nothing', () => {
  const project = feeProject({
    '.gitignore': 'dist\n',
    'package.json': { type: 'module', scripts: { pretest: 'node build.js', test: 'node --test' } },
    'build.js': "import fs from 'node:fs'\nfs.cpSync('src', 'dist', { recursive: true, force: false })\n",
  }).write({ ...CHANGE, 'dist/fee.js': SIX, [FEE]: CHANGE[FEE].replace('src/', 'dist/') })
  assert.equal(verdictOf(project), 'PROVES')
})

test('a project in a subfolder has the rest of its repository around it', () => {
  const files = Object.entries(FEE_FILES).map(([path, content]) => [`app/${path}`, content])
  const project = repo({ ...Object.fromEntries(files), 'shared.mjs': '' })
  project.write({ 'app/src/fee.js': SIX, [`app/${FEE}`]: feeTest("import '../../shared.mjs'", PROVING) })
  assert.equal(verdictOf(project, '--root', 'app'), 'PROVES')
})

test('submodules and filters are checked out', () => {
  const project = feeProject({ '.gitattributes': 'src/fee.js filter=upper\n' })
  project.git('config', 'filter.upper.clean', 'sed s/const/CONST/')
  project.git('config', 'filter.upper.smudge', 'sed s/CONST/const/')
  project.git('add', '--renormalize', '.')
  project.git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    '--quiet',
    repo({ 'a.mjs': '' }).root,
    'vendor',
  )
  project.commit().write({ ...CHANGE, [FEE]: feeTest("import '../vendor/a.mjs'", PROVING) })
  assert.equal(json(project, ['prove']).files[0].reason, 'assertion')
})
