// RSpec, for real. Scenarios share a process, as a user's files do.
import assert from 'node:assert/strict'
import { describe } from 'node:test'

import { RUNNERS } from './helpers/runners.js'
import { casesOf, check } from './helpers/scenarios.js'
import { testWith } from './helpers/tools.js'

const test = (title, body) => testWith(['ruby', 'rspec'], title, body)
const run = (files, env) => check('rspec', files, { env: { ...RUNNERS.rspec.env(), ...env } })
/** The body starts on line 2. */
const spec = (...body) => `RSpec.describe "Cart" do\n${body.join('\n')}\nend\n`
const helper = (body) => ({ '.rspec': '--require spec_helper', 'spec/spec_helper.rb': body })

describe('rspec', () => {
  const ONE = 'it("one") { expect(1).to eq 1 }'
  const TWO = spec(ONE, 'it("two", :slow) { raise }')

  test('judges each file on its own', () => {
    const { results } = run({
      ...helper('RSpec.shared_examples("broken") { it("shared") { expect(1).to eq 2 } }'),
      'spec/passes_spec.rb': [
        'passed',
        spec(`context("when new") { ${ONE} }`, 'it("known") { pending; raise }'),
      ],
      'spec/asserts_spec.rb': ['failed assertion@2', spec('it("one") { expect(1).to eq 2 }')],
      'spec/mocks_spec.rb': ['failed assertion@2', spec('it("one") { expect(double).to receive(:a) }')],
      'spec/raises_spec.rb': ['failed error@2', spec('it("one") { raise "\\xff" }')],
      'spec/shared_spec.rb': ['failed assertion', spec('it_behaves_like "broken"')],
      'spec/load_spec.rb': ['failed load@1', 'require "missing"'],
      'spec/syntax_spec.rb': ['failed load@1', 'def ('],
      'spec/before_spec.rb': ['failed error@2', spec('before(:context) { raise }', ONE)],
      'spec/after_spec.rb': ['failed error@2', spec('after(:context) { raise }', ONE)],
      'spec/skipped_spec.rb': ['skipped', spec('xit("one") {}', 'it "two"')],
      'spec/empty_spec.rb': ['empty', spec()],
      'spec/exits_spec.rb': ['incomplete', spec(ONE, 'it("two") { exit!(0) }')],
      'spec/quits_spec.rb': ['incomplete', spec('it("one") { exit }')],
      'spec/[1]/a b:2_spec.rb': ['passed', spec(ONE)],
    })
    assert.deepEqual(casesOf(results['spec/passes_spec.rb']), [
      'Cart > known: skipped',
      'Cart > when new > one: passed',
    ])
  })

  for (const [expected, options, SPEC_OPTS] of [
    ['filtered', '-e one'],
    ['filtered', '--dry-run'],
    ['filtered', '', '-e one --format json'],
    ['filtered', '', '--tag ~slow'],
    ['passed', '--tag ~slow'],
  ]) {
    test(`${SPEC_OPTS ? `SPEC_OPTS=${SPEC_OPTS}` : options} gives ${expected}`, () => {
      run({ '.rspec': options, 'spec/a_spec.rb': [expected, TWO] }, { SPEC_OPTS })
    })
  }

  test('a focus blocks only its own file', () => {
    run({
      ...helper('RSpec.configure { |config| config.filter_run_when_matching :focus }'),
      'spec/a_spec.rb': ['filtered', spec(`f${ONE}`, 'it("two") { raise }')],
      'spec/b_spec.rb': ['passed', spec(ONE)],
    })
  })

  for (const [expected, body] of [
    ['failed load', 'require "missing"'],
    ['failed error', 'RSpec.configure { |config| config.after(:suite) { raise } }'],
    ['failed error', 'at_exit { exit 1 }'],
  ]) {
    test(`a helper with ${body} fails its specs`, () =>
      run({ ...helper(body), 'spec/a_spec.rb': [expected, spec(ONE)] }))
  }

  test("loads the package's bundle", () => {
    run({
      'api/Gemfile': 'gem "rspec-core"\ngem "rspec-expectations"\ngem "rspec-mocks"\n',
      'api/spec/a_spec.rb': [
        'passed',
        spec('it("one") { expect { require "minitest" }.to raise_error(LoadError) }'),
      ],
    })
  })
})
