import { basename } from 'node:path'
import { Argument, type Command } from 'commander'
import { COMPLETION_SCRIPTS } from '../completion/scripts.ts'
import { print } from '../output.ts'

const SET_UP = `
Add one line to your shell's start-up file:
  ~/.bashrc                    eval "$(helm completion bash)"
  ~/.zshrc                     eval "$(helm completion zsh)"
  ~/.config/fish/config.fish   helm completion fish | source`

export function defineCompletion(command: Command): void {
  command
    .addArgument(new Argument('<shell>').choices(Object.keys(COMPLETION_SCRIPTS)))
    .addHelpText('after', SET_UP)
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => print(COMPLETION_SCRIPTS[shell](ownName())))
}

/** Called as `vigil`, it leaves the completions of Kubernetes' `helm` alone. */
function ownName(): string {
  const name = basename(process.argv[1] ?? '')
  return /^[\w-]+$/.test(name) ? name : 'helm'
}
