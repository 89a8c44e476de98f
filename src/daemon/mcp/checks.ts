import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { agentCheckStep, stopAgentChecks } from '../../execution/agent-checks.ts'
import { resolveCommands } from '../../execution/infer.ts'
import { runProjectCommand } from '../../execution/project-command.ts'
import { labelOf } from '../../items/item.ts'
import { MINUTE, SECOND } from '../../platform/clock.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { profileFolder } from '../../platform/paths.ts'
import type { CheckRun } from '../../protocol/attempts.ts'
import { HelmError } from '../../protocol/errors.ts'
import { findBase } from '../../workspaces/repository.ts'
import type { Services } from '../services.ts'
import { requireOwnItem } from './holder.ts'
import type { Sender } from './tool.ts'
import { requireWorkplace, type Workplace } from './workplace.ts'

/** MCP clients give up on a call after a minute, so longer checks are waited for in several calls. */
export const MAX_WAIT_SECONDS = 45
/** Of all failed checks together. */
const MAX_OUTPUT_CHARACTERS = 12_000

interface Round {
  workplace: Workplace
  commands: string[]
  results: CheckRun[]
  cancellation: AbortController
  ended: Promise<void>
}

/** Runs a project's checks for an agent that asks, one round at a time for each Item. Nothing is recorded of them. */
export class AgentChecks {
  readonly #services: Services
  readonly #rounds = new Map<string, Round>()
  readonly #starts = new KeyedMutex()

  constructor(services: Services) {
    this.#services = services
    services.items.changed.on(() => this.#dropAbandoned())
    services.terminals.changed.on(() => this.#dropAbandoned())
  }

  async start(sender: Sender): Promise<void> {
    const workplace = await requireWorkplace(this.#services, sender)
    const { id } = workplace.item
    await this.#starts.run(id, async () => {
      const commands = await this.#commandsOf(workplace)
      const earlier = this.#rounds.get(id)
      earlier?.cancellation.abort()
      await Promise.allSettled([earlier?.ended])
      // Also those that an earlier daemon began. Only the latest round's logs are kept.
      for (const folder of await stopAgentChecks(this.#folderOf(workplace)))
        rmSync(folder, { recursive: true })

      const round = { workplace, commands, results: [], cancellation: new AbortController() }
      const ended = this.#run(round)
      // Whoever waits is told of a failure.
      ended.catch(() => {})
      this.#rounds.set(id, { ...round, ended })
    })
  }

  /** A caller that gives up its call has given up the checks. */
  async wait(sender: Sender, seconds: number, signal: AbortSignal): Promise<object> {
    const round = this.#require(sender)
    const waited = new AbortController()
    const timer = delay(seconds * SECOND, false, { signal: waited.signal })
    const giveUp = (): void => round.cancellation.abort()
    if (signal.aborted) giveUp()
    signal.addEventListener('abort', giveUp, { signal: waited.signal })
    try {
      return this.#present(round, await Promise.race([round.ended.then(() => true), timer]))
    } finally {
      waited.abort()
    }
  }

  async cancel(sender: Sender): Promise<object> {
    const round = this.#require(sender)
    round.cancellation.abort()
    await round.ended
    return this.#present(round, true)
  }

  #require(sender: Sender): Round {
    const round = this.#rounds.get(requireOwnItem(this.#services, sender).id)
    if (round) return round
    throw new HelmError('wrong_state', 'No checks were started, or Helm has restarted since. Start them.')
  }

  /** Never from the workspace, where the agent could choose its own. */
  async #commandsOf({ item, place, attempt }: Workplace): Promise<string[]> {
    if (attempt) return attempt.state.commands?.verify ?? []
    const project = this.#services.profiles.requireProject(item.profileId, item.projectSlug ?? '')
    const base = item.workspace?.baseCommit ?? (await findBase(place.repoPath, item.baseRef ?? 'HEAD')).commit
    return (await resolveCommands(place.repoPath, base, project)).verify
  }

  #folderOf({ item, attempt }: Workplace): string {
    const { attempts, dataFolder } = this.#services
    return attempt
      ? attempts.folderOf(attempt)
      : join(profileFolder(dataFolder, item.profileId), 'chores', item.id)
  }

  async #run({
    workplace,
    commands,
    results,
    cancellation: { signal },
  }: Omit<Round, 'ended'>): Promise<void> {
    const { item, place, attempt } = workplace
    const settings = attempt?.spec.job.sandbox
    const scope = {
      sandbox: settings && { settings, repoPath: place.repoPath },
      folderOf: (step: string) => join(this.#folderOf(workplace), step),
      timeoutMs: this.#services.config.current.solver.commandTimeoutMinutes * MINUTE,
      signal,
    }
    const names = { id: item.id, number: labelOf(item) }
    for (const [index, command] of commands.entries()) {
      if (signal.aborted || this.#isAbandoned(workplace)) return
      const step = agentCheckStep(index)
      const result = await runProjectCommand({ step, command, item: names, place, leftovers: 'end' }, scope)
      if (!signal.aborted) results.push(result)
    }
  }

  #isAbandoned({ item, attempt, terminal }: Workplace): boolean {
    const { items, attempts, terminals } = this.#services
    const current = items.reload(item)
    const isRunning = current.status === 'running'
    if (terminal) return isRunning || terminals.store.find(terminal.id)?.closesAt !== null
    return (
      !isRunning || current.attemptId !== attempt.id || attempts.current(current)?.state.agent !== undefined
    )
  }

  #dropAbandoned(): void {
    for (const [id, round] of this.#rounds) {
      if (!this.#isAbandoned(round.workplace)) continue
      round.cancellation.abort()
      this.#rounds.delete(id)
    }
  }

  #present(round: Round, hasEnded: boolean): object {
    const { workplace, commands, results } = round
    const failures = results.filter(({ exitCode }) => exitCode !== 0).length
    const checks = results.map(({ command, exitCode, timedOut, durationMs, output, step }) => ({
      command,
      exitCode,
      timedOut,
      durationMs,
      ...(exitCode !== 0 && { outputEnd: output.slice(-Math.ceil(MAX_OUTPUT_CHARACTERS / failures)) }),
      log: join(this.#folderOf(workplace), step, 'stdout'),
    }))
    return { state: hasEnded ? verdictOf(round) : 'running', checks, pending: commands.slice(results.length) }
  }
}

function verdictOf({ commands, results }: Round): string {
  if (commands.length === 0) return 'no_checks'
  if (results.length < commands.length) return 'cancelled'
  return results.every(({ exitCode }) => exitCode === 0) ? 'passed' : 'failed'
}
