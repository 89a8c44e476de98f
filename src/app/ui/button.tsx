import { clsx } from 'clsx'
import { RefreshCw } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { Spinner } from './spinner.tsx'
import { Tooltip } from './tooltip.tsx'

const VARIANTS = {
  /** At most one in a view. */
  primary: 'bg-accent text-white hover:brightness-110',
  plain: 'border border-outline bg-raised hover:bg-hover',
  quiet: 'text-muted hover:bg-hover hover:text-ink',
  /** Only where a person confirms something that can't be undone. */
  danger: 'bg-danger text-white hover:brightness-110',
}

const BASE =
  'inline-flex h-7 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium focus-visible:outline-offset-1 disabled:pointer-events-none disabled:opacity-50'

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: keyof typeof VARIANTS
  /** Shows a spinner, and ignores clicks without losing focus. */
  isBusy?: boolean
}

export function Button({
  variant = 'plain',
  isBusy,
  className,
  children,
  onClick,
  ...props
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-busy={isBusy}
      onClick={isBusy ? (event) => event.preventDefault() : onClick}
      className={clsx(BASE, 'px-2.5', VARIANTS[variant], className)}
      {...props}
    >
      {isBusy && <Spinner />}
      {children}
    </button>
  )
}

export function IconButton({
  label,
  keys,
  className,
  ...props
}: ComponentProps<'button'> & { label: string; keys?: string }): ReactNode {
  return (
    <Tooltip label={label} keys={keys}>
      <button
        type="button"
        aria-label={label}
        className={clsx(BASE, 'w-7', VARIANTS.quiet, className)}
        {...props}
      />
    </Tooltip>
  )
}

/** Asks again for what no event tells of. */
export function RefreshButton({ children = 'Check again', ...props }: ButtonProps): ReactNode {
  return (
    <Button variant="quiet" className="ml-auto" {...props}>
      {!props.isBusy && <RefreshCw aria-hidden />}
      {children}
    </Button>
  )
}
