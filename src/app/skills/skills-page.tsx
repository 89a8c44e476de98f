import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { ProjectFrame } from '../frame/project-frame.tsx'
import { skillsPath } from '../state/route.ts'
import { ProjectOverview } from './project-overview.tsx'
import { SkillView } from './skill-view.tsx'

export default function SkillsPage({ project, skill }: { project: string; skill: string }): ReactNode {
  const trail = (
    <>
      <a href={`#${skillsPath(project)}`} className="text-muted hover:text-ink">
        Skills
      </a>
      <ChevronRight aria-hidden className="text-muted" />
      <span className="truncate">{skill}</span>
    </>
  )
  return (
    <ProjectFrame
      title={skill ? trail : 'Skills'}
      purpose="Each project has skills of its own."
      project={project}
      pathOf={skillsPath}
    >
      {skill ? (
        <SkillView key={`${project} ${skill}`} project={project} name={skill} />
      ) : (
        <ProjectOverview key={project} project={project} />
      )}
    </ProjectFrame>
  )
}
