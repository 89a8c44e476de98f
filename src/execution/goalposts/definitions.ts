import { isDeepStrictEqual } from 'node:util'
import { inlineCode } from '../../protocol/text.ts'
import { parseManifest } from '../manifest.ts'
import type { Change, Edit } from './change.ts'
import { ALWAYS, type Recipes, reachedFrom, readMakefile, readScripts, wordsOf } from './recipes.ts'
import { isNamedAsTest } from './test-files.ts'

const MAX_SCRIPT_FILES = 20

const MANIFEST = /(^|\/)package\.json$/
const MANIFEST_SETTINGS = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore']
const PACKAGE_RUNNERS = ['npm', 'pnpm', 'yarn', 'bun', 'turbo', 'nx', 'lerna']
/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile']
/** Runners whose tasks Helm does not follow, so that any change to their file counts. */
const TASK_FILES: [runner: string, file: RegExp][] = [
  ['just', /^\.?justfile$/i],
  ['task', /^Taskfile\.ya?ml$/i],
  ['rake', /^Rakefile$/],
  ['nox', /^noxfile\.py$/],
]

/** A word in a program's place, or the first that is no option after an interpreter. */
const EXECUTED =
  /(?:^|[;&|(])[ \t@]*(?:\w+=\S{0,500}\s+)*(?:(?:\.|source|exec|sh|bash|node|tsx|bun|python3?|ruby|perl)\s+(?:-\S+\s+)*)?([\w./-]+)/gm

interface Checks {
  /** The check commands, and every script and rule that they lead to on the base commit. */
  commands: string[]
  words: Set<string>
  programs: Set<string>
}

/** The scripts, rules and files that say what the checks run, and that this change has altered. */
export async function findChangedDefinitions(change: Change, commands: string[]): Promise<string[]> {
  const checks = await follow(change, commands)
  const manifests = await change.edits((path) => MANIFEST.test(path))
  return [
    ...manifests.flatMap((manifest) => changedInManifest(manifest, checks)),
    ...(await changedInMakefile(change, checks)),
    ...change.paths.filter((path) =>
      TASK_FILES.some(([runner, file]) => checks.words.has(runner) && file.test(path)),
    ),
    ...change.paths.filter((path) => checks.programs.has(path) && !isNamedAsTest(path)),
  ]
}

async function follow(change: Change, checkCommands: string[]): Promise<Checks> {
  let scripts: Recipes | undefined
  let rules: Recipes | undefined
  const commands = new Set(checkCommands)
  const programs = new Set<string>()
  let scriptFiles = 0
  // A set's loop also visits what is added during it.
  for (const command of commands) {
    const words = wordsOf(command)
    if (words.some((word) => PACKAGE_RUNNERS.includes(word))) {
      scripts ??= readScripts(await change.before('package.json'))
      for (const text of reachedFrom([command], scripts).values()) commands.add(text)
    }
    if (words.includes('make')) {
      rules ??= readMakefile(await firstMakefile((path) => change.before(path)))
      for (const text of reachedFrom([command], rules).values()) commands.add(text)
    }
    for (const program of programsOf(command).filter((each) => !programs.has(each))) {
      programs.add(program)
      if (!/\/|\.sh$/.test(program) || scriptFiles++ >= MAX_SCRIPT_FILES) continue
      const text = await change.before(program)
      if (program.endsWith('.sh') || /^#!.*sh\b/.test(text)) commands.add(text)
    }
  }
  return { commands: [...commands], words: new Set([...commands].flatMap(wordsOf)), programs }
}

function programsOf(command: string): string[] {
  return [...command.matchAll(EXECUTED)].map(([, program = '']) => program.replace(/^\.\//, ''))
}

async function firstMakefile(read: (path: string) => Promise<string>): Promise<string> {
  return (await Promise.all(MAKEFILES.map(read))).find(Boolean) ?? ''
}

function changedInManifest({ path, oldPath, newPath, before, after }: Edit, checks: Checks): string[] {
  const usesScripts = PACKAGE_RUNNERS.some((runner) => checks.words.has(runner))
  // A workspace package that comes or goes as a whole changes no check that stays.
  if (!usesScripts || (path !== 'package.json' && (oldPath === null || newPath === null))) return []
  const [old, now] = [parseManifest(before), parseManifest(after)]
  const scripts = changedRecipes(checks, readScripts(before), readScripts(after))
  const oldPackages = { ...old.dependencies, ...old.devDependencies }
  const replaced = Object.entries({ ...now.dependencies, ...now.devDependencies }).filter(
    ([name, source]) => checks.words.has(name) && source !== oldPackages[name] && /[:/]/.test(String(source)),
  )
  return [
    ...scripts.map((name) => (name === ALWAYS ? 'the install scripts' : `the script ${inlineCode(name)}`)),
    ...MANIFEST_SETTINGS.filter((key) => !isDeepStrictEqual(old[key], now[key])).map(inlineCode),
    ...replaced.map(([name]) => `the source of ${inlineCode(name)}`),
  ].map((what) => `${what} in ${path}`)
}

async function changedInMakefile(change: Change, checks: Checks): Promise<string[]> {
  if (!checks.words.has('make')) return []
  const included = change.paths.filter((path) => path.endsWith('.mk'))
  const [makefile] = MAKEFILES.filter((path) => change.paths.includes(path))
  if (!makefile) return included
  const before = readMakefile(await firstMakefile((path) => change.before(path)))
  const after = readMakefile(await firstMakefile((path) => change.after(path)))
  const rules = changedRecipes(checks, before, after)
  return [
    ...rules.map((name) => (name === ALWAYS ? makefile : `${inlineCode(name)} in ${makefile}`)),
    ...included,
  ]
}

function changedRecipes({ commands }: Checks, before: Recipes, after: Recipes): string[] {
  const names = new Set([...reachedFrom(commands, before).keys(), ...reachedFrom(commands, after).keys()])
  return [...names].filter((name) => before.get(name) !== after.get(name))
}
