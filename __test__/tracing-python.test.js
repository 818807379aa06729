// Which cases of pytest and unittest run again after an edit. A run takes a while, so many scenarios share one
// project: each has a function of its own in shop.py, which only its cases may depend on.
import assert from 'node:assert/strict'
import { describe } from 'node:test'

import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const test = (title, body) => testWith(['pytest'], title, body)
const lines = (...parts) => `${parts.join('\n')}\n`
// A new file that git tracks and no scan explains would make every test stale.
const IGNORED = { '.gitignore': lines('__pycache__', '.env', 'data', 'flag', 'output') }

/** Runs what is stale, which must pass, and returns the names of the cases that ran. */
function casesRun(project) {
  const { status, stdout, stderr } = project.cli(['run', '--all', '--json'])
  assert.equal(status, 0, stdout + stderr)
  return JSON.parse(stdout)
    .tests.filter(({ cached }) => !cached)
    .flatMap(({ cases }) => cases.map(({ name }) => name.replace(/^test_/, '')))
    .toSorted()
}

/** A module with a function for each name. */
const functions = (names) => names.map((name) => lines(`def ${name}():`, `    return 1 + 0`)).join('')

/** Changes the bodies of those functions of shop.py, and not what they return. */
function edit(project, names) {
  const bodies = new RegExp(`def (${names.join('|')})\\(\\):\n    return 1`, 'g')
  project.write({ 'shop.py': project.read('shop.py').replaceAll(bodies, '$& + 0') })
}

/**
 * Edits the functions of every other scenario, and then the rest. Each time just their cases must run.
 */
function assertOnlyUsersRun(project, users) {
  const names = Object.keys(users)
  for (const half of [0, 1].map((odd) => names.filter((_, at) => at % 2 === odd))) {
    edit(project, half)
    const expected = new Set(half.flatMap((name) => users[name]))
    assert.deepEqual(casesRun(project), [...expected].toSorted(), `after an edit to ${half.join(', ')}`)
  }
}

/** A test file of one-line cases. A name may come with fixtures, as in `first(price)`. */
const testFile = (head, cases) =>
  lines(
    ...head,
    ...Object.entries(cases).map(
      ([name, body]) => `def test_${name.includes('(') ? name : `${name}()`}:\n    ${body}`,
    ),
  )

/** The same with a file for each case, since what a case reads counts for its whole file. */
const filePerCase = (head, cases) =>
  Object.fromEntries(
    Object.entries(cases).map(([name, body]) => [`test_${name}.py`, testFile(head, { [name]: body })]),
  )

const SHARED_WORK = {
  files: {
    'conftest.py': lines(
      'import pytest, shop',
      '@pytest.fixture(scope="session")',
      'def stock():',
      '    yield shop.set_up()',
      '    shop.torn_down()',
      '@pytest.fixture(scope="module")',
      'def order(request):',
      '    return request.getfixturevalue("stock")',
    ),
    'once.py': lines(
      'import functools, shop',
      '@functools.lru_cache(None)',
      'def price():',
      '    return shop.cached()',
    ),
    'table.py': lines('import shop', 'PRICE = shop.loaded()'),
    'plugin.py': lines('import shop', 'PRICE = shop.plugged()'),
    'test_shared.py': testFile(['import once, shop'], {
      'stock(stock, order)': 'pass',
      'order(order)': 'pass',
      fills_cache: 'assert once.price()',
      hits_cache: 'assert once.price()',
      plain: 'assert shop.plain()',
    }),
    'test_loads.py': testFile([], { loads: 'import table' }),
    'test_loads_again.py': testFile([], { loads_again: 'import table' }),
    'test_plugs.py': testFile(['import importlib', 'NAME = "nigulp"[::-1]'], {
      plugs: 'importlib.import_module(NAME)',
      plugs_again: 'importlib.import_module(NAME)',
    }),
    'test_collected.py': lines(
      'import shop',
      'def pytest_generate_tests(metafunc):',
      '    metafunc.parametrize("n", [shop.collected()])',
      'def test_generated(n): pass',
    ),
  },
  users: {
    set_up: ['stock', 'order'],
    torn_down: ['stock', 'order'],
    cached: ['fills_cache', 'hits_cache'],
    plain: ['plain'],
    loaded: ['loads', 'loads_again'],
    plugged: ['plugs', 'plugs_again'],
    collected: ['generated[1]'],
  },
}

