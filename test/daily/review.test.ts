import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('')
const change = (line, text) => `sed 's/^line ${line}$/${text}/' cart.txt >new && mv new cart.txt`

/** An Item in Review that has changed the second line of cart.txt. */
async function startWithWork(options = {}) {
  const helm = await startHelm({ files: { 'cart.txt': LINES, 'old name.txt': 'kept\n' }, ...options })
  helm.agent(`${change(2, 'second')}; git mv 'old name.txt' 'café x.txt'; commit`)
  const item = await helm.solve()
  const path = `/items/${item.id}`
  return {
    helm,
    item,
    path,
    comment: (fields) =>
      helm.try(item, 'review/comments', { path: 'cart.txt', line: 2, body: 'Why?', ...fields }),
    review: () => helm.get(`${path}/review`),
    since: () => helm.get(`${path}/diff?since=review`),
  }
}

const changedLines = ({ files }) => files.flatMap(({ patch }) => patch.match(/^[+-](?![+-]{2} ).*/gm) ?? [])

describe('comments', () => {
  test('outlast a restart, and go to the agent as one follow-up with their lines', async () => {
    const { helm, item, path, comment, review } = await startWithWork()
    const first = await helm.get(`${path}/diff`)
    await comment({ line: 3, startLine: 2, body: 'Say "$(echo x)"' })
    await comment({ side: 'old', body: 'Draft' })
    await comment({ path: 'café x.txt', side: 'old', line: 1, body: 'Renamed?' })
    const { comments } = (await comment({ body: 'Never mind' })).data
    await helm.call('PUT', `${path}/review/comments/${comments[1].id}`, { body: 'This was right' })
    await helm.call('DELETE', `${path}/review/comments/${comments[3].id}`)
    await helm.restart()
    expect((await review()).comments).toMatchObject([
      { side: 'new', startLine: 2, line: 3, commit: first.head, excerpt: 'second\nline 3' },
      { side: 'old', startLine: null, commit: first.base, excerpt: 'line 2', body: 'This was right' },
      { path: 'café x.txt', excerpt: 'kept' },
    ])

    helm.agent('work')
    const head = helm.box.commit(item.workspace.path, { 'later.txt': 'x\n' })
    await helm.settled(await helm.act(item, 'review/send', { message: 'Nearly there.' }))
    expect(helm.runs(item)).toHaveLength(2)
    const { prompt } = helm.runs(item)[1]
    expect(prompt).toContain('## Follow-up from the user\n\nNearly there.')
    expect(prompt).toContain(
      `\`cart.txt\`, lines 2-3 in the earlier commit ${first.head.slice(0, 7)}\n\n\`\`\`\nsecond\nline 3\n\`\`\`\n\nSay "$(echo x)"`,
    )
    expect(prompt).toMatch(/line 2 of the old side.*\n\n```\nline 2\n```\n\nThis was right/)
    expect(prompt).not.toContain('Never mind')
    expect(await review()).toMatchObject({ comments: [], reviewedCommit: head })
  })

  test('stay when the follow-up is refused, and are not replaced before an agent has had them', async () => {
    const { helm, item, comment, review } = await startWithWork({ solver: { concurrency: 1 } })
    expect((await helm.try(item, 'review/send')).error).toContain('no pending comments')
    await comment({ body: 'First round' })
    expect((await helm.try(item, 'review/send', { solverAgent: 'codex' })).code).toBe('agent_unavailable')
    expect(await review()).toMatchObject({ comments: [{ body: 'First round' }], reviewedCommit: null })

    helm.agent('gate slot', 'P-0002')
    await helm.add({ run: 'now' })
    await helm.act(item, 'review/send')
    await comment({ body: 'Second round' })
    expect((await helm.try(item, 'review/send')).code).toBe('wrong_state')
    await helm.act(item, 'cancel')
    helm.agent('work')
    helm.gate('slot').open()
    await helm.settled(await helm.act(item, 'review/send'))
    expect(helm.runs(item)[1].prompt).toMatch(/First round[\s\S]*Second round/)
  })

  test('are refused with the cause, and are limited as marks are', async () => {
    const { helm, item, path, comment, review } = await startWithWork()
    for (const [fields, cause] of [
      [{ line: 31 }, 'has 30 lines'],
      [{ startLine: 5 }, 'comes after the last'],
      [{ path: 'absent.txt' }, 'no text file "absent.txt"'],
      [{ path: 'a\0b' }, 'null character'],
      [{ commit: 'a'.repeat(40) }, 'no commit aaaaaaa'],
      [{ body: ' ' }, 'must not be empty'],
    ]) {
      expect(await comment(fields)).toMatchObject({ status: 400, error: expect.stringContaining(cause) })
    }
    expect((await helm.call('DELETE', `${path}/review/comments/none`)).status).toBe(404)
    expect((await helm.try(await helm.add(), 'review/finish')).error).toContain('no work to review')

    await comment({ body: 'x'.repeat(20_000) })
    await helm.kill()
    const count = (to) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${to})`
    helm.sql(`
      ${count(199)} INSERT INTO review_comments (item_id, data)
        SELECT item_id, json_set(data, '$.id', 'copy' || i) FROM n, review_comments;
      ${count(10_000)} INSERT INTO review_marks SELECT '${item.id}', 'file' || i, 'x' FROM n`)
    await helm.serve()
    const mark = (file) => helm.call('PUT', `${path}/review/viewed`, { path: file, fingerprint: 'y' })
    expect((await comment()).error).toContain('200 pending comments')
    expect((await mark('another')).error).toContain('10,000 files')
    expect((await mark('file1')).status).toBe(200)
    expect((await helm.try(item, 'review/send')).error).toContain('over 500,000 characters')
    expect((await review()).comments).toHaveLength(200)
  })
})

describe('the diff', () => {
  test("a file's fingerprint changes with its content and with its mode", async () => {
    const { helm, item, path } = await startWithWork()
    const fingerprints = async () => (await helm.get(`${path}/diff`)).files.map((file) => file.fingerprint)
    const seen = [await fingerprints()]
    for (const script of ['chmod +x cart.txt', change(9, 'ninth')]) {
      helm.agent(`${script}; commit`)
      await helm.followUp(item)
      seen.push(await fingerprints())
    }
    expect(new Set(seen.map(([renamed]) => renamed)).size).toBe(1)
    expect(new Set(seen.map(([, cart]) => cart)).size).toBe(3)
  })

  test('since a review holds only new work, through an amend, a merge of the base and a gc', async () => {
    const { helm, item, path, comment, since } = await startWithWork()
    expect(await since()).toEqual(await helm.get(`${path}/diff`))
    helm.box.commit(item.workspace.path, { 'by hand.txt': 'mine\n' })
    await helm.act(item, 'review/finish')
    expect((await since()).files).toEqual([])

    helm.agent(`${change(15, 'fifteenth')}; git commit --quiet --all --amend --no-edit`)
    await helm.followUp(item)
    helm.git('reflog', 'expire', '--expire=now', '--all')
    helm.git('gc', '--quiet', '--prune=now')
    expect(changedLines(await since())).toEqual(['-line 15', '+fifteenth'])

    helm.box.commit(helm.repo, { 'cart.txt': `${LINES}from main\n`, 'main.txt': 'theirs\n' })
    await helm.settled(await helm.act(item, 'update-base'))
    const diff = await since()
    expect(changedLines(diff)).toEqual(['-line 15', '+fifteenth'])
    expect((await since()).base).toBe(diff.base)
    expect(await helm.get(`${path}/file?path=cart.txt&commit=${diff.base}`)).toEqual({
      text: `${LINES.replace('line 2\n', 'second\n')}from main\n`,
    })
    const { comments } = (await comment({ side: 'old', line: 15, commit: diff.base })).data
    expect(comments[0].excerpt).toBe('line 15')
  })

  test('since a review shows how a conflict with the base was resolved', async () => {
    const { helm, item, since } = await startWithWork()
    await helm.act(item, 'review/finish')
    helm.box.commit(helm.repo, { 'cart.txt': LINES.replace('line 2\n', 'two\n'), 'main.txt': 'theirs\n' })
    helm.agent('git checkout --theirs cart.txt; commit')
    await helm.settled(await helm.act(item, 'update-base'))
    const diff = await since()
    expect(diff.files.map((file) => file.path)).toEqual(['cart.txt'])
    expect(changedLines(diff)).toContain('-second')
  })

  test('of a running Item has its commits so far; only a small text file has a text', async () => {
    const helm = await startHelm()
    helm.agent(
      `printf 'a\\0b' >binary; yes | head -c 1100000 >large; mkdir folder; work folder/a; gate midway`,
    )
    const item = await helm.add({ run: 'now' })
    await helm.gate('midway').reached()
    const { files, head } = await helm.get(`/items/${item.id}/diff`)
    expect(files.map((file) => file.path)).toEqual(['binary', 'folder/a', 'large'])
    const texts = []
    for (const name of ['folder/a', 'binary', 'large', 'folder', 'absent', '../outside']) {
      texts.push((await helm.get(`/items/${item.id}/file?path=${name}&commit=${head}`)).text)
    }
    expect(texts).toEqual(['P-0001 run 1\n', null, null, null, null, null])
  })
})

test('a whole round from the CLI', async () => {
  const { helm, review } = await startWithWork()
  const cli = async (...args) => {
    const { stdout, stderr } = await helm.cli('item', ...args)
    return stdout + stderr
  }
  expect(await cli('comment', '1', 'cart.txt', 'Hm')).toContain('Name a line')
  expect(await cli('comment', '1', 'cart.txt:2-3', 'Rename this')).toContain('> second\n  > line 3')
  await cli('comment', '1', 'cart.txt:2', 'Drop me', '--old')
  const { id } = (await review()).comments[1]
  expect(await cli('review', '1', '--viewed', 'absent')).toContain('not in the diff')
  expect(await cli('review', '1', '--viewed', 'cart.txt', '--remove', id)).toMatch(
    /1 of 2 files[\s\S]*1 comment\n[\s\S]*cart.txt:2-3[\s\S]*Rename this/,
  )

  helm.agent(`${change(9, 'ninth')}; commit`)
  expect(await cli('review', '1', '--send', '--watch')).toContain('Attempt 2')
  expect(await cli('review', '1')).toMatch(/0 of 2 files[\s\S]*0 comments/)
  expect(await cli('diff', '1', '--since-review', '--stat')).toBe('modified  +1 -1  cart.txt\n')
  await cli('review', '1', '--finish')
  expect(await cli('diff', '1', '--since-review')).toContain('nothing since your last review')
})

describe('the editor', () => {
  const fakeEditor = (helm, name) =>
    helm.box.program(name, `printf '%s\\n' "$@" >"$HOME/a" && mv "$HOME/a" "$HOME/opened"`)
  async function opened(helm) {
    const path = join(helm.box.home, 'opened')
    await until(() => existsSync(path))
    const args = read(path).trimEnd().split('\n')
    rmSync(path)
    return args
  }

  test('is detected or configured, and gets the line in its own way', async () => {
    const { helm, item } = await startWithWork()
    const folder = item.workspace.path
    const name = '-a $(touch x) & b.txt'
    const file = write(join(folder, name), '')
    expect((await helm.try(item, 'open-editor')).error).toContain('app.editor')

    for (const [editor, args] of [
      ['idea', ['--line', '7', file]],
      ['zed', [`${file}:7`]],
      ['code', ['--goto', `${file}:7`]],
    ]) {
      fakeEditor(helm, editor)
      await helm.act(item, 'open-editor', { path: name, line: 7 })
      expect(await opened(helm)).toEqual([folder, ...args])
    }

    const spaced = fakeEditor(helm, 'my editor')
    for (const [editor, place, args] of [
      [spaced, [], [folder]],
      [`"${spaced}" --new`, ['cart.txt:3'], ['--new', join(folder, 'cart.txt')]],
    ]) {
      await helm.reconfigure((config) => Object.assign(config.app, { editor }))
      await helm.cli('item', 'edit', '1', ...place)
      expect(await opened(helm)).toEqual(args)
    }
  })

  test('opens nothing outside the workspace, for the extension, or once the worktree is gone', async () => {
    const { helm, item, path } = await startWithWork()
    fakeEditor(helm, 'code')
    symlinkSync(helm.repo, join(item.workspace.path, 'link'))
    for (const outside of ['..', join(helm.repo, 'cart.txt'), 'link/cart.txt']) {
      expect((await helm.try(item, 'open-editor', { path: outside })).error).toContain('out of the workspace')
    }
    const { code } = await helm.post('/access/codes', { kind: 'extension' })
    const { token } = await helm.post('/access/pair', { code })
    const asExtension = await helm.call(
      'POST',
      `${path}/open-editor`,
      {},
      { authorization: `Bearer ${token}` },
    )
    expect(asExtension.status).toBe(403)

    helm.box.program('code', 'exit 3')
    expect((await helm.try(item, 'open-editor')).error).toContain('exited with 3')
    await helm.act(item, 'clean', { force: true })
    expect((await helm.try(item, 'open-editor')).error).toContain('helm item restore P-0001')
    expect(existsSync(item.workspace.path)).toBe(false)
    expect(existsSync(join(helm.box.home, 'opened'))).toBe(false)
  })
})
