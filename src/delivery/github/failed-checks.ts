import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as z from 'zod'
import { withoutEscapes } from '../../platform/escapes.ts'
import { readTail } from '../../platform/text-pages.ts'
import { lastLines, truncate } from '../../protocol/text.ts'
import type { FailedCheck } from '../forge.ts'
import { checkFields, commitsSchema, readChecks } from './checks.ts'
import type { RepositoryQueries } from './repository-queries.ts'

const MAX_LOGS = 5
const SEARCHED_BYTES = 1024 * 1024
const TAIL_LINES = 150
const TAIL_CHARACTERS = 12_000

export async function readFailedChecks(queries: RepositoryQueries, number: number): Promise<FailedCheck[]> {
  const fields = `pullRequest(number: ${number}) { ${checkFields('title summary')} }`
  const schema = z.object({ pullRequest: z.object({ commits: commitsSchema }) })
  const { pullRequest } = await queries.ask({ name: 'FailedChecks', fields }, schema)
  const failed = readChecks(pullRequest.commits).checks.filter(({ state }) => state === 'failed')

  const checks: FailedCheck[] = []
  for (const [index, { jobId, account, ...check }] of failed.entries()) {
    const isTold = index < MAX_LOGS
    const log = isTold && jobId !== null ? await readJobLog(queries, jobId) : null
    checks.push({ ...check, output: log || truncate(account, isTold ? TAIL_CHARACTERS : 200) })
  }
  return checks
}

/** Through a file, as a log can be of any size. Null when it has expired or can't be had. */
async function readJobLog({ api, repository }: RepositoryQueries, jobId: number): Promise<string | null> {
  const folder = mkdtempSync(join(tmpdir(), 'helm-log-'))
  const path = join(folder, 'log')
  const descriptor = openSync(path, 'w')
  try {
    const isSaved = await api.saveTo(descriptor, `repos/${repository}/actions/jobs/${jobId}/logs`)
    return isSaved ? tailOf(readTail(path, SEARCHED_BYTES).content) : null
  } finally {
    closeSync(descriptor)
    rmSync(folder, { recursive: true, force: true })
  }
}

/** A job goes on after its failure, with clean-up that would crowd the failure out. */
function tailOf(log: string): string {
  const lines = withoutEscapes(log)
    .split(/\r?\n/)
    .map((line) => line.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ''))
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'))
  const untilFailure = lastError === -1 ? lines : lines.slice(0, lastError + 1)
  return lastLines(untilFailure.join('\n'), TAIL_LINES).slice(-TAIL_CHARACTERS)
}
