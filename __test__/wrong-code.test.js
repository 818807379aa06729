// A pass counts only if the test loaded the project's own code: no installed copy, and no other work tree.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { FEE_FILES, json } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'
import { check } from './helpers/scenarios.js'
import { testWith } from './helpers/tools.js'

const WORK_TREE = '.claude/worktrees/w'
const fee = (amount) => `export const fee = () => ${amount}\n`

/** The first file's result. */
const run = (project, flags = [], options = {}) => json(project, ['run', ...flags], options).tests[0]

test("a linked work tree that borrows node_modules tests its own packages, not the main one's", () => {
  const project = repo({
    'package.json': { ...FEE_FILES['package.json'], workspaces: ['src'] },
    'src/package.json': { name: 'money', type: 'module', main: 'fee.js' },
    'src/fee.js': fee(5),
    'test/fee.test.js': FEE_FILES['test/fee.test.js'].replace('../src/fee.js', 'money'),
  }).symlink('node_modules/money', '../src')
  project.git('worktree', 'add', '--quiet', WORK_TREE)
  const withFee = (amount) =>
    run(project.write({ [`${WORK_TREE}/src/fee.js`]: fee(amount) }), ['--root', WORK_TREE])
  assert.deepEqual([withFee(-1).state, withFee(6).state], ['failed', 'passed'])
})

const SHOP = 'src/shop/__init__.py'
const shopTest = (claim) => ({
  'tests/test_fee.py': `import shop\ndef test_fee():\n    assert shop.FEE ${claim}\n`,
})

/** A project whose virtualenv has it installed with these words of `pip install`. */
function installedShop(...words) {
  const project = repo({
    '.gitignore': '.venv\n*.egg-info\nbuild\n.claude\n',
    'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
    [SHOP]: 'FEE = 5\n',
    ...shopTest('> 0'),
  })
  project.exec('python', '-m', 'venv', '.venv')
  project.exec(project.path('.venv/bin/python'), '-m', 'pip', 'install', '--quiet', 'pytest==8.4.2', ...words)
  return project
}

testWith(['pytest'], 'an installed copy of the project counts only while it equals the source', () => {
  const project = installedShop('.')
  assert.equal(run(project, ['--all']).state, 'passed')

  const { state, failure } = run(project.write({ [SHOP]: 'FEE = 6\n' }))
  assert.equal(state, 'no-runner')
  assert.match(failure.message, /an installed copy that differs from src\/shop\/__init__\.py/)

  project.write({ 'pytest.ini': '[pytest]\npythonpath = src\n', ...shopTest('== 6') })
  assert.equal(run(project).state, 'passed', 'the copy is not loaded')
})

testWith(['pytest'], "a linked work tree tests its own code with the main one's editable install", () => {
  const project = installedShop('--editable', '.')
  project.git('worktree', 'add', '--quiet', WORK_TREE)
  const env = { VIRTUAL_ENV: project.path('.venv') }
  const withFee = (amount) =>
    run(project.write({ [`${WORK_TREE}/${SHOP}`]: `FEE = ${amount}\n` }), ['--root', WORK_TREE], { env })
  assert.deepEqual([withFee(-1).state, withFee(6).state], ['failed', 'passed'])
})

for (const runner of ['pytest', 'unittest']) {
  testWith(
    ['pytest'],
    `what is left of a package that failed to import serves no later file of ${runner}`,
    () => {
      const text =
        'from shop.fee import FEE\nimport unittest\nclass Fee(unittest.TestCase):\n    def test_fee(self): pass\n'
      const files = {
        'shop/__init__.py': 'from . import fee\nfrom .gone import tax\n',
        'shop/fee.py': 'FEE = 5\n',
        'test_a.py': ['failed load@1', text],
        'test_b.py': ['failed load@1', text],
      }
      const { results } = check(runner, files, { settings: { runners: [{ runner }] } })
      assert.match(results['test_b.py'].failure.message, /shop\.gone/)
    },
  )
}
