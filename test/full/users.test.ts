import { execFileSync, spawnSync } from 'node:child_process'
import { chmodSync, copyFileSync, cpSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { installRealAgent, reportTurn } from '../support/real-agents.ts'
import { newSandbox, ROOT, Sandbox } from '../support/sandbox.ts'
import { describeWith, startHelm } from '../support/setup.ts'

const NOBODY = { uid: 65534, gid: 65534 }
const RUNTIME = [
  'bin',
  'dist',
  'package.json',
  'skills',
  ...['better-sqlite3', 'bindings', 'file-uri-to-path'].map((name) => `node_modules/${name}`),
]

/** The checkout, Node and the tools may all lie in root's home, so the other user gets copies. */
function shareWithOthers(helm) {
  const { box } = helm
  const isNeeded = (path) => !/dist\/app|better-sqlite3\/(deps|src|build\/Release\/obj)/.test(path)
  for (const path of RUNTIME) {
    cpSync(join(ROOT, path), box.path('helm', path), { recursive: true, filter: isNeeded })
  }
  // A Node that others can run stays where it is, since it may find its libraries from there.
  if (spawnSync(process.execPath, ['--version'], { ...NOBODY, cwd: '/' }).status !== 0) {
    rmSync(join(box.bin, 'node'))
    copyFileSync(process.execPath, join(box.bin, 'node'))
  }
  chmodSync(box.root, 0o755)
  helm.node = join(box.bin, 'node')
  helm.entry = box.path('helm/bin/helm.js')
}

describeWith(['root', 'Linux'], 'a second OS user', () => {
  test('is refused, over IPv4 and IPv6, and can read neither the token nor the data', async () => {
    const helm = await startHelm({ prepare: shareWithOthers })
    const item = await helm.add()
    const { port } = new URL(helm.url)
    const probe = `
      const statuses = []
      for (const host of ['127.0.0.1', '[::1]']) {
        for (const [method, path] of [['GET', 'status'], ['GET', 'items'], ['GET', 'events'], ['POST', 'items/1/cancel']]) {
          const reply = await fetch('http://' + host + ':${port}/api/' + path, { method }).catch(() => null)
          if (reply) statuses.push(reply.status)
          await reply?.body.cancel()
        }
      }
      console.log([...new Set(statuses)].join())`
    const run = (...args) => helm.box.spawn(helm.node, args, { cwd: '/' }).done

    helm.box.user = NOBODY
    expect((await run('--input-type=module', '-e', probe)).stdout).toBe('401\n')
    for (const file of ['local-api-token', 'helm.db', 'helm.config.json']) {
      expect(
        (await run('-e', 'fs.readFileSync(process.argv[1])', join(helm.dataFolder, file))).stderr,
      ).toContain('EACCES')
    }
    expect((await helm.item(item)).status).toBe('ready')

    // The same calls from the daemon's own user go through; its second cancel finds nothing left to cancel.
    helm.box.user = {}
    expect((await run('--input-type=module', '-e', probe)).stdout).toMatch(/^200(,400)?\n$/)
  })

  test("can't pair with the code in the app's command line, and doesn't use it up", async () => {
    const helm = await startHelm({ prepare: shareWithOthers })
    const pair = async (user, code) => {
      const script = `fetch('${helm.url}/api/access/pair', { method: 'POST', body: '{"code":"${code}"}' })
        .then((reply) => console.log(reply.status))`
      helm.box.user = user
      return Number((await helm.box.spawn(helm.node, ['-e', script], { cwd: '/' }).done).stdout)
    }
    const app = await helm.post('/access/codes', { kind: 'app' })
    const extension = await helm.post('/access/codes', { kind: 'extension' })

    expect(await pair(NOBODY, app.code)).toBe(403)
    expect(await pair({}, app.code)).toBe(201)
    expect(await pair(NOBODY, extension.code)).toBe(201)
  })

  test('is told in words, and once, that the skills are in a read-only folder', async () => {
    const box = newSandbox()
    const helm = { box }
    shareWithOthers(helm)
    const project = box.path('project')
    const skills = (...args) => box.spawn(helm.node, [helm.entry, 'skills', ...args], { cwd: project }).done
    mkdirSync(project)
    await skills('init')
    execFileSync('chmod', ['-R', 'a+rX', box.root])

    box.user = NOBODY
    const cause = `${project}/.helix is read-only, so Helm can't keep scores or tournaments. Make it writable.`
    const { problems } = JSON.parse((await skills('status', '--json')).stdout)
    expect(problems).toEqual([{ severity: 'error', message: cause }])
    expect((await skills('tournament', 'debugging')).stderr).toBe(`Error: ${cause}\n`)
  })
})

describeWith(['root', 'Linux', 'the agent CLIs'], 'the real agent CLIs', () => {
  let shared
  beforeAll(() => {
    shared = new Sandbox()
    chmodSync(shared.root, 0o755)
    const folders = [dirname(process.env.HELM_TEST_AGENTS), shared.path('agents')]
    execFileSync('sh', ['-c', 'cp -al "$1" "$2" || cp -a "$1/." "$2"', 'copy', ...folders])
    return () => shared.remove()
  })

  test.each([
    ['claude', 'bypass', 'root'],
    ['claude', 'bypass', 'an ordinary user'],
    ['claude', 'commands', 'an ordinary user'],
    ['codex', 'commands', 'an ordinary user'],
    ['pi', 'commands', 'an ordinary user'],
  ])('%s at the level "%s" commits as %s', async (agent, permissions, who) => {
    let model
    const helm = await startHelm({
      project: { verify: ['test "$(cat uid.txt)" = "$(id -u)"'] },
      solver: { agent, permissions, model: agent === 'pi' ? 'anthropic/claude-sonnet-5-5' : undefined },
      async prepare(helm) {
        const { box } = helm
        model = await installRealAgent(helm, agent, { bin: shared.path('agents/bin') })
        if (who !== 'root') execFileSync('chown', ['-hR', `${NOBODY.uid}:${NOBODY.gid}`, box.root])
        // After the chown, which through a hard link would reach the original.
        shareWithOthers(helm)
        if (who !== 'root') box.user = NOBODY
      },
    })
    model.script(
      { shell: 'id -u > uid.txt && git add -A && git commit -qm "By the agent"' },
      reportTurn('Done.'),
      { say: 'Done.' },
    )
    const item = await helm.solve()

    expect(item).toMatchObject({ status: 'review', runOutcome: 'ok', verification: { state: 'passed' } })
    expect(helm.git('log', '-1', '--format=%s', item.branchName)).toBe('By the agent')
    expect(helm.git('show', `${item.branchName}:uid.txt`)).toBe(who === 'root' ? '0' : String(NOBODY.uid))
  })
})
