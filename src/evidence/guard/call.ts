import { basename } from 'node:path'

/** Stands in a word for text that is only known once the command runs. No argument can hold a NUL. */
export const UNKNOWN = '\0?'
/** Unknown text that came from the network. It contains `UNKNOWN`. */
export const DOWNLOADED = `${UNKNOWN}\0!`

/** Where and how a command is started. */
export interface Setting {
  folder: string
  /** Its standard input. */
  input: string
  /** The command as a person is shown it. */
  text: string
}

/** One start of one program. */
export interface Call extends Setting {
  /** Without folder, case or version: `/usr/bin/Python3.12` is `python`. */
  program: string
  /** The program as it was written. */
  path: string
  args: string[]
  operands: string[]
  /** `-rf` is `-r` and `-f`. An option without a value has the empty text. */
  options: Map<string, string[]>
}

/** The options that take the next word, where that word would otherwise be read as a subcommand or a flag. */
const OPTIONS_WITH_VALUE = byProgram({
  git: '-C -c -m -e --git-dir --work-tree --namespace --message --exclude --exec',
  'npm yarn bun': '-C -w -c -p --prefix --workspace --cwd --registry --loglevel --filter --call --package',
  pnpm: '-C -F --dir --filter',
  'npx bunx pnpx': '-p -c -w --package --call',
  'pip uv uvx pipx poetry pdm pipenv conda':
    '-C -p -n --python --project --directory --with --from --group --extra --name',
  'apt apt-get': '-o -t -c',
  'cargo go': '-C -Z --config',
  'docker podman docker-compose': '-H -c -f -p --host --context --file --project-name --profile --env-file',
  'kubectl oc': '-n -s --namespace --context --kubeconfig --cluster --server',
  'aws gcloud az': '--profile --region --project --endpoint-url --output',
  gh: '-R -X --repo --method',
  curl: '-o -X -H -d -u -A -w -F -T -x -b -c -D -e -m --output --request',
  wget: '-O -o -P --output-document',
  python: '-c -m -W -X',
  node: '-e -p -r --eval --print --require --import',
  'perl ruby': '-e -E -I -M -m -r',
  php: '-r -d',
  sed: '-e -f',
  sort: '-o -k -t',
  'tar unzip': '-f -C -d',
  'crontab sudo doas': '-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir',
  'su runuser script': '-c -s -u -g --command',
  'sh bash zsh dash ksh ash': '-o -O --rcfile --init-file',
  fish: '-C',
  env: '-u -C -S -P --unset --chdir --split-string',
  time: '-f -o --format --output',
  timeout: '-s -k --signal --kill-after',
  'nice ionice watch': '-n -c --adjustment --interval',
  stdbuf: '-i -o -e',
  caffeinate: '-t -w',
  exec: '-a',
  flock: '-w -E -c --timeout --command',
  strace: '-e -o -p -s',
  'xargs parallel': '-I -J -n -P -L -s -d -E -a -j --max-args --max-procs --delimiter --arg-file --jobs',
  kill: '-s -n',
})

const OTHER_NAMES = /^g(?=(rm|sed|find|xargs|timeout|chmod|chown|dd|cp|mv|tar)$)|(?<=^(python|pip))[\d.]+$/

export function toCall([path = '', ...args]: string[], setting: Setting): Call {
  // macOS finds `RM` too.
  const program = basename(path).toLowerCase().replace(OTHER_NAMES, '')
  return { ...setting, program, path, args, ...readArguments(program, args, false) }
}

/** The call as a wrapper reads it: its own options end at the first operand. */
export function leading(call: Call): Call {
  return { ...call, ...readArguments(call.program, call.args, true) }
}

export function has(call: Call, ...names: string[]): boolean {
  return names.some((name) => call.options.has(name))
}

export function valuesOf(call: Call, ...names: string[]): string[] {
  return names.flatMap((name) => call.options.get(name) ?? [])
}

/** Spreads a table whose keys name several programs. */
export function byProgram<Value>(table: Record<string, Value>): Map<string, Value> {
  return new Map(
    Object.entries(table).flatMap(([names, value]) => names.split(' ').map((name) => [name, value] as const)),
  )
}

function readArguments(
  program: string,
  args: string[],
  stopsAtOperand: boolean,
): Pick<Call, 'options' | 'operands'> {
  const takesValue = OPTIONS_WITH_VALUE.get(program)?.split(' ') ?? []
  const options = new Map<string, string[]>()
  const operands: string[] = []
  const add = (name: string, value = '') => options.get(name)?.push(value) ?? options.set(name, [value])
  let next = 0
  while (next < args.length) {
    const word = args[next++] ?? ''
    if (word === '--') break
    if (word.startsWith('--')) {
      const [name = '', ...value] = word.split('=')
      add(name, value.length === 0 && takesValue.includes(name) ? args[next++] : value.join('='))
    } else if (/^-./.test(word)) {
      for (let at = 1; at < word.length; at++) {
        const name = `-${word[at]}`
        const isLast = takesValue.includes(name)
        add(name, isLast ? word.slice(at + 1) || args[next++] : '')
        if (isLast) break
      }
    } else {
      operands.push(word)
      if (stopsAtOperand) break
    }
  }
  return { options, operands: operands.concat(args.slice(next)) }
}
