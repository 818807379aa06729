// Large lockfiles in each format, with about as many bytes and links for each package as real ones have. Package n
// needs packages 4n + 1 to 4n + 4, and most also need the last two. The project imports those of package 0.
import { createHash } from 'node:crypto'

const DIRECT = [1, 2, 3, 4]

/** @typedef {{ name: string, version: string, needs: Package[] }} Package */

/** @type {(text: string, encoding?: 'base64' | 'hex') => string} */
const checksum = (text, encoding = 'base64') => createHash('sha512').update(text).digest(encoding)
/** @type {(it: Package) => string} */
const integrity = (it) => `sha512-${checksum(it.name + it.version)}`
/** @type {(it: Package) => string} */
const tarball = (it) => `https://example.test/${it.name}/-/${it.name}-${it.version}.tgz`
/** @type {(packages: Package[]) => Record<string, string>} */
const ranges = (packages) => Object.fromEntries(packages.map((it) => [it.name, '^1.0.0']))
/** @type {<T>(items: T[], line: (item: T) => string) => string} */
const each = (items, line) => items.map(line).join('')
/** @type {(heading: string, it: Package, line: (need: Package) => string) => string} */
const needsOf = (heading, it, line) => (it.needs.length > 0 ? heading + each(it.needs, line) : '')

/** @type {Record<string, (all: Package[], direct: Package[]) => string>} */
export const LOCKFILES = {
  'package-lock.json': (all, direct) => {
    const entries = all.map((it) => [
      `node_modules/${it.name}`,
      {
        version: it.version,
        resolved: tarball(it),
        integrity: integrity(it),
        dev: true,
        license: 'MIT',
        engines: { node: '>=18' },
        funding: { url: `https://example.test/sponsors/${it.name}` },
        dependencies: ranges(it.needs),
      },
    ])
    const packages = { '': { dependencies: ranges(direct) }, ...Object.fromEntries(entries) }
    return JSON.stringify({ lockfileVersion: 3, packages }, null, 2)
  },
  'pnpm-lock.yaml': (all, direct) =>
    "lockfileVersion: '9.0'\n\nimporters:\n\n  .:\n    dependencies:\n" +
    each(direct, (it) => `      ${it.name}:\n        specifier: ^1.0.0\n        version: ${it.version}\n`) +
    '\npackages:\n' +
    each(
      all,
      (it) =>
        `\n  ${it.name}@${it.version}:\n    resolution: {integrity: ${integrity(it)}}\n    engines: {node: '>=18'}\n`,
    ) +
    '\nsnapshots:\n' +
    each(
      all,
      (it) =>
        `\n  ${it.name}@${it.version}:${needsOf('\n    dependencies:', it, (need) => `\n      ${need.name}: ${need.version}`) || ' {}'}\n`,
    ),
  'yarn.lock': (all) =>
    each(all, (it) => {
      const needs = needsOf('  dependencies:\n', it, (need) => `    ${need.name} "^1.0.0"\n`)
      return `\n${it.name}@^1.0.0:\n  version "${it.version}"\n  resolved "${tarball(it)}"\n  integrity ${integrity(it)}\n${needs}`
    }),
  'uv.lock': (all) =>
    'version = 1\n' +
    each(all, (it) => {
      const needs = needsOf('dependencies = [\n', it, (need) => `    { name = "${need.name}" },\n`)
      const wheels = each([...Array(20).keys()], (number) => {
        const hash = checksum(it.name + it.version + number, 'hex').slice(0, 64)
        return `    { url = "https://example.test/${hash}/${it.name}-${it.version}-${number}.whl", hash = "sha256:${hash}", size = 10000 },\n`
      })
      const source = 'source = { registry = "https://example.test" }'
      return `\n[[package]]\nname = "${it.name}"\nversion = "${it.version}"\n${source}\n${needs && `${needs}]\n`}wheels = [\n${wheels}]\n`
    }),
}

/**
 * A project whose lockfile `name` has at least `bytes`. `bump` gives that file with a new version of a package
 * that only the test `importer` leads to.
 *
 * @param {string} name
 * @param {number} bytes
 */
export function lockfileOf(name, bytes) {
  /** @type {(count: number, patch: number) => string} */
  const write = (count, patch) => {
    /** @type {Package[]} */
    const all = Array.from({ length: count }, (_, n) => ({
      name: `package${n}`,
      version: '1.0.0',
      needs: [],
    }))
    all.forEach((it, n) => it.needs.push(...all.slice(4 * n + 1, 4 * n + 5)))
    for (const it of all.slice(count >> 3, -2)) it.needs.push(...all.slice(-2))
    all[1].needs[0].needs[0].version = `1.0.${patch}`
    return LOCKFILES[name](all.slice(1), all[0].needs)
  }
  const count = Math.ceil((1020 * bytes) / write(1000, 0).length)
  const isPython = name === 'uv.lock'
  const everyTest = DIRECT.map((n) => (isPython ? `test_${n}.py` : `${n}.test.js`))
  const tests = DIRECT.map((n) =>
    isPython ? `import package${n}\ndef test_it(): ...` : `import 'package${n}'`,
  )
  const names = DIRECT.map((n) => `package${n}`)
  /** @type {Record<string, string>} */
  const files = {
    [name]: write(count, 0),
    ...Object.fromEntries(everyTest.map((test, at) => [test, tests[at]])),
  }
  if (isPython) files['pyproject.toml'] = `[project]\nname = "app"\ndependencies = ${JSON.stringify(names)}`
  else
    files['package.json'] = JSON.stringify({
      dependencies: Object.fromEntries(names.map((it) => [it, '^1.0.0'])),
    })
  return {
    files,
    bump: (/** @type {number} */ patch) => write(count, patch),
    importer: everyTest[0],
    everyTest,
  }
}
