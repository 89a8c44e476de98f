import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { parse, stringify } from 'yaml'
import { USUAL_BINDINGS } from '../../protocol/bindings.ts'
import { OLD_TOOLS_FILE, PROFILE_FILE, Setup, TYPES_FILE } from './setup.ts'
import { YamlFile } from './yaml-file.ts'

const HEADING = `# This Profile's CLI types and directories. Helm applies what you save here at once.
# To add a type, give it any key, a name and a spawnCommand. Helm then gives it an id.
# {claudeMcp}, {codexMcp} and {piMcp} stand for the flags that give that agent Helm's tools.`

export const EMPTY_YAML = `${HEADING}
tools: {}
workingDirectories: []
`

const ON_ONE_LINE = { collectionStyle: 'flow', flowCollectionPadding: false } as const

function bindingLines(): string {
  return Object.entries(USUAL_BINDINGS)
    .map(([button, binding]) => `    ${button}: ${stringify(binding, ON_ONE_LINE).trim()}`)
    .join('\n')
}

/** The ids are the same in every Profile, so that a terminal that is moved keeps its type. */
export function readyMadeYaml(): string {
  const bindings = bindingLines()
  return `${HEADING}
tools:
  3f0c6f5e-8a41-4c7b-9d52-6b1e0a7c9f01:
    id: 3f0c6f5e-8a41-4c7b-9d52-6b1e0a7c9f01
    displayName: Claude Code
    name: Claude Code
    legacyKey: claude-code
    spawnCommand: claude {claudeMcp} --session-id {cliSessionName}
    # A session in which nothing was said can't be resumed.
    resumeCommand: claude {claudeMcp} --resume={cliSessionName} || claude {claudeMcp} --session-id {cliSessionName}
    continueCommand: claude {claudeMcp} --continue
  b7d2941a-5c36-4e08-a1f7-2d84c0e35b02:
    id: b7d2941a-5c36-4e08-a1f7-2d84c0e35b02
    displayName: Codex
    name: Codex
    legacyKey: codex
    spawnCommand: codex {codexMcp}
    continueCommand: codex resume --last {codexMcp}
  6e59a8c3-1f7d-4b92-8c60-f3a5d71e4803:
    id: 6e59a8c3-1f7d-4b92-8c60-f3a5d71e4803
    displayName: Pi
    name: Pi
    legacyKey: pi
    spawnCommand: pi --session-id {cliSessionName} {piMcp}
    resumeCommand: pi --session-id {cliSessionName} {piMcp}
    continueCommand: pi --continue {piMcp}
  d41b07f6-92e8-4a35-b6c9-58f2e3a0d704:
    id: d41b07f6-92e8-4a35-b6c9-58f2e3a0d704
    displayName: Shell
    name: Shell
    legacyKey: shell
    helmPreambleForInterSession: false
# What a gamepad's buttons do in a terminal of each type.
bindings:
  3f0c6f5e-8a41-4c7b-9d52-6b1e0a7c9f01: # Claude Code
${bindings}
  b7d2941a-5c36-4e08-a1f7-2d84c0e35b02: # Codex
${bindings}
  6e59a8c3-1f7d-4b92-8c60-f3a5d71e4803: # Pi
${bindings}
  d41b07f6-92e8-4a35-b6c9-58f2e3a0d704: # Shell
${bindings}
workingDirectories: []
`
}

/** What a ready-made type holds until somebody edits it. */
export function readyMadeEntry(id: string): unknown {
  return parse(readyMadeYaml()).tools[id]
}

/** Likewise its bindings, with their numbers as text, as a `YamlFile` reads them. */
export function readyMadeBindings(): unknown {
  return parse(bindingLines(), { schema: 'failsafe' })
}

/** A Profile with none of the files that define types has the ready-made ones. */
export function isUnwritten(folder: string): boolean {
  return ![PROFILE_FILE, TYPES_FILE, OLD_TOOLS_FILE].some((name) => existsSync(join(folder, name)))
}

/** A Profile's files, without writing any. */
export function openSetup(folder: string): Setup {
  return new Setup(folder, (name) => {
    const path = join(folder, name)
    return name === PROFILE_FILE && isUnwritten(folder)
      ? new YamlFile(path, readyMadeYaml())
      : YamlFile.read(path)
  })
}
