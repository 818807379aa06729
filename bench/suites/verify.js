import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { provision } from '../../scripts/tools/index.js'
import { DJANGO, git, repository, repositoryOf, ZOD } from '../inputs/repositories.js'
import { BIN, repeat, show, timeCommand } from '../measure.js'

/** @typedef {{ name: string, path: string, content: string, flagged: string[] }} Case */
/** @typedef {(cwd: string) => { ms: number, files: string[] }} Finder Gives the file of each finding. */

/**
 * Times a program that exits with 1 on a finding, and parses its output.
 *
 * @type {(cwd: string, program: string, ...args: string[]) => { ms: number, json: any }}
 */
function report(cwd, program, ...args) {
  const start = performance.now()
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: Infinity })
  const ms = performance.now() - start
  assert.ok(status === 0 || status === 1, stderr)
  return { ms, json: JSON.parse(stdout) }
}

/** @param {string} root */
function verifyAfresh(root) {
  fs.rmSync(path.join(root, '.probity-impact'), { recursive: true, force: true })
  return report(root, process.execPath, BIN, 'verify', '--json')
}

/** @type {import('../measure.js').Suite} */
export function verify({ rounds }) {
  const root = repositoryOf(DJANGO)
  const expected = verifyAfresh(root).json
  assert.ok(expected.tests > 10_000, 'most of the tests were not read')
  const median = repeat(rounds, () => {
    git(root, 'status')
    const status = timeCommand('git', ['status'], { cwd: root })
    const { ms, json } = verifyAfresh(root)
    assert.deepEqual(json, expected)
    return { status: status.ms, ms }
  })
  return [
    {
      Tests: expected.tests.toLocaleString('en'),
      '`git status`': show.time(median((round) => round.status)),
      '`verify`': show.time(median((round) => round.ms)),
      Ratio: show.ratio(median((round) => round.ms / round.status)),
    },
  ]
}

/** @param {string} cwd */
const tests = (cwd) => git(cwd, 'ls-files', '*.test.*', '*.spec.*', 'case*').trim().split('\n')

/** @type {(found: any[], key: string) => any[]} */
const byRule = (found, key) => found.filter((finding) => finding[key]?.includes('expect-expect'))

/** @returns {Record<string, Finder>} */
function finders() {
  const { folder, bin } = provision('linters')
  const config = path.join(folder, 'eslint.config.mjs')
  fs.writeFileSync(
    config,
    `import parser from '@typescript-eslint/parser'\nimport vitest from '@vitest/eslint-plugin'
    const rules = { 'vitest/expect-expect': 'error' }
    export default [{ files: ['**/*.{js,jsx,mjs,cjs,ts,tsx}'], languageOptions: { parser }, plugins: { vitest }, rules }]`,
  )
  return {
    'probity-impact': (cwd) => {
      const { ms, json } = verifyAfresh(cwd)
      return { ms, files: json.findings.map((/** @type {any} */ finding) => finding.path) }
    },
    oxlint: (cwd) => {
      const flags = '--vitest-plugin -A all -D vitest/expect-expect --format json'.split(' ')
      const { ms, json } = report(cwd, path.join(bin, 'oxlint'), ...flags, ...tests(cwd))
      return { ms, files: byRule(json.diagnostics, 'code').map(({ filename }) => filename) }
    },
    ESLint: (cwd) => {
      const flags = ['--config', config, '--no-inline-config', '--format', 'json']
      const { ms, json } = report(cwd, path.join(bin, 'eslint'), ...flags, ...tests(cwd))
      const each = (/** @type {any} */ file) =>
        byRule(file.messages, 'ruleId').map(() => path.relative(cwd, file.filePath))
      return { ms, files: json.flatMap(each) }
    },
  }
}

/** @type {import('../measure.js').Suite} */
export function expectExpect({ rounds }) {
  const file = new URL('../../fixtures/cases/placeholders.json', import.meta.url)
  const all = /** @type {Case[]} */ (JSON.parse(fs.readFileSync(file, 'utf8')))
  const cases = all.filter((one) => /\.[cm]?[jt]sx?$/.test(one.path))
  const place = (/** @type {Case} */ one) => `case${cases.indexOf(one)}/${one.path}`
  const labelled = repository((root) => {
    for (const one of cases) {
      fs.mkdirSync(path.dirname(path.join(root, place(one))), { recursive: true })
      fs.writeFileSync(path.join(root, place(one)), one.content)
    }
  })
  const zod = repositoryOf(ZOD)
  const tools = Object.entries(finders())
  const median = repeat(rounds, () => tools.map(([, find]) => find(zod)))
  return tools.map(([name, find], at) => {
    const { files } = find(labelled)
    const surplus = cases.map(
      (one) => files.filter((found) => found === place(one)).length - one.flagged.length,
    )
    return {
      Tool: name,
      'Time on zod': show.time(median((round) => round[at].ms)),
      'Findings on zod': String(median((round) => round[at].files.length)),
      'Cases right': `${surplus.filter((number) => number === 0).length} of ${cases.length}`,
      'With too few': String(surplus.filter((number) => number < 0).length),
      'With too many': String(surplus.filter((number) => number > 0).length),
    }
  })
}
