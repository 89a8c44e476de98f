const PROMPT_LENGTH = 96
/** ssh names the key's whole path. */
const SCREEN_PROMPT_LENGTH = 1_000

/** sudo asks in the user's language, but always begins the same way. */
const QUESTION = /(pass(word|phrase|code)|\[sudo\]).*[:：]$/i
/** The lookbehind keeps a long run of these from being searched from each of its characters. */
const TYPED_SO_FAR = /(?<![\s*•●_])[\s*•●_]+$/

/** Whether an unfinished line of output asks for a password or a passphrase. */
export function asksForPassword(line: string): boolean {
  return QUESTION.test(line.trimEnd().slice(-PROMPT_LENGTH))
}

/** The same for a line on a screen, where someone may have begun to answer. */
export function showsPasswordPrompt(line: string): boolean {
  return QUESTION.test(line.replace(TYPED_SO_FAR, '').slice(-SCREEN_PROMPT_LENGTH))
}
