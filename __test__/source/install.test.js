// The route that compiles. It has a folder of its own so that it runs once, and not again on each Node.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'

import { MANAGER_TOOLS, MANAGERS, projectOf } from '../helpers/install.js'
import { folder, inCheckout, repo, succeeded } from '../helpers/sandbox.js'
import { testWith } from '../helpers/tools.js'

const inThisCheckout = (program, ...args) =>
  succeeded(folder().run(program, args, { cwd: inCheckout() })).stdout

/** A repository of this checkout as it stands, committed or not. */
function gitUrl() {
  const copy = folder()
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard']
  // The sandbox hides the user's git settings, which may be what makes this checkout trusted.
  for (const file of inThisCheckout('git', '-c', 'safe.directory=*', ...listing).split('\0')) {
    if (file && fs.existsSync(inCheckout(file))) fs.cpSync(inCheckout(file), copy.path(file))
  }
  return `git+${pathToFileURL(repo({}, copy).root)}`
}

/**
 * Cargo settings that save minutes: the dependencies that the checkout has compiled, and no optimising of our
 * own crates. They are copied, since cargo would write over the checkout's library.
 */
function quickCargoSettings() {
  const metadata = JSON.parse(inThisCheckout('cargo', 'metadata', '--no-deps', '--format-version=1'))
  const [compiled, copy] = [path.join(metadata.build_directory, 'release'), folder()]
  if (fs.existsSync(compiled)) copy.exec('cp', '-Rp', compiled, '.')
  const profile = fs.readFileSync(inCheckout('.cargo/quick-release.toml'), 'utf8')
  return `build.build-dir = ${JSON.stringify(copy.root)}\n${profile}`
}

testWith(
  MANAGER_TOOLS,
  'a git URL installs without Rust, and the first command compiles the addon',
  async (t) => {
    const [url, settings] = [gitUrl(), quickCargoSettings()]
    // All are installed before the first build, or cargo would take the later ones for edited source.
    const projects = Object.entries(MANAGERS).map(([name, manager]) => {
      const project = projectOf(manager).write({ '.cargo/config.toml': settings })
      project.add(url)
      return { name, project }
    })

    for (const { name, project } of projects) {
      await t.test(name, async () => {
        const { code, remedy } = await project.askLibrary()
        assert.equal(code, 'ADDON_MISSING')
        assert.match(remedy, /^Run `npx probity-impact build`/)

        const progress = project.assertSelects({ hasRust: true })
        assert.match(progress, /Compiling it now/)
        assert.equal(
          /Compiling\S* probity-impact v/.test(progress),
          project === projects[0].project,
          progress,
        )

        assert.doesNotMatch(project.assertSelects(), /Compiling/)
        assert.deepEqual(await project.askLibrary(), ['cart.test.js'])
      })
    }
  },
)
