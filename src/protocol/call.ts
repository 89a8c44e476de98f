/** Sends a request to a path under `/api`, and gives the reply's `data`. A refusal is thrown as a `HelmError`. */
export type Call = <Data>(method: string, path: string, body?: unknown) => Promise<Data>

export function query(values: Record<string, string | number | boolean | undefined>): string {
  const parameters = new URLSearchParams()
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined) parameters.set(name, String(value))
  }
  return parameters.size > 0 ? `?${parameters}` : ''
}

/** By its id or number. */
export function itemPath(item: string): string {
  return `/items/${encodeURIComponent(item)}`
}

/** By its id, number or name. */
export function terminalPath(terminal: string): string {
  return `/terminals/${encodeURIComponent(terminal)}`
}
