import {
  closeSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  type Stats,
} from 'node:fs'
import { mkdtemp, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Environment } from '../platform/environment.ts'
import { ifExists, realPath } from '../platform/files.ts'
import { fallbackIdentity, git, gitList, gitOrNull, gitPath, headCommit, keepCommit } from './git.ts'
import { readChanges, readOverlooked } from './status.ts'

/** Begins the line, in the staged commit's message, that lists the files which git had been told to overlook. */
const OVERLOOKED = 'Overlooked: '

const MODE = { file: '100644', executable: '100755', link: '120000', absent: '000000' }

/**
 * Saves what is uncommitted in a checkout as a commit under `refs/helm/`, and returns the ref. Files are
 * stored byte for byte, past any filter. The parents are HEAD and a commit of the staged state. The index,
 * the branches and the stash are not touched.
 */
export async function takeSnapshot(
  path: string,
  name: string,
  skip: (file: string) => boolean,
): Promise<string> {
  const head = await headCommit(path)
  const { tracked, untracked } = await readChanges(path)
  const overlooked = await readOverlooked(path)
  const isSubmodule = (file: string): boolean => existsSync(join(path, file, '.git'))
  const files = [...tracked, ...overlooked, ...untracked].filter((file) => !skip(file) && !isSubmodule(file))
  const identity = await fallbackIdentity(path)
  const commit = (tree: string, message: string, parents: string[]): Promise<string> =>
    git(
      path,
      ['commit-tree', '--no-gpg-sign', '-m', message, ...parents.flatMap((parent) => ['-p', parent]), tree],
      {
        env: identity,
      },
    )

  const scratch = await mkdtemp(join(tmpdir(), 'helm-index-'))
  try {
    const env = { GIT_INDEX_FILE: join(scratch, 'index') }
    copyFileSync(await gitPath(path, 'index'), env.GIT_INDEX_FILE)
    // An index with conflicts has no tree; the files themselves still hold both sides.
    const stagedTree = (await gitOrNull(path, ['write-tree'], { env })) ?? `${head}^{tree}`
    const staged = await commit(stagedTree, `Staged changes\n\n${OVERLOOKED}${JSON.stringify(overlooked)}`, [
      head,
    ])
    const tree = await writeFilesTree(path, head, [...new Set(files)], env)
    return await keepCommit(path, name, await commit(tree, 'Uncommitted work, saved by Helm', [head, staged]))
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}

async function writeFilesTree(
  path: string,
  head: string,
  files: string[],
  env: Environment,
): Promise<string> {
  const regular: { file: string; mode: string }[] = []
  const removals: string[] = []
  const additions: string[] = []
  for (const file of files) {
    const stats = statInPlace(path, file)
    if (stats?.isFile()) regular.push({ file, mode: stats.mode & 0o100 ? MODE.executable : MODE.file })
    else if (stats?.isSymbolicLink()) {
      const target = readlinkSync(join(path, file), 'buffer')
      additions.push(
        `${MODE.link} ${await git(path, ['hash-object', '-w', '--stdin'], { input: target })}\t${file}`,
      )
    } else {
      removals.push(`0 ${'0'.repeat(head.length)}\t${file}`)
    }
  }
  const input = regular.map(({ file }) => `${quotePath(file)}\n`).join('')
  const blobs = (await git(path, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input })).split(
    '\n',
  )
  for (const [index, { file, mode }] of regular.entries()) additions.push(`${mode} ${blobs[index]}\t${file}`)

  await git(path, ['read-tree', head], { env })
  const entries = [...removals, ...additions].map((entry) => `${entry}\0`).join('')
  await git(path, ['update-index', '--add', '--replace', '-z', '--index-info'], { env, input: entries })
  return git(path, ['write-tree'], { env })
}

/** A file below a folder that has become a link is gone, whatever the link leads to. */
function statInPlace(root: string, file: string): Stats | null {
  const path = join(root, file)
  return realPath(dirname(path)) === dirname(path) ? ifExists(() => lstatSync(path)) : null
}

function quotePath(file: string): string {
  return `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`
}

/** The commit that was checked out when the snapshot was taken. */
export function snapshotBase(repoPath: string, snapshot: string): Promise<string> {
  return git(repoPath, ['rev-parse', '--verify', `${snapshot}^1`])
}

/** Brings a snapshot's changes back into a fresh checkout of its base. */
export async function applySnapshot(path: string, snapshot: string): Promise<void> {
  const raw = await gitList(path, ['diff-tree', '-r', '-z', '--no-renames', `${snapshot}^1`, snapshot])
  const entries: { file: string; mode: string; blob: string }[] = []
  for (let index = 0; index < raw.length; index += 2) {
    const [, mode = '', , blob = ''] = raw[index]?.split(' ') ?? []
    entries.push({ file: raw[index + 1] ?? '', mode, blob })
  }

  // Everything goes first, since a file may have become a folder or the reverse.
  for (const { file } of entries) {
    if (statInPlace(path, file)) await rm(join(path, file), { recursive: true })
  }
  for (const { file, mode, blob } of entries.filter((entry) => entry.mode !== MODE.absent)) {
    const target = join(path, file)
    mkdirSync(dirname(target), { recursive: true })
    if (mode === MODE.link) await symlink(await git(path, ['cat-file', 'blob', blob]), target)
    else await writeBlob(path, blob, target, mode === MODE.executable ? 0o777 : 0o666)
  }
  await git(path, ['read-tree', '--reset', '-i', `${snapshot}^2`])

  // Without its mark, a local edit that was never meant to be committed would be.
  const [, overlooked = '[]'] = (await git(path, ['cat-file', 'commit', `${snapshot}^2`])).split(
    `\n${OVERLOOKED}`,
  )
  const input = (JSON.parse(overlooked) as string[]).join('\0')
  await git(path, ['update-index', '--skip-worktree', '-z', '--stdin'], { input })
}

async function writeBlob(repoPath: string, blob: string, target: string, permissions: number): Promise<void> {
  const descriptor = openSync(target, 'wx', permissions)
  try {
    await git(repoPath, ['cat-file', 'blob', blob], { stdoutTo: descriptor })
  } finally {
    closeSync(descriptor)
  }
}
