import { join } from 'node:path'
import { expect, test } from 'vitest'
import { installRealAgent, TRUST } from '../support/real-agents.ts'
import { ROOT } from '../support/sandbox.ts'
import { IN_APP, ON, schedulesOf } from '../support/schedules.ts'
import { describeWith } from '../support/setup.ts'
import { startHelmForTerminals, textOf, waitForText } from '../support/terminals.ts'

const REPORT = { status: 'needs_attention', summary: 'Two packages are out of date.' }
const BY_TOOL = { tool: 'schedule_report', input: REPORT }

/** At the strictest level, where no agent has a free shell. */
async function start(agent, { isTrusted }) {
  let model
  const helm = await startHelmForTerminals({
    ...ON,
    solver: { permissions: 'edits' },
    async prepare(helm) {
      model = await installRealAgent(helm, agent)
      TRUST[agent](helm.box, isTrusted ? [helm.repo] : [])
    },
  })
  const schedules = schedulesOf(helm)
  const launch = async (definition) =>
    schedules.waitFor(
      await schedules.run(await schedules.add('Audit', definition)),
      ({ terminalId }) => terminalId,
    )
  async function expectReport(started) {
    const run = await schedules.reaches(started, 'needs_attention').catch(async (error) => {
      throw new Error(`${error.message}\n${await textOf(helm, { id: started.terminalId })}`)
    })
    expect(run).toMatchObject({ reportSummary: REPORT.summary, stall: null })
    await waitForText(helm, { id: run.terminalId }, /Reported\.\s*$/m)
    await schedules.post(`/runs/${run.id}/cancel`)
  }
  return { helm, model, schedules, launch, expectReport }
}

describeWith(['the agent CLIs'], 'a scheduled run of the real agent', () => {
  test.each([
    ['codex', undefined],
    ['pi', 'anthropic/claude-haiku-4-5'],
  ])('%s asks nothing in the worktree of a trusted repository, and reports', async (agent, modelId) => {
    const { model, schedules, launch, expectReport } = await start(agent, { isTrusted: true })
    model.script(BY_TOOL, { say: 'Reported.' })
    const run = await launch({ agent, model: modelId, effort: 'low', target: IN_APP, prompt: '--Audit it.' })
    await expectReport(run)
    expect(model.requests.map(({ text }) => text).join('\n')).toContain('--Audit it.')
    await schedules.waitFor(run, ({ worktreePath, worktreeNote }) => !worktreePath || worktreeNote)
    expect(await schedules.get(`/runs/${run.id}`)).toMatchObject({ worktreePath: null, worktreeNote: null })
  })

  test('claude is stalled until its repository is trusted, and never asks again', async () => {
    const { helm, model, schedules, launch, expectReport } = await start('claude', { isTrusted: false })
    const command = `${helm.node} ${join(ROOT, 'bin/helm.js')} schedule report ${REPORT.status}`
    const definition = {
      agent: 'claude',
      model: 'opus',
      effort: 'low',
      target: IN_APP,
      prompt: '--Audit it.',
    }
    const run = await launch(definition)
    const terminal = { id: run.terminalId }
    await waitForText(helm, terminal, /❯ No, exit/)
    expect(await schedules.waitFor(run, ({ needsYou }) => needsYou)).toMatchObject({
      stall: expect.stringContaining('whether you trust the folder'),
    })

    model.script({ shell: `${command} '${REPORT.summary}'` }, { say: 'Reported.' })
    await helm.post(`/terminals/${terminal.id}/send`, { data: '\x1b[B' })
    await waitForText(helm, terminal, /❯ Yes/)
    await helm.post(`/terminals/${terminal.id}/send`, { data: '\r' })
    await expectReport(run)
    expect(model.requests.map(({ text }) => text).join('\n')).toContain(command)

    model.script(BY_TOOL, { say: 'Reported.' })
    await expectReport(
      await launch({ kind: 'terminal', cliType: 'claude-code', dirPath: helm.repo, prompt: 'Audit.' }),
    )
  })

  test('the ready-made Codex reports from inside its sandbox', async () => {
    const { helm, model, launch, expectReport } = await start('codex', { isTrusted: true })
    model.script(BY_TOOL, { say: 'Reported.' })
    await expectReport(
      await launch({ kind: 'terminal', cliType: 'codex', dirPath: helm.repo, prompt: 'Audit.' }),
    )
  })
})
