import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { provision } from '../../scripts/tools/index.js'
import { djangoWithGraph } from '../inputs/django.js'
import { coldAndWarm, probe, repeat, runScript, show, timeCommand } from '../measure.js'

const CHANGED = 'django/utils/text.py'
const CALLS = { graphify: '`graphify affected`', parse: '`JSON.parse`', cold: 'cold', warm: 'warm' }

/** @type {import('../measure.js').Suite} */
export function django({ rounds }) {
  const root = djangoWithGraph()
  const question = { root, graph: path.join(root, 'graphify-out/graph.json'), changed: [CHANGED] }
  const expected = runScript('probes/json-parse.js', question).answer
  const median = repeat(rounds, () => ({
    graphify: graphifyAffected(root, expected),
    parse: probe('json-parse', question, expected),
    ...coldAndWarm(question, expected),
  }))
  return /** @type {(keyof typeof CALLS)[]} */ (Object.keys(CALLS)).map((call) => ({
    Graph: show.size(fs.statSync(question.graph).size),
    Call: CALLS[call],
    'Whole process': show.time(median((round) => round[call].wallMs)),
    Faster: show.ratio(median((round) => round.graphify.wallMs / round[call].wallMs)),
    "Without Node's start": call === 'graphify' ? '' : show.time(median((round) => round[call].ms)),
  }))
}

/**
 * Graphify walks two hops between symbols, so its tests must be among those of the whole walk between files.
 * Its other files need not be: it also steps from an override to the base class's callers.
 *
 * @param {string} cwd
 * @param {string[]} expected
 */
function graphifyAffected(cwd, expected) {
  const graphify = path.join(provision('graphify').bin, 'graphify')
  const { ms, stdout } = timeCommand(graphify, ['affected', CHANGED], { cwd })
  const files = Array.from(stdout.matchAll(/^- .* (tests\/\S+):L\d+$/gm), ([, file]) => file)
  const missed = files.filter((file) => !expected.includes(file))
  assert.ok(files.length > 0, stdout)
  assert.deepEqual(missed, [], 'Graphify reaches tests that the walk does not')
  return { wallMs: ms }
}
