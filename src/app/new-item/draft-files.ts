import { get, set } from 'idb-keyval'
import { create } from 'zustand'
import { formatBytes } from '../../protocol/text.ts'
import { LIMITS } from '../../protocol/values.ts'
import { newId } from '../state/new-id.ts'
import { noteKept, noteUnkept } from '../state/unkept.ts'

const KEY = 'new-item-files'

export interface DraftFile {
  id: string
  file: File
}

/** The attachments of the Item that is being written. Too large for localStorage, they are kept in IndexedDB. */
export const useDraftFiles = create<DraftFile[]>()(() => [])

void get<DraftFile[]>(KEY).then(
  (stored = []) => useDraftFiles.setState((added) => [...stored, ...added], true),
  console.warn,
)

const otherWindows = new BroadcastChannel(KEY)
otherWindows.onmessage = ({ data }: MessageEvent<DraftFile[]>) => useDraftFiles.setState(data, true)

function setDraftFiles(files: DraftFile[]): void {
  useDraftFiles.setState(files, true)
  otherWindows.postMessage(files)
  set(KEY, files).then(
    () => noteKept(KEY),
    () => (files.length > 0 ? noteUnkept(KEY) : noteKept(KEY)),
  )
}

export function removeDraftFiles(removed: DraftFile[]): void {
  setDraftFiles(useDraftFiles.getState().filter(({ id }) => !removed.some((file) => file.id === id)))
}

/** Adds all or none. Each is read at once, since a dropped file is only a pointer to one that may move. */
export async function addDraftFiles(chosen: File[]): Promise<void> {
  const all = [...useDraftFiles.getState().map(({ file }) => file), ...chosen]
  const bytes = all.reduce((sum, { size }) => sum + size, 0)
  if (all.length > LIMITS.attachments) throw new Error(`An Item takes up to ${LIMITS.attachments} files.`)
  if (bytes > LIMITS.attachmentBytes) {
    const limit = formatBytes(LIMITS.attachmentBytes)
    throw new Error(`That would be ${formatBytes(bytes)} of files, and an Item takes ${limit}.`)
  }
  const copies = await Promise.all(chosen.map(copyOf))
  setDraftFiles([...useDraftFiles.getState(), ...copies])
}

async function copyOf(file: File): Promise<DraftFile> {
  const content = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} could not be read. A folder can't be attached.`)
  })
  return { id: newId(), file: new File([content], file.name, { type: file.type }) }
}
