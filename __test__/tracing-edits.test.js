// Which passes outlast each kind of edit. All edits are made at once, and an audit then shows that the tests which
// were to break do, and that no kept one does.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { JAVASCRIPT, PYTHON } from './helpers/edit-kinds.js'
import { json } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const script = {
  common: { 'package.json': { type: 'module', scripts: { test: 'node --test' } } },
  files: (extension = 'js') => [`M.${extension}`, 'M-inner.js'],
  plain: (extension) => `${extension ? '' : 'export '}function plainM() { return 1 }\n`,
  holds: 'lib.plainM()',
  test: (role, condition, extension = 'js') => [
    `M-${role}.test.js`,
    `import assert from 'node:assert'\nimport { test } from 'node:test'\nimport ${extension === 'cjs' ? '' : '* as '}lib from './M.${extension}'\n` +
      `test('${role}', () => assert.ok(${condition}))\n`,
  ],
}

const python = {
  common: {
    'pytest.ini': '[pytest]\naddopts = --continue-on-collection-errors\n',
    '.gitignore': '__pycache__\n',
  },
  files: () => ['M.py', 'M_inner.py'],
  plain: () => 'def plain_M(): return 1\n',
  holds: 'lib.plain_M()',
  test: (role, condition) => [
    `test_M_${role === 'first' ? 'a' : role}.py`,
    `from unittest import mock\nimport M as lib\ndef test_it(): assert ${condition}\n`,
  ],
}

const edited = (text, [from, to] = ['', '']) => (from ? text.replace(from, to) : `${text}\n${to}\n`)

/** The files of one kind of edit before and after it, and the test files for each role. */
function expand(language, kind, number) {
  const own = (text) => text.replaceAll(/(?<![A-Z])M(?![a-z])/g, `k${number}`)
  const [main, inner] = language.files(kind.extension)
  const version = (edit, editInner) => ({
    [own(main)]: own(language.plain(kind.extension) + edited(kind.code, edit)),
    ...(kind.inner && { [own(inner)]: own(edited(kind.inner, editInner)) }),
  })
  const { first, breaks, holds = language.holds } = kind
  const roles = Object.entries({ first, breaks, holds }).filter(([, condition]) => condition)
  const tests = roles.map(([role, condition]) => [
    role,
    language.test(role, condition, kind.extension).map(own),
  ])
  return {
    before: { ...version(), ...Object.fromEntries(tests.map(([, file]) => file)) },
    after: version(kind.edit, kind.editInner),
    paths: Object.fromEntries(tests.map(([role, [path]]) => [role, path])),
  }
}

function checkKinds(language, table) {
  const kinds = Object.entries(table).map(([name, kind], number) => ({
    name,
    ...expand(language, kind, number),
  }))
  const project = repo(Object.assign({}, language.common, ...kinds.map(({ before }) => before)))
  assert.deepEqual(
    json(project, ['run', '--all']).tests.filter(({ state }) => state !== 'passed'),
    [],
  )

  project.write(Object.assign({}, ...kinds.map(({ after }) => after)))
  const due = new Map(json(project, ['run', '--dry-run']).tests.map(({ path, reason }) => [path, reason]))
  const namesOf = (isWrong) => kinds.filter(({ paths }) => isWrong(paths)).map(({ name }) => name)
  assert.deepEqual(
    namesOf(({ breaks }) => !due.has(breaks)),
    [],
    'kept, though the edit breaks them',
  )
  const needless = kinds.filter(({ paths }) => due.has(paths.holds))
  assert.deepEqual(
    needless.map(({ name, paths }) => `${name}: ${due.get(paths.holds)}`),
    [],
  )

  const { tests, audit } = json(project, ['run', '--audit'])
  const failed = new Set(tests.filter(({ state }) => state === 'failed').map(({ path }) => path))
  assert.deepEqual(
    namesOf(({ breaks }) => !failed.has(breaks)),
    [],
    'not broken by their edits',
  )
  assert.deepEqual(audit.differing, [])
}

test('edits to JavaScript end the passes that they can break, and no others', () => {
  checkKinds(script, JAVASCRIPT)
})

testWith(['pytest'], 'edits to Python end the passes that they can break, and no others', () => {
  checkKinds(python, PYTHON)
})
