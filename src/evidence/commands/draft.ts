import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { now } from '../../platform/clock.ts'
import { isInside, realPath } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Preflight } from '../../protocol/ledger/commands.ts'
import type { GuardDecision } from '../../protocol/ledger/guard.ts'
import { type Policy, warningsAbout } from '../../protocol/ledger/policies.ts'
import type { CommandRequest } from '../../protocol/ledger/requests.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import { listChoices, shellLine, truncate } from '../../protocol/text.ts'
import { judgeCommand } from '../guard/judge.ts'
import { readContract } from '../policies/contract.ts'
import { chooseEnforcement } from '../policies/enforcement.ts'
import { requirePolicy } from '../policies/policies.ts'
import { newTask } from '../tasks/new-task.ts'
import { fail, pass } from '../tasks/proof-checks.ts'
import { findWorkspace } from '../workspace.ts'

const PREVIEW_CHARACTERS = 500
export const NO_TARGET = 'A handoff needs --runtime-target, the place where the work belongs.'

/** A command's task before anything is recorded, with the policy that it falls under. */
export interface Draft {
  task: TaskRecord
  policy: Policy
  wantsCheckpoint: boolean
}

/** Reads the workspace's rules for a request, and refuses one that they do not allow to be made. */
export function draftTask(request: CommandRequest): Draft {
  const { command, skill = null } = request
  const workspace = findWorkspace(request.folder)
  const contract = skill ? readContract(workspace, skill) : null
  const policy = requirePolicy(workspace, request.policy ?? contract?.default_profile ?? null)
  if (contract?.allowed_profiles.length && !contract.allowed_profiles.includes(policy.name)) {
    throw new HelmError(
      'invalid_input',
      `The skill ${skill} may not run under ${policy.name}. Its contract allows ${listChoices(contract.allowed_profiles)}.`,
    )
  }
  const rollback_on_failure = request.rollback_on_failure ?? policy.rollback_on_failure
  const asksForCheckpoint = Boolean(request.label || request.include?.length || rollback_on_failure)
  if (asksForCheckpoint && policy.checkpoint === 'never') {
    throw new HelmError(
      'invalid_input',
      `${policy.name} takes no checkpoint, so --label, --include and a rollback don't go with it.`,
    )
  }
  if (rollback_on_failure && !request.include?.length && isInside(realPath(homedir()), workspace)) {
    throw new HelmError(
      'invalid_input',
      `A rollback of all of ${workspace} would undo what every other program saves meanwhile. Name what it covers with --include, or give --path.`,
    )
  }

  const blank = newTask({
    task_id: request.task_id ?? randomUUID(),
    kind: 'command',
    task_name: request.task_name ?? truncate(command.join(' ').trim().split(/\s+/, 3).join(' '), 200),
    workspace,
    folder: realPath(request.folder),
    started_at: now(),
  })
  const enforcement_level = chooseEnforcement(workspace, policy, request.model_tier)
  const task: TaskRecord = {
    ...blank,
    ...describeRuntime(policy),
    skill,
    policy: policy.name,
    profile: policy.name,
    meta: { ...request.meta, harness: { ...blank.meta.harness, enforcement_level, policy, contract } },
    runtime_target: request.runtime_target ?? null,
    runtime_note: request.runtime_note ?? null,
    delivery_mode: request.delivery_mode ?? 'inline',
    command,
    command_preview: truncate(shellLine(command), PREVIEW_CHARACTERS),
    guard_mode: request.guard_mode ?? 'enforce',
    rollback_on_failure,
    compensating_action: request.compensating_action ?? null,
  }
  return { task, policy, wantsCheckpoint: asksForCheckpoint || policy.checkpoint === 'required' }
}

function describeRuntime({ handoff_required, network_allowed }: Policy): Partial<TaskRecord> {
  if (!handoff_required) return { isolation: network_allowed ? 'none' : 'minimal_environment' }
  return {
    handoff_required,
    backend: 'handoff',
    runtime_backend: 'manual',
    runtime_target_kind: 'remote_host',
  }
}

export function consultGuard({
  task: { command, folder, workspace },
  policy,
}: Draft): Promise<GuardDecision> {
  return judgeCommand({ command, folder, workspace, policy })
}

/** The guard's decision is told, but is no check: it is applied, and recorded, when the command is run. */
export async function preflight(request: CommandRequest): Promise<Preflight> {
  const draft = draftTask(request)
  const { task, policy } = draft
  const checks = [
    pass('policy', task.skill ? `${task.skill} may run under ${policy.name}.` : policy.name),
    policy.high_risk && !request.task_name
      ? fail('task_name', `A task under ${policy.name} needs --task-name.`)
      : pass('task_name', task.task_name),
  ]
  if (policy.handoff_required) {
    checks.push(
      task.runtime_target ? pass('runtime_target', task.runtime_target) : fail('runtime_target', NO_TARGET),
    )
  }
  const { enforcement_level, contract } = task.meta.harness
  return {
    ok: checks.every(({ ok }) => ok),
    checks,
    warnings: warningsAbout(task.skill, contract),
    policy,
    enforcement_level,
    guard: await consultGuard(draft),
  }
}
