// The routes that need no Rust, through real package managers. `source/` has the one that does.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { binaryName, hostPlatform } from '../js/load.js'
import { PLATFORMS } from '../scripts/release/platforms.js'
import { ADDON, INSTALLED, MANAGER_TOOLS, MANAGERS, packedTarball, projectOf } from './helpers/install.js'
import { startRegistry } from './helpers/registry.js'
import { folder, inCheckout, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const { version } = JSON.parse(fs.readFileSync(inCheckout('package.json'), 'utf8'))
const OWN_PACKAGE = `probity-impact-${hostPlatform()}`
const OUTSIDE_A_WORKFLOW = { GITHUB_SERVER_URL: '', GITHUB_REPOSITORY: '', GITHUB_REF_TYPE: '' }

/** A file for each platform, which holds only its name. */
const binaries = () => folder(Object.fromEntries(PLATFORMS.map((name) => [binaryName(name), name])))

const release = (sandbox, script, args, env) =>
  sandbox.run(process.execPath, [inCheckout('scripts/release', script), ...args], { env })

const stage = (sandbox, env) =>
  release(sandbox, 'stage.js', ['.', 'staged'], { ...OUTSIDE_A_WORKFLOW, ...env })

const installedBinaries = (project) =>
  project.exec('find', 'node_modules', '-name', '*.node').split('\n').filter(Boolean)

let tarball
for (const [name, manager] of Object.entries(MANAGERS)) {
  testWith(manager.tools, `${name} installs the tarball`, async () => {
    const project = projectOf(manager)
    project.add((tarball ??= packedTarball()))
    project.assertSelects()
    assert.deepEqual(await project.askLibrary(), ['cart.test.js'])
  })
}

testWith(['verdaccio', ...MANAGER_TOOLS], 'a release, published to a registry', async (t) => {
  const { url, npmrc } = await startRegistry(t)
  const built = binaries().write({ [ADDON]: fs.readFileSync(inCheckout(ADDON)), npmrc })
  const there = { npm_config_userconfig: built.path('npmrc'), npm_config_registry: url }
  succeeded(stage(built))
  succeeded(release(built, 'publish.js', ['staged'], there))

  const consumer = (manager) => projectOf(manager, there).write({ '.npmrc': npmrc })

  for (const [name, manager] of Object.entries(MANAGERS)) {
    await t.test(`${name} installs one binary, and again from a frozen lockfile`, async () => {
      const project = consumer(manager)
      project.add('probity-impact')
      project.assertSelects()
      // The lockfile must serve a colleague on any other platform.
      const lockfile = project.read(manager.lockfile)
      assert.deepEqual(
        PLATFORMS.filter((platform) => lockfile.includes(`probity-impact-${platform}`)),
        PLATFORMS,
      )

      project.reinstallFrozen()
      project.assertSelects()
      assert.deepEqual(await project.askLibrary(), ['cart.test.js'])
      assert.match(installedBinaries(project).join(), new RegExp(`^[^,]*/${OWN_PACKAGE}/${ADDON}$`))
    })
  }

  await t.test('an install for another machine says so', async () => {
    const project = consumer(MANAGERS.npm)
    project.add('probity-impact', '--os=win32', '--cpu=x64')
    const { code, message } = await project.askLibrary()
    assert.equal(code, 'ADDON_MISSING')
    assert.ok(
      message.includes(`${OWN_PACKAGE} is not installed, only probity-impact-win32-x64-msvc`),
      message,
    )
    assert.ok(fs.existsSync(project.path(INSTALLED, 'Cargo.lock')), 'the source is there to build from')
  })

  await t.test('publishing again passes over what is there', () => {
    const { stdout } = succeeded(release(built, 'publish.js', ['staged'], there))
    assert.equal(stdout.match(/published already/g).length, PLATFORMS.length + 1)
  })
})

test('staged packages share one version, and name a repository only in a workflow', () => {
  const workflow = { GITHUB_SERVER_URL: 'https://example.invalid', GITHUB_REPOSITORY: 'owner/name' }
  const named = { type: 'git', url: 'git+https://example.invalid/owner/name.git' }
  for (const [env, repository] of [[{}], [workflow, named]]) {
    const built = binaries()
    succeeded(stage(built, { ...env, GITHUB_REF_TYPE: 'tag', GITHUB_REF_NAME: `v${version}` }))
    for (const name of [...PLATFORMS, 'main']) {
      const manifest = JSON.parse(built.read(`staged/${name}/package.json`))
      assert.deepEqual(
        [manifest.version, manifest.repository, manifest.scripts],
        [version, repository, undefined],
      )
    }
  }
})

test('staging refuses a tag of another version, and a missing binary', () => {
  const mistagged = stage(binaries(), { GITHUB_REF_TYPE: 'tag', GITHUB_REF_NAME: 'v0.0.0' })
  const incomplete = stage(binaries().write({ [binaryName('darwin-x64')]: null }))
  assert.deepEqual([mistagged.status, incomplete.status], [1, 1])
  assert.match(mistagged.stderr, /The tag is v0\.0\.0/)
  assert.match(incomplete.stderr, /lacks probity-impact\.darwin-x64\.node/)
})

test('the release workflow builds every platform', () => {
  const workflow = fs.readFileSync(inCheckout('.github/workflows/release.yml'), 'utf8')
  assert.deepEqual(workflow.match(/(?<=\{ platform: )[\w-]+/g).toSorted(), PLATFORMS)
})
