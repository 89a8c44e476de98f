import type { Item } from '../../items/item.ts'
import { isOkenaInstalled } from '../../okena/folder.ts'
import type { Config } from '../../protocol/config.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { OkenaWorkspace } from '../../protocol/okena.ts'

/** Never throws. Without Okena it costs one look for a file, and loads nothing. */
export async function viewOkenaWorkspace(item: Item, config: Config): Promise<OkenaWorkspace> {
  const isInstalled = isOkenaInstalled()
  const branchName = item.workspace?.branch ?? null
  const unavailable = { state: 'unavailable', label: 'Okena unavailable', branchName, isInstalled } as const
  if (!isInstalled) return { ...unavailable, detail: 'Okena is not installed.' }
  try {
    const { previewPlacement } = await import('./preview.ts')
    const { remoteCommit: _, ...placement } = await previewPlacement(item, config)
    return { ...placement, isInstalled }
  } catch (error) {
    return { ...unavailable, detail: messageOf(error) }
  }
}
