// A package manager may copy one of the project's own packages into node_modules, where edits do not reach it.
import assert from 'node:assert/strict'

import { json, nodeTest } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const APP_TEST = 'app/fee.test.js'
const feeIs = (from, fee) =>
  nodeTest(`import { fee } from '${from}'`, `test('has its fee', () => assert.equal(fee, ${fee}))`)
const version = (fee) => ({
  'lib/src/index.js': `export const fee = ${fee}\n`,
  'lib/own.test.js': feeIs('./src/index.js', fee),
  [APP_TEST]: feeIs('lib', fee),
})
const manifest = (name, more) => ({ name, version: '1.0.0', type: 'module', ...more })
const app = (more) => ({ 'app/package.json': manifest('app', { scripts: { test: 'node --test' }, ...more }) })

const FROM_FOLDER = {
  ...app({ dependencies: { lib: 'file:../lib' } }),
  'lib/package.json': manifest('lib', { main: 'src/index.js', scripts: { test: 'node --test' } }),
}
const INJECTED = {
  ...app({ dependencies: { lib: 'workspace:*' }, dependenciesMeta: { lib: { injected: true } } }),
  'package.json': { private: true },
  'pnpm-workspace.yaml': 'packages: [app, lib]\ndedupeInjectedDeps: false\n',
  'lib/package.json': manifest('lib', {
    main: 'dist/index.js',
    files: ['dist'],
    scripts: { build: 'rm -rf dist && cp -R src dist', test: 'node --test' },
  }),
}
const BERRY = {
  ...FROM_FOLDER,
  'app/.yarnrc.yml': 'nodeLinker: node-modules\nenableImmutableInstalls: false\n',
}

for (const [tools, install, files] of [
  [['classicYarn'], 'cd app && yarn install', FROM_FOLDER],
  [['yarn'], 'cd app && yarn install', BERRY],
  [[], 'cd app && npm install --install-links --no-audit', FROM_FOLDER],
  [['bun'], 'cd app && bun install', FROM_FOLDER],
  [['pnpm10'], 'npm run build --prefix lib && pnpm install', INJECTED],
  [['pnpm'], 'npm run build --prefix lib && pnpm install', INJECTED],
]) {
  testWith(
    tools,
    `a copy by ${tools[0] ?? 'npm'} is refused until it is renewed, and a checkout has its own`,
    () => {
      const project = repo({ '.gitignore': 'dist\n.yarn\n', ...version(5), ...files })
      project.exec('sh', '-c', install)
      assert.equal(json(project.commit(), ['run', '--all']).status, 0)

      // An editor that writes a new file also breaks a hard link.
      project.write({ 'lib/src': null }).write(version(6))
      const proofs = json(project, ['prove']).files
      assert.deepEqual(
        proofs.map(({ verdict, reason }) => `${verdict} ${reason}`),
        ['PROVES assertion', 'PROVES assertion'],
      )

      const { tests } = json(project, ['run', '--force'])
      const refused = tests.filter(({ state }) => state !== 'passed')
      assert.deepEqual(
        refused.map(({ path }) => path),
        [APP_TEST],
      )
      const [, command, place = '.'] = /differs from lib\/.*Run `(.*)`(?: in (.*))?\.$/.exec(
        refused[0].failure.message,
      )
      project.exec('sh', '-c', `cd ${place} && ${command}`)
      assert.equal(json(project, ['run']).status, 0)
    },
  )
}
