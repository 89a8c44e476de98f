import * as z from 'zod'
import { slug, webAddress } from './fields.ts'
import { settingText, settingTextList } from './setting-types.ts'

const places = (place: z.ZodString): z.ZodRecord<z.ZodString, z.ZodString> => z.record(z.string(), place)

const id = slug.optional().describe('Tells two providers of one type apart. Default: the type.')

/** A token goes into a header. */
const apiToken = settingText
  .regex(/^[\x21-\x7e ]+$/, 'must be on one line, and hold no special characters')
  .describe("The token for the tracker's API.")

const contember = z.strictObject({
  type: z.literal('contember').describe('ClientCare, on Contember.'),
  id,
  apiBaseUrl: webAddress.describe("The address of Contember's API."),
  projectSlug: z.string().describe('The Contember project, such as clientcare.'),
  apiToken,
  taskBaseUrl: z.string().optional().describe("A task's address is this with its id appended."),
  statuses: settingTextList.default(['new']).describe('A task must have one of these.'),
  projects: places(settingText)
    .optional()
    .describe('The ClientCare project of each Helm project. Default: every project, by its own slug.'),
})

const github = z.strictObject({
  type: z.literal('github').describe('GitHub Issues.'),
  id,
  labels: settingTextList.default(['helm']).describe('An issue must have all of these.'),
  assignee: settingText.optional().describe('Only issues assigned to this login, or to "me".'),
  projects: places(
    settingText.regex(/^([\w.-]+\/)?[\w.-]+\/[\w.-]+$/, 'must be owner/name or host/owner/name'),
  )
    .optional()
    .describe('The repository of each Helm project. Default: every project, by its GitHub remote.'),
})

const linear = z.strictObject({
  type: z.literal('linear').describe('Linear.'),
  id,
  apiBaseUrl: webAddress.default('https://api.linear.app').describe("The address of Linear's API."),
  apiToken,
  statuses: settingTextList.default(['Todo']).describe('Names of workflow states.'),
  labels: settingTextList.default([]).describe('An issue must have all of these.'),
  assignee: settingText.optional().describe('Only issues assigned to this email address, or to "me".'),
  projects: places(settingText).describe('The team key of each Helm project, such as ENG.'),
})

export const providerSchema = z.discriminatedUnion('type', [contember, github, linear])

export type ProviderConfig = z.output<typeof providerSchema>
export type ContemberConfig = z.output<typeof contember>
export type GitHubIssuesConfig = z.output<typeof github>
export type LinearConfig = z.output<typeof linear>

/** As far as the config tells: without a list of projects, a provider is offered them all. */
export function mayServe({ projects }: ProviderConfig, projectSlug: string): boolean {
  return projects === undefined || Object.hasOwn(projects, projectSlug)
}

/** `provider` counts as the first of `providers`. */
export function allProviders(config: {
  provider?: ProviderConfig | undefined
  providers: ProviderConfig[]
}): ProviderConfig[] {
  return config.provider ? [config.provider, ...config.providers] : config.providers
}
