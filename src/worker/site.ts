import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { escapePath } from 'tinyglobby'
import type { Job, Run } from '../execution/job.ts'
import { runProjectCommand } from '../execution/project-command.ts'
import type { Order, Parcel } from '../execution/remote/wire.ts'
import { stepScope } from '../execution/run-scope.ts'
import { ifExists, isInside } from '../platform/files.ts'
import { endLeftovers } from '../platform/steps/step.ts'
import { StepFiles } from '../platform/steps/step-files.ts'
import { git, tryGit } from '../workspaces/git.ts'
import { allocatePort } from '../workspaces/ports.ts'
import { restoreLooseWork } from '../workspaces/transfer.ts'
import { newWorkspace, type Workspace } from '../workspaces/workspace.ts'
import { initRepository } from './cache.ts'

/**
 * Where an Attempt works: a repository of its own and a worktree, which last for that Attempt. The path is the Item's,
 * because an agent finds its earlier sessions by their folder.
 */
export class Site {
  readonly #root: string
  readonly #repoPath: string
  readonly #path: string
  readonly #order: Order

  constructor(workFolder: string, order: Order) {
    this.#root = join(workFolder, order.job.item.id)
    this.#repoPath = join(this.#root, 'repo')
    this.#path = join(this.#root, 'tree')
    this.#order = order
  }

  /** The Job with this machine's paths, and without what the daemon has seen to. */
  jobFor({ brief, copies }: Parcel): Job {
    const {
      catchUp: _catchUp,
      onlyOver: _onlyOver,
      landed: _landed,
      planFrom: _planFrom,
      ...job
    } = this.#order.job
    const copyFiles = copies.map(({ path }) => escapePath(path))
    return {
      ...job,
      ...(brief !== null && { brief }),
      workspace: null,
      attachmentFolder: join(this.#root, 'attachments'),
      project: { ...job.project, repoPath: this.#repoPath, worktreeFolder: this.#root, copyFiles },
    }
  }

  /** Starts from nothing, so it is safe to repeat until an agent has begun. */
  async build(cachePath: string, parcel: Parcel): Promise<Workspace> {
    const { shipment, branch, baseCommit } = this.#order
    const [repoPath, path] = [this.#repoPath, this.#path]
    await rm(this.#root, { recursive: true, force: true })
    await initRepository(repoPath, shipment, ['--initial-branch=helm-unused'])
    this.#write('repo/.git/objects/info/alternates', `${join(cachePath, 'objects')}\n`)
    this.#write('repo/.git/info/exclude', parcel.excludes)
    appendFileSync(join(repoPath, '.git/config'), userSection(parcel.user))
    for (const copy of parcel.copies) {
      this.#write(`repo/${copy.path}`, Buffer.from(copy.data, 'base64'), copy.mode)
    }
    for (const [name, data] of Object.entries(parcel.attachments)) {
      this.#write(`attachments/${name}`, Buffer.from(data, 'base64'))
    }

    const refs = Object.entries({ ...shipment.refs, [`refs/heads/${branch}`]: shipment.work.head })
    const input = refs.map(([name, commit]) => `create ${name} ${commit}\n`).join('')
    await git(repoPath, ['update-ref', '--stdin'], { input })
    await git(repoPath, ['worktree', 'add', '--quiet', path, branch])
    await restoreLooseWork(path, shipment.work)
    return newWorkspace({ mode: 'worktree', repoPath, path, branch, baseCommit, port: await allocatePort() })
  }

  /** Runs the project's teardown, and ends what its set-up left running. */
  async tearDown(run: Run): Promise<void> {
    const { job, journal } = run
    const { workspace: place, start, beforeSetup } = journal.progress
    if (!place || !(start || beforeSetup) || !existsSync(place.path)) return
    const scope = { ...stepScope(run), signal: undefined }
    for (const [index, command] of job.project.teardown.entries()) {
      await runProjectCommand(
        { step: `teardown-${index + 1}`, command, place, item: job.item, leftovers: 'keep' },
        scope,
      )
    }
    for (const step of ifExists(() => readdirSync(journal.folder)) ?? []) {
      if (step.startsWith('setup')) await endLeftovers(new StepFiles(scope.folderOf(step)), place.path)
    }
  }

  remove(): Promise<void> {
    return rm(this.#root, { recursive: true, force: true })
  }

  /** Moves it to where it stays for good, with its own copy of the objects that it had borrowed. */
  async keepAt(folder: string): Promise<void> {
    if (!existsSync(folder) && existsSync(this.#root)) renameSync(this.#root, folder)
    await tryGit(join(folder, 'repo'), ['worktree', 'repair', join(folder, 'tree')])
    await tryGit(join(folder, 'repo'), ['repack', '-a', '-d', '--quiet'])
  }

  #write(name: string, content: string | Buffer, mode = 0o644): void {
    const path = join(this.#root, name)
    if (!isInside(path, this.#root)) throw new Error(`${name} leads out of the workspace.`)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content, { mode })
  }
}

function userSection(user: Parcel['user']): string {
  const quote = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
  const lines = Object.entries(user).map(([key, value]) => `\t${key} = ${quote(value)}\n`)
  return `[user]\n${lines.join('')}`
}
