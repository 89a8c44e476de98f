export function code(text: string): string {
  return `\`${text}\``
}

/** Keeps `<name>` and `*` from being read as markup, outside code spans. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|[<*]/g, (match) => (match.length === 1 ? `\\${match}` : match))
}

/** Columns are not padded, so that a change to one row is one line of a diff. */
export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replace(/\s+/g, ' ')).join(' | ')} |`
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n')
}

export function page(title: string, source: string, blocks: string[]): string {
  const notice = `<!-- \`npm run docs\` writes this file from ${source}. Edit that instead. -->`
  return `${[notice, `# ${title}`, ...blocks.filter(Boolean)].join('\n\n')}\n`
}
