import { expect, onTestFinished, test } from 'vitest'
import { startOkena } from '../support/okena.ts'
import { installRealAgent, reportTurn, TRUST } from '../support/real-agents.ts'
import { describeWith, startHelm } from '../support/setup.ts'

// Codex and Pi get the arguments that they have in scheduled-agents.test.ts.
describeWith(['the agent CLIs'], 'the real claude, in a pane of Okena', () => {
  test('reads its prompt, works unasked, has MCP, and is ended', async () => {
    let model
    const helm = await startHelm({
      solver: { type: 'okena', displayName: { enabled: false } },
      async prepare(helm) {
        model = await installRealAgent(helm, 'claude')
        TRUST.claude(helm.box, [helm.repo])
      },
    })
    const okena = await startOkena(helm)
    onTestFinished(() => okena.close())
    model.script(
      { shell: 'grep -c "Only this" .helm-prompt.txt >count.txt' },
      { tool: 'plans_list', input: { dirPath: helm.repo } },
      reportTurn('Counted.'),
      { say: 'All done.' },
    )

    const item = await helm.solve({ title: 'Count the lines', prompt: 'Only this.' })
    expect(item).toMatchObject({ errorMessage: null, status: 'review', resultSummary: 'Counted.' })
    expect(helm.git('show', `${item.branchName}:count.txt`)).toBe('1')
    expect(model.requests.some(({ text }) => text.includes('Count the lines'))).toBe(true)
    expect((await helm.get(`/items/${item.id}/log?step=agent`)).content).toContain('The pane at')
  })
})
