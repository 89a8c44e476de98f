// Vitest runs this anew before each test file, while the modules that it imports stay loaded.
import { afterAll, afterEach } from 'vitest'
import { finishFile } from './after-file.ts'
import { checkReplies } from './openapi.ts'

afterEach(checkReplies)
afterAll(finishFile)
