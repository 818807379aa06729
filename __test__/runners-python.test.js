// pytest, unittest and Django's runner, for real. Scenarios share a process, as a user's files do.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { describe } from 'node:test'

import { provision } from '../scripts/tools/index.js'
import { repo, succeeded } from './helpers/sandbox.js'
import { assertVerdicts, casesOf, check, runAll } from './helpers/scenarios.js'
import { testWith } from './helpers/tools.js'

const test = (title, body) => testWith(['pytest'], title, body)
const lines = (...parts) => `${parts.join('\n')}\n`

describe('pytest', () => {
  const PASSES = lines('def test_one(): pass')
  const TWO = lines('import pytest', 'def test_one(): pass', '@pytest.mark.slow', 'def test_two(): assert 0')
  const config = (addopts = '') => ({
    'pytest.ini': lines('[pytest]', 'markers = slow', `addopts = ${addopts}`),
  })
  const fixture = (body, scope = 'function') =>
    lines('import pytest', `@pytest.fixture(scope="${scope}")`, 'def db():', body, 'def test_one(db): pass')
  const SCENARIOS = {
    'test_passes.py': [
      'passed',
      lines(
        'import pytest',
        'class TestCart:',
        '    @pytest.mark.parametrize("n", [1, 2])',
        '    def test_adds(self, n): pass',
        '@pytest.mark.xfail',
        'def test_known(): assert 0',
      ),
    ],
    'test_asserts.py': ['failed assertion@2', lines('def test_one():', '    assert 1 == 2')],
    'test_raises.py': ['failed error@2', lines('def test_one():', '    {}["key"]')],
    'test_slow.py': [
      'failed timeout@3',
      lines('import pytest, time', '@pytest.mark.timeout(0.1)', 'def test_one(): time.sleep(60)'),
    ],
    'test_subtests.py': [
      'failed assertion@3',
      lines('def test_one(subtests):', '    for n in (0, 1):', '        with subtests.test(): assert n'),
    ],
    'test_strict.py': ['failed error', lines('import pytest', '@pytest.mark.xfail(strict=True)', PASSES)],
    'test_import.py': ['failed load@2', lines('', 'import missing', PASSES)],
    'test_syntax.py': ['failed load@1', lines('def test_one(:')],
    'test_setup.py': ['failed error@4', fixture('    assert 0')],
    'test_teardown.py': ['failed error@4', fixture('    yield; 1 / 0')],
    'test_skipped.py': ['skipped', lines('import pytest', '@pytest.mark.skip', PASSES)],
    'test_optional.py': ['skipped', lines('import pytest', 'pytest.importorskip("missing")', PASSES)],
    'test_empty.py': ['skipped', lines('def helper(): pass')],
    '[id]/test_a b.py': ['passed', PASSES],
    'a::b/test_[é].py': ['passed', PASSES],
    '-k/test_dash.py': ['passed', PASSES],
  }

  test('a suite may skip all its tests, but must have some', () => {
    for (const [name, state] of [
      ['test_optional.py', 'skipped'],
      ['test_empty.py', 'empty'],
    ]) {
      const { results } = check('pytest', { ...config(), [name]: [state, SCENARIOS[name][1]] })
      assert.deepEqual(Object.keys(results), [name])
    }
  })

  for (const [mode, addopts] of [
    ['alone', '--strict-config --cov=. --cov-fail-under=100 -p no:cacheprovider'],
    ['under xdist', '-n 2'],
  ]) {
    test(`judges each file on its own, ${mode}`, () => {
      const { results } = check('pytest', { ...config(addopts), ...SCENARIOS })
      assert.deepEqual(casesOf(results['test_passes.py']), [
        'TestCart > test_adds[1]: passed',
        'TestCart > test_adds[2]: passed',
        'test_known: skipped',
      ])
      assert.match(results['test_asserts.py'].cases[0].failure.message, /assert 1 == 2/)
    })
  }

  for (const [title, files, options] of [
    [
      'a process that exits early',
      { 'test_a.py': ['incomplete', lines('import os', PASSES, 'def test_b(): os._exit(0)')] },
    ],
    ['an exit on import', { 'test_a.py': ['incomplete', lines('import sys', 'sys.exit(0)', PASSES)] }],
    [
      'pytest.exit',
      { 'test_a.py': ['incomplete', lines('import pytest', 'def test_a(): pytest.exit("", 0)')] },
    ],
    [
      'a worker that dies',
      { ...config('-n 1'), 'test_a.py': ['failed error', lines('import os', 'def test_a(): os._exit(0)')] },
    ],
    [
      'a broken conftest',
      { 'a/conftest.py': lines('import missing'), 'a/test_a.py': ['failed load', PASSES] },
    ],
    [
      "a session fixture's teardown",
      { 'test_a.py': ['failed error@4', fixture('    yield; 1 / 0', 'session')] },
    ],
    ['a failure under -x', { ...config('-x'), 'test_a.py': ['failed assertion@4', TWO] }],
    ['a file of the same name', { 'a/test_z.py': ['passed', PASSES] }],
    [
      'a hang',
      { 'test_a.py': ['timed-out', lines('import time', 'def test_a(): time.sleep(600)')] },
      { flags: ['--timeout', '8'] },
    ],
  ]) {
    test(`${title} does not decide for other files`, () => {
      check('pytest', { ...config(), ...files, 'test_z.py': ['passed', PASSES] }, options)
    })
  }

  for (const [expected, addopts, ambient] of [
    ['passed', '-k one'],
    ['passed', '--deselect test_a.py::test_two'],
    ['filtered', '', '--deselect test_a.py::test_two'],
    ['filtered', '', '-k one'],
    ['filtered', '', '-m "not slow"'],
    ['passed', '-m "not slow"'],
    ['failed assertion@4', '--lf'],
    ['empty', '--collect-only'],
  ]) {
    test(`${ambient ? `PYTEST_ADDOPTS=${ambient}` : addopts} gives ${expected}`, () => {
      check(
        'pytest',
        { ...config(addopts), 'test_a.py': [expected, TWO] },
        { env: { PYTEST_ADDOPTS: ambient } },
      )
    })
  }

  test('takes bare functions where nothing names a runner', () => {
    check('pytest', { 'cart.py': 'TOTAL = 1', 'tests/test_a.py': ['passed', lines('import cart', PASSES)] })
  })

  test("prefers the project's virtualenv to the active one, and says when it lacks pytest", () => {
    const project = repo({ ...config(), '.gitignore': '.venv', 'api/setup.py': '', 'api/test_a.py': PASSES })
    project.exec('python3', '-m', 'venv', '--without-pip', '.venv')
    const env = { VIRTUAL_ENV: provision('pytest').folder }
    assertVerdicts(runAll(project, env), { 'api/test_a.py': 'no-runner' })
    assertVerdicts(runAll(project.write({ '.venv': null }), env), { 'api/test_a.py': 'passed' })
  })

  test('never runs the bytecode of an edit ago', () => {
    const project = repo({
      ...config(),
      'test_a.py': lines('import cart', 'def test_a(): assert cart.TOTAL'),
    })
    const save = (text) => fs.utimesSync(project.write({ 'cart.py': text }).path('cart.py'), 1e9, 1e9)
    const pytest = () => project.run('pytest', [], { env: { PYTHONDONTWRITEBYTECODE: '' } })
    save('TOTAL = 1')
    succeeded(pytest())
    save('TOTAL = 0')
    succeeded(pytest())
    assertVerdicts(runAll(project), { 'test_a.py': 'failed assertion@2' })
  })
})