const OTHER_STACKS = {
  files: {
    'cli.py': lines('import shop', 'shop.spawned()'),
    'tool.py': lines('import shop', 'shop.shelled()'),
    'test_stacks.py': testFile(
      [
        'import multiprocessing, os, subprocess, sys, shop',
        'from concurrent.futures import ThreadPoolExecutor',
        'POOL = ThreadPoolExecutor(1)',
        'def steps():',
        '    yield',
        '    yield shop.resumed()',
        'STEPS = steps(); next(STEPS)',
        'def run_in(kind, target):',
        '    child = multiprocessing.get_context(kind).Process(target=target)',
        '    child.start(); child.join(); assert child.exitcode == 0',
      ],
      {
        forks: 'run_in("fork", shop.forked)',
        spawns_a_worker: 'run_in("spawn", shop.worked)',
        spawns: 'subprocess.check_call([sys.executable, "cli.py"], env={})',
        shells: 'assert os.system(sys.executable + " tool.py") == 0',
        starts_thread: 'POOL.submit(int).result()',
        uses_thread: 'POOL.submit(shop.threaded).result()',
        resumes: 'next(STEPS)',
        loops: 'for _ in range(5000): shop.looped()',
        follows_loop: 'shop.looped()',
        sets_trace: 'sys.settrace(None); shop.debugged()',
      },
    ),
  },
  users: {
    forked: ['forks'],
    worked: ['spawns_a_worker'],
    spawned: ['spawns'],
    shelled: ['shells'],
    threaded: ['uses_thread'],
    resumed: ['resumes'],
    looped: ['loops', 'follows_loop'],
    debugged: ['sets_trace'],
  },
}

/** A repository of those scenarios, after a first run. */
function recorded(scenarios, files = {}) {
  const users = Object.assign({}, ...scenarios.map((it) => it.users))
  const project = repo({
    ...IGNORED,
    'pytest.ini': '[pytest]\n',
    'shop.py': functions(Object.keys(users)),
    ...Object.assign({}, ...scenarios.map((it) => it.files)),
    ...files,
  })
  casesRun(project)
  return { project, users }
}

// Python has `sys.monitoring` from 3.12 on, and the recorder uses a trace function before.
for (const tool of ['pytest', 'newestPytest']) {
  describe(`on the Python of ${tool}`, () => {
    testWith([tool], 'work counts for every case that depends on it, wherever it was done', () => {
      const { project, users } = recorded([SHARED_WORK, OTHER_STACKS])
      assertOnlyUsersRun(project, users)
    })

    testWith(
      [tool],
      'a file counts for the cases that read it, and not for those that Python read it for',
      () => {
        const project = repo({
          ...IGNORED,
          'pytest.ini': '[pytest]\n',
          'shop.py': lines('def fee():', '    raise KeyError', 'def tax():', '    return 1'),
          '.env': 'A=1',
          'data/a.txt': '',
          ...filePerCase(['import inspect, logging, os, pathlib, shop'], {
            reads: 'pathlib.Path(".env").read_text()',
            lists: 'os.listdir("atad"[::-1])',
            probes: 'os.path.exists("galf"[::-1])',
            takes_source: 'inspect.getsource(shop.fee)',
            takes_cached_source: 'inspect.getsource(shop.fee)',
            formats_error: 'try: shop.fee()\n    except KeyError: logging.exception("shown")',
            writes: 'pathlib.Path("output").write_text("a"); pathlib.Path("output").read_text()',
            calls: 'shop.tax()',
          }),
        })
        casesRun(project)
        project.write({ '.env': 'A=2', flag: '', output: 'b' })
        assert.deepEqual(casesRun(project), ['probes', 'reads'])
        project.write({ 'data/b.txt': '' })
        edit(project, ['tax'])
        assert.deepEqual(casesRun(project), ['calls', 'lists', 'takes_cached_source', 'takes_source'])
      },
    )

    testWith(
      [tool],
      'a case that cannot be followed runs after any edit, and the others are still kept',
      () => {
        const files = {
          'test_gaps.py': testFile(['import subprocess, sys, pytest, shop', 'def dive(): dive()'], {
            isolates: 'subprocess.check_call([sys.executable, "-I", "-c", ""])',
            kills: 'child = subprocess.Popen([sys.executable, "-c", "input()"], stdin=-1); child.kill()',
            runs_git: 'subprocess.check_output(["git", "--version"])',
            overflows: 'pytest.raises(RecursionError, dive); shop.late()',
            unhooks: 'sys.settrace(None); sys.setprofile(None); shop.late()',
            follows: 'shop.late()',
            is_idle: 'pass',
          }),
        }
        const { project } = recorded([{ files, users: { late: [] } }])
        edit(project, ['late'])
        const expected = ['follows', 'isolates', 'kills', 'overflows', 'runs_git', 'unhooks']
        assert.deepEqual(casesRun(project), expected)
      },
    )
  })
}

