import { type Command, Option } from 'commander'
import { EXIT_CODES } from '../../../protocol/ledger/commands.ts'
import { RISK_CLASSES, type RiskClass } from '../../../protocol/ledger/guard.ts'
import type { RiskyAction } from '../../../protocol/ledger/requests.ts'
import type { ResumableRun } from '../../../protocol/ledger/resumable.ts'
import type { ResumableClient } from '../../../protocol/ledger/resumable-client.ts'
import { shortId } from '../../../protocol/ledger/tasks.ts'
import { type ClientOptions, clientCommand } from '../../connection.ts'
import { collect, jsonObject, wholeNumber } from '../../input.ts'
import { connectToResumable, type ScopeOptions, scopeOf, withScopeOptions } from '../../ledger.ts'
import { present, safe } from '../../output.ts'
import { describeWaiting } from '../../views/approvals.ts'
import { describePhase, describeRun, describeRuns } from '../../views/resumable.ts'
import { folderOf, type WorkspaceOptions, withWorkspaceOptions } from '../../workspace.ts'

interface CreateOptions extends WorkspaceOptions {
  taskId?: string
  requester?: string
  sourceSurface?: string
  intent?: string
  riskClass?: RiskClass
  metaJson?: Record<string, unknown>
}

interface PhaseOptions extends ClientOptions {
  phase: string
  inputHash?: string
  processed?: string[]
  pending?: string[]
  stateJson?: Record<string, unknown>
  artifact?: string[]
  evidence?: string[]
}

interface ActionOptions extends ClientOptions {
  action: string
  resource: string
  riskClass: RiskClass
}

interface AskOptions extends ActionOptions {
  reason: string
  resumeCommand?: string
  expiresIn?: number
}

const riskClassOption = (): Option =>
  new Option('--risk-class <class>', 'the kind of risk').choices(RISK_CLASSES)
const describeState = (run: ResumableRun): string[] => [`Run ${shortId(run.task_id)} is ${run.status}.`]

export function addRunCommands(runs: Command): void {
  const onRun = (name: string, summary: string): Command => clientCommand(runs, `${name} <id>`, summary)

  withScopeOptions(runs.command('list', { isDefault: true }).description('List the latest 200')).action(
    async (options: ScopeOptions) => {
      present(options, await (await connectToResumable(options)).runs(scopeOf(options).folder), describeRuns)
    },
  )
  onRun('show', 'Show a run and its checkpoints').action(async (id: string, options: ClientOptions) => {
    present(options, await (await connectToResumable(options)).run(id), describeRun)
  })
  defineCreate(
    runs.command('create <message>').description('Make a run; the same id and message give the same run'),
  )

  const moves: [string, string, (client: ResumableClient, id: string) => Promise<ResumableRun>][] = [
    ['start', 'Mark it running', (client, id) => client.start(id)],
    ['pause', 'Mark it paused', (client, id) => client.pause(id)],
    ['complete', 'End it as completed', (client, id) => client.end(id, 'completed')],
    ['fail', 'Mark it failed; it can still be resumed', (client, id) => client.end(id, 'failed')],
    ['cancel', 'End it as cancelled', (client, id) => client.end(id, 'cancelled')],
  ]
  for (const [name, summary, move] of moves) {
    onRun(name, summary).action(async (id: string, options: ClientOptions) => {
      present(options, await move(await connectToResumable(options), id), describeState)
    })
  }

  defineCheckpoint(onRun('checkpoint', 'Save how far it has come; a repeat adds nothing'))
  onRun('resume', 'Mark it running, and print its last checkpoint').action(
    async (id: string, options: ClientOptions) => {
      present(options, await (await connectToResumable(options)).resume(id), describePhase)
    },
  )
  defineAsk(withAction(onRun('ask', 'Pause it until a person approves an action')))
  withAction(onRun('authorize', 'Check that an action is approved; exit 24 if not')).action(
    async (id: string, options: ActionOptions) => {
      const answer = await (await connectToResumable(options)).authorize(id, actionOf(options))
      present(options, answer, ({ reason }) => [safe(reason)])
      if (!answer.ok) process.exitCode = EXIT_CODES.approvalRequired
    },
  )
}

function defineCreate(create: Command): void {
  withWorkspaceOptions(create)
    .option('--task-id <id>', 'an id of your own for it')
    .option('--requester <name>', 'who asked for it')
    .option('--source-surface <name>', 'where they asked')
    .option('--intent <text>', 'what the message comes to')
    .addOption(riskClassOption())
    .option('--meta-json <json>', 'an object to keep with it', jsonObject)
    .action(async (message: string, options: CreateOptions) => {
      const run = await (await connectToResumable(options)).create({
        folder: folderOf(options),
        task_id: options.taskId,
        user_message: message,
        requester: options.requester,
        source_surface: options.sourceSurface,
        normalized_intent: options.intent,
        risk_class: options.riskClass,
        metadata: options.metaJson,
      })
      present(options, run, describeState)
    })
}

function defineCheckpoint(checkpoint: Command): void {
  checkpoint
    .requiredOption('--phase <name>', 'the phase that it is in')
    .option('--input-hash <hash>', "a digest of the phase's input")
    .option('--processed <item>', 'an item that is done; may be repeated', collect)
    .option('--pending <item>', 'an item that is left; may be repeated', collect)
    .option('--state-json <json>', 'whatever else it needs to go on', jsonObject)
    .option('--artifact <path>', 'something that it made; may be repeated', collect)
    .option('--evidence <text>', 'what a tool showed; may be repeated', collect)
    .action(async (id: string, options: PhaseOptions) => {
      const saved = await (await connectToResumable(options)).checkpoint(id, {
        phase: options.phase,
        input_hash: options.inputHash,
        processed_items: options.processed,
        pending_items: options.pending,
        state_blob: options.stateJson,
        output_artifacts: options.artifact,
        tool_evidence: options.evidence,
      })
      present(options, saved, ({ repeated, checkpoint_id }) => [
        `${repeated ? 'That was saved before, as' : 'Saved as'} ${shortId(checkpoint_id)}.`,
      ])
    })
}

function defineAsk(ask: Command): void {
  ask
    .requiredOption('--reason <text>', 'why it is a risk')
    .option('--resume-command <text>', 'what to run once it is approved')
    .option('--expires-in <seconds>', 'how long it stands (default: 24 hours)', wholeNumber)
    .action(async (id: string, options: AskOptions) => {
      const approval = await (await connectToResumable(options)).requestApproval(id, {
        ...actionOf(options),
        risk_reason: options.reason,
        resume_command: options.resumeCommand,
        expires_in_seconds: options.expiresIn,
      })
      present(options, approval, describeWaiting)
    })
}

function withAction(command: Command): Command {
  return command
    .requiredOption('--action <text>', 'what is to be done')
    .requiredOption('--resource <text>', 'what it is done to')
    .addOption(riskClassOption().makeOptionMandatory())
}

function actionOf({ action, resource, riskClass }: ActionOptions): RiskyAction {
  return { pending_action: action, resource, risk_class: riskClass }
}
