import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { installRecorder, message, openRecorder } from '../support/prompts.ts'
import { write } from '../support/sandbox.ts'
import { run, startHelmForTerminals, textOf, waitForTerminal, waitForText } from '../support/terminals.ts'

const CODE = 'Fix this:\n  <A style={{a: 1}} on={Enter} />\nnaïve 日本語'

async function start() {
  const helm = await startHelmForTerminals({
    prepare: installRecorder,
    terminals: { closeGraceSeconds: 600 },
  })
  const term = async (...args) => {
    const { code, stdout, stderr } = await helm.cli('term', ...args)
    expect(code, stderr).toBe(0)
    return stdout + stderr
  }
  const refused = async (...args) => {
    const { code, stderr } = await helm.cli('term', ...args)
    expect(code).not.toBe(0)
    return stderr
  }
  return { helm, term, refused }
}

const draftsOf = async (helm, { id }) => (await helm.get(`/terminals/${id}/drafts`)).map(({ text }) => text)

test('a draft outlasts the daemon, arrives as one message, once, and goes only when it has been sent', async () => {
  const { helm, term, refused } = await start()
  const agent = await openRecorder(helm, { name: 'agent' })
  const savedOnWindows = Buffer.from(`\uFEFF${CODE.replaceAll('\n', '\r\n')}\r\n`, 'utf16le')
  const file = write(helm.box.path('draft.txt'), savedOnWindows)
  expect(await term('drafts', 'add', 'agent', '--file', file)).toContain('draft 1, "Fix this:"')
  await helm.post('/terminals/agent/drafts', { text: 'later' })
  await term('drafts', 'edit', 'agent', '2', 'Then', 'commit', '--title', 'Next')
  await helm.restart()
  expect(await term('drafts')).toMatch(/agent +1 +Fix this:.*\n.*agent +2 +Next +Then commit/)

  await Promise.all([1, 2, 3].map(() => helm.call('POST', '/terminals/agent/drafts/1/apply')))
  expect(await refused('drafts', 'apply', 'agent', '1')).toContain('has no draft "1"')
  await term('drafts', 'apply', 'agent', 'next')
  await expect.poll(agent.typed).toBe(message(CODE) + message('Then commit'))
  expect(await draftsOf(helm, agent)).toEqual([])

  const exited = await helm.post('/terminals', { command: ['sh', '-c', 'exit 1'] })
  await waitForTerminal(helm, exited, ({ exit }) => exit)
  await helm.post(`/terminals/${exited.id}/drafts`, { text: 'kept' })
  expect((await helm.call('POST', `/terminals/${exited.id}/drafts/1/apply`)).error).toContain('has exited')
  expect(await draftsOf(helm, exited)).toEqual(['kept'])

  // Enter would answer the agent's question.
  const asking = await openRecorder(helm, { name: 'asking', modes: String.raw`\033]9;4;4\007` })
  await waitForTerminal(helm, asking, ({ activity }) => activity.state === 'blocked')
  await helm.post('/terminals/asking/drafts', { text: 'go on' })
  expect(await refused('drafts', 'apply', 'asking', '1')).toContain('waits for an answer')
  await term('drafts', 'apply', 'asking', '1', '--force')
  await expect.poll(asking.typed).toBe(message('go on'))

  // A menu that the agent does not report is known by its last line.
  const menu = 'echo "enter to stay in auto mode · esc to cancel"; exec cat'
  await waitForText(
    helm,
    await helm.post('/terminals', { name: 'menu', command: ['sh', '-c', menu] }),
    /esc to/,
  )
  const toMenu = await helm.call('POST', '/terminals/menu/prompt', { text: 'go on' })
  expect(toMenu.error).toContain('waits for an answer')
  const pasted = await helm.call('POST', '/terminals/menu/paste', { text: 'go on' })
  expect(pasted.error).toContain('asks something')

  // An error in a progress bar asks nothing.
  const failed = await openRecorder(helm, { name: 'failed', modes: String.raw`\033]9;4;2\007` })
  await waitForTerminal(helm, failed, ({ activity }) => activity.state === 'blocked')
  await helm.post('/terminals/failed/prompt', { text: 'try again' })
  await expect.poll(failed.typed).toBe(message('try again'))

  await helm.post('/cli-types', { displayName: 'Quitter', spawnCommand: 'echo quit$((1))' })
  await waitForText(helm, await helm.post('/terminals', { type: 'Quitter' }), /quit1\n\$$/)
  const toShell = await helm.call('POST', '/terminals/Quitter/prompt', { text: 'remove it' })
  expect(toShell.error).toContain('its shell would run the text')

  expect((await helm.call('POST', '/terminals/agent/drafts', { text: ' \n' })).error).toBe(
    'text must not be empty.',
  )
  for (let count = 0; count < 50; count++) await helm.post('/terminals/agent/drafts', { text: 'more' })
  expect((await helm.call('POST', '/terminals/agent/drafts', { text: 'more' })).error).toContain('50 drafts')
  expect((await helm.call('DELETE', '/terminals/agent/drafts/more')).error).toContain('Use a number')
  expect((await helm.request('GET', '/api/terminals/agent/drafts')).status).toBe(401)
})

