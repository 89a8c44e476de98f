import { ChevronRight } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { CommandButton } from '../commands/command-button.tsx'
import { useProjectSlugs } from '../daemon/queries.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { useList } from '../sidebar/list-state.ts'
import { navigate, skillsPath } from '../state/route.ts'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loading } from '../ui/loaded.tsx'
import { Picker } from '../ui/picker.tsx'
import { ProjectOverview } from './project-overview.tsx'
import { SkillView } from './skill-view.tsx'

export default function SkillsPage({ project, skill }: { project: string; skill: string }): ReactNode {
  const slugs = useProjectSlugs()
  const filteredBy = useList((list) => list.project)
  const isKnown = slugs?.includes(project)
  // The address may name no project, or one of the Profile that was left.
  const fallback = isKnown ? undefined : (slugs?.find((slug) => slug === filteredBy) ?? slugs?.[0])
  useEffect(() => {
    if (fallback) navigate(skillsPath(fallback), { replace: true })
  }, [fallback])

  if (!slugs || fallback) return <Loading />
  if (!isKnown) {
    return (
      <EmptyState title="This Profile has no project" text="Each project has skills of its own.">
        <CommandButton command="settings.projects">Add a project</CommandButton>
      </EmptyState>
    )
  }
  return (
    <>
      <header className="flex h-12 shrink-0 items-center gap-3 border-b px-8">
        <h1 className="flex min-w-0 items-center gap-1.5 font-semibold text-lg tracking-tight">
          {skill ? (
            <>
              <a href={`#${skillsPath(project)}`} className="text-muted hover:text-ink">
                Skills
              </a>
              <ChevronRight aria-hidden className="text-muted" />
              <span className="truncate">{skill}</span>
            </>
          ) : (
            'Skills'
          )}
        </h1>
        <Picker
          label="Project"
          value={project}
          choices={slugs.map((slug) => ({ value: slug, label: slug, icon: <ProjectMark slug={slug} /> }))}
          onChange={(slug) => navigate(skillsPath(slug))}
        />
      </header>
      {skill ? (
        <SkillView key={`${project} ${skill}`} project={project} name={skill} />
      ) : (
        <ProjectOverview key={project} project={project} />
      )}
    </>
  )
}
