import type { Command } from 'commander'
import { APPROVAL_OPTIONS } from '../../../protocol/ledger/approvals.ts'
import { EXIT_CODES } from '../../../protocol/ledger/commands.ts'
import { type ClientOptions, clientCommand, readCommand } from '../../connection.ts'
import { connectToLedger } from '../../ledger.ts'
import { present } from '../../output.ts'
import { untilAnswered } from '../../reach.ts'
import { describeAnswer, describeApproval, describeApprovals } from '../../views/approvals.ts'

const SUMMARIES = { approve: 'Let it go ahead', cancel: 'Refuse it' }

export function addApprovalCommands(approvals: Command): void {
  readCommand(approvals, 'list', 'List those that wait, in any workspace', { isDefault: true })
    .option('--all', 'list the latest 200, answered or not')
    .action(async (options: ClientOptions & { all?: boolean }) => {
      present(options, await (await connectToLedger(options)).approvals(options.all), describeApprovals)
    })

  readCommand(approvals, 'show <id>', 'Show one in full').action(
    async (id: string, options: ClientOptions) => {
      present(options, await (await connectToLedger(options)).approval(id), describeApproval)
    },
  )

  for (const response of APPROVAL_OPTIONS) {
    clientCommand(approvals, `${response} <id>`, SUMMARIES[response])
      .option('--responder <name>', 'who answers (default: your user name)')
      .action(async (id: string, options: ClientOptions & { responder?: string }) => {
        present(
          options,
          await (await connectToLedger(options)).answer(id, response, options.responder),
          describeAnswer,
        )
      })
  }

  clientCommand(approvals, 'wait <id>', 'Wait for the answer; exit 24 unless approved').action(
    async (id: string, options: ClientOptions) => {
      const ledger = await connectToLedger(options)
      const { approval_id } = await ledger.approval(id)
      const answered = await untilAnswered(() => ledger.awaitAnswer(approval_id))
      // A granted one keeps its status, as the record of who granted it.
      const hasRunOut = answered.status === 'approved' && Date.parse(answered.expires_at) <= Date.now()
      const approval = hasRunOut ? { ...answered, status: 'expired' as const } : answered
      present(options, approval, describeAnswer)
      if (approval.status !== 'approved') process.exitCode = EXIT_CODES.approvalRequired
    },
  )
}
