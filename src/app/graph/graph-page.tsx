import { ReactFlowProvider } from '@xyflow/react'
import type { ReactNode } from 'react'
import { LIMITS } from '../../protocol/values.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useBoard } from '../daemon/board.ts'
import { useGraph } from '../daemon/plans.ts'
import { ProjectFrame } from '../frame/project-frame.tsx'
import { graphPath } from '../state/route.ts'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Canvas } from './canvas.tsx'

export default function GraphPage({ project, itemId }: { project: string; itemId: string }): ReactNode {
  const waiting = [...useBoard.getState().cards.values()].find(({ blockedBy }) => blockedBy.length > 0)
  return (
    <ProjectFrame
      title="Dependency graph"
      purpose="A graph shows how the Items of one project wait for each other."
      project={project}
      likely={waiting?.projectSlug}
      pathOf={graphPath}
    >
      <ProjectGraph key={`${project} ${itemId}`} project={project} itemId={itemId} />
    </ProjectFrame>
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
