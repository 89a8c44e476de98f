import type { Vultr, VultrAction, VultrInstance } from '../../fleet/probes/vultr.ts'
import { plural } from '../../protocol/text.ts'
import { bold, dim, green, type Line, type Size, wrap, yellow } from '../drawing/line.ts'
import { Cursor } from '../input/cursor.ts'
import type { Input } from '../input/keys.ts'
import type { Binding, Pane, Prompt, Stage } from '../pane.ts'
import { progressOf, type Reading } from '../reading.ts'
import { refreshKey } from './report.ts'
import { describeCost, describePower } from './wording.ts'

interface Offer {
  key: string
  action: VultrAction
  verb: string
  warning: string
}

const OFFERS: Offer[] = [
  { key: 'R', action: 'reboot', verb: 'Reboot', warning: 'It is down until it has started again.' },
  { key: 'H', action: 'halt', verb: 'Halt', warning: 'It stays off until it is started.' },
  { key: 'S', action: 'start', verb: 'Start', warning: '' },
  { key: 'N', action: 'snapshot', verb: 'Snapshot', warning: 'Vultr bills for snapshots.' },
]

const HEADINGS = ['LABEL', 'REGION', 'PLAN', '>MONTHLY', 'STATUS', 'POWER', 'IP']

export class VultrPane implements Pane {
  readonly title = 'Vultr'
  readonly #stage: Stage
  readonly #vultr: Vultr
  readonly #instances: Reading<VultrInstance[]>
  readonly #cursor: Cursor<VultrInstance>
  #question: { offer: Offer; instance: VultrInstance } | null = null

  constructor(stage: Stage, vultr: Vultr, instances: Reading<VultrInstance[]>) {
    this.#stage = stage
    this.#vultr = vultr
    this.#instances = instances.isLoading ? instances : instances.refresh()
    this.#cursor = new Cursor(
      () => instances.value ?? [],
      ({ id }) => id,
    )
  }

  keys(): Binding[] {
    if (this.#question) {
      return [
        { keys: ['y'], help: 'Do it', hint: 'yes', run: () => this.#act() },
        { keys: ['n', 'Esc'], help: 'Leave it', hint: 'no', run: this.#dismiss },
      ]
    }
    const offers = OFFERS.flatMap((offer) =>
      this.#cursor.bind(
        { keys: [offer.key], help: `${offer.verb}, after asking`, hint: offer.action },
        (instance) => {
          this.#question = { offer, instance }
        },
      ),
    )
    return [refreshKey(() => this.#instances.refresh()), ...offers, ...this.#cursor.keys()]
  }

  /** Any key but `y` is a no. */
  typing(): ((input: Input) => void) | null {
    return this.#question && this.#dismiss
  }

  status(): Line {
    const instances = this.#instances.value
    if (!instances || this.#instances.isLoading) return progressOf([this.#instances]) ?? ''
    const monthlyCost = instances.reduce((sum, instance) => sum + (instance.monthlyCost ?? 0), 0)
    const bound = instances.some((instance) => instance.monthlyCost === null) ? 'at least ' : ''
    return dim(`${plural(instances.length, 'instance')} · ${bound}${describeCost({ monthlyCost })} a month`)
  }

  body(size: Size): Line[] {
    if (this.#cursor.chosen) return this.#cursor.table(size, HEADINGS, cellsOf)
    return this.#instances.lines(() => [dim('No instances.')]).flatMap((line) => wrap(line, size.width))
  }

  prompt(width: number): Prompt | null {
    if (!this.#question) return null
    const { offer, instance } = this.#question
    const question = [bold(`${offer.verb} ${instance.label} (${instance.ip})? `), offer.warning]
    return { color: 'red', lines: wrap(question, width).slice(0, 2) }
  }

  readonly #dismiss = (): void => {
    this.#question = null
  }

  async #act(): Promise<void> {
    if (!this.#question) return
    const { offer, instance } = this.#question
    this.#dismiss()
    this.#stage.notify(dim(`Asking Vultr to ${offer.action} ${instance.label}…`))
    // Leaving the pane does not call it off, since it could not be taken back.
    await this.#vultr.act(offer.action, instance, new AbortController().signal)
    this.#stage.notify(green(`Vultr has accepted the request to ${offer.action} ${instance.label}.`))
    this.#instances.refresh()
  }
}

function cellsOf(instance: VultrInstance): Line[] {
  const { label, region, plan, status, ip } = instance
  const shownStatus = status === 'active' ? status : yellow(status)
  return [label, region, plan, describeCost(instance), shownStatus, describePower(instance), ip]
}
