import { createReadStream, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ifExists, readIfExists } from '../../platform/files.ts'
import { sha256 } from '../../platform/hash.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { HelmError } from '../../protocol/errors.ts'
import { storedNameOf } from '../../protocol/items.ts'
import { formatBytes } from '../../protocol/text.ts'
import { copyFiles, noteCopies } from '../../workspaces/copy-files.ts'
import { git, gitFolders, gitOrNull } from '../../workspaces/git.ts'
import { copyPlan } from '../../workspaces/plan-files.ts'
import { branchNameOf, findRemote } from '../../workspaces/repository.ts'
import { withScratch } from '../../workspaces/snapshots/store.ts'
import { findUnfinishedOperation } from '../../workspaces/status.ts'
import { captureWork, commitsOf, findPresent, type WorkState, writePack } from '../../workspaces/transfer.ts'
import type { Run, Shipment } from '../job.ts'
import { openWorkspace, recordCheckpoint } from '../prepare.ts'
import { changeWorkspace, tell, workspaceOf } from '../run-scope.ts'
import type { Contact } from './contact.ts'
import { CHUNK_BYTES, MAX_PACK_BYTES, type Order, type Parcel, type SentFile } from './wire.ts'

const MAX_COPIED_BYTES = 50_000_000

/** One at a time for a worker and a repository, so that the second finds the history there. */
const uploads = new KeyedMutex()

/** Makes the daemon's own worktree ready, short of set-up, and gives the worker all that it needs to begin. */
export async function sendWork(run: Run, contact: Contact): Promise<void> {
  const { job, journal, signal } = run
  await openWorkspace(run)
  const workspace = workspaceOf(run)
  const copied = await copyFiles(workspace.repoPath, workspace.path, job.project.copyFiles)
  const fresh = copied.filter((file) => !Object.hasOwn(workspace.copied, file))
  if (fresh.length > 0) changeWorkspace(run, { copied: noteCopies(workspace, fresh) })
  if (job.planFrom) copyPlan(job.planFrom, workspace.path, job.item.planDirName)
  if (!journal.progress.checkpoint) await recordCheckpoint(run)

  const work = await captureWork(workspaceOf(run), `workers/${job.attemptId}/sent`)
  await assertCanTravel(run, work)
  const shipment = await describeShipment(run, work)
  const { repository } = shipment
  await withScratch(async (scratch) => {
    writeFileSync(join(scratch, 'parcel.json'), JSON.stringify(await packParcel(run)))
    await upload(run, contact, scratch, 'parcel.json')
    const stock = async (): Promise<void> => {
      const known = await contact.ask('known', { repository })
      const shared = await findPresent(workspace.repoPath, known)
      await writePack(workspace.repoPath, shipment.commits, shared, join(scratch, 'sent.pack'))
      const bytes = await upload(run, contact, scratch, 'sent.pack')
      while (!(await contact.ask('stock', { shipment })).isDone) signal.throwIfAborted()
      tell(run, 'notice', `Sent ${formatBytes(bytes)} of commits to ${contact.worker.name}`)
    }
    await uploads.run(`${contact.worker.id} ${repository}`, stock, signal)
  })
  journal.record({ shipment })
}

export function orderOf(run: Run, shipment: Shipment): Order {
  const { brief: _, ...job } = run.job
  const { branch, baseCommit } = workspaceOf(run)
  const { commands = { setup: [], verify: [] } } = run.journal.progress
  return { job, shipment, branch: branch ?? job.branch, baseCommit, commands }
}

