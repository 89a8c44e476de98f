import { assertImportFits, type ImportRequest, pickPlanFiles } from '../../protocol/plan-import.ts'
import { readBase64 } from '../ui/files.ts'

export type ChosenFiles = ImportRequest['files']

/** Adds what a person picked or dropped. A file replaces an earlier one of its name. */
export async function addFiles(earlier: ChosenFiles, given: File[]): Promise<ChosenFiles> {
  const files = given.some((file) => file.webkitRelativePath) ? planFilesOfFolder(given) : given
  assertImportFits(files.map(({ size }) => size))
  const added = await Promise.all(files.map(read))
  return [...earlier.filter(({ name }) => !added.some((file) => file.name === name)), ...added]
}

function planFilesOfFolder(files: File[]): File[] {
  const byPath = new Map(files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ''), file]))
  const picked = pickPlanFiles([...byPath.keys()]).flatMap((path) => byPath.get(path) ?? [])
  if (picked.length === 0) throw new Error('That folder holds no plans.yaml, plans folder or plan file.')
  return picked
}

async function read(file: File): Promise<ChosenFiles[number]> {
  const name = file.webkitRelativePath || file.name
  const dataBase64 = await readBase64(file).catch(() => {
    throw new Error(`${name} could not be read. For a folder, use “Choose a folder”.`)
  })
  return { name, dataBase64 }
}
