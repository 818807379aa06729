import assert from 'node:assert/strict'
import { test } from 'node:test'

import { graphed, nodeLink, openGraph } from './helpers/graphs.js'

const TESTS = `src/a.test.ts src/a.spec.jsx src/__tests__/a.js tests/test_a.py tests/a_test.py shop/tests.py
  pkg/a_test.go spec/a_spec.rb src/test/java/ShopTest.java`.split(/\s+/)
const NOT_TESTS = `src/latest.ts src/contest.py src/__tests__/helpers/db.js src/__mocks__/a.js test/helper.js
  tests/conftest.py tests/fixtures/user.py spec/spec_helper.rb pkg/testdata/a_test.go checks/smoke.js`.split(
  /\s+/,
)

const sandbox = graphed(Object.fromEntries([...TESTS, ...NOT_TESTS].map((file) => [file, ['core.js']])))
const testsWith = (tests) => openGraph(sandbox, { tests }).impacted(['core.js'])

test("tests are known by each ecosystem's conventions, and their helpers are not tests", () => {
  assert.deepEqual(testsWith(undefined), TESTS.toSorted())
})

test('include adds to the conventions, or replaces them', () => {
  assert.deepEqual(testsWith({ include: 'checks/*.js' }), [...TESTS, 'checks/smoke.js'].toSorted())
  assert.deepEqual(testsWith({ include: ['checks/*.js'], conventions: false }), ['checks/smoke.js'])
})

test('exclude beats include and the conventions', () => {
  const exclude = ['checks/**', 'src/**', '**/*.py']
  assert.deepEqual(testsWith({ include: 'checks/*.js', exclude }), ['pkg/a_test.go', 'spec/a_spec.rb'])
})

const withSettings = (settings) =>
  graphed(
    { 'a.test.js': ['a.js'] },
    { 'b.test.js': '', 'other.json': nodeLink({ 'b.test.js': ['a.js'] }), 'probity-impact.json': settings },
  )

test('options override the settings file key by key', () => {
  const configured = withSettings({ graph: 'other.json', scan: false })
  assert.deepEqual(configured.open().impacted(['a.js']), ['b.test.js'])
  assert.deepEqual(configured.open({ graph: undefined }).impacted(['a.js']), ['b.test.js'])
  assert.deepEqual(configured.open({ graph: 'graph.json' }).impacted(['a.js']), ['a.test.js'])
})

test('the settings file may have a BOM and CRLF', () => {
  const configured = withSettings('\uFEFF{\r\n"graph": "other.json"\r\n}\r\n')
  assert.deepEqual(openGraph(configured).impacted(['a.js']), ['b.test.js'])
})

const WRONG_SETTINGS = {
  'a misspelled key': [{ grpah: 'other.json' }, /"grpah".*"graph"/],
  'a value of the wrong type': [{ scan: 'no' }, /"scan"/],
  'a graph without a file': [{ graph: [{ prefix: 'src' }] }, /graph/],
  'a broken glob': [{ tests: { include: '[a' } }, /tests\.include/],
}
for (const [title, [settings, message]] of Object.entries(WRONG_SETTINGS)) {
  test(`refuses ${title}, and says where it stands`, () => {
    const code = 'INVALID_SETTINGS'
    assert.throws(() => withSettings(settings).open(), { code, message, input: 'probity-impact.json' })
    assert.throws(() => withSettings({}).open(settings), { code, message, input: 'options' })
  })
}

test('a settings file that is not JSON gives the position', () => {
  assert.throws(() => withSettings('{\n"scan": false,\n}').open(), {
    code: 'INVALID_SETTINGS',
    message: /line 3/,
  })
})

test('a root that does not exist is named', () => {
  assert.throws(() => sandbox.open({ root: sandbox.path('gone') }), { code: 'IO', message: /gone/ })
})
