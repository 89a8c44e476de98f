import type { Config } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ConfigChange } from '../../protocol/requests.ts'
import { isObject } from '../json.ts'
import { nameOf } from './edit.ts'

/** The config with each change made. The result is not validated yet. */
export function withChanges(config: Config, changes: ConfigChange[]): unknown {
  return changes.reduce<unknown>((changed, change) => withChange(changed, change, 0), config)
}

function withChange(parent: unknown, change: ConfigChange, depth: number): unknown {
  const key = change.path[depth]
  if (key === undefined) return change.value
  const isLast = depth === change.path.length - 1
  const place = change.path.slice(0, depth + 1).join('.')

  if (Array.isArray(parent)) {
    if (key === '-' && isLast) return [...parent, change.value]
    // By name, since an edit of the file may have moved the entry.
    const index = parent.findIndex((entry) => isObject(entry) && nameOf(entry) === key)
    if (index < 0) throw new HelmError('not_found', `The config has no ${place}. It may have been removed.`)
    const entry = withChange(parent[index], change, depth + 1)
    return entry === undefined ? parent.toSpliced(index, 1) : parent.with(index, entry)
  }

  if (parent !== undefined && !isObject(parent)) {
    throw new HelmError('invalid_input', `${place} is not a setting. \`helm config\` shows them.`)
  }
  const { [key]: before, ...others } = parent ?? {}
  const after = withChange(before, change, depth + 1)
  return after === undefined ? others : { ...parent, [key]: after }
}
