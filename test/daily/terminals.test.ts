import { once } from 'node:events'
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { onFrames, sendJson, sendOutput } from '../../src/terminals/frames.ts'
import { dialHost } from '../../src/terminals/wire.ts'
import { cellsOf } from '../support/cells.ts'
import { subscribe } from '../support/events.ts'
import { ROOT, read, write } from '../support/sandbox.ts'
import {
  hostPidOf,
  killHost,
  openSocket,
  openUsersTerminal,
  run,
  startHelmForTerminals,
  textOf,
  view,
  waitForTerminal,
  waitForText,
} from '../support/terminals.ts'
import { isAlive, until } from '../support/wait.ts'

/** Takes the alternate screen and the mouse, asks where the cursor is, and shows all that it then reads. */
const FULL_SCREEN = `stty raw -echo
printf '\\033[?1049h\\033[?1002h\\033[?1006h\\033[?1h\\033[?25l\\033[44m\\033[2J\\033[3;9r'
printf '\\033[2;3H\\033[1;33m日本 🙂 editor\\033[5;7H\\033[6n'
exec cat -v`

const savedText = (helm, { id }) => {
  const path = join(helm.dataFolder, 'terminals', `${id}.json`)
  return existsSync(path) ? read(path) : ''
}

test('a full-screen program is the same, cell for cell, after the daemon is killed', async () => {
  const helm = await startHelmForTerminals({ prepare: ({ box }) => box.program('editor', FULL_SCREEN) })
  const terminal = await helm.post('/terminals', {})
  const before = await view(helm, terminal, { query: '?cols=60&rows=12' })
  const onlooker = await view(helm, terminal)
  await run(helm, terminal, 'for n in {1..40}; do echo "line $n"; done; editor')
  await before.sees(/\^\[\[5;7R/)
  const key = { data: 'x', writeId: 'first' }
  expect(await helm.post(`/terminals/${terminal.id}/send`, key)).toEqual({ isRepeat: false })
  await Promise.all([before.sees(/Rx/), onlooker.sees(/Rx/)])

  await helm.restart()
  const after = await view(helm, terminal)
  expect(cellsOf(after.screen)).toEqual(cellsOf(before.screen))
  expect(cellsOf(after.screen).modes).toMatchObject({ mouseTrackingMode: 'drag', mouseEncoding: 'SGR' })
  expect(after.screen.buffer.normal.baseY).toBeGreaterThan(25)

  // With two viewers the question had one answer, and the write is not typed again.
  expect(await helm.post(`/terminals/${terminal.id}/send`, key)).toEqual({ isRepeat: true })
  after.type('.')
  await after.sees(/^ {6}\^\[\[5;7Rx\.$/m)
  expect((await helm.get(`/terminals/${terminal.id}`)).live.pid).toBe(terminal.live.pid)
})

test('after the host is killed, or a reboot, fresh shells return under the same records with their text', async () => {
  const helm = await startHelmForTerminals({ prepare: ({ box }) => box.program('editor', FULL_SCREEN) })
  const shell = await helm.post('/terminals', { name: 'build', placement: 'background' })
  const editor = await helm.post('/terminals', { command: ['editor'], cols: 70, rows: 15 })
  await helm.post('/terminal-groups', { name: 'Shop', color: 'green', terminals: ['build'] })
  await helm.call('PATCH', '/terminals/2', { before: 'build' })
  await run(helm, shell, `cd '${helm.repo}' && echo "made $((6 * 7))"`)
  await until(() => savedText(helm, shell).includes('made 42') && savedText(helm, editor).includes('5;7R'))
  const records = async () => {
    const { terminals, groups } = await helm.get('/terminals')
    return { groups, terminals: terminals.map(({ live, command, label, ...record }) => record) }
  }
  const before = await records()
  const viewer = await view(helm, editor)

  // The log is rotated as a host writes to it, and before the next one starts.
  const log = join(helm.dataFolder, 'logs/terminal-host.log')
  truncateSync(log, 10_000_000)
  sendOutput(await dialHost(join(helm.dataFolder, 'terminals')), 'no JSON')
  await until(() => statSync(log).size === 0)
  expect(read(`${log}.1`).slice(10_000_000)).toContain('SyntaxError')
  truncateSync(log, 10_000_000)

  await killHost(helm, shell)
  expect(await viewer.closed).toBe(1012)
  await waitForText(helm, editor, /editor\n[\s\S]*--- restored.*\n\$$/)
  expect(read(log)).toBe('')
  const restored = await view(helm, editor)
  expect(cellsOf(restored.screen)).toMatchObject({
    alternate: null,
    modes: { mouseTrackingMode: 'none', mouseEncoding: 'DEFAULT', applicationCursorKeysMode: false },
  })
  expect([restored.screen.cols, restored.screen.rows]).toEqual([70, 15])
  // Had the old question been answered again, the answer would be in front of this.
  await run(helm, editor, 'echo "$((1 + 1)) clean"')
  await restored.sees(/---\n\$ echo .*\n2 clean\n/)
  await until(() => !isAlive(shell.live.pid) && !isAlive(editor.live.pid))

  // A shutdown's SIGTERM saves to the last line. A damaged buffer costs only its text.
  await run(helm, shell, 'echo "in $PWD"')
  await waitForText(helm, shell, process.platform === 'linux' ? /\nin \/.*\/app\n/ : /\nin \//)
  const running = await helm.get(`/terminals/${shell.id}`)
  await helm.kill()
  await killHost(helm, running, 'SIGTERM')
  write(join(helm.dataFolder, 'terminals', `${editor.id}.json`), '{"transcr')
  await helm.serve()
  await waitForText(helm, shell, /made 42\n[\s\S]*restored[\s\S]*\nin \/[\s\S]*restored.*\n\$$/)
  await waitForText(helm, editor, /^\$$/)
  expect(await records()).toEqual(before)
})

test('a flood or a stalled client holds nothing up, and Ctrl+C gets through', async () => {
  const helm = await startHelmForTerminals()
  const [loud, quiet] = [await helm.post('/terminals', {}), await helm.post('/terminals', {})]
  const stalled = await view(helm, loud)
  stalled.isStalled = true
  const line = 'y'.repeat(100)
  await run(helm, loud, `sh -c 'yes ${line} | head -c 6000000; : > flooded; exec yes ${line}'`)
  await until(() => stalled.messages.length > 0)

  await run(helm, quiet, 'echo "still $((1 + 1))"')
  await waitForText(helm, quiet, /still 2/)
  await run(helm, quiet, 'stty raw -echo; echo "deaf $((1 + 1))"; sleep 600')
  await waitForText(helm, quiet, /deaf 2/)
  const paste = (bytes) => helm.call('POST', `/terminals/${quiet.id}/send`, { data: 'p'.repeat(bytes) })
  expect((await paste(900_000)).status).toBe(200)
  expect((await paste(900_000)).code).toBe('too_large')
  await helm.post(`/terminals/${quiet.id}/send`, { data: '\x03' })
  expect((await paste(900_000)).status).toBe(200)

  await until(() => existsSync(join(helm.box.home, 'flooded')))
  stalled.type('\x03')
  await run(helm, loud, 'echo "calm $((1 + 1))"')
  await waitForText(helm, loud, /calm 2\n\$$/)
  const sent = stalled.messages.reduce((sum, { data }) => sum + data.length, 0)
  expect(sent).toBeLessThan(700_000)

  stalled.isStalled = false
  stalled.catchUp()
  const text = await textOf(helm, loud)
  await until(() => stalled.text() === text)

  // The end of a program's output is not lost to its exit.
  const brief = await helm.post('/terminals', {
    command: ['sh', '-c', `yes | head -c 200000; echo end; exit 3`],
  })
  await waitForTerminal(helm, brief, ({ exit }) => exit?.code === 3)
  expect(await textOf(helm, brief)).toMatch(/y\nend$/)
})

test('only the control token and the app reach terminals, from no other page or host', async () => {
  const helm = await startHelmForTerminals()
  const terminal = await helm.post('/terminals', {})
  const gate = helm.gate('running')
  helm.agent('gate running')
  const item = await helm.add({ run: 'now' })
  await gate.reached()
  const runToken = /^HELM_TOKEN=(.*)$/m.exec(helm.runs(item)[0].env)[1]
  const control = { authorization: `Bearer ${helm.token}` }
  const tokenless = await subscribe(helm)

  const refused = [
    [{}, 401],
    [{ authorization: 'Bearer wrong' }, 401],
    [{ authorization: `Bearer ${runToken}` }, 403],
    [await helm.pair('extension'), 403],
    [{ ...control, origin: 'http://localhost:3000' }, 403],
    [{ ...control, host: 'rebind.invalid' }, 403],
  ]
  for (const [headers, status] of refused) {
    const replies = await Promise.all([
      openSocket(helm, terminal, { headers }),
      helm.request('POST', '/api/terminals', {}, headers),
      helm.request('POST', `/api/terminals/${terminal.id}/send`, { data: 'typed' }, headers),
      helm.request('GET', `/api/terminals/${terminal.id}/text`, undefined, headers),
    ])
    expect(replies.map((reply) => reply.status)).toEqual([status, status, status, status])
  }
  expect((await helm.get('/terminals')).terminals).toHaveLength(1)
  await waitForText(helm, terminal, /^\$$/)
  expect(statSync(join(helm.dataFolder, 'terminals')).mode & 0o777).toBe(0o700)

  // As a browser does it: its own Origin, and the token as a subprotocol.
  const token = (await helm.pair('app')).authorization.replace('Bearer ', '')
  const protocols = ['helm-terminal', `helm-token.${token}`]
  const app = await view(helm, terminal, { protocols, headers: { origin: helm.url } })
  const other = await view(helm, terminal)
  expect(app.socket.protocol).toBe('helm-terminal')
  await helm.call('DELETE', `/access/clients/${(await helm.get('/access/clients')).at(-1).id}`)
  expect(await app.closed).toBe(4001)
  other.type('echo "open $((1 + 1))"\r')
  await other.sees(/open 2/)
  other.send({ type: 'resize', cols: 0, rows: 5 })
  expect(await other.closed).toBe(4002)

  // A client that offers HTTP/2 is still served, body and all.
  const offer = { connection: 'Upgrade', upgrade: 'h2c' }
  expect((await helm.call('PATCH', '/terminals/1', { name: 'private' }, offer)).data.name).toBe('private')
  gate.open()
  await until(() => tokenless.some((event) => event.item && event.item.status !== 'running'))
  expect(JSON.stringify(tokenless)).not.toContain('private')
  await helm.settled(item)
})

test('names, folders, Profiles, and closing with undo', async () => {
  const helm = await startHelmForTerminals({ terminals: { startFolder: '~/code', closeGraceSeconds: 600 } })
  const events = await subscribe(helm, '', { authorization: `Bearer ${helm.token}` })
  const refusal = async (body) => (await helm.call('POST', '/terminals', body)).error
  expect(await refusal({})).toMatch(/code is not a folder\. Set terminals\.startFolder/)
  expect(await refusal({ item: (await helm.add({ projectSlug: null })).number })).toMatch(/no workspace yet/)
  mkdirSync(join(helm.box.home, 'code'))

  const first = await helm.post('/terminals', {})
  expect(first).toMatchObject({ number: 1, label: 'code', folder: join(helm.box.home, 'code') })
  expect(await refusal({ command: ['no-such-program'] })).toMatch(/not found on Helm's PATH/)
  await run(helm, first, "printf '\\033]0;one\\007'")
  await until(() => events.some(({ terminal }) => terminal?.label === 'one'))
  await helm.call('PATCH', '/terminals/1', { name: 'Mine' })
  await run(helm, first, "printf '\\033]0;two\\007'")
  expect((await waitForTerminal(helm, first, ({ title }) => title === 'two')).label).toBe('Mine')

  const item = await helm.solve()
  const inItem = await helm.post('/terminals', { item: item.number })
  await run(helm, inItem, 'echo "in $PWD."')
  await waitForText(helm, inItem, new RegExp(`in ${item.workspace.path}\\.`))

  const { profile } = await helm.post('/profiles', { name: 'Home' })
  const inHome = { 'x-helm-profile-id': profile.id }
  const viewer = await view(helm, inItem)
  const moved = await helm.post(`/terminals/${inItem.id}/move`, { profile: 'home' })
  expect(moved).toMatchObject({ profileId: profile.id, itemId: null, live: { pid: inItem.live.pid } })
  expect(await viewer.closed).toBe(4000)
  expect((await helm.call('POST', `/terminals/${inItem.id}/send`, { data: 'x' })).code).toBe('not_found')
  expect((await helm.get('/terminals', inHome)).terminals).toMatchObject([{ id: inItem.id }])
  const headers = { ...inHome, authorization: `Bearer ${helm.token}` }
  expect((await openSocket(helm, inItem, { headers })).code).toBe('profile_changed')
  await until(() => events.findLast(({ name }) => name === 'terminals').terminals.length === 1)
  expect(events.some(({ profileId }) => profileId === profile.id)).toBe(false)

  await helm.post('/terminals/mine/close')
  expect((await helm.call('POST', '/terminals/1/send', { data: 'x' })).error).toMatch(/helm term undo 1/)
  expect(await helm.post('/terminals/1/undo')).toMatchObject({
    closesAt: null,
    live: { pid: first.live.pid },
  })
  // Leaving the shell closes the tab, and undoing that gives a new shell.
  await run(helm, first, 'exit')
  await waitForTerminal(helm, first, (_, { closesAt }) => closesAt)
  await helm.post('/terminals/1/undo')
  await run(helm, first, 'sleep 600 & echo "job $!."')
  const [, job] = await waitForText(helm, first, /exit\n[\s\S]*job (\d+)\./)

  // The grace period runs out also across a restart. The host then leaves with the last terminal.
  const hostPid = await hostPidOf(helm, inItem)
  await helm.post('/terminals/1/close')
  await helm.skipWaits()
  await until(async () => (await helm.get('/terminals')).terminals.length === 0 && !isAlive(job))
  await helm.post('/profiles/Home/activate')
  await helm.post('/terminals/close', { now: true })
  await until(() => !isAlive(hostPid) && !isAlive(inItem.live.pid))
  expect(readdirSync(join(helm.dataFolder, 'terminals')).filter((name) => name.includes('.json'))).toEqual([])
})

test('taking over stops the run and opens its session, whose protocols then say when it needs a person', async () => {
  const helm = await startHelmForTerminals()
  const takeOver = (item) => helm.call('POST', '/terminals/take-over', { item: item.number })
  expect((await takeOver(await helm.add())).code).toBe('wrong_state')
  helm.agent('gate working')
  const item = await helm.add({ run: 'now' })
  await helm.gate('working').reached()
  await until(async () => (await helm.attempts(item))[0].sessionId)
  helm.box.program('claude', 'echo "$* in $PWD"; exec plain-shell')

  const { data: terminal } = await takeOver(item)
  const { status, workspace } = await helm.item(item)
  expect([status, isAlive(helm.runs(item)[0].pid)]).toEqual(['active', false])
  await waitForText(helm, terminal, new RegExp(`--resume session-${item.number}-1 in ${workspace.path}\n`))

  expect((await takeOver(item)).data.id).toBe(terminal.id)

  // One that is at rest keeps its status, and is kept from automatic repairs and the clean-up.
  await helm.post(`/items/${item.id}/status`, { status: 'done' })
  await takeOver(item)
  const database = new Sqlite(join(helm.dataFolder, 'helm.db'), { readonly: true })
  const stored = JSON.parse(database.prepare('SELECT data FROM items WHERE id = ?').pluck().get(item.id))
  database.close()
  expect(stored).toMatchObject({ status: 'done', workMode: 'manual', cleanupFrom: null })

  // A job that is killed takes nothing back, so its report goes with it.
  const reaches = (state) => waitForTerminal(helm, terminal, ({ activity }) => activity.state === state)
  await run(helm, terminal, `sh -c 'echo "job $$."; printf "\\033]9;4;3\\007"; exec sleep 600'`)
  await reaches('working')
  process.kill(Number((await waitForText(helm, terminal, /job (\d+)\./))[1]), 'SIGKILL')
  expect((await reaches('unknown')).live.needsAttention).toBe(false)

  // From the events, since a heartbeat's state does not last.
  const events = await subscribe(helm, '', { authorization: `Bearer ${helm.token}` })
  const report = async (sequence, state) => {
    await run(helm, terminal, `printf '\\033]${sequence}\\007'`)
    const event = await until(() => events.find((pushed) => pushed.terminal?.live.activity.state === state))
    return event.terminal.live.needsAttention
  }
  expect([await report('9;4;3', 'working'), await report('9;4;0;', 'idle')]).toEqual([false, true])
  const viewer = await view(helm, terminal)
  viewer.send({ type: 'colors', foreground: '#000000', background: '#fafbfc' })
  viewer.send({ type: 'focus', isFocused: true })
  await waitForTerminal(helm, terminal, ({ needsAttention }) => !needsAttention)
  const beat = { v: 1, agent: 'pi', instance: 'instance', seq: 1, state: 'blocked' }
  const frame = JSON.stringify({ ...beat, phase: { kind: 'waiting', reason: 'question' } })
  expect(await report(`777;helm-agent-state;${Buffer.from(frame).toString('base64url')}`, 'blocked')).toBe(
    false,
  )

  await run(helm, terminal, "printf '\\033]11;?\\007'; cat -v")
  await viewer.sees(/\]11;rgb:fafa\/fbfb\/fcfc/)

  // A window that reports the loss of its focus does not take the size back, until the other has gone.
  const left = await view(helm, terminal, { query: '?cols=50&rows=10' })
  const entered = await view(helm, terminal, { query: '?cols=70&rows=10' })
  left.type('\x1b[O')
  await left.sees(/\^\[\[O/)
  expect(left.screen.cols).toBe(70)
  entered.socket.close()
  await until(() => left.screen.cols === 50)

  const pi = async () => (await helm.get('/terminal-integrations')).pi.state
  expect(await pi()).toBe('unavailable')
  write(join(helm.box.home, '.pi/agent/settings.json'), '\uFEFF{"packages": ["npm:other"]}\r\n')
  expect(await pi()).toBe('not-installed')
  write(join(helm.box.home, '.pi/agent/settings.json'), '{"packages": ["npm:@neumie/pi-agent-status@1.2.0"]}')
  expect(await pi()).toBe('external')
  write(join(helm.box.home, '.pi/agent/extensions/helm-agent-status.ts'), '')
  expect(await pi()).toBe('conflict')
})

test('a missing addon, a host of another version, an upgrade and a lost record are each weathered', async () => {
  let installed
  const helm = await startHelmForTerminals({
    prepare(helm) {
      installed = helm.box.path('installed')
      const filter = (path) => !/dist\/(app|extension)$/.test(path)
      for (const part of ['bin', 'dist', 'package.json']) {
        cpSync(join(ROOT, part), join(installed, part), { recursive: true, filter })
      }
      mkdirSync(join(installed, 'node_modules'))
      symlinkSync(join(ROOT, 'node_modules/better-sqlite3'), join(installed, 'node_modules/better-sqlite3'))
      helm.entry = join(installed, 'bin/helm.js')
      // Too long a path for a socket.
      const deep = helm.box.path('deep'.repeat(30))
      renameSync(helm.dataFolder, deep)
      symlinkSync(deep, helm.dataFolder)
    },
  })
  const refusal = async () => (await helm.call('POST', '/terminals', {})).error
  expect(await refusal()).toMatch(/need the addon.*npm install --include=optional/)

  const otherHost = createServer((socket) =>
    onFrames(socket, (json) => {
      const result = { version: 99, pid: 4321 }
      sendJson(socket, { type: 'result', serial: JSON.parse(json).serial, result })
    }),
  )
  symlinkSync(join(helm.dataFolder, 'terminals'), helm.box.path('t'))
  await once(otherHost.listen(helm.box.path('t/host.sock')), 'listening')
  expect(await refusal()).toMatch(/another version of Helm.*kill 4321/)
  otherHost.close()

  symlinkSync(join(ROOT, 'node_modules/@lydell'), join(installed, 'node_modules/@lydell'))
  const terminal = await helm.post('/terminals', {})
  await helm.kill()
  rmSync(installed, { recursive: true })
  helm.entry = join(ROOT, 'bin/helm.js')
  // As after restoring a backup from before the terminal was opened.
  helm.sql('DELETE FROM terminal_layouts')
  await helm.serve()
  await until(async () => (await helm.get('/terminals')).terminals[0]?.live?.pid === terminal.live.pid)
  await waitForText(helm, await helm.post('/terminals', {}), /\$$/)
})

test('`helm term` works from a plain tty, waits out a restart, and leaves the tty as it was', async () => {
  const helm = await startHelmForTerminals({ prepare: ({ box }) => box.program('editor', FULL_SCREEN) })
  const user = openUsersTerminal(
    helm,
    `before=$(stty -g)
    report() { echo "$1 $? $([ "$(stty -g)" = "$before" ] && echo same)."; read -r _; }
    helm term new --name work --attach; report detached
    sh -c 'echo $$ > pid; exec helm term attach work'; report killed
    helm term new --attach -- sh -c 'echo "last words"; exit 7'; report exited`,
  )
  const plain = cellsOf(user.screen).modes
  await user.sees(/^\$$/m)
  user.resize(90, 18)
  await waitForTerminal(helm, { id: 'work' }, ({ cols }) => cols === 90)
  user.type('stty size; editor\r')
  await user.sees(/editor[\s\S]*5;7R$/)
  await helm.kill()
  await user.sees(/Waiting for Helm/)
  await helm.serve()
  await until(() => !user.text().includes('Waiting'))
  user.type('é')
  await user.sees(/5;7RM-CM-\)$/)

  user.type('\x1c')
  await user.sees(/18 90\n[\s\S]*Detached.*\ndetached 0 same\./)
  expect(cellsOf(user.screen)).toMatchObject({ alternate: null, modes: plain })
  user.type('\r')
  await user.sees(/5;7RM-CM-\)$/)
  process.kill(Number(read(helm.box.home, 'pid')), 'SIGTERM')
  await user.sees(/killed 143 same\./)
  expect(cellsOf(user.screen)).toMatchObject({ alternate: null, modes: plain })
  user.type('\r')
  await user.sees(/last words\n+Terminal 2 exited with 7\.\nexited 7 same\./)

  await helm.cli('term', 'send', 'work', '-', '--key', 'ctrl+a', {
    input: Buffer.from('\uFEFFhi\r\n', 'utf16le'),
  })
  await waitForText(helm, { id: 'work' }, /hi\^A$/)
  const [text, listing, piped] = await Promise.all([
    helm.cli('term', 'read', 'work'),
    helm.cli('term'),
    helm.cli('term', 'attach', 'work'),
  ])
  expect(text.stdout).toMatch(/日本 🙂 editor\n[\s\S]*hi\^A\n$/)
  expect(listing.stdout).toMatch(/1 +work +open .*\n2 +sh +exited with 7/)
  expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining('Over ssh, add -t') })

  // Deleting the data folder leaves no process behind.
  const terminal = await helm.get('/terminals/work')
  const hostPid = await hostPidOf(helm, terminal)
  await helm.dispose()
  await until(() => !isAlive(hostPid) && !isAlive(terminal.live.pid))
})

test('a switch of Profile asks a person what becomes of the terminals, and a refused one closes none', async () => {
  const helm = await startHelmForTerminals()
  await helm.post('/profiles', { name: 'Other' })
  const terminal = await helm.post('/terminals', { item: (await helm.add()).number })
  expect(terminal.folder).toBe(helm.repo)
  const isClosed = async () =>
    (await helm.get('/terminals/1', { 'x-helm-profile-id': terminal.profileId })).closesAt !== null

  expect((await helm.cli('profile', 'switch', 'Nowhere', '--close-terminals')).code).toBe(1)
  expect(await isClosed()).toBe(false)

  const leaver = openUsersTerminal(helm, 'helm profile switch Other; echo "exit $?"')
  await leaver.sees(/\[Y\/n\]/)
  leaver.type('\x04')
  await leaver.sees(/was not switched\.\nexit 1/)

  const user = openUsersTerminal(helm, 'helm profile switch Other; echo switched')
  await user.sees(/Keep this Profile's 1 terminal running\?/)
  user.type('n\r')
  await user.sees(/switched/)
  expect(await isClosed()).toBe(true)
})
