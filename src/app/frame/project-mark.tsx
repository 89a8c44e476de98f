import type { ReactNode } from 'react'
import { useConfig } from '../daemon/queries.ts'
import { ProjectDot, projectColor } from '../ui/project-dot.tsx'

/** The dot in a project's colour. A draft has a hollow one. */
export function ProjectMark({ slug }: { slug: string | null }): ReactNode {
  const configured = useConfig().data?.projects.find((project) => project.slug === slug)?.color
  if (slug === null) return <span aria-hidden className="size-2 shrink-0 rounded-[3px] border border-muted" />
  return <ProjectDot color={projectColor(slug, configured)} />
}
