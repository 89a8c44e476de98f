import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import MarkdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import { ROOT, read, write } from '../support/sandbox.ts'
import { newHelm } from '../support/setup.ts'

const markdown = new MarkdownIt({ html: true })
const parse = (page) => markdown.parse(read(ROOT, page), {})

function filesIn(folder, pattern) {
  return readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name))
}

/** Those that lead to no other site, as paths from the root. */
function linksOf(page) {
  return parse(page)
    .flatMap((token) => token.children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((address) => !/^[a-z]+:/.test(address))
    .map((address) => {
      const [path, anchor] = decodeURIComponent(address).split('#')
      return { page, address, anchor, target: path ? join(dirname(page), path) : page }
    })
}

/** As GitHub makes them from the headings. */
function anchorsOf(page) {
  const tokens = parse(page)
  const slugs = tokens
    .filter((_, index) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => children.map(({ content }) => content).join(''))
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, '')
        .replaceAll(' ', '-'),
    )
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length
    return repeats ? `${slug}-${repeats}` : slug
  })
}

const DOCS = filesIn('docs', /\.md$/)
const PAGES = ['README.md', 'AGENTS.md', ...DOCS]

test('every link leads to a file, and to a heading that it has', () => {
  const anchors = new Map(PAGES.map((page) => [page, anchorsOf(page)]))
  const links = PAGES.flatMap(linksOf)
  const broken = links.filter(({ target, anchor }) =>
    anchor ? !anchors.get(target)?.includes(anchor) : !existsSync(join(ROOT, target)),
  )
  expect(links.length).toBeGreaterThan(PAGES.length)
  expect(broken.map(({ page, address }) => `${page}: ${address}`)).toEqual([])
})

test('the README leads to every page', () => {
  const linked = linksOf('README.md').map(({ target }) => target)
  expect(DOCS.filter((page) => !linked.includes(page))).toEqual([])
})

test('what troubleshooting quotes is in the source', () => {
  const sources = ['bin', 'scripts', 'src']
    .flatMap((folder) => filesIn(folder, /(?<!\.test)\.(m?js|ts)$/))
    .map((file) => read(ROOT, file))
  const isSaid = (quote) => sources.some((source) => quote.split('…').every((part) => source.includes(part)))
  const quotes = read(ROOT, 'docs/troubleshooting.md').match(/(?<=“)[^”]+/g)
  expect(quotes.filter((quote) => !isSaid(quote))).toEqual([])
})

// The commands that install and start Helm are run by test/package/.
test("the README's `helm` commands work as they are written", async () => {
  const helm = newHelm()
  const repo = helm.box.repository('home/code/app', {
    'package.json': '{ "scripts": { "test": "true" } }',
  })
  write(join(repo, 'task.md'), 'Round the totals\n')
  helm.box.program('helm', `exec "${helm.node}" "${helm.entry}" "$@"`)
  await helm.serve()

  const script = parse('README.md')
    .filter(({ type, content }) => type === 'fence' && /^helm /m.test(content))
    .map(({ content }) => content)
    .join('')
  expect(await helm.box.spawn('sh', ['-ec', script], { env: { HELM_URL: helm.url } }).done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/✓ npm test[\s\S]*Round the totals/),
  })
  expect(await helm.waitFor(await helm.get('/items/2'), ({ status }) => status === 'review')).toMatchObject({
    title: 'Round the totals',
    verification: { state: 'passed' },
  })
})
