import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Fleet } from '../test/support/fleet.ts'
import { write } from '../test/support/sandbox.ts'
import { newHelm } from '../test/support/setup.ts'
import { percentile, printMachine } from './figures.ts'

const ROUNDS = 60
const TARGET = 2

test('helm shell, beside a bare start of Node', async () => {
  const helm = newHelm()
  const { box } = helm
  const fleet = new Fleet(box)
  onTestFinished(() => fleet.stop())
  await fleet.addHost('web')
  for (const alias of ['local', 'web']) {
    await helm.cli('shell', 'run', alias, `awk 'BEGIN { while (n++ < 1500) print "line", n, "of a build" }'`)
  }
  const configured = join(box.root, 'configured')
  write(join(configured, 'config.toml'), '[[hosts]]\nssh_alias = "web"\nos = "linux"\n')

  const shell = (...args) => [helm.entry, 'shell', ...args]
  const cases = [
    { name: 'Bare Node', args: [write(box.path('empty.cjs'), '')] },
    { name: 'read, local', args: shell('read', 'local'), target: TARGET },
    {
      name: 'read, local, with a config.toml',
      args: shell('read', 'local'),
      cwd: configured,
      target: TARGET,
    },
    { name: 'read, over ssh on loopback', args: shell('read', 'web') },
    { name: 'send, local', args: shell('send', 'local:send', 'true') },
    { name: 'run true, local', args: shell('run', 'local:run', 'true') },
    { name: 'run true, over ssh on loopback', args: shell('run', 'web:run', 'true') },
  ].map((one) => ({ ...one, times: [] }))

  for (let round = 0; round < ROUNDS; round++) {
    for (const { args, cwd, times } of cases) {
      const script = 'TIMEFORMAT=%R; time "$@" > /dev/null'
      const { code, stderr } = await box.spawn('bash', ['-c', script, 'bash', helm.node, ...args], { cwd })
        .done
      expect(code, stderr).toBe(0)
      times.push(stderr * 1000)
    }
  }

  printMachine()
  for (const { name, times, target } of cases) {
    const median = percentile(times, 0.5)
    const ratio = median / percentile(cases[0].times, 0.5)
    const verdict = target ? `  target ${target}×: ${ratio <= target ? 'met' : 'MISSED'}` : ''
    console.log(`${name.padEnd(40)} ${median.toFixed(0)} ms, ${ratio.toFixed(2)}×${verdict}`)
  }
})
