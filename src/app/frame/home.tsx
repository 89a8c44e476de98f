import { lazy, type ReactNode } from 'react'
import { plural } from '../../protocol/text.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { COMMANDS, type CommandId } from '../commands/table.ts'
import { useBoard } from '../daemon/board.ts'
import { useOtherLines } from '../sidebar/other-lines.ts'
import { Kbd } from '../ui/kbd.tsx'

const FirstRun = lazy(() => import('../first-run/first-run.tsx'))

const HINTS: CommandId[] = ['list.next', 'app.newItem', 'app.palette', 'app.shortcuts']

/** What stands where an Item would, while none is open. */
export function Home(): ReactNode {
  const cards = [...useBoard((board) => board.cards).values()]
  const { needsYou: calling, running: working } = useOtherLines()
  const callsOf = (kind: string): number => calling.filter((line) => line.kind === kind).length
  if (cards.length + callsOf('approval') + callsOf('run') === 0) return <FirstRun />

  const stuck = cards.filter(({ attention }) => attention).length
  const needing = stuck + calling.length
  const subjects = Object.entries({
    approval: callsOf('approval'),
    'scheduled run': callsOf('run'),
    terminal: callsOf('terminal'),
    Item: stuck,
  }).flatMap(([noun, count]) => (count > 0 ? [plural(count, noun)] : []))
  const count = (status: string): number =>
    cards.filter((card) => card.status === status && !card.attention).length
  const running = count('running') + working.length
  const others = [
    count('review') > 0 && `${count('review')} to review`,
    count('inbox') > 0 && `${count('inbox')} in Inbox`,
    count('active') > 0 && `${count('active')} active`,
    running > 0 && `${running} running`,
    count('ready') > 0 && `${count('ready')} in Queue`,
  ].filter(Boolean)

  return (
    <div className="m-auto w-72">
      <h1 className="font-semibold text-lg">
        {needing > 0
          ? `${new Intl.ListFormat('en-GB').format(subjects)} ${needing === 1 ? 'needs' : 'need'} you`
          : 'Nothing is stuck'}
      </h1>
      <p className="mt-1 text-muted">{others.join(', ') || 'No other work is open.'}</p>
      <div className="mt-4">
        {needing > 0 ? (
          <CommandButton command="list.needsYou" variant="primary">
            Take the first
          </CommandButton>
        ) : (
          <CommandButton command="app.newItem" />
        )}
      </div>
      <dl className="mt-8 border-t pt-4">
        {HINTS.map((id) => (
          <div key={id} className="flex h-7 items-center justify-between">
            <dt className="text-muted">{COMMANDS[id].title}</dt>
            <dd>
              <Kbd keys={COMMANDS[id].keys} />
            </dd>
          </div>
        ))}
      </dl>
    </div>
  )
}
