import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect, useRef } from 'react'
import { codeOf, messageOf } from '../../protocol/errors.ts'
import { Button } from '../ui/button.tsx'
import { Callout, Failure } from '../ui/callout.tsx'
import { reportFailure } from '../ui/report-failure.ts'

interface Sending<Subject> {
  send(subject: Subject): void
  /** What is being sent. */
  pending: Subject | undefined
  /** Why it was not sent, with a way on where only caution stopped it. */
  problem: ReactNode
}

/** Sends one thing at a time from a dialog. A failure that comes after the dialog has closed is told all the same. */
export function useSending<Subject>(
  deliver: (subject: Subject, force: boolean) => Promise<unknown>,
  onSent: () => void,
): Sending<Subject> {
  const isOnScreen = useRef(false)
  useEffect(() => {
    isOnScreen.current = true
    return () => {
      isOnScreen.current = false
    }
  }, [])
  const { mutate, isPending, variables, error } = useMutation({
    mutationFn: ({ subject, force }: { subject: Subject; force: boolean }) => deliver(subject, force),
    onError: (failure) => isOnScreen.current || reportFailure(failure),
  })

  function send(subject: Subject, force = false): void {
    if (!isPending) mutate({ subject, force }, { onSuccess: onSent })
  }
  const problem =
    variables && codeOf(error) === 'blocked' ? (
      <div role="alert">
        <Callout
          tone="amber"
          text={messageOf(error)}
          action={
            <Button data-stop onClick={() => send(variables.subject, true)}>
              Send anyway
            </Button>
          }
        />
      </div>
    ) : (
      <Failure error={error} />
    )
  return { send: (subject) => send(subject), pending: isPending ? variables.subject : undefined, problem }
}
