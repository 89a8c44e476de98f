import type ts from 'typescript'
import { Stop } from '../../bootstrap/shell.mjs'
import { docLinesOf } from './source.ts'

/**
 * The first sentence of a route's doc comment is its summary, and the rest its description. A statement that adds
 * several routes has a line for each, `- key: Text.`, where the key is the method or the end of the path.
 */
export function summarise(
  statement: ts.Node,
  route: { method: string; path: string },
  addsSeveral: boolean,
): { summary: string; description?: string | undefined } {
  const lines = docLinesOf(statement).filter((line) => !line.startsWith('@'))
  const text = addsSeveral ? lineFor(route, lines) : lines.join(' ')
  if (!text) {
    const example = addsSeveral
      ? `a line such as "- ${route.path.split('/').at(-1)}: Do this."`
      : '/** Do this. */'
    throw new Stop(`It has no summary. Write a doc comment above it: ${example}`)
  }
  const [, summary = '', description] = /^(.*?)\.?(?:(?<=\.) (.*))?$/.exec(text) ?? []
  return { summary, description }
}

function lineFor({ method, path }: { method: string; path: string }, lines: string[]): string | undefined {
  const entries = lines.map((line) => /^- (\S+): (.+)/.exec(line) ?? [])
  const fitting = entries.filter(([, key]) => key === method || path.endsWith(`/${key}`))
  return fitting.sort(([, a = ''], [, b = '']) => b.length - a.length)[0]?.[2]
}
