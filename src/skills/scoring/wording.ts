// How corrections, test runs and commits are told from their text.

const CORRECTION_OPENING =
  /^\W*(no(?! (problem|worries|need|rush|thanks))(?![\w-])|nope\b|wrong\b|stop\s*([,.!]|$)|wait\s*[,.!]|(undo|revert) (that|this|it|your)\b|(don't|do not) do (that|this)\b|not (that|like that|quite)\b|try again\b)/i
const CORRECTION_PHRASE =
  /\b((that|this|it)('s| is| was) (wrong|incorrect|not (right|correct|what))|not what i (asked|meant|wanted|said)|i (already )?(told you|said|asked you)|you (broke|forgot|missed|ignored|misunderstood|didn't|did not|shouldn't have)|why did you|still (fails|failing|broken|wrong|(doesn't|does not) work|not working)|(that|it) (didn't|did not|doesn't|does not) work)\b/i

/** What may stand before the program in a command. */
const PREFIX =
  /^(\(|\w+=\S*\s+|(time|env|npx|bunx|timeout \S+|(uv|poetry|pipenv) run|(pnpm|yarn|bundle) exec|python[\d.]* -m|(ba|z)?sh -l?c)\s+|['"]|\S*\/)*/
const TEST_PROGRAM =
  /^((npm|pnpm|yarn|bun)( (-\S+|--(filter|prefix|workspace) [^\s-]\S*))*( run)? (test|t|vitest|jest)|(make|just|rake|gradlew?|mvnw?)( \S+)*? (test|check|verify)|(go|cargo|deno|dotnet|mix|swift|zig build|bazel|flutter|playwright|rails) test|cargo nextest|node( \S+)*? --test|vitest|jest|mocha|pytest|unittest|tox|rspec|phpunit|ctest|bats)(?![\w-])/
const COMMIT = /^git( -[cC] \S+)* commit\b(?!.*--dry-run)/
const HERE_DOCUMENT = /(?<!<)<<-? ?['"\\]?([A-Za-z_]\w*)/
const EXIT_CODE_HIDDEN = /\||;|\n/
const FAILURE_IN_OUTPUT = /\b[1-9]\d* (failed|failing|failures?)\b|^(FAIL|FAILED|not ok)\b|^[#ℹ] fail [1-9]/m

export function isCorrection(prompt: string): boolean {
  const plain = prompt.replaceAll('’', "'")
  return CORRECTION_OPENING.test(plain) || CORRECTION_PHRASE.test(plain)
}

export function runsTests(command: string): boolean {
  return programsIn(command).some((program) => TEST_PROGRAM.test(program))
}

export function commits(command: string): boolean {
  return programsIn(command).some((program) => COMMIT.test(program))
}

/** `npm test | tail` exits with 0 whatever the tests did, so there the output has to say. */
export function hidesFailedTests(command: string, output: string): boolean {
  return EXIT_CODE_HIDDEN.test(command) && runsTests(command) && FAILURE_IN_OUTPUT.test(output)
}

/** Their lines are a file's text or a message, and no commands. */
export function withoutHereDocuments(command: string): string {
  const lines = command.split('\n')
  const unindented = lines.map((line) => line.replace(/^\t+/, ''))
  const lastLineOf = new Map(unindented.map((line, index) => [line, index]))
  let end = -1
  const kept = lines.filter((line, index) => {
    if (index <= end) return false
    const word = HERE_DOCUMENT.exec(line)?.[1]
    // What never ends is something else, such as a shift.
    if (word && (lastLineOf.get(word) ?? 0) > index) end = unindented.indexOf(word, index + 1)
    return true
  })
  return kept.join('\n')
}

function programsIn(command: string): string[] {
  return withoutHereDocuments(command)
    .split(/&&|[;|\n]/)
    .map((part) => part.trim().replace(PREFIX, ''))
}
