import { networkInterfaces } from 'node:os'
import { describe, onTestFinished, test } from 'vitest'
import { startFakeGitHub } from '../fakes/github.ts'
import { Helm } from './helm.ts'
import { write } from './sandbox.ts'

/** A Helm that is not started yet, and is cleared away when the test ends. */
export function newHelm() {
  const helm = new Helm()
  onTestFinished(() => helm.dispose())
  return helm
}

/** A running Helm with the project `app`. `prepare` is called once the repository exists. */
export async function startHelm({ project = {}, files, branch, prepare, ...config } = {}) {
  const helm = newHelm()
  helm.box.repository('app', files, branch)
  helm.configure({ projects: [{ slug: 'app', repoPath: helm.repo, ...project }], ...config })
  await prepare?.(helm)
  return helm.serve()
}

/** Makes `app` the GitHub repository acme/app on `host`, which the real gh reaches through the fake. */
export async function connectGitHub(helm, { host = 'github.com', ...options } = {}) {
  const github = await startFakeGitHub({ dir: helm.box.root, ...options })
  const origin = helm.box.addRemote(helm.repo, `https://${host}/acme/app.git`)
  github.addRepo('acme/app', origin, { host })
  helm.box.link('gh', process.env.HELM_TEST_GH)
  Object.assign(helm.box.env, github.env)
  return Object.assign(github, { origin })
}

export async function startHelmWithGitHub({ host, prepare, ...options } = {}) {
  let github
  const helm = await startHelm({
    ...options,
    async prepare(helm) {
      github = await connectGitHub(helm, { host })
      onTestFinished(() => github.close())
      await prepare?.(helm)
    },
  })
  return { helm, github }
}

const HAS = {
  gh: Boolean(process.env.HELM_TEST_GH),
  Chromium: Boolean(process.env.HELM_TEST_CHROMIUM),
  Vim: Boolean(process.env.HELM_TEST_VIM),
  'xdg-utils': Boolean(process.env.HELM_TEST_XDG_OPEN),
  'zsh and fish': Boolean(process.env.HELM_TEST_ZSH && process.env.HELM_TEST_FISH),
  tmux: Boolean(process.env.HELM_TEST_TMUX),
  sshd: Boolean(process.env.HELM_TEST_SSHD),
  dig: Boolean(process.env.HELM_TEST_DIG),
  netstat: Boolean(process.env.HELM_TEST_NETSTAT),
  openssl: Boolean(process.env.HELM_TEST_OPENSSL),
  Redis: Boolean(process.env.HELM_TEST_REDIS),
  "the sandbox's programs": ['BWRAP', 'SOCAT', 'RG'].every((name) => process.env[`HELM_TEST_${name}`]),
  'the agent CLIs': Boolean(process.env.HELM_TEST_AGENTS),
  root: Boolean(process.env.HELM_TEST_ROOT),
  IPv6: Object.values(networkInterfaces())
    .flat()
    .some(({ address }) => address === '::1'),
  Linux: process.platform === 'linux',
}

/** A suite that is skipped, by name, where something is lacking. With CI=true the lack fails instead. */
export function describeWith(needs, name, body) {
  const lacking = needs.filter((need) => !HAS[need]).join(' and ')
  if (!lacking) return describe(name, body)
  const title = `${name} (needs ${lacking})`
  if (process.env.CI !== 'true') {
    console.warn(`Skipped: ${title}`)
    return describe.skip(title, body)
  }
  return test(title, () => {
    throw new Error(`CI may not skip a suite, and this one needs ${lacking}.`)
  })
}

/** Makes the CLI take itself for this platform. */
export function pretend(helm, platform) {
  const preload = write(
    helm.box.path('platform.cjs'),
    `Object.defineProperty(process, 'platform', { value: '${platform}' })`,
  )
  return { NODE_OPTIONS: `--require ${preload}` }
}
