import { HelmError } from '../../protocol/errors.ts'

const FRONT_MATTER = /^(\s*---[^\S\n]*\n)([\s\S]*?)(?<=\n)---[^\S\n]*(?:\n|$)/

/** A `SKILL.md`, cut where its front matter ends. */
export interface SkillParts {
  path: string
  /** The front matter with its lines of dashes. */
  head: string
  yaml: string
  linesBeforeYaml: number
  body: string
}

export function splitSkill(text: string, path: string): SkillParts {
  const [head, opening = '', yaml = ''] = FRONT_MATTER.exec(text) ?? []
  const refuse = (line: number, problem: string): HelmError =>
    new HelmError('invalid_config', `${path}, line ${line}: ${problem}`)
  if (!head) throw refuse(1, 'a skill begins with its name and description between two lines of ---.')
  const body = text.slice(head.length).trim()
  if (!body) throw refuse(head.trimEnd().split('\n').length, 'no instructions follow. Write them below.')
  return { path, head, yaml, linesBeforeYaml: opening.split('\n').length - 1, body }
}

/** The text of a `SKILL.md` with other instructions, and its front matter as it was. */
export function withBody(text: string, body: string): string {
  return `${FRONT_MATTER.exec(text)?.[0].trimEnd() ?? ''}\n\n${body.trim()}\n`
}
