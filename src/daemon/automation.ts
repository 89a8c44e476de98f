import { createExec } from '../fleet/exec/feature.ts'
import { createShells } from '../fleet/shells/feature.ts'
import { createImports } from '../import/import-feature.ts'
import { createInsights } from '../learning/insights/insights-feature.ts'
import { createSkills } from '../learning/skills/skills-feature.ts'
import { createNotify } from '../notify/notify-feature.ts'
import type { Feature } from '../platform/feature.ts'
import { createSchedules, type ScheduledReports } from '../schedules/schedules-feature.ts'
import { createDesk } from '../terminals/desk/desk-feature.ts'
import { DraftStore } from '../terminals/prompts/draft-store.ts'
import { createPrompts } from '../terminals/prompts/prompts-feature.ts'
import { createRules } from '../terminals/rules/rules-feature.ts'
import { createVoice } from '../terminals/voice/voice-feature.ts'
import type { CoreServices } from './core-services.ts'
import { createItemDecisions } from './telegram-decisions.ts'

export interface Automation {
  automation: Feature[]
  scheduledReports: ScheduledReports
}

/** What works with no hand on the keyboard. */
export function createAutomation(core: CoreServices): Automation {
  const desk = createDesk(core)
  const prompts = createPrompts({ ...core, desk })
  const voice = createVoice(core)
  const notify = createNotify({ ...core, drafts: new DraftStore(core), decisions: createItemDecisions(core) })
  const rules = createRules({ ...core, notifier: notify.notifier })
  const schedules = createSchedules({ ...core, notifier: notify.notifier })

  const automation = [
    rules,
    desk,
    prompts,
    voice,
    notify,
    schedules,
    createExec(core),
    createImports(core),
    createInsights(core),
    createSkills(core),
    createShells(core),
  ]
  return { automation, scheduledReports: schedules.reports }
}
