import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Clock } from '../support/clock.ts'
import { connectMcp } from '../support/mcp.ts'
import { read, write } from '../support/sandbox.ts'
import {
  killHost,
  startHelmForTerminals,
  textOf,
  waitForTerminal,
  waitForText,
} from '../support/terminals.ts'
import { until } from '../support/wait.ts'

/** Notes each line that it is sent, and runs the file `<line>.sh` if there is one. Resumed, it prints an old limit. */
const AGENT = `printf '\\033[?2004h'
[ "$1" = --resume ] && echo 'Earlier: try again at 7pm'
echo "ready $1"
while read -r line && [ "$line" != quit ]; do
  echo "$line" >> "$HOME/heard-$HELM_SESSION_NAME"
  [ -f "$HOME/$line.sh" ] && . "$HOME/$line.sh"
done`

const LIMIT_RULE = {
  regex: 'try again at (\\S+)',
  action: 'wait-until',
  timeGroup: 1,
  onResume: 'continue{Enter}',
}

/** The line of shell with which Pi would report it. */
function heartbeat(seq, report) {
  const beat = JSON.stringify({ v: 1, agent: 'pi', instance: 'the-agent', seq, ...report })
  return `printf '\\033]777;helm-agent-state;${Buffer.from(beat).toString('base64url')}\\007'`
}

async function startWithAgent(type) {
  let clock
  const helm = await startHelmForTerminals({
    prepare(helm) {
      helm.box.env.TZ = 'America/New_York'
      helm.box.program('agent', AGENT)
      clock = new Clock(helm, '2027-01-11T18:00:00-05:00')
    },
  })
  await helm.post('/cli-types', {
    displayName: 'Agent',
    spawnCommand: 'agent',
    resumeCommand: 'agent --resume',
    ...type,
  })
  const heard = ({ name }) => {
    const path = helm.box.path(`home/heard-${name}`)
    return existsSync(path) ? read(path).trimEnd().split('\n') : []
  }
  return {
    helm,
    clock,
    heard,
    hears: (terminal, lines) => expect.poll(() => heard(terminal), { timeout: 60_000 }).toEqual(lines),
    on: (line, script) => write(helm.box.path(`home/${line}.sh`), script),
    say: ({ id }, line) => helm.post(`/terminals/${id}/send`, { data: `${line}\r` }),
    pendingOf: async ({ id }) => (await helm.get(`/terminals/${id}`)).pendingSend,
    isDueAt: (terminal, time) =>
      waitForTerminal(helm, terminal, (_, { pendingSend }) => pendingSend?.dueAt === new Date(time).toJSON()),
    async open(name) {
      const terminal = await helm.post('/terminals', { type: 'Agent', name })
      await waitForText(helm, terminal, /^ready/m)
      return terminal
    },
  }
}

test('a program prints "try again at 9pm", the daemon is killed, and the resume is typed once, on time', async () => {
  const { helm, clock, hears, on, say, open, isDueAt, pendingOf } = await startWithAgent({
    patterns: [{ ...LIMIT_RULE, onResume: 'continue{Enter}{Wait 1500}done{Enter}' }],
  })
  on('work', 'echo "Limit reached, try again at 9pm"')
  const terminal = await open('one')
  await say(terminal, 'work')
  await isDueAt(terminal, '2027-01-11T21:00-05:00')

  await helm.restart()
  expect((await helm.cli('term')).stdout).toMatch(/one +open ⏰ 21:00/)
  clock.set('2027-01-11T20:59-05:00')
  // The cooldown was over long before, yet the line on the screen is not matched again.
  const { id } = await pendingOf(terminal)
  await say(terminal, 'early')
  await hears(terminal, ['work', 'early'])
  expect((await pendingOf(terminal)).id).toBe(id)

  clock.set('2027-01-11T21:00-05:00')
  await hears(terminal, ['work', 'early', 'continue'])
  await helm.restart()
  await until(async () => !(await pendingOf(terminal)))
  await say(terminal, 'last')
  await hears(terminal, ['work', 'early', 'continue', 'done', 'last'])
  expect((await helm.get(`/terminals/${terminal.id}`)).live.activity.state).toBe('unknown')
})

