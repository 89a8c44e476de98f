import { type ReactNode, useEffect } from 'react'
import { CommandButton } from '../commands/command-button.tsx'
import { useProjectSlugs } from '../daemon/queries.ts'
import { useList } from '../sidebar/list-state.ts'
import { navigate } from '../state/route.ts'
import { EmptyState } from '../ui/empty-state.tsx'
import { PageBar } from '../ui/header.tsx'
import { Loading } from '../ui/loaded.tsx'
import { Picker } from '../ui/picker.tsx'
import { ProjectMark } from './project-mark.tsx'

interface ProjectFrameProps {
  title: ReactNode
  /** What the page is for, to tell someone who has no project. */
  purpose: string
  /** As the address has it. That may name none, or one of the Profile that was left. */
  project: string
  /** Taken in that case, unless the list is filtered by another. */
  likely?: string | null | undefined
  pathOf(project: string): string
  children: ReactNode
}

/** A page about one project at a time. */
export function ProjectFrame({
  title,
  purpose,
  project,
  likely,
  pathOf,
  children,
}: ProjectFrameProps): ReactNode {
  const slugs = useProjectSlugs()
  const filteredBy = useList((list) => list.project)
  const shown = [project, filteredBy, likely].find((slug) => slug && slugs?.includes(slug)) ?? slugs?.[0]
  const redirect = shown && shown !== project ? pathOf(shown) : null
  useEffect(() => {
    if (redirect) navigate(redirect, { replace: true })
  }, [redirect])

  if (!slugs || redirect) return <Loading />
  if (!shown) {
    return (
      <EmptyState title="This Profile has no project" text={purpose}>
        <CommandButton command="settings.projects">Add a project</CommandButton>
      </EmptyState>
    )
  }
  const picker = (
    <Picker
      label="Project"
      value={project}
      choices={slugs.map((slug) => ({ value: slug, label: slug, icon: <ProjectMark slug={slug} /> }))}
      onChange={(slug) => navigate(pathOf(slug))}
    />
  )
  return (
    <>
      <PageBar title={title} scope={picker} />
      {children}
    </>
  )
}
