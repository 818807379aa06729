// Minitest, for real. Scenarios share a process, as a user's files do.
import assert from 'node:assert/strict'
import { describe } from 'node:test'

import { casesOf, check } from './helpers/scenarios.js'
import { testWith } from './helpers/tools.js'

const test = (title, body) => testWith(['ruby'], title, body)
/** The body starts on line 2. */
const suite = (name, ...body) =>
  `require "test_helper"; class ${name} < Minitest::Test\n${body.join('\n')}\nend\n`

describe('minitest', () => {
  const HELPER = {
    'lib/cart.rb': 'module Shared; def test_shared = flunk; end',
    'test/test_helper.rb': 'require "minitest/autorun"; require "cart"',
  }
  const ONE = 'def test_one = pass'

  test('judges each file on its own', () => {
    const { results } = check('minitest', {
      ...HELPER,
      'test/passes_test.rb': ['passed', suite('Cart', 'parallelize_me!', ONE, 'def test_later = skip')],
      'test/reopens_test.rb': ['failed assertion@2', suite('Cart', 'def test_two = assert_equal(1, 2)')],
      'test/raises_test.rb': ['failed error@2', suite('Raises', 'def test_one = raise')],
      'test/teardown_test.rb': ['failed error@2', suite('Teardown', 'def teardown = raise', ONE)],
      'test/shared_test.rb': ['failed assertion', suite('Includes', 'include Shared')],
      'test/load_test.rb': ['failed load@1', 'require "missing"'],
      'test/skipped_test.rb': ['skipped', suite('Skipped', 'def test_one = skip')],
      'test/empty_test.rb': ['empty', suite('Empty')],
      'test/exits_test.rb': ['incomplete', suite('Exits', 'def test_one = exit!(0)')],
      'test/quits_test.rb': ['incomplete', suite('Quits', 'def test_one = exit')],
      'test/leaves_test.rb': ['incomplete', `${suite('Leaves', 'exit', ONE)}`],
      'test/script_test.rb': ['passed', 'raise unless 1 + 1 == 2'],
      'test/guarded_test.rb': ['failed load@1', 'raise if __FILE__ == $0'],
      'test/[1]/a b_test.rb': ['passed', 'require "test_helper"; describe("Cart") { it("adds") { pass } }'],
    })
    assert.deepEqual(casesOf(results['test/passes_test.rb']), [
      'Cart > test_later: skipped',
      'Cart > test_one: passed',
    ])
    assert.deepEqual(casesOf(results['test/[1]/a b_test.rb']), ['Cart > adds: passed'])
  })

  for (const TESTOPTS of ['-n test_one', '--exclude=/two/']) {
    test(`TESTOPTS=${TESTOPTS} is not green`, () => {
      const files = { ...HELPER, 'test/a_test.rb': ['filtered', suite('Cart', ONE, 'def test_two = flunk')] }
      check('minitest', files, { env: { TESTOPTS } })
    })
  }

  test("loads the package's bundle, which may hold Minitest's specs", () => {
    const spec =
      'require "minitest/autorun"; describe("Cart") { it("adds") { assert ENV["BUNDLE_GEMFILE"] } }'
    check('minitest', { Gemfile: 'gem "minitest"', 'spec/a_spec.rb': ['passed', spec] })
  })
})
