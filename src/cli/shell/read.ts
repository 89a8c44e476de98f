import { readShell } from '../../fleet/shells/read.ts'
import type { Target } from '../../protocol/shells.ts'
import { printVerbatim } from '../output.ts'
import { onHost } from './on-host.ts'

export const USUAL_LINES = 1000

export async function printShell(target: Target, count: number): Promise<void> {
  const lines = await onHost(target.alias, (reach) => readShell(target, count, reach))
  if (lines.length > 0) await printVerbatim(`${lines.join('\n')}\n`)
}
