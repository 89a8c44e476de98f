import { execFileSync } from 'node:child_process'
import { appendFileSync, cpSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { installSandboxPrograms } from '../support/confinement.ts'
import { newSandbox, ROOT, read, write } from '../support/sandbox.ts'
import { newHelm } from '../support/setup.ts'
import { expectTerminals, waitForText } from '../support/terminals.ts'
import { isAlive, until } from '../support/wait.ts'

/** The compiled addon is shared with the sandbox, which would otherwise spend minutes on it. */
const XDG_CACHE_HOME = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
const DEMO =
  /script, not a model[\s\S]*All tests pass[\s\S]*✗ npm test[\s\S]*repair[\s\S]*✓ npm test[\s\S]*Merged into main/

/** npm alone gets this machine's settings, since it has to reach the registry. */
function npm(cwd, args, settings = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV|INIT_CWD)/.test(name))
  const env = { ...Object.fromEntries(inherited), ...settings }
  return execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' })
}

/** What a clone would hold if the checkout's changes were committed. */
function copySources(box) {
  const copy = box.path('helm')
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  })
  for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(copy, file))
  }
  return copy
}

/**
 * Has git give each clone this checkout's dependencies, so that npm has none to unpack and no addon to compile. The
 * second test installs them from the registry.
 */
function lendDependencies(box) {
  const hook = `#!/bin/sh
[ ! -e node_modules ] || exit 0
mkdir node_modules
cp -RP "$DEPENDENCIES"/* "$DEPENDENCIES/.bin" node_modules`
  write(box.path('git-template/hooks/post-checkout'), hook, 0o755)
  return { GIT_TEMPLATE_DIR: box.path('git-template'), DEPENDENCIES: join(ROOT, 'node_modules') }
}

/** npm clones the repository and builds it there. */
function packFromGit(box) {
  const repo = copySources(box)
  box.git(repo, 'init', '--quiet')
  box.commit(repo, {})
  const args = ['pack', '--silent', '--prefer-offline', `git+${pathToFileURL(repo)}`]
  return box.path(npm(box.root, args, lendDependencies(box)).trim())
}

/** The app's page, with every file that it names. */
async function expectApp(helm) {
  const page = await helm.request('GET', '/app/')
  const assets = page.raw.match(/assets\/[^"]+/g)
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/))
  for (const path of assets)
    expect([path, (await helm.request('GET', `/app/${path}`)).status]).toEqual([path, 200])
}

/** `helm extension` names a folder of the package, which has every file that its manifest names. */
async function expectExtension(helm, installed) {
  const [, folder] = /pick (.+)/.exec((await helm.cli('extension')).stdout)
  expect(folder).toBe(join(installed, 'dist/extension'))
  const named = read(folder, 'manifest.json').match(/[\w-]+\.(js|html|png)(?=")/g)
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(named))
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

test('packed from a git URL and installed with scripts blocked, it has the demo, the app, the extension, terminals and the TUI', async () => {
  const box = newSandbox()
  npm(box.root, ['install', '--global', '--prefix', box.path('prefix'), '--ignore-scripts', packFromGit(box)])
  const installed = box.path('prefix/lib/node_modules/helm-cockpit')
  expect(readdirSync(box.path('prefix/bin')).sort()).toEqual(['helix', 'helm', 'vigil'])
  expect(findPersonalPaths(installed)).toEqual([])

  const demo = await box.spawn(box.path('prefix/bin/helm'), ['demo'], { env: { XDG_CACHE_HOME } }).done
  expect(demo).toMatchObject({ code: 0, stdout: expect.stringMatching(DEMO) })
  expect(existsSync(/is in (\S+)/.exec(demo.stdout)[1])).toBe(false)
  expect(existsSync(join(box.home, '.helm'))).toBe(false)

  // The terminals' addon comes prebuilt, so it needs no script either.
  const helm = Object.assign(newHelm(), { entry: box.path('prefix/bin/helm') })
  expectTerminals(helm)
  installSandboxPrograms(helm)
  await helm.serve()
  await expectApp(helm)
  await expectExtension(helm, installed)
  if (process.env.HELM_TEST_BWRAP)
    expect((await helm.cli('doctor')).stdout).toMatch(/sandbox +off\. It works here/)
  await waitForText(helm, await helm.post('/terminals', { command: ['sh', '-c', 'stty size'] }), /30 120/)
  await waitForText(helm, await helm.post('/terminals', { command: [helm.entry, 'fleet'] }), /No hosts yet/)
})

test('in a fresh copy of the sources, the commands of the README work', async () => {
  const box = newSandbox()
  const clone = copySources(box)
  // The test above builds from nothing through the same script. A build of these sources is taken as up to date.
  cpSync(join(ROOT, 'dist'), join(clone, 'dist'), { recursive: true })
  npm(clone, ['run', 'prepare'])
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
