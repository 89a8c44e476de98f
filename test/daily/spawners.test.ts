// What every built-in Spawner must do.
import { describe, expect, test } from 'vitest'
import { shareHelmWithOkena } from '../support/okena.ts'
import { installPlanner, reachesSessions, sessionsOf } from '../support/spawners.ts'

const { helm } = shareHelmWithOkena({ solver: { displayName: { enabled: false } } })

/** For each: what a person does after Plan. */
const SPAWNERS = {
  default: {},
  manual: { attend: ({ hint }) => helm.box.spawn('/bin/sh', ['-c', hint]) },
  okena: {},
}

test('every built-in Spawner is held to this suite, has a label and is ready', async () => {
  expect(await helm.get('/spawners')).toEqual(
    Object.keys(SPAWNERS).map((name) => ({ name, label: expect.stringMatching(/^A /), problem: null })),
  )
})

describe.for(Object.entries(SPAWNERS))('the %s Spawner', ([spawner, { attend }]) => {
  test('opens the agent in the workspace, with its model and first message, and only once', async () => {
    installPlanner(helm)
    const item = await helm.add({ spawner, title: '$(touch ran)' })
    const plan = await helm.act(item, 'plan', { solverModel: 'opus' })
    expect(plan).toMatchObject({ spawner, hint: expect.stringMatching(/\S/) })
    attend?.(plan)
    expect(await reachesSessions(plan, 1)).toEqual([
      expect.stringContaining(`--model opus Read docs/plans/${plan.planDirName}/.planning-prompt.txt`),
    ])
    expect(await helm.item(item)).toMatchObject({ status: 'active', workMode: 'manual' })
    expect(helm.box.git(plan.worktreePath, 'status', '--short')).toBe('?? sessions')
    expect(await helm.act(item, 'plan', { solverModel: 'opus' })).toEqual(plan)
    expect(sessionsOf(plan)).toHaveLength(1)
  })
})
