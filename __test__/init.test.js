import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { FEE_FILES, feeProject, json } from './helpers/fee.js'
import { installPackage } from './helpers/install.js'
import { AGENTS, askProbity, installProbity } from './helpers/probity.js'
import { fixture, folder, inCheckout, repo, sample, succeeded } from './helpers/sandbox.js'
import { atHome, hookLine, init } from './helpers/setup.js'
import { testWith } from './helpers/tools.js'

const EDIT = { 'src/fee.js': 'export const fee = () => 6\n' }
const EVERYTHING = ['--agent', 'claude-code', '--git-hook', '--skill']
const withProbity = (project) => installProbity(project, { rules: '' }).write({ 'probity.config.ts': null })
const created = ({ files }) => files.filter((file) => file.created).map(({ path }) => path)

test('shows the tests, runners and graph files that it finds, and what is still to do', () => {
  const shop = sample('shop', {
    'graphify-out/graph.json': fixture('graphs/graphify.json'),
    'tools/pyproject.toml': '[tool.pytest.ini_options]\n',
    'tools/test_sync.py': 'def test_sync(): assert sync()\n',
    'java/CartTest.java': 'class CartTest {}\n',
    'pnpm-lock.yaml': '',
  })
  const { stdout } = succeeded(shop.cli(['init'], atHome()))
  for (const line of [
    /^found +4 test files for node in the root$/m,
    /^found +1 test file for pytest in tools$/m,
    /^found +1 test file with no known runner$/m,
    /^found +graphify-out\/graph\.json, from Graphify$/m,
    /^created probity\.config\.ts$/m,
    /pnpm add -D @nizos\/probity/,
    /init --agent claude-code/,
  ]) {
    assert.match(stdout, line)
  }
  assert.equal(shop.git('status', '--porcelain'), '?? probity.config.ts')
})

test('a second run changes nothing and asks for nothing', () => {
  const project = feeProject()
  const paths = created(init(project, ...EVERYTHING))
  assert.deepEqual(paths, [
    'probity.config.ts',
    '.claude/settings.json',
    '.git/hooks/pre-commit',
    '.claude/skills/probity-impact/SKILL.md',
  ])
  assert.equal(project.read(paths[3]), fs.readFileSync(inCheckout('skills/probity-impact/SKILL.md'), 'utf8'))
  assert.deepEqual(project.open().select().tests, [], 'its own files select no test')
  assert.deepEqual(
    init(project, ...EVERYTHING).files,
    paths.map((path) => ({ path, created: false, add: null })),
  )
})

test('files that exist are kept, and only the missing lines are printed', () => {
  const files = {
    'probity.config.mjs':
      '\uFEFF// requireFailFirst()\r\nexport default { rules: [requireImpactedTests()] }\r\n',
    '.claude/settings.json': '{ "model": "any" }',
    '.git/hooks/pre-commit': '#!/bin/sh\nlint\n',
    '.claude/skills/probity-impact/SKILL.md': 'mine',
  }
  const project = feeProject().write(files)
  const [config, agent, hook] = init(project, ...EVERYTHING).files
  for (const [path, text] of Object.entries(files)) assert.equal(project.read(path), text)
  assert.ok(!fs.existsSync(project.path('probity.config.ts')))
  assert.match(config.add, /^import \{ forbidPlaceholderTests, requireFailFirst \} from 'probity-impact'/)
  assert.doesNotMatch(config.add, /requireImpactedTests/)
  assert.equal(JSON.parse(agent.add).hooks.PreToolUse[0].hooks[0].onFailure, 'block')
  assert.match(hook.add, /probity-impact check --staged/)
  assert.match(project.cli(['init'], atHome()).stdout, /^add to +probity\.config\.mjs:\n\n +import /m)
})

test('a link that leads nowhere is not written through', () => {
  const elsewhere = folder()
  const project = feeProject().symlink('probity.config.ts', elsewhere.path('config.ts'))
  assert.deepEqual([created(init(project)), fs.readdirSync(elsewhere.root)], [[], []])
})

test('says when its config hides one further up', () => {
  const outer = folder({ 'probity.config.ts': '', 'shop/README.md': '' })
  outer.exec('git', 'init', '--quiet', 'shop')
  assert.match(succeeded(outer.cli(['init'], { cwd: 'shop', ...atHome() })).stdout, /no longer applies here/)
})

test('outside a repository, --git-hook fails before anything is written', () => {
  const plain = folder(FEE_FILES)
  assert.equal(plain.cli(['init', '--git-hook'], atHome()).status, 2)
  assert.ok(!fs.existsSync(plain.path('probity.config.ts')))
})

for (const [title, hooksPath, file] of [
  ['by default', undefined, '.git/hooks/pre-commit'],
  ['under core.hooksPath', 'my hooks', 'my hooks/pre-commit'],
]) {
  test(`the git hook blocks a commit until its tests have run, ${title}`, () => {
    const project = installPackage(feeProject())
    if (hooksPath) project.git('config', 'core.hooksPath', hooksPath)
    assert.equal(created(init(project, '--git-hook'))[1], file)
    const commit = () => project.run('git', ['commit', '--all', '--message', 'Raise the fee'])
    project.write(EDIT)
    assert.match(commit().stderr, /test\/fee\.test\.js: never run/)
    succeeded(project.cli(['run']))
    succeeded(commit())
  })
}

