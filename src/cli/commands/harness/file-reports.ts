import { withoutEscapes } from '../../../platform/escapes.ts'
import {
  type Diagnosis,
  type GateReport,
  type GateResult,
  placeOf,
  type Unchecked,
  type Validation,
} from '../../../protocol/ledger/files.ts'
import { sum } from '../../../protocol/numbers.ts'
import { plural, shellLine } from '../../../protocol/text.ts'
import { color, indent, oneLine, safe } from '../../output.ts'
import { ATTENTION, FAILED, PASSED } from '../../views/marks.ts'

export function describeValidation(validation: Validation): string[] {
  const { problems, problem_count, checked_paths, unchecked } = validation
  const files = plural(checked_paths.length, 'file')
  const verdict =
    problem_count > 0
      ? `${FAILED} ${plural(problem_count, 'problem')}; checked ${files}.`
      : `${PASSED} Checked ${files}.`
  return [
    ...problems.map(({ path, line, message }) => placed(path, line, message)),
    ...more(problem_count - problems.length),
    ...unchecked.map(describeUnchecked),
    checked_paths.length > 0 ? verdict : `${FAILED} Nothing was checked.`,
  ]
}

export function describeGates({ results, unchecked }: GateReport): string[] {
  return [
    ...results.flatMap(describeGate),
    ...unchecked.map(describeUnchecked),
    ...(results.length > 0 ? [] : [`${FAILED} Nothing was checked.`]),
  ]
}

function describeGate({ path, cmd, returncode, stdout, stderr }: GateResult): string[] {
  const title = `${oneLine(path)}  ${color.dim(oneLine(shellLine(cmd)))}`
  if (returncode === 0) return [`${PASSED} ${title}`]
  const output = [stdout, stderr].map((text) => safe(withoutEscapes(text)).trim()).filter(Boolean)
  return [
    `${FAILED} ${title}${returncode === null ? '' : ` (exit ${returncode})`}`,
    ...output.map((text) => indent(text, 4)),
  ]
}

export function describeDiagnosis(diagnosis: Diagnosis): string[] {
  const { breakage, breakage_counts, support_artifacts, support_counts } = diagnosis
  const scope = `${plural(diagnosis.checked_count, 'file')} of ${oneLine(diagnosis.workspace)}`
  const lines = [
    diagnosis.ok
      ? `${PASSED} No breakage in ${scope}.`
      : `${FAILED} Checked ${scope}, and found breakage: ${listCounts(breakage_counts)}`,
    ...breakage.map(({ path, task_id = '', line, message }) => `  ${placed(path ?? task_id, line, message)}`),
    ...more(sum(Object.values(breakage_counts)) - breakage.length),
  ]
  if (support_artifacts.length === 0) return lines
  const remarks = support_artifacts.flatMap(({ path, remarks }) =>
    remarks.map(({ line, message }) => color.dim(`  ${placed(path, line, message)}`)),
  )
  return [
    ...lines,
    '',
    `Support artifacts, which are not breakage: ${listCounts(support_counts)}`,
    ...remarks,
  ]
}

function placed(path: string, line: number | null, message: string): string {
  return `${placeOf(oneLine(path), line)}: ${oneLine(message, 400)}`
}

function describeUnchecked({ path, reason }: Unchecked): string {
  return `${ATTENTION} ${oneLine(path)} is unchecked. ${oneLine(reason)}`
}

function listCounts(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([kind, count]) => `${kind.replaceAll('_', ' ')} ${count}`)
    .join(', ')
}

function more(count: number): string[] {
  return count > 0 ? [`… and ${count} more.`] : []
}
