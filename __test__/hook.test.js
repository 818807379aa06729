// `probity-impact hook`, through the lines that `init` writes. `agents/` tries them with the real agents.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { FEE_FILES, feeProject, feeTest } from './helpers/fee.js'
import { installPackage } from './helpers/install.js'
import { installProbity, probityConfig } from './helpers/probity.js'
import { folder, repo, succeeded } from './helpers/sandbox.js'
import { hookLine, init } from './helpers/setup.js'
import { testWith } from './helpers/tools.js'

const RULES = {
  preamble: "import { forbidPlaceholderTests, requireImpactedTests } from 'probity-impact'",
  rules: 'requireImpactedTests(), forbidPlaceholderTests()',
}
/** Without the tools that a test asks for. */
const PLAIN_PATH = process.env.PATH
const AGENTS = ['claude-code', 'codex', 'github-copilot']
const EDIT = { 'src/fee.js': 'export const fee = () => 6\n' }
const COMMIT = 'git commit -am x'
const [ALLOWED, UNTESTED, UNINSTALLED] = [/^allowed$/, /fee\.test\.js: never run/, /not installed here/]

function hooked(project = feeProject()) {
  init(installProbity(project, RULES), ...AGENTS.flatMap((agent) => ['--agent', agent]))
  return project.commit()
}

const call = (tool, input, more) => ({ tool_name: tool, tool_input: input, ...more })
const copilots = (toolName, toolArgs) => ({ sessionId: 'a', toolName, toolArgs })
const shell = (agent, command) =>
  agent === 'github-copilot' ? copilots('bash', { command }) : call('Bash', { command })

/** `allowed`, or the reason as `agent` would find it. `cwd` is the hook's own folder. */
function decision(
  project,
  agent,
  payload,
  { cwd, env, line = hookLine(project, agent), sh = ['sh', '-c'] } = {},
) {
  const input = typeof payload === 'string' ? payload : JSON.stringify({ cwd: project.root, ...payload })
  const options = {
    cwd,
    input,
    env: { CLAUDE_PROJECT_DIR: agent === 'claude-code' ? project.root : '', ...env },
  }
  const { stdout } = succeeded(project.run(sh[0], [...sh.slice(1), line], options))
  if (stdout === '') return 'allowed'
  const { reason, hookSpecificOutput, permissionDecisionReason } = JSON.parse(stdout)
  const places = { codex: reason, 'claude-code': hookSpecificOutput?.permissionDecisionReason }
  return agent in places ? places[agent] : permissionDecisionReason
}

const added = (file, content) => `*** Add File: ${file}\n${content.replace(/^(?=[^])/gm, '+')}`
const patch = (declared) =>
  `*** Begin Patch\n${added('a.md', 'a\n')}${added('test/b.test.js', feeTest(declared))}*** End Patch\n`
const OLD = "test('is positive', () => assert.ok(fee() > 0))"
const FILE = 'test/fee.test.js'

/** Writes that Probity 1.10 refuses or lets pass unread: the hook that gets each, and its payload for a test. */
const WRITES = {
  "Copilot CLI's create": [
    'github-copilot',
    (declared) => copilots('create', { path: FILE, file_text: feeTest(declared) }),
  ],
  "Copilot CLI's edit": [
    'github-copilot',
    (declared) => copilots('edit', { path: FILE, old_str: OLD, new_str: declared }),
  ],
  "Copilot CLI's patch": ['github-copilot', (declared) => copilots('apply_patch', patch(declared))],
  "an older Copilot CLI's editor": [
    'github-copilot',
    (declared) =>
      copilots(
        'str_replace_editor',
        JSON.stringify({ command: 'create', path: FILE, file_text: feeTest(declared) }),
      ),
  ],
  "Copilot CLI's edit, in Claude Code's hook": [
    'claude-code',
    (declared) => call('Edit', { path: FILE, old_str: OLD, new_str: declared }),
  ],
  "Copilot CLI's patch, in Claude Code's hook": ['claude-code', (declared) => call('Edit', patch(declared))],
  "Claude Code's edits of several places": [
    'claude-code',
    (declared) =>
      call('MultiEdit', {
        file_path: FILE,
        edits: [
          { old_string: OLD, new_string: 'next()' },
          { old_string: 'next()', new_string: declared },
        ],
      }),
  ],
  "Claude Code's edit that creates a file": [
    'claude-code',
    (declared) =>
      call('Edit', { file_path: 'test/b.test.js', old_string: '', new_string: feeTest(declared) }),
  ],
  "VS Code's edits of several places": [
    'github-copilot',
    (declared) =>
      call('multi_replace_string_in_file', {
        replacements: [{ filePath: FILE, oldString: OLD, newString: declared }],
      }),
  ],
  "VS Code's patch": [
    'github-copilot',
    (declared) => call('apply_patch', { input: patch(declared) }, { transcript_path: 'a' }),
  ],
  "VS Code's write, in Claude Code's hook": [
    'claude-code',
    (declared) => call('create_file', { filePath: FILE, content: feeTest(declared) }),
  ],
}

