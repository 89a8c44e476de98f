import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Fleet } from '../support/fleet.ts'
import { write } from '../support/sandbox.ts'
import { describeWith, newHelm, startHelm } from '../support/setup.ts'

const SHELLS = {
  bash: ['bash --norc', 'eval "$(vigil completion bash)"'],
  zsh: [
    `${process.env.HELM_TEST_ZSH} -f`,
    'autoload -Uz compinit; compinit -u; eval "$(vigil completion zsh)"',
  ],
  fish: [`${process.env.HELM_TEST_FISH} --no-config`, 'vigil completion fish | source'],
}

/** What is typed before Tab, and the line after it. */
const LINES = {
  'vigil item follow-': 'vigil item follow-up',
  'vigil add --start --proj': 'vigil add --start --project',
  'vigil add --project a': 'vigil add --project app',
  'vigil show P': 'vigil show P-0001',
  'vigil add --prompt-file ta': 'vigil add --prompt-file task.md',
}

describeWith(['tmux', 'zsh and fish'], 'Tab', () => {
  test('completes commands, flags, projects, Items and files in bash, zsh and fish', async () => {
    const helm = await startHelm()
    const { box } = helm
    await helm.add({ title: 'A title with $(touch ran) and: a colon' })
    write(join(box.home, 'task.md'), '')
    box.link('vigil', helm.entry)
    const fleet = new Fleet(box)
    onTestFinished(() => fleet.stop())
    const { tmux, screen } = fleet.local

    for (const [shell, [start, load]] of Object.entries(SHELLS)) {
      tmux('new-session', '-d', '-s', shell, '-x', '200', `HELM_URL=${helm.url} ${start}`)
      tmux('send-keys', '-t', shell, `${load}; echo is' 'loaded`, 'Enter')
      await expect.poll(() => screen(shell)).toContain('is loaded')
      for (const [typed, completed] of Object.entries(LINES)) {
        tmux('send-keys', '-t', shell, 'C-u', typed, 'Tab', '@')
        await expect.poll(() => screen(shell), { message: shell }).toContain(`${completed} @`)
      }
    }
  })
})

test('with no daemon, completion offers what is fixed, says nothing else and starts nothing', async () => {
  const helm = newHelm()
  const env = { HELM_URL: 'http://127.0.0.1:1' }
  const offered = async (...words) => {
    const { code, stdout, stderr } = await helm.cli('__complete', ...words, { env })
    expect([code, stderr]).toEqual([0, ''])
    return stdout.match(/^\S+/gm) ?? []
  }
  expect(await offered('st')).toEqual(['start', 'stop', 'status'])
  expect(await offered('add', '--agent', 'c')).toEqual(['claude', 'codex', 'command'])
  expect(await offered('list', '--status', 'q')).toEqual(['queue'])
  expect(await offered('show', '')).toEqual([])
})
