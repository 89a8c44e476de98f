import { join } from 'node:path'
import { FakeOkena } from '../fakes/okena.ts'

/** An Okena in the sandbox's home, which has the repository open. */
export async function startOkena({ box, repo }, options = {}) {
  const inHome = process.platform === 'darwin' ? 'Library/Application Support/okena' : '.config/okena'
  const okena = await new FakeOkena({ folder: join(box.home, inHome), env: box.env, ...options }).listen()
  okena.addProject(repo)
  return okena
}
