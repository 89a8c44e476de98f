import { parseManifest } from '../manifest.ts'

/** What a name stands for: the scripts of a package.json, or the rules and variables of a Makefile. */
export type Recipes = Map<string, string>

/** What is in force whichever recipe is run. */
export const ALWAYS = '*'

const MAKE_SETTINGS = /^(\.IGNORE|\.ONESHELL|\.SHELLFLAGS|SHELL|MAKEFLAGS|PATH)$/
const INSTALL_HOOKS = ['preinstall', 'install', 'postinstall', 'prepare']

/** Each script, with those that npm runs before and after it. */
export function readScripts(manifestText: string): Recipes {
  const scripts = parseManifest(manifestText).scripts ?? {}
  const joined = (names: string[]): string => names.flatMap((name) => scripts[name] ?? []).join('\n')
  const recipes: Recipes = new Map([[ALWAYS, joined(INSTALL_HOOKS)]])
  for (const name of Object.keys(scripts)) recipes.set(name, joined([`pre${name}`, name, `post${name}`]))
  return recipes
}

export function readMakefile(text: string): Recipes {
  const recipes: Recipes = new Map()
  const blocks = text
    .replaceAll('\\\n', ' ')
    .replace(/^(#.*)?\n/gm, '')
    .split(/\n(?![\t ])/)
  for (const block of blocks.map((each) => each.trim()).filter(Boolean)) {
    const names = /^(?:export\s)?([^:=\n]+?)(?::|[?+]?=)/.exec(block)?.[1]?.match(/\S+/g) ?? [ALWAYS]
    for (const name of names.map((each) => (MAKE_SETTINGS.test(each) ? ALWAYS : each))) {
      recipes.set(name, `${recipes.get(name) ?? ''}\n${block}`)
    }
  }
  return recipes
}

export function wordsOf(command: string): string[] {
  return (command.match(/[\w@./:*-]+/g) ?? []).map((word) => word.replace(/^\.\/|:$/g, ''))
}

/** The recipes that these commands lead to, directly or through one another. */
export function reachedFrom(commands: string[], recipes: Recipes): Recipes {
  const reached: Recipes = new Map()
  const pending = new Set([ALWAYS, ...commands.flatMap(wordsOf)])
  for (const word of pending) {
    // `run-s test:*` names every script that begins so.
    const names = word.endsWith(':*')
      ? [...recipes.keys()].filter((name) => name.startsWith(word.slice(0, -1)))
      : [word]
    for (const name of names) {
      const text = recipes.get(name)
      if (text === undefined || reached.has(name)) continue
      reached.set(name, text)
      for (const next of wordsOf(text)) pending.add(next)
    }
  }
  return reached
}