testWith(['probity'], 'writes that Probity cannot read are judged', async (t) => {
  const project = hooked()
  for (const [title, [agent, payload]] of Object.entries(WRITES)) {
    // oxlint-disable-next-line no-await-in-loop -- subtests run in turn
    await t.test(title, () => {
      assert.match(
        decision(project, agent, payload("test('is five', () => assert.equal(fee(), 5))")),
        ALLOWED,
      )
      assert.match(decision(project, agent, payload("test('works', () => {})")), /Nothing was written/)
    })
  }
})

testWith(['probity'], 'commands that Probity cannot read are judged', () => {
  const project = hooked().write(EDIT)
  for (const [agent, payload] of [
    ['claude-code', call('PowerShell', { command: 'git add -A; if ($?) { git commit -m x }' })],
    ['claude-code', call('run_in_terminal', { command: COMMIT })],
    ['codex', call('Bash', { command: ['bash', '-lc', COMMIT] })],
    ['codex', `\uFEFF${JSON.stringify(call('Bash', { command: COMMIT }))}\r\n`],
    ['github-copilot', copilots('powershell', { command: 'Set-Location .\\src; git commit -am x' })],
    ['github-copilot', copilots('write_bash', { input: `${COMMIT}{enter}` })],
  ]) {
    assert.match(decision(project, agent, payload), UNTESTED, JSON.stringify(payload))
  }
  assert.match(decision(project, 'claude-code', call('PowerShell', { command: 'Get-ChildItem' })), ALLOWED)
  assert.match(decision(project, 'github-copilot', copilots('view', { path: FILE })), ALLOWED)
})

testWith(['probity'], 'a payload that makes no sense is blocked', () => {
  const project = hooked()
  for (const payload of ['', '{"tool_name":', 'null', call('Bash', {})]) {
    assert.match(decision(project, 'codex', payload), /hook/)
  }
})

test('an agent that is unknown or missing is a usage error', () => {
  for (const args of [[], ['--agent'], ['--agent', 'other']]) {
    const { status, stderr } = folder().cli(['hook', ...args])
    assert.deepEqual([status, stderr.includes('--agent')], [2, true])
  }
})

testWith(['probity'], "a command is judged in the agent's folder, wherever that is", () => {
  const project = hooked().write(EDIT)
  const [outside, nested] = [
    repo(),
    repo({}, Object.assign(folder(), { root: project.write({ 'lib/a': '' }).path('lib') })),
  ]
  const from = (cwd, command) => decision(project, 'codex', call('Bash', { command }, { cwd }))
  assert.match(from(project.path('src'), 'git commit -m x fee.js'), UNTESTED)
  assert.match(from(outside.write({ 'a.js': '' }).root, 'git add . && git commit -m x'), ALLOWED)
  assert.match(from(outside.root, `git -C '${project.root}' commit -am x`), UNTESTED)
  assert.match(from(nested.root, `cd .. && ${COMMIT}`), UNTESTED)
  const away = { cwd: outside.root }
  assert.match(decision(project, 'claude-code', call('Bash', { command: 'ls' }, away), away), ALLOWED)
})

testWith(['probity'], 'the folder that an older Codex leaves out is taken from its transcript', () => {
  const [project, linked] = [hooked(), folder()]
  project.git('worktree', 'add', '--quiet', '--detach', linked.root)
  project.write({ 'README.md': '' }).git('add', '.')
  linked.write(EDIT)
  const logged = { type: 'function_call', arguments: JSON.stringify({ workdir: linked.root }), call_id: 'a' }
  const log = folder({ 'log.jsonl': `${'{}\n'.repeat(100_000)}${JSON.stringify({ payload: logged })}\n{}\n` })
  const withId = (id) =>
    call('Bash', { command: COMMIT }, { transcript_path: log.path('log.jsonl'), tool_use_id: id })
  assert.match(decision(project, 'codex', withId('a')), UNTESTED)
  assert.match(decision(project, 'codex', withId('b')), ALLOWED)
})

testWith(
  ['probity'],
  "a linked work tree uses the main one's packages, and its config if it has none",
  () => {
    const [project, linked] = [hooked(), folder()]
    project.git('worktree', 'add', '--quiet', '--detach', linked.root)
    const inSubfolder = (agent, command) =>
      decision(linked, agent, { ...shell(agent, command), cwd: linked.path('src') }, { cwd: 'src' })
    linked.write(EDIT)
    for (const agent of AGENTS) assert.match(inSubfolder(agent, COMMIT), UNTESTED)
    const ownRule = `() => ({ kind: 'violation', reason: 'its own rule' })`
    linked.write({
      'probity.config.ts': null,
      'probity.config.mjs': probityConfig({ ...RULES, rules: ownRule }),
    })
    assert.match(inSubfolder('codex', 'ls'), /its own rule/)
    linked.write({ 'probity.config.mjs': null })
    assert.match(inSubfolder('codex', COMMIT), UNTESTED)
  },
)

