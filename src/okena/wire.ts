import * as z from 'zod'

// Okena rejects an action with a field or a value that it does not know, so these types allow no others.

type InPane = { project_id: string; terminal_id: string }

export type Action =
  | { action: 'add_discovered_worktree'; parent_project_id: string; worktree_path: string; branch: string }
  | { action: 'split_terminal'; project_id: string; path: number[]; direction: 'horizontal' | 'vertical' }
  | { action: 'create_terminal'; project_id: string }
  | ({ action: 'rename_terminal'; name: string } & InPane)
  | { action: 'run_command'; terminal_id: string; command: string }
  | { action: 'send_special_key'; terminal_id: string; key: 'CtrlC' }
  | { action: 'read_content'; terminal_id: string }
  | ({ action: 'focus_terminal'; window: 'main' } & InPane)
  | ({ action: 'close_terminal' } & InPane)

/** Each action fills in its own few. */
export const actionReply = z.object({
  project_id: z.string().nullish(),
  terminal_id: z.string().nullish(),
  terminal_ids: z.array(z.string()).nullish(),
  content: z.string().nullish(),
})
export type ActionReply = z.output<typeof actionReply>

export const refusalReply = z.object({ error: z.string() })

const layout = z.object({
  terminal_id: z.string().nullish(),
  detached: z.boolean().nullish(),
  get children() {
    return z.array(layout).nullish()
  },
})
type Layout = z.output<typeof layout>

const project = z.object({
  id: z.string(),
  path: z.string(),
  layout: layout.nullish(),
  terminal_names: z.record(z.string(), z.string()).default({}),
  worktree_info: z.object({ parent_project_id: z.string() }).nullish(),
  is_creating: z.boolean().default(false),
  is_closing: z.boolean().default(false),
})
export type Project = z.output<typeof project>

export const stateReply = z.object({ projects: z.array(project) })

/** From the layout, since `terminal_names` also lists terminals that are no panes. A detached one has its own window. */
export function panesOf({ layout }: Project): { id: string; isAttached: boolean }[] {
  const walk = (node: Layout): ReturnType<typeof panesOf> =>
    node.terminal_id
      ? [{ id: node.terminal_id, isAttached: !node.detached }]
      : (node.children ?? []).flatMap(walk)
  return layout ? walk(layout) : []
}
