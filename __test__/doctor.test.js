import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { feeProject, feeTest, FEE_FILES, json } from './helpers/fee.js'
import { installPackage } from './helpers/install.js'
import { installProbity, probityConfig } from './helpers/probity.js'
import { folder, repo, succeeded } from './helpers/sandbox.js'
import { atHome, init } from './helpers/setup.js'
import { testWith } from './helpers/tools.js'

const HOOK = 'node_modules/.bin/probity-impact hook --agent claude-code'
const PYTHON = { 'pytest.ini': '', 'test_fee.py': 'def test_fee(): assert fee()\n' }

function healthy(files) {
  const project = installPackage(feeProject(files)).write({ 'node_modules/@nizos/probity/package.json': {} })
  init(project, '--agent', 'claude-code')
  return project.commit()
}

const claudeHook = (handler, matcher = 'Bash|PowerShell|Write|Edit') => ({
  hooks: {
    PreToolUse: [{ matcher, hooks: [{ type: 'command', command: HOOK, onFailure: 'block', ...handler }] }],
  },
})

/** The findings of one check, each on a line. */
function seen(project, check, home) {
  const { status, ok, findings } = json(project, ['doctor'], atHome(home))
  assert.equal(status, ok ? 0 : 1)
  for (const finding of findings)
    assert.equal(finding.remedy === null, finding.status === 'ok', finding.message)
  const lines = findings.filter((finding) => finding.check === check)
  return lines.map((finding) => `${finding.status}: ${finding.message} ${finding.remedy ?? ''}`).join('\n')
}

test('a project that `init` has set up is healthy', () => {
  const { stdout } = succeeded(healthy().cli(['doctor'], atHome()))
  const checks = [...stdout.matchAll(/^ok +(\S+)/gm)]
    .map(([, check]) => check)
    .filter((check) => check !== 'binary')
  assert.deepEqual(checks, ['git', 'runners', 'graph', 'imports', 'full-run', 'packages', 'config', 'hook'])
  assert.match(stdout, /binary +probity-impact \d+\.\d+\.\d+ for /)
  assert.match(stdout, /One to package\.json would/)
})