test('an Item is given to an open agent, and is claimed only if the request was typed', async () => {
  const { helm, term, refused } = await start()
  await helm.post('/queue/pause')
  const folder = helm.repo
  const [item, unapproved] = [await helm.add({ title: "A stranger's words" }), await helm.add()]
  await helm.act(item, 'enqueue')
  await helm.act(unapproved, 'status', { status: 'inbox' })
  const [agent, other, elsewhere, asking, shell] = await Promise.all([
    openRecorder(helm, { name: 'agent', folder }),
    openRecorder(helm, { folder }),
    openRecorder(helm),
    openRecorder(helm, { folder, modes: String.raw`\033]9;4;4\007` }),
    helm.post('/terminals', { folder }),
  ])
  await waitForTerminal(helm, asking, ({ activity }) => activity.state === 'blocked')
  const refusal = async ({ id }, { number } = item) =>
    (await helm.call('POST', `/terminals/${id}/apply`, { item: number })).error

  expect(await refused('apply', shell.id, item.number)).toContain('No agent runs')
  expect(await refusal(asking)).toContain('asks something')
  expect(await refusal(elsewhere)).toContain('Choose one in that project')
  expect(await refusal(agent, unapproved)).toContain('is in Inbox')
  expect(await helm.item(item)).toMatchObject({ status: 'ready', workMode: 'agent', claimedBy: null })

  expect(await term('apply', 'agent', item.number)).toContain(`terminal ${agent.number} has the Item`)
  expect(await helm.item(item)).toMatchObject({ status: 'active', workMode: 'manual', claimedBy: agent.id })
  expect(await refusal(other)).toContain(`is claimed by terminal ${agent.number}`)
  await expect
    .poll(agent.typed)
    .toBe(
      message(
        `Work on the plan P-0001 (${item.id}), which this session now holds. Read it with Helm's tool plan_get.`,
      ),
    )
  expect([other, elsewhere, asking].map(({ typed }) => typed())).toEqual(['', '', ''])
  expect(await textOf(helm, shell)).not.toContain('P-0001')
})

test('closing warns of drafts, which come back with an undo or from the recycle bin, and else go', async () => {
  const { helm, term } = await start()
  await helm.post('/cli-types', { displayName: 'Agent', spawnCommand: 'recorder', resumeCommand: 'recorder' })
  const shell = await helm.post('/terminals', { name: 'shell' })
  const agent = await openRecorder(helm, { type: 'Agent', folder: helm.repo })
  for (const { id } of [shell, agent]) await helm.post(`/terminals/${id}/drafts`, { text: 'one\ntwo' })

  expect(await term('close', 'shell')).toMatch(/takes 1 unsent draft with it:\n {2}one\n$/)
  await helm.post(`/terminals/${shell.id}/undo`)
  expect(await draftsOf(helm, shell)).toEqual(['one\ntwo'])

  expect(await term('close', '--all', '--now')).toContain('  one\n  two')
  expect(await helm.get('/draft-counts')).toEqual({ [agent.id]: 1 })
  await term('bin', 'restore', 'Agent')
  expect(await draftsOf(helm, agent)).toEqual(['one\ntwo'])

  await helm.post(`/terminals/${agent.id}/close`, { now: true })
  await term('bin', 'forget', 'Agent')
  expect(await helm.get('/draft-counts')).toEqual({})
})

