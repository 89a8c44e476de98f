import { type ReactNode, useState } from 'react'
import { ledger, useLedgerQuery } from '../daemon/ledger.ts'
import { useProjects } from '../daemon/queries.ts'
import { Code } from '../ui/code.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Picker } from '../ui/picker.tsx'
import { EditPolicySection } from './edit-policy-section.tsx'
import { NotesSection } from './notes-section.tsx'
import { SpecialistsSection } from './specialists-section.tsx'

/** What governs the work in one folder, which need not be a project's. */
export function WorkspaceView(): ReactNode {
  const projects = useProjects().data ?? []
  return (
    <Loaded query={useLedgerQuery(['workspaces'], () => ledger.workspaces())}>
      {(known) => (
        <Workspace folders={[...new Set([...projects.map(({ repoPath }) => repoPath), ...known])]} />
      )}
    </Loaded>
  )
}

function Workspace({ folders }: { folders: string[] }): ReactNode {
  const [chosen, choose] = useState<string | null>(null)
  const workspace = chosen ?? folders[0] ?? null
  const choices = [...new Set([...folders, ...(chosen ? [chosen] : [])])].map((folder) => ({
    value: folder,
    label: folder.split('/').findLast(Boolean) ?? folder,
  }))
  return (
    <>
      <div className="flex items-center gap-3">
        <Picker<string | null>
          label="Workspace"
          value={workspace}
          choices={choices}
          onChange={choose}
          fromText={(path) => path}
        />
        {workspace && <Code>{workspace}</Code>}
      </div>
      {workspace ? (
        <div key={workspace} className="contents">
          <EditPolicySection workspace={workspace} />
          <NotesSection workspace={workspace} />
          <SpecialistsSection workspace={workspace} />
        </div>
      ) : (
        <EmptyState title="No workspaces yet" text="Add a project, or type a folder's whole path above." />
      )}
    </>
  )
}
