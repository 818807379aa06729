import assert from 'node:assert/strict'
import { test } from 'node:test'

import { testPaths } from './helpers/graphs.js'
import { fixture, repo } from './helpers/sandbox.js'

for (const { name, why, files, change, mustSelect, mustNotSelect } of JSON.parse(
  fixture('cases/selection.json'),
)) {
  test(name, () => {
    const project = repo(files)
    const cold = testPaths(project.write(change).open({ cache: false }).select())
    assert.deepEqual(
      [...mustSelect, ...mustNotSelect].filter((path) => cold.includes(path)),
      mustSelect,
      why,
    )

    project.git('stash', '--include-untracked')
    assert.deepEqual(testPaths(project.open().select()), [])
    project.git('stash', 'pop')
    assert.deepEqual(testPaths(project.open().select()), cold, 'a warm cache gives the same answer')
  })
}
