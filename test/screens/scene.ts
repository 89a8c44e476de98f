import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ledgerOf } from '../support/ledger.ts'
import { ROOT, write } from '../support/sandbox.ts'
import { startHelmWithGitHub } from '../support/setup.ts'
import { CART_FIX, CART_SUMMARY, CART_TASK, SHOP } from './shop.ts'

const GREEN = ['lint', 'unit', 'e2e'].map((name) => ({ name, workflow: 'CI', state: 'success' }))
const triage = (verdict, intent, more) => ({
  verdict,
  intent,
  clarifyingQuestions: [],
  securityNote: null,
  ...more,
})

const says = (text) => [{ type: 'assistant', message: { content: [{ type: 'text', text }] } }]
let calls = 0
function uses(name, input, content) {
  const id = `call-${++calls}`
  const call = { type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input }] } }
  const result = { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content }] } }
  return content === undefined ? [call] : [call, result]
}

/** Has the scripted agent print these events, write these files and report this summary. */
function script(helm, { events = [], files = {}, summary = 'Done.', ending = 'commit' }, number = 'default') {
  const folder = helm.box.path('scripts', crypto.randomUUID())
  write(
    join(folder, 'stream'),
    events
      .flat()
      .map((event) => `${JSON.stringify(event)}\n`)
      .join(''),
  )
  write(join(folder, 'report'), JSON.stringify({ summary }))
  for (const [name, text] of Object.entries(files)) write(join(folder, 'files', name), text)
  helm.agent(
    `cat ${folder}/stream; cp -R ${folder}/files/. . 2>/dev/null; cp ${folder}/report "$HELM_RESULT_FILE"; ${ending}`,
    number,
  )
}

/** A Helm in the middle of a working day, with an Item in every state. */
export async function startScene() {
  const { helm, github } = await startHelmWithGitHub({
    files: SHOP,
    providers: [{ type: 'github', projects: { app: 'acme/app' } }],
    solver: { concurrency: 4, repairAttempts: 0, displayName: { enabled: false } },
    project: { verify: ['npm run --silent lint', 'npm test --silent'], autoRepair: [], color: '#5b8def' },
  })
  await helm.post('/projects', {
    repoPath: helm.box.repository('billing'),
    color: '#e0a030',
    verify: ['true'],
  })
  await helm.post('/profiles', { name: 'Open source' })
  await helm.poll()
  const items = {
    ...(await addFinishedWork(helm, github)),
    ...(await addOpenWork(helm)),
    ...(await addInbox(helm, github)),
  }
  return { helm, github, items, ...(await addCommands(helm)) }
}

async function addCommands(helm) {
  const billing = ledgerOf(helm, helm.box.path('billing'))
  const task = await billing.finished({
    policy: 'risky_edit',
    task_name: 'Rename the invoice fields',
    command: ['node', 'scripts/rename-fields.mjs', '--from', 'vat_no', '--to', 'vat_number'],
    compensating_action: 'Ask accounting to import the old export again.',
    files: { 'docs/invoices.md': '', 'src/invoice.ts': '' },
  })
  await billing.record(task, { completion_evidence: ['direct:Read the new invoice'] })
  await billing.failures(task)
  await helm.post(`/ledger/tasks/${task.task_id}/capture`, {
    layers: ['daily_memory'],
    note: 'memory/today.md',
  })
  await helm.post(`/ledger/tasks/${task.task_id}/crystallize`, {
    subject: 'Invoice fields',
    lesson: 'Exports name it vat_number.',
  })
  await billing.remember('promote', 'Invoice fields', { scope: 'team' })
  await helm.post('/ledger/runs', {
    folder: billing.folder,
    task_id: 'invoices',
    user_message: 'Import the old invoices',
  })
  await helm.post('/ledger/runs/invoices/checkpoints', {
    phase: 'fetch',
    processed_items: ['January'],
    pending_items: ['February'],
  })
  await helm.post('/ledger/specialists', {
    folder: helm.repo,
    agent_id: 'reviewer',
    role: 'Reads diffs',
    allowed_tools: ['read', 'grep'],
  })
  const { approval } = await billing.begin({
    policy: 'service_ops',
    task_name: 'Reset the staging database',
    command: ['sh', '-c', 'dropdb billing_staging && createdb billing_staging'],
  })
  return { task, approval }
}

