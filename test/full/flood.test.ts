import { expect, test } from 'vitest'
import { read } from '../support/sandbox.ts'
import { describeWith, startHelm } from '../support/setup.ts'

const peakMebibytes = (pid) => Number(/VmHWM:\s+(\d+)/.exec(read(`/proc/${pid}/status`))[1]) / 1024

describeWith(['Linux'], 'an agent that prints 500 MB', () => {
  test('with a 50 MB line and a character split across writes leaves memory flat and text intact', async () => {
    const helm = await startHelm()
    helm.agent(`
      printf '{"type":"assistant","message":{"content":[{"type":"text","text":"split \\360\\237'; sleep 0.3
      printf '\\224\\245 whole"}]}}\\n'
      head -c 50000000 /dev/zero | tr '\\0' x; echo
      yes "$(say "$(head -c 2000 /dev/zero | tr '\\0' y)")" | head -n 218000
      work`)
    const before = peakMebibytes(helm.daemon.child.pid)
    const item = await helm.solve()

    expect(item).toMatchObject({
      status: 'review',
      runOutcome: 'ok',
      costUsd: 0.25,
      runObservation: { log: { truncated: true } },
    })
    expect(peakMebibytes(helm.daemon.child.pid) - before).toBeLessThan(120)
    const timeline = await helm.get(`/items/${item.id}/timeline`)
    expect(timeline.find(({ type }) => type === 'message').text).toBe('split 🔥 whole')
    expect(await helm.notices(item)).toContain('A line of over 4 MiB is only in the log')

    // Pages so small that one must end within the character.
    let text = ''
    let page = { nextOffset: 0 }
    while (page.nextOffset < 200) {
      page = await helm.get(`/items/${item.id}/log?offset=${page.nextOffset}&limit=4`)
      text += page.content
    }
    expect(text).toContain('split 🔥 whole')
    expect(page.size).toBeGreaterThan(500_000_000)
  })
})
