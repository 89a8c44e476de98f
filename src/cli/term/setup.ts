import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import type { Command } from 'commander'
import { decodeText } from '../../platform/decode.ts'
import { codeOf, HelmError, messageOf } from '../../protocol/errors.ts'
import type { CliTypeClient } from '../../protocol/terminal-type-client.ts'
import { CLI_TYPE_LIMITS, type SetupCheck, type SetupFile } from '../../protocol/terminal-types.ts'
import { confirm } from '../confirm.ts'
import { type ClientOptions, withClientOptions, withReadOptions } from '../connection.ts'
import { readBytes } from '../input.ts'
import { color, present, printError, printJson, printVerbatim, printWarning, safe } from '../output.ts'
import { cliTypeClient } from './clients.ts'

const PROFILE_FILE = 'profile.yaml'
const FILE_LIMIT = { bytes: CLI_TYPE_LIMITS.fileBytes, advice: 'No set-up is.' }

interface FileOptions extends ClientOptions {
  file: string
}

const readText = async (path: string): Promise<string> => decodeText(await readBytes(path, FILE_LIMIT))

export function defineSetup(setup: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    setup
      .command(usage, { isDefault: usage === 'show' })
      .description(summary)
      .option('--file <name>', 'or cli-types.yaml or bindings.yaml, if you keep those apart', PROFILE_FILE)

  withReadOptions(subcommand('show', 'Print the YAML')).action(async (options: FileOptions) => {
    const file = await cliTypeClient(options).file(options.file)
    if (options.json) printJson(file)
    else await printVerbatim(file.text)
  })

  withReadOptions(subcommand('path', 'Print where the YAML is')).action(async (options: FileOptions) => {
    const { path } = await cliTypeClient(options).file(options.file)
    present(options, { path }, () => [safe(path)])
  })

  withClientOptions(
    subcommand('edit', 'Edit the YAML in $VISUAL or $EDITOR; it is checked before it is saved'),
  ).action(edit)

  withClientOptions(
    subcommand(
      'check [path]',
      'List what is wrong with the YAML, or with a file in its place; "-" reads stdin',
    ),
  ).action(check)
}

async function check(path: string | undefined, options: FileOptions): Promise<void> {
  const client = cliTypeClient(options)
  const candidate = path === undefined ? {} : { name: options.file, text: await readText(path) }
  const found = await client.checkFiles(candidate)
  const outcome = path === undefined ? found : renamed(found, (await client.file(options.file)).path, path)
  present(options, outcome, ({ problems, remarks }) => [
    ...problems.map(({ message }) => color.red(safe(message))),
    ...remarks.map((remark) => color.yellow(safe(remark))),
    ...(problems.length === 0 ? ['The set-up is valid.'] : []),
  ])
  if (outcome.problems.length > 0) process.exitCode = 1
}

/** The daemon names the file that the text stands in for. */
function renamed({ problems, remarks }: SetupCheck, from: string, to: string): SetupCheck {
  const rename = (text: string): string => text.replaceAll(from, () => to)
  return {
    problems: problems.map(({ file, line, message }) => ({
      file: rename(file),
      line,
      message: rename(message),
    })),
    remarks: remarks.map(rename),
  }
}

/** The editor gets a copy, so that nothing half-written is ever in force. */
async function edit(options: FileOptions): Promise<void> {
  const client = cliTypeClient(options)
  const file = await client.file(options.file)
  const copy = join(mkdtempSync(join(tmpdir(), 'helm-setup-')), basename(file.path))
  writeFileSync(copy, file.text, { mode: 0o600 })
  const saved = await editUntilSaved(client, file, copy).catch((error: unknown) => {
    const kept = `${messageOf(error)} Your version is in ${copy}`
    throw error instanceof HelmError ? new HelmError(error.code, kept, error.extra) : error
  })
  rmSync(dirname(copy), { recursive: true })
  for (const remark of (await client.list()).remarks) printWarning(remark)
  present(options, saved ?? file, ({ path }) => [saved ? `Saved ${safe(path)}` : 'Nothing was changed.'])
}

/** Null when nothing was changed. */
async function editUntilSaved(
  client: CliTypeClient,
  file: SetupFile,
  copy: string,
): Promise<SetupFile | null> {
  for (;;) {
    runEditor(copy)
    const text = await readText(copy)
    if (text === file.text) return null
    try {
      return await client.saveFile(file.name, { text, revision: file.revision })
    } catch (error) {
      if (codeOf(error) !== 'invalid_config' || !process.stdin.isTTY) throw error
      printError(messageOf(error))
      if (!(await confirm('Edit it again?'))) throw new HelmError('invalid_config', 'Nothing was saved.')
    }
  }
}

/** Through the shell, since the variable may hold flags, as in `code --wait`. */
function runEditor(path: string): void {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi'
  const { status } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'helm', path], { stdio: 'inherit' })
  if (status === 0) return
  throw new HelmError(
    'invalid_input',
    `The editor (${editor}) failed, so nothing was saved. $EDITOR names another.`,
  )
}
