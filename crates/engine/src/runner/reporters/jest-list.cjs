// `jest --listTests` prints only paths. Its sequencer is given each test with the config of its project.
const { list } = require('./events.cjs')

/** @import { Jest } from './runners.js' */

/** @type {(keyof Jest.Config)[]} */
const LOADED = [
  'setupFiles',
  'setupFilesAfterEnv',
  'globalSetup',
  'globalTeardown',
  'testEnvironment',
  'resolver',
  'snapshotResolver',
  'snapshotSerializers',
]

module.exports = class Sequencer {
  /** @param {{ path: string, context: { config: Jest.Config } }[]} tests */
  sort(tests) {
    const configs = new Set(tests.map(({ context }) => context.config))
    list(
      [...configs].map((config) => ({
        files: tests.filter(({ context }) => context.config === config).map(({ path }) => path),
        setup: [...LOADED.map((key) => config[key]), (config.transform ?? []).map(([, module]) => module)],
      })),
    )
  }
}
