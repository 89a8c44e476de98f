/** The hidden command that the scripts call with the words so far. It prints a `word<TAB>description` on each line. */
export const COMPLETE_COMMAND = '__complete'

/** Each falls back to file names when Helm has nothing to offer. `name` is what Helm is called on the PATH. */
export const COMPLETION_SCRIPTS = {
  bash: (name: string): string => `_helm_cockpit() {
  local word
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <("\${COMP_WORDS[0]}" ${COMPLETE_COMMAND} "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _helm_cockpit ${name}`,

  zsh: (name: string): string => `_helm_cockpit() {
  local -a offers
  local word description
  "\${words[1]}" ${COMPLETE_COMMAND} "\${(@)words[2,CURRENT]}" 2>/dev/null | while IFS=$'\\t' read -r word description; do
    offers+=("\${word//:/\\\\:}\${description:+:$description}")
  done
  if (( $#offers )); then _describe -V helm offers; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _helm_cockpit ${name}`,

  fish: (name: string): string => `function __helm_cockpit
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] ${COMPLETE_COMMAND} $words[2..] "$current" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$current"
end
complete -c ${name} --erase
complete -c ${name} --no-files --keep-order --arguments '(__helm_cockpit)'`,
}
