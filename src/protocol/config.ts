import * as z from 'zod'
import { absolutePath, slug } from './fields.ts'
import { notificationsSchema, telegramSchema } from './notify-config.ts'
import { LOOP_ENGINES } from './plans.ts'
import { allProviders, providerSchema } from './provider-config.ts'
import { MERGE_METHODS, REPAIR_CAUSES, type RepairCause } from './pull-requests.ts'
import { gitRef, modelName, workerLabels } from './requests.ts'
import { type SandboxSettings, sandboxSchema } from './sandbox-config.ts'
import { settingList, settingText, settingTextList } from './setting-types.ts'
import {
  AGENT_NAMES,
  DEFAULT_PORT,
  EFFORTS,
  isLoopbackHost,
  LIMITS,
  PERMISSION_LEVELS,
  providerIdOf,
  SOLVER_TYPES,
  WORKSPACE_MODES,
} from './values.ts'
import { parseRedisUrl, REDIS_URL_RULE } from './workers.ts'

const DAY_SECONDS = 24 * 60 * 60

const path = z.string().min(1)
const minutes = z
  .number()
  .positive()
  .max(7 * 24 * 60)

const project = z.strictObject({
  slug: settingText.describe('The name used in commands and routes.'),
  repoPath: path.describe('The git repository.'),
  baseBranch: gitRef.optional().describe('Where work starts from. Detected when absent.'),
  worktreeDir: path.optional().describe('Where worktrees go. Default: <repoPath>-worktrees.'),
  color: settingText.optional().describe('The colour that clients give the project.'),
  setup: settingTextList.optional().describe('Shell commands run in a new worktree. Inferred when absent.'),
  verify: settingTextList.optional().describe('Shell commands that prove the work. Inferred when absent.'),
  copyFiles: settingTextList.optional().describe('Globs of untracked files to copy into each worktree.'),
  teardown: settingTextList.optional().describe('Shell commands run before a worktree is removed.'),
  workerLabels: workerLabels.optional().describe('The labels that a worker must have to run its Items.'),
  autoRepair: settingList(z.enum(REPAIR_CAUSES))
    .optional()
    .describe('What Helm repairs by itself on an open pull request. Default: ci and conflict.'),
  maxAutoRepairs: z.int().min(0).max(20).optional().describe('The limit for one pull request. Default: 3.'),
  mergeMethod: z.enum(MERGE_METHODS).optional().describe('Default: one that the repository allows.'),
})

const aiPassFields = {
  agent: z.enum(AGENT_NAMES).exclude(['command']).optional().describe('Default: solver.agent.'),
  model: modelName.optional().describe('Default: a cheap model of that agent.'),
  prompt: z.string().optional().describe("Instructions in place of Helm's own."),
}
const aiPass = (isOn: boolean, purpose: string) =>
  z.strictObject({ enabled: z.boolean().default(isOn).describe(purpose), ...aiPassFields }).prefault({})

const solver = z
  .strictObject({
    type: z.enum(SOLVER_TYPES).default('default').describe('Where Items run that name no Solver.'),
    agent: z.enum(AGENT_NAMES).default('claude').describe('The agent for Items that name none.'),
    command: settingText
      .optional()
      .describe('The shell command of the "command" agent. It gets the prompt on stdin.'),
    model: modelName.optional().describe('The model for solver.agent.'),
    effort: z.enum(EFFORTS).optional().describe('The effort for solver.agent.'),
    modelGuidance: z.record(z.string(), z.string()).default({}).describe('Extra prompt text, by model id.'),
    workspace: z
      .enum(WORKSPACE_MODES)
      .default('worktree')
      .describe('Where Items run: a worktree each, or the main checkout.'),
    permissions: z.enum(PERMISSION_LEVELS).default('commands').describe('What an agent may do unasked.'),
    sandbox: z.boolean().default(false).describe('Confine the agent, set-up and checks.'),
    concurrency: z.int().min(1).max(10).default(2).describe('How many Items run at once.'),
    timeoutMinutes: minutes.default(30).describe('The limit for the agent in one Attempt.'),
    commandTimeoutMinutes: minutes
      .default(30)
      .describe('The limit for a checkout, a commit, a set-up step or a check.'),
    maxBudgetUsd: z.number().positive().optional().describe('The limit for one run, its repairs included.'),
    repairAttempts: z
      .int()
      .min(0)
      .max(10)
      .default(2)
      .describe('How often failed checks go back to the agent.'),
    keepAwake: z.boolean().default(true).describe('Keep the machine from sleeping during runs.'),
    branchNaming: aiPass(false, 'Have a model name each branch.'),
    displayName: aiPass(true, 'Have a model give Items a short name.'),
    triage: aiPass(true, 'Have a model assess what comes into Inbox.'),
  })
  .refine((value) => value.agent !== 'command' || value.command !== undefined, {
    path: ['command'],
    message: 'is required when solver.agent is "command"',
  })

