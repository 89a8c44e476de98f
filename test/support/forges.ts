import { onTestFinished, vi } from 'vitest'
import type { Forge, PullRequest } from '../../src/delivery/forge.ts'
import { findForge } from '../../src/delivery/forges.ts'
import { hideFromChildren } from '../../src/platform/environment.ts'
import type { MergeMethod } from '../../src/protocol/pull-requests.ts'
import type { Helm } from './helm.ts'
import { connectGitHub, newHelm } from './setup.ts'

/** What people and programs do at a forge's fake. It holds the repository acme/app, which is the remote `origin`. */
interface FarEnd {
  setChecks(commit: string, checks: { name: string; state: 'success' | 'failure'; log?: string }[]): void
  requestChanges(pull: PullRequest, review: { author: string; body: string; canPush: boolean }): void
  addPullFromFork(branch: string): void
  /** Through a branch's rules, while the repository still allows it. */
  forbidMethod(method: MergeMethod): void
  deploy(commit: string, environment: string): void
  addTicket(planDirName: string, title: string): void
  failNext(status: 401 | 429 | 500): void
}

async function startGitHub(helm: Helm): Promise<FarEnd> {
  const github = await connectGitHub(helm)
  onTestFinished(() => github.close())
  return {
    setChecks: github.setChecks,
    requestChanges({ number }, review) {
      const pull = github.pulls.find((candidate) => candidate.number === number)
      github.addReview(pull, { ...review, state: 'CHANGES_REQUESTED' })
    },
    addPullFromFork: (ref) => github.addPull({ head: { ref, repo: { full_name: 'acme/fork' } } }),
    forbidMethod: (method) => github.settings.forbiddenByRuleset.push(method),
    deploy: (sha, environment) => github.addDeployment({ sha, environment }),
    addTicket: (planDirName, title) => github.addIssue({ title, labels: [`loop(${planDirName})`] }),
    failNext: github.failNext,
  }
}

export const FORGES = { GitHub: { needs: ['gh'], start: startGitHub } }

/** The `Forge` that Helm finds for a repository, in this process and with no daemon. */
export async function openForge(
  start: (helm: Helm) => Promise<FarEnd>,
): Promise<{ forge: Forge; farEnd: FarEnd; helm: Helm }> {
  const helm = newHelm()
  helm.box.repository()
  const farEnd = await start(helm)
  takeEnvironment(helm.box.env)
  return { forge: await findForge(helm.repo), farEnd, helm }
}

/** A forge's programs inherit this process's environment, so for the test that is the sandbox's and nothing else. */
function takeEnvironment(env: Record<string, string>): void {
  const forgetCachedEnvironment = () => hideFromChildren([])
  for (const name of Object.keys({ ...process.env, ...env })) vi.stubEnv(name, env[name])
  forgetCachedEnvironment()
  onTestFinished(() => {
    vi.unstubAllEnvs()
    forgetCachedEnvironment()
  })
}