async function addFinishedWork(helm, github) {
  const solve = (title, work, fields) => {
    script(helm, work)
    return helm.solve({ title, prompt: `${title}.`, ...fields })
  }
  const deployed = await solve('Show delivery dates on the product page', {
    files: { 'src/catalog/delivery.ts': 'export const DAYS = 3\n' },
    summary:
      'The product page now shows the earliest delivery date, from the stock at the nearest warehouse.',
  })
  github.setChecks(deployed.verification.commit, GREEN)
  const sha = github.mergePull(github.pulls[0])
  for (const environment of ['staging', 'production'])
    github.addDeployment({ sha, environment, url: `https://${environment}.example.com` })

  const approved = await solve('Debounce the search box', {
    files: { 'src/search/debounce.ts': 'export const WAIT_MS = 150\n' },
  })
  github.setChecks(approved.verification.commit, GREEN)
  github.addReview(github.pulls[1], { author: 'reviewer', canPush: true, state: 'APPROVED' })
  const red = await solve('Upgrade the payment SDK to version 5', {
    files: { 'src/pay/sdk.ts': 'export const VERSION = 5\n' },
  })
  github.setChecks(red.verification.commit, [
    ...GREEN.slice(0, 2),
    { name: 'e2e', workflow: 'CI', state: 'failure', log: 'timeout' },
  ])
  const failing = await solve('Round VAT for each line', {
    files: { 'src/tax/rounding.ts': 'export {}\n' },
    summary: 'VAT is now rounded for each line. All tests pass.',
  })

  const events = [
    says('I will start with what happens to the session at sign-in.'),
    uses('Grep', { pattern: 'cartId' }, 'src/auth/sign-in.ts:9\nsrc/auth/sessions.ts:21'),
    uses('Read', { file_path: 'src/auth/sign-in.ts' }, SHOP['src/auth/sign-in.ts']),
    uses('Read', { file_path: 'src/cart/cart.ts' }, SHOP['src/cart/cart.ts']),
    says(
      "`signIn` destroys the guest's session **before** anything reads its cart. I will merge the two carts first.",
    ),
    uses('Write', { file_path: 'src/cart/merge.ts' }, 'Written.'),
    uses('Edit', { file_path: 'src/auth/sign-in.ts' }, 'Edited.'),
    uses('Write', { file_path: 'src/cart/merge.test.ts' }, 'Written.'),
    uses('Bash', { command: 'npm test' }, 'Tests  87 passed (87)'),
    says('The guest cart now survives signing in.'),
  ]
  const review = await solve(
    'Keep the cart when a guest signs in',
    { events, files: CART_FIX, summary: CART_SUMMARY },
    { prompt: CART_TASK },
  )
  github.setChecks(review.verification.commit, GREEN)
  await beginReview(helm, review)
  await helm.poll()
  return { deployed, approved, red, failing, review }
}

async function beginReview(helm, { id }) {
  const { files } = await helm.get(`/items/${id}/diff`)
  const { path, fingerprint } = files.find((file) => file.path.endsWith('.test.ts'))
  await helm.call('PUT', `/items/${id}/review/viewed`, { path, fingerprint })
  await helm.post(`/items/${id}/review/comments`, {
    path: 'src/auth/sign-in.ts',
    startLine: 10,
    line: 11,
    body: "Delete the guest's cart once it is merged, or `carts` keeps a row for every sign-in.",
  })
}

async function addOpenWork(helm) {
  const variants = [{ solverModel: 'sonnet' }, { solverModel: 'opus' }, { solverModel: 'haiku' }]
  const siblings = await helm.add({
    title: 'Speed up the order export',
    prompt: 'Exporting a year of orders takes four minutes.',
    variants,
  })
  const ways = [
    ['src/export/stream.ts', 14, 'Streams the rows from a cursor in place of loading them all.'],
    [
      'src/export/batches.ts',
      46,
      'Loads the lines of 500 orders in one query, and writes each batch as it comes.',
    ],
    ['src/tax/rounding.ts', 9, 'Skips the VAT calculation for old orders.'],
  ]
  for (const [index, [path, lines, summary]] of ways.entries()) {
    const text = Array.from({ length: lines }, (_, line) => `export const column${line} = ${line}\n`).join('')
    script(helm, { files: { [path]: text }, summary }, siblings[index].number)
  }
  await Promise.all(siblings.map(async (item) => helm.settled(await helm.act(item, 'start'))))

  const events = [
    says('The retry has no jitter, so every worker comes back at the same moment.'),
    uses('Read', { file_path: 'src/webhooks/retry.ts' }, 'export {}'),
    uses('Edit', { file_path: 'src/webhooks/retry.ts' }, 'Edited.'),
    uses('Bash', { command: 'npm test -- webhooks' }),
  ]
  script(helm, { events, ending: 'gate working' })
  const running = await helm.add({
    title: 'Retry failed webhooks with back-off',
    projectSlug: 'billing',
    prompt: 'Up to five times.',
    run: 'now',
  })
  await helm.gate('working').reached()
  const queued = await helm.add({
    title: 'Add the VAT number to invoices',
    projectSlug: 'billing',
    prompt: 'For business customers.',
    run: 'queue',
  })
  return { siblings, running, queued }
}

async function addInbox(helm, github) {
  const triaged = (item) => helm.waitFor(item, ({ assessment }) => assessment)
  helm.pass('assess', triage('clear', 'Make the order export include rows again.'))
  const email = await triaged(
    await helm.ingest({
      title: 'Order export has been empty since Monday',
      body: undefined,
      emlBase64: readFileSync(join(ROOT, 'test/mail/export.eml'), 'base64'),
    }),
  )

  const clarifyingQuestions = [
    'Should two codes ever apply to one order?',
    'Does it happen with percentage codes too?',
  ]
  helm.pass(
    'assess',
    triage('needs_clarification', 'Stop a discount code from being applied twice.', { clarifyingQuestions }),
  )
  const body =
    'Entering `WINTER10`, going back and entering it again takes off **20 €** in place of 10 €.\n\n- Seen in Safari and Firefox\n- Only with fixed-amount codes, as far as we know'
  const issue = github.addIssue({
    title: 'A discount code can be applied twice',
    body,
    labels: ['bug', 'helm'],
  })
  github.addIssueComment(issue, { author: 'support', body: 'Three customers did this over the weekend.' })
  await helm.poll()
  return {
    email,
    inbox: await triaged(
      await helm.get(`/items/by-source/${encodeURIComponent(`acme/app#${issue.number}`)}`),
    ),
  }
}
