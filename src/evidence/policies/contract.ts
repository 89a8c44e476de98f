import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { ifExists } from '../../platform/files.ts'
import { didYouMean } from '../../platform/suggest.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Contract } from '../../protocol/ledger/policies.ts'
import { readWorkspaceFile } from '../workspace.ts'
import { withOtherKeys } from './lenient.ts'

const words = z.array(z.string().min(1)).max(100).default([])
const rule = withOtherKeys({
  required: z.boolean().default(false),
  required_fields: words,
  when_any: words,
}).default({
  required: false,
  required_fields: [],
  when_any: [],
})

const contractFile = withOtherKeys({
  allowed_profiles: words,
  default_profile: z.string().nullable().default(null),
  require_finalization_written: z.boolean().default(false),
  artifact_validation: rule,
  browser_work: rule,
  retrieval_policy: rule,
  file_intake: rule,
})

/** Keys of the format that have no effect, unlike what their names promise. */
const IGNORED_KEYS = [
  'approval_keywords',
  'context',
  'route_decision',
  'result_contract',
  'failure_downgrade',
  'runner',
]
const ignoredKeys = z.looseObject({}).transform((file) => IGNORED_KEYS.filter((key) => key in file))

/** Null for a skill that has none, and so may use any policy. A slip in its name must not get it that freedom. */
export function readContract(workspace: string, skill: string): Contract | null {
  const known = ifExists(() => readdirSync(join(workspace, 'skills'))) ?? []
  const bound = known.filter((name) => existsSync(join(workspace, 'skills', name, 'contract.json')))
  const hint = known.includes(skill) ? '' : didYouMean(skill, bound)
  if (hint) throw new HelmError('invalid_input', `${workspace} has no skills/${skill}.${hint}`)
  const file = join('skills', skill, 'contract.json')
  const rules = readWorkspaceFile(workspace, file, contractFile)
  return rules && { ...rules, ignored_keys: readWorkspaceFile(workspace, file, ignoredKeys) ?? [] }
}
