import { useEffect, useMemo } from 'react'
import { useBoard } from '../daemon/board.ts'
import { useOtherLines } from '../sidebar/other-lines.ts'

/** Keeps the number of lines under Needs you in the window's title and on its icon. */
export function CallCount(): null {
  const cards = useBoard((board) => board.cards)
  const stuck = useMemo(() => [...cards.values()].filter(({ attention }) => attention).length, [cards])
  const count = stuck + useOtherLines().needsYou.length
  useEffect(() => {
    document.title = count > 0 ? `(${count}) Helm` : 'Helm'
    navigator.setAppBadge?.(count).catch(() => {})
  }, [count])
  return null
}
