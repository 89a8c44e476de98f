import type { ReactNode } from 'react'
import type { SessionRow } from '../../protocol/skill-client.ts'
import { describeSession, formatScore } from '../../protocol/skill-wording.ts'
import type { ImportedTranscript, SessionSource } from '../../protocol/skills.ts'
import { formatTime, plural } from '../../protocol/text.ts'
import { itemPath } from '../state/route.ts'
import { Link } from '../ui/link.tsx'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'
import { ActionButton } from './action-button.tsx'
import { skillsOf } from './queries.ts'

const SOURCES: Record<SessionSource, string> = {
  attempt: 'Run by Helm',
  hooks: 'Claude Code',
  import: 'Imported',
}

export function SessionList({ project, sessions }: { project: string; sessions: SessionRow[] }): ReactNode {
  const importing = (
    <ActionButton
      variant="quiet"
      className="ml-auto"
      act={() => skillsOf(project).importTranscripts()}
      tell={describeImport}
    >
      Import earlier Claude Code sessions
    </ActionButton>
  )
  return (
    <Section title="Recent sessions" aside={importing}>
      {sessions.length === 0 ? (
        <p className="text-muted">
          None yet. Each Item that runs here is one, and so is each Claude Code session.
        </p>
      ) : (
        <Rows>
          {sessions.map((session) => (
            <Session key={session.id} session={session} />
          ))}
        </Rows>
      )}
    </Section>
  )
}

function describeImport(results: ImportedTranscript[]): string {
  if (results.length === 0) return 'Claude Code has no transcripts of this project.'
  const having = (wanted: ImportedTranscript['result']): ImportedTranscript[] =>
    results.filter(({ result }) => result === wanted)
  const counts = `Imported ${plural(having('imported').length, 'session')}, updated ${having('updated').length}, skipped ${having('skipped').length}.`
  const failed = having('failed')
  return failed.length > 0 ? `${counts} ${failed.length} failed: ${failed[0]?.note}` : counts
}

function Session({ session }: { session: SessionRow }): ReactNode {
  const { item, source, startedAt, applied, score } = session
  const title = (
    <>
      {item && (
        <Link to={itemPath(item.id)} className="shrink-0">
          {item.number}
        </Link>
      )}
      <span className="truncate font-normal">{session.title || (item ? '' : 'A new session')}</span>
    </>
  )
  const facts = [formatTime(startedAt), SOURCES[source], describeSession(session), applied.join(', ')]
  return (
    <Row title={title} detail={facts.filter(Boolean).join(' · ')}>
      <span className="tabular-nums">{formatScore(score)}</span>
    </Row>
  )
}
