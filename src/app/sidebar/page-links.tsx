import { CalendarClock, ChartColumn, GraduationCap, type LucideIcon, Server, Workflow } from 'lucide-react'
import type { ReactNode } from 'react'
import { CommandButton } from '../commands/command-button.tsx'
import type { CommandId } from '../commands/table.ts'
import { type Route, useRoute } from '../state/route.ts'

const PAGES: { page: Route['page']; command: CommandId; title: string; Icon: LucideIcon }[] = [
  { page: 'graph', command: 'app.graph', title: 'Graph', Icon: Workflow },
  { page: 'schedules', command: 'app.schedules', title: 'Schedules', Icon: CalendarClock },
  { page: 'shells', command: 'app.shells', title: 'Shells', Icon: Server },
  { page: 'skills', command: 'app.skills', title: 'Skills', Icon: GraduationCap },
  { page: 'insights', command: 'app.insights', title: 'Insights', Icon: ChartColumn },
]

/** The pages that no line of the list leads to. */
export function PageLinks(): ReactNode {
  const route = useRoute()
  return (
    <div className="grid shrink-0 grid-cols-5 border-t p-1 text-[11px]">
      {PAGES.map(({ page, command, title, Icon }) => (
        <CommandButton
          key={page}
          command={command}
          variant="quiet"
          aria-current={page === route.page ? 'page' : undefined}
          className="h-11! flex-col gap-0.5! px-0! leading-4 aria-[current]:bg-chosen aria-[current]:text-ink"
        >
          <Icon aria-hidden className="text-sm" /> {title}
        </CommandButton>
      ))}
    </div>
  )
}
