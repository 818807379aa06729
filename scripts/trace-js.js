// Usage: node scripts/trace-js.js [package ...]. Remakes files in fixtures/truth/ by running each test file of a
// published package in its own process, under V8's coverage.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

const TRUTH = fileURLToPath(new URL('../fixtures/truth', import.meta.url))
const TIMEOUT_MS = 120_000
const JEST_CONFIG = JSON.stringify({
  testEnvironment: 'jsdom',
  transform: {
    '\\.tsx?$': [
      'babel-jest',
      {
        presets: ['@babel/preset-typescript', '@babel/preset-react'],
        plugins: ['@babel/plugin-transform-modules-commonjs'],
      },
    ],
  },
  moduleNameMapper: { '^@tanstack/query-core$': '<rootDir>/src' },
})

/**
 * @typedef {object} Subject
 * @property {string} version
 * @property {string} runner
 * @property {string} needs What its tests need, beside the package's own dependencies.
 * @property {RegExp} tests
 * @property {RegExp} sources
 * @property {string[]} command Node's arguments before the test file.
 */

/** @type {Record<string, Subject>} */
const SUBJECTS = {
  pino: {
    version: '9.5.0',
    runner: 'tap 16',
    needs:
      'tap@16 execa@5 flush-write-stream@2 import-fresh@3 pino-pretty@11 proxyquire@2 pump@3 semver@7 split2@4 strip-ansi@6 tape@5 through2@4',
    // Not test/pkg, which downloads builds of Node.
    tests: /^test\/((transport|internals)\/)?[^/]+\.test\.js$/,
    sources: /^(lib\/|test\/fixtures\/|test\/helper|[^/]+$)/,
    command: [],
  },
  '@tanstack/query-core': {
    version: '4.36.1',
    runner: 'jest 29',
    needs:
      'jest@29 jest-environment-jsdom@29 @babel/preset-typescript@7 @babel/preset-react@7 @babel/plugin-transform-modules-commonjs@7 @testing-library/react@13 react@18 react-dom@18',
    tests: /^src\/tests\/.+\.test\.tsx$/,
    sources: /^src\//,
    command: ['../node_modules/jest/bin/jest.js', '--config', JEST_CONFIG, '--runInBand', '--runTestsByPath'],
  },
}

/** @param {string} cwd @param {string[]} args */
const npm = (cwd, ...args) => execFileSync('npm', [...args, '--silent'], { cwd, encoding: 'utf8' }).trim()

/**
 * Unpacks the package in `scratch`, with what it needs installed above it.
 *
 * @param {string} name @param {Subject} subject @param {string} scratch
 */
function install(name, { version, needs }, scratch) {
  execFileSync('tar', ['xzf', npm(scratch, 'pack', `${name}@${version}`)], { cwd: scratch })
  const root = path.join(scratch, 'package')
  const { dependencies } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'))
  fs.writeFileSync(path.join(scratch, 'package.json'), JSON.stringify({ dependencies }))
  npm(scratch, 'install', '--ignore-scripts', '--no-audit', ...needs.split(' '))
  return root
}

/**
 * Runs one test file. Gives each file that it, its workers or its children load, and whether any of that file's
 * functions ran.
 *
 * @param {string} root @param {string[]} args
 */
function trace(root, args) {
  const reports = fs.mkdtempSync(path.join(root, '../coverage-'))
  const env = { ...process.env, NODE_V8_COVERAGE: reports }
  const { status } = spawnSync(process.execPath, args, {
    cwd: root,
    env,
    stdio: 'ignore',
    timeout: TIMEOUT_MS,
  })
  /** @type {Map<string, boolean>} */
  const files = new Map()
  for (const report of fs.readdirSync(reports)) {
    /** @type {{ result: import('node:inspector').Profiler.ScriptCoverage[] }} */
    const { result } = JSON.parse(fs.readFileSync(path.join(reports, report), 'utf8'))
    for (const { url, functions } of result.filter((script) => script.url.startsWith('file:'))) {
      const file = path.relative(root, fileURLToPath(url)).replaceAll(path.sep, '/')
      // The first function is the module itself, and the second may be Jest's wrapper around it.
      const own = functions.slice(1).filter(({ functionName }) => functionName !== 'Object.<anonymous>')
      files.set(file, files.get(file) || own.some(({ ranges }) => ranges[0]?.count))
    }
  }
  fs.rmSync(reports, { recursive: true })
  return { files, hasFailed: status !== 0 }
}

/** @param {string} name @param {Subject} subject @param {string} root */
function truthOf(name, subject, root) {
  const listing = fs.readdirSync(root, { recursive: true, encoding: 'utf8' })
  const files = listing.map((file) => file.replaceAll(path.sep, '/')).toSorted()
  const tests = files.filter((file) => subject.tests.test(file))
  const traces = tests.map((test) => trace(root, [...subject.command, test]))
  /** @param {(trace: Map<string, boolean>) => unknown} holds */
  const where = (holds) => traces.flatMap((found, index) => (holds(found.files) ? [index] : []))
  const sources = files
    .filter((file) => subject.sources.test(file) && !tests.includes(file))
    .map((file) => ({
      file,
      loaded: where((found) => found.has(file)),
      executed: where((found) => found.get(file)),
    }))
    .filter(({ loaded }) => loaded.length > 0)
  return {
    package: name,
    version: subject.version,
    registry: 'npm',
    runner: subject.runner,
    method:
      'one process per test file; NODE_V8_COVERAGE incl. child processes and workers; executed includes functions run at import',
    tests,
    // Their traces may be short.
    failed: traces.flatMap(({ hasFailed }, index) => (hasFailed ? [index] : [])),
    sources: Object.fromEntries(sources.map(({ file, ...indexes }) => [file, indexes])),
  }
}

const wanted = process.argv.slice(2)
for (const [name, subject] of Object.entries(SUBJECTS)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'trace-')))
  try {
    const text = JSON.stringify(truthOf(name, subject, install(name, subject, scratch)), null, 1)
    const compact = text.replaceAll(/\[[\d,\s]+\]/g, (indexes) => indexes.replaceAll(/\s/g, ''))
    fs.writeFileSync(path.join(TRUTH, `${path.posix.basename(name)}.json`), `${compact}\n`)
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
}
