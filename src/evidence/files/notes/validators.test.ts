import { describe, expect, test } from 'vitest'
import { inspectBase } from './base.ts'
import { inspectCanvas } from './canvas.ts'
import { readExpression } from './expression.ts'
import { inspectNote } from './note.ts'

const found = ({ flaws }) => flaws.map(({ line, rule }) => `${line} ${rule}`).sort()

describe('a note', () => {
  test.each([
    ['plain text', 'Hello.\n', []],
    ['nothing', '', []],
    ['empty frontmatter', '---\n---\nText', []],
    ['a rule at the top', '---\n\nText', []],
    ['frontmatter that is no YAML', '---\na: 1\ntitle: One: two\n---\n', ['3 yaml']],
    ['a repeated property', '---\na: 1\na: 2\n---\n', ['3 yaml']],
    ['an alias that holds itself', '---\na: &a [*a]\n---\n', ['2 yaml']],
    ['frontmatter that is a list', '---\n- a\n---\n', ['2 frontmatter']],
    ['frontmatter that is not closed', '---\ntitle: One\n\nText', ['1 frontmatter']],
    ['every form of wikilink', '[[A]] [[A|b]] ![[a.png|100]] [[A#B#C]] [[#B]] [[A#^b1]] [[A|b [c] d]]', []],
    ['a wikilink left open', '---\na: 1\n---\nOne\ntwo [[A\nB]]', ['5 wikilink']],
    ['a wikilink inside another', '[[A [[B]]', ['1 wikilink']],
    ['wikilinks to nothing', '[[]]\n[[ |a]]\n[[A#]]', ['1 wikilink', '2 wikilink', '3 wikilink']],
    ['a bad wikilink in a property', '---\nsee:\n  - "[[A]]"\n  - "[[B"\n---\n', ['4 wikilink']],
    ['a wikilink cut by its table', '| a | b |\n|-|-|\n| [[A\\|b]] | c |\n| [[A|b]] |', ['4 wikilink']],
    ['brackets in code', '`[[` and ``a ` [[``\n\n~~~\n[[\n~~~\n\n    [[\n\n> ```sh\n> [[ -f\n> ```', []],
    ['a wikilink after code of two lines', '`a\nb` [[', ['2 wikilink']],
    ['brackets in maths, comments and escapes', '$[[a$ %% [[ %% <!-- [[ --> \\[[ a[b[0]]', []],
    [
      'a comment and maths of several paragraphs',
      '%%\n\n[[\n# A\n%%\n# B\n$$\n[[1],\n\n[2]]\n$$\n\n[[',
      ['13 wikilink'],
    ],
    ['a comment that is never closed', '%%\n\n[[', ['3 wikilink']],
    ['a bad wikilink in a footnote', 'A[^1]\n\n[^1]: [[]]', ['3 wikilink']],
    ['Markdown links in brackets', '[[1]](https://example.com) [[paper](https://example.com)]', []],
    ['an empty section', '# T\n## A\n\n## B\ntext\n## C\n', ['2 empty_section', '6 empty_section']],
    [
      "a template's filler",
      '# A\n<!-- Say why -->\n- \n- [ ]\n\n{{summary}} %% later %%',
      ['1 empty_section'],
    ],
    ['sections of code or a picture', '# A\n```\n# no heading\n```\n# B\n![](b.png)\n# C\n![[c]]', []],
    [
      'a first pass with its sources',
      '---\nstage: first_pass\nsource: x\ncaptured_at: 2026-01-02\n---\n',
      [],
    ],
    [
      'a first pass without',
      '---\nsource: " "\nstage: First-pass\n---\n',
      ['3 source_fields', '3 source_fields'],
    ],
  ])('with %s', (_name, text, expected) => {
    expect(found(inspectNote(text))).toEqual(expected)
  })

  test('gives its links with their lines', () => {
    const text =
      '---\nup: "[[Top]]"\n---\n$5 for [[A#H|a]] or $6\n`[[Code]]` [b](B%20b.md#x)\n[c](https://c.example) ![d](d.png)[^1]\n\n[^1]: Ibid.'
    expect(inspectNote(text).links).toEqual([
      { target: 'Top', anchors: [], line: 2 },
      { target: 'A', anchors: ['H'], line: 4 },
      { target: 'B b.md', anchors: [], line: 5 },
      { target: 'd.png', anchors: [], line: 6 },
    ])
  })
})

