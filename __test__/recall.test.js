import assert from 'node:assert/strict'
import { test } from 'node:test'

import { score, TRUTHS } from '../scripts/recall.js'
import { unpackRelease } from '../scripts/tools/releases.js'
import { folder } from './helpers/sandbox.js'
import { obtainOrSkip } from './helpers/tools.js'

const SLACK_POINTS = 15

for (const truth of TRUTHS) {
  test(`selects every test that loads a file of ${truth.package}, and few more`, (t) => {
    const project = folder()
    if (!obtainOrSkip(t, truth.package, () => unpackRelease(truth, project.root))) return
    // `repo` would have git ignore the `node_modules` among a package's fixtures.
    project.git('init', '--quiet')
    const { missed, loaded, selected } = score(truth, project.root)
    assert.deepEqual(missed, [])
    assert.ok(selected <= loaded + (truth.slack ?? SLACK_POINTS), `${selected}% selected, ${loaded}% load`)
  })
}
