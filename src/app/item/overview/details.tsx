import type { ReactNode } from 'react'
import { describeEvent } from '../../../protocol/event-labels.ts'
import type { ItemDetail } from '../../../protocol/items.ts'
import { describeSelection } from '../../../protocol/labels.ts'
import type { OkenaWorkspace } from '../../../protocol/okena.ts'
import { formatTime, plural } from '../../../protocol/text.ts'
import { CommandButton } from '../../commands/command-button.tsx'
import { client } from '../../daemon/client.ts'
import { useConfig, useItemQuery } from '../../daemon/queries.ts'
import { ENGINE_LABELS } from '../../plan/loop-settings.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { Loaded } from '../../ui/loaded.tsx'
import { CopyButton } from '../../ui/output.tsx'
import { Prose } from '../../ui/prose.tsx'
import { Section } from '../../ui/section.tsx'
import { offersFor } from '../offers.ts'
import { useSelection } from '../selection-draft.ts'
import { TerminalLink } from '../terminal-link.tsx'

export function Details({ item }: { item: ItemDetail }): ReactNode {
  const solver = useConfig().data?.solver
  const [chosen] = useSelection(item)
  const { workspace } = item
  const branch = item.branchName ?? item.wantedBranch
  const agent = chosen.solverAgent ?? solver?.agent ?? 'claude'
  const defaults = agent === solver?.agent ? solver : undefined
  const type = chosen.solverType ?? solver?.type ?? 'default'
  const selection = {
    agent,
    model: chosen.solverModel ?? defaults?.model ?? null,
    effort: chosen.solverEffort ?? defaults?.effort ?? null,
    workspace: chosen.solverWorkspace ?? solver?.workspace ?? 'worktree',
    ...(type !== 'default' && { solver: type, workerLabels: chosen.workerLabels ?? [] }),
  }

  return (
    <Section title="Details">
      <dl className="grid grid-cols-[7rem_minmax(0,1fr)]">
        <Fact name="Next run">
          {describeSelection(selection)}
          <CommandButton command="item.setup" variant="quiet">
            Change
          </CommandButton>
        </Fact>
        {item.loop && <Fact name="Spec" code={item.loop.prdPath} />}
        {item.loop && <Fact name="Loop">{describeLoopSettings(item.loop)}</Fact>}
        {item.claimedBy && (
          <Fact name="Claimed by">
            <TerminalLink id={item.claimedBy} />
          </Fact>
        )}
        {item.baseRef && <Fact name="Base" code={item.baseRef} />}
        {branch && <Fact name="Branch" code={branch} />}
        {workspace && !workspace.cleaned && <Fact name="Workspace" code={workspace.path} />}
        {offersFor(item)['item.okena'] && <OkenaFact preview={item.okenaWorkspace} />}
        <Fact name="Created">{formatTime(item.createdAt)}</Fact>
      </dl>
      <div className="-mx-1.5 mt-1">
        <Disclosure summary="History">
          <History itemId={item.id} />
        </Disclosure>
      </div>
    </Section>
  )
}

function OkenaFact({ preview: { state, label, detail } }: { preview: OkenaWorkspace }): ReactNode {
  const canOpen = state !== 'unavailable' && state !== 'standalone'
  return (
    <>
      <dt className="flex h-7 items-center text-muted">Okena</dt>
      <dd className="flex min-h-7 items-center gap-1">
        {canOpen && <span className="mr-1 shrink-0">{label}</span>}
        <Prose text={detail} className="py-1 text-muted" />
        {canOpen && (
          <CommandButton command="item.okena" variant="quiet">
            Open
          </CommandButton>
        )}
      </dd>
    </>
  )
}

function describeLoopSettings({ mode, iterations, engine }: NonNullable<ItemDetail['loop']>): string {
  const limit = iterations ? `Up to ${plural(iterations, 'iteration')}` : 'Until done'
  return [mode === 'once' ? 'Once' : limit, engine && ENGINE_LABELS[engine]].filter(Boolean).join(' · ')
}

function Fact({ name, code, children }: { name: string; code?: string; children?: ReactNode }): ReactNode {
  return (
    <>
      <dt className="flex h-7 items-center text-muted">{name}</dt>
      <dd className="group flex h-7 items-center gap-1">
        {code && <code className="truncate font-mono text-xs">{code}</code>}
        {code && (
          <CopyButton text={code} className="opacity-0 focus-visible:opacity-100 group-hover:opacity-100" />
        )}
        {children}
      </dd>
    </>
  )
}

function History({ itemId }: { itemId: string }): ReactNode {
  return (
    <Loaded query={useItemQuery(itemId, 'history', () => client.history(itemId))}>
      {(events) => (
        <ol className="flex flex-col gap-1 text-xs">
          {events.length === 0 && <li className="text-muted">Nothing has happened to it yet.</li>}
          {events.toReversed().map((event) => (
            <li key={event.id} className="flex gap-3">
              <span className="w-28 shrink-0 text-muted tabular-nums">{formatTime(event.createdAt)}</span>
              <span className="wrap-anywhere">{describeEvent(event).label}</span>
            </li>
          ))}
        </ol>
      )}
    </Loaded>
  )
}
