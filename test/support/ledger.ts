import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { write } from './sandbox.ts'

/** The ledger of a repository of its own, for a test that shares its daemon. */
export function newLedger(helm, files) {
  return ledgerOf(helm, helm.box.repository(randomUUID(), files))
}

/** The ledger of one folder, reached through the CLI or, where the command itself is beside the point, the API. */
export function ledgerOf(helm, folder = helm.repo) {
  const ledger = {
    folder,
    cli: (...args) => helm.cli(...args, { cwd: folder }),
    json: async (...args) => JSON.parse((await ledger.cli(...args, '--json')).stdout),

    /** `helm run`, with the flags in one string. A script is given to sh. */
    spawn(flags, command, options = {}) {
      const argv = typeof command === 'string' ? ['sh', '-c', command] : command
      return helm.spawnCli(['run', ...flags.split(' '), '--', ...argv], { cwd: folder, ...options })
    },
    run: (flags, command, options) => ledger.spawn(flags, command, options).done,

    task: (id) => helm.get(`/ledger/tasks/${id}`),
    tasks: async (query = '') => (await helm.get(`/ledger/tasks?folder=${folder}&${query}`)).tasks,
    latest: async () => (await ledger.tasks())[0],

    begin: (fields) =>
      helm.post('/ledger/tasks', { folder, policy: 'workspace_edit', command: ['true'], ...fields }),

    /** A task whose command has written `files` and exited. */
    async finished({ files = {}, exit_code = 0, ...fields } = {}) {
      const { task } = await ledger.begin(fields)
      for (const [name, content] of Object.entries(files)) write(join(folder, name), content)
      return ledger.finish(task, { exit_code })
    },

    finish({ task_id }, changes = {}) {
      const result = { ending: 'exited', exit_code: 0, reason: null, finished_at: new Date().toISOString() }
      return helm.post(`/ledger/tasks/${task_id}/result`, { ...result, ...changes })
    },

    record: ({ task_id }, evidence) => helm.post(`/ledger/tasks/${task_id}/evidence`, evidence),

    remember: (operation, subject, fields) =>
      helm.post('/ledger/memory', {
        folder,
        operation,
        subject,
        reason: 'It held.',
        evidence: ['Seen twice'],
        ...fields,
      }),

    /** What postflight finds wrong, by the name of the check. */
    async failures({ task_id }) {
      const { checks } = await helm.post(`/ledger/tasks/${task_id}/postflight`)
      return Object.fromEntries(checks.filter(({ ok }) => !ok).map(({ name, detail }) => [name, detail]))
    },

    save: (file, content) =>
      write(join(folder, file), typeof content === 'string' ? content : JSON.stringify(content, null, 2)),
  }
  return ledger
}
