import { isTable } from './table.ts'

/** What only Helm's file has under each of its top-level keys. The first three names are telling enough. */
const TELLING_KEYS: Record<string, string[]> = {
  auto_daemon: [],
  tmux_flags: [],
  ssh_config: [],
  features: ['health', 'vultr', 'dns', 'money'],
  hosts: ['ssh_alias'],
  businesses: ['primary_domain'],
  shortcuts: ['cmd'],
  logs: ['key'],
}

/** Hugo, Cargo, Codex and many more have a config.toml too. */
export function isHelms(document: Record<string, unknown>): boolean {
  const isTelling = ([name, value]: [string, unknown]): boolean => {
    const keys = Object.hasOwn(TELLING_KEYS, name) ? TELLING_KEYS[name] : undefined
    if (!keys?.length) return keys !== undefined
    return [value].flat().some((entry) => isTable(entry) && keys.some((key) => key in entry))
  }
  const entries = Object.entries(document)
  const hasForeignKeys = entries.some(([name]) => !Object.hasOwn(TELLING_KEYS, name))
  // Another tool may well have a feature called `dns`, or logs with a `key`.
  const isWeak = ([name]: [string, unknown]): boolean => ['features', 'shortcuts', 'logs'].includes(name)
  return entries.some((entry) => isTelling(entry) && !(hasForeignKeys && isWeak(entry)))
}

/** The same question for a file that does not parse. */
export function looksLikeHelms(text: string): boolean {
  return /^[ \t]*((auto_daemon|tmux_flags|ssh_alias|primary_domain)\s*=|\[ssh_config\b)/m.test(text)
}
