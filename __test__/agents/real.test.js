// The hooks that `init` writes, read by the real agents. Only their model is a script.
import assert from 'node:assert/strict'
import fs from 'node:fs'

import { feeProject, feeTest, json } from '../helpers/fee.js'
import { installProbity } from '../helpers/probity.js'
import { projectWith, RUNNERS } from '../helpers/runners.js'
import { folder, inCheckout } from '../helpers/sandbox.js'
import { atHome, init } from '../helpers/setup.js'
import { testWith } from '../helpers/tools.js'
import { drive, PROGRAMS } from './programs.js'

const RULES = {
  preamble: "import { forbidPlaceholderTests, requireFailFirst, requireImpactedTests } from 'probity-impact'",
  rules: 'requireImpactedTests(), requireFailFirst(), forbidPlaceholderTests()',
}
const EDIT = { 'src/fee.js': 'export const fee = () => 6\n' }
const COMMIT = "git commit -am 'Raise the fee'"

function projectFor({ agent }) {
  const project = installProbity(feeProject(), RULES)
  init(project, '--agent', agent)
  return project.commit({}, 'Set up')
}
const lastSubject = (project) => project.git('log', '-1', '--format=%s')
const toolsOf = ({ tool }) => ['node22', 'probity', tool]

for (const [name, program] of Object.entries(PROGRAMS)) {
  const { command, write } = program

  testWith(
    toolsOf(program),
    `${name} is held to a real test, and to running it before a commit`,
    async (t) => {
      const project = projectFor(program).write(EDIT)
      const [real, placeholder] = ['test/six.test.js', 'test/later.test.js'].map((file) => project.path(file))
      function* session() {
        const written = yield write(real, feeTest("test('is six', () => assert.equal(fee(), 6))"))
        assert.ok(fs.existsSync(real), written)
        assert.match(yield write(placeholder, feeTest("test('works', () => {})")), /Nothing was written/)
        assert.ok(!fs.existsSync(placeholder))

        yield command('git add test')
        const block = yield command(COMMIT)
        assert.match(block, /test\/fee\.test\.js: never run/)
        assert.equal(lastSubject(project), 'Set up')

        const ran = yield command(block.match(/^npx probity-impact run[ \w&-]*/m)[0])
        const committed = yield command(COMMIT)
        assert.equal(lastSubject(project), 'Raise the fee', ran + committed)
      }
      await drive(t, program, session(), { project })
    },
  )

  if (name.includes('patches')) continue

  testWith(
    toolsOf(program),
    `${name} is held in a linked work tree that has nothing installed`,
    async (t) => {
      const [project, linked] = [projectFor(program), folder()]
      project.git('worktree', 'add', '--quiet', '--detach', linked.root)
      linked.write(EDIT)
      function* session() {
        assert.match(yield command('echo $((6 * 7))'), /^42$/m)
        assert.match(yield command(COMMIT), /test\/fee\.test\.js: never run/)
        assert.equal(lastSubject(linked), 'Set up')
      }
      await drive(t, program, session(), { project, folder: linked })
    },
  )

  testWith(toolsOf(program), `${name} can install in a fresh clone, and cannot commit there`, async (t) => {
    const project = projectFor(program).write({ ...EDIT, node_modules: null })
    function* session() {
      const installed = yield command('npm install')
      assert.ok(fs.existsSync(project.path('package-lock.json')), installed)
      assert.match(yield command(COMMIT), /not installed here/)
    }
    await drive(t, program, session(), { project })
    assert.equal(lastSubject(project), 'Set up')
  })
}

const { Codex } = PROGRAMS

testWith(toolsOf(Codex), 'a command of Codex is judged in the folder that it names', async (t) => {
  const [project, linked] = [projectFor(Codex), folder()]
  project.git('worktree', 'add', '--quiet', '--detach', linked.root)
  project.write({ 'README.md': '' }).git('add', '.')
  linked.write(EDIT)
  function* session() {
    assert.match(yield Codex.command(COMMIT, linked.root), /test\/fee\.test\.js: never run/)
  }
  await drive(t, Codex, session(), { project })
})

for (const isTrusted of [false, true]) {
  testWith(
    toolsOf(Codex),
    `doctor knows that Codex ${isTrusted ? 'runs a trusted' : 'skips an untrusted'} hook`,
    async (t) => {
      const project = projectFor(Codex).write(EDIT)
      function* session() {
        yield Codex.command(COMMIT)
      }
      const home = await drive(t, Codex, session(), { project, isTrusted })
      const { status } = json(project, ['doctor'], atHome(home)).findings.find(
        ({ check }) => check === 'hook',
      )
      assert.deepEqual(
        [lastSubject(project), status],
        isTrusted ? ['Set up', 'ok'] : ['Raise the fee', 'problem'],
      )
    },
  )
}

// Go and Cargo keep caches in the home folder, which the sandbox would refuse to their own commands too.
for (const name of ['node', 'vitest', 'jest', 'mocha', 'ava', 'bun', 'pytest', 'unittest', 'minitest']) {
  const runner = RUNNERS[name]
  testWith(['node22', 'codex', ...(runner.tools ?? [])], `${name} is heard in Codex's sandbox`, async (t) => {
    const project = projectWith(runner, runner.declare('low', 1))
    // AVA writes to node_modules, and the sandbox would not follow a link out of the project.
    if (name === 'ava') {
      const modules = fs.realpathSync(project.path('node_modules'))
      fs.unlinkSync(project.path('node_modules'))
      project.exec('cp', '-a', modules, 'node_modules')
    }
    project.write({ [runner.file('more')]: runner.head + runner.declare('high', 5) + (runner.tail ?? '') })
    const cli = (command) => Codex.command(`node '${inCheckout('js/bin.js')}' ${command}`)
    function* session() {
      assert.match(yield Codex.command('touch .git/a'), /Read-only/)
      assert.match(yield cli('run'), /exited with code 1[^]*high/)
      project.write(runner.source(6))
      assert.match(yield cli('run'), /exited with code 0[^]*2 passed/)
      assert.match(yield cli('prove'), /exited with code 0[^]*high/)
    }
    await drive(t, Codex, session(), { project, isTrusted: false })
  })
}
