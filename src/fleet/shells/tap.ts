import { SECOND } from '../../platform/clock.ts'
import type { ProcessResult } from '../../platform/process.ts'
import type { Reach } from '../hosts/invocation.ts'
import { readFromHost, spawnOnHost } from '../hosts/run.ts'
import type { Pane } from './pane.ts'
import { tmux } from './tmux.ts'
import { pasteScript } from './typing.ts'

/** The script's exit code when the pane's output already goes elsewhere. */
export const TAP_TAKEN = 75

/** Names the run that holds the pane's pipe. */
const HOLDER = '@helm-run'
const CLOSE_GRACE = 3 * SECOND

export interface Tap {
  /** Settles when the output ends: on `close`, with the pane, or with the connection. */
  ended: Promise<ProcessResult>
  close(): Promise<ProcessResult>
}

interface TapRequest {
  alias: string
  pane: Pane
  id: string
  keys: string
  /** Takes the pipe from whoever has it. */
  force: boolean
  onOutput(chunk: string): void
}

/**
 * Types into a pane, and streams all that it prints from then on, however far that scrolls. A pane has one pipe, which
 * makes it the lock between callers as well. It is given back when the script's stdin closes, so also if this process dies.
 */
export async function tapPane(request: TapRequest, reach: Reach): Promise<Tap> {
  const { alias, id, keys, onOutput } = request
  await readFromHost(alias, tmux(reach, ['load-buffer', '-b', `helm-${id}`, '-']), { ...reach, input: keys })
  const abort = new AbortController()
  const child = spawnOnHost(alias, tapScript(request, reach), { ...reach, signal: abort.signal })
  let stderr = ''
  child.stdout.setEncoding('utf8').on('data', onOutput)
  child.stderr.setEncoding('utf8').on('data', (chunk) => {
    stderr += chunk
  })
  const ended = new Promise<ProcessResult>((resolve) => {
    child.on('error', ({ message }) => resolve({ exitCode: null, stdout: '', stderr: message }))
    child.on('close', (exitCode) => resolve({ exitCode, stdout: '', stderr }))
  })
  return {
    ended,
    close() {
      const timer = setTimeout(() => abort.abort(), CLOSE_GRACE)
      child.stdin.end()
      return ended.finally(() => clearTimeout(timer))
    },
  }
}

function tapScript({ pane, id, force }: TapRequest, reach: Reach): string {
  const buffer = `helm-${id}`
  const folder = `/tmp/helm-run-${id}`
  const onPane = (condition: string, ...commands: string[]): string =>
    tmux(reach, ['if-shell', '-F', '-t', pane.id, condition, ...commands])
  const take = onPane(
    force ? '0' : '#{pane_pipe}',
    'display-message -p taken',
    `pipe-pane -t "${pane.id}" "exec cat > ${folder}/output" ; set-option -p -t "${pane.id}" ${HOLDER} ${id}`,
  )
  const giveBack = onPane(`#{==:#{${HOLDER}},${id}}`, `pipe-pane -t "${pane.id}"`)
  return `
quit() { ${tmux(reach, ['delete-buffer', '-b', buffer])}; rm -rf ${folder}; exit "$1"; }
mkdir -m 700 ${folder} && mkfifo ${folder}/output || quit 1
answer=$(${take}) || quit 1
[ -z "$answer" ] || quit ${TAP_TAKEN}
exec 3<&0
{ cat <&3; ${giveBack}; } >/dev/null 2>&1 &
exec < ${folder}/output
rm -r ${folder}
${pasteScript(reach, buffer, pane)} && exec cat`
}
