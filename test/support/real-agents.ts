import { delimiter, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { configureAgent, startFakeModel } from '../fakes/model.ts'
import { read, write } from './sandbox.ts'

/** Puts the real CLI in the scripted one's place, pointed at a scripted model on loopback. */
export async function installRealAgent(helm, agent, { bin = process.env.HELM_TEST_AGENTS, ...setup } = {}) {
  const model = await startFakeModel()
  onTestFinished(() => model.close())
  const { box } = helm
  Object.assign(box.env, configureAgent(agent, { home: box.home, modelUrl: model.url, ...setup }))
  box.env.PATH = [bin, box.bin].join(delimiter)
  return model
}

/** As a person has done who uses the agent in these folders. A run's worktree is new to it. */
export const TRUST = {
  claude({ env, home }, folders) {
    // A key would have to be approved in a dialog.
    env.ANTHROPIC_AUTH_TOKEN = env.ANTHROPIC_API_KEY
    delete env.ANTHROPIC_API_KEY
    const projects = Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }]))
    write(join(home, '.claude.json'), JSON.stringify({ hasCompletedOnboarding: true, projects }))
  },
  codex({ home }, folders) {
    const path = join(home, '.codex/config.toml')
    const projects = folders.map((folder) => `[projects."${folder}"]\ntrust_level = "trusted"\n`)
    write(path, [read(path), ...projects].join('\n'))
  },
  pi() {},
}

/** A model turn that writes the agent's report. */
export function reportTurn(summary) {
  return { shell: `echo '{"summary":"${summary}"}' > "$HELM_RESULT_FILE"` }
}
