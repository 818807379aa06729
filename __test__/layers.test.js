import assert from 'node:assert/strict'
import { test } from 'node:test'

import { folder, repo } from './helpers/sandbox.js'
import { found, LAYERS, verify } from './helpers/verify.js'

const SETTINGS = 'probity-impact.json'
const PROJECTS = {
  ts: {
    'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./src/*'] } } },
    'src/ui/view.ts': 'export type View = 1',
    'src/app/cart.ts': "import '../domain/b'",
    'src/domain/b.ts': '',
    'src/index.ts': "export * from './shared'",
    'src/shared.ts': "export * from './ui/view'\nexport * from './index'",
    'src/plain.ts': "export * from './domain/b'",
  },
  py: {
    'src/__init__.py': 'from .ui.view import View',
    'src/ui/__init__.py': '',
    'src/ui/view.py': '',
    'src/domain/__init__.py': '',
    'src/domain/b.py': '',
  },
  go: { 'go.mod': 'module shop\n', 'src/ui/a.go': 'package ui', 'src/ui/b.go': 'package ui' },
  rs: {
    'src/lib.rs': 'mod domain;\nmod ui;\npub use domain::Money;\npub use ui::View;',
    'src/ui/mod.rs': '',
    'src/domain/mod.rs': 'mod a;',
  },
}

/** Per language: the text of a file in the lowest layer, and the line of its one finding, if it has one. */
const CASES = {
  ts: [
    ["import '../ui/view'", 1],
    ["import './b'\nimport { x } from '@/app/cart'", 2],
    ["import type { View } from '../ui/view'", 1],
    ["export * from '../ui/view.js'", 1],
    ["const later = () => import('../ui/view')", 1],
    ["const view = require('../ui/view')", 1],
    ["import { View } from '../index'", 1],
    ["import '../plain'"],
    ["// import '../ui/view'\nconst path = '../ui/view.ts'"],
    ["import 'missing/ui/view'\nrequire(name)"],
  ],
  py: [
    ['from src.ui.view import View', 1],
    ['import os\nfrom ..ui import view', 2],
    ['from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from src.ui.view import View', 3],
    ['from src import View', 1],
    ['from src.domain import b\nimport src.domain.b'],
  ],
  go: [
    ['package domain\n\nimport (\n\t"fmt"\n\t"shop/src/ui"\n)', 5],
    ['package domain\nimport "other/src/ui"'],
  ],
  rs: [
    ['use crate::{\n    domain::Money,\n    ui::View as V,\n};', 3],
    ['fn a() { super::super::ui::draw() }', 1],
    ['fn a() { println!("{}", crate::ui::NAME) }', 1],
    ['use crate::View;', 1],
    ['use crate::Money;\nuse super::*;\npub(crate) fn a() {}'],
    ['// crate::ui\nconst A: &str = "crate::ui";\n#[cfg(test)]\nmod tests { use crate::ui; }'],
    ['#[cfg(all(test, unix))]\nmod tests { use crate::ui; }'],
    ['#[cfg(not(test))]\nuse crate::ui;', 2],
  ],
}

for (const [extension, cases] of Object.entries(CASES)) {
  test(`finds the imports into a higher layer in .${extension} files`, () => {
    const path = (at) => `src/domain/case${at}.${extension}`
    const files = Object.fromEntries(cases.map(([text], at) => [path(at), `${text}\n`]))
    const expected = cases.flatMap(([, line], at) => (line ? [`layer-order ${path(at)}:${line}`] : []))
    assert.deepEqual(
      found(folder({ ...PROJECTS[extension], ...files, [SETTINGS]: { layers: LAYERS } })),
      expected,
    )
  })
}

test('names both layers and the way through a barrel', () => {
  const project = folder({
    ...PROJECTS.ts,
    'src/app/a.ts': "import '../index'",
    [SETTINGS]: { layers: LAYERS },
  })
  assert.deepEqual(
    verify(project).findings.map(({ message }) => message),
    ['Layer app imports src/ui/view.ts through src/index.ts, from the higher layer src/ui.'],
  )
})

test('allows the exceptions, and tests', () => {
  const layerExceptions = [
    { from: 'src/domain/legacy.ts', to: 'src/ui' },
    { from: 'src/domain', to: 'src/app', typesOnly: true },
  ]
  const project = folder({
    ...PROJECTS.ts,
    'src/domain/legacy.ts': "import '../ui/view'\nimport '../app/cart'",
    'src/domain/types.ts': "import type { A } from '../app/cart'",
    'src/domain/a.test.ts': "import '../ui/view'",
    [SETTINGS]: { layers: LAYERS, layerExceptions },
  })
  assert.deepEqual(found(project), ['layer-order src/domain/legacy.ts:2'])
})

test('reports source in no layer, and source whose imports cannot be read', () => {
  const settings = { layers: LAYERS, knownLayer: { error: 'src', exclude: 'src/index.ts' } }
  const project = folder({
    ...PROJECTS.ts,
    'src/a.test.ts': '',
    'src/app/broken.ts': 'import {',
    [SETTINGS]: settings,
  })
  assert.deepEqual(found(project), [
    'known-layer src/plain.ts:1',
    'known-layer src/shared.ts:1',
    'unparsed src/app/broken.ts:1',
  ])
})

test('an old import stays old when its target is renamed', () => {
  const project = repo({
    ...PROJECTS.ts,
    'src/domain/a.ts': "import '../ui/view'",
    [SETTINGS]: { layers: LAYERS },
  })
  project.git('mv', 'src/ui/view.ts', 'src/ui/page.ts')
  project.write({ 'src/domain/a.ts': "import '../app/cart'\nimport '../ui/page'" })
  assert.deepEqual(found(project, ['--base', 'HEAD']), ['layer-order src/domain/a.ts:1'])
})