async function assertCanTravel(run: Run, work: WorkState): Promise<void> {
  const { path, branch } = workspaceOf(run)
  const refuse = (problem: string): HelmError =>
    new HelmError('unsupported', `A worker can't take this: ${problem}, or run it with \`--solver local\`.`)
  const operation = run.job.workspace && !work.merge && (await findUnfinishedOperation(path))
  if (operation) throw refuse(`${path} is in the middle of a ${operation}. Finish or abort it`)
  if (work.tip !== work.head) throw refuse(`${path} is not on ${branch}. Switch back to it`)
  if (existsSync(join((await gitFolders(path)).shared, 'shallow'))) {
    throw refuse('the repository is a shallow clone. Run `git fetch --unshallow` in it')
  }
  if (/^[^#\r\n]*[ \t]filter=lfs\b/m.test(readIfExists(join(path, '.gitattributes')) ?? '')) {
    throw refuse('the repository keeps files in Git LFS, and those do not travel. Keep them in git')
  }
}

async function describeShipment(run: Run, work: WorkState): Promise<Shipment> {
  const { baseUpdate, failedCommit } = run.job
  const { repoPath, baseCommit } = workspaceOf(run)
  const refs = await findRefs(run)
  const others = [baseCommit, baseUpdate?.commit ?? [], failedCommit ?? [], Object.values(refs)].flat()
  return {
    repository: sha256(`${repoPath} ${work.head.length}`).slice(0, 16),
    work,
    refs,
    commits: [...new Set([...others, ...commitsOf(work)])],
  }
}

/** The worker's repository has no remote, so its local base branch is put where the base resolves to here. */
async function findRefs(run: Run): Promise<Shipment['refs']> {
  const { baseRef, isFork, catchUp } = run.job
  const { repoPath, branch } = workspaceOf(run)
  const remote = await findRemote(repoPath)
  const base = branchNameOf(baseRef, remote)
  const tracked = remote
    ? [base, branch, catchUp?.baseBranch].map((name) => `refs/remotes/${remote}/${name}`)
    : []
  const wanted = [`refs/heads/${base}`, ...tracked]
  const listing = await git(repoPath, ['for-each-ref', '--format=%(refname) %(objectname)', ...wanted])
  const found = listing.split('\n').map((line) => line.split(' '))
  const refs = Object.fromEntries(found.filter(([name = '']) => wanted.includes(name)))
  const fetched = refs[`refs/remotes/${remote}/${base}`]
  const staysLocal = base === branch || (isFork && refs[`refs/heads/${base}`])
  if (fetched && !staysLocal) refs[`refs/heads/${base}`] = fetched
  return refs
}

async function packParcel(run: Run): Promise<Parcel> {
  const { task, attachmentFolder, brief = null } = run.job
  const { path } = workspaceOf(run)
  const names = (task.attachments ?? []).flatMap((attachment) => storedNameOf(attachment) ?? [])
  const attachments = names.flatMap((name) => {
    const data = attachmentFolder && ifExists(() => readFileSync(join(attachmentFolder, name), 'base64'))
    return data === null ? [] : [[name, data]]
  })
  return {
    brief,
    attachments: Object.fromEntries(attachments),
    copies: readCopies(run),
    excludes: readIfExists(join((await gitFolders(path)).shared, 'info/exclude')) ?? '',
    user: await readUser(path),
  }
}

async function readUser(path: string): Promise<Parcel['user']> {
  const listing = (await gitOrNull(path, ['config', '-z', '--get-regexp', '^user\\.(name|email)$'])) ?? ''
  return Object.fromEntries(
    [...listing.matchAll(/user\.(\w+)\n([^\0]*)\0/g)].map(([, key, value]) => [key, value]),
  )
}

/** From the repository's own checkout, as for any new worktree. */
function readCopies(run: Run): Parcel['copies'] {
  const { repoPath, copied } = workspaceOf(run)
  const files = Object.keys(copied).flatMap((path) => {
    const stats = ifExists(() => statSync(join(repoPath, path)))
    return stats ? [{ path, stats }] : []
  })
  const bytes = files.reduce((sum, { stats }) => sum + stats.size, 0)
  if (bytes > MAX_COPIED_BYTES) {
    throw new HelmError(
      'too_large',
      `copyFiles comes to ${formatBytes(bytes)}, and a worker takes ${formatBytes(MAX_COPIED_BYTES)}. Narrow the globs.`,
    )
  }
  return files.map(({ path, stats }) => ({
    path,
    mode: stats.mode & 0o777,
    data: readFileSync(join(repoPath, path), 'base64'),
  }))
}

async function upload({ signal }: Run, contact: Contact, folder: string, file: SentFile): Promise<number> {
  const { size } = statSync(join(folder, file))
  if (size > MAX_PACK_BYTES.sent) {
    throw new HelmError(
      'too_large',
      `The history comes to ${formatBytes(size)}, and a worker takes ${formatBytes(MAX_PACK_BYTES.sent)}. Run it with \`--solver local\`.`,
    )
  }
  let offset = 0
  for await (const chunk of createReadStream(join(folder, file), { highWaterMark: CHUNK_BYTES })) {
    signal.throwIfAborted()
    await contact.ask('put', { file, offset, data: chunk.toString('base64') })
    offset += chunk.length
  }
  return size
}
