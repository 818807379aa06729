// go test, for real. Scenarios share a process, as a user's files do.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { describe } from 'node:test'

import { folder } from './helpers/sandbox.js'
import { assertVerdicts, casesOf, check, runAll } from './helpers/scenarios.js'
import { testWith } from './helpers/tools.js'

/** The body starts on line 2. */
const go = (...body) =>
  `package shop; import ("fmt"; "os"; "testing"; "time"); var _, _, _, _ = fmt.Sprint, os.Exit, testing.Short, time.Sleep\n${body.join('\n')}\n`
const fn = (name, body = '') => `func Test${name}(t *testing.T) { ${body} }`
const main = (body) => `func TestMain(m *testing.M) { ${body} }`

describe('go test', () => {
  const MODULE = { 'go.mod': 'module example.test/shop\n\ngo 1.21\n' }
  const TAGGED = `//go:build integration\n\n${go(fn('Tagged', 't.Fail()'))}`

  testWith(['go'], 'tests a module that the workspace does not use by itself', () => {
    check('go', {
      'go.work': 'go 1.21\n\nuse ./shop\n',
      'shop/go.mod': MODULE['go.mod'],
      'shop/a_test.go': ['passed', go(fn('One'))],
      'tool/go.mod': 'module example.test/tool\n\ngo 1.21\n',
      'tool/a_test.go': ['passed', go(fn('One'))],
    })
  })

  testWith(['go'], 'judges each file on its own', () => {
    const { results } = check('go', {
      ...MODULE,
      'a_panics_test.go': [
        'failed error@3',
        go('func TestPanics(t *testing.T) {', 't.Run("s", func(*testing.T) { panic(1) }) }'),
      ],
      'b_exits_test.go': ['failed error', go(fn('Exits', 'os.Exit(3)'))],
      'c_exits_cleanly_test.go': ['failed error@2', go(fn('ExitsCleanly', 'os.Exit(0)'))],
      'passes_test.go': [
        'passed',
        go(
          fn('Passes', 't.Run("a b", func(*testing.T) {})'),
          'func Example() { fmt.Print(1)',
          '// Output: 1',
          '}',
        ),
      ],
      'asserts_test.go': [
        'failed assertion@3',
        go('func TestAsserts(t *testing.T) { t.Log("so far")', 't.Error("no") }'),
      ],
      'skipped_test.go': ['skipped', go(fn('Skipped', 't.Skip()'))],
      'helpers_test.go': ['passed', go('func BenchmarkA(b *testing.B) { b.Fail() }')],
      'tagged_test.go': ['skipped', TAGGED],
      'other_plan9_test.go': ['skipped', go(fn('Plan9', 't.Fail()'))],
      'tagged/a_test.go': ['skipped', TAGGED],
      'same/a_test.go': ['passed', go(fn('Asserts'))],
      'broken/a_test.go': ['failed load@2', go(fn('A', 'missing()'))],
      'early/a_test.go': ['incomplete', go(main('os.Exit(0)'), fn('A'))],
      'late/a_test.go': ['failed error', go(main('m.Run(); os.Exit(1)'), fn('A'))],
      'hidden/a_test.go': ['failed assertion', go(main('m.Run(); os.Exit(0)'), fn('A', 't.Fail()'))],
      'suite/entry_test.go': [
        'failed assertion',
        go(
          'type S struct{ t *testing.T }',
          fn('Suite', 't.Run("TestB", func(t *testing.T) { S{t}.TestB() })'),
        ),
      ],
      'suite/methods_test.go': ['failed assertion@2', go('func (s S) TestB() { s.t.Error("no") }')],
      'nested/go.mod': 'module example.test/nested\n',
      'nested/a/a [b]_test.go': ['passed', go(fn('A'))],
    })
    assert.deepEqual(casesOf(results['passes_test.go']), [
      'Example: passed',
      'TestPasses/a_b: passed',
      'TestPasses: passed',
    ])
  })

  testWith(['go'], "keeps the project's tags and timeout", () => {
    const files = {
      'tagged/a_test.go': ['failed assertion', TAGGED],
      'a_test.go': ['failed timeout@2', go(fn('Slow', 'time.Sleep(time.Hour)'))],
    }
    check(
      'go',
      { ...MODULE, ...files },
      { settings: { runners: [{ args: ['-tags', 'integration', '-timeout=2s'] }] } },
    )
  })

  testWith(['go'], 'a filter in GOFLAGS is not green, and no result comes from the cache', () => {
    const { project } = check(
      'go',
      {
        ...MODULE,
        'a_test.go': [
          'passed',
          go(fn('A', 'f, _ := os.CreateTemp(os.Getenv("RUNS"), ""); f.Close()'), fn('B')),
        ],
      },
      { env: { RUNS: folder().root } },
    )
    const runs = folder()
    for (const _ of [1, 2]) runAll(project, { RUNS: runs.root })
    assert.equal(fs.readdirSync(runs.root).length, 2)
    for (const GOFLAGS of ['-run=TestB', '-skip=TestA']) {
      assertVerdicts(runAll(project, { GOFLAGS, RUNS: runs.root }), { 'a_test.go': 'filtered' })
    }
  })
})
