import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Config } from '../../../protocol/config.ts'
import type { ProjectView } from '../../../protocol/daemon.ts'
import type { MergeMethod, RepairCause } from '../../../protocol/pull-requests.ts'
import type { UpdateProjectRequest } from '../../../protocol/requests.ts'
import { client } from '../../daemon/client.ts'
import { reread } from '../../daemon/queries.ts'
import { navigate } from '../../state/route.ts'
import { Button } from '../../ui/button.tsx'
import { Failure } from '../../ui/callout.tsx'
import { confirm } from '../../ui/confirm.tsx'
import type { Choice } from '../../ui/picker.tsx'
import { projectColor } from '../../ui/project-dot.tsx'
import { Row, Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { CheckListSetting, PickerSetting } from '../choice-settings.tsx'
import { Heading } from '../heading.tsx'
import { changeConfig, type Setting } from '../setting.ts'
import { LinesSetting, NumberSetting, TextSetting } from '../text-settings.tsx'
import { ColorSetting } from './color-setting.tsx'
import { describeDelivery, ProjectTrouble } from './project-facts.tsx'

const REPAIRS: Choice<RepairCause>[] = [
  { value: 'ci', label: 'Failed CI' },
  { value: 'conflict', label: 'Conflicts' },
  { value: 'review', label: 'Review comments' },
]
const MERGES: Choice<MergeMethod>[] = [
  { value: 'squash', label: 'Squash' },
  { value: 'merge', label: 'Merge commit' },
  { value: 'rebase', label: 'Rebase' },
]

async function update(slug: string, request: UpdateProjectRequest): Promise<void> {
  await client.updateProject(slug, request)
  await reread('projects')
}

/** A change of the project itself does not take this key. */
async function saveWorktreeFolder(slug: string, value: unknown): Promise<void> {
  await changeConfig({ path: ['projects', slug, 'worktreeDir'], value })
  await reread('projects')
}

export function ProjectPage({ project, config }: { project: ProjectView; config: Config }): ReactNode {
  const { slug } = project
  function setting<Value>(name: keyof UpdateProjectRequest, value: Value): Setting<Value> {
    return { key: `projects.${slug}.${name}`, value, save: (next) => update(slug, { [name]: next ?? null }) }
  }

  return (
    <>
      <Heading
        text={project.repoPath}
        title={
          <>
            <a href="#/settings/projects" className="shrink-0 rounded text-muted hover:text-ink">
              Projects
            </a>
            <span className="font-normal text-muted">/</span>
            {slug}
          </>
        }
      />
      <ProjectTrouble project={project} />
      <Rows>
        <ColorSetting setting={setting('color', projectColor(slug, project.color))} />
        <TextSetting
          label="Base branch"
          hint="Where work starts from. Empty it to have it detected."
          setting={setting('baseBranch', project.baseBranch ?? undefined)}
        />
        <TextSetting
          label="Worktree folder"
          hint="Where new worktrees go. Empty it for one beside the repository."
          setting={{
            key: `projects.${slug}.worktreeDir`,
            value: project.worktreeDir,
            save: (value) => saveWorktreeFolder(slug, value),
          }}
        />
      </Rows>
      <Section title="In each worktree" aside="One on each line">
        <Rows>
          <LinesSetting
            label="Set-up"
            hint="Commands that run before the agent starts."
            placeholder="None"
            setting={setting('setup', project.setup)}
          />
          <LinesSetting
            label="Checks"
            hint="Commands that prove the work. Helm runs them itself, and hands a failure back to the agent."
            placeholder="None, so nothing proves the work"
            setting={setting('verify', project.verify)}
          />
          <LinesSetting
            label="Copied files"
            hint="Globs of untracked files to copy in, such as `.env`."
            placeholder="None"
            setting={setting('copyFiles', project.copyFiles)}
          />
          <LinesSetting
            label="Teardown"
            hint="Commands that run before the worktree is removed."
            placeholder="None"
            setting={setting('teardown', project.teardown)}
          />
          {config.workers.redis && (
            <LinesSetting
              label="Worker labels"
              hint="A worker must have all of these to run its Items."
              placeholder="None, so any worker will do"
              setting={setting('workerLabels', project.workerLabels)}
            />
          )}
        </Rows>
      </Section>
      <Section
        title="Delivery"
        aside={!project.problem && describeDelivery(project, config.github.createPrs)}
      >
        <Rows>
          <CheckListSetting
            label="Repair automatically"
            hint="On an open pull request."
            choices={REPAIRS}
            setting={setting('autoRepair', project.autoRepair)}
          />
          <NumberSetting
            label="Repairs for one pull request"
            hint="After that many, it waits for you."
            setting={setting('maxAutoRepairs', project.maxAutoRepairs)}
          />
          <PickerSetting
            label="Merge method"
            unset="Any that is allowed"
            choices={MERGES}
            setting={setting('mergeMethod', project.mergeMethod ?? undefined)}
          />
        </Rows>
      </Section>
      <ProjectActions slug={slug} />
    </>
  )
}

function ProjectActions({ slug }: { slug: string }): ReactNode {
  const detect = useMutation({
    mutationFn: () => update(slug, { baseBranch: null, setup: null, verify: null }),
  })
  const remove = useMutation({
    mutationFn: () => client.removeProject(slug),
    onSuccess: () => navigate('/settings/projects'),
  })

  async function askToDetect(): Promise<void> {
    const text = 'What Helm finds in the repository replaces the base branch, the set-up and the checks.'
    if (await confirm({ title: 'Detect again?', text, action: 'Detect', isDangerous: true })) detect.mutate()
  }

  async function askToRemove(): Promise<void> {
    const text = 'Its settings are deleted. The repository, its worktrees and its Items stay.'
    if (await confirm({ title: `Remove ${slug}?`, text, action: 'Remove', isDangerous: true }))
      remove.mutate()
  }

  return (
    <div className="flex flex-col gap-2">
      <Rows>
        <Row title="Detect again" detail="Takes the base branch, set-up and checks from the repository.">
          <Button isBusy={detect.isPending} onClick={askToDetect}>
            Detect
          </Button>
        </Row>
        <Row title="Remove this project" detail="The repository and its Items stay.">
          <Button isBusy={remove.isPending} onClick={askToRemove}>
            Remove
          </Button>
        </Row>
      </Rows>
      <Failure error={detect.error} />
      <Failure error={remove.error} />
    </div>
  )
}