test('the git hook also works in a linked work tree that has nothing installed', () => {
  const [project, linked] = [installPackage(feeProject()), folder()]
  init(project, '--git-hook')
  project.git('worktree', 'add', '--quiet', '--detach', linked.root)
  const commit = () => linked.run('git', ['commit', '--all', '--message', 'Raise the fee'])
  linked.write(EDIT)
  assert.match(commit().stderr, /test\/fee\.test\.js: never run/)
  succeeded(linked.cli(['run']))
  succeeded(commit())
})

test("the git hook goes beside Husky's stubs, and never into a folder that other repositories share", () => {
  const husky = feeProject().write({ '.husky/_/pre-commit': '' })
  husky.git('config', 'core.hooksPath', '.husky/_')
  assert.equal(created(init(husky, '--git-hook'))[1], '.husky/pre-commit')

  const [project, shared] = [feeProject(), folder()]
  project.git('config', 'core.hooksPath', shared.root)
  assert.match(init(project, '--git-hook').files[1].add, /check --staged/)
  assert.deepEqual(fs.readdirSync(shared.root), [])
})

const inside = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`wéb app/${path}`, text]))

test('a project in a subfolder gets rules and a git hook with its root', () => {
  const project = repo(inside(FEE_FILES))
  project.symlink('wéb app/node_modules/.bin/probity-impact', inCheckout('js/bin.js'))
  init(project, '--root', 'wéb app', '--git-hook')
  assert.match(
    project.read('wéb app/probity.config.ts'),
    /requireImpactedTests\(\{ root: import\.meta\.dirname \}\)/,
  )
  const { stderr } = project.write(inside(EDIT)).run('git', ['commit', '--all', '--message', 'Raise the fee'])
  assert.match(stderr, /^- test\/fee\.test\.js: never run/m)
})

for (const agent of AGENTS) {
  testWith(['probity'], `the hook that it writes for ${agent} blocks a commit, and then allows it`, () => {
    const project = withProbity(feeProject())
    const { next } = init(project, '--agent', agent)
    assert.deepEqual(
      next.map(({ remedy }) => /\/hooks/.test(remedy)),
      agent === 'codex' ? [true] : [],
    )
    const line = hookLine(project, agent)
    const commit = () =>
      askProbity(
        project,
        { command: 'git commit -am Fee' },
        { agent, line, env: { CLAUDE_PROJECT_DIR: project.root } },
      )

    project.write(EDIT)
    assert.match(commit().reason, /npx probity-impact run$/)
    succeeded(project.cli(['run']))
    assert.deepEqual(commit(), { allowed: true })
  })
}

const RELEASED = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  'github-copilot': '.github/hooks/probity.json',
}

for (const [agent, file] of Object.entries(RELEASED)) {
  testWith(['probity'], `the first release's hook for ${agent} still works, and is upgraded`, () => {
    const project = withProbity(feeProject()).write({ ...EDIT, [file]: fixture(`hook-files/${agent}.json`) })
    init(project)
    const options = { agent, line: hookLine(project, agent), env: { CLAUDE_PROJECT_DIR: project.root } }
    assert.match(askProbity(project, { command: 'git commit -am Fee' }, options).reason, /never run/)
    const { findings } = json(project, ['doctor'], atHome())
    assert.match(findings.find(({ check }) => check === 'hook').message, /calls Probity directly, so \w+/)

    const fresh = withProbity(feeProject())
    init(fresh, '--agent', agent)
    assert.deepEqual(init(project, '--agent', agent).files[1], {
      path: file,
      created: false,
      updated: true,
      add: null,
    })
    assert.deepEqual(JSON.parse(project.read(file)), JSON.parse(fresh.read(file)))
  })
}

test("an upgrade keeps the user's own settings byte for byte", () => {
  const old = JSON.parse(fixture('hook-files/claude-code.json')).hooks.PreToolUse[0]
  old.hooks[0].timeout = 90
  const [before, after] = [
    '\uFEFF{\r\n\t"model":"any", "hooks": {"PreToolUse": [ {"hooks": []},\r\n\t',
    ']}}',
  ]
  const project = feeProject().write({ '.claude/settings.json': before + JSON.stringify(old) + after })
  init(project, '--agent', 'claude-code')
  const text = project.read('.claude/settings.json')
  assert.ok(text.startsWith(before) && text.endsWith(after) && !/[^\r]\n/.test(text), text)
  const [{ timeout, command }] = JSON.parse(text.slice(1)).hooks.PreToolUse[1].hooks
  assert.deepEqual([timeout, command.includes('probity-impact hook --agent claude-code')], [90, true])
})

test('a direct call that the user wrote is kept, and the hook for its place is printed', () => {
  const text = fixture('hook-files/codex.json').replace('--agent codex', '--agent codex --debug log')
  const project = feeProject().write({ '.codex/hooks.json': text })
  const { files, next } = init(project, '--agent', 'codex')
  assert.equal(project.read('.codex/hooks.json'), text)
  assert.match(files[1].add, /probity-impact hook --agent codex/)
  assert.ok(next.some(({ message }) => message.includes('calls Probity directly')))
})

test('one hook serves both Copilots', () => {
  const { files } = init(feeProject(), '--agent', 'github-copilot', '--agent', 'github-copilot-chat')
  assert.deepEqual(files[2], { path: '.github/hooks/probity.json', created: false, add: null })
})
