import * as z from 'zod'
import { settingList, settingText } from './setting-types.ts'

const NAME = '[a-z0-9]([a-z0-9-]*[a-z0-9])?'
const PORT = ':[1-9][0-9]{0,4}'
const HOST = new RegExp(`^((\\*\\.)?${NAME}(\\.${NAME})+(${PORT})?|localhost${PORT})$`, 'i')

const host = settingText
  .regex(HOST, 'must be a host such as example.com, *.example.com, example.com:8443 or localhost:5432')
  .refine((text) => Number(text.split(':')[1] ?? 0) <= 65_535, 'has a port above 65535')
  .refine((text) => !/^127[\d.]+$/.test(text), 'must name its port, since it is this machine')

/** Kept as it is written, since `~` is the home of whichever machine runs the Attempt. */
const path = settingText
  .max(1_000)
  .regex(/^~?\/./, 'must begin with / or ~/')
  .regex(/^[^*?[\]]*$/, 'must be a plain path, with none of * ? [ ]')

/** What `solver.sandbox` allows and hides, on top of its defaults. */
export const sandboxSchema = z.strictObject({
  allowedDomains: settingList(host).default([]).describe('More hosts that a sandboxed run may reach.'),
  writablePaths: settingList(path).default([]).describe('More files and folders that it may write.'),
  hiddenPaths: settingList(path).default([]).describe('More files and folders that it may not read.'),
})

export type SandboxSettings = z.output<typeof sandboxSchema>