test('templates are one tree for all Profiles, and what is sent is among the last ten prompts of its own', async () => {
  const { helm, term, refused } = await start()
  const agent = await openRecorder(helm, { name: 'agent' })
  await term('templates', 'add-folder', 'Review')
  await term('templates', 'add', 'Diff', '-', '--in', 'review', {
    input: 'Read the \x1b[32mdiff\x1b[0m.\nBe {brief}.\n',
  })
  await helm.post('/prompt-templates', { name: 'Stop', body: 'old' })
  await term('templates', 'edit', 'Stop', '{Esc}wait{NoSend}')
  await term('templates', 'move', 'Stop', '--before', 'Review/Diff')
  await term('templates', 'rename', 'Review', 'Checks / 100%')
  expect(await term('templates')).toMatch(/^Checks \/ 100%\/\n {2}Stop +\{Esc\}.*\n {2}Diff +Read the diff/)

  await term('templates', 'send', 'agent', 'checks / 100%/diff')
  await term('templates', 'send', 'agent', 'Stop')
  await term('prompts', 'send', 'agent', '--literal', '{Esc}')
  for (const _ of [1, 2]) await helm.post('/terminals/agent/prompt', { text: 'once', writeId: 'same' })
  await expect
    .poll(agent.typed)
    .toBe(
      `${message('Read the diff.\nBe {brief}.')}\x1b\x1b[200~wait\x1b[201~${message('{Esc}')}${message('once')}`,
    )

  const texts = Array.from({ length: 8 }, (_, index) => `${index}{NoSend}`)
  for (const text of [...texts, 'once']) await helm.post('/terminals/agent/prompt', { text })
  const recent = (await helm.get('/recent-prompts')).map(({ text }) => text)
  expect(recent).toEqual(['once', ...texts.toReversed(), '{Esc}'])

  const { profile } = await helm.post('/profiles', { name: 'Other' })
  await helm.post(`/profiles/${profile.id}/activate`)
  expect(await term('prompts')).toContain('No recent prompts')
  expect(await refused('templates', 'remove', 'Checks / 100%')).toContain('holds 2 others')
  await term('templates', 'remove', 'Checks / 100%', '--recursive')
  expect(await helm.get('/prompt-templates')).toEqual([])
})

test("a chip types only what it says, and a variable's value stays text", async () => {
  const { helm, term, refused } = await start()
  const folder = helm.box.path('{Enter}\n{Ctrl+C}')
  mkdirSync(folder)
  const type = await helm.post('/cli-types', { displayName: 'Agent', spawnCommand: 'recorder' })
  const agent = await openRecorder(helm, { type: 'Agent', name: 'a {Tab} b', folder })

  await term('chips', 'add', 'Where', '{CWD}|{"name": "{sessionName}"}|{cliType}|{inboxDir}|{{cwd}}{Enter}')
  await term('chips', 'add', 'Stop', '{Tab}')
  await term('chips', 'set', 'stop', '--sequence', '{Escape}')
  expect(await term('chips', 'move', 'Stop', '1')).toMatch(/1 +Stop +\{Escape\}\n2 +Where/)
  expect(await refused('chips', 'add', 'Typo', '{cdw}')).toContain('{cdw}')

  await term('chips', 'press', String(agent.number), 'where')
  await helm.post(`/terminals/${agent.id}/chips/1`)
  const inbox = join(helm.dataFolder, 'plans', 'incoming')
  await expect
    .poll(agent.typed)
    .toBe(`${folder.replace('\n', '\uFFFD')}|{"name": "a {Tab} b"}|${type.id}|${inbox}|{cwd}\r\x1b`)

  await term('chips', 'remove', 'Where')
  expect((await helm.call('POST', `/terminals/${agent.id}/chips/Where`)).error).toBe(
    'There is no chip "Where". There is Stop.',
  )

  await helm.call('PATCH', '/terminal-setup', { chipActions: [{ label: 'Here', sequence: '{cwd}' }] })
  const shell = await helm.post('/terminals', { folder: helm.box.home })
  await run(helm, shell, `cd '${helm.repo}'; echo moved$?`)
  await waitForText(helm, shell, /moved0/)
  const { sequence } = await helm.post(`/terminals/${shell.id}/chips/Here`)
  expect(sequence).toBe(process.platform === 'linux' ? helm.repo : helm.box.home)
})
