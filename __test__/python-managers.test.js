// Virtualenvs that Poetry, PDM and Hatch keep outside the project, and the commands that bring them up to date.
import assert from 'node:assert/strict'

import { json } from './helpers/fee.js'
import { folder, repo, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const pyproject = (dependencies, more = '') => `[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "shop"
version = "1"
requires-python = ">=3.10"
dependencies = ${JSON.stringify(dependencies)}
${more}`

const version = (fee) => ({
  'src/shop/__init__.py': `import six\ndef fee():\n    return ${fee}\n`,
  'tests/__init__.py': '',
  'tests/test_fee.py': `import unittest, shop
class Fee(unittest.TestCase):
    def test_fee(self):
        self.assertEqual(shop.fee(), ${fee})
`,
})

/** A committed project that the shell line `install` has set up, with every tool's own files in a new folder. */
function installed(install, files) {
  const own = folder()
  const env = {
    VIRTUAL_ENV: undefined,
    HATCH_DATA_DIR: own.path('hatch'),
    PDM_CHECK_UPDATE: 'false',
    PDM_LOG_DIR: own.path('logs'),
    PDM_VENV_IN_PROJECT: 'false',
    POETRY_KEYRING_ENABLED: 'false',
    POETRY_VIRTUALENVS_PATH: own.path('poetry'),
    XDG_DATA_HOME: own.path('data'),
  }
  const project = repo({ '.gitignore': '__pycache__\n.pdm-*\n.venv\n', ...version(5), ...files })
  const shell = (line) => succeeded(project.run('sh', ['-c', line], { env }))
  shell(install)
  const ask = (...args) => json(project, args, { env })
  return Object.assign(project.commit(), {
    ask,
    /** Asserts that the tests are refused, runs the printed command, and gives their state after it. */
    followRemedy(expected) {
      const { message } = ask('run').tests[0].failure
      assert.match(message, expected)
      shell(/Run `(.*)`/.exec(message)[1])
      return ask('run').tests[0].state
    },
  })
}

/** A test only fails by an assertion if the checkout's old source is what it imports. */
function assertProves(project) {
  const [{ verdict, reason }] = project.write(version(6)).ask('prove').files
  assert.deepEqual([verdict, reason], ['PROVES', 'assertion'])
}

for (const manager of ['poetry', 'pdm']) {
  testWith(
    [manager],
    `a checkout gets the virtualenv of ${manager}, and a new version is installed as advised`,
    () => {
      const project = installed(`${manager} install`, { 'pyproject.toml': pyproject(['six==1.16.0']) })
      assertProves(project)
      project.write({ 'pyproject.toml': pyproject(['six==1.17.0']) })
      assert.equal(project.followRemedy(/asks for six==1\.17\.0/), 'passed')
    },
  )
}

for (const [install, environment] of [
  ['hatch test', ''],
  ['hatch run ci:test', '[tool.hatch.envs.ci]\ninstaller = "uv"\nscripts.test = "python -m unittest"'],
]) {
  testWith(['hatch'], `\`prove\` uses the environment of \`${install}\``, () => {
    assertProves(installed(install, { 'pyproject.toml': pyproject(['six'], environment) }))
  })
}

testWith(['pytest'], "pip's remedies reach a virtualenv that is not activated", () => {
  const project = installed('python3 -m venv .venv && .venv/bin/pip install -r requirements.txt', {
    'requirements.txt': 'python-dateutil==2.9.0.post0\nsix==1.16.0\n',
    'pyproject.toml':
      '[tool.hatch.envs.default]\nenv-vars.PYTHONPATH = "src"\nscripts.test = "python -m unittest"',
  })
  project.write({ 'requirements.txt': 'six==1.17.0\n' })
  assert.equal(project.followRemedy(/Run `\.venv\/bin\/python -m pip install -r/), 'passed')

  project.write({ 'requirements.txt': 'python-dateutil==2.9.0.post0\n' })
  assert.equal(project.ask('run').tests[0].state, 'passed', 'another dependency still brings six')
  project.write({ 'requirements.txt': '', 'src/shop/__init__.py': 'def fee():\n    return 5\n' })
  assert.equal(project.ask('run').tests[0].state, 'passed', 'nothing imports what was removed')
  assert.equal(project.write(version(5)).followRemedy(/no longer installs six, which src\/shop/), 'failed')
  assert.match(project.ask('run').tests[0].failure.message, /No module named 'six'/)
})
