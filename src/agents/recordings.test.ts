import { readdirSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { seeded, spoiled } from '../../test/support/fuzz.ts'
import { AGENTS } from './registry.ts'
import { parseResetTime } from './reset-time.ts'

const RECORDINGS = new URL('../../test/recordings/', import.meta.url)

/** Each recording's exit code, and the ending that it must be read as. A null code was lost or never given. */
const EXPECTED = {
  claude: {
    success: [0, 'completed'],
    resume: [0, 'completed'],
    mcp: [0, 'completed'],
    structured: [0, 'completed'],
    denied: [0, 'completed'],
    401: [1, 'login_required'],
    'not-logged-in': [1, 'login_required'],
    429: [1, 'usage_limit'],
    'usage-limit': [1, 'usage_limit'],
    500: [1, 'failed'],
    'max-turns': [1, 'failed'],
    'resume-unknown': [1, 'unknown_session'],
    sigint: [0, 'interrupted'],
    sigterm: [143, 'interrupted'],
    // A session file rather than a stream: it has no result, so it is no success.
    transcript: [0, 'failed'],
  },
  codex: {
    success: [0, 'completed'],
    resume: [0, 'completed'],
    mcp: [0, 'completed'],
    structured: [0, 'completed'],
    'mcp-unapproved': [0, 'completed'],
    'sandbox-commit-blocked': [0, 'completed'],
    401: [1, 'login_required'],
    'not-logged-in': [1, 'login_required'],
    429: [1, 'usage_limit'],
    'usage-limit': [1, 'usage_limit'],
    500: [1, 'failed'],
    sigterm: [1, 'interrupted'],
    unreachable: [null, 'interrupted'],
  },
  pi: {
    success: [0, 'completed'],
    'success-0.74': [0, 'completed'],
    resume: [0, 'completed'],
    mcp: [0, 'completed'],
    401: [0, 'login_required'],
    'not-logged-in': [1, 'login_required'],
    429: [0, 'usage_limit'],
    'usage-limit': [0, 'usage_limit'],
    500: [0, 'failed'],
    sigterm: [143, 'interrupted'],
  },
}

const linesOf = (agent, name) =>
  readFileSync(new URL(`${agent}/${name}.jsonl`, RECORDINGS), 'utf8')
    .trim()
    .split('\n')

function replay(
  agent,
  name,
  { exitCode = EXPECTED[agent][name][0], earlier = null, lines = linesOf(agent, name) } = {},
) {
  const reader = AGENTS[agent].createReader(earlier)
  const activities = lines.flatMap((line) => reader.read(line))
  return {
    activities,
    ending: reader.finish({ exitCode, stdoutTail: '', stderrTail: '' }),
    usage: reader.usage,
    sessionId: reader.sessionId,
  }
}

describe.each(Object.keys(EXPECTED))('%s', (agent) => {
  test('has an expectation for every recording', () => {
    const names = readdirSync(new URL(agent, RECORDINGS)).map((file) => file.replace('.jsonl', ''))
    expect(Object.keys(EXPECTED[agent]).sort()).toEqual(names.sort())
  })

  test.each(Object.entries(EXPECTED[agent]))('%s is classified rightly', (name, [, kind]) => {
    expect(replay(agent, name).ending.kind).toBe(kind)
    // The exit code never turns a failure into a success, nor the reverse.
    for (const exitCode of [0, 1, null]) {
      expect(replay(agent, name, { exitCode }).ending.kind === 'completed').toBe(kind === 'completed')
    }
  })

  test('gives the same timeline as the others for the same work', () => {
    const { activities, ending, sessionId } = replay(agent, 'success')
    const [, edit, , command] = activities.filter(({ type }) => type !== 'thinking')
    expect(activities.filter(({ type }) => type !== 'thinking')).toMatchObject([
      { type: 'message', text: 'I will add the file.' },
      { type: 'tool_call', kind: 'edit', text: expect.stringContaining('hello.txt') },
      { type: 'tool_result', ok: true, callId: edit.callId },
      { type: 'tool_call', kind: 'command', text: 'git add -A && git commit -m "Add hello"' },
      {
        type: 'tool_result',
        ok: true,
        callId: command.callId,
        text: expect.stringContaining('1 file changed'),
      },
      { type: 'message', text: ending.message },
    ])
    expect(sessionId).toBe(replay(agent, 'resume').sessionId)
  })

  test('counts a resumed run alone, not its session', () => {
    const first = replay(agent, 'success').usage
    const { costUsd, ...tokens } = replay(agent, 'resume', { earlier: first }).usage
    expect(first).toMatchObject({ inputTokens: 4500, cachedInputTokens: 900, outputTokens: 120 })
    // The Codex recording changed model, which costs a second request.
    const requests = agent === 'codex' ? 2 : 1
    expect(tokens).toEqual({
      inputTokens: 1500 * requests,
      cachedInputTokens: 300 * requests,
      outputTokens: 40 * requests,
    })
    if (agent === 'codex') expect(costUsd).toBeNull()
    else expect(costUsd).toBeCloseTo(first.costUsd / 3, 8)
  })

  test('is no success when cut off before its closing event', () => {
    const lines = linesOf(agent, 'success')
    const closing = lines.findIndex((line) => /"type":"(result|turn.completed|agent_end)"/.test(line))
    expect(closing).toBeGreaterThan(5)
    for (let length = 0; length <= closing; length++) {
      expect(replay(agent, 'success', { lines: lines.slice(0, length) }).ending.kind).not.toBe('completed')
    }
  })

  test('never throws, and counts sanely, whatever a field holds', () => {
    const events = fc.constantFrom(...Object.keys(EXPECTED[agent]).flatMap((name) => linesOf(agent, name)))
    const property = fc.property(fc.array(fc.oneof(spoiled(events), events, fc.string())), (lines) => {
      const { ending, usage } = replay(agent, 'success', { lines })
      expect(ending.message).toBeTypeOf('string')
      const { costUsd, ...tokens } = usage ?? {}
      expect(Object.values(tokens).filter((each) => !Number.isSafeInteger(each) || each < 0)).toEqual([])
      expect(Number.isFinite(costUsd ?? 0) && (costUsd ?? 0) >= 0).toBe(true)
    })
    fc.assert(property, seeded(300))
  })

  test('is no success after a failure, whichever one line is damaged', () => {
    const failures = Object.keys(EXPECTED[agent]).filter((name) => EXPECTED[agent][name][1] !== 'completed')
    const damaged = fc.tuple(fc.constantFrom(...failures), fc.nat()).chain(([name, pick]) => {
      const lines = linesOf(agent, name)
      const at = pick % lines.length
      const halved = fc.nat(lines[at].length - 1).map((length) => lines[at].slice(0, length))
      return fc.oneof(spoiled(fc.constant(lines[at])), halved).map((line) => lines.with(at, line))
    })
    const property = fc.property(damaged, (lines) => {
      expect(replay(agent, 'success', { lines }).ending.kind).not.toBe('completed')
    })
    fc.assert(property, seeded(300))
  })

  test('is no success when cut off in a further turn', () => {
    const lines = [...linesOf(agent, 'success'), ...linesOf(agent, 'sigterm')]
    expect(replay(agent, 'sigterm', { lines }).ending.kind).toBe('interrupted')
  })
})

describe('a damaged stream', () => {
  const kindOf = (agent, ...events) =>
    replay(agent, 'success', { lines: events.map((event) => JSON.stringify(event)) }).ending.kind
  const said = (type, stopReason) => ({ type, message: { role: 'assistant', stopReason } })
  const [start, end] = [{ type: 'agent_start' }, { type: 'agent_end' }]

  test("is no success if Claude's result does not say that it is one", () => {
    expect(kindOf('claude', { type: 'result' })).toBe('failed')
    expect(kindOf('claude', { type: 'result', subtype: 'success', is_error: null })).toBe('failed')
  })

  test("is no success if Pi's last message gives no reason to stop, or is lost", () => {
    expect(kindOf('pi', start, said('message_end', 'stop'), end)).toBe('completed')
    expect(kindOf('pi', start, said('message_end'), end)).toBe('failed')
    expect(kindOf('pi', start, said('message_end', 'toolUse'), said('message_start'), end)).toBe('failed')
    expect(kindOf('pi', said('message_end', 'toolUse'))).toBe('failed')
  })

  test("may nest a tool's input deeper than the stack goes", () => {
    const args = `${'['.repeat(100_000)}${']'.repeat(100_000)}`
    const lines = [`{"type":"tool_execution_start","toolName":"deep","args":${args}}`]
    expect(replay('pi', 'success', { lines }).activities).toMatchObject([{ tool: 'deep' }])
  })
})

describe('what an ending carries', () => {
  test("Claude's refused tools, and Codex's failed call", () => {
    expect(replay('claude', 'denied').ending.deniedTools).toEqual(['Write', 'Bash'])
    expect(replay('codex', 'mcp-unapproved').activities[1]).toMatchObject({
      ok: false,
      text: expect.stringContaining('cancelled'),
    })
  })

  test('the reset time of a usage limit, where there is one', () => {
    expect(replay('claude', 'usage-limit').ending.resetsAt).toBe('2026-12-25T06:32:26.000Z')
    expect(new Date(replay('codex', 'usage-limit').ending.resetsAt).toTimeString()).toMatch(/^06:34:00/)
    for (const agent of ['claude', 'codex', 'pi']) expect(replay(agent, '429').ending.resetsAt).toBeNull()
  })

  test.each([
    ['try again at 11:59 PM.', new Date(2026, 11, 26, 0, 0)],
    ['try again at 12:05 AM.', new Date(2026, 11, 26, 0, 6)],
    ['Try again at Dec 28th, 2026 5:53 PM.', new Date(2026, 11, 28, 17, 54)],
    ['Try again in ~42 min.', new Date(2026, 11, 25, 23, 42)],
    ['Try again later.', null],
  ])('the time in "%s", read at 23:00', (message, expected) => {
    expect(parseResetTime(message, new Date(2026, 11, 25, 23, 0))).toBe(expected?.toJSON() ?? null)
  })
})
