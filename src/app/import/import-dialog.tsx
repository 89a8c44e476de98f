import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import {
  type ConfigImportReport,
  importConfig,
  listArrivals,
  summarizeConfigImport,
} from '../../protocol/config-import.ts'
import {
  type ImportReport,
  type ImportRequest,
  importPlans,
  summarizeImport,
} from '../../protocol/plan-import.ts'
import { client } from '../daemon/client.ts'
import { useProjectSlugs } from '../daemon/queries.ts'
import { problemWith } from '../settings/setting.ts'
import { newId } from '../state/new-id.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { useFileDrop } from '../ui/files.ts'
import { Picker } from '../ui/picker.tsx'
import { addFiles, type ChosenFiles } from './chosen-files.ts'
import { ConfigFolderField } from './config-folder-field.tsx'
import { FileChooser } from './file-chooser.tsx'
import { InboxFolder } from './inbox-folder.tsx'
import { ReportView, SetupView } from './report-view.tsx'

type Folders = Record<string, string>

type Report = ImportReport | ConfigImportReport

/** Plan files, or a config folder. */
interface Source {
  /** Stands for it in a query's key, where the files would be too much. */
  id: string
  files: ChosenFiles
  folder?: string
}

const NOTHING: Source = { id: '', files: [] }

function importFrom({ files, folder }: Source, options: Omit<ImportRequest, 'files'>): Promise<Report> {
  if (folder === undefined) return importPlans(client.call, { files, ...options })
  return importConfig(client.call, { folder, ...options })
}

export function ImportDialog({ onClose }: { onClose(): void }): ReactNode {
  const [source, setChosen] = useState(NOTHING)
  const { id, files } = source
  const [folders, setFolders] = useState<Folders>({})

  const preview = useQuery({
    queryKey: ['setup', 'import', id, folders],
    queryFn: () => importFrom(source, { folders, dryRun: true }),
    enabled: source !== NOTHING,
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  const run = useMutation({
    mutationFn: (skipInvalid: boolean) => importFrom(source, { folders, skipInvalid }),
    onSuccess: clear,
  })
  const choose = useMutation({
    mutationFn: (given: File[]) => addFiles(files, given),
    onSuccess(all) {
      run.reset()
      setChosen({ id: newId(), files: all })
    },
  })
  const drop = useFileDrop(choose.mutate)
  const previewed = source === NOTHING || preview.error ? undefined : preview.data
  const report = run.data ?? previewed
  const hasProblems = Boolean(previewed?.problems.length)
  const pathProblem = problemWith(preview.error, 'folder')

  function clear(): void {
    setChosen(NOTHING)
    setFolders({})
  }

  function startOver(): void {
    clear()
    choose.reset()
    run.reset()
  }

  function chooseFolder(folder: string): void {
    choose.reset()
    run.reset()
    setChosen({ id: newId(), files: [], folder })
  }

  return (
    <Dialog title="Import plans or a set-up" onClose={onClose}>
      <form onSubmit={(event) => event.preventDefault()} {...drop.props} className="flex flex-col gap-3">
        <FileChooser
          names={files.map(({ name }) => name)}
          isDragging={drop.isDragging}
          onChoose={choose.mutate}
          onClear={startOver}
        />
        <ConfigFolderField error={pathProblem} onChoose={chooseFolder} />
        {report && isOfFolder(report) && <SetupView report={report} />}
        {report && <ReportView report={report} />}
        {previewed && (
          <FolderProjects unknown={unplacedFolders(previewed)} folders={folders} onChange={setFolders} />
        )}
        <Failure error={choose.error ?? run.error ?? (pathProblem ? null : preview.error)} />
        <div className="flex items-center gap-2 border-b pb-4">
          <p role="status" className="grow">
            {report && (isOfFolder(report) ? summarizeConfigImport(report) : summarizeImport(report))}
          </p>
          {run.data ? (
            <Button variant="primary" onClick={onClose}>
              Done
            </Button>
          ) : (
            <Button
              variant="primary"
              disabled={!previewed || !addsSomething(previewed)}
              isBusy={run.isPending || choose.isPending || preview.isFetching}
              onClick={() => run.mutate(hasProblems)}
            >
              {hasProblems ? 'Import the rest' : 'Import'}
            </Button>
          )}
        </div>
        <InboxFolder />
      </form>
    </Dialog>
  )
}

function isOfFolder(report: Report): report is ConfigImportReport {
  return 'profiles' in report
}

function addsSomething(report: Report): boolean {
  if (isOfFolder(report) && listArrivals(report).length > 0) return true
  return report.linksAdded > 0 || report.plans.some(({ isNew }) => isNew)
}

function unplacedFolders(report: Report): string[] {
  return [...report.unknownFolders, ...(isOfFolder(report) ? report.unmappedFolders : [])]
}

interface FolderProjectsProps {
  unknown: string[]
  folders: Folders
  onChange(folders: Folders): void
}

/** A choice of project, or a path to type, for each folder that is not here. */
function FolderProjects({ unknown, folders, onChange }: FolderProjectsProps): ReactNode {
  const slugs = useProjectSlugs() ?? []
  const choices = [...slugs, null].map((slug) => ({ value: slug, label: slug ?? 'Leave out' }))
  function choose(folder: string, slug: string | null): void {
    const { [folder]: _, ...others } = folders
    onChange(slug ? { ...others, [folder]: slug } : others)
  }

  return [...new Set([...unknown, ...Object.keys(folders)])].sort().map((folder) => (
    <div key={folder} className="flex items-center gap-3">
      <code className="wrap-anywhere grow font-mono text-xs">{folder}</code>
      <Picker<string | null>
        label={`Project of ${folder}`}
        placeholder="Project or path"
        value={folders[folder] ?? null}
        choices={choices}
        fromText={(path) => path}
        onChange={(slug) => choose(folder, slug)}
      />
    </div>
  ))
}
