import { useMemo, useSyncExternalStore } from 'react'

export const ITEM_TABS = [
  'overview',
  'changes',
  'timeline',
  'attempts',
  'logs',
  'context',
  'compare',
] as const
export type ItemTab = (typeof ITEM_TABS)[number]

/** What the address says after its `#`. */
export type Route =
  | { page: 'home' }
  | { page: 'item'; reference: string; tab: ItemTab; profileId: string | null }
  | { page: 'settings'; section: string; entry: string }
  | { page: 'graph'; project: string; itemId: string }
  | { page: 'ledger'; view: string }
  | { page: 'skills'; project: string; skill: string }
  | { page: 'insights'; period: string }
  | { page: 'schedules'; id: string; runId: string }
  | { page: 'shells'; dialog: string; runId: string }
  | { page: 'task' | 'approval' | 'terminal'; id: string }
  | { page: 'pair'; code: string; next: string }

function parseRoute(hash: string): Route {
  const [path = '', query] = hash.replace(/^#?\/?/, '').split('?')
  const [, profileId = null, reference, tab] =
    /^(?:profile\/([\w-]+)\/)?item\/([\w-]+)(?:\/(\w+))?$/.exec(path) ?? []
  if (reference)
    return { page: 'item', reference, profileId, tab: ITEM_TABS.find((name) => name === tab) ?? 'overview' }

  const [page, part = '', entry = ''] = path.split('/')
  const values = new URLSearchParams(query)
  if (page === 'settings') return { page, section: part, entry }
  if (page === 'graph')
    return { page, project: values.get('project') ?? '', itemId: values.get('item') ?? '' }
  if (page === 'schedules') return { page, id: part, runId: entry }
  if (page === 'shells') return { page, dialog: part, runId: entry }
  if (page === 'skills') return { page, project: values.get('project') ?? '', skill: part }
  if (page === 'insights') return { page, period: part }
  if (page === 'ledger') return { page, view: part }
  if ((page === 'task' || page === 'approval' || page === 'terminal') && part) return { page, id: part }
  if (page === 'pair') return { page, code: part, next: values.get('next') ?? '/' }
  return { page: 'home' }
}

export function itemPath(id: string, tab: ItemTab = 'overview'): string {
  return tab === 'overview' ? `/item/${id}` : `/item/${id}/${tab}`
}

export function graphPath(project: string, itemId?: string): string {
  return `/graph?${new URLSearchParams({ project, ...(itemId && { item: itemId }) })}`
}

export function skillsPath(project: string, skill?: string): string {
  return `/skills${skill ? `/${skill}` : ''}?${new URLSearchParams({ project })}`
}

const navigated = new EventTarget()

export function navigate(path: string, { replace = false } = {}): void {
  if (replace) location.replace(`#${path}`)
  else location.hash = path
  // The browser's own event may come after the next key, which would act on the Item that was left.
  navigated.dispatchEvent(new Event('hashchange'))
}

export function currentRoute(): Route {
  return parseRoute(location.hash)
}

function subscribe(onChange: () => void): () => void {
  const listening = new AbortController()
  for (const source of [window, navigated])
    source.addEventListener('hashchange', onChange, { signal: listening.signal })
  return () => listening.abort()
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash)
  return useMemo(() => parseRoute(hash), [hash])
}
