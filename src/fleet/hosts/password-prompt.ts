const PROMPT_LENGTH = 96

/** sudo asks in the user's language, but always begins the same way. */
const QUESTION = /(pass(word|phrase|code)|\[sudo\]).*[:：]$/i

/** Whether an unfinished line of output asks for a password or a passphrase. */
export function asksForPassword(line: string): boolean {
  return QUESTION.test(line.trimEnd().slice(-PROMPT_LENGTH))
}

/** The same for a line on a screen, where someone may have begun to answer. */
export function showsPasswordPrompt(line: string): boolean {
  return QUESTION.test(line.replace(/[\s*•●_]+$/, ''))
}
