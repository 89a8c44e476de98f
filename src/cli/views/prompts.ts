import { type Draft, type ListedNode, type RecentPrompt, titleOf } from '../../protocol/prompts.ts'
import type { ChipAction } from '../../protocol/terminal-automation.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { color, formatTime, headedTable, oneLine, table } from '../output.ts'

const TEXT_WIDTH = 70

export function describeDrafts(drafts: Draft[], terminals: TerminalView[]): string[] {
  if (drafts.length === 0) return ['No drafts. `helm term drafts add <terminal> <text>` keeps one.']
  const rows = terminals.flatMap(({ id, number, label }) =>
    drafts
      .filter(({ terminalId }) => terminalId === id)
      .map((draft) => [
        `${number} ${oneLine(label, 30)}`,
        String(draft.number),
        oneLine(draft.label ?? '', 30),
        oneLine(draft.text, TEXT_WIDTH),
      ]),
  )
  return headedTable(['TERMINAL', 'DRAFT', 'TITLE', 'TEXT'], rows)
}

export function nameDraft(draft: Draft): string {
  return `draft ${draft.number}, "${oneLine(titleOf(draft), 60)}"`
}

export function describeTemplates(nodes: ListedNode[]): string[] {
  if (nodes.length === 0) return ['No templates. `helm term templates add <name> <text>` makes one.']
  return table(
    nodes.map((node) => {
      const name = '  '.repeat(node.depth) + oneLine(node.name)
      return node.kind === 'folder'
        ? [color.bold(`${name}/`), '']
        : [name, color.dim(oneLine(node.body, TEXT_WIDTH))]
    }),
  )
}

export function describeRecent(prompts: RecentPrompt[]): string[] {
  if (prompts.length === 0) return ['No recent prompts.']
  return table(prompts.map(({ sentAt, text }) => [color.dim(formatTime(sentAt)), oneLine(text, 100)]))
}

export function describeChips(chips: ChipAction[]): string[] {
  if (chips.length === 0) return ['No chips. `helm term chips add <label> <sequence>` makes one.']
  const rows = chips.map(({ label, sequence }, index) => [
    String(index + 1),
    oneLine(label),
    oneLine(sequence),
  ])
  return headedTable(['#', 'LABEL', 'SEQUENCE'], rows)
}
