import { Unplug } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { formatTime } from '../../protocol/text.ts'
import { reconnectNow, useConnection } from '../daemon/connection.ts'
import { currentRoute, navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Prose } from '../ui/prose.tsx'
import { TextInput } from '../ui/text-input.tsx'

export function OfflineBanner(): ReactNode {
  const { state, lostAt } = useConnection()
  if (state !== 'offline' || !lostAt) return null
  return (
    <div
      role="status"
      className="flex h-9 shrink-0 items-center justify-center gap-2 border-b bg-amber/10 px-4"
    >
      <Unplug aria-hidden className="text-amber" />
      <Prose
        className="truncate"
        text={`Can't reach Helm, so this is how things stood at ${formatTime(lostAt)}. Run \`helm start\`, and it reconnects by itself.`}
      />
      <Button variant="quiet" onClick={reconnectNow}>
        Try now
      </Button>
    </div>
  )
}

export function Unreachable(): ReactNode {
  const problem = useConnection((connection) => connection.problem)
  return (
    <main className="flex grow">
      <EmptyState
        title="Can't reach Helm"
        text={`${problem ?? 'Run `helm start`.'} This window connects by itself.`}
      >
        <Button onClick={reconnectNow}>Try now</Button>
      </EmptyState>
    </main>
  )
}

export function Unpaired(): ReactNode {
  const problem = useConnection((connection) => connection.problem)
  const [code, setCode] = useState('')
  const route = currentRoute()
  const next = route.page === 'pair' ? route.next : location.hash.slice(1)
  return (
    <main className="m-auto w-96">
      <h1 className="font-semibold text-lg">This browser is not paired with Helm</h1>
      <Prose
        className="mt-2 text-muted"
        text="Run `helm app` to open a paired window. Or run `helm access pair app`, and type its code here."
      />
      <form
        className="mt-5 flex gap-2"
        onSubmit={(event) => {
          event.preventDefault()
          navigate(`/pair/${code.replace(/[^\w-]/g, '')}?next=${encodeURIComponent(next)}`, { replace: true })
          reconnectNow()
        }}
      >
        <TextInput
          autoFocus
          aria-label="Pairing code"
          placeholder="XXXXX-XXXXX"
          value={code}
          onChange={(event) => setCode(event.target.value)}
          required
        />
        <Button type="submit" variant="primary">
          Pair
        </Button>
      </form>
      <Failure className="mt-3" error={route.page === 'pair' && problem} />
    </main>
  )
}