const holdPath = absolutePath.max(1_000)

const knowledgeProvider = z.strictObject({
  id: slug.describe('The name that bindings use.'),
  type: z.literal('hold').describe('The kind of provider.'),
  socketPath: holdPath.describe("The absolute path of Hold's Unix socket."),
  capabilityFile: holdPath.describe("The absolute path of the file with Helm's capability."),
  timeouts: z
    .strictObject({
      handshakeMs: z.int().min(100).max(30_000).default(2_000).describe('The limit for the handshake.'),
      briefMs: z.int().min(100).max(120_000).default(15_000).describe('The limit for a brief.'),
      candidatesMs: z
        .int()
        .min(100)
        .max(120_000)
        .default(5_000)
        .describe('The limit for delivering candidates.'),
    })
    .prefault({}),
})

export type KnowledgeProviderConfig = z.output<typeof knowledgeProvider>

function allDiffer(names: string[]): boolean {
  return new Set(names).size === names.length
}

export const configSchema = z
  .strictObject({
    $schema: z.string().optional().describe('For editors. Helm ignores it.'),
    provider: providerSchema.optional().describe('One tracker, which counts as the first of `providers`.'),
    providers: z
      .array(providerSchema)
      .max(LIMITS.providers)
      .default([])
      .describe('The trackers that Helm takes tasks from.'),
    projects: z
      .array(project)
      .max(LIMITS.projects)
      .refine((projects) => allDiffer(projects.map(({ slug }) => slug)), 'must each have their own slug')
      .default([])
      .describe('The repositories that Helm works on.'),
    polling: z
      .strictObject({
        intervalSeconds: z
          .number()
          .min(5)
          .max(DAY_SECONDS)
          .default(60)
          .describe('How often trackers are read.'),
        timeoutSeconds: z.number().min(1).max(300).default(30).describe('The limit for one request.'),
        since: z
          .union(
            [z.iso.datetime({ offset: true, local: true }), z.iso.date()],
            'must be a date such as 2026-03-01, or a time such as 2026-03-01T09:00:00+01:00',
          )
          .optional()
          .describe('The ISO date or time from which tasks are taken. Default: the first poll.'),
      })
      .prefault({}),
    solver: solver.prefault({}),
    sandbox: sandboxSchema.prefault({}),
    workers: z
      .strictObject({
        redis: z
          .string()
          .trim()
          .refine((text) => parseRedisUrl(text) !== null, REDIS_URL_RULE)
          .optional()
          .describe('The Redis or Valkey through which workers are reached.'),
        caFile: absolutePath
          .optional()
          .describe("The authority that signed its certificate, if the system doesn't know it."),
        lostAfterSeconds: z
          .number()
          .min(1)
          .max(DAY_SECONDS)
          .default(60)
          .describe('How long a stalled job waits for its worker before the Attempt is marked interrupted.'),
      })
      .prefault({}),
    spawner: z
      .strictObject({
        name: slug.default('default').describe('Where planning opens.'),
      })
      .prefault({}),
    loops: z
      .strictObject({
        engine: z
          .enum(LOOP_ENGINES)
          .optional()
          .describe('Default: Almanac where it is installed, else the built-in loop.'),
      })
      .prefault({}),
    server: z
      .strictObject({
        host: settingText
          .default('localhost')
          .describe('Where Helm listens. Any but a loopback address needs server.requireToken.'),
        port: z.int().min(0).max(65_535).default(DEFAULT_PORT).describe('The port of the API and the app.'),
        requireToken: z.boolean().default(false).describe('Refuse every request that has no token.'),
      })
      .refine((server) => server.requireToken || isLoopbackHost(server.host), {
        path: ['host'],
        message:
          'is not a loopback address, so other machines could connect. Set server.requireToken to true',
      })
      .prefault({}),
    mcp: z
      .strictObject({
        enabled: z.boolean().default(false).describe('Serve MCP on a loopback port of its own too.'),
        port: z.int().min(1).max(65_535).default(47_373).describe('The port that mcp.enabled opens.'),
        authToken: z
          .string()
          .trim()
          .max(500)
          .regex(/^[!-~]*$/, 'must be ASCII with no spaces, as it goes into a header')
          .default('')
          .describe('The token of MCP clients that Helm did not start.'),
      })
      .prefault({}),
    github: z
      .strictObject({
        createPrs: z.boolean().default(true).describe('Open a pull request for finished work.'),
        postComments: z.boolean().default(true).describe('Tell a task of its pull request, on any tracker.'),
        trackDeployments: z.boolean().default(true).describe('Follow the deployments of merged work.'),
        prPrefix: z.string().max(100).default('[Helm]').describe("Put before each pull request's title."),
        deployPollSeconds: z
          .number()
          .min(15)
          .max(DAY_SECONDS)
          .default(120)
          .describe('How often pull requests and deployments are looked at.'),
      })
      .prefault({}),
    app: z
      .strictObject({
        editor: settingText.optional().describe('The command that opens a workspace. Detected when absent.'),
        browser: settingText
          .optional()
          .describe("The Chromium-family browser for the app's window. Detected when absent."),
      })
      .prefault({}),
    checkpoints: z
      .strictObject({
        keep: z
          .int()
          .min(1)
          .nullable()
          .default(200)
          .describe('How many checkpoints of each kind a workspace keeps. Null keeps them all.'),
      })
      .prefault({}),
    terminals: z
      .strictObject({
        shell: settingText.optional().describe('The shell of new terminals. Default: your login shell.'),
        startFolder: absolutePath.optional().describe('Where new terminals start. Default: Home.'),
        closeGraceSeconds: z
          .number()
          .min(0)
          .max(3_600)
          .default(30)
          .describe('How long closing can be undone.'),
      })
      .prefault({}),
    gamepad: z
      .strictObject({ haptics: z.boolean().default(false).describe('Let the pad rumble when a press acts.') })
      .prefault({}),
    cleanup: z
      .strictObject({
        afterHours: z
          .number()
          .min(0)
          .max(10 * 365 * 24)
          .nullable()
          .default(72)
          .describe('When the worktree of a Done or Cancelled Item is cleaned. Null keeps it.'),
      })
      .prefault({}),
    notifications: notificationsSchema.prefault({}),
    telegram: telegramSchema.prefault({}),
    scheduledRuns: z
      .strictObject({
        enabled: z.boolean().default(false).describe('Let schedules fire. Needs a loopback server.host.'),
        systemTargetsEnabled: z
          .boolean()
          .default(false)
          .describe('Let scheduled agents work outside any project.'),
      })
      .prefault({}),
    knowledge: z
      .strictObject({
        providers: z
          .array(knowledgeProvider)
          .min(1)
          .max(20)
          .refine((providers) => allDiffer(providers.map(({ id }) => id)), 'must each have their own id')
          .describe('The services that give agents project knowledge.'),
      })
      .optional(),
  })
  .refine((config) => !config.scheduledRuns.enabled || isLoopbackHost(config.server.host), {
    path: ['scheduledRuns', 'enabled'],
    message: 'needs a loopback server.host',
  })
  .refine((config) => allDiffer(allProviders(config).map(providerIdOf)), {
    path: ['providers'],
    message: 'holds two of one name. Give each its own id',
  })

export type Config = z.output<typeof configSchema>
export type ProjectConfig = z.output<typeof project>

/** Whatever the Profile: work that exists goes on after its project has been disabled. */
export function findProject(config: Config, slug: string | null): ProjectConfig | undefined {
  return config.projects.find((project) => project.slug === slug)
}

/** A sandboxed agent's connections are its user's, so with the sandbox on they prove nothing. */
export function requiresToken({ server, solver }: Config): boolean {
  return server.requireToken || solver.sandbox
}

/** Undefined while the sandbox is off. */
export function sandboxOf({ solver, sandbox }: Config): SandboxSettings | undefined {
  return solver.sandbox ? sandbox : undefined
}

export function repairSettingsOf(project: ProjectConfig): {
  autoRepair: RepairCause[]
  maxAutoRepairs: number
} {
  return { autoRepair: project.autoRepair ?? ['ci', 'conflict'], maxAutoRepairs: project.maxAutoRepairs ?? 3 }
}