describe('unittest', () => {
  const suite = (...body) =>
    lines('import os, unittest', 'class Cart(unittest.TestCase):', ...body.map((line) => `    ${line}`))
  const ONE = 'def test_one(self): pass'
  const SCENARIOS = {
    'tests/test_passes.py': [
      'passed',
      suite(ONE, '@unittest.expectedFailure', 'def test_known(self): 1 / 0'),
    ],
    'tests/test_asserts.py': ['failed assertion@3', suite('def test_one(self): self.assertEqual(1, 2)')],
    'tests/test_raises.py': ['failed error@3', suite('def test_one(self): 1 / 0')],
    'tests/test_subtests.py': [
      'failed assertion@4',
      suite('def test_one(self):', '    with self.subTest(): self.fail()'),
    ],
    'tests/test_surprise.py': ['failed assertion', suite('@unittest.expectedFailure', ONE)],
    'tests/test_import.py': ['failed load@1', lines('import missing')],
    'tests/test_setup.py': ['failed error@4', suite('@classmethod', 'def setUpClass(cls): 1 / 0', ONE)],
    'tests/test_teardown.py': ['failed error@4', `${suite(ONE)}def tearDownModule(): 1 / 0\n`],
    'tests/test_skipped.py': ['skipped', suite('@unittest.skip("later")', ONE)],
    'tests/test_optional.py': [
      'skipped',
      suite('@classmethod', 'def setUpClass(cls): raise unittest.SkipTest', ONE),
    ],
    'tests/test_empty.py': ['skipped', suite('pass')],
    'tests/test_exits.py': ['incomplete', suite(ONE, 'def test_two(self): os._exit(0)')],
    'tests/test_main.py': ['passed', `${suite(ONE)}unittest.main()\n`],
    'tests/[id]/test_a b.c.py': ['passed', suite(ONE)],
    'shop/__init__.py': 'TOTAL = 1',
    'shop/tests.py': ['passed', `from . import TOTAL\n${suite(ONE)}`],
  }

  test('judges each file on its own', () => {
    const { results } = check('unittest', {
      ...SCENARIOS,
      'tests/helpers.py': '',
      'tests/test_sibling.py': ['passed', `import helpers, shop\n${suite(ONE)}`],
      'other/test_passes.py': ['failed error@3', suite('def test_one(self): 1 / 0')],
    })
    assert.deepEqual(casesOf(results['tests/test_passes.py']), [
      'Cart > test_known: skipped',
      'Cart > test_one: passed',
    ])
  })

  test('a name filter is not green', () => {
    check(
      'unittest',
      { 'test_a.py': ['filtered', suite(ONE)] },
      { settings: { runners: [{ args: ['-k', 'one'] }] } },
    )
  })

  test("runs a Django project through manage.py, with its database and its runner's tags", () => {
    check(
      'unittest',
      {
        ...SCENARIOS,
        'manage.py': lines(
          'import os',
          'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"',
          'from django.core.management import execute_from_command_line',
          'execute_from_command_line()',
        ),
        'settings.py': lines(
          'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}',
          'INSTALLED_APPS = ["shop"]',
        ),
        'shop/models.py': lines('from django.db import models', 'class Item(models.Model): pass'),
        'blog/tests.py': ['skipped', lines('from django.test import TestCase')],
        'shop/test_items.py': [
          'passed',
          lines(
            'from django.test import TestCase, tag',
            'from .models import Item',
            'class Items(TestCase):',
            '    def test_saves(self): self.assertEqual(Item.objects.create().pk, 1)',
            '    @tag("slow")',
            '    def test_slow(self): self.fail()',
          ),
        ],
      },
      { settings: { runners: [{ args: ['--exclude-tag=slow'] }] } },
    )
  })
})
