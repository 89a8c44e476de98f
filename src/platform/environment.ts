import { accessSync, constants, statSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'

export type Environment = Record<string, string>

/** Variables that describe how Helm itself was started, and would mislead a child. */
const LAUNCH_VARIABLES = [
  /^(HELM|VIGIL)_(HOME|CONFIG|URL|AUTH_FILE|TOKEN|SERVICE|LAUNCHD|STEP|PORT|REDIS_URL)$/,
  /^HELM_TASK_/,
  /^HELM_(MCP_(URL|TOKEN)|SESSION_(ID|NAME))$/,
  /^HELM_TERMINAL_(ID|AGENT_STATUS)$/,
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|EXTERNAL_DIFF|DIFF_OPTS)$/,
  /^(CLAUDECODE|CLAUDE_CODE_ENTRYPOINT|INIT_CWD|GH_REPO)$/,
  /^npm_(command|execpath|node_execpath|lifecycle_.*|package_.*)$/,
  /^npm_config_(local_prefix|global_prefix|prefix|allow_scripts)$/,
]

let secrets: readonly string[] = []
let cached: Environment | undefined

/** No child gets a variable that holds one of these values. */
export function hideFromChildren(values: readonly string[]): void {
  secrets = values
  cached = undefined
}

/** The environment of every process that Helm starts. */
export function childEnvironment(extra: Environment = {}): Environment {
  cached ??= childEnvironmentFrom(process.env)
  return { ...cached, ...extra }
}

/** The same for a process that stands in for a client, and has its variables in place of Helm's. */
export function childEnvironmentFrom(variables: NodeJS.ProcessEnv): Environment {
  const environment: Environment = {}
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined || LAUNCH_VARIABLES.some((pattern) => pattern.test(name))) continue
    if (!secrets.some((secret) => holdsSecret(value, secret))) environment[name] = value
  }
  environment.PATH = userPath(variables.PATH)
  return environment
}

function holdsSecret(value: string, secret: string): boolean {
  // A short secret could be part of any path by chance.
  return secret.length >= 16 ? value.includes(secret) : value === secret
}

/** `PATH` without what `npm start` put in front: Helm's own tools must not pass a project's checks. */
function userPath(path = process.env.PATH): string {
  const folders = (path || '/usr/local/bin:/usr/bin:/bin').split(delimiter)
  const lastAddedByNpm = folders.findLastIndex((folder) => folder.endsWith('/node-gyp-bin'))
  const addedByNpm = (folder: string, index: number): boolean =>
    index <= lastAddedByNpm && /\/(node_modules\/\.bin|node-gyp-bin)$/.test(folder)
  return folders.filter((folder, index) => !addedByNpm(folder, index)).join(delimiter)
}

export function findProgram(name: string): string | null {
  const folders = userPath().split(delimiter).filter(isAbsolute)
  return folders.map((folder) => join(folder, name)).find(isExecutable) ?? null
}

export function describeMissingProgram(name: string): string {
  return `"${name}" was not found on Helm's PATH (${userPath()}).`
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
