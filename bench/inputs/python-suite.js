// A generated pytest project, in which cases enter different sets of functions, as those of a real one do.
import fs from 'node:fs'
import path from 'node:path'

import { repository } from './repositories.js'

const MODULES = 100
const FUNCTIONS = 20
const CASES_PER_FILE = 50
/** A case calls three functions, each of which starts a chain of this many. */
const DEPTH = 30

/** @type {<Item>(length: number, item: (index: number) => Item) => Item[]} */
const times = (length, item) => Array.from({ length }, (_, index) => item(index))

/**
 * Each function calls one in the next module, so there is a chain from each.
 *
 * @param {number} index
 */
function moduleText(index) {
  const next = `m${(index + 1) % MODULES}`
  const functions = times(FUNCTIONS, (at) => {
    const callee = `${next}.f${(at * 7 + index) % FUNCTIONS}`
    return `def f${at}(depth):\n    return depth and 1 + ${callee}(depth - 1)\n`
  })
  return [`from shop import ${next}\n`.repeat(Number(index + 1 < MODULES)), ...functions].join('\n\n')
}

/** @param {number} index */
function testText(index) {
  const modules = [1, 3, 11].map((stride) => `m${(index * stride) % (MODULES - DEPTH)}`)
  const cases = times(CASES_PER_FILE, (at) => {
    const picks = [at, Math.floor(at / 3) + index, Math.floor(at / FUNCTIONS)]
    const calls = modules.map((name, which) => `${name}.f${picks[which] % FUNCTIONS}(${DEPTH - 1})`)
    return `def test_sum_of_three_chains_${at}():\n    assert ${calls.join(' + ')} == ${3 * (DEPTH - 1)}\n`
  })
  return [`from shop import ${modules.join(', ')}\n`, ...cases].join('\n\n')
}

/**
 * A repository with about that many cases.
 *
 * @param {number} cases
 */
export const pythonSuite = (cases) =>
  repository((root) => {
    const files = [
      ['.gitignore', '__pycache__\n'],
      ['pytest.ini', '[pytest]\npythonpath = .\n'],
      ['shop/__init__.py', ''],
      ...times(MODULES, (index) => [`shop/m${index}.py`, moduleText(index)]),
      ...times(Math.ceil(cases / CASES_PER_FILE), (index) => [`tests/test_${index}.py`, testText(index)]),
    ]
    for (const folder of ['shop', 'tests']) fs.mkdirSync(path.join(root, folder))
    for (const [name, text] of files) fs.writeFileSync(path.join(root, name), text)
  })
