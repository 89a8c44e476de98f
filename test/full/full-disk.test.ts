import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { describeWith, startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

function mountSmallDisk(helm) {
  const disk = helm.box.path('disk')
  mkdirSync(disk)
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', disk])
  onTestFinished(() => void execFileSync('umount', ['--lazy', disk]))
  Object.assign(helm.box.env, { HELM_HOME: disk, HELM_CONFIG: helm.configPath })
  helm.dataFolder = disk
}

describeWith(['root', 'Linux'], 'a full disk', () => {
  test('gives a clear error and damages nothing, and the run goes on once there is room', async () => {
    const check = 'touch "$HOME/checking"; until [ -e "$HOME/go" ]; do sleep 0.05; done'
    const helm = await startHelm({ project: { verify: [check] }, prepare: mountSmallDisk })
    const running = await helm.add({ run: 'now' })
    await helm.waitFor(running, ({ phase }) => phase === 'verify')
    await until(
      async () => (await helm.get(`/items/${running.id}/timeline`)).at(-1).type === 'command_started',
    )

    // Or the database would still have room within its write-ahead log.
    helm.sql('PRAGMA wal_checkpoint(TRUNCATE)')
    const filler = helm.box.path('disk/filler')
    expect(() => writeFileSync(filler, Buffer.alloc(9_000_000))).toThrow(/ENOSPC/)
    const refusal = await helm.cli('add', '--project', 'app', '--prompt', 'x'.repeat(100_000))
    expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining('The disk is full') })
    expect((await helm.cli('backup')).stderr).toContain('The disk is full')

    writeFileSync(join(helm.box.home, 'go'), '')
    await until(
      () => helm.daemon.output.stderr.includes('P-0001 waits'),
      () => helm.daemon.output.stderr,
    )
    expect(await helm.get('/items')).toMatchObject([{ status: 'running' }])

    rmSync(filler)
    expect(await helm.settled(running)).toMatchObject({ status: 'review', verification: { state: 'passed' } })
    expect(helm.runs(running)).toHaveLength(1)
    expect((await helm.add()).number).toBe('P-0002')
    expect(await helm.get('/doctor')).toContainEqual({ subject: 'database', level: 'ok', text: 'sound' })
  })
})
