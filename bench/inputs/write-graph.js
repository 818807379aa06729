// Writes a graph with Graphify's records and its proportions on Django: 18 nodes and 43 links a file. Prints two
// files and, from the imports that it chose, everything that depends on them.
import fs from 'node:fs'

import { Dependents } from '../dependents.js'

const NODES_PER_FILE = 18
const LINKS_PER_FILE = 43
const IMPORTS_PER_FILE = 6
const FILES_PER_SERVICE = 2500
const RELATIONS = ['imports_from', 'calls', 'uses', 'inherits']

const { graph, megabytes, indent } = JSON.parse(process.argv[2])

let seed = 0x2545f491
/** A xorshift, so that every run writes the same bytes. @param {number} limit */
function below(limit) {
  seed ^= seed << 13
  seed ^= seed >>> 17
  seed ^= seed << 5
  return (seed >>> 0) % limit
}

/** @param {number} file */
const pathOf = (file) =>
  `services/s${Math.floor(file / FILES_PER_SERVICE)}/lib/topic${file % 61}/unit_${file}.py`
/** @param {number} file */
const idPrefix = (file) => `${pathOf(file).slice(0, -3).replaceAll('/', '_')}_member_`

/** @param {number} file */
function nodesOf(file) {
  const prefix = idPrefix(file)
  return Array.from({ length: NODES_PER_FILE }, (_, member) => ({
    id: prefix + member,
    // Docstrings become labels, and may hold anything.
    label: below(40) === 0 ? 'Returns [{"id": "a"},{"id": "b"}] for C:\\café\n' : `member_${member}()`,
    community: file % 509,
    file_type: 'code',
    source_file: pathOf(file),
    source_location: `L${1 + below(600)}`,
    metadata: below(12) === 0 ? { parameters: [{ id: 'self' }, { id: 'request' }] } : undefined,
  }))
}

/** Earlier files of the same service, the first ones most often. @param {number} file */
function importsOf(file) {
  const place = file % FILES_PER_SERVICE
  return Array.from({ length: IMPORTS_PER_FILE }, () => file - place + below(1 + below(place + 1)))
}

/** @type {(file: number, imports: number[]) => object[]} */
function linksOf(file, imports) {
  const prefix = idPrefix(file)
  return Array.from({ length: LINKS_PER_FILE }, (_, link) => {
    const crosses = link < LINKS_PER_FILE / 2
    return {
      source: prefix + below(NODES_PER_FILE),
      target: (crosses ? idPrefix(imports[link % imports.length]) : prefix) + below(NODES_PER_FILE),
      relation: crosses ? RELATIONS[below(RELATIONS.length)] : 'contains',
      confidence: 'EXTRACTED',
      confidence_score: 1,
      source_file: pathOf(file),
      source_location: `L${1 + below(600)}`,
      weight: 1,
    }
  })
}

/** @param {object[]} records */
const text = (records) => JSON.stringify(records, null, indent).slice(1, -1).trimEnd()

const typical = 4 * FILES_PER_SERVICE + 1000
const files = Math.ceil(
  (megabytes * 1e6) / text([...nodesOf(typical), ...linksOf(typical, [typical])]).length,
)
const dependents = new Dependents()
const out = fs.openSync(graph, 'w')

/** @type {(key: string, recordsOf: (file: number) => object[]) => void} */
function writeList(key, recordsOf) {
  fs.writeFileSync(out, `"${key}":[`)
  for (let file = 0; file < files; file++)
    fs.writeFileSync(out, (file > 0 ? ',' : '') + text(recordsOf(file)))
  fs.writeFileSync(out, '],')
}

fs.writeFileSync(out, '{"directed":false,"multigraph":false,"graph":{},')
writeList('nodes', nodesOf)
writeList('links', (file) => {
  const imports = importsOf(file)
  for (const used of imports) dependents.add(pathOf(file), pathOf(used))
  return linksOf(file, imports)
})
fs.writeFileSync(out, '"hyperedges":[]}')
// Otherwise the disk would still be busy during the first round.
fs.fsyncSync(out)

const changed = [pathOf(1), pathOf(Math.floor(files * 0.9))]
console.log(JSON.stringify({ changed, expected: dependents.of(changed).toSorted() }))
