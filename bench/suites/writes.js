import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { DJANGO, repositoryOf } from '../inputs/repositories.js'
import { repeat, runScript, show } from '../measure.js'

const LAYERS = { layers: ['django/utils', 'django/db', 'django/contrib'] }

/** @type {(head: string, part: (at: number) => string) => string} */
const thousandLines = (head, part) => head + Array.from({ length: 250 }, (_, at) => part(at)).join('')
const TESTS = thousandLines(
  "import { expect, test } from 'vitest'\nimport { total } from './cart.js'\n",
  (at) =>
    `test('totals ${at}', () => {\n  const items = [{ price: ${at}, count: 2 }]\n  expect(total(items)).toBe(${at * 2})\n})\n`,
)
const SOURCE = thousandLines(
  'import os\n',
  (at) => `def part_${at}(name):\n    size = len(name) + ${at}\n    return size\n\n`,
)
const PYTHON_TESTS = thousandLines(
  'from django.utils.text import slugify\n',
  (at) => `def test_slug_${at}():\n    title = "Part ${at}"\n    assert slugify(title) == "part-${at}"\n\n`,
)
const FILES = {
  'shop/cart.test.ts': TESTS,
  'tests/test_slugs.py': PYTHON_TESTS,
  'django/utils/parts.py': SOURCE,
}

/** @type {[rule: string, title: string, file: string, content: string, isBlocked: boolean, options?: object][]} */
const WRITES = [
  [
    'forbidPlaceholderTests',
    'a real test',
    'shop/cart.test.ts',
    `${TESTS}test('a', () => expect(total([])).toBe(0))\n`,
    false,
  ],
  [
    'forbidPlaceholderTests',
    'a placeholder',
    'shop/cart.test.ts',
    `${TESTS}test('a', () => expect(1).toBe(1))\n`,
    true,
  ],
  [
    'forbidPlaceholderTests',
    'a test that only calls an import',
    'shop/cart.test.ts',
    `${TESTS}test('a', () => total([]))\n`,
    true,
  ],
  [
    'forbidPlaceholderTests',
    'the same in Python',
    'tests/test_slugs.py',
    `${PYTHON_TESTS}def test_a():\n    slugify("")\n`,
    true,
  ],
  ['enforceLayers', 'no new import', 'django/utils/parts.py', `${SOURCE}LIMIT = 1\n`, false, LAYERS],
  [
    'enforceLayers',
    'an import within the layer',
    'django/utils/parts.py',
    `import django.utils.text\n${SOURCE}`,
    false,
    LAYERS,
  ],
  ['enforceLayers', 'an import upward', 'django/utils/parts.py', `import django.db\n${SOURCE}`, true, LAYERS],
  ['requireSiblingTest', 'an edit', 'django/utils/parts.py', `${SOURCE}LIMIT = 1\n`, false],
  ['requireSiblingTest', 'a new file', 'django/utils/more.py', SOURCE, true],
  ['limitFileLines', 'a new file', 'django/utils/more.py', SOURCE, true],
]

/** @type {import('../measure.js').Suite} */
export function writes({ rounds }) {
  const root = repositoryOf(DJANGO)
  fs.mkdirSync(path.join(root, 'shop'))
  for (const [name, content] of Object.entries({
    ...FILES,
    'shop/cart.ts': 'export const total = () => 0\n',
  })) {
    fs.writeFileSync(path.join(root, name), content)
  }
  return WRITES.map(([rule, title, file, content, isBlocked, options]) => {
    const action = { kind: 'write', path: path.join(root, file), content }
    const ask = () => runScript('probes/rule.js', { rule, options: { root, ...options }, action })
    ask()
    const median = repeat(rounds, () => {
      const { ms, result } = ask()
      assert.match(result.reason ?? 'pass', isBlocked ? /would introduce 1 problem/ : /^pass$/)
      return ms
    })
    return {
      Rule: `\`${rule}\``,
      Write: `${title}, ${isBlocked ? 'blocked' : 'allowed'}`,
      Added: show.time(median((ms) => ms)),
    }
  })
}
