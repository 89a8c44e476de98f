import * as z from 'zod'
import { SECOND } from '../../platform/clock.ts'
import { findProgram } from '../../platform/environment.ts'
import { runProcess } from '../../platform/process.ts'
import { type Credential, revealCredential } from './credentials.ts'
import { outputOf, readReply } from './replies.ts'

/** In major units, and only ever of one currency. */
export interface Balance {
  currency: string
  available: number
}

export interface StripeBalance extends Balance {
  pending: number
  total: number
}

export interface MercuryBalance extends Balance {
  current: number
}

export interface Mercury {
  accounts: (MercuryBalance & { id: string; name: string; kind: string })[]
  /** One for each currency. */
  totals: MercuryBalance[]
}

interface Source {
  program: string
  subject: string
  credential: Credential
}

const STRIPE: Source = { program: 'stripe-pp-cli', subject: 'balance', credential: 'STRIPE_SECRET_KEY' }
const MERCURY: Source = { program: 'mercury-pp-cli', subject: 'accounts', credential: 'MERCURY_BEARER_AUTH' }

const TIME_LIMIT = 30 * SECOND

// Stripe's own lists, which differ from ISO 4217: it still counts ISK and UGX in hundredths.
const ZERO_DECIMAL = 'BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF'.split(' ')
const THREE_DECIMAL = 'BHD JOD KWD OMR TND'.split(' ')

const currencyCode = z.string().trim().toUpperCase()
const stripeAmounts = z.array(z.object({ amount: z.int(), currency: currencyCode }))
const stripeReply = z.object({ available: stripeAmounts, pending: stripeAmounts })

const mercuryReply = z.object({
  accounts: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      kind: z.string().nullish(),
      currentBalance: z.number(),
      availableBalance: z.number(),
      currency: currencyCode.nullish(),
    }),
  ),
})

/** One balance for each currency. */
export async function fetchStripe(signal: AbortSignal): Promise<StripeBalance[]> {
  const reply = await ask(STRIPE, stripeReply, signal)
  const currencies = currenciesOf([...reply.available, ...reply.pending])
  return (currencies.length > 0 ? currencies : ['USD']).map((currency) => {
    const inMajorUnits = (amounts: typeof reply.available): number =>
      sumIn(currency, amounts, ({ amount }) => amount) / 10 ** decimalsOf(currency)
    return {
      currency,
      available: inMajorUnits(reply.available),
      pending: inMajorUnits(reply.pending),
      total: inMajorUnits([...reply.available, ...reply.pending]),
    }
  })
}

export async function fetchMercury(signal: AbortSignal): Promise<Mercury> {
  const reply = await ask(MERCURY, mercuryReply, signal)
  const accounts = reply.accounts.map((account) => ({
    id: account.id,
    name: account.name,
    kind: account.kind ?? '',
    currency: account.currency || 'USD',
    current: account.currentBalance,
    available: account.availableBalance,
  }))
  const totals = currenciesOf(accounts).map((currency) => ({
    currency,
    current: sumIn(currency, accounts, ({ current }) => current),
    available: sumIn(currency, accounts, ({ available }) => available),
  }))
  return { accounts, totals }
}

/** `1,234.50 USD` */
export function formatMoney(amount: number, currency: string): string {
  const decimals = decimalsOf(currency)
  // Adding zero turns the -0 of a sum that was rounded into 0.
  const rounded = Number(amount.toFixed(decimals)) + 0
  return `${rounded.toLocaleString('en-US', { minimumFractionDigits: decimals })} ${currency}`
}

async function ask<Schema extends z.ZodType>(
  { program, subject, credential }: Source,
  schema: Schema,
  signal: AbortSignal,
): Promise<z.output<Schema>> {
  if (!findProgram(program)) throw new Error(`${program} is not on PATH. Install it to see these balances.`)
  const args = [subject, '--json', '--no-input', '--no-color']
  const env = revealCredential(credential)
  const result = await runProcess(program, args, { env, signal, timeoutMs: TIME_LIMIT })
  return readReply(program, schema, outputOf(program, result))
}

function decimalsOf(currency: string): number {
  if (ZERO_DECIMAL.includes(currency)) return 0
  return THREE_DECIMAL.includes(currency) ? 3 : 2
}

function currenciesOf(entries: { currency: string }[]): string[] {
  return [...new Set(entries.map(({ currency }) => currency))]
}

function sumIn<Entry extends { currency: string }>(
  currency: string,
  entries: Entry[],
  amountOf: (entry: Entry) => number,
): number {
  return entries.reduce((sum, entry) => (entry.currency === currency ? sum + amountOf(entry) : sum), 0)
}
