import { useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { Config } from '../../protocol/config.ts'
import {
  clientSetups,
  MCP_CLIENTS,
  type McpClientName,
  type McpSetup,
  McpSetupClient,
  SAFE_TOKEN_CHARACTERS,
} from '../../protocol/mcp.ts'
import { client } from '../daemon/client.ts'
import { reread } from '../daemon/queries.ts'
import { queryClient } from '../daemon/query-client.ts'
import { Button } from '../ui/button.tsx'
import { Callout } from '../ui/callout.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Copyable } from '../ui/copyable.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { SwitchSetting } from './choice-settings.tsx'
import { Heading } from './heading.tsx'
import { SecretSetting } from './secret-setting.tsx'
import { configSetting, type Setting } from './setting.ts'
import { NumberSetting } from './text-settings.tsx'

const QUERY_KEY = ['setup', 'mcp']
const mcpClient = new McpSetupClient(client.call)

const OWN_TOKEN: Setting<undefined> = {
  key: 'mcp.authToken',
  value: undefined,
  async save(token: string) {
    if (token.length < SAFE_TOKEN_CHARACTERS) {
      throw new Error(`Use ${SAFE_TOKEN_CHARACTERS} characters or more, so that nobody can guess it.`)
    }
    await mcpSetting('mcp.authToken', undefined).save(token)
  },
}

export function McpSection({ config: { mcp } }: { config: Config }): ReactNode {
  const query = useQuery({ queryKey: QUERY_KEY, queryFn: () => mcpClient.read() })
  const overrides = query.data?.overrides ?? []
  return (
    <>
      <Heading
        title="MCP"
        text="Agents file plans, run checks and ask you questions through Helm's MCP server. Its own runs and terminals are connected already; this is for an agent that you start elsewhere."
      />
      {overrides.length > 0 && (
        <Callout
          tone="blue"
          text={`Helm was started with ${overrides.join(', ')}, which goes before these settings.`}
        />
      )}
      <Loaded query={query}>
        {(setup) => (
          <>
            <Rows>
              <TokenRow setup={setup} />
              {!overrides.includes('HELM_MCP_TOKEN') && (
                <SecretSetting
                  label="A token of your own"
                  hint="For clients that have one already. It replaces the present one."
                  placeholder="Paste it here"
                  setting={OWN_TOKEN}
                />
              )}
              <SwitchSetting
                label="A port of its own"
                hint="On this machine only. The daemon's own address serves MCP either way."
                setting={mcpSetting('mcp.enabled', mcp.enabled)}
              />
              <NumberSetting label="Port" setting={mcpSetting('mcp.port', mcp.port)} />
            </Rows>
            {setup.token && <ClientSetups url={setup.url} token={setup.token} />}
          </>
        )}
      </Loaded>
    </>
  )
}

/** A port that is taken shows among the daemon's warnings, but only once the daemon has tried it. */
function mcpSetting<Value>(key: string, value: Value): Setting<Value> {
  const setting = configSetting(key, value)
  async function save(next: unknown): Promise<void> {
    await setting.save(next)
    await queryClient.invalidateQueries({ queryKey: QUERY_KEY })
    await reread('status')
  }
  return { ...setting, save }
}

function TokenRow({ setup: { token, overrides } }: { setup: McpSetup }): ReactNode {
  const generate = useMutation({
    mutationFn: () => mcpClient.generateToken(),
    onSuccess: (setup) => queryClient.setQueryData(QUERY_KEY, setup),
    onError: reportFailure,
  })

  async function replace(): Promise<void> {
    const text = 'Clients that have the present one are refused until you give them the new one.'
    if (await confirm({ title: 'Replace the token?', text, action: 'Replace', isDangerous: true }))
      generate.mutate()
  }

  const reach = "It reaches the active Profile's plans and terminals, so keep it like a password."
  return (
    <Row title="Token" detail={token ? reach : 'There is none yet, so no client of your own can connect.'}>
      {!overrides.includes('HELM_MCP_TOKEN') && (
        <Button
          variant={token ? undefined : 'primary'}
          isBusy={generate.isPending}
          onClick={() => (token ? replace() : generate.mutate())}
        >
          {token ? 'Replace' : 'Generate'}
        </Button>
      )}
    </Row>
  )
}

function ClientSetups({ url, token }: { url: string; token: string }): ReactNode {
  const [name, setName] = useState<McpClientName>('claude')
  const setups = clientSetups(url, token)
  const choices = MCP_CLIENTS.map((value) => ({ value, label: setups[value].label }))
  return (
    <Section title="Connect a client">
      <div className="flex flex-col items-start gap-2 *:last:self-stretch">
        <Segmented<McpClientName> label="Client" value={name} choices={choices} onChange={setName} />
        <p className="text-muted">{setups[name].place} The copy holds the token.</p>
        <Copyable
          name="the set-up"
          text={setups[name].text}
          shown={clientSetups(url, '••••••••')[name].text}
        />
      </div>
    </Section>
  )
}
