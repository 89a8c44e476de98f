import { existsSync, statfsSync } from 'node:fs'
import { AGENTS } from '../agents/registry.ts'
import { viewAgents } from '../agents/views.ts'
import { MINUTE, SECOND } from '../platform/clock.ts'
import { describeMissingProgram, findProgram } from '../platform/environment.ts'
import { runProcess } from '../platform/process.ts'
import { findSandboxProblem } from '../platform/sandbox/availability.ts'
import { keepAwakeProgram } from '../platform/steps/step.ts'
import { damagedDatabase } from '../platform/storage-errors.ts'
import { viewProjects } from '../projects/inspect.ts'
import type { Config } from '../protocol/config.ts'
import type { AgentView, Finding, ProjectView } from '../protocol/daemon.ts'
import { firstLine, formatBytes } from '../protocol/text.ts'
import { describeWorkerLoad } from '../protocol/workers.ts'
import { findAddonProblem } from '../terminals/host-link.ts'
import type { Services } from './services.ts'

const OLDEST_GIT = { major: 2, minor: 31 }
const LOW_DISK_BYTES = 2_000_000_000

/** Looks at everything a run depends on, with the daemon's own PATH and environment. */
export async function diagnose(services: Services, profileId: string): Promise<Finding[]> {
  const { config, profiles, dataFolder } = services
  const projects = await viewProjects(profiles.projectsOf(profileId))
  const findings = await Promise.all([
    {
      subject: 'config',
      level: 'ok',
      text: existsSync(config.path) ? config.path : 'none; the defaults apply',
    } as const,
    services.warnings().map((text): Finding => ({ subject: 'config', level: 'warning', text })),
    checkDatabase(services),
    checkGit(),
    checkAgents(services),
    checkGh(projects, config.current.github.createPrs),
    config.current.solver.keepAwake ? checkKeepAwake() : [],
    checkSandbox(config.current),
    checkWorkers(services, profileId),
    checkTerminals(services),
    checkOkenaIfUsed(services, profileId),
    services.automation.flatMap((feature) => feature.findings?.() ?? []),
    checkProjects(projects),
    checkSources(services, profileId),
    services.knowledge.findings(profileId),
    checkDisk('data folder', dataFolder),
    ...projects
      .filter(({ worktreeDir }) => existsSync(worktreeDir))
      .map(({ slug, worktreeDir }) => checkDisk(`${slug} worktrees`, worktreeDir)),
  ])
  return findings.flat()
}

function checkDatabase({ database }: Services): Finding {
  const damage = database.findDamage()
  return {
    subject: 'database',
    level: damage ? 'error' : 'ok',
    text: damage ? damagedDatabase(damage).message : 'sound',
  }
}

function checkWorkers({ queue }: Services, profileId: string): Finding[] {
  const { workers } = queue.status(profileId)
  if (!workers) return []
  const subject = 'workers'
  if (workers.problem) return [{ subject, level: 'error', text: workers.problem }]
  const problems = workers.list.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []))
  return [
    { subject, level: workers.list.length > 0 ? 'ok' : 'warning', text: describeWorkerLoad(workers) },
    ...problems.map((text): Finding => ({ subject, level: 'warning', text })),
  ]
}

async function versionOf(program: string): Promise<string> {
  const { stdout, stderr } = await runProcess(program, ['--version'])
  return firstLine(stdout || stderr)
}

async function checkGit(): Promise<Finding> {
  if (!findProgram('git')) {
    return { subject: 'git', level: 'error', text: `${describeMissingProgram('git')} Install it.` }
  }
  const version = await versionOf('git')
  const [major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(version) ?? []).slice(1).map(Number)
  const isRecent = major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor)
  if (isRecent) return { subject: 'git', level: 'ok', text: version }
  return {
    subject: 'git',
    level: 'error',
    text: `${version} is too old. Install ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later.`,
  }
}

async function checkAgents({ config, availability }: Services): Promise<Finding[]> {
  const { solver } = config.current
  const agents = await viewAgents(solver, availability)
  return Promise.all(agents.map((agent) => checkAgent(agent, solver.command)))
}

/** Only the default agent has to work. */
async function checkAgent(agent: AgentView, command: string | undefined): Promise<Finding> {
  const { name, isDefault, isInstalled, problem } = agent
  if (name === 'command') return { subject: name, level: 'ok', text: command ?? '' }
  if (!isDefault && !isInstalled) {
    return { subject: name, level: 'warning', text: `Not installed. To use it: ${AGENTS[name].installHint}` }
  }
  if (problem) return { subject: name, level: isDefault ? 'error' : 'warning', text: problem }
  return {
    subject: name,
    level: 'ok',
    text: `${await versionOf(AGENTS[name].program)}${isDefault ? ', the default agent' : ''}`,
  }
}