const suggested = (lines) => lines.flatMap((line) => JSON.parse(line.match(/"inert": (\[.*"\])/)[1]))

test('the three doubts that widen most are listed, and the settings that they suggest settle them', () => {
  const project = healthy({
    'deploy/eu west.yml': '',
    'deploy/us.yml': '',
    'src/load.js': 'export const load = (name) => import(name)\n',
    'src/[spare].js': '',
    'test/load.test.js': feeTest("import '../src/load.js'"),
    'test/fixtures/unused.js': '',
    'migrations/1.js': '',
  })
  const listed = seen(project, 'doubts').split('\n')
  assert.equal(listed.length, 3)
  assert.match(listed[0], /^warning: .*deploy\/us\.yml selects up to 3 tests .*"inert": \["deploy"\]/)

  const inert = suggested(listed)
  const left = seen(project.write({ 'probity-impact.json': { inert } }), 'doubts')
  assert.match(left, /src\/\[spare\]\.js .* computed name/)
  inert.push(...suggested([left]))
  assert.equal(seen(project.write({ 'probity-impact.json': { inert } }), 'doubts'), '')
})

const FAULTS = {
  'a wrong setting': [{ 'probity-impact.json': { inret: [] } }, 'project', /^problem: .*inret.*inert/],
  'a broken graph': [
    { 'graphify-out/graph.json': '{"nodes": [' },
    'project',
    /^problem: graphify-out\/graph\.json/,
  ],
  'a runner that is not installed': [
    { 'package.json': { scripts: { test: 'ava' } }, 'test/fee.test.js': "import test from 'ava'\n" },
    'runners',
    /^problem: .* for ava .* ava was not found\. Install it/m,
  ],
  'a test with no runner': [{ 'FeeTest.java': '' }, 'runners', /^problem: .*FeeTest\.java.*"runners"/m],
  'no tests': [{ test: null }, 'runners', /^problem: No test file/],
  'an unresolved import': [
    { 'test/fee.test.js': feeTest("import '../src/gone.js'"), 'unused.js': "import './lost.js'" },
    'imports',
    /^warning: [^"]*"\.\.\/src\/gone\.js" at test\/fee\.test\.js:4\. /,
  ],
  'a file that does not parse': [
    { 'src/fee.js': 'export const = (' },
    'imports',
    /^warning: .*parse src\/fee\.js/,
  ],
  'a stray file that selects every test': [{ 'dump.csv': '1' }, 'full-run', /^warning: .*dump\.csv.*"inert"/],
  'no Probity': [{ 'node_modules/@nizos': null }, 'packages', /^problem: .*npm install -D @nizos\/probity/],
  'no copy of this package': [
    { 'node_modules/probity-impact': null, 'pnpm-workspace.yaml': '' },
    'packages',
    /^problem: .*pnpm add -D -w probity-impact/,
  ],
  'no config': [{ 'probity.config.ts': null }, 'config', /^problem: .*probity-impact init/],
  'a config without our rules': [{ 'probity.config.ts': '// probity-impact\n' }, 'config', /^problem: /],
  'a config that imports a rule and leaves it unused': [
    {
      'probity.config.ts':
        "import { requireImpactedTests } from 'probity-impact'\n// requireImpactedTests()\n",
    },
    'config',
    /^problem: .*uses none/,
  ],
  'our rules in a file that the config imports': [
    {
      'probity.config.ts': "import { rules } from './tools/rules.js'\n",
      'tools/rules.ts':
        "import { requireImpactedTests as gate } from 'probity-impact'\nexport const rules = [gate()]\n",
    },
    'config',
    /^ok: /,
  ],
  'a config without the gate': [
    { 'probity.config.ts': "import { requireFailFirst } from 'probity-impact'\nrequireFailFirst()\n" },
    'config',
    /^problem: .*does not use requireImpactedTests/,
  ],
  'a check whose program is not installed': [
    {
      'probity-impact.json': {
        checks: [
          { name: 'local', command: 'probity-impact verify && echo done' },
          { name: 'optional', command: 'absent-linter || true' },
          { name: 'types', command: 'node -v && absent-compiler --noEmit' },
        ],
      },
    },
    'runners',
    /^ok: .*\nproblem: The check "types" .*absent-compiler was not found.*$/,
  ],
  'hooks that the local settings switch off': [
    { '.claude/settings.local.json': { disableAllHooks: true } },
    'hook',
    /^problem: .*settings\.local\.json switches all hooks off/,
  ],
  'hooks that the local settings switch on again': [
    {
      '.claude/settings.json': { ...claudeHook(), disableAllHooks: true },
      '.claude/settings.local.json': { disableAllHooks: false },
    },
    'hook',
    /^ok: /,
  ],
  'no Probity in a workspace of Yarn 1': [
    { 'node_modules/@nizos': null, 'yarn.lock': '# yarn lockfile v1\n', 'package.json': { workspaces: [] } },
    'packages',
    /^problem: .*yarn add -D -W @nizos/,
  ],
  'no hook': [{ '.claude': null }, 'hook', /^problem: No agent.*init --agent/],
}
const HOOK_FAULTS = {
  'through npx': [
    claudeHook({ command: 'npx probity-impact hook --agent claude-code' }),
    /^warning: .*npx.*Call it directly: .*node_modules\/\.bin\/probity-impact hook --agent claude-code$/,
  ],
  'that allows on failure': [claudeHook({ onFailure: undefined }), /^warning: .*"onFailure": "block"/],
  'for another agent': [claudeHook({ command: 'probity --agent codex' }), /^problem: .*--agent claude-code/],
  'that misses commands': [claudeHook({}, 'Write|Edit'), /^problem: .*Add Bash/],
  'that misses PowerShell': [claudeHook({}, 'Bash|Write|Edit'), /^warning: .*Add PowerShell/],
  'that calls Probity directly': [
    claudeHook({ command: 'probity --agent claude-code' }),
    /^warning: .*directly, so PowerShell.*init --agent claude-code/,
  ],
  'that misses writes': [claudeHook({}, 'Bash'), /^warning: .*Add Write\|Edit/],
  'that is switched off': [{ ...claudeHook(), disableAllHooks: true }, /^problem: .*disableAllHooks/],
  'that runs in the background': [claudeHook({ async: true }), /^problem: .*Remove "async"/],
  'after the action': [{ hooks: { PostToolUse: claudeHook().hooks.PreToolUse } }, /^problem: No agent/],
  'of the plugin': [{ enabledPlugins: { 'probity@probity': true } }, /^warning: .*plugin/],
  'in broken settings': ['{ "hooks": ', /^problem: \.claude\/settings\.json: .*line 1/],
}
for (const [title, [settings, expected]] of Object.entries(HOOK_FAULTS)) {
  FAULTS[`a hook ${title}`] = [{ '.claude/settings.json': settings }, 'hook', expected]
}
for (const [title, [files, check, expected]] of Object.entries(FAULTS)) {
  test(`finds ${title}`, () => assert.match(seen(healthy().write(files), check), expected))
}

testWith(['node22', 'probity'], 'loads the config as Probity does, and reads the rules that it has', () => {
  const preamble = "import * as ours from 'probity-impact'"
  const project = installProbity(feeProject(), { rules: '' })
  for (const [rules, expected] of [
    ['ours.requireImpactedTests(), ours.limitFileLines({ root: ".", maxLines: 9 })', /^ok: /],
    ['{ rules: [ours.requireImpactedTests({ before: "push" })] }', /^ok: /],
    ['ours.requireImpactedTests(', /^problem: Probity cannot load probity\.config\.ts.*Unexpected token/],
    ['ours.forbidPlaceholderTests()', /^problem: .*does not use requireImpactedTests/],
    ['...(false ? [ours.requireImpactedTests()] : [])', /^problem: .*not among the rules/],
    ['ours.requireImpactedTests({ before: [] })', /^problem: .*empty `before`/],
    ['ours.requireImpactedTests({ befor: [] })', /^problem: .*"befor".*before/],
    ['ours.requireImpactedTests(), ours.enforceLayers({ layer: [] })', /^problem: .*enforceLayers.*"layer"/],
    ['ours.whenImpacting("src/**", ours.requireImpactedTests())', /^warning: .*only applies where/],
  ]) {
    project.write({ 'probity.config.ts': probityConfig({ preamble, rules }) })
    assert.match(seen(project, 'config'), expected)
  }
})

test("finds hooks that the user's own settings switch off", () => {
  const home = folder({ '.claude/settings.json': { disableAllHooks: true } })
  assert.match(seen(healthy(), 'hook', home), /^problem: .*switches all hooks off/)
})

test("finds the hook in the user's own settings, as JSON with a BOM or as TOML", () => {
  const home = folder({
    '.claude/settings.json': `\uFEFF${JSON.stringify(claudeHook())}`,
    '.codex/config.toml':
      '[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "probity-impact hook --agent codex"\n',
  })
  assert.match(
    seen(feeProject(), 'hook', home),
    /^ok: .*for claude-code\. \nproblem: Codex skips the hook in .*config\.toml /,
  )
})

test('says what Codex has yet to be told, before it runs a hook', () => {
  const handler = { type: 'command', command: 'probity-impact hook --agent codex' }
  const project = feeProject({ '.codex/hooks.json': { hooks: { PreToolUse: [{ hooks: [handler] }] } } })
  const linked = folder()
  project.git('worktree', 'add', '--quiet', '--detach', linked.root)
  const trustsProject = `projects."${project.root}".trust_level = "trusted"\n`
  const state = `[hooks.state."${project.path('.codex/hooks.json')}:pre_tool_use:0:0"]\n`
  // As Codex 0.177.3 gives it for that hook.
  const trustsHook = `${state}trusted_hash = "sha256:247d995638d7a9780e33c1cd8dce00047895571b2fd8f3b7d6ebd08c7836edf2"\n`
  for (const [settings, expected] of [
    [trustsProject, /^problem: .*not been told to trust it.*\/hooks/],
    [trustsHook, /^problem: .*trust this project/],
    [`${trustsProject}${state}trusted_hash = "sha256:00"`, /^problem: .*has changed since/],
    [`${trustsProject}${trustsHook}enabled = false`, /^problem: .*switched off in Codex/],
    [
      `features.hooks = false\n${trustsProject}${trustsHook}`,
      /^problem: .*config\.toml switches all hooks off/,
    ],
    [trustsProject + trustsHook, /^ok: /],
  ]) {
    for (const tree of [project, linked]) {
      assert.match(seen(tree, 'hook', folder({ '.codex/config.toml': settings })), expected)
    }
  }
  assert.match(seen(project, 'hook'), /^warning: .*\/hooks/, 'where Codex has never run')
})

test("gives a graph's age, and the command that refreshes a stale one", () => {
  const graph = {
    directed: true,
    nodes: [{ id: 'Fee.java' }, { id: 'FeeTest.java' }],
    links: [{ source: 'FeeTest.java', target: 'Fee.java' }],
  }
  const project = repo({ 'Fee.java': '', 'FeeTest.java': '', 'graph.json': graph })
  const then = Date.now() / 1000 - 3 * 24 * 3600
  fs.utimesSync(project.path('graph.json'), then, then)
  assert.match(
    seen(project, 'graph'),
    /^ok: graph\.json, from NetworkX, was written 3 days ago.*\nwarning: .*Fee\.java.*Refresh it/,
  )
})

test('finds a shallow clone, and a folder that is no repository', () => {
  const clone = folder()
  clone.git('clone', '--quiet', '--depth=1', `file://${feeProject().commit().root}`, '.')
  assert.match(seen(clone, 'git'), /^warning: .*git fetch --unshallow/)
  assert.match(seen(folder(FEE_FILES), 'git'), /^problem: .*git init/)
})

testWith(['pytest'], 'finds pytest, and a virtualenv that lacks it', () => {
  const project = repo({ ...PYTHON, '.gitignore': '.venv\n' })
  assert.match(seen(project, 'runners'), /^ok: 1 test file for pytest/)
  project.exec('python3', '-m', 'venv', '--without-pip', '.venv')
  assert.match(seen(project, 'runners'), /^problem: .*\.venv.*python cannot load pytest/)
})

testWith(['ruby'], 'finds Minitest, and a Ruby that lacks RSpec', () => {
  const project = repo({ 'a/test/fee_test.rb': '', 'b/spec/fee_spec.rb': '' })
  assert.match(seen(project, 'runners'), /^ok: .*minitest in a\. \nproblem: .*cannot load rspec/)
})
