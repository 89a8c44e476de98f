import { useMutation } from '@tanstack/react-query'
import type { ReactNode, Ref } from 'react'
import { client } from '../daemon/client.ts'
import { clearDraft, useDraft } from '../state/drafts.ts'
import { itemPath, navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { onSubmitKey } from '../ui/submit-key.ts'
import { TextArea } from '../ui/text-input.tsx'
import { Tooltip } from '../ui/tooltip.tsx'

const DRAFT_KEY = 'first-task'

interface FirstTaskProps {
  projectSlug: string | undefined
  /** Why it can't start yet. It can be written meanwhile. */
  obstacle: string | null
  /** What happens at Start. */
  outlook: string
  ref: Ref<HTMLTextAreaElement>
}

export function FirstTask({ projectSlug, obstacle, outlook, ref }: FirstTaskProps): ReactNode {
  const [prompt = '', setPrompt] = useDraft<string>(DRAFT_KEY)
  const start = useMutation({
    mutationFn: (text: string) =>
      client.createItems({ kind: 'solve', projectSlug, prompt: text, run: 'now' }),
    onSuccess([item], text) {
      clearDraft(DRAFT_KEY, text)
      if (item) navigate(itemPath(item.id))
    },
  })
  const canStart = obstacle === null && prompt.trim() !== ''
  const submit = (): unknown => canStart && !start.isPending && start.mutate(prompt)

  return (
    <div className="flex flex-col gap-2.5">
      <TextArea
        ref={ref}
        aria-label="Task"
        placeholder="What should the agent do? Something small makes a good start."
        value={prompt}
        onChange={(event) => setPrompt(event.target.value)}
        onKeyDown={onSubmitKey(submit)}
        className="max-h-64 min-h-20"
      />
      <Failure error={start.error} />
      <div className="flex items-center justify-between gap-4">
        <p className="text-muted">{obstacle ?? outlook}</p>
        <Tooltip label="Start now" keys="mod+enter">
          <Button variant="primary" disabled={!canStart} isBusy={start.isPending} onClick={submit}>
            Start
          </Button>
        </Tooltip>
      </div>
    </div>
  )
}
