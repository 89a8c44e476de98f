import { join } from 'node:path'
import { afterAll, beforeAll, beforeEach } from 'vitest'
import { FakeOkena } from '../fakes/okena.ts'
import { Helm } from './helm.ts'
import { expectTerminals } from './terminals.ts'

/** An Okena in the sandbox's home, which has the repository open. */
export async function startOkena({ box, repo }, options = {}) {
  const inHome = process.platform === 'darwin' ? 'Library/Application Support/okena' : '.config/okena'
  const okena = await new FakeOkena({ folder: join(box.home, inHome), env: box.env, ...options }).listen()
  okena.addProject(repo)
  return okena
}

/** One daemon and one Okena for a file's tests. Each test begins with an Okena that behaves. */
export function shareHelmWithOkena(config = {}) {
  const helm = new Helm()
  const shared = { helm, okena: null }
  beforeAll(async () => {
    expectTerminals(helm)
    helm.repo = helm.box.repository("it's an app")
    shared.okena = await startOkena(helm)
    helm.configure({ projects: [{ slug: 'app', repoPath: helm.repo }], ...config })
    await helm.serve()
  })
  beforeEach(() => {
    Object.assign(shared.okena, { quirks: {}, actions: [] })
  })
  afterAll(async () => {
    await shared.okena.close()
    await helm.dispose()
  })
  return shared
}

/** The Item's own project in Okena. */
export async function projectOf({ helm, okena }, item) {
  const { workspace } = await helm.item(item)
  return okena.projects.find(({ path }) => path === workspace?.path)
}
