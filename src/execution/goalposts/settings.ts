import { anyOf } from './any-of.ts'
import type { Change, Edit } from './change.ts'
import { isProse } from './test-files.ts'

/** Files of which any line may decide what a test runner, a linter or a compiler looks at. */
const RUNNER_SETTINGS = anyOf([
  /(^|\/)(vitest|jest|playwright|karma|ava|cypress|eslint)\.(config|conf|workspace|setup)\.\w+$/,
  /(^|\/)\.(mocharc|eslintrc|nycrc|c8rc|golangci|rubocop)(\.\w+)?$/,
  /(^|\/)(\.eslintignore|\.rspec|\.flake8|biome\.jsonc?|pytest\.ini|tox\.ini|mypy\.ini|\.?ruff\.toml|phpunit\.xml(\.dist)?)$/,
  /(^|\/)(\.coveragerc|\.?pylintrc|pyrightconfig\.json|\.?clippy\.toml|nextest\.toml|[^/]+\.runsettings)$/,
  /^(\.cargo\/config(\.toml)?|bunfig\.toml|\.mvn\/maven\.config)$/,
])

/** Files that are found in place of a runner, or are loaded before it. */
const IMPOSTORS = /(^|\/)node_modules\/\.bin\/|^(pytest|unittest)(\.py$|\/)|(^|\/)(site|user)customize\.py$/

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/

/** Files with other jobs too, and the parts of each that bear on a check. */
const SHARED_FILES: [path: RegExp, parts: RegExp][] = [
  [
    /(^|\/)(pyproject\.toml|setup\.cfg)$/,
    /^\[(tool[.:])?(pytest|ruff|mypy|flake8|coverage).*(\n(?!\[).*)*/gm,
  ],
  [/(^|\/)conftest\.py$/, /^(def pytest_|collect_ignore).*(\n(?!\S).*)*/gm],
  [/(^|\/)Cargo\.toml$/, /^(autotests|test|doctest|harness)\s*=.*/gm],
  [
    /(^|\/)pom\.xml$/,
    /<(skip\w*|[\w.]+\.skip|maven\.test\.[\w.]+|testFailureIgnore|(ex|in)clude|excludedGroups)>[^<]*/g,
  ],
  [
    /(^|\/)build\.gradle(\.kts)?$/,
    /\b(ignoreFailures|onlyIf|(ex|in)clude(Tags|TestsMatching)|enabled *= *false|exclude[ (]*['"]\*).*/g,
  ],
  [/\.csproj$/, /<(IsTestProject|VSTestTestCaseFilter|Compile Remove)\b.*/g],
  [/(^|\/)\.npmrc$/, /^[ \t]*(script-shell|node-options|if-present)\b.*/gm],
  [/(^|\/)vite\.config\.\w+$/, /^[ \t]*test\s*:[\s\S]*/gm],
  [
    /(^|\/)tsconfig[\w.-]*\.json$/,
    /"(strict\w*|no(Check|Implicit\w+|Unchecked\w+)|include|exclude|files)"\s*:\s*(\[[^\]]*\]?|\w+)/g,
  ],
]

/** Lines that switch a check off from within the code, in the syntax that git's search and JavaScript share. */
const EVASIONS = [
  '@ts-nocheck',
  '/\\* *eslint-disable *\\*/',
  'biome-ignore-all',
  '# *(ruff|flake8): *noqa *$',
  '# *mypy: *ignore-errors',
  '#!\\[allow\\((warnings|clippy::all)',
  '^(process\\.exit|sys\\.exit|os\\._exit)\\(0?\\)',
  'process\\.(on|once)\\(.exit.*(exitCode *= *0|exit\\(0\\))',
  'NODE_TEST_CONTEXT|PYTEST_CURRENT_TEST|JEST_WORKER_ID|env\\.VITEST|testing\\.Testing\\(|cfg!\\(test\\)',
].join('|')

/** The changed files that tell the project's tools what to check. */
export async function findChangedSettings(change: Change): Promise<string[]> {
  const shared = await change.edits((path) => SHARED_FILES.some(([pattern]) => pattern.test(path)))
  // A new workflow can only add checks.
  const workflows = (await change.edits((path) => WORKFLOW.test(path))).flatMap(
    ({ oldPath }) => oldPath ?? [],
  )
  return [
    ...change.paths.filter((path) => RUNNER_SETTINGS.test(path) || IMPOSTORS.test(path)),
    ...shared.filter(changesItsChecks).map(({ path }) => path),
    ...workflows,
  ]
}

function changesItsChecks({ path, before, after }: Edit): boolean {
  const parts = SHARED_FILES.find(([pattern]) => pattern.test(path))?.[1]
  const read = (text: string): string => (parts && text.match(parts)?.join().replace(/\s/g, '')) ?? ''
  return read(before) !== read(after)
}

/** The files that now switch a linter off, end the process as they load, or ask whether a test is running. */
export async function findEvasions(change: Change): Promise<string[]> {
  const count = (text: string): number => text.match(new RegExp(EVASIONS, 'gm'))?.length ?? 0
  const edits = await change.touching(EVASIONS)
  return edits
    .filter(({ path, before, after }) => !isProse(path) && count(after) > count(before))
    .map(({ path }) => path)
}
