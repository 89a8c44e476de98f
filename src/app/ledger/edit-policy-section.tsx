import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { type EditPolicy, editHook, editPolicyOf, type HookStatus } from '../../protocol/ledger/edits.ts'
import { formatBytes } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { useLedgerQuery } from '../daemon/ledger.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Code } from '../ui/code.tsx'
import { Facts } from '../ui/facts.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'

const HOOK_STATES: Record<HookStatus['state'], string> = {
  installed: 'Installed. Claude Code is held to this policy here.',
  outdated: 'Out of date: it is incomplete, or runs another copy of Helm or Node.',
  not_installed: 'Not installed. The policy binds only an agent that asks.',
}

export function EditPolicySection({ workspace }: { workspace: string }): ReactNode {
  const policy = useLedgerQuery(['edit-policy', workspace], () => editPolicyOf(client.call, workspace))
  return (
    <Section
      title="Edit policy"
      aside={
        <span>
          Set in <Code>references/edit_policy.json</Code>
        </span>
      }
    >
      <div className="flex flex-col gap-3">
        {policy.error ? <Failure error={policy.error} /> : policy.data && <Rules policy={policy.data} />}
        <Hook workspace={workspace} />
      </div>
    </Section>
  )
}

function Rules({ policy }: { policy: EditPolicy }): ReactNode {
  const list = (names: string[]): string => names.join(', ').replaceAll('_', ' ') || 'none'
  const reasons = policy.whole_file_rewrite_allowed_for.map((reason) =>
    reason === 'small_file' ? `small file (up to ${formatBytes(policy.small_file_bytes)})` : reason,
  )
  return (
    <Facts
      facts={[
        ['Read first', policy.read_before_write.mode],
        ['Rewrite whole', policy.default === 'patch_first' ? `only for: ${list(reasons)}` : 'allowed'],
        [
          'Failed patches',
          `after ${policy.max_patch_failures_per_file}: ${list([policy.on_repeated_patch_failure])}`,
        ],
        ['Checkpoint first', list(policy.requires_checkpoint_for)],
      ]}
    />
  )
}

function Hook({ workspace }: { workspace: string }): ReactNode {
  const status = useLedgerQuery(['edit-hook', workspace], () => editHook(client.call, 'GET', workspace))
  const change = useMutation({
    mutationFn: (method: 'PUT' | 'DELETE') => editHook(client.call, method, workspace),
    onSuccess: () => status.refetch(),
    onError: reportFailure,
  })
  if (!status.data) return <Failure error={status.error} />
  const { state, disabled, settings_path } = status.data
  const isIdle = disabled && state !== 'not_installed'
  return (
    <Rows>
      <Row
        title="The hook for Claude Code"
        detail={isIdle ? `It does not run, since ${settings_path} sets disableAllHooks.` : HOOK_STATES[state]}
      >
        {state !== 'installed' && (
          <Button onClick={() => change.mutate('PUT')}>{state === 'outdated' ? 'Renew' : 'Install'}</Button>
        )}
        {state !== 'not_installed' && <Button onClick={() => change.mutate('DELETE')}>Uninstall</Button>}
      </Row>
    </Rows>
  )
}
