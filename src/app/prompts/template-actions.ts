import { type ListedNode, templatesIn } from '../../protocol/prompts.ts'
import { plural } from '../../protocol/text.ts'
import { confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { promptClient, shown } from './queries.ts'

/** Moves it one place up or down in its folder. */
export async function reorder(nodes: ListedNode[], node: ListedNode, direction: -1 | 1): Promise<void> {
  const siblings = nodes.filter(({ parentId }) => parentId === node.parentId)
  const index = siblings.indexOf(node)
  if (!siblings[index + direction]) return
  const before = siblings[direction === -1 ? index - 1 : index + 2]?.id ?? null
  await shown('prompt-templates', promptClient.updateTemplate(node.id, { before })).catch(reportFailure)
}

export async function deleteNode(nodes: ListedNode[], node: ListedNode): Promise<void> {
  const count = templatesIn(nodes, node)
  const text =
    count > 0
      ? `It goes from every Profile, with ${plural(count, 'template')} in it.`
      : 'It goes from every Profile.'
  if (await confirm({ title: `Delete ${node.name}?`, text, action: 'Delete', isDangerous: true })) {
    await shown('prompt-templates', promptClient.removeTemplate(node.id)).catch(reportFailure)
  }
}
