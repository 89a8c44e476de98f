import type { Call } from '../call.ts'
import type { WriteValidation } from './evidence.ts'
import type { FilesRequest } from './file-requests.ts'

export type ArtifactType = 'note' | 'base' | 'canvas'

export interface Problem {
  /** Relative to the workspace, as every path here is. */
  path: string
  line: number | null
  rule: string
  message: string
}

export interface Unchecked {
  path: string
  reason: string
}

export interface Validation extends WriteValidation {
  validator: string
  /** Null when nothing was checked. */
  artifact_type: ArtifactType | 'mixed' | null
  /** What was looked at. Anything else may still be wrong. */
  boundary: string[]
  /** The first of `problem_count`. */
  problems: Problem[]
  problem_count: number
  unchecked: Unchecked[]
}

export interface GateResult {
  path: string
  cmd: string[]
  /** Null when the command was ended; `stderr` then says why. */
  returncode: number | null
  stdout: string
  stderr: string
}

export interface GateReport extends WriteValidation {
  validator: string
  results: GateResult[]
  unchecked: Unchecked[]
}

export type BreakageKind = 'invalid_file' | 'unresolved_link' | 'missing_hub_edge' | 'no_durable_trace'
export type SupportKind = 'projection' | 'capture' | 'audit' | 'alias' | 'redirect' | 'template'

export interface Breakage {
  kind: BreakageKind
  /** Null for a task. */
  path: string | null
  line: number | null
  message: string
  task_id?: string
}

export interface SupportArtifact {
  path: string
  kind: SupportKind
  /** What would be breakage in an ordinary note. */
  remarks: Breakage[]
}

/** The lists hold the first entries, and the counts are of all. */
export interface Diagnosis {
  ok: boolean
  workspace: string
  checked_count: number
  breakage: Breakage[]
  breakage_counts: Partial<Record<BreakageKind, number>>
  support_artifacts: SupportArtifact[]
  support_counts: Partial<Record<SupportKind, number>>
}

export function placeOf(path: string, line: number | null): string {
  return line === null ? path : `${path}:${line}`
}

export function validateFiles(call: Call, request: FilesRequest): Promise<Validation> {
  return call('POST', '/files/validate', request)
}

export function gateFiles(call: Call, request: FilesRequest): Promise<GateReport> {
  return call('POST', '/files/gate', request)
}

export function diagnoseNotes(call: Call, workspace: string): Promise<Diagnosis> {
  return call('POST', '/files/diagnose', { workspace })
}
