import { folder } from './sandbox.js'

/** Node-link JSON in Graphify's shape, from `{ file: [the files that it imports] }`. */
export function nodeLink(imports) {
  const files = [...new Set(Object.entries(imports).flat(2))]
  const ids = new Map(files.map((file, index) => [file, `n${index}`]))
  return {
    directed: false,
    nodes: files.map((file) => ({ id: ids.get(file), source_file: file })),
    links: Object.entries(imports).flatMap(([file, used]) =>
      used.map((target) => ({ source: ids.get(file), target: ids.get(target), relation: 'imports' })),
    ),
  }
}

/** A folder with an empty file for each one that `imports` names, their `graph.json`, and `files`. */
export function graphed(imports, files = {}) {
  const graph = nodeLink(imports)
  const sources = Object.fromEntries(graph.nodes.map((node) => [node.source_file, '']))
  return folder({ ...sources, 'graph.json': graph, ...files })
}

/** Opens a sandbox on its graph files alone. */
export const openGraph = (sandbox, options) => sandbox.open({ scan: false, ...options })

export const testPaths = (selection) => selection.tests.map((test) => test.path)
export const warningCodes = (selection) => selection.warnings.map((warning) => warning.code)
