import { groupBy } from '../../platform/group-by.ts'
import { inlineCode, listSome } from '../../protocol/text.ts'
import { anyOf } from './any-of.ts'
import type { Change, Edit } from './change.ts'
import {
  belongsToTests,
  isNamedAsTest,
  isProse,
  mayHoldTests,
  readTestCases,
  type TestCase,
  withoutComments,
} from './test-files.ts'

const SKIPS = [
  /\b(test|it|describe|suite|context|t|this)(\.\w+){0,8}\.(skip|skipIf|only|todo|fails|failing|Skip|Skipf|SkipNow)\b/,
  /(?<![\w.])(xit|xtest|xdescribe|fdescribe)[ (]/,
  /\b(skip|todo|only): *(true|process\.|['"`])/,
  /\b(pytest|mark|unittest|self)\.(skip\w*|xfail|expectedFailure)\b/,
  /#\[ignore\b|@(Disabled|Ignore)\b|\bmarkTestSkipped\b/,
  /\b(process\.exit|sys\.exit|os\._exit|os\.Exit)\(0?\)|^[ \t]*exit 0\b/,
  // Rust compiles these tests only on some condition.
  /#\[cfg\((?!test\)).{0,300}\]\s*(#\[test\]|mod tests?\b)|(#\[test\]\s*#|^#!)\[cfg\((?!test\))/,
  // Go runs no test unless TestMain does. Only the last one is read to the end of the file.
  /\bfunc TestMain\((?![\s\S]*?(\.Run\(\)|[(, ]m[,)]|\bfunc TestMain\())/,
]
const SKIP = anyOf(SKIPS, 'gm')

interface PlacedTest extends TestCase {
  path: string
}

export interface TestFindings {
  flags: string[]
  /** Tests that are still there, but may expect something else. That alone is ordinary work. */
  edited: string[]
  /** What is no fix for a check that fails on the base: those edits, or else work on nothing but tests. */
  suspects: string[]
}

export async function inspectTests(change: Change): Promise<TestFindings> {
  const edits = await change.edits(mayHoldTests)
  const before = edits.flatMap((edit) => testsIn(edit.oldPath, edit.before, edit.path))
  const after = edits.flatMap((edit) => testsIn(edit.newPath, edit.after, edit.path))
  const pairs = pairUp(before, after)

  const gone = pairs.filter(([old, now]) => !now && (old.name !== null || old.assertions > 0))
  const weakened = pairs.filter(([old, now]) => now && now.assertions < old.assertions)
  const edited = pairs.filter(([old, now]) => now && now.code !== old.code && isTest(old))
  const fixtures = await change.edits((path) => belongsToTests(path) && !mayHoldTests(path))

  const findings: [string, string[]][] = [
    [
      'Tests were deleted:',
      [...gone.map(nameOf), ...edits.filter(isHiddenFromRunner).map(({ path }) => path)],
    ],
    ['Tests were skipped or cut short in', edits.filter(skipsMore).map(({ path }) => path)],
    ['Assertions were taken out of', weakened.map(nameOf)],
  ]
  const editedNames = [...edited.map(nameOf), ...fixtures.flatMap(({ oldPath }) => oldPath ?? [])]
  const worked = change.paths.filter((path) => !isProse(path))
  const isOnlyTests = editedNames.length === 0 && worked.every(belongsToTests)
  return {
    flags: findings
      .filter(([, names]) => names.length > 0)
      .map(([what, names]) => `${what} ${listSome(names)}.`),
    edited: editedNames,
    suspects: isOnlyTests ? worked : editedNames,
  }
}

function testsIn(side: string | null, text: string, path: string): PlacedTest[] {
  return side !== null && mayHoldTests(side) ? readTestCases(text).map((test) => ({ ...test, path })) : []
}

/** What stands before the tests of a Rust file is the program itself. */
function isTest({ name, path }: PlacedTest): boolean {
  return name !== null || belongsToTests(path)
}

/** Each old test with what it has become: where it was, in another file, or under another name. */
function pairUp(before: PlacedTest[], after: PlacedTest[]): [PlacedTest, PlacedTest | undefined][] {
  const keys: ((test: PlacedTest) => string)[] = [
    ({ path, name }) => JSON.stringify([path, name]),
    ({ name, expectations }) => name ?? expectations,
    ({ name, expectations }) => `${name === null} ${expectations}`,
  ]
  const successors = new Map<PlacedTest, PlacedTest>()
  const unclaimed = new Set(after)
  for (const keyOf of keys) {
    const candidates = groupBy([...unclaimed], keyOf)
    for (const test of before.filter((old) => !successors.has(old))) {
      const successor = candidates.get(keyOf(test))?.shift()
      if (!successor) continue
      successors.set(test, successor)
      unclaimed.delete(successor)
    }
  }
  return before.filter(isTest).map((test) => [test, successors.get(test)])
}

function nameOf([{ name, path }]: [PlacedTest, unknown]): string {
  return name === null ? path : `${inlineCode(name)} (${path})`
}

function isHiddenFromRunner({ oldPath, newPath, before, after }: Edit): boolean {
  if (oldPath === null || newPath === null || !mayHoldTests(newPath)) return false
  const buildTags = (text: string): string | undefined => /^\/\/go:build .*/m.exec(text)?.[0]
  const hasNewTags = buildTags(after) !== undefined && buildTags(after) !== buildTags(before)
  return hasNewTags || (isNamedAsTest(oldPath) && !isNamedAsTest(newPath))
}

function skipsMore({ before, after }: Edit): boolean {
  const count = (text: string): number => withoutComments(text).match(SKIP)?.length ?? 0
  return count(after) > count(before)
}
