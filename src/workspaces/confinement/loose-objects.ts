import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { ifExists } from '../../platform/files.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { git, gitFolders } from '../git.ts'

const turns = new KeyedMutex()

/**
 * A sandboxed command must be able to add loose objects, so it can also destroy those that are there. Packs are
 * read-only to it, and git prefers them. `git repack` would walk the history, and leave out what no ref holds.
 */
export function packLooseObjects(repoPath: string): Promise<void> {
  return turns.run(repoPath, async () => {
    const objects = join((await gitFolders(repoPath)).shared, 'objects')
    const input = listLooseObjects(objects).join('\n')
    if (!input) return
    const flags = ['--quiet', '--incremental', '--non-empty']
    await git(repoPath, ['pack-objects', ...flags, join(objects, 'pack/pack')], { input: `${input}\n` })
    await git(repoPath, ['prune-packed', '--quiet'])
  })
}

function listLooseObjects(objects: string): string[] {
  const entriesOf = (folder: string) => ifExists(() => readdirSync(folder, { withFileTypes: true })) ?? []
  return entriesOf(objects)
    .filter((entry) => entry.isDirectory() && /^[0-9a-f]{2}$/.test(entry.name))
    .flatMap(({ name: start }) =>
      entriesOf(join(objects, start))
        .filter((entry) => entry.isFile() && /^[0-9a-f]{38,62}$/.test(entry.name))
        .map(({ name }) => start + name),
    )
}
