// What `mutate` and `discover` share: a model writes something, and a person approves it.
import { type Command, Option } from 'commander'
import { HelmError } from '../../../protocol/errors.ts'
import { WRITERS, type Writer } from '../../../skills/mutation/model.ts'
import { color, printAside } from '../../output.ts'
import type { SkillsOptions } from './options.ts'

export interface ApprovalOptions extends SkillsOptions, Pick<Writer, 'agent' | 'model'> {
  list?: boolean
  approve?: string
  reject?: string
  auto?: boolean
}

export function withWriterOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--agent <name>', 'who writes (default: the first that is installed)').choices(WRITERS),
    )
    .option('--model <model>', "the agent's model")
}

/** Says when the model is asked, since nothing else shows for up to minutes. */
export function writerOf({ agent, model, json }: ApprovalOptions): Writer {
  const onAsk = (label: string): void =>
    printAside(color.dim(`Asking ${label}. This can take a minute or two.`))
  return { agent, model, onAsk: json ? undefined : onAsk }
}

/** `given` has each way to use the command, by what the user types for it. */
export function assertOneOf(given: Record<string, unknown>): void {
  const chosen = Object.keys(given).filter((name) => given[name] !== undefined)
  if (chosen.length > 1) throw new HelmError('invalid_input', `Give only one of ${chosen.join(' and ')}.`)
}
