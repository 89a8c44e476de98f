import { clsx } from 'clsx'
import { CircleAlert, CircleCheck, Clock, Info, type LucideIcon, TriangleAlert, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { messageOf } from '../../protocol/errors.ts'
import type { Tone } from '../../protocol/values.ts'
import { IconButton } from './button.tsx'
import { Prose } from './prose.tsx'
import { FILL_TONES, TEXT_TONES } from './tones.ts'

const ICONS: Record<Tone, LucideIcon> = {
  gray: Clock,
  blue: Info,
  green: CircleCheck,
  amber: TriangleAlert,
  red: CircleAlert,
}

interface CalloutProps {
  tone: Tone
  title?: string | undefined
  text?: string | null | undefined
  action?: ReactNode
  className?: string | undefined
  children?: ReactNode
}

export function Callout({ tone, title, text, action, className, children }: CalloutProps): ReactNode {
  const Icon = ICONS[tone]
  return (
    <div
      role={tone === 'red' ? 'alert' : undefined}
      className={clsx('flex items-start gap-2.5 rounded-lg px-3 py-2.5', FILL_TONES[tone], className)}
    >
      <Icon aria-hidden className={clsx('mt-0.5', TEXT_TONES[tone])} />
      <div className="min-w-0 grow">
        {title && <p className="font-medium">{title}</p>}
        {text && <Prose text={text} />}
        {children}
      </div>
      {action && <div className="-my-1 flex shrink-0 gap-2">{action}</div>}
    </div>
  )
}

interface FailureProps {
  error: unknown
  className?: string
  onDismiss?(): void
}

/** A failure, to stand beside its cause. Nothing when there is none. */
export function Failure({ error, className, onDismiss }: FailureProps): ReactNode {
  if (!error) return null
  const dismiss = onDismiss && (
    <IconButton label="Dismiss" onClick={onDismiss}>
      <X />
    </IconButton>
  )
  return <Callout tone="red" text={messageOf(error)} action={dismiss} className={className} />
}
