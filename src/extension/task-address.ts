import { isUuid } from '../protocol/values.ts'

const LINEAR_ISSUE = /^\/([^/]+)\/issue\/([a-z0-9]+-\d+)(\/|$)/i
const GITHUB_ISSUE = /^\/([\w.-]+)\/([\w.-]+)\/issues\/(\d+)(\/|$)/
const GITHUB_SIDE_PANE = /^([\w.-]+)\|([\w.-]+)\|(\d+)$/

/** The external id of the task that a page shows. Any other host was added by the user as GitHub Enterprise. */
export function externalIdAt(address: string): string | null {
  if (!address.startsWith('https://')) return null
  const url = new URL(address)
  switch (url.host) {
    case 'clientcare.eu.contember.cloud':
      return clientCareTask(url)
    case 'linear.app':
      return linearIssue(url)
    default:
      return gitHubIssue(url)
  }
}

function clientCareTask({ pathname, searchParams }: URL): string | null {
  const id = searchParams.get(pathname.includes('task-detail') ? 'id' : 'task') ?? ''
  return isUuid(id) ? id.toLowerCase() : null
}

function linearIssue({ pathname }: URL): string | null {
  const [, workspace, identifier] = LINEAR_ISSUE.exec(pathname) ?? []
  return workspace && identifier ? `${workspace.toLowerCase()}/${identifier.toUpperCase()}` : null
}

/** A side pane lies over a project, a list or another issue, so it comes first. */
function gitHubIssue({ host, pathname, searchParams }: URL): string | null {
  const match = GITHUB_SIDE_PANE.exec(searchParams.get('issue') ?? '') ?? GITHUB_ISSUE.exec(pathname)
  if (!match) return null
  const [, owner, name, number] = match
  const issue = `${owner}/${name}#${number}`.toLowerCase()
  return host === 'github.com' ? issue : `${host}/${issue}`
}
