// What a rule would do without the addon: JSON.parse, two Maps and a walk.
import fs from 'node:fs'

import { Dependents } from '../dependents.js'
import { report } from './report.js'

const PROSE = new Set(['rationale_for', 'cites', 'semantically_similar_to', 'conceptually_related_to'])

await report(async ({ graph, changed }) => {
  const { nodes, links } = JSON.parse(fs.readFileSync(graph, 'utf8'))
  const fileOf = new Map()
  for (const node of nodes) fileOf.set(node.id, node.source_file)
  const dependents = new Dependents()
  for (const link of links) {
    const [user, used] = [fileOf.get(link.source), fileOf.get(link.target)]
    if (!user || !used || user === used || link.type_only || PROSE.has(link.relation)) continue
    dependents.add(user, used)
    if (link.reverse_import) dependents.add(used, user)
  }
  return dependents.of(changed)
})
