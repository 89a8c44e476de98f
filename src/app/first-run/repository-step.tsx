import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { ProjectView } from '../../protocol/daemon.ts'
import { client } from '../daemon/client.ts'
import { useConfig, useStatus } from '../daemon/queries.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { AddProject } from '../settings/projects/add-project.tsx'
import { describeDelivery, ProjectTrouble } from '../settings/projects/project-facts.tsx'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Row, Rows } from '../ui/rows.tsx'

export function PickRepository({ onAdded }: { onAdded(): void }): ReactNode {
  const status = useStatus().data
  const enable = useMutation({
    mutationFn: async (slug: string) =>
      status &&
      client.updateProfile(status.profile.id, { enabledProjects: [...status.profile.enabledProjects, slug] }),
  })
  return (
    <div className="flex flex-col gap-3">
      <AddProject onAdded={onAdded} />
      {status && status.projects.length > 0 && (
        <div className="flex flex-wrap items-center gap-2">
          <span className="text-muted">Or one that Helm knows:</span>
          {status.projects.map((slug) => (
            <Button key={slug} onClick={() => enable.mutate(slug)}>
              <ProjectMark slug={slug} />
              {slug}
            </Button>
          ))}
        </div>
      )}
      <Failure error={enable.error} />
    </div>
  )
}

/** What Helm found in the repository. */
export function Detected({ project }: { project: ProjectView }): ReactNode {
  const createsPullRequests = useConfig().data?.github.createPrs ?? true
  const { slug, repoPath, baseBranch, setup, verify, problem } = project
  return (
    <div className="flex flex-col gap-2">
      <Rows>
        <Row icon={<ProjectMark slug={slug} />} title={slug} detail={repoPath} />
        {!problem && (
          <dl className="wrap-anywhere grid grid-cols-[7rem_1fr] items-baseline gap-y-1 [&>dt]:text-muted">
            <dt>Base branch</dt>
            <dd className="font-mono text-xs">{baseBranch}</dd>
            <dt>Set-up</dt>
            <Commands commands={setup}>None found</Commands>
            <dt>Checks</dt>
            <Commands commands={verify}>
              <span className="text-amber">None found, so nothing proves the work yet</span>
            </Commands>
            <dt>Delivery</dt>
            <dd>{describeDelivery(project, createsPullRequests)}</dd>
          </dl>
        )}
      </Rows>
      <ProjectTrouble project={project} />
    </div>
  )
}

/** The children stand in when there are none. */
function Commands({ commands, children }: { commands: string[]; children: ReactNode }): ReactNode {
  if (commands.length === 0) return <dd>{children}</dd>
  return <dd className="whitespace-pre-line font-mono text-xs">{commands.join('\n')}</dd>
}
