import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

export type AgentName = 'claude' | 'codex' | 'pi'

export interface AgentSetup {
  home: string
  modelUrl: string
  /** Logs Claude in as a subscriber. With an API key it reports a usage limit as a plain 429. */
  subscription?: boolean
}

type Env = Record<string, string>

const DUMMY_KEY = 'dummy'

/** Points an agent CLI at the fake model. The caller adds PATH to the environment this returns. */
export function configureAgent(agent: AgentName, setup: AgentSetup): Env {
  const configure = { claude: configureClaude, codex: configureCodex, pi: configurePi }[agent]
  mkdirSync(setup.home, { recursive: true })
  return { HOME: setup.home, ...configure(setup) }
}

function configureClaude({ modelUrl, subscription }: AgentSetup): Env {
  return {
    [subscription ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: DUMMY_KEY,
    ANTHROPIC_BASE_URL: modelUrl,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '1',
  }
}

function configureCodex({ home, modelUrl }: AgentSetup): Env {
  const config = [
    'model_provider = "fake"',
    'check_for_update_on_startup = false',
    '[analytics]',
    'enabled = false',
    '[features]',
    'plugins = false',
    '[model_providers.fake]',
    'name = "Fake"',
    `base_url = "${modelUrl}/v1"`,
    'wire_api = "responses"',
    'env_key = "FAKE_MODEL_KEY"',
    'request_max_retries = 0',
    'stream_max_retries = 1',
  ]
  write(join(home, '.codex/config.toml'), config.join('\n'))
  // A run doesn't need this file, but `codex login status` looks nowhere else.
  write(join(home, '.codex/auth.json'), JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: DUMMY_KEY }))
  return { FAKE_MODEL_KEY: DUMMY_KEY }
}

function configurePi({ home, modelUrl }: AgentSetup): Env {
  const models = { providers: { anthropic: { baseUrl: modelUrl } } }
  const settings = { retry: { maxRetries: 1, baseDelayMs: 50 } }
  write(join(home, '.pi/agent/models.json'), JSON.stringify(models))
  write(join(home, '.pi/agent/settings.json'), JSON.stringify(settings))
  return { ANTHROPIC_API_KEY: DUMMY_KEY, PI_OFFLINE: '1' }
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, `${text}\n`)
}
