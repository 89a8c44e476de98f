import { formatMoney, type Mercury, type StripeBalance } from '../../fleet/probes/money.ts'
import { bold, dim, type Line } from '../drawing/line.ts'
import { table } from '../drawing/table.ts'
import type { Overlays } from '../overlays.ts'
import type { Pane } from '../pane.ts'
import { report } from './report.ts'

export function moneyPane({ stripe, mercury }: Overlays): Pane {
  return report({
    title: 'Money',
    readings: [stripe, mercury],
    isShared: true,
    lines: (width) => [
      bold('Stripe'),
      ...stripe.lines((balances) => stripeTable(balances, width)),
      '',
      bold('Mercury'),
      ...mercury.lines((accounts) => mercuryTable(accounts, width)),
    ],
  })
}

function stripeTable(balances: StripeBalance[], width: number): Line[] {
  const rows = balances.map(({ currency, available, pending, total }) => [
    formatMoney(available, currency),
    formatMoney(pending, currency),
    bold(formatMoney(total, currency)),
  ])
  return table(['>AVAILABLE', '>PENDING', '>TOTAL'], rows, width)
}

function mercuryTable({ accounts, totals }: Mercury, width: number): Line[] {
  if (accounts.length === 0) return [dim('No accounts.')]
  const amountsOf = ({ current, available, currency }: Mercury['totals'][number]): string[] =>
    [current, available].map((amount) => formatMoney(amount, currency))
  const rows = [
    ...accounts.map((account) => [account.name, dim(account.kind), ...amountsOf(account)]),
    ...totals.map((total) => ['Total', '', ...amountsOf(total)].map(bold)),
  ]
  return table(['ACCOUNT', 'KIND', '>CURRENT', '>AVAILABLE'], rows, width)
}
