import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { now } from '../../platform/clock.ts'
import { writePrivateFile } from '../../platform/files.ts'
import { didYouMean } from '../../platform/suggest.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { SKILL_LIMITS, type Skill } from '../../protocol/skills.ts'
import { listSome } from '../../protocol/text.ts'
import { type Candidate, TOURNAMENT_LIMITS } from '../../protocol/tournaments.ts'
import { isSkillName, NAME_RULE } from '../contracts/contract.ts'
import { loadCatalog } from '../contracts/load.ts'
import { formatSkill, parseSkill } from '../contracts/skill-file.ts'
import { hasHiddenCharacters } from '../mutation/variants.ts'
import { assembleContext } from '../pipeline/context.ts'
import { namesIn, readEditedFile, readJsonFile, writeJsonFile } from '../store/files.ts'
import { type Helix, SCOPES, skillPath } from '../store/helix.ts'
import { withLock } from '../store/lock.ts'

const USUAL_CONFIDENCE = 0.6

/** A skill that the sessions suggest. */
export interface Finding extends Pick<Candidate, 'name' | 'source' | 'reason' | 'sessions'> {
  description: string
  /** Words or phrases of a request that call for it. */
  keywords: string[]
  body: string
}

interface Stored extends Omit<Candidate, 'path' | 'text' | 'problem'> {
  state: 'pending' | 'approved' | 'rejected'
}

const candidatesFolder = (helix: Helix): string => join(helix.folder, 'candidates')
const recordPath = (helix: Helix, name: string): string =>
  join(candidatesFolder(helix), name, 'candidate.json')
const textPath = (helix: Helix, name: string): string => join(candidatesFolder(helix), name, 'SKILL.md')

/** Those that wait for approval, by name. */
export function listCandidates(helix: Helix): Candidate[] {
  return readAll(helix)
    .filter(({ state }) => state === 'pending')
    .map((stored) => view(helix, stored))
}

/** Of every candidate so far, whatever became of it. */
export function candidateNames(helix: Helix): string[] {
  return readAll(helix).map(({ name }) => name)
}

/** Makes it a skill of the project, and gives its file. With `shownText`, only if that is still its text. */
export function approveCandidate(helix: Helix, name: string, shownText?: string): { path: string } {
  return withLock(helix, () => {
    const stored = requirePending(helix, name)
    const { text, problem } = view(helix, stored)
    if (problem) throw new HelmError('wrong_state', `${name} can't be approved. ${problem}`)
    if (shownText !== undefined && shownText !== text) {
      throw new HelmError('stale_revision', `${name} has been edited since you read it. Read it again.`)
    }
    const path = skillPath(helix, 'project', name)
    writePrivateFile(path, text)
    writeJsonFile(recordPath(helix, name), { ...stored, state: 'approved' })
    return { path }
  })
}

/** It stays on disk, and is not suggested again. */
export function rejectCandidate(helix: Helix, name: string): void {
  withLock(helix, () =>
    writeJsonFile(recordPath(helix, name), { ...requirePending(helix, name), state: 'rejected' }),
  )
}

/** Saves a finding to wait for approval, or says why not. */
export function addCandidate(helix: Helix, finding: Finding): Candidate | string {
  const { name, source, reason, sessions } = finding
  if (!isSkillName(name)) return `"${name}" is no name for a skill, which is ${NAME_RULE}.`
  if (finding.keywords.length === 0) return `${name} has no words that would trigger it.`
  if (!finding.description || !finding.body) return `${name} has no description or no instructions.`
  return withLock(helix, () => {
    const known = readAll(helix)
    const earlier = known.find((stored) => stored.name === name)
    if (earlier) return `${name} was found before, and is ${earlier.state}.`
    if (known.filter(({ state }) => state === 'pending').length >= TOURNAMENT_LIMITS.pendingCandidates) {
      return `${name} has no room: ${TOURNAMENT_LIMITS.pendingCandidates} candidates wait already.`
    }
    const text = textOf(finding)
    const problem = findTextProblem(helix, name, text)
    if (problem) return `${name}: ${problem}`
    const stored: Stored = { name, source, foundAt: now(), reason, sessions, state: 'pending' }
    writePrivateFile(textPath(helix, name), text)
    writeJsonFile(recordPath(helix, name), stored)
    return view(helix, stored)
  })
}

function textOf({ name, description, keywords, body }: Finding): string {
  const escaped = keywords.map((keyword) => keyword.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
  // \b knows only ASCII letters, so it would never match before a word such as "über".
  const pattern = `(?<!\\w)(${escaped.join('|')})`
  const contract: Skill['contract'] = {
    inputs: { task: 'text' },
    outputs: {},
    triggers: [{ on: 'pattern', pattern, confidence: USUAL_CONFIDENCE }],
    dependencies: [],
    metrics: ['completion', 'correction', 'efficiency'],
  }
  return formatSkill({ name, description, contract, body })
}

function view(helix: Helix, { state: _, ...stored }: Stored): Candidate {
  const path = textPath(helix, stored.name)
  const text = readEditedFile(path) ?? ''
  const problem = findTextProblem(helix, stored.name, text) ?? findRoomProblem(helix, stored.name, text)
  return { ...stored, path, text, problem }
}

function findTextProblem(helix: Helix, name: string, text: string): string | null {
  if (SCOPES.some((scope) => existsSync(skillPath(helix, scope, name))))
    return 'A skill has this name already.'
  if (hasHiddenCharacters(text)) return 'It has control or invisible characters.'
  if (text.length > SKILL_LIMITS.contextCharacters)
    return 'It is longer than all that a session can be given.'
  try {
    parseSkill(text, textPath(helix, name), 'project')
    return null
  } catch (error) {
    return messageOf(error)
  }
}

function findRoomProblem(helix: Helix, name: string, text: string): string | null {
  const { skills } = loadCatalog(helix)
  const { skill } = parseSkill(text, textPath(helix, name), 'project')
  const leftOutNow = assembleContext(skills, null).leftOut
  // A project that has outgrown the cap already has its skills chosen by rank.
  if (leftOutNow.length > 0) return null
  const leftOut = assembleContext([...skills, skill], null).leftOut.map((other) => other.name)
  if (leftOut.length === 0) return null
  return `Sessions would have no room for ${listSome(leftOut)}. Shorten it or another skill.`
}

function readAll(helix: Helix): Stored[] {
  return namesIn(candidatesFolder(helix)).flatMap((name) => {
    const stored = readJsonFile<Stored>(recordPath(helix, name))
    return stored?.name === name ? [stored] : []
  })
}

function requirePending(helix: Helix, name: string): Stored {
  const known = readAll(helix)
  const stored = known.find((candidate) => candidate.name === name)
  if (stored?.state === 'pending') return stored
  if (stored) throw new HelmError('wrong_state', `${name} has been ${stored.state} already.`)
  const hint = didYouMean(name, candidateNames(helix)) || ' `helm skills discover --list` shows them.'
  throw new HelmError('not_found', `There is no candidate "${name}".${hint}`)
}
