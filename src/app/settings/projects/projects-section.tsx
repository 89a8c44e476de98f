import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Config } from '../../../protocol/config.ts'
import type { ProjectView } from '../../../protocol/daemon.ts'
import { listSome, plural } from '../../../protocol/text.ts'
import { useProjects } from '../../daemon/queries.ts'
import { ProjectMark } from '../../frame/project-mark.tsx'
import { navigate } from '../../state/route.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { Loaded } from '../../ui/loaded.tsx'
import { Row, Rows } from '../../ui/rows.tsx'
import { Heading } from '../heading.tsx'
import { AddProject } from './add-project.tsx'
import { projectPath } from './project-facts.tsx'
import { ProjectPage } from './project-page.tsx'

export function ProjectsSection({ config, entry }: { config: Config; entry: string }): ReactNode {
  return (
    <Loaded query={useProjects()}>
      {(projects) => {
        const open = projects.find(({ slug }) => encodeURIComponent(slug) === entry)
        return open ? (
          <ProjectPage project={open} config={config} />
        ) : (
          <ProjectList projects={projects} config={config} />
        )
      }}
    </Loaded>
  )
}

function ProjectList({ projects, config }: { projects: ProjectView[]; config: Config }): ReactNode {
  const [isAdding, setAdding] = useState(false)
  const elsewhere = config.projects
    .map(({ slug }) => slug)
    .filter((slug) => !projects.some((project) => project.slug === slug))
  return (
    <>
      <Heading title="Projects" text="The repositories that agents work in, and how Helm proves their work.">
        <Button variant="primary" onClick={() => setAdding(true)}>
          Add project
        </Button>
      </Heading>
      <Rows>
        {projects.length === 0 && (
          <Row title="No projects yet" detail="Add a git repository, and Helm detects the rest." />
        )}
        {projects.map((project) => (
          <a
            key={project.slug}
            href={`#${projectPath(project.slug)}`}
            className="block first:rounded-t-[7px] last:rounded-b-[7px] hover:bg-sunken"
          >
            <Row icon={<ProjectMark slug={project.slug} />} title={project.slug} detail={project.repoPath}>
              <Standing project={project} />
              <ChevronRight aria-hidden className="text-muted" />
            </Row>
          </a>
        ))}
      </Rows>
      {elsewhere.length > 0 && (
        <Rows>
          <Row title="Not enabled in this Profile" detail={listSome(elsewhere)}>
            <Button onClick={() => navigate('/settings/profiles')}>Manage Profiles</Button>
          </Row>
        </Rows>
      )}
      {isAdding && (
        <Dialog title="Add a project" onClose={() => setAdding(false)}>
          <AddProject onAdded={({ slug }) => navigate(projectPath(slug))} />
        </Dialog>
      )}
    </>
  )
}

function Standing({ project }: { project: ProjectView }): ReactNode {
  const { problem, warnings, verify, baseBranch } = project
  if (problem) return <Badge tone="red">Can't be used</Badge>
  if (warnings.length > 0) return <Badge tone="amber">{plural(warnings.length, 'warning')}</Badge>
  if (verify.length === 0) return <Badge tone="amber">No checks</Badge>
  return (
    <span className="text-muted">
      {baseBranch} · {plural(verify.length, 'check')}
    </span>
  )
}
