import { Crew } from '../workers.ts'

export const workerDriver = {
  name: 'worker',
  type: 'worker',
  needs: ['Redis'],
  skips: {},
  async start(helm, config) {
    const crew = await new Crew(helm).startRedis()
    await crew.startWorker('one')
    config.workers = { redis: crew.url }
    return () => crew.stop()
  },
}
