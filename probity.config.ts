// The rules that hold agents to evidence in this repository. They need the addon: run `npm run build` first.
import { defineConfig, forbidCommandPattern } from '@nizos/probity'
import {
  enforceLayers,
  forbidPlaceholderTests,
  limitFileLines,
  requireFailFirst,
  requireImpactedTests,
} from 'probity-impact'

export default defineConfig({
  rules: [
    // These three take their layers and limits from probity-impact.json, as `verify` does in CI.
    forbidPlaceholderTests(),
    enforceLayers(),
    limitFileLines(),
    requireImpactedTests({ before: ['commit', 'push'] }),
    requireFailFirst(),
    forbidCommandPattern({ match: /\b(npm|pnpm) publish\b/, reason: 'Releases are published from a tag.' }),
  ],
})
