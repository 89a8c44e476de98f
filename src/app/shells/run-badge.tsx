import type { ReactNode } from 'react'
import type { ExecRun } from '../../protocol/exec.ts'
import { Badge } from '../ui/badge.tsx'

export function RunBadge({ state, exit, prompt }: ExecRun): ReactNode {
  if (prompt) return <Badge tone="amber">Asks for a password</Badge>
  if (state === 'running') return <Badge tone="blue">Running</Badge>
  if (state === 'cancelled') return <Badge>Cancelled</Badge>
  if (state === 'interrupted') return <Badge tone="amber">Interrupted</Badge>
  return <Badge tone={exit === 0 ? 'green' : 'amber'}>Exit {exit}</Badge>
}
