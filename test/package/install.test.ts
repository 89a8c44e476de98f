import { execFileSync } from 'node:child_process'
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { installSandboxPrograms } from '../support/confinement.ts'
import { ROOT, read, Sandbox } from '../support/sandbox.ts'
import { newHelm } from '../support/setup.ts'
import { expectTerminals, waitForText } from '../support/terminals.ts'
import { isAlive, until } from '../support/wait.ts'

/** The compiled addon is shared with the sandbox, which would otherwise spend minutes on it. */
const XDG_CACHE_HOME = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
const DEMO =
  /script, not a model[\s\S]*All tests pass[\s\S]*✗ npm test[\s\S]*repair[\s\S]*✓ npm test[\s\S]*Merged into main/

function newSandbox() {
  const box = new Sandbox()
  onTestFinished(() => box.remove())
  return box
}

/** npm alone gets this machine's settings, since it has to reach the registry. */
function npm(cwd, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV|INIT_CWD)/.test(name)),
  )
  return execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' })
}

/** In the package's own files: this checkout, and any user's home folder. */
function findPersonalPaths(folder) {
  const home = /(?<![\w.~-])(\/Users|\/home|[A-Z]:\\+Users)[\\/]+[\w.-]+/g
  const files = readdirSync(folder, { recursive: true }).filter(
    (name) => !name.startsWith('node_modules') && statSync(join(folder, name)).isFile(),
  )
  expect(files).toContain('bin/helm.js')
  return files.flatMap((name) => {
    const text = read(folder, name)
    return [...(text.match(home) ?? []), ...(text.includes(ROOT) ? [ROOT] : [])].map(
      (path) => `${name}: ${path}`,
    )
  })
}

test('installed from `npm pack` outside the checkout, with install scripts blocked, it runs the demo, a terminal and the TUI', async () => {
  const box = newSandbox()
  const tarball = npm(ROOT, 'pack', '--silent', '--pack-destination', box.root).trim()
  npm(box.root, 'install', '--global', '--prefix', box.path('prefix'), '--ignore-scripts', box.path(tarball))
  expect(readdirSync(box.path('prefix/bin')).sort()).toEqual(['helix', 'helm', 'vigil'])
  expect(findPersonalPaths(box.path('prefix/lib/node_modules/helm-cockpit'))).toEqual([])

  const demo = await box.spawn(box.path('prefix/bin/helm'), ['demo'], { env: { XDG_CACHE_HOME } }).done
  expect(demo).toMatchObject({ code: 0, stdout: expect.stringMatching(DEMO) })
  expect(existsSync(/is in (\S+)/.exec(demo.stdout)[1])).toBe(false)
  expect(existsSync(join(box.home, '.helm'))).toBe(false)

  // The terminals' addon comes prebuilt, so it needs no script either.
  const helm = Object.assign(newHelm(), { entry: box.path('prefix/bin/helm') })
  expectTerminals(helm)
  installSandboxPrograms(helm)
  await helm.serve()
  if (process.env.HELM_TEST_BWRAP)
    expect((await helm.cli('doctor')).stdout).toMatch(/sandbox +off\. It works here/)
  await waitForText(helm, await helm.post('/terminals', { command: ['sh', '-c', 'stty size'] }), /30 120/)
  await waitForText(helm, await helm.post('/terminals', { command: [helm.entry, 'fleet'] }), /No hosts yet/)
})

test('in a fresh copy of the sources, the commands of the README work', async () => {
  const box = newSandbox()
  const clone = box.path('helm')
  mkdirSync(clone)
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  })
  for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(clone, file))
  }
  npm(clone, 'run', 'prepare')
  const run = (program, ...args) => box.spawn(program, args, { cwd: clone, env: { XDG_CACHE_HOME } }).done

  expect(await run('npm', 'start', '--', '--demo')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(DEMO),
  })
  const started = await run('npm', 'start', '--', '--port', '0', '--detached')
  const [, url, pid] = /running at (\S+) \(pid (\d+)/.exec(started.stdout)
  onTestFinished(() => void (isAlive(pid) && process.kill(Number(pid))))
  expect(started.stdout).toMatch(/paused[\s\S]*npm link/)

  Object.assign(box.env, { HELM_URL: url, npm_config_prefix: box.root })
  for (const command of [
    ['make', 'install'],
    ['npm', 'link'],
  ]) {
    rmSync(join(box.bin, 'helm'), { force: true })
    expect((await run(...command)).code).toBe(0)
    expect((await run('helm', 'status')).stdout).toContain(url)
  }
  // The check would find Helm's own tsc if `npm start` had left its tools on the daemon's PATH.
  const repo = box.repository('app', {
    'package.json': '{ "scripts": { "test": "test -f work.txt && ! command -v tsc" } }',
  })
  await run('helm', 'config', 'set', 'solver.command', 'echo done > work.txt')
  expect((await run('helm', 'project', 'add', repo)).stdout).toContain('npm test')
  const task = ['--title', 'Fix the empty state', '--prompt', '...', '--agent', 'command']
  expect(await run('helm', 'add', 'solve', '--project', 'app', ...task, '--start', '--watch')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('✓ npm test'),
  })
  expect((await run('helm', 'stop')).stdout).toBe('Stopped Helm.\n')

  const dev = box.spawn('node', ['scripts/bootstrap.mjs', 'dev', '--port', '0'], {
    cwd: clone,
    env: { XDG_CACHE_HOME },
  })
  onTestFinished(() => void dev.child.kill())
  const starts = () => dev.output.stdout.match(/is listening/g)?.length
  await until(() => starts() === 1)
  appendFileSync(join(clone, 'src/cli/main.ts'), '// changed\n')
  await until(() => starts() === 2)
  dev.child.kill()
  await dev.done
})
