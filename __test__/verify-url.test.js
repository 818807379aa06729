import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'

import { folder, inCheckout, repo } from './helpers/sandbox.js'
import { found, hollow, lines, REAL, verify } from './helpers/verify.js'

/** An empty folder to work in, and options that keep the clones in another. */
function visit(origin) {
  const home = folder()
  const options = { env: { HOME: home.root, XDG_CACHE_HOME: home.root } }
  return { here: folder(), home, options, url: pathToFileURL(origin.root).href }
}

test('verifies the default branch, a tag, a branch or a commit, and writes nothing here', () => {
  const origin = repo({ 'a.test.js': hollow('first') })
  const first = origin.git('rev-parse', 'HEAD')
  origin.git('tag', '--annotate', '--message', 'One', 'v1')
  origin.git('branch', 'old')
  origin.commit({ 'b.test.js': hollow('second') }).write({ 'c.test.js': hollow('uncommitted') })
  const { here, options, url } = visit(origin)
  const [a, b] = ['placeholder a.test.js:2 first', 'placeholder b.test.js:2 second']

  assert.deepEqual(found(here, [url], options), [a, b])
  for (const ref of ['v1', 'old', first]) assert.deepEqual(found(here, [url, '--ref', ref], options), [a])
  assert.deepEqual(found(here, [url, '--base', 'v1'], options), [b])
  assert.deepEqual(fs.readdirSync(here.root), [])
})

test('follows a branch that moves, and needs no network for a commit that it has', () => {
  const origin = repo({ 'a.test.js': hollow('a') })
  const { here, options, url } = visit(origin)
  const { commit } = verify(here, [url], options)
  origin.commit({ 'a.test.js': REAL })
  assert.deepEqual(found(here, [url], options), [])
  origin.write({ '.git': null })
  assert.deepEqual(found(here, [url, '--ref', commit], options), ['placeholder a.test.js:2 a'])
})

test('several calls can clone at once', async () => {
  const { here, options, url } = visit(repo({ 'a.test.js': REAL }))
  const bin = inCheckout('js/bin.js')
  const calls = [1, 2, 3].map(() => here.start(process.execPath, [bin, 'verify', url], options).ended)
  assert.deepEqual(
    (await Promise.all(calls)).map(({ status }) => status),
    [0, 0, 0],
  )
})

test("takes the repository's checks, but none of its paths, and follows no symlink", () => {
  const outside = folder({ 'secret.test.js': hollow('secret'), 'graph.json': 'not JSON' })
  const settings = {
    maxLines: 2,
    untested: { notice: 'a.js' },
    cache: outside.path('cache'),
    graph: outside.path('graph.json'),
  }
  const origin = repo({ 'a.js': lines(3), 'probity-impact.json': settings })
  origin.symlink('link.test.js', outside.path('secret.test.js')).symlink('test', outside.root)
  origin.symlink('.probity-impact', outside.root).commit()
  const { here, options, url } = visit(origin)

  assert.deepEqual(
    found(here, [url], options).filter((line) => !line.startsWith('untested')),
    ['max-lines a.js:3'],
  )
  assert.deepEqual(fs.readdirSync(outside.root).toSorted(), ['graph.json', 'secret.test.js'])
})

test('refuses what is no repository, no ref or a command', () => {
  const { here, home, options, url } = visit(repo())
  const marker = home.path('ran')
  for (const [args, cause] of [
    [[`${url}/missing`], /git ls-remote/],
    [[url, '--ref', 'nope'], /no such branch or tag/],
    [[url, `--ref=--upload-pack=touch ${marker}`], /no such branch or tag/],
    [[`ext::touch ${marker}`], /not allowed/],
    [['--', '--upload-pack=touch ran;:'], /no git URL/],
  ]) {
    const { status, stderr } = here.cli(['verify', ...args], options)
    assert.equal(status, 2)
    assert.match(stderr, cause)
  }
  assert.equal(fs.existsSync(marker), false)
})
