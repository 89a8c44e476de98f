import { isUtf8 } from 'node:buffer'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { setValue } from '../platform/config/jsonc-edit.ts'
import { decodeText, isUtf16 } from '../platform/decode.ts'
import { ifExists, realPath, replaceUserFile } from '../platform/files.ts'
import { isObject } from '../platform/json.ts'
import { locateInJsonc, parseJsonc, readJsoncText } from '../platform/jsonc.ts'
import { HelmError } from '../protocol/errors.ts'
import type { HookStatus } from '../protocol/ledger/edits.ts'
import { excludeFiles } from './excludes.ts'

export const LOCAL_SETTINGS = '.claude/settings.local.json'

interface Hook {
  type?: string
  command?: string
  timeout?: number
}

export interface HookGroup {
  matcher?: string
  hooks?: Hook[]
}

type Hooks = Record<string, HookGroup[]>
type Keys = (string | number)[]

/** The entries that one of Helm's features keeps among the user's own. */
export interface HookSet {
  /** By Claude Code's event. */
  groups: Record<string, HookGroup>
  /** Also matches what another copy of Helm wrote. */
  ownCommand: RegExp
}

export function hooksStatus(workspace: string, set: HookSet): HookStatus {
  const path = join(workspace, LOCAL_SETTINGS)
  const { hooks = {}, disableAllHooks } = readClaudeSettings(path)
  const isCurrent = Object.entries(set.groups).every(([event, own]) =>
    hooks[event]?.some((group) => isDeepStrictEqual(group, own)),
  )
  const condition = isCurrent ? 'installed' : 'outdated'
  return {
    settings_path: path,
    state: ownParts(hooks, set).length > 0 ? condition : 'not_installed',
    disabled: disableAllHooks === true,
  }
}

export async function installHooks(workspace: string, set: HookSet): Promise<void> {
  if (hooksStatus(workspace, set).state === 'installed') return
  // The file holds this machine's paths.
  if (existsSync(join(workspace, '.git'))) await excludeFiles(workspace, [LOCAL_SETTINGS])
  uninstallHooks(workspace, set)
  editSettings(workspace, (text, hooks) =>
    Object.entries(set.groups).reduce((edited, [event, group]) => {
      const groups = hooks[event]
      return groups
        ? setValue(edited, ['hooks', event, groups.length], group)
        : setValue(edited, ['hooks', event], [group])
    }, text),
  )
}

export function uninstallHooks(workspace: string, set: HookSet): void {
  editSettings(workspace, (text, hooks) =>
    ownParts(hooks, set)
      .reduceRight((edited, keys) => setValue(edited, keys, undefined), text)
      .replace(/^\{\n\}/, '{}'),
  )
}

/** Empty when there is no file. Refuses one whose hooks have another shape than Claude Code's. */
function readClaudeSettings(path: string): { hooks?: Hooks; disableAllHooks?: unknown } {
  const text = readJsoncText(path)
  if (text === null) return {}
  const refuse = (keys: Keys, expected: string): never => {
    const problem = `${keys.join('.') || 'The file'} must be ${expected}.`
    throw new HelmError('invalid_config', locateInJsonc(text, path, keys) + problem)
  }
  const object = (value: unknown, keys: Keys): Record<string, unknown> =>
    isObject(value) ? { ...value } : refuse(keys, 'an object')
  const objects = (value: unknown, keys: Keys): Record<string, unknown>[] =>
    Array.isArray(value)
      ? value.map((entry, index) => object(entry, [...keys, index]))
      : refuse(keys, 'a list')

  const settings = object(parseJsonc(text, path), [])
  const { hooks = {} } = settings
  for (const [event, groups] of Object.entries(object(hooks, ['hooks']))) {
    for (const [index, { hooks = [] }] of objects(groups, ['hooks', event]).entries()) {
      objects(hooks, ['hooks', event, index, 'hooks'])
    }
  }
  return settings
}

/** The places of the set's hooks, in the order of the file. What holds nothing else stands for them. */
function ownParts(hooks: Hooks, { ownCommand }: HookSet): Keys[] {
  const isOwn = (hook: Hook): boolean => ownCommand.test(hook.command ?? '')
  const isOwnGroup = ({ hooks = [] }: HookGroup): boolean => hooks.length > 0 && hooks.every(isOwn)
  const isOwnEvent = (groups: HookGroup[]): boolean => groups.length > 0 && groups.every(isOwnGroup)
  const events = Object.entries(hooks)
  if (events.length > 0 && events.every(([, groups]) => isOwnEvent(groups))) return [['hooks']]
  return events.flatMap(([event, groups]) => {
    if (isOwnEvent(groups)) return [['hooks', event]]
    return groups.flatMap((group, index) => {
      if (isOwnGroup(group)) return [['hooks', event, index]]
      return (group.hooks ?? []).flatMap((hook, place) =>
        isOwn(hook) ? [['hooks', event, index, 'hooks', place]] : [],
      )
    })
  })
}

/** Keeps the file's mode, line ends and BOM, and writes through a link. */
function editSettings(workspace: string, edit: (text: string, hooks: Hooks) => string): void {
  const { hooks = {} } = readClaudeSettings(join(workspace, LOCAL_SETTINGS))
  const path = realPath(join(workspace, LOCAL_SETTINGS))
  const bytes = ifExists(() => readFileSync(path)) ?? Buffer.alloc(0)
  if (isUtf16(bytes) || !isUtf8(bytes)) {
    throw new HelmError(
      'invalid_config',
      `${path} is not UTF-8, which Claude Code expects. Save it as UTF-8.`,
    )
  }
  const text = decodeText(bytes).trim() ? decodeText(bytes) : '{}\n'
  const edited = edit(text, hooks)
  if (edited === text) return

  const mark = bytes.toString().startsWith('\uFEFF') ? '\uFEFF' : ''
  replaceUserFile(path, mark + (bytes.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited))
}
