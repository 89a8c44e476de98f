import { homedir } from 'node:os'
import { basename } from 'node:path'
import {
  type Command,
  forEachChild,
  type Pipeline,
  parse,
  type Redirection,
  type SyntaxNode,
  type WordPart,
} from 'unbash'
import { shellLine } from '../../protocol/text.ts'
import { type Call, DOWNLOADED, type Setting, toCall, UNKNOWN } from './call.ts'
import { asksForHelp, downloads, savedDownloads } from './effects.ts'
import { locate } from './places.ts'
import type { Hit, RuleId } from './rules.ts'
import { innerOf } from './wrappers.ts'

const MAX_CHARACTERS = 1_000_000
const MAX_CALLS = 2_000
const MAX_DEPTH = 20

/** A glob, braces, or the `{}` that find and xargs fill in. */
const UNSETTLED_NAME = /[*?{]|\[./
const FORK_LOOP = /\bfork(\(\))? while\b|\b(while|loop)\b[^\n]{0,12}[:{]\s{0,20}(os\.)?fork\b/

/** A file that the shell itself opens. */
export interface Opened extends Setting {
  path: string
  isWritten: boolean
}

export interface Reading {
  calls: Call[]
  /** The files given to a shell or an interpreter. They are not read, but a workspace's rules may name them. */
  scripts: Call[]
  opened: Opened[]
  /** What only the structure of the text shows. */
  hits: Hit[]
}

/** One shell's state, as far as it can be followed. A subshell gets a copy. */
interface Scope extends Setting {
  source: string
  depth: number
  /** The function whose body this is. */
  within?: string
  isBackground?: boolean
}

/** Finds every program that a command would start, on any branch. */
export function readCommand(command: string[], folder: string): Reading {
  const reader = new Reader()
  const scope = { folder, input: UNKNOWN, text: shellLine(command), source: '', depth: 0 }
  const [only = ''] = command
  // A whole line in one pair of quotes is meant for a shell.
  if (command.length === 1 && /^[^/]*\s/.test(only)) reader.shell(only, scope)
  else reader.start(command, scope)
  return reader
}

/** The methods that return text return what that part prints. */
class Reader implements Reading {
  readonly calls: Call[] = []
  readonly scripts: Call[] = []
  readonly opened: Opened[] = []
  readonly hits: Hit[] = []
  readonly #downloadedFiles = new Set<string>()
  #characters = 0

  start(words: string[], scope: Scope): string {
    if (!this.#admit(words.join(' '), scope)) return UNKNOWN
    const call = toCall(words, { folder: scope.folder, input: scope.input, text: scope.text })
    if (asksForHelp(call)) return UNKNOWN
    this.calls.push(call)
    if (this.#isDownloaded(call.path) && call.path !== call.program)
      this.#hit('download_to_shell', scope, call)
    else if (call.program.includes(UNKNOWN) || UNSETTLED_NAME.test(call.program)) {
      this.#hit('unknown_program', scope, call)
    }
    if (call.path === scope.within && scope.isBackground) this.#hit('fork_bomb', scope)
    if (call.program === 'cd' || call.program === 'pushd' || call.program === 'popd') {
      const [target = call.program === 'cd' ? '~' : '-'] = call.operands
      scope.folder = target === '-' ? UNKNOWN : locate(target, scope.folder)
    }
    for (const file of savedDownloads(call)) this.#downloadedFiles.add(basename(file))
    const printed = this.#follow(call, scope)
    return printed.includes(DOWNLOADED) ? DOWNLOADED : outputOf(call)
  }

  shell(source: string, scope: Scope): string {
    if (!this.#admit(source, scope)) return UNKNOWN
    return this.#walk(parse(source), { ...scope, source })
  }

  #follow(call: Call, outer: Scope): string {
    const outputs = innerOf(call).map((inner) => {
      const scope = { ...outer, folder: inner.folder ?? outer.folder, depth: outer.depth + 1 }
      if ('words' in inner) return this.start(inner.words, scope)
      if ('file' in inner) {
        if (this.#isDownloaded(inner.file)) this.#hit('download_to_shell', scope, call)
        this.scripts.push(toCall(call.args.slice(call.args.indexOf(inner.file)), call))
        return UNKNOWN
      }
      const text = 'shell' in inner ? inner.shell : inner.code
      if (text.includes(DOWNLOADED)) this.#hit('download_to_shell', scope, call)
      else if ('shell' in inner && text.includes(UNKNOWN)) this.#hit('unknown_program', scope, call)
      if ('code' in inner && FORK_LOOP.test(text)) this.#hit('fork_bomb', scope)
      if ('code' in inner || text === UNKNOWN || text === DOWNLOADED) return UNKNOWN
      // A script that came from standard input has used it up.
      return this.shell(text, { ...scope, input: text === call.input ? '' : call.input })
    })
    return outputs.join('')
  }

  #walk(node: SyntaxNode, scope: Scope): string {
    switch (node.type) {
      case 'Script': {
        const [error] = node.errors ?? []
        if (error) this.#giveUp(error.message, scope)
        return this.#children(node, { ...scope, source: node.source ?? scope.source })
      }
      case 'Command':
        return this.#command(node, scope)
      case 'Pipeline':
        return this.#pipeline(node, scope)
      case 'Redirected': {
        const inner = { ...scope, text: scope.source.slice(node.pos, node.end) }
        return this.#redirected(node.redirects, inner, () => this.#walk(node.command, inner))
      }
      case 'Function':
        return this.#walk(node.body, { ...scope, within: node.name.value, isBackground: false })
      case 'Statement':
        return this.#walk(node.command, node.background ? { ...scope, isBackground: true } : scope)
      case 'Subshell':
        return this.#children(node, { ...scope })
      default:
        return this.#children(node, scope)
    }
  }

  #children(node: SyntaxNode, scope: Scope): string {
    let output = ''
    forEachChild(node, (child) => {
      output += this.#walk(child, scope)
    })
    return output
  }

  #pipeline({ commands }: Pipeline, scope: Scope): string {
    const ownCalls = commands.filter((part) => part.type === 'Command' && part.name?.value === scope.within)
    const isBackground = scope.isBackground || ownCalls.length > 1
    return commands.reduce((input, part) => this.#walk(part, { ...scope, input, isBackground }), scope.input)
  }

  #command(node: Command, scope: Scope): string {
    const own = { ...scope, text: scope.source.slice(node.pos, node.end) }
    for (const part of node.prefix) if (part.type === 'Assignment') this.#walk(part, own)
    const words = [...(node.name ? [node.name] : []), ...node.args].map((word) => {
      if (word.type === 'Word') return this.#expand(word.parts, word.value, own)
      if (word.value.type === 'Word' && !word.index) {
        return `${word.name}=${this.#expand(word.value.parts, word.value.value, own)}`
      }
      this.#walk(word, own)
      return word.text
    })
    const output = this.#redirected(node.redirects, own, () => (node.name ? this.start(words, own) : ''))
    scope.folder = own.folder
    return output
  }

  #redirected(redirects: readonly Redirection[], scope: Scope, body: () => string): string {
    const written: string[] = []
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        scope.input = this.#expand(redirect.body.parts, redirect.body.text, scope)
        continue
      }
      const { operator, target } = redirect
      const path = this.#expand(target?.parts, target?.value ?? '', scope)
      if (operator === '<<<') scope.input = path
      else if (operator === '<') scope.input = this.#isDownloaded(path) ? DOWNLOADED : ''
      const isDescriptor = operator.endsWith('&') && /^(\d+-?|-)$/.test(path)
      if (operator === '<<<' || isDescriptor) continue
      const isWritten = operator.includes('>')
      this.opened.push({ folder: scope.folder, input: '', text: scope.text, path, isWritten })
      if (isWritten) written.push(path)
    }
    const output = body()
    if (output.includes(DOWNLOADED)) for (const path of written) this.#downloadedFiles.add(basename(path))
    return output
  }

  /** A word's text, with markers for what is not known. Substitutions in it are read as commands. */
  #expand(parts: readonly WordPart[] | undefined, plain: string, scope: Scope): string {
    return parts?.map((part) => this.#expandPart(part, scope)).join('') ?? plain
  }

  #expandPart(part: WordPart, scope: Scope): string {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return part.value
      case 'DoubleQuoted':
      case 'LocaleString':
        return this.#expand(part.parts, '', scope)
      case 'Glob':
      case 'ExtendedGlob':
      case 'BraceExpansion':
        this.#children(part, scope)
        return part.type === 'ExtendedGlob' ? UNKNOWN : part.text
      default: {
        const isDownload = this.#children(part, scope).includes(DOWNLOADED)
        if (/^\$(HOME$|\{HOME(\}|:?[-?]))/.test(part.text)) return homedir()
        if (/^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)$/.test(part.text)) return scope.folder
        if (part.type === 'ProcessSubstitution' && !isDownload) return '/dev/fd/63'
        return isDownload ? DOWNLOADED : UNKNOWN
      }
    }
  }

  #isDownloaded(file: string): boolean {
    return file.includes(DOWNLOADED) || this.#downloadedFiles.has(basename(file))
  }

  /** Whether reading this keeps within the limits, which bound the daemon's work on one command. */
  #admit(text: string, scope: Scope): boolean {
    this.#characters += text.length + scope.input.length
    if (this.#characters > MAX_CHARACTERS || this.calls.length >= MAX_CALLS)
      this.#giveUp('it is too long', scope)
    else if (scope.depth > MAX_DEPTH) this.#giveUp('it is nested too deeply', scope)
    else return true
    return false
  }

  #giveUp(cause: string, { text }: Scope): void {
    this.hits.push({ rule: 'unreadable', text, reason: `The guard could not read all of it: ${cause}.` })
  }

  #hit(rule: RuleId, { text }: Scope, call?: Call): void {
    this.hits.push({ rule, text, call })
  }
}

function outputOf(call: Call): string {
  const { program, args, operands, input } = call
  if (downloads(call)) return DOWNLOADED
  if (program === 'echo' || program === 'printf') {
    const words = /^(-[neE]+|%s(\\n)?)$/.test(args[0] ?? '') ? args.slice(1) : args
    const text = `${words.join(' ').replaceAll('\\n', '\n')}\n`
    // Other escapes and formats can spell anything.
    return text.includes('\\') || (program === 'printf' && text.includes('%')) ? text + UNKNOWN : text
  }
  if (program === 'tee' || (program === 'cat' && operands.length === 0)) return input
  return input.includes(DOWNLOADED) ? DOWNLOADED : UNKNOWN
}
