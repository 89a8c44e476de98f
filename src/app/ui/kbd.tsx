import type { ReactNode } from 'react'

export const IS_MAC = navigator.platform.startsWith('Mac')
const NAMES: Record<string, string> = {
  mod: IS_MAC ? '⌘' : 'Ctrl',
  alt: IS_MAC ? '⌥' : 'Alt',
  shift: '⇧',
  enter: '↵',
  escape: 'Esc',
  delete: IS_MAC ? '⌫' : 'Del',
  arrowup: '↑',
  arrowdown: '↓',
}

function describePress(press: string): string {
  return press
    .split('+')
    .map((key) => NAMES[key] ?? key.toUpperCase())
    .join(IS_MAC ? '' : '\u00a0')
}

/** `keys` as the command table writes them. */
export function Kbd({ keys }: { keys: string }): ReactNode {
  return (
    <span className="inline-flex shrink-0 gap-1">
      {keys.split(' ').map((press) => (
        <kbd
          key={press}
          className="min-w-[18px] rounded border border-outline px-1 text-center font-normal font-sans text-[11px] text-muted leading-4"
        >
          {describePress(press)}
        </kbd>
      ))}
    </span>
  )
}