async function checkGh(projects: ProjectView[], createsPullRequests: boolean): Promise<Finding[]> {
  const hosts = new Set(projects.flatMap(({ forge }) => (forge ? forge.split('/', 1) : [])))
  if (!createsPullRequests || hosts.size === 0) return []
  if (!findProgram('gh')) {
    return [
      {
        subject: 'gh',
        level: 'error',
        text: `${describeMissingProgram('gh')} Pull requests need it: https://cli.github.com`,
      },
    ]
  }
  return Promise.all(
    [...hosts].map(async (host): Promise<Finding> => {
      const { exitCode } = await runProcess('gh', ['auth', 'token', '--hostname', host])
      if (exitCode === 0) return { subject: 'gh', level: 'ok', text: `has a login for ${host}` }
      return { subject: 'gh', level: 'error', text: `Not logged in to ${host}. Run \`gh auth login\`.` }
    }),
  )
}

async function checkKeepAwake(): Promise<Finding> {
  const program = keepAwakeProgram(process.platform)
  const args = [program === 'caffeinate' ? '-i' : '--what=sleep', 'true']
  const result = findProgram(program) ? await runProcess(program, args, { timeoutMs: 5 * SECOND }) : null
  if (result?.exitCode === 0) {
    return { subject: 'sleep', level: 'ok', text: `${program} keeps the machine awake during runs` }
  }
  const cause = result ? firstLine(result.stderr) : 'not installed'
  return {
    subject: 'sleep',
    level: 'warning',
    text: `The machine may sleep during runs (${program}: ${cause}).`,
  }
}

async function checkSandbox({ solver, scheduledRuns }: Config): Promise<Finding> {
  const subject = 'sandbox'
  const problem = await findSandboxProblem()
  if (!solver.sandbox) {
    return {
      subject,
      level: 'ok',
      text: `off. ${problem ?? 'It works here, and solver.sandbox turns it on.'}`,
    }
  }
  if (problem) return { subject, level: 'error', text: problem }
  if (!scheduledRuns.enabled) return { subject, level: 'ok', text: 'confines agents, set-up and checks' }
  return { subject, level: 'warning', text: "On, but a schedule's own agent runs in a terminal, outside it." }
}

/** Never an error, since the rest of Helm works without terminals. */
async function checkTerminals({ terminals }: Services): Promise<Finding> {
  const { problem: known, hostPid } = terminals.supervisor
  const problem = known ?? (hostPid ? null : await findAddonProblem())
  if (problem) return { subject: 'terminals', level: 'warning', text: problem }
  const text = hostPid ? `${terminals.store.all().length} in the host (pid ${hostPid})` : 'none open'
  return { subject: 'terminals', level: 'ok', text }
}

async function checkOkenaIfUsed({ config, profiles }: Services, profileId: string): Promise<Finding[]> {
  const { solver, spawner } = config.current
  if (solver.type !== 'okena' && spawner.name !== 'okena') return []
  const { checkOkena } = await import('../okena/doctor.ts')
  const findings = await checkOkena(profiles.projectsOf(profileId).map(({ repoPath }) => repoPath))
  if (solver.type !== 'okena' || !solver.sandbox) return findings
  return [
    ...findings,
    {
      subject: 'okena',
      level: 'error',
      text: "An agent in Okena can't be confined, so no run starts. Change solver.type or solver.sandbox.",
    },
  ]
}

function checkProjects(projects: ProjectView[]): Finding[] {
  if (projects.length === 0) {
    return [{ subject: 'projects', level: 'warning', text: 'None yet. Run `helm project add <path>`.' }]
  }
  return projects.map(({ slug, problem, warnings, verify, baseBranch }) => {
    const subject = `project ${slug}`
    if (problem || warnings.length > 0) {
      return { subject, level: 'error', text: problem ?? warnings.join('\n') }
    }
    if (verify.length > 0) {
      return { subject, level: 'ok', text: `from ${baseBranch}, checked by ${verify.join('; ')}` }
    }
    return {
      subject,
      level: 'warning',
      text: `No checks, so nothing proves its work. Run \`helm project set ${slug} --verify <command>\`.`,
    }
  })
}

function checkSources({ poller, watcher }: Services, profileId: string): Finding[] {
  const sources = poller.status(profileId).map(({ providerId, projectSlug, place, error }): Finding => {
    const subject = `provider ${providerId}`
    if (error) return { subject, level: 'error', text: `${projectSlug}: ${error}` }
    if (!place) return { subject, level: 'warning', text: "Watches none of this Profile's projects." }
    return { subject, level: 'ok', text: `watches ${place} for ${projectSlug}` }
  })
  const watches = watcher
    .status(profileId)
    .flatMap(({ repository, error }): Finding[] =>
      error ? [{ subject: repository, level: 'error', text: error }] : [],
    )
  return [...sources, ...watches]
}

async function checkDisk(subject: string, folder: string): Promise<Finding> {
  const { stdout } = await runProcess('du', ['-sk', folder], { timeoutMs: MINUTE })
  const kibibytes = Number.parseInt(stdout, 10)
  const used = Number.isNaN(kibibytes) ? 'too much to count in a minute' : formatBytes(kibibytes * 1024)
  const { bavail, bsize } = statfsSync(folder)
  const text = `${used} in ${folder}; ${formatBytes(bavail * bsize)} free`
  if (bavail * bsize >= LOW_DISK_BYTES) return { subject, level: 'ok', text }
  return { subject, level: 'warning', text: `${text}. \`helm item clean\` frees a worktree.` }
}
