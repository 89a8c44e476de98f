import * as z from 'zod'
import { timestamp } from '../../../protocol/fields.ts'
import { READ_LIMITS } from '../task-context.ts'

export const PAGE_SIZE = 50

const text = z.string().nullish()
const content = z.object({ data: z.unknown() }).nullish()
const listedTask = z.object({ id: z.guid(), title: text, createdAt: timestamp })
const mutationResult = z.object({
  ok: z.boolean(),
  errorMessage: text,
  node: z.object({ id: z.guid(), createdAt: timestamp.nullish() }).nullish(),
})

export type ListedTask = z.output<typeof listedTask>
export type MutationResult = z.output<typeof mutationResult>

/** Pages after the first leave out the tasks in `$seen`. */
export const listTasks = (isFirstPage: boolean): string => `
  query ListTasks(
    $projectSlug: String!, $since: DateTime!, $statuses: [TaskStatus!]! ${isFirstPage ? '' : '$seen: [UUID!]!'}
  ) {
    listTask(
      filter: {
        project: { slug: { eq: $projectSlug } }
        createdAt: { gte: $since }
        archivedAt: { isNull: true }
        status: { in: $statuses }
        ${isFirstPage ? '' : 'id: { notIn: $seen }'}
      }
      orderBy: [{ createdAt: asc }]
      limit: ${PAGE_SIZE}
    ) { id title createdAt }
  }`
export const listTasksReply = z.object({ listTask: z.array(listedTask) })

export const FIND_PROJECT = 'query FindProject($slug: String!) { getProject(by: { slug: $slug }) { id } }'
export const findProjectReply = z.object({ getProject: z.object({ id: z.string() }).nullable() })

export const FIND_TASK = `
  query FindTask($id: UUID!) { getTask(by: { id: $id }) { title createdAt project { slug } } }`
export const findTaskReply = z.object({
  getTask: z
    .object({ title: text, createdAt: timestamp.nullish(), project: z.object({ slug: text }).nullish() })
    .nullable(),
})

const LATEST_COMMENTS = `comments(orderBy: [{ createdAt: desc }], limit: ${READ_LIMITS.comments})`

export const READ_TASK = `
  query ReadTask($id: UUID!) {
    getTask(by: { id: $id }) {
      title status priority dueDate timeEstimate
      module { name }
      description { data references { id file { url fileName fileType } } }
      ${LATEST_COMMENTS} { createdAt content { data } person { tenantPerson { name email } } }
      project {
        name
        description { data }
        contexts(orderBy: [{ updatedAt: desc }], limit: ${READ_LIMITS.projectDocuments}) { title markdown }
      }
    }
  }`
const reference = z.object({
  id: z.string(),
  file: z.object({ url: text, fileName: text, fileType: text }).nullish(),
})
const comment = z.object({
  createdAt: timestamp,
  content,
  person: z.object({ tenantPerson: z.object({ name: text, email: text }).nullish() }).nullish(),
})
const project = z.object({
  name: text,
  description: content,
  contexts: z.array(z.object({ title: text, markdown: text })).nullish(),
})
const wholeTask = z.object({
  title: text,
  status: text,
  priority: z.union([z.string(), z.number()]).nullish(),
  dueDate: text,
  timeEstimate: z.number().nullish(),
  module: z.object({ name: text }).nullish(),
  description: z.object({ data: z.unknown(), references: z.array(reference).nullish() }).nullish(),
  comments: z.array(comment).nullish(),
  project: project.nullish(),
})
export const readTaskReply = z.object({ getTask: wholeTask.nullable() })
export type WholeTask = z.output<typeof wholeTask>

export const READ_COMMENTS = `
  query ReadComments($id: UUID!) { getTask(by: { id: $id }) { ${LATEST_COMMENTS} { content { data } } } }`
export const readCommentsReply = z.object({
  getTask: z.object({ comments: z.array(z.object({ content })).nullish() }).nullable(),
})

export const CREATE_COMMENT = `
  mutation CreateComment($taskId: UUID!, $content: Json!) {
    createComment(
      data: {
        task: { connect: { id: $taskId } }
        isPublic: false
        sourceType: ai_generated
        content: { create: { data: $content } }
      }
    ) { ok errorMessage node { id } }
  }`
export const createCommentReply = z.object({ createComment: mutationResult })

export const CREATE_TASK = `
  mutation CreateTask($data: TaskCreateInput!) {
    createTask(data: $data) { ok errorMessage node { id createdAt } }
  }`
export const createTaskReply = z.object({ createTask: mutationResult })
