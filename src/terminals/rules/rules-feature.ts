import type { Database } from '../../platform/database.ts'
import type { Feature } from '../../platform/feature.ts'
import { createRoutes, type Routes, readBody, reply } from '../../platform/http.ts'
import type { Log } from '../../platform/log.ts'
import type { Timers } from '../../platform/timers.ts'
import { tryRulesRequest } from '../../protocol/rule-requests.ts'
import type { RuleTrial } from '../../protocol/terminals.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'
import { Answers } from './answers.ts'
import { Openings } from './openings.ts'
import { OutputFeed } from './output-feed.ts'
import { PatternRules } from './pattern-rules.ts'
import { PendingSends } from './pending-sends.ts'
import { tryRule } from './rule.ts'
import { RuleStates } from './states.ts'

interface Dependencies {
  database: Database
  log: Log
  timers: Timers
  terminals: Terminals
  notifier: {
    post(notice: {
      kind: 'terminal'
      profileId: string
      title: string
      text: string
      route: string
      terminalId: string
    }): void
  }
}

/** What a CLI type has Helm type by itself: initial prompts and pattern rules. */
export function createRules(dependencies: Dependencies): Feature {
  const { database, log, terminals, notifier } = dependencies
  const states = new RuleStates(database)

  function notify(record: OwnedRecord, text: string): void {
    const { id, profileId, label, number } = terminals.view(record)
    log.warn(`Terminal ${number}: ${text}`)
    notifier.post({
      kind: 'terminal',
      profileId,
      title: label,
      text,
      route: `/terminal/${id}`,
      terminalId: id,
    })
  }

  function reportUntyped(record: OwnedRecord, what: string, reason: string): void {
    notify(record, `${what} was not typed. ${reason}`)
  }

  const shared = { ...dependencies, states, notify, reportUntyped }
  const openings = new Openings(shared)
  const pendingSends = new PendingSends(shared)
  const answers = new Answers(shared)
  const rules = new PatternRules({ ...shared, answers, pendingSends })
  const feed = new OutputFeed({ ...shared, onChange: (...change) => rules.apply(...change) })

  return {
    routes: ruleRoutes(terminals, pendingSends),
    start() {
      for (const part of [openings, answers, pendingSends, rules, feed]) part.start()
      terminals.removed.on(({ id }) => states.remove(id))
    },
  }
}

function ruleRoutes(terminals: Terminals, pendingSends: PendingSends): Routes {
  const routes = createRoutes()

  /** Cancel what a rule is waiting to send. */
  routes.delete('/terminals/:id/pending-send', (context) => {
    const record = terminals.require(context.get('profileId'), context.req.param('id'))
    return reply(context, terminals.view(pendingSends.cancel(record)))
  })

  /** Try pattern rules on some text. */
  routes.post('/terminal-rules/try', async (context) => {
    const { patterns, text } = await readBody(context, tryRulesRequest)
    const trials: RuleTrial[] = []
    for (const rule of patterns) trials.push(await tryRule(rule, text))
    return reply(context, trials)
  })
  return routes
}
