// The README, the docs and the skill file, as data.
import fs from 'node:fs'

import { inCheckout } from './sandbox.js'

const docs = fs.readdirSync(inCheckout('docs')).filter((name) => name.endsWith('.md'))

/** Each page's text, by its path. */
export const PAGES = new Map(
  ['README.md', 'skills/probity-impact/SKILL.md', ...docs.map((name) => `docs/${name}`)].map((page) => [
    page,
    fs.readFileSync(inCheckout(page), 'utf8'),
  ]),
)

const FENCE = /^```(\w+)\n([^]*?)^```$/gm

/** The code blocks in `language` that match `pattern`. There must be one. */
export function examples(language, pattern = /^/) {
  const all = [...PAGES].flatMap(([page, text]) =>
    [...text.matchAll(FENCE)].map(([, kind, code]) => ({ page, kind, code })),
  )
  const found = all.filter(({ kind, code }) => kind === language && pattern.test(code))
  if (found.length === 0) throw new Error(`The manual has no ${language} block that matches ${pattern}`)
  return found
}

/** The code of the first such block. */
export const example = (language, pattern) => examples(language, pattern)[0].code

/** A page without its code blocks. */
export const prose = (page) => PAGES.get(page).replace(FENCE, '')
