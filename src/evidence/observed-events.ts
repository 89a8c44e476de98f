import type { TimelineEntry, ToolKind } from '../protocol/attempts.ts'
import { describeEvent } from '../protocol/event-labels.ts'
import type { ItemEvent, ObservedEvent } from '../protocol/items.ts'
import { firstLine, truncate } from '../protocol/text.ts'

const STEP_TYPES: Record<ToolKind, string> = {
  read: 'solve_file_read',
  edit: 'solve_edit',
  command: 'solve_command',
  other: 'solve_tool_call',
}

/** An Item's events and its agent's steps as one list, in the form that `runObservation` has. */
export function observeEvents(events: ItemEvent[], timeline: TimelineEntry[]): ObservedEvent[] {
  const lifecycle = events.map((event) => ({
    type: event.type,
    ...describeEvent(event),
    createdAt: event.createdAt,
  }))
  return [...lifecycle, ...timeline.flatMap(observeStep)].sort((first, second) =>
    first.createdAt.localeCompare(second.createdAt),
  )
}

function observeStep(entry: TimelineEntry): ObservedEvent[] {
  const step = (type: string, text: string, tone: ObservedEvent['tone'] = 'gray'): ObservedEvent[] => [
    { type, label: truncate(firstLine(text), 200), tone, createdAt: entry.at },
  ]
  if (entry.type === 'tool_call') return step(STEP_TYPES[entry.kind], `${entry.tool}: ${entry.text}`)
  if (entry.type === 'message') return step('solve_assessment', entry.text)
  if (entry.type === 'warning') return step('solve_error', entry.text, 'amber')
  return []
}
