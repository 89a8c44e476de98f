import { userInfo } from 'node:os'

/** Who approves, where the caller names nobody. In a container the user may have no name. */
export function ownName(): string {
  try {
    return userInfo().username
  } catch {
    return 'The user'
  }
}
