import { randomUUID } from 'node:crypto'
import { fromNow, MINUTE, now } from '../platform/clock.ts'
import type { Database } from '../platform/database.ts'
import { RateLimited } from '../platform/failures.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import type { Outbox } from '../platform/outbox.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { messageOf } from '../protocol/errors.ts'
import { CHANNEL_NAMES, type ChannelName, type ChannelTrial } from '../protocol/notifications.ts'
import { revealControls, singleSpaced, truncate } from '../protocol/text.ts'
import type { Channel } from './channel.ts'
import type { Failures } from './failures.ts'
import type { Delivery, Notice } from './notice.ts'

const MAX_TITLE_LENGTH = 200
const MAX_TEXT_LENGTH = 1_000
/** A shorter rate limit is no failure. Helm's own are shorter. */
const LONGEST_UNREMARKED_WAIT = 2 * MINUTE

interface Posted {
  id: string
  createdAt: string
  channel: ChannelName
  notice: Notice
}

interface Dependencies {
  database: Database
  outbox: Outbox
  profiles: Profiles
  channels: Record<ChannelName, Channel>
  failures: Failures
  /** Gives the notice as it is true now, or null. */
  revise(notice: Notice): Promise<Notice | null>
}

/** Takes each notice to every channel that is on. One that fails holds up no other. */
export class Notifier {
  readonly #dependencies: Dependencies
  readonly #enqueue: (posted: Posted) => void
  /** One at a time for each channel, so that notices keep their order and a rate limit is heard by the next. */
  readonly #turns = new KeyedMutex()
  readonly #vetoes: ((notice: Notice) => boolean)[] = []

  constructor(dependencies: Dependencies) {
    const { outbox, failures } = dependencies
    this.#dependencies = dependencies
    this.#enqueue = outbox.register<Posted>('notice', {
      deliver: (posted) => this.#turns.run(posted.channel, () => this.#deliver(posted)),
      failed({ channel }, error, retryAt) {
        if (error instanceof RateLimited && error.until < fromNow(LONGEST_UNREMARKED_WAIT)) return
        failures.note(
          channel,
          `${messageOf(error)} ${retryAt ? 'Helm tries again.' : 'A notice was not delivered.'}`,
        )
      },
    })
  }

  /** Joins the caller's transaction. */
  post(notice: Notice, only: readonly ChannelName[] = CHANNEL_NAMES): void {
    const { database, channels } = this.#dependencies
    const stamp = { id: randomUUID(), createdAt: now() }
    database.transaction(() => {
      for (const channel of only) if (channels[channel].isOn()) this.#enqueue({ ...stamp, channel, notice })
    })
  }

  /** For a feature that can tell when a notice is no longer wanted. It is asked before each try. */
  dropIf(isUnwanted: (notice: Notice) => boolean): void {
    this.#vetoes.push(isUnwanted)
  }

  /** Goes past the outbox, since a person waits for the outcome. */
  async test(name: ChannelName, profileId: string): Promise<ChannelTrial> {
    const { channels, failures } = this.#dependencies
    const { state, detail } = channels[name].status()
    if (state === 'off') return { name, problem: detail }
    const notice: Notice = {
      kind: 'test',
      profileId,
      title: 'A test from Helm',
      text: 'Notices reach you here.',
      route: '/settings/notifications',
    }
    try {
      await channels[name].send(this.#prepare({ id: randomUUID(), createdAt: now(), channel: name, notice }))
      failures.clear(name)
      return { name, problem: null }
    } catch (error) {
      if (state === 'on' && !(error instanceof RateLimited)) failures.note(name, messageOf(error))
      return { name, problem: messageOf(error) }
    }
  }

  async #deliver(posted: Posted): Promise<void> {
    const { channels, failures, revise } = this.#dependencies
    const channel = channels[posted.channel]
    const notice = await revise(posted.notice)
    if (!notice || !channel.isOn() || this.#vetoes.some((isUnwanted) => isUnwanted(notice))) return
    if (await channel.send(this.#prepare({ ...posted, notice }))) failures.clear(posted.channel)
  }

  #prepare({ id, createdAt, notice }: Posted): Delivery {
    const { profiles } = this.#dependencies
    const { kind, profileId, route } = notice
    const name = profiles.find(profileId)?.name ?? profileId
    const title = profileId === profiles.active.id ? notice.title : `[${name}] ${notice.title}`
    return {
      id,
      kind,
      createdAt,
      profile: { id: profileId, name },
      title: revealControls(truncate(singleSpaced(title), MAX_TITLE_LENGTH)),
      text: revealControls(truncate(notice.text.replaceAll('\r\n', '\n'), MAX_TEXT_LENGTH)),
      route,
      itemId: notice.itemId ?? null,
      approvalId: notice.approvalId ?? null,
      terminalId: notice.terminalId ?? null,
      scheduledRunId: notice.scheduledRunId ?? null,
      stop: notice.stop,
      agentState: notice.agentState,
      isListed: notice.callIds !== undefined,
    }
  }
}