test('output is matched while the daemon is down, and not when a resumed agent prints it again', async () => {
  const { helm, clock, heard, hears, on, say, open, isDueAt, pendingOf } = await startWithAgent({
    patterns: [{ ...LIMIT_RULE, cooldownMs: 0 }],
  })
  const [gate, printed] = [helm.gate('limit'), helm.gate('printed')]
  on('work', `${gate.shell}; echo "try again at 9am (Europe/Prague)"; ${printed.shell}`)
  on('newer', 'echo "try again at 11pm"')
  const terminal = await open('one')
  await say(terminal, 'work')
  await gate.reached()
  await helm.kill()
  gate.open()
  await printed.reached()
  printed.open()
  await helm.serve()
  await isDueAt(terminal, '2027-01-12T09:00+01:00')

  await say(terminal, 'newer')
  await isDueAt(terminal, '2027-01-11T23:00-05:00')
  await killHost(helm, terminal, 'SIGTERM')
  await waitForText(helm, terminal, /ready --resume/)
  clock.set('2027-01-11T23:00-05:00')
  await hears(terminal, ['work', 'newer', 'continue'])
  await until(async () => !(await pendingOf(terminal)))

  // Neither a cancel, a close nor the agent's exit leaves anything to be typed.
  const waits = async () => {
    await say(terminal, 'newer')
    await isDueAt(terminal, '2027-01-12T23:00-05:00')
  }
  clock.advance(120_000)
  await waits()
  expect((await helm.cli('term', 'rules', 'cancel', 'one')).stdout).toMatch(/Cancelled/)
  expect((await helm.cli('term', 'rules', 'cancel', 'one')).stderr).toMatch(/has no pending send/)
  await waits()
  await helm.post(`/terminals/${terminal.id}/close`, {})
  expect((await helm.post(`/terminals/${terminal.id}/undo`)).pendingSend).toBeUndefined()
  await waits()
  await say(terminal, 'quit')
  await waitForText(helm, terminal, /\$$/)
  await helm.restart()
  clock.set('2027-01-12T23:00-05:00')
  await until(() => /pending send was not typed.*no longer runs/.test(helm.daemon.output.stderr))
  expect(await pendingOf(terminal)).toBeUndefined()
  expect(await textOf(helm, terminal)).toMatch(/quit\n\$$/)
  expect(heard(terminal).filter((line) => line === 'continue')).toHaveLength(1)
})

test('rules are edited and tried from the CLI, and answer a running terminal once in each cooldown', async () => {
  const { helm, clock, hears, on, say, open } = await startWithAgent({})
  const rules = (...args) => helm.cli('term', 'rules', ...args)
  on('ask', 'echo "Are you sure?"')
  on('slow', 'echo "Slowly"')
  on('mark', 'echo "The marker"')
  const [first, second] = await Promise.all([open('first'), open('second')])

  await rules('add', 'agent', 'resets (.+)', '--on-resume', 'go{Enter}', '--time-group', '1')
  await rules('add', 'agent', 'other', '--send', 'x')
  await rules('add', 'agent', 'marker$', '--send', 'seen{Enter}', '--cooldown-ms', '0')
  const replaced = await rules('replace', 'agent', '2', 'are you SURE', '--send', 'y{Enter}')
  expect(replaced.stdout).toMatch(/Agent +2 +are you SURE +y\{Enter\} +at once +5m/)
  expect((await rules('try', 'agent', 'Limit resets 3am (Europe/Prague)')).stdout).toMatch(
    /^Rule 1 matches .* would send go\{Enter\} at 21:00\.\nRule 2 does not match/,
  )
  expect((await rules('add', 'agent', '(?<=a)b', '--send', 'x')).stderr).toMatch(/lookbehind/)
  expect((await rules('remove', 'agent', '0')).stderr).toMatch(/no rule 0: Agent has 3 rules/)
  expect((await rules('remove', 'agent', '1')).stdout).not.toMatch(/resets/)

  await say(first, 'Are you sure of this echo')
  await say(first, 'mark')
  const lines = ['Are you sure of this echo', 'mark', 'seen']
  await hears(first, lines)
  await say(second, 'ask')
  await hears(second, ['ask', 'y'])

  // A kill in the middle of an answer neither cuts it short nor repeats it.
  await rules('add', 'agent', 'slowly', '--send', 'one{Enter}{Wait 1500}two{Enter}')
  await say(first, 'slow')
  await waitForText(helm, first, /^one$/m)
  await helm.restart()
  lines.push('slow', 'one', 'two')
  await hears(first, lines)
  await say(second, 'ask')
  await say(second, 'mark')
  await hears(second, ['ask', 'y', 'ask', 'mark', 'seen'])
  await helm.cli('term', 'send', 'first', '--sequence', 'asx{Backspace}k{Enter}')
  await hears(first, [...lines, 'ask', 'y'])
  clock.advance(300_000)
  await say(second, 'ask')
  await hears(second, ['ask', 'y', 'ask', 'mark', 'seen', 'ask', 'y'])
  expect((await helm.cli('term', 'send', 'first', '--sequence', '{Entre}')).stderr).toMatch(
    /no key \{Entre\}/,
  )
})

