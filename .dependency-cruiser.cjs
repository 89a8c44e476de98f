/** From the top down. A folder may import the lines below it, and its own line as long as no cycle forms. */
const LAYERS = [
  ['cli', 'extension', 'app', 'tui'],
  ['daemon', 'worker'],
  ['import'],
  ['projects', 'intake', 'planning', 'review', 'schedules', 'learning'],
  ['runs'],
  ['delivery', 'evidence', 'knowledge', 'skills', 'terminals', 'fleet', 'notify'],
  ['items', 'profiles', 'execution'],
  ['agents', 'workspaces', 'okena'],
  ['platform'],
  ['protocol'],
]

const within = (folders) => `^src/(${folders.join('|')})/`

const downwardOnly = LAYERS.slice(1).map((layer, index) => ({
  name: `${layer.join('-')}-imports-downward`,
  severity: 'error',
  from: { path: within(layer) },
  to: { path: within(LAYERS.slice(0, index + 1).flat()) },
}))

module.exports = {
  forbidden: [
    ...downwardOnly,
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'no-folder-cycles',
      severity: 'error',
      scope: 'folder',
      from: { path: '^src/[^/]+$' },
      to: { circular: true },
    },
    { name: 'every-folder-has-a-layer', severity: 'error', from: { pathNot: within(LAYERS.flat()) }, to: {} },
    {
      name: 'protocol-runs-in-a-browser',
      severity: 'error',
      from: { path: '^src/protocol/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'execution-stores-nothing',
      severity: 'error',
      from: { path: within(['execution', 'agents', 'workspaces']) },
      to: { path: ['^src/(items|profiles)/', 'better-sqlite3'], reachable: true },
    },
    {
      name: 'skills-need-no-daemon',
      severity: 'error',
      from: { path: within(['skills']) },
      to: { path: 'better-sqlite3', reachable: true },
    },
    {
      name: 'extension-knows-only-the-protocol',
      severity: 'error',
      from: { path: '^src/extension/' },
      to: { pathNot: within(['extension', 'protocol']) },
    },
    {
      name: 'app-knows-only-the-protocol',
      severity: 'error',
      from: { path: '^src/app/' },
      to: { path: '^src/', pathNot: within(['app', 'protocol']) },
    },
    {
      name: 'cli-speaks-http',
      comment: 'Only the commands that are the daemon, or work without one, may load more than a client.',
      severity: 'error',
      from: { path: '^src/cli/', pathNot: '^src/cli/commands/(serve|backup|demo|worker)\\.ts$' },
      to: { path: '^src/', pathNot: within(['cli', 'tui', 'protocol', 'platform', 'skills', 'fleet']) },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    exclude: '\\.test\\.ts$',
    doNotFollow: 'node_modules',
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
}
