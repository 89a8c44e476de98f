import type { Command } from 'commander'

export interface CommandEntry {
  group: string
  summary: string
  /** The subcommand that is meant when none is named. */
  usually?: string
  /** Only the command that runs is loaded. */
  load(): Promise<(command: Command) => void>
}

const WORK = 'Work:'
const EVIDENCE = 'Evidence:'
const FLEET = 'Fleet:'
const LEARNING = 'Learning:'
const DAEMON = 'Daemon:'
const SETUP = 'Set-up:'

export const COMMANDS: Record<string, CommandEntry> = {
  app: {
    group: WORK,
    summary: "Open Helm's window, at an Item if you name one",
    load: async () => (await import('./commands/app.ts')).defineApp,
  },
  add: {
    group: WORK,
    summary: 'Add an Item',
    usually: 'solve',
    load: async () => (await import('./commands/add.ts')).defineAdd,
  },
  ingest: {
    group: WORK,
    summary: 'Put an email or a request in Inbox, with its attachments',
    load: async () => (await import('./commands/ingest.ts')).defineIngest,
  },
  import: {
    group: WORK,
    summary: 'Bring in an existing set-up, or turn plan files into Items',
    load: async () => (await import('./commands/import.ts')).defineImport,
  },
  list: {
    group: WORK,
    summary: 'List Items',
    load: async () => (await import('./commands/list.ts')).defineList,
  },
  show: {
    group: WORK,
    summary: 'Show an Item, its checks and what to do next',
    load: async () => (await import('./commands/show.ts')).defineShow,
  },
  watch: {
    group: WORK,
    summary: "Follow an Item's timeline until its run ends",
    load: async () => (await import('./commands/watch.ts')).defineWatch,
  },
  item: {
    group: WORK,
    summary: 'Act on an Item: start, follow-up, diff, merge and more',
    load: async () => (await import('./commands/item.ts')).defineItem,
  },
  schedule: {
    group: WORK,
    summary: 'Run agents, type prompts and file Items at set times',
    usually: 'list',
    load: async () => (await import('./commands/schedule.ts')).defineSchedule,
  },
  term: {
    group: WORK,
    summary: 'Open, attach to and drive terminals that outlive the window',
    usually: 'list',
    load: async () => (await import('./commands/term.ts')).defineTerm,
  },
  queue: {
    group: WORK,
    summary: 'Show, pause or resume the queue',
    usually: 'status',
    load: async () => (await import('./commands/queue.ts')).defineQueue,
  },
  run: {
    group: EVIDENCE,
    summary: 'Run a command under a policy, and record how it ends',
    load: async () => (await import('./commands/run.ts')).defineRun,
  },
  harness: {
    group: EVIDENCE,
    summary: 'Prove a task: evidence, postflight, approvals, validators and the edit policy',
    load: async () => (await import('./commands/harness.ts')).defineHarness,
  },
  checkpoint: {
    group: EVIDENCE,
    summary: 'Save a workspace, and put it back',
    usually: 'list',
    load: async () => (await import('./commands/checkpoint.ts')).defineCheckpoint,
  },
  ops: {
    group: EVIDENCE,
    summary: 'Read the ledger: tasks, a day, captures, an export',
    usually: 'tasks',
    load: async () => (await import('./commands/ops.ts')).defineOps,
  },
  context: {
    group: EVIDENCE,
    summary: 'Show what was finished lately, and what should remain of it',
    usually: 'recent-state',
    load: async () => (await import('./commands/memory.ts')).defineContext,
  },
  memory: {
    group: EVIDENCE,
    summary: 'Track captures, and audit what is done to memory',
    usually: 'pending-captures',
    load: async () => (await import('./commands/memory.ts')).defineMemory,
  },
  report: {
    group: EVIDENCE,
    summary: "Sum up a workspace's ledger as text, JSON, Markdown or HTML",
    load: async () => (await import('./commands/report.ts')).defineReport,
  },
  fleet: {
    group: FLEET,
    summary: 'Watch and drive your hosts in a terminal UI',
    load: async () => (await import('./commands/fleet.ts')).defineFleet,
  },
  shell: {
    group: FLEET,
    summary: 'Share a tmux shell with an agent, here or over ssh',
    load: async () => (await import('./commands/shell.ts')).defineShell,
  },
  exec: {
    group: FLEET,
    summary: 'Run one command on a host, and record it',
    load: async () => (await import('./commands/exec.ts')).defineExec,
  },
  history: {
    group: FLEET,
    summary: 'List the commands that were run on hosts, or show one with its output',
    load: async () => (await import('./commands/history.ts')).defineHistory,
  },
  auth: {
    group: FLEET,
    summary: "Check that the hosts' ssh keys are loaded, or load them",
    load: async () => (await import('./commands/auth.ts')).defineAuth,
  },
  skills: {
    group: LEARNING,
    summary: 'Give agents skills, score their sessions, and keep the versions that do better',
    usually: 'status',
    load: async () => (await import('./commands/skills.ts')).defineSkills,
  },
  insights: {
    group: LEARNING,
    summary: 'Compare agents and models by first passes, merges, cost and time',
    load: async () => (await import('./commands/insights.ts')).defineInsights,
  },
  project: {
    group: SETUP,
    summary: 'Add, list or change the repositories that Helm works on',
    usually: 'list',
    load: async () => (await import('./commands/project.ts')).defineProject,
  },
  provider: {
    group: SETUP,
    summary: 'Watch GitHub Issues, Linear or Contember for tasks',
    usually: 'list',
    load: async () => (await import('./commands/provider.ts')).defineProvider,
  },
  knowledge: {
    group: SETUP,
    summary: 'Bind projects to Hold, and see the briefs and candidates',
    usually: 'list',
    load: async () => (await import('./commands/knowledge.ts')).defineKnowledge,
  },
  profile: {
    group: SETUP,
    summary: 'Keep separate sets of projects and Items',
    usually: 'list',
    load: async () => (await import('./commands/profile.ts')).defineProfile,
  },
  config: {
    group: SETUP,
    summary: 'Show or change the config',
    usually: 'show',
    load: async () => (await import('./commands/config.ts')).defineConfig,
  },
  access: {
    group: SETUP,
    summary: 'Pair a client with a token of its own, or revoke one',
    usually: 'list',
    load: async () => (await import('./commands/access.ts')).defineAccess,
  },
  mcp: {
    group: SETUP,
    summary: "Connect an agent of your own to Helm's MCP server",
    usually: 'config',
    load: async () => (await import('./commands/mcp.ts')).defineMcp,
  },
  notify: {
    group: SETUP,
    summary: 'Show and test the notification channels, and start or stop the Telegram bot',
    usually: 'status',
    load: async () => (await import('./commands/notify.ts')).defineNotify,
  },
  extension: {
    group: SETUP,
    summary: 'Load the Chrome extension and pair it',
    load: async () => (await import('./commands/extension.ts')).defineExtension,
  },
  completion: {
    group: SETUP,
    summary: 'Print the script that completes commands in bash, zsh or fish',
    load: async () => (await import('./commands/completion.ts')).defineCompletion,
  },
  demo: {
    group: SETUP,
    summary: 'See the whole pipeline on a throwaway repository, with a scripted agent',
    load: async () => (await import('./commands/demo.ts')).defineDemo,
  },
  start: {
    group: DAEMON,
    summary: 'Start Helm in the background',
    load: async () => (await import('./commands/start.ts')).defineStart,
  },
  stop: {
    group: DAEMON,
    summary: 'Stop Helm; runs go on',
    load: async () => (await import('./commands/stop.ts')).defineStop,
  },
  serve: {
    group: DAEMON,
    summary: 'Run Helm in the foreground',
    load: async () => (await import('./commands/serve.ts')).defineServe,
  },
  worker: {
    group: DAEMON,
    summary: "Run another machine's Items here, through Redis",
    load: async () => (await import('./commands/worker.ts')).defineWorker,
  },
  status: {
    group: DAEMON,
    summary: 'Show whether Helm runs, and what it is doing',
    load: async () => (await import('./commands/status.ts')).defineStatus,
  },
  logs: {
    group: DAEMON,
    summary: "Show the daemon's log",
    load: async () => (await import('./commands/logs.ts')).defineLogs,
  },
  doctor: {
    group: DAEMON,
    summary: 'Check git, the agents, gh, the projects and the disk',
    load: async () => (await import('./commands/doctor.ts')).defineDoctor,
  },
  backup: {
    group: DAEMON,
    summary: "Copy Helm's data while it runs",
    load: async () => (await import('./commands/backup.ts')).defineBackup,
  },
  restore: {
    group: DAEMON,
    summary: 'Put a backup in place, while Helm is stopped',
    load: async () => (await import('./commands/backup.ts')).defineRestore,
  },
}
