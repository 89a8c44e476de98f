import { type Call, terminalPath } from './call.ts'
import type {
  AddDraftRequest,
  AddTemplateRequest,
  ApplyDraftRequest,
  SendPromptRequest,
  UpdateDraftRequest,
  UpdateTemplateRequest,
} from './prompt-requests.ts'
import type { Draft, DraftCounts, ListedNode, RecentPrompt } from './prompts.ts'

const draftPath = (terminal: string, draft: string): string =>
  `${terminalPath(terminal)}/drafts/${encodeURIComponent(draft)}`
const templatePath = (template: string): string => `/prompt-templates/${encodeURIComponent(template)}`

/** A draft is named by its id, number or title, a template by its id, path or name, and a chip by its label or number. */
export class PromptClient {
  readonly #call: Call

  constructor(call: Call) {
    this.#call = call
  }

  draftCounts(): Promise<DraftCounts> {
    return this.#call('GET', '/draft-counts')
  }

  drafts(terminal: string): Promise<Draft[]> {
    return this.#call('GET', `${terminalPath(terminal)}/drafts`)
  }

  draft(terminal: string, draft: string): Promise<Draft> {
    return this.#call('GET', draftPath(terminal, draft))
  }

  addDraft(terminal: string, request: AddDraftRequest): Promise<Draft> {
    return this.#call('POST', `${terminalPath(terminal)}/drafts`, request)
  }

  updateDraft(terminal: string, draft: string, request: UpdateDraftRequest): Promise<Draft> {
    return this.#call('PATCH', draftPath(terminal, draft), request)
  }

  removeDraft(terminal: string, draft: string): Promise<Draft> {
    return this.#call('DELETE', draftPath(terminal, draft))
  }

  applyDraft(terminal: string, draft: string, request: ApplyDraftRequest = {}): Promise<Draft> {
    return this.#call('POST', `${draftPath(terminal, draft)}/apply`, request)
  }

  send(terminal: string, request: SendPromptRequest): Promise<RecentPrompt> {
    return this.#call('POST', `${terminalPath(terminal)}/prompt`, request)
  }

  recent(): Promise<RecentPrompt[]> {
    return this.#call('GET', '/recent-prompts')
  }

  clearRecent(): Promise<RecentPrompt[]> {
    return this.#call('DELETE', '/recent-prompts')
  }

  templates(): Promise<ListedNode[]> {
    return this.#call('GET', '/prompt-templates')
  }

  template(template: string): Promise<ListedNode> {
    return this.#call('GET', templatePath(template))
  }

  addTemplate(request: AddTemplateRequest): Promise<ListedNode> {
    return this.#call('POST', '/prompt-templates', request)
  }

  updateTemplate(template: string, request: UpdateTemplateRequest): Promise<ListedNode> {
    return this.#call('PATCH', templatePath(template), request)
  }

  /** A folder goes with all that it holds. */
  removeTemplate(template: string): Promise<ListedNode> {
    return this.#call('DELETE', templatePath(template))
  }

  pressChip(terminal: string, chip: string): Promise<{ label: string; sequence: string }> {
    return this.#call('POST', `${terminalPath(terminal)}/chips/${encodeURIComponent(chip)}`)
  }
}
