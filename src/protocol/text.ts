/** Cuts to at most `limit` UTF-16 units, ellipsis included, without splitting a character. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text
  return `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`
}

/** Marks each character that could hide or reorder the text around it. */
export function revealControls(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD')
}

/** On one line, with one space wherever there was white space. */
export function singleSpaced(text: string): string {
  return text.replace(/\s+/g, ' ').trim()
}

/** The same for a name or a title from outside, in which a control character counts as white space. */
export function plainLine(text: string): string {
  return singleSpaced(text.replace(/\p{Cc}/gu, ' '))
}

export function firstLine(text: string): string {
  return (/\S[^\r\n]*/.exec(text)?.[0] ?? '').trim()
}

export function lastLines(text: string, count: number): string {
  return text.trim().split('\n').slice(-count).join('\n')
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

/** `a, b or c` */
export function listChoices(choices: readonly string[]): string {
  if (choices.length < 2) return choices.join('')
  return `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`
}

/** `a, b and 3 more` */
export function listSome(names: readonly string[], limit = 5): string {
  const shown = names.slice(0, limit).join(', ')
  return names.length > limit ? `${shown} and ${names.length - limit} more` : shown
}

/** `12,345`. Without Intl, whose first use costs a start 20 ms and some megabytes. */
export function formatCount(count: number | bigint): string {
  return String(count).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','))
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB']
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3))
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 59_500) return `${(milliseconds / 1000).toFixed(milliseconds < 9_950 ? 1 : 0)}s`
  const seconds = Math.round(milliseconds / 1000)
  const minutes = Math.floor(seconds / 60)
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`
}

export function formatCost(costUsd: number): string {
  return `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 3 : 2)}`
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7)
}

/** A Markdown code block that no text inside can close. */
export function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1))
  return `${fence}\n${text}\n${fence}`
}

export function inlineCode(text: string): string {
  const run = longestBacktickRun(text)
  const fence = '`'.repeat(run + 1)
  const padding = run > 0 ? ' ' : ''
  return `${fence}${padding}${text.replace(/(?<!\s)\s*\n\s*/g, ' ')}${padding}${fence}`
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0)
}

/** A command as a person can paste it into a shell. */
export function shellLine(argv: readonly string[]): string {
  return argv
    .map((word) => (/^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ')
}

/** In the browser's locale, with the date unless it is today. */
export function formatTime(when: string | Date): string {
  const time = new Date(when)
  const isToday = time.toDateString() === new Date().toDateString()
  const date = isToday ? {} : ({ month: 'short', day: 'numeric' } as const)
  return time.toLocaleString(undefined, { ...date, hour: 'numeric', minute: '2-digit' })
}

export function countCodePoints(text: string): number {
  return [...text].length
}
