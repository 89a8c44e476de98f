import { checkpointTables } from '../evidence/checkpoints/tables.ts'
import { editTables } from '../evidence/files/tables.ts'
import { memoryTables } from '../evidence/memory/tables.ts'
import { evidenceTables, finalizationTables } from '../evidence/tables.ts'
import { execTables } from '../fleet/exec/tables.ts'
import { itemSearch } from '../items/search.ts'
import {
  itemLinks,
  itemSolvers,
  itemSources,
  itemTables,
  runContextRevisions,
  trackerLinkFields,
} from '../items/tables.ts'
import { knowledgeTables } from '../knowledge/tables.ts'
import { insightTables } from '../learning/tables.ts'
import { notifyTables } from '../notify/tables.ts'
import { type Migration, platformTables } from '../platform/migrations.ts'
import { reviewTables } from '../review/tables.ts'
import { scheduleTables } from '../schedules/tables.ts'
import { deskTables } from '../terminals/desk/tables.ts'
import { promptTables } from '../terminals/prompts/tables.ts'
import { ruleTables } from '../terminals/rules/tables.ts'
import { terminalTables } from '../terminals/tables.ts'
import { accessTables } from './access/tables.ts'

/** In the order in which they are applied. Only ever append. */
export const MIGRATIONS: readonly Migration[] = [
  platformTables,
  itemTables,
  evidenceTables,
  accessTables,
  itemSources,
  itemSearch,
  runContextRevisions,
  reviewTables,
  trackerLinkFields,
  terminalTables,
  checkpointTables,
  editTables,
  finalizationTables,
  itemLinks,
  scheduleTables,
  notifyTables,
  ruleTables,
  promptTables,
  deskTables,
  insightTables,
  knowledgeTables,
  itemSolvers,
  execTables,
  memoryTables,
]
