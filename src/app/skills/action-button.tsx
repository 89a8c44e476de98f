import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { toast } from 'sonner'
import { queryClient } from '../daemon/query-client.ts'
import { Button, type ButtonProps } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'

interface ActionButtonProps<Result> extends ButtonProps {
  act(): Promise<Result>
  /** Asked first. */
  question?: Parameters<typeof confirm>[0]
  /** For a result that the page does not show by itself. */
  tell?(result: Result): string
}

/** Changes a `.helix/`, and is busy until the page shows the change. */
export function ActionButton<Result>({
  act,
  question,
  tell,
  ...props
}: ActionButtonProps<Result>): ReactNode {
  const action = useMutation({
    mutationFn: act,
    onSuccess: (result) => tell && toast(tell(result), { duration: 8_000 }),
    onError: reportFailure,
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['skills'] }),
  })
  async function begin(): Promise<void> {
    if (!question || (await confirm(question))) action.mutate()
  }
  return <Button {...props} isBusy={action.isPending} onClick={begin} />
}
