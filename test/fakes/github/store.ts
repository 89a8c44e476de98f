import { branchSha } from './git.ts'

export interface Repo {
  fullName: string
  gitDir: string
}

export interface Pull {
  number: number
  html_url: string
  title: string
  body: string | null
  state: 'open' | 'closed'
  draft: boolean
  merged_at: string | null
  head: { ref: string; readonly sha: string; repo: { full_name: string } }
  base: { ref: string; repo: { full_name: string } }
}

/** `head.repo` is only needed for a fork, and `base.repo` only when there are several repositories. */
export interface PullSeed extends Partial<Omit<Pull, 'html_url' | 'head' | 'base'>> {
  head: { ref: string; sha?: string; repo?: { full_name: string } }
  base?: { ref?: string; repo?: { full_name: string } }
}

const UNKNOWN_SHA = '0'.repeat(40)

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase()
}

export function ownerOf(fullName: string): string {
  return fullName.slice(0, fullName.indexOf('/'))
}

export class Store {
  readonly repos: Repo[] = []
  readonly pulls: Pull[] = []

  findRepo(fullName: string): Repo | undefined {
    return this.repos.find((repo) => sameName(repo.fullName, fullName))
  }

  pullsOf(fullName: string): Pull[] {
    return this.pulls.filter((pull) => sameName(pull.base.repo.full_name, fullName))
  }

  addPull(seed: PullSeed): Pull {
    const baseRepo = seed.base?.repo?.full_name ?? this.onlyRepo().fullName
    const headRepo = seed.head.repo?.full_name ?? baseRepo
    const number = seed.number ?? Math.max(0, ...this.pullsOf(baseRepo).map((pull) => pull.number)) + 1
    const liveSha = () => {
      const repo = this.findRepo(headRepo)
      return repo && branchSha(repo.gitDir, seed.head.ref)
    }
    let lastSha = seed.head.sha ?? liveSha() ?? UNKNOWN_SHA
    let state = seed.state ?? (seed.merged_at ? 'closed' : 'open')
    // Pushes move the head of an open pull request only.
    const followBranch = () => {
      if (state === 'open') lastSha = liveSha() ?? lastSha
      return lastSha
    }

    const pull: Pull = {
      number,
      html_url: `https://github.com/${baseRepo}/pull/${number}`,
      title: seed.title ?? seed.head.ref,
      body: seed.body ?? null,
      get state() {
        return state
      },
      set state(next) {
        followBranch()
        state = next
      },
      draft: seed.draft ?? false,
      merged_at: seed.merged_at ?? null,
      head: {
        ref: seed.head.ref,
        get sha() {
          return followBranch()
        },
        repo: { full_name: headRepo },
      },
      base: { ref: seed.base?.ref ?? 'main', repo: { full_name: baseRepo } },
    }
    this.pulls.push(pull)
    return pull
  }

  private onlyRepo(): Repo {
    const [repo, another] = this.repos
    if (!repo || another) throw new Error('addPull needs base.repo unless exactly one repository was added')
    return repo
  }
}
