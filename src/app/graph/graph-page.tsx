import { ReactFlowProvider } from '@xyflow/react'
import { type ReactNode, useEffect } from 'react'
import { LIMITS } from '../../protocol/values.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useBoard } from '../daemon/board.ts'
import { useGraph } from '../daemon/plans.ts'
import { useProjectSlugs } from '../daemon/queries.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { useList } from '../sidebar/list-state.ts'
import { graphPath, navigate } from '../state/route.ts'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded, Loading } from '../ui/loaded.tsx'
import { Picker } from '../ui/picker.tsx'
import { Canvas } from './canvas.tsx'

/** The one that the list is filtered by, else one in which something waits, else the first. */
function likeliestProject(slugs: string[]): string | undefined {
  const waiting = [...useBoard.getState().cards.values()].find(({ blockedBy }) => blockedBy.length > 0)
  const likely = [useList.getState().project, waiting?.projectSlug]
  return likely.find((slug) => slug && slugs.includes(slug)) ?? slugs[0]
}

export default function GraphPage({ project, itemId }: { project: string; itemId: string }): ReactNode {
  const slugs = useProjectSlugs()
  const isKnown = slugs?.includes(project)
  // The address may name no project, or one of the Profile that was left.
  const fallback = slugs && !isKnown ? likeliestProject(slugs) : undefined
  useEffect(() => {
    if (fallback) navigate(graphPath(fallback), { replace: true })
  }, [fallback])

  if (!slugs || fallback) return <Loading />
  if (!isKnown) {
    return (
      <EmptyState
        title="This Profile has no project"
        text="A graph shows how the Items of one project wait for each other."
      >
        <CommandButton command="settings.projects">Add a project</CommandButton>
      </EmptyState>
    )
  }
  return (
    <>
      <header className="flex h-12 shrink-0 items-center gap-3 border-b px-8">
        <h1 className="font-semibold text-lg tracking-tight">Dependencies</h1>
        <Picker
          label="Project"
          value={project}
          choices={slugs.map((slug) => ({ value: slug, label: slug, icon: <ProjectMark slug={slug} /> }))}
          onChange={(slug) => navigate(graphPath(slug))}
        />
      </header>
      <ProjectGraph key={`${project} ${itemId}`} project={project} itemId={itemId} />
    </>
  )
}

function ProjectGraph({ project, itemId }: { project: string; itemId: string }): ReactNode {
  return (
    <Loaded query={useGraph(project)}>
      {(graph) =>
        graph.cards.length === 0 ? (
          <EmptyState
            title={`${project} has no open Items`}
            text="File a few, and link those that must wait for another."
          >
            <CommandButton command="app.newItem" />
            <CommandButton command="app.import" variant="quiet" />
          </EmptyState>
        ) : (
          <ReactFlowProvider>
            {graph.isCut && (
              <p className="border-b px-8 py-1.5 text-muted text-xs">
                The newest {LIMITS.graphItems} Items. An older one shows its links on its own page.
              </p>
            )}
            <Canvas graph={graph} firstId={itemId} />
          </ReactFlowProvider>
        )
      }
    </Loaded>
  )
}