describe('a Base', () => {
  const VIEWS = 'views:\n  - type: table\n'

  test.each([
    ['one view', VIEWS, []],
    ["a plugin's view", 'views:\n  - type: timeline\n    zoom: 3', []],
    ['nested filters', `${VIEWS}filters:\n  or:\n    - a > 1\n    - not:\n        - file.hasTag("b")`, []],
    [
      'formulas that use formulas',
      `${VIEWS}    order: [formula.b]\nformulas:\n  a: 1\n  b: formula["a"] * 2`,
      [],
    ],
    ['nothing', '', ['1 shape']],
    ['no YAML', 'views:\n\t- type: table', ['2 yaml']],
    ['no views', 'filters: a', ['1 shape']],
    ['views that are no list', 'a: 1\nviews:\n  type: table', ['3 shape']],
    ['a view without a type', `${VIEWS}  - name: All\n  - table`, ['3 shape', '4 shape']],
    ['filters that are a bare list', `${VIEWS}filters:\n  - a`, ['4 filter']],
    ['two conjunctions', `${VIEWS}    filters:\n      and: [a]\n      or: [b]`, ['4 filter']],
    ['a "!" that YAML takes for a tag', `${VIEWS}filters:\n  and:\n    - !done\n`, ['5 filter']],
    [
      'an unknown formula',
      `${VIEWS}    order: [formula.a]\nfilters: formula.b > 1`,
      ['3 formula', '4 formula'],
    ],
    [
      'a circle of formulas',
      `${VIEWS}formulas:\n  a: formula.b\n  b: formula.a\n  c: formula.a`,
      ['4 formula', '5 formula'],
    ],
  ])('with %s', (_name, text, expected) => {
    expect(found(inspectBase(text))).toEqual(expected)
  })

  test.each([
    ['if(price, price.toFixed(2) + " (net", \'\')', undefined],
    ['!done && (a >= -1 || b != "=") && größe / 2 < c / 3', undefined],
    ['/^[(\\/]\'$/.matches(file.name) && "formula.x" == note.formula.y', undefined],
    ['[1, 2].map(value * 2)[0] == {"a": 1}.a', undefined],
    ['status = "done"', 'has a single "="'],
    ['file.hasTag("a"', 'lacks a closing ")"'],
    ['a[1)', 'has a stray ")"'],
    ['status == "done', 'never closed'],
    ['status == “done”', 'curly quotes'],
    ['a > && b', 'nothing after ">"'],
    ['a +', 'nothing after "+"'],
  ])('with the expression %s', (expression, fault) => {
    const { flaws } = inspectBase(`${VIEWS}filters: ${JSON.stringify(expression)}`)
    expect(flaws.map(({ message }) => message)).toEqual(fault ? [expect.stringContaining(fault)] : [])
  })
})

describe('a Canvas', () => {
  const node = (id, rest = { type: 'group' }) => ({ id, x: 0, y: -5, width: 10, height: 10, ...rest })
  const edge = (id, fromNode, toNode) => ({ id, fromNode, toNode })
  // Each node and edge has a line, and the first node the second.
  const lines = (list) => list.map((entry) => JSON.stringify(entry)).join(',\n')
  const canvas = (nodes, edges = []) => `{"nodes":[\n${lines(nodes)}],"edges":[\n${lines(edges)}]}`
  const TYPES = { text: { text: '' }, file: { file: 'a.md' }, link: { url: 'https://example.com' } }
  const typed = (fieldsOf) => Object.keys(TYPES).map((type) => node(type, { type, ...fieldsOf(type) }))

  test.each([
    ['no lists', '{}', []],
    [
      'every type of node',
      canvas([...typed((type) => TYPES[type]), node('g')], [edge('e', 'g', 'text')]),
      [],
    ],
    ['nothing', '', ['1 json']],
    ['a trailing comma', '{\n"nodes": [],\n}', ['3 json']],
    ['a comment', '{\n// a\n}', ['2 json']],
    ['a list at the top', '[]', ['1 shape']],
    ['nodes without their content', canvas(typed(() => ({}))), ['2 shape', '3 shape', '4 shape']],
    ['an unknown type', canvas([node('a', { type: 'txt' })]), ['2 shape']],
    [
      'a size as text, and none',
      canvas([
        { ...node('a'), width: '10' },
        { ...node('b'), y: undefined },
      ]),
      ['2 shape', '3 shape'],
    ],
    [
      'repeated ids',
      canvas([node('a'), node('a')], [edge('a', 'a', 'a')]),
      ['3 duplicate_id', '4 duplicate_id'],
    ],
    [
      'edges to nowhere',
      canvas([node('a')], [edge('e', 'a', 'b'), edge('f', 'e', 'a')]),
      ['3 loose_edge', '4 loose_edge'],
    ],
  ])('with %s', (_name, text, expected) => {
    expect(found(inspectCanvas(text))).toEqual(expected)
  })
})

test.each([
  ['\\"', 'has a " that is never closed'],
  ['[(/]', 'has nothing after "/"'],
])('an expression of nothing but %s is not read to its end again and again', (unit, fault) => {
  expect(readExpression(unit.repeat(60_000)).fault).toBe(fault)
})