testWith(['probity'], 'a project in a subfolder is found from anywhere in its repository', () => {
  const project = repo(
    Object.fromEntries(Object.entries(FEE_FILES).map(([file, it]) => [`it's wéb/${file}`, it])),
  )
  const web = hooked(
    Object.assign(folder(), {
      root: project.path("it's wéb"),
      cli: (args, options) => project.cli([...args, '--root', "it's wéb"], options),
    }),
  )
  web.write(EDIT)
  for (const cwd of [web.path('src'), project.root]) {
    assert.match(
      decision(web, 'codex', call('Bash', { command: COMMIT }, { cwd }), { cwd }),
      /fee\.test\.js: /,
    )
  }
})

const BEFORE_INSTALLING = [
  ['npm ci', ALLOWED],
  ['corepack enable && pnpm install --frozen-lockfile', ALLOWED],
  ['pip install pre-commit && npm i -D @commitlint/cli', ALLOWED],
  ['git status', ALLOWED],
  [COMMIT, UNINSTALLED],
  ['npm install && echo "done"\ngit -c a=b "commit"', UNINSTALLED],
  ['git rebase --continue', UNINSTALLED],
]

testWith(['probity'], 'with nothing installed, an agent can do all but commit', () => {
  const project = hooked().write({ node_modules: null })
  for (const agent of AGENTS) {
    for (const [command, expected] of BEFORE_INSTALLING) {
      assert.match(decision(project, agent, shell(agent, command)), expected, command)
    }
    assert.match(decision(project, agent, JSON.stringify(shell(agent, COMMIT), null, 2)), UNINSTALLED)
  }
  assert.match(
    decision(project, 'claude-code', call('Bash', { command: 'ls', description: 'To commit it' })),
    ALLOWED,
  )
  assert.match(decision(project, 'claude-code', call('Write', { content: 'Run git commit.' })), ALLOWED)
  assert.match(
    decision(project, 'github-copilot', copilots('bash', JSON.stringify({ command: COMMIT }))),
    UNINSTALLED,
  )

  installPackage(project).write(EDIT)
  assert.match(decision(project, 'codex', shell('codex', COMMIT)), UNTESTED, 'with the Probity on the PATH')
  const env = { PATH: PLAIN_PATH }
  for (const [command, expected] of BEFORE_INSTALLING) {
    assert.match(
      decision(project, 'codex', shell('codex', command), { env }),
      expected,
      `without Probity: ${command}`,
    )
  }
})

testWith(['probity'], 'a config that imports a missing package allows only installing it', () => {
  const project = hooked().write({
    'probity.config.ts': probityConfig({ preamble: "import 'absent'", rules: '' }),
  })
  const said = (command) => decision(project, 'codex', shell('codex', command))
  assert.match(said('npm install'), ALLOWED)
  for (const command of ['ls', `npm install && ${COMMIT}`]) assert.match(said(command), /absent/)
})

testWith(['probity'], 'a crash blocks the action, and a version without `hook` blocks only commits', () => {
  const project = hooked().write({ 'probity.config.ts': probityConfig({ rules: '() => process.exit(1)' }) })
  assert.match(decision(project, 'codex', shell('codex', 'ls')), /crashed/)
  fs.writeFileSync(project.path('node_modules/probity-impact/js/bin.js'), '#!/bin/sh\nexit 2\n')
  assert.match(decision(project, 'codex', shell('codex', 'npm install')), ALLOWED)
  assert.match(decision(project, 'codex', shell('codex', COMMIT)), UNINSTALLED)
})

testWith(['probity'], "Probity's own options are passed on", () => {
  const project = hooked().write({
    'other.ts': probityConfig({ rules: `() => ({ kind: 'violation', reason: 'no' })` }),
  })
  const line = 'node_modules/.bin/probity-impact hook --debug log --agent=codex --config other.ts'
  const payload = call('Bash', { command: 'ls' }, { cwd: project.path('src') })
  assert.equal(decision(project, 'codex', payload, { line }), 'Probity: no')
  assert.equal(JSON.parse(project.read('log')).request.tool_input.command, 'ls')
})

testWith(['probity', 'powershell'], 'the lines for PowerShell do the same', () => {
  const [project, linked] = [hooked(), folder()]
  project.git('worktree', 'add', '--quiet', '--detach', linked.root)
  const env = { HOME: folder().root, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }
  const said = (agent, command) => {
    const line = hookLine(linked, agent, { isPowerShell: true })
    return decision(linked, agent, shell(agent, command), {
      line,
      env,
      sh: ['pwsh', '-NoProfile', '-Command'],
    })
  }
  linked.write(EDIT)
  assert.match(said('codex', 'ls'), ALLOWED)
  assert.match(said('github-copilot', COMMIT), UNTESTED)
  project.write({ node_modules: null })
  assert.match(said('github-copilot', 'npm ci'), ALLOWED)
  assert.match(said('codex', `echo "a"; ${COMMIT}`), UNINSTALLED)
})
