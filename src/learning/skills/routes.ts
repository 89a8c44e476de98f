import * as z from 'zod'
import type { Attempts } from '../../evidence/attempts.ts'
import type { Items } from '../../items/store.ts'
import { isFolder } from '../../platform/files.ts'
import {
  type ApiContext,
  createRoutes,
  type Routes,
  readBody,
  readQuery,
  reply,
} from '../../platform/http.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import { HelmError } from '../../protocol/errors.ts'
import { type SkillDetail, VARIANT_ACTIONS, type VariantAction } from '../../protocol/skill-client.ts'
import { parseSetting, requireSetting, saveSetting } from '../../skills/config/edit.ts'
import { loadCatalog } from '../../skills/contracts/load.ts'
import { approveCandidate, rejectCandidate } from '../../skills/discovery/candidates.ts'
import { discoverLocally, discoverWithModel } from '../../skills/discovery/discover.ts'
import { mutateSkill, mutateWeakSkills } from '../../skills/mutation/mutate.ts'
import { approveVariant, rejectVariant } from '../../skills/mutation/variants.ts'
import { blindView, readRecord } from '../../skills/sessions/records.ts'
import { createHelix } from '../../skills/setup/init.ts'
import { register, registrationOf, unregister } from '../../skills/setup/registration.ts'
import { configPath, type Helix } from '../../skills/store/helix.ts'
import { promoteVariant, rollBack, vetoVariant } from '../../skills/tournaments/decisions.ts'
import { evolve } from '../../skills/tournaments/evolve.ts'
import { promoteToGlobal } from '../../skills/tournaments/global.ts'
import { requireSkill } from '../../skills/tournaments/project.ts'
import { viewEvolution } from '../../skills/tournaments/views.ts'
import { importInBackground } from './import.ts'
import { readOverview, readSettings } from './overview.ts'
import { helixOf, placeForHelix } from './project-helix.ts'
import type { Scorer } from './scorer.ts'
import type { HelixWatch } from './watch.ts'

const SKILLS = '/projects/:slug/skills'
const SKILL = `${SKILLS}/:name`
const CANDIDATE = '/projects/:slug/skill-candidates/:name'

/** With `shownText`, a text that was edited after a person read it is not approved. */
const decisionRequest = z.strictObject({ shownText: z.string().optional() })
const configRequest = z.strictObject({ name: z.string(), value: z.string().nullable() })
const discoverRequest = z.strictObject({ llm: z.boolean().default(false) })
const rollbackRequest = z.strictObject({ version: z.int().positive().optional() })
const sessionsQuery = z.object({ item: z.string().min(1) })

const DECISIONS: Record<
  VariantAction,
  (helix: Helix, skill: string, variant: string, shownText?: string) => unknown
> = {
  approve: approveVariant,
  reject: rejectVariant,
  promote: promoteVariant,
  veto: vetoVariant,
}

interface Dependencies {
  items: Items
  attempts: Attempts
  profiles: Profiles
  scorer: Scorer
  watch: HelixWatch
}

