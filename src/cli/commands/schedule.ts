import type { Command } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { ScheduleClient } from '../../protocol/schedule-client.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, connect, readCommand } from '../connection.ts'
import { type PromptOptions, readPrompt, wholeNumber, withPromptOptions } from '../input.ts'
import { present, safe } from '../output.ts'
import {
  type ActionOptions,
  type CadenceOptions,
  cadenceOf,
  definitionOf,
  withActionOptions,
  withCadenceOptions,
} from '../schedule/options.ts'
import { defineReport } from '../schedule/report.ts'
import {
  describePreview,
  describeRuns,
  describeSchedule,
  describeSchedules,
  describeWithPrompt,
} from '../views/schedules.ts'

interface EditOptions extends ClientOptions, PromptOptions, CadenceOptions, ActionOptions {
  name?: string
  description?: string
  disabled?: boolean
  fromRun?: string
}

async function clientOf(options: ClientOptions): Promise<ScheduleClient> {
  const client = connect(options)
  return new ScheduleClient(client.call, options.profile ?? (await client.profiles()).activeProfileId)
}

export function defineSchedule(schedule: Command): void {
  const editing = (usage: string, summary: string): Command =>
    withPromptOptions(clientCommand(schedule, usage, summary)).option(
      '--description <text>',
      'a note for yourself',
    )

  readCommand(schedule, 'list', 'List the schedules, and the runs that need you')
    .option('--all', 'archived ones too')
    .action(async (options: ClientOptions & { all?: boolean }) => {
      const overview = await (await clientOf(options)).overview()
      const schedules = overview.schedules.filter(({ archivedAt }) => options.all || !archivedAt)
      present(options, { ...overview, schedules }, describeSchedules)
    })

  readCommand(schedule, 'show <schedule>', 'Show a schedule with its prompt').action(
    async (reference: string, options: ClientOptions) =>
      present(options, await (await clientOf(options)).editor(reference), describeWithPrompt),
  )

  const adding = editing('add <name>', 'Make a schedule')
    .option('--disabled', 'leave it disabled for now')
    .option('--from-run <run>', 'take the prompt and the action from a run in the history')
  withActionOptions(withCadenceOptions(adding)).action(add)

  const changing = editing('edit <schedule>', 'Change what the flags name; the value "none" clears')
  withActionOptions(withCadenceOptions(changing.option('--name <name>', 'a new name'))).action(edit)

  const previewing = clientCommand(schedule, 'preview', 'Show when a cadence would fire')
  withCadenceOptions(previewing.option('-n, --count <count>', 'how many times', wholeNumber)).action(
    async (options: ClientOptions & CadenceOptions & { count?: number }) => {
      const request = { ...cadenceOf(options), count: options.count }
      present(options, await (await clientOf(options)).preview(request), describePreview)
    },
  )

  const commands = [
    ['enable', 'Let a schedule fire, from now on'],
    ['disable', 'Keep a schedule from firing; a run under way goes on'],
    ['archive', 'Put a schedule away, and keep its history'],
    ['restore', 'Bring an archived schedule back, disabled'],
  ] as const
  for (const [command, summary] of commands) {
    clientCommand(schedule, `${command} <schedule>`, summary).action(
      async (reference: string, options: ClientOptions) => {
        const client = await clientOf(options)
        present(options, await client.command(await client.editor(reference), command), describeSchedule)
      },
    )
  }

  clientCommand(schedule, 'delete <schedule>', 'Delete a schedule and its history').action(
    async (reference: string, options: ClientOptions) => {
      const client = await clientOf(options)
      present(options, await client.remove(await client.editor(reference)), ({ name }) => [
        `Deleted ${safe(name)}.`,
      ])
    },
  )

  clientCommand(schedule, 'run <schedule>', 'Run a schedule now; exits with 1 if that is skipped').action(
    async (reference: string, options: ClientOptions) => {
      const run = await (await clientOf(options)).runNow(reference)
      present(options, run, () => describeRuns([run]))
      if (run.state.startsWith('skipped_')) process.exitCode = 1
    },
  )

  readCommand(schedule, 'history [schedule]', 'List the runs, newest first')
    .option('-n, --limit <count>', 'how many, up to 100 (default: 50)', wholeNumber)
    .option('--before <run>', 'only those older than this one')
    .action(
      async (reference: string | undefined, options: ClientOptions & { limit?: number; before?: string }) => {
        const { limit = 50, before } = options
        present(
          options,
          await (await clientOf(options)).history(reference ?? null, { limit, before }),
          describeRuns,
        )
      },
    )

  clientCommand(schedule, 'clear-history [schedule]', 'Forget the runs that have ended').action(
    async (reference: string | undefined, options: ClientOptions) =>
      present(
        options,
        await (await clientOf(options)).clearHistory(reference ?? null),
        ({ cleared, kept }) => [
          `Cleared ${plural(cleared, 'run')}.${kept > 0 ? ` Kept ${kept}, still open or with a worktree.` : ''}`,
        ],
      ),
  )

  const actOnRun =
    (command: 'cancel' | 'resolve' | 'clean') =>
    async (reference: string, options: ClientOptions & { force?: boolean }): Promise<void> => {
      const run = await (await clientOf(options)).runCommand(
        reference,
        command,
        options.force ? { force: true } : {},
      )
      present(options, run, () => describeRuns([run]))
    }
  clientCommand(schedule, 'cancel <run>', 'Stop a run, and close its terminal').action(actOnRun('cancel'))
  clientCommand(schedule, 'resolve <run>', 'Mark a run that needs you as dealt with').action(
    actOnRun('resolve'),
  )
  clientCommand(
    schedule,
    'clean <run>',
    "Remove a run's worktree; its work stays in its branch and a snapshot",
  )
    .option('--force', "discard ignored files, which can't be saved")
    .action(actOnRun('clean'))

  defineReport(schedule)
}

async function add(name: string, options: EditOptions): Promise<void> {
  const cadence = cadenceOf(options)
  const client = await clientOf(options)
  const before = options.fromRun ? (await client.runEditor(options.fromRun)).definition : undefined
  const prompt = (await readGivenPrompt(options)) ?? before?.prompt ?? (await readPrompt(options, false))
  if (!prompt) throw new HelmError('invalid_input', 'Say what to do, with --prompt or --prompt-file.')
  const definition = await definitionOf(options, prompt, connect(options), before)
  const input = { name, description: options.description, enabled: !options.disabled, ...cadence, definition }
  present(options, await client.create(input), describeSchedule)
}

async function edit(reference: string, options: EditOptions): Promise<void> {
  const client = await clientOf(options)
  const before = await client.editor(reference)
  const prompt = (await readGivenPrompt(options)) ?? before.definition.prompt
  const input = {
    name: options.name ?? before.name,
    description: options.description === 'none' ? null : (options.description ?? before.description),
    ...cadenceOf(options, before),
    definition: await definitionOf(options, prompt, connect(options), before.definition),
  }
  present(options, await client.update(before, input), describeSchedule)
}

/** Only when a flag asks, so that an edit in a script leaves stdin alone. */
async function readGivenPrompt(options: PromptOptions): Promise<string | undefined> {
  return (options.prompt ?? options.promptFile) === undefined ? undefined : readPrompt(options, false)
}
