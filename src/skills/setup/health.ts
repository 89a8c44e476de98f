import { statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fields, parseEvent } from '../../agents/stream.ts'
import { SECOND } from '../../platform/clock.ts'
import { ifExists, readIfExists } from '../../platform/files.ts'
import { parseJson } from '../../platform/json.ts'
import { runProcess } from '../../platform/process.ts'
import { messageOf } from '../../protocol/errors.ts'
import { HOOKS_NOT_INSTALLED, type SkillsStatus } from '../../protocol/skills.ts'
import { LOCAL_SETTINGS } from '../../workspaces/claude-hooks.ts'
import { PROBE_EVENT } from '../hooks/events.ts'
import { isClaimed, isFork, isSessionId, readRecord } from '../sessions/records.ts'
import { describeReadOnly, type Helix } from '../store/helix.ts'
import { claudeFolder, transcriptFolder, transcriptsIn } from '../transcripts/find.ts'
import { hookCommand, registrationOf } from './registration.ts'

export interface HookHealth {
  state: SkillsStatus['hooks']
  /** The cause and the next step, unless the hooks work. */
  problem: string | null
}

/** Reads the settings as Claude Code would, and runs the hook as it would. */
export async function checkHooks(helix: Helix): Promise<HookHealth> {
  try {
    const { state } = registrationOf(helix)
    if (state === 'not_installed') return { state, problem: HOOKS_NOT_INSTALLED }
    if (state === 'outdated') {
      return {
        state,
        problem: 'The hooks are incomplete, or run another copy of Helm or Node. Run `helm skills init`.',
      }
    }
    const cause = whyHooksAreOff(helix)
    if (cause) return { state: 'disabled', problem: cause }
    const readOnly = describeReadOnly(helix)
    if (readOnly) return { state: 'failing', problem: readOnly }
    if (!(await answersProbe(helix))) {
      return { state: 'failing', problem: `The hook does not answer: ${hookCommand()}. Install Helm again.` }
    }
    const missed = lastSessionIfMissed(helix)
    if (!missed) return { state, problem: null }
    return {
      state: 'unconfirmed',
      problem: `The hooks recorded nothing of the last session here, ${missed}. Unless it ran with hooks off, Claude Code may be refusing ${LOCAL_SETTINGS}: \`/hooks\` in a session shows what it loaded.`,
    }
  } catch (error) {
    return { state: 'failing', problem: messageOf(error) }
  }
}

function whyHooksAreOff({ root }: Helix): string | null {
  const local = join(root, LOCAL_SETTINGS)
  if (!readPlainJson(local)) {
    return `Claude Code ignores ${local}, since it has a comment or a trailing comma. Remove that.`
  }
  // The first file that has the key decides.
  for (const path of [local, join(root, '.claude/settings.json'), join(claudeFolder(), 'settings.json')]) {
    const { disableAllHooks } = fields(readPlainJson(path))
    if (disableAllHooks === true) return `${path} sets disableAllHooks. Remove that.`
    if (disableAllHooks === false) break
  }
  return null
}

/** Undefined for a file that Claude Code would pass over. */
function readPlainJson(path: string): unknown {
  return parseJson((readIfExists(path) ?? '').replace(/^\uFEFF/, ''))
}

/** Claude Code drops a whole settings file for one bad value, and a policy can turn hooks off. Only this shows it. */
function lastSessionIfMissed(helix: Helix): string | null {
  const installedAt = statSync(join(helix.root, LOCAL_SETTINGS)).mtimeMs
  const [last] = transcriptsIn(transcriptFolder(helix.root))
    .map((path) => ({
      id: basename(path, '.jsonl'),
      bornAt: ifExists(() => statSync(path))?.birthtimeMs ?? 0,
    }))
    .filter(({ id, bornAt }) => isSessionId(id) && !id.startsWith('agent-') && bornAt > installedAt)
    .sort((one, other) => other.bornAt - one.bornAt)
  if (!last) return null
  const { id } = last
  const wasSeen = readRecord(helix, id)?.source === 'hooks' || isClaimed(helix, id) || isFork(helix, id)
  return wasSeen ? null : id
}

async function answersProbe({ root }: Helix): Promise<boolean> {
  const { stdout } = await runProcess('/bin/sh', ['-c', hookCommand()], {
    env: { CLAUDE_PROJECT_DIR: root },
    input: JSON.stringify({ hook_event_name: PROBE_EVENT, session_id: 'probe' }),
    timeoutMs: 10 * SECOND,
  })
  return parseEvent(stdout).root === root
}
