import { test } from 'vitest'
import { write } from '../test/support/sandbox.ts'
import { recordedHooks, SETTINGS, SkillProject } from '../test/support/skill-project.ts'
import { percentile, printMachine } from './figures.ts'

const ROUNDS = 100
const TARGET = 1.5
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop', 'SessionEnd']
const BARE = 'Bare Node'
const SKILL = '.helix/skills/testing/SKILL.md'
const EDITS = {
  "SessionStart after a skill's text was edited": (text, round) => `${text}${round} `,
  'SessionStart after its front matter was edited': (text, round) =>
    text.replace(/^---\n(# .*\n)?/, `---\n# ${round}\n`),
}

test('the skill hooks, beside a bare start of Node', async () => {
  const project = await SkillProject.initialised()
  const { box } = project
  project.startTournament('code-review', 'Read it once.', 'Read it twice.')
  const hook = JSON.parse(project.read(SETTINGS)).hooks.Stop[0].hooks[0].command
  const bare = `${process.execPath} ${write(box.path('empty.cjs'), '')}`
  const payloads = EVENTS.map((name) => recordedHooks('headless').find((one) => one.hook_event_name === name))
  const times = Object.fromEntries([BARE, ...EVENTS, ...Object.keys(EDITS)].map((name) => [name, []]))

  /** Through a shell, as Claude Code runs a hook. */
  async function measure(name, command, payload) {
    const script = 'TIMEFORMAT="%R %U %S"; time sh -c "$0" > /dev/null'
    const options = { input: JSON.stringify(payload), env: { CLAUDE_PROJECT_DIR: project.repo } }
    const { stderr } = await box.spawn('bash', ['-c', script, command], options).done
    const [wall, user, system] = stderr.split(' ').map((seconds) => seconds * 1000)
    times[name].push({ wall, cpu: user + system })
  }

  for (let round = 0; round < ROUNDS; round++) {
    await measure(BARE, bare, {})
    for (const payload of payloads) {
      await measure(payload.hook_event_name, hook, { ...payload, session_id: `session-${round}` })
    }
    for (const [index, [name, edit]] of Object.entries(EDITS).entries()) {
      const session_id = `edited-${index}-${round}`
      project.write(SKILL, edit(project.read(SKILL), round))
      await measure(name, hook, { ...payloads[0], session_id })
      await project.hook({ ...payloads.at(-1), session_id })
    }
  }

  printMachine()
  console.log(`${(await project.json('status')).sessions.scored} sessions were scored`)
  const median = (name, clock) =>
    percentile(
      times[name].map((time) => time[clock]),
      0.5,
    )
  for (const name of Object.keys(times)) {
    const figures = ['wall', 'cpu'].map((clock) => {
      const ratio = median(name, clock) / median(BARE, clock)
      return `${clock} ${median(name, clock).toFixed(0)} ms, ${ratio.toFixed(2)}×${ratio > TARGET ? ' MISSED' : ''}`
    })
    console.log(`${name.padEnd(48)} ${figures.join('; ')}`)
  }
})