/** None is under `/items`, which callers with fewer rights may reach. */
export function skillRoutes({ items, attempts, profiles, scorer, watch }: Dependencies): Routes {
  const routes = createRoutes()
  const nameIn = (context: ApiContext): string => context.req.param('name') ?? ''

  function repositoryOf(context: ApiContext): string {
    const { repoPath } = profiles.requireProject(context.get('profileId'), context.req.param('slug') ?? '')
    watch.follow(placeForHelix(repoPath))
    return repoPath
  }

  function route(
    method: 'GET' | 'POST',
    path: string,
    act: (helix: Helix, context: ApiContext) => unknown,
  ): void {
    routes.on(method, path, async (context) => {
      const repoPath = repositoryOf(context)
      const helix = helixOf(repoPath)
      if (helix) return reply(context, await act(helix, context))
      throw new HelmError(
        'not_found',
        `Skills are not set up in ${repoPath}. Run \`helm skills init\` there.`,
      )
    })
  }

  /** Replies with the skill as it stands after `act`. */
  function changeSkill(
    path: string,
    act: (helix: Helix, skill: string, context: ApiContext) => unknown,
  ): void {
    route('POST', `${SKILL}/${path}`, async (helix, context) => {
      await act(helix, nameIn(context), context)
      return viewEvolution(helix, nameIn(context))
    })
  }

  /** List a project's skills with their scores. The reply is null until skills are set up. */
  routes.get(SKILLS, async (context) => {
    const helix = helixOf(repositoryOf(context))
    return reply(context, helix && (await readOverview(helix, items.of(context.get('profileId')))))
  })

  /** Set up skills in a project. */
  routes.post(`${SKILLS}/init`, async (context) => {
    const repoPath = repositoryOf(context)
    if (!isFolder(repoPath))
      throw new HelmError('not_found', `The project's folder, ${repoPath}, is not there.`)
    const helix = placeForHelix(repoPath)
    // Settings that can't be read are refused before anything is made.
    registrationOf(helix)
    const added = createHelix(helix)
    await register(helix)
    return reply(context, { added })
  })

  /** Remove the skill hooks from a project. */
  route('POST', `${SKILLS}/deinit`, (helix) => ({ removed: unregister(helix) }))

  /** Set or unset one of a project's skill settings. */
  route('POST', `${SKILLS}/config`, async (helix, context) => {
    const { name, value } = await readBody(context, configRequest)
    requireSetting(name)
    const isOwn = readSettings(helix).some((setting) => setting.name === name && setting.source === 'project')
    if (value !== null) saveSetting(configPath(helix, 'project'), name, parseSetting(name, value))
    else if (isOwn) saveSetting(configPath(helix, 'project'), name, undefined)
    return readSettings(helix)
  })

  /** Import past sessions. */
  route('POST', `${SKILLS}/import`, importInBackground)

  /** Write variants of the weak skills. */
  route('POST', `${SKILLS}/mutate`, (helix) => mutateWeakSkills(helix, {}))

  /** Judge the tournaments, and take the next step in each. */
  route('POST', `${SKILLS}/evolve`, (helix) => evolve(helix))

  /** Look for work that could become a skill. */
  route('POST', `${SKILLS}/discover`, async (helix, context) => {
    const { llm } = await readBody(context, discoverRequest)
    return llm ? discoverWithModel(helix) : discoverLocally(helix)
  })

  /** Read a skill with its versions and tournament. */
  route(
    'GET',
    SKILL,
    (helix, context): SkillDetail => ({
      ...viewEvolution(helix, nameIn(context)),
      definition: requireSkill(loadCatalog(helix), nameIn(context)),
    }),
  )

  /** Write variants of a skill. */
  route('POST', `${SKILL}/variants`, (helix, context) => mutateSkill(helix, nameIn(context)))
  for (const action of VARIANT_ACTIONS) {
    /**
     * - approve: Let a variant into the tournament.
     * - reject: Reject a variant.
     * - promote: Make a variant the skill's text.
     * - veto: Veto a variant.
     */
    changeSkill(`variants/:variant/${action}`, async (helix, skill, context) => {
      const { shownText } = await readBody(context, decisionRequest)
      DECISIONS[action](helix, skill, context.req.param('variant') ?? '', shownText)
    })
  }

  /** Go back to an earlier version of a skill. */
  changeSkill('rollback', async (helix, skill, context) =>
    rollBack(helix, skill, (await readBody(context, rollbackRequest)).version),
  )

  /** Make a skill available in every project. */
  changeSkill('global', (helix, skill) => promoteToGlobal(helix, skill))

  /** Make a skill of a candidate. */
  route('POST', `${CANDIDATE}/approve`, async (helix, context) =>
    approveCandidate(helix, nameIn(context), (await readBody(context, decisionRequest)).shownText),
  )

  /** Reject a candidate. */
  route('POST', `${CANDIDATE}/reject`, (helix, context) => {
    rejectCandidate(helix, nameIn(context))
    return { rejected: nameIn(context) }
  })

  /** List the skill sessions of an Item. */
  routes.get('/skill-sessions', (context) => {
    const item = items.of(context.get('profileId')).require(readQuery(context, sessionsQuery).item)
    const ids = new Set(attempts.of(item).flatMap(({ spec }) => spec.job.skills?.session?.id ?? []))
    const helix = scorer.helixOf(item)
    const records = helix ? [...ids].flatMap((id) => readRecord(helix, id) ?? []) : []
    return reply(context, records.map(blindView))
  })

  return routes
}
