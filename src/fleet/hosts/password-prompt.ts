const PROMPT_LENGTH = 96

/** Whether an unfinished line of output asks for a password or a passphrase. */
export function asksForPassword(line: string): boolean {
  const prompt = line.trimEnd()
  return prompt.endsWith(':') && /password|passphrase/i.test(prompt.slice(-PROMPT_LENGTH))
}
