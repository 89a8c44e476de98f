import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { CheckRun } from '../protocol/attempts.ts'
import { codeBlock, inlineCode } from '../protocol/text.ts'
import { type PlanArtifact, readPlanArtifacts } from '../workspaces/plan-files.ts'
import { ticketFolder } from '../workspaces/ticket-files.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import type { Job } from './job.ts'
import { describeKnowledge } from './knowledge/instructions.ts'
import { describeExit } from './project-command.ts'
import { reportFile } from './report.ts'
import { describeTask, fenceTask } from './task.ts'

export interface PromptInput {
  job: Job
  workspace: Workspace
  checks: string[]
  plan: PlanArtifact[]
  /** The agent resumes a session that has had the full prompt. */
  inSession: boolean
}

const INSTRUCTION_HEADINGS: Record<Job['kind'], string> = {
  solve: 'Also',
  retry: 'Also',
  follow_up: 'Follow-up from the user',
  repair: 'Your work did not pass',
  pr_repair: 'Your pull request needs more work',
  resume: 'What you were last asked',
  answer: 'The answer to your question',
  loop: 'This iteration',
  update_base: 'Your branch conflicts with its base',
}

export function buildPrompt(input: PromptInput): string {
  const { job, inSession } = input
  const instruction = job.instruction && section(INSTRUCTION_HEADINGS[job.kind], job.instruction)
  // An interrupted session may have ended before it stored its first message, so it gets everything again.
  const sections =
    inSession && job.kind !== 'resume'
      ? [job.session?.knowsTask ? null : taskSection(job, 'The task has changed, and now reads'), instruction]
      : [
          opening(job),
          taskSection(job, 'Task'),
          planSection(input),
          historySection(job),
          iterationSection(job),
          instruction,
        ]
  const knowledge = job.brief && section('Project knowledge', describeKnowledge(job.item.planDirName))
  const guidance = !inSession && job.settings.guidance ? section('Guidance', job.settings.guidance) : null
  const skills = inSession && job.kind !== 'resume' ? null : job.skills?.session?.text
  return `${[...sections, knowledge, rulesSection(input), guidance, skills].filter(Boolean).join('\n\n')}\n`
}

function section(heading: string, body: string): string {
  return `## ${heading}\n\n${body}`
}

function opening(job: Job): string {
  const role = `You are working unattended on ${job.item.number} for Helm. Use your judgement. Only if you can't go on without a person's decision, ask with Helm's tool ask_operator, should you have it.`
  if (job.kind !== 'resume') return role
  return `${role} Your earlier run was interrupted: see what is already done in the workspace, and continue from there.`
}

function taskSection(job: Job, heading: string): string {
  const text = describeTask(job.task)
  return section(heading, job.untrusted ? fenceTask(text, job.attemptId) : text)
}

function planSection({ job, workspace, plan: inWorkspace }: PromptInput): string | null {
  const plan = job.planFrom ? readPlanArtifacts(job.planFrom, job.item.planDirName) : inWorkspace
  if (plan.length === 0) return null
  const parts = plan.map(({ name, content }) => `### ${name}\n\n${content}`)
  const tickets = ticketFolder(job.item.planDirName)
  if (!job.loop && existsSync(join(workspace.path, tickets))) {
    parts.push(`The plan's tickets are in ${tickets}/. Leave those that are for a person.`)
  }
  return section('Plan', parts.join('\n\n'))
}

/** A repair or an answer that has no session to go on in must still know which ticket it is at. */
function iterationSection({ loop, instruction }: Job): string | null {
  const iteration = loop?.current?.instruction
  return iteration && iteration !== instruction ? section(INSTRUCTION_HEADINGS.loop, iteration) : null
}

function historySection(job: Job): string | null {
  if (job.history.length === 0) return null
  const entries = job.history.flatMap(({ instruction, summary }) => [
    instruction && `The user then asked: ${instruction}`,
    summary && `An earlier run reported: ${summary}`,
  ])
  const introduction = 'The workspace holds earlier work on this task. Read it with git before you add to it.'
  return section('Earlier work', [introduction, ...entries].filter(Boolean).join('\n\n'))
}

function rulesSection({ job, workspace, checks }: PromptInput): string {
  const rules = [
    ...(workspace.mode === 'main' ? mainRules(job, workspace) : worktreeRules(job, workspace)),
    'Do not push or open a pull request. Helm does that once it has checked your work.',
    checks.length > 0 &&
      `Helm then runs these checks on your commit: ${checks.map(inlineCode).join(', ')}. Make them pass. Deleting or skipping a test, or changing what a check runs, holds your work for a person.`,
    workspace.port !== null && `If you need a port, use ${workspace.port} ($HELM_PORT).`,
    `Last, write ${reportFile(job.item.planDirName)}, and leave it uncommitted:`,
  ]
  const example = JSON.stringify({
    summary: 'What you did and why, in a few sentences',
    filesChanged: ['path'],
    prTitle: 'A title for the pull request',
    prBody: 'Its description, in Markdown',
  })
  const bullets = rules.filter(Boolean).map((rule) => `- ${rule}`)
  return section('Rules', `${bullets.join('\n')}\n  ${example}`)
}

function worktreeRules(job: Job, workspace: Workspace): string[] {
  const copied = Object.keys(workspace.copied).slice(0, 20).map(inlineCode).join(', ')
  return [
    job.sandbox
      ? `You are in a git worktree of your own, in a sandbox. HEAD is detached on purpose: commit your work there and make no branch, and Helm moves ${workspace.branch} to it. You can write only to the worktree and $TMPDIR, and reach only listed hosts. If the task needs more, say so instead of working around it.`
      : `You are in a git worktree of your own, on the branch ${workspace.branch}. Stay on it, and commit your work.`,
    ...(copied ? [`Never commit these local files: ${copied}.`] : []),
  ]
}

function mainRules(job: Job, workspace: Workspace): string[] {
  const branch = workspace.branch
    ? `Your branch is ${workspace.branch}. Make sure that you are on it before editing.`
    : `Before editing, make your own branch, such as \`git switch -c ${job.branch}\`.`
  return [
    "You are in the user's own checkout. Keep all existing work: never reset, stash, clean or discard anything.",
    branch,
    'Commit your own changes by name, and nothing that was there before you. Helm commits nothing here.',
  ]
}

/** What a repair is told. */
export function describeFailedChecks(checks: CheckRun[], drift: string | undefined): string {
  const failures = checks.filter((check) => check.exitCode !== 0).map(describeFailedCheck)
  const driftAdvice =
    drift &&
    (checks.length > 0
      ? `${drift} Commit those changes if they are right, so that the checks change nothing.`
      : drift)
  return ['Helm ran the checks on your commit. Find the cause and fix it.', ...failures, driftAdvice]
    .filter(Boolean)
    .join('\n\n')
}

function describeFailedCheck(check: CheckRun): string {
  const failure = `${inlineCode(check.command)} ${describeExit(check)}:\n\n${codeBlock(check.output || '(no output)')}`
  if (check.finding !== 'already_broken') return failure
  return `${failure}\n\nIt also fails without your work. If it has nothing to do with the task, say so and leave it.`
}
