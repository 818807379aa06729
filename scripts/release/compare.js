// Usage: node scripts/release/compare.js <folder>. On Debian x64, checks that the two glibc binaries in the
// folder give the same answers on the fixtures. The arm64 one runs under qemu.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import path from 'node:path'

import { binaryName, inPackage } from '../../js/load.js'
import { provision } from '../tools/index.js'

const [folder] = process.argv.slice(2)
if (!folder) throw new Error('Name the folder of the binaries')

/** @type {(platform: string, ...node: string[]) => string[]} */
function answers(platform, program, ...args) {
  const question = [inPackage('scripts/release/answers.js'), path.join(folder, binaryName(platform))]
  const printed = execFileSync(program, [...args, ...question], { encoding: 'utf8', maxBuffer: Infinity })
  return printed.trim().split('\n')
}

const qemu = path.join(provision('qemu').bin, 'qemu-aarch64-static')
const arm = provision('arm64Node')
const expected = answers('linux-x64-gnu', process.execPath)
assert.deepEqual(answers('linux-arm64-gnu', qemu, '-L', arm.folder, path.join(arm.bin, 'node')), expected)
console.log(`Both give the same ${expected.length} answers`)
