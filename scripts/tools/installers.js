// One recipe per registry: how to put pinned packages into an empty folder.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

const WINDOWS = process.platform === 'win32'

/**
 * @typedef {object} Recipe
 * @property {string[]} packages Each with its exact version.
 * @property {string} bin Where the programs end up, relative to the folder.
 * @property {(folder: string) => void} install Throws if the packages cannot be had.
 */

/** @type {(...packages: string[]) => Recipe} */
export const npm = (...packages) => ({
  packages,
  bin: 'node_modules/.bin',
  install(folder) {
    fs.writeFileSync(path.join(folder, 'package.json'), '{ "private": true }\n')
    run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--save-exact', ...packages)
  },
})

/**
 * A virtualenv.
 *
 * @type {(...packages: string[]) => Recipe}
 */
export const pip = (...packages) => ({
  packages,
  bin: WINDOWS ? 'Scripts' : 'bin',
  install(folder) {
    run(folder, WINDOWS ? 'python' : 'python3', '-m', 'venv', '.')
    run(folder, path.join(folder, this.bin, 'python'), '-m', 'pip', 'install', ...packages)
  },
})

/**
 * From conda-forge, for toolchains such as Go and Ruby. Needs `micromamba`.
 *
 * @type {(...packages: string[]) => Recipe}
 */
export const conda = (...packages) => ({
  packages,
  bin: 'env/bin',
  install(folder) {
    const channel = ['--override-channels', '--channel', 'conda-forge']
    run(
      folder,
      'micromamba',
      'create',
      '--yes',
      '--prefix',
      path.join(folder, 'env'),
      ...channel,
      ...packages,
    )
  },
})

/**
 * One version of Python from conda-forge, with packages from PyPI.
 *
 * @type {(version: string, ...packages: string[]) => Recipe}
 */
export function python(version, ...packages) {
  const interpreter = conda(`python=${version}`, 'pip')
  return {
    packages: [`python=${version}`, ...packages],
    bin: interpreter.bin,
    install(folder) {
      interpreter.install(folder)
      run(folder, path.join(folder, this.bin, 'python'), '-m', 'pip', 'install', ...packages)
    },
  }
}

/**
 * Debian's packages, unpacked without their dependencies, in the versions of the machine's release.
 *
 * @type {(...packages: string[]) => Recipe}
 */
export const debian = (...packages) => ({
  packages,
  bin: 'usr/bin',
  install: (folder) => unpackDebian(folder, [], ['download', ...packages]),
})

/**
 * Debian's arm64 packages with all their dependencies: a root folder for qemu.
 *
 * @type {(...packages: string[]) => Recipe}
 */
export const debianArm64 = (...packages) => ({
  packages,
  bin: 'usr/bin',
  install(folder) {
    const emptyMachine = [
      'APT::Architecture=arm64',
      'APT::Architectures=arm64',
      'Dir::State::status=/dev/null',
    ]
    const download = ['install', '--yes', '--download-only', '--no-install-recommends', ...packages]
    unpackDebian(folder, [...emptyMachine, `Dir::Cache::Archives=${folder}`], download)
  },
})

/** @type {(folder: string, settings: string[], download: string[]) => void} */
function unpackDebian(folder, settings, download) {
  // Package lists of its own need no root, and a fresh machine has none.
  const own = [`Dir::State::Lists=${folder}/lists`, `Dir::Cache=${folder}/lists`, ...settings]
  const options = own.flatMap((setting) => ['-o', setting])
  fs.mkdirSync(path.join(folder, 'lists/partial'), { recursive: true })
  run(folder, 'apt-get', ...options, 'update')
  run(folder, 'apt-get', ...options, ...download)
  fs.rmSync(path.join(folder, 'lists'), { recursive: true })
  const archives = fs.readdirSync(folder).filter((file) => file.endsWith('.deb'))
  for (const archive of archives) run(folder, 'dpkg-deb', '--extract', archive, '.')
}

/** @type {(cwd: string, program: string, ...args: string[]) => void} */
function run(cwd, program, ...args) {
  // On Windows npm is a `.cmd` file, which only a shell starts.
  execFileSync(program, args, {
    cwd,
    stdio: 'pipe',
    maxBuffer: Infinity,
    shell: WINDOWS && program === 'npm',
  })
}
