import type { Command } from 'commander'
import { HelmError } from '../../../protocol/errors.ts'
import { EXIT_CODES, type Preflight } from '../../../protocol/ledger/commands.ts'
import type { Policy } from '../../../protocol/ledger/policies.ts'
import { isOpen } from '../../../protocol/ledger/tasks.ts'
import { listChoices } from '../../../protocol/text.ts'
import { conclude, govern, preflight } from '../../governed/govern.ts'
import { type RunOptions, toRequest, withRunOptions } from '../../governed/options.ts'
import { connectToLedger } from '../../ledger.ts'
import {
  color,
  facts,
  headedTable,
  oneLine,
  present,
  printAside,
  printJson,
  printWarning,
  safe,
} from '../../output.ts'
import { describeChecks } from '../../views/tasks.ts'
import { folderOf, type WorkspaceOptions, withWorkspaceOptions } from '../../workspace.ts'

export function addStepCommands(harness: Command): void {
  withWorkspaceOptions(
    harness.command('policies [name]').description('List the policies, or show one'),
  ).action(async (name: string | undefined, options: WorkspaceOptions) => {
    const policies = await (await connectToLedger(options)).policies(folderOf(options))
    if (name === undefined) return present(options, policies, describePolicies)
    const policy = policies.find((candidate) => candidate.name === name)
    if (policy) return present(options, policy, describePolicy)
    const names = listChoices(policies.map((candidate) => candidate.name))
    throw new HelmError('not_found', `There is no policy "${name}". Name ${names}.`)
  })

  withRunOptions(
    harness.command('preflight').description('Say what would become of a command, and run nothing'),
  ).action(async (command: string[], options: RunOptions) => {
    const result = await preflight(await connectToLedger(options), toRequest(command, options))
    if (options.guardJson) return printJson(result.guard)
    for (const warning of result.warnings) printWarning(warning)
    present(options, result, describePreflight)
    if (!result.ok) process.exitCode = EXIT_CODES.preflight
  })

  withRunOptions(
    harness.command('run').description('Preflight (exit 2), the command, then postflight (exit 3)'),
  ).action(runAllSteps)
}

async function runAllSteps(command: string[], options: RunOptions): Promise<void> {
  const ledger = await connectToLedger(options)
  const request = toRequest(command, options)
  const before = await preflight(ledger, request)
  if (options.guardJson) return printJson(before.guard)
  if (!before.ok) {
    process.exitCode = EXIT_CODES.preflight
    return options.json ? printJson(before) : printAside(...describeChecks(before.checks), 'Nothing was run.')
  }

  const governed = await govern(ledger, request, options)
  const { task, exitCode } = governed
  if (exitCode !== 0 || task.status === 'guard_audit') return conclude(governed, options)
  if (isOpen(task)) return conclude({ ...governed, exitCode: EXIT_CODES.postflight }, options)
  const { ok } = await ledger.postflight(task.task_id)
  conclude(
    { ...governed, task: await ledger.task(task.task_id), exitCode: ok ? 0 : EXIT_CODES.postflight },
    options,
  )
}

function describePreflight({ checks, enforcement_level, guard }: Preflight): string[] {
  const verdicts = {
    allow: 'lets it through',
    require_approval: 'will ask for approval',
    deny: 'will deny it',
  }
  return [
    ...describeChecks(checks),
    `Enforcement is ${enforcement_level}. The guard ${verdicts[guard.action]}. ${safe(guard.reasons.join(' '))}`.trim(),
  ]
}

const yesOrNo = (value: boolean): string => (value ? 'yes' : 'no')

function describePolicies(policies: Policy[]): string[] {
  const rows = policies.map((policy) => [
    oneLine(policy.name),
    yesOrNo(policy.writes_allowed),
    yesOrNo(policy.network_allowed),
    policy.checkpoint,
    `${oneLine(policy.description)}${policy.source === 'workspace' ? color.dim(" (the workspace's)") : ''}`,
  ])
  return headedTable(['Policy', 'Writes', 'Network', 'Checkpoint', 'For'], rows)
}

function describePolicy(policy: Policy): string[] {
  return [
    `${color.bold(oneLine(policy.name))}  ${oneLine(policy.description)}`,
    ...facts([
      ['Writes', yesOrNo(policy.writes_allowed)],
      ['Network', yesOrNo(policy.network_allowed)],
      ['Checkpoint', policy.checkpoint],
      ['Evidence', listChoices(policy.completion_evidence) || 'none'],
      ['High risk', yesOrNo(policy.high_risk)],
      ['Handoff', policy.handoff_required && 'nothing runs here'],
      ['On failure', policy.rollback_on_failure && 'rolled back'],
      ['From', policy.source === 'workspace' ? 'references/execution_profiles.json' : 'Helm'],
    ]),
  ]
}