describe('pytest', () => {
  test('workers of xdist leave out the same cases', () => {
    const { project, users } = recorded([SHARED_WORK], { 'pytest.ini': '[pytest]\naddopts = -n 2\n' })
    edit(project, ['torn_down', 'cached'])
    assert.deepEqual(casesRun(project), [...users.torn_down, ...users.cached].toSorted())
  })

  test('a new case runs alone, a skipped one once it is edited, and a doctest always', () => {
    const cases = lines(
      'import pytest, shop',
      'def test_old(): shop.fee()',
      '@pytest.mark.skip',
      'def test_skipped(): pass',
      '@pytest.mark.slow',
      'def test_excluded(): pass',
    )
    const project = repo({
      ...IGNORED,
      'pytest.ini': lines('[pytest]', 'markers = slow', 'addopts = --doctest-modules -m "not slow"'),
      'shop.py': functions(['fee', 'tax']),
      'test_a.py': cases,
      'test_b.py': lines('"""', '>>> shop.fee()', '1', '"""', 'import shop', 'def test_beside(): pass'),
    })
    casesRun(project)
    project.write({ 'test_a.py': `${cases.replace('pass', 'return')}def test_new(): shop.tax()\n` })
    edit(project, ['tax'])
    assert.deepEqual(casesRun(project), ['b', 'new', 'skipped'])
  })

  test('tests see nothing of the recorder', () => {
    const project = repo({
      ...IGNORED,
      'pytest.ini': '[pytest]\nfilterwarnings = error\n',
      'shop.py': functions(['fee']),
      'hooks/sitecustomize.py': 'print("customized")\n',
      'test_unaware.py': testFile(
        [
          'import io, os, pdb, signal, subprocess, sys, time, coverage, pytest, shop',
          'from unittest import mock',
          'def child(code, **env): return subprocess.check_output([sys.executable, "-c", code], env=env)',
          'def ring(*_): raise TimeoutError',
        ],
        {
          covers: lines(
            'measure = coverage.Coverage(data_file=None); measure.start(); shop.fee(); measure.stop()',
            '    assert measure.get_data().lines(shop.__file__) == [2]',
          ),
          debugs: lines(
            'shown = io.StringIO()',
            '    pdb.Pdb(stdin=io.StringIO("c\\n"), stdout=shown, nosigint=True).runcall(shop.fee)',
            '    assert "return 1" in shown.getvalue()',
          ),
          mocks: lines(
            'with mock.patch("os.getcwd") as cwd, mock.patch("os.lstat") as stat: open("pytest.ini").close()',
            '    assert not cwd.called and not stat.called',
          ),
          has_clean_child: lines(
            'seen = child("import os, sys; print(os.environ, sys.path, list(sys.modules))")',
            '    assert not any(word in seen for word in (b"PYTHONPATH", b"PROBITY", b"recorder", b"json"))',
          ),
          customizes: 'assert child("", PYTHONPATH="hooks").strip() == b"customized"',
          times_out: lines(
            'signal.signal(signal.SIGALRM, ring)',
            '    for _ in range(50):',
            '        with pytest.raises(TimeoutError):',
            '            signal.setitimer(signal.ITIMER_REAL, 0.001); end = time.time() + 5',
            '            while time.time() < end: os.listdir(".")',
          ),
        },
      ),
    })
    assert.equal(casesRun(project).length, 6)
  })
})

describe('unittest', () => {
  test('fixtures count for the cases of their class or module', () => {
    const files = {
      'test_a.py': lines(
        'import unittest, shop',
        'def setUpModule(): shop.module_up()',
        'def tearDownModule(): shop.module_down()',
        'class First(unittest.TestCase):',
        '    @classmethod',
        '    def setUpClass(cls): shop.class_up()',
        '    @classmethod',
        '    def tearDownClass(cls): shop.class_down()',
        '    def test_1(self): pass',
        '    def test_2(self): pass',
        'class Second(unittest.TestCase):',
        '    def test_3(self):',
        '        with self.subTest(): shop.in_subtest()',
      ),
      'test_b.py': lines(
        'import unittest, shop',
        'class Third(unittest.TestCase):',
        '    def test_4(self): self.addCleanup(shop.cleaned_up)',
      ),
    }
    const users = {
      module_up: ['1', '2', '3'],
      module_down: ['1', '2', '3'],
      class_up: ['1', '2'],
      class_down: ['1', '2'],
      in_subtest: ['3'],
      cleaned_up: ['4'],
    }
    const project = repo({ ...IGNORED, 'shop.py': functions(Object.keys(users)), ...files })
    casesRun(project)
    for (const [name, expected] of Object.entries(users)) {
      edit(project, [name])
      assert.deepEqual(casesRun(project), expected, name)
    }
  })

  test("Django's test data counts for its class, and a cached template for each case", () => {
    const project = repo({
      ...IGNORED,
      'manage.py': lines(
        'import os, sys',
        'from django.core.management import execute_from_command_line',
        'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"',
        'execute_from_command_line(sys.argv)',
      ),
      'settings.py': lines(
        'SECRET_KEY = "test"',
        'INSTALLED_APPS = ["store"]',
        'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}',
        'TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]',
      ),
      'shop.py': functions(['seed', 'fee']),
      'store/__init__.py': '',
      'store/templates/page.html': 'one',
      'store/test_pages.py': lines(
        'from django.template.loader import render_to_string',
        'from django.test import SimpleTestCase, TestCase',
        'import shop',
        'class Seeded(TestCase):',
        '    @classmethod',
        '    def setUpTestData(cls): shop.seed()',
        '    def test_1(self): pass',
        '    def test_2(self): shop.fee()',
        'class Pages(SimpleTestCase):',
        '    def test_renders(self): render_to_string("page.html")',
        '    def test_renders_again(self): render_to_string("page.html")',
      ),
    })
    casesRun(project)
    assertOnlyUsersRun(project, { seed: ['1', '2'], fee: ['2'] })
    project.write({ 'store/templates/page.html': 'two' })
    assert.ok(casesRun(project).includes('renders_again'))
  })
})
