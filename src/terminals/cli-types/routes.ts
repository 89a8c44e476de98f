import { type ApiContext, createRoutes, type Routes, readBody, reply } from '../../platform/http.ts'
import {
  addCliTypeRequest,
  addDirectoryRequest,
  checkSetupRequest,
  removeDirectoryRequest,
  saveSetupFileRequest,
  updateCliTypeRequest,
  updateSetupRequest,
} from '../../protocol/terminal-type-requests.ts'
import type { CliTypes } from './cli-types.ts'
import { addDirectory, addType, removeDirectory, removeType, updateSetup, updateType } from './edits.ts'
import { PROFILE_FILE, type Setup } from './setup.ts'
import { checkFiles, fileOf, listFiles, saveFile } from './texts.ts'

export function cliTypeRoutes(cliTypes: CliTypes): Routes {
  const routes = createRoutes()
  const edit = <Result>(context: ApiContext, change: (setup: Setup) => Result): Result =>
    cliTypes.edit(context.get('profileId'), change)
  const listing = (context: ApiContext): Response => reply(context, cliTypes.list(context.get('profileId')))
  const folderOf = (context: ApiContext): string => cliTypes.loadedFolder(context.get('profileId'))

  /** List the CLI types, with the rest of the terminal set-up. */
  routes.get('/cli-types', listing)

  /** Read a CLI type. */
  routes.get('/cli-types/:id', (context) =>
    reply(context, cliTypes.require(context.get('profileId'), context.req.param('id'))),
  )

  /** Add a CLI type. */
  routes.post('/cli-types', async (context) => {
    const request = await readBody(context, addCliTypeRequest)
    const id = edit(context, (setup) => addType(setup, request))
    return reply(context, cliTypes.require(context.get('profileId'), id), 201)
  })

  /** Change a CLI type. */
  routes.patch('/cli-types/:id', async (context) => {
    const request = await readBody(context, updateCliTypeRequest)
    const id = edit(context, (setup) => updateType(setup, context.req.param('id'), request))
    return reply(context, cliTypes.require(context.get('profileId'), id))
  })

  /** Remove a CLI type. */
  routes.delete('/cli-types/:id', (context) => {
    const type = edit(context, (setup) => removeType(setup, context.req.param('id')))
    return reply(context, type)
  })

  /** Change the Profile's terminal set-up. */
  routes.patch('/terminal-setup', async (context) => {
    const request = await readBody(context, updateSetupRequest)
    edit(context, (setup) => updateSetup(setup, request))
    return listing(context)
  })

  /** List the set-up's YAML files. */
  routes.get('/terminal-setup/files', (context) => reply(context, listFiles(folderOf(context))))

  /** Read a YAML file of the set-up. */
  routes.get('/terminal-setup/files/:name', (context) =>
    reply(context, fileOf(folderOf(context), context.req.param('name'))),
  )

  /** Save a YAML file of the set-up. */
  routes.put('/terminal-setup/files/:name', async (context) => {
    const { text, revision } = await readBody(context, saveSetupFileRequest)
    const name = context.req.param('name')
    saveFile(folderOf(context), { name, text }, revision)
    return reply(context, fileOf(folderOf(context), name))
  })

  /** Check the set-up, or a file's text before it is saved. */
  routes.post('/terminal-setup/check', async (context) => {
    const { name = PROFILE_FILE, text } = await readBody(context, checkSetupRequest)
    return reply(context, checkFiles(folderOf(context), text === undefined ? undefined : { name, text }))
  })

  /** Add a working directory. */
  routes.post('/terminal-directories', async (context) => {
    const request = await readBody(context, addDirectoryRequest)
    edit(context, (setup) => addDirectory(setup, request))
    return listing(context)
  })

  /** Remove a working directory. */
  routes.post('/terminal-directories/remove', async (context) => {
    const { path } = await readBody(context, removeDirectoryRequest)
    edit(context, (setup) => removeDirectory(setup, path))
    return listing(context)
  })

  return routes
}
