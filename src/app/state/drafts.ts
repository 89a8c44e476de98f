import { useCallback } from 'react'
import { create } from 'zustand'
import { offerUndo } from '../ui/undo.ts'
import { noteKept, noteUnkept } from './unkept.ts'

const PREFIX = 'helm.draft.'

function parse(text: string | null): unknown {
  try {
    return JSON.parse(text ?? '')
  } catch {
    return undefined
  }
}

function readAll(): Record<string, unknown> {
  const stored = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX))
  return Object.fromEntries(
    stored.map((name) => [name.slice(PREFIX.length), parse(localStorage.getItem(name))]),
  )
}

/** Whatever a person has typed and not sent. It outlasts a reload, a closed window and a daemon that is away. */
export const useDrafts = create<Record<string, unknown>>()(readAll)

// Another window has typed.
addEventListener('storage', ({ key, newValue }) => {
  if (key?.startsWith(PREFIX)) useDrafts.setState({ [key.slice(PREFIX.length)]: parse(newValue) })
})

/** Undefined removes it. */
export function setDraft(key: string, value: unknown): void {
  useDrafts.setState({ [key]: value })
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key)
    else localStorage.setItem(PREFIX + key, JSON.stringify(value))
    noteKept(key)
  } catch {
    noteUnkept(key)
  }
}

/** Removes a draft that has been sent, unless more has been typed since. */
export function clearDraft(key: string, sent: unknown): void {
  if (useDrafts.getState()[key] === sent) setDraft(key, undefined)
}

/** A person's own decision to drop a draft, which they may take back. */
export function discardDraft(key: string): void {
  const draft = useDrafts.getState()[key]
  if (draft === undefined) return
  setDraft(key, undefined)
  offerUndo('Draft discarded', () => setDraft(key, draft))
}

export function useDraft<Value>(key: string): [Value | undefined, (value: Value | undefined) => void] {
  const value = useDrafts((drafts) => drafts[key]) as Value | undefined
  return [value, useCallback((next) => setDraft(key, next), [key])]
}