test('initial prompts are typed once and in order, after a spawn only, and never into the shell', async () => {
  const { helm, hears, on, say, open } = await startWithAgent({})
  const prompts = ['first', 'second{Enter}{Wait 1500}third{Enter}'].flatMap((text) => [
    '--initial-prompt',
    text,
  ])
  const others = ['--initial-prompt-delay', '0', '--rename-command', 'rename {CLISessionName}']
  expect((await helm.cli('term', 'types', 'set', 'agent', ...prompts, ...others)).stdout).toMatch(
    /prompts +first\n +second/,
  )
  const terminal = await open('one')
  await waitForText(helm, terminal, /^second$/m)
  await helm.restart()
  const lines = ['first', 'second', 'third', `rename ${terminal.cliType.sessionName}`]
  await hears(terminal, lines)

  await say(terminal, 'quit')
  await waitForText(helm, terminal, /\$$/)
  await helm.post(`/terminals/${terminal.id}/resume`, {})
  on('first', 'exit')
  const leaver = await open('leaver')
  await until(() => /initial prompt was not typed.*no longer runs/.test(helm.daemon.output.stderr))
  expect(await textOf(helm, leaver)).toMatch(/first\n\$$/)
  await say(terminal, 'last')
  await hears(terminal, [...lines, 'last'])
})

test('a dialog holds back an initial prompt and a pending send, and session_create waits for the prompts', async () => {
  const { helm, heard, hears, on, say, pendingOf } = await startWithAgent({
    initialPrompt: [{ sequence: 'ask' }, { sequence: 'second' }],
    initialPromptDelay: 0,
    patterns: [{ regex: 'Allow it\\?', action: 'wait-until', waitMs: 0, onResume: 'continue{Enter}' }],
  })
  const blocked = { state: 'blocked', phase: { kind: 'waiting', reason: 'question' } }
  on('ask', `${heartbeat(1, blocked)}; echo 'Allow it?'`)
  on('answer', heartbeat(2, { state: 'idle' }))
  const mcp = await connectMcp(helm)
  const created = mcp.call('session_create', { cliType: 'Agent', dirPath: helm.repo, name: 'one' })
  const terminal = { id: 'one', name: 'one' }
  await hears(terminal, ['ask'])
  await until(() => pendingOf(terminal))
  await say(terminal, 'answer')
  await created
  expect(heard(terminal)).toContain('second')
  await until(() => heard(terminal).length === 4)
  expect(heard(terminal).slice(0, 2)).toEqual(['ask', 'answer'])
  expect(heard(terminal).slice(2).sort()).toEqual(['continue', 'second'])
})

test('nothing that Helm types by itself answers whether to trust the folder', async () => {
  const { helm, clock, hears, on, say, isDueAt, pendingOf } = await startWithAgent({
    spawnCommand: 'asker',
    resumeCommand: 'asker',
    patterns: [LIMIT_RULE],
    initialPrompt: [{ sequence: 'first' }],
    initialPromptDelay: 0,
  })
  const menu = 'Trust this folder?\\n  Yes\\n\\nenter to confirm · esc to cancel\\n'
  helm.box.program(
    'asker',
    `printf '\\033[?2004h${menu}'; read -r answer; [ "$answer" = yes ] || exit\n${AGENT}`,
  )
  const mcp = await connectMcp(helm)
  const [sender, { id }] = await Promise.all([
    helm.post('/terminals', {}),
    mcp.call('session_create', { cliType: 'Agent', dirPath: helm.repo, name: 'one' }),
  ])
  const message = { sessionId: id, senderSessionId: sender.id, text: 'hello' }
  expect(await mcp.refusal('session_send_text', message)).toMatch(/waits for a person/)
  await until(() => /initial prompt waits for your answer/.test(helm.daemon.output.stderr))
  await say({ id }, 'yes')
  const terminal = { id, name: 'one' }
  await hears(terminal, ['first'])

  on('work', 'echo "try again at 9pm"')
  await say(terminal, 'work')
  await isDueAt(terminal, '2027-01-11T21:00-05:00')
  await say(terminal, 'quit')
  await waitForText(helm, terminal, /\$$/)
  await helm.post(`/terminals/${id}/resume`, {})
  await waitForText(helm, terminal, /quit[\s\S]*esc to cancel$/)
  clock.set('2027-01-11T21:00-05:00')
  await until(() => /pending send waits for your answer/.test(helm.daemon.output.stderr))
  await say(terminal, 'yes')
  clock.advance(5_000)
  await hears(terminal, ['first', 'work', 'continue'])
  await until(async () => !(await pendingOf(terminal)))
})

test('a plain shell gets its prompts and rules', async () => {
  const { helm } = await startWithAgent({
    spawnCommand: null,
    resumeCommand: null,
    initialPrompt: [{ sequence: 'echo try again' }],
    patterns: [{ regex: 'try again', action: 'send-text', sequence: 'echo answered{Enter}', cooldownMs: 0 }],
  })
  const terminal = await helm.post('/terminals', { type: 'Agent' })
  await waitForText(helm, terminal, /^\$ echo try again\ntry again\n\$ echo answered\nanswered\n\$$/)
})
