import { useMutation } from '@tanstack/react-query'
import { type FormEvent, type ReactNode, useState } from 'react'
import type { ExecRunDetail } from '../../protocol/exec.ts'
import type { HostShells } from '../../protocol/shells.ts'
import { formatDuration, formatTime, plural, revealControls } from '../../protocol/text.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Output } from '../ui/output.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { TextInput } from '../ui/text-input.tsx'
import { CommandDialog } from './command-dialog.tsx'
import { RunBadge } from './run-badge.tsx'
import { execClient, useRun } from './runs.ts'

interface RunDialogProps {
  id: number
  hosts: HostShells[]
  onClose(): void
}

/** One run with its output. Closing it leaves the command running. */
export function RunDialog({ id, hosts, onClose }: RunDialogProps): ReactNode {
  const query = useRun(id)
  const [isRepeating, setRepeating] = useState(false)
  if (isRepeating)
    return <CommandDialog hosts={hosts} like={query.data} onClose={() => setRepeating(false)} />
  return (
    <Dialog
      title={query.data ? `Run ${id} on ${query.data.alias}` : `Run ${id}`}
      width="wide"
      onClose={onClose}
    >
      <Loaded query={query}>{(run) => <Run run={run} onRepeat={() => setRepeating(true)} />}</Loaded>
    </Dialog>
  )
}

function Run({ run, onRepeat }: { run: ExecRunDetail; onRepeat(): void }): ReactNode {
  const cancel = useMutation({ mutationFn: () => execClient.cancel(run.id), onError: reportFailure })
  const isRunning = run.state === 'running'
  const text = run.lines.map(({ kind, text }) => (kind === 'system' ? `helm: ${text}` : text)).join('\n')
  return (
    <div className="flex flex-col gap-3">
      <p className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{revealControls(run.cmd)}</p>
      {/* A reversed column stays at its end as it grows, unless the person has scrolled up. */}
      {text && <Output label="Output" text={text} className="flex flex-col-reverse" />}
      {!text && <p className="text-muted">{isRunning ? 'No output yet.' : 'It printed nothing.'}</p>}
      {run.prompt && <PasswordForm id={run.id} prompt={run.prompt} />}
      <div className="flex items-center gap-3">
        <RunBadge {...run} />
        <span className="grow text-muted text-xs">{remarksOn(run).join(' · ')}</span>
        {/* Keyed, so that a key meant for the one never reaches the other. */}
        {isRunning ? (
          <Button key="cancel" isBusy={cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel the command
          </Button>
        ) : (
          <Button key="repeat" onClick={onRepeat}>
            Run again…
          </Button>
        )}
      </div>
    </div>
  )
}

function remarksOn({ source, startedAt, durationMs, omittedLines }: ExecRunDetail): string[] {
  return [
    `Started ${formatTime(startedAt)} by ${source === 'agent' ? 'an agent' : 'you'}`,
    durationMs !== null && `Took ${formatDuration(durationMs)}`,
    omittedLines > 0 && `${plural(omittedLines, 'earlier line')} not kept`,
  ].filter((remark) => typeof remark === 'string')
}

function PasswordForm({ id, prompt }: { id: number; prompt: string }): ReactNode {
  const [password, setPassword] = useState('')
  // Not a mutation, whose cache would keep the password.
  const [error, setError] = useState<unknown>(null)

  function submit(event: FormEvent): void {
    event.preventDefault()
    // A second Enter would answer the next question with nothing.
    if (password === '') return
    setPassword('')
    setError(null)
    execClient.answerPassword(id, password).catch(setError)
  }

  return (
    <form onSubmit={submit} className="flex flex-col gap-2">
      <Field label={prompt} hint="Enter types it into the command. Helm does not store it." isStacked>
        {(control) => (
          <TextInput
            {...control}
            autoFocus
            type="password"
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
        )}
      </Field>
      <Failure error={error} />
    </form>
  )
}
