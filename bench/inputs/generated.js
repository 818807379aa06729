import fs from 'node:fs'
import path from 'node:path'

import { runScript, scratch } from '../measure.js'

/**
 * A Graphify-shaped graph of about `megabytes`, with a question about it and the right answer.
 *
 * @param {{ megabytes: number, indent?: number }} shape
 */
export function generatedGraph(shape) {
  const root = scratch()
  const graph = path.join(root, 'graph.json')
  // On Linux a child's peak memory starts from its parent's, so this process has to stay small.
  const { changed, expected } = runScript('inputs/write-graph.js', { graph, ...shape })
  return { question: { root, graph, changed }, expected, bytes: fs.statSync(graph).size }
}
