import { withoutEscapes } from '../platform/escapes.ts'
import { lastLines } from '../protocol/text.ts'
import type { Agent, AgentEnding, ProcessEnd } from './agent.ts'
import { endedEarly } from './stream.ts'

const LABEL = 'The command'

/** Any shell command. It has no session and reports no usage, so git has the last word on its work. */
export const command: Agent = {
  label: LABEL,
  program: 'sh',
  installHint: 'install a POSIX shell',
  loginHint: 'Check solver.command.',
  models: [],
  efforts: [],
  budgetKeeper: null,
  invoke: (request) => ({ argv: ['/bin/sh', '-c', request.command ?? 'false'], warnings: [] }),
  isLoggedOut: async () => false,
  createReader: () => ({
    sessionId: null,
    usage: null,
    read: (line) => (line.trim() ? [{ type: 'output', text: withoutEscapes(line).trimEnd() }] : []),
    finish,
  }),
}

function finish(end: ProcessEnd): AgentEnding {
  if (end.exitCode === 0) return { kind: 'completed', message: lastLines(end.stdoutTail, 5), deniedTools: [] }
  if (end.exitCode === null || end.exitCode > 128) return endedEarly(LABEL, end, true)
  const detail = lastLines(end.stderrTail || end.stdoutTail, 5)
  return { kind: 'failed', message: `${LABEL} exited with code ${end.exitCode}. ${detail}`.trim() }
}
