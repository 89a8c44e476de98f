import { startOkena } from '../okena.ts'

export const okenaDriver = {
  name: 'Okena',
  type: 'okena',
  needs: [],
  skips: {
    "streams the agent's words and cost": 'an interactive agent has a screen in place of a stream',
  },
  async start(helm) {
    const okena = await startOkena(helm)
    return () => okena.close()
  },
}
