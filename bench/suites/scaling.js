import fs from 'node:fs'

import { generatedGraph } from '../inputs/generated.js'
import { coldAndWarm, repeat, show } from '../measure.js'

const MEGABYTES = [500, 1500, 5000]

/** @type {import('../measure.js').Suite} */
export const scaling = ({ rounds, scale }) =>
  MEGABYTES.map((megabytes) => {
    const { question, expected, bytes } = generatedGraph({ megabytes: megabytes * scale })
    const median = repeat(rounds, () => coldAndWarm(question, expected))
    fs.rmSync(question.graph)
    const [ms, peak] = [median(({ cold }) => cold.ms), median(({ cold }) => cold.bytes)]
    return {
      Graph: show.size(bytes),
      Cold: show.time(ms),
      'Time per GB': show.time((ms * 1e9) / bytes),
      'Peak memory': show.size(peak),
      'Memory per GB': show.size((peak * 1e9) / bytes),
      Warm: show.time(median(({ warm }) => warm.ms)),
      Snapshot: show.size(median(({ snapshot }) => snapshot)),
    }
  })
