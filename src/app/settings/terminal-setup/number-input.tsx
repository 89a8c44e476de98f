import type { ComponentProps, ReactNode } from 'react'
import { TextInput } from '../../ui/text-input.tsx'

interface NumberInputProps extends Omit<ComponentProps<'input'>, 'value' | 'onChange'> {
  value: number | undefined
  /** How many of the value make one of what is shown, such as 1,000 for seconds. */
  scale?: number
  onChange(value: number | undefined): void
}

/** Emptied, it has no value. */
export function NumberInput({ value, scale = 1, onChange, ...props }: NumberInputProps): ReactNode {
  return (
    <TextInput
      {...props}
      type="number"
      min={0}
      step={scale === 1 ? 1 : 'any'}
      value={value === undefined ? '' : value / scale}
      onChange={({ target }) =>
        onChange(target.value === '' ? undefined : Math.round(target.valueAsNumber * scale))
      }
      className="max-w-20"
    />
  )
}
