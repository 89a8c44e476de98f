import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** A sandbox's PATH holds only these, so that no real agent, gh or service manager is ever found by accident. */
const SYSTEM_PROGRAMS =
  `awk basename bash cat chmod cp cut date dd dirname du env expr git grep head id ln ls make mkdir
  mktemp mv node npm printf ps readlink rm sed setsid sh sleep sort stty tail touch tr uname wc yes`.split(
    /\s+/,
  )

const SYSTEM_FOLDERS = [dirname(process.execPath), ...process.env.PATH.split(delimiter)]
const SYSTEM_PATHS = SYSTEM_PROGRAMS.flatMap(
  (name) => SYSTEM_FOLDERS.map((folder) => join(folder, name)).find(existsSync) ?? [],
)

/** After each commit, fetch and push, git would start another git only to find that there is nothing to tidy. */
export const NO_GIT_UPKEEP = '[maintenance]\nauto = false\n[receive]\nautogc = false\n'
const GIT_CONFIG = `${NO_GIT_UPKEEP}[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n`

export function write(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content, { mode })
  return path
}

export function read(...parts) {
  return readFileSync(join(...parts), 'utf8')
}

/** A home, a PATH and an environment made from nothing, in a folder of their own. */
export class Sandbox {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'helm-')))
  home = join(this.root, 'home')
  bin = join(this.root, 'bin')
  env = { HOME: this.home, PATH: this.bin, LANG: 'C.UTF-8', TZ: 'UTC', GIT_CONFIG_NOSYSTEM: '1' }
  /** `{ uid, gid }` runs every process as another user. */
  user = {}

  constructor() {
    mkdirSync(this.bin)
    for (const path of SYSTEM_PATHS) this.link(basename(path), path)
    write(join(this.home, '.gitconfig'), GIT_CONFIG)
  }

  path(...parts) {
    return join(this.root, ...parts)
  }

  /** Puts a shell script on the PATH. */
  program(name, script) {
    rmSync(join(this.bin, name), { force: true })
    return write(join(this.bin, name), `#!/bin/sh\n${script}\n`, 0o755)
  }

  /** Puts a program of this machine on the PATH. */
  link(name, path) {
    symlinkSync(path, join(this.bin, name))
  }

  git(cwd, ...args) {
    const options = { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe', ...this.user }
    return execFileSync(join(this.bin, 'git'), args, options).trimEnd()
  }

  commit(repo, files, message = 'Change') {
    for (const [name, content] of Object.entries(files)) write(join(repo, name), content)
    this.git(repo, 'add', '--all')
    this.git(repo, 'commit', '--quiet', '--message', message)
    return this.git(repo, 'rev-parse', 'HEAD')
  }

  repository(name = 'app', files = { 'README.md': 'hello\n' }, branch = 'main') {
    const repo = this.path(name)
    mkdirSync(repo, { recursive: true })
    this.git(repo, 'init', '--quiet', `--initial-branch=${branch}`)
    this.commit(repo, files, 'Begin')
    return repo
  }

  /** Gives the repository a bare `origin`. With `url`, git shows that address and still goes to the bare one. */
  addRemote(repo, url) {
    const bare = `${repo}-origin.git`
    this.git(this.root, 'clone', '--quiet', '--bare', repo, bare)
    this.git(repo, 'remote', 'add', 'origin', url ?? bare)
    if (url) this.git(repo, 'config', `url.${bare}.insteadOf`, url)
    this.git(repo, 'fetch', '--quiet', 'origin')
    return bare
  }

  /** Starts a program; `output` grows as it runs, and `done` gives the whole result. */
  spawn(program, args, { cwd = this.home, env = {}, input } = {}) {
    const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe']
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env }, stdio, ...this.user })
    child.stdin?.on('error', () => {}).end(input)
    const output = { stdout: '', stderr: '' }
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text
      })
    }
    const done = once(child, 'close').then(([code]) => ({ code, ...output }))
    return { child, output, done }
  }

  /** A step whose folder is gone ends by itself, so this leaves no agent behind. */
  remove(tries = 5) {
    try {
      rmSync(this.root, { recursive: true, force: true, maxRetries: 3 })
    } catch (error) {
      // An agent that is ending may still write its settings, and Node's own retries don't list a folder again.
      if (error.code !== 'ENOTEMPTY' || tries === 1) throw error
      this.remove(tries - 1)
    }
  }
}

/** A sandbox that is removed when the test ends. */
export function newSandbox() {
  const box = new Sandbox()
  onTestFinished(() => box.remove())
  return box
}
