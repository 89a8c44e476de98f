import { type Command, Option } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import type { ProjectView } from '../../protocol/daemon.ts'
import { HelmError } from '../../protocol/errors.ts'
import { MERGE_METHODS, type MergeMethod, type RepairCause } from '../../protocol/pull-requests.ts'
import type { AddProjectRequest } from '../../protocol/requests.ts'
import { type ClientOptions, clientCommand, connect, readCommand, withClientOptions } from '../connection.ts'
import { collect, wholeNumber } from '../input.ts'
import { color, facts, present, safe } from '../output.ts'

/** A list is false when its `--no-` flag empties it. */
interface ProjectOptions
  extends ClientOptions,
    Partial<Record<'setup' | 'verify' | 'copyFiles' | 'teardown' | 'workerLabel', string[] | false>> {
  slug?: string
  baseBranch?: string
  autoRepair?: string | false
  maxAutoRepairs?: number
  mergeMethod?: MergeMethod
}

export function defineProject(project: Command): void {
  withSettings(
    project.command('add').description('Add a repository, detecting its base branch, set-up and checks'),
  )
    .argument('[path]', 'the repository', '.')
    .option('--slug <name>', "its name in Helm (default: the folder's)")
    .action(async (path: string, options: ProjectOptions) => {
      const added = await connect(options).addProject({
        repoPath: expandPath(path),
        slug: options.slug,
        ...settingsOf(options),
      })
      const next = `helm add --project ${added.slug} --prompt "..." --start --watch`
      present(options, added, () => [
        `Added ${describeProject(added).join('\n')}`,
        '',
        `Next: ${color.cyan(next)}`,
      ])
    })

  readCommand(project, 'list', "List the Profile's projects").action(async (options: ClientOptions) => {
    const projects = await connect(options).projects()
    const none = 'No projects yet. Add one with `helm project add <path>`.'
    present(options, projects, () => [
      projects.map((view) => describeProject(view).join('\n')).join('\n\n') || none,
    ])
  })

  withSettings(
    project
      .command('set')
      .description("Change a project's settings; a list that you give replaces the old one"),
  )
    .argument('<slug>', 'the project')
    .action(async (slug: string, options: ProjectOptions) => {
      const settings = settingsOf(options)
      if (Object.values(settings).every((value) => value === undefined)) {
        throw new HelmError('invalid_input', 'Say what to change, such as --verify "npm test".')
      }
      present(options, await connect(options).updateProject(slug, settings), describeProject)
    })

  clientCommand(project, 'remove', 'Forget a project; its repository and Items stay')
    .argument('<slug>', 'the project')
    .action(async (slug: string, options: ClientOptions) => {
      present(options, await connect(options).removeProject(slug), () => [
        `Removed ${safe(slug)}. Its repository and Items stay.`,
      ])
    })
}

function withSettings(command: Command): Command {
  return withClientOptions(command)
    .option('--base-branch <branch>', 'where work starts from')
    .option('--setup <command>', 'run in each new worktree; repeatable', collect)
    .option('--no-setup', 'run nothing in a new worktree')
    .option('--verify <command>', 'a check that the work must pass; repeatable', collect)
    .option('--no-verify', 'run no checks')
    .option('--copy-files <glob>', 'untracked files to copy into each worktree; repeatable', collect)
    .option('--no-copy-files', 'copy nothing')
    .option('--teardown <command>', 'run before a worktree is removed; repeatable', collect)
    .option('--no-teardown', 'run nothing before a worktree is removed')
    .option('--worker-label <label>', 'a label that a worker must have to run its Items; repeatable', collect)
    .option('--no-worker-label', 'let any worker run its Items')
    .option(
      '--auto-repair <causes>',
      'what Helm mends on a pull request by itself: any of ci,conflict,review',
    )
    .option('--no-auto-repair', 'leave every pull request to you')
    .option('--max-auto-repairs <count>', 'the limit for one pull request', wholeNumber)
    .addOption(new Option('--merge-method <how>', 'how pull requests are merged').choices(MERGE_METHODS))
}

function settingsOf(options: ProjectOptions): Omit<AddProjectRequest, 'repoPath' | 'slug'> {
  const listOf = (value: string[] | false | undefined): string[] | undefined => (value === false ? [] : value)
  return {
    baseBranch: options.baseBranch,
    setup: listOf(options.setup),
    verify: listOf(options.verify),
    copyFiles: listOf(options.copyFiles),
    teardown: listOf(options.teardown),
    workerLabels: listOf(options.workerLabel),
    autoRepair: listOf(
      options.autoRepair === false ? false : options.autoRepair?.split(/[\s,]+/).filter(Boolean),
    ) as RepairCause[] | undefined,
    maxAutoRepairs: options.maxAutoRepairs,
    mergeMethod: options.mergeMethod,
  }
}

function describeProject(project: ProjectView): string[] {
  const lines = (commands: string[]): string => safe(commands.join('\n'))
  const noChecks = color.yellow(`none; add one with \`helm project set ${project.slug} --verify <command>\``)
  const heading = `${color.bold(safe(project.slug))}  ${safe(project.repoPath)}`
  if (project.problem) return [heading, ...facts([['Problem', color.red(safe(project.problem))]])]
  return [
    heading,
    ...facts([
      ['Base branch', safe(project.baseBranch ?? '')],
      ['Set-up', lines(project.setup) || 'none'],
      ['Checks', lines(project.verify) || noChecks],
      ['Copied files', lines(project.copyFiles)],
      ['Teardown', lines(project.teardown)],
      ['Worker labels', project.workerLabels.join(', ')],
      ['Warning', project.warnings.length > 0 && color.yellow(lines(project.warnings))],
      [
        'Delivery',
        project.forge ? `pull requests on ${project.forge}` : 'merged locally, as it has no GitHub remote',
      ],
      ['Auto-repair', project.forge && describeAutoRepair(project)],
      ['Merge method', project.forge && project.mergeMethod],
    ]),
  ]
}

function describeAutoRepair({ autoRepair, maxAutoRepairs }: ProjectView): string {
  return autoRepair.length > 0
    ? `${autoRepair.join(', ')}; up to ${maxAutoRepairs} for a pull request`
    : 'off'
}
