import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { type Diagnosis, diagnoseNotes, placeOf } from '../../protocol/ledger/files.ts'
import { sum } from '../../protocol/numbers.ts'
import { plural } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Link } from '../ui/link.tsx'
import { OutcomeIcon } from '../ui/outcome-icon.tsx'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'

/** Only on request, since it reads every note. */
export function NotesSection({ workspace }: { workspace: string }): ReactNode {
  const diagnose = useMutation({ mutationFn: () => diagnoseNotes(client.call, workspace) })
  const diagnosis = diagnose.data
  return (
    <Section title="Notes">
      <Rows>
        <Row
          icon={diagnosis && <OutcomeIcon outcome={diagnosis.ok ? 'passed' : 'failed'} />}
          title={diagnosis ? describeVerdict(diagnosis) : 'Markdown notes, Bases and Canvas files'}
          detail={
            diagnosis
              ? describeSupport(diagnosis)
              : 'Finds invalid files, links that lead nowhere, and captures not written.'
          }
        >
          <Button isBusy={diagnose.isPending} onClick={() => diagnose.mutate()}>
            Diagnose
          </Button>
        </Row>
        {diagnosis?.breakage.map(({ path, line, message, task_id }, index) => (
          <Row
            // biome-ignore lint/suspicious/noArrayIndexKey: two may be alike, and the list is only ever replaced whole
            key={index}
            title={path ? placeOf(path, line) : <Link to={`/task/${task_id}`}>A task</Link>}
            detail={message}
          />
        ))}
      </Rows>
      <Failure className="mt-2" error={diagnose.error} />
    </Section>
  )
}

function describeVerdict({ checked_count, breakage, breakage_counts }: Diagnosis): string {
  const count = sum(Object.values(breakage_counts))
  const cut = count > breakage.length ? `; these are the first ${breakage.length}` : ''
  return `Checked ${plural(checked_count, 'file')}, and found ${count > 0 ? plural(count, 'problem') : 'no breakage'}${cut}`
}

function describeSupport({ support_counts }: Diagnosis): string | false {
  const counts = Object.entries(support_counts).map(([kind, count]) => `${kind} ${count}`)
  return counts.length > 0 && `Support artifacts, which are not breakage: ${counts.join(', ')}`
}
