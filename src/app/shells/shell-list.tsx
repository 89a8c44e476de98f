import { useMutation } from '@tanstack/react-query'
import { CircleAlert, Server, SquareTerminal, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { HostShells, Shell } from '../../protocol/shells.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Prose } from '../ui/prose.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Spinner } from '../ui/spinner.tsx'
import { Age } from '../ui/time.tsx'
import { closeShell, openInTab } from './actions.ts'

export function ShellList({ hosts }: { hosts: HostShells[] }): ReactNode {
  return (
    <ul aria-label="Hosts" className="divide-y rounded-lg border">
      {hosts.map((host) => (
        <li key={host.alias} aria-label={host.alias} className="px-4 py-2">
          <HostLine {...host} />
          {host.error && <Prose text={host.error} className="pb-1 pl-6.5 text-red text-xs" />}
          {host.shells.map((shell) => (
            <ShellLine key={shell.target} {...shell} />
          ))}
        </li>
      ))}
    </ul>
  )
}

function HostLine({ alias, name, shells, error, checkedAt, isChecking }: HostShells): ReactNode {
  const Icon = error ? CircleAlert : Server
  return (
    <div className="flex h-7 items-center gap-2.5">
      <span className="flex w-4 justify-center text-muted">
        {isChecking ? <Spinner /> : <Icon aria-hidden className={error ? 'text-red' : undefined} />}
      </span>
      <h2 className="truncate font-medium">{name}</h2>
      {name !== alias && <span className="truncate text-muted">{alias}</span>}
      <span className="ml-auto shrink-0 text-muted text-xs">
        {checkedAt && !error && shells.length === 0 && 'No shells · '}
        {checkedAt ? (
          <>
            Checked <Age iso={checkedAt} suffix=" ago" />
          </>
        ) : (
          'Checking…'
        )}
      </span>
    </div>
  )
}

function ShellLine({ target, command, folder }: Shell): ReactNode {
  const open = useMutation({ mutationFn: () => openInTab(target), onError: reportFailure })
  return (
    <div className="flex h-9 items-center gap-2.5 pl-6.5">
      <SquareTerminal aria-hidden className="shrink-0 text-muted" />
      <span className="truncate font-mono text-xs">{target}</span>
      <span title={folder} className="min-w-0 grow basis-0 truncate text-muted text-xs">
        {command} in {folder}
      </span>
      <Button aria-label={`Open ${target}`} isBusy={open.isPending} onClick={() => open.mutate()}>
        Open
      </Button>
      <IconButton label={`Close ${target}`} className="-mr-1.5" onClick={() => closeShell(target)}>
        <X />
      </IconButton>
    </div>
  )
}
