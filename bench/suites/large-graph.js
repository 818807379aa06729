import { generatedGraph } from '../inputs/generated.js'
import { coldAndWarm, probe, repeat, show } from '../measure.js'

/** Node cannot hold a string of more than 537 MB, so its side of the comparison ends near here. */
const MEGABYTES = 450
const LAYOUTS = { 'one line': 0, indented: 2 }

/** @type {import('../measure.js').Suite} */
export const largeGraph = ({ rounds, scale }) =>
  Object.entries(LAYOUTS).flatMap(([layout, indent]) => {
    const { question, expected, bytes } = generatedGraph({ megabytes: MEGABYTES * scale, indent })
    const median = repeat(rounds, () => ({
      peer: probe('json-parse', question, expected),
      ...coldAndWarm(question, expected),
    }))
    const snapshot = median((round) => round.snapshot)
    return /** @type {const} */ (['peer', 'cold', 'warm']).map((call) => ({
      Graph: `${show.size(bytes)}, ${layout}`,
      Call: call === 'peer' ? '`JSON.parse`' : call,
      Time: show.time(median((round) => round[call].ms)),
      Faster: show.ratio(median((round) => round.peer.ms / round[call].ms)),
      'Peak memory': show.size(median((round) => round[call].bytes)),
      Less: show.ratio(median((round) => round.peer.bytes / round[call].bytes)),
      Snapshot: call === 'peer' ? '' : `${show.size(snapshot)} (${show.share(snapshot / bytes)})`,
    }))
  })
