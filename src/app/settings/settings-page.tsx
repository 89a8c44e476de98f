import {
  Bell,
  BookOpen,
  Bot,
  Cable,
  FolderGit2,
  Gamepad2,
  Inbox,
  Layers,
  type LucideIcon,
  Network,
  Plug,
  SlidersHorizontal,
  SquareTerminal,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { Config } from '../../protocol/config.ts'
import { useConfig, useStatus } from '../daemon/queries.ts'
import { Callout } from '../ui/callout.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { AgentsSection } from './agents/agents-section.tsx'
import { GamepadSection } from './gamepad/gamepad-section.tsx'
import { GeneralSection } from './general/general-section.tsx'
import { IntegrationsSection } from './integrations-section.tsx'
import { KnowledgeSection } from './knowledge/knowledge-section.tsx'
import { McpSection } from './mcp-section.tsx'
import { NotificationsSection } from './notifications/notifications-section.tsx'
import { ProfilesSection } from './profiles-section.tsx'
import { ProjectsSection } from './projects/projects-section.tsx'
import { ProvidersSection } from './providers/providers-section.tsx'
import { TerminalsSection } from './terminals-section.tsx'
import { WorkersSection } from './workers-section.tsx'

interface SettingsSection {
  id: string
  title: string
  Icon: LucideIcon
  Content(props: { config: Config; entry: string }): ReactNode
}

const SECTIONS: [SettingsSection, ...SettingsSection[]] = [
  { id: 'projects', title: 'Projects', Icon: FolderGit2, Content: ProjectsSection },
  { id: 'agents', title: 'Agents', Icon: Bot, Content: AgentsSection },
  { id: 'workers', title: 'Workers', Icon: Network, Content: WorkersSection },
  { id: 'terminals', title: 'Terminals', Icon: SquareTerminal, Content: TerminalsSection },
  { id: 'gamepad', title: 'Gamepad', Icon: Gamepad2, Content: GamepadSection },
  { id: 'notifications', title: 'Notifications', Icon: Bell, Content: NotificationsSection },
  { id: 'integrations', title: 'Agent integrations', Icon: Plug, Content: IntegrationsSection },
  { id: 'mcp', title: 'MCP', Icon: Cable, Content: McpSection },
  { id: 'providers', title: 'Providers', Icon: Inbox, Content: ProvidersSection },
  { id: 'knowledge', title: 'Knowledge', Icon: BookOpen, Content: KnowledgeSection },
  { id: 'profiles', title: 'Profiles', Icon: Layers, Content: ProfilesSection },
  { id: 'general', title: 'General', Icon: SlidersHorizontal, Content: GeneralSection },
]

export default function SettingsPage({ section, entry }: { section: string; entry: string }): ReactNode {
  const config = useConfig()
  const warnings = useStatus().data?.warnings ?? []
  const open = SECTIONS.find(({ id }) => id === section) ?? SECTIONS[0]
  return (
    <div className="flex min-h-0 grow @max-4xl:flex-col">
      <nav
        aria-label="Settings"
        className="flex w-44 shrink-0 flex-col gap-px px-2 py-2 @max-4xl:w-auto @max-4xl:flex-row @max-4xl:flex-wrap @max-4xl:border-b @max-4xl:px-6 @4xl:border-r"
      >
        <p className="mb-1 flex h-8 items-center px-2 font-semibold @max-4xl:hidden">Settings</p>
        {SECTIONS.map(({ id, title, Icon }) => (
          <a
            key={id}
            href={`#/settings/${id}`}
            aria-current={id === open.id ? 'page' : undefined}
            className="flex h-7.5 items-center gap-2 rounded-md px-2 text-muted hover:bg-hover hover:text-ink aria-[current]:bg-chosen aria-[current]:text-ink"
          >
            <Icon aria-hidden />
            {title}
          </a>
        ))}
      </nav>
      <div
        key={`${open.id}/${entry}`}
        className="relative min-w-0 grow overflow-y-auto [scrollbar-gutter:stable]"
      >
        <div className="mx-auto flex max-w-3xl flex-col gap-7 px-8 pt-11 pb-16 @max-4xl:pt-6">
          {warnings.length > 0 && <Callout tone="amber" text={warnings.join('\n')} />}
          <Loaded query={config}>{(data) => <open.Content config={data} entry={entry} />}</Loaded>
        </div>
      </div>
    </div>
  )
}
