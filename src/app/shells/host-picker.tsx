import type { ReactNode } from 'react'
import type { HostShells } from '../../protocol/shells.ts'
import { Picker } from '../ui/picker.tsx'

interface HostPickerProps {
  hosts: HostShells[]
  alias: string
  onChange(alias: string): void
}

export function HostPicker({ hosts, alias, onChange }: HostPickerProps): ReactNode {
  const choices = hosts.map((host) => ({ value: host.alias, label: host.name }))
  return (
    <div className="flex items-center justify-between gap-6">
      <span className="font-medium">Host</span>
      <Picker label="Host" value={alias} choices={choices} onChange={onChange} />
    </div>
  )
}
