import { copyFileSync, lstatSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { decodeText } from '../platform/decode.ts'
import { ifExists, isInside, isOccupied, realPath } from '../platform/files.ts'
import { planFolder } from './names.ts'

const MAX_PLAN_FILES = 50
const MAX_PLAN_FILE_BYTES = 5_000_000
const MAX_PLAN_CHARACTERS = 80_000
const WRITTEN_BY_HELM = ['context.md', 'README.md']

export interface PlanArtifact {
  name: string
  content: string
}

/** The visible Markdown files in an Item's plan folder, oldest first. Links are not followed. */
export function readPlanArtifacts(workspacePath: string, planDirName: string): PlanArtifact[] {
  const folder = join(workspacePath, planFolder(planDirName))
  if (!isInside(realPath(folder), realPath(workspacePath))) return []
  return (ifExists(() => readdirSync(folder)) ?? [])
    .filter((name) => /^[^.].*\.md$/.test(name) && !WRITTEN_BY_HELM.includes(name))
    .map((name) => ({ name, stats: lstatSync(join(folder, name)) }))
    .filter(({ stats }) => stats.isFile() && stats.size <= MAX_PLAN_FILE_BYTES)
    .sort((first, second) => first.stats.mtimeMs - second.stats.mtimeMs)
    .slice(0, MAX_PLAN_FILES)
    .map(({ name }) => ({
      name,
      content: decodeText(readFileSync(join(folder, name))).slice(0, MAX_PLAN_CHARACTERS),
    }))
}

/** Without its tickets, whose marks tell of work that the other workspace lacks. Nothing is overwritten. */
export function copyPlan(fromPath: string, toPath: string, planDirName: string): void {
  const from = join(fromPath, planFolder(planDirName))
  const to = join(toPath, planFolder(planDirName))
  if (!isInside(realPath(to), realPath(toPath))) return
  mkdirSync(to, { recursive: true })
  for (const { name } of readPlanArtifacts(fromPath, planDirName)) {
    if (!isOccupied(join(to, name))) copyFileSync(join(from, name), join(to, name))
  }
}

export const SPEC_NAMES = ['spec.md', 'prd.md']

export function findSpec(workspacePath: string, planDirName: string): string | null {
  const folder = join(workspacePath, planFolder(planDirName))
  return SPEC_NAMES.find((name) => ifExists(() => lstatSync(join(folder, name)))?.isFile()) ?? null
}
