import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import { readItemSessions } from '../../protocol/skill-client.ts'
import { describeScore } from '../../protocol/skill-wording.ts'
import { client } from '../daemon/client.ts'
import { skillsPath } from '../state/route.ts'
import { Link } from '../ui/link.tsx'
import { Section } from '../ui/section.tsx'

/** The skills that the Item's present work was given, and its score. Never its arm. */
export function ItemSkills({ item }: { item: ItemDetail }): ReactNode {
  const { data } = useQuery({
    queryKey: ['skills', 'item', item.id, item.startedAt],
    queryFn: () => readItemSessions(client.call, item.id),
    enabled: item.startedAt !== null,
  })
  const session = data?.at(-1)
  if (!session) return null
  const { score, skills, applied } = session
  const idle = score === null ? [] : skills.filter((name) => !applied.includes(name))
  return (
    <Section title="Skills" aside={describeScore(session)}>
      <ul className="flex flex-wrap gap-x-4 gap-y-1">
        {skills
          .filter((name) => !idle.includes(name))
          .map((name) => (
            <li key={name}>
              <Link to={skillsPath(item.projectSlug ?? '', name)}>{name}</Link>
            </li>
          ))}
      </ul>
      {idle.length > 0 && (
        <p className="mt-1 text-muted text-xs">Given, but not triggered: {idle.join(', ')}</p>
      )}
    </Section>
  )
}
