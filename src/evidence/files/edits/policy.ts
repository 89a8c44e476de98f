import ignore from 'ignore'
import * as z from 'zod'
import type { EditPolicy } from '../../../protocol/ledger/edits.ts'
import { readWorkspaceFile } from '../../workspace.ts'

const TARGET_KINDS = {
  shared_workflow: ['.github/workflows/', '.gitlab-ci.yml', '/workflows/'],
  skill_router: ['SKILL.md', 'skills/*/contract.json'],
  automation: ['/automation/', '/cron/', 'crontab', '*.cron'],
}

const name = z.string().min(1)

const policySchema = z.strictObject({
  default: z.enum(['patch_first', 'rewrite_allowed']).default('patch_first'),
  read_before_write: z
    .strictObject({
      mode: z.enum(['required', 'advisory', 'off']).default('required'),
      stale_read_requires_reload: z.boolean().default(true),
    })
    .prefault({}),
  max_patch_failures_per_file: z.int().min(1).default(2),
  on_repeated_patch_failure: name.default('reload_context_then_decompose'),
  whole_file_rewrite_allowed_for: z
    .array(name)
    .default(['new_file', 'generated_artifact', 'small_file', 'explicit_user_request']),
  small_file_bytes: z.int().min(0).default(4096),
  requires_checkpoint_for: z.array(name).default(Object.keys(TARGET_KINDS)),
  target_kinds: z
    .record(name, z.array(name))
    .prefault({})
    .transform((own): Record<string, string[]> => ({ ...TARGET_KINDS, ...own })),
})

export function readEditPolicy(workspace: string): EditPolicy {
  return readWorkspaceFile(workspace, 'references/edit_policy.json', policySchema) ?? policySchema.parse({})
}

/** The kinds whose patterns, which read as in `.gitignore`, match a path in the workspace. */
export function targetKindsOf(policy: EditPolicy, path: string): string[] {
  return Object.entries(policy.target_kinds)
    .filter(([, patterns]) => ignore({ allowRelativePaths: true }).add(patterns).ignores(path))
    .map(([kind]) => kind)
}
