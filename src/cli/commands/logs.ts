import { watch } from 'node:fs'
import { join } from 'node:path'
import type { Command } from 'commander'
import { readOwner } from '../../platform/owner.ts'
import { findDataFolder, logFolder } from '../../platform/paths.ts'
import { readPage, readTail } from '../../platform/text-pages.ts'
import { type ClientOptions, withClientOptions } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { present, printVerbatim, safe } from '../output.ts'
import { findRunningDaemon } from '../service/running.ts'

const MAX_READ_BYTES = 10_000_000

interface LogsOptions extends ClientOptions {
  err?: boolean
  follow?: boolean
  lines: number
}

export function defineLogs(command: Command): void {
  withClientOptions(command)
    .option('--err', 'the warnings and errors')
    .option('-n, --lines <count>', 'how many of the last lines', wholeNumber, 100)
    .option('-f, --follow', 'keep printing what is added')
    .action(async (options: LogsOptions) => {
      const folder = await findLogFolder(options)
      const path = join(folder, options.err ? 'stderr.log' : 'stdout.log')
      const tail = readTail(path, MAX_READ_BYTES)
      const all = tail.content.split('\n').filter(Boolean)
      const lines = all.slice(Math.max(0, all.length - options.lines))
      present(options, { path, lines }, () =>
        all.length > 0 ? lines.map(safe) : [`Nothing has been logged in ${safe(path)}.`],
      )
      if (options.follow && !options.json) follow(folder, path, tail.nextOffset)
    })
}

/** The files are read directly, since the log matters most when the daemon won't start. */
async function findLogFolder(options: ClientOptions): Promise<string> {
  const running = await findRunningDaemon(options)
  const dataFolder = findDataFolder()
  return (
    running?.daemon.logFolder ??
    readOwner(dataFolder)?.logFolder ??
    logFolder(dataFolder, process.platform === 'darwin')
  )
}

function follow(folder: string, path: string, from: number): void {
  let offset = from
  watch(folder, () => {
    let page = readPage(path, offset, MAX_READ_BYTES)
    const wasRotated = page.size < offset
    if (wasRotated) page = readPage(path, 0, MAX_READ_BYTES)
    offset = page.nextOffset
    void printVerbatim(page.content)
  })
}
