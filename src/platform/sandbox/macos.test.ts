import { SandboxRuntimeConfigSchema } from '@anthropic-ai/sandbox-runtime'
import { expect, test } from 'vitest'
import { readViolation } from './blocked.ts'
import { toRuntimeConfig } from './runtime-config.ts'

const policy = {
  cwd: '/data/tree',
  writable: ['/data/tree', '/repo/.git/objects'],
  readOnly: ['/data/tree/.git'],
  hidden: ['/data'],
  readable: [],
  overlays: [
    {
      folder: '/repo/.git',
      shown: ['/repo/.git/hooks'],
      copied: ['/repo/.git/config'],
      script: [],
      scratch: ['/repo/.git/packed-refs.lock'],
    },
  ],
  hosts: ['example.com'],
  unreported: ['/me/.claude.'],
}

test('macOS, which has no overlays, reads their folders as they are and writes only their scratch files', () => {
  const config = toRuntimeConfig({ policy, temporaryFolder: '/tmp/x', blockedFile: '' }, 'darwin')
  expect(SandboxRuntimeConfigSchema.parse(config).filesystem).toEqual({
    allowWrite: ['/data/tree', '/repo/.git/objects', '/tmp/x/tmp', '/repo/.git/packed-refs.lock'],
    denyWrite: ['/data/tree/.git'],
    denyRead: ['/data'],
    allowRead: ['/data/tree', '/repo/.git/objects', '/tmp/x/tmp', '/repo/.git'],
  })
})

test.each([
  ['touch(71) deny(1) file-write-create /me/My Notes/a.txt', '/me/My Notes/a.txt'],
  ['git(71) deny(1) file-write-create /repo/.git/config.lock', '/repo/.git/config.lock'],
  ['claude(71) deny(1) file-write-data /me/.claude.json', null],
  ['node(71) deny(1) file-read-data /data/helm.db', null],
  ['node(71) deny(1) mach-lookup com.apple.diagnosticd', null],
])("macOS's log line `%s` tells of %s", (line, expected) => {
  expect(readViolation(line, policy)).toBe(expected)
})
