import { type ReactNode, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { listSome, plural } from '../../../protocol/text.ts'
import { useTemplates } from '../../prompts/queries.ts'
import { TemplatePicker } from '../../prompts/template-picker.tsx'
import { Button } from '../../ui/button.tsx'
import { Row, Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'

export function TemplateSettings(): ReactNode {
  const nodes = useTemplates().data
  const [isOpen, setOpen] = useState(false)
  const button = useRef<HTMLButtonElement>(null)
  if (!nodes) return null

  // After an edit, the picker no longer knows what opened it.
  function close(): void {
    flushSync(() => setOpen(false))
    button.current?.focus()
  }
  const names = nodes.flatMap(({ kind, name }) => (kind === 'template' ? name : []))
  return (
    <Section title="Prompt templates" aside="Shared by all Profiles">
      <Rows>
        <Row title={plural(names.length, 'template')} detail={listSome(names)}>
          <Button ref={button} aria-label="Edit the templates" onClick={() => setOpen(true)}>
            Edit
          </Button>
        </Row>
      </Rows>
      {isOpen && <TemplatePicker onClose={close} />}
    </Section>
  )
}
