import { type Command, Option } from 'commander'
import { LedgerClient } from '../protocol/ledger/client.ts'
import { MemoryClient } from '../protocol/ledger/memory-client.ts'
import { ResumableClient } from '../protocol/ledger/resumable-client.ts'
import type { ClientOptions } from './connection.ts'
import { wholeNumber } from './input.ts'
import { connectOrStart } from './reach.ts'
import { folderOf, type WorkspaceOptions, withWorkspaceOptions } from './workspace.ts'

export interface ScopeOptions extends WorkspaceOptions {
  all?: boolean
}

export interface ListOptions extends ScopeOptions {
  limit: number
}

export interface TaskOptions extends WorkspaceOptions {
  taskId: string
}

export async function connectToLedger(options: ClientOptions): Promise<LedgerClient> {
  return new LedgerClient(await connectOrStart(options))
}

export async function connectToMemory(options: ClientOptions): Promise<MemoryClient> {
  return new MemoryClient(await connectOrStart(options))
}

export async function connectToResumable(options: ClientOptions): Promise<ResumableClient> {
  return new ResumableClient(await connectOrStart(options))
}

/** The options of a listing, which covers one workspace unless it is told otherwise. */
export function withScopeOptions(command: Command): Command {
  return withWorkspaceOptions(command)
    .addOption(new Option('--all', 'cover every workspace of the Profile').conflicts('path'))
    .option('--profile <name>', 'look into another Profile')
}

export function scopeOf(options: ScopeOptions): { folder: string | undefined } {
  return { folder: options.all ? undefined : folderOf(options) }
}

export function withLimit(command: Command, usual: number): Command {
  return command.option('--limit <count>', 'how many to show, up to 1000', wholeNumber, usual)
}

/** Inside a governed command, the task is that command's. */
export function withTaskOption(command: Command): Command {
  const option = new Option('--task-id <id>', "the task's id, or its first six characters or more")
  return withWorkspaceOptions(command).addOption(option.env('HELM_TASK_ID').makeOptionMandatory())
}
